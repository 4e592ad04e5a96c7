"""Fountains, obelisks, statues, pyramids and skyscrapers."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section

STONES = ("stone", "marble", "sandstone", "granite")


@register_category(
    "fountain|water fountain|town fountain|garden fountain|water feature",
    "tier*4 water*4 column finial jet*6",
    conditions="mossy dirty",
    weight=2,
)
def build_fountain(prop: Prop) -> None:
    stone, water = prop.choose_main_material(*STONES[:3]), "water"
    style = prop.choose_style(round="round|circular", square="square", octagon="octagonal")
    section: Section = "round" if style == "round" else "square" if style == "square" else "octagon"
    radius, step = prop.sample_uniform(1, 2.2), prop.sample_uniform(0.55, 1.15)
    count, dry = (
        prop.sample_count("tiers|basins", [1, 2, 2, 3], rare=[3, 4]),
        prop.sample_flag("dry|empty|without water", 0.08),
    )
    for index in range(count):
        r, y = radius * 0.57**index, 0.45 + step * index
        profile = (
            [(0.25 * r, -0.32), (0.9 * r, -0.12)]
            if index
            else [(0.96 * r, -0.45), (0.96 * r, -0.12)]
        )
        prop.add_part(
            "tier",
            make_lathe(
                [*profile, (r, -0.1), (r, 0), (0.86 * r, 0), (0.8 * r, -0.12)],
                (0, y, 0),
                section=section,
            ),
            stone,
        )
        if not dry:
            prop.add_part(
                "water", make_cylinder(0.86 * r, 0.08, (0, y - 0.13, 0), section=section), water
            )
    top = 0.45 + step * (count - 1) + (0.9 if count == 1 else 0.35)
    prop.add_part("column", make_lathe([(0.35, 0.1), (0.3, 0.5), (0.15, 0.7), (0.08, top)]), stone)
    prop.add_part("finial", make_sphere(0.15, (0, top, 0)), stone)
    if not dry and prop.sample_option("water jets|flowing water|spraying water", 0.55):
        path = [
            (0, top, 0),
            (0.25 * radius, top + 0.3, 0),
            (0.58 * radius, 0.75 * top, 0),
            (0.72 * radius, 0.36, 0),
        ]
        prop.add_part("jet", make_tube(path, [0.035, 0.06]).repeat_radially(4), water)


@register_category(
    "obelisk|monolith|monument|stele|memorial pillar",
    "step*3 shaft tip rune*4 plaque",
    conditions="mossy dirty snowy",
)
def build_obelisk(prop: Prop) -> None:
    stone = prop.choose_main_material(*STONES, "obsidian")
    style = prop.choose_style(
        needle="Egyptian|slender",
        pedestal="on a pedestal|with a plaque",
        rune="with glowing runes|magic|arcane",
    )
    half, height = (
        prop.sample_uniform(0.25, 0.62) * (1.4 if style == "rune" else 1),
        prop.sample_uniform(3, 6),
    )
    count = prop.sample_count("steps", [1, 2, 3])
    tread = prop.sample_uniform(0.16, 0.42)
    for index in range(count):
        prop.add_part(
            "step",
            make_cylinder(
                half + tread * (count - index), 0.28, (0, 0.22 * index, 0), section="square"
            ),
            stone,
        )
    y = 0.22 * count
    if style == "pedestal":
        prop.add_part(
            "shaft",
            make_lathe(
                [
                    (1.25 * half, 0),
                    (1.25 * half, 1),
                    (1.5 * half, 1),
                    (1.5 * half, 1.2),
                    (0.9 * half, 1.2),
                    (0.65 * half, height),
                ],
                (0, y, 0),
                section="square",
            ),
            stone,
        )
        prop.add_part(
            "plaque", make_box((1.5 * half, 0.5, 0.14), (0, y + 0.55, 1.25 * half)), "bronze"
        )
    else:
        prop.add_part(
            "shaft",
            make_cylinder(half, height, (0, y, 0), end_radius=0.65 * half, section="square"),
            stone,
            "dots" if style == "needle" else None,
        )
    prop.add_part(
        "tip",
        make_cylinder(
            0.69 * half, 1.5 * half, (0, y + height - 0.05, 0), end_radius=0.02, section="square"
        ),
        prop.choose_material("a tip|a capstone", stone, stone, "gold"),
    )
    if style == "rune":
        glow = prop.choose_material("runes", "cyan glow", "any glow")
        for index, t in enumerate([0.2, 0.4, 0.6, 0.8]):
            z = half * (1 - 0.35 * t) + 0.07
            prop.add_part(
                "rune",
                make_cylinder(
                    0.42 * half,
                    2 * z,
                    (0, y + t * height, -z),
                    axis="z",
                    section="triangle" if index % 2 else "diamond",
                ),
                glow,
            )


@register_category(
    "statue|sculpture|carved figure|effigy|statuette",
    "pedestal body head leg*4 arm*2 nose brow sword guard shield wing*2 neck tail",
    conditions="mossy dirty snowy",
    weight=2,
)
def build_statue(prop: Prop) -> None:
    style = prop.choose_style(
        {"moai": "=moai|=Easter Island head", "horse": "of a horse|=horse statue"},
        knight="of a knight|=knight statue|of a warrior|holding a sword",
        angel="of an angel|=angel statue|with wings",
        robed="of a robed figure|of a monk|of a woman",
        bust="=bust|of a head",
    )
    stone = prop.choose_main_material("stone", "marble", "bronze", "marble")
    half, height, build = (
        prop.sample_uniform(0.36, 0.65),
        prop.sample_uniform(0.28, 1.4),
        prop.sample_uniform(0.95, 1.2),
    )
    if style == "moai":
        prop.add_part("body", make_box((0.85, 0.7, 0.6), base=(0, 0, 0), bevel=True), stone)
        prop.add_part(
            "head", make_box((0.66, 1.3, 0.62), base=(0, 0.5, 0.08), bevel=True, taper=0.88), stone
        )
        prop.add_part(
            "nose",
            make_loft([(0.95, 0.15, 0.12, 0.42), (1.48, 0.06, 0.05, 0.37)], section="square"),
            stone,
        )
        prop.add_part("brow", make_box((0.58, 0.14, 0.2), (0, 1.5, 0.36)), stone)
        prop.add_part("guard", make_box((0.36, 0.08, 0.12), (0, 0.8, 0.39)), stone)
        prop.add_part(
            "arm", make_box((0.1, 0.55, 0.14), (0.33, 1.25, 0), bevel=True).mirror_pair(), stone
        )
    elif style == "horse":
        prop.add_part("body", make_sphere((0.6, 0.27, 0.23), (0, 0.9, 0), axis="x"), stone)
        prop.add_part(
            "leg",
            make_rod((0.33, 0.9, 0.11), (0.36, 0, 0.11), 0.11, end_scale=0.55).mirror_corners(),
            stone,
        )
        prop.add_part(
            "neck", make_rod((0.35, 0.95, 0), (0.62, 1.48, 0), (0.14, 0.2), end_scale=0.6), stone
        )
        prop.add_part(
            "head", make_rod((0.55, 1.52, 0), (0.92, 1.28, 0), 0.12, end_scale=0.6), stone
        )
        prop.add_part(
            "tail",
            make_tube([(-0.52, 1, 0), (-0.75, 0.9, 0), (-0.78, 0.45, 0)], [0.04, 0.08, 0.03]),
            stone,
        )
    elif style == "bust":
        prop.add_part(
            "body",
            make_loft(
                [
                    (0, 0.16, 0.14),
                    (0.12, 0.1, 0.1),
                    (0.3, 0.36, 0.18),
                    (0.5, 0.42, 0.17),
                    (0.6, 0.1, 0.1),
                    (0.75, 0.09, 0.09),
                ],
                smooth=True,
            ),
            stone,
        )
        prop.add_part("head", make_sphere((0.18, 0.24, 0.2), (0, 0.9, 0.02)), stone)
        prop.add_part(
            "brow", make_sphere((0.205, 0.18, 0.21), (0, 1, -0.03), section="fluted"), stone
        )
        prop.add_part(
            "nose", make_rod((0, 0.84, 0.21), (0, 0.95, 0.19), 0.045, end_scale=0.5), stone
        )
        half, height = 0.6 * half, height + 0.4
    else:
        prop.add_part("head", make_sphere((0.14, 0.17, 0.15), (0, 1.68, 0.01)), stone)
        torso = [(0.95, 0.17, 0.13), (1.25, 0.23, 0.16), (1.45, 0.26, 0.13), (1.56, 0.06, 0.06)]
        prop.add_part(
            "body",
            make_loft(
                [(0.7, 0.25, 0.17) if style == "knight" else (0, 0.34, 0.3), *torso], smooth=True
            ),
            stone,
        )
        prop.add_part(
            "arm",
            make_tube(
                [
                    (0.24, 1.42, 0),
                    (0.32, 1.12, 0.08),
                    (0.03, 1.12 if style == "knight" else 1.25, 0.27),
                ],
                [0.1, 0.075, 0.06],
                normal=(0.6, 0, 0.8),
            ).mirror_pair(),
            stone,
        )
        if style == "knight":
            prop.add_part(
                "leg",
                make_loft(
                    [(0, 0.09, 0.16, 0.05), (0.12, 0.075, 0.08), (0.85, 0.12, 0.12)], (0.13, 0, 0)
                ).mirror_pair(),
                stone,
            )
            prop.add_part(
                "sword",
                make_loft(
                    [
                        (0, 0.02, 0.02),
                        (0.15, 0.06, 0.025),
                        (0.98, 0.06, 0.025),
                        (1, 0.03, 0.03),
                        (1.25, 0.03, 0.03),
                    ],
                    (0, 0, 0.29),
                ),
                stone,
            )
            prop.add_part("guard", make_box((0.34, 0.06, 0.07), (0, 0.99, 0.29)), stone)
            prop.add_part("brow", make_sphere((0.04, 0.14, 0.19), (0, 1.8, -0.03)), stone)
        elif style == "angel":
            prop.add_part(
                "wing",
                make_extrusion(
                    [(0.05, 1.35), (0.35, 1.85), (0.75, 2), (0.72, 1.4), (0.4, 0.75)],
                    0.08,
                    (0, 0, -0.14),
                    smooth=True,
                ).mirror_pair(),
                stone,
            )
        else:
            prop.add_part(
                "brow",
                make_loft(
                    [
                        (0.05, 0.37, 0.2, -0.14),
                        (1.4, 0.28, 0.15, -0.06),
                        (1.7, 0.18, 0.16, -0.05),
                        (1.92, 0.04, 0.05, -0.06),
                    ]
                ),
                stone,
            )
    prop.transform_parts(lambda shape: shape.scale(build, 1, build).move(y=height - 0.04))
    section: Section = (
        "square"
        if prop.choose_style(square="on a square pedestal|on a plinth", round="on a round pedestal")
        == "square"
        else "round"
    )
    profile = [
        (1.2 * half, 0),
        (1.2 * half, 0.1),
        (half, 0.13),
        (half, height - 0.11),
        (1.15 * half, height - 0.08),
        (1.15 * half, height),
    ]
    prop.add_part(
        "pedestal",
        make_lathe(profile, section=section),
        prop.choose_material("a pedestal|a base", "stone", "granite", stone),
    )


@register_category(
    "pyramid|ancient pyramid|pyramid tomb|pyramid temple",
    "body tier*7 capstone entrance door stairs*4 shrine",
    conditions="mossy dirty",
)
def build_pyramid(prop: Prop) -> None:
    style = prop.choose_style(
        smooth="Egyptian|smooth-sided|desert",
        stepped="stepped|=step pyramid|=ziggurat",
        temple="Mayan|Aztec|with stairs|with a shrine on top",
    )
    stone = prop.choose_main_material("sandstone", "stone" if style == "temple" else "sandstone")
    radius = prop.sample_uniform(14, 22)
    height = radius * prop.sample_uniform(0.8, 1.75)
    if style == "smooth":
        prop.add_part(
            "body",
            make_cylinder(radius, height, end_radius=0.15 * radius, section="square"),
            stone,
            "bricks",
        )
        prop.add_part(
            "capstone",
            make_cylinder(
                0.19 * radius, 0.2 * height, (0, 0.98 * height, 0), end_radius=0.1, section="square"
            ),
            prop.choose_material("a capstone|a tip", "gold", stone),
        )
    else:
        count = prop.sample_count("tiers|levels", [4, 5, 6], rare=[3, 7])
        step = 0.8 * height / count
        for index, half in enumerate(np.linspace(radius, 0.3 * radius, count)):
            prop.add_part(
                "tier",
                make_cylinder(
                    half, step + 0.4, (0, index * step, 0), end_radius=half - 0.8, section="square"
                ),
                stone,
            )
    if style == "temple":
        outline = [(1.3 * radius, 0), (0.42 * radius, 0.8 * height + 0.9)]
        stations = [(y, 2.5, (z - 0.15 * radius) / 2, (z + 0.15 * radius) / 2) for z, y in outline]
        prop.add_part(
            "stairs", make_loft(stations, section="square").repeat_radially(4), stone, "ribs"
        )
        prop.add_part(
            "shrine",
            make_lathe(
                [(3, 0), (3, 4), (3.6, 4), (3.2, 5.2)], (0, 0.8 * height, 0), section="square"
            ),
            stone,
        )
        prop.add_part("door", make_box((2, 3, 1), base=(0, 0.8 * height, 3)), "ebony")
    elif prop.sample_option("an entrance|a doorway", 0.6):
        prop.add_part("entrance", make_box((5.5, 5, 7), base=(0, 0, radius - 2.5)), stone)
        prop.add_part("door", make_box((2.8, 3.6, 0.9), base=(0, 0, radius + 1)), "ebony")


@register_category(
    "skyscraper|high-rise|office building|tower block|office tower|city "
    "building|apartment building",
    "body*3 windows*3 floor*14 column*12 roof antenna entrance",
    weight=2,
)
def build_skyscraper(prop: Prop) -> None:
    frame = prop.choose_main_material(
        "concrete", "white", "sandstone", "steel", "charcoal", "brick"
    )
    glass = prop.choose_material(
        "windows|glass", "sky blue glass", "azure glass", "navy glass", "teal glass"
    )
    style = prop.choose_style(
        block="rectangular|with a flat roof",
        stepped="art deco|stepped|tiered",
        round="round|cylindrical",
        tapered="tapered|futuristic",
    )
    half, height = prop.sample_uniform(8, 17), prop.sample_uniform(55, 110)
    section: Section = "round" if style == "round" else "square"
    top = {"stepped": 0.5, "tapered": prop.sample_uniform(0.3, 0.65)}.get(style, 1.0)
    if style == "stepped":
        for scale, level in (1, 0.45), (0.75, 0.75), (0.5, 1):
            prop.add_part(
                "windows",
                make_cylinder(scale * half, level * height - 1, section="square"),
                glass,
                "ribs",
            )
            prop.add_part(
                "floor",
                make_cylinder(scale * half + 1, 2.5, (0, level * height - 2, 0), section="square"),
                frame,
            )
            prop.add_part(
                "column",
                make_box(
                    (0.4 * half * scale, level * height - 1, 0.4 * half * scale),
                    base=(0.88 * half * scale, 0, 0.88 * half * scale),
                ).mirror_corners(),
                frame,
            )
    else:
        prop.add_part(
            "windows",
            make_cylinder(half, height, end_radius=top * half, section=section),
            glass,
            "planks",
        )
        for fraction in np.linspace(0.1, 0.99, 12):
            prop.add_part(
                "floor",
                make_cylinder(
                    half * (1 + (top - 1) * fraction) + 0.9,
                    0.025 * height,
                    (0, fraction * height, 0),
                    section=section,
                ),
                frame,
            )
        if style != "round":
            prop.add_part(
                "column",
                make_rod(
                    (half, 0, half), (top * half, height, top * half), 1.3, section="square"
                ).mirror_corners(),
                frame,
            )
    podium = prop.sample_option("a podium|a wide base", 0.35)
    base_radius = 1.6 * half if podium else half + 1.8
    prop.add_part(
        "body",
        make_cylinder(base_radius, (0.16 if podium else 0.07) * height, section=section),
        frame,
    )
    prop.add_part(
        "entrance", make_box((7, 0.05 * height, 3), base=(0, 0, base_radius - 0.6)), glass
    )
    prop.add_part(
        "roof", make_cylinder(0.55 * top * half, 5, (0, height - 1, 0), section=section), frame
    )
    if style == "block":
        aspect = prop.sample_uniform(1, 1.5)
        prop.transform_parts(lambda shape: shape.scale(x=aspect, z=1 / aspect))
    if prop.sample_option("an antenna|a spire"):
        prop.add_part(
            "antenna", make_cylinder(1.3, 0.2 * height, (0, height + 2, 0), end_radius=0.4), "steel"
        )
