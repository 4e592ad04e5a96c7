"""A uniform grid for finding the points near a point, from within a kernel."""

from typing import NamedTuple

import numpy as np

from gim_core.arrays.grouping import compute_group_starts
from gim_core.arrays.jit import compile_lean_kernel

MAX_CELLS_PER_AXIS = 64
# The 27 cells around a point are this many runs of three consecutive cells.
RUN_COUNT = 9


class SpatialGrid(NamedTuple):
    """Attributes:
    order: (N,) the points, sorted by cell.
    cell: (N,) each point's cell.
    start: Where each cell begins in `order`.
    row_stride, layer_stride: The differences between adjacent cells along y and along x.
    """

    order: np.ndarray
    cell: np.ndarray
    start: np.ndarray
    row_stride: int
    layer_stride: int


def build_spatial_grid(points: np.ndarray, search_radius: float) -> SpatialGrid:
    """Sort (N, 3) `points` so that those within `search_radius` are in adjacent cells."""
    axes = np.ascontiguousarray(points.T)
    axes = axes - axes.min(axis=1, keepdims=True)
    cell_size = max(search_radius, axes.max() / MAX_CELLS_PER_AXIS, 1e-30)
    x, y, z = (axes / cell_size).astype(np.int64) + 1
    row_stride = int(z.max()) + 2
    layer_stride = (int(y.max()) + 2) * row_stride
    cell = x * layer_stride + y * row_stride + z
    start = compute_group_starts(np.bincount(cell, minlength=(x.max() + 2) * layer_stride))
    return SpatialGrid(np.argsort(cell, kind="stable"), cell, start, row_stride, layer_stride)


@compile_lean_kernel
def get_neighbour_range(grid: SpatialGrid, point: int, run: int) -> tuple[int, int]:
    """The slice of `grid.order` that is number `run` of the `RUN_COUNT` around `point`."""
    cell = grid.cell[point] + (run // 3 - 1) * grid.layer_stride + (run % 3 - 1) * grid.row_stride
    return grid.start[cell - 1], grid.start[cell + 2]
