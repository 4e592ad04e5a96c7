"""Fruit and vegetables, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.organic import apply_pattern, arrange_radially, build_leaf
from gimdiff_train.procedural.primitives import (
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


def add_stem(prop: Prop, y: float, leaf_probability: float = 0.6, length: float = 0.26) -> None:
    bend, length = prop.sample_uniform(-0.14, 0.14), length * prop.sample_uniform(0.65, 1.45)
    stem = make_tube(
        [(0, y - 0.06, 0), (0.2 * bend, y + 0.5 * length, 0), (bend, y + length, 0)], [0.028, 0.038]
    )
    prop.add_part("stem", stem, prop.choose_material("a stem|a stalk", "brown"))
    if prop.sample_option("a leaf|leaves", leaf_probability):
        leaf = build_leaf(
            prop.sample_uniform(0.36, 0.68), 0.14, prop.sample_uniform(25, 62), 0.3, thickness=0.045
        ).rotate(x=25)
        count = prop.sample_count("leaves", [1, 1, 2], rare=[3])
        prop.add_part(
            "leaf",
            arrange_radially(leaf, count, (0, y + 0.3 * length, 0), 20),
            prop.choose_material("a leaf|leaves", "foliage"),
        )


def add_half(prop: Prop, skin: Finish, flesh: str, segmented: bool) -> None:
    """Half a fruit of radius 0.5, with its cut face up."""
    prop.add_part("body", make_dome(0.5, -0.48, (0, 0.45, 0)).flatten_below(), skin)
    if segmented:
        prop.add_part("pith", make_cylinder(0.45, 0.05, (0, 0.42, 0)), "cream")
        wedge = make_extrusion(
            [(0.05, 0), (0.38, -0.13), (0.41, 0), (0.38, 0.13)], 0.06, (0, 0.46, 0), axis="y"
        )
        prop.add_part("segment", wedge.repeat_radially(8), flesh)
    else:
        prop.add_part("flesh", make_cylinder(0.45, 0.05, (0, 0.42, 0)), flesh)
        prop.add_part(
            "seed",
            make_sphere((0.05, 0.025, 0.028), (0.17, 0.47, 0)).repeat_radially(5),
            "chocolate",
        )


def add_calyx(prop: Prop, y: float, length: float, pitch: float, droop: float) -> None:
    green = prop.choose_material("leaves", "foliage")
    prop.add_part(
        "leaf",
        arrange_radially(
            build_leaf(length, 0.24 * length, pitch, droop, thickness=0.06), 6, (0, y, 0)
        ),
        green,
    )
    prop.add_part(
        "stem",
        make_rod((0, y - 0.06, 0), (0.04, y + prop.sample_uniform(0.12, 0.24), 0), 0.035),
        prop.choose_material("a stem|a stalk", green),
    )


@register_category(
    "apple|ripe apple|fresh apple|eating apple",
    "body stem leaf*3 peel flesh seed*5",
    stretch=False,
    conditions="dirty",
    weight=2,
)
def build_apple(prop: Prop) -> None:
    skin = prop.choose_main_material("red food", "red food", "crimson food", "lime food")
    style = prop.choose_style(
        {"half": "halved|cut in half|half {}|sliced", "core": "=apple core|eaten"},
        round="round",
        tapered="tapered|heart-shaped",
        flat="plump",
    )
    if style == "half":
        add_half(prop, skin, "cream food", False)
    elif style == "core":
        prop.add_part("body", make_lathe([(0.2, 0), (0.36, 0.08), (0.38, 0.16)]), skin)
        prop.add_part(
            "flesh",
            make_lathe(
                [(0.34, 0.14), (0.15, 0.3), (0.12, 0.45), (0.16, 0.62), (0.36, 0.76)], smooth=True
            ),
            "cream food",
        )
        prop.add_part(
            "seed",
            make_sphere((0.03, 0.06, 0.035), (0.115, 0.45, 0)).repeat_radially(4),
            "chocolate",
        )
        prop.add_part(
            "peel",
            make_lathe([(0.4, 0.74), (0.36, 0.84), (0.2, 0.9), (0.03, 0.85)], smooth=True),
            skin,
        )
        add_stem(prop, 0.85)
    else:
        foot, height = {"round": (0.39, 0.9), "tapered": (0.33, 1.0), "flat": (0.4, 0.78)}[style]
        height *= prop.sample_uniform(0.9, 1.12)
        profile = [
            (0.03, 0.06),
            (0.55 * foot, 0),
            (foot, 0.2),
            (0.5, 0.56),
            (0.43, 0.85),
            (0.24, 1),
            (0.02, 0.88),
        ]
        prop.add_part("body", make_lathe(profile, smooth=True).scale(y=height), skin)
        add_stem(prop, 0.9 * height, 0.7, 0.3)
    scale_and_ground(prop, 0.08)


@register_category(
    "pear|ripe pear|fresh pear", "body stem leaf*3", stretch=False, conditions="dirty"
)
def build_pear(prop: Prop) -> None:
    skin = prop.choose_main_material("lime food", "lime food", "mustard food", "yellow food")
    style = prop.choose_style(classic="classic", long="long|with a long neck", plump="plump|round")
    neck, height = {"classic": (0.26, 1.25), "long": (0.2, 1.55), "plump": (0.32, 1.05)}[style]
    height *= prop.sample_uniform(0.88, 1.16)
    profile = [
        (0.16, 0),
        (0.42, 0.11),
        (0.48, 0.3),
        (0.38, 0.52),
        (neck, 0.72),
        (0.8 * neck, 0.92),
        (0.03, 1),
    ]
    prop.add_part("body", make_lathe(profile, smooth=True).scale(y=height), skin)
    add_stem(prop, height)
    scale_and_ground(prop, 0.075)


@register_category(
    "banana|ripe banana|plantain",
    "banana*5 stem*5 tip*5 flesh peel*4",
    stretch=False,
    stands=False,
    conditions="dirty",
)
def build_banana(prop: Prop) -> None:
    skin = prop.choose_main_material("yellow food")
    style = prop.choose_style(
        {"peeled": "peeled|half-peeled"},
        single="single|curved",
        straight="single|slightly curved",
        bunch="a bunch of {}s|=bananas",
    )
    if style == "peeled":
        prop.add_part(
            "banana",
            make_tube([(0.08, 0, 0), (0.01, 0.2, 0), (0, 0.48, 0)], [0.03, 0.1, 0.115]),
            skin,
        )
        prop.add_part(
            "flesh",
            make_tube([(0, 0.4, 0), (0.02, 0.7, 0), (0.13, 0.98, 0)], [0.085, 0.088, 0.08, 0.03]),
            "cream food",
        )
        peel = make_tube(
            [(0.07, 0.4, 0), (0.16, 0.54, 0), (0.28, 0.46, 0), (0.33, 0.22, 0)],
            [0.02, 0.024, 0.02, 0.008],
            flatten=3.2,
        )
        prop.add_part("peel", peel.repeat_radially(4), skin)
    else:
        bend = {"single": 0.3, "straight": 0.15, "bunch": 0.26}[style] * prop.sample_uniform(
            0.7, 1.4
        )
        path = np.array(
            [
                (0, 0, 0),
                (0.2, -0.9 * bend, 0),
                (0.5, -1.3 * bend, 0),
                (0.8, -bend, 0),
                (1, -0.25 * bend, 0),
            ]
        )
        path += (0.05, -0.08, 0)
        fruit = make_tube(path, [0.035, 0.1, 0.11, 0.11, 0.095, 0.03], section="hexagon")
        stem, tip = (
            make_rod(path[0] + (0.02, -0.03, 0), (-0.01, 0.03, 0), 0.035),
            make_sphere(0.034, path[-1]),
        )
        count = prop.sample_count("bananas", [3, 4], rare=[2, 5]) if style == "bunch" else 1
        for index in range(count):
            angle = 21 * (index - (count - 1) / 2)
            prop.add_part("banana", fruit.rotate(y=angle), skin)
            prop.add_part("stem", stem.rotate(y=angle), "olive")
            prop.add_part("tip", tip.rotate(y=angle), "chocolate")
        prop.transform_parts(lambda shape: shape.move(-0.5, 1.3 * bend + 0.19))
    scale_and_ground(prop, 0.18)


def add_citrus(prop: Prop, skin: Finish, flesh: str, pointed: bool) -> None:
    style = prop.choose_style(
        {"half": "halved|cut in half|sliced|half {}"}, round="whole", plump="whole|plump"
    )
    if style == "half":
        add_half(prop, skin, flesh, True)
    elif pointed:
        radius = prop.sample_uniform(0.31, 0.42) + 0.1 * (style == "plump")
        profile = [
            (0.04, -0.62),
            (0.12, -0.53),
            (0.75 * radius, -0.36),
            (radius, 0),
            (0.75 * radius, 0.36),
            (0.12, 0.53),
            (0.04, 0.62),
        ]
        prop.add_part(
            "body",
            make_lathe(profile, (0, radius - 0.02, 0), axis="x", smooth=True).flatten_below(),
            skin,
        )
        prop.add_part("stem", make_rod((0.56, radius, 0), (0.7, radius + 0.04, 0), 0.035), "olive")
        if prop.sample_option("a leaf|leaves"):
            leaf, count = (
                build_leaf(0.5, 0.13, 75, -0.3, thickness=0.04),
                prop.sample_count("leaves", [1, 2]),
            )
            leaves = [
                leaf.rotate(y=70).rotate(x=50 * index).move(0.65, radius + 0.02)
                for index in range(count)
            ]
            prop.add_part("leaf", leaves, prop.choose_material("a leaf|leaves", "foliage"))
    else:
        height = prop.sample_uniform(0.46, 0.52) - 0.11 * (style == "plump")
        prop.add_part(
            "body", make_sphere((0.5, height, 0.5), (0, height - 0.01, 0)).flatten_below(), skin
        )
        add_stem(prop, 2 * height - 0.01, 0.65, 0.1)
    scale_and_ground(prop, 0.075)


@register_category(
    "orange|tangerine|mandarin|clementine|orange fruit",
    "body stem leaf*3 pith segment*8",
    stretch=False,
)
def build_orange(prop: Prop) -> None:
    add_citrus(
        prop, prop.choose_main_material("orange food", "tangerine food"), "amber food", False
    )


@register_category(
    "lemon|citrus|citrus fruit|citron", "body stem leaf*3 pith segment*8", stretch=False
)
def build_lemon(prop: Prop) -> None:
    colour = prop.choose_style({"lime": "=lime"}, yellow="")
    add_citrus(prop, prop.choose_main_material(f"{colour} food"), f"light {colour} food", True)


@register_category("pineapple|ananas|ripe pineapple", "body leaf*16", stretch=False)
def build_pineapple(prop: Prop) -> None:
    skin = prop.choose_main_material("amber food", "ochre food", "mustard food")
    style = prop.choose_style(oval="oval", round="round|plump", long="elongated")
    height = {"oval": 1.15, "round": 0.9, "long": 1.45}[style] * prop.sample_uniform(0.88, 1.12)
    body = make_lathe(
        [(0.22, 0), (0.4, 0.17), (0.44, 0.45), (0.38, 0.8), (0.15, 1)], smooth=True
    ).scale(y=height)
    row, column = np.indices(body.points.shape[:2])
    relief = 1 + 0.05 * np.multiply.outer((row + column) % 2, (1, 0, 1))
    prop.add_part("body", Shape(body.points * relief), apply_pattern(skin, "weave"))
    green, length = (
        prop.choose_material("leaves|a crown", "foliage", "forest green foliage"),
        prop.sample_uniform(0.5, 1.35),
    )
    droop = prop.sample_uniform(0.1, 0.45)
    for count, pitch, scale in (6, 48, 0.65), (6, 70, 0.9), (4, 86, 1.1):
        leaf = build_leaf(length * scale, 0.09, pitch, droop, "blade", 0.04)
        prop.add_part(
            "leaf", arrange_radially(leaf, count, (0, height - 0.06, 0), 1.4 * pitch), green
        )
    scale_and_ground(prop, 0.15)


@register_category(
    "tomato|ripe tomato|fresh tomato", "body stem leaf*6", stretch=False, conditions="dirty"
)
def build_tomato(prop: Prop) -> None:
    skin = prop.choose_main_material("red ceramic", "scarlet food")
    style = prop.choose_style(
        round="round|=cherry tomato",
        flat="=beefsteak tomato|plump",
        plum="=plum tomato|=Roma tomato|oval",
    )
    height = {"round": 0.9, "flat": 0.68, "plum": 1.25}[style] * prop.sample_uniform(0.86, 1.2)
    profile = [(0.14, 0), (0.4, 0.16), (0.5, 0.5), (0.43, 0.84), (0.22, 0.99), (0.02, 0.97)]
    prop.add_part("body", make_lathe(profile, smooth=True).scale(y=height), skin)
    add_calyx(prop, 0.98 * height, prop.sample_uniform(0.3, 0.4), 22, 0.42)
    scale_and_ground(prop, 0.07)


@register_category(
    "strawberry|berry|ripe strawberry", "body stem leaf*6", stretch=False, stands=False
)
def build_strawberry(prop: Prop) -> None:
    skin = apply_pattern(prop.choose_main_material("red food", "scarlet food"), "dots", "peach")
    style = prop.choose_style(heart="heart-shaped", long="long|pointed", round="plump|round")
    waist, height = {"heart": (0.27, 1), "long": (0.23, 1.3), "round": (0.3, 0.86)}[style]
    height *= prop.sample_uniform(0.88, 1.2)
    profile = [(0.05, 0), (waist, 0.2), (0.43, 0.55), (0.44, 0.82), (0.28, 0.97), (0.03, 0.98)]
    prop.add_part("body", make_lathe(profile, smooth=True).scale(y=height), skin)
    add_calyx(prop, 0.98 * height, prop.sample_uniform(0.36, 0.6), prop.sample_uniform(18, 60), 0.4)
    scale_and_ground(prop, 0.04)


@register_category(
    "carrot|fresh carrot|root vegetable",
    "body leaf*5",
    stretch=False,
    stands=False,
    conditions="dirty",
)
def build_carrot(prop: Prop) -> None:
    skin = prop.choose_main_material("orange food")
    style = prop.choose_style(long="long|pointed", stubby="stubby|fat", curved="curved|crooked")
    radius, bend = (
        (0.2 if style == "stubby" else 0.125) * prop.sample_uniform(0.8, 1.35),
        0.2 * (style == "curved"),
    )
    path = [(bend, 0, 0), (0.4 * bend, 0.25, 0), (0, 0.55, 0), (0, 0.85, 0), (0, 1, 0)]
    prop.add_part(
        "body",
        make_tube(path, (np.array([0.12, 0.45, 0.68, 0.85, 0.98, 1, 0.6]) * radius).tolist()),
        skin,
        "ribs",
    )
    if prop.sample_option("leaves|greens|a leafy top", 0.9):
        leaf = build_leaf(
            prop.sample_uniform(0.3, 0.85), 0.085, prop.sample_uniform(62, 84), 0.25, "petal", 0.04
        )
        prop.add_part(
            "leaf",
            arrange_radially(leaf, prop.sample_count("leaves", [3, 4, 5]), (0, 0.96, 0), 30),
            prop.choose_material("leaves|greens", "foliage"),
        )
    scale_and_ground(prop, 0.17)


@register_category(
    "pumpkin|squash|gourd",
    "lobe*8 stem leaf eye*2 nose mouth*3",
    stretch=False,
    conditions="dirty",
    weight=2,
)
def build_pumpkin(prop: Prop) -> None:
    skin = prop.choose_main_material("orange food", "tangerine food")
    height = {"round": 0.4, "flat": 0.25, "tall": 0.58}[
        prop.choose_style(round="round", flat="squat|flat", tall="tall|elongated")
    ] * prop.sample_uniform(0.86, 1.18)
    lobe = make_sphere((0.29, height, 0.22), (0.22, height - 0.01, 0)).flatten_below()
    prop.add_part("lobe", lobe.repeat_radially(8), skin)
    top, bend = 1.68 * height, prop.sample_uniform(0.04, 0.16)
    stem = make_tube(
        [
            (0, top - 0.1, 0),
            (0.01, top + 0.16, 0),
            (bend, 2 * height + prop.sample_uniform(0.12, 0.45), 0),
        ],
        [0.11, 0.06, 0.045],
        section="hexagon",
    )
    prop.add_part(
        "stem", stem, prop.choose_material("a stem|a stalk", "olive", "brown", "forest green")
    )
    if prop.sample_option("a leaf", 0.3):
        prop.add_part(
            "leaf",
            build_leaf(0.4, 0.13, 22, 0.35, thickness=0.04).rotate(y=200).move(y=2 * height - 0.01),
            prop.choose_material("a leaf", "foliage"),
        )
    if prop.sample_flag(
        "=jack-o'-lantern|=jack o lantern|=Halloween pumpkin|carved|with a face", 0.3
    ):
        glow = prop.choose_material("eyes|a face", "yellow glow")
        triangle = [(-0.09, -0.13 * height), (0.09, -0.13 * height), (0, 0.24 * height)]
        prop.add_part(
            "eye",
            make_extrusion(triangle, 0.2, (0, 1.24 * height, 0.41)).rotate(y=23).mirror_pair(),
            glow,
        )
        prop.add_part(
            "nose", make_extrusion(triangle, 0.2).scale(0.5, 0.5, 1).move(0, height, 0.425), glow
        )
        tooth = make_extrusion(
            [(-0.11, 0.04), (0.11, 0.04), (0.07, -0.04), (0, -0.08), (-0.07, -0.04)],
            0.2,
            (0, 0.66 * height, 0.415),
        ).scale(y=height / 0.4, about=(0, 0.66 * height, 0))
        prop.add_part(
            "mouth", [tooth, *tooth.move(0, 0.075 * height, -0.01).rotate(y=24).mirror_pair()], glow
        )
    taper, total_height = prop.sample_uniform(-0.15, 0.4), 2 * height

    def taper_shape(shape: Shape) -> Shape:
        factors = 1 - taper * (shape.points[..., 1:2] / total_height - 0.5) * (1, 0, 1)
        return Shape(shape.points * factors)

    prop.transform_parts(taper_shape)
    scale_and_ground(prop, prop.sample_uniform(0.3, 0.42))


@register_category(
    "watermelon|melon|water melon", "body|rind pith flesh seed*10 stem", stretch=False
)
def build_watermelon(prop: Prop) -> None:
    skin = prop.choose_main_material("green food", labels="a rind")
    skin = apply_pattern(skin, "planks", "" if skin.required else "forest green")
    style = prop.choose_style(
        oval="whole|oval",
        round="whole|round",
        slice="a slice of {}|=watermelon slice|=watermelon wedge|sliced",
        half="halved|cut in half|half a {}",
    )
    if style == "half":
        add_half(prop, skin, "scarlet food", False)
    elif style == "slice":
        depth, angles = prop.sample_uniform(0.12, 0.3), np.radians(np.linspace(180, 360, 15))
        layers: list[tuple[str, float, float, Finish | str]] = [
            ("rind", 0.5, 0, skin),
            ("pith", 0.455, 0.012, "pale lime"),
            ("flesh", 0.42, 0.024, prop.choose_material("flesh", "scarlet food")),
        ]
        for name, radius, relief, finish in layers:
            outline = list(zip(radius * np.cos(angles), radius * np.sin(angles), strict=True))
            prop.add_part(
                name,
                make_extrusion(outline, depth + 2 * relief, (0, 0.478 + relief, 0)).flatten_below(),
                finish,
            )
        seed = make_sphere((0.02, 0.035, 0.02), (0, -0.25, depth / 2 + 0.024))
        seeds = [seed.rotate(z=angle).move(y=0.49) for angle in range(-60, 61, 30)]
        prop.add_part("seed", seeds + [each.mirror("z") for each in seeds], "black")
    else:
        length = prop.sample_uniform(0.56, 0.85) if style == "oval" else 0.46
        prop.add_part(
            "rind", make_sphere((length, 0.43, 0.43), (0, 0.395, 0), axis="x").flatten_below(), skin
        )
        prop.add_part(
            "stem",
            make_tube(
                [(length - 0.03, 0.42, 0), (length + 0.06, 0.44, 0), (length + 0.1, 0.52, 0)], 0.022
            ),
            "olive",
        )
    scale_and_ground(prop, 0.3)


@register_category(
    "grapes|bunch of grapes|grape|grape bunch|grape cluster",
    "grape*26 stem leaf*2",
    stretch=False,
    stands=False,
)
def build_grapes(prop: Prop) -> None:
    skin = prop.choose_main_material(
        "purple ceramic", "plum ceramic", "lime ceramic", "burgundy ceramic"
    )
    rings = {
        "cone": (1, 3, 5, 7, 5),
        "long": (1, 3, 3, 4, 4, 5, 4),
        "small": (1, 4, 6, 4),
        "broad": (1, 5, 8, 7, 4),
    }[prop.choose_style(cone="conical", long="long", small="compact", broad="full|plump")]
    height = prop.sample_uniform(0.12, 0.145)
    for index, count in enumerate(rings):
        grape = make_sphere(
            (0.12, height, 0.12), (0.036 * count * (count > 1), height + 0.16 * index, 0)
        )
        prop.add_part("grape", arrange_radially(grape, count, (0, 0, 0), 40 * index), skin)
    top = height + 0.16 * (len(rings) - 1)
    prop.add_part(
        "stem",
        make_tube(
            [(0, 0.15, 0), (0, top, 0), (0.06, top + prop.sample_uniform(0.28, 0.5), 0)], 0.03
        ),
        prop.choose_material("a stem|a stalk", "brown"),
    )
    if prop.sample_option("leaves|a leaf", 0.7):
        leaves = arrange_radially(
            build_leaf(prop.sample_uniform(0.35, 0.62), 0.19, 20, 0.35, thickness=0.04),
            prop.sample_count("leaves", [1, 2]),
            (0.02, top + 0.17, 0),
        )
        prop.add_part("leaf", leaves, prop.choose_material("leaves|a leaf", "foliage"))
    scale_and_ground(prop, 0.16)


@register_category(
    "corn|corn cob|corn on the cob|ear of corn|maize|sweetcorn",
    "cob stem husk*4",
    stretch=False,
    stands=False,
)
def build_corn(prop: Prop) -> None:
    kernels, radius = (
        prop.choose_main_material("yellow food", labels="kernels"),
        prop.sample_uniform(0.1, 0.19),
    )
    cob = make_lathe(
        [
            (0.6 * radius, 0.1),
            (radius, 0.25),
            (radius, 0.55),
            (0.8 * radius, 0.85),
            (0.3 * radius, 1),
        ],
        smooth=True,
    )
    prop.add_part("cob", cob, apply_pattern(kernels, "weave"))
    prop.add_part("stem", make_cylinder(0.045, 0.14), "olive")
    style = prop.choose_style(
        bare="husked|without a husk",
        wrapped="with a husk|in its husk",
        peeled="peeled|with an open husk",
    )
    if style != "bare":
        x, y = (radius + 0.13, 0.8) if style == "wrapped" else (radius + 0.3, 0.4)
        path = [(0.04, 0.08, 0), (radius, 0.2, 0), (radius + 0.04, 0.45, 0), (x, y, 0)]
        prop.add_part(
            "husk",
            make_tube(path, [0.012, 0.024, 0.022, 0.005], flatten=4).repeat_radially(
                3 + (style == "peeled")
            ),
            prop.choose_material("a husk|leaves", "foliage", "lime foliage"),
        )
    scale_and_ground(prop, 0.22)
