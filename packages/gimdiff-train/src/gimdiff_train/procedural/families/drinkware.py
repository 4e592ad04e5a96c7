"""Jugs, mugs, cups and glasses, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.hollow import Vessel
from gimdiff_train.procedural.primitives import (
    make_cylinder,
    make_lathe,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape

POTTERY = ("ceramic", "any ceramic", "any ceramic", "clay")
DRINKS = {
    "coffee": "chocolate water", "tea": "chestnut water", "cocoa": "brown water",
    "water": "sky blue water", "milk": "white water", "juice": "orange water",
    "wine": "burgundy water",
}  # fmt: skip


def add_drink(prop: Prop, vessel: Vessel, *drinks: str) -> None:
    rare = {name: f"full of {name}|filled with {name}|of {name}|with {name}" for name in drinks}
    if (drink := prop.choose_style(rare, empty="empty")) != "empty":
        prop.add_part("liquid", vessel.build_liquid(0.88), DRINKS[drink])


@register_category(
    "jug|pitcher|ewer|water jug|milk jug|carafe", "body handle band liquid", conditions="dirty"
)
def build_jug(prop: Prop) -> None:
    body = prop.choose_main_material(*POTTERY, "copper", "silver")
    radii = {
        "round": (0.2, 0.36, 0.39, 0.31, 0.2, 0.23),
        "conical": (0.38, 0.36, 0.26, 0.14, 0.19),
        "straight": (0.31, 0.29, 0.26, 0.23, 0.21),
        "elegant": (0.16, 0.13, 0.25, 0.28, 0.17, 0.12, 0.17),
    }[
        prop.choose_style(
            round="round|pot-bellied|rustic",
            straight="straight-sided|tapered",
            conical="conical|with a wide base",
            elegant="elegant|footed|with a narrow neck",
        )
    ]
    vessel = Vessel((np.array(radii) * prop.sample_uniform(0.8, 1.5)).tolist(), 1, 0.035)
    shape = vessel.build_body(necked=True)
    # Pull the lip at -X outwards and upwards into a pouring spout.
    points = shape.points.copy()
    lip = np.clip((points[..., 1] - 0.72) / 0.28, 0, 1) ** 2
    lip *= (
        np.clip(-points[..., 0] / np.maximum(np.hypot(points[..., 0], points[..., 2]), 1e-6), 0, 1)
        ** 12
    )
    prop.add_part("body", Shape(points + lip[..., None] * (-0.14, 0.05, 0)), body)
    handle = vessel.build_handle(0.42, 0.88, prop.sample_uniform(0.14, 0.3), 0.035)
    prop.add_part("handle", handle, prop.choose_material("a handle", body))
    if prop.sample_option("a stripe|a band", 0.4):
        prop.add_part(
            "band",
            vessel.build_band(0.28, 0.4),
            prop.choose_material("a stripe|a band", "navy ceramic", "gold", "cream ceramic"),
        )
    add_drink(prop, vessel, "water", "milk")
    scale_and_ground(prop, prop.sample_uniform(0.22, 0.3))


@register_category(
    "mug|coffee mug|coffee cup|tea mug", "body handle*2 stripe liquid", weight=3, conditions="dirty"
)
def build_mug(prop: Prop) -> None:
    body = prop.choose_main_material("ceramic", "any ceramic", "any ceramic")
    radii = {
        "straight": (0.42, 0.42, 0.42),
        "tapered": (0.29, 0.38, 0.47),
        "round": (0.3, 0.5, 0.54, 0.5, 0.43),
        "conical": (0.56, 0.46, 0.34),
        "waisted": (0.46, 0.37, 0.43),
    }[
        prop.choose_style(
            straight="cylindrical|straight-sided",
            tapered="tapered|=latte mug",
            round="round|rounded|cosy",
            waisted="curved|=diner mug",
            conical="conical|with a wide base",
        )
    ]
    vessel = Vessel(radii, prop.sample_uniform(0.62, 1.45), 0.06)
    prop.add_part("body", vessel.build_body(), body)
    count = prop.sample_count("handles", [1], rare=[1, 1, 2, 0])
    handle = vessel.build_handle(0.24, 0.8, prop.sample_uniform(0.24, 0.44), 0.05)
    prop.add_part("handle", handle.repeat_radially(count), prop.choose_material("a handle", body))
    if prop.sample_option("a stripe|a band", 0.3):
        prop.add_part(
            "stripe",
            vessel.build_hoop(0.55, 0.09),
            prop.choose_material("a stripe|a band", "any ceramic"),
        )
    add_drink(prop, vessel, "coffee", "tea", "cocoa")
    scale_and_ground(prop, 0.1)


@register_category("teacup|cup|tea cup|espresso cup", "body handle rim saucer liquid", weight=2)
def build_teacup(prop: Prop) -> None:
    body = prop.choose_main_material("ceramic", "ceramic", "any ceramic")
    radii = {
        "round": (0.2, 0.4, 0.48, 0.5),
        "flared": (0.2, 0.33, 0.35, 0.4, 0.53),
        "conical": (0.24, 0.34, 0.44),
    }[
        prop.choose_style(
            round="round|rounded", flared="flared|elegant|Victorian", conical="conical|modern"
        )
    ]
    saucer = prop.sample_option("a saucer", 0.7)
    vessel = Vessel(radii, prop.sample_uniform(0.42, 0.95), 0.05, 0.03 * saucer)
    prop.add_part("body", vessel.build_body(), body)
    prop.add_part(
        "handle",
        vessel.build_handle(0.34, 0.84, 0.24, 0.035),
        prop.choose_material("a handle", body),
    )
    if saucer:
        dish = Vessel((0.36, 0.62, prop.sample_uniform(0.66, 0.95)), 0.11, 0.06)
        prop.add_part("saucer", dish.build_body(), prop.choose_material("a saucer", body))
    if prop.sample_option("a rim|trim", 0.4):
        prop.add_part(
            "rim",
            vessel.build_rim(0.036),
            prop.choose_material("a rim|trim", "gold", "blue ceramic"),
        )
    add_drink(prop, vessel, "tea", "coffee")
    scale_and_ground(prop, 0.095)


@register_category(
    "tankard|beer mug|stein|beer stein|ale mug|flagon|tavern mug",
    "body handle hoop*3 lid|foam*5",
    conditions="dirty",
    weight=2,
)
def build_tankard(prop: Prop) -> None:
    body = prop.choose_main_material("wood", "oak", "walnut", "silver")
    radii = {
        "barrel": (0.36, 0.45, 0.36),
        "tapered": (0.44, 0.37, 0.31),
        "flared": (0.5, 0.35, 0.32, 0.39),
        "bellied": (0.34, 0.5, 0.47, 0.34, 0.33),
        "straight": (0.35, 0.35, 0.35),
    }[
        prop.choose_style(
            barrel="barrel-shaped|Viking",
            tapered="tapered|medieval",
            flared="waisted|with a flared base",
            bellied="pot-bellied|round",
            straight="straight-sided|cylindrical",
        )
    ]
    vessel = Vessel(radii, prop.sample_uniform(0.68, 1.5), 0.06)
    prop.add_part(
        "body", vessel.build_body(), body, "planks" if body.material.pattern == "grain" else None
    )
    metal = prop.choose_material("hoops|bands", "iron", "steel", "brass")
    fractions = np.linspace(0.13, 0.83, prop.sample_count("hoops|bands", [2], rare=[2, 3]))
    prop.add_part("hoop", [vessel.build_hoop(each, 0.05) for each in fractions], metal)
    prop.add_part(
        "handle",
        vessel.build_handle(0.22, 0.76, prop.sample_uniform(0.24, 0.42), 0.055),
        prop.choose_material("a handle", body, metal),
    )
    style = prop.choose_style(
        {"lid": "with a lid|lidded"}, empty="empty", foam="with foam|full of beer|of ale|frothy"
    )
    if style == "lid":
        prop.add_part("lid", vessel.build_lid(0.2), prop.choose_material("a lid", metal))
    elif style == "foam":
        foam, radius = prop.choose_material("foam|froth", "cream"), vessel.mouth
        prop.add_part(
            "foam", make_sphere((0.95 * radius, 0.17, 0.95 * radius), (0, vessel.top, 0)), foam
        )
        prop.add_part(
            "foam",
            make_sphere((0.19, 0.13, 0.21), (0.62 * radius, vessel.top + 0.02, 0))
            .rotate(y=40)
            .repeat_radially(4),
            foam,
        )
    scale_and_ground(prop, 0.15)


@register_category(
    "goblet|chalice|grail|wine goblet|wine cup",
    "bowl stem knob rim gem*6 liquid",
    conditions="dirty",
    weight=2,
)
def build_goblet(prop: Prop) -> None:
    body = prop.choose_main_material("gold", "gold", "silver", "bronze")
    radii = {
        "round": (0.08, 0.24, 0.3, 0.31),
        "flared": (0.08, 0.19, 0.2, 0.23, 0.31),
        "conical": (0.08, 0.17, 0.25, 0.33),
        "wide": (0.08, 0.26, 0.37, 0.42),
    }[
        prop.choose_style(
            round="with a round bowl",
            flared="flared|bell-shaped",
            conical="conical|with a conical bowl",
            wide="with a wide bowl|ceremonial",
        )
    ]
    y, foot = prop.sample_uniform(0.28, 0.68), prop.sample_uniform(0.18, 0.3)
    vessel = Vessel((np.array(radii) * prop.sample_uniform(0.7, 1.4)).tolist(), 1 - y, 0.04, y)
    prop.add_part("bowl", vessel.build_body(), body)
    stem = prop.choose_material("a stem|a base", body)
    prop.add_part(
        "stem",
        make_lathe(
            [
                (foot, 0),
                (foot, 0.03),
                (0.09, 0.08),
                (0.045, 0.16),
                (0.045, y - 0.06),
                (0.09, y + 0.02),
            ]
        ),
        stem,
    )
    prop.add_part("knob", make_sphere((0.085, 0.055, 0.085), (0, 0.6 * y, 0)), stem)
    prop.add_part("rim", vessel.build_rim(0.028), prop.choose_material("a rim", body))
    if prop.sample_option("gems|jewels|gemstones", 0.45):
        gem = make_sphere(
            (0.035, 0.06, 0.05), (*vessel.get_point(0.62, 0.008), 0), axis="x", section="diamond"
        )
        count = prop.sample_count("gems|jewels", [6], rare=[3, 4, 5])
        prop.add_part(
            "gem",
            gem.rotate(y=-90).repeat_radially(count),
            prop.choose_material(
                "gems|jewels", "ruby crystal", "emerald crystal", "sapphire crystal"
            ),
        )
    add_drink(prop, vessel, "wine")
    scale_and_ground(prop, 0.2)


@register_category(
    "drinking glass|glass|glass cup|drinks glass", "body stem liquid straw garnish", weight=2
)
def build_drinking_glass(prop: Prop) -> None:
    body = prop.choose_main_material("glass")
    style = prop.choose_style(
        tumbler="=tumbler|=whiskey glass", pint="=pint glass|=highball glass|=water glass",
        wine="=wine glass|=wineglass", martini="=martini glass|=cocktail glass|=cocktail",
        flute="=champagne flute|=champagne glass",
    )  # fmt: skip
    radii, bottom, top = {
        "tumbler": ((0.22, 0.24, 0.26), 0, 0.52),
        "pint": ((0.17, 0.21, 0.25), 0, 0.85),
        "wine": ((0.07, 0.22, 0.25, 0.23, 0.19), 0.46, 1),
        "martini": ((0.04, 0.2, 0.37), 0.58, 0.95),
        "flute": ((0.06, 0.12, 0.135, 0.125), 0.42, 1.15),
    }[style]
    vessel = Vessel(
        (np.array(radii) * prop.sample_uniform(0.82, 1.32)).tolist(), top - bottom, 0.028, bottom
    )
    prop.add_part("body", vessel.build_body(), body)
    if bottom:
        stem = make_lathe(
            [
                (0.19, 0),
                (0.19, 0.02),
                (0.04, 0.05),
                (0.022, 0.12),
                (0.022, bottom - 0.05),
                (0.045, bottom + 0.02),
            ]
        )
        prop.add_part("stem", stem, prop.choose_material("a stem", body))
    add_drink(prop, vessel, "water", "wine", "juice", "milk")
    if prop.sample_option("a straw", 0.15):
        straw = make_rod((0, bottom + 0.02, 0), (0.9 * vessel.mouth, top + 0.25, 0), 0.02)
        prop.add_part("straw", straw, prop.choose_material("a straw", "red plastic"), "bands")
    if prop.sample_option("a lemon slice|a slice of lemon", 0.12):
        prop.add_part(
            "garnish",
            make_cylinder(0.11, 0.03, (-vessel.mouth, top + 0.02, -0.015), axis="z"),
            "yellow",
        )
    scale_and_ground(prop, 0.19)
