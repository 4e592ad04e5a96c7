"""Scrolls, hearts, stars and bells."""

import math

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground, vary_proportion
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_loft,
    make_sphere,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape


@register_category(
    "scroll|parchment scroll|magic scroll|spell scroll|paper scroll",
    "sheet roll*2 rod*2 knob*4 ribbon seal text*4",
    conditions="dirty",
    stands=False,
    weight=1.5,
)
def build_scroll(prop: Prop) -> None:
    main = prop.choose_main_material("paper", "paper", "beige paper", labels="paper")
    style = prop.choose_style(
        rolled="rolled|rolled-up|with a ribbon|sealed",
        open="open|unrolled|with writing",
        hanging="hanging open|upright|vertical",
    )
    x, radius, length = (
        prop.sample_uniform(0.24, 0.48),
        prop.sample_uniform(0.05, 0.11),
        prop.sample_uniform(0.26, 0.62),
    )
    offsets = [0.0] if style == "rolled" else [-length, length]
    has_rods, wood = (
        prop.sample_option("handles|rods", 0.6),
        prop.choose_material("handles|rods", "walnut", "gold"),
    )
    for z in offsets:
        prop.add_part(
            "roll",
            make_lathe(
                [
                    (0.6 * radius, 0.04 - x),
                    (0.65 * radius, -x),
                    (radius, -x),
                    (radius, x),
                    (0.65 * radius, x),
                    (0.6 * radius, x - 0.04),
                ],
                (0, radius, z),
                axis="x",
            ),
            main,
        )
        if has_rods:
            prop.add_part(
                "rod", make_cylinder(0.025, 2 * x + 0.2, (-x - 0.1, radius, z), axis="x"), wood
            )
            prop.add_part("knob", make_sphere(0.045, (x + 0.1, radius, z)).mirror_pair(), wood)
    if style == "rolled":
        prop.add_part(
            "ribbon",
            make_cylinder(radius + 0.012, 0.09, (-0.045, radius, 0), axis="x"),
            prop.choose_material("a ribbon", "red fabric", "blue fabric"),
        )
        if prop.sample_option("a wax seal|a seal", 0.6):
            prop.add_part(
                "seal",
                make_cylinder(0.06, radius + 0.035, axis="z").rotate(x=-35).move(y=radius),
                prop.choose_material("a seal", "crimson wax"),
            )
    else:
        prop.add_part(
            "sheet", make_box((2 * x - 0.02, 0.02, 2 * length), (0, 0.015, 0), axis="z"), main
        )
        prop.add_part(
            "text",
            [
                make_box(
                    (factor * x, 0.02, 0.03), (0, 0.027, (index - 1.5) * 0.32 * length), axis="x"
                )
                for index, factor in enumerate((1.0, 1.4, 1.4, 1.1))
            ],
            prop.choose_material("writing|runes|text", "brown", "chocolate"),
        )
        if style == "hanging":
            prop.transform_parts(lambda shape: shape.rotate(x=90))
    scale_and_ground(prop, 0.4)


@register_category(
    "heart|love heart|heart pickup|health pickup|valentine heart",
    "heart*2 border wing*2",
    stands=False,
)
def build_heart(prop: Prop) -> None:
    main = prop.choose_main_material("red", "red", "pink", "ruby crystal")
    style = prop.choose_style(
        {"winged": "winged|with wings", "broken": "broken|split"},
        puffy="puffy|rounded|plump",
        flat="flat|extruded",
        framed="with a border|framed|=heart container",
    )
    x, depth = prop.sample_uniform(0.8, 1.3), prop.sample_uniform(0.2, 0.55)
    half = [
        (0, 0.24),
        (0.1, 0.39),
        (0.26, 0.45),
        (0.42, 0.38),
        (0.5, 0.2),
        (0.45, -0.01),
        (0.31, -0.2),
        (0.15, -0.37),
        (0, -0.5),
    ]
    outline = [(u * x, v) for u, v in half] + [(-u * x, v) for u, v in half[-2:0:-1]]
    if style == "broken":
        prop.add_part(
            "heart",
            make_extrusion([(u * x, v) for u, v in half], 0.6 * depth, bevel=0.1)
            .rotate(z=-9, about=(0, -0.42, 0))
            .mirror_pair(),
            main,
        )
    elif style in ("puffy", "winged"):
        points = make_extrusion(outline, 2).points.copy()
        angle = 1.45 * points[..., 2]
        points[..., :2] *= np.cos(angle)[..., None]
        points[..., 2] = 0.6 * depth * np.sin(angle)
        prop.add_part("heart", Shape(points), main)
    else:
        prop.add_part("heart", make_extrusion(outline, 0.7 * depth, bevel=0.12), main)
    if style == "framed":
        prop.add_part(
            "border",
            make_extrusion(outline, 0.4 * depth).scale(1.2, 1.22),
            prop.choose_material("a border|a frame", "gold", "silver"),
        )
    elif style == "winged":
        prop.add_part(
            "wing",
            make_extrusion(
                [
                    (0.3, 0),
                    (0.65, 0),
                    (0.68, 0.1),
                    (0.85, 0.16),
                    (0.82, 0.26),
                    (1, 0.45),
                    (0.6, 0.38),
                    (0.3, 0.2),
                ],
                0.07,
            ).mirror_pair(),
            prop.choose_material("wings", "white", "gold"),
        )
    scale_and_ground(prop, 0.3)


