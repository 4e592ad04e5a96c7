"""Globes, hourglasses, trophies, teddy bears and cameras."""

from functools import cache

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    WOODS,
    add_tripod,
    build_baluster,
    build_block,
    build_foot,
    build_pad,
    build_panel,
    build_turning,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape

# The longitude and latitude in degrees, and the two relative radii, of each land mass.
CONTINENTS = (
    (-60, 42, 0.5, 0.36),
    (-35, -18, 0.28, 0.48),
    (45, 2, 0.36, 0.52),
    (65, 50, 0.5, 0.26),
    (125, 40, 0.55, 0.4),
    (160, -28, 0.32, 0.24),
    (0, 86, 0.3, 0.3),
)


@cache
def _build_continents() -> tuple[Shape, ...]:
    """Project each of `CONTINENTS` onto the unit sphere."""
    shapes = []
    for longitude, latitude, width, height in CONTINENTS:
        points = make_sphere((1.15 * width, 1.15 * height, 0.05), axis="z").points
        angles = np.arctan2(points[..., 1], points[..., 0])
        points[..., :2] *= (1 + 0.18 * np.sin(3 * angles + longitude))[..., None]
        directions = points * (1, 1, 0) + (0, 0, 1)
        points = (
            directions
            / np.linalg.norm(directions, axis=-1, keepdims=True)
            * (1.01 + points[..., 2:])
        )
        shapes.append(Shape(points).rotate(x=-latitude, y=longitude))
    return tuple(shapes)


@register_category(
    "globe|world globe|earth globe|terrestrial globe|desk globe",
    "sphere continent*7 meridian axle base stem ring leg*4",
    stretch=False,
    conditions="dirty",
)
def build_globe(prop: Prop) -> None:
    is_antique = prop.sample_flag("antique|vintage|old", 0.25)
    main = prop.choose_main_material("tan paper" if is_antique else "water", labels="oceans|seas")
    land, stand = (
        prop.choose_material("continents|land", "brown" if is_antique else "green"),
        prop.choose_material("a stand|a base", "brass", "walnut", "black plastic", "silver"),
    )
    style = prop.choose_style(
        desk="on a stand|with a half meridian",
        ring="with a full ring|on a pedestal",
        floor="=floor globe|on legs|with a horizon ring",
    )
    prop.add_part("sphere", make_sphere(1), main)
    prop.add_part("continent", _build_continents(), land)
    metal = prop.choose_material("a ring|a meridian", "brass", stand)
    prop.add_part(
        "meridian",
        make_arc(
            1.17,
            0.055,
            start=-95 if style == "desk" else 0,
            end=95 if style == "desk" else 362,
            section="square",
        ),
        metal,
    )
    prop.add_part("axle", make_cylinder(0.05, 2.6, (0, -1.3, 0)), metal)
    y = prop.sample_uniform(1.9, 3.6) if style == "floor" else prop.sample_uniform(1.5, 2.9)
    prop.transform_parts(lambda shape: shape.rotate(z=-23).move(y=y))
    if style == "floor":
        prop.add_part(
            "ring",
            make_arc(1.26, 0.13, (0, y, 0), normal="y", flatten=0.45, section="square"),
            stand,
        )
        prop.add_part(
            "leg", build_baluster(0.1, 0, y).move(z=1.25).rotate(y=15).repeat_radially(4), stand
        )
    else:
        prop.add_part("base", build_foot(prop.sample_uniform(0.6, 1.0), 0.3, 0.14), stand)
        prop.add_part("stem", build_baluster(0.13, 0.2, y - 1.14), stand)
    scale = 0.28 if style == "floor" else prop.sample_uniform(0.11, 0.15)
    prop.transform_parts(lambda shape: shape.scale(scale, scale, scale))


