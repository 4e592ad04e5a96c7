"""Vases, bottles, jars and cans, modelled at unit size and then scaled."""

import numpy as np

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
from gimdiff_train.procedural.hollow import Vessel
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_cylinder,
    make_lathe,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape

POTTERY = ("ceramic", "any ceramic", "any ceramic", "clay")


def add_stopper(prop: Prop, radius: float, y: float) -> None:
    style = prop.choose_style(
        cork="with a cork|corked", cap="with a cap|with a screw cap", ball="with a round stopper"
    )
    if style == "cork":
        shape = make_cylinder(0.7 * radius, 0.14, (0, y - 0.04, 0), end_radius=0.9 * radius)
        prop.add_part("stopper", shape, prop.choose_material("a cork|a stopper", "tan cardboard"))
    elif style == "cap":
        shape = make_cylinder(radius + 0.02, 0.1, (0, y - 0.07, 0))
        prop.add_part(
            "stopper", shape, prop.choose_material("a cap|a top", "gold", "steel", "red plastic")
        )
    else:
        shape = make_sphere(radius + 0.02, (0, y + 0.6 * radius, 0))
        prop.add_part("stopper", shape, prop.choose_material("a stopper", "gold", "silver", "wood"))


@register_category(
    "vase|flower vase|urn|decorative vase|pottery vase",
    "body rim band*2 handle*4 stem*3 flower*3 flower_centre*3",
    conditions="dirty mossy",
    weight=3,
)
def build_vase(prop: Prop) -> None:
    body = prop.choose_main_material(*POTTERY, "blue ceramic", "marble")
    style = prop.choose_style(
        classic="classic|curvy|Chinese|oriental",
        amphora="=amphora|Greek|ancient|Roman",
        round="round|bulbous|spherical",
        necked="with a long neck|with a narrow neck|=bud vase",
        trumpet="flared|trumpet-shaped|with a wide mouth",
        faceted="faceted|geometric|modern|octagonal",
    )
    radii = {
        "classic": (0.16, 0.2, 0.26, 0.31, 0.28, 0.13, 0.18),
        "amphora": (0.16, 0.12, 0.24, 0.3, 0.26, 0.12, 0.12, 0.18),
        "round": (0.2, 0.39, 0.45, 0.42, 0.3, 0.16, 0.22),
        "necked": (0.14, 0.28, 0.28, 0.15, 0.09, 0.085, 0.13),
        "trumpet": (0.2, 0.13, 0.14, 0.2, 0.33),
        "faceted": (0.16, 0.24, 0.32, 0.27, 0.22, 0.17, 0.13),
    }[style]
    vessel = Vessel((np.array(radii) * prop.sample_uniform(0.78, 1.3)).tolist(), 1, 0.035)
    prop.add_part(
        "body", vessel.build_body("octagon" if style == "faceted" else "round", True), body
    )
    trim = prop.choose_material("trim|bands|stripes", "gold", "navy ceramic", "cream ceramic")
    if style != "faceted" and prop.sample_option("trim|bands|stripes", 0.5, absent="plain"):
        prop.add_part("band", [vessel.build_band(0.22, 0.27), vessel.build_band(0.4, 0.52)], trim)
    if style != "faceted":
        prop.add_part(
            "rim", vessel.build_rim(0.028), prop.choose_material("a rim|a lip", body, body, trim)
        )
    count = 2 if style == "amphora" else 0
    if count := prop.sample_count("handles", [count], rare=[1, 2, 2, 2, 3, 4]):
        handle = vessel.build_handle(0.62 if style != "necked" else 0.4, 0.88, 0.12, 0.024)
        prop.add_part(
            "handle", handle.repeat_radially(count), prop.choose_material("handles", body)
        )
    if prop.sample_option("flowers|a bouquet", 0.22, absent="empty"):
        petals = prop.choose_material("flowers", "red", "pink", "yellow", "white", "purple")
        prop.add_part(
            "stem",
            make_tube([(0, 0.5, 0), (0.04, 1, 0), (0.2, 1.45, 0)], 0.018).repeat_radially(3),
            "foliage",
        )
        head = make_lathe([(0.02, -0.05), (0.13, 0), (0.17, 0.06), (0.03, 0.03)], section="fluted")
        prop.add_part("flower", head.rotate(z=-35).move(0.2, 1.45).repeat_radially(3), petals)
        prop.add_part(
            "flower_centre", make_sphere(0.05, (0.225, 1.485, 0)).repeat_radially(3), "amber"
        )
    scale_and_ground(prop, prop.sample_uniform(0.3, 0.45))


