"""Televisions, computers, telephones and arcade machines."""

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    build_block,
    build_disc,
    build_foot,
    build_pad,
    build_panel,
    build_shell,
    compute_centres,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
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
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category

CASINGS = ("black plastic", "charcoal plastic", "silver", "white plastic")


def _sample_screen_finish(prop: Prop) -> Finish:
    if (
        prop.choose_style(
            on="switched on|with a glowing screen", off="switched off|with a dark screen"
        )
        == "on"
    ):
        return prop.choose_material(
            "a screen|a display", "sky blue glow", "azure glow", "teal glow"
        )
    return prop.choose_material("a screen|a display", "dark slate grey glass")


def _add_flat_screen(prop: Prop, width: float, height: float, y: float, main: Finish) -> None:
    """A panel whose bottom edge is at the height `y`."""
    prop.add_part("body", build_block(width, y, y + height, 0.05 * width), main)
    screen = build_panel(
        0.93 * width, height - 0.07 * width, (0, y + height / 2, 0.025 * width), 0.012 * width
    )
    prop.add_part("screen", screen, _sample_screen_finish(prop))


def _add_tube_screen(
    prop: Prop, width: float, height: float, y: float, margin: float, main: Finish
) -> None:
    """A cathode-ray tube whose front is at z = 0.2 `width`, with `margin` free on the right."""
    x, half = width / 2, height / 2
    stations = [
        (-0.5 * width, 0.65 * x, 0.7 * half, -0.3 * half),
        (-0.1 * width, x, half),
        (0.2 * width, x, half),
    ]
    prop.add_part("body", make_loft(stations, (0, y + half, 0), axis="z", section="square"), main)
    screen = make_box(
        (0.86 * width - margin, 0.8 * height, 0.08 * width),
        (-margin / 2, y + half, 0.2 * width),
        axis="z",
        bevel=True,
    )
    prop.add_part("screen", screen, _sample_screen_finish(prop))


def _add_keys(prop: Prop, width: float, depth: float, y: float, z: float, finish: Finish) -> None:
    """Four rows of keys, centred on (0, `y`, `z`)."""
    for centre in compute_centres(z - depth / 2, z + depth / 2, 4):
        prop.add_part(
            "keys", make_box((width, 0.012, 0.19 * depth), (0, y, centre), axis="x"), finish, "ribs"
        )


@register_category(
    "television|TV|television set|telly|TV set",
    "body screen stand base leg*4 knob*2 grille antenna*2 mount cabinet shelf",
    conditions="dirty",
    weight=2,
)
def build_television(prop: Prop) -> None:
    style = prop.choose_style(
        stand="flat-screen|modern|on a stand|LCD",
        feet="flat-screen|widescreen|with two feet",
        unit="flat-screen|on a TV stand|on a cabinet",
        tube="CRT|old|retro|boxy",
        console="vintage|1950s|on legs|retro",
    )
    if style in ("stand", "feet", "unit"):
        main, width = prop.choose_main_material(*CASINGS), prop.sample_uniform(0.9, 1.3)
        lift = 0.1 if style == "feet" else prop.sample_uniform(0.07, 0.26)
        _add_flat_screen(prop, width, prop.sample_uniform(0.5, 0.68) * width, lift, main)
        finish = prop.choose_material("a stand", main, "silver")
        if style != "feet":
            prop.add_part("stand", build_block(0.12, 0.01, lift + 0.2, 0.05, 0, -0.025), finish)
            prop.add_part("base", build_pad(0.45 * width, 0, 0.03, 0.18 + 0.7 * lift), finish)
        else:
            prop.add_part(
                "leg",
                make_rod(
                    (0.38 * width, 0.005, 0.13), (0.35 * width, 0.115, 0), 0.014
                ).mirror_corners(),
                finish,
            )
        if style == "unit":
            size = (width * prop.sample_uniform(0.95, 1.4), prop.sample_uniform(0.3, 0.5), 0.44)
            cabinet = prop.choose_material("a cabinet", "walnut", "oak", main)
            prop.transform_parts(lambda shape: shape.move(y=size[1] - 0.012))
            prop.add_part("cabinet", build_shell(size, (0, 0, 0), 0.04), cabinet)
            prop.add_part(
                "shelf",
                make_box((size[0] - 0.04, 0.035, 0.4), (0, size[1] / 2, 0), axis="x"),
                cabinet,
            )
        return
    main, width = (
        prop.choose_main_material("walnut", "wood", "grey plastic", "any plastic"),
        prop.sample_uniform(0.5, 0.72),
    )
    height, y = (
        width * prop.sample_uniform(0.58, 0.9),
        prop.sample_uniform(0.16, 0.45) * (style == "console"),
    )
    _add_tube_screen(prop, width, height, y, 0.18 * width, main)
    prop.add_part(
        "knob",
        build_disc(
            0.045 * width, (0.38 * width, y + 0.58 * height, 0.2 * width), 0.025
        ).repeat_in_row(2, y=0.22 * height),
        prop.choose_material("knobs|dials", "silver", "brass"),
    )
    prop.add_part(
        "grille",
        build_panel(
            0.13 * width, 0.3 * height, (0.38 * width, y + 0.26 * height, 0.2 * width), 0.012
        ),
        "charcoal",
        "ribs",
    )
    if y:
        prop.add_part(
            "leg",
            [
                leg.move(z=-0.1 * width)
                for leg in make_rod(
                    (0.42 * width, 0, 0.28 * width),
                    (0.3 * width, y + 0.02, 0.2 * width),
                    0.012,
                    end_scale=2,
                ).mirror_corners()
            ],
            prop.choose_material("legs", "walnut", main),
        )
    depth_scale = prop.sample_uniform(0.8, 1.35)
    prop.transform_parts(lambda shape: shape.scale(z=depth_scale))
    if prop.sample_option("antennas|an antenna|an aerial|rabbit ears", 0.6):
        prop.add_part("mount", make_dome(0.05, 0.05, (0, y + height - 0.01, 0)), "black plastic")
        prop.add_part(
            "antenna",
            make_rod((0, y + height, 0), (0.17, y + height + 0.3, 0), 0.007).mirror_pair(),
            "silver",
        )


