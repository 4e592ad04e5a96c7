"""Electric lights."""

from gimdiff_train.procedural.families.interior_parts import (
    LAMP_METALS,
    add_tripod,
    build_baluster,
    build_disc,
    build_foot,
    build_turning,
)
from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_dome,
    make_lathe,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Vector


def _add_shade(prop: Prop, radius: float, y: float, finish: Finish) -> None:
    """A lampshade that starts at the height `y`, around a bulb."""
    style = prop.choose_style(
        cone="with a conical shade|with a tapered shade",
        drum="with a drum shade|with a cylindrical shade",
        bell="with a bell shade|Victorian",
        square="with a square shade",
        dome="with a dome shade|mushroom",
    )
    radii = {
        "cone": (1, 0.76, 0.52),
        "drum": (0.9, 0.9, 0.9),
        "bell": (1.1, 0.62, 0.48),
        "square": (0.85, 0.7, 0.55),
        "dome": (1.05, 0.85, 0.2),
    }[style]
    height = radius * prop.sample_uniform(0.75, 1.3) * (0.8 if style == "dome" else 1.25)
    outer = [(r * radius, t * height) for r, t in zip(radii, (0, 0.55, 1), strict=True)]
    profile = [*outer, (0.85 * outer[2][0], height), (0.8 * outer[2][0], 0.8 * height)]
    prop.add_part(
        "shade",
        make_lathe(profile, (0, y, 0), section="square" if style == "square" else "round"),
        finish,
    )
    prop.add_part("bulb", make_sphere(0.22 * radius, (0, y, 0)), "glow")


def _sample_shade_finish(prop: Prop) -> Finish:
    if prop.sample_flag("lit|glowing|switched on", 0.2):
        return prop.choose_material("a shade|a lampshade", "glow")
    return prop.choose_material("a shade|a lampshade", "cream fabric", "white fabric", "any fabric")


def _add_spotlight(prop: Prop, radius: float, pivot: Vector, angle: float, finish: Finish) -> None:
    """A head that hangs from `pivot`, rotated by `angle` degrees from -Y towards +X."""
    profile = [(1, -1.5), (0.8, -0.9), (0.38, -0.45), (0.36, 0.2), (0.2, 0.3)]
    head = make_lathe([(r * radius, y * radius) for r, y in profile])
    prop.add_part("shade", head.rotate(z=angle).move(*pivot), finish)
    prop.add_part(
        "bulb",
        make_sphere(0.55 * radius, (0, -1.4 * radius, 0)).rotate(z=angle).move(*pivot),
        "glow",
    )


@register_category(
    "lamp|table lamp|bedside lamp|table light|reading lamp",
    "base body|stem*2 shade bulb joint leg*3",
    conditions="dirty",
    weight=3,
)
def build_lamp(prop: Prop) -> None:
    style = prop.choose_style(
        {"banker": "=banker's lamp|=bankers lamp|=library lamp"},
        vase="with a vase base|with a round base",
        stem="with a slim stem|classic",
        turned="with a turned stem|antique",
        desk="=desk lamp|=anglepoise lamp|=architect lamp|=adjustable desk lamp",
        gooseneck="=desk lamp|=gooseneck lamp|=gooseneck desk lamp",
    )
    height, radius = prop.sample_uniform(0.2, 0.46), prop.sample_uniform(0.11, 0.21)
    if style in ("desk", "gooseneck"):
        main = prop.choose_main_material("any paint", "black metal", "red paint", "steel")
        prop.add_part("base", build_foot(0.06 + 0.3 * radius, 0.045, 0.015), main)
        elbow, pivot, arm = (
            (-prop.sample_uniform(0.05, 0.17), 0.8 * height, 0),
            (0.1, height + 0.14, 0),
            prop.choose_material("an arm|a neck", "steel", main),
        )
        if style == "desk":
            prop.add_part(
                "stem", [make_rod((0, 0.03, 0), elbow, 0.011), make_rod(elbow, pivot, 0.011)], arm
            )
            prop.add_part("joint", build_disc(0.022, elbow, 0.018), main)
        else:
            prop.add_part(
                "stem",
                make_tube(
                    [(0, 0.03, 0), (-0.04, 0.7 * height, 0), (0, height + 0.11, 0), pivot], 0.011
                ),
                arm,
                "ribs",
            )
        _add_spotlight(
            prop,
            0.5 * radius,
            pivot,
            prop.sample_uniform(20, 45),
            prop.choose_material("a shade|a lampshade", main),
        )
        return
    main = prop.choose_main_material(
        *(("any ceramic", "clay", "ceramic") if style == "vase" else (*LAMP_METALS, "walnut")),
        labels="a base",
    )
    prop.add_part("base", build_foot(0.5 * radius, 0.04, 0.015), main)
    prop.add_part(
        "stem",
        build_baluster(0.024, 0.02, height + 0.02)
        if style == "turned"
        else make_cylinder(0.012, height, (0, 0.02, 0)),
        main,
    )
    if style == "banker":
        prop.add_part(
            "shade",
            make_cylinder(0.06, 0.27, (-0.135, height, 0.03), axis="x", section="arch").scale(
                y=0.65, about=(0, height, 0)
            ),
            prop.choose_material("a shade|a lampshade", "green glass"),
        )
        prop.add_part("bulb", make_sphere((0.08, 0.025, 0.03), (0, height - 0.04, 0.04)), "glow")
        return
    if style == "vase":
        belly = prop.sample_uniform(0.3, 0.6)
        prop.add_part(
            "body",
            build_turning(
                (0.5, 0.9, 1, 0.6, 0.25),
                (0, belly / 2, belly, 0.4 + 0.6 * belly, 1),
                prop.sample_uniform(0.42, 0.8) * radius,
                0.01,
                height - 0.04,
            ),
            main,
        )
    _add_shade(prop, radius, height, _sample_shade_finish(prop))


