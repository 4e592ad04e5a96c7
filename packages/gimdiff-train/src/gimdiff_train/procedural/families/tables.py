"""Tables, desks and nightstands."""

from gimdiff_train.procedural.families.interior_parts import (
    BOOK_COLOURS,
    HARDWARE,
    WOODS,
    add_drawers,
    build_baluster,
    build_block,
    build_panel,
    build_shell,
    build_turning,
    compute_centres,
)
from gimdiff_train.procedural.families.seating import build_leg
from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_lathe,
    make_rod,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section


def _sample_table_finishes(prop: Prop, tops: tuple[str, ...] = ()) -> tuple[Finish, Finish]:
    """Return (top, legs), of which one is the main finish. `tops` are other natural choices."""
    natural = (*WOODS, "white paint")
    if prop.rng.random() < 0.55:
        top = prop.choose_main_material(*natural, labels="a top|a tabletop")
        return top, prop.choose_material("legs", top)
    legs = prop.choose_main_material(*natural, labels="legs")
    return prop.choose_material("a top|a tabletop", legs, *tops), legs


def _add_table_legs(
    prop: Prop, style: str, x: float, z: float, height: float, finish: Finish
) -> None:
    """Support a top whose half extents are `x` and `z`."""
    radius = prop.sample_uniform(0.028, 0.05)
    x, z = x - 0.09, z - 0.08
    if style == "legs":
        leg, count = (
            build_leg(prop, height, radius),
            prop.sample_count("legs", [4], rare=[4, 4, 3, 6]),
        )
        shapes = leg.move(x, 0, z).mirror_corners()
        if count == 3:
            shapes[2:] = [leg.move(z=-z)]
        prop.add_part(
            "leg", shapes + (leg.move(z=z).mirror_pair("z") if count == 6 else []), finish
        )
        prop.add_part("apron", build_block(2 * x, height - 0.11, height, 2 * z), finish)
    elif style == "splayed":
        prop.add_part(
            "leg",
            make_rod(
                (x, 0, z), (0.8 * x, height, 0.72 * z), 0.6 * radius, end_scale=1.6
            ).mirror_corners(),
            finish,
        )
    elif style == "slab":
        prop.add_part(
            "leg", build_block(2.4 * radius, 0, height, 2 * z, 0.9 * x).mirror_pair(), finish
        )
    elif style == "cross":
        leg = make_rod(
            (0.85 * x, 0.01, z), (0.85 * x, height - 0.025, -0.9 * z), radius, section="square"
        )
        prop.add_part("leg", leg.mirror_corners(), finish)
        prop.add_part(
            "stretcher",
            make_box((1.7 * x + 0.18, 0.06, 0.06), (0, height / 2, 0), axis="x"),
            finish,
        )
    else:
        prop.add_part(
            "leg", build_block(0.08, 0.04, height, 0.7 * z, 0.75 * x).mirror_pair(), finish
        )
        prop.add_part(
            "foot",
            make_box((0.12, 0.08, 2 * z), base=(0.75 * x, 0, 0), taper=0.8).mirror_pair(),
            finish,
        )
        prop.add_part(
            "stretcher",
            make_box((1.5 * x + 0.22, 0.1, 0.05), (0, 0.4 * height, 0), axis="x"),
            finish,
        )


@register_category(
    "table|dining table|kitchen table|dinner table|tavern table",
    "top leg*6 apron|stretcher foot*2 cloth",
    conditions="dirty mossy",
    weight=3,
)
def build_table(prop: Prop) -> None:
    top, legs = _sample_table_finishes(prop)
    z, height = prop.sample_uniform(0.33, 0.62), prop.sample_uniform(0.66, 0.82)
    shape = prop.choose_style(
        {"long": "long|=banquet table"},
        oval="oval|with an oval top",
        plain="rectangular",
        wide="rectangular",
        square="square|with a square top",
    )
    x = z * {"long": 3, "oval": 1.8, "plain": 1.45, "wide": 2.2, "square": 1}[shape]
    thickness = prop.sample_uniform(0.045, 0.09)
    if shape == "oval":
        prop.add_part(
            "top", make_cylinder(1.3, thickness, (0, height - 0.03, 0)).scale(x, 1, z), top
        )
    else:
        prop.add_part(
            "top", make_box((2 * x, thickness, 2 * z), base=(0, height - 0.03, 0), axis="x"), top
        )
    style = prop.choose_style(
        legs="classic",
        plain="simple",
        splayed="modern|with splayed legs|mid-century",
        slab="modern|with slab legs",
        cross="with crossed legs|rustic|with X legs",
        trestle="trestle|medieval|farmhouse",
    )
    _add_table_legs(
        prop,
        style.replace("plain", "legs"),
        x,
        z,
        height,
        legs,
    )
    if shape != "oval" and prop.sample_option("a tablecloth|a cloth", 0.15):
        cloth = build_block(1.5 * x, height - 0.16, height + thickness - 0.01, 2 * z + 0.05)
        prop.add_part(
            "cloth",
            cloth,
            prop.choose_material("a tablecloth|a cloth", "white fabric", "red fabric"),
        )


