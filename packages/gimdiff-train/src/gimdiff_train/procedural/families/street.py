"""Bins, mailboxes, parasols, swings and fire extinguishers."""

import numpy as np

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
from gimdiff_train.procedural.sections import Section


@register_category(
    "trash can|garbage can|dustbin|rubbish bin|trash bin|bin|waste bin|litter bin",
    "body lid handle*3 band*2 wheel*2 opening pedal rubbish*3",
    conditions="rusty dirty dented",
    weight=3,
)
def build_trash_can(prop: Prop) -> None:
    style = prop.choose_style(
        ribbed="ribbed|classic|round",
        wheelie="=wheelie bin|=recycling bin|on wheels",
        dome="with a domed top|=street bin",
        basket="=wastebasket|=waste paper basket|without a lid",
        pedal="=pedal bin|=kitchen bin|with a pedal",
    )
    body = prop.choose_main_material(
        *{
            "ribbed": ("steel", "metal"),
            "wheelie": ("green plastic", "blue plastic", "charcoal plastic"),
        }.get(style, ("steel", "forest green", "black", "any plastic"))
    )
    lid = prop.choose_material("a lid|a top", body)
    height = prop.sample_uniform(0.65, 1.05)
    radius = height * prop.sample_uniform(0.22, 0.36 if style == "wheelie" else 0.46)
    section: Section = "rounded" if style == "wheelie" else "round"
    foot = radius * (1 if style in ("dome", "pedal") else prop.sample_uniform(0.68, 0.92))
    prop.add_part(
        "body",
        make_lathe(
            [(foot, 0), (radius, height), (radius - 0.02, height), (foot - 0.02, 0.08)],
            section=section,
        ),
        body,
        "planks" if style == "ribbed" else None,
    )
    prop.add_part(
        "band",
        make_lathe(
            [
                (foot - 0.012, 0.04 - height),
                (radius - 0.015, -0.05),
                (radius + 0.016, -0.05),
                (radius + 0.016, 0.012),
                (radius - 0.035, 0.012),
                (foot - 0.035, 0.1 - height),
            ],
            (0, height, 0),
            section=section,
        ),
        body,
    )
    prop.add_part("band", make_cylinder(foot + 0.015, 0.05, section=section), body)
    if style == "dome":
        prop.add_part("lid", make_dome(radius + 0.015, radius, (0, height - 0.01, 0)), lid)
        prop.add_part(
            "opening",
            make_box(
                (radius, 0.4 * radius, 0.6 * radius),
                (0, height + 0.35 * radius, 0.7 * radius),
                bevel=True,
            ),
            "black",
        )
    elif prop.sample_flag("full of rubbish|full of trash|overflowing|full of garbage", 0.12):
        for shape, colour in zip(
            make_sphere(
                0.55 * radius, (0.42 * radius, height + 0.02, 0), section="fluted"
            ).repeat_radially(3),
            ["black", "paper", "cardboard"],
            strict=True,
        ):
            prop.add_part("rubbish", shape, colour)
    elif style != "basket" and prop.sample_option("a lid", 0.88):
        prop.add_part(
            "lid",
            make_lathe(
                [(radius + 0.03, -0.02), (radius + 0.03, 0.03), (0.6 * radius, 0.07)],
                (0, height, 0),
                section=section,
            ),
            lid,
        )
        if style != "pedal":
            prop.add_part("handle", make_arc(0.07, 0.014, (0, height + 0.055, 0), end=180), lid)
    if style == "ribbed":
        prop.add_part(
            "handle",
            make_arc(
                0.065,
                0.013,
                (0.25 * foot + 0.73 * radius, 0.75 * height, 0),
                start=-100,
                end=100,
                normal="y",
            ).mirror_pair(),
            body,
        )
    elif style == "wheelie":
        prop.add_part(
            "wheel",
            make_cylinder(0.11, 0.08, (0.92 * foot, 0.11, -0.8 * foot), axis="x").mirror_pair(),
            "rubber",
        )
    elif style == "pedal":
        prop.add_part("pedal", make_box((0.16, 0.03, 0.16), (0, 0.05, radius + 0.03)), "black")
    if style in ("basket", "pedal"):
        prop.transform_parts(lambda shape: shape.scale(0.6, 0.5, 0.6))


