"""Lights that burn a flame."""

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    LAMP_METALS,
    WOODS,
    build_baluster,
    build_flame,
    build_foot,
    build_panel,
    build_turning,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_cylinder,
    make_dome,
    make_lathe,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Vector


def _add_candles(
    prop: Prop,
    radius: float,
    height: float,
    bases: list[Vector],
    wax: Finish,
    flame: Finish | None,
    flame_scale: float = 1,
) -> None:
    """One candle at each of `bases`. If `flame` is None, each has a wick instead."""
    candle, size = make_cylinder(radius, height), flame_scale * (0.035 + 0.9 * radius)
    tip = (
        build_flame(size, (0, height, 0))
        if flame
        else make_cylinder(0.07 * size, 0.4 * size, (0, height - 0.1 * size, 0))
    )
    prop.add_part("candle", [candle.move(*base) for base in bases], wax)
    prop.add_part(
        "flame" if flame else "wick", [tip.move(*base) for base in bases], flame or "black"
    )


def _sample_flame_finish(prop: Prop) -> Finish | None:
    if prop.sample_flag("unlit|extinguished|without a flame", 0.12):
        return None
    prop.record_fact("lit|burning|flaming")
    return prop.choose_material("a flame|fire", "flame")


@register_category(
    "chandelier|ceiling chandelier|hanging chandelier|ceiling light|ceiling lamp",
    "stem canopy ring*2 arm*8 candle|shade*8 flame|wick|bulb*8 crystal*8",
    stands=False,
    conditions="rusty",
    weight=1.5,
)
def build_chandelier(prop: Prop) -> None:
    style = prop.choose_style(
        wheel="medieval|wagon wheel|with a ring|rustic",
        scroll="with curved arms|ornate|baroque",
        crystal="with crystals|with crystal drops|elegant",
        globes="modern|with globes|with glass globes",
    )
    main = prop.choose_main_material(
        *(("iron", "walnut") if style == "wheel" else ("gold", *LAMP_METALS))
    )
    count = prop.sample_count("arms" if style == "globes" else "candles", [5, 6, 8], rare=[3, 4, 7])
    radius, top = prop.sample_uniform(0.3, 0.46), prop.sample_uniform(0.65, 0.9)
    prop.add_part("canopy", make_dome(0.08, -0.06, (0, top + 0.03, 0)), main)
    if style == "wheel":
        prop.add_part(
            "ring",
            make_arc(radius, 0.026, (0, 0.03, 0), normal="y", flatten=1.3, section="square"),
            main,
        )
        prop.add_part("stem", make_cylinder(0.016, 0.22, (0, top - 0.22, 0)), main)
        prop.add_part(
            "arm",
            make_rod((0, 0.04, radius), (0, top - 0.2, 0), 0.011)
            .rotate(y=180 / count)
            .repeat_radially(count),
            main,
            "ribs",
        )
        y = 0.05
    else:
        prop.add_part(
            "stem",
            build_turning(
                (0.2, 1, 1.2, 0.4, 0.8, 0.3, 0.25, 0.25),
                (0, 0.1, 0.2, 0.35, 0.48, 0.6, 0.8, 1),
                0.055,
                0,
                top,
            ),
            main,
        )
        y = 0.27
        path = [
            (0, 0.2, 0),
            (0, 0.19, 0.3 * radius),
            (0, 0.11, 0.65 * radius),
            (0, 0.16, 0.95 * radius),
            (0, y + 0.01, radius),
        ]
        prop.add_part(
            "arm",
            make_tube(path, [0.014, 0.014, 0.014, 0.014, 0.032], normal="x").repeat_radially(count),
            main,
        )
    if style == "globes":
        prop.add_part(
            "shade",
            make_sphere(0.075, (0, y + 0.06, radius)).repeat_radially(count),
            prop.choose_material("globes|bulbs", "glow"),
        )
        return
    wax, flame = prop.choose_material("candles", "wax"), prop.choose_material("flames", "flame")
    angles = np.arange(count) * 2 * np.pi / count
    bases: list[Vector] = [(radius * np.sin(a), y - 0.01, radius * np.cos(a)) for a in angles]
    _add_candles(prop, 0.022, 0.13, bases, wax, flame, flame_scale=1.5)
    if style == "crystal":
        drop = make_lathe(
            [(0.002, -0.05), (0.034, 0.02), (0.006, 0.125)],
            (0, 0, 0.68 * radius),
            section="diamond",
        )
        prop.add_part(
            "crystal", drop.repeat_radially(count), prop.choose_material("crystals", "crystal")
        )
        prop.transform_parts(lambda shape: shape.move(y=0.05))


