"""Houses, huts, barns, churches and tents."""

from dataclasses import replace

from gimdiff_train.procedural.materials import SUBSTANCES
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape, Vector

ROOFS = ("shingles", "shingles", "charcoal shingles", "brown shingles", "navy shingles")


def add_hall(
    prop: Prop, size: Vector, rise: float, walls: Finish, roof: Finish, pattern: str | None = None
) -> None:
    """Add walls of `size` under a roof whose ridge runs along Z, `rise` above the eaves."""
    x, y, z = size[0] / 2, size[1], size[2] / 2
    prop.add_part(
        "wall",
        make_loft([(0, x, z), (y, x, z), (y + rise, 0.03 * x, z)], section="square"),
        walls,
        pattern,
    )
    path = [(-1.18 * x, y - 0.18 * rise, 0), (0, y + rise, 0), (1.18 * x, y - 0.18 * rise, 0)]
    prop.add_part(
        "roof",
        make_tube(
            path, 0.06 * x, flatten=(z + 0.15 * x) / (0.06 * x), smooth=False, section="square"
        ),
        roof,
    )


def build_opening(width: float, height: float, base: Vector, depth: float = 0.3) -> Shape:
    """A round-headed door or window that faces Z."""
    stations = [(z, width / 2, height / 2, height / 2) for z in (-depth / 2, depth / 2)]
    return make_loft(stations, base, axis="z", section="arch")


