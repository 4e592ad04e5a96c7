"""Broadleaf trees, conifers, palms and dead trees, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.organic import (
    GOLDEN_ANGLE,
    apply_pattern,
    arrange_radially,
    build_clump,
    build_leaf,
)
from gimdiff_train.procedural.primitives import (
    make_dome,
    make_extrusion,
    make_lathe,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape

GREENS = ("foliage", "foliage", "green foliage", "forest green foliage")
# Per crown: the trunk's height, then each clump's (distance, angle, y, radius, half height).
CROWNS: dict[str, tuple[float, list[tuple[float, ...]]]] = {
    "round": (
        0.55,
        [
            (0, 0, 0.66, 0.31, 0.32),
            *((0.18, 72 * i, 0.56 + 0.19 * (i % 2), 0.18, 0.17) for i in range(5)),
        ],
    ),
    "clustered": (
        0.6,
        [
            (0, 0, 0.76, 0.25, 0.23),
            (0.2, 0, 0.56, 0.2, 0.17),
            (0.2, 90, 0.6, 0.19, 0.17),
            (0.2, 180, 0.58, 0.21, 0.18),
            (0.19, 270, 0.54, 0.18, 0.16),
        ],
    ),
    "spreading": (
        0.6,
        [
            (0, 0, 0.78, 0.29, 0.21),
            *((0.3, 60 * i, 0.58 + 0.07 * (i % 2), 0.21, 0.16) for i in range(6)),
        ],
    ),
    "branching": (
        0.75,
        [
            (0, 0, 0.83, 0.21, 0.17),
            (0.27, 20, 0.6, 0.16, 0.125),
            (0.25, 190, 0.66, 0.17, 0.13),
            (0.22, 285, 0.48, 0.12, 0.1),
        ],
    ),
    "oval": (0.5, [(0, 0, 0.62, 0.26, 0.42)]),
    "forked": (0.6, [(0.22, 0, 0.86, 0.21, 0.2), (0.24, 180, 0.64, 0.19, 0.17)]),
    "layered": (0.95, [(0, 0, 0.5, 0.36, 0.12), (0, 0, 0.74, 0.27, 0.11), (0, 0, 0.96, 0.17, 0.1)]),
    "column": (0.4, [(0, 0, 0.52, 0.18, 0.3), (0, 0, 0.76, 0.125, 0.25)]),
    "umbrella": (
        0.85,
        [(0, 0, 0.88, 0.32, 0.1), (0.3, 10, 0.74, 0.24, 0.075), (0.3, 170, 0.69, 0.22, 0.07)],
    ),
    "weeping": (
        0.7,
        [(0, 0, 0.78, 0.32, 0.21), *((0.3, 45 * i, 0.52, 0.115, 0.31) for i in range(8))],
    ),
}


def add_roots(prop: Prop, radius: float, bark: Finish, count: int = 5) -> None:
    path = [
        (0.2 * radius, 1.9 * radius, 0),
        (1.1 * radius, 0.6 * radius, 0),
        (2.3 * radius, 0.05 * radius, 0),
    ]
    root = make_tube(path, [0.55 * radius, 0.48 * radius, 0.2 * radius]).flatten_below()
    prop.add_part("root", arrange_radially(root, count, (0, 0, 0), 20), bark)


def build_trunk(height: float, radius: float, bend: float) -> Shape:
    path = [
        (0, 0, 0),
        (0, 0.15 * height, 0),
        (bend, 0.45 * height, 0),
        (0, 0.75 * height, 0),
        (0, height, 0),
    ]
    return make_tube(
        path, [1.45 * radius, radius, 0.88 * radius, 0.75 * radius, 0.55 * radius]
    ).flatten_below()


@register_category(
    "tree|deciduous tree|leafy tree|broadleaf tree|forest tree",
    "trunk foliage*9 branch*6 root*5 fruit*10",
    conditions="snowy",
    weight=4,
)
def build_tree(prop: Prop) -> None:
    rare = {
        "birch": "=birch tree|=birch|=silver birch|=aspen",
        "autumn": "autumn|=maple tree|autumnal|in autumn|fall",
        "blossom": "=cherry blossom tree|=sakura tree|=cherry tree|blossoming|in bloom",
        "fruit": "=apple tree|=fruit tree|with apples|with fruit",
        "willow": "=willow tree|=weeping willow|=willow",
        "acacia": "=acacia tree|=savanna tree|flat-topped",
    }
    kind = prop.choose_style(rare, plain="", generic="", summer="", oak="=oak tree|=oak")
    crown = {"oak": "spreading", "willow": "weeping", "acacia": "umbrella"}.get(kind) or (
        prop.choose_style(round="round|with a round crown", clustered="bushy|lush")
        if kind == "fruit"
        else prop.choose_style(
            round="round|with a round crown|simple",
            clustered="bushy|lush",
            branching="branching|with branches",
            column="columnar|with a narrow crown",
            oval="oval|with an oval crown",
            forked="forked|with a forked trunk",
            layered="layered|with a tiered crown",
        )
    )
    colours = {
        "autumn": ("orange foliage", "burnt orange foliage", "amber foliage", "scarlet foliage"),
        "blossom": ("pink foliage", "light pink foliage"),
        "birch": ("lime foliage", "foliage"),
    }
    leaves = prop.choose_main_material(*colours.get(kind, GREENS), labels="leaves|foliage|a canopy")
    bark = prop.choose_material("a trunk|bark", "white bark" if kind == "birch" else "bark")
    if kind == "birch":
        bark = apply_pattern(bark, "dots", "charcoal")
    height, clumps = CROWNS[crown]
    radius = prop.sample_uniform(0.04, 0.07) * {"oak": 1.5, "birch": 0.7}.get(kind, 1)
    spread, lift = prop.sample_uniform(0.75, 1.35), prop.sample_uniform(-0.14, 0.32)
    prop.add_part(
        "trunk", build_trunk(height + lift, radius, prop.sample_uniform(-0.025, 0.025)), bark
    )
    for distance, angle, y, width, half_height in clumps:
        x, y = distance * spread, y + lift
        clump = build_clump(prop, (width * spread, half_height, width * spread), (x, y, 0))
        prop.add_part("foliage", clump.rotate(y=angle), leaves)
        if distance and crown != "weeping":
            branch = make_tube(
                [(0, min(y - 0.29, height + lift - 0.04), 0), (0.65 * x, y - 0.17, 0), (x, y, 0)],
                [0.6 * radius, 0.35 * radius],
            )
            prop.add_part("branch", branch.rotate(y=angle), bark)
    if kind == "fruit":
        fruit = prop.choose_material("fruit|apples", "red")
        for index in range(10):
            distance, angle, y, width, half_height = clumps[index % len(clumps)]
            pitch = (0.5, -0.2, 0.2, 0.7)[index % 4]
            shape = make_sphere(
                0.036, (width * spread * np.cos(pitch), y + lift + half_height * np.sin(pitch), 0)
            )
            shape = shape.rotate(y=(35 if index < 5 else -35) if distance else GOLDEN_ANGLE * index)
            prop.add_part("fruit", shape.move(distance * spread).rotate(y=angle), fruit)
    if prop.sample_option("roots|exposed roots", 0.4):
        add_roots(prop, 1.15 * radius, bark)
    scale_and_ground(prop, prop.sample_uniform(5, 7.5) / (1 + lift))


@register_category(
    "pine tree|pine|fir tree|conifer|spruce|evergreen tree|fir",
    "trunk tier*7 snow*7 bauble*12 star",
    weight=4,
)
def build_pine_tree(prop: Prop) -> None:
    needles = prop.choose_main_material(
        "forest green foliage",
        "forest green foliage",
        "green foliage",
        "dark emerald foliage",
        labels="needles|foliage|leaves",
    )
    state = prop.choose_style(
        {
            "snow": "snowy|snow-covered|covered in snow|winter|with snow",
            "festive": "=Christmas tree|=Xmas tree|decorated",
        },
        plain="",
    )
    style = prop.choose_style(
        cone="conical|simple",
        jagged="jagged|spiky",
        drooping="drooping|with drooping branches",
        high="with a long trunk|alpine",
        sparse="sparse|with open branches",
        slender="columnar|with a narrow crown",
    )
    count = prop.sample_count("tiers|layers", [3, 4, 5], rare=[2, 6, 7])
    bottom = prop.sample_uniform(0.06, 0.3) + 0.22 * (style == "high")
    width = prop.sample_uniform(0.22, 0.44) * {"high": 0.62, "slender": 0.48}.get(style, 1)
    step = (1 - bottom) / (count + 0.7)
    prop.add_part(
        "trunk",
        make_lathe([(0.065, 0), (0.045, 0.05), (0.018, 1 - 1.4 * step)]),
        prop.choose_material("a trunk|bark", "bark"),
    )
    taper = prop.sample_uniform(0.5, 0.78)
    for index in range(count):
        radius, y, last = (
            width * (1 - taper * index / max(count - 1, 2)),
            bottom + step * index,
            index == count - 1,
        )
        rise = step * (0.55 if style == "sparse" and not last else 1)
        tip, waist = 0.004 if last else 0.2 * radius, 0.38 if style == "drooping" else 0.48
        profile = [
            (0.3 * radius, y + 0.2 * rise),
            (radius, y),
            (radius, y + 0.012),
            (waist * radius, y + 0.8 * rise),
            (tip, y + 1.7 * rise),
        ]
        tier = make_lathe(profile, section="fluted" if style in ("jagged", "drooping") else "round")
        prop.add_part("tier", tier.rotate(y=22.5 * index), needles)
        if state == "snow":
            cap = [
                (0.7 * radius + 0.014, y + 0.5 * rise),
                (waist * radius + 0.018, y + 0.82 * rise),
                (tip + 0.01, y + 1.74 * rise),
            ]
            prop.add_part(
                "snow",
                make_lathe(
                    cap, section="fluted" if style in ("jagged", "drooping") else "round"
                ).rotate(y=22.5 * index),
                "snow",
            )
        elif state == "festive" and index < 4:
            baubles = arrange_radially(
                make_sphere(0.03, (0.86 * radius, y + 0.2 * rise, 0)), 3, (0, 0, 0), 45 * index - 45
            )
            prop.add_part("bauble", baubles, ("red ceramic", "gold")[index % 2])
    if state == "festive":
        angles = np.arange(10) * np.pi / 5
        outline = (
            np.stack([np.sin(angles), np.cos(angles)], axis=1) * np.tile((0.075, 0.035), 5)[:, None]
        )
        prop.add_part(
            "star",
            make_extrusion(outline.tolist(), 0.03, (0, 1.01, 0)),
            prop.choose_material("a star", "gold", "yellow glow"),
        )
    scale_and_ground(prop, 2.2 if state == "festive" else prop.sample_uniform(6, 9))


@register_category(
    "palm tree|palm|coconut tree|coconut palm|tropical tree",
    "trunk frond*12 coconut*5 mound",
    stands=False,
    weight=3,
)
def build_palm_tree(prop: Prop) -> None:
    leaves = prop.choose_main_material(*GREENS[:3], labels="leaves|fronds")
    style = prop.choose_style(
        straight="straight", curved="curved|leaning|bent", stout="stout|with a thick trunk"
    )
    lean = {"straight": 0.02, "curved": 0.25, "stout": 0}[style] * prop.sample_uniform(0.7, 1.6)
    height, radius = (0.5, 0.075) if style == "stout" else (prop.sample_uniform(0.65, 1.1), 0.042)
    radii = np.linspace(1.4, 0.75, 15) * radius * (1 + 0.13 * (np.arange(15) % 2))
    trunk = make_tube(
        [
            (0, 0, 0),
            (0.15 * lean, 0.33 * height, 0),
            (0.5 * lean, 0.68 * height, 0),
            (lean, height, 0),
        ],
        radii.tolist(),
    )
    prop.add_part(
        "trunk",
        trunk.flatten_below(),
        prop.choose_material("a trunk|bark", "bark", "tan bark"),
        "ribs",
    )
    count, length = (
        prop.sample_count("fronds|leaves", [8, 10, 12], rare=[5, 6, 7, 9]),
        prop.sample_uniform(0.33, 0.54),
    )
    outline = prop.choose_style(oval="with broad leaves", serrated="with feathery leaves")
    fronds = [build_leaf(length, 0.08, pitch, 0.55, outline) for pitch in (22, 58)]
    prop.add_part(
        "frond",
        [
            fronds[index % 2].rotate(y=360 * index / count).move(lean, height - 0.01)
            for index in range(count)
        ],
        leaves,
    )
    if prop.sample_option("coconuts", 0.55):
        nuts = arrange_radially(
            make_sphere(0.038, (radius + 0.012, 0, 0)),
            prop.sample_count("coconuts", [3], rare=[2, 4, 5]),
            (0.94 * lean, height - 0.055, 0),
        )
        prop.add_part("coconut", nuts, prop.choose_material("coconuts", "chocolate"))
    if prop.sample_flag("on an island|on sand|on a sandy mound", 0.12):
        prop.add_part("mound", make_dome(0.3, 0.07, (0.3 * lean, -0.01, 0)), "sandstone")
    scale_and_ground(prop, prop.sample_uniform(5.5, 7.5))


@register_category(
    "dead tree|bare tree|leafless tree|withered tree|dry tree|spooky tree",
    "trunk branch*7 twig*7 root*5",
    conditions="mossy snowy",
    weight=2,
)
def build_dead_tree(prop: Prop) -> None:
    bark = prop.choose_main_material("bark", "taupe bark", "charcoal bark", "chocolate bark")
    style = prop.choose_style(
        upright="upright|with upright branches",
        gnarled="gnarled|twisted|haunted|creepy",
        broken="broken|snapped",
    )
    radius, bend = prop.sample_uniform(0.04, 0.09), 0.085 if style == "gnarled" else 0.02
    height, reach = (
        0.75 if style == "broken" else 1,
        prop.sample_uniform(0.24, 0.62) * (0.6 if style == "broken" else 1),
    )
    offsets = np.array([0, 0, 1, -0.8, 0.6, -0.5]) * bend
    heights = np.array([0, 0.12, 0.35, 0.58, 0.8, 1]) * height
    tip = 0.65 * radius if style == "broken" else 0.01
    prop.add_part(
        "trunk",
        make_tube(
            np.stack([offsets, heights, 0 * heights], axis=1),
            [1.4 * radius, radius, 0.8 * radius, 0.4 * radius + 0.4 * tip, tip],
        ).flatten_below(),
        bark,
    )
    count = prop.sample_count("branches|limbs", [4, 5, 6], rare=[2, 3, 7])
    lowest = prop.sample_uniform(0.22, 0.55)
    for index, fraction in enumerate(np.linspace(lowest, 0.75, count)):
        length, y = reach * (1.3 - 0.8 * fraction), fraction * height
        rise = (0.35, 0.3, 0.7) if style == "gnarled" else (0.2, 0.52, 1)
        path = (
            np.array([(0, 0, 0), (0.4, rise[0], 0), (0.78, rise[1], 0), (1, rise[2], 0)]) * length
        )
        base = (float(np.interp(y, heights, offsets)), y, 0)
        prop.add_part(
            "branch",
            make_tube(path, [0.55 * radius, 0.36 * radius, 0.009])
            .rotate(y=GOLDEN_ANGLE * index)
            .move(*base),
            bark,
        )
        if style != "broken":
            twig = make_tube(
                path[1] + np.array([(0, 0, 0), (0.1, 0.3, 0.08), (0.05, 0.58, 0.15)]) * length,
                [0.3 * radius, 0.008],
            )
            prop.add_part("twig", twig.rotate(y=GOLDEN_ANGLE * index).move(*base), bark)
    add_roots(prop, 1.1 * radius, bark)
    scale_and_ground(prop, prop.sample_uniform(4, 6))
