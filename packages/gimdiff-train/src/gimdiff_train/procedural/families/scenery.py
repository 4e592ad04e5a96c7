"""Clouds, snowmen and campfires, modelled at unit size and then scaled."""

from dataclasses import replace

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.organic import arrange_radially, build_flame, build_stone
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_cylinder,
    make_dome,
    make_lathe,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category


@register_category(
    "cloud|cumulus cloud|fluffy cloud|puffy cloud|cumulus", "puff*9 lightning", stands=False
)
def build_cloud(prop: Prop) -> None:
    weather = prop.choose_style(
        {
            "rain": "=rain cloud|=storm cloud|stormy",
            "thunder": "with lightning|=thundercloud|with a lightning bolt",
        },
        fair="",
    )
    vapour = prop.choose_main_material(
        *(("white",) if weather == "fair" else ("slate grey", "grey"))
    )
    style = prop.choose_style(
        classic="classic|flat-bottomed",
        long="long|stretched",
        towering="towering|billowing",
        round="round|compact",
    )
    layouts: dict[str, list[tuple[float, ...]]] = {
        "classic": [
            (0.26, -0.04, 0.18, 0),
            (0.19, 0.22, 0.11, 0.02),
            (0.16, -0.3, 0.08, 0),
            (0.13, 0.42, 0.06, 0),
            (0.16, 0.02, 0.07, 0.17),
        ],
        "long": [
            (0.18, 0, 0.1, 0),
            (0.15, 0.22, 0.08, 0),
            (0.16, -0.22, 0.08, 0),
            (0.11, 0.42, 0.05, 0),
            (0.12, -0.42, 0.05, 0),
            (0.08, 0.55, 0.04, 0),
            (0.08, -0.56, 0.04, 0),
        ],
        "towering": [
            (0.25, 0, 0.16, 0),
            (0.2, 0.28, 0.11, 0),
            (0.19, -0.29, 0.1, 0),
            (0.2, 0.1, 0.38, 0),
            (0.17, -0.14, 0.34, 0),
            (0.15, 0, 0.56, 0),
            (0.17, 0.05, 0.09, 0.2),
        ],
        "round": [
            (0.25, 0, 0.27, 0),
            (0.18, 0.26, 0.22, 0),
            (0.18, -0.26, 0.22, 0),
            (0.17, 0.1, 0.17, 0.19),
            (0.16, -0.12, 0.18, 0.18),
            (0.18, 0, 0.2, -0.2),
        ],
    }
    puffs = layouts[style]
    height, depth = prop.sample_uniform(0.75, 1.2), prop.sample_uniform(0.85, 1.5)
    prop.add_part(
        "puff",
        [make_sphere(r, (x, y, z)).flatten_below().scale(1, height, depth) for r, x, y, z in puffs],
        vapour,
    )
    if weather == "thunder":
        bolt = make_tube(
            [(0.04, 0.12, 0), (-0.06, -0.16, 0), (0.06, -0.15, 0), (-0.04, -0.44, 0)],
            [0.05, 0.04, 0.008],
            smooth=False,
            section="diamond",
        )
        prop.add_part("lightning", bolt, prop.choose_material("lightning|a bolt", "yellow glow"))
    scale_and_ground(prop, prop.sample_uniform(8, 12))


