"""Workshop and yard equipment."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section

WOODS = ("wood", "oak", "pine", "walnut")


@register_category(
    "anvil|blacksmith anvil|blacksmith's anvil|smithing anvil|forge anvil",
    "body face horn*2 stump band hammer*2",
    conditions="rusty dirty",
    weight=2,
)
def build_anvil(prop: Prop) -> None:
    main = prop.choose_main_material("iron", "gunmetal metal", "metal")
    style = prop.choose_style(
        london="with a horn|classic",
        double="double-horned|with two horns",
        block="blocky|hornless|dwarven",
    )
    x, height, z = (
        prop.sample_uniform(0.15, 0.27),
        prop.sample_uniform(0.21, 0.38),
        prop.sample_uniform(0.06, 0.11),
    )
    prop.add_part(
        "body",
        make_loft(
            [
                (0, x, 1.6 * z),
                (0.04, x, 1.6 * z),
                (0.3 * height, 0.5 * x, 0.75 * z),
                (0.55 * height, 0.45 * x, 0.65 * z),
                (height - 0.06, 0.9 * x, 0.9 * z),
            ],
            section="square",
        ),
        main,
    )
    heel = x + 0.09 * (style != "double")
    prop.add_part(
        "face",
        make_loft(
            [
                (-heel, z, 0.02, 0.025),
                (-0.75 * x, z, 0.045, 0),
                (0.75 * x, z, 0.045, 0),
                (
                    heel if style == "block" else x,
                    z,
                    0.02 if style == "block" else 0.045,
                    0.025 * (style == "block"),
                ),
            ],
            (0, height - 0.045, 0),
            axis="x",
            section="square",
        ),
        prop.choose_material("a top|a face", main, main, "steel"),
    )
    if style != "block":
        reach = prop.sample_uniform(0.15, 0.32)
        horn = make_loft(
            [
                (x - 0.03, 0.85 * z, 0.048, 0),
                (x + 0.45 * reach, 0.55 * z, 0.033, 0.012),
                (x + reach, 0.005, 0.005, 0.035),
            ],
            (0, height - 0.056, 0),
            axis="x",
            smooth=True,
        )
        prop.add_part("horn", horn.mirror_pair() if style == "double" else horn, main)
    if prop.sample_flag("with a hammer|with a hammer on top", 0.15):
        prop.add_part("hammer", make_box((0.055, 0.055, 0.12), (0.05, height + 0.02, 0)), "steel")
        prop.add_part(
            "hammer",
            make_rod((0.05, height + 0.02, 0), (-0.22, height + 0.008, 0.04), 0.013),
            "wood",
        )
    if prop.sample_option("a stump|a base|a log base", 0.35):
        depth = prop.sample_uniform(0.17, 0.34)
        prop.add_part(
            "stump",
            make_lathe([(x + 0.12, -depth), (x + 0.08, 0.06 - depth), (x + 0.07, 0.012)]),
            prop.choose_material("a stump|a base", "bark", "wood"),
        )
        prop.add_part("band", make_cylinder(x + 0.091, 0.04, (0, -0.1, 0)), "iron")
    scale_and_ground(prop)


@register_category(
    "grindstone|grinding wheel|sharpening wheel|grinding stone|whetstone wheel",
    "wheel axle crank leg|post*4 rail*2 crossbar*2 trough seat",
    conditions="mossy dirty",
)
def build_grindstone(prop: Prop) -> None:
    main, wood = (
        prop.choose_main_material("stone", "sandstone", "granite", labels="a wheel|a stone"),
        prop.choose_material("a frame|a stand", *WOODS),
    )
    style = prop.choose_style(
        trestle="on a trestle|on an A-frame",
        bench="with a seat|on a bench",
        trough="with a trough|with a water trough",
    )
    radius, half = prop.sample_uniform(0.22, 0.42), prop.sample_uniform(0.04, 0.1)
    y = radius + prop.sample_uniform(0.15, 0.48)
    prop.add_part(
        "wheel",
        make_lathe(
            [
                (radius - 0.02, -half),
                (radius, 0.02 - half),
                (radius, half - 0.02),
                (radius - 0.02, half),
            ],
            (0, y, 0),
            axis="z",
        ),
        main,
    )
    prop.add_part("axle", make_cylinder(0.03, 0.48, (0, y, -0.22), axis="z"), "iron")
    prop.add_part(
        "crank",
        make_tube(
            [
                (0, y, 0.24),
                (0, y + 0.02, 0.25),
                (0, y + 0.17, 0.25),
                (0, y + 0.19, 0.28),
                (0, y + 0.19, 0.4),
            ],
            0.018,
            normal="x",
            smooth=False,
        ),
        prop.choose_material("a crank|a handle", "iron"),
    )
    if style == "trestle":
        prop.add_part(
            "leg",
            make_rod(
                (0.36, 0.03, 0.16), (0, y + 0.05, 0.16), 0.036, section="square"
            ).mirror_corners(),
            wood,
        )
        prop.add_part(
            "rail", make_box((0.9, 0.07, 0.1), base=(0, 0, 0.16), axis="x").mirror_pair("z"), wood
        )
        prop.add_part(
            "crossbar", make_box((0.07, 0.05, 0.32), (0.36, 0.035, 0), axis="z").mirror_pair(), wood
        )
    elif style == "bench":
        prop.add_part(
            "rail",
            make_box((1.25, 0.08, 0.07), (-0.17, y - 0.04, 0.15), axis="x").mirror_pair("z"),
            wood,
        )
        prop.add_part(
            "leg",
            [
                each.move(-0.17)
                for each in make_box((0.07, y - 0.03, 0.09), base=(0.53, 0, 0.15)).mirror_corners()
            ],
            wood,
        )
        prop.add_part("seat", make_box((0.32, 0.05, 0.42), (-0.64, y + 0.01, 0), axis="z"), wood)
    else:
        prop.add_part(
            "trough",
            make_lathe(
                [(0.85, 0), (1, y - 0.18), (0.86, y - 0.18), (0.8, y - 0.28)], section="square"
            ).scale(radius + 0.14, 1, 0.18),
            wood,
            "boards",
        )
        prop.add_part(
            "post", make_box((0.1, y + 0.06, 0.06), base=(0, 0, 0.18)).mirror_pair("z"), wood
        )


@register_category(
    "ladder|rung ladder|climbing ladder",
    "rail*4 rung*12 top brace*2",
    conditions="dirty mossy rusty",
    stands=False,
    weight=2,
)
def build_ladder(prop: Prop) -> None:
    style = prop.choose_style(
        {"rope": "=rope ladder"},
        straight="straight|simple",
        tapered="rustic|tapered|orchard",
        step="=stepladder|=step ladder|folding|A-frame",
        hooked="with hooks|industrial|=pool ladder",
    )
    main = prop.choose_main_material(*(("steel", "yellow metal") if style == "hooked" else WOODS))
    count = prop.sample_count(
        "rungs|steps", [4, 5] if style == "step" else [5, 6, 7, 8], rare=[3, 4, 9, 10]
    )
    height, x, radius = (
        0.3 * (count + 0.8),
        prop.sample_uniform(0.22, 0.3),
        prop.sample_uniform(0.03, 0.042),
    )
    top, z = x * (0.65 if style in ("tapered", "step") else 1), 0.24 * height * (style == "step")
    section: Section = "square" if style in ("straight", "step") else "round"
    rail = make_rod((x, 0, z), (top, height, 0.03 * (style == "step")), radius, section=section)
    prop.add_part(
        "rail",
        rail.mirror_corners() if style == "step" else rail.mirror_pair(),
        "rope" if style == "rope" else main,
    )
    rungs = main if style == "rope" else prop.choose_material("rungs|steps", main)
    for index in range(count):
        t = 0.3 * (index + 1) / height
        half = x + (top - x) * t + 0.09 * (style in ("tapered", "rope"))
        prop.add_part(
            "rung",
            make_rod(
                (-half, t * height, z * (1 - t)),
                (half, t * height, z * (1 - t)),
                (0.07 if style == "step" else 0.75 * radius, 0.75 * radius),
                section=section,
            ),
            rungs,
        )
    if style == "step":
        prop.add_part("top", make_box((2 * top + 0.14, 0.06, 0.24), (0, height, 0), axis="x"), main)
        prop.add_part(
            "brace",
            make_rod(
                ((x + top) / 2, height / 2, -z / 2), ((x + top) / 2, height / 2, z / 2), 0.02
            ).mirror_pair(),
            "iron",
        )
    elif style == "hooked":
        prop.add_part(
            "brace",
            make_arc(0.17, radius, (x, height - 0.02, -0.17), normal="x", end=200).mirror_pair(),
            main,
        )
    scale_and_ground(prop)


@register_category(
    "wheelbarrow|wheel barrow|barrow|garden barrow",
    "tray handle*2 grip*2 leg*2 wheel*2 hub load headboard",
    conditions="rusty dirty",
    stretch=False,
)
def build_wheelbarrow(prop: Prop) -> None:
    style = prop.choose_style(
        rounded="modern|with a rounded tray",
        box="rustic|medieval|with a square tray",
        flat="with a flat bed|=brick barrow|flatbed",
        deep="deep|with a deep tray",
    )
    main = prop.choose_main_material(
        *(WOODS if style in ("box", "flat") else ("green metal", "red metal", "steel")),
        labels="a tray",
    )
    frame = prop.choose_material("handles|a frame", *WOODS, "iron")
    x, z, top = (
        prop.sample_uniform(0.36, 0.53),
        prop.sample_uniform(0.26, 0.45),
        prop.sample_uniform(0.5, 0.7) + 0.2 * (style == "deep"),
    )
    section: Section = "square" if style == "box" else "rounded"
    if style == "flat":
        prop.add_part(
            "tray",
            make_box((0.85, 0.07, 2 * z), axis="x").rotate(z=-12).move(-0.1, 0.38),
            main,
            "planks",
        )
        board = (
            make_box((0.06, top - 0.1, 2 * z - 0.04), base=(0, 0, 0)).rotate(z=-18).move(0.27, 0.3)
        )
        prop.add_part("headboard", board, main, "boards")
    else:
        prop.add_part(
            "tray",
            make_lathe(
                [
                    (0.8 if style == "box" else 0.62, 0.34),
                    (1, top - 0.03),
                    (1.04, top),
                    (0.93, top),
                    (0.58, 0.39),
                ],
                section=section,
            ).scale(x, 1, z),
            main,
            "boards" if style == "box" else None,
        )
    count = prop.sample_count("wheels", [1], rare=[1, 2])
    rear = prop.sample_uniform(0.8, 1.2)
    prop.add_part(
        "handle",
        make_rod(
            (0.56, 0.2, 0.08),
            (-rear, 0.32 + 0.22 * rear, 0.157 + 0.137 * rear),
            0.028,
            section="square",
        ).mirror_pair("z"),
        frame,
    )
    prop.add_part(
        "grip",
        make_rod((-0.78, 0.494, 0.264), (-0.95, 0.531, 0.287), 0.043)
        .move(0.9 - rear, 0.22 * (rear - 0.9), 0.137 * (rear - 0.9))
        .mirror_pair("z"),
        prop.choose_material("grips", "rubber", frame),
    )
    prop.add_part(
        "leg", make_box((0.05, 0.38, 0.05), base=(-0.28, 0, 0.195)).mirror_pair("z"), frame
    )
    wheel = make_lathe(
        [
            (0.12, -0.03),
            (0.14, -0.05),
            (0.19, -0.045),
            (0.2, 0),
            (0.19, 0.045),
            (0.14, 0.05),
            (0.12, 0.03),
        ],
        (0.55, 0.2, 0),
        axis="z",
    )
    prop.add_part(
        "wheel",
        wheel if count == 1 else wheel.move(z=0.17).mirror_pair("z"),
        prop.choose_material(
            "a wheel" if count == 1 else "wheels", "walnut" if style == "box" else "rubber"
        ),
    )
    prop.add_part(
        "hub", make_cylinder(0.05, 0.24 * count, (0.55, 0.2, -0.12 * count), axis="z"), "steel"
    )
    if style != "flat" and prop.sample_flag(
        "full of dirt|filled with soil|loaded|full of earth", 0.25
    ):
        prop.add_part("load", make_sphere((0.88 * x, 0.17, 0.88 * z), (0, top - 0.03, 0)), "soil")


@register_category(
    "gear|cog|cogwheel|gear wheel|sprocket",
    "wheel hub|axle*2 tooth*16 spoke*6",
    conditions="rusty dirty",
    stretch=False,
    stands=False,
)
def build_gear(prop: Prop) -> None:
    main = prop.choose_main_material("steel", "brass", "iron", "bronze", "copper")
    style = prop.choose_style(
        solid="solid|with an axle",
        spoked="spoked|with spokes|clockwork|steampunk",
        shaft="on a shaft|=pinion",
        ring="with a hole|hollow",
    )
    count, depth, length = (
        prop.sample_count("teeth", [8, 10, 12], rare=[6, 9, 16]),
        prop.sample_uniform(0.04, 0.19),
        prop.sample_uniform(0.09, 0.2),
    )
    width = 0.72 / count
    prop.add_part(
        "tooth",
        make_loft(
            [
                (0.34, 1.15 * width, 0.85 * depth),
                (0.42, 1.1 * width, 0.85 * depth),
                (0.4 + length, 0.65 * width, 0.85 * depth),
            ],
            section="square",
        ).repeat_radially(count, "z"),
        prop.choose_material("teeth", main),
    )
    if style in ("solid", "shaft"):
        prop.add_part(
            "wheel",
            make_lathe(
                [
                    (0.3, -0.5 * depth),
                    (0.32, -depth),
                    (0.41, -depth),
                    (0.41, depth),
                    (0.32, depth),
                    (0.3, 0.5 * depth),
                ],
                axis="z",
            ),
            main,
        )
    else:
        thickness = 0.12 if style == "ring" else 0.05
        prop.add_part(
            "wheel",
            make_arc(
                0.41 - thickness, thickness, end=374, flatten=depth / thickness, section="square"
            ),
            main,
        )
    if style != "ring":
        radius, reach = (
            (0.09, prop.sample_uniform(0.25, 0.45)) if style == "shaft" else (0.05, 0.06)
        )
        prop.add_part(
            "hub",
            make_lathe(
                [
                    (radius, -depth - reach),
                    (radius, -depth),
                    (radius + 0.07, -depth),
                    (radius + 0.07, depth),
                    (radius, depth),
                    (radius, depth + reach),
                ],
                axis="z",
            ),
            prop.choose_material("a hub|an axle", main, "iron"),
        )
    if style == "spoked":
        prop.add_part(
            "spoke",
            make_box((0.06, 0.32, min(depth, 0.1)), base=(0, 0.04, 0)).repeat_radially(
                prop.sample_count("spokes", [4, 5, 6], rare=[3]), "z"
            ),
            main,
        )
    scale_and_ground(prop, 0.4)