@register_category(
    "dumpster|garbage container|trash container|commercial bin|waste container",
    "body rim lid*2 wheel*4 pocket*2 rib*3 bag*3",
    conditions="rusty dirty dented",
    weight=2,
)
def build_dumpster(prop: Prop) -> None:
    body, lids = (
        prop.choose_main_material("forest green", "green", "blue", "yellow"),
        prop.choose_material("lids|a lid", "black plastic", "charcoal plastic"),
    )
    style = prop.choose_style(
        sloped="with a sloping lid", domed="with a rounded lid", skip="=skip|open-topped"
    )
    x, z, y = (
        prop.sample_uniform(0.65, 1.5),
        prop.sample_uniform(0.42, 0.8),
        prop.sample_uniform(0.75, 1.4),
    )
    foot = (0.6 if style == "skip" else 0.96) * x
    prop.add_part("body", make_loft([(0, foot, z), (y, x, z)], section="square"), body)
    prop.add_part("rim", make_box((2 * x + 0.1, 0.09, 2 * z + 0.1), (0, y - 0.02, 0)), body)
    prop.add_part(
        "rib",
        make_box((0.08, y - 0.1, 2 * z + 0.07), base=(-0.55 * foot, 0.05, 0)).repeat_in_row(
            3, x=0.55 * foot
        ),
        body,
    )
    if style == "skip" or prop.sample_flag("open|full of trash bags|overflowing", 0.15):
        prop.add_part(
            "bag",
            make_sphere(
                (0.36 * x, 0.25, 0.85 * z), (-0.58 * x, y + 0.06, 0), section="fluted"
            ).repeat_in_row(3, x=0.58 * x),
            "black plastic",
        )
        if style != "skip":
            prop.add_part(
                "lid",
                make_box((0.95 * x, 1.7 * z, 0.06), base=(x / 2, y - 0.02, -z)).mirror_pair(),
                lids,
                "planks",
            )
    else:
        outline = (
            [(-z, 0), (z, 0), (z, 0.07), (-z, 0.32)]
            if style == "sloped"
            else [(-z, 0), (z, 0), (0.75 * z, 0.22), (0, 0.33), (-0.75 * z, 0.22)]
        )
        prop.add_part(
            "lid",
            make_extrusion(outline, 0.96 * x, (x / 2, y, 0), axis="x").mirror_pair(),
            lids,
            "ribs",
        )
    if style != "skip":
        prop.add_part(
            "pocket", make_box((0.16, 0.16, 1.5 * z), (x + 0.03, 0.6 * y, 0)).mirror_pair(), body
        )
        if prop.sample_option("wheels|casters", 0.7):
            prop.transform_parts(lambda shape: shape.move(y=0.16))
            prop.add_part(
                "wheel",
                make_cylinder(0.11, 0.09, (0.8 * x, 0.11, 0.8 * z), axis="x").mirror_corners(),
                "rubber",
            )


@register_category(
    "mailbox|postbox|letterbox|post box|mail box|letter box",
    "body top door slot post|leg*4 base flag*2 label",
    conditions="rusty snowy dirty",
    weight=2,
)
def build_mailbox(prop: Prop) -> None:
    style = prop.choose_style(
        rural="on a post|suburban|rural",
        pillar="=pillar box|British|round",
        street="=collection box|on legs|=US mailbox",
        house="house-shaped|with a pitched roof",
    )
    body = prop.choose_main_material(
        *{"pillar": ("red",), "street": ("blue", "cobalt")}.get(
            style, ("steel", "any paint", "black", "white")
        )
    )
    x, y = prop.sample_uniform(0.22, 0.3), prop.sample_uniform(0.9, 1.2)
    if style == "pillar":
        prop.add_part("body", make_cylinder(x, y + 0.1, (0, 0.05, 0)), body)
        prop.add_part("base", make_cylinder(x + 0.03, 0.25), "black")
        prop.add_part(
            "top",
            make_lathe(
                [(x + 0.04, 0.1), (x + 0.05, 0.18), (0.7 * x, 0.27), (0.05, 0.31)], (0, y, 0)
            ),
            body,
        )
    elif style == "street":
        prop.add_part(
            "body",
            make_loft(
                [(end, x, y / 2 - 0.2, y / 2) for end in (-x, x)], axis="x", section="square"
            ),
            body,
        )
        prop.add_part(
            "top", make_cylinder(x, 2 * x + 0.03, (-x - 0.015, y - 0.15, 0), axis="x"), body
        )
        prop.add_part(
            "leg", make_box((0.06, 0.3, 0.06), base=(x - 0.02, 0, x - 0.02)).mirror_corners(), body
        )
    if style in ("pillar", "street"):
        prop.add_part("slot", make_box((1.1 * x, 0.06, 0.14), (0, y - 0.1, x - 0.045)), "black")
        prop.add_part("label", make_box((0.8 * x, 0.22, 0.1), (0, 0.55 * y, x - 0.03)), "white")
        return
    wood = prop.choose_material("a post", "wood", "white", "walnut")
    prop.add_part("post", make_box((0.09, y, 0.09), base=(0, 0, 0)), wood)
    prop.add_part("base", make_box((0.3, 0.05, 0.3), base=(0, 0, 0)), wood)
    section: Section = "arch" if style == "rural" else "square"
    prop.add_part(
        "body", make_cylinder(0.15, 2 * x, (0, y + 0.12, -x), axis="z", section=section), body
    )
    if style == "house":
        prop.add_part(
            "top",
            make_loft(
                [(end, 0.21, 0.08, y + 0.33) for end in (-x - 0.04, x + 0.04)],
                axis="z",
                section="triangle",
            ),
            prop.choose_material("a roof", "shingles", "charcoal"),
        )
    else:
        prop.add_part(
            "door",
            make_cylinder(0.165, 0.04, (0, y + 0.12, x - 0.02), axis="z", section=section),
            body,
        )
    prop.add_part("slot", make_box((0.16, 0.035, 0.06), (0, y + 0.18, x + 0.01)), "black")
    if style == "rural" and prop.sample_option("a flag", 0.74):
        prop.add_part(
            "flag",
            [
                make_box((0.03, 0.34, 0.03), base=(0.158, y + 0.08, 0.1)),
                make_box((0.03, 0.1, 0.16), (0.158, y + 0.37, 0.02)),
            ],
            prop.choose_material("a flag", "red"),
        )