@register_category(
    "floor lamp|standing lamp|standard lamp|floor light|stand lamp",
    "base stem shade*3 bulb*3 leg*3",
    conditions="dirty",
    weight=1.5,
)
def build_floor_lamp(prop: Prop) -> None:
    style = prop.choose_style(
        pole="classic|with a slim pole",
        turned="antique|with a turned pole",
        tripod="tripod|on a tripod|with three legs",
        arc="arc|arched|with a curved arm",
        spots="with spotlights|with three lights",
        torchiere="=torchiere|=uplighter",
    )
    main, height = (
        prop.choose_main_material(*LAMP_METALS, "oak", labels="a stand|a pole"),
        prop.sample_uniform(1.05, 1.6),
    )
    shade, radius = _sample_shade_finish(prop), prop.sample_uniform(0.17, 0.35)
    if style == "tripod":
        add_tripod(prop, prop.sample_uniform(0.3, 0.5), height + 0.02, 0.024, main)
    else:
        prop.add_part(
            "base", build_foot(0.29 if style == "arc" else 0.08 + 0.45 * radius, 0.09, 0.025), main
        )
    if style == "arc":
        reach = prop.sample_uniform(0.42, 0.75)
        prop.add_part(
            "stem",
            make_tube(
                [
                    (0, 0.05, 0),
                    (-0.05, 0.7 * height, 0),
                    (0.18 * reach, height + 0.2, 0),
                    (0.7 * reach, height + 0.3, 0),
                    (reach, height + 0.17, 0),
                ],
                0.02,
            ),
            main,
        )
        prop.add_part("shade", make_dome(0.17, 0.17, (reach, height + 0.03, 0)), shade)
        prop.add_part("bulb", make_sphere(0.07, (reach, height + 0.03, 0)), "glow")
        return
    if style != "tripod":
        prop.add_part(
            "stem",
            build_baluster(0.036, 0.05, height)
            if style == "turned"
            else make_cylinder(0.02, height, (0, 0.04, 0)),
            main,
        )
    if style == "spots":
        for index in range(3):
            _add_spotlight(
                prop,
                0.06 + 0.25 * radius,
                (0.04 * (-1) ** index, height - 0.25 * index, 0),
                65 * (-1) ** index,
                shade,
            )
    elif style == "torchiere":
        prop.add_part("shade", make_dome(radius, -0.15, (0, height + 0.15, 0)), shade)
        prop.add_part(
            "bulb", make_sphere((0.8 * radius, 0.04, 0.8 * radius), (0, height + 0.15, 0)), "glow"
        )
    else:
        _add_shade(prop, radius, height, shade)


