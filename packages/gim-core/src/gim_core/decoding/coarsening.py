"""Triangulate a generated image with no more faces than a later decimation needs.

Stitching, cleaning and decimation then process a few percent of the 2×2 rule's faces.
"""

from typing import NamedTuple

import numpy as np

from gim_core.decoding.block_merging import compute_block_errors, triangulate_blocks
from gim_core.decoding.chart_thinning import thin_charts
from gim_core.decoding.seam_candidates import TexelGrid
from gim_core.decoding.stitching import MAX_EDGE_RATIO
from gim_core.geometry.topology import compact_vertices, compute_face_areas

# Thinning stops at this multiple of the budget, as decimation chooses better collapses.
MIN_OVERSAMPLING = 3
MIN_LEVEL_COUNT = 3
# Stitching and the search for contacts need this many blocks across the image.
MIN_BLOCKS_PER_ROW = 32
# In distances between neighbouring texels. The tolerance is what merges `FLAT_FRACTION` of the
# blocks of 4×4 cells, within these bounds, so that it exceeds the image's noise.
MIN_TOLERANCE, MAX_TOLERANCE = 0.5, 1.0
FLAT_FRACTION = 0.9
MAX_SWEEPS, MIN_SWEEP_FRACTION = 5, 0.15
MEASURED_CELLS = 10_000


class CoarseMesh(NamedTuple):
    """(F, 3) faces, (V, 3) points, their (V, 2) rows and columns, and the image's texels."""

    faces: np.ndarray
    points: np.ndarray
    texels: np.ndarray
    grid: TexelGrid


def triangulate_coarsely(positions: np.ndarray, mask: np.ndarray, budget: int) -> CoarseMesh | None:
    """Connect the (R, R, 3) float32 Cartesian `positions` under an (R, R) `mask`.

    Returns None if the image has too few cells, relative to `budget` faces, to merge many.
    """
    resolution, grid = len(mask), positions.reshape(-1, 3)
    cells = np.flatnonzero(mask[:-1, :-1] & mask[1:, :-1] & mask[:-1, 1:] & mask[1:, 1:])
    # The largest blocks alone would still give at least `budget` faces.
    level_count = ((2 * len(cells) // budget).bit_length() - 1) // 2
    level_count = min(level_count, (resolution // MIN_BLOCKS_PER_ROW).bit_length() - 1)
    if level_count < MIN_LEVEL_COUNT:
        return None
    spacing, max_edge_length = _measure_cells(grid, cells, resolution)
    errors = compute_block_errors(grid, mask, level_count)
    block_size = 1 << level_count
    sampled = errors[2::4, 2::4]
    noise = np.sqrt(np.quantile(np.append(sampled[np.isfinite(sampled)], 0), FLAT_FRACTION))
    tolerance = float(np.clip(noise, MIN_TOLERANCE * spacing, MAX_TOLERANCE * spacing))

    faces = triangulate_blocks(grid, mask, errors <= tolerance**2, max_edge_length)
    faces, indices = compact_vertices(faces, np.arange(mask.size, dtype=np.int32))
    points = grid.take(indices, axis=0).astype(np.float64)
    texels = np.stack(np.divmod(indices, resolution), axis=1).astype(np.float32)
    for _ in range(MAX_SWEEPS):
        if (face_count := len(faces)) <= MIN_OVERSAMPLING * budget:
            break
        faces = thin_charts(points, faces, texels, tolerance, block_size // 2)
        if len(faces) > (1 - MIN_SWEEP_FRACTION) * face_count:
            break
    faces = faces.compress(compute_face_areas(points, faces) > 0, axis=0)
    if not len(faces):
        return None
    faces, points, texels = compact_vertices(faces, points, texels)
    return CoarseMesh(faces, points, texels, TexelGrid(positions, mask, spacing))


def _measure_cells(grid: np.ndarray, cells: np.ndarray, resolution: int) -> tuple[float, float]:
    """The distance between neighbouring texels, and the longest edge that is within a chart."""
    cells = cells[:: 1 + len(cells) // MEASURED_CELLS]
    cells = cells + cells // (resolution - 1)
    corners = grid.take(cells + np.array([[0], [resolution], [1]]), axis=0)
    longest = np.linalg.norm(corners - corners[[1, 2, 0]], axis=2).max(axis=0)
    max_edge_length = MAX_EDGE_RATIO * float(np.quantile(longest, 0.9))
    areas = np.linalg.norm(np.cross(corners[1] - corners[0], corners[2] - corners[0]), axis=1)
    return float(np.sqrt(areas[longest <= max_edge_length].mean())), max_edge_length
