"""Pictures, mirrors, soft furnishings and books."""

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    BOOK_COLOURS,
    WOODS,
    build_baluster,
    build_block,
    build_foot,
    build_pillow,
    compute_centres,
)
from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape

type _Element = tuple[list[tuple[float, float]], float, float, float, float, int, str]

FRAMES = ("gold", *WOODS, "black paint", "silver")


def _add_frame(prop: Prop, x: float, y: float, section: Section, main: Finish) -> float:
    """A moulding with half extents `x` and `y`, resting on the ground. Return its width."""
    wall = min(x, y) * prop.sample_uniform(0.16, 0.28)
    steps = [
        (-0.025, 0),
        (0.02, 0),
        (0.035, 0.25),
        (0.03, 0.5),
        (0.018, 0.65),
        (0.018, 1),
        (-0.012, 1),
    ]
    stations = [(z * 2 * max(x, y), x - inset * wall, y - inset * wall) for z, inset in steps]
    prop.add_part("frame", make_loft(stations, (0, y, 0), axis="z", section=section), main)
    return wall


def _build_inset(x: float, y: float, wall: float, section: Section) -> Shape:
    """The sheet inside the moulding of `_add_frame`."""
    extents = x - 0.8 * wall, y - 0.8 * wall
    return make_loft(
        [(-0.035 * max(x, y), *extents), (0, *extents)], (0, y, 0), axis="z", section=section
    )


@register_category(
    "picture frame|painting|picture|framed picture|framed painting|wall art",
    "frame canvas shape*5 stand ornament*4 leg*3 ledge",
    stands=False,
    conditions="dirty",
    weight=2,
)
def build_picture_frame(prop: Prop) -> None:
    main = prop.choose_main_material(*FRAMES, labels="a frame")
    shape = prop.choose_style(
        {"oval": "oval|with an oval frame"},
        landscape="horizontal|rectangular",
        portrait="vertical|rectangular",
        square="square",
    )
    size = prop.sample_uniform(0.2, 0.35)
    x, y = (
        size * (prop.sample_uniform(1.25, 2.0) if shape == "landscape" else 1),
        size * (prop.sample_uniform(1.2, 1.65) if shape in ("portrait", "oval") else 1),
    )
    section: Section = "round" if shape == "oval" else "square"
    wall = _add_frame(prop, x, y, section, main)
    subject = prop.choose_style(
        {"empty": "empty|blank|with a blank canvas"},
        mountains="of a landscape|of mountains|with a landscape",
        portrait="of a person|with a portrait|of a man",
        abstract="abstract|with abstract art",
    )
    prop.add_part(
        "canvas",
        _build_inset(x, y, wall, section),
        {"mountains": "sky blue", "portrait": "forest green"}.get(subject, "cream"),
    )
    relief, scale = 0.02 * max(x, y), 0.75 if shape == "oval" else 1
    circle = [(float(np.cos(a)), float(np.sin(a))) for a in np.arange(16) * np.pi / 8]
    triangle, square = [(-1.0, -1.0), (1, -1), (0, 1)], [(-1.0, -1.0), (1, -1), (1, 1), (-1, 1)]
    # Each element: outline, centre (u, v), half extents (w, h), layer index, colour.
    elements: dict[str, list[_Element]] = {
        "mountains": [
            (circle, 0.55, 0.6, 0.2, 0.2 * x / y, 1, "yellow"),
            (triangle, -0.3, 0, 0.7, 0.6, 1, "slate grey"),
            (triangle, 0.45, -0.2, 0.55, 0.4, 2, "teal"),
            (square, 0, -0.78, 1, 0.24, 3, "green"),
        ],
        "portrait": [
            (triangle, 0, -0.4, 0.8, 0.6, 1, "maroon"),
            (circle, 0, 0.38, 0.4, 0.44, 1, "chocolate"),
            (circle, 0, 0.24, 0.3, 0.36, 2, "peach"),
        ],
        "abstract": [
            (square, -0.35, 0.3, 0.45, 0.5, 1, "red"),
            (circle, 0.25, -0.1, 0.45, 0.45, 2, "navy"),
            (triangle, -0.3, -0.55, 0.4, 0.3, 3, "yellow"),
        ],
    }
    width, height = scale * (x - wall), scale * (y - wall)
    for outline, u, v, w, h, layer, colour in elements.get(subject, []):
        corners = [((u + a * w) * width, (v + b * h) * height) for a, b in outline]
        prop.add_part(
            "shape",
            make_extrusion(corners, (layer + 1) * relief, (0, y, (layer - 1) * relief / 2)),
            colour,
        )
    if shape != "oval" and prop.sample_option("ornate corners|ornaments", 0.3):
        ornament = make_sphere(
            (0.9 * wall, 0.9 * wall, 4.5 * relief), (x - wall / 2, wall / 2, relief), axis="z"
        )
        prop.add_part(
            "ornament",
            [*ornament.mirror_pair(), *ornament.move(y=2 * y - wall).mirror_pair()],
            main,
        )
    if prop.sample_flag("=photo frame|=photograph|with a stand", 0.18):
        prop.transform_parts(lambda part: part.rotate(x=-14))
        prop.add_part(
            "stand",
            make_rod(
                (0, 1.3 * y, -0.35 * y), (0, 0, -0.95 * y), (0.2 * x, relief), section="square"
            ),
            main,
        )
        prop.transform_parts(lambda part: part.scale(0.35, 0.35, 0.35))
    elif prop.sample_option("an easel", 0.25):
        lift, easel = (
            prop.sample_uniform(0.45, 0.8),
            prop.choose_material("an easel", "pine", "walnut"),
        )
        z, top = -0.05 * max(x, y) - 0.01, lift + 2 * y + 0.15
        prop.transform_parts(lambda part: part.move(y=lift))
        prop.add_part(
            "leg",
            make_rod((0.36, 0, z), (0.02, top, z), 0.025, section="square").mirror_pair(),
            easel,
        )
        prop.add_part(
            "ledge",
            make_box((max(1.7 * x, 0.62), 0.05, 0.14), (0, lift - 0.01, 0), axis="x"),
            easel,
        )
        prop.transform_parts(lambda part: part.rotate(x=-12, about=(0, 0, z)))
        prop.add_part(
            "leg",
            make_rod(
                (0, 0, z - 0.45 * top), (0, 0.95 * top, z - 0.205 * top), 0.025, section="square"
            ),
            easel,
        )


