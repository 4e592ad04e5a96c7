"""Cars, trucks, vans, buses and tractors. They point along +Z."""

import numpy as np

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
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category

GLASS = "slate grey glass"
CAR_HALF_LENGTHS = {
    "micro": (1.25, 1.45),
    "hatchback": (1.5, 1.9),
    "suv": (1.7, 2.3),
    "estate": (2.2, 2.6),
}
CAR_PARTS = "body window roof headlight*2 grille tail_light bumper*2 beacon*2"


def add_axle(
    prop: Prop,
    x: float,
    z: float,
    radius: float,
    tyres: Finish,
    hubs: Finish | str = "steel",
    width: float = 0.7,
) -> None:
    """Add two wheels with outer faces at ±`x`. `width` is a multiple of `radius`."""
    profile = [(0.82, -width), (1, -0.8 * width), (1, -0.2 * width), (0.82, 0)]
    prop.add_part(
        "wheel",
        make_lathe(
            [(r * radius, t * radius) for r, t in profile], (x, radius, z), axis="x"
        ).mirror_pair(),
        tyres,
    )
    prop.add_part(
        "axle", make_cylinder(0.52 * radius, 2 * x + 0.1, (-x - 0.05, radius, z), axis="x"), hubs
    )


def add_cabin(
    prop: Prop,
    half: float,
    floor: float,
    top: float,
    span: tuple[float, float],
    slopes: tuple[float, float],
    paint: Finish,
    roof: Finish,
) -> None:
    """Add glazing, pillars and a roof. `span` is (rear, front); `slopes` inset the roof."""
    (rear, front), inner = span, 0.86 * half
    start, end = rear + slopes[0], front - slopes[1]
    stations = [
        (floor - 0.05, half, (front - rear) / 2, (front + rear) / 2),
        (top, inner, (end - start) / 2, (end + start) / 2),
    ]
    prop.add_part("window", make_loft(stations, section="square"), GLASS)
    prop.add_part(
        "roof",
        make_box((2 * inner + 0.14, 0.12, end - start + 0.16), (0, top, (start + end) / 2)),
        roof,
    )
    for low, high in (rear, start), (front, end):
        prop.add_part(
            "pillar",
            make_loft([(floor - 0.05, 0.06, 0.07, low), (top, 0.06, 0.07, high)], section="square")
            .move(x=half - 0.02)
            .rotate(z=np.degrees((half - inner) / (top - floor)), about=(half, floor, 0))
            .mirror_pair(),
            paint,
        )


def add_fascia(prop: Prop, half: float, y: float, front: float, rear: float) -> None:
    """Add lights at height `y`, a grille and bumpers."""
    prop.add_part(
        "headlight",
        make_box((0.36 * half, 0.17, 0.16), (0.66 * half, y, front)).mirror_pair(),
        "glow",
    )
    prop.add_part("grille", make_box((0.75 * half, 0.2, 0.14), (0, y, front)), "charcoal")
    prop.add_part("tail_light", make_box((1.7 * half, 0.12, 0.14), (0, y, rear)), "red glow")
    prop.add_part(
        "bumper",
        [make_box((2.06 * half, 0.18, 0.3), (0, y - 0.25, z), axis="x") for z in (front, rear)],
        "grey",
    )


def add_light_bar(prop: Prop, y: float, z: float) -> None:
    for x, colour in (-0.25, "red glow"), (0.25, "blue glow"):
        prop.add_part("beacon", make_box((0.48, 0.2, 0.26), base=(x, y, z)), colour)


