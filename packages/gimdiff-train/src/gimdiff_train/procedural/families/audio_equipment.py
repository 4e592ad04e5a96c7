"""Speakers and radios."""

from gimdiff_train.procedural.families.interior_parts import (
    add_tripod,
    build_block,
    build_disc,
    build_panel,
    compute_centres,
)
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_cylinder,
    make_dome,
    make_lathe,
    make_loft,
    make_rod,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Vector


def _add_driver(prop: Prop, radius: float, centre: Vector, finish: Finish) -> None:
    profile = [(1, -0.2), (1, 0.22), (0.86, 0.22), (0.4, 0.1), (0.3, 0.12)]
    prop.add_part(
        "driver",
        make_lathe([(r * radius, z * radius) for r, z in profile], centre, axis="z"),
        finish,
    )
    prop.add_part(
        "cap",
        make_dome(0.36 * radius, 0.3 * radius, centre, axis="z").move(z=0.05 * radius),
        "black plastic",
    )


@register_category(
    "speaker|loudspeaker|audio speaker|sound speaker|hi-fi speaker",
    "body panel driver*4 cap*4 base|leg*3 knob*4 handle",
    conditions="dirty",
)
def build_speaker(prop: Prop) -> None:
    style = prop.choose_style(
        {"amplifier": "=amplifier|=guitar amp|=amp"},
        shelf="bookshelf|studio",
        tower="tower|floor-standing",
        cube="=subwoofer|cube-shaped",
        stage="PA|on a tripod|on a stand",
    )
    main, x = (
        prop.choose_main_material("black plastic", "walnut", "oak", "charcoal plastic"),
        prop.sample_uniform(0.1, 0.14) * (1 if style in ("shelf", "tower") else 1.6),
    )
    height, y = (
        x
        * (1 if style == "cube" else prop.sample_uniform(0.88, 1.3))
        * {"tower": 7, "cube": 2.1, "amplifier": 1.9}.get(style, 3.3),
        0.65 if style == "stage" else 0.02,
    )
    prop.add_part("body", build_block(2 * x, y, y + height, 1.8 * x), main)
    if style == "stage":
        add_tripod(prop, 0.36, y + 0.03, 0.018, prop.choose_material("a stand", "black metal"))
    else:
        prop.add_part(
            "base",
            build_block(
                2.3 * x if style == "tower" else 1.7 * x,
                0,
                0.03,
                2.1 * x if style == "tower" else 1.5 * x,
            ),
            "black plastic",
        )
    if style == "amplifier":
        prop.add_part(
            "panel",
            build_panel(1.8 * x, 0.65 * height, (0, y + 0.38 * height, 0.9 * x), 0.01),
            "taupe wicker",
        )
        prop.add_part(
            "knob",
            build_disc(0.014, (-0.6 * x, y + 0.86 * height, 0.9 * x), 0.018).repeat_in_row(
                4, x=0.4 * x
            ),
            "gold",
        )
        prop.add_part("handle", make_arc(0.07, 0.01, (0, y + height - 0.03, 0), end=180), "rubber")
        return
    prop.add_part(
        "panel",
        build_panel(1.8 * x, height - 0.2 * x, (0, y + height / 2, 0.9 * x), 0.012),
        prop.choose_material("a front panel", "charcoal plastic"),
    )
    count, cones = (
        prop.sample_count("drivers|cones", {"tower": [3, 4], "cube": [1]}.get(style, [2])),
        prop.choose_material("cones|drivers", "silver", "light grey plastic", "yellow plastic"),
    )
    for index, centre in enumerate(compute_centres(y + 0.2 * x, y + height - 0.1 * x, count)):
        _add_driver(
            prop,
            x * (0.45 if index == count - 1 > 0 else 0.72),
            (0, centre, 0.9 * x + 0.012),
            cones,
        )


