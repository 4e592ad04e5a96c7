"""Treasure, keys and padlocks."""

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
from gimdiff_train.procedural.shape import Shape, Vector

PRECIOUS = ("gold", "gold", "gold", "silver")
GEMS = ("ruby crystal", "emerald crystal", "sapphire crystal", "purple crystal", "crystal")


def build_star_outline(count: int, outer: float, inner: float) -> list[tuple[float, float]]:
    return [
        (radius * math.sin(math.pi * index / count), radius * math.cos(math.pi * index / count))
        for index, radius in enumerate([outer, inner] * count)
    ]


def build_brilliant(radius: float, base: Vector = (0, 0, 0)) -> Shape:
    return make_lathe(
        [
            (0.02 * radius, 0),
            (radius, radius),
            (radius, 1.08 * radius),
            (0.58 * radius, 1.45 * radius),
        ],
        base,
        section="octagon",
    )


@register_category(
    "coin|token|doubloon|game coin|treasure coin",
    "coin*16 emblem heap",
    conditions="dirty",
    stretch=False,
    stands=False,
    weight=3,
)
def build_coin(prop: Prop) -> None:
    main = prop.choose_main_material(*PRECIOUS, "gold", "copper")
    style = prop.choose_style(
        {
            "holed": "with a hole|Chinese",
            "stack": "a stack of {}s|stacked {}s",
            "stacks": "stacks of {}s|three stacks of {}s",
            "pile": "a pile of {}s|a heap of {}s|a hoard of {}s",
        },
        star="with a star|with a star emblem",
        octagon="octagonal|ancient",
        hexagon="hexagonal|six-sided",
        plain="round|plain",
    )
    half = prop.sample_uniform(0.045, 0.11)
    coin = make_lathe(
        [
            (0.38, -0.5 * half),
            (0.41, -half),
            (0.5, -half),
            (0.5, half),
            (0.41, half),
            (0.38, 0.5 * half),
        ],
        section="octagon" if style == "octagon" else "hexagon" if style == "hexagon" else "round",
    )
    if style in ("stack", "stacks"):
        columns = (
            [(0.0, 0.0, prop.rng.choice([5, 6, 8]))]
            if style == "stack"
            else [(-0.5, -0.2, 7), (0.5, -0.2, 5), (0, 0.65, 3)]
        )
        for x, z, count in columns:
            prop.add_part(
                "coin",
                [
                    coin.move(
                        x + 0.06 * math.sin(2.4 * index),
                        1.85 * half * index,
                        z + 0.06 * math.cos(2.4 * index),
                    )
                    for index in range(count)
                ],
                main,
            )
    elif style == "pile":
        prop.add_part(
            "heap",
            make_lathe([(2.2, 0), (1.5, 0.5), (0.7, 1.1), (0.05, 1.3)], smooth=True),
            main,
            "dots",
        )
        for count, radius, y, angle in (8, 1.85, 0.36, -25), (6, 1.1, 0.88, -30), (1, 0.0, 1.33, 8):
            prop.add_part("coin", coin.rotate(z=angle).move(radius, y).repeat_radially(count), main)
    else:
        prop.add_part(
            "coin",
            make_arc(0.32, 0.18, end=378, flatten=half / 0.18, section="square")
            if style == "holed"
            else coin.rotate(x=90),
            main,
        )
        if style != "holed":
            outline = (
                build_star_outline(5, 0.3, 0.14)
                if style == "star"
                else build_star_outline(2, 0.26, 0.17)
                if style in ("octagon", "hexagon")
                else [(0.05, 0.22), (0.05, -0.22), (-0.05, -0.22), (-0.05, 0.22)]
            )
            prop.add_part(
                "emblem",
                make_extrusion(outline, 2.1 * half),
                prop.choose_material("an emblem", main),
            )
    scale_and_ground(prop, 0.04)


@register_category("gem|gemstone|jewel|precious stone|cut gem", "gem", stands=False, weight=2)
def build_gem(prop: Prop) -> None:
    main = prop.choose_main_material(*GEMS)
    if not main.required and prop.rng.random() < 0.7:
        variety = main.material.words[0]
        names = {"crystal": "diamond", "purple": "amethyst gem"}
        prop.record_fact(f"={names.get(variety, variety)}", required=True)
    style = prop.choose_style(
        brilliant="brilliant-cut|faceted",
        step="rectangular|step-cut",
        pointed="pointed|octahedral",
        pear="teardrop|pear-cut",
        rupee="hexagonal|elongated",
    )
    height = prop.sample_uniform(0.85, 1.2)
    if style == "brilliant":
        shape = build_brilliant(0.55)
    elif style == "pointed":
        shape = make_lathe([(0.005, 0), (0.42, 0.55), (0.005, 1.1)], section="diamond")
    else:
        outline = {
            "step": [(0.22, 0.5), (0.38, 0.34), (0.38, -0.34), (0.22, -0.5)],
            "pear": [(0.02, 0.6), (0.3, 0.1), (0.37, -0.22), (0.17, -0.45)],
            "rupee": [(0.01, 0.58), (0.3, 0.27), (0.3, -0.27), (0.01, -0.58)],
        }[style]
        points = make_extrusion(
            outline + [(-x, y) for x, y in reversed(outline)], 0.36
        ).points.copy()
        points[..., :2] *= 1 - 2.4 * np.abs(points[..., 2:])
        shape = Shape(points)
    prop.add_part("gem", shape.scale(y=height), main)
    scale_and_ground(prop, 0.06)