@register_category(
    "hourglass|sand timer|sandglass|hour glass|egg timer|sand clock",
    "base top glass*2 sand*2 post*6 finial*6",
    conditions="dirty",
)
def build_hourglass(prop: Prop) -> None:
    main, sand = (
        prop.choose_main_material(*WOODS, "gold", "brass", labels="a frame"),
        prop.choose_material("sand", "ochre sandstone", "sandstone", "any sandstone"),
    )
    radius, half = prop.sample_uniform(0.03, 0.066), prop.sample_uniform(0.07, 0.135)
    shape = prop.choose_style(
        round="with a round base",
        square="with a square base",
        hexagon="hexagonal|with a hexagonal base",
    )
    section: Section = (
        "square" if shape == "square" else "hexagon" if shape == "hexagon" else "round"
    )
    y, reach = half + 0.015, radius + 0.014
    plate = make_lathe(
        [(reach + 0.016, 0), (reach + 0.016, 0.011), (reach + 0.009, 0.018)], section=section
    )
    prop.add_part("base", plate, main)
    prop.add_part("top", plate.mirror("y").move(y=2 * y), main)
    radii = (
        (0.14, 0.52, 0.88, 1, 0.85)
        if prop.choose_style(round="with round bulbs", cone="with conical bulbs") == "round"
        else (0.12, 0.35, 0.58, 0.8, 1)
    )
    rings = [(r * radius, t * half) for r, t in zip(radii, (0, 0.2, 0.45, 0.72, 1), strict=True)]
    # The glass is opaque, so the sand replaces the segments of it that it fills.
    glass = prop.choose_material("bulbs", "glass")
    for sign, start, end, name in (
        (1, 0, 3, "sand"),
        (1, 2, 5, "glass"),
        (-1, 0, 4, "glass"),
        (-1, 3, 5, "sand"),
    ):
        profile = [(r, y + sign * h) for r, h in rings[start:end]]
        inset = [(0.7 * profile[0][0], profile[0][1] - sign * 0.004)]
        prop.add_part(name, make_lathe(inset + profile), sand if name == "sand" else glass)
    count = prop.sample_count(
        "posts|pillars", {"round": [2, 3, 4], "square": [4], "hexagon": [3, 6]}[shape]
    )
    is_turned = (
        prop.choose_style(plain="with plain posts", turned="ornate|with turned posts") == "turned"
    )
    post = (
        build_baluster(0.006, 0.012, 2 * y - 0.012)
        if is_turned
        else make_cylinder(0.005, 2 * half + 0.006, (0, 0.012, 0))
    )
    prop.add_part(
        "post",
        post.move(x=reach * (1.3 if shape == "square" else 1))
        .rotate(y=45 * (shape == "square"))
        .repeat_radially(count),
        main,
    )


@register_category(
    "trophy|award|prize|sports trophy|winner's trophy",
    "base*2 plaque stem cup|ball|star lid finial handle*4",
    conditions="dirty dented",
    weight=1.5,
)
def build_trophy(prop: Prop) -> None:
    main, base = (
        prop.choose_main_material("gold", "gold", "gold", "silver", "bronze"),
        prop.choose_material("a base|a plinth", "walnut", "obsidian", "marble"),
    )
    style = prop.choose_style(
        {"ball": "with a ball|football"},
        star="with a star|star-shaped",
        cup="=trophy cup|=winner's cup|classic",
        bowl="with a wide bowl|=championship cup",
        urn="with a lid|=championship cup",
    )
    y, radius = prop.sample_uniform(0.035, 0.11), prop.sample_uniform(0.052, 0.09)
    is_round = prop.choose_style(round="with a round base", square="with a square base") == "round"
    prop.add_part(
        "base",
        make_lathe(
            [(0.066, 0), (0.066, 0.012), (0.055, 0.014), (0.055, y)],
            section="round" if is_round else "square",
        ),
        base,
    )
    prop.add_part("plaque", build_panel(0.05, 0.4 * y, (0, 0.6 * y, 0.052), 0.008), main)
    top = y + prop.sample_uniform(0.045, 0.15)
    prop.add_part(
        "stem",
        build_turning(
            (4, 1.3, 0.9, 1.8, 0.9, 1.6),
            (0, 0.2, 0.45, 0.6, 0.78, 1),
            0.011,
            y - 0.004,
            top + 0.006,
        ),
        main,
    )
    if style == "star":
        outline = [
            (
                radius * (1.3, 0.58)[i % 2] * np.sin(i * np.pi / 5),
                radius * (1.3, 0.58)[i % 2] * np.cos(i * np.pi / 5),
            )
            for i in range(10)
        ]
        prop.add_part(
            "star", make_extrusion(outline, 0.03, (0, top + 0.45 * radius, 0), bevel=0.3), main
        )
        return
    if style == "ball":
        prop.add_part("ball", make_sphere(radius, (0, top + radius - 0.006, 0)), main)
        return
    radius, height = (
        (1.35 * radius, 0.085) if style == "bowl" else (radius, prop.sample_uniform(0.1, 0.2))
    )
    profile = [
        (0.15, 0),
        (0.6, 0.14),
        (0.86, 0.45),
        (0.94, 0.9),
        (1.04, 1),
        (0.9, 1),
        (0.76, 0.45),
        (0.3, 0.2),
    ]
    prop.add_part("cup", make_lathe([(r * radius, top + t * height) for r, t in profile]), main)
    if style == "urn":
        prop.add_part(
            "lid",
            make_lathe(
                [(0.98 * radius, -0.005), (0.6 * radius, 0.025), (0.008, 0.045)],
                (0, top + height, 0),
                smooth=True,
            ),
            main,
        )
        prop.add_part("finial", make_sphere(0.015, (0, top + height + 0.052, 0)), main)
    if prop.sample_option("handles", 0.85):
        path = [
            (0.88 * radius, 0.82 * height),
            (radius + 0.04, 0.95 * height),
            (radius + 0.042, 0.5 * height),
            (0.58 * radius, 0.18 * height),
        ]
        prop.add_part(
            "handle",
            make_tube([(x, top + h, 0) for x, h in path], 0.007).repeat_radially(
                prop.sample_count("handles", [2], rare=[2, 3, 4])
            ),
            prop.choose_material("handles", main),
        )


