"""Bathroom fixtures, fireplaces and radiators."""

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    HARDWARE,
    WOODS,
    add_doors,
    build_baluster,
    build_block,
    build_flame,
    build_pad,
    build_turning,
    compute_centres,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_lathe,
    make_loft,
    make_rod,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape, Vector


def _add_tap(prop: Prop, base: Vector, size: float, angle: float = 0) -> None:
    """A spout of height `size` that points along +Z, rotated by `angle` degrees about Y."""
    finish = prop.choose_material("a tap|a faucet", "silver", "silver", "brass")
    path = np.array([(0, -0.15, 0), (0, 0.75, 0.02), (0, 1, 0.4), (0, 0.7, 0.75)]) * size
    prop.add_part(
        "tap", make_tube(path, 0.09 * size, normal="x").rotate(y=angle).move(*base), finish
    )
    knob = make_lathe(
        [
            (0.08 * size, -0.1 * size),
            (0.08 * size, 0.2 * size),
            (0.17 * size, 0.22 * size),
            (0.15 * size, 0.34 * size),
        ],
        (0.5 * size, 0, 0),
    )
    prop.add_part(
        "knob", [shape.rotate(y=angle).move(*base) for shape in knob.mirror_pair()], finish
    )


def _build_basin(
    x: float, z: float, bottom: float, top: float, wall: float, section: Section
) -> Shape:
    """A vessel with half extents `x` and `z`, which tapers downwards unless it is square."""
    scale = 1 if section == "square" else 0.66
    middle, inner_x, inner_z = bottom + 0.35 * (top - bottom), x - wall, z - wall
    stations = [
        (bottom, scale * x, scale * z),
        (middle, max(scale, 0.88) * x, max(scale, 0.88) * z),
        (top - 0.6 * wall, 0.96 * x, 0.96 * z),
        (top - 0.5 * wall, x, z),
        (top, x, z),
        (top, inner_x, inner_z),
        (middle + wall / 2, 0.86 * inner_x, 0.84 * inner_z),
        (bottom + wall, 0.6 * inner_x, 0.6 * inner_z),
    ]
    return make_loft(stations, section=section)


@register_category(
    "sink|washbasin|basin|bathroom sink|wash basin|hand basin",
    "basin pedestal|body top tap knob*2 drain door*2 handle*2 leg*4 mirror*2 shelf*2",
    conditions="dirty rusty",
    weight=1.5,
)
def build_sink(prop: Prop) -> None:
    style = prop.choose_style(
        {"utility": "utility|on legs|=kitchen sink"},
        pedestal="pedestal|on a pedestal",
        vanity="with a cabinet|=vanity unit|on a cabinet",
        console="console|on legs",
    )
    main = prop.choose_main_material(
        "steel" if style == "utility" else "ceramic", "ceramic", labels="a basin"
    )
    x, z = (
        prop.sample_uniform(0.22, 0.38 if style == "pedestal" else 0.55),
        prop.sample_uniform(0.17, 0.28),
    )
    section: Section = (
        "square"
        if style == "utility"
        else "round"
        if prop.choose_style(round="oval|with a round basin", square="with a rectangular basin")
        == "round"
        else "rounded"
    )
    prop.add_part("basin", _build_basin(x, z, 0.68, 0.86, 0.035, section), main)
    prop.add_part("drain", make_cylinder(0.03, 0.03, (0, 0.7, 0)), "iron")
    prop.add_part("top", build_pad(1.5 * x, 0.69, 0.875, 0.13, 0, -z - 0.015), main)
    _add_tap(prop, (0, 0.87, -z - 0.015), prop.sample_uniform(0.15, 0.23))
    if style == "pedestal":
        prop.add_part(
            "pedestal",
            build_turning((1.7, 1.1, 0.9, 1.3), (0, 0.2, 0.7, 1), 0.09, 0, 0.7).move(z=-0.03),
            main,
        )
    elif style == "utility":
        prop.add_part(
            "leg",
            make_cylinder(0.026, 0.7, (x - 0.04, 0, z - 0.04)).mirror_corners(),
            prop.choose_material("legs", "steel"),
        )
    elif style == "console":
        legs = prop.choose_material("a stand|legs", *WOODS, "iron")
        prop.add_part(
            "shelf",
            [build_block(2 * x + 0.14, y, y + 0.06, 2 * z + 0.14, 0, -0.03) for y in (0.15, 0.645)],
            legs,
        )
        prop.add_part(
            "leg",
            [
                leg.move(z=-0.03)
                for leg in build_block(0.06, 0, 0.67, 0.06, x + 0.02, z + 0.02).mirror_corners()
            ],
            legs,
        )
    else:
        cabinet = prop.choose_material("a cabinet", *WOODS, "any paint")
        prop.add_part("body", build_block(2 * x + 0.12, 0, 0.7, 2 * z + 0.14, 0, -0.03), cabinet)
        add_doors(
            prop,
            2,
            2 * x + 0.08,
            (0.07, 0.65),
            z + 0.04,
            [cabinet, prop.choose_material("handles", *HARDWARE)],
        )
    if prop.sample_option("a mirror", 0.3):
        prop.add_part("mirror", build_block(1.6 * x, 0.8, 1.6, 0.04, 0, -z - 0.08), main)
        prop.add_part(
            "mirror", build_block(1.6 * x - 0.08, 1.08, 1.56, 0.04, 0, -z - 0.06), "glass"
        )


