"""Dungeon fittings."""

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
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape

STONES = ("stone", "granite", "stone", "sandstone")


def build_flames(radius: float, y: float) -> list[Shape]:
    flame = make_lathe([(0.4, 0), (0.55, 0.4), (0.28, 1), (0.02, 1.7)], smooth=True).scale(
        radius, radius, radius
    )
    return [
        flame.move(y=y),
        *flame.scale(0.75, 0.62, 0.75).rotate(z=-10).move(0.42 * radius, y).repeat_radially(3),
    ]


@register_category(
    "altar|sacrificial altar|ritual altar|shrine|temple altar",
    "step*2 body|pillar*4 top cloth candle*4 flame*4 bowl|crystal",
    conditions="mossy dirty",
    weight=1.5,
)
def build_altar(prop: Prop) -> None:
    main = prop.choose_main_material(*STONES, "marble")
    style = prop.choose_style(
        block="solid|rectangular",
        pillars="with pillars|on columns",
        round="round|circular",
        dolmen="ancient|druid|rough",
    )
    x, z, y = (
        prop.sample_uniform(0.62, 1.15),
        prop.sample_uniform(0.36, 0.55),
        prop.sample_uniform(0.75, 1.15),
    )
    section: Section = "octagon" if style == "round" else "square"
    if style == "round":
        x = z = 0.7 * x
    for index in range(prop.sample_count("steps", [1, 2])):
        margin = 0.12 + 0.15 * index
        prop.add_part(
            "step",
            make_cylinder(1, 0.14, (0, -0.12 * index, 0), section=section).scale(
                x + margin, 1, z + margin
            ),
            main,
        )
    if style == "pillars":
        prop.add_part(
            "pillar",
            make_lathe(
                [(0.14, 0.1), (0.09, 0.22), (0.09, y - 0.22), (0.14, y - 0.1)],
                (x - 0.18, 0, z - 0.16),
            ).mirror_corners(),
            main,
        )
    elif style == "dolmen":
        prop.add_part(
            "pillar",
            make_box((0.4, y - 0.12, 1.6 * z), base=(0.58 * x, 0.06, 0), bevel=True).mirror_pair(),
            main,
        )
    else:
        prop.add_part(
            "body",
            make_lathe(
                [
                    (0.9, 0.1),
                    (0.75 if style == "block" else 0.55, 0.28),
                    (0.75 if style == "block" else 0.55, y - 0.28),
                    (0.9, y - 0.1),
                ],
                section=section,
            ).scale(x, 1, z),
            main,
            "bricks",
        )
    prop.add_part(
        "top",
        make_cylinder(1, 0.16, (0, y - 0.16, 0), section=section).scale(x, 1, z),
        prop.choose_material("a top|a slab", main),
    )
    if prop.sample_option("a cloth|an altar cloth|a runner", 0.5):
        prop.add_part(
            "cloth",
            make_tube(
                [
                    (0, y - 0.45, z),
                    (0, y - 0.03, z),
                    (0, y, z - 0.03),
                    (0, y, 0.03 - z),
                    (0, y - 0.03, -z),
                    (0, y - 0.45, -z),
                ],
                0.025,
                normal="x",
                flatten=9,
                smooth=False,
                section="square",
            ),
            prop.choose_material("a cloth|a runner", "velvet", "purple velvet", "white fabric"),
        )
    if prop.rng.random() < 0.6:
        count = prop.sample_count("candles", [2], rare=[1, 3, 4])
        wax = prop.choose_material("candles", "wax")
        for u, v in [(-1, -1), (1, -1), (-1, 1), (1, 1)][:count]:
            prop.add_part(
                "candle", make_cylinder(0.05, 0.26, (0.68 * x * u, y - 0.02, 0.45 * z * v)), wax
            )
            prop.add_part(
                "flame",
                build_flames(0.085, y + 0.22)[0].move(0.68 * x * u, 0, 0.45 * z * v),
                "flame",
            )
    if prop.sample_flag("with a crystal|magic", 0.2):
        prop.add_part(
            "crystal",
            make_lathe([(0.07, y - 0.03), (0.14, y + 0.28), (0.005, y + 0.5)], section="hexagon"),
            prop.choose_material("a crystal", "cyan glow", "purple glow"),
        )
    elif prop.sample_option("a bowl|an offering bowl", 0.4):
        prop.add_part(
            "bowl",
            make_lathe(
                [
                    (0.1, y - 0.02),
                    (0.07, y + 0.06),
                    (0.2, y + 0.18),
                    (0.17, y + 0.18),
                    (0.05, y + 0.1),
                ]
            ),
            prop.choose_material("a bowl", "gold", "bronze"),
        )
    scale_and_ground(prop)


