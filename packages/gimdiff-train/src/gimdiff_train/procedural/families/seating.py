"""Chairs, stools, benches and thrones."""

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    UPHOLSTERY,
    WOODS,
    build_block,
    build_pad,
    compute_centres,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape


def build_leg(prop: Prop, height: float, radius: float) -> Shape:
    """An upright furniture leg at the origin, in a random style."""
    style = prop.choose_style(
        square="with square legs",
        round="with round legs",
        tapered="with tapered legs",
        turned="with turned legs|with carved legs",
    )
    if style == "turned":
        radii = np.array([0.65, 0.9, 0.65, 1.0, 1.3, 0.7, 1.15, 1.15]) * radius
        heights = np.array([0, 0.08, 0.16, 0.42, 0.66, 0.76, 0.84, 1]) * height
        return make_lathe(list(zip(radii, heights, strict=True)), smooth=True)
    foot = 0.6 * radius if style == "tapered" else radius
    section: Section = "round" if style == "round" else "square"
    return make_cylinder(foot, height, end_radius=radius, section=section)


@register_category(
    "chair|dining chair|kitchen chair|side chair|seat",
    "seat leg*4 post*2 top_rail back|slat*5 cushion armrest*2 arm_support*2 stretcher*2",
    conditions="dirty mossy",
    weight=3,
)
def build_chair(prop: Prop) -> None:
    frame = prop.choose_main_material(*WOODS, "any paint", labels="a frame")
    width, depth = prop.sample_uniform(0.38, 0.58), prop.sample_uniform(0.37, 0.54)
    height, radius = prop.sample_uniform(0.39, 0.52), prop.sample_uniform(0.018, 0.034)
    x, z = width / 2 - 1.5 * radius, depth / 2 - 1.5 * radius
    seat = make_box((width, 0.045, depth), (0, height, 0), axis="z")
    prop.add_part("seat", seat, prop.choose_material("a seat", frame))

    legs, leg = prop.choose_material("legs", frame), build_leg(prop, height, radius)
    if prop.sample_count("legs", [4], rare=[4, 4, 3]) == 3:
        prop.add_part("leg", [*leg.move(x, 0, z).mirror_pair(), leg.move(0, 0, -z)], legs)
    else:
        shapes = leg.move(x, 0, z).mirror_corners()
        if prop.sample_flag("broken|with a broken leg", 0.06):
            shapes[0] = shapes[0].scale(y=0.45, about=(0, height, 0))
        prop.add_part("leg", shapes, legs)
        if prop.sample_option("stretchers|crossbars", 0.4):
            prop.add_part(
                "stretcher", make_rod((x, 0.25, -z), (x, 0.25, z), 0.6 * radius).mirror_pair(), legs
            )

    back = prop.choose_material("a back|a backrest", frame)
    top = (
        height
        + prop.sample_uniform(0.33, 0.64)
        + 0.2 * prop.sample_flag("high-backed|with a high back", 0.1)
    )
    post = make_box((2 * radius, top - height, 2 * radius), base=(x, height, -z))
    prop.add_part("post", post.mirror_pair(), back)
    style = prop.choose_style(
        solid="with a solid back",
        padded="upholstered|with a padded back",
        ladder="ladder-back|with a ladder back",
        spindle="with a slatted back|spindle-back",
        hoop="with a rounded back|with a curved back",
    )
    if style == "hoop":
        rail = make_arc(x, radius, (0, top - 0.01, -z), end=180).scale(
            y=0.6, about=(0, top - 0.01, 0)
        )
    else:
        rail = make_box((2 * x, 0.07, 1.3 * radius), (0, top - 0.05, -z), axis="x")
    prop.add_part("top_rail", rail, back)
    if style == "solid":
        prop.add_part(
            "back", make_box((2 * x, top - height - 0.15, radius), base=(0, height + 0.1, -z)), back
        )
    elif style == "padded":
        pad = build_pad(2 * x, height + 0.06, top - 0.03, 0.09, 0, 0.01 - z)
        prop.add_part("back", pad, prop.choose_material("padding", *UPHOLSTERY))
    elif style == "ladder":
        count = prop.sample_count("slats|rungs", [2, 3], rare=[1, 4])
        step = (top - 0.05 - height) / (count + 1)
        slat = make_box((2 * x, 0.045, radius), (0, height + step, -z), axis="x")
        prop.add_part("slat", slat.repeat_in_row(count, y=step), back)
    else:
        count = prop.sample_count("slats|spindles", [3, 4], rare=[2, 5])
        for offset in np.linspace(-x, x, count + 2)[1:-1]:
            rise = 0.6 * (x**2 - offset**2) ** 0.5 - 0.01 if style == "hoop" else -0.05
            prop.add_part(
                "slat", make_cylinder(0.012, top + rise - height, (offset, height, -z)), back
            )

    recline = prop.sample_uniform(0, 0.24)
    prop.transform_parts(
        lambda shape: shape.rotate(x=-np.degrees(recline), about=(0, height, -z)),
        "post",
        "top_rail",
        "back",
        "slat",
    )
    if style == "padded" or prop.sample_option("a cushion|a seat pad|a padded seat", 0.35):
        cushion = make_box((0.88 * width, 0.07, 0.8 * depth), (0, height + 0.045, 0.02), bevel=True)
        prop.add_part(
            "cushion",
            cushion,
            prop.choose_material("a cushion|a seat pad", "any fabric", "leather"),
        )
    if prop.sample_option("armrests|arms", 0.3, absent="armless"):
        arms = prop.choose_material("armrests|arms", frame)
        setback = 0.23 * recline
        rest = make_box(
            (2.6 * radius, 0.03, depth - radius + setback),
            (x, height + 0.23, radius - setback / 2),
            axis="z",
        )
        prop.add_part("armrest", rest.mirror_pair(), arms)
        prop.add_part(
            "arm_support", make_cylinder(0.8 * radius, 0.23, (x, height, z)).mirror_pair(), arms
        )


