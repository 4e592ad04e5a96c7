"""Hats, boots and crowns."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_lathe,
    make_loft,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape


@register_category(
    "hat|headwear|brimmed hat",
    "crown brim band buckle|feather|pompom",
    conditions="dirty",
    weight=3,
)
def build_hat(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "santa": "=santa hat|=christmas hat",
            "cap": "=baseball cap|=cap",
            "pirate": "=pirate hat|=tricorn|=captain's hat",
            "sombrero": "=sombrero|=straw hat|=sun hat",
        },
        wizard="=wizard hat|=witch hat|=witch's hat|pointed|=wizard's hat",
        top="=top hat|=top hat|=magician's hat",
        cowboy="=cowboy hat|=stetson|western",
        bowler="=bowler hat|=derby hat|=bowler",
        fedora="=fedora|=trilby",
    )
    natural = {
        "wizard": ("purple fabric", "navy fabric", "black fabric"),
        "cowboy": ("leather", "tan leather"),
        "santa": ("red fabric",),
        "cap": ("any fabric",),
        "sombrero": ("straw",),
    }
    main = prop.choose_main_material(
        *natural.get(style, ("charcoal fabric", "black fabric", "brown fabric"))
    )
    height, width = prop.sample_uniform(0.78, 1.4), prop.sample_uniform(0.85, 1.3)
    if style in ("wizard", "santa"):
        bend = 1.6 if style == "santa" else prop.sample_uniform(0.1, 1.0)
        tip = (bend, (3.4 - bend) * height, 0)
        crown = make_tube(
            [
                (0, 0.08, 0),
                (0, 0.6, 0),
                (0.05, 1.5 * height, 0),
                (0.35 * bend, 2.2 * height, 0),
                tip,
            ],
            [1.02, 0.9, 0.6, 0.32, 0.05],
        ).flatten_below(0.04)
    elif style == "top":
        crown = make_lathe([(0.98, 0.05), (0.95, height), (1.12, 2 * height)], smooth=True)
    elif style in ("cowboy", "fedora"):
        crown = make_lathe(
            [(1, 0.05), (0.95, 0.6), (0.78, 1.15 * height), (0.6, 1.22 * height), (0.1, height)]
        )
    else:
        crown = make_dome(1, height * (2.1 if style == "sombrero" else 1.15), (0, 0.04, 0))
    prop.add_part("crown", crown, main)
    if style == "santa":
        prop.add_part("brim", make_arc(1, 0.28, (0, 0.28, 0), normal="y"), "snow")
        prop.add_part("pompom", make_sphere(0.33, tip), "snow")
    elif style == "cap":
        prop.add_part(
            "brim",
            make_cylinder(0.9, 0.08, (0, 0, 0.9)),
            prop.choose_material("a brim|a peak", main, "white"),
        )
        prop.add_part("pompom", make_sphere(0.11, (0, 1.15 * height + 0.04, 0)), main)
    else:
        radius = width * {
            "wizard": 2.1,
            "cowboy": 2.1,
            "sombrero": 2.6,
            "pirate": 1.8,
            "fedora": 1.7,
        }.get(style, 1.5)
        brim = make_lathe(
            [
                (0.3, 0),
                (0.55 * radius, 0),
                (0.8 * radius, 0),
                (radius, 0),
                (radius, 0.09),
                (0.8 * radius, 0.09),
                (0.55 * radius, 0.09),
                (0.3, 0.09),
            ]
        )
        points = brim.points.copy()
        x, z = points[..., 0] / radius, points[..., 2] / radius
        if style == "pirate":
            lift = np.maximum(np.hypot(x, z) - 0.55, 0) * (1.2 - np.cos(3 * np.arctan2(x, z)))
            points[..., ::2] *= 1 - 0.3 * lift[..., None]
            points[..., 1] += lift
        else:
            points[..., 1] += {"cowboy": 0.9, "bowler": 0.25, "top": 0.25}.get(
                style, 0
            ) * x**4 + 0.5 * (style == "sombrero") * (x * x + z * z) ** 3
        prop.add_part("brim", Shape(points), prop.choose_material("a brim", main))
        prop.add_part(
            "band",
            make_cylinder(1.07, 0.34, (0, 0.06, 0), end_radius=1.02),
            prop.choose_material(
                "a band|a ribbon|a hatband", "red fabric", "chocolate leather", "mustard fabric"
            ),
        )
        if style != "pirate" and prop.sample_option("a buckle", 0.35):
            prop.add_part(
                "buckle",
                make_box((0.42, 0.4, 0.16), (0, 0.27, 1.05)),
                prop.choose_material("a buckle", "gold", "silver"),
            )
        elif prop.sample_option("a feather", 0.2):
            prop.add_part(
                "feather",
                make_tube(
                    [(1, 0.2, 0.2), (1.2, 1, -0.2), (1.3, 1.6, -0.9)],
                    [0.06, 0.26, 0.03],
                    normal="x",
                    flatten=0.3,
                ),
                prop.choose_material("a feather", "red", "white"),
            )
    scale_and_ground(prop, 0.1)


@register_category(
    "boot|adventurer boot|walking boot",
    "foot*2 shaft*2 sole*2 heel*2 cuff*2 lace|buckle*8",
    conditions="dirty",
    weight=1.5,
)
def build_boot(prop: Prop) -> None:
    style = prop.choose_style(
        {"shoe": "=shoe|=sneaker|=trainer"},
        work="=work boot|=hiking boot|laced|=combat boot",
        tall="knee-high|with a cuff|pirate",
        cowboy="=cowboy boot|western",
        rubber="=wellington|=rain boot|=welly",
    )
    main = prop.choose_main_material(
        *(
            ("yellow rubber", "green rubber", "any plastic")
            if style in ("rubber", "shoe")
            else ("leather", "tan leather", "black leather")
        )
    )
    sole, trim = (
        prop.choose_material("a sole", "white" if style == "shoe" else "rubber"),
        prop.choose_material(
            "laces" if style in ("work", "shoe") else "a cuff", "cream", "tan leather"
        ),
    )
    height, width = (
        {"work": 0.75, "shoe": 0.45}.get(style, 1.2) * prop.sample_uniform(0.82, 1.3),
        prop.sample_uniform(0.17, 0.2),
    )
    toe = 0.3 if style == "cowboy" else 0.7
    stations = [
        (-0.46, 0.5 * width, 0.12, 0.2),
        (-0.36, 0.9 * width, 0.17, 0.24),
        (-0.05, width, 0.17, 0.24),
        (0.2, 1.05 * width, 0.115, 0.185),
        (0.42, toe * 1.2 * width, 0.1, 0.17),
        (0.53, 0.5 * toe * width, 0.05, 0.13),
    ]
    flare = 1.22 if height > 0.95 else 1.0
    shaft = make_lathe(
        [
            (0.2, 0.15),
            (0.195, 0.35),
            (0.2 * flare, height),
            (0.165 * flare, height),
            (0.15, height - 0.15),
        ],
        (0, 0, -0.24),
    ).scale(x=width / 0.2)
    parts: list[tuple[str, Shape, Finish | str]] = [
        ("foot", make_loft(stations, axis="z", smooth=True, section="rounded"), main),
        ("shaft", shaft, main),
        (
            "sole",
            make_loft(
                [(z * 1.04, half + 0.018, 0.05, 0.055) for z, half, *_ in stations],
                axis="z",
                smooth=True,
                section="square",
            ),
            sole,
        ),
        (
            "heel",
            make_box(
                (1.7 * width, 0.07, 0.28 if style != "shoe" else 0.8),
                base=(0, 0, -0.28 if style != "shoe" else -0.02),
            ),
            sole,
        ),
    ]
    if style in ("work", "shoe"):
        start, step = (
            ((0.4, 0.0), (0.09, -0.015)) if style == "work" else ((0.32, 0.2), (0.035, -0.085))
        )
        parts += [
            ("lace", lace, trim)
            for lace in make_box(
                (0.22, 0.035, 0.08), (0, start[0], start[1] - 0.02), axis="x"
            ).repeat_in_row(3, y=step[0], z=step[1])
        ]
    if style != "shoe":
        cuff = make_arc(
            0.2 * flare,
            0.03,
            (0, height - (0.09 if style == "tall" else 0.02), -0.24),
            normal="y",
            flatten=4 if style == "tall" else 1.5,
        )
        parts.append(("cuff", cuff.scale(x=width / 0.2), trim if style == "tall" else main))
    is_pair = prop.rng.random() < 0.4
    for name, shape, finish in parts:
        prop.add_part(name, shape.move(0.3).mirror_pair() if is_pair else shape, finish)
    prop.record_fact("a pair of {}s|two {}s" if is_pair else "single")
    scale_and_ground(prop, 0.3)


@register_category(
    "crown|royal crown|king's crown|coronet|queen's crown",
    "band rim point*8 pearl*8 gem*8 cap arch*2 orb",
    conditions="dirty",
    weight=2,
)
def build_crown(prop: Prop) -> None:
    main = prop.choose_main_material("gold", "gold", "gold", "silver")
    style = prop.choose_style(
        {"tiara": "=tiara|=diadem|princess"},
        pointed="pointed|with points",
        spiked="spiked|with tall spikes",
        imperial="imperial|with a cap|arched",
    )
    count = 5 if style == "tiara" else prop.sample_count("points|spikes", [5, 6, 8], rare=[3, 4, 7])
    band = 0.16 if style == "tiara" else prop.sample_uniform(0.28, 0.8)
    height = prop.sample_uniform(0.4, 0.95) * {"spiked": 1.8, "imperial": 0.6}.get(style, 1)
    prop.add_part(
        "band",
        make_arc(1, 0.07, (0, band / 2, 0), normal="y", flatten=band / 0.14, section="square"),
        main,
    )
    prop.add_part(
        "rim",
        make_arc(1.03, 0.11, (0, 0.08, 0), normal="y"),
        prop.choose_material("trim|a rim", "snow" if style == "imperial" else main),
    )
    has_gems, gem = (
        prop.sample_option("gems|jewels|gemstones", 0.75),
        prop.choose_material("gems|jewels", "ruby crystal", "sapphire crystal", "emerald crystal"),
    )
    flare = prop.sample_uniform(0.02, 0.5)
    for index in range(count):
        angle, rise = (
            ((index - 2) * 28, height * (1.4 - 0.4 * abs(index - 2)))
            if style == "tiara"
            else (360 * index / count, height)
        )
        width = 0.26 if style in ("tiara", "spiked") else min(0.46, 2.7 / count)
        point = make_loft(
            [
                (-0.12, width, 0.08),
                (0.35 * rise, 0.55 * width, 0.07, 0.25 * flare),
                (rise, 0.03, 0.03, flare),
            ],
            (0, band, 0.95),
            section="square",
        )
        prop.add_part("point", point.rotate(y=angle), main)
        if style != "spiked":
            prop.add_part(
                "pearl", make_sphere(0.1, (0, band + rise, 0.95 + flare)).rotate(y=angle), main
            )
        if has_gems:
            prop.add_part(
                "gem",
                make_sphere(
                    (0.13, 0.16, 0.11), (0, 0.5 * band + 0.14, 1.06), section="diamond"
                ).rotate(y=angle),
                gem,
            )
    if style == "imperial":
        prop.add_part(
            "cap",
            make_dome(0.96, band + 0.62, (0, 0.2, 0)),
            prop.choose_material("a cap|velvet", "velvet", "purple velvet"),
        )
        arch = make_arc(1, 0.055, (0, band - 0.1, 0), end=180, flatten=2.2, section="square")
        prop.add_part("arch", [arch, arch.rotate(y=90)], main)
        prop.add_part("orb", make_sphere(0.18, (0, band + 1.05, 0)), main)
    scale_and_ground(prop, 0.1)
