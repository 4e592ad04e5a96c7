"""Clocks with an analogue dial."""

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    WOODS,
    add_dial,
    add_feet,
    build_block,
    build_disc,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_loft,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category


@register_category(
    "clock|timepiece|analogue clock|analog clock",
    "body rim face marker*4 hand*2 bell*2 leg|foot*4 handle roof*2 pendulum*2 base",
    stands=False,
    conditions="dirty",
    stretch=False,
    weight=2,
)
def build_clock(prop: Prop) -> None:
    style = prop.choose_style(
        cuckoo="=cuckoo clock",
        regulator="=regulator clock|=schoolhouse clock|with a pendulum",
        wall="=wall clock|round|=office clock",
        alarm="=alarm clock|=twin bell alarm clock",
        mantel="=mantel clock|antique|=table clock",
        square="square|=desk clock",
    )
    main = prop.choose_main_material(
        *(
            WOODS
            if style in ("mantel", "cuckoo", "regulator")
            else ("any paint", "red metal", "brass", "black plastic", "silver")
        )
    )
    y, z, trim = (
        1.16,
        0.1,
        prop.choose_material(
            "a rim|a bezel", "brass" if style in ("mantel", "cuckoo", "regulator") else main
        ),
    )
    if style == "wall":
        prop.add_part(
            "body", make_arc(1.15, prop.sample_uniform(0.08, 0.16), (0, y, z), flatten=1.5), main
        )
    elif style == "regulator":
        y, z = prop.sample_uniform(3.0, 4.2), 0.4
        prop.add_part(
            "body", make_cylinder(1.5, 2 * z, (0, y, -z), axis="z", section="octagon"), main
        )
        prop.add_part(
            "base",
            make_extrusion([(0, 0), (0.85, 0.5), (0.85, y), (-0.85, y), (-0.85, 0.5)], 0.6),
            main,
        )
        prop.add_part(
            "pendulum",
            [build_block(0.12, 1, y - 1.3, 0.2, 0, 0.3), build_disc(0.42, (0, 1, 0.3), 0.16)],
            trim,
        )
    elif style == "alarm":
        y, z, metal = (
            1.45,
            prop.sample_uniform(0.3, 0.65),
            prop.choose_material("bells", "silver", "brass", main),
        )
        prop.add_part("body", build_disc(1.22, (0, y, 0), z), main)
        prop.add_part(
            "bell",
            make_dome(0.55, 0.42, (0, y + 1.17, 0)).rotate(z=33, about=(0, y, 0)).mirror_pair(),
            metal,
        )
        prop.add_part(
            "leg", make_rod((0.85, 0, 0.35), (0.5, 0.6, 0.15), 0.09).mirror_corners(), metal
        )
        prop.add_part("handle", make_arc(0.8, 0.055, (0, y + 1.25, 0), end=180), metal)
    elif style == "mantel":
        y, z, x = 1.55, prop.sample_uniform(0.5, 0.85), prop.sample_uniform(1.6, 3.3)
        prop.add_part(
            "body",
            make_loft([(-z, 1.4, 1.4), (z, 1.4, 1.4)], (0, y, 0), axis="z", section="arch"),
            main,
        )
        prop.add_part(
            "base",
            make_extrusion(
                [(-x, 0), (x, 0), (x, 0.4), (1.2, 1), (-1.2, 1), (-x, 0.4)], 2 * z - 0.15
            ),
            main,
        )
    elif style == "square":
        y, z = 1.55, prop.sample_uniform(0.3, 0.9)
        prop.add_part(
            "body",
            make_loft([(-z, 1.4, 1.4), (z, 1.4, 1.4)], (0, y, 0), axis="z", section="rounded"),
            main,
        )
        add_feet(prop, 0.85, 0.6 * z, 0.25, trim)
    else:
        y, z = 3.6, 0.7
        prop.add_part(
            "body",
            make_extrusion(
                [(-1.5, -1.5), (1.5, -1.5), (1.5, 1.3), (0, 2.7), (-1.5, 1.3)], 2 * z, (0, y, 0)
            ),
            main,
        )
        prop.add_part(
            "roof",
            make_box((2.8, 0.22, 1.8), axis="x").rotate(z=-43).move(0.95, y + 1.9).mirror_pair(),
            prop.choose_material("a roof", "walnut"),
        )
        prop.add_part(
            "pendulum",
            [make_cylinder(0.07, 2, (0, 0.3, 0)), build_disc(0.42, (0, 0.42, 0), 0.12)],
            trim,
        )
        prop.add_part("handle", make_sphere((0.22, 0.22, 0.4), (0, y + 1.65, z)), "yellow")
    add_dial(prop, 1, (0, y, z), 0.045, trim)
    scale = prop.sample_uniform(0.9, 1.1) * {"wall": 0.14, "regulator": 0.11, "alarm": 0.05}.get(
        style, 0.07
    )
    prop.transform_parts(lambda shape: shape.scale(scale, scale, scale))


