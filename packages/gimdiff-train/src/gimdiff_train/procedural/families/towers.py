"""Castles, towers, windmills and lighthouses."""

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section


def add_trestle(prop: Prop, foot: float, top: float, height: float, finish: Finish) -> None:
    """Add four legs with cross braces. `foot` and `top` are half widths."""
    prop.add_part(
        "leg",
        make_rod((foot, 0, foot), (top, height, top), 0.2, section="square").mirror_corners(),
        finish,
    )
    low, high = foot + 0.15 * (top - foot), foot + 0.85 * (top - foot)
    for brace in make_rod(
        (low, 0.15 * height, low), (-high, 0.85 * height, high), 0.11
    ).mirror_pair():
        prop.add_part("brace", brace.repeat_radially(4), finish)


def add_door(prop: Prop, z: float, width: float, height: float, y: float = 0) -> None:
    stations = [
        (z + offset * width, width / 2, height / 2, y + height / 2) for offset in (-0.6, 0.15)
    ]
    prop.add_part(
        "door",
        make_loft(stations, axis="z", section="arch"),
        prop.choose_material("a door|a gate", "walnut", "mahogany"),
    )


@register_category(
    "castle|fortress|fort|stronghold|citadel|medieval castle",
    "wall*4 tower*4 roof*5 keep door gatehouse merlon*10 window*4 pole flag",
    conditions="mossy snowy dirty",
    weight=3,
)
def build_castle(prop: Prop) -> None:
    stone, roof = (
        prop.choose_main_material("masonry", "masonry", "sandstone", "white masonry"),
        prop.choose_material("roofs|tower roofs", "shingles", "blue shingles", "charcoal shingles"),
    )
    style = prop.choose_style(
        fairy="fairytale|fantasy|with pointed roofs|with spires",
        square="with square towers|Norman",
        round="with round towers|with flat-topped towers",
    )
    half, height, radius = (
        prop.sample_uniform(7, 14),
        prop.sample_uniform(5, 9),
        prop.sample_uniform(1.8, 3.1),
    )
    top, keep = height * prop.sample_uniform(1.3, 2.1), height * prop.sample_uniform(1.8, 3.3)
    keep_radius = half * prop.sample_uniform(0.3, 0.62)
    section: Section = "square" if style == "square" else "round"
    prop.add_part(
        "wall", make_box((2 * half, height, 1.6), base=(0, 0, half)).repeat_radially(4), stone
    )
    profile = [(1.1, 0), (1, 0.3), (1, 0.8), (1.25, 0.86), (1.25, 1), (0.95, 1), (0.95, 0.93)]
    tower = make_lathe(
        [(r * radius, y * top) for r, y in profile], (half, 0, half), section=section
    ).mirror_corners()
    count = prop.sample_count("towers|corner towers", [4], rare=[2, 4])
    prop.add_part("tower", tower[:count], stone)
    prop.add_part(
        "keep",
        make_lathe([(r * keep_radius, y * keep) for r, y in profile], section=section),
        stone,
    )
    peak = 0.92 * keep
    if style == "fairy" or prop.sample_option("tiled roofs", 0.3):
        rise, peak = (6, keep + 7) if style == "fairy" else (3, keep + 3.5)
        prop.add_part(
            "roof",
            make_cylinder(
                1.45 * radius, rise, (half, top - 0.3, half), end_radius=0.1, section=section
            ).mirror_corners()[:count],
            roof,
        )
        prop.add_part(
            "roof",
            make_cylinder(
                1.4 * keep_radius,
                peak - keep + 0.9,
                (0, keep - 0.3, 0),
                end_radius=0.1,
                section=section,
            ),
            roof,
        )
    span = half - radius
    merlon = make_box((0.3 * span, 1.4, 1.5), base=(0, height - 0.3, 0))
    prop.add_part("merlon", merlon.move(0.65 * span, 0, half).mirror_corners(), stone)
    for shape in merlon.rotate(y=90).move(half, 0, -0.6 * span).repeat_in_row(3, z=0.6 * span):
        prop.add_part("merlon", shape.mirror_pair(), stone)
    prop.add_part("gatehouse", make_box((5, height + 1.3, 3), base=(0, 0, half)), stone)
    add_door(prop, half + 1.5, 3, 4.4)
    prop.add_part(
        "window",
        make_box((0.9, 1.8, 2 * keep_radius + 0.6), (0, 0.7 * keep, 0)).repeat_radially(4)[:2],
        "ebony",
    )
    prop.add_part(
        "window",
        make_box((0.7, 1.6, 0.7), (half, 0.62 * top, half + radius)).mirror_pair(),
        "ebony",
    )
    if prop.sample_option("a flag|a banner", 0.6):
        prop.add_part("pole", make_cylinder(0.17, 5.5, (0, peak - 1, 0)), "walnut")
        prop.add_part(
            "flag",
            make_extrusion([(0, -0.9), (3.4, 0), (0, 0.9)], 0.3, (0, peak + 3.5, 0)),
            prop.choose_material("a flag|a banner", "red", "blue", "yellow"),
        )


