"""Beds, bunk beds and cradles."""

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    WOODS,
    build_block,
    build_pad,
    build_pillow,
    build_shell,
    compute_centres,
)
from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_extrusion,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section


def _add_bedding(
    prop: Prop, width: float, y: float, pillow_count: int, finishes: list[Finish]
) -> None:
    """A 2 m mattress whose bottom is at `y`. `finishes`: blanket, pillows."""
    prop.add_part("mattress", build_pad(width - 0.06, y - 0.04, y + 0.18, 1.96), "white fabric")
    prop.add_part("blanket", build_pad(width + 0.05, y - 0.04, y + 0.23, 1.36, 0, 0.3), finishes[0])
    prop.add_part(
        "sheet", build_pad(width + 0.09, y - 0.02, y + 0.26, 0.24, 0, -0.3), "white fabric"
    )
    for x in compute_centres(0.06 - width / 2, width / 2 - 0.06, pillow_count):
        pillow = build_pillow(min(0.7, (width - 0.16) / pillow_count), 0.42, 0.19).rotate(x=14)
        prop.add_part("pillow", pillow.move(x, y + 0.24, -0.72), finishes[1])


def _sample_bedding_finishes(prop: Prop) -> list[Finish]:
    return [
        prop.choose_material("a blanket|a duvet|bedding|a quilt|sheets", "any fabric"),
        prop.choose_material("pillows", "white fabric", "cream fabric"),
    ]


@register_category(
    "bed|bedstead|bedroom bed|made bed",
    "frame mattress blanket sheet pillow*4 post*4 headboard footboard bar*8 finial*4 canopy",
    conditions="dirty",
    weight=3,
)
def build_bed(prop: Prop) -> None:
    size = prop.choose_style(
        single="single|twin|for one person", double="double|queen-size|king-size|for two"
    )
    style = prop.choose_style(
        {
            "canopy": "canopy|with a canopy|four-poster|royal",
        },
        poster="four-poster|=four-poster bed|=four poster bed|with tall posts",
        panel="with a headboard and a footboard|rustic|medieval",
        low="without a footboard|with a plain headboard|simple",
        arch="with an arched headboard|with a curved headboard",
        platform="platform|modern|with a padded headboard",
        bars="with a barred headboard|with rails|vintage",
    )
    main = prop.choose_main_material(
        *(("iron", "brass", "white metal") if style == "bars" else (*WOODS, "white paint")),
        labels="a frame",
    )
    x, y, top = (
        prop.sample_uniform(0.42, 0.6) + 0.4 * (size == "double"),
        prop.sample_uniform(0.2, 0.58),
        prop.sample_uniform(0.5, 1.1),
    )
    top += y
    prop.add_part(
        "frame",
        make_box(
            (2 * x, y if style == "platform" else 0.16, 2.04),
            (0, y / 2 if style == "platform" else y - 0.08, 0),
            axis="z",
        ),
        main,
    )
    _add_bedding(
        prop,
        2 * x,
        y,
        prop.sample_count("pillows", [2], rare=[1, 3, 4])
        if size == "double"
        else prop.sample_count("pillows", [1], rare=[1, 2]),
        _sample_bedding_finishes(prop),
    )
    board = prop.choose_material("a headboard", "grey fabric" if style == "platform" else main)
    if style == "platform" and prop.sample_option("a wide base|a ledge", 0.5):
        prop.add_part("footboard", build_block(2 * x + 0.5, 0, 0.6 * y, 2.3, 0, 0.12), main)
    if style == "platform":
        prop.add_part("headboard", build_pad(2 * x + 0.14, 0, top, 0.16, 0, -1.04), board)
        return
    for z, height in (-1.02, top), (1.02, y + prop.sample_uniform(0.2, 0.75) * (top - y)):
        if style == "low" and z > 0:
            prop.add_part("post", build_block(0.1, 0, y - 0.03, 0.1, x, z).mirror_pair(), main)
            continue
        name = "headboard" if z < 0 else "footboard"
        finish = board if z < 0 else main
        if style == "bars":
            prop.add_part(
                name, make_cylinder(0.028, 2 * x, (-x, height - 0.07, z), axis="x"), finish
            )
            prop.add_part(
                "bar",
                [
                    make_cylinder(0.02, height - y, (centre, y - 0.07, z))
                    for centre in compute_centres(-0.85 * x, 0.85 * x, 4)
                ],
                finish,
            )
        else:
            rise = 0.2 * (style not in ("panel", "low")) * (1 if z < 0 else 0.4)
            outline = [
                (-x, y - 0.1),
                (x, y - 0.1),
                *((x * t, height - 0.08 + rise * (1 - t * t)) for t in np.linspace(1, -1, 7)),
            ]
            prop.add_part(name, make_extrusion(outline, 0.06, (0, 0, z)), finish)
        height = 2.0 if style in ("poster", "canopy") else height
        prop.add_part(
            "post",
            make_cylinder(
                0.035 if style == "bars" else 0.05,
                height,
                (x, 0, z),
                section="square" if style in ("panel", "low") else "round",
            ).mirror_pair(),
            main,
        )
        if style not in ("panel", "low", "canopy"):
            prop.add_part("finial", make_sphere(0.065, (x, height + 0.03, z)).mirror_pair(), main)
    if style == "canopy":
        prop.add_part(
            "canopy",
            build_block(2 * x + 0.18, 1.84, 2.06, 2.22),
            prop.choose_material("a canopy", "velvet", "any fabric"),
        )