@register_category(
    "mirror|looking glass|framed mirror|dressing mirror",
    "frame glass post*2 foot*2 pivot*2 handle crest*3 base shelf",
    stands=False,
    conditions="dirty",
    weight=1.5,
)
def build_mirror(prop: Prop) -> None:
    main = prop.choose_main_material(*FRAMES, labels="a frame")
    style = prop.choose_style(
        {"hand": "=hand mirror|handheld|with a handle"},
        wall="=wall mirror|hanging on a wall",
        pedestal="on a pedestal|tabletop|=shaving mirror",
        floor="standing|full-length|cheval|on a stand",
        table="=vanity mirror|tabletop|=makeup mirror",
    )
    shape = prop.choose_style(
        oval="oval",
        square="rectangular",
        arch="arched|with an arched top",
        **({} if style == "floor" else {"round": "round|circular"}),
    )
    section: Section = "square" if shape == "square" else "arch" if shape == "arch" else "round"
    x = prop.sample_uniform(0.27, 0.35) * {"hand": 0.22, "table": 0.4, "pedestal": 0.33}.get(
        style, 1
    )
    y = x * (
        1
        if shape == "round"
        else prop.sample_uniform(1.9, 2.9)
        if style == "floor"
        else prop.sample_uniform(1.15, 1.8)
    )
    prop.add_part(
        "glass",
        _build_inset(x, y, _add_frame(prop, x, y, section, main), section),
        "light sky blue glass",
    )
    if prop.sample_option("a crest|an ornate top", 0.35):
        prop.add_part(
            "crest",
            [
                make_sphere((0.2 * x, 0.26 * x, 0.08 * y), (0, 2 * y + 0.08 * x, 0)),
                *make_sphere(
                    (0.24 * x, 0.13 * x, 0.07 * y), (0.28 * x, 2 * y - 0.02 * x, 0)
                ).mirror_pair(),
            ],
            main,
        )
    if style == "wall":
        if shape in ("square", "arch") and prop.sample_option("a shelf"):
            prop.add_part("shelf", make_box((2.2 * x, 0.04, 0.2), (0, 0.01, 0.06), axis="x"), main)
        return
    if style == "pedestal":
        height = x * prop.sample_uniform(0.6, 1.4)
        prop.transform_parts(lambda part: part.move(y=height))
        prop.add_part("post", build_baluster(0.12 * x, 0.1 * x, height + 0.08 * x), main)
        prop.add_part("base", build_foot(0.75 * x, 0.3 * x, 0.12 * x), main)
        return
    lift = 1.7 * x if style == "hand" else prop.sample_uniform(0.3, 0.8) * x
    prop.transform_parts(lambda part: part.move(y=lift))
    if style == "hand":
        prop.add_part("handle", build_baluster(0.14 * x, 0, lift + 0.06 * x), main)
        return
    tilt = prop.sample_uniform(0, 22)
    prop.transform_parts(lambda part: part.rotate(x=-tilt, about=(0, lift + y, 0)))
    stand = prop.choose_material("a stand", main)
    prop.add_part(
        "post",
        make_cylinder(0.08 * x, lift + 1.15 * y, (1.14 * x, 0.05 * x, 0)).mirror_pair(),
        stand,
    )
    prop.add_part(
        "foot",
        make_box(
            (0.22 * x, 0.16 * x, 0.7 * x + 0.55 * y), base=(1.14 * x, 0, 0), taper=0.7
        ).mirror_pair(),
        stand,
    )
    prop.add_part(
        "pivot",
        make_cylinder(0.06 * x, 0.42 * x, (0.9 * x, lift + y, 0), axis="x").mirror_pair(),
        stand,
    )