@register_category(
    "house|home|dwelling|village house|residential building|family home",
    "wall roof base door step chimney porch post*2 window*8 frame*8 log*6 annex annex_roof",
    conditions="dirty mossy snowy",
    weight=3,
)
def build_house(prop: Prop) -> None:
    style = prop.choose_style(
        cottage="=cottage|=cottage|=medieval house|=farmhouse|with a steep roof",
        cabin="=cabin|=log cabin|=lodge|rustic",
        storeys="two-storey|two-story|=townhouse|with two floors",
        bungalow="=bungalow|single-storey|suburban|with a hipped roof",
    )
    thatched = style == "cottage" and prop.sample_flag("with a thatched roof|thatched", 0.35)
    natural = (
        ("wood", "walnut")
        if style == "cabin"
        else ("plaster", "plaster", "brick", "masonry", "cream")
    )
    walls = prop.choose_main_material(*natural, labels="walls")
    roof = (
        prop.choose_material("a roof", *ROOFS)
        if not thatched
        else Finish((), SUBSTANCES["straw"], False, False)
    )
    width, depth = (
        prop.sample_uniform(4.9, 7.2) + 2 * (style == "bungalow"),
        prop.sample_uniform(4.2, 9),
    )
    height = 5.8 if style == "storeys" else 3.5
    rise = prop.sample_uniform(0.8, 1.45) * (3 if style == "cottage" else 1.9)
    x, z = width / 2, depth / 2
    if style == "bungalow":
        prop.add_part("wall", make_box((width, height, depth), base=(0, 0, 0)), walls)
        prop.add_part(
            "roof",
            make_loft(
                [(height - 0.1, x + 0.4, z + 0.4), (height + rise, 0.4 * x, 0.08)], section="square"
            ),
            roof,
        )
    else:
        add_hall(
            prop, (width, height, depth), rise, walls, roof, "boards" if style == "cabin" else None
        )
    if style == "cabin":
        prop.add_part("log", make_cylinder(0.25, height - 0.1, (x, 0, z)).mirror_corners(), walls)
        prop.add_part("log", make_rod((-x, 3.3, z), (x, 3.3, z), 0.22).mirror_pair("z"), walls)
    prop.add_part("base", make_box((width + 0.25, 0.4, depth + 0.25), base=(0, 0, 0)), "stone")
    prop.add_part(
        "door",
        make_box((1.15, 2.1, 0.36), base=(0, 0.3, z)),
        prop.choose_material("a door|a front door", "walnut", "mahogany", "any paint"),
        "planks",
    )
    prop.add_part("step", make_box((1.8, 0.28, 1.2), base=(0, 0, z + 0.4)), "stone")
    panes = (
        "glow"
        if prop.sample_flag("with lit windows|with glowing windows|at night", 0.1)
        else "sky blue glass"
    )
    frames = prop.choose_material("window frames|trim", "white", "walnut")
    count = prop.sample_count("windows", [6, 8] if style == "storeys" else [4, 6], rare=[2, 4])
    locations = [
        (0.62 * x, 1.9, z, 0),
        (-0.35 * z, 1.8, x, 90),
        (0.62 * x, 4.3, z, 0),
        (-0.35 * z, 4.3, x, 90),
    ]
    if style != "storeys":
        locations[2] = (0.4 * z, 1.8, x, 90)
    for offset, y, distance, angle in locations[: count // 2]:
        prop.add_part(
            "window",
            make_box((0.85, 0.95, 0.44), (offset, y, distance)).rotate(y=angle).mirror_pair(),
            panes,
        )
        prop.add_part(
            "frame",
            make_box((1.2, 1.3, 0.24), (offset, y, distance)).rotate(y=angle).mirror_pair(),
            frames,
        )
    if prop.sample_option("an extension|an annex", 0.35):
        prop.add_part("annex", make_box((width + 3, 3, 3.8), base=(1.3, 0, -z - 1.6)), walls)
        stations = [(end, 2.3, 0.9, 3.8) for end in (-x - 0.5, x + 3.1)]
        prop.add_part(
            "annex_roof", make_loft(stations, (0, 0, -z - 1.6), axis="x", section="triangle"), roof
        )
    if prop.sample_option("a chimney", 0.65):
        profile = [(0.38, 0), (0.38, rise), (0.48, rise), (0.48, rise + 0.3)]
        prop.add_part(
            "chimney",
            make_lathe(profile, (0.5 * x, height, -0.25 * z), section="square"),
            prop.choose_material("a chimney", "brick", "masonry"),
        )
    if prop.sample_option("a porch|a covered entrance", 0.35):
        prop.add_part(
            "porch",
            make_loft(
                [(z - 0.1, 1.2, 0.35, 2.85), (z + 1.15, 1.2, 0.35, 2.85)],
                axis="z",
                section="triangle",
            ),
            roof,
        )
        prop.add_part(
            "post", make_box((0.2, 2.65, 0.2), base=(0.85, 0, z + 0.9)).mirror_pair(), frames
        )


@register_category(
    "hut|shack|village hut|shanty|hovel",
    "wall roof door floor stilt*4 ramp finial window*2",
    conditions="dirty mossy snowy",
)
def build_hut(prop: Prop) -> None:
    style = prop.choose_style(
        round="round|tribal|=roundhouse",
        stilts="on stilts|=stilt house|=beach hut|tropical",
        shed="=shed|=garden shed|with a gabled roof",
    )
    walls = prop.choose_main_material(
        "wood", "bamboo", "clay" if style == "round" else "driftwood", labels="walls"
    )
    roof = prop.choose_material("a roof", "walnut" if style == "shed" else "straw", "straw")
    radius, height, rise = (
        prop.sample_uniform(1.2, 2.5),
        prop.sample_uniform(2, 2.4),
        prop.sample_uniform(0.9, 2.7),
    )
    if style == "shed":
        add_hall(prop, (2 * radius, height, 2 * radius), 0.7 * rise, walls, roof, "boards")
    else:
        section: Section = "round" if style == "round" else "square"
        prop.add_part("wall", make_cylinder(radius, height, section=section), walls, "planks")
        profile = [
            (1.3 * radius, -0.2),
            (1.33 * radius, -0.05),
            (0.7 * radius, 0.45 * rise),
            (0.78 * radius, 0.45 * rise),
            (0.1, rise),
        ]
        prop.add_part("roof", make_lathe(profile, (0, height, 0), section=section), roof)
        prop.add_part(
            "finial", make_cylinder(0.13, 0.45, (0, height + rise - 0.15, 0), end_radius=0.24), roof
        )
    prop.add_part(
        "door",
        build_opening(0.9, 1.7, (0, 0.02, radius - 0.05)),
        prop.choose_material("a door", "walnut", "ebony"),
    )
    if prop.sample_option("windows"):
        prop.add_part(
            "window", make_box((0.25, 0.6, 0.6), (radius - 0.04, 1.3, 0)).mirror_pair(), "ebony"
        )
    if style == "stilts":
        prop.transform_parts(lambda shape: shape.move(y=1.2))
        prop.add_part(
            "floor",
            make_box((2.4 * radius, 0.2, 2.4 * radius), (0, 1.2, 0), axis="z"),
            "wood",
            "boards",
        )
        prop.add_part(
            "stilt", make_cylinder(0.14, 1.2, (radius, 0, radius)).mirror_corners(), "walnut"
        )
        prop.add_part(
            "ramp",
            make_rod(
                (0, 0.04, 1.2 * radius + 1.2),
                (0, 1.2, 1.17 * radius),
                (0.45, 0.06),
                section="square",
            ),
            "wood",
            "ribs",
        )


@register_category(
    "barn|farm building|stable|hay barn|cowshed",
    "wall roof door frame brace*2 window*5 annex annex_roof silo silo_roof cupola",
    conditions="dirty mossy snowy",
)
def build_barn(prop: Prop) -> None:
    walls = prop.choose_main_material(
        "red wood", "red wood", "maroon wood", "wood", "driftwood", labels="walls"
    )
    roof, trim = (
        prop.choose_material("a roof", "charcoal shingles", "grey shingles", "brown shingles"),
        prop.choose_material("trim", "white"),
    )
    x, z, y, rise = (
        prop.sample_uniform(3.3, 4.4),
        prop.sample_uniform(4, 6),
        prop.sample_uniform(3.8, 4.8),
        prop.sample_uniform(2.8, 3.6),
    )
    if (
        prop.choose_style(
            gambrel="with a gambrel roof|classic", gable="with a gabled roof|with a pitched roof"
        )
        == "gable"
    ):
        add_hall(prop, (2 * x, y, 2 * z), rise, walls, roof, "boards")
    else:
        prop.add_part(
            "wall",
            make_loft(
                [(0, x, z), (y, x, z), (y + 0.65 * rise, 0.65 * x, z), (y + rise, 0.1, z)],
                section="square",
            ),
            walls,
            "boards",
        )
        half = [(1.08 * x, y - 0.15 * rise, 0.0), (0.65 * x, y + 0.65 * rise, 0.0)]
        path = [*half, (0, y + rise, 0), *[(-a, b, c) for a, b, c in half[::-1]]]
        prop.add_part(
            "roof",
            make_tube(path, 0.2, flatten=(z + 0.5) / 0.2, smooth=False, section="square"),
            roof,
        )
    prop.add_part("frame", make_box((3.9, 3.4, 0.26), base=(0, 0, z)), trim)
    prop.add_part(
        "door",
        make_box((3.3, 3.1, 0.52), base=(0, 0, z)),
        prop.choose_material("doors", walls),
        "planks",
    )
    prop.add_part(
        "brace", make_box((0.28, 4.2, 0.3)).rotate(z=48).move(0, 1.6, z + 0.24).mirror_pair(), trim
    )
    prop.add_part("window", make_box((1.2, 1.2, 0.3), (0, y + 0.3 * rise, z)), trim)
    prop.add_part("window", make_box((0.3, 1, 1), (x, 2.2, 0.45 * z)).mirror_corners(), trim)
    if prop.sample_option("a silo|a grain silo", 0.35):
        prop.add_part(
            "silo", make_cylinder(1.6, y + rise, (-x - 1.35, 0, 0.4 * z)), "concrete", "ribs"
        )
        prop.add_part(
            "silo_roof", make_dome(1.75, 1.4, (-x - 1.35, y + rise - 0.15, 0.4 * z)), roof
        )
    if prop.sample_option("a lean-to|an annex", 0.35):
        prop.add_part(
            "annex",
            make_extrusion([(-0.2, 0), (2.4, 0), (2.4, 2.2), (-0.2, 3.3)], 1.6 * z, (x, 0, 0)),
            walls,
        )
        prop.add_part(
            "annex_roof",
            make_rod((x + 2.8, 2.1, 0), (x - 0.1, 3.3, 0), (0.87 * z, 0.15), section="square"),
            roof,
        )
    if prop.sample_option("a cupola", 0.4):
        prop.add_part(
            "cupola",
            make_lathe(
                [(0.55, -0.5), (0.55, 0.9), (0.8, 0.9), (0.05, 1.7)],
                (0, y + rise, 0),
                section="square",
            ),
            trim,
        )


@register_category(
    "church|chapel|village church|parish church|place of worship",
    "wall roof door tower*2 spire*2 cross*2 window*6 rose_window belfry*4 drum dome",
    conditions="dirty mossy snowy",
)
def build_church(prop: Prop) -> None:
    walls, roof = (
        prop.choose_main_material("masonry", "plaster", "white", "sandstone", labels="walls"),
        prop.choose_material("a roof", *ROOFS),
    )
    style = prop.choose_style(
        steeple="with a steeple|with a bell tower|with a spire",
        twin="=cathedral|with two towers|gothic",
        dome="with a dome|domed|orthodox",
    )
    x, z, y, spire = (
        prop.sample_uniform(3.3, 5.4),
        prop.sample_uniform(5.5, 10.5),
        prop.sample_uniform(4.8, 8),
        prop.sample_uniform(3, 10),
    )
    add_hall(prop, (2 * x, y, 2 * z), x, walls, roof)
    top, front = y + x + 2.8, z + 1.8 * (style == "steeple")
    if style == "dome":
        prop.add_part("drum", make_cylinder(2.3, top - y - 1, (0, y, 0)), walls)
        prop.add_part(
            "dome",
            make_lathe(
                [(2.3, 0), (2.9, 1.4), (2.1, 3), (0.6, 4.2), (0.15, 5.2)],
                (0, top - 1.3, 0),
                smooth=True,
            ),
            prop.choose_material("a dome", "gold", roof),
        )
        cross = (0.0, top + 3.5, 0.0)
    else:
        for offset in [-x, x] if style == "twin" else [0.0]:
            prop.add_part("tower", make_box((3.6, top, 3.6), base=(offset, 0, z)), walls)
            prop.add_part(
                "spire",
                make_lathe(
                    [(2.2, -0.2), (1.3, 1), (0.15, spire)], (offset, top, z), section="square"
                ),
                roof,
            )
            belfry = build_opening(1.3, 2, (0, top - 2.8, 0), 4).repeat_radially(4)[:2]
            prop.add_part("belfry", [shape.move(offset, 0, z) for shape in belfry], "ebony")
        cross = (0, y + x - 0.2, z) if style == "twin" else (0, top + spire - 0.4, z)
    prop.add_part(
        "cross",
        [
            make_box((0.35, 2.6, 0.35), base=cross),
            make_box((1.6, 0.35, 0.35), cross, axis="x").move(y=1.8),
        ],
        prop.choose_material("a cross", "gold"),
    )
    prop.add_part(
        "door",
        build_opening(2.2, 3.4, (0, 0, front), 0.5),
        prop.choose_material("a door", "walnut", "mahogany"),
    )
    glass = prop.choose_material(
        "windows|stained glass windows", "blue glass", "navy glass", "amber glass"
    )
    prop.add_part(
        "rose_window", make_cylinder(0.95, 0.5, (0, y + 0.3, front - 0.25), axis="z"), glass
    )
    for window in (
        build_opening(1.2, 2.6, (0, 1.5, 0), 0.5)
        .rotate(y=90)
        .move(x, 0, -0.65 * z)
        .repeat_in_row(3, z=0.53 * z)
    ):
        prop.add_part("window", window.mirror_pair(), glass)


@register_category(
    "tent|camping tent|camp tent|campsite tent|bivouac",
    "canopy roof door pole*6 rope*2 flag groundsheet",
    conditions="dirty snowy",
    weight=2,
)
def build_tent(prop: Prop) -> None:
    style = prop.choose_style(
        {"circus": "=circus tent|=big top|=carnival tent", "teepee": "=teepee|=tipi|=wigwam"},
        ridge="A-frame|triangular|=ridge tent",
        dome="=dome tent|domed|modern",
        pavilion="=pavilion|medieval|round|=war tent",
    )
    cloth = prop.choose_main_material(
        *(
            ("red fabric",)
            if style == "circus"
            else ("canvas", "any fabric", "orange fabric", "army green fabric")
        )
    )
    poles = prop.choose_material("poles", "charcoal" if style == "dome" else "wood")
    x, z, y = (
        prop.sample_uniform(0.9, 1.5),
        prop.sample_uniform(0.9, 2.1),
        prop.sample_uniform(1.15, 2),
    )
    if style == "ridge":
        prop.add_part(
            "canopy",
            make_loft([(0, x, z), (0.45 * y, 0.5 * x, z), (y, 0.03, z)], section="square"),
            cloth,
        )
        prop.add_part(
            "door",
            make_extrusion([(-0.45 * x, 0.02), (0.45 * x, 0.02), (0, 0.8 * y)], 0.1, (0, 0, z)),
            "ebony",
        )
        prop.add_part(
            "pole", make_rod((x, 0, z), (-0.12 * x, 1.14 * y, z), 0.045).mirror_corners(), poles
        )
        prop.add_part("pole", make_rod((0, y, -z - 0.15), (0, y, z + 0.15), 0.05), poles)
        if prop.sample_option("guy ropes|ropes"):
            prop.add_part(
                "rope", make_rod((0, y, z), (0, 0, z + 0.7), 0.022).mirror_pair("z"), "rope"
            )
    elif style == "dome":
        prop.add_part("canopy", make_dome(1.15 * x, 0.8 * y), cloth)
        prop.add_part(
            "roof",
            build_opening(1.1, 0.62 * y, (0, 0, 0.85 * x), 0.9 * x),
            prop.choose_material("a porch|an entrance", cloth, "grey fabric"),
        )
        prop.add_part("door", build_opening(0.75, 0.5 * y, (0, 0.02, 1.3 * x), 0.08), "ebony")
        pole = make_arc(1.15 * x, 0.04, end=180).scale(y=0.8 * y / (1.15 * x))
        prop.add_part("pole", pole.rotate(y=45).mirror_pair(), poles)
        prop.add_part("groundsheet", make_cylinder(1.22 * x, 0.05), "charcoal")
    elif style == "teepee":
        prop.add_part("canopy", make_cylinder(1.3 * x, 2 * y, end_radius=0.14), cloth, "bands")
        prop.add_part(
            "pole",
            make_rod((1.1 * x, 0.04, 0), (-0.25 * x, 2.55 * y, 0), 0.04).repeat_radially(5),
            poles,
        )
        prop.add_part(
            "door",
            make_extrusion([(-0.45, 0), (0.45, 0), (0, 0.9 * y)], 0.25)
            .rotate(x=-24)
            .move(0, 0.04, 1.3 * x - 0.1),
            "ebony",
        )
    else:
        radius = 1.7 * x
        if style == "circus":
            cloth = prop.main = replace(
                cloth, material=replace(cloth.material, accent=(240, 240, 237), pattern="stripes")
            )
        prop.add_part("canopy", make_cylinder(radius, 2, end_radius=0.93 * radius), cloth)
        prop.add_part(
            "roof",
            make_lathe(
                [
                    (1.05 * radius, 1.8),
                    (1.05 * radius, 2.05),
                    (0.45 * radius, 2 + 0.4 * y),
                    (0.06, 2 + y),
                ]
            ),
            prop.choose_material("a roof", cloth),
        )
        prop.add_part(
            "door",
            make_extrusion([(-0.6, 0.02), (0.6, 0.02), (0, 1.75)], 0.4, (0, 0, radius - 0.15)),
            "ebony",
        )
        prop.add_part("pole", make_cylinder(0.045, 0.9, (0, 1.8 + y, 0)), poles)
        prop.add_part(
            "flag",
            make_extrusion([(0, -0.18), (0.7, 0), (0, 0.18)], 0.05, (0, 2.5 + y, 0)),
            prop.choose_material("a flag", "red", "yellow"),
        )
        if style == "circus":
            prop.transform_parts(lambda shape: shape.scale(3.5, 2.6, 3.5))
