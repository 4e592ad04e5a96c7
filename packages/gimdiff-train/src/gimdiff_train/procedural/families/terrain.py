"""Rocks, crystals and landforms, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground, vary_proportion
from gimdiff_train.procedural.organic import GOLDEN_ANGLE, build_clump, build_flame, build_stone
from gimdiff_train.procedural.primitives import (
    make_cylinder,
    make_dome,
    make_lathe,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape

STONES = ("stone", "stone", "granite", "taupe stone")
# Per style: each stone's (X radius, height, Z radius, x, y, z, top scale).
ROCKS: dict[str, list[tuple[float, ...]]] = {
    "boulder": [(0.5, 0.72, 0.44, 0, 0, 0, 0.45)],
    "flat": [(0.55, 0.26, 0.42, 0, 0, 0, 0.72)],
    "jagged": [
        (0.3, 1, 0.27, 0, 0, 0, 0.14),
        (0.22, 0.58, 0.2, 0.26, 0, 0.06, 0.16),
        (0.2, 0.4, 0.2, -0.24, 0, 0.1, 0.2),
    ],
    "group": [
        (0.38, 0.58, 0.34, -0.1, 0, -0.05, 0.45),
        (0.24, 0.32, 0.22, 0.33, 0, 0.08, 0.5),
        (0.16, 0.19, 0.15, -0.02, 0, 0.34, 0.5),
    ],
    "pile": [
        *(
            (0.21, 0.27, 0.19, 0.3 * np.cos(a), 0, 0.3 * np.sin(a), 0.5)
            for a in np.arange(6) * np.pi / 3
        ),
        (0.21, 0.32, 0.2, 0.13, 0.15, 0.06, 0.5),
        (0.2, 0.3, 0.2, -0.14, 0.15, 0, 0.5),
        (0.17, 0.25, 0.16, 0, 0.37, -0.02, 0.45),
    ],
    "cairn": [
        (0.42 - 0.075 * i, 0.22, 0.36 - 0.06 * i, 0.02 * (-1) ** i, 0.185 * i, 0, 0.72)
        for i in range(4)
    ],
    "arch": [
        (0.2, 0.68, 0.2, -0.36, 0, 0, 0.7),
        (0.21, 0.68, 0.22, 0.36, 0, 0, 0.7),
        (0.58, 0.24, 0.22, 0, 0.58, 0, 0.7),
    ],
}


def build_peak(
    prop: Prop, radius: float, height: float, summit: float = 0.02
) -> tuple[Shape, np.ndarray]:
    """A ridged cone at the origin, and its (RING_POINTS,) radial factors."""
    cone = make_lathe(
        [
            (radius, 0),
            (0.62 * radius + 0.3 * summit, 0.36 * height),
            (0.3 * radius + 0.7 * summit, 0.72 * height),
            (summit, height),
        ]
    )
    angles = np.arange(cone.points.shape[1]) * np.pi / 8
    ridges = (
        1
        + 0.08 * np.cos(8 * angles)
        + prop.sample_uniform(0.05, 0.12) * np.sin(3 * angles)
        + prop.sample_uniform(-0.08, 0.08) * np.cos(5 * angles)
    )
    return apply_ridges(cone, ridges), ridges


def apply_ridges(shape: Shape, ridges: np.ndarray) -> Shape:
    return Shape(shape.points * np.stack([ridges, np.ones_like(ridges), ridges], axis=1))


@register_category(
    "rock|boulder|stone|rock formation|natural stone",
    "rock*9 ore*6",
    conditions="mossy snowy",
    weight=4,
)
def build_rock(prop: Prop) -> None:
    stone = prop.choose_main_material(*STONES, "sandstone")
    rare = {
        "cairn": "=cairn|a stack of {}s|stacked {}s",
        "arch": "=rock arch|=natural arch",
        "pile": "a pile of {}s|a heap of {}s|=rubble|=rock pile",
    }
    style = prop.choose_style(
        rare,
        boulder="angular|rough|craggy",
        smooth="smooth|round|rounded|=pebble",
        flat="flat|=rock slab",
        jagged="jagged|pointed|sharp|spiky",
        group="a group of {}s|a cluster of {}s|=rocks",
    )
    height, depth = prop.sample_uniform(0.7, 1.4), prop.sample_uniform(0.7, 1.2)
    if style == "smooth":
        prop.add_part(
            "rock", build_clump(prop, (0.5, 0.36, 0.42), (0, 0.24, 0), 0.06).flatten_below(), stone
        )
    for index, (x_radius, rise, z_radius, x, y, z, top) in enumerate(ROCKS.get(style, [])):
        shape = build_stone(prop, (x_radius, rise, z_radius), top=top)
        prop.add_part("rock", shape.rotate(y=180 * index).move(x, y, z), stone)
    if style in ("boulder", "smooth") and prop.sample_flag(
        "with ore|=ore deposit|=ore rock|with nuggets", 0.25
    ):
        ore = prop.choose_material("ore|nuggets", "gold", "gold", "copper", "silver")
        for index in range(6):
            nugget = make_sphere(
                0.1, (0.39 - 0.1 * (index % 2), (0.28, 0.5)[index % 2], 0), section="diamond"
            )
            prop.add_part("ore", nugget.rotate(y=60 * index), ore)
    prop.transform_parts(lambda shape: shape.scale(1, height, depth))
    scale_and_ground(prop, prop.sample_uniform(1, 1.6) * (3 if style == "arch" else 1))


@register_category(
    "crystal|crystal cluster|crystals|crystal formation|mineral|crystal shard",
    "crystal*9 base",
    weight=3,
)
def build_crystal(prop: Prop) -> None:
    colour = prop.choose_style(
        {"violet": "=amethyst|=amethyst cluster", "white": "=quartz|=quartz cluster"}, any=""
    )
    natural = (
        ("violet crystal", "cyan crystal", "azure crystal", "any crystal", "any glow")
        if colour == "any"
        else (f"{colour} crystal",)
    )
    mineral = prop.choose_main_material(*natural)
    style = prop.choose_style(
        fan="radiating|spiky", upright="upright|columnar", spire="with a central spire|pointed"
    )
    count, radius = (
        prop.sample_count("crystals|shards|spikes", [3, 5, 6, 7], rare=[1, 2, 4, 8, 9]),
        prop.sample_uniform(0.09, 0.19),
    )
    tip = prop.sample_uniform(0.72, 0.82)
    prism = make_lathe([(0.7 * radius, 0), (radius, tip), (0.005, 1)], section="hexagon")
    scale = 1.25 if style == "spire" else 1.0
    prop.add_part("crystal", prism.scale(scale, scale, scale), mineral)
    lean, size = {"fan": (36, 0.8), "upright": (10, 0.78), "spire": (28, 0.52)}[style]
    for index in range(count - 1):
        scale = size * (1, 0.72, 0.88, 0.62)[index % 4]
        shard = (
            prism.scale(scale**0.6, scale, scale**0.6)
            .rotate(z=-lean - 7 * (index % 2))
            .move(1.3 * radius if style == "upright" else 0.75 * radius, 0.01)
        )
        prop.add_part("crystal", shard.flatten_below().rotate(y=360 * index / (count - 1)), mineral)
    if prop.sample_option("a rock base|a base|a stone base", 0.65):
        prop.add_part(
            "base",
            build_stone(prop, (0.4, 0.2, 0.37), (0, -0.06, 0), 0.65),
            prop.choose_material("a base", "granite", "stone"),
        )
    scale_and_ground(prop, prop.sample_uniform(0.6, 1))


@register_category(
    "stalagmite|cave spike|rock spire|cave formation|stone spike|dripstone",
    "spike*7 base",
    conditions="mossy",
)
def build_stalagmite(prop: Prop) -> None:
    stone = prop.choose_main_material(*STONES, "sandstone")
    style = prop.choose_style(
        smooth="smooth|pointed", rippled="rippled|bumpy", jagged="jagged|angular"
    )
    radius, spacing = prop.sample_uniform(0.13, 0.3), prop.sample_uniform(0.16, 0.42)
    falloff = prop.sample_uniform(0.4, 1.3)
    along = np.linspace(0, 1, 15)
    radii = radius * (0.75 * (1 - along) + 0.3 * (1 - along) ** 5 + 0.06)
    if style == "rippled":
        radii += 0.02 * np.tile((0, 1, 1), 5) * (1.2 - along)
    spike = (
        build_stone(prop, (0.8 * radius, 1, 0.8 * radius), top=0.05)
        if style == "jagged"
        else make_lathe(list(zip(radii, along, strict=True)))
    )
    prop.add_part(
        "base", build_stone(prop, (spacing + radius, 0.08, spacing + radius), top=0.7), stone
    )
    for index in range(prop.sample_count("spikes|spires", [1, 3, 4, 5], rare=[2, 6, 7])):
        scale = (1, 0.66, 0.5, 0.4, 0.56, 0.3, 0.36)[index] ** falloff
        prop.add_part(
            "spike",
            spike.scale(scale**0.6, scale, scale**0.6)
            .move(spacing * (index > 0), 0.02)
            .rotate(y=GOLDEN_ANGLE * index),
            stone,
        )
    vary_proportion(prop, "y", 0.75, 1.6)
    scale_and_ground(prop, prop.sample_uniform(1.2, 2))


@register_category(
    "mountain|mountain peak|peak|mount|rocky mountain", "peak*5 snow*5 ground", weight=2
)
def build_mountain(prop: Prop) -> None:
    style = prop.choose_style(
        {"hill": "=hill|=hills|=grassy hill", "mesa": "=mesa|=butte|=plateau|flat-topped"},
        steep="steep|jagged",
        broad="gentle|with gentle slopes",
        ridge="=mountain range|=mountains",
    )
    stone = prop.choose_main_material(
        *{"hill": ("foliage",), "mesa": ("clay", "sandstone")}.get(
            style, (*STONES, "slate grey stone")
        )
    )
    height = (
        prop.sample_uniform(0.62, 1.55)
        * {"steep": 0.85, "broad": 0.52, "ridge": 0.6, "hill": 0.28, "mesa": 0.42}[style]
    )
    count = prop.sample_count(
        "peaks|summits", [3, 4] if style == "ridge" else [1, 2, 3], rare=[2, 5]
    )
    snowy = style not in ("hill", "mesa") and prop.sample_option(
        "snow|a snowy peak|a snow cap", 0.7
    )
    prop.record_fact("snowy|snow-capped" * snowy)
    offsets = (
        [(0, 0), (0.36, 0.02), (-0.36, 0.04), (0.66, 0), (-0.64, 0)]
        if style == "ridge"
        else [(0, 0), (0.28, 0.06), (-0.26, 0.14), (0.02, 0.3), (-0.1, -0.28)]
    )
    spacing = prop.sample_uniform(0.8, 1.35)
    peak, ridges = build_peak(prop, 0.45, height)
    cap = make_lathe(
        [(0.218, 0.6 * height), (0.168, 0.73 * height), (0.028, 1.03 * height)]
    ).points.copy()
    cap[1, ::2] = cap[1, ::2] * (1.16, 0.86, 1.16)
    if style == "hill":
        peak = make_lathe(
            [(0.5, 0), (0.36, 0.45 * height), (0.2, 0.87 * height), (0.02, height)], smooth=True
        )
    elif style == "mesa":
        peak = apply_ridges(
            make_lathe([(0.45, 0), (0.28, 0.35 * height), (0.25, 0.95 * height), (0.22, height)]),
            ridges,
        )
    snow = prop.choose_material("snow", "snow") if snowy else stone
    for index, (x, z) in enumerate(offsets[:count]):
        scale = (1, 0.72, 0.6, 0.46, 0.52)[index]
        prop.add_part(
            "peak",
            peak.scale(scale, scale, scale).move(spacing * x, 0, spacing * z),
            stone,
            "bands" if style == "mesa" else None,
        )
        if snowy:
            prop.add_part(
                "snow",
                apply_ridges(Shape(cap), ridges)
                .scale(scale, scale, scale)
                .move(spacing * x, 0, spacing * z),
                snow,
            )
    if prop.sample_option("grass|a grassy base", 0.3):
        prop.add_part(
            "ground",
            make_dome(0.62, 0.07, (0, -0.01, 0)).scale(spacing * (1.5 if style == "ridge" else 1)),
            prop.choose_material("grass", "foliage"),
        )
    scale_and_ground(prop, prop.sample_uniform(80, 120))


@register_category(
    "volcano|volcanic mountain|volcanic cone|volcanic crater",
    "cone lava lava_flow*4 smoke*4 flame*3 ground",
)
def build_volcano(prop: Prop) -> None:
    stone = prop.choose_main_material("granite", "charcoal stone", "chocolate stone", "taupe stone")
    height, mouth = {"steep": (0.65, 0.11), "shield": (0.32, 0.12), "caldera": (0.42, 0.23)}[
        prop.choose_style(
            steep="steep|conical",
            shield="=shield volcano|with gentle slopes",
            caldera="with a wide crater",
        )
    ]
    height *= prop.sample_uniform(0.72, 1.35)
    mouth *= prop.sample_uniform(0.9, 1.3)
    slope = [
        (0.5, 0),
        (mouth + 0.56 * (0.5 - mouth), 0.3 * height),
        (mouth + 0.22 * (0.5 - mouth), 0.66 * height),
        (mouth, height),
    ]
    ridges = 1 + prop.sample_uniform(0.03, 0.06) * np.tile((-1, 1), 8)
    prop.add_part(
        "cone",
        apply_ridges(
            make_lathe([*slope, (0.82 * mouth, height), (0.55 * mouth, height - 0.09)]), ridges
        ),
        stone,
    )
    state = prop.choose_style(
        {"dormant": "dormant|extinct|without lava"},
        lava="active|with lava",
        smoke="smoking|with smoke",
        erupting="erupting",
    )
    if state != "dormant":
        lava = prop.choose_material("lava|magma", "orange glow", "scarlet glow")
        prop.add_part(
            "lava",
            make_cylinder(0.6 * mouth, 0.06, (0, height - 0.075, 0), end_radius=0.85 * mouth),
            lava,
        )
        path = [
            (0.7 * mouth, height - 0.015, 0),
            *((0.96 * r, y + 0.005, 0) for r, y in slope[:0:-1]),
            (0.44, 0.07 * height, 0),
        ]
        for angle, length in (-45, 5), (-135, 4), (45, 4), (135, 5):
            prop.add_part(
                "lava_flow",
                make_tube(path[:length], [0.022, 0.02, 0.012], flatten=1.7).rotate(y=angle),
                lava,
            )
        if state == "smoke":
            puffs = [
                build_clump(prop, r, (x, height + y, 0), 0.04)
                for r, x, y in ((0.06, 0, 0.02), (0.085, 0.02, 0.12), (0.115, 0.08, 0.24))
            ]
            prop.add_part("smoke", puffs, prop.choose_material("smoke", "grey", "ash grey"))
        elif state == "erupting":
            jets = [
                build_flame(0.06, size).rotate(z=angle).move(y=height - 0.04)
                for size, angle in ((0.34, 0), (0.24, 30), (0.24, -30))
            ]
            prop.add_part("flame", jets, lava)
    if prop.sample_flag("on an island|=volcanic island", 0.1):
        prop.add_part("ground", make_dome(0.66, 0.06, (0, -0.01, 0)), "sandstone")
    scale_and_ground(prop, prop.sample_uniform(80, 120))
