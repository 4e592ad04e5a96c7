"""Street lamps, traffic controls, hydrants and bollards."""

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
from gimdiff_train.procedural.shape import Shape


def build_post(height: float, radius: float) -> Shape:
    """A pole with a flared foot."""
    return make_lathe(
        [
            (3.4 * radius, 0),
            (3.4 * radius, 0.03 * height),
            (1.8 * radius, 0.06 * height),
            (1.6 * radius, 0.22 * height),
            (radius, 0.25 * height),
            (radius, height),
        ]
    )


@register_category(
    "street lamp|streetlight|street light|lamp post|lamppost|streetlamp|light pole",
    "pole arm*4 lamp*4 cap*4 collar*4",
    conditions="rusty snowy dirty",
    stands=False,
    weight=3,
)
def build_street_lamp(prop: Prop) -> None:
    metal, light = (
        prop.choose_main_material(
            "black metal", "iron", "forest green metal", "steel", labels="a pole|a post"
        ),
        prop.choose_material("a light", "glow", "glow", "white glow"),
    )
    style = prop.choose_style(
        lantern="Victorian|old-fashioned|with a lantern|=gas lamp",
        globe="with a globe|=park lamp",
        modern="modern|=highway lamp|with an overhanging arm",
        crook="with a curved neck|with a hanging lamp|vintage",
    )
    height, radius, span = (
        prop.sample_uniform(2.3, 4.4),
        prop.sample_uniform(0.045, 0.085),
        prop.sample_uniform(0.5, 1.15),
    )
    count = prop.sample_count("lamps|lights|heads", [1, 1, 1, 2], rare=[2, 3, 4])
    prop.add_part("pole", build_post(height, radius), metal)
    x, y = (span, height - 0.1) if count > 1 else (0.0, height - 0.05)
    path = [
        (0, height - 0.7, 0),
        (0.6 * span, height - 0.65, 0),
        (span, height - 0.4, 0),
        (span, height - 0.05, 0),
    ]
    if style == "modern":
        path = [
            (0, height - 0.2, 0),
            (0.1, height + 0.3, 0),
            (0.6 * span, height + 0.55, 0),
            (1.3 * span, height + 0.6, 0),
        ]
        x, y = 1.3 * span + 0.25, height + 0.58
        parts = {
            "cap": make_box((0.75, 0.15, 0.32), bevel=True),
            "lamp": make_box((0.55, 0.14, 0.23), (0, -0.07, 0), bevel=True),
        }
    elif style == "crook":
        path = [
            (0, height - 0.1, 0),
            (0.12 * span, height + 0.35, 0),
            (0.55 * span, height + 0.52, 0),
            (0.92 * span, height + 0.35, 0),
            (span, height, 0),
        ]
        x, y = span, height - 0.22
        parts = {
            "cap": make_lathe([(0.34, 0), (0.14, 0.16), (0.06, 0.3)]),
            "lamp": make_sphere(0.18, (0, -0.04, 0)),
        }
    elif style == "globe":
        parts = {
            "collar": make_cylinder(0.07, 0.16, end_radius=0.16),
            "lamp": make_sphere(0.28, (0, 0.34, 0)),
        }
    else:
        parts = {
            "collar": make_cylinder(0.06, 0.14, end_radius=0.16, section="square"),
            "lamp": make_cylinder(0.12, 0.44, (0, 0.1, 0), end_radius=0.2, section="square"),
            "cap": make_lathe(
                [(0.26, 0.5), (0.26, 0.54), (0.05, 0.72), (0.03, 0.86)], section="square"
            ),
        }
    if x:
        prop.add_part("arm", make_tube(path, 0.75 * radius).repeat_radially(count), metal)
    for name, shape in parts.items():
        prop.add_part(
            name, shape.move(x, y).repeat_radially(count), light if name == "lamp" else metal
        )