@register_category(
    "rug|carpet|floor mat|area rug|floor rug",
    "body border field medallion*3 fringe*2 stripe*5 roll",
    stretch=False,
    conditions="dirty",
)
def build_rug(prop: Prop) -> None:
    main = prop.choose_main_material("any fabric", "crimson fabric", "navy fabric")
    shape = prop.choose_style(
        {"runner": "long|=runner|=runner rug"},
        rectangle="rectangular",
        wide="rectangular",
        round="round|circular",
        oval="oval",
    )
    z = prop.sample_uniform(0.6, 0.85)
    x = z * {"runner": 2.6, "rectangle": 1.25, "wide": 1.9, "round": 1, "oval": 1.5}[shape]
    section: Section = "round" if shape in ("round", "oval") else "square"
    step, trim = (
        0.018 * x,
        prop.choose_material("a border|a pattern", "cream fabric", "ochre fabric"),
    )

    def build_layer(inset: float, level: int) -> Shape:
        stations = [(y * step, x - inset * z, z - inset * z) for y in (level / 4, level + 1)]
        return make_loft(stations, section=section)

    prop.add_part("body", build_layer(0, 0), main)
    style = prop.choose_style(
        border="with a border",
        medallion="Persian|oriental|with a medallion|patterned",
        stripes="striped|with stripes",
    )
    if style == "stripes":
        for centre in compute_centres(-0.9 * x, 0.9 * x, 5):
            reach = (1 - (abs(centre) / x + 0.08) ** 2) ** 0.5 if section == "round" else 1
            prop.add_part(
                "stripe", build_block(0.15 * x, step / 2, 2 * step, 1.94 * z * reach, centre), trim
            )
    else:
        prop.add_part("border", build_layer(0.12, 1), trim)
        prop.add_part("field", build_layer(0.26, 2), main)
    if style == "medallion":
        prop.add_part(
            "medallion",
            make_cylinder(1, 3 * step, (0, step, 0), section="diamond").scale(0.5 * x, 1, 0.5 * z),
            trim,
        )
        prop.add_part(
            "medallion",
            make_cylinder(1, 4 * step, (0, step, 0), section="diamond").scale(
                0.24 * x, 1, 0.24 * z
            ),
            main,
        )
    if section == "square" and prop.sample_option("a fringe|tassels"):
        prop.add_part(
            "fringe",
            make_box((0.16, 0.7 * step, 1.94 * z), base=(x + 0.05, 0, 0), axis="z").mirror_pair(),
            "cream rope",
        )


