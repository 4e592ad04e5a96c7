"""Small arms and explosives. Guns point along +X."""

from gimdiff_train.procedural.families.unit_scale import scale_and_ground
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

WOODS = ("wood", "walnut", "oak")


def add_trigger(prop: Prop, x: float, y: float, radius: float, finish: Finish) -> None:
    prop.add_part(
        "trigger_guard",
        make_arc(
            radius,
            max(0.008, 0.16 * radius),
            (x, y - 0.3 * radius, 0),
            start=150,
            end=390,
            flatten=1.6,
        ),
        finish,
    )
    prop.add_part(
        "trigger",
        make_rod(
            (x - 0.2 * radius, y + 0.3 * radius, 0),
            (x, y - 0.8 * radius, 0),
            max(0.007, 0.15 * radius),
        ),
        finish,
    )


@register_category(
    "pistol|handgun|gun|sidearm|hand gun",
    "barrel frame grip trigger trigger_guard sight*2 cylinder|panel "
    "hammer muzzle ring*3 magazine scope",
    conditions="rusty dirty",
    stretch=False,
    stands=False,
    weight=3,
)
def build_pistol(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "ray": "sci-fi|futuristic",
            "silenced": "silenced|with a silencer|with a suppressor",
        },
        automatic="semi-automatic|modern|9mm",
        revolver="=revolver|=six-shooter|western|=magnum",
        flintlock="=flintlock|=flintlock pistol|pirate|antique",
    )
    main = prop.choose_main_material(
        *(
            ("white plastic", "red metal", "hull")
            if style == "ray"
            else ("gunmetal metal", "iron", "steel")
        ),
        labels="a barrel",
    )
    grip, end = (
        prop.choose_material(
            "a grip|a handle",
            *(WOODS if style in ("revolver", "flintlock") else ("black plastic", "walnut")),
        ),
        prop.sample_uniform(
            *{"revolver": (0.36, 0.95), "flintlock": (0.6, 1.15), "ray": (0.55, 0.72)}.get(
                style, (0.33, 0.75)
            )
        ),
    )
    add_trigger(prop, 0.06, -0.1, 0.09, main)
    if style in ("automatic", "silenced"):
        prop.add_part(
            "barrel", make_box((end + 0.25, 0.13, 0.1), ((end - 0.25) / 2, 0.05, 0), axis="x"), main
        )
        prop.add_part(
            "frame",
            make_box((end + 0.2, 0.09, 0.08), ((end - 0.32) / 2, -0.045, 0), axis="x"),
            prop.choose_material("a frame", main, "black"),
        )
        prop.add_part(
            "grip",
            make_extrusion(
                [(-0.2, -0.05), (-0.01, -0.05), (-0.09, -0.48), (-0.3, -0.48)], 0.11, bevel=0.08
            ),
            grip,
        )
        prop.add_part(
            "panel", make_box((0.14, 0.09, 0.12), (-0.14, 0.05, 0), axis="x"), main, "ribs"
        )
        prop.add_part(
            "muzzle",
            make_cylinder(
                *((0.058, 0.4) if style == "silenced" else (0.032, 0.05)),
                (end - 0.02, 0.055, 0),
                axis="x",
            ),
            "black metal",
        )
        prop.add_part(
            "sight",
            [make_box((0.035, 0.05, 0.03), (x, 0.12, 0)) for x in (-0.21, end - 0.05)],
            "black metal",
        )
        if prop.sample_option("an extended magazine|a long magazine", 0.4):
            magazine = make_rod(
                (-0.18, -0.4, 0), (-0.24, -0.7, 0), (0.035, 0.075), section="square"
            )
            prop.add_part("magazine", magazine, main)
    elif style == "ray":
        glow = prop.choose_material("lights|rings", "cyan glow", "lime glow", "orange glow")
        prop.add_part(
            "barrel",
            make_lathe(
                [(0.03, -0.3), (0.14, -0.15), (0.14, 0.08), (0.05, 0.26), (0.035, end)],
                (0, 0.05, 0),
                axis="x",
                smooth=True,
            ),
            main,
        )
        prop.add_part(
            "ring",
            make_cylinder(0.09, 0.03, (0.28, 0.05, 0), axis="x").repeat_in_row(
                3, x=(end - 0.3) / 3
            ),
            glow,
        )
        prop.add_part("muzzle", make_sphere(0.055, (end, 0.05, 0)), glow)
        prop.add_part(
            "sight", make_extrusion([(-0.25, 0.3), (-0.18, 0.1), (0.1, 0.15)], 0.03), grip
        )
        prop.add_part(
            "grip",
            make_rod((-0.08, 0, 0), (-0.2, -0.42, 0), (0.05, 0.075), section="rounded"),
            grip,
        )
    else:
        prop.add_part(
            "barrel",
            make_lathe(
                [
                    (0.045, 0),
                    (0.04, end),
                    (0.05, end + 0.01),
                    (0.05, end + 0.06),
                    (0.028, end + 0.06),
                    (0.028, end - 0.03),
                ],
                (0, 0.05, 0),
                axis="x",
            ),
            main,
        )
        prop.add_part(
            "grip",
            make_tube(
                [(-0.04, 0, 0), (-0.18, -0.07, 0), (-0.26, -0.22, 0), (-0.28, -0.38, 0)],
                [0.06, 0.062, 0.085],
                flatten=0.75,
            ),
            grip,
        )
        prop.add_part(
            "hammer", make_tube([(-0.06, 0.03, 0), (-0.1, 0.12, 0), (-0.17, 0.16, 0)], 0.02), main
        )
        if style == "revolver":
            prop.add_part("frame", make_box((0.33, 0.21, 0.07), (0.06, 0.01, 0)), main)
            prop.add_part(
                "cylinder",
                make_cylinder(0.092, 0.19, (-0.02, 0.01, 0), axis="x", section="fluted"),
                prop.choose_material("a cylinder", main, "steel"),
            )
            prop.add_part("sight", make_box((0.05, 0.06, 0.02), (end - 0.02, 0.1, 0)), main)
            if prop.sample_option("a scope", 0.25):
                profile = [(0.06, -0.08), (0.04, 0), (0.04, 0.24), (0.07, 0.32), (0.07, 0.4)]
                scope = make_lathe(profile, (0, 0.22, 0), axis="x")
                prop.add_part("scope", scope, prop.choose_material("a scope", "black metal"))
                prop.add_part("sight", make_box((0.16, 0.12, 0.04), (0.12, 0.15, 0)), main)
        else:
            prop.add_part(
                "frame",
                make_loft(
                    [
                        (-0.08, 0.052, 0.075, -0.015),
                        (0.2, 0.052, 0.055, -0.015),
                        (end - 0.1, 0.04, 0.035, 0.005),
                    ],
                    axis="x",
                    section="rounded",
                ),
                grip,
            )
            prop.add_part(
                "ring",
                [
                    make_cylinder(0.068, 0.035, (end - 0.2, 0.028, 0), axis="x"),
                    make_sphere((0.095, 0.06, 0.075), (-0.28, -0.38, 0)),
                ],
                "brass",
            )
    scale_and_ground(prop, 0.33 if style == "flintlock" else 0.25)


