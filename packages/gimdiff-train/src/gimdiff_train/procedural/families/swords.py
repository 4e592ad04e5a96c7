"""Swords, daggers and knives, built upright at unit length."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.families.weapon_parts import HAFTS, build_blade, draw_blade_material
from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_dome,
    make_loft,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category


def add_hilt(prop: Prop, guard_style: str, length: float, span: float, radius: float) -> None:
    metal = prop.choose_material("a guard|a crossguard|a hilt", "gold", "brass", "iron", "steel")
    prop.add_part(
        "grip",
        make_cylinder(radius, length - 0.015, (0, 0.015, 0)),
        prop.choose_material(
            "a handle|a grip", "leather", "black leather", "red leather", "blue leather"
        ),
        "ribs",
    )
    if guard_style == "disc":
        guard = make_cylinder(2.8 * radius, 0.018, (0, length - 0.009, 0))
    elif guard_style == "cup":
        guard = make_dome(3.6 * radius, 0.06, (0, length - 0.02, 0))
    elif guard_style == "curved":
        guard = make_tube(
            [
                (-span, length + 0.35 * span, 0),
                (-0.6 * span, length + 0.06 * span, 0),
                (0, length, 0),
                (0.6 * span, length + 0.06 * span, 0),
                (span, length + 0.35 * span, 0),
            ],
            [0.4 * radius, 1.3 * radius, 0.4 * radius],
        )
    else:
        guard = make_loft(
            [
                (-span, 1.1 * radius, 1.2 * radius),
                (-0.5 * span, radius, 0.75 * radius),
                (0, 1.4 * radius, 1.1 * radius),
                (0.5 * span, radius, 0.75 * radius),
                (span, 1.1 * radius, 1.2 * radius),
            ],
            (0, length, 0),
            axis="x",
            section="square",
        )
    prop.add_part("guard", guard, metal)
    if guard_style == "cup":
        prop.add_part(
            "knuckle_bow",
            make_tube(
                [
                    (0.05, length, 0),
                    (0.085, 0.6 * length, 0),
                    (0.06, 0.2 * length, 0),
                    (0, 0.025, 0),
                ],
                0.009,
            ),
            metal,
        )
    size = radius * (1.15 if guard_style == "disc" else 1.7)
    prop.add_part(
        "pommel", make_sphere(size, (0, size, 0)), prop.choose_material("a pommel", metal)
    )
    if guard_style in ("straight", "curved") and prop.sample_option("a gem|a jewel", 0.3):
        prop.add_part(
            "gem",
            make_sphere(
                (1.1 * radius, 1.3 * radius, 2.1 * radius), (0, length, 0), section="diamond"
            ),
            prop.choose_material(
                "a gem|a jewel", "ruby crystal", "emerald crystal", "sapphire crystal"
            ),
        )


@register_category(
    "sword|blade|fantasy sword|warrior's sword",
    "blade grip guard pommel gem knuckle_bow rock",
    conditions="rusty dirty",
    stands=False,
    weight=4,
)
def build_sword(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "rapier": "=rapier|=fencing sword|=epee",
            "stone": "stuck in a stone|in a stone|stuck in a rock",
        },
        long="=longsword|=long sword|knight's|medieval|straight",
        great="=greatsword|=broadsword|two-handed|=claymore",
        short="=short sword|=gladius|=shortsword|leaf-bladed",
        katana="=katana|=katana|=samurai sword|Japanese|=ninja sword",
        cutlass="=cutlass|=pirate sword|=sabre|=saber",
        flared="with a wide blade|with a flared blade|barbarian|heavy",
        scimitar="=scimitar|curved|with a curved blade",
    )
    profile, width, grip, guard, metres = {
        "katana": ("katana", 0.021, 0.26, "disc", 1.0),
        "rapier": ("tapered", 0.016, 0.17, "cup", 1.1),
        "cutlass": ("curved", 0.036, 0.2, "cup", 0.85),
        "great": ("straight", 0.065, 0.25, "", 1.5),
        "flared": ("flared", 0.078, 0.25, "", 1.3),
        "short": ("leaf", 0.056, 0.23, "", 0.7),
        "scimitar": ("curved", 0.046, 0.19, "curved", 0.95),
    }.get(style, ("straight", 0.038, 0.2, "", 1.1))
    width *= prop.sample_uniform(0.82, 1.35)
    grip *= prop.sample_uniform(0.85, 1.2)
    guard = guard or prop.choose_style(
        straight="with a straight crossguard", curved="with a curved crossguard"
    )
    prop.add_part(
        "blade", build_blade(profile, grip - 0.005, 1 - grip, width), draw_blade_material(prop)
    )
    add_hilt(prop, guard, grip, width + prop.sample_uniform(0.04, 0.14), 0.019)
    if style == "stone":
        prop.transform_parts(lambda shape: shape.rotate(z=180).move(y=1.04))
        prop.add_part(
            "rock",
            make_sphere((0.33, 0.26, 0.28), (0, 0.1, 0), section="hexagon")
            .displace(prop.rng, 0.06)
            .flatten_below(),
            prop.choose_material("a rock", "stone"),
        )
    scale_and_ground(prop, metres)


@register_category(
    "dagger|dirk|poniard|assassin's dagger|rogue's dagger",
    "blade grip guard pommel gem",
    conditions="rusty dirty",
    stands=False,
    weight=2,
)
def build_dagger(prop: Prop) -> None:
    style = prop.choose_style(
        tapered="=stiletto|pointed|straight",
        leaf="leaf-shaped|with a broad blade",
        curved="curved|with a curved blade",
        hooked="=jambiya|with a hooked blade",
        flared="with a flared blade|heavy",
        wavy="=kris|with a wavy blade|ritual",
    )
    grip, width = prop.sample_uniform(0.28, 0.44), prop.sample_uniform(0.055, 0.11)
    width *= 0.7 if style == "tapered" else 1
    prop.add_part(
        "blade",
        build_blade(style, grip - 0.01, 1 - grip, width).scale(z=1.5),
        draw_blade_material(prop),
    )
    add_hilt(
        prop,
        prop.choose_style(straight="with a straight guard", curved="with a curved guard"),
        grip,
        width + prop.sample_uniform(0.04, 0.15),
        0.034,
    )
    scale_and_ground(prop, 0.38)


@register_category(
    "knife|utility knife|sharp knife",
    "blade handle guard rivet*3",
    conditions="rusty dirty",
    stands=False,
    weight=2,
)
def build_knife(prop: Prop) -> None:
    style = prop.choose_style(
        {"machete": "=machete|=bush knife"},
        chef="=kitchen knife|=chef's knife|=carving knife",
        hunting="=hunting knife|=combat knife|=bowie knife|=survival knife",
        kukri="=kukri|with a forward-curved blade",
        skinning="=skinning knife|curved|with a curved blade",
        cleaver="=cleaver|=meat cleaver|=butcher's knife",
    )
    width, grip = (
        prop.sample_uniform(0.8, 1.35),
        0.24 if style == "machete" else prop.sample_uniform(0.3, 0.46),
    )
    edges = {
        "chef": [
            (0, 0.03, 0.13),
            (0.4, 0.03, 0.125),
            (0.7, 0.03, 0.085),
            (0.9, 0.03, 0.025),
            (1, 0.03, -0.025),
        ],
        "hunting": [
            (0, 0.045, 0.055),
            (0.55, 0.045, 0.065),
            (0.75, 0.015, 0.06),
            (0.9, 0.012, 0.03),
            (1, 0.025, -0.02),
        ],
        "cleaver": [
            (0, 0.035, 0.23),
            (0.3, 0.035, 0.25),
            (0.6, 0.04, 0.26),
            (0.95, 0.05, 0.25),
            (1, 0.03, 0.24),
        ],
        "kukri": [
            (0, 0.035, 0.04),
            (0.3, 0.04, 0.045),
            (0.6, -0.01, 0.17),
            (0.85, -0.1, 0.22),
            (1, -0.22, 0.23),
        ],
        "skinning": [
            (0, 0.04, 0.06),
            (0.4, 0.035, 0.09),
            (0.7, 0.06, 0.065),
            (0.9, 0.11, -0.02),
            (1, 0.17, -0.16),
        ],
        "machete": [
            (0, 0.025, 0.035),
            (0.4, 0.025, 0.05),
            (0.75, 0.028, 0.085),
            (0.92, 0.035, 0.04),
            (1, 0.045, -0.04),
        ],
    }[style]
    stations = [
        (grip - 0.015 + t * (1 - grip), 0.012, width * (back + edge) / 2, width * (edge - back) / 2)
        for t, back, edge in edges
    ]
    prop.add_part(
        "blade", make_loft(stations, section="triangle").rotate(y=90), draw_blade_material(prop)
    )
    handle = make_loft(
        [
            (0, 0.035, 0.02),
            (0.03, 0.05, 0.028),
            (0.3 * grip, 0.038, 0.026),
            (0.65 * grip, 0.044, 0.028),
            (grip, 0.038, 0.024),
        ],
        section="rounded",
    )
    prop.add_part(
        "handle", handle, prop.choose_material("a handle|a grip", "walnut", "black plastic", "wood")
    )
    if style == "hunting":
        prop.add_part(
            "guard",
            make_box((0.19, 0.03, 0.065), (0, grip, 0), axis="x"),
            prop.choose_material("a guard", "brass", "iron"),
        )
    prop.add_part(
        "rivet",
        make_cylinder(0.013, 0.074, (0, 0.22 * grip, -0.037), axis="z").repeat_in_row(
            3, y=0.28 * grip
        ),
        "silver",
    )
    scale_and_ground(prop, 0.6 if style == "machete" else 0.32)


@register_category(
    "weapon rack|weapons rack|weapon stand|armoury rack|armory rack",
    "post*2 foot*2 rail*2 weapon*5 fitting*5 grip*5",
    conditions="dirty",
)
def build_weapon_rack(prop: Prop) -> None:
    main = prop.choose_main_material(*HAFTS, labels="a frame")
    style = prop.choose_style(
        {"empty": "empty|with no weapons"},
        swords="with swords|=sword rack",
        spears="with spears|=spear rack",
        display="=katana stand|=sword stand|horizontal",
    )
    x, height = prop.sample_uniform(0.42, 0.9), prop.sample_uniform(0.62, 1.0)
    offset = prop.sample_uniform(0.2, 0.33) if style == "display" else x
    prop.add_part(
        "post", make_box((0.08, height, 0.08), base=(offset, 0.02, 0)).mirror_pair(), main
    )
    prop.add_part(
        "foot", make_box((0.11, 0.08, 0.5), base=(offset, 0, 0), axis="z").mirror_pair(), main
    )
    prop.add_part(
        "rail",
        [
            make_box((2 * offset, 0.07, depth), (0, y, 0.02), axis="x")
            for y, depth in ((0.1, 0.22), (height - 0.1, 0.06))
        ],
        main,
    )
    if style == "empty":
        return
    count, steel = (
        prop.sample_count("weapons", [3, 4], rare=[2, 5]),
        prop.choose_material("blades", "steel"),
    )
    finishes: list[Finish | str] = [steel, "gold", "leather"]
    for u in np.linspace(-1, 1, count + 2)[1:-1]:
        if style == "spears":
            prop.add_part("weapon", make_cylinder(0.02, 1.3, (u * x, 0.1, 0.055)), "pine")
            prop.add_part(
                "fitting",
                make_loft(
                    [(1.36, 0.02, 0.02), (1.45, 0.06, 0.022), (1.68, 0.003, 0.003)],
                    (u * x, 0, 0.055),
                    section="diamond",
                ),
                steel,
            )
            continue
        shapes = [
            build_blade("straight", 0, 0.88, 0.042).scale(z=1.4),
            make_box((0.18, 0.035, 0.05), axis="x"),
            make_cylinder(0.021, 0.2, (0, -0.2, 0)),
        ]
        for name, shape, finish in zip(
            ("weapon", "fitting", "grip"), shapes, finishes, strict=True
        ):
            placed = (
                shape.rotate(z=90).move(0.38, 0.55 * height + 0.48 * u * height, 0.045)
                if style == "display"
                else shape.rotate(z=180).move(u * x, 0.98, 0.055)
            )
            prop.add_part(name, placed, finish)