@register_category(
    "stool|tabouret|kitchen stool|backless stool",
    "seat leg*5 column base footrest cushion",
    conditions="dirty mossy",
    weight=2,
)
def build_stool(prop: Prop) -> None:
    style = prop.choose_style(
        round="round|with a round seat",
        square="square|with a square seat",
        bar="=bar stool|=barstool|=counter stool",
        pedestal="=bar stool|swivel|=diner stool|on a pedestal",
    )
    main = prop.choose_main_material(
        *(("silver", "steel", "iron") if style == "pedestal" else (*WOODS, "any paint")),
        labels="a seat",
    )
    height = prop.sample_uniform(0.34, 0.48) + 0.32 * (style in ("bar", "pedestal"))
    radius, thickness = prop.sample_uniform(0.16, 0.2), prop.sample_uniform(0.02, 0.03)
    section: Section = "rounded" if style == "square" else "round"
    seat = make_lathe(
        [(0.92 * radius, -0.03), (radius, -0.015), (radius, 0.015), (0.92 * radius, 0.03)],
        (0, height, 0),
        section=section,
    )
    prop.add_part("seat", seat, main)
    if style == "pedestal":
        prop.add_part(
            "base", make_lathe([(0.21, 0), (0.21, 0.02), (0.04, 0.07), (0.035, 0.32)]), main
        )
        prop.add_part("column", make_cylinder(0.025, height - 0.05, (0, 0.05, 0)), main)
        prop.add_part("footrest", make_arc(0.1, 0.014, (0, 0.28, 0.08), normal="y"), main)
    else:
        count = prop.sample_count("legs", [4] if style == "square" else [3, 4], rare=[3, 4, 5])
        spread, legs = radius * prop.sample_uniform(1.05, 1.35), prop.choose_material("legs", main)
        leg = make_rod(
            (0, 0, spread),
            (0, height, 0.65 * radius),
            thickness,
            section="square" if style == "square" else "round",
        )
        prop.add_part("leg", leg.rotate(y=180 / count).repeat_radially(count), legs)
        if style == "bar" or prop.sample_option("a footrest|a foot ring", 0.4):
            ring = make_arc(0.62 * spread + 0.25 * radius, 0.014, (0, 0.38 * height, 0), normal="y")
            prop.add_part("footrest", ring, main)
    if style == "pedestal" or prop.sample_option("a cushion|a padded seat", 0.3):
        cushion = make_sphere((radius, 0.05, radius), (0, height + 0.035, 0), section=section)
        prop.add_part(
            "cushion",
            cushion,
            prop.choose_material("a cushion|a padded seat", "red leather", *UPHOLSTERY),
        )