@register_category(
    "snowman|snow man|snowperson|snow figure",
    "snowball*4 nose eye*2 button*5 arm*2 finger*2 hat brim|pompom hat_band scarf*2 mouth",
    stretch=False,
    weight=2,
)
def build_snowman(prop: Prop) -> None:
    snow, count = (
        prop.choose_main_material("snow"),
        prop.sample_count("snowballs", [2, 3, 3], rare=[4]),
    )
    radii = np.linspace(prop.sample_uniform(0.19, 0.36), prop.sample_uniform(0.125, 0.175), count)
    centres = np.cumsum([0.8 * radii[0], *(0.74 * (radii[1:] + radii[:-1]))])
    prop.add_part(
        "snowball",
        [make_sphere(r, (0, y, 0)).flatten_below() for r, y in zip(radii, centres, strict=True)],
        snow,
    )
    head, y, torso, chest = radii[-1], centres[-1], radii[-2], centres[-2]
    prop.add_part(
        "nose",
        make_cylinder(0.03, 0.16, (0, y, head - 0.02), axis="z", end_radius=0.005),
        prop.choose_material("a nose", "orange"),
    )
    prop.record_fact("with a carrot nose")
    prop.add_part(
        "eye", make_sphere(0.02, (0.36 * head, y + 0.33 * head, 0.86 * head)).mirror_pair(), "black"
    )
    prop.add_part(
        "mouth", make_arc(0.48 * head, 0.011, (0, y, 0.87 * head), start=225, end=315), "black"
    )
    pitches = np.linspace(0.55, -0.3, prop.sample_count("buttons", [2, 3], rare=[0, 1, 4, 5]))
    prop.add_part(
        "button",
        [make_sphere(0.021, (0, chest + torso * np.sin(a), torso * np.cos(a))) for a in pitches],
        prop.choose_material("buttons", "black"),
    )
    if prop.sample_option("arms|stick arms|twig arms", 0.85):
        lift = prop.sample_uniform(-0.08, 0.28)
        prop.add_part(
            "arm",
            make_rod(
                (0.7 * torso, chest + 0.04, 0), (torso + 0.24, chest + 0.04 + lift, 0), 0.016
            ).mirror_pair(),
            "bark",
        )
        elbow = np.array((0.91 * torso + 0.168, chest + 0.04 + 0.7 * lift, 0))
        prop.add_part(
            "finger", make_rod(elbow, np.add(elbow, (0.02, 0.09, 0)), 0.012).mirror_pair(), "bark"
        )
    style, top = (
        prop.choose_style(
            top="with a top hat|with a hat",
            beanie="with a beanie|with a woolly hat|with a hat",
            bucket="with a bucket hat|with a bucket on its head",
            bare="without a hat|hatless",
        ),
        y + 0.68 * head,
    )
    if style == "top":
        hat = prop.choose_material("a hat|a top hat", "black")
        prop.add_part(
            "hat",
            make_cylinder(
                0.68 * head, prop.sample_uniform(0.14, 0.3), (0, top, 0), end_radius=0.75 * head
            ),
            hat,
        )
        prop.add_part("brim", make_cylinder(1.15 * head, 0.025, (0, top, 0)), hat)
        prop.add_part(
            "hat_band", make_cylinder(0.7 * head + 0.014, 0.05, (0, top + 0.015, 0)), "red"
        )
    elif style == "beanie":
        prop.add_part(
            "hat",
            make_dome(0.9 * head, head, (0, top - 0.015, 0)),
            prop.choose_material("a hat|a beanie", "red fabric", "any fabric"),
        )
        prop.add_part("pompom", make_sphere(0.04, (0, top + head, 0)), "white")
    elif style == "bucket":
        prop.add_part(
            "hat",
            make_cylinder(0.82 * head, 0.16, (0, top - 0.01, 0), end_radius=0.6 * head),
            prop.choose_material("a hat", "steel", "red plastic"),
        )
    if prop.sample_option("a scarf", 0.7):
        neck = y - 0.72 * head
        tail = make_tube(
            [
                (0.06, neck, 0.8 * head),
                (0.09, neck - 0.07, 0.86 * torso),
                (0.11, neck - 0.19, 0.95 * torso),
            ],
            0.016,
            normal="x",
            flatten=2.2,
        )
        prop.add_part(
            "scarf",
            [make_arc(0.8 * head, 0.035, (0, neck, 0), normal="y"), tail],
            prop.choose_material("a scarf", "red fabric", "green fabric", "any fabric"),
        )
    scale_and_ground(prop, 1.4)