@register_category(
    "laptop|notebook computer|laptop computer|portable computer",
    "base lid screen keys*4 touchpad hinge logo handle",
    conditions="dirty",
)
def build_laptop(prop: Prop) -> None:
    style = prop.choose_style(
        slim="slim|modern|=ultrabook",
        gaming="gaming|with a backlit keyboard",
        retro="old|retro|bulky",
        rugged="rugged|military|with a handle",
    )
    main = prop.choose_main_material(
        *{"retro": ("beige plastic",), "rugged": ("army green plastic", "charcoal plastic")}.get(
            style, CASINGS
        )
    )
    x, z, y = (
        prop.sample_uniform(0.14, 0.22),
        prop.sample_uniform(0.1, 0.14),
        {"slim": 0.013, "gaming": 0.022}.get(style, 0.038),
    )
    prop.add_part("base", build_block(2 * x, 0, y, 2 * z), main)
    prop.add_part(
        "hinge", make_cylinder(0.009, 1.6 * x, (-0.8 * x, y, 0.004 - z), axis="x"), "charcoal"
    )
    prop.add_part("lid", build_block(2 * x, y + 0.002, y * 1.5 + 0.008, 2 * z), main)
    prop.add_part("logo", make_cylinder(0.02, 0.01, (0, 1.5 * y + 0.002, 0)), "silver")
    if style == "rugged":
        prop.add_part(
            "handle", make_arc(0.045, 0.008, (0, y / 2, z - 0.005), normal="y", end=180), "rubber"
        )
    if prop.sample_flag("closed|shut|with the lid closed", 0.1):
        return
    prop.record_fact("open")
    margin = 0.025 + 0.6 * y
    prop.add_part(
        "screen",
        make_box((2 * x - margin, 0.009, 2 * z - margin), (0, y + 0.002, 0)),
        _sample_screen_finish(prop),
    )
    angle = prop.sample_uniform(88, 138)
    prop.transform_parts(
        lambda shape: shape.rotate(x=-angle, about=(0, y + 0.002, 0.004 - z)),
        "lid",
        "screen",
        "logo",
    )
    _add_keys(
        prop,
        1.72 * x,
        z,
        y,
        -0.28 * z,
        prop.choose_material(
            "a keyboard|keys", "any glow" if style == "gaming" else "gunmetal plastic"
        ),
    )
    prop.add_part("touchpad", make_box((0.09, 0.008, 0.5 * z), (0, y, 0.62 * z)), "grey plastic")


