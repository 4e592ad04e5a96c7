"""Shapes and finishes that the families of food, plants and terrain share."""

from dataclasses import replace

import numpy as np

from gim_core.image import RING_POINTS
from gimdiff_train.procedural.colours import COLOURS
from gimdiff_train.procedural.materials import DECORATIONS
from gimdiff_train.procedural.primitives import (
    RING_COUNT,
    make_extrusion,
    make_lathe,
    make_loft,
    make_sphere,
    make_tube,
)
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.sections import build_interpolation
from gimdiff_train.procedural.shape import Shape, Vector

GOLDEN_ANGLE = 137.5
# Half widths from the base to the tip, as fractions of the largest.
LEAF_OUTLINES = {
    "oval": (0.15, 0.75, 1.0, 0.75, 0.06),
    "blade": (0.7, 1.0, 0.85, 0.5, 0.06),
    "petal": (0.25, 0.55, 0.9, 1.0, 0.3),
    "stalked": (0.08, 0.08, 0.08, 0.85, 1.0, 0.7, 0.05),
    "serrated": (0.12, 0.12, 0.9, 0.4, 1.0, 0.4, 0.95, 0.35, 0.8, 0.3, 0.6, 0.22, 0.4, 0.15, 0.03),
}
_STONE_CORNERS, _STONE_RINGS = 6, 4
# (fields, rings, corners, 3) offsets. Few fields keep the shape code short.
_STONE_FIELDS = np.random.default_rng(3).uniform(-1, 1, (3, _STONE_RINGS, _STONE_CORNERS, 3))


def apply_pattern(finish: Finish, pattern: str, accent: str = "") -> Finish:
    """Set `pattern` in the colour `accent`, unless the captions name a decoration already."""
    material = finish.material
    if finish.required and material.pattern in DECORATIONS:
        return finish
    red, green, blue = (0.7 * channel for channel in material.colour)
    colour = COLOURS[accent] if accent else (red, green, blue)
    return replace(finish, material=replace(material, pattern=pattern, accent=colour))


def build_leaf(
    length: float,
    half_width: float,
    pitch: float = 0,
    droop: float = 0.2,
    outline: str = "oval",
    thickness: float = 0.025,
) -> Shape:
    """From the origin along +X, raised by `pitch`. `droop` and `thickness` multiply `length`."""
    widths = np.array(LEAF_OUTLINES[outline])
    along = np.linspace(0, length, len(widths))
    heights = thickness * length * np.linspace(1, 0.6, len(widths))
    half_widths = np.maximum(half_width * widths, 0.6 * heights)
    stations = np.stack([along, half_widths, heights, -droop * along**2 / length], axis=1)
    return make_loft(stations.tolist(), axis="x", smooth=len(widths) < RING_COUNT).rotate(z=pitch)


def arrange_radially(shape: Shape, count: int, base: Vector, phase: float = 0) -> list[Shape]:
    """`count` copies about Y, from the angle `phase`, moved to `base`."""
    return [shape.rotate(y=phase + 360 * index / count).move(*base) for index in range(count)]


def build_clump(prop: Prop, radius: float | Vector, centre: Vector, noise: float = 0.055) -> Shape:
    """An irregular ellipsoid: a mass of foliage, a heap, a scoop."""
    return make_sphere(radius, centre).displace(prop.rng, noise)


def build_stone(
    prop: Prop, size: Vector, base: Vector = (0, 0, 0), top: float = 0.45, noise: float = 0.14
) -> Shape:
    """A faceted stone on `base`. `size` is (X radius, height, Z radius); `top` scales its top."""
    angles = np.arange(_STONE_CORNERS) * (2 * np.pi / _STONE_CORNERS)
    radii = np.array([0.82, 1, 0.58 + 0.5 * top, top])[:, None]
    heights = np.array([0, 0.3, 0.72, 1])[:, None]
    grid = np.broadcast_arrays(radii * np.cos(angles), heights, radii * np.sin(angles))
    weights = np.array([1, prop.sample_uniform(-0.7, 0.7), prop.sample_uniform(-0.7, 0.7)]) * noise
    offsets = (_STONE_FIELDS.T @ weights).T
    offsets[..., 1] *= np.array([0, 0.8, 0.8, 0.35])[:, None]
    offsets[-1, :, ::2] *= 1.5 * top
    corners = np.stack(grid, axis=-1) + offsets
    closed = np.concatenate([corners, corners[:, :1]], axis=1)
    columns = build_interpolation(_STONE_CORNERS + 1, RING_POINTS + 1)[:-1] @ closed
    rings = np.tensordot(build_interpolation(_STONE_RINGS, RING_COUNT), columns, 1)
    poles = np.broadcast_to(rings[[0, -1]].mean(axis=1, keepdims=True), (2, RING_POINTS, 3))
    return Shape(np.concatenate([poles[:1], rings, poles[1:]]) * size + base)


def build_disc(radius: float, height: float, y: float = 0) -> Shape:
    """A cylinder with rounded edges."""
    edge = min(0.35 * height, 0.05)
    return make_lathe(
        [
            (radius - edge, y),
            (radius, y + edge),
            (radius, y + height - edge),
            (radius - edge, y + height),
        ]
    )


def build_wedge(
    radius: float, height: float, y: float = 0, angle: float = 25, inset: float = 0
) -> Shape:
    """A sector that points to -X from its arc at x = `radius` / 2. `angle` is half its opening."""
    angles = np.radians(np.linspace(-angle, angle, 7))
    outline = [
        (0.0, 0.0),
        *zip(
            (radius - 3 * inset) * np.cos(angles),
            (radius - 3 * inset) * np.sin(angles),
            strict=True,
        ),
    ]
    return make_extrusion(outline, height, (2.2 * inset - radius / 2, y + height / 2, 0), axis="y")


def add_rosette(prop: Prop, name: str, finish: Finish, leaves: list[tuple[int, Shape]]) -> None:
    """Add each (count, leaf) as a ring about the origin, offset from the previous ring."""
    for index, (count, leaf) in enumerate(leaves):
        prop.add_part(name, arrange_radially(leaf, count, (0, 0.01, 0), 33 * index), finish)


def build_flame(radius: float, height: float) -> Shape:
    path = np.array([(0, 0, 0), (0.02, 0.3, 0), (-0.04, 0.62, 0), (0.05, 1, 0)]) * height
    return make_tube(path, [0.55 * radius, radius, 0.75 * radius, 0.35 * radius, 0.03 * radius])
