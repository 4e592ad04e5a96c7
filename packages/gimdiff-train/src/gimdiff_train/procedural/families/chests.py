"""Chests, cages and coffins."""

import math

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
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

WOODS = ("wood", "oak", "pine", "walnut")


@register_category(
    "chest|treasure chest|loot chest|pirate chest|trunk|coffer|strongbox",
    "body lid strap*3 band*3 rim lid_rim lock keyhole handle*2 gold coin*4 gem*2 foot*4",
    conditions="dirty mossy rusty snowy",
    weight=3,
)
def build_chest(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "mahogany")
    metal = prop.choose_material(
        "bands|trim|straps|fittings", "iron", "gold", "gold", "brass", "steel"
    )
    height, z = prop.sample_uniform(0.22, 0.58), prop.sample_uniform(0.22, 0.36)
    x = z * prop.sample_uniform(1.1, 2.5)
    style = prop.choose_style(
        round="with a rounded lid|with a domed lid|with a curved lid",
        flat="with a flat lid|flat-topped",
        peaked="with a peaked lid|with a gabled lid",
        faceted="with an angled lid|with a faceted lid",
    )
    is_full = prop.sample_flag(
        "full of gold|filled with gold coins|full of treasure|with gold inside|overflowing", 0.22
    )
    is_open = is_full or prop.sample_flag("open|opened|with an open lid|empty", 0.15)
    if is_full:
        prop.record_fact("open|with an open lid")
    elif not is_open:
        prop.record_fact("closed|locked|shut")
    rise = z * prop.sample_uniform(*((0.35, 0.55) if style == "flat" else (0.6, 1.05)))
    outline = {
        "round": [
            (z * math.cos(angle), rise * math.sin(angle)) for angle in np.linspace(0, math.pi, 11)
        ],
        "flat": [(z, 0), (z, rise), (-z, rise), (-z, 0)],
        "peaked": [
            (z, 0),
            (z, 0.3 * rise),
            (0.12 * z, rise),
            (-0.12 * z, rise),
            (-z, 0.3 * rise),
            (-z, 0),
        ],
        "faceted": [
            (z, 0),
            (z, 0.4 * rise),
            (0.5 * z, rise),
            (-0.5 * z, rise),
            (-z, 0.4 * rise),
            (-z, 0),
        ],
    }[style]
    body = make_lathe(
        [(1, 0.02), (1, height), (0.86, height), (0.86, 0.12)], section="square"
    ).scale(x, 1, z)
    prop.add_part("body", body, main, "boards")
    prop.add_part("rim", make_box((2 * x + 0.05, 0.06, 2 * z + 0.05), base=(0, 0, 0)), metal)
    prop.add_part(
        "lid",
        make_extrusion(outline, 2 * x, (0, height - 0.01, 0), axis="x"),
        prop.choose_material("a lid", main),
        "planks",
    )
    prop.add_part(
        "lid_rim", make_box((2 * x + 0.05, 0.05, 2 * z + 0.05), base=(0, height + 0.005, 0)), metal
    )
    offset = x * prop.rng.choice([0.55, 0.9])
    band = (
        make_extrusion(outline, 0.08, axis="x")
        .scale(1, 1 + 0.028 / rise, 1 + 0.018 / z)
        .move(offset, height - 0.024)
    )
    prop.add_part(
        "band",
        band.move(y=0.035)
        .scale(y=rise / (rise + 0.03), about=(0, height + 0.011, 0))
        .mirror_pair(),
        metal,
    )
    prop.add_part(
        "strap",
        make_tube(
            [(offset, height, z), (offset, 0.04, z), (offset, 0.04, -z), (offset, height, -z)],
            0.02,
            normal="x",
            flatten=2,
            smooth=False,
            section="square",
        ).mirror_pair(),
        metal,
    )
    prop.add_part(
        "lock",
        make_box((0.14, 0.16, 0.08), (0, height - 0.05, z + 0.005)),
        prop.choose_material("a lock|a latch", metal, "gold"),
    )
    prop.add_part("keyhole", make_box((0.03, 0.07, 0.03), (0, height - 0.06, z + 0.045)), "black")
    if prop.sample_option("handles|side handles", 0.6):
        prop.add_part(
            "handle",
            make_arc(0.065, 0.016, (x + 0.008, 0.58 * height, 0), normal="x").mirror_pair(),
            metal,
        )
    if is_open:
        prop.transform_parts(
            lambda shape: shape.rotate(x=-88, about=(0, height, -z + 0.02)),
            "lid",
            "lid_rim",
            "band",
        )
        prop.transform_parts(lambda shape: shape.move(z=-0.03), "lid_rim")
    if is_full:
        prop.add_part(
            "gold",
            make_sphere((0.9 * x, 0.15, 0.9 * z), (0, height - 0.05, 0), section="rounded"),
            "gold",
            "dots",
        )
        coins = [
            make_cylinder(0.055, 0.02)
            .rotate(x=35, z=20 * u)
            .move(0.55 * u * x, height + 0.07, v * z)
            for u, v in ((-1, 0.3), (0.3, 0.45), (1, 0), (-0.3, -0.2))
        ]
        prop.add_part("coin", coins, "gold")
        for u, colour in (-0.25, "ruby crystal"), (0.3, "emerald crystal"):
            prop.add_part(
                "gem",
                make_sphere(0.055, (u * x, height + 0.11, -0.2 * u), section="diamond"),
                colour,
            )
    if prop.sample_option("feet|short legs", 0.4):
        length = prop.sample_uniform(0.07, 0.17)
        foot = make_box(
            (0.08, length + 0.02, 0.08), base=(x - 0.055, -length, z - 0.055), taper=1.6
        )
        prop.add_part("foot", foot.mirror_corners(), metal)
        scale_and_ground(prop)


