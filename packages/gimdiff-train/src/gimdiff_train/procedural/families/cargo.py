"""Crates, barrels, boxes and pallets."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape

WOODS = ("wood", "oak", "pine", "walnut")


@register_category(
    "crate|shipping crate|cargo crate|storage crate|packing crate|supply crate",
    "body*3 post*4 frame*6 brace*8 slat*8 fruit*6 straw|light",
    conditions="dirty mossy snowy",
    weight=3,
)
def build_crate(prop: Prop) -> None:
    style = prop.choose_style(
        {"stack": "a stack of {}s|a pile of {}s|stacked {}s", "hull": "sci-fi|futuristic|military"},
        diagonal="with a diagonal brace|braced",
        cross="with cross braces|cross-braced|with an X brace",
        long="long|rectangular|oblong",
        tall="upright|with a tall frame",
        flat="flat|shallow",
        slatted="slatted|open-topped|with slats",
    )
    main = prop.choose_main_material(
        *(("hull", "army green metal", "any metal") if style == "hull" else WOODS)
    )
    frame = prop.choose_material(
        "a frame|edges|corners|trim",
        *(("iron",) if style == "hull" else (main, "walnut", "pine", "iron")),
    )
    width, height, depth, beam = (
        prop.sample_uniform(0.85, 1.45),
        prop.sample_uniform(0.62, 1.2),
        1.0,
        prop.sample_uniform(0.11, 0.16),
    )
    if style == "stack":
        count = prop.rng.choice([2, 3, 3])
        prop.record_fact(
            "a stack of two {}s|two stacked {}s"
            if count == 2
            else "a stack of three {}s|three {}s|a pile of three {}s"
        )
        placements = (
            [(0, 0, 0), (0, 0.98, 22)]
            if count == 2
            else [(-0.54, 0, 0), (0.54, 0, 0), (0, 0.98, 14)]
        )
        for x, y, angle in placements:
            prop.add_part(
                "body",
                make_box((0.92, 0.96, 0.92), (0, 0.5, 0)).rotate(y=angle).move(x, y),
                main,
                "boards",
            )
            rims = make_box((1, beam, 1), base=(0, 0, 0)).repeat_in_row(2, y=1 - beam)
            prop.add_part("frame", [rim.rotate(y=angle).move(x, y) for rim in rims], frame)
            brace = make_box((1.15, beam, 0.98), axis="x").rotate(z=45).move(y=0.5)
            prop.add_part(
                "brace", [brace.rotate(y=angle + offset).move(x, y) for offset in (0, 90)], frame
            )
        scale_and_ground(prop, 0.8)
        return
    if style in ("long", "hull"):
        width, height, depth = 1.55 * width, 0.7 * height, 0.8
    elif style == "flat":
        width, height, depth = 0.4 + width, 0.25 + 0.25 * height, 1.3
    elif style == "tall":
        width, height = 0.9 * width, 0.6 + height
    elif style == "slatted":
        width, height, depth = 0.3 + width, 0.62 * height, 0.85
    x, z = width / 2, depth / 2
    if style == "slatted":
        prop.add_part(
            "body", make_box((width - 0.08, 0.1, depth - 0.08), base=(0, 0, 0), axis="x"), main
        )
        prop.add_part(
            "post",
            make_box((beam, height, beam), base=(x - beam / 2, 0, z - beam / 2)).mirror_corners(),
            frame,
        )
        for y in 0.22 * height, 0.72 * height:
            prop.add_part(
                "slat",
                make_box((width + 0.04, 0.36 * height, 0.07), (0, y, z), axis="x").mirror_pair("z"),
                main,
            )
            prop.add_part(
                "slat",
                make_box((0.07, 0.36 * height, depth), (x, y, 0), axis="z").mirror_pair(),
                main,
            )
        if prop.sample_flag("full of fruit|filled with apples|with fruit|full of produce", 0.35):
            fruit = prop.choose_material("fruit|apples", "red", "red", "lime")
            prop.add_part(
                "straw", make_box((width, 0.6 * height, depth), base=(0, 0.05, 0)), "straw"
            )
            prop.add_part(
                "fruit",
                [
                    each
                    for ball in make_sphere(0.19, (-0.55 * x, 0.8 * height, 0.18)).repeat_in_row(
                        3, x=0.55 * x
                    )
                    for each in ball.mirror_pair("z")
                ],
                fruit,
            )
        scale_and_ground(prop, 0.5)
        return
    prop.add_part(
        "body",
        make_box((width - 0.1, height - 0.07, depth - 0.1), (0, height / 2, 0), axis="x"),
        main,
        "panels" if style == "hull" else "planks",
    )
    prop.add_part(
        "post",
        make_box((beam, height, beam), base=(x - beam / 2, 0, z - beam / 2)).mirror_corners(),
        frame,
    )
    for y in beam / 2, height - beam / 2:
        prop.add_part(
            "slat",
            make_box((width - beam, beam, beam), (0, y, z - beam / 2), axis="x").mirror_pair("z"),
            frame,
        )
        prop.add_part(
            "slat",
            make_box((beam, beam, depth - beam), (x - beam / 2, y, 0), axis="z").mirror_pair(),
            frame,
        )
    if style in ("long", "hull", "flat"):
        prop.add_part(
            "brace",
            make_box(
                (0.9 * beam, height - 0.03, depth - 0.04), (0.33 * x, height / 2, 0)
            ).mirror_pair(),
            frame,
        )
        if style == "hull":
            prop.add_part(
                "light",
                make_box((0.25, 0.12, depth - 0.03), (0, height / 2, 0)),
                prop.choose_material("a light", "cyan glow", "orange glow"),
            )
    else:
        for sign in (1, -1) if style == "cross" else (1,):
            dx, dy, dz = x - beam * 0.7, sign * (height / 2 - beam * 0.7), z - beam * 0.7
            front = make_rod((-dx, -dy, 0), (dx, dy, 0), (z - 0.018, 0.42 * beam), section="square")
            side = make_rod((0, -dy, -dz), (0, dy, dz), (x - 0.018, 0.42 * beam), section="square")
            prop.add_part("brace", [front.move(y=height / 2), side.move(y=height / 2)], frame)
    scale_and_ground(prop, 0.8)


@register_category(
    "barrel|cask|keg|wine barrel|beer barrel|ale cask",
    "body*3 hoop*6 lid|water tap spout cradle*2 apple*5 leg*4",
    conditions="dirty mossy snowy rusty",
    weight=3,
)
def build_barrel(prop: Prop) -> None:
    main, metal = (
        prop.choose_main_material(*WOODS),
        prop.choose_material("hoops|bands|rings", "iron", "iron", "steel", "brass"),
    )
    style = prop.choose_style(
        {
            "stack": "a stack of three {}s|a pile of {}s|stacked {}s|three {}s",
            "water": "full of water|filled with water|=rain barrel",
            "apples": "full of apples|filled with apples",
            "empty": "open|empty|without a lid",
        },
        tall="upright|sealed",
        stout="stout|rounded|bulging",
        tapped="with a tap|with a spigot",
        side="on its side|on a stand|lying on a cradle",
    )
    radius = prop.sample_uniform(
        *{"stout": (0.46, 0.58), "tall": (0.28, 0.37)}.get(style, (0.32, 0.46))
    )
    bulge = prop.sample_uniform(0.13, 0.32)

    def get_radius(y: float) -> float:
        return radius * (1 - bulge * (2 * y - 1) ** 2)

    floor = {"empty": 0.1, "water": 0.9, "apples": 0.9}.get(style, 0.96)
    inner = get_radius(1) - 0.035
    body = make_lathe(
        [*((get_radius(y), y) for y in np.linspace(0, 1, 9)), (inner, 1), (inner, floor)]
    )
    count = 2 if style == "stack" else prop.sample_count("hoops|bands", [2, 4, 4], rare=[3, 5, 6])
    heights = {2: [0.22, 0.78], 4: [0.1, 0.3, 0.7, 0.86]}.get(
        count, list(np.linspace(0.12, 0.85, count))
    )
    hoops = [
        make_lathe([(get_radius(y + dy) + 0.018, y + dy) for dy in (-0.033, 0.033)])
        for y in heights
    ]
    if style == "empty":
        hoops = [
            make_arc(
                get_radius(y) + 0.005, 0.02, (0, y, 0), normal="y", flatten=1.7, section="square"
            )
            for y in heights
        ]
    offsets = (
        [(-radius, 0.0), (radius, 0.0), (0.0, 1.62 * radius)] if style == "stack" else [(0.0, 0.0)]
    )
    for x, z in offsets:
        prop.add_part("body", body.move(x, 0, -z), main, "planks")
        prop.add_part("hoop", [hoop.move(x, 0, -z) for hoop in hoops], metal)
    if style in ("stack", "side"):
        prop.transform_parts(lambda shape: shape.rotate(x=90).move(0, radius + 0.1, -0.5))
    if style == "side":
        prop.add_part(
            "cradle",
            make_box((1.7 * radius, 0.28, 0.1), base=(0, 0, 0.33), axis="x").mirror_pair("z"),
            prop.choose_material("a stand", main, "walnut"),
        )
    if style in ("side", "tapped"):
        y, z = (0.1 + 0.6 * radius, 0.44) if style == "side" else (0.42, radius - 0.03)
        tap = prop.choose_material("a tap|a spigot", "brass", "copper")
        prop.add_part(
            "spout",
            make_tube(
                [(0, y, z), (0, y, z + 0.13), (0, y - 0.03, z + 0.18), (0, y - 0.1, z + 0.19)],
                0.03,
                normal="x",
            ),
            tap,
        )
        prop.add_part("tap", make_cylinder(0.015, 0.1, (0, y, z + 0.12), end_radius=0.04), tap)
    elif style == "water":
        prop.add_part("water", make_cylinder(inner + 0.012, 0.08, (0, 0.87, 0)), "water")
    elif style == "apples":
        prop.add_part(
            "apple",
            [
                *make_sphere(0.4 * inner, (0.55 * inner, 0.98, 0)).repeat_radially(4),
                make_sphere(0.4 * inner, (0, 1.07, 0)),
            ],
            "red",
        )
    if style == "tapped" and prop.sample_option("a stand|legs", 0.6):
        stand, half = prop.choose_material("a stand|legs", main, "walnut"), 0.62 * radius
        prop.add_part("cradle", make_cylinder(radius, 0.08, (0, -0.06, 0)), stand)
        prop.add_part(
            "leg",
            make_box((0.09, 0.34, 0.09), base=(half - 0.03, -0.37, half - 0.03)).mirror_corners(),
            stand,
        )
    scale_and_ground(prop, 0.9)


@register_category(
    "oil drum|drum barrel|metal drum|fuel drum|oil barrel|steel drum|fuel barrel",
    "body rib*4 cap*2 stripe|label liquid flame*3 pump*3",
    conditions="rusty dented dirty",
    weight=2,
)
def build_oil_drum(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "toxic": "toxic|radioactive|full of toxic waste|=toxic waste barrel",
            "fire": "burning|on fire|with flames",
            "explosive": "explosive|=explosive barrel|with a hazard sign",
        },
        ribbed="ribbed|with ribs",
        striped="with a stripe|with a band",
        side="on its side|lying down|tipped-over",
        pump="with a pump|with a hand pump",
        squat="small|squat",
    )
    natural = {"toxic": ("yellow metal",), "explosive": ("red metal",)}.get(
        style, ("blue metal", "red metal", "green metal", "steel")
    )
    main, radius = prop.choose_main_material(*natural), prop.sample_uniform(0.24, 0.34)
    height = radius * prop.sample_uniform(*((1.6, 2.2) if style == "squat" else (2.6, 3.8)))
    edge, inner = radius + 0.018, radius - 0.02
    prop.add_part(
        "body",
        make_lathe(
            [
                (edge, 0),
                (edge, 0.03),
                (radius, 0.04),
                (radius, height - 0.04),
                (edge, height - 0.03),
                (edge, height),
                (inner, height),
                (inner, height - 0.04),
            ]
        ),
        main,
    )
    count = prop.sample_count("ribs|rings", [2, 2, 3], rare=[4]) if style == "ribbed" else 2
    rib = make_lathe(
        [(radius - 0.01, -0.03), (edge, -0.012), (edge, 0.012), (radius - 0.01, 0.03)],
        (0, height / (count + 1), 0),
    )
    prop.add_part(
        "rib",
        rib.repeat_in_row(count, y=height / (count + 1)),
        prop.choose_material("ribs|rings", main),
    )
    if style == "striped":
        prop.add_part(
            "stripe",
            make_cylinder(radius + 0.011, height / 3 - 0.04, (0, height / 3 + 0.02, 0)),
            prop.choose_material("a stripe|a band", "white", "yellow"),
        )
    if style in ("explosive", "toxic"):
        prop.add_part(
            "label",
            make_extrusion(
                [(0.12, 0), (0, 0.12), (-0.12, 0), (0, -0.12)],
                0.07,
                (0, height / 2, radius - 0.015),
            ),
            "black" if style == "toxic" else "yellow",
        )
    if style == "toxic":
        prop.add_part("liquid", make_dome(inner + 0.008, 0.06, (0, height - 0.045, 0)), "lime glow")
    elif style == "fire":
        flame = make_lathe(
            [(0.1, 0), (0.14, 0.12), (0.06, 0.28), (0.005, 0.42)], (0.11, 0, 0), smooth=True
        )
        prop.add_part(
            "flame",
            [
                each.scale(y=1 - 0.2 * index).move(y=height - 0.06)
                for index, each in enumerate(flame.repeat_radially(3))
            ],
            "flame",
        )
    else:
        prop.add_part(
            "cap",
            make_cylinder(0.045, 0.06, (0.5 * radius, height - 0.06, 0.05)),
            prop.choose_material("a cap", "steel", "iron"),
        )
    if style == "pump":
        x, y = 0.5 * radius, height + 0.28
        prop.add_part(
            "pump",
            [
                make_lathe(
                    [(0.025, height - 0.05), (0.025, y - 0.12), (0.06, y - 0.1), (0.06, y + 0.04)],
                    (x, 0, 0.05),
                ),
                make_tube(
                    [(x, y, 0.05), (x + 0.18, y + 0.02, 0.05), (x + 0.25, y - 0.1, 0.05)], 0.02
                ),
                make_rod((x, y + 0.01, 0.05), (x - 0.26, y + 0.14, 0.05), 0.018),
            ],
            prop.choose_material("a pump", "iron", "steel"),
        )
    if style == "side":
        prop.transform_parts(lambda shape: shape.rotate(x=90))
    scale_and_ground(prop)


@register_category(
    "cardboard box|box|carton|parcel|package|shipping box|moving box",
    "body*3 flap*4 tape*3 label*3",
    conditions="dirty dented",
    weight=2,
)
def build_cardboard_box(prop: Prop) -> None:
    main = prop.choose_main_material("cardboard", "cardboard", "tan cardboard")
    style = prop.choose_style(
        {
            "open": "open|empty|with open flaps|opened",
            "stack": "a stack of {}s|a pile of {}s|stacked {}s",
        },
        cube="square|sealed|taped",
        flat="flat|closed|shallow",
        tall="tall|upright",
        long="long|rectangular",
    )
    ratios = {"flat": (1.2, 0.4), "tall": (0.9, 1.4), "long": (1.7, 0.7)}.get(style, (1.1, 0.85))
    x, height, z = (
        ratios[0] * prop.sample_uniform(0.18, 0.23),
        ratios[1] * prop.sample_uniform(0.35, 0.45),
        0.2,
    )
    if style == "open":
        prop.add_part(
            "body",
            make_lathe([(1, 0), (1, height), (0.92, height), (0.92, 0.02)], section="square").scale(
                x, 1, z
            ),
            main,
        )
        angle = prop.sample_uniform(15, 55)
        prop.add_part(
            "flap",
            make_box((2 * x - 0.02, 0.012, 0.17), (0, 0, 0.078))
            .rotate(x=-angle)
            .move(0, height - 0.005, z - 0.008)
            .mirror_pair("z"),
            main,
        )
        prop.add_part(
            "flap",
            make_box((0.17, 0.012, 2 * z - 0.02), (0.078, 0, 0))
            .rotate(z=angle)
            .move(x - 0.008, height - 0.005)
            .mirror_pair(),
            main,
        )
        return
    tape, has_label = (
        prop.choose_material("tape|packing tape", "beige", "brown", "ochre"),
        prop.sample_option("a label|a shipping label", 0.6),
    )
    y = 0.0
    for size, angle in [(1.0, 0), (0.8, 20), (0.58, -12)][: 3 if style == "stack" else 1]:
        parts: list[tuple[str, Shape, Finish | str]] = [
            ("body", make_box((2 * x, height, 2 * z), base=(0, 0, 0)), main),
            (
                "tape",
                make_box(
                    (2 * x + 0.014, 0.3 * height, 0.07), (0, 0.85 * height + 0.007, 0), axis="x"
                ),
                tape,
            ),
        ]
        if has_label:
            parts.append(
                (
                    "label",
                    make_box((0.6 * x, 0.3 * height, 0.024), (0.45 * x, 0.4 * height, z)),
                    "white",
                )
            )
        for name, shape, finish in parts:
            prop.add_part(name, shape.scale(size, size, size).rotate(y=angle).move(y=y), finish)
        y += size * height - 0.008


@register_category(
    "pallet|shipping pallet|skid|cargo pallet|euro pallet",
    "board*7 runner*3 block*9 bottom_board*3 box*5 post*4",
    conditions="dirty mossy",
)
def build_pallet(prop: Prop) -> None:
    main = prop.choose_main_material("pine", "wood", "driftwood", "oak")
    style = prop.choose_style(
        {"loaded": "with boxes|loaded|stacked with boxes|with cargo"},
        block="with blocks",
        stringer="with stringers|simple",
        posts="with corner posts|=post pallet",
        square="square",
    )
    x = prop.sample_uniform(0.38, 0.75)
    z = x if style == "square" else x * prop.sample_uniform(0.52, 0.8)
    count = prop.sample_count("boards|planks|slats", [4, 5, 6], rare=[3, 7])
    width = 1.55 * z / count
    prop.add_part(
        "board",
        make_box((2 * x, 0.035, width), (0, 0.15, width / 2 - z), axis="x").repeat_in_row(
            count, z=(2 * z - width) / (count - 1)
        ),
        main,
    )
    height = 0.045 if style == "block" else 0.125
    prop.add_part(
        "runner",
        make_box(
            (0.1, height, 2 * z - 0.02), (0.06 - x, 0.145 - height / 2, 0), axis="z"
        ).repeat_in_row(3, x=x - 0.06),
        main,
    )
    prop.add_part(
        "bottom_board",
        make_box((2 * x, 0.035, 0.12), base=(0, 0, 0.06 - z), axis="x").repeat_in_row(
            3, z=z - 0.06
        ),
        main,
    )
    if style == "block":
        prop.add_part(
            "block",
            [
                each
                for block in make_box(
                    (0.1, 0.1, 0.1), base=(0.06 - x, 0.02, 0.06 - z)
                ).repeat_in_row(3, x=x - 0.06)
                for each in block.repeat_in_row(3, z=z - 0.06)
            ],
            prop.choose_material("blocks", main),
        )
    if style == "posts":
        post = make_box(
            (0.075, prop.sample_uniform(0.45, 0.8), 0.075), base=(x - 0.055, 0.1, z - 0.055)
        )
        prop.add_part("post", post.mirror_corners(), main)
    if style == "loaded":
        cargo = make_box((0.88 * x, 0.4, 0.88 * z), base=(0.47 * x, 0.15, 0.47 * z))
        prop.add_part(
            "box",
            [*cargo.mirror_corners(), cargo.move(-0.47 * x, 0.385, -0.47 * z)],
            prop.choose_material("boxes", "cardboard"),
        )