@register_category(
    "parasol|umbrella|sunshade|brolly|sun umbrella",
    "canopy*8 pole tip base handle",
    conditions="dirty",
    stands=False,
    weight=2,
)
def build_parasol(prop: Prop) -> None:
    cloth = prop.choose_main_material("any fabric", "red fabric", "blue fabric", labels="a canopy")
    style = prop.choose_style(
        {"closed": "closed|folded|furled"},
        beach="=beach umbrella|striped",
        patio="=patio umbrella|=garden parasol|with a base",
        square="square|=cafe umbrella",
        rain="=rain umbrella|with a curved handle|with a hooked handle",
    )
    pole = prop.choose_material("a pole|a handle", "wood", "steel", "white")
    radius, height, rise = (
        prop.sample_uniform(0.8, 1.6),
        prop.sample_uniform(1.7, 2.2),
        prop.sample_uniform(0.28, 0.8),
    )
    prop.add_part("pole", make_cylinder(0.03, height + rise - 0.2, (0, 0.15, 0)), pole)
    prop.add_part(
        "tip", make_cylinder(0.04, 0.22, (0, height + rise - 0.08, 0), end_radius=0.02), pole
    )
    profile = [
        (radius, -0.1),
        (0.97 * radius, 0.02),
        (0.72 * radius, 0.55 * rise),
        (0.38 * radius, 0.88 * rise),
        (0.03, rise),
    ]
    if style == "closed":
        prop.add_part(
            "canopy",
            make_lathe([(0.05, 0.6), (0.2, 0.75), (0.04, height + rise)], section="fluted"),
            cloth,
        )
    elif style == "beach":
        gore = make_loft(
            [(y, 0.42 * r, 0.03, 0.97 * r) for r, y in profile], (0, height, 0), section="square"
        )
        for index, shape in enumerate(gore.repeat_radially(8)):
            prop.add_part("canopy", shape, "white fabric" if index % 2 else cloth)
    else:
        prop.add_part(
            "canopy",
            make_lathe(
                [(0.05, 0.6 * rise), (0.9 * radius, -0.1), *profile],
                (0, height, 0),
                section="square" if style == "square" else "octagon",
            ),
            cloth,
        )
    if style in ("rain", "closed"):
        prop.add_part("handle", make_arc(0.15, 0.042, (0.15, 0.2, 0), start=165, end=375), pole)
        prop.transform_parts(lambda shape: shape.scale(0.42, 0.4, 0.42))
    else:
        prop.add_part(
            "base",
            make_lathe([(0.3, 0), (0.3, 0.07), (0.07, 0.13), (0.06, 0.3)]),
            prop.choose_material("a base", "concrete", "black"),
        )