@register_category(
    "candle|wax candle|tallow candle|church candle",
    "holder handle candle*5 flame|wick*5 drip*4",
    weight=2,
)
def build_candle(prop: Prop) -> None:
    wax, flame = (
        prop.choose_main_material("wax", "wax", "wax", "red wax", "any wax"),
        _sample_flame_finish(prop),
    )
    style = prop.choose_style(
        {"group": "a cluster of {}s|a group of {}s|=candles"},
        pillar="pillar|thick",
        stick="=candlestick|in a candlestick|in a candle holder",
        dish="on a dish|in a holder with a handle|=chamberstick",
        plate="on a plate|on a saucer",
    )
    height, radius, y = prop.sample_uniform(0.055, 0.21), prop.sample_uniform(0.01, 0.018), 0.0
    holder = prop.choose_material("a holder|a candle holder", *LAMP_METALS)
    if style == "group":
        count = prop.sample_count("candles", [3], rare=[2, 4, 5])
        for index in range(count):
            angle, distance = 2 * np.pi * index / count, 0.024 / np.sin(np.pi / count)
            _add_candles(
                prop,
                0.027,
                height * (1.3 - 0.17 * index),
                [(distance * np.sin(angle), 0, -distance * np.cos(angle))],
                wax,
                flame,
            )
        return
    if style == "stick":
        y = prop.sample_uniform(0.06, 0.22)
        prop.add_part(
            "holder",
            build_turning(
                (3.2, 1, 0.6, 1.1, 0.55, 0.8, 1.7, 1.5),
                (0, 0.12, 0.3, 0.48, 0.65, 0.8, 0.92, 1),
                radius,
                0,
                y + 0.005,
            ),
            holder,
        )
    elif style != "pillar":
        y = 0.006
        prop.add_part(
            "holder",
            make_lathe([(0.045, 0), (0.062, 0.018), (0.056, 0.018), (0.043, 0.009)]),
            holder,
        )
    if style == "dish":
        prop.add_part("handle", make_arc(0.018, 0.004, (0.07, 0.026, 0)), holder)
    radius *= 2.3 if style in ("pillar", "plate") else 1
    _add_candles(prop, radius, height, [(0, y, 0)], wax, flame)
    if prop.sample_option("dripping wax|wax drips|melted wax", 0.45):
        for angle, length in (0, 0.22), (55, 0.12), (130, 0.28), (270, 0.16):
            drip = make_sphere(
                (0.3 * radius, length * height, 0.25 * radius),
                (0, y + height * (1 - length), 0.95 * radius),
            )
            prop.add_part("drip", drip.rotate(y=angle), wax)


@register_category(
    "candelabra|candelabrum|candle stand|candleholder|branched candlestick",
    "base stem arm*6 cup*7 candle*7 flame|wick*7",
    conditions="rusty",
    weight=1.5,
)
def build_candelabra(prop: Prop) -> None:
    main, wax, flame = (
        prop.choose_main_material("gold", *LAMP_METALS),
        prop.choose_material("candles", "wax", "wax", "red wax"),
        _sample_flame_finish(prop),
    )
    count = prop.sample_count("candles", [3, 3, 5, 5], rare=[2, 4, 6, 7])
    style = prop.choose_style(
        curved="with curved arms|ornate",
        square="with straight arms|gothic",
        radial="with arms all round|circular",
    )
    height, step = prop.sample_uniform(0.2, 0.48), prop.sample_uniform(0.055, 0.12)
    if count == 7 and style == "curved":
        prop.record_fact("=menorah")
    prop.add_part("base", build_foot(0.04 + 0.5 * step, 0.05, 0.014), main)
    prop.add_part(
        "stem", build_baluster(0.015, 0.03, height + 0.04 if count % 2 else height - 0.05), main
    )
    tips, side_count = [np.array((0, height + 0.04, 0))] * (count % 2), count - count % 2
    for index in range(side_count):
        rank = 0.4 if style == "radial" else index // 2
        x, angle = (
            step * (rank + 1),
            2 * np.pi * index / side_count if style == "radial" else np.pi * index,
        )
        y = height - 0.07 - 0.035 * rank
        path = (
            [(0, y, 0), (x, y, 0), (x, height, 0)]
            if style == "square"
            else [(0, y, 0), (0.5 * x, y - 0.015, 0), (0.92 * x, y + 0.02, 0), (x, height, 0)]
        )
        prop.add_part(
            "arm",
            make_tube(path, 0.007, smooth=style != "square").rotate(y=np.degrees(angle)),
            main,
        )
        tips.append(np.array((x * np.cos(angle), height, -x * np.sin(angle))))
    length = prop.sample_uniform(0.06, 0.19)
    cup = make_lathe([(0.008, -0.012), (0.026, 0.004), (0.026, 0.012)])
    prop.add_part("cup", [cup.move(*tip) for tip in tips], main)
    _add_candles(prop, 0.011, length, list(tips), wax, flame)


