"""Rescale charts to equal area, and tell which ones cannot be sampled faithfully."""

from dataclasses import replace

import numpy as np

from gim_core.arrays.grouping import expand_ranges
from gim_core.arrays.jit import compile_kernel
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.geometry.topology import Topology, compute_signed_areas

# A face is badly stretched if samples on it lie this many times further apart than the average.
MAX_SPACING = 4.0
MAX_STRETCHED_FRACTION = 0.05
# Scanlines for one chart, and for all together.
MIN_SCANLINES, MAX_SCANLINES, ALL_SCANLINES = 4, 96, 48_000


def transform_charts(charts: Charts, matrices: np.ndarray, offsets: np.ndarray) -> Charts:
    """Apply a (C, 2, 2) matrix and then a (C, 2) offset to each chart."""
    uv = np.empty_like(charts.uv)
    _transform_corners(charts.uv, charts.chart, np.ascontiguousarray(matrices), offsets, uv)
    return replace(charts, uv=uv)


def equalise_charts(topology: Topology, charts: Charts) -> Charts:
    """Give each chart its surface's area (paper 3.3.2), and undo any stretch common to its faces.

    A plank mapped onto a square texture thus recovers its proportions. The matrix is the square
    root of the chart's mean metric tensor, scaled for area.
    """
    weights, metric = _compute_weighted_metric(topology, charts)
    e, f, g = (np.bincount(charts.chart, weights * entry, charts.count) for entry in metric)
    root = np.sqrt(np.maximum(e * g - f * f, 0))
    matrices = np.stack([e + root, f, f, g + root], axis=1).reshape(-1, 2, 2)
    uv_areas = np.bincount(charts.chart, compute_signed_areas(charts.uv), charts.count)
    with np.errstate(divide="ignore", invalid="ignore"):
        mapped_areas = uv_areas * root * (e + g + 2 * root)
        scales = np.sqrt(np.bincount(charts.chart, topology.areas) / mapped_areas)
        matrices *= scales[:, None, None]
    matrices[~(np.isfinite(scales) & (scales > 0))] = np.eye(2)
    return transform_charts(charts, matrices, np.zeros((charts.count, 2)))


def mark_stretched_charts(topology: Topology, charts: Charts) -> np.ndarray:
    """(C,) whether each equalised chart is collapsed, or too uneven to sample."""
    _, (e, f, g) = _compute_weighted_metric(topology, charts)
    largest_eigenvalue = (e + g) / 2 + np.sqrt(((e - g) / 2) ** 2 + f * f)
    stretched = (largest_eigenvalue > MAX_SPACING**2) | (largest_eigenvalue == 0)
    areas = np.bincount(charts.chart, topology.areas)
    stretched_areas = np.bincount(charts.chart, topology.areas * stretched)
    return (
        (stretched_areas > MAX_STRETCHED_FRACTION * areas)
        | (np.bincount(charts.chart, compute_signed_areas(charts.uv)) <= 0)
        | (np.diff(charts.chart_start) == 0)
    )


def find_overlaps(charts: Charts) -> tuple[np.ndarray, np.ndarray]:
    """The (C,) fraction of each chart that is covered twice, and the faces next to the overlaps.

    All faces of a chart have one orientation, so its boundary winds round a point once for every
    face that covers the point. That is counted along scanlines.
    """
    row0, column0, row1, column1 = charts.outline.T
    chart = charts.boundary_chart
    low, high = np.full(charts.count, np.inf), np.full(charts.count, -np.inf)
    np.minimum.at(low, chart, row0)
    np.maximum.at(high, chart, row0)
    # A triangle or a quad of two faces cannot overlap, and they are most charts of many meshes.
    may_overlap = np.diff(charts.chart_start) > 4
    count = np.clip(ALL_SCANLINES // max(int(may_overlap.sum()), 1), MIN_SCANLINES, MAX_SCANLINES)
    lines = may_overlap * count / np.maximum(high - low, 1e-12)
    line0, line1 = ((row - low[chart]) * lines[chart] - 0.4871 for row in (row0, row1))
    first = np.ceil(np.minimum(line0, line1)).astype(np.int64)
    counts = np.ceil(np.maximum(line0, line1)).astype(np.int64) - first
    edge, line = expand_ranges(counts)
    line += first[edge]
    along = (line - line0[edge]) / (line1 - line0)[edge]
    column = column0[edge] + along * (column1 - column0)[edge]
    order = np.lexsort((column, chart[edge] * count + line))
    edge, column = edge[order], column[order]
    layers = np.abs(np.cumsum(np.sign(line1 - line0)[edge]))[:-1]
    chart_index, widths = chart[edge[:-1]], np.diff(column)
    covered = np.bincount(chart_index, widths * (layers > 0), charts.count)
    fractions = widths / np.maximum(covered, 1e-30)[chart_index]
    overlapping = np.flatnonzero((layers > 1) & (fractions > 1e-7))
    faces = charts.boundary[edge[np.concatenate([overlapping, overlapping + 1])]] // 3
    return np.bincount(chart_index[overlapping], fractions[overlapping], charts.count), faces


def _compute_weighted_metric(topology: Topology, charts: Charts) -> tuple[np.ndarray, np.ndarray]:
    """Each face's UV area (F,), and E, F, G of its first fundamental form (3, F)."""
    uv_areas = compute_signed_areas(charts.uv)
    metric = np.zeros((3, len(uv_areas)))
    _fill_metric(topology.shapes, charts.uv, uv_areas, metric)
    return np.maximum(uv_areas, 0), metric


@compile_kernel
def _fill_metric(
    shapes: np.ndarray, uv: np.ndarray, uv_areas: np.ndarray, metric: np.ndarray
) -> None:
    for face in range(len(uv)):
        row1, column1 = uv[face, 1, 0] - uv[face, 0, 0], uv[face, 1, 1] - uv[face, 0, 1]
        row2, column2 = uv[face, 2, 0] - uv[face, 0, 0], uv[face, 2, 1] - uv[face, 0, 1]
        det = 2 * uv_areas[face]
        if det > 1e-9 * (row1**2 + column1**2 + row2**2 + column2**2):
            a, b, c = shapes[face, 0], shapes[face, 1], shapes[face, 2]
            x_row, y_row = (a * column2 - b * column1) / det, -c * column1 / det
            x_column, y_column = (b * row1 - a * row2) / det, c * row1 / det
            metric[0, face] = x_row**2 + y_row**2
            metric[1, face] = x_row * x_column + y_row * y_column
            metric[2, face] = x_column**2 + y_column**2


@compile_kernel
def _transform_corners(
    uv: np.ndarray, chart: np.ndarray, matrices: np.ndarray, offsets: np.ndarray, out: np.ndarray
) -> None:
    for face in range(len(uv)):
        chart_index = chart[face]
        for corner in range(3):
            for axis in range(2):
                out[face, corner, axis] = (
                    matrices[chart_index, axis, 0] * uv[face, corner, 0]
                    + matrices[chart_index, axis, 1] * uv[face, corner, 1]
                    + offsets[chart_index, axis]
                )
