"""Denoise a generated surface, and keep its creases (Sun et al. 2007).

Each face's normal is averaged with those of its neighbours that have similar ones. The points then
move to fit the new normals, which unlike averaging the points does not shrink thin parts.
"""

import numpy as np

from gim_core.arrays.jit import compile_kernel
from gim_core.geometry.chart_adjacency import as_int32, find_chart_adjacency, group_corners_by_point
from gim_core.geometry.normals import compute_face_planes

MIN_SIMILAR_COSINE = 0.6
NORMAL_ROUNDS, POINT_ROUNDS = 12, 16


def smooth_points(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """New (V, 3) points. Those on a seam stay together."""
    point = find_chart_adjacency(points, faces).point
    welded = as_int32(point.take(faces))
    start, corners = np.zeros(len(point) + 2, np.int32), np.empty(faces.size, np.int32)
    group_corners_by_point(welded, start, corners)
    planes, points = compute_face_planes(points, faces), points.copy()
    for _ in range(NORMAL_ROUNDS):
        _average_normals(welded, start, corners, planes.copy(), planes)
    for _ in range(POINT_ROUNDS):
        _fit_points(welded, start, corners, planes, points.copy(), points)
    return points[point]


@compile_kernel
def _average_normals(
    faces: np.ndarray, start: np.ndarray, corners: np.ndarray, old: np.ndarray, new: np.ndarray
) -> None:
    for face in range(len(faces)):
        x = y = z = 0.0
        for corner in range(3):
            for index in range(start[faces[face, corner]], start[faces[face, corner] + 1]):
                other = corners[index] >> 2
                u, v, w = old[other, 0], old[other, 1], old[other, 2]
                similarity = (
                    u * old[face, 0] + v * old[face, 1] + w * old[face, 2] - MIN_SIMILAR_COSINE
                )
                weight = max(similarity, 0.0) ** 2 * old[other, 3]
                x, y, z = x + weight * u, y + weight * v, z + weight * w
        length = np.sqrt(x * x + y * y + z * z)
        if length > 0:
            new[face, 0], new[face, 1], new[face, 2] = x / length, y / length, z / length


@compile_kernel
def _fit_points(
    faces: np.ndarray,
    start: np.ndarray,
    corners: np.ndarray,
    planes: np.ndarray,
    old: np.ndarray,
    new: np.ndarray,
) -> None:
    for point in range(len(old)):
        for index in range(start[point], start[point + 1]):
            face, height = corners[index] >> 2, 0.0
            a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
            for axis in range(3):
                centre = (old[a, axis] + old[b, axis] + old[c, axis]) / 3
                height += planes[face, axis] * (centre - old[point, axis])
            for axis in range(3):
                new[point, axis] += planes[face, axis] * height / (start[point + 1] - start[point])
