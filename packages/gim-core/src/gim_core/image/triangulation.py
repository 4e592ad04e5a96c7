"""The paper's 2×2 rule (3.3.3)."""

import numpy as np

from gim_core.arrays.grouping import label_rows
from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_kernel, compile_lean_kernel
from gim_core.geometry.topology import (
    compute_squared_distance,
    label_points,
    sort_corners,
)

# x, y, z, and 1 under the mask or else 0.
type MaskedPoint = tuple[float, float, float, float]


def triangulate_texels(points: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Connect the (R, R, 3) float32 `points` under an (R, R) `mask`.

    Four valid texels give two triangles across the shorter diagonal, and three give one. A
    triangle with two corners at one point is left out.

    Returns (V,) flat indices of the masked texels, and (F, 3) int32 indices into those.
    """
    texels = np.flatnonzero(mask)
    vertex = np.full(mask.shape, -1, np.int32)
    vertex.ravel()[texels] = np.arange(len(texels), dtype=np.int32)
    faces = np.empty((2 * len(texels), 3), np.int32)
    return texels, faces[
        : _triangulate_cells(points.reshape(-1, 3).take(texels, axis=0), vertex, faces)
    ]


def measure_grid_area(points: np.ndarray, mask: np.ndarray) -> float:
    """The area of what `triangulate_texels` makes, without storing its faces."""
    rows, areas = np.empty((2, 4, len(mask)), np.float32), np.zeros(len(mask) - 1, np.float32)
    _add_cell_areas(points, mask, rows, areas)
    return float(areas.sum(dtype=np.float64) / 2)


def remove_folds(points: np.ndarray, faces: np.ndarray, is_boundary: np.ndarray) -> np.ndarray:
    """Drop pairs of triangles that zipping has laid back to back, in a slit's tip or along a seam.

    Only the (V,) vertices `is_boundary` can share a position. A pair far from any other vertex
    stays, as it may be all there is of a narrow, two-sided sheet.
    """
    boundary = np.flatnonzero(is_boundary)
    label, first = label_points(points[boundary])
    point = np.arange(len(points), dtype=np.int32)
    point[boundary] = boundary[first[label]]
    repeated = np.zeros(len(points), bool)
    repeated[boundary] = np.bincount(label)[label] > 1
    touching = repeated.take(faces)
    candidates = np.flatnonzero(touching[:, 0] | touching[:, 1] | touching[:, 2])
    label, first = label_rows(sort_corners(point[faces[candidates]]))
    second = np.flatnonzero(first[label] != np.arange(len(label)))
    pairs = candidates[np.stack([first[label[second]], second])]
    anchored = np.zeros(len(points), bool)
    anchored[faces[candidates[~is_boundary[faces[candidates]].all(axis=1)]]] = True
    folds = pairs[:, anchored[faces[pairs]].any(axis=(0, 2))]
    return np.delete(faces, folds.ravel(), axis=0) if folds.size else faces


@compile_lean_kernel
def order_cell_corners(
    points: np.ndarray, mask: np.ndarray, cell: int, resolution: int
) -> tuple[int, int, int, int]:
    """Flat indices a, b, c, d of the 2×2 block at `cell`, where a–c is the diagonal to cut."""
    a, b, c, d = cell, cell + resolution, cell + resolution + 1, cell + 1
    if (
        mask[b]
        and mask[d]
        and (
            not (mask[a] and mask[c])
            or compute_squared_distance(points, b, d) < compute_squared_distance(points, a, c)
        )
    ):
        return b, c, d, a
    return a, b, c, d


@compile_lean_kernel
def _add_cell_areas(
    points: np.ndarray, mask: np.ndarray, rows: np.ndarray, areas: np.ndarray
) -> None:
    """Add twice each cell's area to its column. `rows` is scratch for two rows of x, y, z, mask."""
    for row in range(len(mask)):
        upper, lower = rows[1 - row % 2], rows[row % 2]
        for column in range(len(mask)):
            for axis in range(3):
                lower[axis, column] = points[row, column, axis]
            lower[3, column] = mask[row, column]
        # Without branches, so that it is vectorised.
        for left in range(len(areas) if row else 0):
            a, b = _get_column(upper, left), _get_column(lower, left)
            c, d = _get_column(lower, left + 1), _get_column(upper, left + 1)
            along_ac = _measure_parallelogram(a, b, c) + _measure_parallelogram(a, d, c)
            along_bd = _measure_parallelogram(b, a, d) + _measure_parallelogram(b, c, d)
            is_shorter = _measure_squared_length(b, d) < _measure_squared_length(a, c)
            is_rotated = (b[3] * d[3] > 0) & ((a[3] * c[3] == 0) | is_shorter)
            areas[left] += along_bd if is_rotated else along_ac


@compile_lean_kernel
def _get_column(planes: np.ndarray, column: int) -> MaskedPoint:
    index = as_index(column)
    return planes[0, index], planes[1, index], planes[2, index], planes[3, index]


@compile_lean_kernel
def _measure_squared_length(a: MaskedPoint, b: MaskedPoint) -> float:
    x, y, z = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    return x * x + y * y + z * z


@compile_lean_kernel
def _measure_parallelogram(a: MaskedPoint, b: MaskedPoint, c: MaskedPoint) -> float:
    """0 unless all three points are under the mask."""
    x1, y1, z1, x2, y2, z2 = (
        b[0] - a[0],
        b[1] - a[1],
        b[2] - a[2],
        c[0] - a[0],
        c[1] - a[1],
        c[2] - a[2],
    )
    x, y, z = y1 * z2 - z1 * y2, z1 * x2 - x1 * z2, x1 * y2 - y1 * x2
    return np.sqrt(x * x + y * y + z * z) * a[3] * b[3] * c[3]


@compile_kernel
def _triangulate_cells(points: np.ndarray, vertex: np.ndarray, faces: np.ndarray) -> int:
    count = 0
    for row in range(len(vertex) - 1):
        for column in range(len(vertex) - 1):
            # Counter-clockwise as the image is seen.
            a, b = vertex[row, column], vertex[row + 1, column]
            c, d = vertex[row + 1, column + 1], vertex[row, column + 1]
            # Rotate the block so that a–c is the diagonal to cut along.
            if min(b, d) >= 0 and (
                min(a, c) < 0
                or compute_squared_distance(points, b, d) < compute_squared_distance(points, a, c)
            ):
                a, b, c, d = b, c, d, a
            if min(a, c) < 0 or compute_squared_distance(points, a, c) == 0:
                continue
            for first, middle, last in ((a, b, c), (c, d, a)):
                if (
                    middle >= 0
                    and compute_squared_distance(points, first, middle) > 0
                    and compute_squared_distance(points, middle, last) > 0
                ):
                    faces[count, 0], faces[count, 1], faces[count, 2] = first, middle, last
                    count += 1
    return count
