"""The shapes that every prop is made of. Lengths are in metres, and angles in degrees.

Each is a section swept along 15 rings and closed by two poles. A texture's grain, planks and
stripes follow the direction of the sweep, which is `axis` where a function has one.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gim_core.image import ROW_COUNT
from gimdiff_train.procedural.sections import (
    Section,
    build_interpolation,
    build_section,
    resample_outline,
)
from gimdiff_train.procedural.shape import Shape, Vector

RING_COUNT = ROW_COUNT - 2
# A ring of radius zero would weld into a point, and pinch the surface.
MIN_RADIUS = 1e-4
# For each axis: the section's first direction, the sweep's, and the section's second direction.
_FRAMES = {
    "x": np.array([(0, 0, 1), (1, 0, 0), (0, 1, 0)], float),
    "y": np.eye(3),
    "z": np.array([(-1, 0, 0), (0, 0, 1), (0, 1, 0)], float),
}
ORIGIN = (0.0, 0.0, 0.0)


def make_lathe(
    profile: Sequence[tuple[float, float]],
    base: Vector = ORIGIN,
    *,
    axis: str = "y",
    smooth: bool = False,
    section: Section = "round",
) -> Shape:
    """Revolve 2 to 15 (radius, height) points about `axis` through `base`.

    Flat caps join the first and last points to the axis. For a hollow vessel, go up the outside
    and come down the inside. `smooth` draws a spline through the points in place of segments.
    """
    rings = build_interpolation(len(profile), RING_COUNT, smooth) @ np.array(profile, float)
    if np.diff(rings[:, 1]) @ (rings[1:, 0] ** 2 + rings[:-1, 0] ** 2) < 0:
        rings = rings[::-1]
    radii = np.maximum(rings[:, :1], MIN_RADIUS)
    return _sweep_straight(build_section(section), radii, rings[:, 1], base, axis)


def make_loft(
    stations: Sequence[Sequence[float]],
    base: Vector = ORIGIN,
    *,
    axis: str = "y",
    smooth: bool = False,
    section: Section = "round",
) -> Shape:
    """Skin 2 to 15 sections along `axis`: a blade, a leaf, a hull, a car's body, a roof.

    A station is (position, half width, half height[, height offset]), by increasing position.
    The width is along X and the height along Y, but Z replaces whichever of them is `axis`.
    """
    controls = np.array([(*station, 0)[:4] for station in stations], float)
    rings = build_interpolation(len(controls), RING_COUNT, smooth) @ controls
    if rings[0, 0] > rings[-1, 0]:
        rings = rings[::-1]
    radii = np.maximum(rings[:, 1:3], MIN_RADIUS)
    return _sweep_straight(build_section(section), radii, rings[:, 0], base, axis, rings[:, 3:])


def make_box(
    size: Vector,
    centre: Vector = ORIGIN,
    *,
    base: Vector | None = None,
    axis: str = "y",
    taper: float = 1.0,
    bevel: bool = False,
) -> Shape:
    """An (x, y, z) `size` box at `centre`, or with the middle of its bottom face at `base`.

    `taper` scales the end at +`axis`. `bevel` rounds every edge, as on a cushion.
    """
    if base is not None:
        centre = (base[0], base[1] + size[1] / 2, base[2])
    unit = _build_unit_box(axis, bevel)
    if taper != 1:
        along = _FRAMES[axis][1]
        unit = unit * (1 + (taper - 1) * (unit @ along + 0.5)[..., None] * (1 - along))
    return Shape(unit * size + centre)


def make_cylinder(
    radius: float,
    length: float,
    base: Vector = ORIGIN,
    *,
    axis: str = "y",
    end_radius: float | None = None,
    section: Section = "round",
) -> Shape:
    """From `base` along +`axis`. An `end_radius` of 0 makes a cone."""
    end_radius = radius if end_radius is None else end_radius
    return make_lathe([(radius, 0), (end_radius, length)], base, axis=axis, section=section)


def make_sphere(
    radius: float | Vector, centre: Vector = ORIGIN, *, axis: str = "y", section: Section = "round"
) -> Shape:
    """Three radii make an ellipsoid. Its poles are on `axis`."""
    return Shape(_build_unit_sphere(axis, section) * radius + centre)


def make_dome(radius: float, height: float, base: Vector = ORIGIN, *, axis: str = "y") -> Shape:
    """Half an ellipsoid with its flat face at `base`. A negative `height` faces the other way."""
    angles = np.linspace(0, np.pi / 2 - 0.05, RING_COUNT)
    profile = list(zip(radius * np.cos(angles), height * np.sin(angles), strict=True))
    return make_lathe(profile, base, axis=axis)


def make_rod(
    start: Vector,
    end: Vector,
    radius: float | tuple[float, float],
    *,
    end_scale: float = 1.0,
    section: Section = "round",
) -> Shape:
    """A straight bar between two points: a strut, a splayed leg, or, as "square", a beam.

    A pair of radii is (sideways, the other way); sideways is the level direction across the bar,
    or X if it is upright. `end_scale` multiplies them at `end`.
    """
    direction = np.subtract(end, start, dtype=float)
    x, y, z = direction
    level = (x * x + z * z) ** 0.5
    sideways = (1.0, 0.0, 0.0) if level < 0.35 * abs(y) else (z / level, 0.0, -x / level)
    fractions = build_interpolation(2, RING_COUNT)[:, 1:]
    radii = (1 + (end_scale - 1) * fractions) * radius
    return _sweep_path(start + fractions * direction, direction[None], sideways, radii, section)


def make_tube(
    path: Sequence[Vector] | np.ndarray,
    radius: float | Sequence[float],
    *,
    normal: str | Vector = "z",
    flatten: float = 1.0,
    smooth: bool = True,
    section: Section = "round",
) -> Shape:
    """Sweep along 2 to 15 points: a handle, a spout, a horn, a branch, a frond.

    Args:
        radius: One, or several that are spread evenly along the path.
        normal: That of the plane in which the path mostly lies. The path must not run along it.
        flatten: Multiplies the radius along `normal`; above 1, the tube becomes a strap.
    """
    points = build_interpolation(len(path), RING_COUNT, smooth) @ np.array(path, float)
    radii = np.array([radius, radius] if isinstance(radius, int | float) else radius, float)
    radii = (build_interpolation(len(radii), RING_COUNT, smooth) @ radii)[:, None] * (flatten, 1)
    steps = _normalise_vectors(points[1:] - points[:-1])
    tangents = np.concatenate([steps[:1], steps[1:] + steps[:-1], steps[-1:]])
    sideways = _FRAMES[normal][1] if isinstance(normal, str) else normal
    return _sweep_path(points, tangents, sideways, radii, section)


def make_arc(
    radius: float,
    thickness: float | Sequence[float],
    centre: Vector = ORIGIN,
    *,
    start: float = 0,
    end: float = 362,
    normal: str = "z",
    flatten: float = 1.0,
    section: Section = "round",
) -> Shape:
    """A `make_tube` of radius `thickness` along a circle; by default, a whole ring.

    Angles run from +X to +Y for the normal "z", from +Z to +Y for "x", and from +X to +Z for "y".
    """
    angles = np.radians(np.linspace(start, end, RING_COUNT))[:, None]
    first, second = np.eye(3)[{"x": [2, 1], "y": [0, 2], "z": [0, 1]}[normal]]
    path = centre + radius * (np.cos(angles) * first + np.sin(angles) * second)
    return make_tube(path, thickness, normal=normal, flatten=flatten, smooth=False, section=section)


def make_extrusion(
    outline: Sequence[tuple[float, float]],
    depth: float,
    centre: Vector = ORIGIN,
    *,
    axis: str = "z",
    smooth: bool = False,
    bevel: float = 0.0,
) -> Shape:
    """A prism of 3 to 16 corners, `depth` long and centred on `centre` along `axis`.

    The corners are (x, y) for the axis "z", (z, y) for "x" and (x, z) for "y", from `centre`.
    The whole outline must be visible from its mean point, as the caps are fans from there.
    `bevel` is the fraction by which the two faces are smaller than the middle.
    """
    corners = np.array(outline, float) * ((-1, 1) if axis == "z" else (1, 1))
    section = resample_outline(corners, smooth)
    middle, along = section.mean(axis=0), np.linspace(-1, 1, RING_COUNT)
    radii = 1 - bevel * along[:, None] ** 2
    base = centre + middle @ _FRAMES[axis][::2]
    return _sweep_straight(section - middle, radii, along * abs(depth) / 2, base, axis)


@cache
def _build_unit_box(axis: str, bevel: bool) -> np.ndarray:
    if not bevel:
        return make_lathe([(0.5, -0.5), (0.5, 0.5)], axis=axis, section="square").points
    lower = [(0.38, -0.5), (0.45, -0.47), (0.49, -0.41), (0.5, -0.33)]
    profile = lower + [(radius, -height) for radius, height in reversed(lower)]
    return make_lathe(profile, axis=axis, section="rounded").points


@cache
def _build_unit_sphere(axis: str, section: Section) -> np.ndarray:
    polar = np.linspace(0, np.pi, ROW_COUNT)[1:-1]
    rings = _sweep_straight(
        build_section(section), np.sin(polar)[:, None], -np.cos(polar), ORIGIN, axis
    )
    rings.points[0], rings.points[-1] = -_FRAMES[axis][1], _FRAMES[axis][1]
    return rings.points


def _sweep_straight(
    section: np.ndarray,
    radii: np.ndarray,
    positions: np.ndarray,
    base: Vector,
    axis: str,
    height_offsets: np.ndarray | float = 0.0,
) -> Shape:
    frame = _FRAMES[axis]
    centres = positions[:, None] * frame[1] + height_offsets * frame[2] + base
    return _close_rings((section * radii[:, None]) @ frame[::2] + centres[:, None], centres)


def _sweep_path(
    centres: np.ndarray, tangents: np.ndarray, sideways: Vector, radii: np.ndarray, section: Section
) -> Shape:
    tangents = _normalise_vectors(tangents)
    first = _normalise_vectors(sideways - tangents * (tangents @ sideways)[:, None])
    second = first[:, [1, 2, 0]] * tangents[:, [2, 0, 1]]
    second -= first[:, [2, 0, 1]] * tangents[:, [1, 2, 0]]
    offsets = build_section(section) * np.maximum(radii, MIN_RADIUS)[:, None]
    return _close_rings(offsets @ np.stack([first, second], axis=1) + centres[:, None], centres)


def _close_rings(rings: np.ndarray, centres: np.ndarray) -> Shape:
    points = np.empty((ROW_COUNT, *rings.shape[1:]))
    points[0], points[1:-1], points[-1] = centres[0], rings, centres[-1]
    return Shape(points)


def _normalise_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