@register_category(
    "traffic light|traffic signal|stoplight|stop light|traffic lights|signal light",
    "pole arm housing*2 light*6 visor*6 backplate*2",
    conditions="rusty dirty",
    stands=False,
    weight=2,
)
def build_traffic_light(prop: Prop) -> None:
    housing = prop.choose_main_material("black", "yellow", "charcoal", labels="a housing")
    pole = prop.choose_material("a pole", "grey metal", "iron", housing)
    style = prop.choose_style(
        post="on a pole", overhead="overhead|with an arm", double="with two heads|double"
    )
    height, span = (
        prop.sample_uniform(1.8, 3.4) + 0.8 * (style == "overhead"),
        prop.sample_uniform(1.1, 3),
    )
    prop.add_part("pole", build_post(height, 0.065), pole)
    if style == "overhead":
        prop.add_part("arm", make_rod((0, height - 0.15, 0), (span, height - 0.15, 0), 0.055), pole)
    elif style == "double":
        prop.add_part(
            "arm", make_rod((-0.45, height - 0.15, 0), (0.45, height - 0.15, 0), 0.06), pole
        )
    plate = prop.sample_option("a backplate", 0.3)
    for x in {"post": [0.0], "overhead": [span], "double": [-0.42, 0.42]}[style]:
        prop.add_part("housing", make_box((0.44, 1.2, 0.36), (x, height, 0)), housing)
        if plate:
            prop.add_part("backplate", make_box((0.72, 1.45, 0.06), (x, height, 0)), "black")
        for y, colour in (0.37, "red"), (0, "amber"), (-0.37, "green"):
            prop.add_part(
                "light", make_dome(0.15, 0.1, (x, height + y, 0.16), axis="z"), f"{colour} glow"
            )
            prop.add_part(
                "visor",
                make_arc(
                    0.165,
                    0.02,
                    (x, height + y, 0.23),
                    start=10,
                    end=170,
                    flatten=4.5,
                    section="square",
                ),
                housing,
            )


@register_category(
    "traffic cone|road cone|safety cone|construction cone|pylon",
    "base*3 cone*3 stripe*3",
    conditions="dirty dented",
    weight=2,
)
def build_traffic_cone(prop: Prop) -> None:
    body, stripes = (
        prop.choose_main_material("orange plastic"),
        prop.choose_material("stripes|bands", "white"),
    )
    height = prop.sample_uniform(0.45, 0.9)
    radius = height * prop.sample_uniform(0.14, 0.36)
    style = prop.choose_style(
        square="with a square base", round="with a round base", octagon="with an octagonal base"
    )
    section: Section = "round" if style == "round" else "square" if style == "square" else "octagon"
    stack = 3 if prop.sample_flag("a stack of {}s|a stack of three {}s", 0.08) else 1
    prop.add_part(
        "base",
        make_cylinder(1.45 * radius, 0.04, section=section).repeat_in_row(stack, y=0.1),
        prop.choose_material("a base", body, "rubber"),
    )
    prop.add_part(
        "cone",
        make_cylinder(radius, height, (0, 0.02, 0), end_radius=0.028).repeat_in_row(stack, y=0.1),
        body,
    )
    count = prop.sample_count("stripes|bands", [1, 2, 2], rare=[0, 3])
    for index in range(count):
        fractions = [0.1 + 0.85 * (2 * index + end) / (2 * count + 1) for end in (1, 2)]
        prop.add_part(
            "stripe",
            make_lathe(
                [
                    (radius + (0.028 - radius) * t + 0.009, t * height + 0.1 * stack - 0.08)
                    for t in fractions
                ]
            ),
            stripes,
        )


@register_category(
    "road sign|traffic sign|street sign|roadside sign",
    "pole*2 sign*2 face*2 symbol*3",
    conditions="rusty dirty dented",
    stands=False,
    weight=2,
)
def build_road_sign(prop: Prop) -> None:
    style = prop.choose_style(
        stop="=stop sign|=stop sign|octagonal",
        warning="=warning sign|triangular|=danger sign",
        diamond="diamond-shaped|=caution sign|=hazard sign",
        entry="=no entry sign|round",
        arrow="with an arrow|=one way sign|rectangular",
        highway="=highway sign|=motorway sign|on two poles",
    )
    colour, border = {
        "warning": ("yellow", "red"),
        "diamond": ("yellow", "black"),
        "arrow": ("blue", "white"),
        "highway": ("green", "white"),
    }.get(style, ("red", "white"))
    face, height, radius = (
        prop.choose_main_material(colour),
        prop.sample_uniform(1.2, 2.4),
        prop.sample_uniform(0.33, 0.6),
    )
    sections: dict[str, Section] = {
        "stop": "octagon",
        "warning": "triangle",
        "diamond": "diamond",
        "entry": "round",
    }
    section, aspect = (
        sections.get(style, "square"),
        {"arrow": 1.3, "highway": 2.4}.get(style, 1.1 if style == "warning" else 1),
    )
    pole = build_post(height, 0.04)
    prop.add_part(
        "pole",
        pole.move(x=1.5 * radius).mirror_pair() if style == "highway" else pole,
        prop.choose_material("a pole|a post", "steel"),
    )
    y = height - 0.3 * radius * (style == "warning")
    prop.add_part(
        "sign",
        make_cylinder(radius, 0.05, (0, height, 0.01), axis="z", section=section).scale(x=aspect),
        border,
    )
    inner = (0.7 if style == "warning" else 0.86) * radius
    prop.add_part(
        "face",
        make_cylinder(
            inner, 0.05, (0, (y + 2 * height) / 3, 0.04), axis="z", section=section
        ).scale(x=aspect),
        face,
    )
    if style in ("warning", "diamond"):
        prop.add_part(
            "symbol",
            [
                make_box((0.07, 0.5 * radius, 0.05), (0, y + 0.15 * radius, 0.095)),
                make_box((0.07, 0.07, 0.05), (0, y - 0.27 * radius, 0.095)),
            ],
            "black",
        )
    elif style == "stop":
        prop.add_part(
            "symbol",
            make_box(
                (0.36 * radius, 0.42 * radius, 0.05), (-0.44 * radius, y, 0.095)
            ).repeat_in_row(3, x=0.44 * radius),
            "white",
        )
    else:
        prop.add_part(
            "symbol", make_box((1.2 * radius * aspect, 0.28 * radius, 0.05), (0, y, 0.095)), "white"
        )
        if style != "entry":
            prop.add_part(
                "symbol",
                make_extrusion(
                    [(0, -0.45 * radius), (0.5 * radius, 0), (0, 0.45 * radius)],
                    0.06,
                    (0.7 * radius * aspect - 0.4 * radius, y, 0.1),
                ),
                "white",
            )


