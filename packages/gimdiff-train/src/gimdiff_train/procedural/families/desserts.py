"""Cakes, pastries and sweets, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.organic import apply_pattern, build_clump, build_disc, build_wedge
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
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape

ICINGS = ("pink", "white", "chocolate", "cream", "pink", "mint")
FLAVOURS = {"chocolate": "chocolate", "pink": "strawberry", "cream": "vanilla"}
SPRINKLE_COLOURS = ("yellow", "white", "azure", "red", "lime")


def build_swirl(radius: float, height: float, y: float) -> Shape:
    radii = (0.8, 1, 0.98, 0.72, 0.8, 0.76, 0.5, 0.56, 0.5, 0.26, 0.28, 0.18, 0.02)
    heights = (0, 0.08, 0.2, 0.28, 0.35, 0.46, 0.53, 0.6, 0.7, 0.76, 0.82, 0.9, 1)
    return make_lathe([(radius * r, y + height * h) for r, h in zip(radii, heights, strict=True)])


def draw_icing(prop: Prop, labels: str = "icing|frosting") -> Finish:
    flavour = prop.choose_style(FLAVOURS, plain="")
    finish = prop.choose_main_material(
        *(ICINGS if flavour == "plain" else (flavour,)), labels=labels
    )
    if flavour != "plain" and finish.required:
        prop.facts.pop()  # A custom colour contradicts the flavour.
    return finish


def add_cherry(prop: Prop, y: float, radius: float, probability: float = 0.4) -> None:
    if prop.sample_option("a cherry|a cherry on top", probability):
        prop.add_part(
            "cherry",
            make_sphere(radius, (0, y + 0.5 * radius, 0)),
            prop.choose_material("a cherry", "cherry red ceramic"),
        )


@register_category(
    "cake|gateau|layer cake|sponge cake|frosted cake",
    "plate tier*4 icing*4 berry*8 candle*6 flame*6 cherry filling stand",
    stretch=False,
    weight=2,
)
def build_cake(prop: Prop) -> None:
    icing, sponge = (
        draw_icing(prop),
        prop.choose_material("sponge", "beige food", "brown food", "cream food"),
    )
    style = prop.choose_style(
        {"slice": "a slice of {}|a piece of {}|=cake slice"},
        round="round",
        tiered="tiered|=wedding cake",
        square="square",
    )
    if style == "slice":
        prop.add_part("tier", build_wedge(1, 0.5, inset=0.014), sponge)
        prop.add_part("filling", build_wedge(1, 0.08, 0.2), icing)
        prop.add_part("icing", build_wedge(1, 0.1, 0.46), icing)
        add_cherry(prop, 0.57, 0.08, 0.7)
        scale_and_ground(prop, 0.13)
        return
    if has_plate := prop.sample_option("a plate", 0.6):
        plate = prop.choose_material("a plate", "ceramic", "silver")
        prop.add_part(
            "plate",
            build_disc(0.68 if style == "square" else 0.6, 0.045, -0.03),
            plate,
        )
    if has_plate and prop.sample_option("a cake stand|a pedestal", 0.35):
        y = -prop.sample_uniform(0.22, 0.4)
        prop.add_part(
            "stand",
            make_lathe([(0.33, y), (0.33, y + 0.03), (0.08, y + 0.09), (0.06, -0.1), (0.2, -0.01)]),
            plate,
        )
    count = prop.sample_count("tiers|layers", [2, 3], rare=[4]) if style == "tiered" else 1
    height, y, radius = prop.sample_uniform(0.26, 0.72) * (0.62 if count > 1 else 1), 0.0, 0.5
    inset = prop.sample_uniform(0.085, 0.115 if count == 4 else 0.15)
    for index in range(count):
        radius = 0.48 - inset * index
        if style == "square":
            prop.add_part(
                "tier", make_box((0.84, 0.85 * height, 0.84), base=(0, 0, 0)), sponge, "bands"
            )
            prop.add_part(
                "icing",
                make_box((0.92, 0.45 * height, 0.92), base=(0, 0.6 * height, 0), bevel=True),
                icing,
            )
        else:
            prop.add_part("tier", make_cylinder(radius, 0.85 * height, (0, y, 0)), sponge, "bands")
            cap = build_disc(radius + 0.025, 0.45 * height, y + 0.6 * height).points.copy()
            cap[1:8, ::2, 1] -= 0.2 * height
            prop.add_part("icing", Shape(cap), icing)
        y += height
    y += 0.05 * height
    if prop.sample_option("berries|strawberries|cherries", 0.55):
        prop.add_part(
            "berry",
            make_sphere(0.05, (0.8 * radius, y + 0.025, 0)).repeat_radially(8),
            prop.choose_material("berries|strawberries", "red ceramic"),
        )
    if prop.sample_flag("=birthday cake|with candles|=birthday cake", 0.35):
        candles = prop.sample_count("candles", [3, 5], rare=[1, 2, 4, 6])
        x = 0.48 * radius * (candles > 1)
        prop.add_part(
            "candle",
            make_cylinder(0.022, 0.24, (x, y - 0.02, 0)).repeat_radially(candles),
            prop.choose_material("candles", "any wax"),
            "bands",
        )
        prop.add_part(
            "flame",
            make_lathe(
                [(0.01, 0), (0.032, 0.04), (0, 0.12)], (x, y + 0.2, 0), smooth=True
            ).repeat_radially(candles),
            "flame",
        )
    scale_and_ground(prop, 0.28)


@register_category(
    "cupcake|fairy cake|cup cake|muffin", "wrapper sponge icing cherry sprinkle*8", stretch=False
)
def build_cupcake(prop: Prop) -> None:
    icing, height = draw_icing(prop), prop.sample_uniform(0.28, 0.66)
    wrapper = make_cylinder(0.31, height, end_radius=0.44)
    prop.add_part(
        "wrapper", wrapper, prop.choose_material("a wrapper|a case", "any paper", "paper"), "planks"
    )
    prop.add_part(
        "sponge",
        make_sphere((0.47, 0.16, 0.47), (0, height + 0.03, 0)),
        prop.choose_material("sponge", "food", "brown food"),
    )
    style = prop.choose_style(
        swirl="with swirled frosting|with piped icing",
        dome="with a domed top",
        glazed="glazed|with a flat top",
    )
    rise = {"swirl": 0.56, "dome": 0.36, "glazed": 0.16}[style] * prop.sample_uniform(0.8, 1.45)
    y = height + 0.09
    prop.add_part(
        "icing",
        build_swirl(0.44, rise, y) if style == "swirl" else make_dome(0.44, rise, (0, y, 0)),
        icing,
    )
    add_cherry(prop, y + 0.96 * rise, 0.09, 0.55)
    if prop.sample_option("sprinkles", 0.4):
        for index in range(8):
            fraction = 0.5 + 0.27 * (index % 2)
            lift = (
                (0.7 if index % 2 == 0 else 0.45) if style == "swirl" else (1 - fraction**2) ** 0.5
            )
            prop.add_part(
                "sprinkle",
                make_sphere(0.032, (0.44 * fraction, y + rise * lift, 0)).rotate(y=45 * index),
                SPRINKLE_COLOURS[index % 5],
            )
    scale_and_ground(prop, 0.075)


@register_category(
    "pie|tart|fruit pie|baked pie", "dish crust filling top|lattice*8 cream vent*4", stretch=False
)
def build_pie(prop: Prop) -> None:
    crust, height = (
        prop.choose_main_material("food", "ochre food", labels="a crust"),
        prop.sample_uniform(0.09, 0.4),
    )
    style = prop.choose_style(
        {"slice": "a slice of {}|a piece of {}"},
        lattice="with a lattice top|=cherry pie|=berry pie",
        closed="=apple pie|=meat pie|with a pastry lid",
        open="=pumpkin pie|open-topped",
    )
    filling = prop.choose_material(
        "filling", *(("burnt orange food",) if style == "open" else ("crimson food", "plum food"))
    )
    if style == "slice":
        prop.add_part("dish", build_wedge(1, 0.07), crust)
        prop.add_part("filling", build_wedge(1, 0.2, 0.05, inset=0.014), filling)
        prop.add_part("top", build_wedge(1, 0.06, 0.23), crust)
        prop.add_part(
            "crust",
            make_arc(0.96, 0.07, (-0.5, 0.28, 0), start=-25, end=25, normal="y"),
            crust,
            "ribs",
        )
        scale_and_ground(prop, 0.12)
        return
    prop.add_part(
        "dish",
        make_cylinder(0.39, height, end_radius=0.48),
        prop.choose_material("a dish|a tin", "steel", "ceramic", crust),
    )
    prop.add_part("crust", make_arc(0.46, 0.05, (0, height + 0.01, 0), normal="y"), crust, "ribs")
    if style == "closed":
        prop.add_part("top", make_dome(0.45, 0.14, (0, height, 0)), crust)
        prop.add_part(
            "vent",
            make_sphere((0.07, 0.025, 0.022))
            .rotate(z=-8)
            .move(0.17, height + 0.125)
            .repeat_radially(4),
            "chestnut",
        )
    else:
        prop.add_part("filling", make_cylinder(0.44, 0.06, (0, height - 0.04, 0)), filling)
    if style == "lattice":
        strips = [
            make_box((2 * (0.2 - z * z) ** 0.5, 0.04, 0.07), (0, height + 0.025, z), axis="x")
            for z in (-0.27, -0.09, 0.09, 0.27)
        ]
        prop.add_part(
            "lattice", strips + [each.rotate(y=90).move(y=0.012) for each in strips], crust
        )
    if style == "open" and prop.sample_option("cream|whipped cream"):
        prop.add_part("cream", build_swirl(0.13, 0.17, height), "white")
    if prop.choose_style(round="round", circular="circular", oval="oval") == "oval":
        prop.transform_parts(lambda shape: shape.scale(1.2, 1, 0.8))
    scale_and_ground(prop, 0.26)


@register_category(
    "donut|doughnut|iced donut|glazed doughnut|frosted donut",
    "dough*3 icing*3 sprinkle*14",
    stretch=False,
    weight=2,
)
def build_donut(prop: Prop) -> None:
    icing, dough = draw_icing(prop, "icing|frosting|glaze"), prop.choose_material("dough", "food")
    style = prop.choose_style(
        {
            "stack": "a stack of {}s|a stack of three {}s",
            "filled": "=jam doughnut|=jelly donut|filled",
        },
        ring="ring-shaped",
        plump="plump|thick",
    )
    radius = prop.sample_uniform(0.115, 0.17) + 0.055 * (style == "plump")
    middle, count = 0.5 - radius, 3 if style == "stack" else 1
    if style == "filled":
        prop.add_part("dough", make_sphere((0.5, 0.22, 0.5), (0, 0.2, 0)).flatten_below(), dough)
        prop.add_part("icing", make_sphere((0.45, 0.17, 0.45), (0, 0.28, 0)), icing)
        top, middle = 0.42, 0.24
    else:
        prop.add_part(
            "dough",
            make_arc(middle, radius, (0, radius, 0), start=235, end=597, normal="y").repeat_in_row(
                count, y=2 * radius
            ),
            dough,
        )
        prop.add_part(
            "icing",
            make_arc(
                middle,
                0.95 * radius,
                (0, 1.4 * radius, 0),
                start=235,
                end=597,
                normal="y",
                flatten=0.82,
            ).repeat_in_row(count, y=2 * radius),
            icing,
        )
        top = (2 * count + 0.12) * radius
    if prop.sample_option("sprinkles", 0.6):
        for index in range(14):
            sprinkle = make_cylinder(0.017, 0.09, (-0.045, 0, 0), axis="x").rotate(y=70 * index)
            prop.add_part(
                "sprinkle",
                sprinkle.move(middle + 0.05 * (-1) ** index, top).rotate(y=index * 360 / 14),
                SPRINKLE_COLOURS[index % 5],
            )
    scale_and_ground(prop, 0.1)


@register_category(
    "ice cream|icecream|gelato|frozen dessert",
    "cone|cup|stick rim scoop*4 swirl|bar cherry wafer",
    stretch=False,
    stands=False,
    weight=2,
)
def build_ice_cream(prop: Prop) -> None:
    cream = draw_icing(prop, "")
    style = prop.choose_style(
        {"bar": "=popsicle|=ice lolly|=ice pop|on a stick"},
        cone="=ice cream cone|in a cone",
        soft="=soft serve|=soft serve ice cream cone|swirled",
        cup="=sundae|in a cup|in a tub",
    )
    if style == "bar":
        prop.add_part(
            "stick",
            make_box((0.09, 0.4, 0.035), base=(0, 0, 0)),
            prop.choose_material("a stick", "pine"),
        )
        prop.add_part(
            "bar",
            make_loft(
                [
                    (0.3, 0.19, 0.06),
                    (0.34, 0.22, 0.08),
                    (0.9, 0.19, 0.075),
                    (1, 0.15, 0.06),
                    (1.04, 0.07, 0.04),
                ],
                section="rounded",
            ),
            cream,
        )
        scale_and_ground(prop, 0.15)
        return
    y = prop.sample_uniform(0.2, 0.42) if style == "cup" else prop.sample_uniform(0.4, 0.85)
    if style == "cup":
        prop.add_part(
            "cup",
            make_cylinder(0.23, y, end_radius=0.33),
            prop.choose_material("a cup|a tub", "any paper"),
            "stripes",
        )
    else:
        cone = prop.choose_material("a cone", "tan food", "food")
        prop.add_part("cone", make_cylinder(0.02, y, end_radius=0.19), cone, "weave")
        prop.add_part("rim", build_disc(0.21, 0.07, y - 0.06), cone)
    if style == "soft":
        prop.add_part("swirl", build_swirl(0.24, 0.5, y - 0.01), cream)
        top = y + 0.46
    else:
        count = prop.sample_count("scoops", [1, 2, 3], rare=[4])
        for index in range(count):
            centre = (
                (0, y + 0.1 + 0.27 * index, 0)
                if style == "cone"
                else (0.13 * (count > 1) * (index < 3), y + 0.08 + 0.22 * (index == 3), 0)
            )
            finish = (
                cream
                if index == 0 or cream.required or prop.facts[0].required
                else (cream, "cream", "chocolate", "pink")[index]
            )
            prop.add_part(
                "scoop",
                build_clump(prop, (0.22, 0.19, 0.22), centre, 0.02).rotate(
                    y=index * 360 / min(count, 3)
                ),
                finish,
            )
        top = y + 0.28 + 0.27 * (count - 1) if style == "cone" else y + 0.24 + 0.23 * (count == 4)
    add_cherry(prop, top, 0.06)
    scale_and_ground(prop, 0.15)


@register_category(
    "lollipop|lolly|sucker|lollypop|candy on a stick",
    "stick candy ring bow*2",
    stretch=False,
    stands=False,
)
def build_lollipop(prop: Prop) -> None:
    candy, radius = (
        prop.choose_main_material("red ceramic", "pink ceramic", "any ceramic"),
        prop.sample_uniform(0.15, 0.34),
    )
    style = prop.choose_style(
        disc="swirl|swirly|flat",
        ball="round|ball-shaped",
        heart="heart-shaped",
        twist="twisted|spiral",
    )
    y = 1 - radius
    prop.add_part("stick", make_cylinder(0.02, y), prop.choose_material("a stick", "white", "pine"))
    if style == "disc":
        prop.add_part(
            "candy",
            make_sphere((radius, radius, 0.06), (0, y, 0), axis="z"),
            apply_pattern(candy, "spiral", "white"),
        )
    elif style == "ball":
        prop.add_part("candy", make_sphere(0.7 * radius, (0, y, 0)), candy)
        prop.add_part("ring", make_cylinder(0.7 * radius + 0.015, 0.05, (0, y - 0.025, 0)), candy)
    elif style == "heart":
        half = [(0.55, -0.45), (0.95, 0.1), (1, 0.5), (0.75, 0.85), (0.35, 0.85)]
        outline = (
            np.array([(0, -1), *half, (0, 0.5), *((-a, b) for a, b in reversed(half))]) * radius
        )
        prop.add_part("candy", make_extrusion(outline.tolist(), 0.1, (0, y, 0), bevel=0.12), candy)
    else:
        prop.add_part(
            "candy",
            make_lathe(
                [
                    (0.05, y - radius),
                    (0.11, y - 0.7 * radius),
                    (0.085, y + 0.7 * radius),
                    (0.03, 1.05),
                ],
                smooth=True,
            ),
            apply_pattern(candy, "spiral", "white"),
        )
    if prop.sample_option("a bow|a ribbon", 0.3):
        prop.add_part(
            "bow",
            make_rod(
                (0, y - radius - 0.08, 0), (0.13, y - radius - 0.08, 0), (0.01, 0.02), end_scale=3
            ).mirror_pair(),
            prop.choose_material("a bow|a ribbon", "any velvet"),
        )
    scale_and_ground(prop, 0.14)
