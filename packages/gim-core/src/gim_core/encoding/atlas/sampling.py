"""Find the surface point under every texel of an atlas."""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.dilation import find_boundary_texels
from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_kernel, compile_lean_kernel
from gim_core.encoding.atlas.packing import Atlas
from gim_core.geometry.topology import Topology
from gim_core.texture.interpolation import SurfaceSamples

# Maximum distances from a boundary texel to the chart's boundary, and to a corner that it samples.
BOUNDARY_RADIUS_TEXELS = 2.3
CORNER_RADIUS_TEXELS = 1.6
MIN_CORNER_SHARPNESS = 0.05


@dataclass(frozen=True, kw_only=True)
class BoundaryProjections:
    """The nearest boundary point to each texel that is on a chart's contour or off its faces.

    Attributes:
        edge: (R, R) int32 index into `Charts.boundary`, or -1.
        along: (R, R) float32 from 0 at that half-edge's start to 1 at its end.
    """

    edge: np.ndarray
    along: np.ndarray


def sample_atlas(
    atlas: Atlas, projections: BoundaryProjections, sharpness: np.ndarray
) -> tuple[SurfaceSamples, int]:
    """Find the surface point of every chart texel. `sharpness` is from `compute_corner_sharpness`.

    Also returns how many texels lie strictly inside two faces: none, if the map is injective.
    """
    face = np.full(atlas.chart_index.shape, -1, np.int32)
    weights = np.zeros((*face.shape, 2), np.float32)
    overlap_count = _rasterise_atlas(atlas, face, weights)
    _write_edge_samples(face, weights, *_project_uncovered_texels(atlas, projections, face))
    _write_edge_samples(face, weights, *_find_corner_texels(atlas, sharpness), along=0.0)
    return SurfaceSamples(face=face, weights=weights), overlap_count


def refine_samples(atlas: Atlas, samples: SurfaceSamples, zoom: int) -> SurfaceSamples:
    """Sample `zoom` times more finely. A texel that no face covers keeps its coarse sample."""
    face, weights = (x.repeat(zoom, 0).repeat(zoom, 1) for x in (samples.face, samples.weights))
    _rasterise_atlas(atlas, face, weights)
    return SurfaceSamples(face=face, weights=weights)


def project_boundary_texels(atlas: Atlas) -> BoundaryProjections:
    """Project the texels near each boundary onto it."""
    edge = np.full(atlas.chart_index.shape, -1, np.int32)
    along = np.zeros(edge.shape, np.float32)
    distance = np.full(edge.shape, BOUNDARY_RADIUS_TEXELS**2, np.float32)
    _project_texels(
        atlas.charts.outline, atlas.charts.boundary_chart, atlas.chart_index, distance, edge, along
    )
    return BoundaryProjections(edge=edge, along=along)


def compute_corner_sharpness(topology: Topology, atlas: Atlas) -> np.ndarray:
    """(B,) the area lost by cutting the corner at each half-edge's start, within a texel."""
    charts = atlas.charts
    after = charts.boundary_next
    starts = topology.points.take(topology.faces.take(charts.boundary), axis=0)
    steps = starts.take(after, axis=0) - starts
    lengths = np.linalg.norm(steps, axis=1)
    steps /= lengths[:, None]
    radius = np.minimum(lengths * atlas.texels_per_unit, 2)
    sharpness = np.empty(len(steps))
    sharpness[after] = (
        np.linalg.norm(steps - steps.take(after, axis=0), axis=1) * radius * radius[after]
    )
    return sharpness


def _rasterise_atlas(atlas: Atlas, face: np.ndarray, weights: np.ndarray) -> int:
    """Write into `face` and `weights`, whose resolution is a multiple of the atlas's."""
    charts, zoom, interior = (
        atlas.charts,
        len(face) // len(atlas.chart_index),
        np.zeros(face.shape, bool),
    )
    return _rasterise_charts(
        charts.uv, charts.chart, atlas.chart_index, zoom, face, weights, interior
    )