@register_category(
    "grandfather clock|longcase clock|pendulum clock|floor clock|standing clock",
    "base body hood crown trim*2 rim face marker*4 hand*2 window pendulum*2 weight*2 finial*3",
    conditions="dirty",
)
def build_grandfather_clock(prop: Prop) -> None:
    main, brass = (
        prop.choose_main_material(*WOODS, "ebony", labels="a case"),
        prop.choose_material("a pendulum", "brass", "gold"),
    )
    x, y = prop.sample_uniform(0.2, 0.35), prop.sample_uniform(1.35, 1.95)
    waist = x * (
        prop.sample_uniform(0.56, 0.74)
        if prop.choose_style(narrow="with a narrow waist|antique", straight="with a straight case")
        == "narrow"
        else 0.93
    )
    prop.add_part("base", build_block(2 * x, 0, 0.42, 0.36), main)
    prop.add_part("body", build_block(2 * waist, 0.4, y - 0.2, 0.26), main)
    prop.add_part("hood", build_block(2 * x, y - x, y + x, 0.34), main)
    prop.add_part(
        "trim",
        [make_box((2 * x + 0.06, 0.06, 0.41), (0, level, 0), axis="x") for level in (0.42, y - x)],
        main,
    )
    style = prop.choose_style(
        flat="with a flat top", arch="with an arched top", gable="with a pointed top|gothic"
    )
    rise, power = {"flat": (0, 1), "arch": (0.16, 2), "gable": (0.26, 1)}[style]
    outline = [(t * (x + 0.04), 0.07 + rise * (1 - abs(t) ** power)) for t in np.linspace(1, -1, 7)]
    prop.add_part(
        "crown",
        make_extrusion([(-x - 0.04, 0), (x + 0.04, 0), *outline], 0.41, (0, y + x - 0.02, 0)),
        main,
    )
    add_dial(prop, 0.72 * x, (0, y + 0.005, 0.17), 0.016, brass)
    prop.add_part(
        "window", build_block(2 * waist - 0.09, 0.52, y - x - 0.08, 0.04, 0, 0.13), "dark chocolate"
    )
    prop.add_part(
        "pendulum",
        [
            build_block(0.026, 0.7, y - x - 0.08, 0.04, 0, 0.15),
            build_disc(0.08, (0, 0.68, 0.16), 0.03),
        ],
        brass,
    )
    if prop.sample_option("weights"):
        prop.add_part(
            "weight", make_cylinder(0.026, 0.2, (0.07, y - x - 0.4, 0.155)).mirror_pair(), brass
        )
    if prop.sample_option("finials"):
        prop.add_part(
            "finial",
            [make_sphere(0.045, (t * x, y + x + 0.08 + rise * (t == 0), 0.13)) for t in (-1, 0, 1)],
            brass,
        )