@register_category(
    "computer|desktop computer|PC|personal computer|desktop PC|workstation",
    "body*2 screen*2 stand*2 base*2 case drive*2 button keyboard keys*4 mouse mat fan*2",
    conditions="dirty",
    weight=2,
)
def build_computer(prop: Prop) -> None:
    style = prop.choose_style(
        {"monitor": "=monitor|=computer monitor|=computer screen"},
        tower="with a tower|modern",
        dual="with two monitors|dual-monitor|with two screens",
        gaming="gaming|with RGB fans",
        single="all-in-one|minimalist",
        retro="retro|old|with a CRT monitor|1990s",
    )
    main, width = (
        prop.choose_main_material(
            *(("beige plastic", "cream plastic") if style == "retro" else CASINGS)
        ),
        prop.sample_uniform(0.44, 0.78) if style != "retro" else prop.sample_uniform(0.46, 0.62),
    )
    if style == "retro":
        _add_tube_screen(prop, 0.7 * width, 0.58 * width, 0.135, 0, main)
        prop.add_part("stand", make_cylinder(0.08, 0.05, (0, 0.1, -0.02)), main)
        prop.add_part("case", build_block(0.85 * width, 0, 0.115, 0.32, 0, -0.05), main)
        prop.add_part(
            "drive",
            build_panel(0.14, 0.018, (0.1, 0.055, 0.11), 0.01).repeat_in_row(2, y=0.032),
            "charcoal",
        )
    else:
        _add_flat_screen(
            prop,
            width,
            prop.sample_uniform(0.48, 0.75) * width,
            prop.sample_uniform(0.07, 0.18),
            main,
        )
        prop.add_part("stand", build_block(0.07, 0.005, 0.28, 0.03, 0, -0.02), main)
        prop.add_part("base", build_pad(0.22, 0, 0.026, 0.17), main)
    if style == "monitor":
        return
    if style == "dual":
        prop.transform_parts(lambda shape: shape.rotate(y=-16).move(x=0.475 * width))
        for part in list(prop.parts.values()):
            prop.add_part(part.name, part.shape.mirror(), part.finish)
    x = width / 2 + 0.12
    if style in ("tower", "gaming"):
        prop.add_part(
            "case",
            build_block(0.19, 0, prop.sample_uniform(0.41, 0.6), 0.38, x, -0.04),
            prop.choose_material("a tower|a case", main),
        )
        if style == "gaming":
            prop.add_part(
                "fan",
                make_arc(0.055, 0.014, (x, 0.12, 0.15)).repeat_in_row(2, y=0.17),
                prop.choose_material("fans|lights", "any glow"),
            )
        else:
            prop.add_part(
                "drive",
                build_panel(0.15, 0.035, (x, 0.32, 0.15), 0.01).repeat_in_row(2, y=0.055),
                "grey plastic",
            )
            prop.add_part("button", build_disc(0.018, (x, 0.18, 0.15), 0.012), "cyan glow")
    prop.add_part(
        "keyboard",
        build_block(0.4, 0, 0.024, 0.15, 0, 0.23),
        prop.choose_material("a keyboard", main),
    )
    _add_keys(prop, 0.37, 0.13, 0.027, 0.23, prop.choose_material("keys", "grey plastic"))
    prop.add_part(
        "mouse",
        make_sphere((0.032, 0.02, 0.05), (0.27, 0.018, 0.25), axis="z"),
        prop.choose_material("a mouse", main),
    )