@register_category(
    "lantern|hand lantern|candle lantern|hanging lantern|portable lantern",
    "base glass roof bar*6 handle cap tassel",
    conditions="rusty dirty",
    weight=3,
)
def build_lantern(prop: Prop) -> None:
    style = prop.choose_style(
        {"paper": "=paper lantern|=Chinese lantern|Japanese"},
        square="square|medieval",
        tapered="tapered|Victorian",
        hexagon="hexagonal|Moroccan",
        storm="=oil lamp|=hurricane lamp|=kerosene lantern|=storm lantern|=oil lantern",
        camping="camping|round|cylindrical",
    )
    radius, height = prop.sample_uniform(0.05, 0.1), prop.sample_uniform(0.11, 0.26)
    if style == "paper":
        height = 1.4 * radius + 0.3 * height
        main = prop.choose_main_material("red glow", "red paper", "glow")
        prop.add_part(
            "glass",
            make_sphere((2 * radius, 0.75 * height, 2 * radius), (0, 0.72 * height + 0.01, 0)),
            main,
            "ribs",
        )
        prop.add_part("base", make_cylinder(0.9 * radius, 0.035), "gold")
        prop.add_part("roof", make_cylinder(0.9 * radius, 0.035, (0, 1.38 * height, 0)), "gold")
        prop.add_part(
            "handle", make_arc(0.6 * radius, 0.005, (0, 1.38 * height + 0.03, 0), end=180), "black"
        )
        return
    main = prop.choose_main_material(
        *LAMP_METALS,
        *(("red metal", "forest green metal") if style in ("storm", "camping") else ("iron",)),
        labels="a frame",
    )
    is_unlit = prop.sample_flag("unlit|dark|extinguished", 0.12)
    prop.record_fact("" if is_unlit else "lit|glowing")
    glass = (
        prop.choose_material("glass", "glass")
        if is_unlit
        else prop.choose_material("a light|glass|a glow", "glow", "glow", "amber glow")
    )
    section: Section = (
        "hexagon" if style == "hexagon" else "square" if style in ("square", "tapered") else "round"
    )
    lower, y = radius * (0.68 if style == "tapered" else 1), 0.055 if section == "round" else 0.025
    top = y + height
    rise = 0.055 if section == "round" else prop.sample_uniform(0.04, 0.13)
    eave = radius * prop.sample_uniform(1.2, 1.65)
    prop.add_part(
        "base",
        make_lathe(
            [(1.25 * lower, 0), (1.25 * lower, 0.65 * y), (1.05 * lower, y + 0.005)],
            section=section,
        ),
        main,
    )
    if style == "storm":
        prop.add_part(
            "glass",
            build_turning((0.55, 0.9, 0.8, 0.5), (0, 0.3, 0.65, 1), radius, y - 0.005, top + 0.005),
            glass,
        )
        prop.add_part(
            "bar",
            make_tube(
                [
                    (radius, 0.03, 0),
                    (1.35 * radius, y + 0.04, 0),
                    (1.3 * radius, top - 0.01, 0),
                    (0.3 * radius, top + 0.02, 0),
                ],
                0.007,
            ).mirror_pair(),
            main,
        )
        prop.add_part(
            "roof",
            make_lathe(
                [(0.75 * radius, 0), (0.45 * radius, 0.02), (0.4 * radius, 0.055)], (0, top, 0)
            ),
            main,
        )
    else:
        prop.add_part(
            "glass",
            make_cylinder(
                0.9 * lower,
                height + 0.01,
                (0, y - 0.005, 0),
                end_radius=0.9 * radius,
                section=section,
            ),
            glass,
        )
        reach = 1.32 if section == "square" else 0.96
        bar = make_rod(
            (reach * lower, y - 0.005, 0), (reach * radius, top + 0.005, 0), 0.007, section="square"
        )
        prop.add_part(
            "bar",
            bar.repeat_radially(6) if style == "hexagon" else bar.rotate(y=45).repeat_radially(4),
            main,
        )
        prop.add_part(
            "roof",
            make_lathe(
                [(eave, 0), (eave, 0.012), (0.4 * radius, rise)],
                (0, top, 0),
                section=section,
            ),
            main,
        )
    prop.add_part(
        "cap", make_cylinder(0.5 * radius, 0.022, (0, top + rise - 0.007, 0), section=section), main
    )
    handle = (
        make_arc(radius, 0.005, (0, top + 0.03, 0), start=-15, end=195).scale(
            y=1.4, about=(0, top + 0.02, 0)
        )
        if section == "round"
        else make_arc(0.028, 0.006, (0, top + rise + 0.035, 0))
    )
    if style == "storm":
        handle = handle.scale(x=1.1).move(y=-0.008)
    prop.add_part("handle", handle, prop.choose_material("a handle|a ring", main))