@register_category(
    "bathtub|bath|tub|bath tub|soaking tub",
    "body foot*4 tap knob*2 ledge water pipe head",
    conditions="dirty rusty",
    weight=1.5,
)
def build_bathtub(prop: Prop) -> None:
    main = prop.choose_main_material("ceramic", "ceramic", "ceramic", "copper")
    style = prop.choose_style(
        claw="clawfoot|Victorian|with feet|roll-top",
        slipper="slipper|with a raised back|vintage",
        oval="oval|freestanding|modern",
        box="rectangular|built-in",
    )
    x, z, top = (
        prop.sample_uniform(0.6, 1.0),
        prop.sample_uniform(0.32, 0.54),
        prop.sample_uniform(0.46, 0.78),
    )
    floor = 0.12 * (style in ("claw", "slipper"))
    section: Section = "square" if style == "box" else "round" if style == "oval" else "rounded"
    body = _build_basin(x, z, floor, top, 0.08, section)
    if style == "slipper":
        points = body.points.copy()
        points[..., 1] += 0.5 * (points[..., 1] - floor) * np.maximum(points[..., 0] / x, 0) ** 2
        body = Shape(points)
    prop.add_part("body", body, main)
    if floor:
        foot = make_tube(
            [(0.52 * x, 0.2, 0.52 * z), (0.58 * x, 0.1, 0.66 * z), (0.62 * x, 0, 0.7 * z)],
            [0.07, 0.035, 0.05],
            normal="x",
        )
        prop.add_part(
            "foot", foot.mirror_corners(), prop.choose_material("feet", "gold", "silver", "iron")
        )
    prop.add_part("ledge", build_pad(0.14, top - 0.06, top + 0.02, 0.36, 0.05 - x), main)
    _add_tap(prop, (0.05 - x, top + 0.01, 0), 0.23, 90)
    if prop.sample_flag("full of water|filled with water|with water", 0.25):
        prop.add_part(
            "water",
            make_cylinder(1, 0.04, (0, top - 0.14, 0), section=section).scale(
                0.94 * x - 0.02, 1, 0.94 * z - 0.03
            ),
            "water",
        )
    if prop.sample_option("a shower|a shower head", 0.25):
        prop.add_part(
            "pipe",
            make_tube(
                [
                    (0.01 - x, top - 0.03, 0),
                    (0.01 - x, 1.6, 0),
                    (0.12 - x, 1.72, 0),
                    (0.32 - x, 1.68, 0),
                ],
                0.02,
                smooth=False,
            ),
            "silver",
        )
        prop.add_part("head", make_dome(0.11, 0.07, (0.32 - x, 1.62, 0)), "silver")


