"""One closed surface that fits a tile, and its transformations. Y is up, and +Z is the front."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from gim_core.image import RING_POINTS, ROW_COUNT

type Vector = Sequence[float] | np.ndarray

_REVERSED_RING = -np.arange(RING_POINTS) % RING_POINTS
NOISE_FIELD_COUNT = 12


def _build_noise_fields() -> np.ndarray:
    """(ROW_COUNT, RING_POINTS, fields) waves on a sphere. Few fields keep the shape code short."""
    polar = np.linspace(0, np.pi, ROW_COUNT)[:, None]
    azimuth = np.arange(RING_POINTS) * (2 * np.pi / RING_POINTS)
    radius = np.sin(polar).round(12)
    sphere = np.broadcast_arrays(radius * np.cos(azimuth), np.cos(polar), radius * np.sin(azimuth))
    rng = np.random.default_rng(0)
    waves = rng.normal(size=(3, NOISE_FIELD_COUNT))
    waves *= np.linspace(2.5, 6, NOISE_FIELD_COUNT) / np.linalg.norm(waves, axis=0)
    phases = rng.uniform(0, 2 * np.pi, NOISE_FIELD_COUNT)
    return np.sin(np.stack(sphere, axis=-1) @ waves + phases) * math.sqrt(2 / NOISE_FIELD_COUNT)


_NOISE_FIELDS = _build_noise_fields()


@dataclass(frozen=True, slots=True)
class Shape:
    """`points` is (ROW_COUNT, RING_POINTS, 3) in metres. Every method returns a new shape."""

    points: np.ndarray

    @property
    def low(self) -> np.ndarray:
        """(3,) the bounding box's lowest corner."""
        return self.points.min(axis=(0, 1))

    @property
    def high(self) -> np.ndarray:
        return self.points.max(axis=(0, 1))

    def move(self, x: float = 0, y: float = 0, z: float = 0) -> Shape:
        return Shape(self.points + np.array((x, y, z)))

    def scale(self, x: float = 1, y: float = 1, z: float = 1, about: Vector = (0, 0, 0)) -> Shape:
        """The factors must be positive; see `mirror`."""
        return Shape((self.points - about) * (x, y, z) + about)

    def rotate(self, x: float = 0, y: float = 0, z: float = 0, about: Vector = (0, 0, 0)) -> Shape:
        """Rotate by degrees about X, then Y, then Z, by the right-hand rule, through `about`."""
        matrix = np.eye(3)
        for degrees, first, second in (x, 1, 2), (y, 2, 0), (z, 0, 1):
            if degrees:
                cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
                step = np.eye(3)
                step[first, first] = step[second, second] = cosine
                step[first, second], step[second, first] = sine, -sine
                matrix = matrix @ step
        return Shape((self.points - about) @ matrix + about)

    def mirror(self, axis: str = "x") -> Shape:
        """Reflect in the plane through the origin that is normal to `axis`."""
        points = self.points[:, _REVERSED_RING]
        points[..., "xyz".index(axis)] *= -1
        return Shape(points)

    def mirror_pair(self, axis: str = "x") -> list[Shape]:
        """This shape and its mirror image."""
        return [self, self.mirror(axis)]

    def mirror_corners(self) -> list[Shape]:
        """Four copies, mirrored in X and Z."""
        return [*self.mirror_pair(), *self.mirror("z").mirror_pair()]

    def repeat_radially(
        self, count: int, axis: str = "y", about: Vector = (0, 0, 0)
    ) -> list[Shape]:
        """`count` copies at equal angles about `axis`."""
        return [self.rotate(**{axis: 360 * i / count}, about=about) for i in range(count)]

    def repeat_in_row(self, count: int, x: float = 0, y: float = 0, z: float = 0) -> list[Shape]:
        """`count` copies, each offset from the last by (x, y, z)."""
        return [self.move(x * index, y * index, z * index) for index in range(count)]

    def displace(self, rng: Random, amount: float = 0.1) -> Shape:
        """Add lumps: scale each point from the centre by smooth noise of deviation `amount`."""
        weights = [rng.uniform(-1.7, 1.7) * amount for _ in range(NOISE_FIELD_COUNT)]
        centre = self.points.mean(axis=(0, 1))
        factors = np.maximum(1 + _NOISE_FIELDS @ weights, 0.3)
        return Shape(centre + (self.points - centre) * factors[..., None])

    def flatten_below(self, y: float = 0) -> Shape:
        """Compress what is below the height `y` onto it, which gives a rock a flat bottom."""
        points = self.points.copy()
        points[..., 1] = np.maximum(points[..., 1], y + 0.02 * (points[..., 1] - y))
        return Shape(points)