@register_category(
    "star|star pickup|collectible star|power star|star shape",
    "star point*8 centre eye*2",
    stands=False,
)
def build_star(prop: Prop) -> None:
    style = prop.choose_style(
        {"shuriken": "=shuriken|=throwing star|=ninja star"},
        faceted="faceted|pointed|christmas",
        flat="flat|extruded",
        puffy="puffy|cute|with eyes",
    )
    main = prop.choose_main_material(
        *(("steel", "iron") if style == "shuriken" else ("gold", "yellow", "yellow glow"))
    )
    count = prop.sample_count("points", [4] if style == "shuriken" else [5], rare=[4, 5, 6, 8])
    inner, depth = prop.sample_uniform(0.17, 0.31), prop.sample_uniform(0.06, 0.19)
    width = inner * math.sin(math.pi / count)
    if style == "shuriken":
        inner, width, depth = 0.7 * inner, 0.7 * width, 0.03
    shoulder = inner * math.cos(math.pi / count)
    if style == "puffy":
        point = make_loft(
            [
                (0, inner, depth),
                (shoulder, 1.15 * width, depth),
                (0.42, 0.5 * width, 0.6 * depth),
                (0.5, 0.02, 0.02),
            ],
            smooth=True,
        )
        prop.add_part("centre", make_sphere((inner, inner, 1.3 * depth)), main)
        prop.add_part(
            "eye",
            make_sphere((0.025, 0.06, 0.03), (0.065, 0.03, 1.2 * depth)).mirror_pair(),
            "black",
        )
    elif style == "flat":
        point = make_loft(
            [(0, 0.01, 0.7 * depth), (shoulder, width, 0.7 * depth), (0.5, 0.008, 0.7 * depth)],
            section="square",
        )
    else:
        point = make_loft(
            [
                (0, 0.3 * width, depth),
                (shoulder, width, depth * (1 - 2 * shoulder)),
                (0.5, 0.003, 0.003),
            ],
            section="diamond",
        )
    prop.add_part("point", point.repeat_radially(count, "z"), main)
    if style in ("flat", "shuriken"):
        prop.add_part(
            "centre",
            make_cylinder(
                0.8 * shoulder, 1.4 * depth + 0.04, (0, 0, -0.7 * depth - 0.02), axis="z"
            ),
            main if style == "flat" else "black",
        )
    scale_and_ground(prop, 0.12 if style == "shuriken" else 0.35)


@register_category(
    "bell|metal bell|ringing bell",
    "bell clapper handle|loop band post*2 beam base",
    conditions="rusty mossy snowy",
)
def build_bell(prop: Prop) -> None:
    main = prop.choose_main_material("brass", "gold", "bronze")
    style = prop.choose_style(
        {"service": "=service bell|=desk bell", "cow": "=cowbell|=cow bell"},
        church="=church bell|with a loop|ship's",
        hand="=handbell|=hand bell|with a handle",
        frame="on a frame|hanging from a beam|temple",
    )
    radius, wood = (
        prop.sample_uniform(0.33, 0.62),
        prop.choose_material("a frame" if style == "frame" else "a handle", "walnut", "wood"),
    )
    if style == "service":
        prop.add_part("base", make_cylinder(0.55, 0.13), "black")
        prop.add_part("bell", make_dome(0.48, radius, (0, 0.11, 0)), main)
        prop.add_part(
            "handle",
            make_lathe(
                [(0.03, 0), (0.03, 0.18), (0.09, 0.19), (0.08, 0.24)], (0, radius + 0.05, 0)
            ),
            main,
        )
        scale_and_ground(prop, 0.09)
        return
    if style == "cow":
        prop.add_part(
            "bell",
            make_lathe(
                [
                    (0.8 * radius, 0.3),
                    (0.9 * radius, 0),
                    (radius, 0),
                    (0.7 * radius, 0.72),
                    (0.5 * radius, 0.8),
                ],
                section="rounded",
            ).scale(z=0.65),
            main,
        )
    else:
        prop.add_part(
            "bell",
            make_lathe(
                [
                    (0.5 * radius, 0.3),
                    (0.88 * radius, 0),
                    (radius, 0),
                    (radius, 0.05),
                    (0.78 * radius, 0.17),
                    (0.63 * radius, 0.36),
                    (0.57 * radius, 0.6),
                    (0.45 * radius, 0.74),
                    (0.15 * radius, 0.81),
                ]
            ),
            main,
        )
        prop.add_part(
            "band",
            make_arc(0.58 * radius, 0.022, (0, 0.55, 0), normal="y"),
            prop.choose_material("a band", main),
        )
    if style == "hand":
        prop.add_part(
            "handle",
            make_lathe([(0.07, 0.77), (0.045, 0.9), (0.09, 1.3), (0.03, 1.42)], smooth=True),
            wood,
        )
    else:
        prop.add_part("loop", make_arc(0.11, 0.035, (0, 0.87, 0)), main)
    prop.add_part(
        "clapper",
        make_lathe(
            [(0.02, 0), (0.08, 0.06), (0.03, 0.16), (0.03, 0.5)], (0, -0.12 * (style == "frame"), 0)
        ),
        "iron",
    )
    if style == "frame":
        prop.add_part(
            "post", make_box((0.12, 1.5, 0.12), base=(radius + 0.18, -0.45, 0)).mirror_pair(), wood
        )
        prop.add_part("beam", make_box((2 * radius + 0.7, 0.15, 0.17), (0, 1.0, 0), axis="x"), wood)
        prop.add_part(
            "base", make_box((2 * radius + 0.7, 0.1, 0.7), base=(0, -0.5, 0), axis="x"), wood
        )
    vary_proportion(prop, "y", 0.85, 1.25)
    scale_and_ground(prop, {"hand": 0.14, "cow": 0.15}.get(style, 0.9))
