"""Stalls, booths, bus stops, billboards and dispensers."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_lathe,
    make_loft,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section


@register_category(
    "market stall|stall|market stand|vendor stall|merchant stall|shop stand",
    "counter top post*4 awning*7 crate*3 produce*3",
    conditions="dirty snowy",
    weight=2,
)
def build_market_stall(prop: Prop) -> None:
    wood, cloth = (
        prop.choose_main_material("wood", "oak", "walnut", "pine"),
        prop.choose_material(
            "an awning|a canopy|a roof", "red fabric", "blue fabric", "green fabric", "any fabric"
        ),
    )
    x, z, y = (
        prop.sample_uniform(0.75, 1.9),
        prop.sample_uniform(0.45, 1.05),
        prop.sample_uniform(1.85, 2.5),
    )
    style = prop.choose_style(
        sloped="with a sloping awning", gable="with a peaked roof", arched="with a curved canopy"
    )
    if prop.choose_style(counter="with a counter", table="with a table") == "counter":
        prop.add_part("counter", make_box((2 * x, 0.85, 2 * z), base=(0, 0, 0)), wood, "boards")
    prop.add_part(
        "top", make_box((2 * x + 0.2, 0.09, 2 * z + 0.2), (0, 0.85, 0), axis="z"), wood, "boards"
    )
    rear, middle = {"sloped": (0.45, 0.22), "gable": (0, 0.5), "arched": (0, 0.4)}[style]
    for offset, height in (z, y), (-z, y + rear):
        prop.add_part(
            "post", make_box((0.11, height, 0.11), base=(x, 0, offset)).mirror_pair(), wood
        )
    path = [
        (0, y - 0.26, z + 0.22),
        (0, y, z + 0.08),
        (0, y + middle, 0),
        (0, y + rear, -z - 0.08),
        (0, y + rear - 0.15, -z - 0.2),
    ]
    striped, step = prop.sample_option("a striped awning|stripes", 0.6), (2 * x + 0.3) / 7
    strip = make_tube(
        path,
        0.05,
        normal="x",
        flatten=(step / 2 + 0.004) / 0.05,
        smooth=style == "arched",
        section="square",
    )
    for index in range(7):
        prop.add_part(
            "awning",
            strip.move(x=(index - 3) * step),
            "white fabric" if striped and index % 2 else cloth,
        )
    if not prop.sample_flag("empty", 0.15):
        prop.record_fact("with fruit|with vegetables|with crates of produce|=fruit stand")
        for index, colour in enumerate(["red", "lime", "orange"]):
            base = ((index - 1) * 0.62 * x, 0.86, 0.25 * z)
            prop.add_part("crate", make_box((0.52 * x, 0.19, 0.6), base=base), "pine", "boards")
            prop.add_part(
                "produce",
                make_sphere((0.23 * x, 0.16, 0.26), base, section="fluted").move(y=0.2),
                colour,
                "dots",
            )


@register_category(
    "billboard|advertising board|hoarding|advertisement|ad board",
    "post*3 foot*3 frame poster artwork*3 walkway lamp*3",
    conditions="rusty dirty",
)
def build_billboard(prop: Prop) -> None:
    frame, poster = (
        prop.choose_main_material("iron", "steel", "wood", labels="a frame"),
        prop.choose_material("a poster", "white", "any paint", "sky blue"),
    )
    portrait = (
        prop.choose_style(landscape="horizontal|roadside", highway="highway", portrait="vertical")
        == "portrait"
    )
    half, tall, y = (
        prop.sample_uniform(2.2, 4.2) * (0.5 if portrait else 1),
        prop.sample_uniform(2.2, 3.4) * (1.4 if portrait else 1),
        prop.sample_uniform(0.8, 5.5),
    )
    count = prop.sample_count("posts|legs", [1, 2, 2], rare=[3])
    for x in np.linspace(-half, half, 2 * count + 1)[1::2]:
        prop.add_part(
            "post", make_cylinder(0.3 if count == 1 else 0.16, y + 0.8 * tall, (x, 0, -0.22)), frame
        )
        prop.add_part("foot", make_box((1, 0.25, 1.4), base=(x, 0, -0.1)), "concrete")
    prop.add_part(
        "frame", make_box((2 * half + 0.35, tall + 0.35, 0.3), (0, y + tall / 2, 0)), frame
    )
    prop.add_part("poster", make_box((2 * half, tall, 0.2), (0, y + tall / 2, 0.14)), poster)
    if not prop.sample_flag("blank|empty", 0.15):
        prop.add_part(
            "artwork",
            make_cylinder(
                min(0.3 * half, 0.42 * tall), 0.15, (-0.55 * half, y + tall / 2, 0.18), axis="z"
            ),
            "orange",
        )
        prop.add_part(
            "artwork",
            make_box((0.9 * half, 0.32, 0.15), (0.35 * half, y + 0.36 * tall, 0.25)).repeat_in_row(
                2, y=0.27 * tall
            ),
            "navy",
        )
    if prop.sample_option("a walkway|a catwalk", 0.4):
        prop.add_part("walkway", make_box((2 * half, 0.12, 0.8), (0, y - 0.15, 0.4)), frame)
    if prop.sample_option("lights|spotlights", 0.4):
        prop.add_part(
            "lamp",
            make_box((0.45, 0.2, 0.7), (-0.65 * half, y + tall + 0.2, 0.3)).repeat_in_row(
                3, x=0.65 * half
            ),
            "glow",
        )


@register_category(
    "bus stop|bus shelter|transit shelter|tram stop",
    "floor post*4 roof panel*3 bench leg*2 pole sign symbol poster",
    conditions="rusty dirty snowy",
)
def build_bus_stop(prop: Prop) -> None:
    style = prop.choose_style(
        flat="modern|with a flat roof",
        curved="with a curved roof",
        gable="rural|with a pitched roof",
    )
    frame = prop.choose_main_material(
        *(("wood", "walnut") if style == "gable" else ("steel", "charcoal", "blue", "red")),
        labels="a frame",
    )
    x, z, y = (
        prop.sample_uniform(1, 2.8),
        prop.sample_uniform(0.5, 1.1),
        prop.sample_uniform(2.1, 2.6),
    )
    prop.add_part("floor", make_box((2 * x + 1.4, 0.1, 2 * z + 0.4), base=(0.4, 0, 0)), "concrete")
    prop.add_part("post", make_box((0.12, y, 0.12), base=(x, 0.04, z)).mirror_corners(), frame)
    section: Section = "square" if style == "flat" else "arch" if style == "curved" else "triangle"
    rise = 0.07 if style == "flat" else prop.sample_uniform(0.2, 0.45)
    prop.add_part(
        "roof",
        make_loft(
            [(end, z + 0.22, rise, y + rise - 0.04) for end in (-x - 0.2, x + 0.2)],
            axis="x",
            section=section,
        ),
        prop.choose_material("a roof", "shingles" if style == "gable" else frame),
    )
    panels = frame if style == "gable" else "glass"
    prop.add_part("panel", make_box((2 * x, y - 0.4, 0.05), base=(0, 0.3, -z)), panels)
    prop.add_part("panel", make_box((0.05, y - 0.4, 2 * z), base=(-x, 0.3, 0)), panels)
    prop.add_part("poster", make_box((0.7, 1, 0.14), (0.5 * x, 1.45, -z)), "any paper")
    if prop.sample_option("a bench|a seat", 0.9):
        prop.add_part(
            "bench",
            make_box((1.6 * x, 0.09, 0.45), (0, 0.55, 0.3 - z), axis="x"),
            prop.choose_material("a bench", "wood", frame),
        )
        prop.add_part(
            "leg", make_box((0.08, 0.5, 0.35), base=(0.65 * x, 0.05, 0.3 - z)).mirror_pair(), "iron"
        )
    if prop.sample_option("a sign", 0.7):
        prop.add_part("pole", make_cylinder(0.04, 2.6, (x + 0.8, 0.04, z)), "steel")
        prop.add_part("sign", make_cylinder(0.3, 0.12, (x + 0.8, 2.5, z - 0.06), axis="z"), "blue")
        prop.add_part("symbol", make_box((0.36, 0.2, 0.2), (x + 0.8, 2.5, z)), "white")


@register_category(
    "fuel pump|gas pump|petrol pump|gasoline pump|fuel dispenser",
    "base body top display panel hose*2 nozzle*2 globe",
    conditions="rusty dirty",
)
def build_fuel_pump(prop: Prop) -> None:
    body = prop.choose_main_material("red", "red", "green", "blue", "yellow")
    style = prop.choose_style(
        retro="retro|vintage|1950s|with a globe on top", modern="modern|with a canopy", plain="boxy"
    )
    x, height = (
        prop.sample_uniform(0.23, 0.44) * (1.7 if style == "modern" else 1),
        prop.sample_uniform(1.25, 2),
    )
    prop.add_part("base", make_box((2 * x + 0.35, 0.12, 0.7), base=(0, 0, 0)), "concrete")
    prop.add_part("body", make_box((2 * x, height, 0.45), base=(0, 0.05, 0)), body)
    trim = prop.choose_material("a top|trim", body, "white")
    if style == "retro":
        prop.add_part(
            "top",
            make_loft(
                [(z, x + 0.02, 0.15, height + 0.12) for z in (-0.245, 0.245)],
                axis="z",
                section="arch",
            ),
            trim,
        )
        prop.add_part(
            "globe", make_sphere((0.2, 0.2, 0.1), (0, height + 0.42, 0), axis="z"), "white glow"
        )
    else:
        prop.add_part(
            "top",
            make_box(
                (2 * x + (0.45 if style == "modern" else 0.08), 0.22, 0.6), base=(0, height, 0)
            ),
            trim,
        )
    prop.add_part("panel", make_box((1.6 * x, 0.5, 0.5), (0, height - 0.36, 0)), "white")
    prop.add_part("display", make_box((1.2 * x, 0.2, 0.55), (0, height - 0.28, 0)), "black")
    depth_scale = prop.sample_uniform(0.85, 1.5)
    prop.transform_parts(lambda shape: shape.scale(z=depth_scale))
    count = prop.sample_count("hoses", [1, 2])
    path = [
        (x - 0.03, height - 0.15, -0.1),
        (x + 0.22, height - 0.4, -0.08),
        (x + 0.3, 0.45, 0),
        (x + 0.15, 0.4, 0.08),
        (x + 0.12, 0.9, 0.1),
    ]
    prop.add_part(
        "hose",
        make_tube(path, 0.028).mirror_pair()[:count],
        prop.choose_material("hoses", "rubber"),
    )
    prop.add_part(
        "nozzle",
        make_tube(
            [(x + 0.12, 0.85, 0.1), (x + 0.11, 1.05, 0.1), (x - 0.03, 1.18, 0.1)],
            [0.045, 0.055, 0.02],
        ).mirror_pair()[:count],
        "steel",
    )


@register_category(
    "vending machine|vendor machine|automat|coin-operated dispenser",
    "body window header tray keypad button*4 shelf*4 item*12 logo",
    conditions="rusty dirty",
    weight=2,
)
def build_vending_machine(prop: Prop) -> None:
    body = prop.choose_main_material("red", "blue", "black", "any paint")
    style = prop.choose_style(
        snack="=snack machine|full of snacks",
        cans="=drinks machine|full of cans",
        soda="=soda machine|retro|with a logo",
    )
    x, z, y = (
        prop.sample_uniform(0.35, 0.8),
        prop.sample_uniform(0.28, 0.5),
        prop.sample_uniform(1.55, 2.1),
    )
    prop.add_part("body", make_box((2 * x, y, 2 * z), base=(0, 0, 0)), body)
    prop.add_part(
        "header",
        make_box((2 * x + 0.05, 0.18, 2 * z + 0.08), (0, y - 0.05, 0)),
        prop.choose_material("a sign", "white glow", body),
    )
    prop.add_part("tray", make_box((1.1 * x, 0.18, 0.08), (-0.25 * x, 0.25, z)), "black")
    prop.add_part("keypad", make_box((0.36 * x, 0.45 * y, 0.06), (0.72 * x, 0.6 * y, z)), "steel")
    prop.add_part(
        "button",
        make_box((0.2 * x, 0.08, 0.11), (0.72 * x, 0.46 * y, z)).repeat_in_row(4, y=0.09 * y),
        "black",
    )
    prop.add_part(
        "window",
        make_box((1.3 * x, 0.6 * y, 0.05), (-0.24 * x, 0.57 * y, z)),
        "white" if style == "soda" else "navy glass",
    )
    if style == "soda":
        prop.add_part(
            "logo",
            make_lathe([(0.12, 0), (0.13, 0.45), (0.045, 0.68), (0.05, 0.85)])
            .scale(z=0.45)
            .move(-0.24 * x, 0.35 * y, z + 0.02),
            body,
        )
        return
    count = prop.sample_count("shelves|rows", [3, 4], rare=[2])
    for index in range(count):
        level = y * (0.3 + 0.56 * index / count)
        prop.add_part("shelf", make_box((1.25 * x, 0.025, 0.16), (-0.24 * x, level, z)), "steel")
        item = (
            make_cylinder(0.055, 0.17)
            if style == "cans"
            else make_box((0.26 * x, 0.17, 0.1), base=(0, 0, 0))
        )
        for column in range(3):
            prop.add_part(
                "item",
                item.move((0.4 * column - 0.64) * x, level, z + 0.02),
                ["orange", "lime", "red", "yellow", "cyan"][(index + 2 * column) % 5],
            )


@register_category(
    "phone booth|telephone box|phone box|telephone booth|call box|payphone",
    "base glass*2 post*4 bar*5 mullion*2 header roof sign*2 phone handset keypad",
    conditions="rusty dirty snowy",
)
def build_phone_booth(prop: Prop) -> None:
    style = prop.choose_style(
        {"police": "=police box"},
        british="British|London|classic|with a domed roof",
        modern="modern|with a flat roof",
        open="open-fronted|on a post|=public phone",
    )
    body = prop.choose_main_material(
        *{"british": ("red",), "police": ("navy",)}.get(style, ("steel", "blue", "yellow"))
    )
    x, y = prop.sample_uniform(0.38, 0.68), prop.sample_uniform(1.95, 2.5)
    prop.add_part("base", make_cylinder(x + 0.07, 0.18, section="square"), body)
    if style == "open":
        prop.add_part("post", make_box((0.2, y - 0.2, 0.16), base=(0, 0, -0.25)), body)
        prop.add_part("header", make_box((0.8, 1, 0.06), (0, y - 0.6, -0.17)), body)
        prop.add_part(
            "glass", make_box((0.05, 0.9, 0.45), (0.38, y - 0.58, 0.03)).mirror_pair(), "glass"
        )
        prop.add_part("roof", make_box((0.88, 0.16, 0.6), (0, y - 0.08, 0.05)), body)
        prop.add_part("phone", make_box((0.36, 0.55, 0.2), (0, y - 0.65, -0.07)), "steel")
        prop.add_part(
            "keypad", make_box((0.13, 0.18, 0.06), (0.07, y - 0.68, 0.03)), "black", "checks"
        )
        prop.add_part(
            "handset",
            make_tube(
                [(-0.1, y - 0.48, 0.04), (-0.1, y - 0.62, 0.1), (-0.1, y - 0.76, 0.04)],
                [0.05, 0.025, 0.05],
                normal="x",
            ),
            "black",
        )
        return
    prop.add_part(
        "glass", make_cylinder(x - 0.04, y - 0.1, (0, 0.05, 0), section="square"), "glass"
    )
    prop.add_part(
        "post",
        make_box((0.14, y - 0.05, 0.14), base=(x - 0.04, 0.05, x - 0.04)).mirror_corners(),
        body,
    )
    if style == "british":
        prop.add_part(
            "bar",
            make_cylinder(x, 0.05, (0, 0.45, 0), section="square").repeat_in_row(
                5, y=(y - 0.6) / 5
            ),
            body,
        )
        prop.add_part(
            "roof",
            make_lathe(
                [(x + 0.06, 0), (0.8 * x, 0.15), (0.3 * x, 0.24)],
                (0, y + 0.08, 0),
                section="square",
                smooth=True,
            ),
            body,
        )
    else:
        prop.add_part(
            "bar",
            make_cylinder(
                x,
                1.3 if style == "police" else 0.12,
                (0, 0.1 if style == "police" else 1, 0),
                section="square",
            ),
            body,
        )
        prop.add_part(
            "roof", make_cylinder(x + 0.1, 0.08, (0, y + 0.08, 0), section="square"), body
        )
    if style != "modern":
        prop.add_part(
            "mullion",
            make_box((0.05, y - 0.1, 2 * x + 0.02), base=(0, 0.1, 0)).repeat_radially(4)[:2],
            body,
        )
    prop.add_part(
        "header", make_cylinder(x + 0.045, 0.28, (0, y - 0.17, 0), section="square"), body
    )
    prop.add_part(
        "sign",
        make_box((1.4 * x, 0.12, 2 * x + 0.15), (0, y - 0.02, 0)).repeat_radially(4)[:2],
        "white glow",
    )
