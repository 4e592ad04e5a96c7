"""Pianos, guitars and drums."""

from gimdiff_train.procedural.families.interior_parts import (
    WOODS,
    add_tripod,
    build_block,
    build_disc,
    build_pad,
    build_panel,
    build_turning,
)
from gimdiff_train.procedural.families.seating import build_leg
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
from gimdiff_train.procedural.shape import Vector


def _add_keyboard(prop: Prop, x: float, y: float, z: float) -> None:
    """Keys of half width `x`, whose top face is centred on (0, `y`, `z`)."""
    prop.add_part(
        "keyboard", make_box((2 * x, 0.05, 0.18), (0, y - 0.025, z), axis="x"), "ivory ceramic"
    )
    for index in 1, 2, 4, 5, 6, 8, 9, 11, 12, 13:
        prop.add_part(
            "key",
            make_box((0.065 * x, 0.04, 0.11), (x * (index / 7 - 1), y, z - 0.035)),
            "black plastic",
        )


@register_category(
    "piano|pianoforte|acoustic piano|concert piano",
    "body bed lid keyboard key*10 leg*4 cheek*2 pedal*3 stand sheet strut|soundboard*2 bench*3",
    conditions="dirty",
    weight=2,
)
def build_piano(prop: Prop) -> None:
    main = prop.choose_main_material(
        "black ceramic", "black ceramic", "mahogany", "walnut", "ceramic"
    )
    style = prop.choose_style(
        {"digital": "=keyboard piano|=synthesizer|=digital piano|=electric piano"},
        upright="upright|=upright piano|saloon",
        grand="=grand piano|grand|=baby grand piano",
        spinet="=spinet|=upright piano|with a low back",
    )
    x = prop.sample_uniform(0.6, 0.8)
    prop.add_part("bed", make_box((2 * x, 0.09, 0.3), (0, 0.67, 0.1), axis="x"), main)
    prop.add_part("cheek", build_block(0.07, 0.64, 0.79, 0.28, x - 0.02, 0.12).mirror_pair(), main)
    _add_keyboard(prop, x - 0.04, 0.745, 0.14)
    if style == "grand":
        length = prop.sample_uniform(1.15, 2.2)
        outline = [
            (u * x, -v * length)
            for u, v in (
                (-1, 0),
                (1, 0),
                (1, 0.25),
                (0.7, 0.42),
                (0.3, 0.58),
                (0.1, 0.88),
                (-0.2, 1),
                (-0.7, 1),
                (-1, 0.85),
            )
        ]
        prop.add_part("body", make_extrusion(outline, 0.3, (0, 0.76, 0.04), axis="y"), main)
        leg, lid = (
            build_leg(prop, 0.66, 0.055),
            make_extrusion(outline, 0.04, (0, 0.925, 0.04), axis="y"),
        )
        prop.add_part(
            "leg",
            [*leg.move(x - 0.1, 0, 0.05).mirror_pair(), leg.move(-0.45 * x, 0, 0.25 - length)],
            main,
        )
        if (
            prop.choose_style(
                open="open|with an open lid|with a raised lid",
                raised="",
                closed="closed|with a closed lid",
            )
            != "closed"
        ):
            lid = lid.rotate(z=28, about=(-x, 0.91, 0))
            prop.add_part(
                "soundboard",
                make_extrusion(outline, 0.04, (0, 0.905, 0.04), axis="y").scale(
                    0.84, 1, 0.84, (-0.2 * x, 0, -0.35 * length)
                ),
                "brass",
            )
            prop.add_part(
                "strut",
                make_rod((0.85 * x, 0.89, -0.2), (0.6 * x, 0.92 + 0.85 * x, -0.2), 0.018),
                main,
            )
        prop.add_part("lid", lid, main)
        prop.add_part("stand", build_block(0.22, 0.03, 0.65, 0.06, 0, -0.04), main)
    elif style == "digital":
        prop.add_part("body", build_block(2 * x, 0.63, 0.8, 0.2, 0, -0.04), main)
        prop.add_part(
            "leg",
            make_rod((0.5, 0.01, 0.22), (-0.45, 0.64, 0.16), 0.025).mirror_pair()
            + make_rod((0.5, 0.01, -0.14), (-0.45, 0.64, -0.08), 0.025).mirror_pair(),
            "black metal",
        )
    else:
        top = (
            prop.sample_uniform(0.94, 1.05) if style == "spinet" else prop.sample_uniform(1.2, 1.55)
        )
        prop.add_part("body", build_block(2 * x, 0, top, 0.34, 0, -0.14), main)
        prop.add_part("lid", make_box((2 * x + 0.06, 0.05, 0.4), (0, top, -0.14), axis="x"), main)
        prop.add_part(
            "leg", build_leg(prop, 0.65, 0.038).move(x - 0.05, 0, 0.19).mirror_pair(), main
        )
        if prop.sample_option("sheet music|a score"):
            prop.add_part("sheet", build_panel(0.36, 0.17, (0, top - 0.14, 0.03), 0.018), "paper")
    if style != "digital":
        prop.add_part(
            "pedal",
            make_box((0.04, 0.025, 0.16), (-0.075, 0.06, 0.05)).repeat_in_row(3, x=0.075),
            "brass",
        )
    if prop.sample_option("a bench|a stool", 0.45):
        prop.add_part(
            "bench",
            [
                build_pad(0.75, 0.4, 0.5, 0.34, 0, 0.62),
                *build_block(0.05, 0, 0.43, 0.28, 0.3, 0.62).mirror_pair(),
            ],
            main,
        )


