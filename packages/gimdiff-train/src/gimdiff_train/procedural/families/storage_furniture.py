"""Furniture with doors or drawers."""

import numpy as np

from gimdiff_train.procedural.families.interior_parts import (
    BOOK_COLOURS,
    HARDWARE,
    WOODS,
    add_doors,
    add_drawers,
    add_feet,
    build_block,
    build_disc,
    build_pad,
    build_panel,
    build_shell,
    compute_centres,
)
from gimdiff_train.procedural.families.seating import build_leg
from gimdiff_train.procedural.primitives import (
    make_arc,
    make_box,
    make_cylinder,
    make_extrusion,
    make_rod,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.registry import register_category
from gimdiff_train.procedural.shape import Vector


def _add_carcass(
    prop: Prop, width: float, height: float, depth: float, main: Finish, hollow: bool = False
) -> float:
    """Add a body with a top on a random support. Return the height of its bottom face."""
    style = prop.choose_style(
        plinth="on a plinth|with a solid base",
        feet="with bun feet|antique",
        legs="on legs|with legs",
    )
    floor = {"plinth": 0.08, "feet": 0.07, "legs": 0.2}[style]
    x, z = width / 2 - 0.06, depth / 2 - 0.06
    if style == "plinth":
        prop.add_part("base", build_block(width + 0.05, 0, floor + 0.02, depth + 0.05), main)
    elif style == "feet":
        add_feet(prop, x, z, floor, prop.choose_material("feet", main))
    else:
        prop.add_part(
            "leg",
            build_leg(prop, floor + 0.03, 0.035).move(x, 0, z).mirror_corners(),
            prop.choose_material("legs", main),
        )
    body = (
        build_shell((width, height - floor, depth), (0, floor, 0), 0.04)
        if hollow
        else build_block(width, floor, height, depth)
    )
    prop.add_part("body", body, main)
    prop.add_part(
        "top",
        make_box((width + 0.07, 0.06, depth + 0.07), (0, height + 0.005, 0), axis="x"),
        prop.choose_material("a top", main),
    )
    return floor


def _sample_front_finishes(prop: Prop, labels: str, main: Finish) -> list[Finish]:
    return [prop.choose_material(labels, main), prop.choose_material("handles|knobs", *HARDWARE)]


def _open_last_door(prop: Prop, hinge: Vector, angle: float) -> None:
    """Rotate the parts of the door at positive X by `angle` degrees about `hinge`."""
    prop.transform_parts(
        lambda shape: shape.rotate(y=angle, about=hinge) if shape.low[0] > 0 else shape,
        "door",
        "handle",
        "panel",
    )


@register_category(
    "cabinet|cupboard|storage cabinet|kitchen cabinet|storage cupboard",
    "body top base|foot|leg*4 door*4 drawer*2 handle*6 hutch shelf*2 plate*3",
    conditions="dirty",
    weight=2,
)
def build_cabinet(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint", "any paint")
    style = prop.choose_style(
        low="=sideboard|=credenza|=buffet",
        upright="upright|=pantry cupboard",
        drawer="with a drawer",
        hutch="=hutch|=Welsh dresser|with shelves on top|=china cabinet",
    )
    is_open = prop.sample_flag("open|with an open door", 0.12)
    count = (
        2
        if is_open
        else prop.sample_count("doors", [2, 3] if style == "low" else [2], rare=[1, 3, 4])
    )
    width, depth = 0.2 + count * prop.sample_uniform(0.28, 0.42), prop.sample_uniform(0.38, 0.5)
    height = prop.sample_uniform(0.75, 0.95) + 0.65 * (style == "upright")
    floor = _add_carcass(prop, width, height, depth, main, is_open)
    finishes = _sample_front_finishes(prop, "doors", main)
    top = height - (0.22 if style == "drawer" else 0.05)
    add_doors(prop, count, width - 0.04, (floor + 0.04, top), depth / 2, finishes)
    if is_open:
        _open_last_door(prop, (width / 2 - 0.03, 0, depth / 2), 135)
        prop.add_part(
            "shelf", make_box((width - 0.04, 0.03, depth - 0.05), (0, (floor + top) / 2, 0)), main
        )
    if style == "drawer":
        add_drawers(prop, 1, width - 0.07, (top + 0.015, height - 0.03), 0, depth / 2, finishes)
    elif style == "hutch":
        z = 0.13 - depth / 2
        prop.add_part("hutch", build_shell((width, 0.9, 0.26), (0, height, z), 0.05), main)
        prop.add_part("shelf", make_box((width - 0.04, 0.035, 0.22), (0, height + 0.46, z)), main)
        prop.add_part(
            "plate",
            [
                build_disc(0.11 * width**0.5, (x, height + 0.46 + 0.11 * width**0.5, z), 0.015)
                for x in compute_centres(0.05 - width / 2, width / 2 - 0.05, 3)
            ],
            "ceramic",
        )


@register_category(
    "wardrobe|armoire|closet|clothes cupboard|clothes cabinet",
    "body top base|foot|leg*4 door*4 drawer*2 handle*6 panel*4 crown clothes*2",
    conditions="dirty",
    weight=1.5,
)
def build_wardrobe(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint")
    is_open = prop.sample_flag("open|with an open door|with clothes inside", 0.12)
    count = 2 if is_open else prop.sample_count("doors", [1, 2, 2, 3, 4], rare=[1, 3, 4])
    width, height, z = (
        0.15 + 0.15 * (count == 1) + count * prop.sample_uniform(0.36, 0.6),
        prop.sample_uniform(1.55, 2.3),
        prop.sample_uniform(0.22, 0.38),
    )
    floor = _add_carcass(prop, width, height, 2 * z, main, is_open) + 0.05
    finishes = _sample_front_finishes(prop, "doors", main)
    bottom = floor
    if not is_open and prop.sample_option("drawers"):
        drawer_count = prop.sample_count("drawers", [1, 2])
        bottom += 0.22 * drawer_count
        add_drawers(prop, drawer_count, width - 0.1, (floor, bottom - 0.015), 0, z, finishes)
    add_doors(prop, count, width - 0.06, (bottom, height - 0.07), z, finishes)
    face = prop.choose_style(
        plain="with plain doors",
        mirror="with a mirror|mirrored",
        panel="with panelled doors|with paneled doors",
    )
    for x in compute_centres(0.03 - width / 2, width / 2 - 0.03, count)[
        : {"plain": 0, "mirror": 1, "panel": count}[face]
    ]:
        panel = build_panel(
            width / count - 0.24,
            height - bottom - 0.3,
            (x, (bottom + height - 0.07) / 2, z + 0.02),
            0.022,
        )
        prop.add_part("panel", panel, "glass" if face == "mirror" else finishes[0])
    if is_open:
        _open_last_door(prop, (width / 2 - 0.04, 0, z), 135)
        for index in range(2):
            prop.add_part(
                "clothes",
                build_pad(0.11, 0.7 + 0.2 * index, height - 0.02, 1.5 * z, 0.1 + 0.14 * index),
                BOOK_COLOURS[index],
            )
    crown = prop.choose_style(
        flat="with a flat top",
        arch="with an arched top|French",
        gable="with a pediment|with a pointed top",
    )
    if crown != "flat":
        outline = [
            (t * width / 2, 0.04 + 0.2 * (1 - abs(t) ** (2 if crown == "arch" else 1)))
            for t in np.linspace(1, -1, 7)
        ]
        prop.add_part(
            "crown",
            make_extrusion([(-width / 2, 0), (width / 2, 0), *outline], 2 * z, (0, height, 0)),
            main,
        )


@register_category(
    "dresser|chest of drawers|bureau|commode|drawer unit|drawers",
    "body top base|foot|leg*4 drawer*8 handle*8 frame mirror",
    conditions="dirty",
    weight=2,
)
def build_dresser(prop: Prop) -> None:
    main = prop.choose_main_material(*WOODS, "white paint", "any paint")
    count = prop.sample_count("drawers", [3, 4, 5, 6], rare=[2, 3, 4, 5, 6, 8])
    column_count = 2 if count > 5 else 1
    row_count = count // column_count
    width, depth = (
        prop.sample_uniform(0.52, 1.15) + 0.5 * (column_count - 1),
        prop.sample_uniform(0.38, 0.56),
    )
    height = 0.25 + row_count * prop.sample_uniform(0.17, 0.23)
    floor = _add_carcass(prop, width, height, depth, main)
    finishes = _sample_front_finishes(prop, "drawers", main)
    for x in compute_centres(0.02 - width / 2, width / 2 - 0.02, column_count):
        add_drawers(
            prop,
            row_count,
            width / column_count - 0.07,
            (floor + 0.03, height - 0.035),
            x,
            depth / 2,
            finishes,
        )
    if prop.sample_option("a mirror|a vanity mirror", 0.25):
        centre = (0, height + 0.32, 0.06 - depth / 2)
        prop.add_part("frame", build_disc(0.35, centre, 0.025), main)
        prop.add_part("mirror", build_disc(0.29, centre, 0.025).move(z=0.02), "glass")


@register_category(
    "filing cabinet|file cabinet|office cabinet|file drawers|archive cabinet",
    "body drawer*6 handle*6 label*6 tray files",
    conditions="rusty dirty dented",
)
def build_filing_cabinet(prop: Prop) -> None:
    main = prop.choose_main_material(
        "grey metal", "beige paint", "army green metal", "steel", "oak"
    )
    count, step = (
        prop.sample_count("drawers", [2, 3, 4], rare=[1, 5, 6]),
        prop.sample_uniform(0.28, 0.34),
    )
    width = prop.sample_uniform(0.38, 0.48) * (
        1.9 if prop.choose_style(upright="vertical", plain="", wide="lateral") == "wide" else 1
    )
    z, top = prop.sample_uniform(0.24, 0.32), 0.06 + count * step
    prop.add_part("body", build_block(width, 0, top + 0.025, 2 * z), main)
    add_drawers(
        prop,
        count,
        width - 0.06,
        (0.06, top),
        0,
        z,
        [prop.choose_material("drawers", main), prop.choose_material("handles", "silver", "black")],
    )
    prop.add_part(
        "label",
        build_panel(0.11, 0.05, (0, 0.06 + 0.74 * step, z + 0.02), 0.015).repeat_in_row(
            count, y=step
        ),
        "white",
    )
    if prop.sample_flag("open|with an open drawer|with files"):
        prop.transform_parts(
            lambda shape: shape.move(z=0.3) if shape.low[1] > top - step else shape,
            "drawer",
            "handle",
            "label",
        )
        prop.add_part(
            "tray", build_block(width - 0.09, top - step + 0.03, top - 0.1, 0.34, 0, z + 0.13), main
        )
        prop.add_part(
            "files",
            make_box((width - 0.14, 0.12, 0.26), (0, top - 0.08, z + 0.14), axis="z"),
            "tan paper",
            "ribs",
        )


@register_category(
    "locker|lockers|school locker|gym locker|storage locker|staff locker",
    "body door*6 handle*6 vent*12 leg*4 shelf",
    conditions="rusty dirty dented",
)
def build_locker(prop: Prop) -> None:
    main = prop.choose_main_material("grey metal", "blue paint", "any paint", "steel")
    count = prop.sample_count("doors", [1, 2, 3, 4], rare=[1, 5, 6])
    row_count = 2 if count in (4, 6) else 1
    prop.record_fact("two-tier|stacked" if row_count == 2 else "single" if count == 1 else "")
    step, height, z = (
        prop.sample_uniform(0.3, 0.52),
        prop.sample_uniform(1.3, 2.0),
        prop.sample_uniform(0.17, 0.3),
    )
    x, floor = step * (count // row_count) / 2, 0.12 * prop.sample_option("legs|feet", 0.4)
    prop.add_part("body", build_block(2 * x + 0.04, floor, height + floor, 2 * z), main)
    if floor:
        prop.add_part(
            "leg", build_block(0.05, 0, 0.15, 0.05, x - 0.03, z - 0.05).mirror_corners(), main
        )
    doors, handles = (
        prop.choose_material("doors" if count > 1 else "a door", main),
        prop.choose_material("handles", "silver", "black"),
    )
    size = (height - 0.08) / row_count
    for centre in compute_centres(-x, x, count // row_count):
        for y in compute_centres(floor + 0.04, floor + height - 0.04, row_count):
            prop.add_part(
                "door", build_panel(step - 0.045, size - 0.04, (centre, y, z), 0.02), doors
            )
            prop.add_part(
                "handle",
                build_panel(0.035, 0.14, (centre + 0.3 * step, y - 0.05, z + 0.025), 0.03),
                handles,
            )
            prop.add_part(
                "vent",
                build_panel(
                    0.55 * step, 0.028, (centre, y + size / 2 - 0.12, z + 0.02), 0.018
                ).repeat_in_row(2, y=-0.07),
                "charcoal",
            )


@register_category(
    "safe|bank safe|vault|security safe|money safe",
    "body door foot*4 hinge*2 dial*2 handle*4 keypad*2 shelf gold*3",
    conditions="rusty dirty dented",
)
def build_safe(prop: Prop) -> None:
    main = prop.choose_main_material("iron", "gunmetal metal", "forest green metal", "steel")
    x, z = prop.sample_uniform(0.22, 0.38), prop.sample_uniform(0.18, 0.32)
    height = (
        x
        * {"cube": 2, "upright": prop.sample_uniform(2.7, 4.4), "flat": 1.45}[
            prop.choose_style(
                cube="square|cube-shaped", upright="upright|=gun safe", flat="compact|=hotel safe"
            )
        ]
    )
    z = x if height == 2 * x else z
    y, front, trim = (
        0.04 + height / 2,
        z + 0.025,
        prop.choose_material("a handle|a dial", "brass", "silver"),
    )
    prop.add_part(
        "door",
        build_panel(2 * x - 0.09, height - 0.09, (0, y, z), 0.025),
        prop.choose_material("a door", main),
    )
    lock = prop.choose_style(
        dial="with a combination dial|with a combination lock",
        wheel="with a wheel handle|with a spoked handle",
        keypad="with a keypad|digital|electronic",
    )
    if lock == "wheel":
        prop.add_part("dial", build_disc(0.035, (0, y, front + 0.02), 0.04), trim)
        prop.add_part(
            "handle",
            make_rod((-0.11, y, front + 0.04), (0.11, y, front + 0.04), 0.011).repeat_radially(
                3, "z", (0, y, 0)
            ),
            trim,
        )
        prop.add_part("handle", make_arc(0.11, 0.014, (0, y, front + 0.04)), trim)
    else:
        prop.add_part("handle", build_panel(0.028, 0.15, (0.11 - x, y, front + 0.01), 0.03), trim)
        if lock == "dial":
            prop.add_part("dial", build_disc(0.08, (0.03, y, front), 0.015), trim)
            prop.add_part("dial", build_disc(0.045, (0.03, y, front + 0.02), 0.025), "black")
        else:
            prop.add_part("keypad", build_panel(0.13, 0.17, (0.04, y, front), 0.015), "black")
            prop.add_part(
                "keypad",
                build_panel(0.09, 0.035, (0.04, y + 0.05, front + 0.015), 0.012),
                "green glow",
            )
    if prop.sample_flag("open|with an open door|full of gold"):
        prop.transform_parts(lambda shape: shape.rotate(y=135, about=(x - 0.04, 0, z + 0.01)))
        prop.add_part("body", build_shell((2 * x, height, 2 * z), (0, 0.04, 0), 0.055), main)
        bar = make_box((0.11, 0.06, 0.22), base=(-0.06, 0.085, z - 0.15), taper=0.8)
        prop.add_part("gold", [*bar.mirror_pair(), bar.move(0.06, 0.05)], "gold")
    else:
        prop.add_part("body", build_block(2 * x, 0.04, height + 0.04, 2 * z), main)
    prop.add_part(
        "hinge",
        make_cylinder(0.02, 0.08, (x - 0.04, 0.2 * height, z + 0.02)).repeat_in_row(
            2, y=0.58 * height
        ),
        trim,
    )
    add_feet(prop, x - 0.05, z - 0.05, 0.045, "iron")


@register_category(
    "kitchen counter|counter|countertop|kitchen unit|kitchen island|worktop",
    "body top base door*4 drawer*4 handle*8 sink*2 tap backsplash cupboard*2",
    conditions="dirty",
)
def build_kitchen_counter(prop: Prop) -> None:
    main = prop.choose_main_material("white paint", "any paint", "oak", "walnut", labels="cabinets")
    count = prop.sample_count("doors", [2, 3, 4], rare=[1, 2, 4])
    x, top = (
        count * prop.sample_uniform(0.23, 0.32),
        prop.choose_material("a top|a countertop|a worktop", "marble", "granite", "pine"),
    )
    prop.add_part("base", build_block(2 * x - 0.05, 0, 0.12, 0.48, 0, -0.02), "charcoal")
    prop.add_part("body", build_block(2 * x, 0.09, 0.87, 0.58), main)
    prop.add_part("top", make_box((2 * x + 0.06, 0.06, 0.68), (0, 0.88, 0.02), axis="x"), top)
    finishes, has_drawers = (
        _sample_front_finishes(prop, "doors", main),
        prop.sample_option("drawers", 0.6),
    )
    add_doors(prop, count, 2 * x - 0.02, (0.13, 0.64 if has_drawers else 0.82), 0.29, finishes)
    for centre in compute_centres(0.01 - x, x - 0.01, count * has_drawers):
        add_drawers(prop, 1, 2 * x / count - 0.04, (0.66, 0.84), centre, 0.29, finishes)
    if prop.sample_option("a sink|a sink and a tap|a sink and a faucet", 0.4):
        prop.add_part(
            "sink", build_shell((0.42, 0.065, 0.38), (0.25 - x, 0.895, 0.05), 0.035, "y"), "steel"
        )
        prop.add_part(
            "tap",
            make_tube(
                [(0, 0.89, -0.2), (0, 1.12, -0.19), (0, 1.18, -0.09), (0, 1.09, 0)],
                0.02,
                normal="x",
            ).move(0.25 - x),
            "silver",
        )
    back = prop.choose_style(
        island="freestanding",
        low="with a backsplash|with a splashback",
        upper="with wall cabinets|with upper cupboards",
    )
    if back != "island":
        prop.add_part(
            "backsplash",
            build_block(2 * x, 0.88, 1.04 if back == "low" else 1.5, 0.04, 0, -0.29),
            top,
        )
    if back == "upper":
        prop.add_part(
            "cupboard", build_block(x - 0.02, 1.42, 1.95, 0.32, x / 2, -0.16).mirror_pair(), main
        )