@register_category(
    "rifle|long gun|firearm|longarm",
    "barrel*2 receiver stock handguard grip trigger trigger_guard magazine scope "
    "mount*2 muzzle bipod*2 light",
    conditions="rusty dirty",
    stretch=False,
    stands=False,
    weight=3,
)
def build_rifle(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "shotgun": "=shotgun|=shotgun|=pump-action shotgun|=pump shotgun",
            "double": "=double-barrelled shotgun|=double barrel shotgun",
            "laser": "sci-fi|futuristic",
            "smg": "=submachine gun|=SMG",
        },
        hunting="=hunting rifle|bolt-action|=musket",
        assault="=assault rifle|=machine gun|automatic|military",
        carbine="=carbine|compact|short-barrelled",
        sniper="=sniper rifle|=sniper rifle|with a scope",
    )
    main = prop.choose_main_material(
        *(("white plastic", "hull") if style == "laser" else ("gunmetal metal", "iron")),
        labels="a barrel",
    )
    is_modern = style in ("assault", "carbine", "laser", "smg", "sniper")
    stock = prop.choose_material(
        "a stock", *(("black plastic", "army green plastic", "wood") if is_modern else WOODS)
    )
    end, bulk = (
        {"smg": 0.3, "carbine": 0.36, "sniper": 0.7, "assault": 0.5, "laser": 0.48}.get(style, 0.58)
        * prop.sample_uniform(0.85, 1.2),
        prop.sample_uniform(0.85, 1.45),
    )
    height = (0.042 if is_modern else 0.03) * bulk
    prop.add_part("receiver", make_box((0.27, 2 * height, 0.05), (0, 0, 0), axis="x"), main)
    barrel = make_cylinder(
        0.018 if style in ("shotgun", "double", "laser") else 0.013, end, (0, 0.014, 0), axis="x"
    )
    prop.add_part(
        "barrel", barrel.move(z=0.015).mirror_pair("z") if style == "double" else barrel, main
    )
    prop.add_part(
        "stock",
        make_loft(
            [
                (
                    -0.3 if style == "smg" else -0.42,
                    0.022,
                    0.062 * bulk,
                    -0.02 if is_modern else -0.055,
                ),
                (-0.22, 0.02, 0.034, -0.005 if is_modern else -0.03),
                (-0.18, 0.018, 0.025, -0.005 if is_modern else -0.02),
                (-0.11, 0.02, 0.028, 0),
            ],
            axis="x",
            section="rounded",
        ),
        stock,
    )
    prop.add_part(
        "handguard",
        make_box(
            (0.45 * end, 1.5 * height, 0.064),
            (0.11 + 0.22 * end + 0.05 * (style == "shotgun"), 0.004 if is_modern else -0.014, 0),
            axis="x",
        ),
        stock,
        "ribs" if style in ("shotgun", "assault") else None,
    )
    add_trigger(prop, -0.04, -height - 0.004, 0.034, main)
    if is_modern:
        prop.add_part(
            "grip",
            make_rod((-0.085, -0.02, 0), (-0.13, -0.15, 0), (0.019, 0.024), section="rounded"),
            stock,
        )
        prop.add_part(
            "muzzle",
            make_cylinder(
                0.03 if style == "laser" else 0.021, 0.06, (end - 0.04, 0.014, 0), axis="x"
            ),
            main,
        )
    if style in ("assault", "carbine", "smg", "sniper"):
        length, curve = (
            (0.12, 0.0)
            if style == "sniper"
            else (prop.sample_uniform(0.16, 0.26), 0.06 * (style == "assault"))
        )
        prop.add_part(
            "magazine",
            make_tube(
                [
                    (0.06, 0, 0),
                    (0.06 + 0.25 * curve, -0.55 * length, 0),
                    (0.06 + curve, -length, 0),
                ],
                0.03,
                flatten=0.55,
                section="square",
            ),
            prop.choose_material("a magazine", main),
        )
    if style in ("sniper", "laser") or (style == "hunting" and prop.sample_option("a scope", 0.3)):
        prop.add_part(
            "scope",
            make_lathe(
                [(0.025, -0.12), (0.017, -0.06), (0.017, 0.06), (0.031, 0.11), (0.031, 0.16)],
                (0, height + 0.04, 0),
                axis="x",
            ),
            prop.choose_material("a scope", "black metal"),
        )
        prop.add_part(
            "mount", make_box((0.022, 0.06, 0.022), (0.04, height + 0.012, 0)).mirror_pair(), main
        )
    else:
        prop.add_part(
            "mount",
            [
                make_box((0.02, 0.05, 0.014), (x, y, 0))
                for x, y in ((-0.07, height), (end - 0.06, 0.03))
            ],
            main,
        )
    if style == "sniper":
        prop.add_part(
            "bipod",
            make_rod((0.5 * end, 0, 0), (0.56 * end, -0.16, 0.06), 0.009).mirror_pair("z"),
            main,
        )
    elif style == "laser":
        prop.add_part(
            "light",
            make_box((0.36, 0.02, 0.085), (0.13, 0.005, 0), axis="x"),
            prop.choose_material("lights", "cyan glow", "orange glow"),
        )
    scale_and_ground(prop)