@register_category(
    "light bulb|lightbulb|bulb|electric bulb|lamp bulb",
    "glass*3 base contact collar",
    stands=False,
    stretch=False,
)
def build_light_bulb(prop: Prop) -> None:
    glass = (
        prop.choose_main_material("glow")
        if prop.sample_flag("lit|glowing|switched on", 0.35)
        else prop.choose_main_material("glow", "white glass", "glass", "light yellow glass")
    )
    style = prop.choose_style(
        tube="fluorescent|energy-saving|CFL",
        reflector="reflector|flood|flat-topped",
        pear="incandescent|classic|pear-shaped",
        globe="globe|round",
        edison="Edison|vintage|elongated",
        flame="candle-shaped|pointed",
    )
    radius, top = prop.sample_uniform(0.027, 0.036), prop.sample_uniform(0.095, 0.125)
    thread = [(0.0125 + 0.0015 * (index % 2), 0.005 + 0.0025 * index) for index in range(11)]
    prop.add_part(
        "base",
        make_lathe(thread),
        prop.choose_material("a base|a screw base|a cap", "steel", "brass"),
    )
    prop.add_part("contact", make_cylinder(0.005, 0.008, end_radius=0.011), "black")
    if style == "tube":
        prop.add_part(
            "collar", make_cylinder(0.016, 0.022, (0, 0.028, 0), end_radius=0.024), "plastic"
        )
        loop = make_tube(
            [
                (-0.008, 0.045, 0.014),
                (-0.008, top, 0.014),
                (0.008, top, 0.014),
                (0.008, 0.045, 0.014),
            ],
            0.0055,
            smooth=False,
        )
        prop.add_part("glass", loop.repeat_radially(3), glass)
        return
    radii, fractions = {
        "reflector": ((0.42, 0.5, 0.95, 1.35, 1.1, 0.08), (0, 0.25, 0.55, 0.82, 0.96, 1)),
        "pear": ((0.42, 0.55, 0.9, 1, 0.72, 0.08), (0, 0.2, 0.45, 0.68, 0.9, 1)),
        "globe": ((0.42, 0.9, 1.3, 1.25, 0.8, 0.08), (0, 0.15, 0.42, 0.68, 0.91, 1)),
        "edison": ((0.42, 0.55, 0.78, 0.9, 0.62, 0.08), (0, 0.3, 0.65, 0.98, 1.2, 1.3)),
        "flame": ((0.42, 0.66, 0.68, 0.5, 0.26, 0.05), (0, 0.16, 0.38, 0.64, 0.88, 1.05)),
    }[style]
    prop.add_part("glass", build_turning(radii, fractions, radius, 0.028, top), glass)


@register_category(
    "flashlight|electric torch|flash light|pocket torch|hand torch",
    "body head lens button grip cap handle",
    stands=False,
    stretch=False,
    conditions="dirty",
)
def build_flashlight(prop: Prop) -> None:
    main = prop.choose_main_material("black metal", "any plastic", "yellow plastic", "steel")
    style = prop.choose_style(
        angle="military|right-angle",
        classic="classic|with a wide head",
        slim="tactical|LED|=penlight",
        box="heavy-duty|with a handle|=searchlight",
    )
    length, radius = (
        prop.sample_uniform(0.085, 0.24),
        prop.sample_uniform(0.013, 0.024) * (2.3 if style == "box" else 1),
    )
    y = (
        radius
        * {"classic": prop.sample_uniform(1.6, 2.5), "slim": 1.3, "box": 1.35, "angle": 1.6}[style]
    )
    length = max(length, 2.6 * radius)
    head = prop.choose_material("a head|a bezel", main, "black plastic", "silver")
    prop.add_part(
        "head", make_lathe([(radius, -0.015), (y, 0.02), (y, 0.045)], (0, y, 0), axis="z"), head
    )
    prop.add_part(
        "lens",
        build_disc(0.82 * y, (0, y, 0.044), 0.004),
        prop.choose_material("a lens|a light", "glow", "white glow"),
    )
    if style == "angle":
        prop.transform_parts(lambda shape: shape.move(y=length - y, z=0.015))
        prop.add_part("body", make_cylinder(1.15 * radius, length + radius), main)
        prop.add_part("cap", make_cylinder(1.35 * radius, 0.025), head)
        return
    prop.add_part(
        "body",
        make_cylinder(
            radius,
            length,
            (0, y, -length),
            axis="z",
            section="rounded" if style == "box" else "round",
        ),
        main,
    )
    prop.add_part(
        "button",
        make_box((0.014, 0.014, 0.02), (0, y + radius, -0.028), bevel=True),
        prop.choose_material("a button|a switch", "red plastic", "black plastic"),
    )
    if style == "box":
        prop.add_part(
            "handle",
            make_tube(
                [
                    (0, y, -0.05),
                    (0, y + radius + 0.04, -0.04),
                    (0, y + radius + 0.04, 0.015 - length),
                    (0, y, 0.015 - length),
                ],
                0.009,
                normal="x",
                smooth=False,
            ),
            head,
        )
    else:
        prop.add_part(
            "grip",
            make_cylinder(radius + 0.003, 0.42 * length, (0, y, -0.8 * length), axis="z"),
            prop.choose_material("a grip", "rubber", main),
            "ribs",
        )
        prop.add_part(
            "cap", make_cylinder(radius + 0.003, 0.018, (0, y, -length - 0.008), axis="z"), head
        )
    prop.transform_parts(lambda shape: shape.rotate(y=-25))
