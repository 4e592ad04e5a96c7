"""Bowls, buckets, baskets and cutlery, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.hollow import Vessel
from gimdiff_train.procedural.organic import arrange_radially, build_leaf
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section

PRODUCE = {
    "apple": ("red food",) * 6,
    "egg": ("cream food",) * 6,
    "fruit": ("red food", "orange food", "lime food", "red food", "yellow food", "plum food"),
}
PRODUCE_PHRASES = {
    "apple": "full of apples|of apples|with apples",
    "egg": "full of eggs|of eggs|with eggs",
    "fruit": "full of fruit|of fruit|with fruit|fruit",
}


def add_produce(prop: Prop, vessel: Vessel, kind: str) -> None:
    # The lining supports the produce, which is clear of the wall.
    prop.add_part("lining", vessel.build_liquid(1 - 0.06 / vessel.height), "straw")
    radius = 0.31 * vessel.mouth
    y, size = (
        vessel.top + 0.1 * radius,
        (radius, radius * (1.2 if kind == "egg" else 0.95), radius),
    )
    shapes = [
        *make_sphere(size, (0.55 * vessel.mouth, y, 0)).repeat_radially(5),
        make_sphere(size, (0, y + radius, 0)),
    ]
    for shape, colour in zip(shapes, PRODUCE[kind], strict=True):
        prop.add_part(kind, shape, colour)


@register_category(
    "bowl|serving bowl|cereal bowl|mixing bowl|dish",
    "body foot rim soup|apple|egg|fruit*6 lining",
    conditions="dirty",
    weight=2,
)
def build_bowl(prop: Prop) -> None:
    body = prop.choose_main_material("ceramic", "any ceramic", "wood", "clay")
    style = prop.choose_style(
        round="round|deep",
        conical="conical|=rice bowl|=noodle bowl",
        shallow="shallow|=salad bowl",
        footed="footed|on a pedestal",
    )
    radii, height, bottom = {
        "round": ((0.2, 0.4, 0.48, 0.5), 0.48, 0),
        "conical": ((0.18, 0.36, 0.5), 0.4, 0.04),
        "shallow": ((0.28, 0.44, 0.5), 0.22, 0),
        "footed": ((0.16, 0.4, 0.5), 0.3, 0.26),
    }[style]
    vessel = Vessel(radii, height * prop.sample_uniform(0.72, 1.4), 0.045, bottom)
    prop.add_part("body", vessel.build_body(), body)
    if bottom:
        prop.add_part(
            "foot",
            make_lathe(
                [
                    (0.22, 0),
                    (0.21, 0.025),
                    (0.19 - 0.42 * bottom, 0.6 * bottom + 0.01),
                    (0.15, bottom + 0.02),
                ]
            ),
            body,
        )
    if prop.sample_option("a rim|trim", 0.4):
        prop.add_part(
            "rim",
            vessel.build_rim(0.03),
            prop.choose_material("a rim|trim", "gold", "blue ceramic", body),
        )
    contents = prop.choose_style(
        PRODUCE_PHRASES | {"soup": "of soup|full of soup|of stew"}, empty="empty"
    )
    if contents == "soup":
        prop.add_part(
            "soup", vessel.build_liquid(0.8), prop.choose_material("soup", "burnt orange food")
        )
    elif contents != "empty":
        add_produce(prop, vessel, contents)
    scale_and_ground(prop, prop.sample_uniform(0.17, 0.26))


@register_category(
    "flower pot|flowerpot|plant pot|planter|garden pot",
    "body rim saucer soil leaf*2 stem",
    conditions="mossy dirty",
)
def build_flower_pot(prop: Prop) -> None:
    body = prop.choose_main_material("clay", "clay", "any ceramic", "concrete")
    style = prop.choose_style(
        classic="classic|tapered",
        round="round|bowl-shaped",
        square="square",
        urn="urn-shaped|flared",
    )
    radii = {
        "classic": (0.3, 0.38, 0.46),
        "round": (0.28, 0.48, 0.53, 0.44),
        "square": (0.3, 0.36, 0.42),
        "urn": (0.28, 0.18, 0.36, 0.4, 0.5),
    }[style]
    vessel = Vessel(radii, prop.sample_uniform(0.55, 1.15), 0.06)
    prop.add_part(
        "body", vessel.build_body("square" if style == "square" else "round", style == "urn"), body
    )
    if style != "square":
        rim = make_arc(
            vessel.mouth,
            0.045,
            (0, vessel.top - 0.04, 0),
            normal="y",
            flatten=1.9 if style == "classic" else 1.2,
            section="rounded",
        )
        prop.add_part("rim", rim.move(y=0.01), prop.choose_material("a rim", body))
        if prop.sample_option("a saucer|a tray", 0.3):
            prop.add_part(
                "saucer",
                Vessel((0.38, 0.42, 0.45), 0.11, 0.04, -0.02).build_body(),
                prop.choose_material("a saucer|a tray", body),
            )
    contents = prop.choose_style(
        {"sprout": "with a seedling|with a sprout"},
        empty="empty",
        soil="with soil|full of dirt|filled with earth",
    )
    if contents != "empty":
        profile = [vessel.get_point(each, -0.04) for each in (0.7, 0.86)]
        prop.add_part(
            "soil", make_lathe(profile, section="square" if style == "square" else "round"), "soil"
        )
    if contents == "sprout":
        prop.add_part("stem", make_cylinder(0.025, 0.45, (0, 0.8 * vessel.top, 0)), "foliage")
        prop.add_part(
            "leaf",
            arrange_radially(
                build_leaf(0.36, 0.11, 40, 0.3, thickness=0.05), 2, (0, 0.8 * vessel.top + 0.42, 0)
            ),
            "foliage",
        )
    scale_and_ground(prop, prop.sample_uniform(0.2, 0.3))


@register_category(
    "bucket|pail|water bucket",
    "body rim hoop*3 handle grip water",
    conditions="rusty dented dirty mossy",
    weight=2,
)
def build_bucket(prop: Prop) -> None:
    style = prop.choose_style(
        staved="medieval|rustic",
        tapered="tapered",
        tub="tub-shaped|shallow",
        straight="cylindrical|straight-sided",
        conical="conical|with a narrow base",
        churn="with a wide base|with a narrow mouth",
    )
    body = prop.choose_main_material(
        *(
            ("wood", "oak")
            if style in ("staved", "churn", "tub")
            else ("steel", "metal", "any plastic")
        )
    )
    radii, height = {
        "staved": ((0.35, 0.44, 0.46), 0.8),
        "tapered": ((0.3, 0.39, 0.48), 0.85),
        "conical": ((0.24, 0.38, 0.52), 0.95),
        "churn": ((0.48, 0.42, 0.35), 0.85),
        "tub": ((0.46, 0.52, 0.56), 0.48),
        "straight": ((0.37, 0.38, 0.39), 1.0),
    }[style]
    vessel = Vessel(radii, height * prop.sample_uniform(0.72, 1.35), 0.055)
    prop.add_part(
        "body", vessel.build_body(), body, "planks" if body.material.pattern == "grain" else None
    )
    if style in ("staved", "churn", "tub"):
        fractions = np.linspace(0.18, 0.78, prop.sample_count("hoops|bands", [2], rare=[1, 3]))
        prop.add_part(
            "hoop",
            [vessel.build_hoop(each) for each in fractions],
            prop.choose_material("hoops|bands", "iron", "steel"),
        )
    else:
        prop.add_part("rim", vessel.build_rim(0.04), prop.choose_material("a rim", body))
    if prop.sample_option("a handle", 0.88):
        handle = prop.choose_material("a handle", "iron", "steel", "rope")
        rise = prop.sample_uniform(0.7, 1.35)
        prop.add_part("handle", vessel.build_bail(0.025, rise), handle)
        if prop.sample_option("a grip", 0.4):
            radius, y = vessel.get_point(0.92)
            prop.add_part(
                "grip",
                make_cylinder(0.048, 0.26, (-0.13, y + rise * radius, 0), axis="x"),
                prop.choose_material("a grip", "wood"),
            )
    if prop.sample_flag("full of water|of water|filled with water|with water", 0.2):
        prop.add_part("water", vessel.build_liquid(), "water")
    scale_and_ground(prop, 0.33)


@register_category(
    "watering can|watering pot|garden watering can|sprinkling can",
    "body rim spout nozzle handle*2",
    conditions="rusty dented dirty",
)
def build_watering_can(prop: Prop) -> None:
    body = prop.choose_main_material("steel", "green plastic", "any paint", "any plastic", "copper")
    style = prop.choose_style(
        straight="classic|cylindrical", round="round", cone="conical|with a long spout"
    )
    radii = {
        "straight": (0.35, 0.35, 0.35, 0.35, 0.34, 0.26),
        "round": (0.28, 0.42, 0.45, 0.39, 0.23),
        "cone": (0.4, 0.31, 0.21),
    }[style]
    vessel = Vessel(radii, prop.sample_uniform(0.55, 1.2))
    prop.add_part("body", vessel.build_body(necked=True), body)
    prop.add_part("rim", vessel.build_rim(0.032), body)
    start, end = (
        np.array((-0.25, 0.14, 0)),
        np.array(
            (
                -prop.sample_uniform(0.7, 1.05) - 0.3 * (style == "cone"),
                prop.sample_uniform(0.85, 1.15) * vessel.top,
                0,
            )
        ),
    )
    prop.add_part(
        "spout", make_rod(start, end, 0.075, end_scale=0.55), prop.choose_material("a spout", body)
    )
    step = (end - start) * 0.13
    prop.add_part(
        "nozzle",
        make_rod(end - 0.3 * step, end + step, 0.04, end_scale=3.6),
        prop.choose_material("a nozzle|a rose", body, body, body, "brass"),
    )
    grip = prop.choose_material("a handle", body)
    prop.add_part("handle", vessel.build_handle(0.2, 0.82, 0.28, 0.032), grip)
    if prop.sample_count("handles", [1, 2]) == 2:
        prop.add_part("handle", vessel.build_bail(0.03, 1.2).rotate(y=90), grip)
    scale_and_ground(prop, 0.33)


@register_category(
    "basket|hamper|woven basket|market basket",
    "body rim handle*2 lid|apple|egg|fruit*6 lining",
    conditions="dirty",
    weight=2,
)
def build_basket(prop: Prop) -> None:
    body = prop.choose_main_material("wicker", "wicker", "brown wicker", "tan wicker")
    style = prop.choose_style(
        round="round|=Easter basket",
        picnic="=picnic basket|rectangular",
        laundry="=laundry basket|deep",
        shallow="shallow|=bread basket",
    )
    radii, height = {
        "round": ((0.28, 0.44, 0.5), 0.45),
        "picnic": ((0.4, 0.46, 0.5), 0.48),
        "laundry": ((0.34, 0.44, 0.46), 0.95),
        "shallow": ((0.36, 0.47, 0.54), 0.26),
    }[style]
    vessel = Vessel(radii, height * prop.sample_uniform(0.72, 1.35), 0.05)
    section: Section = "rounded" if style == "picnic" else "round"
    prop.add_part("body", vessel.build_body(section), body, "weave")
    trim = prop.choose_material("a rim", body, "brown wicker")
    if style != "picnic":
        prop.add_part("rim", vessel.build_rim(0.045), trim, "ribs")
    if prop.sample_count("handles", [1] if style in ("round", "picnic") else [2], rare=[1, 2]) == 1:
        prop.add_part(
            "handle",
            vessel.build_bail(0.035, prop.sample_uniform(0.95, 1.25)),
            prop.choose_material("a handle", trim),
            "ribs",
        )
    else:
        loop = make_arc(
            0.15, 0.03, (vessel.mouth - 0.025, vessel.top - 0.01, 0), start=-10, end=190, normal="x"
        )
        prop.add_part("handle", loop.mirror_pair(), prop.choose_material("handles", trim), "ribs")
    contents = prop.choose_style(PRODUCE_PHRASES | {"lid": "with a lid|closed"}, empty="empty|open")
    if contents == "lid":
        profile = [(vessel.mouth + 0.03, -0.02), (vessel.mouth + 0.03, 0.05), (0.1, 0.11)]
        prop.add_part(
            "lid",
            make_lathe(profile, (0, vessel.top, 0), section=section),
            prop.choose_material("a lid", body),
        )
    elif contents != "empty":
        add_produce(prop, vessel, contents)
    if style == "picnic":
        prop.transform_parts(lambda shape: shape.scale(0.85, 1, 1.25).rotate(y=90))
    scale_and_ground(prop, 0.4)


def add_cutlery_handle(prop: Prop, metal: Finish, length: float) -> None:
    style = prop.choose_style(
        flared="classic|with a flared handle",
        grip="with a thick handle|with a round handle",
        ornate="ornate|antique|fancy",
    )
    width = prop.sample_uniform(0.036, 0.062)
    prop.add_part("neck", make_box((0.042, length + 0.02 - 0.3, 0.026), base=(0, 0.3, 0)), metal)
    if style == "grip":
        shape = make_lathe(
            [(0.02, 0), (0.8 * width, 0.025), (0.9 * width, 0.25), (0.03, 0.47)], smooth=True
        )
        prop.add_part(
            "handle",
            shape,
            prop.choose_material("a handle|a grip", "wood", "walnut", "any plastic"),
        )
        return
    widths = (0.3, 1, 0.9, 0.7, 0.6, 0.55) if style == "flared" else (0.2, 1.4, 0.6, 1, 0.55, 0.8)
    stations = [
        (y, width * each, 0.022)
        for y, each in zip((0, 0.06, 0.15, 0.25, 0.36, 0.48), widths, strict=True)
    ]
    prop.add_part(
        "handle", make_loft(stations, smooth=True), prop.choose_material("a handle|a grip", metal)
    )


@register_category(
    "fork|dinner fork|table fork|dessert fork",
    "head neck handle prong*5",
    conditions="rusty",
    stands=False,
)
def build_fork(prop: Prop) -> None:
    metal = prop.choose_main_material("silver", "steel", "steel", "gold")
    y, count = (
        prop.sample_uniform(0.54, 0.74),
        prop.sample_count("prongs|tines", [3, 4, 4], rare=[2, 2, 5]),
    )
    add_cutlery_handle(prop, metal, y)
    width = 0.025 + prop.sample_uniform(0.016, 0.026) * count
    prop.add_part(
        "head",
        make_loft(
            [(y - 0.03, 0.022, 0.016), (y + 0.04, 0.85 * width, 0.016), (y + 0.12, width, 0.016)],
            smooth=True,
            section="rounded",
        ),
        metal,
    )
    prong = make_loft(
        [
            (y + 0.09, 0.015, 0.014),
            (0.5 * y + 0.545, 0.014, 0.013, 0.005),
            (1, 0.007, 0.008, 0.035),
        ],
        smooth=True,
    )
    prop.add_part(
        "prong", [prong.move(x) for x in np.linspace(0.015 - width, width - 0.015, count)], metal
    )
    scale_and_ground(prop, 0.19)


@register_category(
    "spoon|tablespoon|teaspoon|serving spoon", "bowl neck handle", conditions="rusty", stands=False
)
def build_spoon(prop: Prop) -> None:
    metal = prop.choose_main_material("silver", "steel", "wood", "gold")
    style = prop.choose_style(
        {"ladle": "=ladle|=soup ladle"}, oval="oval", round="round|=soup spoon"
    )
    radius, stretch, depth = {
        "oval": (0.105, 1.5, 0.06),
        "round": (0.13, 1.05, 0.07),
        "ladle": (0.16, 1, 0.16),
    }[style]
    radius *= prop.sample_uniform(0.72, 1.25)
    centre = 1 - radius * stretch
    add_cutlery_handle(prop, metal, 1 - 2 * radius * stretch + 0.005)
    bowl = Vessel(
        (0.3 * radius, 0.72 * radius, 0.92 * radius, radius), depth, 0.02, 0.016 - depth
    ).build_body()
    prop.add_part("bowl", bowl.rotate(x=90).scale(y=stretch).move(y=centre), metal)
    scale_and_ground(prop, 0.3 if style == "ladle" else 0.18)