@register_category(
    "key|door key|dungeon key|treasure key",
    "shaft bow*3 collar*2 tooth*4 gem",
    conditions="rusty dirty",
    stands=False,
    weight=2,
)
def build_key(prop: Prop) -> None:
    main = prop.choose_main_material("gold", "gold", "brass", "iron", "silver")
    style = prop.choose_style(
        ring="=skeleton key|old|antique",
        trefoil="ornate|fancy|with a clover-shaped bow",
        oval="with an oval bow|vintage",
        diamond="with a gem|jewelled|=boss key",
        modern="modern|=house key|flat",
    )
    radius, thickness = prop.sample_uniform(0.11, 0.27), prop.sample_uniform(0.03, 0.05)
    bow = prop.choose_material("a handle|a bow|a head", main)
    if style == "modern":
        prop.add_part(
            "shaft",
            make_loft([(0, 0.02, 0.02), (0.06, 0.06, 0.02), (0.66, 0.06, 0.02)], section="square"),
            main,
        )
        prop.add_part(
            "bow",
            make_arc(
                0.9 * radius,
                0.6 * radius,
                (0, 0.6 + 1.3 * radius, 0),
                end=380,
                flatten=0.3,
                section="square",
            ),
            bow,
        )
    else:
        prop.add_part("shaft", make_cylinder(thickness, 0.68), main)
        prop.add_part(
            "collar",
            make_sphere((1.8 * thickness, 0.025, 1.8 * thickness), (0, 0.55, 0)).repeat_in_row(
                2, y=0.07
            ),
            main,
        )
        centre = (0, 0.67 + radius, 0)
        if style == "trefoil":
            prop.add_part(
                "bow",
                make_arc(
                    0.6 * radius, 0.8 * thickness, (0, 0.66 + 1.5 * radius, 0)
                ).repeat_radially(3, "z", (0, 0.66 + 0.8 * radius, 0)),
                bow,
            )
        elif style == "oval":
            prop.add_part("bow", make_arc(radius, thickness, centre).scale(x=1.45), bow)
        elif style == "ring":
            prop.add_part("bow", make_arc(radius, thickness, centre), bow)
        else:
            prop.add_part(
                "bow",
                make_extrusion(
                    build_star_outline(2, 1.4 * radius, 1.3 * radius), 0.08, centre, bevel=0.15
                ),
                bow,
            )
            prop.add_part(
                "gem",
                make_sphere((0.6 * radius, 0.65 * radius, 0.09), centre, section="diamond"),
                prop.choose_material("a gem|a jewel", *GEMS),
            )
    count = prop.sample_count("teeth", [2, 3], rare=[1, 4])
    reach = 0.15 if style == "modern" else prop.sample_uniform(0.15, 0.28)
    for index in range(count):
        length = reach - 0.03 * (index % 2)
        prop.add_part(
            "tooth",
            make_box(
                (length, 0.06, 0.036),
                (length / 2, 0.08 + 0.095 * index, 0),
                axis="x",
                taper=0.5 if style == "modern" else 1,
            ),
            main,
        )
    scale_and_ground(prop, 0.06 if style == "modern" else 0.14)


@register_category(
    "padlock|lock|pad lock|security lock",
    "body shackle keyhole*2 plate|dial",
    conditions="rusty dirty",
    stands=False,
)
def build_padlock(prop: Prop) -> None:
    main = prop.choose_main_material("brass", "gold", "iron", "steel", labels="a body")
    style = prop.choose_style(
        square="square|modern",
        round="round",
        antique="antique|old|shield-shaped",
        combination="=combination lock|with a dial",
    )
    x, rise, half = (
        prop.sample_uniform(0.3, 0.5),
        prop.sample_uniform(0.05, 0.6),
        prop.sample_uniform(0.09, 0.21),
    )
    if style == "square":
        body = make_box((2 * x, 0.64, 2 * half), bevel=True)
    elif style == "antique":
        body = make_extrusion(
            [
                (0, 0.32),
                (x, 0.3),
                (x, -0.02),
                (0.6 * x, -0.3),
                (0, -0.45),
                (-0.6 * x, -0.3),
                (-x, -0.02),
                (-x, 0.3),
            ],
            2 * half,
            bevel=0.08,
        )
    else:
        body = make_lathe(
            [(x - 0.04, -half), (x, 0.04 - half), (x, half - 0.04), (x - 0.04, half)], axis="z"
        )
    prop.add_part("body", body, main)
    radius, is_open = 0.6 * x, prop.sample_flag("open|unlocked", 0.15)
    y = 0.33 + rise + 0.2 * is_open
    path = [
        (-radius, 0.1, 0),
        *(
            (-radius * math.cos(angle), y + radius * math.sin(angle), 0)
            for angle in np.linspace(0, math.pi, 9)
        ),
        (radius, 0.48 if is_open else 0.1, 0),
    ]
    prop.add_part(
        "shackle",
        make_tube(path, 0.06, smooth=False),
        prop.choose_material("a shackle", "steel", "silver"),
    )
    if style == "combination":
        prop.add_part(
            "dial",
            make_lathe(
                [(0.7 * x, 0), (0.65 * x, half + 0.04), (0.1, half + 0.04), (0.09, half + 0.12)],
                axis="z",
            ),
            prop.choose_material("a dial", "black"),
            "stripes",
        )
    else:
        prop.add_part(
            "keyhole",
            [
                make_cylinder(0.07, 0.05, (0, 0.04, half - 0.03), axis="z"),
                make_box((0.1, 0.18, 0.05), (0, -0.08, half - 0.005), taper=0.6),
            ],
            "black",
        )
    scale_and_ground(prop, 0.08)