@register_category(
    "bottle|drink bottle|beverage bottle|drinks bottle",
    "body label stopper",
    weight=3,
    conditions="dirty",
)
def build_bottle(prop: Prop) -> None:
    style = prop.choose_style(
        wine="=wine bottle|=bottle of wine",
        beer="=beer bottle|=bottle of beer|long-necked",
        square="square|=whiskey bottle|=whisky bottle|=liquor bottle",
        milk="=milk bottle|=water bottle|with a wide neck",
        rum="=rum bottle|round|pirate",
        soda="=soda bottle|=cola bottle|curvy",
        onion="=onion bottle|bulbous|with a round body",
        hip="flat|=hip bottle|flat-sided",
    )
    radius, neck, shoulder, curve, colours = {
        "wine": (0.14, 0.05, 0.56, 0.14, ("dark green", "green", "burgundy")),
        "beer": (0.14, 0.055, 0.46, 0.26, ("brown", "green", "amber")),
        "square": (0.19, 0.06, 0.64, 0.1, ("amber", "chestnut", "sky blue")),
        "milk": (0.19, 0.1, 0.56, 0.28, ("white", "sky blue")),
        "rum": (0.27, 0.07, 0.4, 0.24, ("brown", "dark green", "amber")),
        "onion": (0.29, 0.06, 0.36, 0.2, ("dark green", "green", "azure")),
        "hip": (0.25, 0.075, 0.64, 0.14, ("amber", "brown", "sky blue")),
        "soda": (0.16, 0.055, 0.55, 0.3, ("chocolate", "green", "orange")),
    }[style]
    body = prop.choose_main_material(*(f"{colour} glass" for colour in colours), "glass")
    radius *= prop.sample_uniform(0.78, 1.4)
    shoulder = min(shoulder + prop.sample_uniform(-0.06, 0.1), 0.93 - 1.15 * curve)
    shoulder = max(shoulder, 0.42)
    section: Section = "rounded" if style == "square" else "round"
    waist = 0.8 if style == "soda" else 1
    profile = [(0.88 * radius, 0), (radius, 0.04), (waist * radius, 0.18), (radius, 0.33)]
    if style == "onion":
        profile = [(0.55 * radius, 0), (0.85 * radius, 0.07), (radius, 0.2), (radius, 0.3)]
        shoulder = 0.35
    profile += [(radius, shoulder), (0.85 * radius, shoulder + 0.45 * curve)]
    profile += [(1.25 * neck, shoulder + 0.9 * curve), (neck, shoulder + 1.15 * curve)]
    profile += [(neck, 0.95), (neck + 0.012, 0.955), (neck + 0.012, 1), (neck - 0.02, 1)]
    shape = make_lathe([*profile, (neck - 0.02, 0.9)], section=section)
    depth = 0.55 if style == "hip" else 1
    # `depth` flattens the body only, so the stopper still fits the round neck.
    points = shape.points.copy()
    points[..., 2] *= np.interp(points[..., 1], (shoulder, shoulder + curve), (depth, 1))
    prop.add_part("body", Shape(points), body)
    if prop.sample_option("a label", 0.7):
        bottom = {"soda": 0.34, "onion": 0.18}.get(style, 0.13)
        label = make_cylinder(
            radius + 0.013, shoulder - 0.05 - bottom, (0, bottom, 0), section=section
        )
        prop.add_part(
            "label",
            label.scale(z=depth + 0.02 * (depth < 1)),
            prop.choose_material("a label", "paper", "paper", "any paper"),
        )
    if not prop.sample_flag("open|empty|uncorked", 0.1):
        add_stopper(prop, neck, 1)
    scale_and_ground(prop, prop.sample_uniform(0.24, 0.32))


