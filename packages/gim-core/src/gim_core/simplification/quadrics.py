"""Error quadrics (Garland and Heckbert 1997), as rows of an array.

A row is xx, yy, zz, xy, xz, yz, x, y, z, a constant, and the weight that went into it.
"""

import numpy as np

from gim_core.arrays.grouping import sum_groups
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.topology import compute_area_vector

WEIGHT = 10
FIRST_AXIS, SECOND_AXIS = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]


def compute_plane_quadrics(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(P, 11) squared distances to the planes of each point's faces, weighted by area."""
    quadrics = np.zeros((len(points), WEIGHT + 1))
    _add_planes(points, faces, quadrics)
    return quadrics


def compute_line_quadrics(points: np.ndarray, ends: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """(P, 11) `strength` times the squared distances to (2, E) edges, weighted by length."""
    start, step = points[ends[0]], points[ends[1]] - points[ends[0]]
    length = np.linalg.norm(step, axis=1)
    step /= np.maximum(length, 1e-30)[:, None]
    across = start - step * np.einsum("ei,ei->e", step, start)[:, None]
    matrix = np.eye(3)[FIRST_AXIS, SECOND_AXIS] - step[:, FIRST_AXIS] * step[:, SECOND_AXIS]
    rows = np.c_[matrix, -across, np.einsum("ei,ei->e", across, across)]
    rows = np.c_[rows * (strength * length)[:, None], length]
    on_line, end = np.unique(ends.ravel(), return_inverse=True)
    quadrics = np.zeros((len(points), WEIGHT + 1))
    quadrics[on_line] = sum_groups(end, np.tile(rows, (2, 1)), len(on_line))
    return quadrics


@compile_lean_kernel
def compute_mean_error(quadrics: np.ndarray, row: int, points: np.ndarray, point: int) -> float:
    """The mean squared distance from a point to all that a row holds."""
    q, x, y, z = quadrics, points[point, 0], points[point, 1], points[point, 2]
    if q[row, WEIGHT] == 0:
        return 0.0
    total = (
        x * (q[row, 0] * x + 2 * (q[row, 3] * y + q[row, 6]))
        + y * (q[row, 1] * y + 2 * (q[row, 5] * z + q[row, 7]))
        + z * (q[row, 2] * z + 2 * (q[row, 4] * x + q[row, 8]))
        + q[row, 9]
    )
    return abs(total) / q[row, WEIGHT]


@compile_lean_kernel
def merge_quadrics(quadrics: np.ndarray, row: int, into: int) -> None:
    if quadrics[row, WEIGHT]:
        for column in range(WEIGHT + 1):
            quadrics[into, column] += quadrics[row, column]


@compile_lean_kernel
def _add_planes(points: np.ndarray, faces: np.ndarray, quadrics: np.ndarray) -> None:
    for face in range(len(faces)):
        a = faces[face, 0]
        x, y, z = compute_area_vector(points, a, faces[face, 1], faces[face, 2])
        d = -(x * points[a, 0] + y * points[a, 1] + z * points[a, 2])
        squared = x * x + y * y + z * z
        weight = 1 / np.sqrt(squared) if squared else 0.0
        for corner in range(3):
            row, q = faces[face, corner], quadrics
            q[row, 0] += weight * x * x
            q[row, 1] += weight * y * y
            q[row, 2] += weight * z * z
            q[row, 3] += weight * x * y
            q[row, 4] += weight * x * z
            q[row, 5] += weight * y * z
            q[row, 6] += weight * x * d
            q[row, 7] += weight * y * d
            q[row, 8] += weight * z * d
            q[row, 9] += weight * d * d
            q[row, WEIGHT] += weight * squared
