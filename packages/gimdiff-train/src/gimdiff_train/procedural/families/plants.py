"""Flowers, cacti, ferns and houseplants, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground, vary_proportion
from gimdiff_train.procedural.hollow import Vessel
from gimdiff_train.procedural.organic import (
    GOLDEN_ANGLE,
    add_rosette,
    apply_pattern,
    arrange_radially,
    build_clump,
    build_leaf,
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
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape

GREENS = ("foliage", "foliage", "green foliage", "forest green foliage")
PETALS = ("red", "pink", "yellow", "white", "purple", "azure", "orange")


def add_pot(prop: Prop, radius: float, height: float) -> None:
    """A pot whose soil is at y = 0.02."""
    style = prop.choose_style(
        tapered="in a tapered pot", round="in a round pot", square="in a square pot"
    )
    radii = np.array((0.65, 1.05, 1.12, 0.95) if style == "round" else (0.7, 0.8, 0.9, 1)) * radius
    vessel = Vessel(radii.tolist(), height, 0.035, 0.05 - height)
    pot = prop.choose_material("a pot|a planter", "clay", "clay", "ceramic", "any ceramic")
    prop.add_part("pot", vessel.build_body("square" if style == "square" else "round"), pot)
    prop.add_part(
        "soil",
        make_cylinder(
            vessel.mouth - 0.05,
            0.06,
            (0, -0.04, 0),
            end_radius=vessel.mouth - 0.025,
            section="square" if style == "square" else "round",
        ),
        "soil",
    )
    if style == "tapered":
        prop.add_part(
            "rim",
            make_arc(radius, 0.025, (0, 0.03, 0), normal="y", flatten=1.6, section="rounded"),
            pot,
        )


def build_cactus_stem(radius: float, height: float) -> Shape:
    profile = [
        (0.85 * radius, 0),
        (radius, 0.3 * height),
        (radius, height - radius),
        (0.88 * radius, height - 0.5 * radius),
        (0.55 * radius, height - 0.14 * radius),
        (0.1 * radius, height),
    ]
    return make_lathe(profile, section="fluted")


@register_category(
    "cactus|cacti|desert cactus|desert plant", "body arm|pad|stem*5 flower*3 pot soil rim", weight=3
)
def build_cactus(prop: Prop) -> None:
    skin = apply_pattern(
        prop.choose_main_material("green paint", "foliage", "sage paint", "emerald paint"), "planks"
    )
    style = prop.choose_style(
        saguaro="=saguaro|=saguaro cactus",
        classic="classic|western",
        barrel="=barrel cactus|round",
        pear="=prickly pear|=prickly pear cactus|with flat pads",
        column="=organ pipe cactus|columnar",
    )
    radius, top = prop.sample_uniform(0.095, 0.125), 1.0
    if style == "barrel":
        top = prop.sample_uniform(0.45, 0.6)
        prop.add_part(
            "body",
            make_sphere(
                (0.27, 0.56 * top, 0.27), (0, 0.44 * top, 0), section="fluted"
            ).flatten_below(),
            skin,
        )
    elif style == "pear":
        pad, top = make_sphere((0.16, 0.22, 0.055), (0, 0.19, 0)), 0.46
        prop.add_part("body", pad.scale(1.2, 1.15, 1.5).flatten_below(), skin, "dots")
        pads = [
            pad.rotate(z=-38).move(0.09, 0.36),
            pad.scale(0.9, 0.9).rotate(z=42).move(-0.09, 0.36),
            pad.scale(0.7, 0.7).rotate(z=12).move(0.24, 0.66),
            pad.scale(0.6, 0.6).rotate(z=-5).move(-0.27, 0.62),
        ]
        prop.add_part("pad", pads[: prop.sample_count("pads", [2, 3, 4])], skin, "dots")
    else:
        prop.add_part("body", build_cactus_stem(radius, 1), skin)
    if style == "column":
        prop.add_part(
            "stem",
            [
                build_cactus_stem(0.85 * radius, h).move(1.4 * radius).rotate(y=120 * i - 10)
                for i, h in enumerate((0.72, 0.55, 0.4))
            ],
            skin,
        )
    elif style in ("saguaro", "classic"):
        reach = prop.sample_uniform(0.25, 0.31)
        for index in range(prop.sample_count("arms|branches", [2, 2, 3], rare=[0, 1, 4])):
            y = (0.34, 0.48, 0.55, 0.26)[index]
            path = [
                (0, y, 0),
                (0.65 * reach, y + 0.01, 0),
                (reach, y + 0.11, 0),
                (reach, y + 0.26, 0),
                (reach, y + 0.34, 0),
            ]
            arm = make_tube(
                path,
                [0.68 * radius] * 12 + [0.64 * radius, 0.5 * radius, 0.2 * radius],
                section="fluted",
            )
            prop.add_part("arm", arm.rotate(y=(0, 180, 90, 270)[index]), skin)
    if prop.sample_option("a flower|a bloom", 0.3):
        flower = make_lathe(
            [(0.02, -0.03), (0.08, 0.02), (0.1, 0.07), (0.02, 0.04)], (0, top, 0), section="fluted"
        )
        prop.add_part(
            "flower", flower, prop.choose_material("a flower|a bloom", "pink", "yellow", "red")
        )
    potted = prop.sample_flag("potted|in a pot|in a flower pot", 0.25)
    if potted:
        add_pot(prop, 0.33 if style in ("barrel", "column") else 0.23, 0.32)
    scale_and_ground(prop, 0.3 if potted else 2.6 if style in ("saguaro", "classic") else 1.2)


def add_flower_stem(prop: Prop, height: float, radius: float, leaf: Shape, start: float) -> None:
    green = prop.choose_material("a stem|a stalk", "foliage")
    prop.add_part(
        "stem",
        make_tube([(0, 0, 0), (0.015, 0.5 * height, 0), (0, height, 0)], [1.2 * radius, radius]),
        green,
    )
    leaves = prop.choose_material("leaves", green)
    for index in range(prop.sample_count("leaves", [2, 2, 3], rare=[0, 1, 4])):
        prop.add_part(
            "leaf",
            leaf.rotate(y=(0, 180, 50, 230)[index]).move(0.008, height * start * (1 + 0.4 * index)),
            leaves,
        )


@register_category(
    "flower|wildflower|blossom|bloom|garden flower",
    "stem leaf*4 centre petal*12 bell*4",
    stands=False,
    weight=3,
)
def build_flower(prop: Prop) -> None:
    style = prop.choose_style(
        {"bell": "=bluebell|=bellflower", "lily": "=lily"},
        simple="simple|=poppy|=buttercup",
        daisy="=daisy|=gerbera|=aster",
        tulip="=tulip",
        rose="=rose",
    )
    natural = {
        "daisy": ("white", "white", "pink"),
        "rose": ("red", "crimson", "pink"),
        "bell": ("royal blue", "violet"),
    }.get(style, PETALS)
    petals, height, size = (
        prop.choose_main_material(*natural, labels="petals"),
        prop.sample_uniform(0.42, 0.95),
        prop.sample_uniform(0.85, 1.6),
    )
    leaf = (
        build_leaf(0.72 * height, 0.06, prop.sample_uniform(52, 80), 0.2, "oval")
        if style in ("tulip", "lily", "bell")
        else build_leaf(
            prop.sample_uniform(0.24, 0.42), 0.08, prop.sample_uniform(25, 55), 0.3, thickness=0.04
        )
    )
    add_flower_stem(prop, height, 0.017, leaf, 0.04 if style in ("tulip", "lily", "bell") else 0.25)
    if style == "bell":
        bell = make_lathe(
            [(0.075, -0.15), (0.055, -0.11), (0.05, -0.04), (0.012, 0.01)],
            smooth=True,
            section="fluted",
        ).rotate(z=50)
        prop.add_part(
            "bell",
            [
                bell.rotate(y=GOLDEN_ANGLE * index).move(y=height - 0.08 * index)
                for index in range(4)
            ],
            petals,
        )
    elif style in ("tulip", "rose"):
        rings = (
            [(6, 0.085, 0.07, 0.25)]
            if style == "tulip"
            else [(6, 0.11, 0.16, 0.15), (5, 0.075, 0.1, 0.19)]
        )
        for count, belly, lip, rise in rings:
            path = (
                np.array(
                    [
                        (0, 0, 0),
                        (0.8 * belly, 0.2 * rise, 0),
                        (belly, 0.6 * rise, 0),
                        (lip, rise, 0),
                    ]
                )
                * size
            )
            petal = make_tube(
                path, [0.007, 0.015, 0.016, 0.004 if style == "tulip" else 0.01], flatten=4
            )
            prop.add_part(
                "petal", arrange_radially(petal, count, (0, height - 0.01, 0), 100 * rise), petals
            )
        prop.add_part(
            "centre",
            make_sphere((0.06 * size, 0.1 * size, 0.06 * size), (0, height + 0.1 * size, 0)),
            petals,
        )
    else:
        count = prop.sample_count(
            "petals",
            {"daisy": [10, 12], "lily": [6]}.get(style, [5, 6]),
            rare=[3, 4, 7, 8, 9] if style == "simple" else (),
        )
        width = min(0.55 / count, 0.12) * size * (0.65 if style == "lily" else 1)
        petal = build_leaf(
            0.24 * size,
            width,
            55 if style == "lily" else 14,
            0.4 if style == "lily" else 0.1,
            "oval" if style == "lily" else "petal",
            0.05,
        )
        prop.add_part("petal", petal.repeat_radially(count), petals)
        prop.add_part(
            "centre",
            make_sphere((0.06 * size, 0.04, 0.06 * size), (0, 0.025, 0)),
            prop.choose_material("a centre|a center", "yellow", "amber"),
        )
        prop.transform_parts(
            lambda shape: shape.rotate(x=42).move(0, height, 0.005), "petal", "centre"
        )
    scale_and_ground(prop, prop.sample_uniform(0.3, 0.42))


@register_category(
    "sunflower|sun flower|helianthus",
    "stem leaf*4 centre calyx petal*16 pot soil rim",
    stands=False,
)
def build_sunflower(prop: Prop) -> None:
    petals, size = (
        prop.choose_main_material("yellow", "yellow", "amber", labels="petals"),
        prop.sample_uniform(0.8, 1.5),
    )
    height, tilt = {"upright": (0.85, 72), "drooping": (0.95, 98), "dwarf": (0.5, 50)}[
        prop.choose_style(
            upright="upright", drooping="nodding|with a long stem", dwarf="dwarf|with a short stem"
        )
    ]
    height *= prop.sample_uniform(0.9, 1.25)
    add_flower_stem(
        prop,
        height,
        0.02,
        build_leaf(prop.sample_uniform(0.24, 0.42), 0.1, 35, 0.4, thickness=0.04),
        0.26,
    )
    petal = build_leaf(0.17 * size, 0.036 * size, 8, 0.1, thickness=0.06).move(0.08 * size)
    prop.add_part(
        "petal",
        petal.repeat_radially(prop.sample_count("petals", [14, 16], rare=[8, 10, 12])),
        petals,
    )
    prop.add_part(
        "centre",
        make_sphere((0.115 * size, 0.04, 0.115 * size), (0, 0.015, 0)),
        prop.choose_material("a centre|a center", "chocolate soil"),
    )
    prop.add_part("calyx", make_dome(0.1 * size, -0.07), "foliage")
    prop.transform_parts(
        lambda shape: shape.rotate(x=tilt).move(0, height, 0.045), "petal", "centre", "calyx"
    )
    if prop.sample_flag("potted|in a pot"):
        add_pot(prop, 0.17, 0.25)
    scale_and_ground(prop, 1.5)


@register_category(
    "potted plant|houseplant|house plant|pot plant|indoor plant|plant|plant in a pot",
    "pot soil rim leaf*18 trunk|stem*3 foliage|flower*3 flower_centre*3",
    weight=3,
)
def build_potted_plant(prop: Prop) -> None:
    leaves = prop.choose_main_material(*GREENS, labels="leaves|foliage")
    style = prop.choose_style(
        {"bonsai": "=bonsai|=bonsai tree", "flowers": "with flowers|flowering|=potted flowers"},
        broad="=monstera|with broad leaves|leafy",
        snake="=snake plant|with upright leaves",
        succulent="=succulent|=aloe|=agave",
        tree="=potted tree|=ficus",
        palm="=potted palm|=dracaena|tropical",
    )
    length = prop.sample_uniform(0.8, 1.4)
    add_pot(
        prop,
        prop.sample_uniform(0.18, 0.23) * (1.4 if style in ("succulent", "bonsai") else 1),
        prop.sample_uniform(0.24, 0.46) * (0.55 if style == "bonsai" else 1),
    )
    if style == "broad":
        add_rosette(
            prop,
            "leaf",
            leaves,
            [
                (count, build_leaf(size * length, 0.14, pitch, 0.42, "stalked", 0.022))
                for count, size, pitch in ((5, 0.55, 62), (4, 0.75, 88))
            ],
        )
    elif style == "snake":
        add_rosette(
            prop,
            "leaf",
            leaves,
            [
                (count, build_leaf(size * length, 0.065, pitch, 0.05, "blade").move(x))
                for count, size, pitch, x in ((5, 0.55, 76, 0.08), (3, 0.8, 86, 0.04))
            ],
        )
    elif style == "succulent":
        add_rosette(
            prop,
            "leaf",
            leaves,
            [
                (count, build_leaf(0.42 * length, 0.075, pitch, -0.12, "blade", 0.08))
                for count, pitch in ((7, 22), (6, 45), (4, 70))
            ],
        )
    elif style == "palm":
        prop.add_part(
            "trunk",
            make_cylinder(0.035, 0.42 * length),
            prop.choose_material("a trunk", "bark"),
            "ribs",
        )
        add_rosette(
            prop,
            "leaf",
            leaves,
            [
                (count, build_leaf(0.42, 0.05, pitch, 0.5, "oval", 0.03).move(y=0.39 * length))
                for count, pitch in ((7, 38), (6, 75))
            ],
        )
    elif style == "flowers":
        add_rosette(prop, "leaf", leaves, [(7, build_leaf(0.32, 0.075, 50, 0.35, thickness=0.035))])
        prop.add_part(
            "stem",
            make_rod((0.02, 0, 0), (0.14, 0.42 * length, 0), 0.014).repeat_radially(3),
            leaves,
        )
        head = make_lathe(
            [(0.02, -0.03), (0.1, 0), (0.125, 0.04), (0.02, 0.02)], section="fluted"
        ).rotate(z=-30)
        prop.add_part(
            "flower",
            head.move(0.14, 0.42 * length).repeat_radially(3),
            prop.choose_material("flowers", *PETALS),
        )
        prop.add_part(
            "flower_centre",
            make_sphere(0.035, (0.155, 0.42 * length + 0.025, 0)).repeat_radially(3),
            "amber",
        )
    elif style == "tree":
        prop.add_part(
            "trunk", make_cylinder(0.028, 0.55 * length), prop.choose_material("a trunk", "bark")
        )
        prop.add_part("foliage", build_clump(prop, 0.27, (0, 0.58 * length, 0)), leaves)
    else:
        bark = prop.choose_material("a trunk", "bark")
        prop.add_part(
            "trunk",
            [
                make_tube(
                    [(0, 0, 0), (0.09, 0.16, 0), (-0.05, 0.33, 0), (0, 0.52, 0)], [0.065, 0.03]
                ),
                make_rod((0.08, 0.16, 0), (0.3, 0.31, 0), 0.025),
                make_rod((-0.03, 0.3, 0), (-0.25, 0.38, 0), 0.022),
            ],
            bark,
        )
        prop.add_part(
            "foliage",
            [
                build_clump(prop, (r * length, 0.5 * r, r), (x, y, 0))
                for r, x, y in ((0.2, 0, 0.56), (0.15, 0.3, 0.34), (0.14, -0.26, 0.41))
            ],
            leaves,
        )
    scale_and_ground(prop, 0.25 if style == "succulent" else 0.65)


@register_category(
    "fern|bracken|fern plant|forest fern|jungle plant", "frond*15 crown pot soil rim", stands=False
)
def build_fern(prop: Prop) -> None:
    leaves = prop.choose_main_material(*GREENS, labels="fronds|leaves")
    pitch, droop = {"upright": (70.0, 0.2), "arching": (56.0, 0.7), "low": (34.0, 0.4)}[
        prop.choose_style(upright="upright", arching="arching|drooping", low="spreading|flat")
    ]
    count, width = (
        prop.sample_count("fronds|leaves", [9, 11, 13], rare=[5, 6, 7, 8]),
        prop.sample_uniform(0.09, 0.16),
    )
    inner, pitch = count // 3, pitch + prop.sample_uniform(-8, 8)
    add_rosette(
        prop,
        "frond",
        leaves,
        [
            (count - inner, build_leaf(0.62, width, pitch, droop, "serrated", 0.018)),
            (
                inner,
                build_leaf(
                    0.58,
                    width,
                    min(pitch + prop.sample_uniform(10, 34), 88),
                    droop,
                    "serrated",
                    0.018,
                ),
            ),
        ],
    )
    prop.add_part("crown", make_dome(0.07, 0.06), leaves)
    if prop.sample_flag("potted|in a pot"):
        add_pot(prop, 0.17, 0.28)
    vary_proportion(prop, "y", 0.75, 1.4)
    scale_and_ground(prop, prop.sample_uniform(0.7, 1))
