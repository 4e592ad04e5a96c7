"""Parts that the furniture, appliance and decor families share. It registers no category."""

import numpy as np

from gimdiff_train.procedural.primitives import (
    make_box,
    make_cylinder,
    make_lathe,
    make_loft,
    make_rod,
    make_sphere,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.sections import Section
from gimdiff_train.procedural.shape import Shape, Vector

WOODS = ("wood", "oak", "pine", "walnut", "mahogany")
UPHOLSTERY = ("any fabric", "any fabric", "any velvet", "leather", "grey fabric")
LAMP_METALS = ("brass", "iron", "silver", "bronze", "black metal")
HARDWARE = ("brass", "steel", "iron")
BOOK_COLOURS = ("maroon", "navy", "ochre", "forest green", "red", "teal", "tan")


def build_block(
    width: float, bottom: float, top: float, depth: float, x: float = 0, z: float = 0
) -> Shape:
    """A box between the heights `bottom` and `top`."""
    return make_box((width, top - bottom, depth), base=(x, bottom, z))


def build_pad(
    width: float, bottom: float, top: float, depth: float, x: float = 0, z: float = 0
) -> Shape:
    """A `build_block` with rounded edges."""
    return make_box((width, top - bottom, depth), base=(x, bottom, z), bevel=True)


def build_panel(width: float, height: float, centre: Vector, relief: float) -> Shape:
    """A rectangle that faces +Z, and extends by `relief` on both sides of `centre`."""
    return make_box((width, height, 2 * relief), centre)


def build_disc(radius: float, centre: Vector, relief: float) -> Shape:
    """A circular `build_panel`."""
    return make_cylinder(radius, 2 * relief, centre, axis="z").move(z=-relief)


def build_shell(
    size: Vector, base: Vector, wall: float, axis: str = "z", section: Section = "square"
) -> Shape:
    """A hollow box that is open towards +`axis`, "y" or "z", with its bottom face at `base`."""
    x, y, z = np.divide(size, 2)
    length, height = (z, y) if axis == "z" else (y, z)
    inner = x - wall, height - wall
    stations = [
        (-length, x, height),
        (length, x, height),
        (length, *inner),
        (wall - length, *inner),
    ]
    return make_loft(stations, base, axis=axis, section=section).move(y=y)


def build_turning(
    radii: Vector, fractions: Vector, radius: float, bottom: float, top: float
) -> Shape:
    """A smooth lathe with `radii` in units of `radius`, at `fractions` from `bottom` to `top`."""
    points = zip(radii, fractions, strict=True)
    return make_lathe([(r * radius, bottom + f * (top - bottom)) for r, f in points], smooth=True)


def build_baluster(radius: float, bottom: float, top: float) -> Shape:
    radii, fractions = (
        (1.3, 0.7, 1.4, 1.1, 0.65, 1.1, 0.7, 1),
        (0, 0.1, 0.28, 0.45, 0.7, 0.8, 0.9, 1),
    )
    return build_turning(radii, fractions, radius, bottom, top)


def build_foot(radius: float, height: float, stem_radius: float) -> Shape:
    """A disc on the ground that flares up to `stem_radius`."""
    middle = 0.7 * stem_radius + 0.3 * radius
    return make_lathe(
        [(radius, 0), (radius, 0.3 * height), (middle, 0.6 * height), (stem_radius, height)]
    )


def build_flame(height: float, base: Vector, width: float = 0.28) -> Shape:
    """A teardrop that is embedded below `base`. Its radius is `width` times `height`."""
    radii, fractions = (0.35, 0.95, 0.85, 0.4, 0.04), (-0.15, 0.15, 0.4, 0.7, 1)
    return build_turning(radii, fractions, width * height, 0, height).move(*base)


def build_pillow(width: float, depth: float, thickness: float) -> Shape:
    """Lies flat, centred on the origin, and thins towards its four seams."""
    bulges = zip((-1, -0.75, 0, 0.75, 1), (0.08, 0.7, 1, 0.7, 0.08), strict=True)
    stations = [(x * width / 2, depth / 2 * (1 - 0.08 * b), b * thickness / 2) for x, b in bulges]
    points = make_loft(stations, axis="x", smooth=True, section="rounded").points
    points[..., 1] *= 1 - 0.8 * (2 * points[..., 2] / depth) ** 4
    return Shape(points)


def compute_centres(low: float, high: float, count: int) -> list[float]:
    """The midpoints of `count` equal intervals from `low` to `high`."""
    return [low + (index + 0.5) * (high - low) / count for index in range(count)]


def add_drawers(
    prop: Prop, count: int, width: float, span: Vector, x: float, z: float, finishes: list[Finish]
) -> None:
    """Stack drawers on the plane `z`, over the heights in `span`. `finishes`: fronts, handles."""
    height = (span[1] - span[0]) / count
    for y in compute_centres(span[0], span[1], count):
        prop.add_part(
            "drawer", build_panel(width, height - 0.025, (x, y, z), 0.02), finishes[0], "plain"
        )
        handle = make_box((0.3 * width, 0.025, 0.06), (x, y, z + 0.025), axis="x")
        prop.add_part("handle", handle, finishes[1])


def add_doors(
    prop: Prop, count: int, width: float, span: Vector, z: float, finishes: list[Finish]
) -> None:
    """Centre a row of doors on the plane `z`, as `add_drawers` does."""
    height, y = span[1] - span[0], (span[0] + span[1]) / 2
    for index, x in enumerate(compute_centres(-width / 2, width / 2, count)):
        prop.add_part(
            "door",
            build_panel(width / count - 0.03, height, (x, y, z), 0.022),
            finishes[0],
            "plain",
        )
        offset = (-1) ** index * (width / count / 2 - 0.06)
        handle = make_box((0.028, 0.16 * height, 0.07), (x + offset, y, z + 0.03))
        prop.add_part("handle", handle, finishes[1])


def add_books(prop: Prop, count: int, start: Vector, step: float, size: Vector, first: int) -> None:
    """Stand books along +X from `start`. `size` is (height, depth); `first` indexes the colours."""
    for index in range(count):
        height = size[0] * (1, 0.8, 0.92, 0.72)[(first + index) % 4]
        book = make_box((abs(step) * 0.94, height, size[1]), base=start).move((index + 0.5) * step)
        prop.add_part("book", book, BOOK_COLOURS[(first + index) % len(BOOK_COLOURS)])


def add_dial(prop: Prop, radius: float, centre: Vector, relief: float, rim: Finish) -> None:
    """A clock's "rim", "face", 4 of "marker" and 2 of "hand", which show ten past ten."""
    x, y, z = centre
    prop.add_part("rim", build_disc(1.16 * radius, centre, relief), rim)
    face = prop.choose_material("a face|a dial", "white", "cream")
    prop.add_part("face", build_disc(radius, (x, y, z + relief), relief), face)
    hands, z = prop.choose_material("hands", "black"), z + 2 * relief
    marker = build_panel(0.1 * radius, 0.2 * radius, (x, y + 0.8 * radius, z), relief)
    prop.add_part("marker", marker.repeat_radially(4, "z", centre), "black")
    for length, angle in (0.55, 55), (0.8, -55):
        hand = build_panel(0.1 * radius, length * radius, (x, y + 0.4 * length * radius, z), relief)
        prop.add_part("hand", hand.rotate(z=angle, about=centre), hands)


def add_tripod(prop: Prop, spread: float, height: float, radius: float, finish: Finish) -> None:
    leg = make_rod((0, height, 0), (0, 0, spread), radius, end_scale=0.8)
    prop.add_part("leg", leg.rotate(y=30).repeat_radially(3), finish)


def add_feet(prop: Prop, x: float, z: float, height: float, finish: Finish | str) -> None:
    """Four bun feet under a body whose bottom is at `height`."""
    prop.add_part("foot", make_sphere(0.7 * height, (x, 0.7 * height, z)).mirror_corners(), finish)
