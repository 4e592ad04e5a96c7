"""Kitchen and household appliances."""

from itertools import pairwise

from gimdiff_train.procedural.families.interior_parts import (
    add_feet,
    build_block,
    build_disc,
    build_foot,
    build_pad,
    build_panel,
    build_shell,
    build_turning,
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
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Vector

ENAMELS = ("white ceramic", "white ceramic", "steel", "black plastic", "cream ceramic")


def _add_knobs(prop: Prop, count: int, span: Vector, y: float, z: float, radius: float) -> None:
    knobs = [
        build_disc(radius, (x, y, z), radius) for x in compute_centres(span[0], span[1], count)
    ]
    prop.add_part("knob", knobs, prop.choose_material("knobs|dials", "black plastic", "silver"))


@register_category(
    "fridge|refrigerator|fridge freezer|icebox|freezer",
    "body door*4 handle*4 base dispenser note*3 shelf*2 food*3",
    conditions="rusty dirty dented",
    weight=2,
)
def build_fridge(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "open": "open|with an open door|with food inside",
        },
        top="with a top freezer",
        mini="=mini fridge|=minibar|=bar fridge",
        bottom="with a bottom freezer|modern",
        double="side-by-side|American|double-door",
        retro="retro|vintage|1950s|rounded",
    )
    main = prop.choose_main_material(
        *(("mint ceramic", "red ceramic", "any ceramic") if style == "retro" else ENAMELS)
    )
    x, z = (
        prop.sample_uniform(0.25, 0.41)
        + {"double": 0.2, "retro": 0.06, "mini": -0.02}.get(style, 0),
        prop.sample_uniform(0.24, 0.39),
    )
    top = prop.sample_uniform(1.4, 2.0) * {"mini": 0.48, "retro": 0.76}.get(style, 1)
    if style == "mini":
        x, z = min(x, 0.33), min(z, 0.3)
    prop.add_part("base", build_block(1.7 * x, 0, 0.1, 1.6 * z), "charcoal")
    size = (2 * x, top - 0.05, 2 * z)
    prop.add_part(
        "body",
        build_shell(size, (0, 0.05, 0), 0.05)
        if style == "open"
        else make_box(size, base=(0, 0.05, 0), bevel=style == "retro"),
        main,
    )
    splits = {"top": [0.68], "bottom": [0.36], "double": [], "retro": [0.7]}.get(style, [])
    levels = [0.07, *(top * split for split in splits), top - 0.06 * (style == "retro")]
    doors, handles = (
        prop.choose_material("doors", main),
        prop.choose_material("handles", "silver", "silver", "black plastic"),
    )
    width, centre = (x - 0.03, x / 2) if style == "double" else (2 * x - 0.04, 0)
    for low, high in pairwise(levels):
        door = make_box(
            (width, high - low - 0.035, 0.1),
            base=(centre, low + 0.01, z + 0.01),
            bevel=style == "retro",
        )
        length = min(0.42, 0.45 * (high - low))
        y = min(max(0.6 * top, low + 0.7 * length), high - 0.8 * length)
        handle = build_panel(0.035, length, (centre - width / 2 + 0.08, y, z + 0.07), 0.035)
        prop.add_part("door", door.mirror_pair() if centre else door, doors)
        prop.add_part("handle", handle.mirror_pair() if centre else handle, handles)
    if style == "double":
        prop.add_part(
            "dispenser", build_panel(0.2, 0.3, (-0.6 * x, 0.62 * top, z + 0.06), 0.02), "charcoal"
        )
    elif style == "open":
        prop.transform_parts(
            lambda shape: shape.rotate(y=135, about=(x - 0.03, 0, z)), "door", "handle"
        )
        prop.add_part(
            "shelf",
            make_box((2 * x - 0.04, 0.03, 1.7 * z), (0, top / 3, 0)).repeat_in_row(2, y=top / 3),
            "glass",
        )
        for offset, level, colour in (
            (-0.12, 1.0, "red"),
            (0.1, 1.0, "lime"),
            (-0.08, 2.0, "orange"),
        ):
            prop.add_part(
                "food", make_cylinder(0.07, 0.22, (offset, level * top / 3, z - 0.14)), colour
            )
    elif prop.sample_option("magnets|notes|stickers", 0.2):
        for offset, level, colour in (
            (0.03, 0.84, "yellow"),
            (0.17, 0.8, "sky blue"),
            (0.1, 0.55, "pink"),
        ):
            prop.add_part(
                "note", build_panel(0.1, 0.11, (offset, level * top, z + 0.055), 0.02), colour
            )


