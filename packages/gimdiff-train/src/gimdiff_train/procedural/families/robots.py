"""Robots, turrets and ray guns."""

import numpy as np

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

HULLS = ("hull", "white", "gunmetal metal", "ash grey")
GLOWS = ("cyan glow", "cyan glow", "lime glow", "orange glow", "any glow")
DARK = "charcoal metal"


@register_category(
    "robot|droid|bot|automaton|android",
    "body head eye*4 arm*4 hand*4 leg*6 foot*6 track|wheel*2 neck panel antenna",
    conditions="rusty dirty mossy",
    weight=3,
)
def build_robot(prop: Prop) -> None:
    style = prop.choose_style(
        {"spider": "=spider robot|=walker robot"},
        retro="retro|boxy|humanoid",
        round="cute|rounded|friendly",
        tracked="on tracks|with treads",
        mech="=mech|=battle robot|=combat robot|armoured",
    )
    body, glow = (
        prop.choose_main_material(*HULLS, "yellow", "any paint"),
        prop.choose_material("eyes", *GLOWS[:2], "red glow", "glow"),
    )
    x, torso, hip = (
        prop.sample_uniform(0.22, 0.4) * (1.4 if style == "mech" else 1),
        prop.sample_uniform(0.45, 0.75),
        prop.sample_uniform(0.38, 0.85)
        * {"mech": 1.4, "tracked": 0.5, "round": 0.6, "spider": 0.55}.get(style, 1),
    )
    rounded, limbs = (
        style in ("round", "spider"),
        prop.choose_material("limbs|arms and legs", DARK, body),
    )
    top = hip + torso
    prop.add_part(
        "body",
        make_sphere((1.15 * x, 0.58 * torso, x), (0, hip + torso / 2, 0))
        if rounded
        else make_box(
            (1.7 * x, torso, 1.4 * x),
            base=(0, hip, 0),
            taper=1.35 if style == "mech" else 1.1,
            bevel=style == "mech",
        ),
        body,
    )
    if style == "tracked":
        prop.add_part(
            "track",
            make_box((0.2, hip + 0.08, 0.8), base=(x, 0, 0), axis="z", bevel=True).mirror_pair(),
            "rubber",
            "ribs",
        )
    elif style == "spider":
        count = prop.sample_count("legs", [4, 6], rare=[3])
        prop.add_part(
            "leg",
            make_tube(
                [(0.6 * x, hip + 0.2, 0), (x + 0.3, hip + 0.42, 0), (x + 0.55, 0, 0)],
                [0.05, 0.075, 0.025],
                smooth=False,
            )
            .rotate(y=180 / count)
            .repeat_radially(count),
            limbs,
        )
    else:
        thickness = 0.13 if style == "mech" else 0.08
        prop.add_part(
            "leg",
            make_tube(
                [
                    (0.52 * x, 0.05, 0),
                    (0.52 * x, hip / 2, 0.12 * (style == "mech")),
                    (0.45 * x, hip + 0.15, 0),
                ],
                thickness,
                normal="x",
            ).mirror_pair(),
            limbs,
            "ribs",
        )
        prop.add_part(
            "foot",
            make_box(
                (2.7 * thickness, 0.14, 4.4 * thickness), base=(0.55 * x, 0, 0.05), bevel=True
            ).mirror_pair(),
            body,
        )
    size = prop.sample_uniform(0.17, 0.3) * {"round": 1.35, "mech": 0.8}.get(style, 1)
    level = top + (0.75 if style != "spider" else -0.1) * size + 0.05 * (not rounded)
    prop.add_part("neck", make_cylinder(0.08, 0.25, (0, top - 0.12, 0)), DARK)
    prop.add_part(
        "head",
        make_sphere((1.1 * size, 0.9 * size, size), (0, level, 0))
        if rounded
        else make_box((2.1 * size, 1.5 * size, 1.8 * size), (0, level, 0), bevel=style != "retro"),
        prop.choose_material("a head", body),
    )
    count = prop.sample_count("eyes", [1, 2, 2, 2], rare=[1, 3, 4])
    eye = size * (0.4 if count == 1 else 0.52 / count)
    for offset in np.linspace(-0.9, 0.9, 2 * count + 1)[1::2]:
        prop.add_part(
            "eye",
            make_sphere(
                eye,
                (offset * size, level + 0.15 * size, size * (0.88 - 0.35 * offset**2 * rounded)),
                axis="z",
            ),
            glow,
        )
    if style != "spider":
        prop.add_part(
            "panel",
            make_box(
                (0.85 * x, 0.35 * torso, 0.14),
                (0, hip + 0.55 * torso, (0.87 if rounded else 0.7) * x + 0.03 * (style == "mech")),
            ),
            prop.choose_material("a chest panel", DARK, glow),
        )
        for index in range(prop.sample_count("arms", [2], rare=[2, 2, 4]) // 2):
            y, out = top - 0.13 - 0.24 * index, x + 0.2 + 0.1 * (1 - index)
            prop.add_part(
                "arm",
                make_tube(
                    [(0.7 * x, y, 0), (out - 0.05, y - 0.08, 0), (out, y - 0.3, 0.14)],
                    0.11 if style == "mech" else 0.06,
                ).mirror_pair(),
                limbs,
                "ribs",
            )
            hand = (
                make_cylinder(0.12, 0.5, (out, y - 0.32, 0), axis="z")
                if style == "mech"
                else make_arc(0.075, 0.035, (out, y - 0.38, 0.15), start=-50, end=230, flatten=1.5)
            )
            prop.add_part("hand", hand.mirror_pair(), body)
    if prop.sample_option("an antenna"):
        prop.add_part(
            "antenna",
            make_lathe(
                [(0.018, 0), (0.018, 0.24), (0.05, 0.28), (0.015, 0.33)],
                (0, level + 0.65 * size, 0),
            ),
            "red",
        )


@register_category(
    "turret|gun turret|sentry gun|defence turret|defense turret|auto turret",
    "base leg*3 column head barrel*6 pod*2 missile*8 sensor shield",
    conditions="rusty dirty",
    weight=2,
)
def build_turret(prop: Prop) -> None:
    body, glow = (
        prop.choose_main_material(*HULLS, "army green"),
        prop.choose_material("a sensor|lights", "red glow", *GLOWS[:2]),
    )
    style = prop.choose_style(
        box="=machine gun turret|boxy",
        dome="domed|=laser turret|sci-fi",
        missile="=missile turret|=missile launcher|=rocket turret",
    )
    radius, y, length = (
        prop.sample_uniform(0.3, 0.55),
        prop.sample_uniform(0.8, 1.5),
        prop.sample_uniform(0.85, 1.7),
    )
    if (
        prop.choose_style(tripod="on a tripod", pedestal="on a pedestal|on a round base")
        == "tripod"
    ):
        prop.add_part(
            "leg",
            make_rod((0, 0.55 * y, 0), (0, 0.03, 0.75), 0.07, section="square").repeat_radially(3),
            DARK,
        )
        prop.add_part("column", make_cylinder(0.14, 0.6 * y, (0, 0.4 * y, 0)), DARK)
    else:
        prop.add_part(
            "base", make_lathe([(0.65, 0), (0.65, 0.12), (0.42, 0.35)], section="octagon"), body
        )
        prop.add_part("column", make_cylinder(0.24, y - 0.1, (0, 0.1, 0)), DARK, "ribs")
    prop.add_part(
        "head",
        make_sphere(1.1 * radius, (0, y, 0), axis="z")
        if style == "dome"
        else make_box((1.8 * radius, 1.3 * radius, 2.2 * radius), (0, y, 0), axis="z", taper=0.8),
        body,
    )
    prop.add_part("sensor", make_sphere(0.09, (0, y + 0.55 * radius, 0.92 * radius)), glow)
    if style == "missile":
        prop.add_part(
            "pod",
            make_box((0.42, 0.46, 0.9), (0.75 * radius + 0.2, y + 0.1, 0), axis="z").mirror_pair(),
            body,
        )
        missiles = prop.choose_material("missiles", "red")
        for dx, dy in (0.1, 0), (0.3, 0), (0.1, 0.2), (0.3, 0.2):
            prop.add_part(
                "missile",
                make_dome(0.08, 0.25, (0.75 * radius + dx, y + dy, 0.42), axis="z").mirror_pair(),
                missiles,
            )
    else:
        count = prop.sample_count("barrels|guns", [1, 2, 2], rare=[3, 4, 6])
        size = 0.08 if count < 3 else 0.045
        barrel = make_lathe(
            [
                (1.3 * size, 0),
                (1.3 * size, 0.55 * length),
                (0.8 * size, 0.56 * length),
                (0.8 * size, 0.88 * length),
                (1.2 * size, 0.88 * length),
                (1.2 * size, length),
            ],
            (0.14 * (count > 1), y - 0.03, 0),
            axis="z",
        )
        prop.add_part(
            "barrel",
            barrel.repeat_radially(count, "z", (0, y - 0.03, 0)),
            prop.choose_material("barrels|guns", DARK, "steel"),
        )
        prop.add_part(
            "pod",
            make_cylinder(0.5 * radius, 0.2, (0.75 * radius, y, 0), axis="x").mirror_pair(),
            DARK,
        )
    prop.transform_parts(
        lambda shape: shape.rotate(x=-10, about=(0, y, 0)).rotate(y=90),
        "head",
        "sensor",
        "pod",
        "missile",
        "barrel",
    )


@register_category(
    "ray gun|raygun|blaster|laser gun|laser pistol|plasma gun|sci-fi gun|phaser",
    "body barrel muzzle grip guard trigger ring*5 fin scope cell stock",
    conditions="rusty dirty",
    stretch=False,
    stands=False,
    weight=2,
)
def build_ray_gun(prop: Prop) -> None:
    body, glow = (
        prop.choose_main_material("red", "silver", "white", "gunmetal metal"),
        prop.choose_material("rings|coils", *GLOWS),
    )
    style = prop.choose_style(
        retro="retro|1950s|bulbous",
        angular="futuristic|angular",
        rifle="=laser rifle|=plasma rifle|=sci-fi rifle|with a stock",
    )
    radius, length, y = (
        prop.sample_uniform(0.03, 0.056),
        prop.sample_uniform(0.08, 0.2) * (2 if style == "rifle" else 1),
        0.135,
    )
    front = 0.2 if style == "rifle" else 0.11
    stations = [
        (-0.06, 0.3),
        (-0.02, 1),
        (0.5 * front, 1.05),
        (front, 0.45 if style == "retro" else 0.8),
    ]
    prop.add_part(
        "body",
        make_loft(
            [(x, r * radius * (1 if style == "retro" else 0.65), r * radius) for x, r in stations],
            (0, y, 0),
            axis="x",
            smooth=style == "retro",
            section="round" if style == "retro" else "octagon",
        ),
        body,
    )
    prop.add_part(
        "barrel",
        make_cylinder(0.014, length + 0.02, (front - 0.02, y, 0), axis="x"),
        prop.choose_material("a barrel", "steel", DARK),
    )
    prop.add_part(
        "muzzle",
        make_sphere(0.02, (front + length, y, 0))
        if style == "retro"
        else make_cylinder(
            0.022, 0.035, (front + length - 0.02, y, 0), axis="x", section="octagon"
        ),
        glow if style == "retro" else body,
    )
    count = prop.sample_count("rings|coils", [2, 3], rare=[1, 4, 5])
    for t in np.linspace(0, 0.85, count + 2)[1:-1]:
        prop.add_part(
            "ring",
            make_cylinder(
                0.04 - 0.02 * t if style == "retro" else 0.024,
                0.01,
                (front + t * length, y, 0),
                axis="x",
            ),
            glow,
        )
    prop.add_part(
        "grip",
        make_rod((-0.03, 0.005, 0), (0.005, y - 0.01, 0), (0.022, 0.015), section="rounded"),
        prop.choose_material("a grip|a handle", "black", "walnut"),
    )
    prop.add_part(
        "guard", make_arc(0.032, 0.005, (0.032, y - radius - 0.003, 0), start=180, end=390), DARK
    )
    prop.add_part("trigger", make_box((0.008, 0.04, 0.008), (0.032, y - radius, 0)), DARK)
    prop.add_part(
        "cell",
        make_box((0.05, 0.014, radius * (2.2 if style == "retro" else 1.4) + 0.008), (0.03, y, 0)),
        glow,
    )
    if style == "retro":
        prop.add_part(
            "fin",
            make_extrusion(
                [(0.07, 0), (-0.05, radius + 0.035), (-0.03, 0)], 0.008, (0, y + 0.01, 0)
            ),
            "gold",
        )
    elif prop.sample_option("a scope|a sight"):
        prop.add_part(
            "scope", make_cylinder(0.014, 0.1, (0, y + radius + 0.008, 0), axis="x"), DARK
        )
    if style == "rifle":
        prop.add_part(
            "stock",
            make_extrusion(
                [(-0.03, 0.02), (-0.2, 0.02), (-0.2, -0.07), (-0.03, -0.02)], 0.03, (0, y, 0)
            ),
            body,
        )
        prop.transform_parts(lambda shape: shape.scale(1.3, 1.3, 1.3))
