"""Soft bags."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_lathe,
    make_loft,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category


@register_category(
    "sack|bag|burlap sack|gunny sack|cloth sack",
    "body neck|grain tie cord*2 patch",
    conditions="dirty",
    weight=2,
)
def build_sack(prop: Prop) -> None:
    style = prop.choose_style(
        tied="tied|=flour sack|closed",
        pouch="=pouch|=money bag|=coin purse|=coin pouch",
        open="open|full of grain|=grain sack|=sack of grain",
        flat="lying flat|=sandbag|lying down",
    )
    main = prop.choose_main_material(
        *(
            ("leather", "canvas", "velvet")
            if style == "pouch"
            else ("canvas", "beige canvas", "tan canvas")
        )
    )
    radius = prop.sample_uniform(0.26, 0.46) + 0.13 * (style == "pouch")
    if style == "open":
        prop.add_part(
            "body",
            make_lathe(
                [
                    (0.75 * radius, 0),
                    (1.08 * radius, 0.12),
                    (1.08 * radius, 0.4),
                    (0.9 * radius, 0.66),
                    (0.9 * radius, 0.72),
                ],
                smooth=True,
            ),
            main,
        )
        prop.add_part("tie", make_arc(0.9 * radius, 0.06, (0, 0.7, 0), normal="y"), main)
        prop.add_part(
            "grain",
            make_lathe([(0.85 * radius, 0.7), (0.45 * radius, 0.82), (0.02, 0.88)], smooth=True),
            prop.choose_material("grain", "straw", "cream"),
            "speckle",
        )
    elif style == "flat":
        stations = [
            (-0.52, radius, 0.015),
            (-0.42, 0.95 * radius, 0.12),
            (0, radius, 0.17),
            (0.3, 0.9 * radius, 0.14),
            (0.5, 0.07, 0.05),
        ]
        prop.add_part(
            "body",
            make_loft(
                stations, (0, 0.15, 0), axis="x", smooth=True, section="rounded"
            ).flatten_below(0.01),
            main,
        )
        prop.add_part(
            "neck",
            make_cylinder(0.05, 0.18, (0.47, 0.15, 0), axis="x", end_radius=0.14, section="fluted"),
            main,
        )
        prop.add_part(
            "tie",
            make_arc(0.07, 0.025, (0.51, 0.15, 0), normal="x"),
            prop.choose_material("a rope|a string", "rope", "brown"),
        )
    else:
        prop.add_part(
            "body",
            make_lathe(
                [
                    (0.65 * radius, 0),
                    (radius, 0.13),
                    (1.02 * radius, 0.36),
                    (0.72 * radius, 0.62),
                    (0.09, 0.8),
                ],
                smooth=True,
            ),
            main,
        )
        prop.add_part(
            "neck",
            make_lathe(
                [(0.09, 0.75), (0.1, 0.84), (0.2, 0.97), (0.23, 1), (0.08, 0.94)], section="fluted"
            ),
            main,
        )
        rope = prop.choose_material("a rope|a string|a drawstring", "rope", "brown")
        prop.add_part("tie", make_arc(0.115, 0.028, (0, 0.8, 0), normal="y"), rope)
        prop.add_part(
            "cord",
            make_tube(
                [(0, 0.8, 0.12), (0.06, 0.74, 0.6 * radius + 0.03), (0.09, 0.58, 0.82 * radius)],
                0.02,
                normal="x",
            ).mirror_pair(),
            rope,
        )
        if prop.sample_option("a patch|an emblem", 0.35):
            prop.add_part(
                "patch",
                make_cylinder(0.12, 0.1, (0, 0.31, radius - 0.055), axis="z"),
                prop.choose_material("a patch|an emblem", "gold", "brown"),
            )
    scale_and_ground(prop, 0.2 if style == "pouch" else 0.75)


@register_category(
    "backpack|rucksack|knapsack|back pack|daypack",
    "body flap pocket*3 strap*2 buckle*2 belt*2 handle bedroll",
    conditions="dirty",
)
def build_backpack(prop: Prop) -> None:
    style = prop.choose_style(
        school="=school bag|=schoolbag|rounded",
        hiking="hiking|camping|with a bedroll",
        adventurer="adventurer's|with a flap|medieval",
    )
    main = prop.choose_main_material(
        *(("leather", "canvas") if style == "adventurer" else ("any fabric", "army green fabric"))
    )
    trim = prop.choose_material("straps", "chocolate leather", "black fabric")
    x, height, z = (
        prop.sample_uniform(0.135, 0.24),
        prop.sample_uniform(0.32, 0.52) + 0.16 * (style == "hiking"),
        prop.sample_uniform(0.08, 0.155),
    )
    top = 0.45 if style == "school" else 0.8
    prop.add_part(
        "body",
        make_loft(
            [
                (0, 0.85 * x, 0.85 * z),
                (0.04, x, z),
                (0.5 * height, x, z),
                (0.8 * height, 0.92 * x, 0.92 * z),
                (0.94 * height, (top + 0.15) * x, 0.75 * z),
                (height, top * x, 0.5 * z),
            ],
            section="rounded",
        ),
        main,
    )
    pocket = prop.choose_material("pockets", main, "tan leather")
    count = prop.sample_count("pockets", [1, 3], rare=[2])
    if count != 2:
        prop.add_part(
            "pocket",
            make_box((1.4 * x, 0.38 * height, 0.1), (0, 0.27 * height, z), bevel=True),
            pocket,
        )
    if count > 1:
        prop.add_part(
            "pocket",
            make_box(
                (0.09, 0.36 * height, 1.3 * z), (x + 0.01, 0.27 * height, 0), bevel=True
            ).mirror_pair(),
            pocket,
        )
    prop.add_part(
        "strap",
        make_tube(
            [
                (0.45 * x, 0.88 * height, -0.6 * z),
                (0.5 * x, 0.8 * height, -z - 0.07),
                (0.55 * x, 0.4 * height, -z - 0.08),
                (0.6 * x, 0.06, -0.8 * z),
            ],
            0.009,
            normal="x",
            flatten=3,
        ).mirror_pair(),
        trim,
    )
    if style != "school":
        prop.add_part(
            "flap",
            make_box((2.06 * x, 0.33 * height, 2.2 * z), (0, 0.86 * height, 0.008), bevel=True),
            prop.choose_material("a flap", main, trim),
        )
        prop.add_part(
            "belt",
            make_box(
                (0.03, 0.36 * height, 0.04), (0.45 * x, 0.72 * height, 1.1 * z - 0.002)
            ).mirror_pair(),
            trim,
        )
        prop.add_part(
            "buckle",
            make_box((0.048, 0.04, 0.04), (0.45 * x, 0.65 * height, 1.1 * z + 0.008)).mirror_pair(),
            "brass",
        )
    else:
        prop.add_part("belt", make_box((1.2 * x, 0.014, 0.03), (0, 0.62 * height, z - 0.008)), trim)
    if style == "hiking":
        prop.add_part(
            "bedroll",
            make_cylinder(0.07, 2.5 * x, (-1.25 * x, height + 0.06, 0), axis="x"),
            prop.choose_material("a bedroll", "red fabric", "blue fabric", "canvas"),
            "bands",
        )
    else:
        prop.add_part("handle", make_arc(0.05, 0.01, (0, height - 0.005, 0), end=180), trim)
