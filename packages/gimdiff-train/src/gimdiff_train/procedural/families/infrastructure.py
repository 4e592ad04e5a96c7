"""Pipes, containers, generators, dishes and solar panels."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_lathe,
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
    "pipe|pipeline|pipe section|industrial pipe|water pipe|piping",
    "pipe*3 flange*4 stem wheel spoke*2 bore*3",
    conditions="rusty dirty mossy",
    stands=False,
    weight=2,
)
def build_pipe(prop: Prop) -> None:
    body = prop.choose_main_material("steel", "iron", "copper", "red", "green")
    radius, half = prop.sample_uniform(0.08, 0.22), prop.sample_uniform(0.55, 1.05)
    style = prop.choose_style(
        {"stack": "a stack of {}s|a stack of three {}s"},
        straight="straight",
        elbow="bent|=elbow pipe|L-shaped|curved",
        tee="T-shaped|with a junction",
        loop="U-shaped|arched",
    )
    if style == "stack":
        pipe = make_lathe(
            [(radius, -half), (radius, half), (0.75 * radius, half), (0.75 * radius, -0.9 * half)],
            axis="z",
        )
        prop.add_part(
            "pipe",
            [*pipe.move(0.95 * radius, radius).mirror_pair(), pipe.move(y=2.6 * radius)],
            body,
        )
        return
    flanges, y = prop.choose_material("flanges|joints", body, "iron"), 1.4 * radius
    flange = make_cylinder(y, 0.1, (0, -0.08, 0))
    bore = make_cylinder(0.78 * radius, 0.06, (0, -0.02, 0))
    level = flange.rotate(z=-90).move(half, y)
    if style == "loop":
        prop.add_part(
            "pipe",
            make_tube(
                [
                    (-half, 0, 0),
                    (-half, 0.7 * half, 0),
                    (-0.65 * half, 1.1 * half, 0),
                    (0.65 * half, 1.1 * half, 0),
                    (half, 0.7 * half, 0),
                    (half, 0, 0),
                ],
                radius,
            ),
            body,
        )
        prop.add_part("flange", flange.move(half, 0.04).mirror_pair(), flanges)
        y = 1.14 * half
    elif style == "elbow":
        prop.add_part(
            "pipe",
            make_tube(
                [
                    (half, y, 0),
                    (-0.2 * half, y, 0),
                    (-0.62 * half, y + 0.18 * half, 0),
                    (-0.8 * half, y + 0.6 * half, 0),
                    (-0.8 * half, y + 1.4 * half, 0),
                ],
                radius,
            ),
            body,
        )
        prop.add_part("flange", [level, flange.move(-0.8 * half, y + 1.4 * half)], flanges)
        bores = [bore.rotate(z=-90).move(half, y), bore.move(-0.8 * half, y + 1.4 * half)]
        prop.add_part("bore", bores, "black")
    else:
        prop.add_part("pipe", make_cylinder(radius, 2 * half, (-half, y, 0), axis="x"), body)
        prop.add_part("flange", level.mirror_pair(), flanges)
        prop.add_part("bore", bore.rotate(z=-90).move(half, y).mirror_pair(), "black")
    if style == "tee":
        prop.add_part("pipe", make_cylinder(radius, half, (0, y, 0)), body)
        prop.add_part("flange", flange.move(y=y + half), flanges)
        prop.add_part("bore", bore.move(y=y + half), "black")
    elif prop.sample_option("a valve|a valve wheel", 0.45):
        top, valve = (
            (0.15 * half, y + radius + 0.18, 0),
            prop.choose_material("a valve|a valve wheel", "red"),
        )
        prop.add_part(
            "stem",
            make_cylinder(0.06, radius + 0.18, (0.15 * half, y, 0), end_radius=0.025),
            flanges,
        )
        prop.add_part("wheel", make_arc(0.17, 0.025, top, normal="y"), valve)
        prop.add_part(
            "spoke", make_box((0.34, 0.03, 0.03), top).repeat_radially(4, about=top)[:2], valve
        )


@register_category(
    "shipping container|cargo container|freight container|sea container|container",
    "body*3 post*4 rail*4 door*2 bar*4 label",
    conditions="rusty dirty",
    weight=2,
)
def build_shipping_container(prop: Prop) -> None:
    body = prop.choose_main_material("red metal", "blue metal", "orange metal", "green metal")
    style = prop.choose_style(
        standard="20-foot|standard", long="long|40-foot", short="10-foot|cube-shaped"
    )
    x, y, z = (
        1.2,
        prop.sample_uniform(2.3, 2.9),
        {"standard": 3.0, "long": 6.0, "short": 1.45}[style],
    )
    prop.add_part(
        "body",
        make_box(
            (2 * x, y - 0.1, 2 * z / 3 + 0.02), (0, y / 2, -2 * z / 3), axis="z"
        ).repeat_in_row(3, z=2 * z / 3),
        body,
        "ribs",
    )
    frame = prop.choose_material("a frame", body)
    prop.add_part(
        "post",
        make_box((0.24, y + 0.04, 0.24), base=(x - 0.02, 0, z - 0.02)).mirror_corners(),
        frame,
    )
    for level in 0.1, y - 0.1:
        prop.add_part(
            "rail", make_box((0.2, 0.2, 2 * z), (x - 0.02, level, 0), axis="z").mirror_pair(), frame
        )
    prop.add_part(
        "door",
        make_box((x - 0.18, y - 0.3, 0.16), (x / 2 - 0.05, y / 2, z)).mirror_pair(),
        prop.choose_material("doors", body),
    )
    prop.add_part(
        "bar",
        make_cylinder(0.04, y - 0.25, (-0.75, 0.12, z + 0.1)).repeat_in_row(4, x=0.5),
        "steel",
    )
    if prop.sample_option("a label|a logo", 0.4):
        prop.add_part("label", make_box((2 * x + 0.14, 0.55, 0.7 * z), (0, 0.62 * y, 0)), "white")


@register_category(
    "generator|power generator|power unit|power plant|power source",
    "base body core cap ring*5 pillar*6 frame*2 tank panel exhaust dial*2",
    conditions="rusty dirty",
    weight=2,
)
def build_generator(prop: Prop) -> None:
    style = prop.choose_style(
        reactor="=reactor|=reactor core|=fusion reactor|sci-fi",
        orb="=reactor|=energy core|=shield generator|with a glowing orb",
        turbine="industrial|=turbine generator|with coils",
        portable="portable|diesel|petrol",
    )
    body = prop.choose_main_material(*(("red", "yellow", "blue") if style == "portable" else HULLS))
    radius, height = prop.sample_uniform(0.5, 0.75), prop.sample_uniform(1.5, 2.2)
    if style == "portable":
        x = 0.55 * radius
        prop.add_part(
            "frame",
            make_tube(
                [
                    (-x, 0, 0.24),
                    (-x, 0.48, 0.24),
                    (0.06 - x, 0.55, 0.24),
                    (x - 0.06, 0.55, 0.24),
                    (x, 0.48, 0.24),
                    (x, 0, 0.24),
                ],
                0.02,
                smooth=False,
            ).mirror_pair("z"),
            "black",
        )
        prop.add_part("base", make_box((2 * x, 0.05, 0.5), (0, 0.06, 0)), "black")
        prop.add_part(
            "body", make_cylinder(0.17, 1.7 * x, (-0.85 * x, 0.24, 0), axis="x"), "steel", "ribs"
        )
        prop.add_part("tank", make_box((1.85 * x, 0.18, 0.46), (0, 0.47, 0), bevel=True), body)
        prop.add_part("cap", make_cylinder(0.045, 0.06, (0, 0.54, 0)), "black")
        prop.add_part("panel", make_box((x, 0.2, 0.14), (0.2 * x, 0.28, 0.18)), body)
        prop.add_part(
            "dial",
            make_cylinder(0.04, 0.04, (0, 0.28, 0.23), axis="z").repeat_in_row(2, x=0.42 * x),
            "white",
        )
        return
    glow = prop.choose_material("a core" if style != "turbine" else "rings|coils", *GLOWS)
    if style == "turbine":
        prop.add_part("base", make_box((height + 0.3, 0.3, 2 * radius), base=(0, 0, 0)), DARK)
        prop.add_part(
            "body",
            make_lathe(
                [
                    (0.4 * radius, -0.62 * height),
                    (radius, -0.45 * height),
                    (radius, 0.45 * height),
                    (0.4 * radius, 0.62 * height),
                ],
                (0, radius + 0.15, 0),
                axis="x",
            ),
            body,
        )
        count = prop.sample_count("rings|coils", [2, 3, 4], rare=[5])
        prop.add_part(
            "ring",
            [
                make_cylinder(radius + 0.06, 0.13, (x - 0.06, radius + 0.15, 0), axis="x")
                for x in np.linspace(-0.33, 0.33, count) * height
            ],
            glow,
        )
        prop.add_part(
            "exhaust", make_cylinder(0.12, radius + 0.4, (-0.42 * height, radius, 0)), DARK
        )
        return
    plinth = make_lathe(
        [(1.35 * radius, 0), (1.35 * radius, 0.2), (radius, 0.3), (0.7 * radius, 0.45)],
        section="octagon",
    )
    prop.add_part("base", plinth, body)
    count = prop.sample_count("pillars|supports", [3, 4], rare=[2, 5, 6])
    if style == "orb":
        prop.add_part("core", make_sphere(0.8 * radius, (0, 0.35 + 0.8 * radius, 0)), glow)
        prop.add_part(
            "pillar",
            make_tube(
                [
                    (radius, 0.15, 0),
                    (1.25 * radius, 0.4 + radius, 0),
                    (0.5 * radius, 0.5 + 2 * radius, 0),
                ],
                [0.13, 0.11, 0.04],
                section="square",
            ).repeat_radially(count),
            body,
        )
        prop.add_part(
            "ring", make_arc(0.85 * radius, 0.05, (0, 0.35 + 0.8 * radius, 0), normal="y"), DARK
        )
    else:
        prop.add_part("core", make_cylinder(0.55 * radius, height - 0.4, (0, 0.2, 0)), glow)
        prop.add_part("cap", plinth.mirror("y").move(y=height), body)
        prop.add_part(
            "pillar",
            make_box((0.16, height - 0.2, 0.16), base=(1.05 * radius, 0.1, 0)).repeat_radially(
                count
            ),
            DARK,
        )
        prop.add_part(
            "ring",
            make_cylinder(0.7 * radius, 0.08, (0, 0.38 * height, 0)).repeat_in_row(
                2, y=0.2 * height
            ),
            DARK,
        )


@register_category(
    "satellite dish|radar dish|dish antenna|parabolic antenna|radio telescope|radar",
    "base column leg*3 mount dish feed strut*3",
    conditions="rusty dirty snowy",
    stretch=False,
    weight=2,
)
def build_satellite_dish(prop: Prop) -> None:
    dish, stand = (
        prop.choose_main_material("white", "white", "ash grey", "steel", labels="a dish"),
        prop.choose_material("a base|a stand", "grey", DARK, "concrete"),
    )
    style = prop.choose_style(
        pole="on a pole|=TV dish", tripod="on a tripod|portable", tower="on a tower|on a pedestal"
    )
    radius, depth, tilt = (
        prop.sample_uniform(0.8, 1.15),
        prop.sample_uniform(0.18, 0.48),
        prop.sample_uniform(18, 58),
    )
    y = radius + prop.sample_uniform(0.05, 0.9)
    outer = [(t * radius, depth * t * t + 0.1) for t in (0.1, 0.45, 0.75, 1)]
    prop.add_part(
        "dish", make_lathe(outer + [(0.97 * r, z + 0.06) for r, z in outer[::-1]], axis="z"), dish
    )
    prop.add_part(
        "feed",
        make_cylinder(0.09, 0.22, (0, 0, 0.8 * radius), axis="z"),
        prop.choose_material("a receiver", "red", DARK),
    )
    prop.add_part(
        "strut",
        make_rod(
            (0, -0.88 * radius, 0.8 * depth + 0.12), (0, 0, 0.88 * radius), 0.025
        ).repeat_radially(1 if style == "pole" else 3, "z"),
        DARK,
    )
    prop.add_part("mount", make_box((0.36, 0.36, 0.36), (0, 0, -0.04), bevel=True), stand)
    prop.transform_parts(lambda shape: shape.rotate(x=-tilt).move(y=y))
    if style == "tripod":
        prop.add_part(
            "leg", make_rod((0, 0.6 * y, 0), (0, 0.02, 0.8), 0.045).repeat_radially(3), stand
        )
        prop.add_part("column", make_cylinder(0.07, 0.5 * y, (0, 0.5 * y, 0)), stand)
    else:
        prop.add_part(
            "base",
            make_cylinder(0.6, 0.25 if style == "tower" else 0.07, (0, 0, 0.1), section="square"),
            stand,
        )
        prop.add_part(
            "column",
            make_cylinder(
                0.42 if style == "tower" else 0.07, y, end_radius=0.14 if style == "tower" else 0.07
            ),
            stand,
        )
    factor = {"pole": 0.5, "tower": 3}.get(style, 1)
    prop.transform_parts(lambda shape: shape.scale(factor, factor, factor))


@register_category(
    "solar panel|solar array|photovoltaic panel|solar module|solar collector",
    "panel*4 cell*24 leg*4 base beam",
    conditions="dirty snowy",
    stretch=False,
)
def build_solar_panel(prop: Prop) -> None:
    cells, frame = (
        prop.choose_main_material("navy glass", "cobalt glass", labels="cells"),
        prop.choose_material("a frame|a stand", "steel", "white"),
    )
    count, x, z, tilt = (
        prop.sample_count("panels", [1, 2, 3], rare=[4]),
        prop.sample_uniform(0.4, 0.75),
        prop.sample_uniform(0.55, 1.05),
        prop.sample_uniform(20, 55),
    )
    pole = (
        prop.choose_style(rack="on a rack|ground-mounted", pole="on a pole|=solar tracker")
        == "pole"
    )
    y = z * np.sin(np.radians(tilt)) + (0.8 if pole else 0.25)
    for offset in (np.arange(count) - (count - 1) / 2) * (2 * x + 0.06):
        prop.add_part("panel", make_box((2 * x, 0.06, 2 * z), (offset, 0, 0)), frame)
        for cell in make_box(
            (x - 0.06, 0.06, 0.66 * z - 0.05), (offset - x / 2 + 0.01, 0.03, -0.65 * z)
        ).repeat_in_row(3, z=0.65 * z):
            prop.add_part("cell", cell.repeat_in_row(2, x=x - 0.02), cells)
    prop.add_part("beam", make_box((2 * x * count, 0.09, 0.12), (0, -0.05, 0)), frame)
    prop.transform_parts(lambda shape: shape.rotate(x=tilt).move(y=y))
    if pole:
        prop.add_part("leg", make_cylinder(0.07, y - 0.04), frame)
        prop.add_part("base", make_cylinder(0.35, 0.1), "concrete")
    else:
        for t in 0.7 * z, -0.7 * z:
            prop.add_part(
                "leg",
                make_box(
                    (0.07, y - t * np.sin(np.radians(tilt)) - 0.02, 0.07),
                    base=(x * count - 0.15, 0, t * np.cos(np.radians(tilt))),
                ).mirror_pair(),
                frame,
            )