@register_category(
    "brazier|fire bowl|fire basket|standing brazier|fire brazier",
    "bowl coals flame*4 leg*4 pedestal ring bar*8",
    conditions="rusty mossy",
    weight=1.5,
)
def build_brazier(prop: Prop) -> None:
    style = prop.choose_style(
        legs="on legs",
        pedestal="on a pedestal|on a column",
        basket="with bars|with a cage|spiked",
        low="on short legs|with a shallow bowl",
        column="on a tall stand|on a slender column",
        square="square|on a plinth",
    )
    main = prop.choose_main_material(
        *(STONES if style == "square" else ("iron", "bronze", "iron")), labels="a bowl"
    )
    radius = prop.sample_uniform(
        *{"low": (0.38, 0.52), "column": (0.22, 0.28)}.get(style, (0.26, 0.44))
    )
    y = prop.sample_uniform(*{"low": (0.16, 0.26), "column": (1.0, 1.35)}.get(style, (0.35, 1.0)))
    section: Section = "square" if style == "square" else "round"
    prop.add_part(
        "bowl",
        make_lathe(
            [
                (0.35 * radius, y - 0.06),
                (0.8 * radius, y + 0.04),
                (radius, y + 0.16),
                (1.07 * radius, y + 0.2),
                (0.9 * radius, y + 0.2),
                (0.7 * radius, y + 0.1),
            ],
            section=section,
        ),
        main,
    )
    prop.add_part("coals", make_dome(0.85 * radius, 0.11, (0, y + 0.12, 0)), "charcoal stone")
    if style in ("legs", "basket", "low"):
        leg = make_tube(
            [
                (0.65 * radius, y + 0.04, 0),
                (0.45 * radius, 0.6 * y, 0),
                (0.7 * radius, 0.2 * y, 0),
                (radius, 0.02, 0),
            ],
            0.028,
        )
        prop.add_part(
            "leg",
            leg.repeat_radially(prop.sample_count("legs", [3, 4])),
            prop.choose_material("legs", main),
        )
        prop.add_part("ring", make_arc(0.45 * radius, 0.022, (0, 0.6 * y, 0), normal="y"), main)
    else:
        prop.add_part(
            "pedestal",
            make_lathe(
                [
                    (0.8 * radius, 0),
                    (0.8 * radius, 0.07),
                    (0.4 * radius, 0.15),
                    (0.32 * radius, y - 0.1),
                    (0.5 * radius, y),
                ],
                section=section,
            ),
            prop.choose_material("a pedestal|a base", main, "stone"),
        )
    if style == "basket":
        prop.add_part(
            "bar",
            make_rod(
                (0.92 * radius, y + 0.13, 0),
                (1.2 * radius, y + 0.45, 0),
                0.032,
                end_scale=0.4,
                section="square",
            ).repeat_radially(8),
            main,
        )
    if not prop.sample_flag("unlit|extinguished|cold|with no fire", 0.12):
        prop.record_fact("lit|burning|flaming|with fire")
        colours = {
            f"{name} glow": f"with {name} flames|with {name} fire"
            for name in ("blue", "green", "purple")
        }
        prop.add_part(
            "flame", build_flames(0.85 * radius, y + 0.15), prop.choose_style(colours, flame="")
        )
    scale_and_ground(prop)


