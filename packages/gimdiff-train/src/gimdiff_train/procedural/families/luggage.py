"""Rigid containers that are carried."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_extrusion,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section


@register_category(
    "gift|present|gift box|christmas present|birthday present|wrapped gift",
    "body lid ribbon*2 loop*4 knot tail*2",
    weight=2,
)
def build_gift(prop: Prop) -> None:
    main = prop.choose_main_material(
        "red", "green", "blue", "any paint", labels="wrapping paper|paper"
    )
    ribbon = prop.choose_material("a ribbon|a bow", "gold", "yellow", "white")
    style = prop.choose_style(
        cube="square|cube-shaped", flat="flat|rectangular", tall="tall", round="round|cylindrical"
    )
    x = prop.sample_uniform(0.6, 0.95) if style == "flat" else 0.5
    heights = {"flat": (0.3, 0.55), "tall": (1.2, 1.9), "round": (0.45, 1.35)}
    height, size = (
        prop.sample_uniform(*heights.get(style, (0.75, 1.05))),
        prop.sample_uniform(0.85, 1.5),
    )
    section: Section = "round" if style == "round" else "square"
    prop.add_part("body", make_cylinder(1, height, section=section).scale(x, 1, 0.5), main)
    if prop.sample_option("a lid", 0.6):
        prop.add_part(
            "lid",
            make_cylinder(1, 0.17, (0, height - 0.16, 0), section=section).scale(
                x + 0.025, 1, 0.525
            ),
            prop.choose_material("a lid", main),
        )
    prop.add_part(
        "ribbon",
        [
            make_box((0.16, height + 0.03, 1.09), base=(0, 0, 0)),
            make_box((2 * x + 0.09, height + 0.03, 0.16), base=(0, 0, 0)),
        ],
        ribbon,
    )
    loop = make_tube(
        [
            (0, 0, 0),
            (0.14, 0.2, 0),
            (0.32, 0.26, 0),
            (0.38, 0.12, 0),
            (0.24, 0.04, 0),
            (0, 0, 0.001),
        ],
        0.022,
        flatten=3.2,
        section="square",
    )
    prop.add_part(
        "loop",
        loop.scale(size, size, size)
        .rotate(y=20)
        .move(y=height + 0.04)
        .repeat_radially(prop.sample_count("loops", [2, 2, 4], rare=[3])),
        ribbon,
    )
    prop.add_part("knot", make_sphere(0.095, (0, height + 0.08, 0)), ribbon)
    scale_and_ground(prop, 0.3)


@register_category(
    "suitcase|luggage|travel case|valise|baggage",
    "body seam handle strap*2 latch*2 corner*4 wheel*4 pole*2",
    conditions="dirty",
)
def build_suitcase(prop: Prop) -> None:
    style = prop.choose_style(
        vintage="vintage|old|with straps",
        trolley="with wheels|rolling|wheeled|modern",
        flat="lying flat|lying down",
        deep="=train case|=vanity case|boxy",
        briefcase="=briefcase|=attache case|slim",
    )
    main = prop.choose_main_material(
        *(("any plastic",) if style == "trolley" else ("leather", "tan leather", "black leather"))
    )
    trim = prop.choose_material("a handle", "chocolate leather", "black")
    x, height, z = (
        prop.sample_uniform(0.27, 0.42),
        prop.sample_uniform(0.36, 0.54),
        0.06 if style == "briefcase" else prop.sample_uniform(0.09, 0.17),
    )
    if style == "trolley":
        x, height = 0.62 * x, 1.35 * height
    elif style == "deep":
        x, height, z = 0.65 * x, 0.55 * height, 0.05 + 0.6 * z
    base = 0.06 * (style == "trolley")
    top = base + height
    outline = [
        (x, 0.04),
        (x, height - 0.04),
        (x - 0.04, height),
        (0.04 - x, height),
        (-x, height - 0.04),
        (-x, 0.04),
        (0.04 - x, 0),
        (x - 0.04, 0),
    ]
    prop.add_part("body", make_extrusion(outline, 2 * z, (0, base, 0), bevel=0.03), main)
    prop.add_part("seam", make_extrusion(outline, 0.025).scale(1.03, 1.02).move(y=base), trim)
    if style == "trolley":
        prop.add_part(
            "wheel",
            make_cylinder(0.042, 0.04, (x - 0.08, 0.042, z - 0.04), axis="x").mirror_corners(),
            prop.choose_material("wheels", "rubber"),
        )
        reach = prop.sample_uniform(0.12, 0.45)
        prop.add_part(
            "pole",
            make_cylinder(0.012, reach + 0.03, (0.09, top - 0.03, 0.03 - z)).mirror_pair(),
            "steel",
        )
        prop.add_part(
            "handle", make_box((0.23, 0.04, 0.04), (0, top + reach, 0.03 - z), axis="x"), trim
        )
        prop.add_part(
            "strap",
            make_box(
                (0.035, 0.75 * height, 2 * z + 0.025), (0.4 * x, base + height / 2, 0)
            ).mirror_pair(),
            main,
        )
        return
    prop.add_part(
        "handle",
        make_tube(
            [
                (-0.08, top - 0.01, 0),
                (-0.07, top + 0.07, 0),
                (0.07, top + 0.07, 0),
                (0.08, top - 0.01, 0),
            ],
            0.016,
        ),
        trim,
    )
    metal = prop.choose_material("latches|buckles|clasps", "brass", "silver")
    prop.add_part("latch", make_box((0.06, 0.05, 0.07), (0.55 * x, top, 0)).mirror_pair(), metal)
    if style in ("vintage", "flat"):
        prop.add_part(
            "strap",
            make_box((0.045, height + 0.012, 2 * z + 0.02), base=(0.55 * x, 0, 0)).mirror_pair(),
            prop.choose_material("straps", trim),
        )
        prop.add_part(
            "corner",
            [
                each
                for y in (0.04, top - 0.035)
                for each in make_box((0.08, 0.08, 2 * z + 0.02), (x - 0.032, y, 0)).mirror_pair()
            ],
            metal,
        )
    if style == "flat":
        prop.transform_parts(lambda shape: shape.move(y=-height / 2).rotate(x=90))
        scale_and_ground(prop)


@register_category(
    "toolbox|tool box|tool chest|toolkit|tool kit",
    "body lid handle latch*2 end*2 drawer*4 pull*4 tool*3",
    conditions="rusty dirty",
)
def build_toolbox(prop: Prop) -> None:
    style = prop.choose_style(
        hip="with a latch|portable",
        tote="open|carpenter's|with tools",
        cabinet="with drawers|mechanic's",
    )
    main = prop.choose_main_material(
        *(
            ("wood", "pine")
            if style == "tote"
            else ("red metal", "red metal", "blue metal", "yellow plastic")
        )
    )
    x, height, z = (
        prop.sample_uniform(0.17, 0.34),
        prop.sample_uniform(0.1, 0.2) * (2 if style == "cabinet" else 1),
        prop.sample_uniform(0.09, 0.14),
    )
    handle = (
        prop.choose_material("a handle", "black", "steel")
        if style != "tote"
        else prop.choose_material("a handle", main)
    )
    if style == "tote":
        prop.add_part(
            "body",
            make_lathe([(1, 0), (1, height), (0.86, height), (0.86, 0.03)], section="square").scale(
                x, 1, z
            ),
            main,
        )
        prop.add_part(
            "end",
            make_extrusion(
                [
                    (z, 0),
                    (z, height),
                    (0.03, height + 0.16),
                    (-0.03, height + 0.16),
                    (-z, height),
                    (-z, 0),
                ],
                0.025,
                (x, 0, 0),
                axis="x",
            ).mirror_pair(),
            main,
        )
        prop.add_part(
            "handle", make_cylinder(0.015, 2 * x, (-x, height + 0.125, 0), axis="x"), handle
        )
        prop.add_part(
            "tool",
            [
                make_rod((-0.06, 0.02, 0.05), (-0.12, height + 0.07, 0.06), 0.012),
                make_rod((0.04, 0.02, 0.05), (0.11, height + 0.07, 0.06), 0.017),
            ],
            "red",
        )
        prop.add_part(
            "tool",
            make_box((0.1, 0.035, 0.035)).rotate(z=15).move(-0.12, height + 0.07, 0.06),
            "steel",
        )
        return
    prop.add_part("body", make_box((2 * x, height, 2 * z), base=(0, 0, 0)), main)
    rise = 0.075 if style == "hip" else 0.04
    prop.add_part(
        "lid",
        make_loft(
            [
                (-0.008, x + 0.008, z + 0.008),
                (0.025, x + 0.008, z + 0.008),
                (rise, x - 0.005, 0.5 * z),
            ],
            (0, height, 0),
            section="square",
        ),
        prop.choose_material("a lid", main, main, "black"),
    )
    top = height + rise
    prop.add_part(
        "handle",
        make_tube(
            [
                (-0.08, top - 0.01, 0),
                (-0.07, top + 0.045, 0),
                (0.07, top + 0.045, 0),
                (0.08, top - 0.01, 0),
            ],
            0.012,
        ),
        handle,
    )
    if style == "hip":
        prop.add_part(
            "latch",
            make_box((0.04, 0.06, 0.03), (0.55 * x, height - 0.008, z + 0.003)).mirror_pair(),
            prop.choose_material("latches", "steel"),
        )
    else:
        count = prop.sample_count("drawers", [2, 3], rare=[1, 4])
        step = (height - 0.03) / count
        prop.add_part(
            "drawer",
            make_box((1.8 * x, step - 0.014, 0.02), (0, 0.012 + step / 2, z)).repeat_in_row(
                count, y=step
            ),
            prop.choose_material("drawers", main, "black"),
        )
        prop.add_part(
            "pull",
            make_box((1.2 * x, 0.014, 0.03), (0, 0.012 + step / 2, z + 0.01)).repeat_in_row(
                count, y=step
            ),
            "steel",
        )


@register_category(
    "jerrycan|jerry can|gas can|petrol can|fuel can|gas canister|fuel canister",
    "body handle cap spout rib*2 panel",
    conditions="rusty dirty",
)
def build_jerrycan(prop: Prop) -> None:
    style = prop.choose_style(
        military="military|army|with an X",
        spout="with a spout|with a nozzle",
        squat="squat|small|with a short spout",
    )
    main = (
        prop.choose_main_material("red metal", "army green metal")
        if style == "military"
        else prop.choose_main_material("red plastic", "red metal", "yellow plastic")
    )
    x, height, z = (
        prop.sample_uniform(0.14, 0.21),
        prop.sample_uniform(0.32, 0.48) * (0.65 if style == "squat" else 1),
        prop.sample_uniform(0.09, 0.14) if style == "squat" else prop.sample_uniform(0.06, 0.11),
    )
    prop.add_part(
        "body",
        make_extrusion(
            [
                (x - 0.02, 0),
                (x, 0.02),
                (x, height - 0.07),
                (x - 0.08, height),
                (0.03 - x, height),
                (-x, height - 0.03),
                (-x, 0.02),
                (0.02 - x, 0),
            ],
            2 * z,
            bevel=0.04,
        ),
        main,
    )
    prop.add_part(
        "handle",
        make_tube(
            [
                (0.03 - x, height - 0.02, 0),
                (0.05 - x, height + 0.055, 0),
                (x - 0.15, height + 0.06, 0),
                (x - 0.11, height - 0.02, 0),
            ],
            0.014,
            flatten=1.8,
        ),
        prop.choose_material("a handle", main),
    )
    cap = prop.choose_material("a cap|a spout", "black", "steel", "yellow")
    prop.add_part(
        "cap", make_rod((x - 0.055, height - 0.05, 0), (x - 0.01, height + 0.005, 0), 0.034), cap
    )
    if style != "military":
        length = 0.6 if style == "squat" else 1
        prop.add_part(
            "spout",
            make_tube(
                [
                    (x - 0.03, height - 0.02, 0),
                    (x + 0.04 * length, height + 0.07 * length, 0),
                    (x + 0.14 * length, height + 0.11 * length, 0),
                ],
                [0.02, 0.012],
            ),
            cap,
        )
        prop.add_part(
            "panel",
            make_box((1.1 * x, 0.35 * height, 2 * z + 0.014), (0, 0.45 * height, 0)),
            prop.choose_material("a label", "white", "yellow", main),
        )
    else:
        prop.add_part(
            "rib",
            make_rod(
                (-0.65 * x, 0.06, 0),
                (0.65 * x, height - 0.09, 0),
                (z + 0.012, 0.013),
                section="square",
            ).mirror_pair(),
            main,
        )