@register_category(
    "stove|oven|cooker|kitchen stove|kitchen range|cooking stove",
    "body top door*2 window*2 handle*2 burner*6 knob*6 panel pipe leg*4 hood",
    conditions="rusty dirty",
    weight=2,
)
def build_stove(prop: Prop) -> None:
    style = prop.choose_style(
        {"potbelly": "=potbelly stove|=wood stove|=wood-burning stove"},
        gas="gas|modern",
        electric="electric|with a back panel",
        antique="antique|with a stovepipe|with a chimney|old-fashioned",
    )
    main = prop.choose_main_material(*(("iron",) if style in ("antique", "potbelly") else ENAMELS))
    floor = 0.18 * (style in ("antique", "potbelly"))
    if style == "potbelly":
        radius = prop.sample_uniform(0.25, 0.32)
        prop.add_part(
            "body",
            build_turning((0.8, 0.75, 1, 0.95, 0.65), (0, 0.15, 0.45, 0.7, 1), radius, floor, 0.88),
            main,
        )
        prop.add_part("top", make_cylinder(0.85 * radius, 0.05, (0, 0.86, 0)), main)
        prop.add_part("pipe", make_cylinder(0.07, 0.6, (0, 0.88, -0.06)), main)
        prop.add_part(
            "leg", make_rod((0.2, 0, 0.2), (0.12, 0.22, 0.12), 0.03).mirror_corners(), main
        )
        prop.add_part("door", build_panel(0.25, 0.24, (0, 0.56, radius - 0.04), 0.06), main)
        prop.add_part("window", build_panel(0.17, 0.14, (0, 0.56, radius + 0.02), 0.015), "flame")
        return
    count = prop.sample_count("burners|hobs|rings", [2, 4, 4, 4, 6, 6], rare=[2, 4, 6])
    x, z = 0.1 + count * prop.sample_uniform(0.048, 0.075), prop.sample_uniform(0.26, 0.37)
    prop.add_part("body", build_block(2 * x, floor, 0.87, 2 * z), main)
    prop.add_part(
        "top",
        build_block(2 * x + 0.03, 0.86, 0.9, 2 * z + 0.03),
        prop.choose_material("a top|a cooktop", "steel", main),
    )
    burners = prop.choose_material("burners|hobs", "black metal")
    for centre in compute_centres(0.03 - x, x - 0.03, count // 2):
        ring = make_lathe(
            [
                (0.095, 0),
                (0.095, 0.035),
                (0.07, 0.035),
                (0.06, 0.024),
                (0.035, 0.024),
                (0.035, 0.042),
            ],
            (centre, 0.89, 0.13),
        )
        prop.add_part("burner", ring.mirror_pair("z"), burners)
    door_count = 2 if count == 6 else 1
    width, doors, handles = (
        2 * x / door_count - 0.06,
        prop.choose_material("a door", main),
        prop.choose_material("a handle", "silver", "brass"),
    )
    for centre in compute_centres(-x, x, door_count):
        prop.add_part("door", build_block(width, floor + 0.08, 0.72, 0.04, centre, z), doors)
        prop.add_part(
            "window",
            build_block(0.72 * width, floor + 0.18, 0.58, 0.03, centre, z + 0.02),
            "flame" if floor else "charcoal glass",
        )
        prop.add_part(
            "handle",
            make_box((0.8 * width, 0.028, 0.06), (centre, 0.66, z + 0.035), axis="x"),
            handles,
        )
    _add_knobs(prop, count, (0.04 - x, x - 0.04), 0.79, z + 0.01, 0.024)
    if style == "electric":
        prop.add_part("panel", build_block(2 * x, 0.88, 1.06, 0.06, 0, 0.02 - z), main)
    elif style == "gas" and prop.sample_option("a hood|an extractor hood|a range hood", 0.4):
        prop.add_part("panel", build_block(2 * x, 0.88, 1.5, 0.05, 0, 0.02 - z), "steel")
        profile = [(1, 1.45), (1, 1.52), (0.35, 1.72), (0.35, 1.98)]
        prop.add_part(
            "hood", make_lathe(profile, section="square").scale(x + 0.02, 1, z + 0.03), main
        )
    elif style == "antique":
        prop.add_part("pipe", make_cylinder(0.07, 1.1, (0, 0.4, -z - 0.03)), main)
        prop.add_part(
            "leg",
            make_rod(
                (x - 0.02, 0, z - 0.02), (x - 0.07, 0.2, z - 0.07), 0.025, end_scale=1.7
            ).mirror_corners(),
            main,
        )


@register_category(
    "microwave|microwave oven|countertop oven|toaster oven",
    "body door window handle display knob*2 button*9 foot*4",
    conditions="dirty dented",
)
def build_microwave(prop: Prop) -> None:
    style = prop.choose_style(
        digital="digital|with buttons|with a keypad",
        dials="with dials|with knobs",
        retro="retro|rounded",
    )
    main = prop.choose_main_material(*(("any ceramic",) if style == "retro" else ENAMELS))
    x, height, z = (
        prop.sample_uniform(0.2, 0.36),
        prop.sample_uniform(0.21, 0.42),
        prop.sample_uniform(0.13, 0.25),
    )
    height, z = min(max(height, 0.85 * x), 1.55 * x), min(z, 0.85 * x)
    y, inset = 0.02 + height / 2, 0.05 if style == "retro" else 0.025
    prop.add_part(
        "body",
        make_loft(
            [(-z, x, height / 2), (z, x, height / 2)],
            (0, y, 0),
            axis="z",
            section="rounded" if style == "retro" else "square",
        ),
        main,
    )
    add_feet(prop, x - 0.07, z - 0.04, 0.025, "rubber")
    prop.add_part(
        "door",
        build_panel(2 * x - 0.12 - inset, height - inset, (-0.055, y, z), 0.012),
        prop.choose_material("a door", main, "black plastic"),
    )
    prop.add_part(
        "window",
        build_panel(2 * x - 0.23, height - 0.1, (-0.07, y, z + 0.012), 0.008),
        "glow" if prop.sample_flag("running|lit|switched on", 0.12) else "gunmetal glass",
    )
    prop.add_part(
        "handle",
        build_panel(0.016, 0.62 * height, (x - 0.155, y, z + 0.02), 0.02),
        prop.choose_material("a handle", "silver"),
    )
    if style == "digital":
        prop.add_part(
            "display",
            build_panel(0.08, 0.035, (x - 0.062, y + 0.33 * height, z), 0.008),
            "green glow",
        )
        for button in build_panel(
            0.022, 0.025, (x - 0.092, y + 0.1 * height, z), 0.008
        ).repeat_in_row(3, x=0.03):
            prop.add_part("button", button.repeat_in_row(3, y=-0.17 * height), "grey plastic")
    else:
        prop.add_part(
            "knob",
            build_disc(0.027, (x - 0.068, y - 0.18 * height, z), 0.02).repeat_in_row(
                2, y=0.36 * height
            ),
            prop.choose_material("knobs|dials", "silver", "black plastic"),
        )


@register_category(
    "toaster|bread toaster|pop-up toaster|electric toaster",
    "body base slot*4 toast*4 lever track knob",
    conditions="dirty dented",
)
def build_toaster(prop: Prop) -> None:
    main = prop.choose_main_material("silver", "any ceramic", "red ceramic", "white plastic")
    count, style = (
        prop.sample_count("slots", [2, 2, 4], rare=[1, 3, 4]),
        prop.choose_style(round="retro|rounded", box="boxy|modern", taper="with sloping sides"),
    )
    x, z, top = (
        prop.sample_uniform(0.12, 0.16),
        0.035 + 0.024 * count,
        prop.sample_uniform(0.16, 0.2),
    )
    prop.add_part(
        "base",
        make_cylinder(1, 0.025, section="rounded" if style == "round" else "square").scale(
            x + 0.006, 1, z + 0.006
        ),
        prop.choose_material("a base", "black plastic"),
    )
    prop.add_part(
        "body",
        make_box(
            (2 * x, top - 0.01, 2 * z),
            base=(0, 0.01, 0),
            bevel=style == "round",
            taper=0.85 if style == "taper" else 1,
        ),
        main,
    )
    has_toast = prop.sample_option("toast|bread|slices of toast", 0.5)
    for centre in compute_centres(0.028 - z, z - 0.028, count):
        prop.add_part("slot", make_box((1.3 * x, 0.01, 0.028), (0, top, centre)), "black")
        if has_toast:
            outline = [
                (-0.055, -0.02),
                (0.055, -0.02),
                (0.055, 0.035),
                (0.064, 0.05),
                (0.045, 0.068),
                (-0.045, 0.068),
                (-0.064, 0.05),
                (-0.055, 0.035),
            ]
            prop.add_part("toast", make_extrusion(outline, 0.016, (0, top, centre)), "food")
    prop.add_part("track", make_box((0.024, 0.5 * top, 0.012), (x - 0.008, 0.52 * top, 0)), "black")
    prop.add_part(
        "lever",
        make_box((0.05, 0.016, 0.045), (x + 0.005, 0.66 * top, 0), bevel=True),
        prop.choose_material("a lever", "black plastic"),
    )
    prop.add_part("knob", build_disc(0.016, (0.5 * x, 0.06, z), 0.012), "black plastic")


@register_category(
    "washing machine|washer|laundry machine|clothes washer|tumble dryer|clothes dryer",
    "body*2 door*2 window*2 panel*2 knob*4 display*2 lid foot*4 base drawer",
    conditions="rusty dirty dented",
)
def build_washing_machine(prop: Prop) -> None:
    main = prop.choose_main_material(*ENAMELS)
    style = prop.choose_style(
        {"stack": "stacked|with a dryer on top"},
        front="front-loading|with a round door",
        rounded="retro|rounded|with a round door",
        top="top-loading|with a lid",
    )
    x, z = prop.sample_uniform(0.25, 0.36), prop.sample_uniform(0.2, 0.38)
    height = 0.2 + x * prop.sample_uniform(1.75, 2.7)
    panel, door = (
        prop.choose_material("a control panel", "light grey plastic", main),
        prop.choose_material("a door", "silver", "charcoal plastic"),
    )
    for floor in [0.03, height + 0.01][: 1 + (style == "stack")]:
        prop.add_part(
            "body",
            make_box((2 * x, height, 2 * z), base=(0, floor, 0), bevel=style == "rounded"),
            main,
        )
        y, front = (
            (floor + height + 0.06, 0.1 - z)
            if style == "top"
            else (floor + 0.85 * height, z + 0.01)
        )
        prop.add_part(
            "panel",
            make_box(((1.5 if style == "rounded" else 1.9) * x, 0.15, 0.1), (0, y, front - 0.045)),
            panel,
        )
        _add_knobs(prop, 2, (-0.7 * x, 0), y, front + 0.005, 0.032)
        prop.add_part(
            "display", build_panel(0.45 * x, 0.06, (0.38 * x, y, front + 0.005), 0.012), "cyan glow"
        )
        if style == "top":
            prop.add_part(
                "lid",
                build_pad(1.7 * x, floor + height - 0.02, floor + height + 0.035, 1.4 * z, 0, 0.06),
                door,
            )
        else:
            centre = (0, floor + 0.42 * height, z - 0.01)
            prop.add_part(
                "door",
                make_lathe(
                    [(0.74 * x, 0), (0.72 * x, 0.05), (0.58 * x, 0.055), (0.54 * x, 0.015)],
                    centre,
                    axis="z",
                ),
                door,
            )
            prop.add_part(
                "window",
                make_dome(0.57 * x, 0.05, centre, axis="z").move(z=0.02),
                "dark sky blue glass",
            )
    if style != "stack" and prop.sample_option("a pedestal|a drawer", 0.3):
        prop.transform_parts(lambda shape: shape.move(y=0.3))
        prop.add_part("base", build_block(2 * x + 0.03, 0.03, 0.35, 2 * z + 0.03), main)
        prop.add_part("drawer", build_panel(1.8 * x, 0.22, (0, 0.19, z + 0.015), 0.018), panel)
    add_feet(prop, x - 0.08, z - 0.08, 0.035, "rubber")


@register_category(
    "fan|electric fan|cooling fan|ventilator",
    "base stem motor hub blade*6 guard*2 wire*4 frame",
    conditions="rusty dirty",
    stands=False,
    stretch=False,
)
def build_fan(prop: Prop) -> None:
    style = prop.choose_style(
        {"ceiling": "=ceiling fan"},
        desk="=desk fan|=table fan",
        floor="=pedestal fan|=standing fan",
        box="=box fan|square",
    )
    main, count = (
        prop.choose_main_material("white plastic", "any plastic", "steel", "black metal"),
        prop.sample_count("blades", [3, 4, 5], rare=[2, 3, 6]),
    )
    blades = prop.choose_material(
        "blades", "walnut" if style == "ceiling" else "sky blue plastic", "brass", main
    )
    radius = prop.sample_uniform(0.14, 0.25) * (3 if style == "ceiling" else 1)
    chord = 0.14 if style == "ceiling" else 0.3
    blade = make_loft(
        [
            (t * radius, w * chord * radius, 0.02 * radius)
            for t, w in ((0.05, 0.3), (0.4, 0.8), (0.72, 1), (0.88, 0.5))
        ],
        smooth=True,
    ).rotate(y=16)
    if style == "ceiling":
        prop.add_part("blade", blade.rotate(x=90).move(y=0.1).repeat_radially(count), blades)
        prop.add_part("motor", make_cylinder(0.11, 0.1, (0, 0.06, 0)), main)
        prop.add_part("stem", make_cylinder(0.02, 0.25, (0, 0.14, 0)), main)
        prop.add_part("base", make_dome(0.08, -0.07, (0, 0.42, 0)), main)
        prop.add_part("hub", make_dome(0.09, -0.075, (0, 0.075, 0)), "glow")
        return
    y = {
        "desk": radius + prop.sample_uniform(0.08, 0.26),
        "floor": radius + prop.sample_uniform(0.5, 0.95),
        "box": 1.15 * radius,
    }[style]
    centre = (0, y, 0)
    prop.add_part("blade", blade.move(y=y).repeat_radially(count, "z", centre), blades)
    prop.add_part("hub", build_disc(0.2 * radius, (0, y, 0.02), 0.045), main)
    prop.add_part("motor", make_sphere((0.055, 0.055, 0.08), (0, y, -0.07), axis="z"), main)
    wire = make_tube(
        [
            (-radius, y, 0.01),
            (-0.7 * radius, y, 0.055),
            (0.7 * radius, y, 0.055),
            (radius, y, 0.01),
        ],
        0.003 + 0.003 * y,
        normal="y",
        smooth=False,
    )
    prop.add_part("wire", [wire.rotate(z=45 * index, about=centre) for index in range(4)], main)
    prop.add_part("guard", make_arc(radius, 0.011, centre, flatten=2.5), main)
    if style == "box":
        prop.add_part(
            "frame",
            make_tube(
                [
                    (0, 0.02, 0),
                    (y - 0.02, 0.02, 0),
                    (y - 0.02, 2 * y - 0.02, 0),
                    (0.02 - y, 2 * y - 0.02, 0),
                    (0.02 - y, 0.02, 0),
                    (0.01, 0.02, 0),
                ],
                0.02,
                flatten=3.5,
                smooth=False,
                section="square",
            ),
            main,
        )
    else:
        prop.add_part("base", build_foot(0.1 + 0.1 * y, 0.06, 0.025).move(z=-0.05), main)
        prop.add_part("stem", make_cylinder(0.02, y - 0.03, (0, 0.03, -0.07)), main)
