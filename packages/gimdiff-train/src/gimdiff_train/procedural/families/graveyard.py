"""Remains, ghosts and graves."""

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
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category

STONES = ("stone", "granite", "stone", "sandstone")


@register_category(
    "skull|cranium|skeleton head|skeleton skull",
    "cranium face eye*2 nose jaw tooth*6 horn*2 bone*2 candle flame",
    conditions="dirty mossy",
    stands=False,
    weight=2,
)
def build_skull(prop: Prop) -> None:
    main = prop.choose_main_material("bone")
    style = prop.choose_style(
        {
            "crossbones": "=skull and crossbones|with crossbones|pirate",
            "candle": "with a candle|with a candle on top",
            "cow": "=cow skull|=bull skull|=animal skull|longhorn",
        },
        human="human|with a jaw",
        jawless="jawless|without a jaw",
        ram="with ram horns|with curled horns",
        horned="horned|demon|with horns",
    )
    x, eye = prop.sample_uniform(0.38, 0.49), prop.sample_uniform(0.11, 0.135)
    eyes = prop.choose_style(
        {
            "red glow": "with glowing eyes|with glowing red eyes|cursed",
            "lime glow": "with glowing green eyes|with green eyes",
        },
        black="",
    )
    if style == "cow":
        prop.add_part(
            "cranium",
            make_loft(
                [
                    (0, 0.1, 0.07),
                    (0.15, 0.15, 0.11),
                    (0.5, 0.22, 0.16),
                    (0.78, 0.35, 0.2),
                    (1, 0.22, 0.12),
                ],
                smooth=True,
                section="rounded",
            ),
            main,
        )
        prop.add_part(
            "eye", make_sphere((0.09, 0.11, 0.07), (0.19, 0.68, 0.155)).mirror_pair(), eyes
        )
        prop.add_part("nose", make_sphere((0.06, 0.12, 0.05), (0, 0.17, 0.09)), "black")
        prop.add_part(
            "horn",
            make_tube(
                [(0.2, 0.88, 0), (0.55, 0.88, 0), (0.82, 1.02, 0), (0.9, 1.3, 0)],
                [0.09, 0.08, 0.01],
            ).mirror_pair(),
            prop.choose_material("horns", "beige bone", "charcoal"),
        )
        scale_and_ground(prop, 0.45)
        return
    prop.add_part("cranium", make_sphere((x, 0.41, 0.47), (0, 0.62, -0.03)), main)
    prop.add_part(
        "face",
        make_loft(
            [
                (0.17, 0.2, 0.19, 0.19),
                (0.3, 0.24, 0.22, 0.18),
                (0.38, 0.85 * x, 0.26, 0.15),
                (0.62, 0.85 * x, 0.27, 0.15),
                (0.74, 0.6 * x, 0.2, 0.12),
            ],
            section="rounded",
        ),
        main,
    )
    prop.add_part(
        "eye",
        make_sphere((eye, 1.05 * eye, 0.06), axis="z")
        .rotate(y=12)
        .move(0.42 * x, 0.53, 0.395)
        .mirror_pair(),
        eyes,
    )
    prop.add_part(
        "nose", make_extrusion([(-0.055, 0), (0.055, 0), (0, 0.13)], 0.08, (0, 0.3, 0.39)), "black"
    )
    prop.add_part(
        "tooth",
        [
            make_box((0.058, 0.12, 0.06), (u, 0.15, 0.375 - 1.6 * u * u), bevel=True)
            for u in np.linspace(-0.17, 0.17, 6)
        ],
        prop.choose_material("teeth", main, "white"),
    )
    if style != "jawless":
        prop.add_part(
            "jaw",
            make_tube(
                [
                    (-0.3, 0.36, -0.05),
                    (-0.25, 0.1, 0.1),
                    (-0.15, 0.05, 0.3),
                    (0, 0.045, 0.35),
                    (0.15, 0.05, 0.3),
                    (0.25, 0.1, 0.1),
                    (0.3, 0.36, -0.05),
                ],
                0.06,
                normal=(0, 0.85, 0.5),
            ),
            main,
        )
    if style == "horned":
        size = prop.sample_uniform(0.8, 1.45)
        prop.add_part(
            "horn",
            make_tube(
                [(0.28, 0.8, 0.05), (0.55, 0.92, 0.05), (0.66, 1.15, 0.08), (0.55, 1.38, 0.12)],
                [0.13, 0.1, 0.01],
            )
            .scale(size, size, size, about=(0.28, 0.8, 0.05))
            .mirror_pair(),
            prop.choose_material("horns", "charcoal", "beige bone"),
        )
    elif style == "ram":
        path = [
            (0.22, 0.85, 0.12),
            (0.42, 1.05, -0.1),
            (0.58, 0.85, -0.42),
            (0.66, 0.48, -0.32),
            (0.72, 0.38, 0.03),
            (0.78, 0.58, 0.25),
        ]
        prop.add_part(
            "horn",
            make_tube(path, [0.16, 0.15, 0.1, 0.02], normal="x").mirror_pair(),
            prop.choose_material("horns", "charcoal", "beige bone"),
            "ribs",
        )
    elif style == "crossbones":
        bone = make_loft(
            [
                (-0.85, 0.08, 0.04),
                (-0.77, 0.14, 0.08),
                (-0.62, 0.06, 0.06),
                (0.62, 0.06, 0.06),
                (0.77, 0.14, 0.08),
                (0.85, 0.08, 0.04),
            ]
        )
        prop.add_part("bone", bone.rotate(z=55).move(0, 0.28, -0.05).mirror_pair(), main)
    elif style == "candle":
        prop.add_part(
            "candle",
            make_lathe([(0.2, 0.95), (0.1, 1.05), (0.09, 1.35)]),
            prop.choose_material("a candle", "wax", "red wax"),
        )
        prop.add_part(
            "flame",
            make_lathe([(0.04, 1.33), (0.06, 1.38), (0.03, 1.45), (0.003, 1.52)], smooth=True),
            "flame",
        )
    scale_and_ground(prop, 0.2)