@register_category(
    "ring|finger ring|magic ring|jewellery ring|jewelry ring",
    "band setting gem*3 prong*4",
    stretch=False,
    stands=False,
    weight=1.5,
)
def build_ring(prop: Prop) -> None:
    main = prop.choose_main_material(*PRECIOUS, labels="a band")
    style = prop.choose_style(
        solitaire="=diamond ring|=engagement ring|with a diamond",
        plain="plain|=wedding ring|=wedding band",
        signet="=signet ring|with a seal",
        cabochon="with a gem|with a gemstone|with a jewel",
        triple="with three gems|with three stones",
    )
    thickness, size = prop.sample_uniform(0.04, 0.075), prop.sample_uniform(0.14, 0.31)
    prop.add_part(
        "band",
        make_arc(0.4, thickness, start=90, end=452, flatten=prop.sample_uniform(1.2, 2.9)),
        main,
    )
    gem = prop.choose_material(
        "a gem|a stone|a jewel", *(("crystal",) if style == "solitaire" else GEMS)
    )
    if style == "solitaire":
        prop.add_part("gem", build_brilliant(size, (0, 0.42, 0)), gem)
        prop.add_part(
            "prong",
            make_rod((0.03, 0.42, 0), (size, 0.44 + 1.1 * size, 0), 0.025).repeat_radially(4),
            main,
        )
    elif style == "triple":
        prop.add_part(
            "gem",
            [
                build_brilliant(factor * size, (0, 0.38, 0)).rotate(z=angle)
                for factor, angle in ((0.8, 0), (0.6, 33), (0.6, -33))
            ],
            gem,
        )
    elif style != "plain":
        prop.add_part(
            "setting",
            make_lathe(
                [(0.6 * size, 0.36), (1.15 * size, 0.46), (1.15 * size, 0.52)], section="octagon"
            ),
            main,
        )
        prop.add_part(
            "gem",
            make_dome(0.9 * size, size, (0, 0.5, 0))
            if style == "cabochon"
            else make_cylinder(0.85 * size, 0.05, (0, 0.5, 0)),
            gem if style == "cabochon" else "obsidian",
        )
    scale_and_ground(prop, 0.025)


@register_category("ingot|bullion bar|metal bar|bullion", "ingot*6 stamp", conditions="rusty dirty")
def build_ingot(prop: Prop) -> None:
    main = prop.choose_main_material(*PRECIOUS, "iron", "copper")
    if not main.required and prop.rng.random() < 0.4:
        prop.record_fact(f"={main.material.words[0]} bar", required=True)
    style = prop.choose_style(
        {
            "three": "a stack of three {}s|three {}s",
            "six": "a stack of {}s|a pile of {}s|a pyramid of {}s",
            "crossed": "stacked {}s|a stack of four {}s",
        },
        tapered="tapered|single",
        flat="flat|minted",
        loaf="rounded|cast",
    )
    z = prop.sample_uniform(0.14, 0.3)
    height = z * prop.sample_uniform(0.8, 1.45)
    if style == "flat":
        z, height = 1.3 * z, 0.4 * height
    ingot = make_loft(
        [
            (0, 0.5, z),
            (0.88 * height, 0.5 - 0.25 * height, z - 0.22 * height),
            (height, 0.48 - 0.28 * height, z - 0.02 - 0.25 * height),
        ],
        section="rounded" if style == "loaf" else "square",
    )
    if style == "crossed":
        prop.add_part(
            "ingot",
            [
                *ingot.move(z=z + 0.02).mirror_pair("z"),
                *ingot.rotate(y=90).move(z + 0.02, height - 0.015).mirror_pair(),
            ],
            main,
        )
    else:
        rows = {"three": 2, "six": 3}.get(style, 1)
        for row in range(rows):
            prop.add_part(
                "ingot",
                ingot.move(0, row * (height - 0.015), row * z).repeat_in_row(rows - row, z=2 * z),
                main,
            )
        if rows == 1 and prop.sample_option("a stamp|a hallmark", 0.6):
            prop.add_part(
                "stamp", make_box((0.4, 0.04, 0.7 * z), (0, height - 0.003, 0)), main, "speckle"
            )
    scale_and_ground(prop, 0.25)
