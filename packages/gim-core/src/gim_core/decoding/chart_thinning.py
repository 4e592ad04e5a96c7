"""Remove vertices from charts that are not stitched yet.

A chart is planar in the atlas, so a half-edge collapse that flips no face there keeps it manifold.
That makes this sweep several times faster than `simplification.edge_collapse`.
"""

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel
from gim_core.decoding.seam_candidates import project_on_edge
from gim_core.geometry.chart_adjacency import get_other_corners, group_corners_by_point
from gim_core.geometry.topology import compute_area_vector
from gim_core.simplification.edge_collapse import REMOVED

# A vertex with more faces is kept.
MAX_VALENCE = 12
# Short edges collapse first, which keeps the triangles even.
LENGTH_WEIGHT = 1e-3


def thin_charts(
    points: np.ndarray,
    faces: np.ndarray,
    texels: np.ndarray,
    tolerance: float,
    max_boundary_texels: float,
) -> np.ndarray:
    """Remove up to half of the vertices, and return the remaining (F, 3) int32 faces.

    Args:
        texels: (V, 2) float32 row and column of each of the (V, 3) float64 `points`.
        tolerance: How far a collapse may move the surface or its boundary.
        max_boundary_texels: The longest new boundary edge. Other edges may be 4 times as long.
    """
    start, corners = np.zeros(len(points) + 2, np.int32), np.empty(faces.size, np.int32)
    group_corners_by_point(faces, start, corners)
    faces = faces.copy()
    _sweep_vertices(
        points,
        faces,
        texels,
        start,
        corners,
        tolerance**2,
        float(max_boundary_texels**2),
        np.zeros(len(points), bool),
        np.empty((MAX_VALENCE, 3), np.int32),
        np.empty((MAX_VALENCE, 3)),
    )
    return faces.compress(faces[:, 0] != REMOVED, axis=0)


@compile_lean_kernel
def _compute_texel_distance(texels: np.ndarray, a: int, b: int) -> float:
    """Squared."""
    return (texels[a, 0] - texels[b, 0]) ** 2 + (texels[a, 1] - texels[b, 1]) ** 2


@compile_lean_kernel
def _count_edge_faces(
    faces: np.ndarray, start: np.ndarray, corners: np.ndarray, vertex: int, other: int
) -> int:
    count = 0
    for index in range(start[vertex], start[vertex + 1]):
        if faces[corners[index] >> 2, 0] != REMOVED:
            a, b = get_other_corners(faces, corners[index])
            count += a == other or b == other
    return count


@compile_lean_kernel
def _is_valid_in_atlas(
    texels: np.ndarray, ring: np.ndarray, ring_size: int, target: int, max_squared_texels: float
) -> bool:
    for index in range(ring_size):
        a, b = ring[index, 1], ring[index, 2]
        if a != target and b != target:
            row, column = texels[a, 0] - texels[target, 0], texels[a, 1] - texels[target, 1]
            area = row * (texels[b, 1] - texels[a, 1]) - column * (texels[b, 0] - texels[a, 0])
            if area <= 0 or row * row + column * column > max_squared_texels:
                return False
    return True


@compile_lean_kernel
def _sweep_vertices(
    points: np.ndarray,
    faces: np.ndarray,
    texels: np.ndarray,
    start: np.ndarray,
    corners: np.ndarray,
    limit: float,
    max_squared_texels: float,
    is_locked: np.ndarray,
    ring: np.ndarray,
    normals: np.ndarray,
) -> None:
    """A row of `ring` holds a corner of the current vertex, and that face's other two vertices."""
    for vertex in range(len(points)):
        if is_locked[vertex] or start[vertex + 1] - start[vertex] > MAX_VALENCE:
            continue
        ring_size = 0
        for index in range(start[vertex], start[vertex + 1]):
            if faces[corners[index] >> 2, 0] != REMOVED:
                ring[ring_size, 0] = corners[index]
                ring[ring_size, 1], ring[ring_size, 2] = get_other_corners(faces, corners[index])
                ring_size += 1

        fan_count = following = preceding = 0
        for index in range(ring_size):
            is_shared = False
            for other in range(ring_size):
                is_shared |= ring[index, 1] == ring[other, 2]
            preceding ^= ring[index, 1] ^ ring[index, 2]
            if not is_shared:
                following, fan_count = int(np.int64(ring[index, 1])), fan_count + 1
        preceding ^= following
        if fan_count > 1 or (
            fan_count == 1
            and (
                _compute_texel_distance(texels, preceding, following) > max_squared_texels
                or project_on_edge(points, vertex, preceding, following)[1] > limit
            )
        ):
            continue

        weight = 1e-60
        for index in range(ring_size):
            x, y, z = compute_area_vector(points, vertex, ring[index, 1], ring[index, 2])
            normals[index, 0], normals[index, 1], normals[index, 2] = x, y, z
            weight += x * x + y * y + z * z
        target, target_cost = REMOVED, np.inf
        for index in range(2 if fan_count else ring_size):
            candidate = (preceding if index else following) if fan_count else ring[index, 1]
            if is_locked[candidate]:
                continue
            x = points[candidate, 0] - points[vertex, 0]
            y = points[candidate, 1] - points[vertex, 1]
            z = points[candidate, 2] - points[vertex, 2]
            error = 0.0
            for face in range(ring_size):
                error += (x * normals[face, 0] + y * normals[face, 1] + z * normals[face, 2]) ** 2
            cost = error + LENGTH_WEIGHT * weight * (x * x + y * y + z * z)
            if (
                error <= limit * weight
                and cost < target_cost
                and _is_valid_in_atlas(texels, ring, ring_size, candidate, 16 * max_squared_texels)
            ):
                target, target_cost = candidate, cost
        if target == REMOVED:
            continue
        # The new boundary edge must not exist yet, unless it separates this face from another.
        if fan_count and _count_edge_faces(
            faces, start, corners, target, preceding + following - target
        ) != 2 * (ring_size == 1):
            continue

        for index in range(ring_size):
            if ring[index, 1] == target or ring[index, 2] == target:
                faces[ring[index, 0] >> 2, 0] = REMOVED
            else:
                faces[ring[index, 0] >> 2, ring[index, 0] & 3] = target
        is_locked[target] = True  # Its list of corners is out of date.