@register_category(
    "guitar|six-string guitar|string guitar",
    "body*3 neck fretboard head hole bridge string*3 peg*6 pickup*3 pickguard knob*2 leg*3 stand*3",
    stands=False,
    stretch=False,
    weight=2,
)
def build_guitar(prop: Prop) -> None:
    style = prop.choose_style(
        {"lute": "=lute|=mandolin", "banjo": "=banjo", "ukulele": "=ukulele|=uke"},
        acoustic="acoustic|=acoustic guitar|classical",
        folk="acoustic|=acoustic guitar|dreadnought",
        electric="electric|=electric guitar|rock",
        vee="=electric guitar|flying V|V-shaped",
    )
    is_electric = style in ("electric", "vee")
    main = prop.choose_main_material(
        *(
            ("red ceramic", "any ceramic", "black ceramic")
            if is_electric
            else ("pine", "oak", "wood", "mahogany")
        ),
        labels="a body",
    )
    x, z, top = (
        prop.sample_uniform(0.155, 0.23),
        0.022 if is_electric else prop.sample_uniform(0.04, 0.065),
        prop.sample_uniform(0.76, 0.98),
    )
    if style == "vee":
        prop.add_part(
            "body",
            make_extrusion(
                [(-0.02, 0.17), (1.15 * x, 0), (1.2 * x, 0.05), (0.04, 0.48), (-0.02, 0.48)], 2 * z
            ).mirror_pair(),
            main,
        )
    else:
        widths = {
            "lute": (0.35, 0.8, 0.98, 0.95, 0.78, 0.56, 0.36, 0.2),
            "folk": (0.6, 1, 1.05, 0.92, 0.76, 0.8, 0.76, 0.5),
        }.get(style, (0.45, 0.92, 1, 0.82, 0.6, 0.74, 0.7, 0.36))
        heights = (0, 0.05, 0.13, 0.22, 0.3, 0.38, 0.44, 0.48)
        body = make_loft(
            [(y, w * x, z) for y, w in zip(heights, widths, strict=True)],
            smooth=True,
            section="square",
        )
        prop.add_part("body", build_disc(x, (0, 0.2, 0), z) if style == "banjo" else body, main)
    if style == "electric":
        horn = make_tube(
            [(0.07, 0.38, 0), (0.115, 0.46, 0), (0.1, 0.55, 0)], [0.04, 0.032, 0.012], flatten=0.5
        )
        prop.add_part("body", horn.mirror_pair(), main)
        prop.add_part(
            "pickguard",
            make_sphere((0.085, 0.14, 0.012), (0.02, 0.29, z), axis="z"),
            prop.choose_material("a pickguard", "white plastic"),
        )
    elif style == "banjo":
        prop.add_part("pickguard", build_disc(0.88 * x, (0, 0.2, z), 0.01), "paper")
    neck = prop.choose_material("a neck", "walnut", "birch", "mahogany")
    prop.add_part("neck", build_block(0.062, 0.36, top, 0.036, 0, z - 0.002), neck)
    prop.add_part("head", make_box((0.072, 0.16, 0.03), base=(0, top - 0.015, z), taper=1.2), neck)
    prop.add_part(
        "peg",
        [
            peg
            for row in make_sphere((0.018, 0.013, 0.011), (0.052, top + 0.025, z)).repeat_in_row(
                3, y=0.047
            )
            for peg in row.mirror_pair()
        ],
        "silver",
    )
    bridge = 0.2 if style == "vee" else 0.13
    prop.add_part(
        "bridge",
        build_panel(0.12, 0.03, (0, bridge, z + 0.008), 0.02),
        "steel" if is_electric else "ebony",
    )
    prop.add_part(
        "string",
        build_block(0.008, bridge, top + 0.02, 0.014, -0.019, z + 0.019).repeat_in_row(3, x=0.019),
        prop.choose_material("strings", "silver"),
    )
    if is_electric:
        prop.add_part(
            "pickup",
            build_panel(0.08, 0.028, (0, 0.26, z + 0.004), 0.014).repeat_in_row(2, y=0.065),
            "black plastic",
        )
        prop.add_part(
            "knob",
            build_disc(0.014, (0.1, 0.16, z), 0.018).repeat_in_row(2, x=0.03, y=-0.045),
            "gold",
        )
    elif style != "banjo":
        prop.add_part("hole", build_disc(0.052, (0, 0.3, z), 0.01), "jet black")
    if style == "ukulele":
        prop.transform_parts(lambda shape: shape.scale(0.55, 0.55, 0.55))
    elif style != "vee" and prop.sample_option("a stand|a guitar stand", 0.35):
        stand = prop.choose_material("a stand", "black metal")
        prop.transform_parts(lambda shape: shape.move(y=0.14, z=z + 0.005))
        prop.add_part("stand", make_cylinder(0.014, 0.45, (0, 0.1, 0)), stand)
        path = [
            (0, 0.14, 0),
            (0.06, 0.14, 0.01),
            (0.06, 0.14, 2 * z + 0.02),
            (0.06, 0.19, 2 * z + 0.03),
        ]
        prop.add_part(
            "stand", make_tube(path, 0.014, normal=(1, 0, -0.5), smooth=False).mirror_pair(), stand
        )
        prop.transform_parts(lambda shape: shape.rotate(x=-12, about=(0, 0.14, 0)))
        add_tripod(prop, 0.26, 0.14, 0.014, stand)