@register_category(
    "radio|radio set|wireless set|radio receiver|transistor radio",
    "body grille driver*2 cap*2 dial knob*3 handle antenna deck base bar*3",
    conditions="dirty",
    weight=1.5,
)
def build_radio(prop: Prop) -> None:
    style = prop.choose_style(
        cathedral="antique|cathedral|arched|1930s",
        table="vintage|retro|1950s",
        portable="portable|with a handle",
        boombox="=boombox|=ghetto blaster|=stereo|=cassette player",
    )
    main = prop.choose_main_material(
        *(
            ("walnut", "mahogany")
            if style in ("cathedral", "table")
            else ("any plastic", "silver", "red plastic")
        )
    )
    x, top, z = (
        prop.sample_uniform(0.14, 0.18) * (1.6 if style == "boombox" else 1),
        prop.sample_uniform(0.18, 0.23),
        prop.sample_uniform(0.05, 0.075),
    )
    knobs, grille = (
        prop.choose_material("knobs|dials", "brass", "cream plastic", "silver"),
        prop.choose_material("a grille|a speaker", "canvas", "charcoal wicker"),
    )
    if style == "cathedral":
        prop.add_part(
            "body",
            make_loft([(-1.4 * z, x, top), (z, x, top)], (0, top, 0), axis="z", section="arch"),
            main,
        )
        prop.add_part("base", build_block(2 * x + 0.03, 0, 0.03, 2.4 * z + 0.03, 0, -0.2 * z), main)
        prop.add_part("grille", build_disc(0.62 * x, (0, 1.2 * top, z), 0.006), grille)
        prop.add_part(
            "bar",
            build_panel(0.012, 1.3 * x, (-0.3 * x, 1.2 * top, z), 0.012).repeat_in_row(
                3, x=0.3 * x
            ),
            main,
        )
        prop.add_part("dial", build_disc(0.03, (0, 0.085, z), 0.008), "amber glow")
        prop.add_part("knob", build_disc(0.02, (0.58 * x, 0.075, z), 0.018).mirror_pair(), knobs)
        return
    prop.add_part(
        "body",
        make_loft(
            [(-z, x, top / 2), (z, x, top / 2)],
            (0, top / 2, 0),
            axis="z",
            section="rounded" if style == "table" else "square",
        ),
        main,
    )
    if style == "boombox":
        for side in 1, -1:
            _add_driver(prop, 0.33 * top, (side * 0.62 * x, 0.42 * top, z), grille)
        prop.add_part(
            "deck", build_panel(0.5 * x, 0.4 * top, (0, 0.4 * top, z), 0.008), "charcoal glass"
        )
        prop.add_part("dial", build_panel(1.3 * x, 0.022, (0, 0.87 * top, z), 0.008), "amber glow")
        prop.add_part(
            "knob",
            make_cylinder(0.014, 0.025, (-0.05, top - 0.01, 0.02)).repeat_in_row(3, x=0.05),
            knobs,
        )
    else:
        prop.add_part(
            "grille", build_panel(0.85 * x, 0.66 * top, (-0.38 * x, top / 2, z), 0.006), grille
        )
        prop.add_part(
            "dial", build_panel(0.65 * x, 0.22 * top, (0.48 * x, 0.7 * top, z), 0.006), "cream glow"
        )
        prop.add_part(
            "knob",
            build_disc(0.02, (0.3 * x, 0.33 * top, z), 0.016).repeat_in_row(2, x=0.36 * x),
            knobs,
        )
    if style != "table":
        prop.add_part(
            "handle",
            make_tube(
                [
                    (0.7 * x * side, top + rise, 0)
                    for side, rise in ((-1, -0.01), (-1, 0.05), (1, 0.05), (1, -0.01))
                ],
                0.008,
                smooth=False,
                flatten=1.6,
            ),
            prop.choose_material("a handle", "black plastic", "leather"),
        )
    if prop.sample_option("an antenna|an aerial", 0.55):
        prop.add_part(
            "antenna",
            make_rod((0.6 * x, top - 0.02, -0.6 * z), (0.95 * x, top + 0.19, -0.6 * z), 0.0045),
            "silver",
        )