@register_category(
    "torch|fire torch|flaming torch|medieval torch|dungeon torch",
    "handle head band*2 flame*3 prong*6 plate bracket*2",
    stands=False,
    weight=2,
)
def build_torch(prop: Prop) -> None:
    style = prop.choose_style(
        wrapped="wrapped in cloth|primitive|handheld",
        cup="with a metal cup|with a bowl",
        cage="with a cage|with prongs|with a basket",
        wall="=wall torch|=sconce|=wall sconce|mounted on a wall bracket",
        tiki="=tiki torch|=garden torch",
    )
    main, iron = (
        prop.choose_main_material(
            *(("bamboo",) if style == "tiki" else WOODS), labels="a handle|a shaft"
        ),
        prop.choose_material(
            "a head|a holder",
            *{"wrapped": ("canvas",), "tiki": ("wicker",)}.get(style, ("iron", "bronze")),
        ),
    )
    top, radius = (
        prop.sample_uniform(0.28, 0.62) + 0.4 * (style == "tiki"),
        prop.sample_uniform(0.04, 0.085) * (1.25 if style in ("cup", "cage") else 1),
    )
    prop.add_part("handle", make_cylinder(0.3 * radius, top, end_radius=0.46 * radius), main)
    if style in ("wrapped", "tiki"):
        prop.add_part(
            "head",
            build_turning((0.55, 0.9, 1, 0.85), (0, 0.25, 0.7, 1), radius, top - 0.1, top + 0.03),
            iron,
            "ribs",
        )
    else:
        prop.add_part(
            "head",
            make_lathe(
                [(0.48 * radius, -1.1 * radius), (1.15 * radius, 0), (1.15 * radius, 0.025)],
                (0, top, 0),
            ),
            iron,
        )
    if style == "cage":
        prop.add_part(
            "prong",
            make_rod(
                (0, top, radius), (0, top + 1.8 * radius, 1.4 * radius), 0.16 * radius
            ).repeat_radially(6),
            iron,
        )
    prop.add_part("band", make_cylinder(0.46 * radius + 0.006, 0.022, (0, top - 0.15, 0)), iron)
    if flame := _sample_flame_finish(prop):
        size = radius * prop.sample_uniform(2.8, 4.6)
        prop.add_part("flame", build_flame(size, (0, top + 0.035, 0), radius / size), flame)
        prop.add_part(
            "flame",
            build_flame(0.6 * size, (0, 0, 0))
            .rotate(z=-16)
            .move(0.45 * radius, top + 0.04)
            .mirror_pair(),
            flame,
        )
    if style == "wall":
        prop.transform_parts(lambda shape: shape.rotate(x=16))
        prop.add_part("plate", build_panel(0.11, 0.26, (0, 0.45 * top, -0.05), 0.012), iron)
        prop.add_part(
            "bracket",
            [
                make_rod((0, 0.45 * top + offset, -0.05), (0, 0.58 * top, 0.165 * top), 0.012)
                for offset in (-0.09, 0.07)
            ],
            iron,
        )