@register_category(
    "bench|bench seat|garden bench|outdoor bench",
    "seat*3 leg*4 post*2 slat*4 armrest*2 stretcher",
    conditions="dirty mossy snowy",
    weight=2,
)
def build_bench(prop: Prop) -> None:
    style = prop.choose_style(
        park="=park bench|=street bench|with a backrest",
        plain="backless|rustic|simple|without a backrest",
        slab="backless|with slab legs|with a thick seat",
        pew="=pew|=church pew|with a high back|with a solid back",
    )
    main = prop.choose_main_material(
        *(("stone", "marble", "concrete", "oak") if style == "slab" else WOODS)
    )
    width, depth = prop.sample_uniform(0.95, 2.3), prop.sample_uniform(0.34, 0.6)
    x, z = width / 2 - 0.14, depth / 2 - 0.04
    legs = prop.choose_material("legs|a frame", "iron" if style == "park" else main)
    if style == "slab":
        prop.add_part("seat", make_box((width, 0.13, depth), (0, 0.42, 0), axis="x"), main)
        prop.add_part(
            "leg",
            make_box((0.2, 0.4, 0.9 * depth), base=(x - 0.1, 0, 0), taper=0.75).mirror_pair(),
            legs,
        )
        return
    plank = make_box((width, 0.055, depth / 3 - 0.012), (0, 0.44, -depth / 3), axis="x")
    prop.add_part("seat", plank.repeat_in_row(3, z=depth / 3), main)
    if style == "pew":
        outline = [
            (-z - 0.1, 0),
            (z + 0.06, 0),
            (z + 0.06, 0.62),
            (-0.05, 0.7),
            (-0.1, 1.02),
            (-z - 0.1, 1.02),
        ]
        prop.add_part(
            "leg", make_extrusion(outline, 0.07, (width / 2, 0, 0), axis="x").mirror_pair(), legs
        )
        prop.add_part(
            "slat", make_box((width, 0.55, 0.05), (0, 0.7, -z - 0.04), axis="x"), main, "planks"
        )
        return
    path = [(x, 0, z + 0.05), (x, 0.4, z), (x, 0.4, -z), (x, 0, -z - 0.05)]
    prop.add_part(
        "leg", make_tube(path, 0.04, normal="x", smooth=False, section="square").mirror_pair(), legs
    )
    if style == "plain":
        prop.add_part("stretcher", make_box((2 * x, 0.08, 0.05), (0, 0.37, 0), axis="x"), legs)
        return
    prop.add_part(
        "post",
        make_rod((x, 0.38, -z), (x, 0.92, -z - 0.12), 0.032, section="square").mirror_pair(),
        legs,
    )
    count = prop.sample_count("slats|back slats", [2, 3], rare=[1, 4])
    for y in compute_centres(0.53, 0.95, count):
        slat = make_box((width, 0.32 / count, 0.045), axis="x").rotate(x=-12)
        prop.add_part("slat", slat.move(0, y, 0.04 - z - 0.22 * (y - 0.38)), main)
    if prop.sample_option("armrests|arms", 0.6):
        path = [(x, 0.42, z), (x, 0.62, z), (x, 0.68, 0), (x, 0.66, -z - 0.06)]
        prop.add_part("armrest", make_tube(path, 0.026, normal="x").mirror_pair(), legs)


@register_category(
    "office chair|desk chair|swivel chair|computer chair|rolling chair",
    "seat back column post leg*6 wheel*6 armrest*2 headrest bolster*2",
    conditions="dirty",
)
def build_office_chair(prop: Prop) -> None:
    style = prop.choose_style(
        task="=task chair|with a low back",
        round="with a round seat|with an oval back",
        executive="executive|with a high back",
        gaming="=gaming chair|racing|with a headrest",
    )
    main = prop.choose_main_material(
        "black leather", "charcoal fabric", "any fabric", "any leather"
    )
    frame, width = (
        prop.choose_material("a base|a frame", "black plastic", "silver"),
        prop.sample_uniform(0.42, 0.62),
    )
    height, count = (
        prop.sample_uniform(0.4, 0.62),
        prop.sample_count("wheels|casters", [5], rare=[4, 5, 6]),
    )
    spread = prop.sample_uniform(0.27, 0.38)
    prop.add_part(
        "leg", make_rod((0, 0.13, 0), (0, 0.08, spread + 0.02), 0.024).repeat_radially(count), frame
    )
    prop.add_part(
        "wheel",
        make_cylinder(0.038, 0.05, (-0.025, 0.038, spread), axis="x").repeat_radially(count),
        prop.choose_material("wheels|casters", "rubber"),
    )
    prop.add_part(
        "column", make_cylinder(0.04, height - 0.1, (0, 0.09, 0), end_radius=0.025), frame
    )
    top = height + prop.sample_uniform(0.36, 0.56) + 0.26 * (style in ("executive", "gaming"))
    path = [(0.0, height - 0.04, 0), (0, height - 0.02, -0.3), (0, top - 0.2, -0.29)]
    prop.add_part("post", make_tube(path, 0.02, normal="x", flatten=2, smooth=False), frame)
    if style == "round":
        prop.add_part("seat", make_sphere((width / 2, 0.06, width / 2), (0, height, 0)), main)
        prop.add_part(
            "back", make_sphere((0.42 * width, 0.15, 0.055), (0, top - 0.14, -0.25), axis="z"), main
        )
    else:
        prop.add_part("seat", build_pad(width, height - 0.05, height + 0.06, 0.5), main)
        prop.add_part(
            "back",
            build_pad(
                0.92 * width, height + (0.16 if style == "task" else 0.02), top, 0.11, 0, -0.25
            ),
            main,
        )
    if style == "gaming":
        trim = prop.choose_material("trim|accents", "red leather", "any leather")
        prop.add_part("headrest", build_pad(0.3, top - 0.06, top + 0.13, 0.13, 0, -0.23), trim)
        prop.add_part(
            "bolster",
            build_pad(0.1, height + 0.05, top - 0.1, 0.18, 0.44 * width, -0.2).mirror_pair(),
            trim,
        )
    if prop.sample_option("armrests|arms", 0.65, absent="armless"):
        x = width / 2 + 0.02
        path = [
            (x - 0.1, height - 0.02, 0.05),
            (x, height + 0.04, 0.1),
            (x, height + 0.22, 0.12),
            (x, height + 0.23, -0.18),
        ]
        prop.add_part(
            "armrest",
            make_tube(path, 0.02, normal="x", flatten=1.5, smooth=False).mirror_pair(),
            prop.choose_material("armrests|arms", frame),
        )


