"""Cross-sections, and the resampling of control points to a tile's rows and columns.

Resampling depends only on the number of control points. A family's shapes are therefore linear in
its parameters, and few principal components describe them.
"""

from functools import cache
from typing import Literal

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from gim_core.image import RING_POINTS

type Section = Literal[
    "round", "square", "rounded", "diamond", "hexagon", "octagon", "fluted", "triangle", "arch"
]


@cache
def build_interpolation(point_count: int, sample_count: int, smooth: bool = False) -> np.ndarray:
    """(samples, points) weights. Straight segments keep every control point as a sample."""
    if not 2 <= point_count <= sample_count:
        raise ValueError(f"expected 2 to {sample_count} control points, got {point_count}")
    identity, knots = np.eye(point_count), np.linspace(0, sample_count - 1, point_count)
    if smooth:
        slopes = np.gradient(identity, knots, axis=0)
        return CubicHermiteSpline(knots, identity, slopes)(np.arange(sample_count))
    return np.stack([np.interp(np.arange(sample_count), knots.round(), x) for x in identity], 1)


def resample_outline(outline: np.ndarray, smooth: bool = False) -> np.ndarray:
    """(N, 2) corners of a closed outline to (RING_POINTS, 2) points, counter-clockwise."""
    closed = np.concatenate([outline, outline[:1]])
    if closed[:-1, 0] @ closed[1:, 1] < closed[:-1, 1] @ closed[1:, 0]:
        closed = closed[::-1]
    return (build_interpolation(len(closed), RING_POINTS + 1, smooth) @ closed)[:-1]


@cache
def build_section(name: Section) -> np.ndarray:
    """(RING_POINTS, 2) points within [-1, 1]², counter-clockwise from the first axis."""
    angles = np.arange(RING_POINTS) * (2 * np.pi / RING_POINTS)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1).round(12)
    square = resample_outline(np.sign(circle[::2]))
    match name:
        case "round":
            return circle
        case "square":
            return square
        case "rounded":
            return np.sign(circle) * np.abs(circle) ** 0.4
        case "diamond":
            return resample_outline(circle[::4])
        case "octagon":
            return np.roll(resample_outline(circle[1::2] / circle[1, 0]), 1, axis=0)
        case "hexagon":
            corners = np.arange(6) * np.pi / 3
            return resample_outline(np.stack([np.cos(corners), np.sin(corners)], axis=1))
        case "fluted":
            return circle * np.tile([1, 0.8], RING_POINTS // 2)[:, None]
        case "triangle":
            corners = np.array([(0.5, 0), (0, 1), (-0.5, 0), (-1, -1), (0, -1), (1, -1)])
            return resample_outline(corners)
        case "arch":
            return np.where(circle[:, 1:] > 0, circle, square)
    raise ValueError(f"expected a section from {Section.__value__.__args__}, got {name!r}")