@register_category(
    "potion|potion bottle|elixir|magic potion|flask|potion flask|alchemy bottle",
    "liquid glass rim stopper collar handle*2",
    weight=3,
)
def build_potion(prop: Prop) -> None:
    kinds = {
        "red": "=health potion|=healing potion",
        "blue": "=mana potion",
        "green": "=poison bottle|=poison potion",
    }
    colour = prop.choose_style(kinds, any="")
    colours = (
        ("red", "blue", "green", "violet", "magenta", "amber") if colour == "any" else [colour]
    )
    natural = [f"{name} {kind}" for name in colours for kind in ("glass", "glass", "glow")]
    liquid = prop.choose_main_material(*natural, labels="liquid")
    style = prop.choose_style(
        round="round|spherical|round-bottomed",
        cone="conical|triangular|=Erlenmeyer flask",
        vial="=vial|=phial|=potion vial|cylindrical",
        gem="diamond-shaped|faceted",
        square="square|cube-shaped",
    )
    radii = {
        "round": (0.17, 0.33, 0.38, 0.37, 0.29, 0.1),
        "cone": (0.36, 0.36, 0.29, 0.22, 0.15, 0.1),
        "vial": (0.12, 0.15, 0.15, 0.15, 0.15, 0.1),
        "gem": (0.12, 0.2, 0.28, 0.36, 0.3, 0.1),
        "square": (0.25, 0.27, 0.27, 0.27, 0.27, 0.1),
    }[style]
    vessel = Vessel((np.array(radii) * prop.sample_uniform(0.85, 1.25)).tolist(), 0.7)
    sections: dict[str, Section] = {"gem": "hexagon", "square": "rounded"}
    section, level = sections.get(style, "round"), prop.sample_uniform(0.6, 0.78)
    # Glass is opaque, so the liquid is the lower part of the outside.
    lower = [vessel.get_point(each) for each in np.linspace(0, level + 0.02, 8)]
    prop.add_part("liquid", make_lathe(lower, section=section), liquid)
    top, neck = prop.sample_uniform(0.84, 1.0), vessel.mouth
    upper = [vessel.get_point(each, 0.012) for each in np.linspace(level, 1, 6)]
    glass = prop.choose_material("a neck", "glass")
    prop.add_part(
        "glass", make_lathe([*upper, (0.9 * neck, 0.75), (0.9 * neck, top)], section=section), glass
    )
    prop.add_part("rim", make_arc(neck, 0.03, (0, top - 0.02, 0), normal="y"), glass)
    add_stopper(prop, neck + 0.01, top + 0.04)
    if prop.sample_option("a collar|a band", 0.4):
        collar = make_arc(neck + 0.01, 0.035, (0, 0.73, 0), normal="y")
        prop.add_part(
            "collar", collar, prop.choose_material("a collar|a band", "gold", "rope", "leather")
        )
    if prop.sample_option("handles", 0.12):
        path = [
            (0.05, 0.78, 0),
            (0.3, 0.8, 0),
            (0.36, 0.64, 0),
            (*vessel.get_point(0.72, -0.06), 0),
        ]
        prop.add_part(
            "handle", make_tube(path, 0.025).mirror_pair(), prop.choose_material("handles", "gold")
        )
    scale_and_ground(prop, prop.sample_uniform(0.15, 0.2))