@register_category(
    "car|automobile|motor car|passenger car|auto",
    f"{CAR_PARTS} pillar*5 wheel*4 axle*2 spoiler*3 sign stripe seat*2 spare",
    conditions="rusty dirty snowy",
    stretch=False,
    weight=4,
)
def build_car(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "taxi": "=taxi|=taxi cab|=cab",
            "police": "=police car|=cop car|=patrol car",
            "convertible": "=convertible|open-top|=roadster",
        },
        sedan="=sedan|=saloon car|=family car",
        sports="=sports car|=race car|=racing car|=supercar|=coupe",
        hatchback="=hatchback|compact|=city car",
        micro="=microcar|=kei car|with a short wheelbase",
        estate="=station wagon|=estate car",
        suv="=SUV|=jeep|off-road",
    )
    paint = prop.choose_main_material(
        *{
            "taxi": ("yellow",),
            "police": ("white", "black", "navy"),
            "sports": ("red", "yellow", "any paint"),
        }.get(style, ("red", "blue", "any paint", "silver"))
    )
    roof, tyres = (
        prop.choose_material("a roof", paint),
        prop.choose_material("wheels|tyres|tires", "rubber"),
    )
    low = style in ("sports", "convertible")
    half, length = (
        prop.sample_uniform(0.8, 1.05),
        prop.sample_uniform(*CAR_HALF_LENGTHS.get(style, (1.9, 2.5))),
    )
    radius = prop.sample_uniform(0.34, 0.43) * (1.25 if style == "suv" else 1)
    belt = radius + (0.46 if low else 0.8 if style in ("suv", "micro") else 0.62)
    top, nose, floor = (
        belt + prop.sample_uniform(0.5, 0.8) * (0.6 if low else 1),
        belt - (0.22 if low else 0.1),
        0.65 * radius,
    )
    stations = [
        (-1, 0.92, belt - 0.08),
        (-0.9, 1, belt),
        (0.4, 1, belt),
        (0.9, 1, nose),
        (1, 0.92, nose - 0.07),
    ]
    prop.add_part(
        "body",
        make_loft(
            [(z * length, x * half, (y - floor) / 2, (y + floor) / 2) for z, x, y in stations],
            axis="z",
            section="square",
        ),
        paint,
    )
    for z in 0.6 * length, -0.6 * length:
        add_axle(prop, half + 0.08, z, radius, tyres)
    add_fascia(prop, 0.94 * half, nose - 0.2, length - 0.02, 0.02 - length)
    if style == "convertible":
        prop.add_part(
            "window",
            make_rod(
                (0, belt - 0.05, 0.35 * length),
                (0, belt + 0.4, 0.22 * length),
                (0.85 * half, 0.04),
                section="square",
            ),
            GLASS,
        )
        prop.add_part(
            "roof",
            make_box((1.65 * half, 0.1, 0.75 * length), (0, belt, -0.1 * length)),
            "charcoal",
        )
        prop.add_part(
            "seat",
            make_box(
                (0.6, 0.45, 0.22), (0.42 * half, belt + 0.13, -0.3 * length), bevel=True
            ).mirror_pair(),
            prop.choose_material("seats", "leather"),
        )
    else:
        rear, slope = {
            "hatchback": (-0.88, 0.3),
            "micro": (-0.9, 0.1),
            "estate": (-0.9, 0.25),
            "suv": (-0.9, 0.06),
            "sports": (-0.72, 0.85),
        }.get(style, (-0.62, 0.38))
        add_cabin(
            prop,
            0.9 * half,
            belt,
            top,
            (rear * length, 0.42 * length),
            (slope, 0.6 if low else 0.38),
            paint,
            roof,
        )
        if not low:
            prop.add_part(
                "pillar",
                make_loft(
                    [(belt - 0.05, 0.9 * half + 0.04, 0.07), (top, 0.78 * half + 0.04, 0.07)],
                    (0, 0, -0.18 * length),
                    section="square",
                ),
                paint,
            )
    if style == "sports" and prop.sample_option("a spoiler|a rear wing", 0.7):
        prop.add_part(
            "spoiler",
            [
                make_box((2 * half, 0.07, 0.36), (0, belt + 0.27, 0.2 - length)),
                *make_box(
                    (0.07, 0.32, 0.18), base=(0.6 * half, belt - 0.05, 0.25 - length)
                ).mirror_pair(),
            ],
            prop.choose_material("a spoiler", "black", paint),
        )
    elif style == "suv":
        prop.add_part(
            "spare", make_cylinder(0.38, 0.3, (0, belt - 0.1, -length - 0.24), axis="z"), tyres
        )
    elif style == "taxi":
        prop.add_part(
            "sign", make_box((0.6, 0.24, 0.24), base=(0, top, -0.2), taper=0.8), "white glow"
        )
    elif style == "police":
        add_light_bar(prop, top, -0.2)
    if style in ("taxi", "police"):
        prop.add_part(
            "stripe",
            make_box(
                (2 * half + 0.09, 0.16 if style == "taxi" else 0.4, 0.7 * length),
                (0, belt - 0.28, 0),
            ),
            "black" if style == "taxi" else "blue",
        )