@register_category(
    "cage|prison cage|animal cage|barred cage",
    "base top bar*16 band ring lock perch",
    conditions="rusty dirty mossy",
)
def build_cage(prop: Prop) -> None:
    style = prop.choose_style(
        bird="=birdcage|=bird cage|domed",
        square="square|rectangular",
        gibbet="=hanging cage|round|=gibbet",
    )
    main = prop.choose_main_material(
        *(("gold", "brass", "iron") if style == "bird" else ("iron", "steel")), labels="bars"
    )
    plate, radius, height = (
        prop.choose_material("a base|a floor", main, "walnut"),
        prop.sample_uniform(0.26, 0.45),
        prop.sample_uniform(0.5, 1.05),
    )
    if style == "square":
        x, z = radius * prop.sample_uniform(1.2, 1.8), prop.sample_uniform(0.3, 0.42)
        prop.add_part(
            "base", make_box((2 * x + 0.1, 0.08, 2 * z + 0.1), base=(0, 0, 0), axis="x"), plate
        )
        prop.add_part(
            "top", make_box((2 * x + 0.1, 0.07, 2 * z + 0.1), base=(0, height, 0), axis="x"), plate
        )
        bar = make_cylinder(0.018, height, (0, 0.03, 0))
        for each in bar.move(-x, 0, z).repeat_in_row(5, x=x / 2):
            prop.add_part("bar", each.mirror_pair("z"), main)
        for each in bar.move(x, 0, -z / 2).repeat_in_row(3, z=z / 2):
            prop.add_part("bar", each.mirror_pair(), main)
        prop.add_part(
            "lock",
            make_box((0.11, 0.13, 0.07), (0, height / 2, z)),
            prop.choose_material("a lock", "brass", "gold"),
        )
        scale_and_ground(prop, 1.5)
        return
    prop.add_part("base", make_cylinder(radius + 0.04, 0.08), plate)
    if style == "bird":
        path = [
            (radius, 0.04, 0),
            (radius, height - 0.1, 0),
            *(
                (radius * math.cos(angle), height + radius * math.sin(angle), 0)
                for angle in np.linspace(0, math.pi / 2, 6)
            ),
        ]
        top = height + radius
        prop.add_part("bar", make_tube(path, 0.013, smooth=False).repeat_radially(12), main)
        prop.add_part("top", make_dome(0.08, 0.06, (0, top - 0.025, 0)), main)
        prop.add_part("perch", make_rod((-radius, 0.3, 0), (radius, 0.3, 0), 0.016), "wood")
    else:
        height *= 1.4
        top = height + 0.2
        prop.add_part(
            "bar", make_cylinder(0.02, height, (radius, 0.03, 0)).repeat_radially(10), main
        )
        prop.add_part(
            "top",
            make_lathe(
                [(radius + 0.05, height), (radius + 0.05, height + 0.05), (0.04, top + 0.02)]
            ),
            main,
        )
    prop.add_part(
        "band",
        make_arc(
            radius + 0.005, 0.02, (0, height * (1 if style == "bird" else 0.5), 0), normal="y"
        ),
        main,
    )
    prop.add_part("ring", make_arc(0.07, 0.017, (0, top + 0.08, 0)), main)
    scale_and_ground(prop, 0.5 if style == "bird" else 1.4)