@register_category(
    "bone|skeleton bone|old bone",
    "shaft*4 knob*16 spine rib*10",
    conditions="dirty mossy",
    stands=False,
)
def build_bone(prop: Prop) -> None:
    main = prop.choose_main_material("bone")
    style = prop.choose_style(
        {
            "pile": "a pile of {}s|a heap of {}s|scattered {}s",
            "crossed": "crossed {}s|two crossed {}s|=crossbones",
            "ribs": "=ribcage|=rib cage",
        },
        dog="=dog bone|cartoon|thick",
        femur="=femur|=leg bone|long",
        curved="curved|bent",
    )
    if style == "ribs":
        prop.add_part("spine", make_cylinder(0.045, 1, (-0.5, 0.045, 0), axis="x"), main, "ribs")
        for index, radius in enumerate((0.19, 0.25, 0.27, 0.25, 0.2)):
            prop.add_part(
                "rib",
                make_arc(
                    radius,
                    [0.028, 0.026, 0.012],
                    (0.17 * index - 0.34, radius + 0.04, 0),
                    normal="x",
                    start=-90,
                    end=60,
                ).mirror_pair("z"),
                main,
            )
        scale_and_ground(prop, 0.8)
        return
    radius, bend = (
        prop.sample_uniform(0.75, 1.35) * (0.085 if style == "dog" else 0.045),
        prop.sample_uniform(0.1, 0.24) * (style == "curved"),
    )
    shaft = make_tube(
        [(-0.42, 0, 0), (0, 0, bend), (0.42, 0, 0)],
        [1.4 * radius, radius, radius, 1.4 * radius],
        normal="y",
    )
    knobs = make_sphere(1.5 * radius, (0.44, 0, 1.1 * radius)).mirror_corners()
    placements = {
        "pile": [(10, 0.0, -0.2), (-15, 0.0, 0.2), (70, 0.07, 0.0), (130, 0.14, 0.05)],
        "crossed": [(38, 0.0, 0.0), (-38, 0.04, 0.0)],
    }.get(style, [(0, 0.0, 0.0)])
    for angle, y, z in placements:
        prop.add_part("shaft", shaft.rotate(y=angle).move(0, y, z), main)
        prop.add_part("knob", [knob.rotate(y=angle).move(0, y, z) for knob in knobs], main)
    scale_and_ground(prop, 0.2 if style == "dog" else 0.45)


