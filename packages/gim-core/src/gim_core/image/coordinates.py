"""The two coordinate systems of a geometry image (paper 3.3.2), both scaled into [-1, 1]."""

from typing import Literal

import numpy as np

Coordinates = Literal["cartesian", "cylindrical"]

# The furthest that a point of the cube [-1, 1]³ lies from the Y axis.
MAX_RADIUS = 2**0.5


def to_cylindrical(points: np.ndarray) -> np.ndarray:
    """(..., 3) x, y, z to radius, azimuth and height. The azimuth is 0 at +Z and ±1 at -Z."""
    x, y, z = np.moveaxis(points, -1, 0)
    return np.stack([np.hypot(x, z) * (2 / MAX_RADIUS) - 1, np.arctan2(x, z) / np.pi, y], axis=-1)


def to_cartesian(values: np.ndarray) -> np.ndarray:
    """The inverse of `to_cylindrical`. Azimuths 1 and -1 give an identical point."""
    radius, azimuth, y = np.moveaxis(values, -1, 0)
    radius, azimuth = (radius + 1) * (MAX_RADIUS / 2), np.where(azimuth == -1, 1, azimuth) * np.pi
    return np.stack([radius * np.sin(azimuth), y, radius * np.cos(azimuth)], axis=-1) + 0
