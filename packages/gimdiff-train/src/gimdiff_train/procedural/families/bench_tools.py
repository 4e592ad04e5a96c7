"""Saws, wrenches and screwdrivers, built at unit length."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category

WOODS = ("wood", "oak", "pine", "walnut")


@register_category(
    "saw|hand saw|handsaw|carpenter's saw",
    "blade tooth*16 handle*2 frame|hub cord",
    conditions="rusty dirty",
    stands=False,
)
def build_saw(prop: Prop) -> None:
    style = prop.choose_style(
        {"circular": "=circular saw blade|=saw blade|=buzz saw"},
        panel="=wood saw|tapered",
        back="=backsaw|=tenon saw|with a rectangular blade",
        hack="=hacksaw|=bow saw|with a frame",
        buck="=bucksaw|=frame saw|rustic",
        crosscut="two-man|=crosscut saw|lumberjack",
    )
    main, width = (
        prop.choose_main_material("steel", "metal", labels="a blade"),
        prop.sample_uniform(0.14, 0.3),
    )
    if style == "circular":
        prop.add_part("blade", make_cylinder(0.42, 0.024, (0, 0, -0.012), axis="z"), main)
        prop.add_part(
            "tooth",
            make_extrusion([(-0.09, 0.38), (0.08, 0.38), (0.07, 0.52)], 0.022).repeat_radially(
                16, "z"
            ),
            main,
        )
        prop.add_part("hub", make_cylinder(0.1, 0.06, (0, 0, -0.03), axis="z"), "iron")
        scale_and_ground(prop, 0.35)
        return
    wood = prop.choose_material("a handle|a grip", *WOODS, "red plastic")
    heights = {
        "panel": (width, 0.7 * width, 0.4 * width),
        "back": (0.85 * width,) * 3,
        "buck": (0.05, 0.05, 0.05),
        "hack": (0.04, 0.04, 0.04),
        "crosscut": (0.08, 0.7 * width, 0.08),
    }[style]
    prop.add_part(
        "blade",
        make_loft(
            [
                (x, 0.007, height / 2, height / 2)
                for x, height in zip((0, 0.4, 0.8), heights, strict=True)
            ],
            axis="x",
            section="square",
        ),
        main,
    )
    prop.add_part(
        "tooth",
        make_extrusion(
            [(0, 0.012), (0.03, -0.035), (0.06, 0.012)], 0.013, (0.03, 0, 0)
        ).repeat_in_row(14, x=0.054),
        main,
    )
    if style == "crosscut":
        prop.add_part(
            "handle", make_cylinder(0.022, 0.3, (0, -0.01, 0)).repeat_in_row(2, x=0.8), wood
        )
    elif style == "buck":
        top = 0.22 + width
        prop.add_part(
            "handle",
            make_box((0.05, top + 0.1, 0.04), base=(0, -0.06, 0)).repeat_in_row(2, x=0.8),
            wood,
        )
        prop.add_part("frame", make_box((0.8, 0.045, 0.025), (0.4, 0.55 * top, 0), axis="x"), wood)
        prop.add_part("cord", make_cylinder(0.01, 0.8, (0, top, 0), axis="x"), "rope")
    else:
        prop.add_part(
            "handle",
            make_arc(0.075, 0.026, section="rounded").scale(y=width / 0.17).move(-0.07, width / 2),
            wood,
        )
        prop.add_part("handle", make_box((0.07, width + 0.02, 0.045), (0.005, width / 2, 0)), wood)
        if style == "hack":
            prop.add_part(
                "frame",
                make_tube(
                    [(0, width, 0), (0.68, width, 0), (0.77, 0.85 * width, 0), (0.8, 0, 0)],
                    0.018,
                    smooth=False,
                ),
                prop.choose_material("a frame", "red metal", "blue metal", "iron"),
            )
    scale_and_ground(prop, 1.6 if style == "crosscut" else 0.6)


@register_category(
    "wrench|spanner|mechanic's wrench",
    "handle jaw*3 grip screw",
    conditions="rusty dirty",
    stands=False,
)
def build_wrench(prop: Prop) -> None:
    style = prop.choose_style(
        {"crowbar": "=crowbar|=pry bar"},
        open="open-ended|double-ended",
        combination="=combination wrench|=ring spanner",
        pipe="=pipe wrench|=monkey wrench|adjustable",
    )
    main, radius = (
        prop.choose_main_material(
            *(("red metal",) if style in ("pipe", "crowbar") else ("steel", "silver"))
        ),
        prop.sample_uniform(0.07, 0.14),
    )
    if style == "crowbar":
        prop.add_part(
            "handle",
            make_tube(
                [
                    (0.07, 0, 0),
                    (0, 0.12, 0),
                    (0, 0.85, 0),
                    (0.03, 0.95, 0),
                    (0.1, 0.99, 0),
                    (0.17, 0.95, 0),
                    (0.21, 0.86, 0),
                ],
                [0.008, 0.022, 0.022, 0.022, 0.022, 0.022, 0.008],
                smooth=False,
            ),
            main,
        )
        scale_and_ground(prop, 0.7)
        return
    prop.add_part("handle", make_box((0.09, 0.66, 0.04), (0, 0.48, 0)), main)
    if style == "pipe":
        prop.add_part("jaw", make_box((0.24, 0.1, 0.075), (0.03, 0.76, 0)), main)
        prop.add_part(
            "jaw",
            make_tube(
                [
                    (-0.08, 0.6, 0),
                    (-0.08, 0.9, 0),
                    (-0.04, 0.88 + radius, 0),
                    (0.16, 0.88 + radius, 0),
                ],
                0.04,
                flatten=0.65,
                smooth=False,
                section="square",
            ),
            prop.choose_material("a jaw", "steel"),
        )
        prop.add_part(
            "screw", make_cylinder(0.06, 0.06, (-0.08, 0.63, 0), section="fluted"), "iron"
        )
    else:
        jaw = make_arc(
            radius,
            [factor * radius for factor in (0.28, 0.53, 0.56, 0.53, 0.28)],
            start=130,
            end=410,
            flatten=0.7,
            section="square",
        )
        prop.add_part("jaw", jaw.rotate(z=-15).move(y=0.8 + radius), main)
        lower = (
            jaw.scale(0.85, 0.85).rotate(z=165)
            if style == "open"
            else make_arc(0.85 * radius, 0.028, section="square")
        )
        prop.add_part("jaw", lower.move(y=0.16 - 0.85 * radius), main)
    if prop.sample_option("a grip|a padded grip", 0.3):
        prop.add_part(
            "grip",
            make_box((0.12, 0.34, 0.07), (0, 0.4, 0), bevel=True),
            prop.choose_material("a grip|a handle", "rubber", "blue rubber"),
        )
    scale_and_ground(prop, 0.28)


@register_category(
    "screwdriver|screw driver|turnscrew",
    "handle shaft tip*2 band",
    conditions="rusty dirty",
    stands=False,
)
def build_screwdriver(prop: Prop) -> None:
    style = prop.choose_style(
        {"chisel": "=chisel|=wood chisel"},
        fluted="with a ribbed handle",
        stubby="stubby|short",
        bulb="vintage|with a rounded handle",
    )
    main = prop.choose_main_material(
        *(
            WOODS
            if style in ("bulb", "chisel")
            else ("red plastic", "yellow plastic", "any plastic")
        ),
        labels="a handle|a grip",
    )
    length, radius = (
        (0.6, prop.sample_uniform(0.11, 0.155))
        if style == "stubby"
        else (prop.sample_uniform(0.3, 0.55), prop.sample_uniform(0.05, 0.1))
    )
    factors = (
        (0.6, 1, 1, 1, 0.65, 0.95, 0.6)
        if style in ("fluted", "stubby")
        else (0.4, 0.95, 1.15, 0.9, 0.55, 0.55, 0.5)
    )
    prop.add_part(
        "handle",
        make_lathe(
            [
                (factor * radius, t * length)
                for factor, t in zip(factors, (0, 0.06, 0.3, 0.62, 0.78, 0.9, 1), strict=True)
            ],
            smooth=True,
            section="fluted" if style == "fluted" else "round",
        ),
        main,
    )
    steel = prop.choose_material("a shaft|a tip", "steel")
    prop.add_part(
        "band",
        make_cylinder(0.7 * radius, 0.05, (0, length - 0.02, 0)),
        prop.choose_material("a collar", "black", "brass"),
    )
    prop.add_part(
        "shaft", make_cylinder(0.25 * radius, 0.92 - length, (0, length - 0.02, 0)), steel
    )
    tip = make_loft(
        [
            (0.55 if style == "chisel" else 0.86, 0.25 * radius, 0.25 * radius),
            (0.62 if style == "chisel" else 0.92, 0.55 * radius, 0.012),
            (1, (0.6 if style == "chisel" else 0.25) * radius, 0.005),
        ],
        section="square",
    )
    is_cross = (
        style != "chisel"
        and prop.choose_style(flat="flathead|flat-head", cross="Phillips|crosshead") == "cross"
    )
    prop.add_part("tip", [tip, tip.rotate(y=90)] if is_cross else tip, steel)
    scale_and_ground(prop, 0.1 if style == "stubby" else 0.22)