@register_category(
    "tower|castle tower|medieval tower|fortified tower|keep",
    "body top roof door merlon*8 window*4 band clock*2 hand*4",
    conditions="mossy snowy dirty",
    weight=2,
)
def build_tower(prop: Prop) -> None:
    stone = prop.choose_main_material("masonry", "masonry", "brick", "sandstone")
    style = prop.choose_style(
        {"clock": "=clock tower|with a clock", "ruin": "ruined|broken|crumbling"},
        round="round|with battlements",
        square="square|with battlements",
        wizard="=wizard tower|=mage tower|with a pointed roof|with a conical roof",
    )
    radius, height, flare = (
        prop.sample_uniform(1.5, 3.3),
        prop.sample_uniform(6.5, 13),
        prop.sample_uniform(1.12, 1.5),
    )
    section: Section = "square" if style in ("square", "clock") else "round"
    outer = flare * radius
    prop.add_part("body", make_cylinder(radius, height, section=section), stone)
    prop.add_part(
        "band",
        make_lathe(
            [(1.12 * radius, 0), (1.12 * radius, 0.8), (0.95 * radius, 1.2)], section=section
        ),
        stone,
    )
    add_door(prop, 1.12 * radius, 1.3, 2.3)
    panes = prop.choose_material("windows", "ebony", "glow" if style == "wizard" else "ebony")
    for index in range(prop.sample_count("windows", [2, 3, 4], rare=[1])):
        prop.add_part(
            "window",
            make_box(
                (0.55, 1.1, 0.5), (0, height * (0.72 - 0.24 * (index // 2)), radius - 0.08)
            ).rotate(y=90 * (index % 2)),
            panes,
        )
    if style == "ruin":
        for index, rise in enumerate([2.6, 1.5, 0.7, 0.5, 1, 0.5, 1.8, 3]):
            prop.add_part(
                "merlon",
                make_box(
                    (0.72 * radius, rise, 0.5), base=(0, height - 0.2, 0.9 * radius - 0.2)
                ).rotate(y=45 * index + 240),
                stone,
            )
        return
    room = 3.2 if style == "clock" else 1.2
    prop.add_part(
        "top",
        make_lathe(
            [(0.95 * radius, -0.9), (outer, 0), (outer, room)], (0, height, 0), section=section
        ),
        stone,
    )
    if style in ("wizard", "clock"):
        rise = prop.sample_uniform(3, 7)
        prop.add_part(
            "roof",
            make_lathe(
                [(1.22 * outer, 0), (0.6 * outer, 0.35 * rise), (0.06, rise)],
                (0, height + room - 0.2, 0),
                section=section,
            ),
            prop.choose_material("a roof", "blue shingles", "purple shingles", "shingles"),
        )
    else:
        merlon = make_box((0.45 * outer, 1, 0.55), base=(0, height + 1, outer - 0.3))
        corner = make_box(
            (0.45 * outer, 1, 0.45 * outer), base=(0.78 * outer, height + 1, 0.78 * outer)
        )
        prop.add_part(
            "merlon",
            merlon.repeat_radially(8)
            if style == "round"
            else merlon.repeat_radially(4) + corner.repeat_radially(4),
            stone,
        )
    if style == "clock":
        y = height + 1.5
        prop.add_part(
            "clock",
            make_cylinder(1.2, 2 * outer + 0.4, (0, y, -outer - 0.2), axis="z").repeat_radially(4)[
                :2
            ],
            "white",
        )
        hands = (
            make_box((0.2, 1, 2 * outer + 0.8), base=(0, y, 0)),
            make_box((0.75, 0.2, 2 * outer + 0.8), (0.28, y, 0)),
        )
        prop.add_part(
            "hand", [copy for hand in hands for copy in hand.repeat_radially(4)[:2]], "black"
        )


@register_category(
    "watchtower|watch tower|guard tower|lookout tower|outpost|observation tower",
    "leg*4 brace*8 body platform parapet post*4 roof window ladder*2 rung*6",
    conditions="mossy snowy dirty",
)
def build_watchtower(prop: Prop) -> None:
    style = prop.choose_style(
        open="with an open platform|on stilts",
        cabin="with an enclosed cabin|=fire lookout",
        solid="with a stone base",
    )
    wood = prop.choose_main_material("wood", "walnut", "oak", "army green metal")
    half, height, foot = (
        prop.sample_uniform(1.1, 2.3),
        prop.sample_uniform(3, 8),
        prop.sample_uniform(0.95, 1.55),
    )
    if style == "solid":
        prop.add_part(
            "body",
            make_cylinder(0.85 * half * foot, height, end_radius=0.75 * half, section="square"),
            "masonry",
        )
    else:
        add_trestle(prop, half * foot, 0.8 * half, height, wood)
    prop.add_part("platform", make_box((2.25 * half, 0.25, 2.25 * half), (0, height, 0)), wood)
    if style == "cabin":
        prop.add_part(
            "parapet", make_box((2 * half, 2.4, 2 * half), base=(0, height, 0)), wood, "boards"
        )
        prop.add_part(
            "window",
            make_box((2 * half + 0.2, 0.8, 2 * half + 0.2), (0, height + 1.5, 0)),
            "navy glass",
        )
    else:
        prop.add_part(
            "parapet",
            make_lathe(
                [(half, 0), (half, 1), (half - 0.18, 1), (half - 0.18, 0.2)],
                (0, height, 0),
                section="square",
            ),
            wood,
            "planks",
        )
    if style == "cabin" or prop.sample_option("a roof", 0.74):
        prop.add_part(
            "post", make_box((0.24, 2.4, 0.24), base=(half, height, half)).mirror_corners(), wood
        )
        prop.add_part(
            "roof",
            make_cylinder(
                1.35 * half,
                prop.sample_uniform(0.7, 2.2),
                (0, height + 2.3, 0),
                end_radius=0.08,
                section="square",
            ),
            prop.choose_material("a roof", "shingles", "straw", "brown shingles"),
        )
    if prop.sample_option("a ladder", 0.7):
        low, high = half * foot + 0.9, 1.1 * half
        prop.add_part(
            "ladder", make_rod((0.38, 0, low), (0.38, height, high), 0.07).mirror_pair(), wood
        )
        prop.add_part(
            "rung",
            make_cylinder(0.06, 0.76, (-0.38, 0, low), axis="x").repeat_in_row(
                7, y=height / 7, z=(high - low) / 7
            )[1:],
            wood,
        )


@register_category(
    "windmill|mill|wind mill|grain mill",
    "body roof door hub blade*8 spar*8 leg*4 brace*8 gallery window*2 vane",
    conditions="mossy dirty",
    stretch=False,
    weight=2,
)
def build_windmill(prop: Prop) -> None:
    style = prop.choose_style(
        {"turbine": "=wind turbine|=wind generator"},
        tower="=tower mill|round|with a conical roof",
        smock="Dutch|octagonal|with a balcony",
        post="=post mill|on a trestle|medieval",
    )
    body = prop.choose_main_material(
        *{"turbine": ("white",), "tower": ("plaster", "masonry", "brick")}.get(
            style, ("wood", "walnut", "red wood")
        )
    )
    radius, height, span = (
        prop.sample_uniform(1.8, 3.4),
        prop.sample_uniform(6.5, 10.5),
        prop.sample_uniform(0.5, 0.85),
    )
    sails = prop.choose_material("blades|sails", "white", "cream fabric")
    if style == "turbine":
        prop.add_part(
            "body", make_lathe([(2.5, 0), (2.5, 0.5), (0.8, 0.5), (0.4, 2.6 * height)]), body
        )
        prop.add_part("hub", make_sphere((0.9, 0.9, 2.2), (0, 2.6 * height, 0.3), axis="z"), body)
        blade = make_loft(
            [(0, 0.3, 0.25), (2, 0.9, 0.22), (2 * span * height, 0.22, 0.16)],
            (0, 0, 1.6),
            smooth=True,
        )
        prop.add_part(
            "blade",
            [
                shape.move(y=2.6 * height)
                for shape in blade.repeat_radially(
                    prop.sample_count("blades", [3], rare=[2, 4]), "z"
                )
            ],
            sails,
        )
        return
    roof, front = (
        prop.choose_material("a roof|a cap", "shingles", "straw", "charcoal shingles"),
        radius + 0.7,
    )
    if style == "post":
        add_trestle(prop, radius, 0.5 * radius, 3, body)
        prop.add_part(
            "body",
            make_box((1.5 * radius, height - 2.8, 1.7 * radius), base=(0, 2.8, 0)),
            body,
            "boards",
        )
        prop.add_part(
            "roof",
            make_loft(
                [(z * radius, 0.9 * radius, 1, height + 0.8) for z in (-1, 1)],
                axis="z",
                section="triangle",
            ),
            roof,
        )
        add_door(prop, 0.85 * radius, 1, 1.8, 2.9)
    else:
        prop.add_part(
            "body",
            make_cylinder(
                radius,
                height,
                end_radius=0.65 * radius,
                section="round" if style == "tower" else "octagon",
            ),
            body,
            "boards" if style == "smock" else None,
        )
        cap = (
            make_cylinder(0.85 * radius, 2.4, end_radius=0.05)
            if style == "tower"
            else make_dome(0.8 * radius, 1.9)
        )
        prop.add_part("roof", cap.move(y=height - 0.2), roof)
        add_door(prop, radius, 1.1, 2)
        prop.add_part(
            "window",
            make_box((0.5, 0.9, 0.6), (0.81 * radius, 0.55 * height, 0)).mirror_pair(),
            "ebony",
        )
        if style == "smock":
            prop.add_part(
                "gallery",
                make_cylinder(
                    0.85 * radius, 0.7, (0, 2.2, 0), end_radius=radius + 0.4, section="octagon"
                ),
                "walnut",
            )
    y, length = height + 0.1, span * height
    prop.add_part("hub", make_cylinder(0.35, front + 0.4, (0, y, 0), axis="z"), "walnut")
    count = prop.sample_count("blades|sails", [4], rare=[3, 4, 5, 6, 8])
    spar, sail = (
        make_box((0.22, length, 0.36), base=(0, 0, front)),
        make_box((1.25, 0.75 * length, 0.14), base=(0.6, 0.23 * length, front)),
    )
    prop.add_part(
        "spar",
        [shape.move(y=y) for shape in spar.rotate(z=45).repeat_radially(count, "z")],
        "walnut",
    )
    prop.add_part(
        "blade",
        [shape.move(y=y) for shape in sail.rotate(z=45).repeat_radially(count, "z")],
        sails,
        "boards",
    )


@register_category(
    "lighthouse|light house|beacon tower|coastal lighthouse|harbour light",
    "body stripe*4 gallery lantern roof bar*4 door base cottage cottage_roof",
    conditions="dirty mossy",
    weight=2,
)
def build_lighthouse(prop: Prop) -> None:
    body, accent = (
        prop.choose_main_material("white", "white", "plaster", "masonry"),
        prop.choose_material("a roof|a top", "red", "red", "black", "navy"),
    )
    style = prop.choose_style(round="round|tapered", square="square", octagon="octagonal")
    section: Section = "round" if style == "round" else "square" if style == "square" else "octagon"
    radius, height = prop.sample_uniform(1.7, 3.5), prop.sample_uniform(7, 17)
    prop.add_part("body", make_cylinder(radius, height, end_radius=1.35, section=section), body)
    if prop.sample_option("stripes|bands", 0.7):
        count, stripes = (
            prop.sample_count("stripes|bands", [2, 3], rare=[1, 4]),
            prop.choose_material("stripes|bands", accent),
        )
        for index in range(count):
            fractions = [(2 * index + end) / (2 * count + 1) for end in (1.1, 2.1)]
            prop.add_part(
                "stripe",
                make_lathe(
                    [(radius + (1.35 - radius) * t + 0.16, t * height) for t in fractions],
                    section=section,
                ),
                stripes,
            )
    prop.add_part(
        "gallery",
        make_lathe(
            [(1.3, -0.6), (2.1, 0), (2.1, 0.7), (1.85, 0.7), (1.85, 0.2)],
            (0, height, 0),
            section=section,
        ),
        accent,
    )
    prop.add_part(
        "lantern",
        make_cylinder(1.1, 2.5, (0, height, 0), section="octagon"),
        prop.choose_material("a light", "glow"),
    )
    prop.add_part("bar", make_cylinder(0.13, 2.5, (0.82, height, 0.82)).mirror_corners(), accent)
    prop.add_part(
        "roof",
        make_lathe([(1.55, 0), (1, 0.8), (0.2, 1.3), (0.25, 1.7), (0.05, 2)], (0, height + 2.3, 0)),
        accent,
    )
    add_door(prop, radius + 0.05, 1.1, 2)
    if prop.sample_option("a keeper's cottage|a house", 0.35):
        prop.add_part("cottage", make_box((4, 2.7, 3), base=(radius + 1, 0, 0)), body)
        prop.add_part(
            "cottage_roof",
            make_loft(
                [(x, 1.9, 0.8, 3.3) for x in (0.5, radius + 3.3)], axis="x", section="triangle"
            ),
            accent,
        )
        radius += 2.5
    if prop.choose_style(ground="", rock="on a rock|on an island") == "rock":
        prop.transform_parts(lambda shape: shape.move(y=1.6))
        prop.add_part(
            "base",
            make_lathe([(radius + 2.4, 0), (radius + 2, 1), (radius + 1, 1.8)], section="fluted"),
            "granite",
        )


@register_category(
    "water tower|water tank|elevated tank|water reservoir",
    "leg*4 brace*8 tank roof platform band*2 pipe",
    conditions="rusty dirty",
)
def build_water_tower(prop: Prop) -> None:
    style = prop.choose_style(
        barrel="western|rooftop|with a conical roof",
        capsule="industrial|with a rounded tank",
        pedestal="spherical|on a single column|modern",
    )
    tank = prop.choose_main_material(
        *(("wood", "walnut") if style == "barrel" else ("steel", "white", "sky blue", "red")),
        labels="a tank",
    )
    legs = prop.choose_material("legs|supports", "iron", tank)
    radius, height, depth = (
        prop.sample_uniform(1.5, 3),
        prop.sample_uniform(2.8, 8.5),
        prop.sample_uniform(2.3, 4.6),
    )
    if style == "pedestal":
        prop.add_part(
            "pipe",
            make_lathe([(1.5, 0), (0.7, 1.5), (0.6, height), (1.5, height + 2)], smooth=True),
            tank,
        )
        prop.add_part(
            "tank",
            make_sphere(
                (1.25 * radius, 0.65 * depth, 1.25 * radius), (0, height + 0.7 + 0.65 * depth, 0)
            ),
            tank,
        )
        prop.add_part(
            "band",
            make_cylinder(1.25 * radius + 0.08, 0.5, (0, height + 0.45 + 0.65 * depth, 0)),
            prop.choose_material("a band|a stripe", "red", "blue"),
        )
        return
    add_trestle(prop, radius, 0.65 * radius, height, legs)
    prop.add_part("platform", make_cylinder(1.2 * radius, 0.25, (0, height - 0.1, 0)), legs)
    prop.add_part(
        "tank",
        make_cylinder(radius, depth, (0, height, 0)),
        tank,
        "planks" if style == "barrel" else "panels",
    )
    prop.add_part(
        "band",
        make_cylinder(radius + 0.1, 0.2, (0, height + 0.22 * depth, 0)).repeat_in_row(
            2, y=0.48 * depth
        ),
        "iron",
    )
    cap = (
        make_cylinder(1.15 * radius, 1.3, end_radius=0.05)
        if style == "barrel"
        else make_dome(1.03 * radius, 0.7 * radius)
    )
    prop.add_part(
        "roof", cap.move(y=height + depth - 0.1), prop.choose_material("a roof", tank, "charcoal")
    )
    if prop.sample_option("a pipe"):
        prop.add_part("pipe", make_cylinder(0.25, height), "steel")
