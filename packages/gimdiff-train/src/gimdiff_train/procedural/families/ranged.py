"""Bows, arrows and targets."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category

WOODS = ("wood", "walnut", "oak")


@register_category(
    "bow|archery bow|hunting bow|archer's bow",
    "limb*2 grip string tip*2 arrow arrowhead fletching",
    stands=False,
    weight=2,
)
def build_bow(prop: Prop) -> None:
    style = prop.choose_style(
        long="=longbow|=long bow|simple",
        recurve="recurve|elven|=recurve bow",
        horse="=horse bow|=composite bow|Mongol",
        short="=short bow|=shortbow|deeply curved",
    )
    main, depth = (
        prop.choose_main_material(*WOODS, labels="limbs"),
        prop.sample_uniform(0.75, 1.3)
        * {"long": 0.14, "recurve": 0.19, "short": 0.29, "horse": 0.25}[style],
    )
    offsets = {"recurve": (0.82, 1, 0.7, 0.1, 0.05), "horse": (0.6, 0.95, 0.9, 0.3, 0.05)}.get(
        style, (1, 0.94, 0.75, 0.43, 0)
    )
    path = [(depth * u, y, 0) for u, y in zip(offsets, (0, 0.14, 0.28, 0.4, 0.5), strict=True)]
    prop.add_part("limb", make_tube(path, [0.022, 0.021, 0.011]).mirror_pair("y"), main)
    x = path[0][0]
    prop.add_part(
        "grip",
        make_cylinder(0.031, 0.14, (x + 0.002, -0.07, 0)),
        prop.choose_material("a grip|a handle", "leather", "red leather", "black leather"),
        "ribs",
    )
    prop.add_part(
        "string",
        make_cylinder(0.006, 1, (path[-1][0], -0.5, 0)),
        prop.choose_material("a string|a bowstring", "cream"),
    )
    prop.add_part(
        "tip",
        make_sphere((0.019, 0.03, 0.019), path[-1]).mirror_pair("y"),
        prop.choose_material("tips", "gold", "bone", main),
    )
    if prop.sample_flag("with an arrow|=bow and arrow", 0.3):
        prop.add_part("arrow", make_cylinder(0.008, 0.55, (-0.03, 0.03, 0.01), axis="x"), "pine")
        prop.add_part(
            "arrowhead",
            make_loft(
                [(0.5, 0.012, 0.03), (0.6, 0.002, 0.002)],
                (0, 0.03, 0.01),
                axis="x",
                section="diamond",
            ),
            "steel",
        )
        prop.add_part(
            "fletching",
            make_loft(
                [(-0.02, 0.006, 0.035), (0.05, 0.006, 0.03), (0.09, 0.006, 0.008)],
                (0, 0.03, 0.01),
                axis="x",
                section="square",
            ),
            "red",
        )
    scale_and_ground(prop, 1.7 if style == "long" else 1.2)


@register_category(
    "crossbow|cross bow|arbalest|hunting crossbow",
    "stock limb*2 string*2 band trigger stirrup|magazine bolt bolt_head grip",
    conditions="dirty",
    stands=False,
)
def build_crossbow(prop: Prop) -> None:
    style = prop.choose_style(
        heavy="heavy|medieval|with a stirrup",
        hand="=hand crossbow|=pistol crossbow|small",
        repeating="repeating|with a magazine",
    )
    main, metal = (
        prop.choose_main_material(*WOODS, labels="a stock"),
        prop.choose_material("limbs|arms", "iron", "steel", "walnut"),
    )
    span, sweep = prop.sample_uniform(0.28, 0.62), prop.sample_uniform(0.08, 0.3)
    rear = (
        (-0.22, 0.03, 0.035, 0)
        if style == "hand"
        else (-prop.sample_uniform(0.36, 0.8), 0.035, 0.075, -0.06)
    )
    prop.add_part(
        "stock",
        make_loft(
            [rear, (-0.18, 0.03, 0.038, -0.005), (0, 0.036, 0.04, 0), (0.42, 0.032, 0.032, 0)],
            axis="x",
            section="square",
        ),
        main,
    )
    tip = (0.36 - sweep, 0.03, span)
    prop.add_part(
        "limb",
        make_tube(
            [(0.36, 0.01, 0), (0.36 - 0.25 * sweep, 0.02, 0.55 * span), tip],
            [0.022, 0.012],
            normal="y",
            flatten=1.5,
        ).mirror_pair("z"),
        metal,
    )
    prop.add_part(
        "string",
        make_rod(tip, (-0.06, 0.045, 0), 0.007).mirror_pair("z"),
        prop.choose_material("a string", "cream"),
    )
    prop.add_part("band", make_box((0.08, 0.09, 0.1), (0.35, 0, 0)), "iron")
    prop.add_part("trigger", make_rod((-0.06, -0.02, 0), (-0.11, -0.12, 0), 0.011), "iron")
    prop.add_part("bolt", make_cylinder(0.011, 0.55, (-0.06, 0.047, 0), axis="x"), "pine")
    prop.add_part(
        "bolt_head",
        make_cylinder(0.027, 0.08, (0.47, 0.047, 0), axis="x", end_radius=0.002),
        "steel",
    )
    if style == "heavy":
        prop.add_part("stirrup", make_arc(0.075, 0.012, (0.48, -0.01, 0), normal="y"), "iron")
    elif style == "repeating":
        prop.add_part("magazine", make_box((0.3, 0.14, 0.055), (0.13, 0.1, 0), axis="x"), main)
    else:
        prop.add_part("grip", make_rod((-0.16, 0, 0), (-0.24, -0.22, 0), 0.036), main)
    scale_and_ground(prop, 0.5 if style == "hand" else 0.85)


@register_category(
    "arrow|archery arrow|crossbow bolt|hunting arrow",
    "shaft*3 head*3 fletching*9 quiver band*2 flame",
    stands=False,
)
def build_arrow(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "quiver": "a quiver of {}s|a quiver full of {}s|{}s in a quiver",
            "fire": "flaming|burning|fire",
        },
        broad="broadhead|with a broad tip",
        bodkin="bodkin|with a narrow tip",
        leaf="with a leaf-shaped tip|elven",
    )
    main, steel = (
        prop.choose_main_material("wood", "pine", "walnut", labels="a shaft"),
        prop.choose_material("a tip|an arrowhead|a head", "steel", "iron"),
    )
    feathers, size = (
        prop.choose_material("feathers|fletching", "red", "white", "any paint"),
        prop.sample_uniform(0.75, 1.45),
    )
    width, shoulder = {"bodkin": (0.025, 0.9), "leaf": (0.045, 0.91)}.get(style, (0.06, 0.865))
    vane = make_extrusion(
        [(0, 0.05), (0.055 * size, 0.01), (0.055 * size, 0.14 * size), (0, 0.22 * size)], 0.012
    )
    for x, z in [(-0.045, 0.0), (0.045, 0.02), (0.0, -0.05)] if style == "quiver" else [(0.0, 0.0)]:
        prop.add_part("shaft", make_cylinder(0.012, 0.88, (x, 0, z)), main)
        prop.add_part(
            "fletching", [each.move(x, 0, z) for each in vane.repeat_radially(3)], feathers
        )
        if style != "quiver":
            prop.add_part(
                "head",
                make_loft(
                    [(0.85, 0.012, 0.012), (shoulder, width * size, 0.02), (1.02, 0.002, 0.002)],
                    section="diamond",
                ),
                steel,
            )
    if style == "quiver":
        prop.transform_parts(lambda shape: shape.rotate(z=180).move(y=0.95))
        prop.add_part(
            "quiver",
            make_lathe([(0.085, 0), (0.11, 0.68), (0.09, 0.68), (0.08, 0.62)]),
            prop.choose_material("a quiver", "leather"),
        )
        prop.add_part(
            "band",
            [
                make_cylinder(radius, 0.05, (0, y, 0))
                for radius, y in ((0.104, 0.06), (0.123, 0.55))
            ],
            "chocolate leather",
        )
    elif style == "fire":
        prop.add_part(
            "flame",
            make_lathe([(0.02, 0.72), (0.07, 0.8), (0.045, 0.9), (0.005, 0.98)], smooth=True),
            "flame",
        )
    scale_and_ground(prop, 0.75)


@register_category(
    "target|archery target|bullseye|shooting target|practice target",
    "board ring*5 leg*3 base arrow fletching",
    conditions="dirty",
    stretch=False,
)
def build_target(prop: Prop) -> None:
    style = prop.choose_style(
        tripod="on a tripod|on a stand|on an easel",
        post="on a post|on a pole",
        square="square|on a square board",
    )
    main, wood = (
        prop.choose_main_material("red", "red", "blue", labels="rings"),
        prop.choose_material("a stand|a frame", *WOODS),
    )
    radius = prop.sample_uniform(0.34, 0.62)
    y = radius + prop.sample_uniform(0.18, 0.95)
    prop.add_part(
        "board",
        make_cylinder(
            radius,
            0.12,
            (0, 0, -0.12),
            axis="z",
            section="square" if style == "square" else "round",
        ),
        prop.choose_material("a board", "straw", "pine"),
    )
    count = prop.sample_count("rings", [3, 5], rare=[4])
    for index in range(count):
        prop.add_part(
            "ring",
            make_cylinder(
                0.88 * radius * (1 - index / (count - 0.2)),
                0.04 + 0.016 * index,
                (0, 0, -0.022),
                axis="z",
            ),
            main if (count - index) % 2 else "white",
        )
    if prop.sample_flag("with an arrow|with an arrow in it", 0.25):
        prop.add_part("arrow", make_cylinder(0.013, 0.6, (0.04, 0.03, 0), axis="z"), "wood")
        prop.add_part(
            "fletching",
            make_cylinder(
                0.015, 0.14, (0.04, 0.03, 0.46), axis="z", end_radius=0.06, section="fluted"
            ),
            "white",
        )
    prop.transform_parts(lambda shape: shape.rotate(x=-12 * (style == "tripod")).move(y=y))
    if style == "tripod":
        top = (0.05, y + 0.6 * radius, -0.19)
        prop.add_part(
            "leg",
            [
                *make_rod((0.5, 0, 0.08), top, 0.04, section="square").mirror_pair(),
                make_rod((0, 0, -0.8), (0, *top[1:]), 0.04, section="square"),
            ],
            wood,
        )
    else:
        leg = make_box((0.09, y + 0.2, 0.09), base=(0, 0.02, -0.14))
        prop.add_part("leg", leg if style == "post" else leg.move(0.7 * radius).mirror_pair(), wood)
        prop.add_part(
            "base",
            make_box(
                (0.6 if style == "post" else 2 * radius, 0.08, 0.55), base=(0, 0, -0.1), axis="x"
            ),
            wood,
        )
    scale_and_ground(prop)
