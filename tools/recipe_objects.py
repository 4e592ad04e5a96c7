"""Six small meshes with UV maps of their own, for prove_recipe.py. They need no unwrapping."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gim_core import Mesh

SEGMENT_COUNT, RING_COUNT = 24, 9
RED, GREEN, BLUE = (0.75, 0.03, 0.02), (0.03, 0.35, 0.05), (0.03, 0.12, 0.7)
WHITE, BROWN, YELLOW = (0.85, 0.85, 0.8), (0.25, 0.09, 0.02), (0.9, 0.6, 0.03)
ANGLES = np.linspace(0, 2 * np.pi, SEGMENT_COUNT + 1) % (2 * np.pi)
type Colour = tuple[float, float, float]


class Patch(NamedTuple):
    """One UV island: (rings, segments, 3) points, their (rings, segments, 2) UVs, and a colour."""

    points: np.ndarray
    uv: np.ndarray
    colour_linear: Colour


def build_lathe(
    profile: Sequence[tuple[float, float]] | np.ndarray, colour: Colour, x: float = 0, z: float = 0
) -> Patch:
    """Revolve (radius, height) points. A profile that touches the axis is mapped to a disc."""
    corners = np.asarray(profile, float)
    lengths = np.r_[0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum()]
    arc = np.linspace(0, lengths[-1], RING_COUNT)[:, None]
    radius, height = (np.interp(arc, lengths, column) for column in corners.T)
    sine, cosine = np.sin(ANGLES + np.pi), np.cos(ANGLES + np.pi)
    points = np.dstack(np.broadcast_arrays(x + radius * sine, height, z + radius * cosine))
    if radius.min() > 1e-9:
        around = np.linspace(0, 2 * np.pi * radius.mean(), SEGMENT_COUNT + 1)
        return Patch(points, np.dstack(np.broadcast_arrays(around, arc)), colour)
    from_pole = np.abs(arc - arc[radius.argmin()])
    return Patch(points, np.dstack([from_pole * sine, from_pole * cosine]), colour)


def build_dome(radius: float, base: float, rise: float, colour: Colour) -> Patch:
    """Half an ellipsoid, which hangs down if `rise` is negative."""
    latitude = np.linspace(0, np.pi / 2, RING_COUNT)[:: int(np.sign(rise))]
    return build_lathe(np.c_[radius * np.cos(latitude), base + rise * np.sin(latitude)], colour)


def build_handle(x: float, radius: float, thickness: float, colour: Colour) -> Patch:
    """Half a torus in the XY plane, which bulges towards +X."""
    sweep = np.linspace(-np.pi / 2, np.pi / 2, RING_COUNT)[:, None]
    distance = radius + thickness * np.sin(ANGLES)
    coordinates = x + distance * np.cos(sweep), distance * np.sin(sweep), thickness * np.cos(ANGLES)
    uv = np.linspace(0, 2 * np.pi * thickness, SEGMENT_COUNT + 1), radius * sweep
    return Patch(*(np.dstack(np.broadcast_arrays(*each)) for each in (coordinates, uv)), colour)


def join_patches(*patches: Patch) -> Mesh:
    indices = np.arange(len(patches) * RING_COUNT * (SEGMENT_COUNT + 1), dtype=np.int32)
    grid = indices.reshape(len(patches), RING_COUNT, -1)
    a, b, c, d = grid[:, :-1, :-1], grid[:, :-1, 1:], grid[:, 1:, 1:], grid[:, 1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    uv = np.array([np.add(patch.uv, (4 * index, 0)) for index, patch in enumerate(patches)])
    colours = np.array([(*patch.colour_linear, 1) for patch in patches], np.float32)
    return Mesh(
        np.array([patch.points for patch in patches]).reshape(-1, 3).round(9),
        faces,
        ((uv - uv.min()) / np.ptp(uv)).reshape(-1, 2).astype(np.float32),
        np.full((1, 1, 4), 255, np.uint8),
        colours_linear=colours.repeat(grid[0].size, axis=0),
    )


def build_objects() -> dict[str, Mesh]:
    """Each mesh, by its caption."""
    leg_positions = 0.55 * np.exp(2j * np.pi * (np.arange(3) / 3 + 0.1))
    return {
        "a red mushroom": join_patches(
            build_dome(1, 0.2, 0.7, RED),
            build_lathe([(0, 0.2), (1, 0.2)], YELLOW),
            build_lathe([(0.38, -0.9), (0.26, 0.2)], WHITE),
        ),
        "a green bottle": join_patches(
            build_lathe([(0.45, -1), (0.45, 0.1), (0.2, 0.45)], GREEN),
            build_lathe([(0.2, 0.45), (0.2, 1)], YELLOW),
            build_lathe([(0.2, 1), (0, 1)], YELLOW),
        ),
        "a blue mug": join_patches(
            build_lathe([(0.65, -0.75), (0.65, 0.75)], BLUE),
            build_lathe([(0, -0.75), (0.65, -0.75)], BLUE),
            build_handle(0.62, 0.48, 0.13, WHITE),
        ),
        "a stool with three legs": join_patches(
            build_dome(0.9, 0.5, 0.25, RED),
            *(
                build_lathe([(0.14, -0.9), (0.14, 0.55)], BROWN, position.real, position.imag)
                for position in leg_positions
            ),
        ),
        "a fir tree": join_patches(
            build_lathe([(0.5, 0.2), (0, 1)], GREEN),
            build_lathe([(0.8, -0.5), (0.28, 0.25)], GREEN),
            build_lathe([(0.2, -1), (0.2, -0.3)], BROWN),
        ),
        "a snowman in a blue hat": join_patches(
            build_dome(0.6, -0.45, -0.55, WHITE),
            build_dome(0.6, -0.45, 0.55, WHITE),
            build_lathe([(0.2, 0.05), (0.36, 0.18), (0.38, 0.35), (0.3, 0.5)], WHITE),
            build_lathe([(0.45, 0.48), (0, 1.1)], BLUE),
        ),
    }