@register_category(
    "bomb|explosive|explosive device",
    "body|stick*7 cap|band*2 fuse spark fin*4 timer display spike*13",
    conditions="rusty",
    stretch=False,
    weight=2,
)
def build_bomb(prop: Prop) -> None:
    style = prop.choose_style(
        {
            "mine": "=naval mine|=sea mine|spiked",
            "dynamite": "=dynamite|=dynamite|=TNT|=dynamite charge",
        },
        round="round|cartoon|with a fuse",
        timer="=time bomb|with a timer",
        aerial="aerial|with fins|=air bomb",
        atomic="=atomic bomb|=nuke|with fins",
    )
    main = prop.choose_main_material(
        *{
            "dynamite": ("red",),
            "atomic": ("army green metal", "gunmetal metal"),
            "timer": ("red",),
            "aerial": ("army green metal", "gunmetal metal"),
        }.get(style, ("black metal", "charcoal"))
    )
    size, top = prop.sample_uniform(0.75, 1.3), 1.05
    if style in ("aerial", "atomic"):
        radius = 0.16 * size if style == "aerial" else 0.2 + 0.13 * size
        span = 0.12 + 0.65 * radius
        prop.add_part(
            "body",
            make_lathe(
                [
                    (0.07, 0.08),
                    (0.11, 0.3),
                    (radius, 0.6),
                    (radius, 0.9),
                    (0.7 * radius, 1.08),
                    (0.02, 1.18),
                ],
                smooth=True,
            ),
            main,
        )
        prop.add_part(
            "band",
            make_cylinder(1.07 * radius + 0.012, 0.08, (0, 0.72, 0)),
            prop.choose_material("a stripe|a band", "yellow", "red"),
        )
        prop.add_part(
            "fin",
            make_extrusion(
                [(0.03, 0.08), (span, 0), (span, 0.2), (0.07, 0.42)], 0.025
            ).repeat_radially(prop.sample_count("fins", [4], rare=[3])),
            prop.choose_material("fins", main),
        )
        scale_and_ground(prop, 1.2)
        return
    if style in ("round", "mine"):
        prop.add_part("body", make_sphere(0.5, (0, 0.48, 0)).flatten_below(), main)
        if style == "mine":
            spike = make_cylinder(0.1, 0.7, end_radius=0.035)
            prop.add_part(
                "spike",
                [
                    each.move(y=0.48)
                    for each in (
                        spike,
                        *spike.rotate(z=90).repeat_radially(6),
                        *spike.rotate(z=45).repeat_radially(4),
                    )
                ],
                prop.choose_material("spikes", main, "steel"),
            )
            scale_and_ground(prop)
            return
        prop.add_part(
            "cap",
            make_cylinder(0.14 * size, 0.16, (0, 0.91, 0)),
            prop.choose_material("a cap", "steel", "brass", main),
        )
    else:
        count = prop.sample_count(
            "sticks", [3, 7], rare=[4, 5] if style == "timer" else [1, 1, 4, 5]
        )
        top = prop.sample_uniform(0.95, 1.2)
        offset = {1: 0.0, 3: 0.11, 4: 0.14, 5: 0.16, 7: 0.19}[count]
        prop.add_part(
            "stick",
            make_cylinder(0.105, top, (offset, 0, 0)).repeat_radially(min(count, 6))
            + [make_cylinder(0.105, top)] * (count == 7),
            main,
        )
        prop.add_part(
            "band",
            make_cylinder(offset + 0.118, 0.09, (0, 0.2, 0)).repeat_in_row(2, y=0.55),
            prop.choose_material("straps|tape", "black", "rope"),
        )
        if style == "timer":
            prop.add_part(
                "timer", make_box((0.36, 0.28, 0.2), (0, 0.52, offset + 0.07)), "charcoal"
            )
            prop.add_part(
                "display", make_box((0.27, 0.14, 0.04), (0, 0.54, offset + 0.17)), "red glow"
            )
    x = 0.0 if style == "round" else offset * (count != 7)
    tip = (x + 0.25 * size, top + 0.25, 0)
    prop.add_part(
        "fuse",
        make_tube(
            [(x, top - 0.05, 0), (x + 0.02, top + 0.14, 0), (x + 0.13, top + 0.2, 0), tip], 0.026
        ),
        prop.choose_material("a fuse", "rope"),
    )
    if prop.sample_flag("lit|with a lit fuse|with a burning fuse", 0.3):
        prop.add_part("spark", make_sphere(0.085, tip, section="fluted"), "flame")
    scale_and_ground(prop, 0.25)


