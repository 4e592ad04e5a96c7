"""Shields and helmets."""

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
from gimdiff_train.procedural.shape import Shape


def bend_shield(shape: Shape, slope: float, conical: bool) -> Shape:
    """Sweep `shape` back by `slope`. The offset is linear along rays, because caps are fans."""
    points = shape.points.copy()
    points[..., 2] -= slope * np.hypot(points[..., 0], points[..., 1] * conical)
    return Shape(points)


@register_category(
    "shield|battle shield|warrior's shield|fantasy shield",
    "face rim boss emblem*2 rivet*8 handle",
    conditions="rusty dirty",
    stands=False,
    weight=3,
)
def build_shield(prop: Prop) -> None:
    style = prop.choose_style(
        round="round|viking|=buckler|circular",
        heater="=heater shield|knight's|medieval|heraldic",
        kite="=kite shield|teardrop|Norman",
        oval="oval|Celtic|=oval shield",
        tower="=tower shield|rectangular|Roman|=scutum",
    )
    main = prop.choose_main_material("wood", "oak", "red", "blue", "any paint")
    metal, x = (
        prop.choose_material("a rim|a border|trim|an edge", "steel", "iron", "gold"),
        prop.sample_uniform(0.78, 1.28),
    )
    half = {
        "round": [
            (0.5 * math.sin(angle) / x, 0.5 * math.cos(angle))
            for angle in np.linspace(0, math.pi, 9)
        ],
        "oval": [
            (0.36 * math.sin(angle), 0.62 * math.cos(angle)) for angle in np.linspace(0, math.pi, 9)
        ],
        "heater": [
            (0, 0.5),
            (0.2, 0.43),
            (0.4, 0.42),
            (0.41, 0.15),
            (0.38, -0.05),
            (0.31, -0.23),
            (0.22, -0.36),
            (0.11, -0.46),
            (0, -0.53),
        ],
        "kite": [
            (0, 0.5),
            (0.14, 0.47),
            (0.25, 0.39),
            (0.31, 0.26),
            (0.31, 0.1),
            (0.26, -0.1),
            (0.19, -0.3),
            (0.1, -0.5),
            (0, -0.66),
        ],
        "tower": [
            (0, 0.58),
            (0.13, 0.57),
            (0.26, 0.55),
            (0.33, 0.48),
            (0.33, 0),
            (0.33, -0.48),
            (0.26, -0.55),
            (0.13, -0.57),
            (0, -0.58),
        ],
    }[style]
    outline = [(u * x, v) for u, v in half] + [(-u * x, v) for u, v in half[-2:0:-1]]
    prop.add_part("rim", make_extrusion(outline, 0.06), metal)
    prop.add_part("face", make_extrusion(outline, 0.1).scale(0.85, 0.87), main)
    prop.add_part(
        "handle",
        make_arc(0.09, 0.018, (0, 0, -0.04), normal="x", start=90, end=270, flatten=2),
        "leather",
    )
    emblem = prop.choose_style(
        {"spike": "spiked|with a spike", "star": "with a star"},
        boss="with a boss|with a central boss",
        cross="with a cross|crusader",
        stripe="with a stripe",
        diamond="with an emblem|with a crest",
    )
    finish = prop.choose_material(
        {
            "boss": "a boss",
            "cross": "a cross",
            "stripe": "a stripe",
            "star": "a star",
            "spike": "a spike",
        }.get(emblem, "an emblem|a crest"),
        metal,
        *(() if emblem in ("boss", "spike") else ("white", "gold")),
    )
    if emblem == "boss":
        prop.add_part(
            "boss",
            make_lathe(
                [
                    (0.15, 0.03),
                    (0.15, 0.07),
                    (0.115, 0.07),
                    (0.095, 0.12),
                    (0.05, 0.15),
                    (0.01, 0.16),
                ],
                axis="z",
            ),
            finish,
        )
    elif emblem == "spike":
        prop.add_part(
            "boss",
            make_lathe([(0.13, 0.03), (0.12, 0.08), (0.06, 0.1), (0.003, 0.32)], axis="z"),
            finish,
        )
    elif emblem in ("star", "diamond"):
        radii = [0.23, 0.1] * 5 if emblem == "star" else [0.28, 0.17] * 2
        corners = [
            (
                r * math.sin(2 * math.pi * index / len(radii)),
                r * math.cos(2 * math.pi * index / len(radii)),
            )
            for index, r in enumerate(radii)
        ]
        prop.add_part("emblem", make_extrusion(corners, 0.04, (0, 0.04, 0.052)), finish)
    else:
        prop.add_part("emblem", make_box((0.11, 0.76, 0.04), (0, 0, 0.052)), finish)
        if emblem == "cross":
            prop.add_part(
                "emblem", make_box((0.5 * x, 0.11, 0.04), (0, 0.1, 0.052), axis="x"), finish
            )
    if prop.sample_option("rivets|studs", 0.5):
        prop.add_part(
            "rivet",
            [make_sphere(0.026, (0.925 * u, 0.935 * v, 0.034)) for u, v in outline[::2]],
            prop.choose_material("rivets|studs", metal, "brass"),
        )
    conical = style in ("round", "oval")
    slope = prop.sample_uniform(0, 0.38 if conical else 0.8)
    prop.transform_parts(lambda shape: bend_shield(shape, slope, conical))
    scale_and_ground(prop, 0.85)


