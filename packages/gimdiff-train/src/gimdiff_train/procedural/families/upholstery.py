"""Armchairs, sofas and ottomans."""

from gimdiff_train.procedural.families.interior_parts import (
    UPHOLSTERY,
    WOODS,
    add_feet,
    build_pad,
    build_pillow,
    compute_centres,
)
from gimdiff_train.procedural.families.seating import build_leg
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_lathe,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category


def _add_upholstered_seat(prop: Prop, width: float, count: int, style: str) -> None:
    """`count` seat cushions over an inner `width`."""
    fabric = prop.choose_main_material(*UPHOLSTERY, labels="upholstery")
    depth, arm = prop.sample_uniform(0.66, 1.08), prop.sample_uniform(0.12, 0.32)
    floor, top = (0.25 if style in ("modern", "framed") else 0.07), prop.sample_uniform(0.76, 1.1)
    top += 0.3 * (style == "wing")
    x, z = (width + arm) / 2 - 0.03, depth / 2
    legs = prop.choose_material("legs|feet", "walnut", "oak", "ebony")
    leg = make_rod(
        (x - 0.03, 0, z - 0.13), (x - 0.04, floor + 0.08, z - 0.15), 0.026, end_scale=1.6
    )
    prop.add_part("leg", leg.mirror_corners(), legs)
    prop.add_part("base", build_pad(width + arm, floor, 0.36, depth - 0.04), fabric)
    prop.add_part("back", build_pad(width + arm, floor + 0.02, top, 0.2, 0, 0.1 - z), fabric)
    arms = prop.choose_material("armrests|arms", legs if style == "framed" else fabric)
    if style == "framed":
        path = [(x, 0.25, z - 0.08), (x, 0.62, z - 0.06), (x, 0.6, 0.1 - z)]
        prop.add_part(
            "armrest",
            make_tube(
                path, 0.03, normal="x", smooth=False, flatten=1.6, section="square"
            ).mirror_pair(),
            arms,
        )
    elif style != "armless":
        height = min(top - 0.02, 0.82) if style == "boxy" else 0.52 if style == "modern" else 0.58
        side = make_box((arm, height - floor, depth), base=(x, floor, 0), bevel=True)
        prop.add_part("armrest", side.mirror_pair(), arms)
    if style in ("rolled", "wing"):
        roll = make_cylinder(0.62 * arm, depth, (x + 0.02, 0.58, 0.02 - z), axis="z")
        prop.add_part("roll", roll.mirror_pair(), arms)
    if style == "wing":
        prop.add_part(
            "wing", build_pad(0.12, 0.55, top - 0.03, 0.4, x - 0.02, 0.22 - z).mirror_pair(), fabric
        )
    cushions = prop.choose_material("cushions|seat cushions", fabric)
    for centre in compute_centres(-width / 2, width / 2, count):
        prop.add_part(
            "cushion", build_pad(width / count, 0.32, 0.48, depth - 0.12, centre, 0.08), cushions
        )
        rest = build_pad(width / count, 0.44, top + 0.04, 0.18, centre, 0.28 - z)
        prop.add_part("backrest", rest.rotate(x=-9, about=(0, 0.44, 0.28 - z)), cushions)
    if style == "corner":
        chaise = build_pad(width / count, 0, 0.36, 0.7, (width / count - width) / 2, z + 0.26)
        prop.add_part("chaise", [chaise, chaise.scale(y=0.44).move(y=0.32)], fabric)
    nouns = "pillows|throw pillows" if count > 1 else "a pillow|a throw pillow"
    if prop.sample_option(nouns, 0.35):
        pillow = build_pillow(0.38, 0.36, 0.15).rotate(x=68).move(width / 2 - 0.24, 0.61, 0.42 - z)
        prop.add_part(
            "pillow",
            pillow.mirror_pair()[:count],
            prop.choose_material(nouns, "any fabric", "cream fabric"),
        )