@register_category(
    "jar|storage jar|preserve jar|kitchen jar",
    "body lid knob|string label",
    conditions="dirty",
    weight=2,
)
def build_jar(prop: Prop) -> None:
    style = prop.choose_style(
        apothecary="=apothecary jar|with a narrow neck",
        pear="pear-shaped|with a wide base",
        mason="=mason jar|=pickle jar|with a screw lid",
        jam="=jam jar|=jar of jam|with a cloth cover",
        cookie="=cookie jar|=biscuit jar|round",
        honey="=honey jar|=honey pot|=jar of honey",
    )
    radii, natural = {
        "mason": ((0.3, 0.34, 0.34, 0.34, 0.34, 0.34, 0.27, 0.26), ("glass", "green glass")),
        "apothecary": ((0.3, 0.32, 0.32, 0.32, 0.2, 0.2), ("amber glass", "glass", "ceramic")),
        "pear": ((0.42, 0.54, 0.48, 0.35, 0.26, 0.28), POTTERY),
        "jam": ((0.38, 0.43, 0.43, 0.43, 0.43, 0.35, 0.35), ("crimson glass", "plum glass")),
        "cookie": ((0.3, 0.5, 0.55, 0.48, 0.33), POTTERY),
        "honey": ((0.28, 0.4, 0.48, 0.5, 0.33, 0.35), ("amber glass", "ochre ceramic")),
    }[style]
    body = prop.choose_main_material(*natural)
    vessel = Vessel(radii, prop.sample_uniform(0.55, 1.65))
    mouth, top = vessel.mouth, vessel.top
    prop.add_part("body", vessel.build_body(necked=True), body)
    if style == "jam":
        profile = [
            (1.5 * mouth, top - 0.2),
            (1.28 * mouth, top - 0.08),
            (1.3 * mouth, top + 0.03),
            (mouth, top + 0.07),
        ]
        cover = prop.choose_material("a cover|a lid", "white fabric", "cream fabric", "red fabric")
        prop.add_part("lid", make_lathe(profile, section="fluted"), cover, "checks")
        prop.add_part(
            "string", make_arc(1.25 * mouth, 0.028, (0, top - 0.06, 0), normal="y"), "rope"
        )
    elif prop.sample_option("a lid", 0.85, absent="open"):
        if style in ("cookie", "apothecary", "pear"):
            lid = prop.choose_material("a lid", body, "wood")
            prop.add_part("lid", vessel.build_lid(0.12), lid)
            prop.add_part("knob", make_sphere(0.08, (0, top + 0.19, 0)), lid)
        else:
            lid = prop.choose_material("a lid", "steel", "gold", "wood", "red plastic")
            prop.add_part("lid", make_cylinder(mouth + 0.04, 0.13, (0, top - 0.07, 0)), lid)
    if prop.sample_option("a label"):
        prop.add_part(
            "label", vessel.build_band(0.24, 0.52), prop.choose_material("a label", "paper")
        )
    scale_and_ground(prop, prop.sample_uniform(0.12, 0.18))


@register_category(
    "can|tin|tin can|aluminium can|aluminum can",
    "body label stripe rim*2 tab|lid|handle contents",
    conditions="rusty dented dirty",
    weight=2,
)
def build_can(prop: Prop) -> None:
    style = prop.choose_style(
        {"paint": "=paint can|=paint tin|=can of paint"},
        soda="=soda can|=beer can|=can of soda|=drinks can|=cola can",
        food="=food can|=soup can|=can of beans|=canned food",
        flat="=tuna can|=can of tuna|flat",
    )
    label = prop.choose_main_material("any paint", "red paint", labels="a label")
    metal = prop.choose_material("a top|a rim", "steel")
    radius = {"soda": 0.28, "food": 0.44, "flat": 0.95, "paint": 0.46}[style] * prop.sample_uniform(
        0.72, 1.3
    )
    end = radius - 0.05 * (style == "soda")
    prop.add_part(
        "body", make_lathe([(end, 0.01), (radius, 0.08), (radius, 0.9), (end, 0.98)]), metal
    )
    prop.add_part(
        "rim",
        make_arc(end, 0.03 * radius + 0.016, (0, 0.02, 0), normal="y").repeat_in_row(2, y=0.96),
        metal,
    )
    relief = 0.012 + 0.012 * radius
    prop.add_part("label", make_cylinder(radius + relief, 0.78, (0, 0.1, 0)), label)
    if prop.sample_option("a stripe|a band", 0.7):
        stripe = make_cylinder(radius + 2.2 * relief, 0.24, (0, 0.38, 0))
        prop.add_part(
            "stripe", stripe, prop.choose_material("a stripe|a band", "white", "cream", "yellow")
        )
    if style == "paint":
        prop.add_part(
            "handle", make_arc(radius + 0.03, 0.02, (0, 0.85, 0), start=-5, end=185), metal
        )
    elif style != "soda" and prop.sample_flag("open|opened|with an open lid"):
        lid = make_cylinder(0.92 * radius, 0.03, (0, 0.96, 0)).rotate(
            x=-50, about=(0, 0.96, -0.9 * radius)
        )
        prop.add_part("lid", lid, metal)
        prop.add_part(
            "contents", make_cylinder(0.88 * radius, 0.06, (0, 0.945, 0)), "burnt orange food"
        )
    else:
        prop.add_part(
            "tab",
            make_arc(0.24 * radius, 0.08 * radius, (0, 0.995, 0.25 * radius), normal="y"),
            "silver",
        )
    scale_and_ground(prop, {"soda": 0.12, "food": 0.11, "flat": 0.045, "paint": 0.19}[style])
