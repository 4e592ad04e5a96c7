"""Rotate each chart to a canonical orientation (the paper's future work, appendix B)."""

import numpy as np

from gim_core.arrays.grouping import sum_groups
from gim_core.arrays.jit import compile_kernel
from gim_core.encoding.charts.distortion import transform_charts
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.geometry.topology import Topology

# The direction that should point to the top of the image: up (+Y), or for level charts back (-Z).
UPWARD = np.array([0.01, 1.0, -0.1])
EVEN_ANGLES = 12
EDGE_ANGLES = 24


def orient_charts(topology: Topology, charts: Charts) -> tuple[Charts, np.ndarray]:
    """Fit each chart into its tightest box, upright, with the box's corner at the origin.

    Returns the charts and the (C, 2) height and width of their boxes.
    """
    angles = np.zeros(charts.count)
    _find_tightest_angles(charts.outline, charts.chart_start, angles)

    # Each face's gradient of height, times its area, added up over the chart.
    heights = (topology.points @ UPWARD)[topology.faces]
    rise1, rise2 = heights[:, 1:2] - heights[:, :1], heights[:, 2:] - heights[:, :1]
    across = rise1 * (charts.uv[:, 2] - charts.uv[:, 0]) - rise2 * (
        charts.uv[:, 1] - charts.uv[:, 0]
    )
    across = sum_groups(charts.chart, across, charts.count)
    downward = np.arctan2(across[:, 0], -across[:, 1])
    angles += np.pi / 2 * np.rint((downward - angles) / (np.pi / 2))

    cos, sin = np.cos(angles), np.sin(angles)
    rotations = np.stack([cos, sin, -sin, cos], axis=1).reshape(-1, 2, 2)
    rotated = np.einsum(
        "bij,bj->bi", rotations.take(charts.boundary_chart, axis=0), charts.outline[:, :2]
    )
    low = np.minimum.reduceat(rotated, charts.chart_start[:-1])
    high = np.maximum.reduceat(rotated, charts.chart_start[:-1])
    return transform_charts(charts, rotations, -low), np.maximum(high - low, 1e-9)


@compile_kernel
def _find_tightest_angles(outline: np.ndarray, chart_start: np.ndarray, angles: np.ndarray) -> None:
    """Try the longest boundary edge of each boundary segment, then evenly spread angles."""
    for chart in range(len(angles)):
        first, edges = chart_start[chart], chart_start[chart + 1] - chart_start[chart]
        segment_count = min(edges, EDGE_ANGLES)
        smallest = np.inf
        for trial in range(segment_count + (EVEN_ANGLES if edges > 4 else 0)):
            angle, longest = (trial - segment_count) * np.pi / 2 / EVEN_ANGLES, -1.0
            if trial < segment_count:
                for edge in range(
                    trial * edges // segment_count, (trial + 1) * edges // segment_count
                ):
                    rows = outline[first + edge, 2] - outline[first + edge, 0]
                    columns = outline[first + edge, 3] - outline[first + edge, 1]
                    if rows**2 + columns**2 > longest:
                        angle, longest = np.arctan2(columns, rows), rows**2 + columns**2
            cos, sin = np.cos(angle), np.sin(angle)
            top = left = np.inf
            bottom = right = -np.inf
            for edge in range(first, first + edges):
                row = cos * outline[edge, 0] + sin * outline[edge, 1]
                column = cos * outline[edge, 1] - sin * outline[edge, 0]
                top, bottom = min(top, row), max(bottom, row)
                left, right = min(left, column), max(right, column)
            # The perimeter breaks ties in area, as between a right triangle's legs and base.
            size = (bottom - top) * (right - left) + 1e-3 * (bottom - top + right - left) ** 2
            if size < smallest * (1 - 1e-6):
                angles[chart], smallest = angle, size