@register_category(
    "bunk bed|bunk beds|bunk|bunkbed|double-decker bed",
    "post*4 frame*3 mattress*3 blanket*3 sheet*3 pillow*3 rail*4 ladder*2 rung|step*4 board*6 roof",
    conditions="dirty",
)
def build_bunk_bed(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "triple": "triple|three-tier|with three beds",
            "loft": "=loft bed|with a desk|=high sleeper",
        },
        panel="with solid ends|for children",
        tube="army|dormitory|with a tubular frame",
        open="with open ends|simple",
    )
    main = prop.choose_main_material(
        *(("iron", "steel", "any metal") if style == "tube" else WOODS), labels="a frame"
    )
    x, step = prop.sample_uniform(0.42, 0.72), prop.sample_uniform(0.8, 1.3)
    bottom, has_roof = (
        prop.sample_uniform(0.22, 0.5),
        style != "tube" and prop.sample_option("a roof|a canopy", 0.3),
    )
    levels = [
        bottom + step * index for index in range(style == "loft", 3 if style == "triple" else 2)
    ]
    top, finishes = levels[-1], _sample_bedding_finishes(prop)
    section: Section = "round" if style == "tube" else "square"
    prop.add_part(
        "post",
        make_cylinder(
            0.045, top + (0.95 if has_roof else 0.55), (x, 0, 1.02), section=section
        ).mirror_corners(),
        main,
    )
    for y in levels:
        prop.add_part("frame", make_box((2 * x, 0.14, 2.04), (0, y - 0.07, 0), axis="z"), main)
        _add_bedding(prop, 2 * x - 0.08, y, 1, finishes)
        height = 0.08 if style in ("tube", "open") else 0.4
        prop.add_part(
            "board",
            make_box(
                (2 * x, height, 0.045), (0, y + 0.45 - height / 2, 1.02), axis="x"
            ).mirror_pair("z"),
            main,
        )
    if style == "loft":
        prop.add_part("frame", build_block(2 * x, 0.7, 0.76, 0.7, 0, -0.68), main)
    prop.add_part(
        "rail",
        [
            make_rod((-x, top + 0.42, -1), (-x, top + 0.42, 1), 0.03, section=section),
            make_rod((x, top + 0.42, -1), (x, top + 0.42, 0.36), 0.03, section=section),
        ],
        main,
    )
    if has_roof:
        outline = [(-x - 0.12, 0), (x + 0.12, 0), (0, 0.8 * x)]
        prop.add_part(
            "roof",
            make_extrusion(outline, 2.25, (0, top + 0.9, 0)),
            prop.choose_material("a roof|a canopy", main, "any fabric"),
        )
    if style != "tube" and prop.sample_option("stairs|steps", 0.4):
        stairs = prop.choose_material("stairs|steps", main)
        for index, centre in enumerate(compute_centres(-x, x, 4)):
            prop.add_part(
                "step",
                build_block(x / 2 + 0.03, 0, top * (1 - index / 4), 0.56, centre, 1.28),
                stairs,
            )
    else:
        prop.record_fact("with a ladder")
        ladder = prop.choose_material("a ladder", main)
        upright = make_cylinder(0.032, top + 0.46, (x + 0.02, 0, 0.36), section=section)
        prop.add_part("ladder", upright.repeat_in_row(2, z=0.44), ladder)
        rung = make_cylinder(0.026, 0.44, (x + 0.03, 0, 0.36), axis="z")
        prop.add_part("rung", [rung.move(y=y) for y in compute_centres(0.1, top, 4)], ladder)
    prop.transform_parts(lambda shape: shape.rotate(y=-90))


