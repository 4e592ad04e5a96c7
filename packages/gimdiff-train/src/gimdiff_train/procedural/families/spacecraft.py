"""Rockets, spaceships, saucers, satellites and drones."""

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
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section

HULLS = ("white", "hull", "ash grey", "gunmetal")
GLOWS = ("cyan glow", "cyan glow", "orange glow", "any glow")


@register_category(
    "rocket|space rocket|rocket ship|rocketship|launch vehicle",
    "body nose fin*6 nozzle window*3 frame*3 band*2 booster*4",
    conditions="rusty dirty",
    weight=3,
)
def build_rocket(prop: Prop) -> None:
    body, accent = (
        prop.choose_main_material("white", "white", "steel"),
        prop.choose_material("fins", "red", "red", "blue", "orange"),
    )
    style = prop.choose_style(
        {"missile": "=missile|=guided missile"},
        retro="retro|cartoon|with a rounded body",
        staged="multi-stage|NASA|=moon rocket",
        boosters="with boosters|with side boosters",
    )
    radius, height = (
        prop.sample_uniform(0.75, 1.5) * {"retro": 1.45, "missile": 0.6}.get(style, 1),
        prop.sample_uniform(6.2, 11),
    )
    radii = {"retro": [0.6, 0.92, 1, 0.95, 0.72], "staged": [1, 1, 1, 0.68, 0.68]}.get(
        style, [1.0] * 5
    )
    levels = np.linspace(0.8, height, 5)
    prop.add_part(
        "body",
        make_lathe(
            [(r * radius, y) for r, y in zip(radii, levels, strict=True)], smooth=style == "retro"
        ),
        body,
    )
    top = radii[-1] * radius + 0.06
    prop.add_part(
        "nose",
        make_lathe([(top, -0.15), (0.65 * top, 1.1), (0.04, 2.2)], (0, height, 0), smooth=True),
        prop.choose_material("a nose|a nose cone|a tip", accent),
    )
    prop.add_part(
        "nozzle", make_cylinder(0.6 * radius, 0.8, (0, 0.2, 0), end_radius=0.35 * radius), "iron"
    )
    span = radius + prop.sample_uniform(0.7, 2)
    fin = make_extrusion([(0.5 * radius, 1), (span, 0), (span, 1.5), (0.75 * radius, 3.3)], 0.18)
    count = prop.sample_count(
        "fins",
        [4] if style == "boosters" else [3, 4],
        rare=[4, 6] if style == "boosters" else [5, 6],
    )
    prop.add_part("fin", fin.rotate(y=45).repeat_radially(count), accent)
    if style == "boosters":
        prop.add_part(
            "booster",
            make_lathe(
                [
                    (0.45, 0.15),
                    (0.3, 0.7),
                    (0.52, 0.7),
                    (0.52, 0.55 * height),
                    (0.04, 0.55 * height + 1.1),
                ],
                (radius + 0.4, 0, 0),
            ).mirror_pair(),
            body,
        )
    if style != "retro":
        prop.add_part(
            "band",
            [
                make_cylinder(
                    radii[index] * radius + 0.1, 0.4, (0, levels[index] - 0.4 * (index == 2), 0)
                )
                for index in (2, 3)
            ],
            accent,
        )
    if style in ("retro", "boosters"):
        for index in range(prop.sample_count("windows|portholes", [1, 2], rare=[0, 3])):
            base = (0, 0.68 * height - 1.35 * index, 0.6 * radius)
            prop.add_part("frame", make_cylinder(0.55, 0.4 * radius + 0.12, base, axis="z"), accent)
            prop.add_part(
                "window", make_cylinder(0.4, 0.4 * radius + 0.24, base, axis="z"), "sky blue glass"
            )


