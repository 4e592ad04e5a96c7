"""Bread, cheese, meat and meals, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.organic import (
    GOLDEN_ANGLE,
    apply_pattern,
    build_clump,
    build_disc,
    build_wedge,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_loft,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape


@register_category(
    "cheese|cheddar|Swiss cheese|gouda|piece of cheese", "body rind hole*8 wedge", stretch=False
)
def build_cheese(prop: Prop) -> None:
    body, height = (
        prop.choose_main_material("yellow food", "amber food", "light yellow food"),
        prop.sample_uniform(0.26, 0.68),
    )
    style = prop.choose_style(
        wedge="=cheese wedge|=wedge of cheese|=slice of cheese",
        wheel="=cheese wheel|=wheel of cheese|round",
        block="=block of cheese|=cheese block",
    )
    if style == "wheel":
        prop.add_part("body", build_disc(0.5, 0.85 * height), body)
        if prop.sample_option("a wedge on top", 0.5):
            prop.add_part(
                "wedge",
                build_wedge(0.48, 0.22, 0.85 * height - 0.015).rotate(y=40).move(-0.12, 0, -0.1),
                body,
            )
        if prop.sample_option("a rind|wax", 0.4):
            prop.add_part(
                "rind",
                build_disc(0.525, 0.85 * height - 0.04, 0.02),
                prop.choose_material("a rind|wax", "red wax", "orange wax"),
            )
    elif style == "wedge":
        prop.add_part("body", build_wedge(1, height), body)
    else:
        prop.add_part("body", make_box((0.9, height, 0.55), base=(0, 0, 0)), body)
    if style == "block" or prop.sample_option("holes", 0.7):
        top = 0.85 * height if style == "wheel" else height
        holes = [
            make_sphere((r, 0.018, r), (x, top, z))
            for r, x, z in ((0.08, 0.27, 0.14), (0.055, -0.14, 0), (0.065, 0.16, -0.13))
        ]
        if style != "wheel":
            sides = [
                make_sphere((r, r, 0.018), (x, y * height, 0))
                for r, x, y in ((0.075, 0.25, 0.4), (0.05, 0.52, 0.68), (0.06, 0.72, 0.33))
            ]
            holes += [
                each.rotate(y=-25).move(-0.5) if style == "wedge" else each.move(-0.48, 0, 0.275)
                for each in sides
            ]
        prop.add_part("hole", holes, "ochre")
    scale_and_ground(prop, 0.28 if style == "wheel" else 0.14)


@register_category(
    "bread|loaf of bread|loaf|bread loaf", "body score*5 crumb*2 slice", stretch=False, weight=2
)
def build_bread(prop: Prop) -> None:
    crust = prop.choose_main_material("food", "food", "ochre food", labels="a crust")
    style = prop.choose_style(
        oval="oval|rustic|=sourdough loaf",
        round="round|=bread roll|=bun",
        baguette="=baguette|=French bread|long",
        tin="=sandwich loaf|=sandwich bread|rectangular",
    )
    if style == "tin":
        length, height = prop.sample_uniform(0.62, 0.8), prop.sample_uniform(0.42, 0.52)
        outline = [
            (-0.2, 0),
            (0.2, 0),
            (0.22, 0.62),
            (0.27, 0.74),
            (0.23, 0.92),
            (0.1, 1),
            (-0.1, 1),
            (-0.23, 0.92),
            (-0.27, 0.74),
            (-0.22, 0.62),
        ]
        loaf = (
            make_extrusion(outline, length, axis="x", smooth=True, bevel=0.06)
            .scale(y=height)
            .flatten_below(0.015)
        )
        prop.add_part("body", loaf, crust)
        prop.record_fact("sliced|cut open")
        crumb = loaf.scale(0.1 / length, 0.86, 0.86, about=(0, height / 2, 0))
        prop.add_part("crumb", crumb.move(length / 2 - 0.035), "light beige food")
        for name, shape, finish in (
            ("slice", loaf.scale(0.07 / length), crust),
            ("crumb", crumb, "light beige food"),
        ):
            prop.add_part(
                name, shape.rotate(z=20).move(length / 2 + 0.34 * height + 0.02, 0.005), finish
            )
    else:
        x, y, z = {
            "oval": (0.5, 0.25, 0.27),
            "round": (0.36, 0.27, 0.36),
            "baguette": (0.95, 0.13, 0.14),
        }[style]
        y *= prop.sample_uniform(0.8, 1.25)
        prop.add_part(
            "body", make_sphere((x, y, z), (0, 0.55 * y, 0), axis="x").flatten_below(), crust
        )
        count = prop.sample_count(
            "scores|cuts|slashes", [4, 5] if style == "baguette" else [3], rare=[2, 4]
        )
        for fraction in np.linspace(-0.5, 0.5, count):
            scale = (1 - fraction**2) ** 0.5
            score = make_arc(
                1, [0.02, 0.1, 0.02], start=40, end=140, normal="x", flatten=0.36
            ).scale(1, 0.97 * y * scale, 0.97 * z * scale)
            prop.add_part("score", score.move(fraction * x, 0.55 * y + 0.006), "beige food")
    scale_and_ground(prop, 0.28)


@register_category(
    "burger|hamburger|beef burger|beefburger",
    "bun*2 patty*3 cheese*3 lettuce tomato seed*9",
    stretch=False,
    weight=2,
)
def build_burger(prop: Prop) -> None:
    bun, meat = (
        prop.choose_main_material("food", "ochre food", labels="a bun"),
        prop.choose_material("a patty|meat", "chocolate food"),
    )
    prop.add_part("bun", build_disc(0.48, 0.16), bun)
    count, y = prop.sample_count("patties", [1, 1, 1, 2, 2, 3], rare=[2, 3]), 0.145
    prop.record_fact({2: "double", 3: "triple"}.get(count, ""))
    cheese, thickness = prop.sample_option("cheese", 0.7), prop.sample_uniform(0.1, 0.24)
    prop.record_fact("=cheeseburger" * cheese)
    for _ in range(count):
        prop.add_part("patty", build_disc(0.51, thickness, y), meat)
        y += thickness - 0.015
        if cheese:
            prop.add_part(
                "cheese",
                make_lathe(
                    [(0.64, y - 0.04), (0.65, y - 0.015), (0.5, y + 0.04)], section="diamond"
                ),
                "yellow",
            )
            y += 0.025
    if prop.sample_option("tomato", 0.7):
        prop.add_part("tomato", build_disc(0.47, 0.08, y), "red")
        y += 0.065
    if prop.sample_option("lettuce|salad", 0.75):
        prop.add_part(
            "lettuce",
            make_lathe([(0.58, y - 0.02), (0.59, y + 0.01), (0.45, y + 0.07)], section="fluted"),
            "lime foliage",
        )
        y += 0.05
    rise = prop.sample_uniform(0.2, 0.48)
    prop.add_part("bun", make_dome(0.5, rise, (0, y, 0)), bun)
    if prop.sample_option("sesame seeds|seeds", 0.7):
        for index, fraction in enumerate(np.sqrt(np.linspace(0.03, 0.55, 9))):
            seed = make_sphere(
                (0.022, 0.018, 0.036), (0.5 * fraction, y + rise * (1 - fraction**2) ** 0.5, 0)
            )
            prop.add_part("seed", seed.rotate(y=GOLDEN_ANGLE * index), "cream")
    scale_and_ground(prop, 0.11)


def build_capsule(radius: float, length: float, y: float, z: float = 0) -> Shape:
    half = [
        (0.25 * radius, -length),
        (0.7 * radius, 0.3 * radius - length),
        (0.95 * radius, 0.7 * radius - length),
        (radius, 1.2 * radius - length),
    ]
    return make_lathe(half + [(r, -x) for r, x in reversed(half)], (0, y, z), axis="x")


@register_category(
    "hot dog|hotdog|frankfurter|sausage in a bun|wiener",
    "bun*2 sausage mustard ketchup lettuce",
    stretch=False,
)
def build_hot_dog(prop: Prop) -> None:
    bun = prop.choose_main_material("food", "ochre food", labels="a bun")
    length = {"classic": 0.45, "long": 0.8, "short": 0.3}[
        prop.choose_style(classic="classic", long="long|footlong", short="short|stubby")
    ]
    radius = prop.sample_uniform(0.075, 0.095)
    prop.add_part(
        "bun",
        build_capsule(0.11, length, 0.1, 0.095).scale(y=1.15).flatten_below().mirror_pair("z"),
        bun,
    )
    prop.add_part(
        "sausage",
        build_capsule(radius, length + prop.sample_uniform(0.04, 0.2), 0.22),
        prop.choose_material("a sausage", "chestnut food", "dark scarlet food"),
    )
    for name, colour, side, probability in (
        ("mustard", "yellow", 1, 0.7),
        ("ketchup", "red", -1, 0.4),
    ):
        if prop.sample_option(name, probability):
            path = [
                (x, 0.217 + radius, 0.032 * side * (-1) ** index)
                for index, x in enumerate(np.linspace(-0.85, 0.85, 8) * length)
            ]
            prop.add_part(name, make_tube(path, 0.02, normal="y"), colour)
    if prop.sample_option("lettuce", 0.3):
        prop.add_part(
            "lettuce",
            make_sphere((length, 0.025, 0.19), (0, 0.235, 0), section="fluted"),
            "lime foliage",
        )
    scale_and_ground(prop, 0.17)


@register_category(
    "pizza|pizza pie|Italian pizza",
    "base crust sauce cheese pepperoni*9 olive*6 basil*5",
    stretch=False,
    weight=2,
)
def build_pizza(prop: Prop) -> None:
    cheese, crust = (
        prop.choose_main_material("yellow food", "light amber food", labels="cheese"),
        prop.choose_material("a crust", "food"),
    )
    style = prop.choose_style(
        round="whole|round",
        slice="a slice of {}|=pizza slice",
        deep="deep-dish|with a thick crust",
        square="square|Sicilian",
        oval="oval|=flatbread pizza",
    )
    y, thickness = (
        prop.sample_uniform(0.1, 0.19) if style == "deep" else 0.04,
        prop.sample_uniform(0.035, 0.05),
    )
    if style == "slice":
        prop.add_part("base", build_wedge(1, y), crust)
        prop.add_part("cheese", build_wedge(1, 0.04, y - 0.012, inset=0.012), cheese)
        prop.add_part(
            "crust",
            make_arc(
                0.96, 1.4 * thickness, (-0.5, 1.4 * thickness, 0), start=-25, end=25, normal="y"
            ),
            crust,
        )
        points = [(-0.16, 0), (0.06, 0.11), (0.27, -0.18), (0.28, 0.2), (0.2, 0.01), (0.04, -0.11)]
        gaps = [(-0.04, 0.01), (0.16, -0.22), (0.16, 0.2), (0.34, -0.04), (-0.28, 0)]
    else:
        if style == "square":
            prop.add_part("base", make_box((1, y + 0.02, 1), base=(0, -0.02, 0), bevel=True), crust)
            prop.add_part("sauce", make_box((0.84, 0.03, 0.84), (0, y, 0)), "red food")
            prop.add_part("cheese", make_box((0.78, 0.04, 0.78), (0, y + 0.008, 0)), cheese)
        else:
            prop.add_part("base", make_cylinder(0.48, y), crust)
            prop.add_part("crust", make_arc(0.47, thickness, (0, y + 0.005, 0), normal="y"), crust)
            prop.add_part("sauce", make_cylinder(0.45, 0.03, (0, y - 0.015, 0)), "red food")
            prop.add_part("cheese", make_cylinder(0.39, 0.04, (0, y - 0.012, 0)), cheese)
        points = [
            (0, 0),
            *((0.27 * np.cos(a), 0.27 * np.sin(a)) for a in np.arange(7) * 2 * np.pi / 7),
        ]
        gaps = [
            (r * np.cos(a), r * np.sin(a))
            for r, a in zip((0.15, 0.33) * 3, (np.arange(6) + 0.5) * 2 * np.pi / 7, strict=True)
        ]
    topping = prop.choose_style(
        {"plain": "=cheese pizza|plain"},
        pepperoni="=pepperoni pizza|with pepperoni|with salami",
        supreme="with pepperoni and olives|supreme",
        basil="=margherita pizza|with tomato and basil",
    )
    if topping != "plain":
        slices = [make_cylinder(0.062, 0.03, (x, y + 0.013, z)) for x, z in points]
        prop.add_part(
            "pepperoni",
            slices,
            prop.choose_material(
                "toppings", "scarlet food" if topping == "basil" else "crimson food"
            ),
        )
    if topping == "supreme":
        prop.add_part(
            "olive", [make_sphere((0.028, 0.02, 0.028), (x, y + 0.03, z)) for x, z in gaps], "black"
        )
    elif topping == "basil":
        prop.add_part(
            "basil",
            [make_sphere((0.05, 0.018, 0.03), (x, y + 0.03, z)) for x, z in gaps[:5]],
            "foliage",
        )
    if style == "oval":
        prop.transform_parts(lambda shape: shape.scale(1.3, 1, 0.78))
    scale_and_ground(prop, 0.18 if style == "slice" else 0.34)


@register_category(
    "egg|chicken egg|hen's egg|bird egg", "shell|white yolk cup|nest band*2", stretch=False
)
def build_egg(prop: Prop) -> None:
    rare = {
        "fried": "fried|sunny side up",
        "easter": "=Easter egg|decorated",
        "dragon": "=dragon egg|=dinosaur egg|scaly",
        "nest": "in a nest",
    }
    style = prop.choose_style(
        rare, plain="whole|plain", speckled="speckled", cup="in an egg cup|boiled"
    )
    shell = prop.choose_main_material(
        *{"easter": ("any paint",), "dragon": ("any stone",), "fried": ("white",)}.get(
            style, ("cream", "white", "tan")
        )
    )
    if style == "fried":
        prop.add_part(
            "white", build_clump(prop, (0.9, 0.08, 0.8), (0, 0.04, 0)).flatten_below(), shell
        )
        prop.add_part(
            "yolk", make_dome(0.32, 0.22, (0.08, 0.08, 0)), prop.choose_material("a yolk", "amber")
        )
    else:
        radius, y = prop.sample_uniform(0.35, 0.41), {"cup": 0.3, "nest": 0.05}.get(style, 0)
        angles = np.linspace(0.22, np.pi - 0.1, 15)
        profile = list(
            zip(
                radius * np.sin(angles) * (1 + 0.16 * np.cos(angles)),
                0.49 - 0.5 * np.cos(angles),
                strict=True,
            )
        )
        pattern = {"speckled": "dots", "dragon": "shingles", "easter": "dots"}.get(style)
        prop.add_part(
            "shell",
            make_lathe(profile, (0, y, 0)),
            apply_pattern(shell, pattern, "white" * (style == "easter")) if pattern else shell,
        )
        if style == "cup":
            cup = make_lathe(
                [
                    (0.3, 0),
                    (0.28, 0.05),
                    (0.1, 0.14),
                    (0.14, 0.25),
                    (0.34, 0.38),
                    (radius + 0.04, 0.58),
                    (radius + 0.05, 0.72),
                ]
            )
            prop.add_part("cup", cup, prop.choose_material("an egg cup|a cup", "any ceramic"))
        elif style == "nest":
            prop.add_part(
                "nest",
                make_arc(0.46, 0.19, (0, 0.19, 0), normal="y"),
                prop.choose_material("a nest", "straw", "bark"),
            )
        elif style == "easter":
            prop.add_part(
                "band",
                [make_lathe([(r + 0.02, h) for r, h in profile[i : i + 2]]) for i in (5, 8)],
                prop.choose_material("stripes|bands", "any paint"),
            )
    scale_and_ground(prop, 0.35 if style == "dragon" else 0.06)


@register_category(
    "fish|whole fish|raw fish|fresh fish",
    "body belly tail*2 fin*4 eye*2 pupil*2",
    stretch=False,
    stands=False,
    weight=2,
)
def build_fish(prop: Prop) -> None:
    style = prop.choose_style(
        slim="=salmon|=trout|=mackerel|slender",
        oval="=carp|=bass|=tuna",
        round="tropical|round|=angelfish",
        gold="=goldfish|=koi",
    )
    skin = prop.choose_main_material(
        *{"gold": ("orange",), "round": ("yellow", "azure", "any paint")}.get(
            style, ("slate grey", "azure", "teal", "sage")
        )
    )
    height = {"slim": 0.115, "oval": 0.18, "round": 0.29, "gold": 0.21}[
        style
    ] * prop.sample_uniform(0.75, 1.3)
    width, fins = (
        0.045 + prop.sample_uniform(0.15, 0.45) * height,
        prop.choose_material("fins|a tail", skin, skin, "coral"),
    )
    stations = [
        (-0.36, 0.02, 0.035),
        (-0.18, 0.65 * width, 0.62 * height),
        (0.08, width, height),
        (0.33, 0.82 * width, 0.75 * height),
        (0.5, 0.02, 0.025),
    ]
    striped = prop.sample_flag("striped|with stripes", 0.12)
    prop.add_part(
        "body",
        make_loft(stations, axis="x", smooth=True),
        apply_pattern(skin, "bands", "white") if striped else skin,
    )
    if not striped:
        prop.add_part(
            "belly",
            make_sphere((0.31, 0.62 * height, 0.95 * width), (0.1, -0.45 * height, 0), axis="x"),
            prop.choose_material("a belly", "cream"),
        )
    fin_height = prop.sample_uniform(0.07, 0.22)
    span = prop.sample_uniform(0.12, 0.28) + 0.09 * (style == "gold")
    lobe = make_extrusion(
        [(-0.3, -0.02), (-0.34, 0.05), (-0.42 - span, span), (-0.5, -0.01)], 0.03, bevel=0.1
    )
    prop.add_part("tail", lobe.mirror_pair("y"), fins)
    dorsal = make_extrusion(
        [
            (0.22, 0.7 * height),
            (0.06, height + fin_height),
            (-0.14, height + 0.5 * fin_height),
            (-0.2, 0.45 * height),
        ],
        0.028,
        bevel=0.1,
    )
    side = (
        make_sphere((0.09, 0.045, 0.015)).rotate(y=30, z=25).move(0.12, -0.3 * height, width + 0.02)
    )
    prop.add_part(
        "fin",
        [dorsal, dorsal.scale(0.5, 0.85).mirror("y").move(-0.08), *side.mirror_pair("z")],
        fins,
    )
    prop.add_part(
        "eye",
        make_sphere((0.04, 0.04, 0.025), (0.35, 0.2 * height, 0.72 * width)).mirror_pair("z"),
        "white",
    )
    prop.add_part(
        "pupil",
        make_sphere(0.022, (0.355, 0.2 * height, 0.72 * width + 0.016)).mirror_pair("z"),
        "black",
    )
    prop.transform_parts(lambda shape: shape.move(y=height + 0.08))
    scale_and_ground(prop, 0.12 if style == "gold" else 0.35)


@register_category(
    "drumstick|meat on a bone|meat|roast meat|leg of meat",
    "meat bone knuckle*4 cut_face",
    stretch=False,
    stands=False,
)
def build_drumstick(prop: Prop) -> None:
    meat = prop.choose_main_material(
        *(
            ("salmon food",)
            if prop.sample_flag("raw|uncooked", 0.1)
            else ("chestnut food", "burnt orange food", "food")
        )
    )
    style = prop.choose_style(
        leg="=chicken leg|=turkey leg|=chicken drumstick",
        roast="with a bone through it|cartoon",
        ham="=ham|=leg of ham|=ham hock",
    )
    radius, bone = prop.sample_uniform(0.16, 0.33), prop.choose_material("a bone", "bone")
    profile = {
        "leg": [
            (0.06, -0.2),
            (0.45 * radius, -0.08),
            (0.9 * radius, 0.14),
            (radius, 0.3),
            (0.7 * radius, 0.45),
            (0.03, 0.5),
        ],
        "roast": [
            (0.5 * radius, -0.27),
            (0.92 * radius, -0.2),
            (radius, -0.07),
            (radius, 0.07),
            (0.92 * radius, 0.2),
            (0.5 * radius, 0.27),
        ],
        "ham": [
            (0.07, -0.26),
            (0.55 * radius, -0.16),
            (radius, 0),
            (1.22 * radius, 0.15),
            (1.22 * radius, 0.28),
            (1.1 * radius, 0.38),
        ],
    }[style]
    prop.add_part("meat", make_lathe(profile, axis="x", smooth=True), meat)
    prop.add_part(
        "bone",
        make_cylinder(
            0.045, {"leg": 0.5, "roast": 0.92, "ham": 0.88}[style], (-0.46, 0, 0), axis="x"
        ),
        bone,
    )
    knuckles = make_sphere(0.06, (-0.47, 0.042, 0)).mirror_pair("y")
    prop.add_part(
        "knuckle", knuckles + [each.mirror() for each in knuckles if style == "roast"], bone
    )
    if style == "ham":
        prop.add_part(
            "cut_face", make_cylinder(0.95 * radius, 0.04, (0.36, 0, 0), axis="x"), "salmon food"
        )
    prop.transform_parts(lambda shape: shape.move(y=radius))
    scale_and_ground(prop, 0.17 if style == "leg" else 0.32)