@register_category(
    "barrier|road barrier|barricade|roadblock|traffic barrier|road block",
    "body leg*4 foot*2 rail*3 stripe*8 bar*7 light*2",
    conditions="dirty rusty",
    weight=2,
)
def build_barrier(prop: Prop) -> None:
    style = prop.choose_style(
        {"boom": "=boom barrier|=parking barrier|=boom gate"},
        jersey="=jersey barrier|solid",
        trestle="=construction barrier|striped|=sawhorse barrier",
        crowd="=crowd barrier|with bars|=crowd control fence",
    )
    main = prop.choose_main_material(
        *{"jersey": ("concrete", "concrete", "orange plastic"), "crowd": ("steel", "yellow")}.get(
            style, ("red", "orange")
        )
    )
    half, height = prop.sample_uniform(0.65, 1.6), prop.sample_uniform(0.75, 1.3)
    if style == "jersey":
        prop.add_part(
            "body",
            make_loft(
                [(0, half, 0.32), (0.12, half, 0.32), (0.35, half, 0.14), (height, half, 0.1)],
                section="square",
            ),
            main,
        )
        if prop.sample_option("stripes|reflectors"):
            prop.add_part(
                "stripe",
                make_box((0.25 * half, 0.18, 0.3), (-0.6 * half, 0.75 * height, 0)).repeat_in_row(
                    3, x=0.6 * half
                ),
                prop.choose_material("stripes", "yellow", "red"),
            )
    elif style == "crowd":
        prop.add_part("leg", make_cylinder(0.03, height, (half, 0, 0)).mirror_pair(), main)
        prop.add_part("foot", make_box((0.08, 0.05, 0.6), base=(half, 0, 0)).mirror_pair(), main)
        prop.add_part(
            "rail",
            make_cylinder(0.03, 2 * half, (-half, 0.2, 0), axis="x").repeat_in_row(
                2, y=height - 0.22
            ),
            main,
        )
        prop.add_part(
            "bar",
            make_cylinder(0.02, height - 0.22, (-0.75 * half, 0.2, 0)).repeat_in_row(7, x=half / 4),
            main,
        )
    else:
        count = 1 if style == "boom" else prop.sample_count("rails|boards", [1, 2])
        if style == "boom":
            half *= 1.4
            prop.add_part("body", make_box((0.4, height + 0.1, 0.4), base=(-half, 0, 0)), "yellow")
            prop.add_part(
                "leg", make_box((0.1, height - 0.1, 0.12), base=(0.95 * half, 0, 0)), "steel"
            )
        else:
            prop.add_part(
                "leg",
                make_rod(
                    (0.85 * half, 0, 0.3), (0.85 * half, height, 0), 0.04, section="square"
                ).mirror_corners(),
                prop.choose_material("legs", "white", "steel"),
            )
            if prop.sample_option("warning lights|lamps", 0.4):
                prop.add_part(
                    "light",
                    make_sphere(
                        (0.1, 0.1, 0.06), (0.85 * half, height + 0.07, 0), axis="z"
                    ).mirror_pair(),
                    "amber glow",
                )
        for index in range(count):
            y, depth = height - 0.14 - 0.36 * index, 0.08 + 0.18 * index
            prop.add_part("rail", make_box((2 * half, 0.2, depth), (0, y, 0), axis="x"), main)
            prop.add_part(
                "stripe",
                make_box((0.2 * half, 0.24, depth + 0.05), (-0.6 * half, y, 0)).repeat_in_row(
                    4, x=0.4 * half
                ),
                "white",
            )


