"""Group faces into UV islands, and trace the islands' boundaries.

Chart coordinates are (row, column) pairs. A face with positive area in them is seen from outside
when the image is looked at in the usual way, so lettering on a texture stays readable.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gim_core.arrays.grouping import label_components, order_cycles
from gim_core.arrays.jit import compile_kernel
from gim_core.geometry.topology import Topology, compute_signed_areas, get_next_half_edge

# A triangle thinner than this, in normalised units, has no reliable orientation.
SLIVER_HEIGHT = 2e-6


@dataclass(frozen=True, kw_only=True)
class Charts:
    """Connected regions of a mesh, each laid out in its own plane with positive area.

    Attributes:
        chart: (F,) the chart of each face.
        uv: (F, 3, 2) float64 (row, column) of each corner.
        boundary: (B,) boundary half-edges, in traversal order, loop after loop, chart after chart.
        loop_start: (L + 1,) where each loop begins in `boundary`.
        chart_start: (C + 1,) where each chart begins in `boundary`.
    """

    chart: np.ndarray
    uv: np.ndarray
    boundary: np.ndarray
    loop_start: np.ndarray
    chart_start: np.ndarray

    @property
    def count(self) -> int:
        return len(self.chart_start) - 1

    @cached_property
    def boundary_chart(self) -> np.ndarray:
        """(B,) the chart of each boundary half-edge."""
        return self.chart[self.boundary // 3]

    @cached_property
    def boundary_next(self) -> np.ndarray:
        """(B,) the index into `boundary` of the half-edge that comes next in the loop."""
        successor = np.arange(1, len(self.boundary) + 1)
        successor[self.loop_start[1:] - 1] = self.loop_start[:-1]
        return successor

    @cached_property
    def outline(self) -> np.ndarray:
        """(B, 4) row and column of each boundary half-edge's start, then of its end."""
        start = self.uv.reshape(-1, 2).take(self.boundary, axis=0)
        return np.hstack([start, start.take(self.boundary_next, axis=0)])


def find_islands(topology: Topology, uv: np.ndarray, region: np.ndarray) -> Charts:
    """Split at UV seams, at mirror creases and between `region` labels (paper 3.3.2).

    The paper finds creases in a heat map of UV use. A crease is exactly an edge where the sign of
    the UV area changes, so that is tested instead.
    """
    uv_areas = compute_signed_areas(uv)
    joined = np.full(len(topology.twin), -1)
    _join_half_edges(topology.twin, topology.shapes, uv.reshape(-1, 2), uv_areas, region, joined)
    inner = np.flatnonzero(joined > np.arange(len(joined)))
    chart = label_components(len(uv), inner // 3, joined[inner] // 3)

    mirrored = np.bincount(chart, uv_areas) < 0
    uv = uv * np.where(mirrored[:, None], np.tile([1.0, -1.0], 3), 1).take(chart, 0).reshape(
        uv.shape
    )

    unjoined = np.flatnonzero(joined < 0)
    unjoined = unjoined[np.argsort(chart[unjoined // 3], kind="stable")]
    boundary_index, successor = np.empty(len(joined), np.int64), get_next_half_edge(unjoined)
    boundary_index[unjoined] = np.arange(len(unjoined))
    _rotate_to_boundary(joined, successor)
    order, loop_start = order_cycles(boundary_index[successor])
    chart_start = np.searchsorted(chart[unjoined // 3], np.arange(chart.max() + 2))
    return Charts(
        chart=chart, uv=uv, boundary=unjoined[order], loop_start=loop_start, chart_start=chart_start
    )


@compile_kernel
def _join_half_edges(
    twin: np.ndarray,
    shapes: np.ndarray,
    uv: np.ndarray,
    uv_areas: np.ndarray,
    region: np.ndarray,
    joined: np.ndarray,
) -> None:
    for half in range(len(twin)):
        other = twin[half]
        face, other_face = half // 3, other // 3
        if other < half or region[face] != region[other_face]:
            continue
        end, other_end = 3 * face + (half + 1) % 3, 3 * other_face + (other + 1) % 3
        distance = length = 0.0
        for axis in range(2):
            distance += abs(uv[half, axis] - uv[other_end, axis]) + abs(
                uv[end, axis] - uv[other, axis]
            )
            length += abs(uv[half, axis] - uv[end, axis])
        sliver = min(shapes[face, 2], shapes[other_face, 2]) < SLIVER_HEIGHT
        if distance < 1e-3 * length and (uv_areas[face] * uv_areas[other_face] > 0 or sliver):
            joined[half], joined[other] = other, half


@compile_kernel
def _rotate_to_boundary(joined: np.ndarray, half_edges: np.ndarray) -> None:
    """Rotate each half-edge about its start until it lies on the boundary."""
    for index in range(len(half_edges)):
        while joined[half_edges[index]] >= 0:
            twin = joined[half_edges[index]]
            half_edges[index] = twin // 3 * 3 + (twin + 1) % 3
