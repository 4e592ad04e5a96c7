"""Airplanes, helicopters and hot air balloons."""

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_dome,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Shape, Vector


def build_wing(root: Vector, span: float, chord: float, sweep: float, taper: float = 0.5) -> Shape:
    """A wing from `root` along +X, whose tip is `sweep` further back."""
    thickness = 0.03 * span + 0.04
    points = make_loft(
        [
            (0, chord / 2, thickness),
            (0.95 * span, taper * chord / 2, 0.7 * thickness),
            (span, 0.35 * taper * chord, 0.4 * thickness),
        ],
        axis="x",
    ).points
    points[..., 2] -= sweep * points[..., 0] / span
    return Shape(points + root)


@register_category(
    "airplane|plane|aeroplane|aircraft",
    "fuselage cockpit wing*4 stabiliser*2 fin*2 engine*4 propeller*2 "
    "spinner strut*4 gear*3 wheel*3 window",
    conditions="rusty dirty",
    stretch=False,
    weight=3,
)
def build_airplane(prop: Prop) -> None:
    style = prop.choose_style(
        propeller="=propeller plane|with a propeller|=light aircraft",
        high_wing="=bush plane|high-wing|with a high wing",
        biplane="=biplane|vintage",
        airliner="=airliner|=passenger plane|=jumbo jet",
        fighter="=fighter jet|=jet|=jet fighter|military",
    )
    body = prop.choose_main_material(
        *{"airliner": ("white",), "fighter": ("grey", "slate grey")}.get(
            style, ("red", "yellow", "any paint")
        )
    )
    wings, jet = (
        prop.choose_material("wings", body, body, "white"),
        style in ("airliner", "fighter"),
    )
    length, radius, span, y = (
        prop.sample_uniform(2.6, 4.1) * (1.25 if jet else 1),
        prop.sample_uniform(0.52, 0.8),
        prop.sample_uniform(3, 5.4),
        1.35,
    )
    nose = {"airliner": (0.7, 0.12), "fighter": (0.45, 0.04)}.get(style, (0.95, 0.65))
    stations = [
        (-1, 0.65 if style == "fighter" else 0.2, 0.25),
        (-0.45, 0.85, 0.05),
        (0.1, 1, 0),
        (0.55, 0.98, 0),
        (0.85, nose[0], -0.03),
        (1, nose[1], -0.08),
    ]
    prop.add_part(
        "fuselage",
        make_loft(
            [(z * length, r * radius, r * radius, y + rise) for z, r, rise in stations],
            axis="z",
            smooth=True,
        ),
        body,
    )
    canopy = (
        ((0.62 * radius, 0.35 * radius, 0.45), (0, y + 0.5 * radius, 0.78 * length))
        if style == "airliner"
        else (
            (0.65 * radius, 0.7 * radius, 0.95),
            (0, y + 0.7 * radius, (0.4 if jet or style == "high_wing" else 0.1) * length),
        )
    )
    prop.add_part("cockpit", make_sphere(*canopy, axis="z"), "navy glass")
    span, chord, sweep, taper, z = {
        "fighter": (0.75 * span, 4, 1.5, 0.2, -0.6),
        "airliner": (span, 1.9, 1.5, 0.35, 0.4),
    }.get(style, (span, 1.5, 0, 0.8, 0.35 * length))
    wing_height = y + 1.05 * radius if style == "high_wing" else y - 0.3
    prop.add_part(
        "wing", build_wing((0, wing_height, z), span, chord, sweep, taper).mirror_pair(), wings
    )
    tail = build_wing(
        (0, y + 0.22, -0.84 * length), prop.sample_uniform(1.2, 2), 1.1, 0.6 if jet else 0.2
    )
    prop.add_part("stabiliser", tail.mirror_pair(), wings)
    prop.add_part(
        "fin",
        tail.rotate(z=90, about=(0, y + 0.22, 0)),
        prop.choose_material("a tail|a tail fin", "blue" if style == "airliner" else wings),
    )
    if style == "biplane":
        prop.add_part(
            "wing", build_wing((0, y + 1.5, z), span, chord, 0, taper).mirror_pair(), wings
        )
        prop.add_part(
            "strut",
            [
                shape.move(z=z)
                for shape in make_cylinder(0.06, 1.8, (0.65 * span, y - 0.3, 0.35)).mirror_corners()
            ],
            "walnut",
        )
    if style == "airliner":
        prop.add_part(
            "window",
            make_box(
                (2 * radius + 0.05, 0.13, 0.8 * length), (0, y + 0.14, 0.2 * length), axis="z"
            ),
            "navy glass",
            "ribs",
        )
        engines = prop.choose_material("engines", "steel")
        for x in [0.33, 0.6][: prop.sample_count("engines", [2, 4]) // 2]:
            prop.add_part(
                "engine",
                make_lathe(
                    [(0.17, -0.6), (0.28, 0), (0.27, 0.5), (0.2, 0.5), (0.18, 0.3)],
                    (x * span, y - 0.6, z + 0.5 - sweep * x),
                    axis="z",
                ).mirror_pair(),
                engines,
            )
    elif style == "fighter":
        prop.add_part(
            "engine",
            make_cylinder(0.3, 1.2 * length, (0.48, y, -length), axis="z").mirror_pair(),
            body,
        )
    else:
        centre = (0, y - 0.08, length + 0.1)
        prop.add_part(
            "spinner", make_dome(0.2, 0.45, (0, y - 0.08, length - 0.05), axis="z"), "steel"
        )
        prop.add_part(
            "propeller",
            make_sphere((1.1, 0.14, 0.06), centre, axis="x")
            .rotate(z=45, about=centre)
            .mirror_pair(),
            prop.choose_material("a propeller", "black", "walnut"),
        )
    main, third = (z - 1.1, 0.65 * length) if jet else (z + 0.2, -0.75 * length)
    for x, offset in (0.85, main), (-0.85, main), (0, third):
        prop.add_part(
            "gear",
            make_rod(
                (x, 0.25, offset),
                (
                    (0.3 if style == "high_wing" else 0.7) * x,
                    y if x == 0 else y - 0.3,
                    offset + 0.5 * (jet and x != 0),
                ),
                0.06,
            ),
            "iron",
        )
        prop.add_part(
            "wheel", make_cylinder(0.26, 0.2, (x - 0.1, 0.26, offset), axis="x"), "rubber"
        )
    factor = {"airliner": 4.0, "fighter": 1.7}.get(style, 1)
    prop.transform_parts(lambda shape: shape.scale(factor, factor, factor))


@register_category(
    "helicopter|copter|heli|rotorcraft|whirlybird",
    "body cockpit boom fin stabiliser mast*2 blade*6 tail_rotor*2 skid*2 "
    "strut*4 engine window wing pod*2",
    conditions="rusty dirty",
    stretch=False,
    weight=2,
)
def build_helicopter(prop: Prop) -> None:
    style = prop.choose_style(
        bubble="light|with a bubble cockpit",
        rescue="rescue|civilian|transport",
        attack="military|=attack helicopter|=gunship",
    )
    body = prop.choose_main_material(
        *(
            ("army green", "gunmetal")
            if style == "attack"
            else ("red", "yellow", "blue", "any paint")
        )
    )
    x, y, z = (
        prop.sample_uniform(0.8, 1.3) * each
        for each in {
            "bubble": (0.9, 0.95, 1.35),
            "rescue": (1, 0.95, 2.2),
            "attack": (0.65, 0.8, 2.4),
        }[style]
    )
    middle, tail = y + 0.45, -z - prop.sample_uniform(2, 4)
    prop.add_part("body", make_sphere((x, y, z), (0, middle, 0), axis="z"), body)
    prop.add_part(
        "cockpit",
        make_sphere((0.83 * x, 0.72 * y, 0.62 * z), (0, middle + 0.2 * y, 0.42 * z), axis="z"),
        "sky blue glass",
    )
    prop.add_part(
        "boom",
        make_rod((0, middle + 0.2, -0.6 * z), (0, middle + 0.5, tail), 0.42, end_scale=0.3),
        body,
    )
    prop.add_part(
        "fin",
        make_extrusion(
            [(0.45, -0.2), (-0.1, -0.5), (-0.5, 1), (-0.1, 1)],
            0.14,
            (0, middle + 0.5, tail),
            axis="x",
        ),
        prop.choose_material("a tail", body),
    )
    prop.add_part("stabiliser", make_box((1.5, 0.1, 0.4), (0, middle + 0.45, tail + 0.8)), body)
    prop.add_part(
        "engine", make_box((0.9 * x, 0.6, z), (0, middle + 0.85 * y, -0.2 * z), bevel=True), body
    )
    top, rotor = middle + y + 0.6, prop.choose_material("blades|rotors", "charcoal")
    prop.add_part(
        "mast",
        make_lathe([(0.12, -0.7), (0.12, -0.12), (0.28, -0.1), (0.25, 0.14)], (0, top, 0)),
        "iron",
    )
    blade_length = -tail * prop.sample_uniform(0.62, 0.82)
    prop.add_part(
        "blade",
        make_box((blade_length, 0.09, 0.32), (blade_length / 2, top, 0), axis="x")
        .rotate(y=30)
        .repeat_radially(prop.sample_count("blades|rotor blades", [2, 3, 4], rare=[5, 6])),
        rotor,
    )
    hub = (0.11, middle + 0.8, tail - 0.1)
    prop.add_part(
        "tail_rotor", make_box((0.12, 1.3, 0.16), hub).repeat_radially(4, "x", hub)[:2], rotor
    )
    prop.add_part(
        "skid",
        make_tube(
            [(x, 0.07, -0.8 * z - 0.3), (x, 0.07, 0), (x, 0.07, 0.6 * z), (x, 0.25, 0.85 * z)],
            0.07,
            normal="x",
        ).mirror_pair(),
        "iron",
    )
    prop.add_part(
        "strut",
        make_rod((x, 0.07, 0.38 * z), (0.4 * x, middle - 0.5 * y, 0.38 * z), 0.06).mirror_corners(),
        "iron",
    )
    if style == "attack":
        prop.add_part("wing", make_box((3, 0.12, 0.7), (0, middle, -0.2)), body)
        prop.add_part(
            "pod",
            make_cylinder(0.22, 1.1, (1.3, middle - 0.22, -0.7), axis="z").mirror_pair(),
            "iron",
        )
    prop.transform_parts(lambda shape: shape.rotate(y=90))


@register_category(
    "hot air balloon|hot-air balloon|air balloon|balloon with a basket",
    "envelope gore*6 band skirt basket rim rope*4 sandbag*4",
    stretch=False,
)
def build_hot_air_balloon(prop: Prop) -> None:
    cloth = prop.choose_main_material("red fabric", "any fabric")
    accent = prop.choose_material("stripes|a band", "white fabric", "yellow fabric")
    radius = prop.sample_uniform(3.8, 6.2)
    height, fullness = radius * prop.sample_uniform(1.7, 2.9), prop.sample_uniform(0.44, 0.68)
    profile = [
        (0.22, 0),
        (fullness, 0.2),
        (0.9, 0.43),
        (1, 0.62),
        (0.88, 0.82),
        (0.52, 0.95),
        (0.08, 1),
    ]
    envelope = make_lathe([(r * radius, 3.6 + y * height) for r, y in profile], smooth=True)
    prop.add_part("envelope", envelope, cloth)
    style = prop.choose_style(
        {"plain": "plain|without stripes"},
        gores="striped|with vertical stripes",
        band="with a band|with a horizontal stripe",
        segments="colourful|with panels",
    )
    if style in ("gores", "segments"):
        gore = make_loft(
            [(3.6 + y * height, 0.2 * r * radius, r * radius + 0.15) for r, y in profile],
            smooth=True,
            section="square",
        )
        colours = ["orange fabric", "blue fabric", "green fabric"]
        for shape, colour in zip(
            gore.move(y=0.12).repeat_radially(8), [None, *colours], strict=False
        ):
            prop.add_part("gore", shape, colour if colour and style == "segments" else accent)
    elif style == "band":
        prop.add_part(
            "band",
            make_lathe(
                [
                    (r * radius + 0.2, 3.6 + y * height)
                    for r, y in [(0.94, 0.48), (1, 0.6), (0.97, 0.72)]
                ],
                smooth=True,
            ),
            accent,
        )
    prop.add_part(
        "skirt", make_cylinder(0.2 * radius, 0.8, (0, 3.1, 0), end_radius=0.28 * radius), accent
    )
    prop.add_part(
        "basket",
        make_lathe(
            [(0.9, 0), (1.05, 1.3), (1.15, 1.3), (1.15, 1.5), (0.9, 1.5), (0.8, 0.4)],
            section="rounded",
        ),
        prop.choose_material("a basket", "wicker"),
    )
    prop.add_part(
        "rope",
        make_rod((0.85, 1.3, 0.85), (0.15 * radius, 3.6, 0.15 * radius), 0.08).mirror_corners(),
        "rope",
    )
    if prop.sample_option("sandbags", 0.4):
        prop.add_part(
            "sandbag", make_sphere((0.28, 0.4, 0.28), (1.15, 0.8, 0)).repeat_radially(4), "canvas"
        )