@register_category(
    "helmet|helm|combat helmet|battle helmet|headgear",
    "shell band visor|guard*3 slit|lining*2 horn|earpiece*2 crest|plume brim|nose_guard",
    conditions="rusty dented dirty",
    weight=3,
)
def build_helmet(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "space": "=space helmet|astronaut|sci-fi|=motorcycle helmet",
            "army": "army|military|soldier's",
            "hard": "=hard hat|construction|=safety helmet",
        },
        viking="viking|horned|with horns",
        great="knight's|=great helm|crusader|medieval",
        spartan="Spartan|Roman|Greek|with a crest|gladiator",
        knight="knight|with a visor|with a plume",
        kettle="=kettle hat|with a brim|guard's",
    )
    natural = {
        "space": ("white plastic",),
        "army": ("army green metal",),
        "hard": ("yellow plastic",),
        "spartan": ("bronze", "gold"),
    }.get(style, ("steel", "metal", "iron"))
    main, trim = (
        prop.choose_main_material(*natural),
        prop.choose_material("trim|a band", "gold", "bronze", "iron"),
    )
    height = prop.sample_uniform(0.88, 1.4)
    if style == "space":
        prop.add_part("shell", make_sphere(1.1, (0, 0.95, 0)).flatten_below(0.05), main)
        prop.add_part("band", make_cylinder(0.85, 0.25), "grey metal")
        prop.add_part(
            "visor",
            make_sphere((0.93, 0.55 * height, 0.85), (0, 1.05, 0.42)),
            prop.choose_material("a visor", "black glass", "gold", "blue glass"),
        )
        prop.add_part(
            "earpiece",
            make_cylinder(0.3, 0.25, (0.95, 0.95, 0), axis="x").mirror_pair(),
            "grey metal",
        )
    elif style == "great":
        prop.add_part(
            "shell",
            make_lathe([(1, 0), (1, 1.6), (0.85, 1.6 + 0.5 * height), (0.1, 1.7 + 0.6 * height)]),
            main,
        )
        prop.add_part(
            "band",
            make_arc(
                1.0, 0.06, (0, 1.35, 0), normal="y", start=25, end=155, flatten=4, section="square"
            ),
            trim,
        )
        prop.add_part(
            "slit",
            make_arc(
                1.04,
                0.06,
                (0, 1.35, 0),
                normal="y",
                start=35,
                end=80,
                flatten=1.4,
                section="square",
            ).mirror_pair(),
            "black",
        )
        prop.add_part("guard", make_box((0.24, 1.7, 0.2), base=(0, 0.05, 0.99)), trim)
    elif style == "knight":
        prop.add_part(
            "shell",
            make_lathe(
                [
                    (1.05, 0),
                    (0.75, 0.35),
                    (1, 0.9),
                    (1, 1.5),
                    (0.65, 1.6 + 0.5 * height),
                    (0.05, 1.6 + 0.7 * height),
                ],
                smooth=True,
            ),
            main,
        )
        prop.add_part(
            "visor",
            make_loft([(0.45, 0.75, 0.6, 0.25), (0.95, 1.08, 1.05, 0.35), (1.3, 1.08, 0.9, 0.25)]),
            prop.choose_material("a visor", main, trim),
            "stripes",
        )
        prop.add_part(
            "slit",
            make_arc(
                1, 0.08, (0, 1.42, 0), normal="y", start=25, end=155, flatten=1.2, section="square"
            ),
            "black",
        )
        top = 1.5 + 0.7 * height
        prop.add_part(
            "plume",
            make_tube(
                [(0, top, 0), (0, top + 0.6, -0.3), (0, top + 0.5, -1.1), (0, top - 0.4, -1.5)],
                [0.1, 0.3, 0.28, 0.04],
                normal="x",
            ),
            prop.choose_material("a plume", "red fabric", "blue fabric"),
        )
    elif style == "spartan":
        prop.add_part("shell", make_dome(1.04, height, (0, 1.15, 0)), main)
        prop.add_part("lining", make_cylinder(0.84, 1.1, (0, 0.1, 0)), "charcoal fabric")
        prop.add_part(
            "guard",
            make_arc(
                0.95,
                0.07,
                (0, 0.63, 0),
                normal="y",
                start=150,
                end=390,
                flatten=9,
                section="square",
            ),
            main,
        )
        prop.add_part(
            "guard",
            make_arc(
                0.95, 0.07, (0, 0.4, 0), normal="y", start=20, end=76, flatten=5.7, section="square"
            ).mirror_pair(),
            main,
        )
        prop.add_part(
            "nose_guard",
            make_loft([(0.55, 0.07, 0.05), (1.3, 0.16, 0.07)], (0, 0, 0.99), section="square"),
            main,
        )
        prop.add_part("band", make_cylinder(1.09, 0.16, (0, 1.16, 0)), trim)
        prop.add_part(
            "crest",
            make_arc(
                1.3,
                0.38,
                (0, height + 0.1, 0),
                normal="x",
                start=35,
                end=185,
                flatten=0.35,
                section="square",
            ),
            prop.choose_material("a crest|a plume", "red fabric", "black fabric"),
            "ribs",
        )
    else:
        base = 0.4 * (style == "viking")
        prop.add_part("shell", make_dome(1, height, (0, base + 0.12, 0)), main)
        prop.add_part(
            "band",
            make_cylinder(1.06, 0.28 + base, (0, 0.02, 0)).scale(
                y=0.7 if base else 1, about=(0, 0.3 + base, 0)
            ),
            trim if style in ("viking", "kettle") else main,
        )
        if style != "army":
            prop.add_part(
                "crest",
                make_arc(0.98, 0.07, normal="x", end=180, flatten=2, section="square")
                .scale(y=height)
                .move(y=base + 0.12),
                main if style == "hard" else trim,
            )
        if style == "viking":
            horn = make_tube(
                [(0.8, 0.95, 0), (1.4, 1.1, 0), (1.7, 1.6, 0), (1.55, 1.2 + height, 0)],
                [0.28, 0.24, 0.15, 0.02],
            )
            size = prop.sample_uniform(0.8, 1.45)
            horn = horn.scale(size, size, size, about=(0.8, 0.95, 0))
            prop.add_part("horn", horn.mirror_pair(), prop.choose_material("horns", "bone"))
            prop.add_part("guard", make_box((0.22, 0.6, 0.12), base=(0, 0.21, 1.06)), trim)
        else:
            radius = prop.sample_uniform(1.4, 1.95) if style == "kettle" else 1.2
            prop.add_part(
                "brim",
                make_lathe([(radius, 0), (radius, 0.05), (0.95, 0.22)]).move(
                    z=0.18 * (style == "hard")
                ),
                main,
            )
    scale_and_ground(prop, 0.12)