def _project_uncovered_texels(
    atlas: Atlas, projections: BoundaryProjections, face: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The chart texels without a `face`, their nearest half-edges, and the fraction along each."""
    texels = np.flatnonzero((atlas.chart_index >= 0) & (face < 0) & (projections.edge >= 0))
    return (
        texels,
        atlas.charts.boundary.take(projections.edge.take(texels)),
        projections.along.take(texels),
    )


def _find_corner_texels(atlas: Atlas, sharpness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One boundary texel for each sharp corner, and the half-edge that starts at that corner."""
    charts = atlas.charts
    sharp = np.flatnonzero(sharpness > MIN_CORNER_SHARPNESS)
    sharp = sharp[np.argsort(-sharpness[sharp].round(6), kind="stable")]
    assigned = np.full(len(sharp), -1)
    available = np.where(
        find_boundary_texels(atlas.chart_index >= 0), atlas.chart_index, np.int32(-1)
    )
    _assign_nearest_texels(
        charts.outline.take(sharp, axis=0), charts.boundary_chart[sharp], available, assigned
    )
    return assigned[assigned >= 0], charts.boundary[sharp[assigned >= 0]]


def _write_edge_samples(
    face_at: np.ndarray,
    weights: np.ndarray,
    texels: np.ndarray,
    half_edges: np.ndarray,
    along: np.ndarray | float,
) -> None:
    face = half_edges // 3
    corner, weights = half_edges - 3 * face, weights.ravel()
    face_at.ravel()[texels] = face
    weights[2 * texels] = (corner == 1) * (1 - along) + (corner == 0) * along
    weights[2 * texels + 1] = (corner == 2) * (1 - along) + (corner == 1) * along


@compile_lean_kernel
def _rasterise_charts(
    uv: np.ndarray,
    chart: np.ndarray,
    chart_index: np.ndarray,
    zoom: int,
    face_at: np.ndarray,
    weights: np.ndarray,
    interior: np.ndarray,
) -> int:
    overlap_count, last, margin = 0, len(face_at) - 1, 1e-6
    for face in range(len(uv)):
        row0 = (uv[face, 0, 0] + 0.5) * zoom - 0.5
        column0 = (uv[face, 0, 1] + 0.5) * zoom - 0.5
        row1, column1 = uv[face, 1, 0] - uv[face, 0, 0], uv[face, 1, 1] - uv[face, 0, 1]
        row2, column2 = uv[face, 2, 0] - uv[face, 0, 0], uv[face, 2, 1] - uv[face, 0, 1]
        det = (row1 * column2 - row2 * column1) * zoom
        if det < 1e-9:
            continue
        top = max(int(np.ceil(row0 + zoom * min(row1, row2, 0.0) - margin)), 0)
        bottom = min(int(np.floor(row0 + zoom * max(row1, row2, 0.0) + margin)), last)
        for row in range(top, bottom + 1):
            # Along a row each weight is linear: its value at column0, and its slope.
            second, second_slope = (row - row0) * column2 / det, -row2 / det
            third, third_slope = -(row - row0) * column1 / det, row1 / det
            left, right = -column0, last - column0
            for value, slope in (
                (second, second_slope),
                (third, third_slope),
                (1 - second - third, -second_slope - third_slope),
            ):
                if slope > 0:
                    left = max(left, -(value + margin) / slope)
                elif slope < 0:
                    right = min(right, -(value + margin) / slope)
            if left > right:
                continue
            line, face_chart = as_index(row), chart[face]
            for column in range(max(int(np.ceil(column0 + left)), 0), int(column0 + right) + 1):
                at = as_index(column)
                if zoom == 1 and chart_index[line, at] != face_chart:
                    continue
                b = second + second_slope * (column - column0)
                c = third + third_slope * (column - column0)
                is_inside = (b > 1e-3) & (c > 1e-3) & (1 - b - c > 1e-3)
                overlap_count += is_inside & interior[line, at]
                interior[line, at] |= is_inside
                face_at[line, at] = face
                weights[line, at, 0], weights[line, at, 1] = b, c
    return overlap_count


@compile_lean_kernel
def _project_texels(
    outline: np.ndarray,
    boundary_chart: np.ndarray,
    chart_index: np.ndarray,
    distance: np.ndarray,
    edge_at: np.ndarray,
    along_at: np.ndarray,
) -> None:
    last, radius = len(chart_index) - 1, BOUNDARY_RADIUS_TEXELS
    for edge in range(len(outline)):
        row0, column0 = outline[edge, 0], outline[edge, 1]
        rows, columns = outline[edge, 2] - row0, outline[edge, 3] - column0
        chart, inverse_length = boundary_chart[edge], 1 / (rows**2 + columns**2 + 1e-30)
        top = max(int(np.ceil(row0 + min(rows, 0.0) - radius)), 0)
        for row in range(top, min(int(row0 + max(rows, 0.0) + radius), last) + 1):
            near, far = 0.0, columns
            if abs(rows) > 1:
                near = columns * min(max((row - radius - row0) / rows, 0.0), 1.0)
                far = columns * min(max((row + radius - row0) / rows, 0.0), 1.0)
            left = max(int(np.ceil(column0 + min(near, far) - radius)), 0)
            right = min(int(column0 + max(near, far) + radius), last) + 1
            chart_indices, distances = chart_index[row, left:right], distance[row, left:right]
            for index in range(len(chart_indices)):
                down, across = row - row0, left + index - column0
                along = min(max((down * rows + across * columns) * inverse_length, 0.0), 1.0)
                squared_distance = (along * rows - down) ** 2 + (along * columns - across) ** 2
                # Empty texels count too, as a hole among them may yet be filled.
                if (squared_distance < distances[index]) & (
                    (chart_indices[index] == chart) | (chart_indices[index] < 0)
                ):
                    distances[index] = squared_distance
                    edge_at[row, left + index], along_at[row, left + index] = edge, along


@compile_kernel
def _assign_nearest_texels(
    points: np.ndarray, chart: np.ndarray, available: np.ndarray, assigned: np.ndarray
) -> None:
    """Give each point the nearest texel of its chart that is still in `available`."""
    resolution = len(available)
    for point in range(len(points)):
        row0, column0, nearest = points[point, 0], points[point, 1], CORNER_RADIUS_TEXELS**2
        for row in range(max(int(row0) - 1, 0), min(int(row0) + 3, resolution)):
            for column in range(max(int(column0) - 1, 0), min(int(column0) + 3, resolution)):
                squared_distance = (row - row0) ** 2 + (column - column0) ** 2
                if available[row, column] == chart[point] and squared_distance < nearest:
                    assigned[point], nearest = row * resolution + column, squared_distance
        if assigned[point] >= 0:
            available[assigned[point] // resolution, assigned[point] % resolution] = -1