@register_category(
    "telephone|phone|telephone set|landline phone",
    "body handset earpiece*2 cradle*2 dial*2 button*12 screen antenna stem bell*2 shelf",
    conditions="dirty",
    stands=False,
    weight=1.5,
)
def build_telephone(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "smart": "=smartphone|=smart phone|=mobile phone|=cell phone",
            "brick": "=brick phone|=walkie-talkie|=cordless phone",
        },
        wall="=wall phone|wall-mounted|antique|with bells",
        rotary="rotary|retro|with a rotary dial",
        buttons="office|push-button|with a keypad",
        candlestick="candlestick|antique|1920s",
    )
    main, x = (
        prop.choose_main_material("black plastic", "red plastic", "cream plastic", "any plastic"),
        prop.sample_uniform(0.065, 0.12),
    )
    if style in ("smart", "brick"):
        z = 0.004 if style == "smart" else 0.018
        prop.add_part(
            "body", make_box((0.072, 0.16, 2 * z), base=(0, 0, 0), bevel=style == "brick"), main
        )
        prop.add_part(
            "screen",
            build_panel(0.064, 0.14, (0, 0.082, z), 0.002)
            if style == "smart"
            else build_panel(0.05, 0.04, (0, 0.118, z), 0.003),
            _sample_screen_finish(prop),
        )
        if style == "brick":
            prop.add_part("antenna", make_cylinder(0.005, 0.08, (0.25 * x, 0.15, 0)), "rubber")
            for button in build_panel(0.012, 0.011, (-0.018, 0.025, z), 0.004).repeat_in_row(
                3, x=0.018
            ):
                prop.add_part("button", button.repeat_in_row(4, y=0.018), "light grey plastic")
        return
    trim = prop.choose_material(
        "buttons|keys" if style == "buttons" else "a dial", "cream plastic", "silver"
    )
    if style == "wall":
        height, z = prop.sample_uniform(0.27, 0.4), prop.sample_uniform(0.04, 0.075)
        prop.add_part("body", build_block(2 * x, 0, height, 2 * z), main)
        prop.add_part(
            "bell",
            make_dome(0.42 * x, 0.03, (0.48 * x, height - 0.06, z - 0.005), axis="z").mirror_pair(),
            "brass",
        )
        prop.add_part("dial", build_disc(0.045, (0, 0.5 * height, z), 0.01), trim)
        prop.add_part(
            "button",
            build_disc(0.007, (0.031, 0.5 * height, z + 0.01), 0.005).repeat_radially(
                10, "z", (0, 0.5 * height, 0)
            ),
            "charcoal",
        )
        prop.add_part("shelf", make_box((1.9 * x, 0.018, 0.09), (0, 0.05, z + 0.03)), main)
        handset, y = prop.choose_material("a handset|a receiver", "black plastic"), 0.55 * height
        prop.add_part(
            "cradle", make_rod((0, y + 0.05, 0), (-x - 0.055, y + 0.05, 0), 0.008), "brass"
        )
        prop.add_part(
            "handset",
            make_tube(
                [(0.018 * t * t - x - 0.06, y + 0.09 * t, 0) for t in (-1, -0.5, 0, 0.5, 1)], 0.014
            ),
            handset,
        )
        earpiece = make_dome(0.032, -0.042, (-x - 0.012, y - 0.09, 0), axis="x")
        prop.add_part("earpiece", earpiece.repeat_in_row(2, y=0.18), handset)
        return
    if style == "candlestick":
        prop.add_part("body", build_foot(0.8 * x, 0.05, 0.014), main)
        prop.add_part(
            "stem",
            make_cylinder(0.013, 0.23, (0, 0.03, 0)),
            prop.choose_material("a stem", "brass", main),
        )
        prop.add_part(
            "earpiece",
            make_lathe(
                [(0.022, -0.025), (0.028, 0), (0.012, 0.018), (0.034, 0.06)], (0, 0.27, 0), axis="z"
            ),
            main,
        )
        prop.add_part("cradle", make_rod((0, 0.22, 0), (-0.06, 0.225, 0), 0.006), "brass")
        prop.add_part(
            "handset",
            make_lathe(
                [(0.028, 0), (0.028, 0.015), (0.014, 0.03), (0.012, 0.11)], (-0.06, 0.125, 0)
            ),
            main,
        )
        prop.add_part("dial", make_cylinder(0.034, 0.022).rotate(x=30).move(0, 0.018, 0.035), trim)
        return
    top = prop.sample_uniform(0.055, 0.135)
    prop.add_part(
        "body",
        make_extrusion(
            [(-0.08, 0), (0.1, 0), (0.1, 0.025), (-0.01, top), (-0.07, top)], 2 * x, axis="x"
        ),
        main,
    )
    prop.add_part(
        "cradle",
        build_block(0.014, top - 0.01, top + 0.04, 0.035, 0.035, -0.04).mirror_pair(),
        main,
    )
    handset = prop.choose_material("a handset|a receiver", main)
    prop.add_part(
        "handset",
        make_tube(
            [(t * (x + 0.02), top + 0.045 - 0.022 * t * t, -0.04) for t in (-1, -0.5, 0, 0.5, 1)],
            0.014,
        ),
        handset,
    )
    prop.add_part(
        "earpiece", make_dome(0.032, 0.042, (x + 0.022, top - 0.008, -0.04)).mirror_pair(), handset
    )
    if style == "rotary":
        prop.add_part("dial", make_cylinder(0.05, 0.014, (0, -0.005, 0)), trim)
        prop.add_part(
            "button", make_cylinder(0.008, 0.014, (0.036, 0, 0)).repeat_radially(10), "charcoal"
        )
        prop.add_part("dial", make_cylinder(0.018, 0.015), main)
    else:
        for button in make_box((0.021, 0.016, 0.016), (-0.03, 0, -0.036)).repeat_in_row(3, x=0.03):
            prop.add_part("button", button.repeat_in_row(4, z=0.024), trim)
    slope = float(np.degrees(np.arctan2(top - 0.025, 0.11)))
    prop.transform_parts(
        lambda shape: shape.rotate(x=slope).move(0, (top + 0.025) / 2, 0.045), "dial", "button"
    )