@register_category(
    "toilet|lavatory|loo|WC|water closet|toilet bowl",
    "bowl base seat lid tank top handle pipe water",
    conditions="dirty",
    weight=1.5,
)
def build_toilet(prop: Prop) -> None:
    main = prop.choose_main_material("ceramic")
    style = prop.choose_style(
        classic="classic|with a tank|with a cistern",
        modern="modern|square",
        high="Victorian|with a high tank|with a pull chain",
        tankless="tankless|public|with a flush pipe",
    )
    x, z = prop.sample_uniform(0.17, 0.23), prop.sample_uniform(0.2, 0.31)
    section: Section = "rounded" if style == "modern" else "round"
    profile = [
        (0.72, 0),
        (0.55, 0.1),
        (0.62, 0.2),
        (0.95, 0.31),
        (1, 0.4),
        (0.76, 0.4),
        (0.4, 0.25),
    ]
    prop.add_part(
        "bowl",
        make_lathe(
            [(max(r, 0.9 * (style == "modern") * (i < 4)), y) for i, (r, y) in enumerate(profile)],
            section=section,
        ).scale(x, 1, z),
        main,
    )
    prop.add_part(
        "water", make_cylinder(0.6, 0.04, (0, 0.27, 0), section=section).scale(x, 1, z), "water"
    )
    prop.add_part("base", build_pad(1.25 * x, 0, 0.41, 0.3, 0, -z - 0.06), main)
    seat = prop.choose_material("a seat|a lid", main, main, "oak", "black plastic")
    prop.add_part(
        "seat",
        make_arc(0.86, 0.18, normal="y", start=270, end=632).scale(x, 0.11, z).move(y=0.41)
        if section == "round"
        else make_lathe(
            [(0.8, 0), (1.03, 0), (1.03, 0.035), (0.7, 0.035), (0.7, -0.01), (0.35, -0.14)],
            (0, 0.39, 0),
            section=section,
        ).scale(x, 1, z),
        seat,
    )
    lid = make_cylinder(1.02, 0.028, (0, 0.42, 0), section=section).scale(x, 1, z)
    if (
        prop.choose_style(open="open|with the lid up", up="", closed="closed|with the lid down")
        != "closed"
    ):
        lid = lid.rotate(x=-92, about=(0, 0.42, 0.01 - z))
    prop.add_part("lid", lid, seat)
    back, y, metal = (
        -z - 0.12,
        1.35 if style == "high" else 0.39,
        prop.choose_material("a handle", "silver", "brass"),
    )
    if style in ("high", "tankless"):
        prop.add_part(
            "pipe", make_cylinder(0.026, 1 if style == "high" else 0.55, (0, 0.38, back)), metal
        )
    if style == "tankless":
        prop.add_part(
            "handle",
            make_cylinder(0.035, 0.18, (-0.05, 0.92, back), axis="x", end_radius=0.015),
            metal,
        )
        return
    width, height = x * prop.sample_uniform(1.8, 2.7), prop.sample_uniform(0.26, 0.52)
    prop.add_part(
        "tank", make_box((width, height, 0.19), base=(0, y, back), bevel=style == "classic"), main
    )
    prop.add_part(
        "top", build_pad(width + 0.04, y + height - 0.03, y + height + 0.03, 0.23, 0, back), main
    )
    prop.add_part(
        "handle",
        make_cylinder(0.012, 0.6, (width / 2, y - 0.4, back))
        if style == "high"
        else make_cylinder(0.032, 0.03, (0, y + height + 0.015, back)),
        metal,
    )


@register_category(
    "fireplace|hearth|fire place|mantelpiece|open fire",
    "base back pillar*4 lintel*2 mantel chimney log*3 flame*3",
    conditions="mossy dirty",
    weight=2,
)
def build_fireplace(prop: Prop) -> None:
    main = prop.choose_main_material("brick", "masonry", "masonry", "marble", "plaster")
    x, top, size = (
        prop.sample_uniform(0.52, 1.1),
        prop.sample_uniform(0.88, 1.45),
        prop.sample_uniform(0.2, 0.3),
    )
    depth_scale = prop.sample_uniform(0.85, 1.5)
    prop.add_part(
        "base",
        build_block(2 * x + 0.2, 0, 0.1, 0.8, 0, 0.12),
        prop.choose_material("a base", "stone", "granite"),
    )
    prop.add_part(
        "back", build_block(2 * x - 0.1, 0.05, top - 0.05, 0.1, 0, -0.17), "charcoal brick"
    )
    opening = prop.choose_style(
        square="with a square opening", arch="arched|with an arch", columns="with columns|classical"
    )
    if opening == "arch":
        radius = x - size / 2
        lintel = make_arc(
            radius, size / 2, (0, 0, 0.05), end=180, flatten=0.5 / size, section="square"
        )
        prop.add_part("lintel", lintel.scale(y=0.36 / radius).move(y=top - 0.52), main)
    prop.add_part(
        "pillar", build_block(size, 0.05, top - 0.2, 0.5, x - size / 2).mirror_pair(), main
    )
    prop.add_part("lintel", build_block(2 * x, top - 0.24, top, 0.5), main)
    if opening == "columns":
        prop.add_part(
            "pillar",
            build_baluster(0.06, 0.08, top).move(x - size / 2, 0, 0.28).mirror_pair(),
            main,
            "plain",
        )
    prop.add_part(
        "mantel",
        make_box((2 * x + 0.2, 0.1, 0.66), (0, top + 0.03, 0.06), axis="x"),
        prop.choose_material("a mantel|a shelf", "walnut", "oak", "stone"),
    )
    style = prop.choose_style(
        low="without a chimney",
        straight="with a chimney",
        hood="with a tapered chimney|with a hood|medieval",
    )
    if style != "low":
        prop.add_part(
            "chimney",
            make_box(
                ((1.3 if style == "straight" else 1.8) * x, prop.sample_uniform(0.55, 1.4), 0.46),
                base=(0, top + 0.05, -0.02),
                taper=1 if style == "straight" else 0.55,
            ),
            main,
        )
    prop.transform_parts(lambda shape: shape.scale(z=depth_scale))
    log = make_cylinder(0.055, 0.5, (-0.25, 0.14, 0), axis="x")
    prop.add_part(
        "log", [log.move(z=0.04), log.move(z=0.19), log.rotate(y=25).move(0, 0.08, 0.11)], "bark"
    )
    if not prop.sample_flag("unlit|cold|without a fire", 0.15):
        prop.record_fact("lit|with a fire|burning")
        prop.add_part(
            "flame",
            [
                build_flame(0.44, (0, 0.25, 0.11)),
                *build_flame(0.28, (0.14, 0.21, 0.12)).mirror_pair(),
            ],
            prop.choose_material("a fire|flames", "flame"),
        )


