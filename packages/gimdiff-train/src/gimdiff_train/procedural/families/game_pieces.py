"""Balls, dice and chess pieces."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground, vary_proportion
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category


@register_category(
    "ball|sports ball|toy ball|play ball",
    "ball patch*12 seam*4",
    stretch=False,
    stands=False,
    weight=1.5,
)
def build_ball(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "bowling": "=bowling ball",
            "tennis": "=tennis ball",
            "baseball": "=baseball",
            "rugby": "=rugby ball|=american football",
            "pool": "=billiard ball|=pool ball|=eight ball",
        },
        soccer="=soccer ball|=football",
        basket="=basketball",
        beach="=beach ball|striped",
        plain="plain|smooth|=sphere",
    )
    natural = {
        "soccer": "white",
        "basket": "orange rubber",
        "tennis": "lime fabric",
        "baseball": "white leather",
        "rugby": "leather",
        "pool": "black ceramic",
        "bowling": "navy marble",
    }
    main = prop.choose_main_material(natural.get(style, "any plastic"))
    prop.add_part(
        "ball",
        make_lathe(
            [(0.03, -1.5), (0.65, -0.9), (0.92, 0), (0.65, 0.9), (0.03, 1.5)], axis="x", smooth=True
        )
        if style == "rugby"
        else make_sphere(1),
        main,
    )
    if style == "soccer":
        patch = make_lathe(
            [(0.34, 0.85), (0.34, 0.96), (0.18, 1.005), (0.02, 1.02)], section="hexagon"
        )
        upper = [patch, *patch.rotate(z=63.4).repeat_radially(5)]
        prop.add_part(
            "patch",
            upper + [each.rotate(z=180) for each in upper],
            prop.choose_material("patches", "black"),
        )
    elif style == "basket":
        prop.add_part(
            "seam",
            [
                make_arc(0.99, 0.036, normal="y"),
                make_arc(0.99, 0.036, normal="x"),
                *make_arc(0.73, 0.036, (0.68, 0, 0), normal="x").mirror_pair(),
            ],
            "black",
        )
    elif style in ("tennis", "baseball"):
        prop.add_part(
            "seam",
            make_arc(0.8, 0.04, (0.59, 0, 0), normal="x").rotate(z=15).mirror_pair(),
            "white" if style == "tennis" else "red",
        )
    elif style == "beach":
        for angle, colour in (0, "white"), (60, "yellow"), (120, "white"):
            prop.add_part("patch", make_sphere((1.03, 1.02, 0.72)).rotate(y=angle), colour)
    elif style == "rugby":
        prop.add_part(
            "patch", make_box((0.06, 0.12, 0.3), (-0.3, 0.88, 0)).repeat_in_row(4, x=0.2), "white"
        )
        prop.add_part(
            "seam", make_arc(0.64, 0.05, (0.9, 0, 0), normal="x", flatten=2).mirror_pair(), "white"
        )
    elif style == "pool":
        prop.add_part(
            "patch",
            make_lathe([(0.45, 0.8), (0.45, 0.915), (0.25, 0.99), (0.02, 1.025)], axis="z").rotate(
                x=-20
            ),
            "white",
        )
    elif style == "bowling":
        prop.add_part(
            "patch",
            [
                make_cylinder(0.11, 0.12, (0, 0, 0.9), axis="z").rotate(x=x, y=y)
                for x, y in ((-45, 5), (-45, 35), (-15, 20))
            ],
            "black",
        )
    scale_and_ground(
        prop, {"tennis": 0.034, "baseball": 0.037, "pool": 0.029, "beach": 0.2}.get(style, 0.115)
    )


@register_category("dice|die|game die|gaming dice", "body pip*21", stretch=False)
def build_dice(prop: Prop) -> None:
    main = prop.choose_main_material("white plastic", "white plastic", "red plastic", "bone")
    style = prop.choose_style(
        sharp="casino|sharp-edged|six-sided",
        rounded="rounded|with rounded corners|=d6",
        chamfered="chamfered|with bevelled edges",
    )
    body = {
        "sharp": make_box((1, 1, 1)),
        "rounded": make_box((1, 1, 1), bevel=True),
        "chamfered": make_loft(
            [(-0.5, 0.42, 0.42), (-0.42, 0.5, 0.5), (0.42, 0.5, 0.5), (0.5, 0.42, 0.42)],
            section="square",
        ),
    }[style]
    prop.add_part("body", body, main)
    pips, radius = (
        prop.choose_material("pips|dots|spots", "black"),
        prop.sample_uniform(0.075, 0.095),
    )
    faces = [(0, 0), (90, 0), (90, 90), (90, 270), (90, 180), (180, 0)]
    offset = prop.rng.choice([0, 2, 4])
    for index, (x, y) in enumerate(faces):
        value = [(1, 2, 3, 4, 5, 6), (), (5, 3, 6, 1, 4, 2), (), (6, 5, 4, 3, 2, 1)][offset][index]
        positions = [(0, 0)] * (value % 2) + [(1, 1), (-1, -1), (1, -1), (-1, 1), (1, 0), (-1, 0)][
            : value // 2 * 2
        ]
        prop.add_part(
            "pip",
            [
                make_cylinder(radius, 0.06, (0.23 * u, 0.453, 0.23 * v)).rotate(x=x, y=y)
                for u, v in positions
            ],
            pips,
        )
    scale_and_ground(prop, 0.02)


@register_category(
    "chess piece|chessman|chess figure|chess set piece",
    "base body head finial cross*2 merlon|point*6 ear*2 mane",
    weight=1.5,
)
def build_chess_piece(prop: Prop) -> None:
    main = prop.choose_main_material("ivory ceramic", "black ceramic", "pine", "walnut", "marble")
    style = prop.choose_style(
        **{
            name: f"=chess {name}|={name} chess piece"
            + (f"|={name}" if name in ("pawn", "rook") else "")
            for name in ("pawn", "rook", "knight", "bishop", "queen", "king")
        }
    )
    radius, y = (
        prop.sample_uniform(0.19, 0.33),
        {"pawn": 0.48, "rook": 0.58, "bishop": 0.62}.get(style, 0.78),
    )
    if style != "knight":
        y *= prop.sample_uniform(0.8, 1.25)
    prop.add_part(
        "base",
        make_lathe(
            [
                (radius, 0),
                (radius, 0.06),
                (0.85 * radius, 0.08),
                (0.9 * radius, 0.12),
                (0.65 * radius, 0.17),
            ]
        ),
        prop.choose_material("a base", main),
    )
    if style == "knight":
        prop.add_part(
            "body",
            make_tube(
                [(0, 0.14, 0), (0.02, 0.3, 0), (-0.05, 0.52, 0), (-0.02, 0.72, 0)],
                [0.16, 0.16, 0.125, 0.1],
                flatten=0.7,
            ),
            main,
        )
        prop.add_part(
            "head",
            make_tube(
                [(-0.09, 0.7, 0), (0.06, 0.68, 0), (0.25, 0.55, 0)],
                [0.08, 0.11, 0.06],
                flatten=0.75,
                section="rounded",
            ),
            main,
        )
        prop.add_part(
            "ear",
            make_cylinder(0.04, 0.13, (-0.03, 0.75, 0.04), end_radius=0.005).mirror_pair("z"),
            main,
        )
        prop.add_part(
            "mane",
            make_tube(
                [(-0.12, 0.22, 0), (-0.17, 0.5, 0), (-0.14, 0.7, 0), (-0.06, 0.78, 0)],
                0.055,
                flatten=0.5,
            ),
            main,
            "ribs",
        )
    else:
        neck = 0.13 if style == "rook" else 0.07
        prop.add_part(
            "body",
            make_lathe(
                [
                    (0.65 * radius, 0.15),
                    (neck + 0.03, 0.15 + 0.3 * (y - 0.15)),
                    (neck, y - 0.07),
                    (neck + 0.075, y - 0.045),
                    (neck + 0.075, y - 0.02),
                    (neck, y + 0.01),
                ]
            ),
            main,
        )
        if style == "pawn":
            prop.add_part("head", make_sphere(0.135, (0, y + 0.11, 0)), main)
        elif style == "rook":
            prop.add_part("head", make_cylinder(0.18, 0.13, (0, y - 0.01, 0)), main)
            prop.add_part(
                "merlon", make_box((0.06, 0.1, 0.1), (0.145, y + 0.15, 0)).repeat_radially(6), main
            )
        elif style == "bishop":
            prop.add_part(
                "head",
                make_lathe(
                    [(0.06, y), (0.125, y + 0.1), (0.085, y + 0.21), (0.015, y + 0.3)], smooth=True
                ),
                main,
            )
            prop.add_part("finial", make_sphere(0.035, (0, y + 0.31, 0)), main)
        else:
            prop.add_part("head", make_lathe([(0.07, y), (0.14, y + 0.17), (0.02, y + 0.22)]), main)
            if style == "king":
                prop.add_part(
                    "cross",
                    [
                        make_box((0.05, 0.22, 0.045), (0, y + 0.3, 0)),
                        make_box((0.17, 0.05, 0.045), (0, y + 0.32, 0)),
                    ],
                    main,
                )
            else:
                prop.add_part(
                    "point",
                    make_rod(
                        (0.1, y + 0.12, 0), (0.16, y + 0.25, 0), 0.04, end_scale=0.3
                    ).repeat_radially(6),
                    main,
                )
                prop.add_part("finial", make_sphere(0.045, (0, y + 0.25, 0)), main)
    vary_proportion(prop, "xz", 0.88, 1.25)
    scale_and_ground(prop, 0.085)