@register_category(
    "swing|swing set|playground swing|garden swing|swingset",
    "leg*4 beam brace*2 seat*3 chain*6 back",
    conditions="rusty mossy",
)
def build_swing(prop: Prop) -> None:
    frame, seats = (
        prop.choose_main_material("red", "blue", "wood", "steel", labels="a frame"),
        prop.choose_material("seats|a seat", "wood", "yellow", "rubber"),
    )
    style = prop.choose_style(
        frame="with an A-frame",
        bench="=porch swing|=swing bench|with a bench seat",
        tyre="=tyre swing|=tire swing",
        arch="with an arched frame",
    )
    count = 1 if style in ("bench", "tyre") else prop.sample_count("seats", [1, 2, 2], rare=[3])
    half, y, z = (
        0.5 * count + prop.sample_uniform(0.3, 0.5) + 0.25 * (style == "bench"),
        prop.sample_uniform(1.7, 2.7),
        prop.sample_uniform(0.55, 1.1),
    )
    prop.add_part(
        "beam", make_cylinder(0.07, 2 * half + 0.3, (-half - 0.15, y, 0), axis="x"), frame
    )
    if style == "arch":
        prop.add_part(
            "leg",
            make_arc(z, 0.06, (half, 0, 0), end=180, normal="x").scale(y=y / z).mirror_pair(),
            frame,
        )
    else:
        prop.add_part("leg", make_rod((half, 0, z), (half, y, 0), 0.06).mirror_corners(), frame)
        prop.add_part(
            "brace",
            make_rod((half, 0.4 * y, -0.6 * z), (half, 0.4 * y, 0.6 * z), 0.04).mirror_pair(),
            frame,
        )
    width = 0.6 if style == "bench" else 0.26
    for x in np.arange(count) - (count - 1) / 2:
        if style == "tyre":
            prop.add_part("seat", make_arc(0.3, 0.11, (0, 0.75, 0)), "rubber")
            prop.add_part("chain", make_cylinder(0.025, y - 1.05, (0, 1.05, 0)), "rope")
        else:
            prop.add_part(
                "seat",
                make_box(
                    (2 * width + 0.1, 0.06, 0.5 if style == "bench" else 0.26),
                    (x, 0.5, 0),
                    axis="x",
                ),
                seats,
            )
            prop.add_part(
                "chain",
                make_cylinder(0.02, y - 0.5, (x - width, 0.5, 0)).repeat_in_row(2, x=2 * width),
                "steel",
                "ribs",
            )
    if style == "bench":
        prop.add_part("back", make_box((1.3, 0.5, 0.06), base=(0, 0.5, -0.22)), seats, "boards")


@register_category(
    "fire extinguisher|extinguisher|foam extinguisher|fire suppressor",
    "body base valve lever*2 hose nozzle label gauge",
    conditions="rusty dirty dented",
)
def build_fire_extinguisher(prop: Prop) -> None:
    body, radius, y = (
        prop.choose_main_material("red"),
        prop.sample_uniform(0.05, 0.11),
        prop.sample_uniform(0.22, 0.52),
    )
    prop.add_part(
        "body",
        make_lathe(
            [
                (radius, 0.005),
                (radius, y),
                (0.85 * radius, y + 0.035),
                (0.5 * radius, y + 0.06),
                (0.02, y + 0.07),
            ]
        ),
        body,
    )
    prop.add_part("base", make_cylinder(radius + 0.006, 0.03), "black")
    prop.add_part(
        "label",
        make_cylinder(radius + 0.006, 0.35 * y, (0, 0.4 * y, 0)),
        prop.choose_material("a label", "white", "cream", "yellow"),
    )
    prop.add_part("valve", make_cylinder(0.018, 0.07, (0, y + 0.05, 0)), "brass")
    prop.add_part(
        "lever",
        [
            make_rod((0.015, y + 0.11, 0), (-0.11, y + end, 0), (0.013, 0.007), section="square")
            for end in (0.155, 0.09)
        ],
        prop.choose_material("a handle", "black", "steel"),
    )
    prop.add_part("gauge", make_cylinder(0.017, 0.03, (0, y + 0.09, 0), axis="z"), "white")
    style = prop.choose_style(
        hose="with a hose", horn="CO2|with a horn", compact="compact|without a hose"
    )
    if style == "compact":
        prop.add_part(
            "nozzle",
            make_cylinder(0.012, 0.07, (0, y + 0.095, 0), axis="x", end_radius=0.018),
            "black",
        )
    else:
        x = radius + (0.045 if style == "horn" else 0.025)
        prop.add_part(
            "hose",
            make_tube([(0, y + 0.09, 0), (0.8 * x, y + 0.08, 0), (x, y, 0), (x, 0.6 * y, 0)], 0.01),
            "rubber",
        )
        prop.add_part(
            "nozzle",
            make_cylinder(
                0.04 if style == "horn" else 0.018, 0.4 * y, (x, 0.25 * y, 0), end_radius=0.012
            ),
            "black",
        )
