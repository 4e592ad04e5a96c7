"""Tanks and trains."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_dome,
    make_lathe,
    make_loft,
    make_sphere,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category

GLASS = "slate grey glass"


@register_category(
    "tank|battle tank|army tank|military tank|armoured vehicle|panzer",
    "hull turret barrel*3 mantlet hatch track*2 wheel*6 fender*2 antenna drum",
    conditions="rusty dirty snowy mossy",
    stretch=False,
    weight=2,
)
def build_tank(prop: Prop) -> None:
    armour, tracks = (
        prop.choose_main_material("army green", "olive", "khaki", "slate grey"),
        prop.choose_material("tracks|treads", "charcoal metal"),
    )
    half, length, height = (
        prop.sample_uniform(1.25, 1.95),
        prop.sample_uniform(2.1, 3.5),
        prop.sample_uniform(1.25, 2),
    )
    prop.add_part(
        "hull",
        make_loft(
            [
                (0.35, half - 0.4, length - 0.5),
                (1, half - 0.2, length),
                (height, half - 0.35, length - 0.6, -0.3),
            ],
            section="square",
        ),
        armour,
    )
    stations = [
        (-length, 0.33, 0.15, 0.68),
        (0.2 - length, 0.33, 0.38, 0.6),
        (0.7 - length, 0.33, 0.5, 0.5),
    ]
    prop.add_part(
        "track",
        make_loft(
            stations + [(-z, *rest) for z, *rest in stations[::-1]],
            (half - 0.2, 0, 0),
            axis="z",
            section="square",
        ).mirror_pair(),
        tracks,
        "ribs",
    )
    prop.add_part(
        "wheel",
        make_cylinder(
            0.33, 2 * half + 0.42, (-half - 0.21, 0.48, 0.7 - length), axis="x"
        ).repeat_in_row(5, z=(length - 0.7) / 2),
        armour,
    )
    prop.add_part(
        "fender",
        make_box((0.8, 0.12, 2 * length - 0.2), (half - 0.2, 1.03, 0), axis="z").mirror_pair(),
        armour,
    )
    style = prop.choose_style(
        dome="with a round turret|Soviet",
        angular="modern|with an angular turret",
        box="WW2|heavy|with a boxy turret",
    )
    turret = {
        "dome": make_lathe([(1, -0.1), (1.08, 0.2), (0.85, 0.6), (0.4, 0.75)], smooth=True),
        "angular": make_loft(
            [(-0.1, 0.8, 1), (0.2, 1.1, 1.45, -0.2), (0.72, 0.8, 1, -0.4)], section="octagon"
        ),
        "box": make_box((1.7, 0.85, 2), base=(0, -0.1, -0.1), taper=0.85),
    }[style]
    prop.add_part("turret", turret.move(y=height), prop.choose_material("a turret", armour))
    prop.add_part("hatch", make_cylinder(0.33, 0.3, (0.2, height + 0.6, -0.2)), armour)
    count, span = (
        prop.sample_count("barrels|guns|cannons", [1], rare=[1, 2, 2, 3]),
        prop.sample_uniform(2.5, 5),
    )
    prop.add_part(
        "mantlet",
        make_box((0.3 + 0.35 * count, 0.45, 0.6), (0, height + 0.33, 0.95), bevel=True),
        armour,
    )
    barrel = make_lathe(
        [(0.14, 0.8), (0.1, span - 0.4), (0.16, span - 0.4), (0.16, span)],
        (-0.19 * (count - 1), height + 0.33, 0),
        axis="z",
    )
    barrel = barrel.rotate(x=-8, about=(0, height + 0.33, 0.9))
    prop.add_part(
        "barrel",
        barrel.repeat_in_row(count, x=0.38),
        prop.choose_material("a barrel|a gun", armour, "iron"),
    )
    if prop.sample_option("an antenna", 0.4):
        prop.add_part("antenna", make_cylinder(0.04, 1.5, (-0.5, height + 0.4, -0.5)), "black")
    turret_scale = prop.sample_uniform(0.7, 0.95) * half / 1.3
    prop.transform_parts(
        lambda shape: shape.scale(turret_scale, turret_scale, turret_scale, about=(0, height, 0)),
        "turret",
        "hatch",
        "mantlet",
        "barrel",
        "antenna",
    )
    prop.transform_parts(lambda shape: shape.rotate(y=90))


@register_category(
    "train|locomotive|train engine|railway engine|loco",
    "chassis body cab roof window*3 wheel*8 funnel dome band*3 plough headlight rod*2",
    conditions="rusty dirty snowy",
    stretch=False,
    weight=2,
)
def build_train(prop: Prop) -> None:
    style = prop.choose_style(
        {"carriage": "=train carriage|=passenger carriage|=tram|=train car"},
        steam="=steam train|=steam locomotive|=steam engine",
        western="=steam train|western|with a cowcatcher|old-fashioned",
        diesel="diesel|=freight locomotive",
        bullet="=bullet train|high-speed|modern",
    )
    paint = prop.choose_main_material(
        *(("white",) if style == "bullet" else ("black", "forest green", "red", "blue"))
    )
    steam = style in ("steam", "western")
    length = prop.sample_uniform(2.7, 4.8) if steam else prop.sample_uniform(3.5, 6.5)
    wheels, roof = (
        prop.choose_material("wheels", "red" if steam else "iron", "iron"),
        prop.choose_material("a roof", "charcoal", paint),
    )
    radius, count = (
        0.7 if steam else 0.45,
        prop.sample_count(
            "wheels", [6, 8] if length > 3.5 and steam else [4, 6] if steam else [8], rare=[4, 6]
        ),
    )
    for z in np.linspace(1 - length, length - 1.2, count // 2):
        prop.add_part(
            "wheel",
            make_lathe(
                [
                    (1.08 * radius, 0),
                    (radius, 0.1),
                    (radius, 0.25),
                    (0.3 * radius, 0.25),
                    (0.25 * radius, 0.34),
                ],
                (0.85, 1.08 * radius, z),
                axis="x",
            ).mirror_pair(),
            wheels,
        )
    prop.add_part("chassis", make_box((1.85, 0.7, 2 * length), (0, 0.9, 0), axis="z"), "charcoal")
    if style in ("bullet", "carriage"):
        nose = (0.45, 0.25, 1.05) if style == "bullet" else (1.25, 1.15, 1.95)
        prop.add_part(
            "body",
            make_loft(
                [
                    (-length, 1.25, 1.15, 1.95),
                    (0.25 * length, 1.25, 1.15, 1.95),
                    (0.75 * length, 1.2, (1.15 + nose[1]) / 2 + 0.1, (1.95 + nose[2]) / 2 + 0.1),
                    (length + 0.5, *nose),
                ],
                axis="z",
                section="rounded",
            ),
            paint,
        )
        span = length * (1.15 if style == "bullet" else 1.9)
        prop.add_part(
            "window",
            make_box((2.64, 0.65, 0.26 * span), (0, 2.2, 0.2 * span - length)).repeat_in_row(
                3, z=0.32 * span
            ),
            GLASS,
        )
        prop.add_part(
            "band",
            make_box((2.62, 0.22, span), (0, 1.5, span / 2 + 0.1 - length)),
            prop.choose_material("a stripe", "blue", "red", "gold"),
        )
        if style == "bullet":
            prop.add_part(
                "cab",
                make_sphere((0.85, 0.45, 0.3 * length), axis="z")
                .rotate(x=19)
                .move(0, 2.55, 0.52 * length),
                GLASS,
            )
        else:
            prop.add_part(
                "roof", make_box((2.3, 0.35, 2 * length + 0.5), (0, 3.1, 0.25), bevel=True), roof
            )
        return
    cab = 1.1 - length
    prop.add_part("cab", make_box((2.3, 2.4, 2.1), base=(0, 1.15, cab)), paint)
    prop.add_part(
        "roof",
        make_loft(
            [(z, 1.35, 0.18, 3.6) for z in (cab - 1.25, cab + 1.3)], axis="z", section="arch"
        ),
        roof,
    )
    prop.add_part(
        "window",
        [make_box((2.46, 0.8, 1.2), (0, 2.8, cab)), make_box((1.9, 0.45, 2.26), (0, 3.1, cab))],
        GLASS,
    )
    prop.add_part(
        "body",
        make_cylinder(
            0.85, length - cab - 0.3, (0, 2, cab), axis="z", section="round" if steam else "square"
        ),
        paint,
        None if steam else "panels",
    )
    prop.add_part("headlight", make_cylinder(0.25, 0.3, (0, 2.15, length - 0.4), axis="z"), "glow")
    prop.add_part(
        "plough",
        make_loft(
            [(0.2, 1.15, 0.9, 0), (1.2, 0.9, 0.25, 0)],
            (0, 0, length),
            section="diamond" if style == "western" else "triangle",
        ),
        wheels,
        "planks",
    )
    if steam:
        flare = 0.65 if style == "western" else 0.38
        prop.add_part(
            "funnel",
            make_lathe(
                [(0.28, 0), (0.26, 0.6), (flare, 1.25), (0.8 * flare, 1.5)], (0, 2.7, length - 1.1)
            ),
            prop.choose_material("a chimney|a funnel", "black"),
        )
        prop.add_part("dome", make_dome(0.38, 0.7, (0, 2.7, 0.3)), "brass")
        prop.add_part(
            "band",
            make_cylinder(0.92, 0.15, (0, 2, cab + 1.6), axis="z").repeat_in_row(
                3, z=(length - cab - 2.3) / 2
            ),
            "brass",
        )
        prop.add_part(
            "rod",
            make_box((0.12, 0.14, 2 * length - 2.1), (1.15, 0.5, -0.1)).mirror_pair(),
            "steel",
        )
    else:
        prop.add_part(
            "band",
            make_box((1.86, 0.25, length - cab - 0.2), (0, 1.6, (length + cab) / 2 - 0.1)),
            "yellow",
        )
        prop.add_part("funnel", make_cylinder(0.4, 0.3, (0, 2.75, 0.4 * length)), "iron")
