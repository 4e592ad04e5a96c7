"""Axes, maces and clubs, built upright at unit length."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.families.weapon_parts import HAFTS, add_haft
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape, Vector


@register_category(
    "axe|ax|hand axe|war axe",
    "handle grip socket blade*2 spike*2",
    conditions="rusty dirty",
    stands=False,
    weight=3,
)
def build_axe(prop: Prop) -> None:
    style = prop.choose_style(
        {"halberd": "=halberd|=poleaxe", "fire": "=fire axe|=fireman's axe"},
        hatchet="=hatchet|=woodcutter's axe|=wood axe|=lumberjack axe",
        bearded="viking|bearded|=tomahawk",
        battle="=battle axe|=battleaxe|with a crescent blade",
        double="double-headed|double-bladed|=double axe|=double-headed battle axe",
    )
    main = prop.choose_main_material(
        *(("red metal",) if style == "fire" else ("steel", "metal", "iron")),
        labels="a blade|a head",
    )
    size = prop.sample_uniform(0.75, 1.55) * (0.5 if style == "halberd" else 1)
    y, radius = 0.8 if style == "halberd" else 0.86, 0.013 if style == "halberd" else 0.025
    add_haft(prop, y + 0.1 * size, radius)
    profile = {
        "bearded": [
            (0, 0.045, 0),
            (0.09, 0.04, 0),
            (0.15, 0.065, -0.015),
            (0.19, 0.135, -0.065),
            (0.25, 0.14, -0.055),
            (0.28, 0.05, -0.01),
        ],
        "hatchet": [
            (0, 0.055, 0),
            (0.06, 0.055, 0),
            (0.12, 0.065, -0.005),
            (0.18, 0.085, -0.012),
            (0.23, 0.105, -0.02),
            (0.255, 0.04, -0.02),
        ],
    }.get(
        "hatchet" if style == "fire" else style,
        [
            (0, 0.05, 0),
            (0.08, 0.05, 0),
            (0.14, 0.095, 0),
            (0.17, 0.19, 0),
            (0.24, 0.135, 0),
            (0.285, 0.03, 0),
        ],
    )
    blade = make_loft(
        [(x * size, 0.026 - 0.068 * x, half * size, offset * size) for x, half, offset in profile],
        (0, y, 0),
        axis="x",
        section="square",
    )
    prop.add_part("blade", blade.mirror_pair() if style == "double" else blade, main)
    prop.add_part(
        "socket", make_box((3 * radius, 0.14 * size, 2 * radius + 0.022), (0, y, 0)), main
    )
    if style in ("battle", "halberd", "fire"):
        prop.add_part(
            "spike",
            make_rod(
                (0, y, 0),
                (-0.18 * size, y - 0.02, 0),
                (0.02, 0.04 * size),
                end_scale=0.1,
                section="diamond",
            ),
            main,
        )
    if style in ("double", "halberd"):
        prop.add_part(
            "spike",
            make_cylinder(
                radius + 0.008, 0.17, (0, y + 0.06 * size, 0), end_radius=0.002, section="diamond"
            ),
            main,
        )
    scale_and_ground(prop, {"halberd": 2.0, "hatchet": 0.6}.get(style, 0.95))


def build_spikes(centre: Vector, length: float, radius: float) -> list[Shape]:
    spike = make_cylinder(radius, length, end_radius=0.002)
    shapes = [
        spike,
        *spike.rotate(z=90).repeat_radially(6),
        *spike.rotate(z=48).rotate(y=30).repeat_radially(3),
        *spike.rotate(z=132).rotate(y=90).repeat_radially(3),
    ]
    return [shape.move(*centre) for shape in shapes]


@register_category(
    "mace|war mace|battle mace|bludgeon",
    "handle grip head pommel spike|flange*13 link*4",
    conditions="rusty dirty",
    stands=False,
)
def build_mace(prop: Prop) -> None:
    style = prop.choose_style(
        {"flail": "=flail|=ball and chain flail|with a chain"},
        spiked="spiked|=morning star|=morningstar|with spikes",
        flanged="flanged|with flanges",
        studded="studded|with studs",
    )
    main, radius = (
        prop.choose_main_material("iron", "steel", "metal", labels="a head"),
        prop.sample_uniform(0.085, 0.115 if style == "flail" else 0.17),
    )
    add_haft(prop, 0.85, 0.023)
    prop.add_part("pommel", make_sphere(0.04, (0, 0.02, 0)), main)
    if style == "flanged":
        prop.add_part("head", make_lathe([(0.035, 0.68), (0.04, 0.95), (0.004, 1.03)]), main)
        prop.add_part(
            "flange",
            make_extrusion(
                [(0, 0.69), (0.06, 0.73), (1.3 * radius, 0.87), (0.07, 0.94), (0, 0.96)], 0.02
            ).repeat_radially(prop.sample_count("flanges", [6, 8], rare=[4, 5])),
            main,
        )
    elif style == "studded":
        prop.add_part(
            "head",
            make_lathe(
                [(0.03, 0.68), (0.8 * radius, 0.72), (0.8 * radius, 0.96), (0.03, 1)],
                section="octagon",
            ),
            main,
        )
        prop.add_part(
            "spike",
            [
                each
                for y in (0.78, 0.9)
                for each in make_cylinder(
                    0.035, 0.06, (0.65 * radius, y, 0), axis="x", end_radius=0.008
                ).repeat_radially(6)
            ],
            prop.choose_material("studs", "steel", "gold"),
        )
    else:
        centre = (0.25, 0.55, 0) if style == "flail" else (0, 0.85, 0)
        prop.add_part("head", make_sphere(radius, centre), main)
        prop.add_part(
            "spike",
            build_spikes(centre, 1.75 * radius, 0.62 * radius),
            prop.choose_material("spikes", main, "steel"),
        )
        if style == "flail":
            link = make_arc(0.03, 0.011).scale(y=1.5)
            for index, (x, y, angle) in enumerate(
                [(0.025, 0.875, -50), (0.1, 0.88, 70), (0.17, 0.81, 35), (0.215, 0.7, 15)]
            ):
                prop.add_part(
                    "link",
                    link.scale(y=1.3).rotate(y=90 * (index % 2)).rotate(z=angle).move(x, y),
                    main,
                )
    if style != "flail":
        length = prop.sample_uniform(0.62, 1.05)
        prop.transform_parts(lambda shape: shape.scale(y=length, about=(0, 0.85, 0)), "handle")
        prop.transform_parts(lambda shape: shape.move(y=0.85 * (1 - length)), "grip", "pommel")
    scale_and_ground(prop, 0.82)


@register_category(
    "club|cudgel|war club|truncheon", "body grip band*2 spike*10", conditions="dirty", stands=False
)
def build_club(prop: Prop) -> None:
    style = prop.choose_style(
        {"bat": "=baseball bat|=bat|=baseball bat"},
        crude="caveman|primitive|crude|ogre",
        spiked="spiked|with spikes|with nails",
        knobbed="=knobkerrie|with a round head|knobbed",
        banded="with bands|reinforced|banded",
    )
    main, radius = (
        prop.choose_main_material(*HAFTS),
        0.05 if style == "bat" else prop.sample_uniform(0.08, 0.18),
    )
    body = make_lathe(
        [
            (0.042, 0),
            (0.026, 0.06),
            (0.03, 0.28),
            (0.7 * radius, 0.56),
            (radius, 0.8),
            (0.9 * radius, 0.95),
            (0.35 * radius, 1),
        ],
        smooth=True,
    )
    if style == "knobbed":
        head = [
            (factor * radius, 1 - drop * radius)
            for factor, drop in ((0.7, 1.7), (1, 1), (0.7, 0.3), (0.1, 0))
        ]
        body = make_lathe(
            [
                (0.042, 0),
                (0.028, 0.06),
                (0.03, 0.28),
                (0.034, 0.9 - 2 * radius),
                (0.045, 0.98 - 2 * radius),
                *head,
            ],
            smooth=True,
        )
    prop.add_part(
        "body",
        body.displace(prop.rng, 0.04) if style == "crude" else body,
        main,
        "bark" if style == "crude" else None,
    )
    prop.add_part(
        "grip",
        make_cylinder(0.039, 0.2, (0, 0.06, 0)),
        prop.choose_material("a grip|a handle", "leather", "black leather", "rope"),
        "ribs",
    )
    if style == "spiked":
        spikes = [
            each
            for y, angle in ((0.72, 0), (0.88, 36))
            for each in make_cylinder(0.04, radius + 0.08, (0, y, 0), axis="x", end_radius=0.003)
            .rotate(y=angle)
            .repeat_radially(5)
        ]
        prop.add_part("spike", spikes, prop.choose_material("spikes|nails", "steel", "bone"))
    elif style == "banded":
        prop.add_part(
            "band",
            [
                make_cylinder(factor * radius + 0.014, 0.05, (0, y, 0))
                for factor, y in ((0.88, 0.64), (1, 0.83))
            ],
            prop.choose_material("bands", "iron", "steel"),
        )
    scale_and_ground(prop, 0.85)