@register_category(
    "coffin|casket|vampire coffin|burial casket",
    "body lid lining|base cross*2 handle*4 trestle*2",
    conditions="dirty mossy",
)
def build_coffin(prop: Prop) -> None:
    style = prop.choose_style(
        tapered="hexagonal|tapered|old",
        casket="rectangular|with a rounded lid",
        stone="=sarcophagus|=stone tomb",
        upright="upright|standing upright",
    )
    main = prop.choose_main_material(
        *(
            ("stone", "sandstone", "marble")
            if style == "stone"
            else ("walnut", "mahogany", "wood", "ebony")
        )
    )
    x, height = (
        prop.sample_uniform(0.3, 0.5),
        prop.sample_uniform(0.25, 0.52) + 0.33 * (style == "stone"),
    )
    end = 1.0 if style in ("casket", "stone") else 0.6
    outline = [
        (end * x, -1),
        (x, -0.45),
        (end * x * (0.9 if end < 1 else 1), 1),
        (-end * x * (0.9 if end < 1 else 1), 1),
        (-x, -0.45),
        (-end * x, -1),
    ]
    prop.add_part(
        "body",
        make_extrusion(outline, height, (0, height / 2, 0), axis="y"),
        main,
        "boards" if end < 1 else None,
    )
    lid = make_extrusion(outline, 0.11, (0, height + 0.03, 0), axis="y").scale(1.1, 1, 1.03)
    if style == "casket":
        lid = make_loft(
            [
                (-1.03, 0.9 * x, 0.05),
                (-0.9, x + 0.03, 0.16),
                (0.9, x + 0.03, 0.16),
                (1.03, 0.9 * x, 0.05),
            ],
            (0, height, 0),
            axis="z",
            section="rounded",
        )
    prop.add_part("lid", lid, prop.choose_material("a lid", main))
    metal, top = prop.choose_material("a cross", "gold", "silver"), lid.high[1]
    if prop.sample_option("a cross|a crucifix", 0.7):
        prop.add_part(
            "cross",
            [
                make_box((0.09, 0.07, 0.9), (0, top, -0.2), axis="z"),
                make_box((0.44, 0.07, 0.09), (0, top, -0.4), axis="x"),
            ],
            metal,
        )
    if style == "stone":
        prop.add_part("base", make_box((2.4 * x, 0.14, 2.16), base=(0, -0.02, 0)), main)
    elif style == "casket":
        prop.add_part(
            "handle",
            make_box((0.08, 0.05, 0.4), (x + 0.01, 0.45 * height, 0.45), axis="z").mirror_corners(),
            prop.choose_material("handles", "gold", "silver"),
        )
    if style in ("tapered", "casket") and prop.sample_flag("open|opened|with an open lid", 0.25):
        prop.add_part(
            "lining",
            make_extrusion(outline, 0.08, (0, height - 0.015, 0), axis="y").scale(0.8, 1, 0.92),
            prop.choose_material("a lining", "velvet"),
        )
        prop.transform_parts(
            lambda shape: shape.rotate(z=75, about=(-x, height, 0)).move(0.07), "lid", "cross"
        )
    if style in ("tapered", "casket") and prop.sample_option("a stand|a bier|trestles", 0.4):
        trestle = make_box((2.2 * x, 0.42, 0.2), base=(0, -0.39, 0.55), taper=0.7)
        prop.add_part(
            "trestle", trestle.mirror_pair("z"), prop.choose_material("a stand", "wood", "stone")
        )
    if style == "upright":
        prop.transform_parts(lambda shape: shape.rotate(x=90))
    scale_and_ground(prop)