@register_category(
    "lever|lever switch|pull lever|dungeon lever|control lever",
    "base housing slot arm*2 knob|handle pivot bolt*4",
    conditions="rusty dirty mossy",
    stands=False,
)
def build_lever(prop: Prop) -> None:
    style = prop.choose_style(
        floor="=floor lever|with a round housing",
        box="industrial|on a box",
        wall="=wall lever|wall-mounted|=knife switch",
    )
    main, metal = (
        prop.choose_main_material("stone", "iron", "wood", "metal", labels="a base"),
        prop.choose_material("an arm|a shaft", "steel", "iron", "wood"),
    )
    x, angle, length = (
        prop.sample_uniform(0.25, 0.38),
        prop.sample_uniform(15, 45),
        prop.sample_uniform(0.45, 0.95),
    )
    prop.add_part("base", make_box((2 * x, 0.08, 0.38), base=(0, 0, 0), axis="x"), main)
    prop.add_part(
        "bolt", make_cylinder(0.025, 0.04, (x - 0.045, 0.06, 0.145)).mirror_corners(), "iron"
    )
    y = 0.26 if style == "box" else 0.12
    if style == "floor":
        outline = [
            (0.2 * math.cos(turn), 0.2 * math.sin(turn)) for turn in np.linspace(0, math.pi, 10)
        ]
        prop.add_part(
            "housing",
            make_extrusion(outline, 0.22, (0, 0.06, 0)),
            prop.choose_material("a housing", main, "iron"),
        )
        prop.add_part("slot", make_extrusion(outline, 0.07).scale(1.06, 1.06).move(y=0.06), "black")
    else:
        prop.add_part(
            "housing",
            make_box((1.4 * x, y, 0.24), base=(0, 0.05, 0), taper=0.85),
            prop.choose_material("a housing", main, "iron"),
        )
        prop.add_part("slot", make_box((x, 0.03, 0.07), (0, y + 0.048, 0)), "black")
    prop.add_part("pivot", make_cylinder(0.04, 0.3, (0, y, -0.15), axis="z"), "iron")
    knob = prop.choose_material("a handle|a knob", "red", "red", "gold", "walnut")
    if style == "wall":
        length *= 0.7
        prop.add_part("arm", make_cylinder(0.022, length, (0, 0, 0.125)).mirror_pair("z"), metal)
        prop.add_part("handle", make_cylinder(0.04, 0.36, (0, length, -0.18), axis="z"), knob)
    else:
        prop.add_part("arm", make_cylinder(0.025, length), metal)
        prop.add_part(
            "knob",
            make_sphere(0.07, (0, length, 0))
            if style == "box"
            else make_cylinder(0.042, 0.18, (0, length - 0.12, 0)),
            knob,
        )
    prop.transform_parts(lambda shape: shape.rotate(z=-angle).move(y=y), "arm", "knob", "handle")
    if style == "wall":
        prop.transform_parts(lambda shape: shape.rotate(z=90).rotate(y=90))
    scale_and_ground(prop)