@register_category(
    "spaceship|starship|spacecraft|space ship|space vessel|star cruiser",
    "hull cockpit wing*4 fin*2 engine*4 exhaust*4 cannon*4 pod*4 stripe",
    conditions="rusty dirty",
    stretch=False,
    stands=False,
    weight=3,
)
def build_spaceship(prop: Prop) -> None:
    hull, accent, glow = (
        prop.choose_main_material(*HULLS, labels="a hull"),
        prop.choose_material("fins|a tail", "red", "blue", "orange", "gunmetal"),
        prop.choose_material("engines|thrusters", *GLOWS),
    )
    style = prop.choose_style(
        fighter="=starfighter|=space fighter|sleek",
        cross="with X-shaped wings|with four wings|=interceptor",
        shuttle="=space shuttle|=shuttle|with delta wings",
        ring="with a ring-shaped wing|with a warp ring",
        nacelles="with nacelles|with twin engine pods",
        freighter="=space freighter|=cargo spaceship|bulky",
    )
    wings = prop.choose_material("wings" if style != "freighter" else "pods", hull)
    length, span = prop.sample_uniform(3.8, 6.8), prop.sample_uniform(2.8, 6)
    x, y, nose = {"shuttle": (1.2, 1.1, 0.85), "freighter": (1.4, 1.2, 0.9)}.get(
        style, (1, 0.7, 0.55)
    )
    girth = prop.sample_uniform(0.9, 1.4)
    x, y = girth * x, girth * y
    stations = [
        (-1, 0.8),
        (-0.7, 1),
        (0.1, 1),
        (0.6, nose),
        (1, 0.55 if style == "freighter" else 0.14),
    ]
    prop.add_part(
        "hull",
        make_loft(
            [(z * length, r * x, r * y) for z, r in stations],
            axis="z",
            section="round" if style == "shuttle" else "octagon",
        ),
        hull,
    )
    prop.add_part(
        "cockpit",
        make_sphere(
            (0.6 * x, 0.55, 1.5), (0, 0.7 * y, (0.55 if nose > 0.8 else 0.2) * length), axis="z"
        ),
        prop.choose_material("a cockpit|a canopy", "navy glass", "cyan glass", "amber glass"),
    )
    if style == "freighter":
        prop.add_part(
            "pod",
            [
                shape.move(z=-0.15 * length)
                for shape in make_box(
                    (1.5 * girth, 1.7 * girth, 0.5 * length),
                    (x + 0.55, 0, 0.28 * length),
                    bevel=True,
                ).mirror_corners()
            ],
            wings,
        )
    elif style == "ring":
        radius, z = 0.4 * span + 1.4, -0.45 * length
        ring = make_arc(radius, 0.18, (0, 0, z), flatten=5.5, section="square")
        spoke = make_box((0.24, radius, 1.4), base=(0, 0, z))
        prop.add_part("wing", [*spoke.repeat_radially(3, "z"), ring], wings)
    elif style == "nacelles":
        tip_centre = (0.5 * span + 1.2, 0.3 * span, -0.5 * length)
        pylon = make_rod((0, 0, -0.3 * length), tip_centre, (0.9, 0.18), section="rounded")
        nacelle = make_lathe(
            [
                (0.4, -0.6 * length),
                (0.7, -0.35 * length),
                (0.7, 0.5 * length),
                (0.25, 0.7 * length),
            ],
            tip_centre,
            axis="z",
        )
        prop.add_part("wing", pylon.mirror_pair(), wings)
        prop.add_part("pod", nacelle.mirror_pair(), accent)
    else:
        lead, tip = {"shuttle": (0.4, -0.8), "cross": (-0.2, -0.45)}.get(
            style, (0.1, prop.sample_uniform(-0.8, -0.2))
        )
        wing = make_extrusion(
            [
                (0, lead * length),
                (span, tip * length),
                (span, tip * length - 1.1),
                (0, -0.9 * length),
            ],
            0.24,
            axis="y",
        )
        cannon = make_lathe(
            [(0.2, -1.2), (0.2, 0.5), (0.1, 0.6), (0.1, 2.4)], (span, 0, tip * length), axis="z"
        )
        spread = prop.sample_uniform(14, 32)
        armed = style != "shuttle" and prop.sample_option("cannons|guns|lasers", 0.7)
        for angle in [spread, -spread] if style == "cross" else [-6]:
            prop.add_part("wing", wing.rotate(z=angle).mirror_pair(), wings)
            if armed:
                prop.add_part("cannon", cannon.rotate(z=angle).mirror_pair(), accent)
    if style != "cross":
        fin = make_extrusion(
            [
                (-0.35 * length, 0),
                (-0.9 * length, y + 1.6),
                (-1.05 * length, y + 1.6),
                (-0.9 * length, 0),
            ],
            0.2,
            axis="x",
        )
        prop.add_part("fin", fin.rotate(z=-22).mirror_pair() if style == "fighter" else fin, accent)
    count = prop.sample_count("engines|thrusters", [2, 2, 3], rare=[1, 4])
    base = (-0.58 * (count - 1) * (2 if count == 2 else 1) * 0.85, 0.25, -length)
    step = -2 * base[0] / max(count - 1, 1)
    prop.add_part(
        "engine",
        make_lathe([(0.5, -0.7), (0.62, 0), (0.6, 2), (0.35, 2.6)], base, axis="z").repeat_in_row(
            count, x=step
        ),
        "gunmetal metal",
    )
    prop.add_part(
        "exhaust",
        make_dome(0.44, -0.8, base, axis="z").move(z=-0.55).repeat_in_row(count, x=step),
        glow,
    )
    bottom = min(part.shape.low[1] for part in prop.parts.values())
    prop.transform_parts(lambda shape: shape.move(y=-bottom).rotate(y=90))


