"""Bookcases, wall shelves and coat racks."""

from gimdiff_train.procedural.families.interior_parts import (
    WOODS,
    add_books,
    add_tripod,
    build_block,
    build_foot,
    build_shell,
)
from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category


@register_category(
    "bookcase|bookshelf|bookshelves|shelving unit|book shelf|library shelf",
    "body|side*4 top base shelf*7 book*20",
    conditions="dirty",
    weight=3,
)
def build_bookcase(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint")
    count = prop.sample_count("shelves", [2, 3, 4, 4, 5, 6], rare=[2, 3, 4, 5, 6, 7])
    width, depth, step = (
        prop.sample_uniform(0.55, 1.6),
        prop.sample_uniform(0.26, 0.44),
        prop.sample_uniform(0.32, 0.4),
    )
    height = count * step + 0.1
    style = prop.choose_style(
        plain="simple|with a back panel",
        cornice="with a cornice|antique|classic",
        open="open-backed|with open sides|industrial",
    )
    if style == "open":
        prop.add_part(
            "side",
            build_block(
                0.05, 0, height - 0.03, 0.05, width / 2 - 0.02, depth / 2 - 0.02
            ).mirror_corners(),
            main,
        )
        prop.add_part(
            "top",
            make_box((width + 0.05, 0.05, depth + 0.05), (0, height - 0.03, 0), axis="x"),
            main,
        )
    else:
        prop.add_part("body", build_shell((width, height, depth), (0, 0, 0), 0.045), main)
    if style == "cornice":
        prop.add_part(
            "top",
            make_box((width + 0.04, 0.1, depth + 0.04), base=(0, height - 0.03, 0), taper=1.12),
            main,
        )
        prop.add_part("base", build_block(width + 0.06, 0, 0.06, depth + 0.06), main)
    shelves = prop.choose_material("shelves", main)
    prop.add_part(
        "shelf",
        make_box((width - 0.04, 0.04, depth - 0.04), (0, 0.08, 0), axis="x").repeat_in_row(
            count, y=step
        ),
        shelves,
    )
    if not prop.sample_flag("empty|without books|with no books", 0.22):
        prop.record_fact("with books|full of books|filled with books")
        book_count = min(20 // count, 6)
        for index in range(count):
            side = (-1) ** index
            add_books(
                prop,
                book_count,
                (side * (0.05 - width / 2), 0.085 + index * step, 0.01),
                side * min(0.115 * width, 0.13),
                (0.78 * step, 0.72 * depth),
                3 * index,
            )


@register_category(
    "wall shelf|shelf|floating shelf|hanging shelf|wall shelves|ledge",
    "shelf*4 bracket*8 frame book*5 jar*2 lid*2",
    stands=False,
    conditions="dirty",
)
def build_wall_shelf(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint")
    style = prop.choose_style(
        bracket="with brackets|on brackets",
        rails="on rails|with uprights",
        box="boxed|with a frame",
    )
    count = 1 if style == "bracket" else prop.sample_count("shelves|tiers", [2, 3], rare=[1, 4])
    x, z = prop.sample_uniform(0.3, 0.5), prop.sample_uniform(0.09, 0.13)
    prop.add_part(
        "shelf",
        make_box((2 * x, 0.035, 2 * z), (0, 0.16, 0), axis="x").repeat_in_row(count, y=0.28),
        main,
    )
    brackets = prop.choose_material("brackets|supports", "iron", main)
    if style == "box":
        prop.add_part(
            "frame",
            build_shell((2 * x + 0.03, 0.28 * count + 0.04, 2 * z + 0.03), (0, 0.125, 0), 0.028),
            main,
        )
    else:
        bracket = make_extrusion(
            [(-z, 0), (0.03 - z, 0), (0.8 * z, 0.13), (0.8 * z, 0.16), (-z, 0.16)],
            0.035,
            (0.7 * x, 0, 0),
            axis="x",
        )
        prop.add_part("bracket", bracket.mirror_pair(), brackets)
        if style == "rails":
            prop.add_part(
                "bracket",
                build_block(0.045, 0, 0.28 * count, 0.04, 0.7 * x, -z).mirror_pair(),
                brackets,
            )
    if prop.sample_option("books", 0.6):
        add_books(prop, 5, (0.04 - x, 0.168, 0), 0.1 * x + 0.01, (0.21, 1.5 * z), 0)
    if prop.sample_option("jars|pots", 0.45):
        y = 0.168 + 0.28 * (count - 1)
        prop.add_part(
            "jar",
            make_lathe(
                [(0.04, 0), (0.05, 0.02), (0.05, 0.1), (0.03, 0.13)], (x - 0.09, y, 0)
            ).repeat_in_row(2, x=-0.12),
            prop.choose_material("jars|pots", "clay", "any ceramic"),
        )
        prop.add_part(
            "lid",
            make_cylinder(0.04, 0.03, (x - 0.09, y + 0.12, 0)).repeat_in_row(2, x=-0.12),
            "walnut",
        )
    bottom = 0.125 if style == "box" else 0
    prop.transform_parts(lambda shape: shape.move(y=-bottom))


@register_category(
    "coat rack|coat stand|hat stand|hat rack|hall tree|coat tree",
    "pole base|leg*4 hook*8 knob*8 finial hat coat",
    conditions="dirty",
)
def build_coat_rack(prop: Prop) -> None:
    main, height = prop.choose_main_material(*WOODS, "iron"), prop.sample_uniform(1.35, 1.95)
    prop.add_part("pole", make_cylinder(0.03, height - 0.05, (0, 0.05, 0)), main)
    prop.add_part("finial", make_sphere(0.048, (0, height, 0)), main)
    style = prop.choose_style(
        disc="with a round base",
        tripod="with a tripod base|with three legs",
        curved="bentwood|with curved feet",
    )
    if style == "disc":
        prop.add_part("base", build_foot(prop.sample_uniform(0.17, 0.3), 0.12, 0.03), main)
    elif style == "tripod":
        add_tripod(
            prop, prop.sample_uniform(0.26, 0.42), prop.sample_uniform(0.35, 0.85), 0.026, main
        )
    else:
        prop.add_part(
            "leg",
            make_tube(
                [(0, 0.45, 0.02), (0, 0.25, 0.08), (0, 0.14, 0.24), (0, 0.01, 0.3)],
                0.024,
                normal="x",
            ).repeat_radially(4),
            main,
        )
    count, reach = (
        prop.sample_count("hooks|pegs", [4, 6], rare=[3, 5, 8]),
        prop.sample_uniform(0.15, 0.33),
    )
    hooks = prop.choose_material("hooks|pegs", main, "brass")
    path = [(0, 0, 0), (0, -0.03 if style == "curved" else 0.08, 0.6 * reach), (0, 0.16, reach)]
    hook, knob = make_tube(path, 0.018, normal="x"), make_sphere(0.03, path[-1])
    for index in range(count):
        y, angle = height - 0.25 - 0.25 * (index % 2) * (count > 5), 360 * index / count
        prop.add_part("hook", hook.rotate(y=angle).move(y=y), hooks)
        prop.add_part("knob", knob.rotate(y=angle).move(y=y), hooks)
    if prop.sample_option("a hat", 0.25):
        prop.add_part(
            "hat",
            make_lathe(
                [(0.17, 0), (0.17, 0.025), (0.1, 0.03), (0.085, 0.14)], (0, height - 0.02, 0)
            ),
            prop.choose_material("a hat", "black fabric", "leather"),
        )
    if prop.sample_option("a coat|a jacket", 0.25):
        stations = [(-1.0, 0.22, 0.08), (-0.5, 0.19, 0.08), (-0.15, 0.2, 0.07), (0, 0.04, 0.03)]
        prop.add_part(
            "coat",
            make_loft(stations, (0, height - 0.1, reach), smooth=True),
            prop.choose_material("a coat|a jacket", "any fabric"),
        )
