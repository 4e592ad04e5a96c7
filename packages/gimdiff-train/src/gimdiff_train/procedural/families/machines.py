"""Consoles, pods, portals and energy cells."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section

HULLS = ("hull", "white", "gunmetal metal", "ash grey")
GLOWS = ("cyan glow", "cyan glow", "lime glow", "orange glow", "any glow")
DARK = "charcoal metal"


@register_category(
    "control console|control panel|console|computer terminal|terminal|command console|control desk",
    "base desk monitor*4 screen*4 button*8 lever knob vent",
    conditions="rusty dirty",
    weight=2,
)
def build_control_console(prop: Prop) -> None:
    body, glow = (
        prop.choose_main_material(*HULLS),
        prop.choose_material("screens|a screen", *GLOWS[:3]),
    )
    style = prop.choose_style(
        desk="sci-fi|with a sloped desk",
        pedestal="on a pedestal|freestanding|futuristic",
        cabinet="upright|retro|=mainframe",
    )
    count = prop.sample_count(
        "screens|monitors", [1, 2, 3] if style == "desk" else [1, 2], rare=[3, 4]
    )
    x, y, tall = (
        prop.sample_uniform(0.25, 0.33) * count + 0.12,
        prop.sample_uniform(0.75, 0.95),
        prop.sample_uniform(0.38, 0.55),
    )
    prop.add_part(
        "base",
        make_loft(
            [(0, 0.7 * x, 0.32), (0.1, 0.7 * x, 0.32), (0.16, 0.3 * x, 0.14), (y, 0.3 * x, 0.14)]
            if style == "pedestal"
            else [
                (0, x - 0.04, 0.3),
                (0.1, x - 0.04, 0.3),
                (0.16, x - 0.04, 0.25),
                (y, x - 0.04, 0.3),
            ],
            section="square",
        ),
        body,
    )
    prop.add_part(
        "desk",
        make_extrusion(
            [(-0.35, -0.08), (0.42, -0.08), (0.42, 0), (-0.35, 0.2)], 2 * x, (0, y, 0), axis="x"
        ),
        body,
    )
    prop.add_part(
        "vent",
        make_box((0.4 * x, 0.3, 0.08), (0, 0.5 * y, 0.14 if style == "pedestal" else 0.27)),
        DARK,
        "ribs",
    )
    step, depth = 2 * x / count, 0.3 if style == "cabinet" else 0.08
    height = tall + (0.45 if style == "cabinet" else 0.12)
    for offset in np.linspace(-x, x, 2 * count + 1)[1::2]:
        prop.add_part(
            "monitor",
            make_box((step - 0.03, height, depth), base=(offset, y + 0.1, -0.3 + depth / 2 - 0.04)),
            body if style == "cabinet" else DARK,
        )
        prop.add_part(
            "screen",
            make_box(
                (step - 0.13, tall - 0.08, 0.05),
                (offset, y + 0.08 + height - tall / 2, depth - 0.34),
            ),
            glow,
            "ribs",
        )
    for index in range(8):
        z = 0.3 - 0.17 * (index // 4)
        prop.add_part(
            "button",
            make_box(
                (0.22 * x, 0.07, 0.09), ((index % 4 * 0.36 - 0.72) * x, y + 0.26 * (0.42 - z), z)
            ),
            ["red glow", "glow", "lime glow"][index % 3],
        )
    if prop.sample_option("a lever|a joystick"):
        prop.add_part("lever", make_cylinder(0.018, 0.22, (0.75 * x, y, 0.2)), "steel")
        prop.add_part("knob", make_sphere(0.045, (0.75 * x, y + 0.24, 0.2)), "red")


@register_category(
    "cryo pod|stasis pod|cryopod|cryogenic chamber|sleep pod|hibernation pod|cryo chamber",
    "base body glass cap pillar*4 hose*2 panel screen light*2",
    conditions="rusty dirty snowy",
)
def build_cryo_pod(prop: Prop) -> None:
    body, glass = (
        prop.choose_main_material(*HULLS),
        prop.choose_material("glass|a window", "cyan glow", "cyan glass", "lime glow", "ice"),
    )
    style = prop.choose_style(
        tube="cylindrical|=cryo tube|=cloning tank|upright",
        bed="horizontal|lying flat",
        tilted="tilted|reclined|capsule-shaped",
    )
    radius, length = prop.sample_uniform(0.4, 0.72), prop.sample_uniform(2, 2.7)
    if style == "tube":
        end = make_lathe([(1.3 * radius, 0), (1.3 * radius, 0.25), (1.08 * radius, 0.42)])
        prop.add_part("base", end, body)
        prop.add_part("cap", end.mirror("y").move(y=length), body)
        prop.add_part("glass", make_cylinder(radius, length - 0.4, (0, 0.2, 0)), glass)
        prop.add_part(
            "pillar",
            make_box(
                (0.12, length - 0.2, 0.12), base=(0.8 * radius, 0.1, 0.8 * radius)
            ).mirror_corners(),
            body,
        )
    else:
        prop.add_part(
            "body", make_box((2 * radius, length, 0.65), base=(0, 0, 0), bevel=True), body
        )
        prop.add_part(
            "glass",
            make_sphere((0.78 * radius, 0.42 * length, 0.36), (0, 0.53 * length, 0.26)),
            glass,
        )
        prop.add_part(
            "light",
            make_box((0.08, 0.5 * length, 0.1), (radius, length / 2, 0.05)).mirror_pair(),
            "cyan glow",
        )
        angle = 90 if style == "bed" else prop.sample_uniform(18, 42)
        prop.transform_parts(
            lambda shape: (
                shape.move(y=-length / 2)
                .rotate(x=-angle)
                .move(y=0.65 if style == "bed" else 0.5 * length * np.cos(np.radians(angle)) + 0.25)
            )
        )
        prop.add_part(
            "base", make_box((1.9 * radius, 0.42, 0.7 * length), base=(0, 0, 0), taper=0.85), DARK
        )
    if style != "bed":
        prop.add_part(
            "hose",
            make_tube(
                [
                    (0.6 * radius, 0.45 * length, -0.1),
                    (0.7 * radius, 0.4 * length, -0.65),
                    (0.8 * radius, 0.2, -0.8),
                    (0.8 * radius, 0.06, -1.2),
                ],
                0.06,
                normal="x",
            ).mirror_pair(),
            "rubber",
            "ribs",
        )
    if prop.sample_option("a control panel|a screen", 0.6):
        prop.add_part("panel", make_box((0.36, 1, 0.2), base=(radius + 0.1, 0, 0.4)), body)
        prop.add_part("screen", make_box((0.26, 0.2, 0.06), (radius + 0.1, 0.83, 0.5)), "lime glow")


@register_category(
    "portal|teleporter|warp gate|dimensional gate|magic gateway",
    "base step frame*3 field block*9 light*9 pylon*4",
    conditions="mossy",
    weight=2,
)
def build_portal(prop: Prop) -> None:
    style = prop.choose_style(
        {"pad": "=teleport pad|=teleporter pad"},
        ring="=stargate|sci-fi|ring-shaped|round",
        stones="magic|fantasy|ancient|made of blocks",
        square="rectangular|=nether portal",
        oval="oval|arcane",
    )
    frame, glow = (
        prop.choose_main_material(
            *(HULLS if style in ("ring", "pad") else ("stone", "granite", "obsidian")),
            labels="a frame",
        ),
        prop.choose_material("a centre|a center|a vortex", "cyan glow", "purple glow", "any glow"),
    )
    radius, thickness = prop.sample_uniform(0.95, 1.8), prop.sample_uniform(0.14, 0.32)
    if style == "pad":
        prop.add_part(
            "base", make_cylinder(radius + 0.3, 0.3, end_radius=radius, section="octagon"), frame
        )
        prop.add_part("field", make_cylinder(0.75 * radius, 0.2, (0, 0.16, 0)), glow)
        prop.add_part(
            "pylon",
            make_tube(
                [(radius, 0.1, 0), (1.15 * radius, 1.1, 0), (0.8 * radius, 2.1, 0)],
                [0.18, 0.08],
                section="square",
            )
            .rotate(y=45)
            .repeat_radially(4),
            frame,
        )
        prop.add_part(
            "light", make_sphere(0.15, (0.8 * radius, 2.1, 0)).rotate(y=45).repeat_radially(4), glow
        )
        return
    centre = (0, radius + 0.35, 0)
    depth = radius * prop.sample_uniform(0.7, 2)
    if prop.sample_option("pylons|obelisks", 0.35):
        profile = [(0.3, 0), (0.18, 1.5 * radius), (0.02, 1.5 * radius + 0.35)]
        prop.add_part(
            "pylon",
            make_lathe(profile, (radius + 0.4, 0, depth / 2), section="square").mirror_pair(),
            frame,
        )
    prop.add_part("base", make_box((2 * radius + 0.4, 0.4, depth), base=(0, 0, 0)), frame)
    prop.add_part("step", make_box((1.5 * radius, 0.2, depth + 0.8), base=(0, 0, 0)), frame)
    if style == "square":
        height = radius * prop.sample_uniform(1.8, 3)
        prop.add_part(
            "frame",
            [
                *make_box((2 * thickness, height, 0.55), base=(0.8 * radius, 0.3, 0)).mirror_pair(),
                make_box((1.6 * radius + 3 * thickness, 2 * thickness, 0.7), (0, height + 0.3, 0)),
            ],
            frame,
        )
        prop.add_part(
            "field", make_box((1.6 * radius, height, 0.1), base=(0, 0.3, 0)), glow, "mottled"
        )
        return
    prop.add_part("field", make_sphere((radius, radius, 0.1), centre, axis="z"), glow, "spiral")
    if style == "stones":
        prop.add_part(
            "block",
            make_box((0.75 * radius, 2.3 * thickness, 0.6), centre, bevel=True)
            .move(y=radius)
            .repeat_radially(9, "z", centre),
            frame,
        )
    else:
        prop.add_part(
            "frame",
            make_arc(radius, thickness, centre, start=-90, end=272, section="octagon"),
            frame,
        )
    if style == "ring":
        prop.add_part(
            "block",
            make_box((0.36, 2.8 * thickness, 2.5 * thickness), centre)
            .move(y=radius)
            .repeat_radially(7, "z", centre),
            DARK,
        )
    prop.add_part(
        "light",
        make_sphere((0.09, 0.12, 0.38), centre, axis="z")
        .move(y=radius)
        .repeat_radially(9 if style == "stones" else 7, "z", centre),
        glow,
    )
    if style == "oval":
        width_scale = prop.sample_uniform(0.6, 0.9)
        prop.transform_parts(lambda shape: shape.scale(width_scale, 1.2, 1))


@register_category(
    "energy cell|power cell|fuel cell|plasma cell|energy canister|power core",
    "core cap*2 bar*6 ring*3 terminal*2 handle",
    conditions="rusty dirty",
)
def build_energy_cell(prop: Prop) -> None:
    glow, casing = (
        prop.choose_main_material(*GLOWS, labels="a core"),
        prop.choose_material("a casing|caps", *HULLS),
    )
    style = prop.choose_style(
        round="cylindrical", cube="cube-shaped|=energy cube", hexagon="hexagonal", orb="spherical"
    )
    section: Section = "square" if style == "cube" else "hexagon" if style == "hexagon" else "round"
    radius = prop.sample_uniform(0.05, 0.095)
    height = 2.6 * radius if style in ("cube", "orb") else prop.sample_uniform(0.22, 0.44)
    prop.add_part(
        "core",
        make_sphere(1.15 * radius, (0, height / 2, 0))
        if style == "orb"
        else make_cylinder(0.8 * radius, height - 0.02, (0, 0.01, 0), section=section),
        glow,
    )
    cap = make_lathe(
        [
            (0.85 * radius, 0),
            (1.1 * radius, 0.012),
            (1.1 * radius, 0.16 * height),
            (0.85 * radius, 0.2 * height),
        ],
        section=section,
    )
    prop.add_part("cap", [cap, cap.mirror("y").move(y=height)], casing)
    if style == "cube" or (style != "orb" and prop.sample_option("bars|a cage")):
        prop.add_part(
            "bar",
            make_box(
                (0.018, height - 0.03, 0.018),
                base=(0, 0.015, radius * (1.25 if style == "cube" else 0.88)),
            )
            .rotate(y=45)
            .repeat_radially(4),
            casing,
        )
    else:
        count = 1 if style == "orb" else prop.sample_count("rings|bands", [1, 2], rare=[3])
        prop.add_part(
            "ring",
            [
                make_cylinder(
                    radius * (1.22 if style == "orb" else 0.95),
                    0.016,
                    (0, y - 0.008, 0),
                    section=section,
                )
                for y in np.linspace(0.15, 0.85, count + 2)[1:-1] * height
            ],
            casing,
        )
    if prop.sample_option("a handle", 0.3):
        prop.add_part(
            "handle", make_arc(0.65 * radius, 0.009, (0, height - 0.005, 0), end=180), DARK
        )
    else:
        prop.add_part(
            "terminal", make_cylinder(0.35 * radius, 0.03, (0, height - 0.008, 0)), "copper"
        )


@register_category(
    "cargo pod|sci-fi crate|space crate|supply pod|futuristic crate|sci-fi container",
    "body lid corner*4 band*3 light*2 panel*2 handle*2",
    conditions="rusty dirty",
    weight=2,
)
def build_cargo_pod(prop: Prop) -> None:
    body, glow = (
        prop.choose_main_material(*HULLS, "orange", "yellow"),
        prop.choose_material("lights", *GLOWS),
    )
    trim = prop.choose_material("trim|a frame", DARK, "gunmetal")
    style = prop.choose_style(
        capsule="cylindrical|=drop pod|upright",
        cube="cube-shaped|with reinforced corners",
        case="long|with a lid",
        octagon="octagonal|horizontal",
    )
    half, aspect = prop.sample_uniform(0.4, 0.6), prop.sample_uniform(1.3, 2.3)
    if style == "capsule":
        height = 2 * half * aspect
        prop.add_part(
            "body",
            make_lathe(
                [
                    (0.75 * half, 0),
                    (half, 0.15 * height),
                    (half, 0.8 * height),
                    (0.55 * half, height),
                ],
                section="octagon",
            ),
            body,
        )
        prop.add_part(
            "corner",
            make_box((0.22, 0.75 * height, 0.12), base=(half, 0, 0))
            .rotate(y=45)
            .repeat_radially(4),
            trim,
        )
        prop.add_part(
            "band", make_cylinder(half + 0.04, 0.1, (0, 0.72 * height, 0), section="octagon"), trim
        )
        prop.add_part(
            "light",
            make_box((0.1, 0.35 * height, 2 * half + 0.06), (0, 0.45 * height, 0)).repeat_radially(
                4
            )[:2],
            glow,
        )
        return
    x = half * (1 if style == "cube" else aspect)
    y = half * (prop.sample_uniform(0.5, 0.85) if style == "case" else 1)
    section: Section = "octagon" if style == "octagon" else "square"
    prop.add_part(
        "body",
        make_loft(
            [
                (-x, 0.85 * half, 0.85 * y),
                (0.06 - x, half, y),
                (x - 0.06, half, y),
                (x, 0.85 * half, 0.85 * y),
            ],
            (0, y + 0.04, 0),
            axis="x",
            section=section,
        ),
        body,
    )
    if style == "cube":
        prop.add_part(
            "corner",
            make_box(
                (0.22, 2 * y + 0.1, 0.22), base=(x - 0.07, 0, half - 0.07), bevel=True
            ).mirror_corners(),
            trim,
        )
    else:
        prop.add_part(
            "band",
            make_loft(
                [(t, half + 0.04, y + 0.04) for t in (-0.07, 0.07)],
                (0.65 * x, y + 0.04, 0),
                axis="x",
                section=section,
            ).mirror_pair(),
            trim,
        )
    if style != "octagon":
        prop.add_part("lid", make_box((1.3 * x, 0.08, 1.4 * half), (0, 2 * y + 0.04, 0)), trim)
    prop.add_part(
        "panel",
        [
            make_box((0.8 * x, 0.7 * y, 2 * half + 0.05), (0, y + 0.04, 0)),
            make_box((2 * x + 0.05, 0.7 * y, 0.8 * half), (0, y + 0.04, 0)),
        ],
        trim,
    )
    prop.add_part(
        "light",
        [
            make_box((0.6 * x, 0.2 * y, 2 * half + 0.1), (0, y + 0.04, 0)),
            make_box((2 * x + 0.1, 0.2 * y, 0.6 * half), (0, y + 0.04, 0)),
        ],
        glow,
    )
