"""Find the pairs of boundary edges that could be the two sides of a seam."""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel
from gim_core.arrays.spatial_grid import (
    RUN_COUNT,
    SpatialGrid,
    build_spatial_grid,
    get_neighbour_range,
)
from gim_core.geometry.topology import compute_squared_distance

OPPOSITE_COSINE = -0.4
# For each edge. It bounds the memory on an image of noise, where every edge is near every other.
MAX_CANDIDATES = 256


@dataclass(frozen=True)
class TexelGrid:
    """(R, R, 3) float32 Cartesian positions, their mask, and the distance between neighbours."""

    positions: np.ndarray
    mask: np.ndarray
    spacing: float


def find_seam_candidates(
    points: np.ndarray,
    texels: np.ndarray,
    chart: np.ndarray,
    ends: np.ndarray,
    grid: TexelGrid,
    search_radius: float,
) -> np.ndarray:
    """(N, 2) indices of (2, E) edges that are opposite, and within `search_radius`."""
    start, end = points.take(ends, axis=0)
    lengths = np.linalg.norm(end - start, axis=1, keepdims=True)
    cells = build_spatial_grid((start + end) / 2, search_radius + np.quantile(lengths, 0.9))
    rows = np.c_[(start + end) / 2, (end - start) / lengths, (lengths + search_radius) / 2]
    pairs = np.empty((MAX_CANDIDATES * len(rows), 2), np.int32)
    pairs = pairs[: _fill_opposite_pairs(cells, rows.take(cells.order, axis=0), pairs)]
    return pairs[: _remove_strips(points, texels, chart, ends, grid.positions, grid.mask, pairs)]


@compile_lean_kernel
def project_on_edge(points: np.ndarray, vertex: int, start: int, end: int) -> tuple[float, float]:
    """The fraction along (start, end) that is nearest to `vertex`, and the squared distance."""
    to_start = compute_squared_distance(points, vertex, start)
    length = compute_squared_distance(points, start, end)
    projection = (to_start + length - compute_squared_distance(points, vertex, end)) / 2
    along = min(max(projection / (length + 1e-30), 0.0), 1.0)
    return along, max(to_start - along * (2 * projection - along * length), 0.0)


@compile_lean_kernel
def _is_across_strip(
    points: np.ndarray,
    texels: np.ndarray,
    positions: np.ndarray,
    mask: np.ndarray,
    vertex: int,
    start: int,
    end: int,
) -> bool:
    """Whether the texel halfway between `vertex` and the edge is no detour, unlike on a tube."""
    rows, columns = texels[end, 0] - texels[start, 0], texels[end, 1] - texels[start, 1]
    step_count = max(abs(rows), abs(columns))
    along = int(project_on_edge(points, vertex, start, end)[0] * step_count + 0.5) / step_count
    row = int((texels[vertex, 0] + texels[start, 0] + along * rows) / 2)
    column = int((texels[vertex, 1] + texels[start, 1] + along * columns) / 2)
    direct = first = second = 0.0
    for axis in range(3):
        nearest = points[start, axis] + along * (points[end, axis] - points[start, axis])
        direct += (points[vertex, axis] - nearest) ** 2
        first += (points[vertex, axis] - positions[row, column, axis]) ** 2
        second += (nearest - positions[row, column, axis]) ** 2
    return mask[row, column] and 2 * np.sqrt(direct) >= np.sqrt(first) + np.sqrt(second)


@compile_lean_kernel
def _fill_opposite_pairs(cells: SpatialGrid, rows: np.ndarray, pairs: np.ndarray) -> int:
    """`rows` holds each edge's midpoint, direction and bounding radius, in the grid's order."""
    count = 0
    for one in range(len(rows)):
        last = count + MAX_CANDIDATES
        for run in range(RUN_COUNT // 2, RUN_COUNT):
            first, stop = get_neighbour_range(cells, cells.order[one], run)
            for other in range(max(first, one + 1), stop):
                if count == last:
                    break
                squared = cosine = 0.0
                for axis in range(3):
                    squared += (rows[one, axis] - rows[other, axis]) ** 2
                    cosine += rows[one, 3 + axis] * rows[other, 3 + axis]
                pairs[count, 0], pairs[count, 1] = cells.order[one], cells.order[other]
                count += (cosine < OPPOSITE_COSINE) & (
                    squared < (rows[one, 6] + rows[other, 6]) ** 2
                )
    return count


@compile_lean_kernel
def _remove_strips(
    points: np.ndarray,
    texels: np.ndarray,
    chart: np.ndarray,
    ends: np.ndarray,
    positions: np.ndarray,
    mask: np.ndarray,
    pairs: np.ndarray,
) -> int:
    """Move the pairs that are not the two sides of a narrow strip to the front, and count them."""
    count = 0
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        vertex, start, end = ends[0, one], ends[0, other], ends[1, other]
        if chart[vertex] != chart[start] or not _is_across_strip(
            points, texels, positions, mask, vertex, start, end
        ):
            pairs[count, 0], pairs[count, 1] = one, other
            count += 1
    return count