@register_category(
    "spike trap|floor spikes|spikes|spiked trap|trap",
    "base plate spike*25 jaw*2",
    conditions="rusty dirty mossy",
)
def build_spike_trap(prop: Prop) -> None:
    style = prop.choose_style(
        {"bear": "=bear trap|=jaw trap"},
        grid="square|on a floor tile",
        round="round|circular",
        row="in a row|long",
        stakes="with stakes|=punji trap|crude",
    )
    main = prop.choose_main_material(
        *(("wood", "pine") if style == "stakes" else ("steel", "iron")), labels="spikes"
    )
    base, height, radius = (
        prop.choose_material(
            "a base", *(("soil",) if style == "stakes" else ("stone", "granite", "iron"))
        ),
        prop.sample_uniform(0.22, 0.72),
        prop.sample_uniform(0.06, 0.085),
    )
    if style == "bear":
        prop.add_part("base", make_box((1.3, 0.05, 0.14), base=(0, 0, 0), axis="x"), main)
        prop.add_part("plate", make_cylinder(0.17, 0.08), base)
        prop.add_part(
            "jaw",
            make_arc(0.45, 0.025, normal="y", end=180, flatten=1.6, section="square")
            .rotate(x=-15)
            .move(y=0.04)
            .mirror_pair("z"),
            main,
        )
        for angle in np.linspace(20, 160, 6):
            prop.add_part(
                "spike",
                make_cylinder(0.06, 0.18, (0.45, 0, 0), end_radius=0.003, section="diamond")
                .rotate(y=-angle)
                .rotate(x=-15)
                .move(y=0.04)
                .mirror_pair("z"),
                main,
            )
        scale_and_ground(prop, 0.5)
        return
    spike = make_lathe(
        [
            (radius, 0.06),
            (radius * (1 if style == "stakes" else 0.5), 0.1 + 0.5 * height),
            (0.003, 0.1 + height),
        ]
    )
    if style in ("round", "stakes"):
        prop.add_part("base", make_lathe([(0.55, 0), (0.5, 0.1)]), base)
        outer = (
            spike.rotate(z=-20 * (style == "stakes"))
            .move(0.32, 0.0)
            .repeat_radially(prop.sample_count("spikes", [7, 9], rare=[5, 6]) - 1)
        )
        prop.add_part("spike", [spike.scale(y=1.2), *outer], main)
    else:
        columns = (
            prop.rng.choice([3, 4])
            if style == "grid"
            else prop.sample_count("spikes", [4, 5], rare=[3, 6])
        )
        rows, step = columns if style == "grid" else 1, 0.9 / columns
        prop.add_part("base", make_box((1.08, 0.08, rows * step + 0.18), base=(0, 0, 0)), base)
        prop.add_part(
            "plate", make_box((0.94, 0.06, rows * step + 0.04), base=(0, 0.04, 0)), "iron"
        )
        for each in spike.move(-step * (columns - 1) / 2, 0, -step * (rows - 1) / 2).repeat_in_row(
            columns, x=step
        ):
            prop.add_part("spike", each.repeat_in_row(rows, z=step), main)


@register_category(
    "crystal ball|orb|magic orb|scrying orb|fortune teller's ball|seeing stone",
    "orb base ring claw|leg*4",
    stretch=False,
)
def build_crystal_ball(prop: Prop) -> None:
    main = prop.choose_main_material(
        "purple glow", "cyan glow", "lavender glass", "glass", labels="an orb|a ball"
    )
    stand = prop.choose_material("a stand|a base", "gold", "walnut", "bronze", "silver")
    style = prop.choose_style(
        low="on a round base|on a stand",
        claws="with claws|on a claw stand",
        tripod="on a tripod|on legs",
        pedestal="on a pedestal|on a tall stand",
    )
    radius, y = (
        prop.sample_uniform(0.33, 0.5),
        prop.sample_uniform(0.75, 1.45) * {"low": 0.22, "pedestal": 0.85}.get(style, 0.38),
    )
    centre = y + 0.72 * radius
    prop.add_part("orb", make_sphere(radius, (0, centre, 0)), main, "veins")
    prop.add_part("ring", make_arc(0.7 * radius, 0.04, (0, y, 0), normal="y"), stand)
    if style == "tripod":
        prop.add_part(
            "leg",
            make_tube(
                [
                    (0.7 * radius, y, 0),
                    (0.95 * radius, 0.65 * y, 0),
                    (0.8 * radius, 0.25 * y, 0),
                    (1.1 * radius, 0.03, 0),
                ],
                0.04,
            ).repeat_radially(3),
            stand,
        )
    else:
        waist = 0.26 if style == "low" else 0.1
        prop.add_part(
            "base",
            make_lathe(
                [
                    (0.36, 0),
                    (0.36, 0.05),
                    (waist + 0.04, 0.3 * y),
                    (waist, 0.7 * y),
                    (0.7 * radius, y),
                ]
            ),
            stand,
        )
    if style == "claws":
        prop.add_part(
            "claw",
            make_arc(
                radius + 0.015, [0.05, 0.045, 0.01], (0, centre, 0), start=-55, end=20
            ).repeat_radially(prop.sample_count("claws", [3, 4])),
            stand,
        )
    scale_and_ground(prop, 0.25)
