"""Polearms and staves, built upright at unit length."""

import math

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.families.weapon_parts import (
    GLOWS,
    HAFTS,
    add_haft,
    build_blade,
    draw_blade_material,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category


@register_category(
    "spear|pike|javelin|polearm",
    "handle grip blade socket wing*2 pennant butt",
    conditions="rusty dirty",
    stands=False,
    weight=2,
)
def build_spear(prop: Prop) -> None:
    style = prop.choose_style(
        {"lance": "=lance|=jousting lance", "glaive": "=glaive|=naginata|with a curved blade"},
        leaf="with a leaf-shaped head|hunting",
        winged="winged|=boar spear",
        pennant="with a pennant|with a flag",
    )
    main, length = (
        prop.choose_main_material("steel", "metal", "bronze", labels="a tip|a head|a blade"),
        prop.sample_uniform(0.17, 0.33),
    )
    if style == "lance":
        prop.add_part(
            "handle", make_cylinder(0.014, 0.24), prop.choose_material("a handle", *HAFTS)
        )
        prop.add_part(
            "blade", make_lathe([(0.075, 0.2), (0.035, 0.28), (0.004, 1)]), main, "spiral"
        )
    else:
        y = 1 - length
        add_haft(prop, y, 0.012, 0.3)
        prop.add_part(
            "socket",
            make_cylinder(0.02, 0.06, (0, y - 0.045, 0)),
            prop.choose_material("a binding", main, "rope", "gold"),
        )
        prop.add_part("butt", make_cylinder(0.008, 0.04, (0, -0.02, 0), end_radius=0.02), main)
        blade = make_loft(
            [
                (y, 0.012, 0.01),
                (y + 0.3 * length, prop.sample_uniform(0.03, 0.07), 0.014),
                (1, 0.002, 0.003),
            ],
            section="diamond",
        )
        prop.add_part(
            "blade",
            build_blade("curved", y, length + 0.06, 0.03) if style == "glaive" else blade,
            main,
        )
        if style == "winged":
            prop.add_part(
                "wing",
                make_rod(
                    (0, y - 0.02, 0), (0.08, y + 0.015, 0), 0.018, end_scale=0.2
                ).mirror_pair(),
                main,
            )
        elif style == "pennant":
            prop.add_part(
                "pennant",
                make_extrusion(
                    [(0, -0.06), (prop.sample_uniform(0.16, 0.34), -0.13), (0, -0.2)],
                    0.012,
                    (0, y, 0),
                ),
                prop.choose_material("a pennant|a flag", "red fabric", "blue fabric"),
            )
    scale_and_ground(prop, 2.0)


@register_category(
    "trident|poseidon's trident|sea trident|fishing spear",
    "handle grip crossbar prong*5 barb*5 gem",
    conditions="rusty",
    stands=False,
)
def build_trident(prop: Prop) -> None:
    main = prop.choose_main_material("gold", "steel", "bronze", labels="prongs|a head")
    style = prop.choose_style(
        round="with curved prongs",
        square="with straight prongs",
        flared="with flared prongs|ornate",
    )
    x, y = prop.sample_uniform(0.07, 0.17), prop.sample_uniform(0.6, 0.77)
    add_haft(prop, y + 0.01, 0.014, 0.3, prop.choose_material("a shaft|a handle", main, "walnut"))
    shoulder = y + (0.01 if style == "square" else 0.08)
    path = [
        (-x, shoulder, 0),
        (-0.7 * x, y + 0.2 * (shoulder - y), 0),
        (0, y, 0),
        (0.7 * x, y + 0.2 * (shoulder - y), 0),
        (x, shoulder, 0),
    ]
    prop.add_part("crossbar", make_tube(path, 0.016), main)
    count = prop.sample_count("prongs|points", [3], rare=[3, 3, 2, 5])
    for u in np.linspace(-1, 1, count):
        tip = (u * x * (1.4 if style == "flared" else 1), 0.93 - 0.05 * abs(u), 0)
        prop.add_part(
            "prong",
            make_rod((u * x, y + (shoulder - y) * abs(u) ** 3 - 0.012, 0), tip, 0.013),
            main,
        )
        prop.add_part(
            "barb",
            make_loft(
                [(-0.02, 0.012, 0.01), (0, 0.03, 0.014), (0.08, 0.002, 0.002)], section="diamond"
            )
            .rotate(z=-12 * u * (style == "flared"))
            .move(*tip),
            main,
        )
    if prop.sample_option("a gem|a jewel", 0.4):
        prop.add_part(
            "gem",
            make_sphere(0.03, (0, y - 0.005, 0), section="diamond"),
            prop.choose_material("a gem|a jewel", "cyan crystal", "ruby crystal"),
        )
    scale_and_ground(prop, 1.8)


@register_category(
    "scythe|reaping scythe|harvest scythe",
    "handle blade socket grip*2 spike",
    conditions="rusty dirty",
    stands=False,
)
def build_scythe(prop: Prop) -> None:
    style = prop.choose_style(
        {"sickle": "=sickle|=hand sickle"},
        farm="farmer's|farm|with hand grips",
        reaper="grim reaper|reaper's|death",
        war="=war scythe|with a spike|straight-handled",
    )
    main, wood = (
        draw_blade_material(prop),
        prop.choose_material("a handle|a shaft", *HAFTS, "ebony"),
    )
    if style == "sickle":
        prop.add_part("handle", make_cylinder(0.04, 0.38), wood)
        prop.add_part(
            "blade",
            make_arc(
                0.27,
                [0.03, 0.06, 0.055, 0.005],
                (0.04, 0.63, 0),
                start=-100,
                end=140,
                flatten=0.3,
                section="diamond",
            ),
            main,
        )
        scale_and_ground(prop, 0.45)
        return
    bend, length = (
        (0.0 if style == "war" else prop.sample_uniform(0.025, 0.05)),
        prop.sample_uniform(0.34, 0.75),
    )
    prop.add_part(
        "handle", make_tube([(0, 0, 0), (bend, 0.33, 0), (-bend, 0.66, 0), (0, 1, 0)], 0.017), wood
    )
    width, drop = (0.07, 0.55 * length) if style == "reaper" else (0.04, 0.25 * length)
    prop.add_part(
        "blade",
        make_tube(
            [
                (-0.02, 0.94, 0),
                (0.4 * length, 0.97, 0),
                (0.75 * length, 0.97 - 0.4 * drop, 0),
                (length, 0.97 - drop, 0),
            ],
            [width, width, 0.7 * width, 0.004],
            flatten=0.28,
            section="diamond",
        ),
        main,
    )
    prop.add_part(
        "socket",
        make_cylinder(0.032, 0.13, (-0.008, 0.88, 0)),
        prop.choose_material("a socket", "iron", "gold"),
    )
    if style == "farm":
        prop.add_part(
            "grip",
            [
                make_rod((x, y, 0), (x + 0.1, y, 0.06), 0.014)
                for x, y in ((bend, 0.33), (-bend, 0.64))
            ],
            wood,
        )
    else:
        prop.add_part(
            "spike",
            make_rod((0, 0.94, 0), (-0.16, 0.92, 0), 0.03, end_scale=0.1, section="diamond"),
            main,
        )
    scale_and_ground(prop, 1.7)


@register_category(
    "staff|wizard staff|magic staff|mage staff|wizard's staff|stave",
    "shaft grip collar orb|crystal prong*4 ring",
    conditions="mossy",
    stands=False,
    weight=2,
)
def build_staff(prop: Prop) -> None:
    style = prop.choose_style(
        {"sceptre": "=sceptre|=scepter|royal"},
        orb="with an orb|topped with an orb",
        crystal="with a crystal|topped with a crystal",
        crook="gnarled|druid|with a curled top",
        hook="hooked|with a hooked top|=shepherd's staff",
        crescent="with a crescent|moon",
    )
    main = prop.choose_main_material(
        *(("gold",) if style == "sceptre" else (*HAFTS, "ebony")), labels="a shaft"
    )
    stone, metal = (
        prop.choose_material("a crystal|a gem" if style == "crystal" else "an orb|a gem", *GLOWS),
        prop.choose_material("trim", "gold", "silver", main),
    )
    radius = prop.sample_uniform(0.04, 0.085) * (1.25 if style == "sceptre" else 1)
    if style == "crook":
        prop.add_part(
            "shaft",
            make_tube([(0, 0, 0), (0.015, 0.3, 0), (-0.012, 0.6, 0), (0, 0.79, 0)], [0.013, 0.022]),
            main,
            "bark",
        )
        prop.add_part(
            "ring",
            make_arc(
                radius + 0.022, [0.024, 0.024, 0.01], (0, 0.79 + radius, 0), start=-95, end=205
            ),
            main,
            "bark",
        )
        prop.add_part("orb", make_sphere(radius + 0.008, (0, 0.79 + radius, 0)), stone)
    elif style == "hook":
        reach = 0.03 + 1.2 * radius
        prop.add_part("shaft", make_cylinder(0.014, 0.86, end_radius=0.02), main)
        prop.add_part(
            "ring",
            make_arc(reach, [0.021, 0.02, 0.013], (reach, 0.85, 0), start=185, end=-35),
            main,
        )
        prop.add_part("collar", make_cylinder(0.03, 0.05, (0, 0.81, 0)), metal)
        prop.add_part(
            "orb",
            make_sphere(0.7 * radius, (1.8 * reach, 0.85 - 0.57 * reach - 0.4 * radius, 0)),
            stone,
        )
    else:
        add_staff_head(prop, style, radius, stone, metal)
        prop.add_part("shaft", make_cylinder(0.013, 0.82, end_radius=0.019), main)
    if prop.sample_option("a wrapped grip|a grip", 0.5):
        prop.add_part(
            "grip",
            make_cylinder(0.028, 0.14, (0, 0.45, 0)),
            prop.choose_material("a grip", "leather", "red leather"),
            "ribs",
        )
    scale_and_ground(prop, 0.8 if style == "sceptre" else 1.75)


def add_staff_head(prop: Prop, style: str, radius: float, stone: Finish, metal: Finish) -> None:
    prop.add_part("collar", make_lathe([(0.026, 0.76), (0.022, 0.79), (0.04, 0.835)]), metal)
    if style == "crystal":
        prop.add_part(
            "crystal",
            make_lathe(
                [(0.015, 0.82), (radius, 0.89), (0.8 * radius, 0.97), (0.002, 1.05)],
                section="hexagon",
            ),
            stone,
        )
    else:
        prop.add_part("orb", make_sphere(radius, (0, 0.82 + radius, 0)), stone)
    if style == "crescent":
        prop.add_part(
            "ring",
            make_arc(
                1.9 * radius,
                [0.004, 0.018, 0.024, 0.018, 0.004],
                (0, 0.82 + 1.9 * radius, 0),
                start=120,
                end=420,
            ),
            metal,
        )
    else:
        prop.add_part(
            "prong",
            make_tube(
                [
                    (0.015, 0.8, 0),
                    (radius + 0.012, 0.85, 0),
                    (radius + 0.008, 0.84 + 1.5 * radius, 0),
                ],
                [0.014, 0.012, 0.005],
            ).repeat_radially(4),
            metal,
        )


@register_category(
    "wand|magic wand|wizard wand|witch's wand|spell wand", "shaft grip pommel tip", stands=False
)
def build_wand(prop: Prop) -> None:
    style = prop.choose_style(
        star="with a star|fairy|star-tipped",
        crystal="with a crystal|crystal-tipped",
        twig="gnarled|twisted|crooked",
        magician="magician's|with a white tip",
    )
    main = prop.choose_main_material(
        *(("black",) if style == "magician" else HAFTS), labels="a shaft"
    )
    radius, size = prop.sample_uniform(0.018, 0.032), prop.sample_uniform(0.8, 1.6)
    if style == "magician":
        prop.add_part("shaft", make_cylinder(radius, 0.9, (0, 0.05, 0)), main)
        tip = make_cylinder(radius + 0.009, 0.14)
        prop.add_part("tip", tip.move(y=0.86), "white")
        prop.add_part("pommel", tip, "white")
    else:
        bend = 0.03 * (style == "twig")
        prop.add_part(
            "shaft",
            make_tube(
                [(0, 0.1, 0), (0, 0.35, 0), (bend, 0.52, 0), (-bend, 0.7, 0), (0, 0.88, 0)],
                [radius, 0.6 * radius],
            ),
            main,
        )
        prop.add_part(
            "grip",
            make_lathe(
                [
                    (radius, 0.02),
                    (1.6 * radius, 0.12),
                    (1.2 * radius, 0.26),
                    (1.8 * radius, 0.29),
                    (radius, 0.32),
                ]
            ),
            prop.choose_material("a handle|a grip", "leather", "ebony", "gold"),
        )
        prop.add_part("pommel", make_sphere(1.6 * radius, (0, 0.03, 0)), "gold")
        if style == "star":
            outline = [
                (r * size * math.sin(index * math.pi / 5), r * size * math.cos(index * math.pi / 5))
                for index, r in enumerate([0.15, 0.068] * 5)
            ]
            prop.add_part(
                "tip",
                make_extrusion(outline, 0.055, (0, 0.9, 0), bevel=0.4),
                prop.choose_material("a star|a tip", "gold", "yellow glow"),
            )
        else:
            tip = (
                make_lathe([(0.012, 0.84), (0.055 * size, 0.92), (0.002, 1.06)], section="hexagon")
                if style == "crystal"
                else make_sphere(0.028, (0, 0.88, 0))
            )
            prop.add_part("tip", tip, prop.choose_material("a tip", *GLOWS))
    scale_and_ground(prop, 0.35)
