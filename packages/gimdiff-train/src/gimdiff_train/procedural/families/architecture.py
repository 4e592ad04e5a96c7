"""Walls, fences, pillars and stairs."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape

WOODS = ("wood", "oak", "walnut", "pine", "driftwood")


@register_category(
    "wall|wall segment|wall section|wall piece|boundary wall",
    "body*4 coping pier*2 merlon*5 block*20 base",
    conditions="mossy snowy dirty",
    weight=2,
)
def build_wall(prop: Prop) -> None:
    style = prop.choose_style(
        {"ruin": "ruined|broken|crumbling|collapsed", "corner": "=corner wall|L-shaped"},
        plain="straight|with coping",
        piers="=garden wall|with pillars",
        castle="=castle wall|=rampart|with battlements|crenellated",
        blocks="=dry stone wall|made of large blocks|low",
    )
    stone = prop.choose_main_material(
        *(
            ("stone", "granite", "sandstone")
            if style in ("blocks", "ruin")
            else ("masonry", "brick", "masonry")
        )
    )
    width, height, depth = (
        prop.sample_uniform(2.5, 5.2),
        prop.sample_uniform(1.2, 3),
        prop.sample_uniform(0.3, 0.75),
    )
    if style in ("blocks", "ruin"):
        step, rise = width / 4.5, 0.2 * height
        for level, count in enumerate([4, 4, 4] if style == "blocks" else [4, 3, 2, 2, 1]):
            block = make_box(
                (1.06 * step, 1.15 * rise, depth),
                base=((level % 2 / 2 - 1.75) * step, level * rise, 0),
                bevel=True,
            )
            prop.add_part("block", block.repeat_in_row(count, x=step), stone)
            if style == "blocks" or level % 2:
                prop.add_part(
                    "block",
                    make_box(
                        (0.56 * step, 1.15 * rise, depth),
                        base=((-2 if level % 2 else 2) * step, level * rise, 0),
                        bevel=True,
                    ),
                    stone,
                )
        return
    if style == "castle":
        height, depth = 1.4 * height, 1.8 * depth
        prop.add_part(
            "merlon",
            make_box((width / 7, 0.6, depth), base=(-3 * width / 7, height, 0)).repeat_in_row(
                4, x=2 * width / 7
            ),
            stone,
        )
    segments = make_box((width / 3 + 0.01, height, depth), base=(-width / 3, 0, 0)).repeat_in_row(
        3, x=width / 3
    )
    prop.add_part("body", segments, stone)
    trim = prop.choose_material("coping|trim", "stone", "concrete")
    if style == "corner":
        prop.add_part(
            "body",
            make_box((depth, height, 0.7 * width), base=((depth - width) / 2, 0, 0.35 * width)),
            stone,
        )
        return
    prop.add_part(
        "coping", make_box((width + 0.12, 0.16, depth + 0.14), (0, height, 0), axis="x"), trim
    )
    prop.add_part(
        "base", make_box((width + 0.12, 0.25, depth + 0.14), base=(0, 0, 0), axis="x"), trim
    )
    if style == "piers":
        radius = depth / 2 + 0.14
        prop.add_part(
            "pier",
            make_lathe(
                [
                    (radius, 0),
                    (radius, height + 0.25),
                    (radius + 0.07, height + 0.25),
                    (radius + 0.07, height + 0.37),
                    (0.03, height + 0.6),
                ],
                (width / 2, 0, 0),
                section="square",
            ).mirror_pair(),
            stone,
        )


@register_category(
    "fence|fence section|fencing|fence panel|railing|garden fence",
    "post*3 rail*4 picket|stake|bar|board*12 brace*2",
    conditions="mossy dirty snowy rusty",
    weight=3,
)
def build_fence(prop: Prop) -> None:
    style = prop.choose_style(
        {"palisade": "=palisade|=stockade|made of sharpened logs"},
        picket="=picket fence|=picket fence|with pointed pickets",
        ranch="=ranch fence|=farm fence|rustic|post and rail",
        iron="with spikes|=cemetery fence|with bars",
        board="=privacy fence|made of planks",
        cross="with cross braces|=paddock fence",
    )
    main = prop.choose_main_material(
        *{"iron": ("iron", "black metal"), "picket": ("white", "white wood", "wood")}.get(
            style, WOODS
        )
    )
    half, height = (
        prop.sample_uniform(0.7, 1.7),
        prop.sample_uniform(0.75, 1.45) * (1.5 if style in ("iron", "board", "palisade") else 1),
    )
    post_radius = prop.sample_uniform(0.055, 0.12)
    post = make_lathe(
        [(post_radius, 0), (post_radius, height), (0.02, height + 0.07)],
        (half, 0, 0),
        section="square",
    )
    prop.add_part("post", post.mirror_pair(), prop.choose_material("posts", main))
    count = prop.sample_count("rails", [2, 3], rare=[4]) if style == "ranch" else 2
    prop.add_part(
        "rail",
        make_box(
            (2 * half, 0.05 if style == "iron" else 0.11, 0.06), (0, 0.27 * height, 0), axis="x"
        ).repeat_in_row(count, y=0.52 * height / (count - 1)),
        main,
    )
    if style == "cross":
        prop.add_part(
            "brace",
            make_rod(
                (-half, 0.27 * height, 0.03),
                (half, 0.79 * height, 0.03),
                (0.025, 0.045),
                section="square",
            ).mirror_pair(),
            main,
        )
    elif style != "ranch":
        name = {"iron": "bar", "palisade": "stake"}.get(style, style)
        count = prop.sample_count(f"{name}s", [7, 8, 9], rare=[5, 6, 10, 12])
        step = (2 * half - 2 * post_radius) / count
        shape = {
            "picket": make_loft(
                [
                    (0.06, 0.3 * step, 0.018),
                    (0.9 * height, 0.3 * step, 0.018),
                    (1.03 * height, 0.01, 0.018),
                ],
                section="square",
            ),
            "board": make_box((0.9 * step, height - 0.08, 0.04), base=(0, 0.04, 0)),
            "iron": make_lathe(
                [(0.02, 0.08), (0.02, height - 0.15), (0.05, height - 0.12), (0.005, height + 0.04)]
            ),
            "palisade": make_lathe(
                [(0.52 * step, 0), (0.52 * step, height), (0.01, height + 0.35)]
            ),
        }[style]
        prop.add_part(
            name, shape.move(-step * (count - 1) / 2, 0, 0.03).repeat_in_row(count, x=step), main
        )


@register_category(
    "pillar|column|support column|temple column|support pillar",
    "plinth base shaft capital abacus volute*2 fragment*2 band*2 pedestal",
    conditions="mossy dirty snowy",
    weight=2,
)
def build_pillar(prop: Prop) -> None:
    stone = prop.choose_main_material("marble", "stone", "sandstone", "marble")
    style = prop.choose_style(
        doric="Greek|Doric|fluted|Roman",
        ionic="Ionic|with scrolls|classical",
        square="square",
        round="round|smooth|with bands",
        lotus="Egyptian|with a flared capital",
    )
    radius, height = prop.sample_uniform(0.19, 0.48), prop.sample_uniform(2.2, 4.2)
    section: Section = "square" if style == "square" else "round"
    shaft: Section = "fluted" if style in ("doric", "ionic") else section
    trim = prop.choose_material("a base and capital|trim", stone)
    plinth_width = radius * prop.sample_uniform(2.9, 3.6)
    prop.add_part("plinth", make_box((plinth_width, 0.2, plinth_width), base=(0, 0, 0)), trim)
    prop.add_part(
        "base",
        make_lathe(
            [
                (1.3 * radius, 0.15),
                (1.35 * radius, 0.28),
                (1.12 * radius, 0.36),
                (1.1 * radius, 0.45),
            ],
            section=section,
        ),
        trim,
    )
    if prop.sample_flag("broken|ruined|crumbling|collapsed|shattered", 0.22):
        points = make_cylinder(radius, 0.5 * height, section=shaft).points
        points[..., 1] *= (
            1
            + 0.07 * (points[..., 0] - points[..., 2]) / radius
            + 0.05 * np.sin(9 * points[..., 0] / radius)
        )
        prop.add_part("shaft", Shape(points).move(y=0.1), stone)
        prop.add_part(
            "fragment",
            make_cylinder(
                0.9 * radius,
                0.3 * height,
                (2.2 * radius, 0.9 * radius, -0.15 * height),
                axis="z",
                section=shaft,
            ),
            stone,
        )
        return
    prop.add_part(
        "shaft",
        make_cylinder(radius, height - 0.1, (0, 0.1, 0), end_radius=0.85 * radius, section=shaft),
        stone,
    )
    rise, flare = (0.25 * height, 2.1) if style == "lotus" else (0.3, prop.sample_uniform(1.2, 1.6))
    prop.add_part(
        "capital",
        make_lathe(
            [
                (radius, -rise),
                (1.05 * radius, -0.5 * rise),
                (flare * radius, -0.05),
                (flare * radius, 0.03),
            ],
            (0, height, 0),
            section=section,
        ),
        trim,
    )
    prop.add_part(
        "abacus",
        make_box(
            (2.15 * min(flare, 1.6) * radius, 0.16, 2.15 * min(flare, 1.6) * radius),
            base=(0, height, 0),
        ),
        trim,
    )
    if style == "ionic":
        prop.add_part(
            "volute",
            make_cylinder(
                0.55 * radius,
                2.5 * radius,
                (1.25 * radius, height - 0.4 * radius, -1.25 * radius),
                axis="z",
            ).mirror_pair(),
            trim,
        )
    if style in ("round", "lotus"):
        prop.add_part(
            "band",
            make_cylinder(radius + 0.03, 0.12, (0, 0.35 * height, 0)).repeat_in_row(
                2, y=0.3 * height
            ),
            trim,
        )
    if prop.sample_option("a pedestal|a tall base", 0.4):
        half, top = plinth_width / 2 + 0.05, 0.25 * height
        prop.transform_parts(lambda shape: shape.move(y=top - 0.05))
        profile = [(1.15 * half, 0), (1.15 * half, 0.15), (half, 0.2), (half, top)]
        prop.add_part("pedestal", make_lathe(profile, section="square"), trim)


@register_category(
    "stairs|staircase|stairway|flight of stairs|steps|stair",
    "step*12 stringer*2 handrail*2 post*4 column",
    conditions="mossy dirty snowy",
    weight=2,
)
def build_stairs(prop: Prop) -> None:
    style = prop.choose_style(
        solid="solid|straight",
        open="with open treads|with open risers",
        spiral="spiral|=spiral staircase|winding",
        round="rounded|circular",
    )
    main = prop.choose_main_material(
        *(
            (*WOODS[:3], "iron")
            if style in ("open", "spiral")
            else ("stone", "concrete", "marble", "sandstone")
        )
    )
    count = prop.sample_count(
        "steps",
        {"spiral": [10, 12], "round": [3, 4]}.get(style, [5, 6, 7, 8]),
        rare=[8, 9] if style == "spiral" else [3, 4, 10],
    )
    half, rise, run = (
        prop.sample_uniform(0.5, 0.9),
        prop.sample_uniform(0.18, 0.23),
        prop.sample_uniform(0.25, 0.32),
    )
    for index in range(count):
        y, remaining = (index + 1) * rise, (count - index) * run
        if style == "solid":
            step = make_box((2 * half, rise + 0.03, remaining), base=(0, y - rise, remaining / 2))
        elif style == "open":
            step = make_box((2 * half, 0.06, run + 0.03), (0, y, remaining - run / 2), axis="x")
        elif style == "round":
            step = make_cylinder(0.5 * half + remaining, rise + 0.03, (0, y - rise, 0))
        else:
            step = make_extrusion(
                [(-0.06, 0), (0.06, 0), (0.3, half + 0.3), (-0.3, half + 0.3)],
                0.08,
                (0, y, 0),
                axis="y",
            ).rotate(y=30 * index)
        prop.add_part("step", step, main)
    top, length = count * rise, count * run
    if style == "round":
        return
    rails = prop.choose_material("a handrail|railings", main, "iron")
    if style == "spiral":
        prop.add_part(
            "column", make_lathe([(0.5, 0), (0.5, 0.06), (0.09, 0.06), (0.09, top + 0.9)]), rails
        )
        angles = np.radians(30) * np.linspace(0, count - 1, 15)
        path = np.stack(
            [
                (half + 0.2) * np.sin(angles),
                np.linspace(rise, top, 15) + 0.8,
                (half + 0.2) * np.cos(angles),
            ],
            1,
        )
        prop.add_part("handrail", make_tube(path, 0.035, normal="y"), rails)
        prop.add_part(
            "post",
            [
                make_cylinder(0.03, 0.8, (0, (index + 1) * rise, half + 0.2)).rotate(y=30 * index)
                for index in (0, count // 3, 2 * count // 3, count - 1)
            ],
            rails,
        )
        return
    if style == "open":
        prop.add_part(
            "stringer",
            make_loft(
                [(0, 0.04, 0.2, length), (top + 0.05, 0.04, 0.2, 0.05)],
                (half, 0, 0),
                section="square",
            ).mirror_pair(),
            main,
        )
    railed = prop.sample_option("a handrail|railings|banisters", 0.45)
    if railed or style == "open":
        prop.add_part(
            "post",
            make_box((0.09, top + 0.85 * railed, 0.09), base=(half, 0, 0.1)).mirror_pair(),
            rails,
        )
    if railed:
        prop.add_part(
            "post",
            make_box((0.09, rise + 0.85, 0.09), base=(half, 0, length - 0.1)).mirror_pair(),
            rails,
        )
        prop.add_part(
            "handrail",
            make_rod(
                (half, rise + 0.78, length - 0.1), (half, top + 0.78, 0.1), 0.04
            ).mirror_pair(),
            rails,
        )