@register_category(
    "pillow|cushion|throw pillow|scatter cushion|bed pillow",
    "body*3 button*2 tassel*4",
    stands=False,
    conditions="dirty",
)
def build_loose_pillow(prop: Prop) -> None:
    main = prop.choose_main_material("any fabric", "white fabric", "any velvet")
    style = prop.choose_style(
        {
            "stack": "a stack of {}s|a pile of {}s",
            "heart": "heart-shaped",
            "bolster": "=bolster|cylindrical",
        },
        square="square",
        long="rectangular",
        round="round|circular",
        upright="square|upright|propped up",
    )
    size, thickness, trim = (
        prop.sample_uniform(0.38, 0.5),
        prop.sample_uniform(0.11, 0.26),
        prop.choose_material("tassels|buttons", "ochre fabric", main),
    )
    width = size * (prop.sample_uniform(1.35, 1.9) if style in ("long", "bolster") else 1)
    if style == "bolster":
        prop.add_part(
            "body",
            make_lathe(
                [
                    (r * thickness, t * width)
                    for r, t in (
                        (0.1, -0.5),
                        (0.5, -0.45),
                        (0.56, -0.2),
                        (0.56, 0.2),
                        (0.5, 0.45),
                        (0.1, 0.5),
                    )
                ],
                axis="x",
                smooth=True,
            ),
            main,
        )
        prop.add_part("tassel", make_sphere(0.035, (0.52 * width, 0, 0)).mirror_pair(), trim)
    elif style == "round":
        profile = [(0.02, -0.3), (0.3, -0.48), (0.5, -0.15), (0.5, 0.15), (0.3, 0.48), (0.02, 0.3)]
        prop.add_part(
            "body", make_lathe([(r * size, y * thickness) for r, y in profile], smooth=True), main
        )
        prop.add_part("button", make_sphere((0.03, 0.018, 0.03), (0, 0.32 * thickness, 0)), trim)
    elif style == "heart":
        half = [(0.28, -0.22), (0.5, 0.1), (0.42, 0.38), (0.18, 0.42)]
        outline = [(0, -0.48), *half, (0, 0.26), *((-u, v) for u, v in reversed(half))]
        prop.add_part(
            "body",
            make_extrusion(
                [(u * size, v * size) for u, v in outline], thickness, smooth=True, bevel=0.35
            ),
            main,
        )
    elif style == "stack":
        prop.add_part(
            "body",
            [
                build_pillow(size, size, thickness)
                .rotate(y=18 * index)
                .move(y=0.72 * thickness * index)
                for index in range(3)
            ],
            main,
        )
    else:
        prop.add_part("body", build_pillow(width, size, thickness), main)
        if prop.sample_option("tassels|pompoms", 0.35):
            prop.add_part(
                "tassel", make_sphere(0.032, (0.49 * width, 0, 0.47 * size)).mirror_corners(), trim
            )
        if prop.sample_option("a button", 0.25):
            prop.add_part(
                "button", make_sphere((0.03, 0.018, 0.03), (0, 0.49 * thickness, 0)), trim
            )
    if style == "upright":
        prop.transform_parts(lambda shape: shape.rotate(x=72))
    bottom = min(part.shape.low[1] for part in prop.parts.values())
    prop.transform_parts(lambda shape: shape.move(y=-bottom))


def _build_closed_book(x: float, z: float, thickness: float) -> tuple[Shape, Shape]:
    """The cover and the pages of a book that lies on the ground with its spine at -X."""
    board = 0.004
    low, high = board, thickness - board
    path = [
        (x, low, 0),
        (0.01 - x, low, 0),
        (-x, 0.3 * thickness, 0),
        (-x, 0.7 * thickness, 0),
        (0.01 - x, high, 0),
        (x, high, 0),
    ]
    cover = make_tube(path, board, flatten=z / board, smooth=False, section="square")
    return cover, build_block(2 * x - 0.012, low, high, 2 * z - 0.014, -0.002)