@register_category(
    "radiator|heater|room heater|central heating radiator|space heater",
    "fin|rung*12 pipe*2 foot*4 valve panel control",
    conditions="rusty dirty",
)
def build_radiator(prop: Prop) -> None:
    main = prop.choose_main_material("white ceramic", "iron", "cream ceramic", "steel")
    style = prop.choose_style(
        {"towel": "=towel radiator|=towel rail|=towel warmer"},
        column="Victorian|old-fashioned|column",
        panel="flat|modern|panel",
        oil="portable|electric|oil-filled",
    )
    top, step = prop.sample_uniform(0.42, 1.05), prop.sample_uniform(0.06, 0.115)
    count = (
        10
        if style == "panel"
        else prop.sample_count(
            "rungs|bars" if style == "towel" else "fins|columns", [5, 6, 8, 10, 12], rare=[5, 7, 12]
        )
    )
    depth = prop.sample_uniform(0.14, 0.3)
    x = 0.25 if style == "towel" else count * step / 2
    if style == "towel":
        top += 0.4
        prop.add_part("pipe", make_cylinder(0.022, top, (x, 0.02, 0)).mirror_pair(), main)
        prop.add_part(
            "rung",
            [
                make_cylinder(0.016, 2 * x, (-x, y, 0.01), axis="x")
                for y in compute_centres(0.15, top, count)
            ],
            main,
        )
    else:
        prop.add_part(
            "pipe",
            make_cylinder(0.026, 2 * x + 0.08, (-x - 0.03, 0.15, 0), axis="x").repeat_in_row(
                2, y=top - 0.23
            ),
            main,
        )
    if style == "panel":
        prop.add_part("panel", make_box((2 * x, top - 0.1, 0.07), base=(0, 0.1, 0)), main)
        prop.add_part(
            "fin",
            [
                build_block(0.55 * step, 0.14, top - 0.04, 0.1, centre)
                for centre in compute_centres(-x, x, count)
            ],
            main,
        )
    elif style != "towel":
        prop.add_part(
            "fin",
            [
                build_pad(0.76 * step, 0.07, top, depth, centre)
                for centre in compute_centres(-x, x, count)
            ],
            main,
        )
    if style == "oil":
        prop.add_part(
            "control", build_pad(0.11, 0.1, top - 0.02, 0.17, x + 0.04), "charcoal plastic"
        )
    offset = x if style == "towel" else x - step / 2
    prop.add_part(
        "foot", make_rod((offset, 0, 0.1), (offset, 0.15, 0), 0.02).mirror_corners(), main
    )
    prop.add_part(
        "valve",
        make_cylinder(0.035, 0.06, (x + 0.015 + 0.06 * (style == "oil"), top - 0.08, 0), axis="x"),
        prop.choose_material("a valve|a knob", "brass", "red plastic"),
    )
