"""Siege weapons, which point along +X."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category

WOODS = ("wood", "walnut", "oak")


@register_category(
    "cannon|artillery cannon|canon|siege cannon|artillery piece",
    "barrel knob band*2 trunnion cheek*2 bed axle*2 wheel*4 spoke*6 hub*2 cannonball*4 pedestal",
    conditions="rusty dirty mossy",
    stretch=False,
    weight=2,
)
def build_cannon(prop: Prop) -> None:
    style = prop.choose_style(
        naval="naval|pirate|ship's|on a carriage",
        field="=field cannon|=field gun|with spoked wheels",
        swivel="on a pedestal|=swivel gun|=deck gun",
        mortar="=mortar|=bombard|stubby",
    )
    main, wood = (
        prop.choose_main_material("iron", "black metal", "bronze", labels="a barrel"),
        prop.choose_material("a carriage|a base", *WOODS),
    )
    radius, length, angle = (
        prop.sample_uniform(0.13, 0.22),
        prop.sample_uniform(1.15, 2.0),
        prop.sample_uniform(3, 20),
    )
    if style == "mortar":
        radius, length, angle = 0.1 + 0.85 * radius, 0.45 + 0.28 * length, angle + 30
    y, rear, front = (
        {"field": 0.68, "swivel": 0.45 + 0.4 * length}.get(style, 0.58),
        -0.36 * length,
        0.64 * length,
    )
    prop.add_part(
        "barrel",
        make_lathe(
            [
                (0.4 * radius, rear - 0.08),
                (radius, rear + 0.02),
                (radius, rear + 0.2),
                (0.75 * radius, front - 0.14),
                (0.95 * radius, front - 0.1),
                (0.95 * radius, front),
                (0.58 * radius, front),
                (0.55 * radius, front - 0.3),
            ],
            axis="x",
        ),
        main,
    )
    prop.add_part("knob", make_sphere(0.065, (rear - 0.11, 0, 0)), main)
    prop.add_part(
        "band",
        [
            make_cylinder(factor * radius + 0.02, 0.06, (x, 0, 0), axis="x")
            for factor, x in ((1, rear + 0.12), (0.9, 0.12 * length))
        ],
        prop.choose_material("bands", main, "brass"),
    )
    prop.transform_parts(lambda shape: shape.rotate(z=angle).move(y=y))
    z = radius + 0.04
    prop.add_part("trunnion", make_cylinder(0.05, 2 * z + 0.15, (0, y, -z - 0.075), axis="z"), main)
    if style == "field":
        prop.add_part(
            "cheek", make_box((0.35, 0.36, 0.08), (0, y - 0.13, z)).mirror_pair("z"), wood
        )
        prop.add_part(
            "bed",
            make_rod((0.1, 0.46, 0), (-1.15, 0.06, 0), (z, 0.06), end_scale=0.6, section="square"),
            wood,
        )
        prop.add_part(
            "axle", make_cylinder(0.045, 2 * z + 0.4, (0, 0.45, -z - 0.2), axis="z"), wood
        )
        wheels = prop.choose_material("wheels", wood, "walnut")
        prop.add_part(
            "wheel",
            make_arc(0.41, 0.04, (0, 0.45, z + 0.15), section="square").mirror_pair("z"),
            wheels,
        )
        prop.add_part(
            "spoke",
            [
                each
                for turn in (0, 60, 120)
                for each in make_box((0.8, 0.05, 0.04), axis="x")
                .rotate(z=turn)
                .move(0, 0.45, z + 0.15)
                .mirror_pair("z")
            ],
            wheels,
        )
        prop.add_part(
            "hub",
            make_cylinder(0.085, 0.13, (0, 0.45, z + 0.09), axis="z").mirror_pair("z"),
            "iron",
        )
        prop.transform_parts(lambda shape: shape.move(y=-0.025), "bed")
    elif style == "swivel":
        top = y - radius - 0.08
        prop.add_part(
            "cheek",
            make_box((0.24, y + 0.08 - top, 0.07), base=(0, top, z), taper=0.7).mirror_pair("z"),
            wood,
        )
        prop.add_part("bed", make_box((0.3, 0.1, 2 * z + 0.13), (0, top - 0.02, 0), axis="z"), wood)
        profile = [(0.48, 0), (0.48, 0.08), (0.17, 0.2), (0.12, top - 0.15), (0.15, top - 0.03)]
        prop.add_part("pedestal", make_lathe(profile, section="octagon"), wood)
    else:
        base = 0.0 if style == "mortar" else 0.12
        prop.add_part(
            "cheek",
            make_extrusion(
                [
                    (0.3, base + 0.02),
                    (0.22, y + 0.07),
                    (-0.15, y + 0.07),
                    (-0.7, 0.3),
                    (-0.7, base + 0.02),
                ],
                0.09,
                (0, 0, z),
            ).mirror_pair("z"),
            wood,
        )
        prop.add_part(
            "bed", make_box((1.08, 0.12, 2 * z + 0.13), base=(-0.2, base, 0), axis="x"), wood
        )
        if style == "naval":
            prop.add_part(
                "axle",
                make_cylinder(0.04, 2 * z + 0.34, (-0.52, 0.17, -z - 0.17), axis="z").repeat_in_row(
                    2, x=0.68
                ),
                "iron",
            )
            prop.add_part(
                "wheel",
                [
                    each
                    for x in (-0.52, 0.16)
                    for each in make_cylinder(
                        0.17, 0.09, (x, 0.17, z + 0.05), axis="z"
                    ).mirror_pair("z")
                ],
                prop.choose_material("wheels", "walnut", "iron"),
            )
    if prop.sample_flag("with cannonballs|with a pile of cannonballs", 0.15):
        balls = [
            *make_sphere(0.1, (0.1, 0.1, 0)).repeat_radially(3),
            make_sphere(0.1, (0, 0.25, 0)),
        ]
        prop.add_part("cannonball", [ball.move(0.7, 0, z + 0.3) for ball in balls], "iron")
    scale_and_ground(prop)


@register_category(
    "catapult|siege catapult|siege engine|siege weapon",
    "beam*2 crossbar*3 post*2 brace*2 arm bucket|counterweight boulder wheel*4 winch|rope",
    conditions="dirty mossy",
    stretch=False,
    weight=1.5,
)
def build_catapult(prop: Prop) -> None:
    style = prop.choose_style(
        loaded="loaded|=mangonel|with a boulder",
        raised="=onager|with a raised arm|fired",
        trebuchet="=trebuchet|=trebuchet|with a counterweight",
    )
    main = prop.choose_main_material(*WOODS, labels="a frame")
    x, z, height = (
        prop.sample_uniform(0.8, 1.35),
        prop.sample_uniform(0.3, 0.6),
        prop.sample_uniform(0.8, 1.25) * (1.6 if style == "trebuchet" else 1),
    )
    prop.add_part(
        "beam", make_box((2 * x, 0.14, 0.13), (0, 0.24, z), axis="x").mirror_pair("z"), main
    )
    prop.add_part(
        "crossbar", make_box((0.13, 0.11, 2 * z), (x - 0.14, 0.24, 0), axis="z").mirror_pair(), main
    )
    if prop.sample_option("wheels", 0.8):
        prop.add_part(
            "wheel",
            make_lathe(
                [(0.24, 0), (0.24, 0.09), (0.18, 0.09), (0.18, 0.06), (0.06, 0.06), (0.05, 0.14)],
                (0.7 * x, 0.24, z + 0.04),
                axis="z",
            ).mirror_corners(),
            prop.choose_material("wheels", "walnut", main),
        )
    prop.add_part(
        "post",
        make_rod(
            (-0.6 * x if style == "trebuchet" else 0.2, 0.24, z),
            (0.2, height + 0.06, z),
            0.055,
            section="square",
        ).mirror_pair("z"),
        main,
    )
    prop.add_part(
        "brace",
        make_rod((0.85 * x, 0.25, z), (0.2, height - 0.05, z), 0.045, section="square").mirror_pair(
            "z"
        ),
        main,
    )
    prop.add_part(
        "crossbar", make_cylinder(0.065, 2 * z + 0.2, (0.2, height, -z - 0.1), axis="z"), main
    )
    arm = prop.choose_material("an arm", main)
    if style == "trebuchet":
        prop.add_part(
            "arm",
            make_rod(
                (0.6, height - 0.36, 0),
                (-0.95, height + 1.03, 0),
                0.065,
                end_scale=0.55,
                section="square",
            ),
            arm,
        )
        prop.add_part(
            "counterweight",
            make_box((0.5, 0.5, 1.3 * z), (0.6, height - 0.58, 0), taper=0.7),
            prop.choose_material("a counterweight", "stone", "walnut"),
        )
        prop.add_part("rope", make_cylinder(0.02, 0.55, (-0.93, height + 0.48, 0)), "rope")
        prop.add_part("boulder", make_sphere(0.14, (-0.93, height + 0.42, 0)), "stone")
    else:
        prop.add_part("winch", make_cylinder(0.11, 2 * z, (0.1, 0.26, -z), axis="z"), "rope")
        prop.add_part("arm", make_box((1.2, 0.09, 0.09), (-0.55, 0, 0), axis="x"), arm)
        prop.add_part(
            "bucket",
            make_lathe(
                [(0.1, -0.06), (0.2, 0.04), (0.22, 0.14), (0.18, 0.14), (0.1, 0.04)], (-1.25, 0, 0)
            ),
            prop.choose_material("a bucket", main, "iron"),
        )
        if style == "loaded":
            prop.add_part(
                "boulder",
                make_sphere(0.16, (-1.25, 0.18, 0)),
                prop.choose_material("a boulder|a rock", "stone"),
            )
        angle = -prop.sample_uniform(14, 42) if style == "loaded" else -78
        prop.transform_parts(
            lambda shape: shape.rotate(z=angle).move(0.1, 0.26), "arm", "bucket", "boulder"
        )
    scale_and_ground(prop, 2 if style == "trebuchet" else 1.4)