@register_category(
    "grenade|hand grenade|throwable grenade",
    "body fuse lever pin band handle",
    conditions="rusty dirty",
    stands=False,
)
def build_grenade(prop: Prop) -> None:
    style = prop.choose_style(
        stick="=stick grenade|with a long handle",
        pineapple="pineapple|=frag grenade|segmented",
        round="round|smooth",
        canister="=smoke grenade|=flashbang|cylindrical",
    )
    main, radius = (
        prop.choose_main_material("army green metal", "olive", "gunmetal metal"),
        prop.sample_uniform(0.25, 0.38),
    )
    if style == "stick":
        prop.add_part(
            "handle",
            make_lathe([(0.07, 0), (0.05, 0.1), (0.06, 0.4), (0.05, 0.72)]),
            prop.choose_material("a handle", "wood", "pine"),
        )
        prop.add_part("body", make_cylinder(0.38 * radius, 0.3, (0, 0.7, 0)), main)
        prop.add_part("band", make_cylinder(0.38 * radius + 0.015, 0.04, (0, 0.69, 0)), main)
        scale_and_ground(prop, 0.36)
        return
    if style == "pineapple":
        body = make_lathe(
            [
                (
                    radius * (1 - 0.55 * (index / 7 - 1) ** 2) * (1.1 if index % 3 else 0.95),
                    0.8 * index / 14,
                )
                for index in range(15)
            ],
            section="fluted",
        )
    elif style == "round":
        radius = 0.25 + 0.5 * radius
        body = make_sphere((radius, 0.4, radius), (0, 0.4, 0))
    else:
        radius *= 0.68
        body = make_lathe([(radius, 0), (radius, 0.75), (0.6 * radius, 0.8)])
    prop.add_part("body", body, main)
    if style != "pineapple":
        prop.add_part(
            "band",
            make_cylinder(radius + 0.015, 0.1, (0, 0.35, 0)),
            prop.choose_material("a stripe|a band", "yellow", "white", "red"),
        )
    metal = prop.choose_material("a lever", "steel", "iron")
    prop.add_part("fuse", make_cylinder(0.1, 0.22, (0, 0.75, 0)), metal)
    prop.add_part(
        "lever",
        make_tube(
            [(-0.1, 0.97, 0), (0.15, 0.95, 0), (radius + 0.04, 0.68, 0), (radius + 0.07, 0.25, 0)],
            0.02,
            flatten=3,
            section="square",
        ),
        metal,
    )
    prop.add_part(
        "pin",
        make_arc(0.11, 0.018, (-0.12, 0.82, 0.09)),
        prop.choose_material("a pin|a ring", "silver"),
    )
    scale_and_ground(prop, 0.11)
