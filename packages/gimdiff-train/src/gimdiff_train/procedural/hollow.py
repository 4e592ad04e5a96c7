"""An open vessel of revolution, and the parts that fit its wall."""

from collections.abc import Sequence

import numpy as np

from gimdiff_train.procedural.primitives import make_arc, make_lathe, make_tube
from gimdiff_train.procedural.sections import Section, build_interpolation
from gimdiff_train.procedural.shape import Shape

OUTER_RING_COUNT = 10


class Vessel:
    """`radii` are the outside's, at equal steps from y = `bottom` up to `bottom` + `height`."""

    def __init__(
        self, radii: Sequence[float], height: float, wall: float = 0.045, bottom: float = 0
    ) -> None:
        self.radii = build_interpolation(len(radii), OUTER_RING_COUNT, True) @ np.array(radii)
        self.heights = np.linspace(bottom, bottom + height, OUTER_RING_COUNT)
        self.height, self.wall, self.bottom, self.top = height, wall, bottom, bottom + height
        self.mouth = float(radii[-1])

    def get_point(self, fraction: float, offset: float = 0) -> tuple[float, float]:
        """(radius + `offset`, y) of the outside at `fraction` of the height."""
        y = self.bottom + fraction * self.height
        return float(np.interp(y, self.heights, self.radii)) + offset, y

    def build_body(self, section: Section = "round", necked: bool = False) -> Shape:
        """A `necked` body is hollow only in its upper half, where the wall curves most."""
        rings = [9, 8, 7, 6, 5] if necked else [9, 7, 5, 3, 1]
        inner = np.stack([self.radii[rings] - self.wall, self.heights[rings]], axis=1)
        inner[-1, 1] = max(inner[-1, 1], self.bottom + self.wall)
        outer = np.stack([self.radii, self.heights], axis=1)
        return make_lathe(np.concatenate([outer, inner]).tolist(), section=section)

    def build_band(self, low: float, high: float, relief: float = 0.02) -> Shape:
        """A solid disc between two fractions of the height, for a vessel with a hidden inside."""
        fractions = np.linspace(low, high, 4).tolist()
        return make_lathe([self.get_point(fraction, relief) for fraction in fractions])

    def build_hoop(self, fraction: float, half_height: float = 0.04) -> Shape:
        """A strap round the outside, which leaves the inside clear."""
        radius, y = self.get_point(fraction, 0.008)
        thickness = 0.02 + 0.012 * radius
        flatten = half_height / thickness
        return make_arc(
            radius, thickness, (0, y, 0), normal="y", flatten=flatten, section="rounded"
        )

    def build_rim(self, thickness: float = 0.04) -> Shape:
        return make_arc(self.mouth - 0.3 * self.wall, thickness, (0, self.top, 0), normal="y")

    def build_liquid(self, level: float = 0.86) -> Shape:
        inset = -0.65 * self.wall
        return make_lathe([self.get_point(level - 0.12, 1.3 * inset), self.get_point(level, inset)])

    def build_handle(self, low: float, high: float, reach: float, radius: float) -> Shape:
        """A loop on +X between two fractions of the height, `reach` beyond its outer end."""
        (x0, y0), (x1, y1) = (self.get_point(each, -0.55 * self.wall) for each in (low, high))
        x, span = max(x0, x1) + reach, y1 - y0
        path = [(x0, y0), (x - 0.4 * reach, y0 + 0.14 * span), (x, y0 + 0.6 * span)]
        path += [(x - 0.35 * reach, y1 + 0.03 * span), (x1, y1)]
        return make_tube([(*point, 0) for point in path], radius, flatten=1.25)

    def build_lid(self, rise: float) -> Shape:
        radius, y = self.mouth + 0.02, self.top
        profile = [(radius, y - 0.02), (radius, y + 0.03), (0.75 * radius, y + 0.03 + 0.6 * rise)]
        return make_lathe(
            [*profile, (0.4 * radius, y + 0.03 + 0.92 * rise), (0.04, y + 0.03 + rise)]
        )

    def build_bail(self, thickness: float, rise: float = 1.0) -> Shape:
        """A carrying handle over the mouth. `rise` is its height as a fraction of its radius."""
        radius, y = self.get_point(0.92)
        return (
            make_arc(radius + 0.3 * thickness, thickness, start=-4, end=184).scale(y=rise).move(y=y)
        )