@register_category(
    "ghost|spirit|spectre|specter|phantom|spook", "body eye*2 mouth arm*2 hem*8", stands=False
)
def build_ghost(prop: Prop) -> None:
    main = prop.choose_main_material("white", "white", "white glow", "pale cyan glow")
    style = prop.choose_style(
        sheet="sheet|spooky|halloween", round="cute|round|chubby", wisp="with a tail|wispy|floating"
    )
    radius = prop.sample_uniform(0.2, 0.3) * (1.45 if style == "round" else 1)
    y, flare = 1 - radius, prop.sample_uniform(1.25, 1.9) if style == "sheet" else 1.0
    head = [
        (radius * math.cos(angle), radius * math.sin(angle) + y) for angle in np.linspace(0, 1.5, 6)
    ]
    if style == "wisp":
        lower = [
            (0.0, 0.02, -0.4),
            (0.05, 0.07, -0.25),
            (0.17, 0.5 * radius, -0.1),
            (0.35, 0.82 * radius, -0.02),
            (0.55, 0.97 * radius, 0.0),
        ]
        prop.add_part(
            "body",
            make_loft(
                [(height, r, r, z) for height, r, z in lower]
                + [(height, r, r, 0) for r, height in head]
            ),
            main,
        )
    else:
        prop.add_part(
            "body",
            make_lathe([(flare * radius, 0.1), ((0.6 + 0.4 * flare) * radius, 0.4), *head]),
            main,
        )
        prop.add_part(
            "hem",
            make_sphere(
                (0.3 * radius, 0.13, 0.42 * flare * radius), ((flare - 0.27) * radius, 0.13, 0)
            ).repeat_radially(8),
            main,
        )
    eyes = prop.choose_material("eyes", "black")
    prop.add_part(
        "eye",
        make_sphere((0.05, 0.075, 0.035), (0, y + 0.01, radius - 0.012)).rotate(y=21).mirror_pair(),
        eyes,
    )
    if prop.sample_option("a mouth|an open mouth", 0.7):
        prop.add_part(
            "mouth",
            make_sphere((0.055, 0.06, 0.045), (0, y - 0.16, radius * (0.8 + 0.2 * flare) - 0.02)),
            "black",
        )
    if prop.sample_option("arms|raised arms", 0.7):
        prop.add_part(
            "arm",
            make_tube(
                [
                    (0.7 * radius, y - 0.22, 0),
                    (radius + 0.1, y - 0.17, 0.06),
                    (radius + 0.2, y - 0.05, 0.1),
                ],
                [0.11, 0.075, 0.025],
            ).mirror_pair(),
            main,
        )
    scale_and_ground(prop, 1.2)