@register_category(
    "flying saucer|UFO|alien ship|alien spacecraft|alien saucer",
    "hull dome rim light*12 leg*6 foot*6 emitter antenna",
    conditions="rusty dirty",
    stretch=False,
    weight=2,
)
def build_flying_saucer(prop: Prop) -> None:
    hull, glow = (
        prop.choose_main_material("silver", "steel", "hull", "gunmetal metal"),
        prop.choose_material("lights", "glow", "lime glow", "cyan glow"),
    )
    radius, rise, cabin = (
        prop.sample_uniform(2.4, 4.4),
        prop.sample_uniform(0.5, 1.3),
        prop.sample_uniform(0.26, 0.56),
    )
    style = prop.choose_style(
        lens="classic|disc-shaped", bell="bell-shaped|retro", ring="with an outer ring"
    )
    rise *= 1.8 if style == "bell" else 1
    y = 1.8 if prop.sample_option("landing legs|landing gear", 0.55) else 0.9
    prop.add_part(
        "hull",
        make_lathe(
            [
                (0.35 * radius, -0.7),
                (radius, -0.1),
                (radius, 0.1),
                (0.65 * radius, rise * (0.35 if style == "bell" else 0.7)),
                (cabin * radius + 0.15, rise),
            ],
            (0, y, 0),
        ),
        hull,
    )
    prop.add_part(
        "dome",
        make_dome(cabin * radius, cabin * radius * 0.9, (0, y + rise - 0.1, 0)),
        prop.choose_material("a dome|a cockpit", "cyan glass", "lime glass", "glass"),
    )
    prop.add_part("emitter", make_cylinder(0.3 * radius, 0.4, (0, y - 0.9, 0)), glow)
    prop.add_part(
        "light",
        make_sphere(
            0.24, (0.82 * radius, y + 0.08 + rise * (0.16 if style == "bell" else 0.33), 0)
        ).repeat_radially(prop.sample_count("lights", [6, 8], rare=[4, 10, 12])),
        glow,
    )
    if style == "ring":
        prop.add_part(
            "rim",
            make_arc(radius + 0.1, 0.28, (0, y, 0), normal="y"),
            prop.choose_material("a ring", "red", "gunmetal", glow),
        )
    if y > 1:
        count = prop.sample_count("legs", [3, 4], rare=[5, 6])
        prop.add_part(
            "leg",
            make_rod((0.7 * radius, 0.08, 0), (0.45 * radius, y - 0.3, 0), 0.11).repeat_radially(
                count
            ),
            "iron",
        )
        prop.add_part(
            "foot", make_dome(0.36, 0.22, (0.7 * radius, 0, 0)).repeat_radially(count), "iron"
        )
    if prop.sample_option("an antenna", 0.24):
        prop.add_part(
            "antenna",
            make_lathe(
                [(0.06, -0.2), (0.06, 0.7), (0.18, 0.85), (0.05, 1.02)],
                (0, y + rise + 0.8 * cabin * radius, 0),
            ),
            hull,
        )