@register_category(
    "arcade machine|arcade cabinet|arcade game|video game cabinet|coin-op machine",
    "body side*2 stool*2 hood marquee bezel screen panel joystick*4 ball*4 button*8 slot*3",
    conditions="dirty",
)
def build_arcade_machine(prop: Prop) -> None:
    main = prop.choose_main_material("any paint", "red paint", "purple paint", "blue paint")
    style = prop.choose_style(
        upright="upright|classic|1980s",
        bartop="bartop|tabletop|countertop",
        open="Japanese|with a slanted screen",
    )
    count = prop.sample_count("joysticks", [1, 2], rare=[1, 2, 4])
    x, y = (
        prop.sample_uniform(0.22, 0.44) + 0.04 * count,
        0.16 if style == "bartop" else prop.sample_uniform(0.66, 1.05),
    )
    prop.add_part("body", build_block(2 * x, 0, y - 0.02, 0.62, 0, -0.02), main)
    prop.add_part(
        "hood",
        make_extrusion(
            [(-0.33, -0.04), (0.14, -0.04), (-0.04, 0.66), (-0.04, 0.82), (-0.33, 0.82)],
            2 * x,
            (0, y, 0),
            axis="x",
        ),
        main if style == "open" else "charcoal",
    )
    if style != "open":
        prop.add_part(
            "side",
            make_extrusion(
                [
                    (-0.35, -0.1),
                    (0.34, -0.1),
                    (0.34, 0.06),
                    (0.12, 0.25),
                    (0.1, 0.56),
                    (0.24, 0.66),
                    (0.24, 0.87),
                    (-0.35, 0.87),
                ],
                0.05,
                (x, y, 0),
                axis="x",
            ).mirror_pair(),
            prop.choose_material("sides|side panels", main),
        )
        prop.add_part("bezel", build_block(2 * x, y + 0.64, y + 0.85, 0.52, 0, -0.07), main)
    prop.add_part(
        "marquee",
        build_panel(2 * x - 0.1, 0.14, (0, y + 0.745, -0.04 if style == "open" else 0.19), 0.022),
        prop.choose_material("a marquee|a sign", "yellow glow", "any glow"),
    )
    prop.add_part(
        "screen",
        build_panel(2 * x - 0.14, 0.44, (0, 0, 0), 0.02).rotate(x=-14.4).move(0, y + 0.34, 0.045),
        prop.choose_material("a screen", "cyan glow", "azure glow", "green glow"),
    )
    prop.add_part(
        "panel",
        build_block(2 * x - 0.03, y - 0.08, y + 0.02, 0.34, 0, 0.25),
        prop.choose_material("a control panel", "charcoal plastic", "white plastic"),
    )
    for index, centre in enumerate(compute_centres(0.04 - x, x - 0.04, count)):
        prop.add_part("joystick", make_cylinder(0.012, 0.09, (centre - 0.055, y, 0.3)), "silver")
        prop.add_part(
            "ball",
            make_sphere(0.032, (centre - 0.055, y + 0.1, 0.3)),
            ("red", "blue", "green", "yellow")[index],
        )
        prop.add_part(
            "button",
            make_cylinder(0.024, 0.04, (centre + 0.03, y, 0.35)).repeat_in_row(
                2, x=0.025, z=-0.075
            ),
            "yellow plastic",
        )
    if style != "bartop":
        prop.add_part("slot", build_panel(0.26, 0.32, (0, 0.45, 0.29), 0.02), "black metal")
        prop.add_part(
            "slot", build_panel(0.045, 0.07, (0.06, 0.52, 0.31), 0.02).mirror_pair(), "red glow"
        )
        if prop.sample_option("a stool|a seat", 0.35):
            height = y - 0.25
            profile = [(0.2, 0), (0.2, 0.03), (0.035, 0.08), (0.035, height)]
            prop.add_part("stool", make_lathe(profile, (0, 0, 0.75)), "silver")
            prop.add_part("stool", make_sphere((0.2, 0.06, 0.2), (0, height, 0.75)), main)