@register_category(
    "teddy bear|teddy|stuffed bear|plush bear|toy bear|stuffed animal",
    "body head ear*2 muzzle nose eye*2 arm*2 leg*2 paw*2 belly bow*3 heart",
    conditions="dirty",
    weight=1.5,
)
def build_teddy_bear(prop: Prop) -> None:
    main = prop.choose_main_material(
        "brown fabric", "tan fabric", "chestnut fabric", "ochre fabric", labels="fur"
    )
    light, pose = (
        prop.choose_material("a belly|paws|a muzzle", "cream fabric"),
        prop.choose_style(
            sitting="sitting|seated",
            standing="upright|standing on two legs",
            waving="sitting|waving|with a raised arm",
        ),
    )
    radius, head = prop.sample_uniform(0.066, 0.108), prop.sample_uniform(0.06, 0.12)
    y = 0.095 + 0.085 * (pose == "standing")
    arm_angle = prop.sample_uniform(35, 80)
    top = y + 0.075 + 0.8 * head
    prop.add_part("body", make_sphere((radius, 0.1, 0.88 * radius), (0, y, 0)), main)
    prop.add_part(
        "belly",
        make_sphere((0.66 * radius, 0.066, 0.5 * radius), (0, y - 0.005, 0.48 * radius), axis="z"),
        light,
    )
    prop.add_part("head", make_sphere((head, 0.9 * head, 0.88 * head), (0, top, 0)), main)
    prop.add_part(
        "ear",
        make_sphere(
            (0.36 * head, 0.36 * head, 0.2 * head), (0.72 * head, top + 0.72 * head, 0), axis="z"
        ).mirror_pair(),
        main,
    )
    prop.add_part(
        "muzzle",
        make_sphere(
            (0.4 * head, 0.32 * head, 0.35 * head), (0, top - 0.22 * head, 0.74 * head), axis="z"
        ),
        light,
    )
    prop.add_part(
        "nose",
        make_sphere((0.15 * head, 0.11 * head, 0.1 * head), (0, top - 0.1 * head, 1.06 * head)),
        "black plastic",
    )
    prop.add_part(
        "eye",
        make_sphere(0.1 * head, (0.36 * head, top + 0.22 * head, 0.78 * head)).mirror_pair(),
        "black plastic",
    )
    arm, shoulder = (
        make_sphere((0.03, 0.066, 0.03), (0, -0.045, 0)),
        (0.76 * radius, y + 0.055, 0.01),
    )
    raised = arm.rotate(x=-25, z=125 if pose == "waving" else arm_angle).move(*shoulder)
    prop.add_part("arm", [raised, arm.rotate(x=-25, z=arm_angle).move(*shoulder).mirror()], main)
    if pose == "standing":
        prop.add_part(
            "leg", make_sphere((0.037, 0.07, 0.038), (0.52 * radius, 0.07, 0)).mirror_pair(), main
        )
        prop.add_part(
            "paw",
            make_sphere((0.038, 0.025, 0.052), (0.54 * radius, 0.022, 0.014)).mirror_pair(),
            light,
        )
    else:
        prop.add_part(
            "leg",
            make_sphere((0.038, 0.038, 0.075), (0.03, 0.034, 0.085), axis="z")
            .rotate(y=22)
            .mirror_pair(),
            main,
        )
        prop.add_part(
            "paw",
            make_sphere((0.026, 0.028, 0.014), (0.03, 0.036, 0.151), axis="z")
            .rotate(y=22)
            .mirror_pair(),
            light,
        )
    if prop.sample_option("a bow|a bow tie|a ribbon", 0.5):
        centre = (0, y + 0.072, 0.76 * radius)
        prop.add_part(
            "bow",
            [
                make_sphere(0.013, centre),
                *make_cylinder(0.005, 0.042, centre, axis="x", end_radius=0.021).mirror_pair(),
            ],
            prop.choose_material("a bow|a bow tie|a ribbon", "red velvet", "any velvet"),
        )