@register_category(
    "truck|lorry|motor truck|goods vehicle",
    f"{CAR_PARTS} pillar*4 wheel*8 axle*4 chassis cargo*4 ladder*2 band*2",
    conditions="rusty dirty",
    stretch=False,
    weight=3,
)
def build_truck(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "fire": "=fire truck|=fire engine|=firetruck",
            "tanker": "=tanker truck|=fuel truck|=tanker",
            "army": "=army truck|military",
        },
        pickup="=pickup truck|=pickup|=pick-up",
        box="=box truck|=delivery truck|=cargo truck",
        dump="=dump truck|=tipper truck",
        flatbed="=flatbed truck|with a flat bed",
    )
    paint = prop.choose_main_material(
        *{"fire": ("red",), "army": ("army green",), "dump": ("yellow", "orange")}.get(
            style, ("red", "blue", "any paint")
        ),
        labels="a cab",
    )
    tyres, pickup = prop.choose_material("wheels|tyres|tires", "rubber"), style == "pickup"
    half, length, radius = (
        prop.sample_uniform(1, 1.15),
        prop.sample_uniform(2.6, 3.1 if pickup else 4.6),
        prop.sample_uniform(0.46, 0.55),
    )
    hood = (
        1.15
        if pickup
        or prop.choose_style(flat="cab-over|flat-nosed", hood="with a long hood|with a bonnet")
        == "hood"
        else 0.1
    )
    belt, back = (1.25 if pickup else 1.6), length - hood - 1.6
    top = belt + (0.65 if pickup else 0.85)
    prop.add_part(
        "body",
        make_loft(
            [
                (z, x, (y - 0.45) / 2, (y + 0.45) / 2)
                for z, x, y in [
                    (back, half, belt),
                    (length - hood - 0.05, half, belt),
                    (length, 0.94 * half, belt - 0.12),
                ]
            ],
            axis="z",
            section="square",
        ),
        paint,
    )
    add_cabin(
        prop, 0.92 * half, belt, top, (back + 0.1, length - hood - 0.08), (0, 0.3), paint, paint
    )
    prop.add_part(
        "chassis",
        make_box((1.6 * half, 0.45, 2 * length - 0.1), (0, 0.5 if pickup else 0.75, 0), axis="z"),
        "charcoal",
    )
    add_fascia(prop, 0.94 * half, 0.85, length, -length)
    count = prop.sample_count(
        "wheels", [4] if pickup else [4, 6], rare=[4, 6] if pickup else [6, 8]
    )
    for z in [length - 0.85, *(0.85 - length + 2.1 * radius * np.arange(count // 2 - 1))]:
        add_axle(prop, half + 0.1, z, radius, tyres)
    middle, bed = (back - length) / 2, back + length
    if style == "tanker":
        prop.add_part(
            "cargo",
            make_lathe(
                [(0.6, -bed / 2), (half, 0.3 - bed / 2), (half, bed / 2 - 0.3), (0.6, bed / 2)],
                (0, 0.85 + half, middle),
                axis="z",
            ),
            prop.choose_material("a tank", "steel", "white"),
        )
        prop.add_part(
            "band",
            make_cylinder(
                half + 0.07, 0.2, (0, 0.85 + half, middle - 0.25 * bed), axis="z"
            ).repeat_in_row(2, z=0.45 * bed),
            paint,
        )
    elif style in ("box", "fire", "army"):
        rise = 0.68 if style == "fire" else prop.sample_uniform(0.85, 1.5)
        cargo = prop.choose_material(
            "a cargo box|a back", {"box": "white", "army": "olive canvas"}.get(style, paint)
        )
        prop.add_part(
            "cargo",
            make_loft(
                [(z, half + 0.04, rise, rise + 0.9) for z in (-length, back - 0.05)],
                axis="z",
                section="arch" if style == "army" else "square",
            ),
            cargo,
        )
        if style == "fire":
            add_light_bar(prop, top, back + 0.8)
            prop.add_part(
                "band",
                make_box(
                    (2 * half + 0.22, 0.7, 0.32 * bed), (0, 1.65, middle - 0.2 * bed)
                ).repeat_in_row(2, z=0.4 * bed),
                "steel",
                "ribs",
            )
            prop.add_part(
                "ladder",
                make_rod(
                    (0.35, 2.3, -length), (0.35, 2.85, back + 0.5), 0.08, section="square"
                ).mirror_pair(),
                "white",
            )
            prop.add_part(
                "cargo",
                [
                    make_box((0.7, 0.1, 0.14), (0, 2.3 + 0.55 * t, t * (bed + 0.5) - length))
                    for t in (0.25, 0.55, 0.85)
                ],
                "white",
            )
    else:
        floor, rise = {"pickup": (0.5, 0.75), "dump": (0.95, 1.3), "flatbed": (0.92, 0.25)}[style]
        inside = 0.3 if pickup else 0.18
        stations = [
            (0, half, bed / 2 + 0.03),
            (rise, half, bed / 2 + 0.03),
            (rise, half - 0.12, bed / 2 - 0.1),
            (inside, half - 0.12, bed / 2 - 0.1),
        ]
        prop.add_part(
            "cargo",
            make_loft(stations, (0, floor, middle), section="square"),
            prop.choose_material("a bed", "wood" if style == "flatbed" else paint),
        )
        if prop.sample_option("cargo|a crate", 0.24):
            prop.add_part(
                "cargo",
                make_box((1.3, rise + 0.6, 1.3), base=(0, floor + 0.1, middle)),
                "pine",
                "boards",
            )


@register_category(
    "van|minivan|delivery van|panel van|transit van",
    f"{CAR_PARTS} pillar*5 wheel*4 axle*2 cargo stripe cross*2 rack",
    conditions="rusty dirty",
    stretch=False,
    weight=2,
)
def build_van(prop: Prop) -> None:
    style = prop.choose_style(
        {"ambulance": "=ambulance"},
        cargo="=cargo van|with closed sides",
        camper="=camper van|retro|=minibus",
        luton="=box van|=moving van|with a high roof",
    )
    paint = prop.choose_main_material(
        *(("white",) if style == "ambulance" else ("white", "any paint", "sky blue"))
    )
    half, length, top = (
        prop.sample_uniform(0.82, 1.08),
        prop.sample_uniform(1.75, 3.1),
        prop.sample_uniform(1.8, 2.3),
    )
    prop.add_part(
        "body",
        make_loft(
            [(0.3, half, length), (0.95, half, length), (1.22, half, length - 0.1, -0.1)],
            section="square",
        ),
        paint,
    )
    tyres, roof = (
        prop.choose_material("wheels|tyres|tires", "rubber"),
        prop.choose_material("a roof", "white" if style == "camper" else paint),
    )
    for z in 0.6 * length, -0.6 * length:
        add_axle(prop, half + 0.08, z, 0.4, tyres)
    add_fascia(prop, half, 0.75, length, -length)
    front = length - (0.3 if style == "camper" else 0.75)
    add_cabin(
        prop,
        0.92 * half,
        1.22,
        top,
        (0.1 - length if style == "camper" else 0, front),
        (0, 0.4),
        paint,
        roof,
    )
    if style == "camper":
        prop.add_part(
            "pillar",
            make_loft(
                [(1.2, 0.92 * half + 0.04, 0.12), (top, 0.8 * half + 0.04, 0.12)], section="square"
            ),
            paint,
        )
    else:
        top += 0.08 if style == "cargo" else prop.sample_uniform(0.5, 0.9)
        prop.add_part(
            "cargo",
            make_box((2 * half + 0.04, top - 1.1, length + 0.35), base=(0, 1.1, 0.16 - length / 2)),
            paint,
        )
    if style == "ambulance":
        add_light_bar(prop, top - 0.05, 0.1)
        prop.add_part(
            "cross",
            [
                make_box((2 * half + 0.16, a, b), (0, 1.8, -length / 2))
                for a, b in ((0.8, 0.26), (0.26, 0.8))
            ],
            "red",
        )
    elif prop.sample_option("a roof rack|luggage", 0.24):
        prop.add_part(
            "rack",
            make_box(
                (1.3 * half, 0.35, 0.7 * length), base=(0, top - 0.03, -0.4 * length), bevel=True
            ),
            "leather",
        )
    if style == "ambulance" or prop.sample_option("a stripe", 0.3):
        prop.add_part(
            "stripe",
            make_box((2 * half + 0.1, 0.14, 1.8 * length), (0, 1, -0.05 * length)),
            prop.choose_material("a stripe", "red", "orange"),
        )


@register_category(
    "bus|coach|motor coach|autobus|passenger bus",
    "body hood roof window*2 pillar*8 headlight*2 grille tail_light "
    "bumper*2 wheel*6 axle*3 door stripe sign",
    conditions="rusty dirty",
    stretch=False,
    weight=2,
)
def build_bus(prop: Prop) -> None:
    style = prop.choose_style(
        city="=city bus|single-decker",
        school="=school bus",
        shuttle="=shuttle bus|compact",
        double="=double-decker bus|double-decker|=London bus",
    )
    paint = prop.choose_main_material(
        *{"school": ("yellow",), "double": ("red",)}.get(style, ("blue", "green", "any paint"))
    )
    half, length, top = (
        1.25,
        prop.sample_uniform(2.4, 2.9) if style == "shuttle" else prop.sample_uniform(3.6, 6),
        prop.sample_uniform(2.7, 3.2) + 1.45 * (style == "double"),
    )
    prop.add_part("body", make_box((2 * half, top - 0.45, 2 * length), base=(0, 0.45, 0)), paint)
    prop.add_part(
        "roof",
        make_loft(
            [
                (-0.05, half + 0.03, length + 0.03),
                (0.12, half - 0.05, length - 0.05),
                (0.24, half - 0.4, length - 0.4),
            ],
            (0, top, 0),
            section="square",
        ),
        prop.choose_material("a roof", paint, "white"),
    )
    prop.add_part(
        "window",
        make_box((2 * half + 0.16, 0.85, 2 * length + 0.16), (0, 2.1, 0)).repeat_in_row(
            1 + (style == "double"), y=1.5
        ),
        GLASS,
    )
    prop.add_part(
        "pillar",
        make_box((2 * half + 0.3, top - 1.6, 0.22), base=(0, 1.5, 0.05 - length)).repeat_in_row(
            6, z=(2 * length - 0.1) / 5
        ),
        paint,
    )
    prop.add_part(
        "door", make_box((0.3, 1.9, 0.9), base=(half + 0.02, 0.6, 0.8 * length)), "charcoal glass"
    )
    has_hood = style in ("school", "shuttle")
    front = length + 1.2 * has_hood
    if has_hood:
        prop.add_part("hood", make_box((2.1, 1.1, 1.4), base=(0, 0.45, length + 0.5)), paint)
    prop.add_part(
        "stripe",
        make_box((2 * half + 0.16, 0.16, 2 * length - 0.2), (0, 1.3, 0)),
        prop.choose_material("a stripe", "black" if style == "school" else "white"),
    )
    add_fascia(prop, 1.1, 0.9, front + 0.03, -length - 0.03)
    tyres = prop.choose_material("wheels|tyres|tires", "rubber")
    for z in [front - (0.9 if has_hood else 2.1), 1.3 - length, 2.5 - length][
        : prop.sample_count("wheels", [4], rare=[4, 6]) // 2
    ]:
        add_axle(prop, half + 0.14, z, 0.55, tyres)


@register_category(
    "tractor|farm tractor|agricultural tractor|farm vehicle",
    "body hood window roof pillar*4 wheel*4 axle*2 fender*2 seat*2 exhaust "
    "grille headlight*2 steering_wheel arm*2 bucket",
    conditions="rusty dirty",
    stretch=False,
)
def build_tractor(prop: Prop) -> None:
    paint, tyres = (
        prop.choose_main_material("red", "green", "blue", "orange"),
        prop.choose_material("wheels|tyres|tires", "rubber"),
    )
    large, small, front = (
        prop.sample_uniform(0.68, 1),
        prop.sample_uniform(0.38, 0.62),
        prop.sample_uniform(2, 2.9),
    )
    hubs = prop.choose_material("hubs|rims", "yellow", "white")
    add_axle(prop, 1.05, 0, large, tyres, hubs, 0.55)
    add_axle(prop, 0.85, front - 0.35, small, tyres, hubs)
    prop.add_part("body", make_box((1.15, 0.7, 1.4), base=(0, 0.6, 0.05)), paint)
    prop.add_part(
        "hood",
        make_loft([(0.6, 0.54, 0.54, 1.05), (front, 0.5, 0.48, 0.98)], axis="z", section="rounded"),
        paint,
    )
    prop.add_part("grille", make_box((0.5, 0.55, 0.1), (0, 0.95, front)), "charcoal", "ribs")
    prop.add_part("headlight", make_sphere(0.11, (0.4, 1.25, front - 0.05)).mirror_pair(), "glow")
    prop.add_part(
        "exhaust",
        make_lathe([(0.08, 0), (0.08, 0.6), (0.05, 0.65), (0.05, 1)], (0.25, 1.4, 1.15)),
        "iron",
    )
    prop.add_part(
        "fender",
        make_arc(
            large + 0.08,
            0.04,
            (0.78, large, 0),
            start=10,
            end=175,
            normal="x",
            flatten=8,
            section="square",
        ).mirror_pair(),
        paint,
    )
    if (
        prop.choose_style(cab="with a cab|modern", open="vintage|with an open seat|without a cab")
        == "cab"
    ):
        add_cabin(
            prop,
            0.6,
            1.3,
            prop.sample_uniform(2.3, 2.9),
            (-0.55, 0.75),
            (0.05, 0.15),
            paint,
            prop.choose_material("a roof", paint),
        )
    else:
        prop.add_part(
            "seat",
            [
                make_box((0.6, 0.18, 0.55), (0, 1.35, -0.15), bevel=True),
                make_box((0.6, 0.55, 0.15), (0, 1.6, -0.42), bevel=True),
            ],
            "black leather",
        )
        prop.add_part(
            "steering_wheel",
            make_lathe([(0.04, 0), (0.04, 0.42), (0.22, 0.44), (0.22, 0.5)])
            .rotate(x=-35)
            .move(0, 1.4, 0.7),
            "black",
        )
    if prop.sample_option("a front loader|a bucket|a shovel", 0.35):
        prop.add_part(
            "arm",
            make_tube(
                [(0.55, 1.2, 0.7), (0.55, 1.35, front), (0.55, 0.5, front + 0.5)],
                0.07,
                normal="x",
                smooth=False,
                section="square",
            ).mirror_pair(),
            paint,
        )
        prop.add_part(
            "bucket",
            make_extrusion(
                [(0, 0.1), (0.8, 0.1), (0.25, 0.35), (0.2, 0.8), (-0.1, 0.7)],
                1.7,
                (0, 0, front + 0.45),
                axis="x",
            ),
            "iron",
        )
