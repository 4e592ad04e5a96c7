"""Shrubs, grass, fungi and hay, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground, vary_proportion
from gimdiff_train.procedural.organic import (
    GOLDEN_ANGLE,
    add_rosette,
    arrange_radially,
    build_clump,
    build_leaf,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_lathe,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category

GREENS = ("foliage", "foliage", "green foliage", "forest green foliage")
PETALS = ("red", "pink", "yellow", "white", "purple", "azure", "orange")
# Per bush: each clump's (x, z, radius, half height).
BUSHES = {
    "round": [
        (0, 0, 0.38, 0.44),
        (0.2, 0.1, 0.27, 0.3),
        (-0.12, 0.2, 0.27, 0.27),
        (-0.2, -0.1, 0.27, 0.32),
        (0.1, -0.2, 0.27, 0.28),
    ],
    "clustered": [
        (0, 0, 0.34, 0.4),
        (0.29, 0.08, 0.24, 0.24),
        (-0.3, 0.04, 0.25, 0.27),
        (-0.03, 0.28, 0.22, 0.2),
        (0.05, -0.26, 0.24, 0.24),
    ],
    "upright": [(0, 0, 0.27, 0.6), (0.16, 0.06, 0.21, 0.36), (-0.15, 0.04, 0.21, 0.27)],
    "low": [(0, 0, 0.3, 0.26), (0.36, 0.03, 0.24, 0.19), (-0.35, 0, 0.25, 0.21)],
}


@register_category(
    "bush|shrub|shrubbery|garden bush|thicket",
    "foliage*5 leaf*16 berry|flower*12",
    conditions="snowy",
    weight=3,
)
def build_bush(prop: Prop) -> None:
    leaves = prop.choose_main_material(*GREENS, labels="leaves|foliage")
    style = prop.choose_style(
        round="round|ball-shaped",
        clustered="lush|dense",
        low="low|spreading",
        upright="upright|columnar",
        leafy="leafy|tropical|with large leaves",
    )
    clumps, height = BUSHES.get(style, [(0, 0, 0.27, 0.27)]), prop.sample_uniform(0.72, 1.35)
    for x, z, radius, half in clumps:
        prop.add_part(
            "foliage",
            build_clump(
                prop, (radius, half * height, radius), (x, 0.65 * half * height, z)
            ).flatten_below(),
            leaves,
        )
    if style == "leafy":
        add_rosette(
            prop,
            "leaf",
            leaves,
            [
                (count, build_leaf(0.62 * height, 0.13, pitch, 0.3))
                for count, pitch in ((7, 36), (6, 60), (3, 86))
            ],
        )
    else:
        leaf = build_leaf(0.2, 0.055, 42, 0.3, thickness=0.06)
        for index in range(15):
            x, z, radius, half = clumps[index % len(clumps)]
            pitch = (0.9, 0.45, 0.65)[index // 5]
            shape = leaf.move(
                0.85 * radius * np.cos(pitch), half * height * (0.65 + 0.85 * np.sin(pitch))
            )
            angle = np.degrees(np.arctan2(-z, x)) + (index // 5 - 1) * (55 if x or z else 120)
            prop.add_part("leaf", shape.rotate(y=angle).move(x, 0, z), leaves)
    extra = prop.choose_style(
        {
            "berry": "with berries|=berry bush",
            "flower": "with flowers|flowering|=rose bush|in bloom",
        },
        plain="",
    )
    if extra != "plain":
        finish = (
            prop.choose_material("berries", "red", "indigo")
            if extra == "berry"
            else prop.choose_material("flowers", "pink", "red", "white")
        )
        for index in range(12):
            x, z, radius, half = clumps[index % len(clumps)]
            pitch = (0.35, 0.75, 0.5, 1.05)[index % 4]
            shape = (
                make_sphere(0.045)
                if extra == "berry"
                else make_sphere((0.04, 0.075, 0.075), axis="x", section="fluted").rotate(
                    z=np.degrees(pitch)
                )
            )
            shape = shape.move(radius * np.cos(pitch), half * height * (0.65 + np.sin(pitch)))
            prop.add_part(extra, shape.rotate(y=GOLDEN_ANGLE * index).move(x, 0, z), finish)
    scale_and_ground(prop, prop.sample_uniform(1.1, 1.5))


@register_category(
    "hedge|hedgerow|garden hedge|box hedge|trimmed hedge",
    "foliage*5 planter|trunk*3 flower*8",
    conditions="snowy",
)
def build_hedge(prop: Prop) -> None:
    leaves = prop.choose_main_material(*GREENS, labels="leaves|foliage")
    style = prop.choose_style(
        {
            "corner": "corner|L-shaped",
            "arch": "arched|=hedge arch",
            "topiary": "=topiary|=topiary tree",
        },
        straight="straight|rectangular",
        rounded="rounded|bushy",
        cube="square|cube-shaped",
        planter="in a planter",
    )
    height, depth = prop.sample_uniform(0.26, 0.8), prop.sample_uniform(0.2, 0.42)
    length = 1.4 * depth if style == "cube" else 1
    depth = length if style == "cube" else depth
    block = (
        make_box((length, height, depth), base=(0, -0.01, 0), axis="x", bevel=True)
        .displace(prop.rng, 0.012)
        .flatten_below()
    )
    if style == "rounded":
        shapes = [
            build_clump(
                prop, (0.2, 0.6 * height, 0.6 * depth), (x, 0.42 * height, 0), 0.04
            ).flatten_below()
            for x in (-0.36, -0.12, 0.12, 0.36)
        ]
    elif style == "corner":
        shapes = [
            block,
            block.scale(y=0.97).rotate(y=90).move(depth / 2 - 0.48, 0, 0.52 - depth / 2),
        ]
    elif style == "arch":
        shapes = [
            *make_box((0.26, 0.66, 0.28), base=(0.38, 0, 0)).mirror_pair(),
            make_arc(0.38, 0.145, (0, 0.62, 0), end=180, section="rounded"),
        ]
    elif style == "topiary":
        shapes = [build_clump(prop, r, (0, y, 0), 0.02) for r, y in ((0.2, 0.46), (0.14, 0.83))]
        prop.add_part("trunk", [make_cylinder(0.025, 0.7, (0, 0.1, 0))], "bark")
        prop.add_part(
            "planter",
            make_cylinder(0.11, 0.18, end_radius=0.15),
            prop.choose_material("a planter|a pot", "clay"),
        )
    else:
        shapes = [block.move(y=0.1 * (style == "planter"))]
    prop.add_part("foliage", shapes, leaves)
    if style == "planter":
        prop.add_part(
            "planter",
            make_box((1.05, 0.18, depth + 0.06), base=(0, 0, 0)),
            prop.choose_material("a planter", "wood", "stone"),
            "boards",
        )
    if style in ("straight", "cube", "planter") and prop.sample_option("flowers|blossoms", 0.2):
        flowers = [
            make_sphere(0.032, (x * length, height * y, depth / 2 - 0.005))
            for x, y in ((-0.3, 0.7), (-0.1, 0.52), (0.1, 0.78), (0.3, 0.58))
        ]
        prop.add_part(
            "flower",
            flowers + [each.rotate(y=180) for each in flowers],
            prop.choose_material("flowers", "pink", "white", "red"),
        )
    scale_and_ground(prop, 2.6 if style == "arch" else 1.9)


@register_category(
    "grass|grass tuft|tuft of grass|clump of grass|grass patch|weeds",
    "blade*21 mound stem*3 flower|cattail*3",
    weight=2,
)
def build_grass(prop: Prop) -> None:
    dry = prop.sample_flag("dry|dead|dried|withered", 0.12)
    blades = prop.choose_main_material(
        *(("straw", "khaki foliage") if dry else ("foliage", "lime foliage", "green foliage")),
        labels="blades",
    )
    style = prop.choose_style(
        {"reeds": "=reeds|=cattails|=bulrushes"},
        tuft="spiky|upright",
        arching="arching|wild",
        patch="spreading|=patch of grass",
    )
    length, width = prop.sample_uniform(0.5, 1.15), prop.sample_uniform(0.04, 0.06)
    prop.add_part("mound", make_dome(0.42 if style == "patch" else 0.16, 0.05), blades)
    if style == "patch":
        blade = build_leaf(0.55 * length, 0.85 * width, 80, 0.22, "blade", 0.035)
        for index in range(21):
            scale = 1.15 - 0.02 * index
            prop.add_part(
                "blade",
                blade.scale(y=scale).move(0.075 * index**0.5, 0.01).rotate(y=GOLDEN_ANGLE * index),
                blades,
            )
    else:
        droop = (
            prop.sample_uniform(0.35, 0.7)
            if style == "arching"
            else prop.sample_uniform(0.03, 0.25)
        )
        add_rosette(
            prop,
            "blade",
            blades,
            [
                (count, build_leaf(size * length, width, pitch, droop, "blade", 0.022).move(x))
                for count, size, pitch, x in (
                    (7, 0.65, 68, 0.09),
                    (5, 0.9, 80, 0.06),
                    (3, 1.1, 88, 0.03),
                )
            ],
        )
    if style == "reeds" or prop.sample_option("flowers|wildflowers", 0.15):
        top = length * {"reeds": 1.3, "patch": 0.65}.get(style, 1)
        prop.add_part(
            "stem", make_rod((0.04, 0.01, 0), (0.17, top, 0), 0.013).repeat_radially(3), blades
        )
        if style == "reeds":
            prop.add_part(
                "cattail",
                make_sphere((0.04, 0.14, 0.04))
                .rotate(z=-7)
                .move(0.165, top - 0.04)
                .repeat_radially(3),
                "brown",
            )
        else:
            prop.add_part(
                "flower",
                make_sphere((0.08, 0.035, 0.08), (0.17, top, 0), section="fluted").repeat_radially(
                    3
                ),
                prop.choose_material("flowers", *PETALS),
            )
    vary_proportion(prop, "xz", 0.8, 1.3)
    scale_and_ground(prop, 1.2 if style == "reeds" else 0.45)


@register_category(
    "mushroom|toadstool|fungus|shroom|fungi", "cap*5 stem*5 gills*5 spot*9 ring", weight=3
)
def build_mushroom(prop: Prop) -> None:
    style = prop.choose_style(
        dome="with a round cap|with a domed cap",
        flat="with a flat cap|with a wide cap",
        cone="with a pointed cap|with a conical cap",
        fat="=porcini|with a thick stem",
        funnel="=chanterelle|funnel-shaped",
    )
    natural = {"fat": ("brown", "tan"), "funnel": ("amber", "orange")}.get(
        style, ("red", "red", "tan", "any paint")
    )
    magic = prop.sample_flag("glowing|bioluminescent|magic|fantasy", 0.12)
    cap = prop.choose_main_material(
        *(("cyan glow", "violet glow") if magic else natural), labels="a cap"
    )
    if magic and cap.required:
        prop.facts.pop()  # A custom material does not glow.
    stem = prop.choose_material("a stem|a stalk", "cream", "ivory")
    radius, rise, thickness = {
        "dome": (0.44, 0.36, 0.12),
        "flat": (0.52, 0.17, 0.085),
        "cone": (0.3, 0.48, 0.07),
        "fat": (0.42, 0.3, 0.2),
        "funnel": (0.42, 0.26, 0.1),
    }[style]
    y, radius = prop.sample_uniform(0.32, 0.9), radius * prop.sample_uniform(0.85, 1.2)
    outline = {
        "cone": [(0.9, 0), (1, 0.06), (0.72, 0.35), (0.42, 0.72), (0.03, 1)],
        "funnel": [(0.2, -0.3), (0.5, 0.3), (1, 0.85), (0.8, 1), (0.05, 0.65)],
    }.get(style, [(0.88, 0), (1, 0.14), (0.87, 0.55), (0.52, 0.88), (0.03, 1)])
    profile = np.array(outline) * (radius, rise) + (0, y)
    shapes = {
        "cap": make_lathe(profile.tolist(), smooth=True),
        "stem": make_lathe(
            [
                (1.15 * thickness, 0),
                (1.3 * thickness, 0.15 * y),
                (thickness, 0.6 * y),
                (0.85 * thickness, y + 0.04),
            ],
            smooth=True,
        ),
    }
    if style != "funnel":
        shapes["gills"] = make_cylinder(thickness, 0.06, (0, y - 0.05, 0), end_radius=0.85 * radius)
    cluster = prop.sample_flag("a cluster of {}s|a group of {}s|=mushrooms|a patch of {}s", 0.3)
    count = prop.sample_count("caps", [3], rare=[2, 4, 5]) if cluster else 1
    for index in range(count):
        scale = (1, 0.62, 0.48, 0.55, 0.4)[index]
        for name, shape in shapes.items():
            if index:
                shape = (
                    shape.scale(scale, scale, scale)
                    .rotate(z=-18)
                    .move(0.3)
                    .flatten_below()
                    .rotate(y=(0, -10, 215, 100, 285)[index])
                )
            prop.add_part(name, shape, cap if name == "cap" else stem)
    if style != "funnel" and prop.sample_option("spots|dots", 0.55):
        spots = prop.choose_material("spots|dots", "white")
        for index, number, phase in (2, 6, 0), (3, 3, 30):
            dx, dy = profile[index + 1] - profile[index - 1]
            spot = (
                make_sphere((0.16 * radius, 0.024, 0.16 * radius))
                .rotate(z=-np.degrees(np.arctan2(dy, -dx)))
                .move(*profile[index])
            )
            prop.add_part("spot", arrange_radially(spot, number, (0, 0, 0), phase), spots)
    if prop.sample_option("a ring|a skirt", 0.26):
        prop.add_part(
            "ring",
            make_cylinder(1.65 * thickness, 0.08, (0, 0.6 * y, 0), end_radius=0.9 * thickness),
            stem,
        )
    scale_and_ground(prop, prop.sample_uniform(0.14, 0.22))


@register_category(
    "hay bale|bale of hay|straw bale|hay|bale|haybale",
    "bale*3 strap*9 pole",
    conditions="snowy dirty",
)
def build_hay_bale(prop: Prop) -> None:
    straw = prop.choose_main_material("straw")
    style = prop.choose_style(
        {"heap": "=haystack|=pile of hay"},
        block="rectangular|square",
        round="round|rolled|cylindrical",
        stack="a stack of {}s|a stack of three {}s|stacked {}s",
    )
    height, depth = prop.sample_uniform(0.34, 0.62), prop.sample_uniform(0.42, 0.72)
    if style == "heap":
        prop.add_part(
            "bale",
            make_lathe([(0.5, 0), (0.52, 0.25), (0.38, 0.6), (0.05, 0.4 + height)], smooth=True),
            straw,
        )
        prop.add_part("pole", make_cylinder(0.025, 0.6 + height, (0, 0.02, 0)), "wood")
        scale_and_ground(prop, 2.2)
        return
    twine = prop.choose_material("straps|twine|ropes", "brown rope", "chestnut rope")
    count = 2 if style == "stack" else prop.sample_count("straps|ropes|bands", [2], rare=[1, 3])
    offsets = np.linspace(-0.24, 0.24, count) * (count > 1)
    if style == "round":
        profile = [
            (0.06, -0.42),
            (0.16, -0.38),
            (0.24, -0.42),
            (0.33, -0.38),
            (0.43, -0.41),
            (0.5, -0.34),
        ]
        prop.add_part(
            "bale",
            make_lathe(
                profile + [(r, -x) for r, x in reversed(profile)], (0, 0.48, 0), axis="x"
            ).flatten_below(),
            straw,
        )
        prop.add_part(
            "strap",
            [
                make_cylinder(0.517, 0.04, (x - 0.02, 0.48, 0), axis="x").flatten_below()
                for x in offsets
            ],
            twine,
        )
    else:
        bale = make_box((1, height, depth), base=(0, 0, 0), axis="x", bevel=True)
        straps = [
            make_box(
                (0.05, height + 0.035, depth + 0.035), (x, height / 2, 0), axis="x", bevel=True
            ).flatten_below()
            for x in offsets
        ]
        for offset in (
            [(0, 0, 0)]
            if style == "block"
            else [(-0.48, 0, 0), (0.48, 0, 0), (0, height - 0.03, 0)]
        ):
            prop.add_part("bale", bale.move(*offset), straw)
            prop.add_part("strap", [strap.move(*offset) for strap in straps], twine)
    vary_proportion(prop, "x", 0.72, 1.3)
    scale_and_ground(prop, 1.4 if style == "round" else 1)
