"""Stumps, logs and bamboo, modelled at unit size and then scaled."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.organic import GOLDEN_ANGLE, build_leaf
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_cylinder,
    make_dome,
    make_lathe,
    make_loft,
    make_rod,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category


def add_mushrooms(prop: Prop, *bases: tuple[float, float, float], size: float) -> None:
    cap = prop.choose_material("mushrooms", "red", "tan")
    for index, (x, y, z) in enumerate(bases):
        radius = size * (1 - 0.3 * index)
        prop.add_part("stem", make_cylinder(0.35 * radius, 1.5 * radius, (x, y, z)), "cream")
        prop.add_part("mushroom", make_dome(radius, 0.75 * radius, (x, y + 1.3 * radius, z)), cap)


@register_category(
    "tree stump|stump|cut tree|chopped tree|tree trunk",
    "trunk top ring heart root*6 splinter*5 mushroom*2 stem*2 axe_head axe_handle",
    conditions="mossy snowy",
    weight=2,
)
def build_tree_stump(prop: Prop) -> None:
    bark = prop.choose_main_material("bark", "bark", "chocolate bark", labels="bark")
    style = prop.choose_style(
        low="flat|sawn", high="sawn|upright", broken="broken|splintered|jagged"
    )
    height, radius = (
        prop.sample_uniform(0.28, 0.48) + prop.sample_uniform(0.2, 0.7) * (style != "low"),
        prop.sample_uniform(0.3, 0.38),
    )
    prop.add_part(
        "trunk",
        make_lathe(
            [(1.25 * radius, 0), (1.06 * radius, 0.35 * height), (radius, height)], smooth=True
        ),
        bark,
    )
    wood = prop.choose_material("a top", "tan", "beige")
    prop.add_part("top", make_cylinder(0.86 * radius, 0.05, (0, height - 0.03, 0)), wood)
    if style == "broken":
        for index, rise in enumerate((0.38, 0.2, 0.3, 0.14, 0.22)):
            splinter = make_loft(
                [
                    (height - 0.1, 0.22 * radius, 0.55 * radius),
                    (height + 0.02, 0.22 * radius, 0.5 * radius),
                    (height + rise, 0.02, 0.02),
                ],
                (0.76 * radius, 0, 0),
            )
            prop.add_part("splinter", splinter.rotate(y=90 + 62 * index), bark)
    else:
        prop.add_part(
            "ring", make_arc(0.55 * radius, 0.016, (0, height + 0.02, 0), normal="y"), "wood"
        )
        prop.add_part("heart", make_cylinder(0.2 * radius, 0.04, (0, height - 0.005, 0)), "wood")
    if count := prop.sample_count("roots", [4, 5, 6], rare=[0, 3]):
        root = make_tube(
            [
                (0.6 * radius, 0.22, 0),
                (1.25 * radius, 0.08, 0),
                (prop.sample_uniform(1.7, 2.1) * radius, 0.01, 0),
            ],
            [0.13, 0.1, 0.04],
        )
        prop.add_part("root", root.flatten_below().repeat_radially(count), bark)
    if prop.sample_option("mushrooms|fungi", 0.18):
        add_mushrooms(prop, (0.2, 0, 1.4 * radius), (-0.12, 0, 1.45 * radius), size=0.13)
    if style != "broken" and prop.sample_option("an axe|a hatchet", 0.12):
        head = make_loft(
            [
                (height - 0.04, 0.12, 0.012),
                (height + 0.12, 0.075, 0.03),
                (height + 0.24, 0.07, 0.04),
            ],
            section="square",
        )
        prop.add_part("axe_head", head, "steel")
        prop.add_part(
            "axe_handle", make_rod((-0.1, height + 0.15, 0), (0.62, height + 0.4, 0), 0.028), "wood"
        )
    scale_and_ground(prop, prop.sample_uniform(0.7, 1))


@register_category(
    "log|wood log|timber log|tree log|lumber",
    "log*10 core*10 branch*2 mushroom*2 stem*2",
    conditions="mossy snowy",
    stretch=False,
    weight=2,
)
def build_log(prop: Prop) -> None:
    bark = prop.choose_main_material("bark", "bark", "chocolate bark", labels="bark")
    style = prop.choose_style(
        {"hollow": "hollow|=hollow log"},
        long="fallen|long|=fallen tree",
        short="short|chopped|thick",
        pile="a pile of {}s|a stack of {}s|=woodpile|=firewood|=log pile",
    )
    wood, radius = (
        prop.choose_material("ends", "tan", "beige"),
        prop.sample_uniform(0.075, 0.16) * (1 if style in ("long", "pile") else 2.2),
    )
    if style == "hollow":
        prop.add_part(
            "log",
            make_lathe(
                [(radius, -0.5), (radius, 0.5), (0.72 * radius, 0.5), (0.65 * radius, -0.3)],
                (0, 0.91 * radius, 0),
                axis="x",
            ).flatten_below(),
            bark,
        )
        prop.add_part(
            "core",
            make_arc(
                0.84 * radius, 0.13 * radius, (0.495, 0.91 * radius, 0), normal="x"
            ).flatten_below(),
            wood,
        )
    else:
        count = prop.sample_count("logs", [3, 6, 6], rare=[2, 5, 10, 9]) if style == "pile" else 1
        rows = {
            1: (1,),
            2: (2,),
            3: (2, 1),
            5: (3, 2),
            6: (3, 2, 1),
            9: (4, 3, 2),
            10: (4, 3, 2, 1),
        }[count]
        log, core = (
            make_cylinder(radius, 1, (-0.5, 0, 0), axis="x"),
            make_cylinder(0.8 * radius, 1.03, (-0.515, 0, 0), axis="x"),
        )
        for level, row in enumerate(rows):
            for index in range(row):
                offset = (
                    0.035 * (-1) ** (index + level),
                    radius * (0.9 + 1.6 * level),
                    1.88 * radius * (index - (row - 1) / 2),
                )
                prop.add_part("log", log.move(*offset).flatten_below(), bark)
                prop.add_part("core", core.move(*offset), wood)
    if style != "pile":
        if prop.sample_option("a branch|a branch stub", 0.55):
            prop.add_part(
                "branch",
                make_rod(
                    (0.1, 1.55 * radius, 0), (0.24, 2 * radius + 0.13, -0.05), 0.05, end_scale=0.75
                ),
                bark,
            )
        if prop.sample_option("mushrooms|fungi", 0.15):
            add_mushrooms(prop, (-0.25, 1.75 * radius, 0), (-0.1, 1.75 * radius, 0.03), size=0.075)
    scale_and_ground(prop, {"long": 2.4, "short": 0.7, "pile": 1.2, "hollow": 1.6}[style])


@register_category(
    "bamboo|bamboo plant|bamboo stalks|bamboo grove|bamboo shoots", "stalk*6 leaf*24 mound"
)
def build_bamboo(prop: Prop) -> None:
    green = prop.choose_main_material(
        "lime plastic", "lime plastic", "green plastic", "khaki plastic", labels="stalks"
    )
    count, radius = (
        prop.sample_count("stalks|stems|canes", [3, 4, 5], rare=[1, 2, 6]),
        prop.sample_uniform(0.022, 0.032),
    )
    style = prop.choose_style(
        upright="straight|upright", fan="spreading|leaning", cut="cut|trimmed"
    )
    leaves, length = prop.choose_material("leaves", "foliage"), prop.sample_uniform(0.16, 0.3)
    spacing, fan_angle = prop.sample_uniform(0.08, 0.3), prop.sample_uniform(7, 17)
    prop.add_part("mound", make_dome(spacing + 0.08, 0.045), "soil")
    profile = [
        (radius * r, (node + y) / 5)
        for node in range(5)
        for r, y in ((1, 0.04), (0.92, 0.88), (1.35, 0.97))
    ]
    stalk, leaf = make_lathe(profile), build_leaf(length, 0.032, 35, 0.35, thickness=0.04)
    sprays = [
        (leaf.rotate(y=angle), y) for angle, y in ((30, 0.97), (170, 0.97), (-40, 0.78), (70, 0.58))
    ]
    for index in range(count):
        height = (1 - 0.09 * index) * (0.65 if style == "cut" else 1)
        shapes = [stalk.scale(y=height)]
        shapes += [shape.move(y=y * height) for shape, y in sprays[2 * (style == "cut") :]]
        lean, x = (fan_angle if style == "fan" else 1) * (index > 0), spacing * (index > 0)
        shapes = [
            shape.rotate(z=-lean).move(x, 0.008).rotate(y=GOLDEN_ANGLE * index + 65)
            for shape in shapes
        ]
        prop.add_part("stalk", shapes[0], green)
        prop.add_part("leaf", shapes[1:], leaves)
    scale_and_ground(prop, prop.sample_uniform(2.2, 3))
