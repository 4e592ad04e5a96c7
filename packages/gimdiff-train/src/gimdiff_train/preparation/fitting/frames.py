"""Choose the axes along which a segment is swept and cut."""

import math
from itertools import permutations

import numpy as np

from gim_core.arrays import compile_kernel

# An oriented box replaces the axis-aligned one if its volume is less than this fraction.
MAX_VOLUME_RATIO = 0.85
# Added to each extent, so that the volumes of sheets and wires compare sensibly.
PADDING = 0.02
PERMUTATIONS = np.array(list(permutations(range(3))))


@compile_kernel
def transform_triangles(
    triangles: np.ndarray, frame: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the triangles' coordinates along the rows of `frame`, and their bounds."""
    points = triangles.reshape(-1, 3)
    local, low, high = np.empty_like(points), np.empty(3), np.empty(3)
    for axis in range(3):
        x, y, z = frame[axis, 0], frame[axis, 1], frame[axis, 2]
        least, greatest = np.inf, -np.inf
        for index in range(len(points)):
            value = x * points[index, 0] + y * points[index, 1] + z * points[index, 2]
            local[index, axis], least, greatest = value, min(least, value), max(greatest, value)
        low[axis], high[axis] = least, greatest
    return local.reshape(-1, 3, 3), low, high


def find_rotation(triangles: np.ndarray) -> np.ndarray | None:
    """(3, 3) rows that are the axes of a tighter box than the world's, nearest to X, Y and Z."""
    covariance, candidates = _measure_triangles(triangles)
    candidates[0] = np.linalg.eigh(covariance)[1].T
    volumes = [_measure_volume(triangles, frame) for frame in candidates]
    best = volumes.index(min(volumes))
    if volumes[best] > MAX_VOLUME_RATIO * _measure_volume(triangles, np.eye(3)):
        return None
    order = np.abs(candidates[best])[PERMUTATIONS, np.arange(3)].sum(axis=1).argmax()
    rotation = candidates[best, PERMUTATIONS[order]]
    rotation *= np.where(rotation.diagonal() < 0, -1, 1)[:, None]
    rotation[2] *= np.sign(np.linalg.det(rotation))
    return rotation


@compile_kernel
def _measure_triangles(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the surface's covariance, and frames 1 to 3 along the largest triangle's edges."""
    moments, mean, total = np.zeros((3, 3)), np.zeros(3), 0.0
    normal, largest_normal, largest, largest_area = np.empty(3), np.empty(3), 0, 0.0
    sums = np.empty(3)
    for index in range(len(triangles)):
        corners = triangles[index]
        for axis in range(3):
            u, v = (axis + 1) % 3, (axis + 2) % 3
            normal[axis] = (corners[1, u] - corners[0, u]) * (corners[2, v] - corners[0, v]) - (
                corners[1, v] - corners[0, v]
            ) * (corners[2, u] - corners[0, u])
            sums[axis] = corners[0, axis] + corners[1, axis] + corners[2, axis]
        area = np.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2) + 1e-15
        if area > largest_area:
            largest, largest_area, largest_normal = index, area, normal / area
        total += area
        for row in range(3):
            mean[row] += area * sums[row] / 3
            for column in range(3):
                moment = sums[row] * sums[column]
                for corner in range(3):
                    moment += corners[corner, row] * corners[corner, column]
                moments[row, column] += area * moment / 12
    frames = np.zeros((4 if largest_area > 1e-8 else 1, 3, 3))
    for index in range(1, len(frames)):
        edge = triangles[largest, index - 1] - triangles[largest, index - 2]
        edge /= np.sqrt((edge * edge).sum())
        for axis in range(3):
            u, v = (axis + 1) % 3, (axis + 2) % 3
            frames[index, 0, axis], frames[index, 1, axis] = edge[axis], largest_normal[axis]
            frames[index, 2, axis] = edge[u] * largest_normal[v] - edge[v] * largest_normal[u]
    return moments / total - np.outer(mean, mean) / total**2, frames


def _measure_volume(triangles: np.ndarray, frame: np.ndarray) -> float:
    _, low, high = transform_triangles(triangles, frame)
    return math.prod((high - low + PADDING).tolist())
