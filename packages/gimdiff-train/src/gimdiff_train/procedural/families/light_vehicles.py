"""Cycles, carts, skateboards and wheels. Vehicles point along +X."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape, Vector

WOODS = ("wood", "oak", "walnut", "driftwood")


def build_bar(
    start: tuple[float, float], end: tuple[float, float], radius: float, z: float = 0
) -> Shape:
    """A round bar between two (x, y) points."""
    return make_rod((*start, z), (*end, z), radius)


def build_spokes(radius: float, thickness: float, centre: Vector, count: int) -> list[Shape]:
    """`count` diameters of a wheel whose axis is Z."""
    return make_box((2 * radius, thickness, thickness), centre, axis="x").repeat_radially(
        2 * count, "z", centre
    )[:count]


@register_category(
    "bicycle|bike|pushbike|cycle|pedal bike",
    "wheel*2 spoke*8 frame*7 fork handlebar seat crank pedal*2 basket fender*2 stand",
    conditions="rusty dirty",
    stretch=False,
    stands=False,
    weight=2,
)
def build_bicycle(prop: Prop) -> None:
    frame, tyres = (
        prop.choose_main_material("red", "blue", "any paint", labels="a frame"),
        prop.choose_material("wheels|tyres|tires", "rubber"),
    )
    style = prop.choose_style(
        road="=road bike|=racing bike|with drop handlebars",
        city="=city bike|vintage|step-through",
        mountain="=mountain bike|with thick tyres",
        bmx="=BMX bike|=kids bike",
    )
    radius, x = (
        prop.sample_uniform(0.28, 0.37) * (0.75 if style == "bmx" else 1),
        prop.sample_uniform(0.5, 0.61),
    )
    thickness, y = {"road": 0.024, "city": 0.028}.get(style, 0.042), 2 * radius + 0.2
    for offset in -x, x:
        prop.add_part("wheel", make_arc(radius - thickness, thickness, (offset, radius, 0)), tyres)
        prop.add_part(
            "spoke", build_spokes(radius - thickness, 0.018, (offset, radius, 0), 4), "steel"
        )
    crank, saddle, head, rear = (
        (-0.08, radius - 0.04),
        (-0.22, y - 0.05),
        (x - 0.17, y),
        (-x, radius),
    )
    bars = [
        (crank, (-0.25, y + 0.08)),
        (crank, (x - 0.14, y - 0.1)),
        ((-0.13, 0.5) if style == "city" else saddle, head),
        (rear, saddle),
        (rear, crank),
    ]
    prop.add_part("frame", [build_bar(start, end, 0.026) for start, end in bars], frame)
    top = y + {"road": 0.06, "mountain": 0.12}.get(style, 0.22)
    prop.add_part("fork", build_bar((x, radius), (x - 0.21, top), 0.026), frame)
    ends = {"road": (0.14, -0.12), "city": (-0.16, 0.02)}.get(style, (-0.02, 0.03))
    prop.add_part(
        "handlebar",
        make_tube(
            [(*ends, -0.27), (0, 0, -0.19), (0, 0, 0), (0, 0, 0.19), (*ends, 0.27)],
            0.02,
            normal=(0.6, 0.8, 0),
        ).move(x - 0.21, top),
        "charcoal",
    )
    prop.add_part(
        "seat",
        make_loft(
            [(-0.14, 0.06, 0.02), (-0.08, 0.09, 0.04), (0.14, 0.025, 0.02)],
            (-0.25, y + 0.09, 0),
            axis="x",
            smooth=True,
        ),
        prop.choose_material("a seat|a saddle", "black leather", "leather"),
    )
    prop.add_part("crank", make_cylinder(0.09, 0.09, (*crank, -0.045), axis="z"), "steel")
    prop.add_part(
        "pedal",
        [
            make_box((0.08, 0.03, 0.13), (0.05 * t, -0.05 * t, 0.09 * t)).move(*crank)
            for t in (1, -1)
        ],
        "black",
    )
    if prop.sample_option("a basket", 0.6 if style == "city" else 0.08):
        prop.add_part(
            "basket",
            make_lathe(
                [(0.1, 0), (0.13, 0.2), (0.11, 0.2), (0.09, 0.03)],
                (x - 0.06, y - 0.08, 0),
                section="rounded",
            ),
            "wicker",
        )
    if style == "city":
        prop.add_part(
            "fender",
            make_arc(
                radius + 0.012, 0.014, (-x, radius, 0), start=20, end=175, flatten=3
            ).repeat_in_row(2, x=2 * x),
            frame,
        )


@register_category(
    "motorcycle|motorbike|motor bike|moto",
    "wheel*2 hub*2 body engine seat fork*2 handlebar headlight exhaust "
    "fender*2 swingarm fairing screen",
    conditions="rusty dirty",
    stretch=False,
    stands=False,
    weight=2,
)
def build_motorcycle(prop: Prop) -> None:
    paint, tyres = (
        prop.choose_main_material("red", "black", "any paint"),
        prop.choose_material("wheels|tyres|tires", "rubber"),
    )
    style = prop.choose_style(
        classic="classic|=cafe racer",
        chopper="=chopper|=cruiser motorcycle",
        sport="=sport bike|=racing motorcycle|=superbike",
        scooter="=scooter|=moped|=vespa",
    )
    scooter, seat = (
        style == "scooter",
        prop.choose_material("a seat|a saddle", "black leather", "leather"),
    )
    radius, x = (
        prop.sample_uniform(0.28, 0.37) * (0.72 if scooter else 1),
        prop.sample_uniform(0.64, 0.82),
    )
    front, head = x + 0.3 * (style == "chopper"), (x - 0.28, 1.15 if style == "chopper" else 1.0)
    for offset in -x, front:
        prop.add_part("wheel", make_arc(0.74 * radius, 0.26 * radius, (offset, radius, 0)), tyres)
        prop.add_part(
            "hub",
            make_sphere((0.62 * radius, 0.62 * radius, 0.07), (offset, radius, 0), axis="z"),
            "steel",
            "stripes",
        )
        prop.add_part(
            "fender",
            make_arc(radius + 0.015, 0.025, (offset, radius, 0), start=40, end=160, flatten=4),
            paint,
        )
    prop.add_part("fork", build_bar((front, radius), head, 0.03, 0.075).mirror_pair("z"), "silver")
    prop.add_part(
        "handlebar",
        make_tube(
            [(-0.14, 0.08, -0.36), (0, 0, -0.13), (0, 0, 0.13), (-0.14, 0.08, 0.36)],
            0.028,
            normal="y",
        ).move(*head),
        "charcoal",
    )
    prop.add_part(
        "headlight",
        make_sphere(0.095, (head[0] + (0.38 if style == "sport" else 0.14), head[1] - 0.14, 0)),
        "glow",
    )
    prop.add_part(
        "exhaust", make_rod((0, 0.3, 0.16), (-x - 0.2, 0.4, 0.18), 0.035, end_scale=1.7), "silver"
    )
    if scooter:
        prop.add_part("body", make_sphere((0.48, 0.27, 0.24), (0.2 - x, 0.48, 0), axis="x"), paint)
        prop.add_part("swingarm", make_box((1.4 * x, 0.08, 0.38), (-0.05, 0.25, 0)), paint)
        prop.add_part(
            "fairing",
            make_rod(
                (x - 0.3, 0.22, 0),
                (x - 0.24, 0.95, 0),
                (0.06, 0.24),
                end_scale=0.7,
                section="rounded",
            ),
            paint,
        )
    else:
        prop.add_part("body", make_sphere((0.34, 0.16, 0.18), (0.14, 0.8, 0), axis="x"), paint)
        prop.add_part(
            "engine",
            make_box((0.6, 0.44, 0.3), (0, 0.48, 0), bevel=True),
            prop.choose_material("an engine", "steel", "iron"),
            "ribs",
        )
        prop.add_part(
            "swingarm",
            make_rod((-x, radius, 0), (-0.1, 0.5, 0), (0.11, 0.04), section="square"),
            "iron",
        )
    prop.add_part(
        "seat",
        make_loft(
            [(-x - 0.05, 0.08, 0.04, 0.82), (-0.5, 0.15, 0.08, 0.75), (-0.08, 0.12, 0.08, 0.73)],
            axis="x",
            section="rounded",
        ),
        seat,
    )
    if style == "sport":
        prop.add_part(
            "fairing",
            make_extrusion(
                [(-0.1, 0.3), (0.3, 0.28), (0.42, 0.68), (x + 0.12, 0.82), (0.5, 1.02), (0.1, 0.7)],
                0.4,
                bevel=0.2,
            ),
            paint,
        )
    if prop.sample_option("a windshield|a windscreen", 0.24):
        prop.add_part(
            "screen",
            make_sphere((0.03, 0.22, 0.18), axis="x").rotate(z=20).move(head[0], head[1] + 0.15),
            "glass",
        )


@register_category(
    "cart|wagon|waggon|horse cart|farm cart|wain",
    "bed wheel*4 spoke*12 axle*2 shaft*2 leg*2 cover load*3 post*4",
    conditions="mossy dirty snowy",
    stretch=False,
    weight=2,
)
def build_cart(prop: Prop) -> None:
    wood = prop.choose_main_material(*WOODS)
    wheels, count = (
        prop.choose_material("wheels", "walnut", wood),
        prop.sample_count("wheels", [2, 4]),
    )
    x, z, radius, side = (
        prop.sample_uniform(0.65, 1.15) * (1.45 if count == 4 else 1),
        prop.sample_uniform(0.42, 0.78),
        prop.sample_uniform(0.36, 0.55),
        prop.sample_uniform(0.22, 0.7),
    )
    floor = radius + 0.02
    prop.add_part(
        "bed",
        make_loft(
            [
                (0, x, z - 0.05),
                (side, x + 0.04, z),
                (side, x - 0.03, z - 0.07),
                (0.08, x - 0.07, z - 0.12),
            ],
            (0, floor, 0),
            section="square",
        ),
        wood,
        "boards",
    )
    prop.add_part(
        "post",
        make_box((0.1, side + 0.1, 0.1), base=(x, floor - 0.02, z - 0.04)).mirror_corners(),
        wheels,
    )
    for offset in [0.0] if count == 2 else [-0.6 * x, 0.6 * x]:
        centre = (offset, radius, z + 0.1)
        prop.add_part(
            "wheel",
            make_arc(radius - 0.045, 0.045, centre, section="square").mirror_pair("z"),
            wheels,
        )
        for spoke in build_spokes(radius - 0.04, 0.05, centre, 3):
            prop.add_part("spoke", spoke.mirror_pair("z"), wheels)
        prop.add_part(
            "axle", make_cylinder(0.08, 2 * z + 0.38, (offset, radius, -z - 0.19), axis="z"), "iron"
        )
    prop.add_part(
        "shaft",
        build_bar((0.6 * x, floor + 0.03), (x + 1, floor + 0.1), 0.04, 0.7 * z).mirror_pair("z"),
        wood,
    )
    if count == 2:
        prop.add_part(
            "leg",
            make_box((0.07, floor + 0.05, 0.07), base=(0.9 * x, 0, 0.7 * z)).mirror_pair("z"),
            wood,
        )
    style = prop.choose_style(
        {"barrels": "with barrels|full of barrels", "hay": "full of hay|with hay"},
        empty="empty",
        open="open",
        covered="=covered wagon|with a canvas cover|=pioneer wagon",
    )
    if count == 2 and style != "covered":
        prop.record_fact("=handcart|=pushcart")
    if style == "covered":
        prop.add_part(
            "cover",
            make_loft(
                [
                    (
                        t * x,
                        z + 0.04 - 0.05 * (index % 2),
                        0.55 - 0.04 * (index % 2),
                        floor + side + 0.45,
                    )
                    for index, t in enumerate(np.linspace(-1, 1, 7))
                ],
                axis="x",
                section="arch",
            ),
            prop.choose_material("a cover|a canopy", "cream canvas", "white canvas"),
        )
    elif style == "hay":
        prop.add_part(
            "load",
            make_dome(1, side + 0.5).scale(x=0.98 * x, z=0.95 * z).move(y=floor + 0.15),
            "straw",
        )
    elif style == "barrels":
        prop.add_part(
            "load",
            make_lathe(
                [(0.24, 0), (0.32, 0.4), (0.24, 0.8)], (-0.45 * x, floor + 0.05, 0), smooth=True
            ).mirror_pair(),
            "oak",
            "bands",
        )


@register_category(
    "mine cart|minecart|mining cart|ore cart|mine trolley",
    "body rim wheel*4 chassis band*2 load*5 rail*2 sleeper*4",
    conditions="rusty dirty",
    stretch=False,
)
def build_mine_cart(prop: Prop) -> None:
    body = prop.choose_main_material("iron", "metal", "wood", "walnut")
    x, z, y = (
        prop.sample_uniform(0.5, 1.05),
        prop.sample_uniform(0.35, 0.58),
        prop.sample_uniform(0.72, 1.25),
    )
    foot = {"tapered": 0.78, "box": 1.0, "hopper": 0.55}[
        prop.choose_style(tapered="tapered", box="boxy", hopper="V-shaped|=tipper cart")
    ]
    prop.add_part(
        "body",
        make_loft(
            [
                (0.3, foot * x, foot * z),
                (y, x, z),
                (y, x - 0.05, z - 0.05),
                (0.38, foot * x - 0.05, foot * z - 0.05),
            ],
            section="square",
        ),
        body,
    )
    trim = prop.choose_material("a rim|trim", "iron", "steel")
    prop.add_part(
        "rim",
        make_loft(
            [
                (0.33, foot * x - 0.03, foot * z - 0.03),
                (y - 0.08, x - 0.04, z - 0.04),
                (y - 0.08, x + 0.04, z + 0.04),
                (y + 0.03, x + 0.04, z + 0.04),
                (y + 0.03, x - 0.07, z - 0.07),
                (0.42, foot * x - 0.08, foot * z - 0.08),
            ],
            section="square",
        ),
        trim,
    )
    prop.add_part("chassis", make_box((1.9 * x, 0.14, 1.7 * z), (0, 0.26, 0)), "walnut")
    prop.add_part(
        "wheel",
        make_lathe(
            [(0.2, 0), (0.18, 0.05), (0.18, 0.12), (0.06, 0.12), (0.05, 0.17)],
            (0.55 * x, 0.2, 0.82 * z),
            axis="z",
        ).mirror_corners(),
        prop.choose_material("wheels", "iron"),
    )
    load = prop.choose_style(
        {"gold": "full of gold|with gold ore", "cyan crystal": "full of crystals|full of gems"},
        empty="empty",
        obsidian="full of coal",
        stone="full of rocks|full of ore",
    )
    if load != "empty":
        lump = make_sphere((0.48 * x, 0.22, 0.48 * z), (0.45 * x, y, 0.42 * z), section="hexagon")
        prop.add_part(
            "load",
            [
                *lump.mirror_corners(),
                make_sphere((0.45 * x, 0.25, 0.5 * z), (0, y + 0.13, 0), section="hexagon"),
            ],
            load,
        )
    if prop.sample_option("rails|tracks", 0.35):
        prop.transform_parts(lambda shape: shape.move(y=0.1))
        prop.add_part(
            "rail",
            make_box((3.2 * x, 0.08, 0.07), (0, 0.09, 0.82 * z + 0.08)).mirror_pair("z"),
            "steel",
        )
        prop.add_part(
            "sleeper",
            make_box((0.18, 0.07, 2.8 * z), base=(-1.35 * x, 0, 0)).repeat_in_row(4, x=0.9 * x),
            "walnut",
        )


@register_category(
    "wheel|spare wheel|vehicle wheel|road wheel",
    "tyre*4 rim hub spoke*12",
    conditions="dirty rusty",
    stretch=False,
    stands=False,
    weight=2,
)
def build_wheel(prop: Prop) -> None:
    style = prop.choose_style(
        {"stack": "=tyre stack|=stack of tires|=stack of tyres|=pile of tires"},
        car="=car wheel|=alloy wheel|with a tyre",
        tyre="=tyre|=tire|=car tire|=old tyre",
        wagon="=wagon wheel|=cartwheel|=cart wheel|medieval",
    )
    main = prop.choose_main_material(*(WOODS if style == "wagon" else ("rubber",)))
    radius, half = (
        prop.sample_uniform(0.3, 0.42) * (1.4 if style == "wagon" else 1),
        prop.sample_uniform(0.07, 0.19),
    )
    centre = (0, radius, 0)
    if style == "wagon":
        prop.add_part("rim", make_arc(radius - 0.05, 0.045, centre, section="square"), main)
        prop.add_part(
            "tyre", make_arc(radius - 0.005, 0.014, centre, flatten=4, section="square"), "iron"
        )
    else:
        tyre = make_arc(
            0.79 * radius, 0.21 * radius, flatten=half / (0.21 * radius), section="rounded"
        )
        if style == "stack":
            prop.add_part(
                "tyre",
                tyre.rotate(x=90)
                .move(y=half)
                .repeat_in_row(prop.sample_count("tyres|tires", [3, 4], rare=[2]), y=1.9 * half),
                main,
            )
            return
        prop.add_part("tyre", tyre.move(y=radius), main, "ribs")
        if style == "tyre":
            return
    metal = main if style == "wagon" else prop.choose_material("a rim|spokes", "silver", "steel")
    if style == "car":
        prop.add_part(
            "rim",
            make_arc(0.58 * radius, 0.02, centre, flatten=half / 0.021, section="square"),
            metal,
        )
    depth, length = (0.04, radius - 0.04) if style == "wagon" else (1.5 * half, 0.6 * radius)
    prop.add_part(
        "hub", make_cylinder(0.17 * radius, 2 * half, (0, radius, -half), axis="z"), metal
    )
    count = prop.sample_count(
        "spokes", [8, 10, 12] if style == "wagon" else [5, 6], rare=[3, 4, 6, 8]
    )
    prop.add_part(
        "spoke",
        make_box((0.045, length, depth), base=centre).repeat_radially(count, "z", centre),
        metal,
    )


@register_category(
    "skateboard|skate board|skate deck|skater board",
    "deck grip truck*2 wheel*4 stripe",
    conditions="dirty",
    stretch=False,
)
def build_skateboard(prop: Prop) -> None:
    deck = prop.choose_main_material("any paint", "pine", "any wood", labels="a deck")
    style = prop.choose_style(
        street="with a kicktail|street", long="=longboard", cruiser="=penny board|=cruiser board"
    )
    x = prop.sample_uniform(0.38, 0.42) * {"street": 1, "long": 1.35, "cruiser": 0.75}[style]
    z, kick, nose = (
        prop.sample_uniform(0.085, 0.135),
        0.0 if style == "long" else 0.045,
        1 if style == "street" else 0.6,
    )
    stations = [
        (-1, 0.4, kick),
        (-0.92, 0.85, 0.65 * kick),
        (-0.7, 1, 0),
        (0, 1, 0),
        (0.7, (1 + nose) / 2, 0),
        (0.92, 0.85 * nose, 0.65 * kick * nose),
        (1, 0.4 * nose, kick * nose),
    ]
    board = make_loft(
        [(t * x, w * z, 0.01, y + 0.1) for t, w, y in stations], axis="x", section="square"
    )
    prop.add_part("deck", board, deck)
    if prop.sample_option("grip tape", 0.35):
        prop.add_part("grip", board.scale(x=0.93, z=0.8).move(y=0.009), "charcoal")
    elif prop.sample_option("a stripe", 0.5):
        prop.add_part(
            "stripe",
            board.scale(x=0.95, z=0.25).move(y=0.009),
            prop.choose_material("a stripe", "white", "yellow"),
        )
    prop.add_part(
        "truck",
        make_loft(
            [
                (0.025, 0.014, 0.8 * z),
                (0.05, 0.014, 0.7 * z),
                (0.07, 0.02, 0.02),
                (0.098, 0.03, 0.03),
            ],
            (0.6 * x, 0, 0),
        ).mirror_pair(),
        "steel",
    )
    prop.add_part(
        "wheel",
        make_cylinder(0.036, 0.042, (0.6 * x, 0.036, 0.68 * z), axis="z").mirror_corners(),
        prop.choose_material("wheels", "white", "any plastic"),
    )