@register_category(
    "drum|percussion drum|musical drum|hand drum",
    "shell*4 head*4 rim*2 lug|rope*12 drumstick*2 leg*3 pole*2 cymbal*2",
    conditions="dirty",
    weight=1.5,
)
def build_drum(prop: Prop) -> None:
    style = prop.choose_style(
        {"kit": "=drum kit|=drum set|=drums", "bongo": "=bongos|=bongo drums"},
        snare="=snare drum|=snare",
        marching="marching|toy|with ropes",
        conga="=conga|=conga drum",
        djembe="=djembe|African|tribal",
        taiko="=taiko|=war drum|barrel-shaped",
    )
    main = prop.choose_main_material(
        *(("red ceramic", "any ceramic") if style in ("snare", "marching", "kit") else WOODS),
        labels="a shell",
    )
    skin, radius = (
        prop.choose_material("a head|a skin", "cream leather"),
        prop.sample_uniform(0.16, 0.21),
    )

    def add_shell(
        radii: Vector, size: float, height: float, base: Vector, angle: float = 0
    ) -> None:
        shell = build_turning(radii, (0, 0.35, 0.7, 1), size, 0, height)
        head = make_cylinder(0.92 * size, 0.03, (0, height - 0.016, 0))
        prop.add_part("shell", shell.rotate(x=angle).move(*base), main)
        prop.add_part("head", head.rotate(x=angle).move(*base), skin)

    straight = (1, 1, 1, 1)
    if style == "kit":
        add_shell(straight, 0.29, 0.4, (0, 0.29, -0.2), 90)
        for side in 1, -1:
            add_shell(straight, 0.14, 0.19, (0.16 * side, 0.53, 0), -14)
            prop.add_part(
                "pole",
                make_lathe([(0.16, 0), (0.016, 0.07), (0.014, 1.02)], (0.48 * side, 0, 0.12)),
                "silver",
            )
            prop.add_part(
                "cymbal",
                make_cylinder(0.21, 0.04, (0.48 * side, 0.98, 0.12), end_radius=0.02),
                "brass",
            )
        add_shell(straight, 0.19, 0.52, (0.45, 0, -0.25))
        return
    if style == "bongo":
        for side, size in (1, 0.11), (-1, 0.095):
            add_shell((0.75, 0.85, 0.95, 1), size, 0.19, (0.9 * side * size, 0, 0))
            prop.add_part(
                "rim", make_cylinder(size + 0.006, 0.02, (0.9 * side * size, 0.16, 0)), "silver"
            )
        return
    radii = {
        "conga": (0.65, 1, 1.18, 1),
        "djembe": (0.72, 0.42, 0.92, 1),
        "taiko": (1, 1.22, 1.2, 1),
    }.get(style, straight)
    height = (
        radius
        * prop.sample_uniform(0.8, 1.25)
        * {"snare": 0.9, "marching": 1.6, "taiko": 2.3, "djembe": 3.2, "conga": 4}[style]
    )
    add_shell(radii, radius, height, (0, 0, 0))
    rims = prop.choose_material(
        "rims|hoops",
        *{"snare": ("silver",), "marching": ("gold", "blue paint"), "djembe": ("rope",)}.get(
            style, ("iron",)
        ),
    )
    prop.add_part(
        "rim",
        [
            make_arc(radii[0] * radius, 0.014, (0, 0.014, 0), normal="y"),
            make_arc(radius, 0.014, (0, height - 0.006, 0), normal="y"),
        ],
        rims,
    )
    if style == "marching":
        rope = make_rod(
            (0, 0.015, radius + 0.009), (0.5 * radius, height - 0.01, 0.866 * radius + 0.009), 0.008
        )
        prop.add_part(
            "rope",
            [shape for each in rope.mirror_pair() for shape in each.repeat_radially(6)],
            "white rope",
        )
    else:
        low = 0.02 if style == "snare" else 0.72 * height
        prop.add_part(
            "lug",
            make_rod(
                (0, low, radii[2] * radius + 0.004), (0, height - 0.01, radius + 0.006), 0.008
            ).repeat_radially(8),
            rims,
        )
    if style in ("snare", "marching", "taiko") and prop.sample_option("drumsticks|sticks", 0.6):
        stick = make_rod(
            (radius, height + 0.02, 0.7 * radius),
            (-0.4 * radius, height + 0.018, -0.6 * radius),
            0.011,
            end_scale=0.7,
        )
        prop.add_part(
            "drumstick", stick.mirror_pair(), prop.choose_material("drumsticks|sticks", "pine")
        )
    if style == "snare" and prop.sample_option("a stand|a tripod", 0.4):
        prop.transform_parts(lambda shape: shape.move(y=0.42))
        add_tripod(prop, 0.26, 0.44, 0.013, rims)