@register_category(
    "cradle|crib|baby bed|cot|baby crib|baby cot",
    "body mattress blanket pillow rocker|post*4 end|hood*2 rail*2 bar*12",
    conditions="dirty",
)
def build_cradle(prop: Prop) -> None:
    style = prop.choose_style(
        rocking="rocking|on rockers",
        hooded="=bassinet|with a hood|=Moses basket",
        barred="with bars|with slatted sides",
    )
    main = prop.choose_main_material(
        *(("wicker", "white fabric") if style == "hooded" else (*WOODS, "white paint"))
    )
    x, z, height = (
        prop.sample_uniform(0.38, 0.7),
        prop.sample_uniform(0.21, 0.36),
        prop.sample_uniform(0.34, 0.6),
    )
    y = height - 0.08
    if style == "barred":
        y, top = 0.4, height + 0.42
        prop.add_part("body", build_block(2 * x, 0.24, 0.32, 2 * z), main)
        prop.add_part("post", build_block(0.06, 0, top + 0.06, 0.06, x, z).mirror_corners(), main)
        prop.add_part("end", build_block(0.03, 0.26, top, 2 * z, x).mirror_pair(), main)
        prop.add_part(
            "rail",
            make_box((2 * x, 0.05, 0.04), (0, top - 0.03, z), axis="x").mirror_pair("z"),
            main,
        )
        for centre in compute_centres(-0.92 * x, 0.92 * x, 6):
            prop.add_part(
                "bar", make_cylinder(0.015, top - 0.31, (centre, 0.28, z)).mirror_pair("z"), main
            )
    else:
        prop.add_part(
            "body",
            build_shell(
                (2 * x, height - 0.12, 2 * z),
                (0, 0.12, 0),
                0.03,
                "y",
                "rounded" if style == "hooded" else "square",
            ),
            main,
        )
        outline = [(-z - 0.12, 0.15), (-z, 0.05), (-0.1, 0), (0.1, 0), (z, 0.05), (z + 0.12, 0.15)]
        prop.add_part(
            "rocker",
            make_extrusion(outline, 0.045, (0.65 * x, 0, 0), axis="x").mirror_pair(),
            prop.choose_material("rockers", "wood", main),
        )
        if style == "hooded":
            hood = build_shell(
                (2 * z + 0.03, 0.6, 0.7 * x), (0, height - 0.3, -0.66 * x), 0.025, section="round"
            )
            prop.add_part(
                "hood",
                hood.rotate(y=90),
                prop.choose_material("a hood|a canopy", "white fabric", "pink fabric", main),
            )
        else:
            prop.add_part(
                "end",
                make_cylinder(z, 0.05, (x - 0.035, height - 0.04, 0), axis="x").mirror_pair(),
                main,
            )
    prop.add_part(
        "mattress",
        build_pad(2 * x - 0.06, 0.2 + 0.08 * (style == "barred"), y, 2 * z - 0.05),
        "white fabric",
    )
    prop.add_part(
        "blanket",
        build_pad(1.15 * x, y - 0.06, y + 0.04, 2 * z - 0.05, 0.33 * x),
        prop.choose_material("a blanket|bedding", "baby blue fabric", "pink fabric"),
    )
    prop.add_part("pillow", build_pillow(0.2, 0.3, 0.1).move(0.18 - x, y + 0.02), "white fabric")