@register_category(
    "round table|circular table|round dining table|cafe table|bistro table",
    "top leg*6 column base apron foot*4",
    conditions="dirty mossy",
    weight=1.5,
)
def build_round_table(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint", "iron")
    radius, height = prop.sample_uniform(0.35, 0.68), prop.sample_uniform(0.68, 0.76)
    prop.add_part(
        "top",
        make_cylinder(radius, prop.sample_uniform(0.045, 0.08), (0, height - 0.02, 0)),
        prop.choose_material("a top|a tabletop", main, main, "marble"),
    )
    style = prop.choose_style(
        pedestal="pedestal|on a pedestal|with a central column",
        tulip="tulip|modern|with a flared base",
        legs="classic|with an apron",
        splayed="with splayed legs|Scandinavian",
    )
    if style == "tulip":
        prop.add_part(
            "base",
            build_turning((6, 1.6, 0.8, 1, 3), (0, 0.12, 0.45, 0.8, 1), 0.11 * radius, 0, height),
            main,
        )
    elif style == "pedestal":
        prop.add_part("column", build_baluster(0.07, 0.14, height), main)
        path = [
            (0, 0.24, 0.03),
            (0, 0.18, 0.35 * radius),
            (0, 0.05, 0.55 * radius),
            (0, 0.03, 0.72 * radius),
        ]
        prop.add_part(
            "foot",
            make_tube(path, 0.034, normal="x").repeat_radially(prop.sample_count("feet", [3, 4])),
            main,
        )
    else:
        count = prop.sample_count("legs", [3, 4], rare=[3, 5, 6])
        leg = (
            build_leg(prop, height, 0.04).move(z=0.74 * radius)
            if style == "legs"
            else make_rod((0, 0, 0.85 * radius), (0, height, 0.5 * radius), 0.02, end_scale=1.7)
        )
        prop.add_part("leg", leg.repeat_radially(count), prop.choose_material("legs", main))
        prop.add_part(
            "apron",
            make_cylinder((0.8 if style == "legs" else 0.55) * radius, 0.09, (0, height - 0.09, 0)),
            main,
        )


@register_category(
    "coffee table|cocktail table|living room table|lounge table",
    "top leg*6 apron|stretcher foot*2 shelf book*2",
    conditions="dirty",
    weight=1.5,
)
def build_coffee_table(prop: Prop) -> None:
    surface, legs = _sample_table_finishes(prop, ("glass", "marble"))
    x, z, height = (
        prop.sample_uniform(0.42, 0.62),
        prop.sample_uniform(0.27, 0.36),
        prop.sample_uniform(0.33, 0.44),
    )
    shape = prop.choose_style(
        plain="rectangular", oval="oval|with an oval top", rounded="with rounded corners"
    )
    sections: dict[str, Section] = {"plain": "square", "oval": "round", "rounded": "rounded"}
    top = make_cylinder(
        1.22 if shape == "oval" else 1, 0.05, (0, height - 0.02, 0), section=sections[shape]
    )
    prop.add_part(
        "top",
        top.scale(x, 1, z),
        surface,
    )
    style = prop.choose_style(
        legs="classic",
        splayed="mid-century|with splayed legs",
        slab="modern|with slab legs",
        cross="with crossed legs",
    )
    _add_table_legs(prop, style, x, z, height, legs)
    if style in ("legs", "slab") and prop.sample_option("a shelf|a lower shelf"):
        prop.add_part("shelf", build_block(1.9 * (x - 0.09), 0.1, 0.13, 2 * z - 0.19), legs)
    if prop.sample_option("books|magazines", 0.15):
        for index in range(2):
            book = build_block(0.26, 0.02, 0.065, 0.19).rotate(y=20 * index)
            prop.add_part("book", book.move(0.12, height + 0.035 * index), BOOK_COLOURS[index])


@register_category(
    "desk|writing desk|office desk|computer desk|study desk|work desk",
    "top leg*6 apron|stretcher body*2 drawer*8 handle*8 hutch shelf",
    conditions="dirty",
    weight=2,
)
def build_desk(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint")
    x, z = prop.sample_uniform(0.5, 1.0), prop.sample_uniform(0.25, 0.45)
    prop.add_part(
        "top",
        make_box((2 * x, 0.05, 2 * z), (0, 0.75, 0), axis="x"),
        prop.choose_material("a top|a desktop", main),
    )
    style = prop.choose_style(
        single="with drawers on one side|with drawers",
        double="executive|pedestal|with drawers on both sides",
        writing="slim|on legs|with drawers",
    )
    finishes = [prop.choose_material("drawers", main), prop.choose_material("handles", *HARDWARE)]
    if style == "writing":
        count = prop.sample_count("drawers", [1, 2, 3])
        prop.add_part("body", build_block(2 * x - 0.08, 0.57, 0.74, 2 * z - 0.08), main)
        prop.add_part(
            "leg",
            build_leg(prop, 0.6, 0.033).move(x - 0.09, 0, z - 0.09).mirror_corners(),
            prop.choose_material("legs", main),
        )
        for centre in compute_centres(0.08 - x, x - 0.08, count):
            add_drawers(
                prop, 1, (2 * x - 0.16) / count - 0.04, (0.58, 0.72), centre, z - 0.04, finishes
            )
    else:
        sides = (1, -1) if style == "double" else (1,)
        count = (
            prop.sample_count("drawers", [4, 6], rare=[2, 8]) // 2
            if style == "double"
            else prop.sample_count("drawers", [2, 3], rare=[1, 4])
        )
        for side in sides:
            prop.add_part("body", build_block(0.38, 0, 0.74, 2 * z - 0.08, side * (x - 0.22)), main)
            add_drawers(prop, count, 0.32, (0.05, 0.71), side * (x - 0.22), z - 0.04, finishes)
        prop.add_part("apron", build_block(2 * x - 0.14, 0.35, 0.74, 0.03, 0, 0.08 - z), main)
        if style == "single":
            prop.add_part(
                "leg",
                build_block(0.055, 0, 0.74, 0.055, 0.07 - x, z - 0.08).mirror_pair("z"),
                prop.choose_material("legs", main),
            )
    if prop.sample_option("a hutch|shelves|a bookshelf", 0.3):
        prop.add_part(
            "hutch", build_shell((2 * x - 0.06, 0.55, 0.24), (0, 0.75, 0.14 - z), 0.04), main
        )
        prop.add_part("shelf", build_block(2 * x - 0.1, 1.02, 1.05, 0.2, 0, 0.14 - z), main)


@register_category(
    "workbench|work bench|crafting table|workshop table|carpenter's bench|work table",
    "top leg*4 shelf body drawer*4 handle*4 board tool*6 vice*3",
    conditions="dirty rusty",
)
def build_workbench(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS[:4], "steel")
    x, z, size = (
        prop.sample_uniform(0.55, 1.25),
        prop.sample_uniform(0.26, 0.48),
        prop.sample_uniform(0.08, 0.13),
    )
    prop.add_part("top", make_box((2 * x, size, 2 * z), base=(0, 0.9 - size, 0), axis="x"), main)
    frame = prop.choose_material("legs|a frame", main, main, "iron", "blue metal")
    prop.add_part(
        "leg", build_block(size, 0, 0.85, size, x - 0.14, z - 0.08).mirror_corners(), frame
    )
    if (
        prop.choose_style(shelf="with a shelf|with a lower shelf", drawers="with drawers")
        == "shelf"
    ):
        prop.add_part(
            "shelf",
            make_box((2 * x - 0.26, 0.05, 2 * z - 0.14), (0, 0.22, 0), axis="x"),
            main,
            "planks",
        )
    else:
        prop.add_part("body", build_block(x - 0.1, 0.12, 0.85, 2 * z - 0.14, x / 2 - 0.1), frame)
        finishes = [
            prop.choose_material("drawers", frame, "red metal"),
            prop.choose_material("handles", "steel"),
        ]
        add_drawers(
            prop,
            prop.sample_count("drawers", [2, 3], rare=[1, 4]),
            x - 0.28,
            (0.15, 0.76),
            x / 2 - 0.13,
            z - 0.07,
            finishes,
        )
    if prop.sample_option("a pegboard|tools|a tool rack", 0.55):
        prop.add_part(
            "board",
            build_block(2 * x - 0.06, 0.86, 1.55, 0.05, 0, 0.05 - z),
            prop.choose_material("a pegboard", "pine", main),
            "dots",
        )
        for index, centre in enumerate((-0.5 * x, 0, 0.5 * x)):
            prop.add_part(
                "tool",
                build_panel(0.04, 0.34, (centre, 1.22, 0.09 - z), 0.025),
                ("walnut", "red", "yellow")[index],
            )
            prop.add_part(
                "tool",
                build_panel(
                    (0.2, 0.1, 0.06)[index], (0.07, 0.1, 0.2)[index], (centre, 1.38, 0.09 - z), 0.04
                ),
                "iron",
            )
    if prop.sample_option("a vice|a vise", 0.7):
        jaws = build_block(0.2, 0.88, 1.04, 0.07, 0.3 - x, z - 0.13).repeat_in_row(2, z=0.12)
        prop.add_part(
            "vice",
            [*jaws, make_cylinder(0.025, 0.34, (0.3 - x, 0.95, z - 0.2), axis="z")],
            prop.choose_material("a vice|a vise", "iron", "blue metal"),
        )


@register_category(
    "picnic table|picnic bench|park table|camp table|outdoor table",
    "top*4 seat*4 leg*4 stretcher*2 batten*2 pole umbrella",
    conditions="dirty mossy snowy",
)
def build_picnic_table(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "green paint", "red paint")
    frame, seats = (
        prop.choose_material("legs|a frame", main, main, "iron"),
        prop.choose_material("benches|seats", main),
    )
    style, x = (
        prop.choose_style(
            straight="A-frame|classic", cross="with crossed legs", round="round|circular"
        ),
        prop.sample_uniform(0.55, 1.45),
    )
    if style == "round":
        prop.add_part("top", make_cylinder(0.58, 0.06, (0, 0.71, 0)), main)
        prop.add_part(
            "seat",
            make_box((0.4 + 0.5 * x, 0.06, 0.28), (0, 0.44, 0.82), axis="x").repeat_radially(4),
            seats,
        )
        path = [(0, 0.72, 0.2), (0, 0.04, 0.45), (0, 0.04, 0.82), (0, 0.43, 0.82)]
        prop.add_part(
            "leg",
            make_tube(path, 0.04, normal="x", smooth=False, section="square").repeat_radially(4),
            frame,
        )
    else:
        prop.add_part(
            "top",
            make_box((2 * x, 0.06, 0.18), (0, 0.74, -0.3), axis="x").repeat_in_row(4, z=0.2),
            main,
        )
        prop.add_part(
            "seat", make_box((2 * x, 0.06, 0.28), (0, 0.45, 0.66), axis="x").mirror_pair("z"), seats
        )
        leg = make_rod(
            (0.7 * x, 0.01, 0.6),
            (0.7 * x, 0.7, 0.2 if style == "straight" else -0.25),
            (0.03, 0.05),
            section="square",
        )
        prop.add_part("leg", leg.mirror_corners(), frame)
        beam = make_tube(
            [(0.7 * x, 0.39, 0.76), (0.7 * x, 0.39, -0.76)], 0.045, normal="x", section="square"
        )
        prop.add_part("stretcher", beam.mirror_pair(), frame)
        prop.add_part("batten", build_block(0.09, 0.65, 0.73, 0.74, 0.7 * x).mirror_pair(), frame)
    if prop.sample_option("an umbrella|a parasol", 0.3):
        prop.add_part("pole", make_cylinder(0.03, 2.2), "steel")
        prop.add_part(
            "umbrella",
            make_lathe([(1, 1.8), (1, 1.86), (0.04, 2.2)], section="octagon"),
            prop.choose_material("an umbrella|a parasol", "any fabric"),
            "stripes",
        )


@register_category(
    "nightstand|bedside table|night stand|bedside cabinet|side table|end table",
    "body top leg*4 drawer*4 handle*4 shelf",
)
def build_nightstand(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint", "any paint")
    width, depth, height = (
        prop.sample_uniform(0.32, 0.68),
        prop.sample_uniform(0.3, 0.48),
        prop.sample_uniform(0.44, 0.76),
    )
    style = prop.choose_style(
        chest="with short legs",
        tall="with long legs|with a lower shelf",
        niche="with an open shelf|with a cubby",
    )
    floor = {"chest": 0.07, "tall": 0.64 * height, "niche": 0.24 * height}[style]
    prop.add_part(
        "leg",
        build_leg(prop, floor + 0.02, 0.024)
        .move(width / 2 - 0.04, 0, depth / 2 - 0.04)
        .mirror_corners(),
        prop.choose_material("legs", main),
    )
    prop.add_part(
        "top",
        build_block(width + 0.05, height - 0.01, height + 0.03, depth + 0.05),
        prop.choose_material("a top", main),
    )
    bottom = 0.6 * height if style == "niche" else floor
    prop.add_part("body", build_block(width, bottom, height, depth), main)
    if style == "niche":
        prop.add_part(
            "shelf", build_shell((width, bottom - floor + 0.02, depth), (0, floor, 0), 0.03), main
        )
    elif style == "tall":
        prop.add_part("shelf", build_block(width - 0.06, 0.1, 0.125, depth - 0.06), main)
    count = (
        prop.sample_count("drawers", [2, 3], rare=[1, 4])
        if style == "chest"
        else prop.sample_count("drawers", [1], rare=[1, 2])
    )
    add_drawers(
        prop,
        count,
        width - 0.06,
        (bottom + 0.015, height - 0.02),
        0,
        depth / 2,
        [prop.choose_material("drawers", main), prop.choose_material("handles", *HARDWARE)],
    )
