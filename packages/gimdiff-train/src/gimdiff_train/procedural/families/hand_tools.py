"""Hand tools, built upright at unit length."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_lathe,
    make_loft,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category

WOODS = ("wood", "oak", "pine", "walnut")
METALS = ("steel", "iron", "metal")


def add_handle(prop: Prop, start: float, end: float, radius: float, grip: bool = True) -> Finish:
    wood = prop.choose_material("a handle|a shaft", *WOODS)
    prop.add_part("handle", make_cylinder(radius, end - start, (0, start, 0)), wood)
    if grip and prop.sample_option("a grip|a wrapped grip", 0.5):
        prop.add_part(
            "grip",
            make_cylinder(radius + 0.011, 0.28, (0, start - 0.01, 0)),
            prop.choose_material("a grip", "leather", "rubber", "red rubber"),
            "ribs",
        )
    return wood


@register_category(
    "hammer|hand hammer|heavy hammer",
    "handle grip head claw|spike*2 band*2",
    conditions="rusty dirty",
    stands=False,
    weight=3,
)
def build_hammer(prop: Prop) -> None:
    style = prop.choose_style(
        mallet="=mallet|=mallet|=gavel",
        claw="=claw hammer|carpenter's",
        sledge="=sledgehammer|=sledge hammer|=maul",
        smith="blacksmith's|=smithing hammer|cross-peen",
        war="=war hammer|=warhammer|=battle hammer|dwarven",
    )
    main, size = (
        prop.choose_main_material(*(WOODS if style == "mallet" else METALS), labels="a head"),
        prop.sample_uniform(0.8, 1.5),
    )
    add_handle(
        prop,
        -0.88,
        0.08 * size if style != "claw" else 0.03,
        0.025 if style in ("sledge", "war") else 0.036,
    )
    if style == "claw":
        head = make_lathe(
            [(0.055, -0.07), (0.06, 0.06), (0.04, 0.11), (0.068, 0.14), (0.068, 0.21)], axis="x"
        )
        prop.add_part(
            "claw",
            [
                make_tube(
                    [(-0.03, 0.01, z), (-0.15, 0, z), (-0.26, -0.1, 1.6 * z)],
                    [0.048, 0.032, 0.008],
                    flatten=0.6,
                ).scale(size, size, size)
                for z in (-0.022, 0.022)
            ],
            main,
        )
    elif style == "smith":
        head = make_loft(
            [(-0.22, 0.065, 0.012), (-0.08, 0.07, 0.07), (0.16, 0.07, 0.07), (0.18, 0.055, 0.055)],
            axis="x",
            section="square",
        )
    else:
        radius, half = {"sledge": (0.065, 0.15), "war": (0.11, 0.21), "mallet": (0.13, 0.22)}[style]
        head = make_lathe(
            [
                (0.8 * radius, -half),
                (radius, 0.025 - half),
                (radius, half - 0.025),
                (0.8 * radius, half),
            ],
            axis="x",
            section="round" if style == "mallet" else "octagon" if style == "sledge" else "square",
        )
        if style != "sledge":
            band = make_cylinder(
                radius + 0.014,
                0.04,
                (0.5 * half, 0, 0),
                axis="x",
                section="round" if style == "mallet" else "square",
            )
            prop.add_part(
                "band",
                band.scale(size, size, size).mirror_pair(),
                prop.choose_material("bands|trim", "gold", "iron", "bronze"),
            )
        if style == "war" and prop.sample_option("a spike", 0.5):
            prop.add_part(
                "spike",
                make_cylinder(0.055, 0.2, (0, 0.08 * size, 0), end_radius=0.003, section="diamond"),
                main,
            )
    prop.add_part("head", head.scale(size, size, size), main)
    scale_and_ground(prop, 0.95 if style in ("sledge", "war") else 0.35)


@register_category(
    "pickaxe|pick axe|pickax|mining pick|pick|miner's pickaxe",
    "handle grip socket blade*2",
    conditions="rusty dirty",
    stands=False,
    weight=2,
)
def build_pickaxe(prop: Prop) -> None:
    style = prop.choose_style(
        double="double-pointed|curved|classic",
        mattock="=mattock|with a flat blade",
        hammer="with a hammer end|single-pointed",
    )
    main, span, drop = (
        prop.choose_main_material(*METALS, labels="a head|a blade"),
        prop.sample_uniform(0.26, 0.55),
        prop.sample_uniform(0.1, 0.55),
    )
    drop *= span
    add_handle(prop, -0.92, 0.08, 0.027)
    prop.add_part("socket", make_box((0.1, 0.12, 0.085)), prop.choose_material("a socket", main))
    point = make_tube(
        [(0, 0, 0), (0.55 * span, -0.25 * drop, 0), (span, -drop, 0)],
        [0.052, 0.04, 0.005],
        flatten=0.7,
        section="diamond",
    )
    other = {
        "double": point.mirror(),
        "mattock": make_loft(
            [
                (-0.8 * span, 0.075, 0.008, -drop),
                (-0.45 * span, 0.05, 0.022, -0.25 * drop),
                (0, 0.03, 0.04, 0),
            ],
            axis="x",
            smooth=True,
            section="square",
        ),
        "hammer": make_box((0.16, 0.085, 0.07), (-0.09, 0, 0), axis="x"),
    }[style]
    prop.add_part("blade", [point, other], main)
    scale_and_ground(prop, 0.9)


def add_end_grip(prop: Prop, y: float, wood: Finish) -> None:
    style = prop.choose_style(
        loop="with a D-handle|with a D-grip",
        bar="with a T-handle",
        plain="with a long handle|with a straight handle",
    )
    if style == "loop":
        prop.add_part(
            "yoke",
            make_arc(0.06, 0.013, (0, y + 0.055, 0), start=165, end=375),
            prop.choose_material("a grip", "iron", "black plastic", "red plastic"),
        )
    if style != "plain":
        prop.add_part(
            "grip",
            make_cylinder(0.017, 0.14, (-0.07, y + 0.065 * (style == "loop"), 0), axis="x"),
            wood,
        )


@register_category(
    "shovel|spade|garden spade|digging shovel|garden shovel",
    "handle blade socket yoke grip",
    conditions="rusty dirty",
    stands=False,
    weight=2,
)
def build_shovel(prop: Prop) -> None:
    style = prop.choose_style(
        {"trowel": "=trowel|=garden trowel", "hoe": "=hoe|=garden hoe"},
        pointed="pointed|with a rounded blade",
        square="square|with a flat blade",
        snow="=snow shovel|with a wide blade",
    )
    main = prop.choose_main_material(*METALS, labels="a blade|a head")
    width, length = (
        prop.sample_uniform(0.075, 0.135) * (1.7 if style in ("snow", "trowel") else 1),
        prop.sample_uniform(*((0.45, 0.57) if style == "trowel" else (0.22, 0.4))),
    )
    if style == "hoe":
        prop.add_part(
            "blade", make_box((0.15, 0.016, 0.14), (0, 0.01, 0.055), axis="z", taper=1.2), main
        )
        add_handle(prop, 0, 1, 0.015, grip=False)
        prop.add_part("socket", make_cylinder(0.025, 0.09, (0, -0.005, 0)), main)
        scale_and_ground(prop, 1.4)
        return
    factors = (0.06, 0.62, 0.95, 1) if style in ("pointed", "trowel") else (1, 1, 0.97, 0.92)
    prop.add_part(
        "blade",
        make_loft(
            [
                (t * length, factor * width, 0.01, offset)
                for t, factor, offset in zip(
                    (0, 0.2, 0.55, 1), factors, (0.035, 0.015, 0, 0), strict=True
                )
            ],
            smooth=True,
            section="rounded",
        ),
        main,
    )
    prop.add_part(
        "socket",
        make_lathe([(0.006, 0.45 * length), (0.026, length), (0.024, length + 0.12)]),
        main,
    )
    if style == "trowel":
        add_handle(prop, length + 0.1, 1, 0.05, grip=False)
    else:
        add_end_grip(prop, 0.95, add_handle(prop, length, 0.95, 0.016, grip=False))
    scale_and_ground(prop, 0.3 if style == "trowel" else 1.15)


@register_category(
    "pitchfork|pitch fork|hay fork|hayfork|farm fork",
    "handle socket crossbar prong*8 yoke grip",
    conditions="rusty dirty",
    stands=False,
)
def build_pitchfork(prop: Prop) -> None:
    style = prop.choose_style(
        {"rake": "=rake|=garden rake"},
        hay="with curved prongs",
        garden="=garden fork|with straight prongs",
        splayed="rustic|with splayed prongs",
    )
    main, x = (
        prop.choose_main_material(*METALS, labels="prongs|tines|a head"),
        prop.sample_uniform(0.07, 0.15) * (1.6 if style == "rake" else 1),
    )
    wood = add_handle(prop, 0, 0.74, 0.015, grip=False)
    prop.add_part("socket", make_cylinder(0.023, 0.08, (0, 0.67, 0)), main)
    prop.add_part(
        "crossbar", make_cylinder(0.014, 2 * x + 0.02, (-x - 0.01, 0.75, 0), axis="x"), main
    )
    count = (
        prop.sample_count("prongs|tines", [7, 8], rare=[6])
        if style == "rake"
        else prop.sample_count("prongs|tines", [3, 4], rare=[2, 5])
    )
    length, curve = prop.sample_uniform(0.2, 0.38), prop.sample_uniform(0.03, 0.12)
    for u in np.linspace(-x, x, count):
        spread, bend = (1.5 if style == "splayed" else 1), curve * (style != "garden")
        path = (
            [(u, 0.75, 0), (u, 0.76, 0.04), (u, 0.745, 0.085)]
            if style == "rake"
            else [
                (u, 0.745, 0),
                (u * (1 + spread) / 2, 0.75 + length / 2, 0),
                (u * spread, 0.75 + length, bend),
            ]
        )
        prop.add_part("prong", make_tube(path, [0.012, 0.011, 0.005], normal="x"), main)
    if style == "garden":
        prop.transform_parts(lambda shape: shape.rotate(z=180))
        add_end_grip(prop, 0, wood)
    scale_and_ground(prop, 1.5)


@register_category(
    "broom|broomstick|sweeping brush|sweeping broom",
    "handle bristles binding*2 block",
    conditions="dirty",
    stands=False,
)
def build_broom(prop: Prop) -> None:
    style = prop.choose_style(
        {"mop": "=mop|=floor mop"},
        besom="witch's|=besom|=witch broom|round",
        flat="=corn broom|flat",
        push="=push broom|wide",
    )
    main, bristles = (
        prop.choose_main_material(*WOODS, labels="a handle"),
        prop.choose_material("bristles|a head", "off-white fabric" if style == "mop" else "straw"),
    )
    width, length, bend = (
        prop.sample_uniform(0.075, 0.165),
        prop.sample_uniform(0.24, 0.42),
        0.03 * (style == "besom"),
    )
    prop.add_part(
        "handle",
        make_tube([(0, 0.09, 0), (0, 0.4, 0), (bend, 0.65, 0), (-bend, 0.85, 0), (0, 1, 0)], 0.015),
        main,
    )
    binding = prop.choose_material("a binding|a band", "rope", "red", "leather")
    if style == "push":
        prop.add_part(
            "bristles",
            make_box((4 * width, 0.085, 0.075), base=(0, 0, 0), axis="x"),
            bristles,
            "ribs",
        )
        prop.add_part(
            "block", make_box((4 * width + 0.025, 0.04, 0.1), base=(0, 0.07, 0), axis="x"), main
        )
    else:
        length *= 0.7 if style == "mop" else 1
        depth = 0.03 if style == "flat" else width
        factors = (0.55, 1, 0.85) if style == "besom" else (1.25, 1.05, 0.75)
        stations = [
            *(
                (t * length, factor * width, factor * depth)
                for t, factor in zip((0, 0.3, 0.62), factors, strict=True)
            ),
            (0.88 * length, 0.035, 0.028),
            (length, 0.042, 0.032),
        ]
        prop.add_part(
            "bristles", make_loft(stations, smooth=True, section="fluted"), bristles, "planks"
        )
        prop.add_part("binding", make_cylinder(0.047, 0.03, (0, 0.83 * length, 0)), binding)
    scale_and_ground(prop, 1.4)
