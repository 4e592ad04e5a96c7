"""Anchors and telescopes."""

import math

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category


@register_category(
    "anchor|ship anchor|ship's anchor|boat anchor|nautical anchor",
    "shank ring stock ball*2 arm*4 fluke*4 rope",
    conditions="rusty mossy dirty",
    stands=False,
)
def build_anchor(prop: Prop) -> None:
    main = prop.choose_main_material("iron", "metal", "bronze")
    style = prop.choose_style(
        grapnel="=grapnel|=grappling hook|four-pronged",
        admiralty="classic|with a crossbar|pirate",
        crossed="with a crossbar|fisherman's|=kedge anchor",
        stockless="stockless|modern|navy",
        curved="simple|without a crossbar",
    )
    radius, thickness = (
        prop.sample_uniform(0.26, 0.52) * (1 if style in ("admiralty", "crossed") else 0.8),
        prop.sample_uniform(0.03, 0.055),
    )
    prop.add_part(
        "shank",
        make_lathe(
            [(0.01, -0.08), (1.5 * thickness, 0), (1.1 * thickness, 0.1), (0.85 * thickness, 0.88)]
        ),
        main,
    )
    prop.add_part(
        "ring", make_arc(0.075, 0.023, (0, 0.94, 0)), prop.choose_material("a ring", main)
    )
    if style == "stockless":
        arm = make_box((radius + 0.07, 0.13, 0.14), (radius / 2, 0.02, 0), axis="x", taper=0.8)
        fluke = (
            make_loft(
                [(0, 0.05, 0.05), (0.2, 0.09, 0.035), (0.48, 0.004, 0.004)], section="diamond"
            )
            .rotate(z=-8)
            .move(radius - 0.02)
        )
    else:
        arm = make_arc(
            radius, [1.15 * thickness, 0.75 * thickness], (0, radius, 0), start=-92, end=-15
        )
        fluke = (
            make_loft(
                [(-0.04, 0.02, 0.02), (-0.03, 0.095, 0.036), (0.16, 0.004, 0.004)],
                section="diamond",
            )
            .rotate(z=-15)
            .move(0.966 * radius, 0.741 * radius)
        )
    count = 4 if style == "grapnel" else 2
    prop.add_part("arm", arm.repeat_radially(count), main)
    prop.add_part("fluke", fluke.repeat_radially(count), main)
    if style in ("admiralty", "crossed"):
        stock = prop.choose_material("a crossbar|a stock", main, main, "wood")
        prop.add_part(
            "stock",
            make_cylinder(0.85 * thickness, 1.4 * radius, (-0.7 * radius, 0.76, 0), axis="x"),
            stock,
        )
        prop.add_part(
            "ball", make_sphere(1.3 * thickness, (0.7 * radius, 0.76, 0)).mirror_pair(), stock
        )
    if style == "crossed":
        prop.transform_parts(lambda shape: shape.rotate(y=90), "stock", "ball")
    if prop.sample_option("a rope", 0.2):
        prop.add_part(
            "rope",
            make_tube(
                [
                    (
                        0.06 * math.cos(1.1 * index),
                        0.25 + 0.045 * index,
                        0.06 * math.sin(1.1 * index),
                    )
                    for index in range(15)
                ],
                0.024,
                normal="y",
            ),
            "rope",
        )
    scale_and_ground(prop, 1.4)


@register_category(
    "telescope|optical telescope|refracting telescope",
    "tube*3 band*3 lens finder|grip mount leg*3 base",
    conditions="dirty",
    stretch=False,
)
def build_telescope(prop: Prop) -> None:
    style = prop.choose_style(
        tripod="on a tripod|astronomical|astronomer's",
        desk="on a stand|antique|on a pedestal",
        spyglass="=spyglass|pirate|handheld|=spy glass",
    )
    main, trim = (
        prop.choose_main_material("brass", "brass", "white", "navy metal", labels="a tube"),
        prop.choose_material("trim|rings", "gold", "black metal"),
    )
    radius, angle = prop.sample_uniform(0.055, 0.125), prop.sample_uniform(8, 45)
    for factor, start, length in (1, -0.1, 0.6), (0.75, -0.32, 0.25), (0.5, -0.5, 0.22):
        prop.add_part("tube", make_cylinder(factor * radius, length, (start, 0, 0), axis="x"), main)
        prop.add_part(
            "band",
            make_cylinder(
                factor * radius + 0.015,
                0.06,
                (0.45 if factor == 1 else start - 0.01, 0, 0),
                axis="x",
            ),
            trim,
        )
    prop.add_part("lens", make_dome(0.9 * radius, 0.04, (0.5, 0, 0), axis="x"), "sky blue glass")
    if style == "spyglass":
        prop.add_part(
            "grip",
            make_cylinder(radius + 0.013, 0.32, (-0.11, 0, 0), axis="x"),
            prop.choose_material("a grip", "leather", "black leather"),
        )
        prop.transform_parts(lambda shape: shape.rotate(z=-1))
        scale_and_ground(prop, 0.5)
        return
    prop.add_part("finder", make_cylinder(0.025, 0.2, (-0.05, radius + 0.014, 0), axis="x"), trim)
    y, stand = (
        prop.sample_uniform(*((0.7, 1.25) if style == "tripod" else (0.45, 0.68))),
        prop.choose_material(
            "a tripod|legs" if style == "tripod" else "a stand|a base",
            "walnut",
            "wood",
            "black metal",
        ),
    )
    prop.transform_parts(lambda shape: shape.move(-0.08).rotate(z=angle).move(y=y))
    prop.add_part("mount", make_cylinder(0.055, 0.2, (0, y - 0.2, 0), end_radius=0.035), trim)
    if style == "tripod":
        prop.add_part(
            "leg", make_rod((0.4 * y, 0, 0), (0.02, y - 0.16, 0), 0.022).repeat_radially(3), stand
        )
    else:
        prop.add_part(
            "base",
            make_lathe([(0.22, 0), (0.2, 0.04), (0.05, 0.09), (0.03, 0.2), (0.04, y - 0.17)]),
            stand,
        )
    scale_and_ground(prop, 1.2 if style == "tripod" else 0.6)