@register_category(
    "campfire|camp fire|bonfire|fire|log fire|wood fire",
    "ash log*7 stone*10 flame*5 support*3 spit|chain pot|meat",
    stretch=False,
    weight=3,
)
def build_campfire(prop: Prop) -> None:
    lit = not prop.sample_flag("unlit|extinguished|without flames|burnt-out", 0.14)
    if lit:
        flame: Finish | str = (main := prop.choose_main_material("flame", labels="flames"))
        if main.material.emission:
            wood = prop.choose_material("logs", "bark")
        else:  # "A wooden campfire" describes the logs.
            prop.main = wood = replace(main, labels=("logs",))
            flame = "flame"
        prop.record_fact("lit|burning|with flames")
    else:
        wood = prop.choose_main_material("bark", "charcoal bark", labels="logs")
    prop.add_part("ash", make_dome(0.37, 0.035), "charcoal soil")
    style, radius = (
        prop.choose_style(
            teepee="with leaning logs|teepee", star="with crossed logs", cabin="with stacked logs"
        ),
        prop.sample_uniform(0.04, 0.07),
    )
    count = prop.sample_count("logs", [4, 6] if style == "cabin" else [4, 5, 6], rare=[3, 7])
    if style == "cabin":
        logs = [
            make_cylinder(
                radius, 0.56, (-0.28, radius * (1 + 1.6 * (i // 2)), 0.15 * (-1) ** i), axis="x"
            ).rotate(y=90 * (i // 2))
            for i in range(count)
        ]
    else:
        logs = make_rod(
            (0.32, radius, 0),
            (0.04, prop.sample_uniform(0.34, 0.7) if style == "teepee" else 0.11, 0),
            radius,
        ).repeat_radially(count)
    prop.add_part("log", logs, wood)
    if prop.sample_option("stones|a stone ring|rocks", 0.6):
        ring_radius = prop.sample_uniform(0.4, 0.56)
        stones = prop.sample_count("stones|rocks", [9, 10], rare=[6, 7, 8])
        stone = build_stone(
            prop,
            (0.22 * ring_radius, prop.sample_uniform(0.1, 0.22), 2.8 * ring_radius / stones),
            (ring_radius, 0, 0),
            0.55,
        )
        prop.add_part(
            "stone",
            stone.repeat_radially(stones),
            prop.choose_material("stones|rocks", "stone", "granite"),
        )
        prop.transform_parts(
            lambda shape: shape.scale(ring_radius / 0.41, 1, ring_radius / 0.41), "ash"
        )
    cooking = prop.choose_style(
        {
            "pot": "with a cooking pot|with a tripod|with a hanging pot",
            "spit": "with a spit|with roasting meat",
        },
        plain="",
    )
    if lit:
        height = prop.sample_uniform(0.38, 0.72 if cooking != "plain" else 1.2)
        width = 0.7 + 0.6 * height
        prop.add_part("flame", build_flame(0.15 * width, height).move(y=0.03), flame)
        prop.add_part(
            "flame",
            arrange_radially(
                build_flame(0.085 * width, 0.62 * height).rotate(z=-12).move(0.1),
                4,
                (0, 0.04, 0),
                35,
            ),
            flame,
        )
    if cooking == "pot":
        prop.add_part(
            "support",
            make_rod((0.55, 0, 0), (-0.04, 1.15, 0), 0.02).rotate(y=90).repeat_radially(3),
            "wood",
        )
        prop.add_part("chain", make_cylinder(0.014, 0.36, (0, 0.72, 0)), "iron")
        prop.add_part(
            "pot",
            make_lathe(
                [(0.08, 0.54), (0.17, 0.62), (0.15, 0.74), (0.17, 0.77), (0.12, 0.74)], smooth=True
            ),
            "iron",
        )
    elif cooking == "spit":
        prop.add_part("support", make_cylinder(0.022, 0.76, (0.55, 0, 0)).mirror_pair(), "wood")
        prop.add_part("spit", make_cylinder(0.018, 1.26, (-0.63, 0.71, 0), axis="x"), "wood")
        prop.add_part(
            "meat", make_sphere((0.22, 0.11, 0.11), (0, 0.71, 0), axis="x"), "chestnut food"
        )
    scale_and_ground(prop, prop.sample_uniform(0.9, 1.2))