@register_category(
    "armchair|easy chair|lounge chair|club chair|arm chair|comfy chair",
    "base back leg*4 armrest*2 roll*2 wing*2 cushion backrest pillow footstool",
    conditions="dirty",
    weight=2,
)
def build_armchair(prop: Prop) -> None:
    style = prop.choose_style(
        boxy="boxy|with square arms|with high arms",
        rolled="classic|with rolled arms|overstuffed",
        wing="wingback|=wingback chair|high-backed|with a high back",
        modern="modern|with tall legs",
        framed="mid-century|Scandinavian|with open arms",
    )
    _add_upholstered_seat(prop, prop.sample_uniform(0.48, 0.82), 1, style)
    if prop.main and prop.sample_option("a footstool|an ottoman", 0.25):
        front = max(part.shape.high[2] for part in prop.parts.values())
        prop.add_part("footstool", build_pad(0.56, 0, 0.4, 0.48, 0, front + 0.27), prop.main)


@register_category(
    "sofa|couch|settee|divan|living room sofa",
    "base back leg*4 armrest*2 roll*2 cushion*4 backrest*4 pillow*2 chaise*2 wing*2",
    conditions="dirty",
    weight=3,
)
def build_sofa(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "armless": "armless|without arms|=futon",
        },
        boxy="boxy|with square arms",
        corner="L-shaped|sectional|corner|with a chaise",
        wing="high-backed|wingback|with a high back",
        rolled="classic|with rolled arms|chesterfield",
        modern="modern|with tall legs",
        framed="mid-century|Scandinavian|with open arms",
    )
    count = prop.sample_count("cushions|seats|seat cushions", [2, 2, 3, 3, 4], rare=[2, 3, 4])
    prop.record_fact(("two-seater|=loveseat", "three-seater", "four-seater|long")[count - 2])
    _add_upholstered_seat(prop, count * prop.sample_uniform(0.5, 0.74), count, style)


@register_category(
    "ottoman|footstool|pouf|pouffe|hassock|footrest",
    "body cushion leg|foot*4 button piping*2",
    conditions="dirty",
)
def build_ottoman(prop: Prop) -> None:
    main, radius, height = (
        prop.choose_main_material(*UPHOLSTERY),
        prop.sample_uniform(0.22, 0.33),
        prop.sample_uniform(0.32, 0.44),
    )
    style = prop.choose_style(
        round="round|Moroccan|with piping",
        drum="round|cylindrical|drum-shaped",
        cube="square|cube",
        long="rectangular|long|on legs",
    )
    top, legs = (
        prop.choose_material("a cushion|a top", main),
        prop.choose_material("legs|feet", *WOODS),
    )
    if style == "round":
        profile = [
            (0.92 * radius, 0),
            (1.08 * radius, 0.2 * height),
            (1.08 * radius, 0.76 * height),
            (0.88 * radius, 0.97 * height),
            (0.03, 0.94 * height),
        ]
        prop.add_part("body", make_lathe(profile, smooth=True), main)
        prop.add_part(
            "piping",
            make_arc(radius, 0.014, normal="y")
            .move(y=0.06 * height)
            .repeat_in_row(2, y=0.86 * height),
            top,
        )
        prop.add_part("button", make_sphere((0.04, 0.02, 0.04), (0, 0.95 * height, 0)), top)
    elif style == "drum":
        prop.add_part("body", make_cylinder(radius, height - 0.12, (0, 0.05, 0)), main)
        prop.add_part(
            "cushion", make_sphere((1.06 * radius, 0.08, 1.06 * radius), (0, height - 0.06, 0)), top
        )
        add_feet(prop, 0.55 * radius, 0.55 * radius, 0.05, legs)
    else:
        width, floor = (3.2 * radius, 0.18) if style == "long" else (2 * radius, 0.05)
        prop.add_part("body", build_pad(width, floor, height - 0.06, 1.8 * radius), main)
        prop.add_part(
            "cushion",
            build_pad(width + 0.02, height - 0.09, height + 0.04, 1.8 * radius + 0.02),
            top,
        )
        prop.add_part(
            "leg",
            build_leg(prop, floor + 0.03, 0.028)
            .move(0.38 * width, 0, 0.65 * radius)
            .mirror_corners(),
            legs,
        )
