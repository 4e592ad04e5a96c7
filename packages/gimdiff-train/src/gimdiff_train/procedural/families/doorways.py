"""Doors, windows, gates and arches."""

import numpy as np

from gimdiff_train.procedural.captions import NUMBERS
from gimdiff_train.procedural.primitives import (
    make_arc,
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
from gimdiff_train.procedural.shape import Shape

WOODS = ("wood", "oak", "walnut", "pine", "driftwood")
STONES = ("stone", "masonry", "sandstone", "marble")


def build_portal_frame(
    half: float, height: float, radius: float, depth: float, arched: bool
) -> list[Shape]:
    """Two jambs of `height` at x = ±`half`, and the head that joins them."""
    jambs = make_box((2 * radius, height + radius, depth), base=(half, 0, 0)).mirror_pair()
    if arched:
        return [
            *jambs,
            make_arc(
                half,
                radius,
                (0, height, 0),
                end=180,
                flatten=depth / (2 * radius),
                section="square",
            ),
        ]
    return [
        *jambs,
        make_box((2 * half + 2.6 * radius, 2 * radius, 1.15 * depth), (0, height, 0), axis="x"),
    ]


def build_arched_panel(half: float, height: float, depth: float) -> Shape:
    """A slab with straight sides of `height` under a semicircle of radius `half`."""
    crown = [
        (height + half * np.sin(t), half * np.cos(t), depth / 2) for t in np.linspace(0, 1.45, 7)
    ]
    return make_loft([(0, half, depth / 2), *crown], section="square")


@register_category(
    "door|doorway|front door|entrance door|house door",
    "frame*3 leaf*2 panel*4 band*2 handle*2 window threshold",
    conditions="dirty rusty mossy",
    weight=3,
)
def build_door(prop: Prop) -> None:
    style = prop.choose_style(
        {"blast": "sci-fi|=blast door|futuristic|=airlock"},
        panel="panelled|paneled|with panels",
        arched="arched|medieval|=dungeon door|=castle door",
        double="=double door|with two leaves",
        plank="rustic|made of planks|with iron bands",
    )
    leaf = prop.choose_main_material(
        *(("hull",) if style == "blast" else (*WOODS[:3], "any paint"))
    )
    frame = prop.choose_material(
        "a frame|a door frame",
        *{"arched": ("masonry",), "blast": ("gunmetal metal",)}.get(
            style, (leaf, "white", "walnut")
        ),
    )
    handle = prop.choose_material(
        "a handle|a knob|a doorknob",
        *(("iron",) if style in ("arched", "plank") else ("brass", "steel")),
    )
    wide, arched = style in ("double", "blast"), style == "arched"
    half, height = (
        prop.sample_uniform(0.39, 0.68) * (1.7 if wide else 1),
        prop.sample_uniform(1.95, 2.6) - 0.45 * arched,
    )
    prop.add_part(
        "frame",
        build_portal_frame(
            half,
            height,
            prop.sample_uniform(0.1, 0.16) if style in ("arched", "blast") else 0.06,
            prop.sample_uniform(0.18, 0.42),
            arched,
        ),
        frame,
    )
    prop.add_part("threshold", make_box((2 * half + 0.1, 0.04, 0.5), base=(0, 0, 0)), frame)
    if wide:
        prop.add_part(
            "leaf",
            make_box((half - 0.015, height, 0.07), base=(half / 2, 0, 0)).mirror_pair(),
            leaf,
        )
    else:
        prop.add_part(
            "leaf",
            build_arched_panel(half, height, 0.07)
            if arched
            else make_box((2 * half, height, 0.07), base=(0, 0, 0)),
            leaf,
            None if style == "panel" else "planks",
        )
    if style in ("panel", "double"):
        for y, size in (0.25, 0.3), (0.69, 0.4):
            prop.add_part(
                "panel",
                make_box(
                    (0.55 * half, size * height, 0.13),
                    ((0.5 if wide else 0.38) * half, y * height, 0),
                ).mirror_pair(),
                leaf,
                "mottled",
            )
    else:
        prop.add_part(
            "band",
            make_box((1.85 * half, 0.09, 0.13), (0, 0.22 * height, 0)).repeat_in_row(
                2, y=0.62 * height
            ),
            "cyan glow" if style == "blast" else "iron",
        )
    knob = make_lathe(
        [(0.03, -0.15), (0.055, -0.11), (0.025, -0.06), (0.025, 0.06), (0.055, 0.11), (0.03, 0.15)],
        (0.1 if wide else half - (0.22 if arched else 0.15), 0.95, 0),
        axis="z",
    )
    prop.add_part("handle", knob.mirror_pair() if wide else knob, handle)
    if not wide and prop.sample_option("a window|a glass pane", 0.24):
        prop.add_part(
            "window", make_box((0.9 * half, 0.2 * height, 0.18), (0, 0.7 * height, 0)), "glass"
        )
    if not wide and prop.sample_flag("open|ajar|half-open", 0.12):
        prop.transform_parts(
            lambda shape: shape.rotate(y=55, about=(-half, 0, 0)),
            "leaf",
            "panel",
            "band",
            "handle",
            "window",
        )


@register_category(
    "window|window frame|house window|glazed window|windowpane",
    "frame*3 glass sill mullion*3 transom*2 shutter*2 planter flowers",
    conditions="dirty",
    stands=False,
    weight=2,
)
def build_window(prop: Prop) -> None:
    frame, glass = (
        prop.choose_main_material("white", "wood", "walnut", "white", labels="a frame"),
        prop.choose_material("glass|panes", "glass", "sky blue glass"),
    )
    style = prop.choose_style(
        square="rectangular|=sash window",
        arched="arched|gothic|with a rounded top",
        wide="wide|=casement window",
        round="round|circular|=porthole",
    )
    half, height = prop.sample_uniform(0.32, 0.62), prop.sample_uniform(0.75, 1.7)
    if style == "round":
        prop.add_part(
            "frame", make_arc(half, 0.06, (0, half + 0.06, 0), flatten=1.3, section="square"), frame
        )
        prop.add_part("glass", make_cylinder(half, 0.03, (0, half + 0.06, -0.015), axis="z"), glass)
        prop.add_part(
            "mullion",
            make_box((0.045, 2 * half, 0.08), (0, half + 0.06, 0)).repeat_radially(
                4, "z", (0, half + 0.06, 0)
            )[:2],
            frame,
        )
        return
    half, arched = max(1.8 * half, 0.6 * height) if style == "wide" else half, style == "arched"
    prop.add_part("frame", build_portal_frame(half, height, 0.05, 0.14, arched), frame)
    prop.add_part(
        "glass",
        build_arched_panel(half, height, 0.03)
        if arched
        else make_box((2 * half, height, 0.03), base=(0, 0, 0)),
        glass,
    )
    prop.add_part("sill", make_box((2 * half + 0.24, 0.08, 0.26), (0, 0.02, 0.02), axis="x"), frame)
    columns, rows = (3 if style == "wide" else 2), prop.rng.choice([1, 2, 2, 3])
    if not arched:
        prop.record_fact(f"with {columns * rows} panes|with {NUMBERS[columns * rows]} panes")
    prop.add_part(
        "mullion",
        make_box((0.045, height + half * arched, 0.08), base=(-half, 0, 0)).repeat_in_row(
            columns, x=2 * half / columns
        )[1:],
        frame,
    )
    prop.add_part(
        "transom",
        make_box((2 * half, 0.045, 0.08), axis="x").repeat_in_row(rows, y=height / rows)[1:],
        frame,
    )
    if prop.sample_option("shutters", 0.5):
        shutter_width = half * (0.5 if style == "wide" else 0.9)
        prop.add_part(
            "shutter",
            make_box(
                (shutter_width, height - 0.08, 0.05),
                base=(half + 0.02 + shutter_width / 2, 0.05, 0.05),
            ).mirror_pair(),
            prop.choose_material("shutters", "any wood", "green wood", "walnut"),
            "ribs",
        )
    if prop.sample_option("a flower box|a window box", 0.35):
        prop.add_part("planter", make_box((2 * half, 0.18, 0.2), base=(0, -0.02, 0.19)), "walnut")
        prop.add_part(
            "flowers",
            make_sphere((0.95 * half, 0.13, 0.1), (0, 0.18, 0.19), axis="x", section="fluted"),
            "pink foliage",
            "dots",
        )


@register_category(
    "gate|gateway|entrance gate|entry gate",
    "post*2 cap*2 rail*4 bar*11 brace*2 head",
    conditions="rusty mossy dirty",
    weight=2,
)
def build_gate(prop: Prop) -> None:
    style = prop.choose_style(
        {"torii": "=torii|=torii gate|Japanese|=shrine gate"},
        iron="ornate|=cemetery gate|with bars|with stone pillars",
        farm="=farm gate|=field gate|=ranch gate",
        garden="=garden gate|=picket gate",
        castle="=portcullis|=castle gate|medieval",
    )
    main = prop.choose_main_material(
        *{"iron": ("iron",), "castle": ("iron",), "torii": ("red",)}.get(style, (*WOODS, "white"))
    )
    half, height = prop.sample_uniform(1, 2), prop.sample_uniform(1.8, 2.9)
    if style == "torii":
        prop.add_part(
            "post", make_rod((half, 0, 0), (0.9 * half, 1.4 * height, 0), 0.16).mirror_pair(), main
        )
        prop.add_part("cap", make_cylinder(0.21, 0.4, (half, 0, 0)).mirror_pair(), "black")
        prop.add_part(
            "rail",
            make_box((2.5 * half, 0.2, 0.16), (0, 1.1 * height, 0), axis="x").repeat_in_row(
                2, y=0.26 * height
            ),
            main,
        )
        prop.add_part(
            "head",
            make_tube(
                [(-1.5 * half, 0.2, 0), (0, 0, 0), (1.5 * half, 0.2, 0)],
                0.11,
                flatten=2,
                section="square",
            ).move(y=1.36 * height + 0.16),
            "black",
        )
        return
    if style == "castle":
        *posts, head = build_portal_frame(half + 0.3, height, 0.4, 0.9, True)
        stone = prop.choose_material("an arch", "masonry")
        prop.add_part("post", posts, stone)
        prop.add_part("head", head, stone)
        prop.add_part(
            "rail",
            make_box((2 * half + 0.2, 0.11, 0.14), (0, 0.5, 0), axis="x").repeat_in_row(
                4, y=height / 3.6
            ),
            main,
        )
        for x in np.linspace(-half, half, 9)[1:-1]:
            prop.add_part(
                "bar",
                make_box((0.1, height + ((half + 0.2) ** 2 - x**2) ** 0.5, 0.1), base=(x, 0, 0)),
                main,
            )
        return
    half, height, radius = {
        "iron": (half, height, 0.24),
        "farm": (half, 0.55 * height, 0.1),
        "garden": (0.42 * half, 0.5 * height, 0.06),
    }[style]
    posts_finish = prop.choose_material(
        "posts|pillars", *(("masonry", "brick") if style == "iron" else (main,))
    )
    prop.add_part(
        "post",
        make_box((2 * radius, height, 2 * radius), base=(half + 0.7 * radius, 0, 0)).mirror_pair(),
        posts_finish,
    )
    prop.add_part(
        "cap",
        make_sphere(0.95 * radius, (half + 0.7 * radius, height + 0.6 * radius, 0)).mirror_pair(),
        posts_finish,
        "plain",
    )
    count = 4 if style == "farm" else 2
    prop.add_part(
        "rail",
        make_box(
            (2 * half, 0.12 if style == "farm" else 0.07, 0.06), (0, 0.2 * height, 0), axis="x"
        ).repeat_in_row(count, y=0.6 * height / (count - 1)),
        main,
    )
    if style == "farm":
        prop.add_part(
            "brace",
            make_rod(
                (-half, 0.2 * height, 0.04),
                (half, 0.8 * height, 0.04),
                (0.03, 0.055),
                section="square",
            ).mirror_pair(),
            main,
        )
        return
    for x in np.linspace(-half, half, 13 if style == "iron" else 7)[1:-1]:
        top = height * (1.15 - 0.28 * (x / half) ** 2)
        stations = (
            [
                (0.1, 0.025, 0.025),
                (top - 0.2, 0.025, 0.025),
                (top - 0.16, 0.06, 0.04),
                (top, 0.01, 0.01),
            ]
            if style == "iron"
            else [(0.08, 0.06, 0.015), (top - 0.08, 0.06, 0.015), (top, 0.01, 0.015)]
        )
        prop.add_part("bar", make_loft(stations, (x, 0, 0.03), section="square"), main)


@register_category(
    "arch|archway|arched gateway|arched entrance",
    "pier*2 head base*2 capital*2 keystone attic cornice block*9",
    conditions="mossy snowy dirty",
)
def build_arch(prop: Prop) -> None:
    style = prop.choose_style(
        {"ruin": "ruined|broken|crumbling"},
        round="rounded|Roman",
        pointed="gothic|pointed",
        triumphal="triumphal|monumental",
        blocks="made of blocks|medieval",
    )
    stone = prop.choose_main_material(*STONES)
    half, height, radius, depth = (
        prop.sample_uniform(0.9, 2),
        prop.sample_uniform(1.5, 3.2),
        prop.sample_uniform(0.2, 0.42),
        prop.sample_uniform(0.45, 1.3),
    )
    *piers, head = build_portal_frame(half, height, radius, depth, True)
    prop.add_part("pier", piers, stone)
    block = make_box((2 * radius + 0.18, 0.24, depth + 0.18), base=(half, 0, 0))
    prop.add_part("base", block.mirror_pair(), stone)
    prop.add_part("capital", block.move(y=height - 0.1).mirror_pair(), stone)
    if style == "blocks":
        voussoir = make_box((2.2 * radius, 0.4 * half, depth), (half, height, 0), bevel=True)
        prop.add_part(
            "block",
            [voussoir.rotate(z=10 + 20 * index, about=(0, height, 0)) for index in range(9)],
            stone,
        )
    elif style == "pointed":
        side = make_arc(
            2 * half,
            radius,
            (-half, height, 0),
            end=63,
            flatten=depth / (2 * radius),
            section="square",
        )
        prop.add_part("block", side.mirror_pair(), stone)
        prop.add_part(
            "keystone",
            make_box((0.5, 3.2 * radius, depth + 0.16), (0, height + 1.75 * half, 0)),
            stone,
        )
    elif style == "ruin":
        prop.add_part(
            "head",
            make_arc(
                half,
                radius,
                (0, height, 0),
                start=75,
                end=180,
                flatten=depth / (2 * radius),
                section="square",
            ),
            stone,
        )
        prop.add_part(
            "block",
            make_box((0.6, 0.4, 0.5), base=(0.3 * half, 0, 0.5), bevel=True).repeat_in_row(
                2, x=0.5, z=0.4
            ),
            stone,
        )
    else:
        prop.add_part("head", head, stone)
        prop.add_part(
            "keystone",
            make_box((0.32, 2.8 * radius, depth + 0.18), (0, height + half, 0), taper=1.3),
            stone,
        )
    if style == "triumphal":
        outer, top = half + radius, height + half + radius
        prop.add_part(
            "block",
            make_extrusion(
                [(outer, height), (outer, top), (0, top), (0.7 * half, height + 0.7 * half)],
                depth - 0.12,
            ).mirror_pair(),
            stone,
        )
        prop.add_part("attic", make_box((2 * outer, 0.7, depth), base=(0, top - 0.1, 0)), stone)
        prop.add_part(
            "cornice", make_box((2 * outer + 0.3, 0.2, depth + 0.3), (0, top + 0.6, 0)), stone
        )
        prop.transform_parts(lambda shape: shape.scale(2, 2, 3.5))