@register_category(
    "throne|royal throne|king's throne|throne chair|royal chair",
    "base*2 seat back cushion*2 armrest*2 post*4 finial*4 gem spike*7",
    conditions="mossy dirty",
    weight=1.5,
)
def build_throne(prop: Prop) -> None:
    style = prop.choose_style(
        gothic="gothic|with a pointed back|medieval",
        round="with a rounded back|baroque|ornate",
        spiked="with spikes|spiked|evil",
        block="with a square back|dwarven|ancient",
    )
    main = prop.choose_main_material(
        "gold", "gold", "walnut", "stone", "iron", "marble", labels="a frame"
    )
    x, top = prop.sample_uniform(0.3, 0.62), prop.sample_uniform(1.2, 2.4)
    prop.add_part("seat", build_block(2 * x, 0 if style == "block" else 0.3, 0.46, 0.66), main)
    outline = [
        (-x, 0.3),
        (x, 0.3),
        (x, top - 0.35),
        (0.7 * x, top - 0.1),
        (0, top),
        (-0.7 * x, top - 0.1),
        (-x, top - 0.35),
    ]
    if style == "gothic":
        outline = [(-x, 0.3), (x, 0.3), (x, top - 0.35), (0, top + 0.2), (-x, top - 0.35)]
    elif style == "block":
        outline = [(-x, 0.3), (x, 0.3), (1.1 * x, top), (-1.1 * x, top)]
    back = make_extrusion(outline, 0.12, (0, 0, -0.3))
    prop.add_part("back", back, main)
    fabric = prop.choose_material(
        "cushions|upholstery|a cushion", "velvet", "velvet", "purple velvet", "blue velvet"
    )
    prop.add_part(
        "cushion",
        [
            build_pad(2 * x - 0.08, 0.43, 0.56, 0.6, 0, 0.04),
            back.scale(0.72, 0.76, 1, (0, 0.75, -0.3)).move(z=0.04),
        ],
        fabric,
    )
    size = 0.17 if style == "block" else 0.11
    for z, height in (0.3, 0.78), (-0.3, top - 0.3):
        prop.add_part("post", build_block(size, 0, height, size + 0.04, x, z).mirror_pair(), main)
        if style != "block":
            finial = (
                make_sphere(0.08, (x, height + 0.05, z))
                if style == "round" or z > 0
                else make_cylinder(0.08, 0.32, (x, height - 0.02, z), end_radius=0.01)
            )
            prop.add_part("finial", finial.mirror_pair(), main)
    prop.add_part(
        "armrest",
        build_block(size - 0.035, 0.3 if style == "block" else 0.65, 0.74, 0.6, x).mirror_pair(),
        main,
    )
    if style == "spiked":
        for angle in np.linspace(-40, 40, prop.sample_count("spikes", [5, 7], rare=[3, 4, 6])):
            spike = make_cylinder(0.06, 0.9, (0, top - 0.45, -0.31), end_radius=0.01)
            prop.add_part("spike", spike.rotate(z=angle, about=(0, top - 0.45, 0)), main)
    if prop.sample_option("a gem|a jewel", 0.45):
        prop.add_part(
            "gem",
            make_sphere(0.07, (0, top - 0.1, -0.23), section="diamond"),
            prop.choose_material("a gem|a jewel", "red crystal", "any crystal"),
        )
    depth_scale = prop.sample_uniform(0.85, 1.4)
    prop.transform_parts(
        lambda shape: shape.scale(z=depth_scale),
        "seat",
        "back",
        "cushion",
        "armrest",
        "post",
        "spike",
    )
    prop.transform_parts(
        lambda shape: shape.move(z=(depth_scale - 1) * (shape.low[2] + shape.high[2]) / 2),
        "finial",
        "gem",
    )
    if prop.sample_option("a dais|steps|a platform", 0.45):
        rise = prop.sample_uniform(0.1, 0.24)
        prop.transform_parts(lambda shape: shape.move(y=2 * rise - 0.02))
        prop.add_part(
            "base",
            [
                build_block(2 * x + 0.7, 0, rise, 1.4 * depth_scale, 0, 0.15),
                build_block(2 * x + 0.35, 0.08, 2 * rise, 1.05 * depth_scale, 0, 0.05),
            ],
            prop.choose_material("a dais|a platform", "stone", main),
        )


