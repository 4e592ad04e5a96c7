"""Boats and ships. They are built along +Z, and rotated to point along +X."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_extrusion,
    make_loft,
    make_rod,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape, Vector

WOODS = ("wood", "oak", "walnut")


def build_hull(
    length: float, beam: float, depth: float, stern: float, floor: float, sheer: float
) -> Shape:
    """An open hull along +Z, with half extents `length` and `beam`.

    `stern` is the transom's relative width, `floor` the deck's relative height and `sheer` the
    relative rise of the ends.
    """
    wall = 0.14
    rings = [
        (0, 0.4, 0.76),
        (0.35, 0.8, 0.88),
        (0.85, 0.97, 0.97),
        (0.87, 1.04, 1),
        (1, 1.04, 1),
        (1, 1 - wall, 0.95),
        (floor, 0.7, 0.85),
    ]
    points = make_loft([(y * depth, x * beam, z * length) for y, x, z in rings]).points
    sine = np.sin(np.arange(points.shape[1]) * 2 * np.pi / points.shape[1])
    half_widths = points[:, :1, 0]
    widths = np.where(sine > 0, 1 - np.abs(sine) ** 2.2, 1 - (1 - stern) * np.abs(sine) ** 2.2)
    points[..., 0] = half_widths * np.sign(points[..., 0].round(9)) * widths
    points[..., 1] *= 1 + sheer * (points[..., 2] / length) ** 2
    return Shape(points)


def build_sail(width: float, height: float, top: Vector) -> Shape:
    """A square sail that hangs from `top`, and bulges towards +Z."""
    stations = [
        (-height, width / 2, 0.03 * width, 0.03 * width),
        (-height / 2, 0.52 * width, 0.03 * width, 0.17 * width),
        (0, 0.45 * width, 0.03 * width, 0.02 * width),
    ]
    return make_loft(stations, top, smooth=True, section="square")


@register_category(
    "boat|small boat|watercraft|skiff|vessel",
    "hull seat*3 oar*2 mast sail*2 cabin window roof motor funnel",
    conditions="dirty mossy",
    stretch=False,
    weight=3,
)
def build_boat(prop: Prop) -> None:
    style = prop.choose_style(
        rowing="=rowing boat|=rowboat|=row boat|=dinghy",
        canoe="=canoe",
        sail="=sailboat|=sailing boat|=yacht|with a sail",
        motor="=speedboat|=motorboat",
        fishing="=fishing boat|=tugboat|with a cabin",
    )
    hull = prop.choose_main_material(
        *(("white", "red", "blue") if style in ("motor", "fishing") else (*WOODS, "any wood")),
        labels="a hull",
    )
    length, beam, depth = (
        prop.sample_uniform(1.4, 2.5),
        prop.sample_uniform(0.58, 0.9) * (0.6 if style == "canoe" else 1),
        prop.sample_uniform(0.42, 0.68) * (0.75 if style == "canoe" else 1),
    )
    prop.add_part(
        "hull",
        build_hull(
            length,
            beam,
            depth,
            0.0 if style == "canoe" else 0.65,
            0.75 if style in ("motor", "fishing") else 0.3,
            0.6 if style == "canoe" else 0.25,
        ),
        hull,
    )
    if style in ("rowing", "canoe", "sail"):
        count, seats = (
            prop.sample_count("seats|benches", [2, 3], rare=[1]),
            prop.choose_material("seats", "pine", "wood"),
        )
        for z in np.linspace(-0.85, 0.75, count + 2)[1:-1]:
            prop.add_part(
                "seat",
                make_box(
                    (1.75 * beam * (1 - max(z, -z * (style == "canoe"), 0) ** 2), 0.06, 0.28),
                    (0, 0.78 * depth, z * length),
                    axis="x",
                ),
                seats,
            )
    if style in ("rowing", "canoe") and prop.sample_option("oars|paddles", 0.65):
        oar = make_loft(
            [(-0.6, 0.03, 0.03), (0.6, 0.03, 0.03), (0.7, 0.09, 0.025), (1.1, 0.1, 0.025)], axis="x"
        )
        prop.add_part(
            "oar",
            oar.rotate(z=-12).rotate(y=40).move(0.95 * beam, depth + 0.01, 0).mirror_pair(),
            prop.choose_material("oars|paddles", "pine"),
        )
    elif style == "sail":
        top, z, cloth = (
            prop.sample_uniform(1.7, 2.7) * length,
            0.2 * length,
            prop.choose_material("sails|a sail", "white fabric", "cream fabric"),
        )
        prop.add_part("mast", make_cylinder(0.055, top, (0, 0.1, z)), "wood")
        prop.add_part(
            "sail",
            [
                make_extrusion(
                    [(z, depth + 0.35), (z, top), (-0.85 * length, depth + 0.4)], 0.06, axis="x"
                ),
                make_extrusion(
                    [(z + 0.25, depth + 0.35), (z, 0.85 * top), (0.97 * length, 1.2 * depth)],
                    0.06,
                    axis="x",
                ),
            ],
            cloth,
        )
    elif style == "motor":
        prop.add_part(
            "window",
            make_loft(
                [
                    (0.7 * depth, 0.75 * beam, 0.35, 0.2 * length),
                    (depth + 0.35, 0.65 * beam, 0.04, 0),
                ],
                section="rounded",
            ),
            "glass",
        )
        prop.add_part(
            "seat",
            make_box(
                (0.4, 0.45, 0.3), (0.35 * beam, depth, -0.35 * length), bevel=True
            ).mirror_pair(),
            prop.choose_material("seats", "leather", "cream"),
        )
        prop.add_part(
            "motor", make_box((0.32, 0.7, 0.36), (0, depth, -length), bevel=True), "black"
        )
    elif style == "fishing":
        prop.add_part(
            "cabin",
            make_box((1.1 * beam, 1, 0.6 * length), base=(0, 0.65 * depth, -0.05)),
            prop.choose_material("a cabin", "white"),
        )
        prop.add_part(
            "window",
            make_box((1.1 * beam + 0.08, 0.28, 0.4 * length), (0, depth + 0.5, 0.1 * length)),
            "navy glass",
        )
        prop.add_part(
            "roof",
            make_box((1.1 * beam + 0.2, 0.09, 0.6 * length + 0.2), (0, 0.65 * depth + 1, -0.05)),
            hull,
        )
        prop.add_part("funnel", make_cylinder(0.13, 0.5, (0, 0.65 * depth + 1, -0.3)), "black")
        prop.transform_parts(lambda shape: shape.scale(2, 2, 2))
    prop.transform_parts(lambda shape: shape.rotate(y=90))


@register_category(
    "ship|seagoing ship|large vessel|ocean ship",
    "hull cabin*2 window mast*4 sail*8 yard*8 bowsprit flag figurehead shield|container|funnel*8",
    conditions="dirty mossy",
    stretch=False,
    weight=3,
)
def build_ship(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "cargo": "=cargo ship|=container ship|=freighter",
            "liner": "=ocean liner|=cruise ship|=steamship",
        },
        galleon="=galleon|=sailing ship|=tall ship",
        pirate="=pirate ship",
        viking="=viking ship|=longship|=drakkar",
    )
    modern = style in ("cargo", "liner")
    hull = prop.choose_main_material(
        *(("navy", "black", "red") if modern else WOODS), labels="a hull"
    )
    length, beam, depth = (
        prop.sample_uniform(8.5, 14),
        prop.sample_uniform(2.4, 3.9),
        prop.sample_uniform(2.4, 4.2) * (0.6 if style == "viking" else 1),
    )
    prop.add_part(
        "hull",
        build_hull(
            length, beam, depth, 0.0 if style == "viking" else 0.7, 0.82, 0.12 if modern else 0.45
        ),
        hull,
        None if modern else "boards",
    )
    if modern:
        z, span = (
            (-0.65 * length, 0.3 * length) if style == "cargo" else (-0.1 * length, 1.15 * length)
        )
        rise = 4 if style == "cargo" else 2.6
        prop.add_part(
            "cabin", make_box((1.3 * beam, rise, span), base=(0, 0.8 * depth, z)), "white"
        )
        prop.add_part(
            "window",
            make_box((1.3 * beam + 0.3, 0.5, span + 0.3), (0, 0.8 * depth + rise - 0.8, z)),
            "navy glass",
        )
        if style == "cargo":
            for index in range(8):
                prop.add_part(
                    "container",
                    make_box(
                        (0.58 * beam, 2.2, 0.22 * length),
                        base=(
                            (index % 2 - 0.5) * 0.62 * beam,
                            0.8 * depth,
                            (index // 2 * 0.24 - 0.3) * length,
                        ),
                    ),
                    ["red", "blue", "yellow", "green", "orange"][index % 5],
                )
        else:
            count = prop.sample_count("funnels|chimneys", [2, 3], rare=[1, 4])
            prop.add_part(
                "funnel",
                make_cylinder(
                    0.8, 2.5, (0, 0.8 * depth + rise - 0.2, z - 1.3 * (count - 1))
                ).repeat_in_row(count, z=2.6),
                prop.choose_material("funnels", "red", "amber"),
            )
        prop.transform_parts(lambda shape: shape.scale(4, 4, 4).rotate(y=90))
        return
    cloth = prop.choose_material(
        "sails",
        *{"pirate": ("black fabric", "cream fabric"), "viking": ("red fabric", "cream fabric")}.get(
            style, ("white fabric", "cream fabric")
        ),
    )
    count, height = (
        prop.sample_count(
            "masts",
            [1] if style == "viking" else [2, 3],
            rare=[1, 2] if style == "viking" else [1, 4],
        ),
        prop.sample_uniform(9, 17),
    )
    for index, z in enumerate(np.linspace(-0.85, 0.95, count + 2)[1:-1] * length):
        top = depth + height * (1 if index == count // 2 else 0.85) * (
            0.8 if style == "viking" else 1
        )
        prop.add_part("mast", make_cylinder(0.26, top, (0, 1, z), end_radius=0.16), "walnut")
        for width, drop, y in (
            [(2.8, 0.65, 0.95)] if style == "viking" else [(2.3, 0.36, 0.58), (1.7, 0.28, 0.92)]
        ):
            level = depth + y * (top - depth)
            prop.add_part(
                "sail", build_sail(width * beam, drop * (top - depth), (0, level, z + 0.15)), cloth
            )
            prop.add_part(
                "yard",
                make_cylinder(0.16, width * beam, (-width * beam / 2, level, z + 0.15), axis="x"),
                "walnut",
            )
        if index == count // 2:
            prop.add_part(
                "flag",
                make_extrusion([(0, -0.45), (-2, 0), (0, 0.45)], 0.2, (0, top + 0.55, z), axis="x"),
                "black" if style == "pirate" else "red",
            )
    if style == "viking":
        prow = [
            (0, depth, 0.88 * length),
            (0, 1.9 * depth, 1.03 * length),
            (0, 2.9 * depth, length),
            (0, 2.9 * depth, 1.15 * length),
        ]
        prop.add_part("figurehead", make_tube(prow, [0.5, 0.35, 0.45, 0.2], normal="x"), hull)
        prop.add_part("bowsprit", make_tube(prow[:3], [0.5, 0.15], normal="x").mirror("z"), hull)
        for index, t in enumerate([-0.36, -0.12, 0.12, 0.36]):
            prop.add_part(
                "shield",
                make_cylinder(
                    0.7, 0.5, (beam * (1 - t * t) - 0.15, depth, t * length), axis="x"
                ).mirror_pair(),
                "red" if index % 2 else "yellow",
            )
    else:
        prop.add_part(
            "cabin",
            make_box((1.55 * beam, 2.7, 0.42 * length), base=(0, 0.85 * depth, -0.72 * length)),
            hull,
            "boards",
        )
        prop.add_part(
            "window",
            make_box(
                (1.55 * beam + 0.3, 0.6, 0.25 * length), (0, 0.85 * depth + 1.9, -0.72 * length)
            ),
            "glow",
        )
        prop.add_part(
            "bowsprit",
            make_rod(
                (0, 1.15 * depth, 0.8 * length), (0, 1.9 * depth, 1.3 * length), 0.25, end_scale=0.6
            ),
            "walnut",
        )
    prop.transform_parts(lambda shape: shape.rotate(y=90))