@register_category(
    "fire hydrant|hydrant|fireplug|fire plug|water hydrant",
    "body cap nut nozzle*3 flange bolt*6",
    conditions="rusty dirty snowy",
    weight=2,
)
def build_fire_hydrant(prop: Prop) -> None:
    body = prop.choose_main_material("red", "red", "red", "yellow")
    caps, radius, height = (
        prop.choose_material("caps|a top", body, body, "steel", "white"),
        prop.sample_uniform(0.08, 0.165),
        prop.sample_uniform(0.38, 0.8),
    )
    style = prop.choose_style(
        dome="with a domed top|classic", cone="with a pointed top", fluted="ribbed|vintage"
    )
    prop.add_part(
        "body",
        make_cylinder(radius, height, section="fluted" if style == "fluted" else "round"),
        body,
    )
    prop.add_part(
        "flange",
        make_lathe(
            [(1.55 * radius, 0), (1.55 * radius, 0.045), (1.1 * radius, 0.05), (1.1 * radius, 0.1)]
        ),
        body,
    )
    prop.add_part(
        "bolt", make_cylinder(0.016, 0.05, (1.32 * radius, 0.02, 0)).repeat_radially(6), "steel"
    )
    profile = [
        (1.35, -0.1),
        (1.35, 0.2),
        (1.05, 0.22),
        *([(0.6, 0.7), (0.4, 1.1)] if style == "cone" else [(0.85, 0.8), (0.35, 1.15)]),
    ]
    prop.add_part("cap", make_lathe([(r * radius, height + y * radius) for r, y in profile]), caps)
    prop.add_part(
        "nut", make_cylinder(0.028, 0.07, (0, height + radius, 0), section="hexagon"), caps
    )
    nozzle = make_lathe(
        [
            (0.048, 0),
            (0.048, radius + 0.04),
            (0.062, radius + 0.04),
            (0.062, radius + 0.075),
            (0.022, radius + 0.08),
            (0.022, radius + 0.11),
        ],
        (0, 0.7 * height, 0),
        axis="z",
    )
    angles = {1: [0], 2: [90, -90], 3: [90, -90, 0]}[
        prop.sample_count("nozzles|outlets", [2, 3, 3], rare=[1])
    ]
    prop.add_part("nozzle", [nozzle.rotate(y=angle) for angle in angles], caps)


@register_category(
    "bollard|street bollard|parking post|safety post|traffic post",
    "body base band*3 top",
    conditions="rusty dirty",
)
def build_bollard(prop: Prop) -> None:
    style = prop.choose_style(
        dome="with a rounded top",
        ornate="with a ball top|Victorian|ornate",
        square="square|modern",
        mooring="=mooring bollard|=mooring post|=harbour bollard",
    )
    body = prop.choose_main_material("iron", "black", "yellow", "steel", "concrete")
    radius, height = prop.sample_uniform(0.055, 0.17), prop.sample_uniform(0.6, 1.1)
    section: Section = "square" if style == "square" else "round"
    if style == "mooring":
        prop.add_part(
            "body",
            make_lathe(
                [
                    (0.2, 0),
                    (0.15, 0.15),
                    (0.15, 0.35 * height),
                    (0.26, 0.45 * height),
                    (0.1, 0.55 * height),
                ],
                smooth=True,
            ),
            body,
        )
        prop.add_part("base", make_box((0.55, 0.05, 0.55), base=(0, 0, 0)), body)
        return
    prop.add_part(
        "body",
        make_cylinder(radius, height, section="fluted" if style == "ornate" else section),
        body,
    )
    prop.add_part(
        "base",
        make_cylinder(1.5 * radius, 0.16 if style == "ornate" else 0.04, section=section),
        body,
    )
    top = {
        "dome": make_dome(radius, radius),
        "ornate": make_sphere(1.1 * radius, (0, 0.85 * radius, 0)),
        "square": make_cylinder(1.1 * radius, 0.7 * radius, end_radius=0.02, section="square"),
    }[style]
    prop.add_part("top", top.move(y=height - 0.01), body)
    prop.add_part(
        "band",
        make_cylinder(radius + 0.012, 0.06, (0, height - 0.14, 0), section=section).repeat_in_row(
            prop.sample_count("bands|stripes", [0, 1, 2], rare=[3]), y=-0.14
        ),
        prop.choose_material("bands|stripes", "white", "red", "gold"),
    )