@register_category(
    "camera|photo camera|photographic camera|photography camera",
    "body top lens glass ring grip viewfinder button dial flash reel*2 leg*3 photo",
    conditions="dirty",
    stretch=False,
    weight=1.5,
)
def build_camera(prop: Prop) -> None:
    style = prop.choose_style(
        {"movie": "=movie camera|=film camera|=cinema camera|with film reels"},
        reflex="DSLR|professional|SLR",
        compact="compact|digital|point-and-shoot",
        vintage="vintage|retro|rangefinder",
        instant="instant|=Polaroid camera",
    )
    main = prop.choose_main_material(
        *{
            "instant": ("white plastic",),
            "compact": ("silver", "any plastic"),
            "vintage": ("leather", "black leather"),
        }.get(style, ("charcoal plastic",))
    )
    x, top = (
        prop.sample_uniform(0.052, 0.08) * (0.6 if style == "movie" else 1),
        prop.sample_uniform(0.066, 0.095) * (1.35 if style == "instant" else 1),
    )
    z = {"compact": 0.018, "instant": 0.035, "movie": 0.07}.get(style, 0.024)
    radius, length = (
        (0.032, prop.sample_uniform(0.04, 0.15))
        if style == "reflex"
        else (0.025, prop.sample_uniform(0.5, 1.3) * min(z, 0.03))
    )
    # The ring of a long lens rests on the ground, which keeps the centroid supported.
    y = radius + 0.003 if style == "reflex" else top * (0.6 if style == "instant" else 0.45)
    prop.add_part(
        "body",
        make_box((2 * x, top, 2 * z), base=(0, 0, 0), bevel=style in ("reflex", "compact")),
        main,
    )
    prop.add_part(
        "lens",
        make_cylinder(radius, length + 0.005, (0, y, z - 0.005), axis="z"),
        prop.choose_material("a lens", "black plastic", "gunmetal metal"),
        "ribs",
    )
    prop.add_part(
        "ring", make_cylinder(radius + 0.003, 0.01, (0, y, z + length - 0.007), axis="z"), "silver"
    )
    prop.add_part(
        "glass", make_dome(0.84 * radius, 0.009, (0, y, z + length), axis="z"), "navy glass"
    )
    if style == "movie":
        prop.add_part(
            "reel",
            make_cylinder(0.045, 0.022, (-0.011, top + 0.038, 0.044), axis="x").mirror_pair("z"),
            prop.choose_material("reels", "steel", main),
        )
    else:
        prop.add_part(
            "button",
            make_cylinder(0.008, 0.014, (-0.66 * x, top - 0.005, 0)),
            prop.choose_material("a button", "red plastic", "silver"),
        )
        prop.add_part(
            "flash", build_panel(0.022, 0.012, (0.62 * x, 0.82 * top, z), 0.005), "white glass"
        )
    if style == "reflex":
        prop.add_part(
            "viewfinder",
            make_box((0.052, 0.028, 0.055), base=(0, top - 0.006, 0.003), taper=0.6),
            main,
        )
        prop.add_part("grip", build_pad(0.032, 0, 0.88 * top, 0.045, 0.017 - x, z), "rubber")
    elif style == "vintage":
        prop.add_part(
            "top", build_block(2 * x + 0.004, 0.76 * top, top + 0.002, 2 * z + 0.004), "silver"
        )
    elif style == "instant":
        prop.add_part(
            "grip", build_block(2 * x + 0.005, -0.002, 0.028, 0.1, 0, 0.014), "charcoal plastic"
        )
        prop.add_part("photo", build_block(1.3 * x, 0.012, 0.016, 0.05, 0, 0.08), "white")
    if style in ("reflex", "vintage"):
        prop.add_part("dial", make_cylinder(0.012, 0.014, (0.66 * x, top - 0.004, 0)), "steel")
    if style == "movie" or prop.sample_option("a tripod", 0.12):
        prop.transform_parts(lambda shape: shape.move(y=0.2))
        add_tripod(prop, 0.11, 0.21, 0.007, prop.choose_material("a tripod", "black metal", "wood"))