@register_category(
    "gravestone|tombstone|headstone|grave|grave marker|tomb stone",
    "base stone crossbar ring inscription*3 mound|slab plinth",
    conditions="mossy dirty snowy",
    weight=3,
)
def build_gravestone(prop: Prop) -> None:
    main = prop.choose_main_material(*STONES[:3], "marble")
    style = prop.choose_style(
        {"celtic": "Celtic|=celtic cross", "broken": "broken|cracked|ruined"},
        round="rounded|with a rounded top|arched",
        gothic="gothic|pointed",
        cross="cross-shaped|=grave cross|shaped like a cross",
        shouldered="with shoulders|Victorian",
        obelisk="obelisk|tall",
    )
    x, height, half = (
        prop.sample_uniform(0.23, 0.38 if style in ("cross", "celtic", "obelisk") else 0.5),
        prop.sample_uniform(0.95 if style == "broken" else 0.72, 1.2),
        prop.sample_uniform(0.055, 0.12),
    )
    if style in ("cross", "celtic"):
        prop.add_part("stone", make_box((0.17, height + 0.2, 2 * half), base=(0, 0.05, 0)), main)
        prop.add_part(
            "crossbar",
            make_box((2 * x + 0.08, 0.17, 2 * half), (0, height - 0.08, 0), axis="x"),
            main,
        )
        if style == "celtic":
            prop.add_part(
                "ring", make_arc(0.21, 0.035, (0, height - 0.08, 0), section="square"), main
            )
    else:
        if style == "obelisk":
            half = x = 0.6 * x
            stone = make_lathe(
                [
                    (x, 0.05),
                    (x, 0.6),
                    (0.8 * x, 0.63),
                    (0.55 * x, 1.5 * height),
                    (0.01, 1.5 * height + 0.16),
                ],
                section="square",
            )
        else:
            top = {
                "round": [
                    (x * math.cos(angle), height - x + x * math.sin(angle))
                    for angle in np.linspace(0, math.pi, 11)
                ],
                "gothic": [
                    (x, 0.62 * height),
                    (0.7 * x, 0.85 * height),
                    (0, 1.08 * height),
                    (-0.7 * x, 0.85 * height),
                    (-x, 0.62 * height),
                ],
                "broken": [
                    (x, 0.5 * height),
                    (0.5 * x, 0.68 * height),
                    (0.3 * x, 0.63 * height),
                    (-0.1 * x, 0.9 * height),
                    (-0.6 * x, 0.88 * height),
                    (-x, 0.75 * height),
                ],
                "shouldered": [
                    (x, height - 0.2),
                    *(
                        (0.68 * x * math.cos(angle), height - 0.2 + 0.68 * x * math.sin(angle))
                        for angle in np.linspace(0, math.pi, 8)
                    ),
                    (-x, height - 0.2),
                ],
            }[style]
            stone = make_extrusion([(-x, 0.05), (x, 0.05), *top], 2 * half, bevel=0.04)
        prop.add_part("stone", stone, main)
        ink = prop.choose_material("an inscription|lettering", "charcoal")
        if (
            prop.choose_style(
                text="with an inscription|engraved|with an epitaph",
                cross="with a cross|with a carved cross",
            )
            == "text"
        ):
            prop.add_part(
                "inscription",
                [
                    make_box(
                        (factor * x, 0.035, 0.04), (0, 0.5 - 0.1 * index, half - 0.004), axis="x"
                    )
                    for index, factor in enumerate((0.8, 1.2, 1.0))
                ],
                ink,
            )
        else:
            prop.add_part(
                "inscription",
                [
                    make_box((0.05, 0.3, 0.04), (0, 0.4, half - 0.004)),
                    make_box((0.2, 0.05, 0.04), (0, 0.46, half - 0.004), axis="x"),
                ],
                ink,
            )
    prop.add_part(
        "base",
        make_box((2 * x + 0.14, 0.13, 2 * half + 0.18), base=(0, 0, 0), taper=0.92),
        prop.choose_material("a base|a plinth", main, "granite"),
    )
    if prop.sample_flag("with a mound|with a dirt mound|with a burial mound", 0.2):
        prop.add_part(
            "mound", make_dome(1, 0.17).scale(x + 0.08, 1, 0.62).move(z=half + 0.6), "soil"
        )
    elif prop.sample_option("a slab|a grave slab", 0.25):
        slab = make_box((2 * x + 0.04, 0.1, 1.3), base=(0, 0, half + 0.68), taper=0.94)
        prop.add_part("slab", slab, main)
    elif prop.sample_option("a pedestal|a stepped base", 0.35):
        size = (2 * x + 0.3, 0.26, 2 * half + 0.36)
        prop.add_part("plinth", make_box(size, base=(0, -0.24, 0)), main)
        scale_and_ground(prop)
