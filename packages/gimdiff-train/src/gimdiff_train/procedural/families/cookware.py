"""Pots, pans, kettles and plates, modelled at unit size and then scaled."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.hollow import Vessel
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_cylinder,
    make_lathe,
    make_rod,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape


def add_lid(prop: Prop, vessel: Vessel, body: Finish, rise: float, *knobs: str | Finish) -> None:
    prop.add_part("lid", vessel.build_lid(rise), prop.choose_material("a lid", body))
    knob = make_sphere((0.07, 0.06, 0.07), (0, vessel.top + rise + 0.07, 0))
    prop.add_part("knob", knob, prop.choose_material("a knob", *knobs))


def build_side_handle(vessel: Vessel, thickness: float = 0.025) -> Shape:
    radius, y = vessel.get_point(0.84, -0.02)
    return make_arc(0.16, thickness, (radius - 0.01, y, 0), start=-88, end=88, normal="y")


def add_fried_egg(prop: Prop, y: float) -> None:
    prop.add_part(
        "egg", make_sphere((0.24, 0.035, 0.2), (0, y, 0)).displace(prop.rng, 0.05), "white"
    )
    prop.add_part("yolk", make_sphere((0.085, 0.06, 0.085), (0.02, y + 0.025, 0)), "amber")


@register_category(
    "teapot|tea pot|coffee pot", "body lid knob spout handle band", conditions="dirty", weight=2
)
def build_teapot(prop: Prop) -> None:
    body = prop.choose_main_material("ceramic", "any ceramic", "any ceramic", "clay", "silver")
    style = prop.choose_style(
        round="round|classic|English",
        pear="pear-shaped|elegant|Victorian",
        flat="Japanese|Chinese|oriental",
        tapered="tapered|conical|modern",
    )
    radii, height = {
        "round": ((0.24, 0.43, 0.48, 0.42, 0.23), 0.72),
        "pear": ((0.24, 0.42, 0.4, 0.27, 0.19, 0.19), 0.95),
        "flat": ((0.3, 0.48, 0.52, 0.44, 0.24), 0.52),
        "tapered": ((0.4, 0.31, 0.22), 0.85),
    }[style]
    vessel = Vessel(radii, height * prop.sample_uniform(0.75, 1.4))
    prop.add_part("body", vessel.build_body(necked=True), body)
    add_lid(prop, vessel, body, 0.08, body, "gold")
    (x, y), top = vessel.get_point(0.3), vessel.top
    reach = prop.sample_uniform(0.26, 0.5)
    path = [
        (0.15 - x, y, 0),
        (-x - 0.1, y + 0.07, 0),
        (-x - 0.6 * reach, 0.75 * top, 0),
        (-x - reach, 0.96 * top, 0),
    ]
    prop.add_part(
        "spout", make_tube(path, [0.12, 0.075, 0.045]), prop.choose_material("a spout", body)
    )
    handle = (
        vessel.build_bail(0.035, prop.sample_uniform(1.7, 2.3))
        if prop.choose_style(
            side="with a side handle", top="with a top handle|with an overhead handle"
        )
        == "top"
        else vessel.build_handle(0.27, 0.8, prop.sample_uniform(0.22, 0.38), 0.04)
    )
    prop.add_part("handle", handle, prop.choose_material("a handle", body))
    if prop.sample_option("a stripe|a band", 0.4):
        prop.add_part(
            "band",
            vessel.build_band(0.42, 0.56),
            prop.choose_material("a stripe|a band", "gold", "blue ceramic"),
        )
    scale_and_ground(prop, 0.17)


@register_category(
    "kettle|tea kettle|teakettle|water boiler",
    "body lid knob spout handle base",
    conditions="rusty dented",
)
def build_kettle(prop: Prop) -> None:
    body = prop.choose_main_material("steel", "copper", "any ceramic", "iron")
    style = prop.choose_style(
        dome="whistling|stovetop|domed",
        camp="camping|old-fashioned|vintage",
        electric="electric|modern",
        round="round|pot-bellied",
        conical="conical|tapered",
    )
    radii, height = {
        "dome": ((0.48, 0.5, 0.46, 0.37, 0.2), 0.6),
        "camp": ((0.42, 0.45, 0.45, 0.45, 0.42, 0.27), 0.6),
        "round": ((0.28, 0.46, 0.5, 0.43, 0.24), 0.72),
        "conical": ((0.48, 0.36, 0.23), 0.85),
        "electric": ((0.38, 0.35, 0.28), 0.95),
    }[style]
    vessel = Vessel(
        radii, height * prop.sample_uniform(0.7, 1.4), bottom=0.05 * (style == "electric")
    )
    grip, top = (
        prop.choose_material("a handle", "black plastic", "black plastic", "walnut"),
        vessel.top,
    )
    prop.add_part("body", vessel.build_body(necked=True), body)
    add_lid(prop, vessel, body, 0.05, grip)
    if style == "electric":
        prop.add_part("base", make_cylinder(0.42, 0.09), grip)
        prop.add_part("handle", vessel.build_handle(0.2, 0.88, 0.27, 0.05), grip)
        spout = make_rod((-0.2, top - 0.24, 0), (-0.44, top - 0.03, 0), 0.12, end_scale=0.45)
    else:
        radius, y = vessel.get_point(0.82, -0.03)
        prop.add_part(
            "handle",
            make_arc(radius, [0.025, 0.05, 0.025], start=-8, end=188)
            .scale(y=prop.sample_uniform(1.25, 1.9))
            .move(y=y),
            grip,
        )
        spout = make_rod(
            (-0.25, 0.36 * top, 0),
            (-prop.sample_uniform(0.62, 0.82), 0.9 * top, 0),
            0.12,
            end_scale=0.45,
        )
    prop.add_part("spout", spout, prop.choose_material("a spout", body))
    scale_and_ground(prop, 0.22)


@register_category(
    "plate|dinner plate|platter|serving plate",
    "plate*4 rim egg yolk",
    conditions="dirty",
    stretch=False,
)
def build_plate(prop: Prop) -> None:
    body = prop.choose_main_material("ceramic", "ceramic", "any ceramic", "wood", "silver")
    style = prop.choose_style(
        round="round|circular",
        square="square",
        oval="oval",
        octagon="octagonal",
        oblong="rectangular|oblong",
    )
    sections: dict[str, Section] = {"square": "rounded", "oblong": "rounded", "octagon": "octagon"}
    well, depth = prop.sample_uniform(0.24, 0.4), prop.sample_uniform(0.06, 0.14)
    profile = [
        (well - 0.03, 0),
        (well + 0.04, depth - 0.04),
        (0.5, depth - 0.02),
        (0.5, depth),
        (well + 0.02, depth - 0.012),
        (well - 0.04, 0.025),
    ]
    plate = make_lathe(profile, section=sections.get(style, "round"))
    count = 4 if prop.sample_flag("a stack of {}s|a pile of {}s|stacked {}s") else 1
    prop.add_part("plate", plate.repeat_in_row(count, y=0.038), body)
    y = 0.038 * (count - 1)
    if style in ("round", "oval") and prop.sample_option("a rim|trim", 0.6):
        prop.add_part(
            "rim",
            make_arc(0.485, 0.02, (0, y + depth - 0.003, 0), normal="y"),
            prop.choose_material("a rim|trim", "gold", "blue ceramic"),
        )
    if style in ("oval", "oblong"):
        length = prop.sample_uniform(1.1, 1.6)
        prop.transform_parts(lambda shape: shape.scale(length, 1, 0.8))
    if count == 1 and prop.sample_option("a fried egg|an egg|food", 0.12, absent="empty"):
        add_fried_egg(prop, 0.035)
    scale_and_ground(prop, 0.26)


@register_category(
    "cooking pot|pot|cookpot|stew pot|soup pot",
    "body rim handle*2 lid|soup knob",
    conditions="rusty dented dirty",
    weight=2,
)
def build_cooking_pot(prop: Prop) -> None:
    body = prop.choose_main_material("steel", "copper", "iron", "any ceramic")
    style = prop.choose_style(
        stock="=stockpot|=stock pot|deep",
        casserole="=casserole dish|=Dutch oven",
        saucepan="=saucepan|with a long handle",
        round="round|pot-bellied",
        crock="=bean pot|with a narrow mouth",
    )
    radii, height = {
        "stock": ((0.42, 0.45, 0.45, 0.45, 0.45), 0.95),
        "casserole": ((0.42, 0.5, 0.52, 0.53), 0.38),
        "saucepan": ((0.32, 0.37, 0.37, 0.37), 0.42),
        "crock": ((0.34, 0.5, 0.48, 0.38, 0.32), 0.8),
        "round": ((0.3, 0.48, 0.52, 0.42), 0.62),
    }[style]
    vessel = Vessel(radii, height * prop.sample_uniform(0.75, 1.35), 0.04)
    prop.add_part("body", vessel.build_body(), body)
    prop.add_part("rim", vessel.build_rim(0.028), body)
    grip = prop.choose_material(
        "a handle" if style == "saucepan" else "handles", body, "black plastic"
    )
    if style == "saucepan":
        prop.add_part(
            "handle",
            make_rod(
                (0.35, 0.8 * vessel.top, 0), (1, vessel.top + 0.05, 0), (0.05, 0.03), end_scale=1.2
            ),
            grip,
        )
    else:
        prop.add_part("handle", build_side_handle(vessel, 0.03).mirror_pair(), grip)
    if prop.sample_flag("full of soup|of stew|with soup|filled with stew"):
        prop.add_part("soup", vessel.build_liquid(), "burnt orange food")
    elif prop.sample_option("a lid|a cover", 0.6, absent="open"):
        add_lid(prop, vessel, body, 0.1, grip)
    scale_and_ground(prop, 0.27)


@register_category(
    "cauldron|witch's cauldron|witch pot|caldron|brewing pot",
    "body rim leg*4 handle*2 liquid bubble*3 log*3 flame*5",
    conditions="rusty mossy",
    weight=2,
)
def build_cauldron(prop: Prop) -> None:
    body = prop.choose_main_material("iron", "iron", "black metal", "copper")
    radii, height = {
        "round": ((0.2, 0.45, 0.52, 0.48, 0.39), 0.72),
        "open": ((0.2, 0.42, 0.52, 0.55), 0.5),
        "pear": ((0.28, 0.5, 0.5, 0.4, 0.32, 0.37), 0.82),
    }[
        prop.choose_style(
            round="round|pot-bellied",
            open="with a wide mouth|shallow",
            pear="with a narrow neck|deep",
        )
    ]
    fire = prop.sample_flag("on a fire|with a fire underneath|with flames", 0.14)
    vessel = Vessel(
        radii,
        height * prop.sample_uniform(0.78, 1.25),
        0.05,
        prop.sample_uniform(0.06, 0.28) + 0.16 * fire,
    )
    prop.add_part("body", vessel.build_body(), body)
    prop.add_part("rim", vessel.build_rim(0.055), prop.choose_material("a rim", body))
    leg = make_rod(
        (0.36, 0, 0), (*vessel.get_point(0.14, -0.05), 0), 0.04, end_scale=1.6
    ).flatten_below()
    prop.add_part(
        "leg",
        leg.rotate(y=30).repeat_radially(prop.sample_count("legs|feet", [3, 4])),
        prop.choose_material("legs|feet", body),
    )
    grip = prop.choose_material("handles", body, "brass")
    if (
        prop.choose_style(
            rings="with ring handles|with side handles", bail="with a carrying handle"
        )
        == "bail"
    ):
        prop.add_part("handle", vessel.build_bail(0.025), grip)
    else:
        radius, y = vessel.get_point(0.7)
        prop.add_part("handle", make_arc(0.1, 0.025, (radius + 0.08, y, 0)).mirror_pair(), grip)
    if (
        prop.choose_style(
            empty="empty", full="bubbling|full of potion|with a brew", boiling="boiling|with liquid"
        )
        != "empty"
    ):
        liquid = prop.choose_material(
            "liquid|potion|a brew", "lime glow", "green glow", "purple glow"
        )
        prop.add_part("liquid", vessel.build_liquid(0.9), liquid)
        y = vessel.get_point(0.92)[1]
        prop.add_part(
            "bubble",
            [
                make_sphere(r, (x, y, z))
                for r, x, z in ((0.08, 0.1, -0.08), (0.055, -0.13, 0), (0.045, 0.03, 0.14))
            ],
            liquid,
        )
    if fire:
        prop.add_part(
            "log",
            make_rod((0, 0.05, 0), (0.5, 0.05, 0), 0.05).rotate(y=90).repeat_radially(3),
            "bark",
        )
        prop.add_part(
            "flame",
            make_lathe(
                [(0.05, 0.03), (0.11, 0.13), (0.05, 0.27), (0, 0.4)], (0.22, 0, 0), smooth=True
            ).repeat_radially(5),
            "flame",
        )
    scale_and_ground(prop, prop.sample_uniform(0.6, 0.85))


@register_category(
    "frying pan|pan|skillet|frypan|fry pan",
    "body neck handle egg yolk",
    conditions="rusty dented",
    stretch=False,
    stands=False,
)
def build_frying_pan(prop: Prop) -> None:
    body = prop.choose_main_material("iron", "iron", "steel", "copper", "black metal")
    style = prop.choose_style(
        round="round|shallow",
        wok="=wok|deep",
        square="square|=grill pan|=griddle",
        straight="=saute pan|straight-sided",
    )
    radii, height = {
        "round": ((0.38, 0.46, 0.5), 0.15),
        "wok": ((0.2, 0.42, 0.54), 0.3),
        "square": ((0.4, 0.44, 0.46), 0.13),
        "straight": ((0.46, 0.47, 0.47), 0.22),
    }[style]
    vessel = Vessel(radii, height * prop.sample_uniform(0.8, 1.3), 0.04)
    prop.add_part("body", vessel.build_body("rounded" if style == "square" else "round"), body)
    (x, y), length = vessel.get_point(0.75, -0.02), prop.sample_uniform(0.42, 1.1)
    prop.add_part("neck", make_rod((x, y, 0), (x + 0.2, y + 0.04, 0), (0.045, 0.022)), body)
    handle = make_rod(
        (x + 0.14, y + 0.028, 0),
        (x + length, y + 0.2 * length, 0),
        (0.06, 0.04),
        end_scale=1.15,
        section="rounded",
    )
    prop.add_part(
        "handle", handle, prop.choose_material("a handle|a grip", "wood", "black plastic", body)
    )
    if prop.sample_option("a fried egg|an egg", 0.18, absent="empty"):
        add_fried_egg(prop, 0.05)
    scale_and_ground(prop, 0.27)
