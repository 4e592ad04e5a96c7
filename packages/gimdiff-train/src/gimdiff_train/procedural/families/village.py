"""Bridges, docks, wells, flags and signposts."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape

WOODS = ("wood", "oak", "walnut", "driftwood")


@register_category(
    "bridge|footbridge|foot bridge|river bridge|crossing",
    "deck rail*2 post*10 arch*2 pier*4 brace*12",
    conditions="mossy snowy dirty",
    weight=2,
)
def build_bridge(prop: Prop) -> None:
    style = prop.choose_style(
        {"suspension": "=suspension bridge|with cables"},
        garden="arched|curved|=garden bridge",
        stone="=arch bridge|medieval|humpback",
        rope="=rope bridge|with rope railings",
        truss="=truss bridge|=railway bridge|with girders",
    )
    main = prop.choose_main_material(
        *{
            "stone": ("masonry", "brick"),
            "truss": ("iron", "red metal"),
            "suspension": ("red metal",),
        }.get(style, WOODS)
    )
    half, z, rise = (
        prop.sample_uniform(2, 4.2),
        prop.sample_uniform(0.6, 1.4),
        prop.sample_uniform(0.45, 1.1),
    )
    rails = prop.choose_material("railings|rails", "rope" if style == "rope" else main)
    low, middle = {
        "garden": (0.08, rise),
        "stone": (0.3, rise + 0.9),
        "rope": (0.9, 0.9 - 0.7 * rise),
    }.get(style, (0.7, 0.7))
    xs = np.linspace(-half, half, 15)
    path = np.stack([xs, middle + (low - middle) * (xs / half) ** 2, 0 * xs], 1)
    thickness = 0.25 if style == "stone" else 0.07
    prop.add_part(
        "deck",
        make_tube(path, thickness, flatten=z / thickness, section="square"),
        "charcoal concrete" if style == "suspension" else main,
        None if style == "stone" else "ribs",
    )
    if style == "stone":
        prop.add_part(
            "rail",
            make_tube(path, 0.38, flatten=0.38, section="square").move(0, 0.35, z).mirror_pair("z"),
            rails,
        )
        outline = [
            (0.5 * half, 0),
            (half, 0),
            (half, low),
            (0.6 * half, 0.64 * middle),
            (0.25 * half, 0.9 * middle),
            (0.44 * half, 0.5 * middle),
        ]
        prop.add_part("pier", make_extrusion(outline, 2 * z).mirror_pair(), main)
        prop.add_part(
            "post", make_box((0.45, 1.25, 0.45), base=(half, 0, z)).mirror_corners(), main
        )
    elif style == "truss":
        prop.add_part(
            "pier", make_box((0.6, 0.7, 2.2 * z), base=(half - 0.3, 0, 0)).mirror_pair(), "concrete"
        )
        prop.add_part(
            "rail",
            make_box((4 * half / 3, 0.13, 0.13), (0, 1.4 + rise, z), axis="x").mirror_pair("z"),
            rails,
        )
        for index in range(3):
            ends = [
                (half * (index + end) / 3, 0.7 if (index + end) % 2 else 1.4 + rise, z)
                for end in (0, 1)
            ]
            prop.add_part(
                "brace", make_rod(ends[0], ends[1], 0.06, section="square").mirror_corners(), rails
            )
        prop.transform_parts(lambda shape: shape.scale(3, 3, 3))
    elif style == "suspension":
        prop.add_part(
            "pier", make_box((0.18, 2.8, 0.18), base=(half / 2, 0, z)).mirror_corners(), main
        )
        prop.add_part("post", make_box((0.14, 0.18, 2 * z), (half / 2, 2.5, 0)).mirror_pair(), main)
        prop.add_part(
            "rail",
            make_tube(
                [
                    (-half / 2, 2.7, z),
                    (-half / 4, 1.45, z),
                    (0, 1, z),
                    (half / 4, 1.45, z),
                    (half / 2, 2.7, z),
                ],
                0.045,
            ).mirror_pair("z"),
            rails,
        )
        prop.add_part(
            "brace",
            make_rod((half / 2, 2.7, z), (half - 0.05, 0.7, z), 0.045).mirror_corners()
            + make_cylinder(0.035, 0.75, (half / 4, 0.7, z)).mirror_corners(),
            rails,
        )
        prop.transform_parts(lambda shape: shape.scale(12, 9, 6))
    else:
        prop.add_part("rail", make_tube(path, 0.06).move(0, 0.8, z - 0.05).mirror_pair("z"), rails)
        for index in 0, 4, 7, 10, 14:
            x, y, _ = path[index]
            end = index in (0, 14)
            prop.add_part(
                "post",
                make_cylinder(
                    0.1 if end else 0.05,
                    y + 1 if end else 0.85,
                    (x, 0 if end else y - 0.03, z - 0.05),
                ).mirror_pair("z"),
                main if end else rails,
            )


@register_category(
    "dock|pier|jetty|wharf|boardwalk|boat dock",
    "plank*10 beam*2 post*8 piling*4 platform rope*2 barrel",
    conditions="mossy dirty",
)
def build_dock(prop: Prop) -> None:
    wood = prop.choose_main_material(*WOODS)
    x, length, y = (
        prop.sample_uniform(0.7, 1.5),
        prop.sample_uniform(3, 7),
        prop.sample_uniform(0.5, 1.6),
    )
    style = prop.choose_style(
        straight="straight", tee="T-shaped|with a platform at the end", ell="L-shaped"
    )
    prop.add_part(
        "plank",
        make_box((2 * x, 0.1, 0.088 * length), (0, y, 0.05 * length), axis="x").repeat_in_row(
            10, z=0.1 * length
        ),
        wood,
    )
    prop.add_part(
        "beam",
        make_box((0.16, 0.2, length), (0.8 * x, y - 0.1, length / 2), axis="z").mirror_pair(),
        wood,
    )
    posts, railed = (
        prop.choose_material("posts|pilings", "walnut", wood),
        prop.sample_option("rope railings|ropes", 0.3),
    )
    count = prop.sample_count("posts|pilings", [4, 6], rare=[8]) if style == "straight" else 4
    for z in np.linspace(0.15, length - 0.15, count // 2):
        prop.add_part(
            "post",
            make_cylinder(0.13, y + (0.9 if railed else 0.4), (x, 0, z)).mirror_pair(),
            posts,
        )
    if railed:
        prop.add_part(
            "rope",
            make_tube(
                [(x, y + 0.8, 0.15), (x, y + 0.5, length / 2), (x, y + 0.8, length - 0.15)],
                0.04,
                normal="x",
            ).mirror_pair(),
            "rope",
        )
    if style != "straight":
        offset = 1.2 * x * (style == "ell")
        prop.add_part(
            "platform", make_box((4.4 * x, 0.12, 1.6), (offset, y, -0.72), axis="x"), wood, "ribs"
        )
        prop.add_part(
            "piling",
            [
                shape.move(offset, 0, -0.72)
                for shape in make_cylinder(0.13, y + 0.4, (2.15 * x, 0, 0.7)).mirror_corners()
            ],
            posts,
        )
    if prop.sample_option("a barrel", 0.24):
        prop.add_part(
            "barrel",
            make_lathe(
                [(0.25, 0), (0.33, 0.4), (0.25, 0.8)], (-0.45 * x, y, 0.25 * length), smooth=True
            ),
            "oak",
            "bands",
        )


@register_category(
    "well|water well|wishing well|village well|draw well",
    "wall rim water post*2 roof axle crank rope bucket",
    conditions="mossy snowy dirty",
    weight=2,
)
def build_well(prop: Prop) -> None:
    stone, wood = (
        prop.choose_main_material("masonry", "masonry", "brick", "sandstone"),
        prop.choose_material("posts|a frame", *WOODS),
    )
    section: Section = (
        "round" if prop.choose_style(round="round", square="square") == "round" else "square"
    )
    radius, height, top = (
        prop.sample_uniform(0.5, 1.1),
        prop.sample_uniform(0.5, 1),
        prop.sample_uniform(1.8, 2.5),
    )
    prop.add_part("wall", make_cylinder(radius, height - 0.08, section=section), stone)
    prop.add_part(
        "rim",
        make_lathe(
            [
                (radius + 0.06, -0.12),
                (radius + 0.06, 0.1),
                (radius - 0.17, 0.1),
                (radius - 0.17, -0.1),
            ],
            (0, height, 0),
            section=section,
        ),
        stone,
        "speckle",
    )
    prop.add_part(
        "water", make_cylinder(radius - 0.12, 0.12, (0, height - 0.15, 0), section=section), "water"
    )
    style = prop.choose_style(
        gable="with a roof|with a gabled roof",
        cone="with a pointed roof|with a roof",
        open="without a roof|with a winch",
    )
    x = radius - 0.05
    prop.add_part(
        "post", make_box((0.12, top - height + 0.05, 0.12), base=(x, height, 0)).mirror_pair(), wood
    )
    axle = top - (0.12 if style == "open" else 0.4)
    prop.add_part("axle", make_cylinder(0.06, 2 * x, (-x, axle, 0), axis="x"), wood)
    prop.add_part(
        "crank",
        make_tube(
            [
                (x, axle, 0),
                (x + 0.18, axle, 0),
                (x + 0.18, axle - 0.22, 0),
                (x + 0.36, axle - 0.22, 0),
            ],
            0.025,
            smooth=False,
        ),
        "iron",
    )
    if style != "open":
        roof_height = radius * prop.sample_uniform(0.55, 1.25)
        cover = (
            make_loft(
                [(0, radius + 0.2, radius + 0.1), (roof_height, radius + 0.2, 0.03)],
                section="square",
            )
            if style == "gable"
            else make_cylinder(radius + 0.3, roof_height, end_radius=0.03, section=section)
        )
        prop.add_part(
            "roof",
            cover.move(y=top - 0.04),
            prop.choose_material("a roof", "shingles", "brown shingles", "straw", "blue shingles"),
        )
    if prop.sample_option("a bucket|a pail", 0.7):
        prop.add_part("rope", make_cylinder(0.022, 0.45, (0, axle - 0.45, 0)), "rope")
        prop.add_part(
            "bucket",
            make_cylinder(0.12, 0.24, (0, axle - 0.52, 0), end_radius=0.16),
            prop.choose_material("a bucket", "oak", "steel"),
        )


@register_category(
    "flag|flagpole|flag pole|standard|ensign",
    "base pole finial cloth*3 crossbar emblem*3",
    conditions="dirty",
    stands=False,
    weight=2,
)
def build_flag(prop: Prop) -> None:
    pole = prop.choose_material("a pole", "wood", "steel", "walnut")
    style = prop.choose_style(
        {"pirate": "=pirate flag|=Jolly Roger"},
        waving="waving|rectangular",
        pennant="=pennant|triangular",
        banner="=banner|=banner|=war banner|=medieval banner",
        tricolour="striped|with stripes|=tricolour",
    )
    natural = (
        ("black fabric",) if style == "pirate" else ("red fabric", "blue fabric", "any fabric")
    )
    cloth = prop.choose_main_material(*natural)
    height, width = (
        prop.sample_uniform(2.1, 3.6),
        prop.sample_uniform(1, 1.8),
    )
    drop = width * prop.sample_uniform(0.5, 0.8)
    prop.add_part("base", make_lathe([(0.32, 0), (0.32, 0.1), (0.1, 0.25)]), "stone")
    prop.add_part("pole", make_cylinder(0.04, height, (0, 0.05, 0)), pole)
    prop.add_part("finial", make_sphere(0.08, (0, height + 0.08, 0)), "gold")
    if style == "banner":
        half, y = 0.45 * drop, height - 0.15
        prop.add_part(
            "crossbar", make_cylinder(0.035, 2 * half + 0.2, (-half - 0.1, y, 0.05), axis="x"), pole
        )
        notch = prop.rng.choice([0.25, -0.25])
        prop.add_part(
            "cloth",
            make_extrusion(
                [(-half, 0), (half, 0), (half, -width), (0, notch - width), (-half, -width)],
                0.05,
                (0, y, 0.07),
            ),
            cloth,
        )
        centre = (0.0, y - 0.42 * width, 0.07)
    else:
        y, bands = height - 0.08 - drop / 2, 3 if style == "tricolour" else 1
        for index in range(bands):
            stations = [
                (0, 0.022, drop / 2 / bands + 0.004),
                (width, 0.022, 0.03 if style == "pennant" else drop / 2 / bands + 0.004),
            ]
            points = make_loft(
                stations, (0, y + (index - bands // 2) * drop / 3, 0), axis="x", section="square"
            ).points
            points[..., 2] += 0.09 * np.sin(2 * np.pi * points[..., 0] / width)
            points[..., 1] -= 0.12 * (points[..., 0] / width) ** 2
            prop.add_part("cloth", Shape(points), "white fabric" if index == 1 else cloth)
        centre = (width / 2, y - 0.03, 0)
    if style == "pirate":
        prop.add_part(
            "emblem", make_sphere((0.16, 0.16, 0.12), centre, axis="z").move(y=0.12), "bone"
        )
        bones = [make_box((0.55, 0.06, 0.22)).rotate(z=angle).move(*centre) for angle in (25, -25)]
        prop.add_part("emblem", [bone.move(y=-0.15) for bone in bones], "bone")
    elif style in ("banner", "waving") and prop.sample_option("an emblem|a crest"):
        prop.add_part(
            "emblem",
            make_cylinder(0.24, 0.18, centre, axis="z", section="diamond").move(z=-0.09),
            prop.choose_material("an emblem|a crest", "gold", "white"),
        )


@register_category(
    "signpost|sign|sign post|signboard|guidepost|wayfinding sign",
    "base post*2 sign*4 text*4 arm chain*2 brace",
    conditions="mossy dirty snowy",
    stands=False,
    weight=2,
)
def build_signpost(prop: Prop) -> None:
    wood = prop.choose_main_material(*WOODS)
    style = prop.choose_style(
        arrows="with arrows|=direction sign|=fingerpost",
        board="rectangular|with a single board",
        hanging="=hanging sign|=tavern sign|=shop sign",
        notice="=notice board|on two posts",
    )
    boards = prop.choose_material("a board|boards", wood, "pine")
    height, width, tall = (
        prop.sample_uniform(1.5, 2.4) * (0.65 if style == "board" else 1),
        prop.sample_uniform(0.6, 1.25),
        prop.sample_uniform(0.35, 0.72),
    )
    post = make_lathe([(0.055, 0), (0.055, height), (0.02, height + 0.06)], section="square")
    prop.add_part(
        "post", post.move(x=0.7 * width).mirror_pair() if style == "notice" else post, wood
    )
    if style != "notice":
        prop.add_part("base", make_dome(0.26, 0.14), "stone")
    if style == "arrows":
        x = width / 2
        arrow = make_extrusion(
            [(-0.6 * x, -0.1), (x, -0.1), (x + 0.16, 0), (x, 0.1), (-0.6 * x, 0.1)],
            0.05,
            (0, 0, 0.06),
        )
        for index in range(prop.sample_count("signs|arrows", [1, 2, 3], rare=[4])):
            for name, shape in (
                ("sign", arrow),
                ("text", make_box((x, 0.04, 0.05), (0.2 * x, 0, 0.08))),
            ):
                prop.add_part(
                    name,
                    (shape.mirror() if index % 2 else shape)
                    .rotate(y=[0, 15, -25, 0][index])
                    .move(y=height - 0.18 - 0.27 * index),
                    boards if name == "sign" else "ebony",
                )
        return
    centre = (0.0, height - 0.1 - tall / 2, 0.06)
    if style == "hanging":
        centre = (0.15 + width / 2, height - 0.33 - tall / 2, 0)
        prop.add_part(
            "arm",
            make_box((width + 0.35, 0.08, 0.08), (width / 2 + 0.05, height - 0.12, 0), axis="x"),
            wood,
        )
        prop.add_part(
            "chain",
            make_cylinder(0.018, 0.28, (0.27, height - 0.38, 0)).repeat_in_row(2, x=width - 0.24),
            "iron",
        )
    width, tall = (1.5 * width, 1.3 * tall) if style == "notice" else (width, tall)
    prop.add_part("sign", make_box((width, tall, 0.06), centre), boards, "boards")
    prop.add_part(
        "text",
        make_box((0.65 * width, 0.05, 0.05), centre).move(0, -0.08, 0.03).repeat_in_row(2, y=0.16),
        "ebony",
    )