@register_category(
    "satellite|space probe|orbiter|communications satellite|space satellite",
    "body boom*2 panel*8 dish feed antenna*4 band",
    stretch=False,
    stands=False,
    weight=2,
)
def build_satellite(prop: Prop) -> None:
    style = prop.choose_style(
        {"sputnik": "=Sputnik|spherical"},
        box="boxy|with a dish",
        drum="cylindrical|=space telescope",
        hexagon="hexagonal|with an antenna",
    )
    body, radius, half = (
        prop.choose_main_material("gold", "silver", "white"),
        prop.sample_uniform(0.4, 0.95),
        prop.sample_uniform(0.55, 1.7),
    )
    if style == "sputnik":
        prop.add_part("body", make_sphere(radius), body)
        prop.add_part("band", make_cylinder(radius + 0.03, 0.08, (0, 0, -0.04), axis="z"), "iron")
        prop.add_part(
            "antenna",
            make_rod((0.85 * radius, 0, 0.1), (1.4, 0, -2.4), 0.03).repeat_radially(4, "z"),
            "steel",
        )
    else:
        section: Section = "square" if style == "box" else "round" if style == "drum" else "hexagon"
        prop.add_part(
            "body",
            make_cylinder(radius, 2 * half, (0, 0, -half), axis="z", section=section),
            body,
            "panels",
        )
        prop.add_part(
            "band",
            make_cylinder(radius + 0.07, 0.3, (0, 0, -0.15), axis="z", section=section),
            "iron",
        )
        count, panels = (
            prop.sample_count("panels|solar panels", [2, 4], rare=[6, 8]),
            prop.choose_material("solar panels|panels", "cobalt glass", "blue metal"),
        )
        panel_depth = prop.sample_uniform(1, 2.6)
        width = prop.sample_uniform(1.6, 3.6) / (count // 2)
        prop.add_part(
            "boom",
            make_rod(
                (-radius - 0.5 - width * (count // 2 - 0.5), 0, 0),
                (radius + 0.5 + width * (count // 2 - 0.5), 0, 0),
                0.07,
            ),
            "steel",
        )
        for index in range(count // 2):
            prop.add_part(
                "panel",
                make_box((width - 0.12, 0.08, panel_depth), axis="x")
                .rotate(x=40)
                .move(x=radius + 0.4 + width * (index + 0.5))
                .mirror_pair(),
                panels,
                "checks",
            )
        prop.add_part(
            "dish",
            make_lathe(
                [(0.15, -0.1), (0.55, 0.15), (0.85, 0.5), (0.78, 0.5), (0.1, 0.12)]
                if style != "drum"
                else [
                    (0.8 * radius, -0.1),
                    (0.8 * radius, 0.8),
                    (0.65 * radius, 0.8),
                    (0.65 * radius, 0.2),
                    (0.1, 0.2),
                ],
                (0, 0, half),
                axis="z",
            ),
            prop.choose_material("a dish", "white"),
        )
        prop.add_part("feed", make_cylinder(0.06, 0.8, (0, 0, half), axis="z"), "iron")
        prop.add_part("antenna", make_cylinder(0.045, radius + 0.9, (0, 0, -0.5 * half)), "steel")
    bottom = min(part.shape.low[1] for part in prop.parts.values())
    prop.transform_parts(lambda shape: shape.move(y=-bottom))


@register_category(
    "drone|quadcopter|UAV|flying drone|multirotor",
    "body arm*8 rotor*8 motor|guard*8 leg*4 camera lens",
    conditions="dirty",
    stretch=False,
    weight=2,
)
def build_drone(prop: Prop) -> None:
    body = prop.choose_main_material("white plastic", "charcoal plastic", "hull", "orange plastic")
    style = prop.choose_style(
        camera="with a camera|consumer",
        ducted="with rotor guards|ducted",
        orb="spherical|sci-fi|=security drone|with a glowing eye",
    )
    count, rotors = (
        prop.sample_count("rotors|propellers", [2, 4] if style == "orb" else [4], rare=[3, 6, 8]),
        prop.choose_material("rotors|propellers", "black", "grey"),
    )
    radius, y = prop.sample_uniform(0.07, 0.1) * (1.35 if style == "orb" else 1), 0.17
    span, blade = (
        prop.sample_uniform(0.21, 0.27) * (1.2 if count > 4 else 1),
        0.085 if count > 4 else 0.115,
    )
    prop.add_part(
        "body",
        make_sphere(radius, (0, y, 0), axis="z")
        if style == "orb"
        else make_box((1.7 * radius, 0.08, 2.5 * radius), (0, y, 0), bevel=True),
        body,
    )
    parts = [
        ("arm", make_rod((0, y, 0), (span, y + 0.01, 0), 0.018, end_scale=0.7), body),
        (
            "rotor",
            make_sphere(
                (0.02, 0.008, blade), (span, y + 0.026 + 0.02 * (style == "camera"), 0), axis="z"
            ),
            rotors,
        ),
    ]
    if style == "camera":
        parts.append(("motor", make_cylinder(0.022, 0.06, (span, y - 0.015, 0)), body))
    else:
        parts.append(
            (
                "guard",
                make_arc(blade + 0.005, 0.01, (span, y + 0.02, 0), normal="y", flatten=2.2),
                body,
            )
        )
    for name, shape, finish in parts:
        prop.add_part(
            name, shape.rotate(y=180 / count * (count > 2)).repeat_radially(count), finish
        )
    prop.add_part(
        "leg", make_rod((0.1, 0, 0.1), (0.04, y, 0.04), 0.01).mirror_corners(), "charcoal"
    )
    centre, size = (
        ((0, y, 0.8 * radius), 0.5 * radius) if style == "orb" else ((0, y - 0.06, radius), 0.038)
    )
    prop.add_part("camera", make_sphere(size, centre, axis="z"), "black")
    prop.add_part(
        "lens",
        make_sphere(0.6 * size, centre, axis="z").move(z=0.65 * size),
        prop.choose_material("a lens|an eye", "red glow", "cyan glow"),
    )