@register_category(
    "rocking chair|rocker|porch rocker|nursing chair",
    "seat rocker*2 leg*4 post*2 top_rail slat*5 back armrest*2 cushion",
    conditions="dirty",
    stands=False,
)
def build_rocking_chair(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint", labels="a frame")
    x, top, radius = (
        prop.sample_uniform(0.2, 0.34),
        prop.sample_uniform(0.9, 1.4),
        prop.sample_uniform(0.02, 0.028),
    )
    style = prop.choose_style(
        spindle="spindle-back|with a slatted back",
        ladder="ladder-back|with a ladder back",
        padded="padded|with a padded back",
    )
    prop.add_part("post", make_rod((x, 0.4, -0.2), (x, top, -0.2), radius).mirror_pair(), main)
    prop.add_part(
        "top_rail",
        make_box((2 * x + 0.08, 0.11, 0.06), (0, top - 0.04, -0.2), axis="x", bevel=True),
        main,
    )
    fabric = prop.choose_material("a cushion|padding", *UPHOLSTERY)
    if style == "padded":
        prop.add_part("back", build_pad(2 * x, 0.44, top - 0.06, 0.11, 0, -0.18), fabric)
    elif style == "ladder":
        for y in compute_centres(0.5, top - 0.12, prop.sample_count("slats", [3], rare=[2, 4])):
            prop.add_part("slat", make_box((2 * x, 0.07, 0.025), (0, y, -0.2), axis="x"), main)
    else:
        for centre in compute_centres(
            0.03 - x, x - 0.03, prop.sample_count("slats|spindles", [4, 5], rare=[3])
        ):
            prop.add_part("slat", build_block(0.035, 0.4, top - 0.04, 0.025, centre, -0.2), main)
    recline = prop.sample_uniform(6, 26)
    prop.transform_parts(lambda shape: shape.rotate(x=-recline, about=(0, 0.42, -0.2)))
    prop.add_part("seat", make_box((2 * x + 0.08, 0.05, 0.5), (0, 0.42, 0), axis="z"), main)
    rocker = make_arc(
        1.0, 0.026, (x, 1.026, -0.04), start=240, end=298, normal="x", section="square"
    )
    prop.add_part("rocker", rocker.mirror_pair(), prop.choose_material("rockers|runners", main))
    prop.add_part("leg", make_rod((x, 0.05, 0.2), (x, 0.42, 0.19), radius).mirror_corners(), main)
    if prop.sample_option("armrests|arms", 0.72):
        path = [
            (x, 0.42, 0.19),
            (x, 0.65, 0.22),
            (x, 0.66, -0.21 - 0.24 * np.tan(np.radians(recline))),
        ]
        prop.add_part(
            "armrest",
            make_tube(path, 0.02, normal="x", flatten=1.5, smooth=False).mirror_pair(),
            main,
        )
    if style == "padded" or prop.sample_option("a cushion|a seat pad", 0.4):
        prop.add_part("cushion", build_pad(1.9 * x, 0.43, 0.51, 0.44, 0, 0.02), fabric)
    depth_scale = prop.sample_uniform(0.85, 1.35)
    prop.transform_parts(lambda shape: shape.scale(z=depth_scale))