@register_category(
    "book|hardback|hardcover book|tome|novel|textbook",
    "cover|book*5 pages*5 label gem clasp corner*4 bookmark text*8",
    conditions="dirty",
    stands=False,
    weight=3,
)
def build_book(prop: Prop) -> None:
    main, paper = (
        prop.choose_main_material(
            "any leather", "leather", "maroon leather", "any fabric", labels="a cover"
        ),
        prop.choose_material("pages", "paper"),
    )
    style = prop.choose_style(
        {
            "stack": "a stack of {}s|a pile of {}s|=books",
            "row": "a row of {}s",
        },
        flat="closed|lying flat",
        open="open|lying open|opened",
        upright="upright|standing upright",
        spell="=spellbook|=grimoire|=spell book|=magic book",
    )
    x, z, thickness = (
        prop.sample_uniform(0.065, 0.11),
        prop.sample_uniform(0.11, 0.15),
        prop.sample_uniform(0.022, 0.075) + 0.02 * (style == "spell"),
    )
    if style == "open":
        prop.add_part("cover", build_block(4 * x + 0.02, 0, 0.008, 2 * z + 0.02), main)
        stations = [
            (t * 2 * x, z, h, h + 0.004)
            for t, h in ((0, 0.005), (0.15, 0.014), (0.45, 0.015), (0.9, 0.011), (1, 0.003))
        ]
        prop.add_part("pages", make_loft(stations, axis="x", section="square").mirror_pair(), paper)
        for line in make_box((1.2 * x, 0.012, 0.008), (x, 0.031, -0.6 * z), axis="x").repeat_in_row(
            4, z=0.4 * z
        ):
            prop.add_part("text", line.mirror_pair(), "taupe")
        height_scale = 0.6 + 20 * thickness
        prop.transform_parts(lambda shape: shape.scale(y=height_scale))
        return
    cover, pages = _build_closed_book(x, z, thickness)
    if style in ("stack", "row"):
        for index in range(prop.sample_count("books|volumes", [3, 4], rare=[2, 5])):
            scale, angle = (
                (1, 0.88, 0.96, 0.82, 0.9)[index],
                (0, 14, -10, 24, 4)[index] * (style == "stack"),
            )
            for name, shape, finish in (
                ("book", cover, BOOK_COLOURS[index] if index % 2 and not main.required else main),
                ("pages", pages, paper),
            ):
                shape = (
                    shape.scale(scale, 1, scale, (0, 0, z * (style == "row")))
                    .rotate(y=angle)
                    .move(y=index * (thickness - 0.002))
                )
                prop.add_part(
                    name, shape if style == "stack" else shape.rotate(x=90, y=90).move(y=z), finish
                )
        return
    prop.add_part("cover", cover, main)
    prop.add_part("pages", pages, paper)
    trim = prop.choose_material("trim|decorations", "gold", "gold", "silver")
    if style == "spell":
        prop.add_part(
            "label",
            make_cylinder(0.55 * x, 0.008, (0, thickness - 0.004, 0), section="diamond"),
            trim,
        )
        prop.add_part(
            "gem",
            make_sphere((0.02, 0.014, 0.02), (0, thickness + 0.004, 0)),
            prop.choose_material("a gem|a jewel", "any glow", "red crystal"),
        )
        prop.add_part("clasp", build_block(0.05, -0.003, thickness + 0.004, 0.03, x - 0.02), trim)
        prop.add_part(
            "corner",
            make_box((0.03, 0.014, 0.03), (x - 0.012, thickness - 0.003, z - 0.012)).mirror_pair(
                "z"
            ),
            trim,
        )
    else:
        prop.add_part(
            "label", make_box((1.1 * x, 0.007, 0.35 * z), (0.005, thickness, -0.35 * z)), trim
        )
    if prop.sample_option("a bookmark|a ribbon", 0.35):
        prop.add_part(
            "bookmark",
            make_box(
                (0.018, 0.004, 0.06), (0, thickness / 2, z * (-1 if style == "upright" else 1))
            ),
            prop.choose_material("a bookmark|a ribbon", "red fabric"),
        )
    if style == "upright":
        prop.transform_parts(lambda shape: shape.rotate(x=90).move(y=z))
