"""How closely one mesh matches another."""

import numpy as np

from gim_core.arrays.grouping import label_rows
from gim_core.arrays.jit import compile_kernel
from gim_core.geometry.surface import Surface
from gim_core.geometry.topology import (
    compute_face_areas,
    label_points,
    pair_half_edges,
    sort_corners,
)
from gim_core.mesh import Mesh

__all__ = [
    "compute_boundary_length",
    "compute_distances",
    "compute_surface_area",
    "compute_surface_distance",
    "is_closed",
    "sample_faces",
]

Shape = Mesh | Surface


def find_distinct_faces(mesh: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Points and faces after welding equal positions, without repeated or collapsed faces."""
    point, first = label_points(mesh.vertices)
    faces = point[mesh.faces]
    ordered = sort_corners(faces)
    kept = label_rows(ordered)[1]
    return mesh.vertices[first], faces[kept[(np.diff(ordered[kept]) > 0).all(axis=1)]]


def compute_surface_area(mesh: Shape) -> float:
    """The area, with repeated faces counted once."""
    return float(compute_face_areas(*find_distinct_faces(mesh)).sum())


def is_closed(mesh: Shape) -> bool:
    """Whether, welded by position, every edge has exactly two faces."""
    return bool((np.bincount(pair_half_edges(find_distinct_faces(mesh)[1])[0]) == 2).all())


def compute_boundary_length(mesh: Shape) -> float:
    """The total length of the edges that, welded by position, have only one face."""
    points, faces = find_distinct_faces(mesh)
    edge = pair_half_edges(faces)[0]
    alone = np.bincount(edge)[edge] == 1
    start, end = faces.ravel()[alone], faces[:, [1, 2, 0]].ravel()[alone]
    return float(np.linalg.norm(points[start] - points[end], axis=1).sum())


def compute_surface_distance(
    source: Shape, result: Shape, rng: np.random.Generator, samples: int = 20_000
) -> float:
    """The worse direction's 99th percentile of point-to-surface distance.

    Points are spread evenly by area, and the result is a fraction of the diagonal of the source's
    bounding box.
    """
    both = [find_distinct_faces(source), find_distinct_faces(result)]
    used = both[0][0][np.unique(both[0][1])]
    worst = 0.0
    for (points, faces), (to_points, to_faces) in (both, both[::-1]):
        query_points = sample_faces(points, faces, rng, samples)
        worst = max(
            worst, float(np.quantile(compute_distances(query_points, to_points[to_faces]), 0.99))
        )
    return worst / float(np.linalg.norm(np.ptp(used, axis=0)))


def sample_faces(
    points: np.ndarray, faces: np.ndarray, rng: np.random.Generator, count: int
) -> np.ndarray:
    """(count, 3) random points on the faces, even by area."""
    areas = compute_face_areas(points, faces)
    chosen = faces[rng.choice(len(faces), count, p=areas / areas.sum())]
    return np.einsum("nk,nki->ni", rng.dirichlet(np.ones(3), count), points[chosen])


def compute_distances(query_points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """(N,) exact distances from (N, 3) points to the nearest of (F, 3, 3) triangles."""
    # Z-order keeps neighbours together, so a plain binary tree over it has tight boxes.
    order = _sort_in_z_order(triangles.sum(axis=1))
    leaves = 1 << (len(order) - 1).bit_length()
    triangles = triangles[order]
    low, high = np.full((2 * leaves, 3), np.inf), np.full((2 * leaves, 3), -np.inf)
    a, b, c = triangles.transpose(1, 0, 2)
    low[leaves : leaves + len(order)] = np.minimum(np.minimum(a, b), c)
    high[leaves : leaves + len(order)] = np.maximum(np.maximum(a, b), c)
    while leaves > 1:
        left, right = slice(leaves, 2 * leaves, 2), slice(leaves + 1, 2 * leaves, 2)
        low[leaves // 2 : leaves] = np.minimum(low[left], low[right])
        high[leaves // 2 : leaves] = np.maximum(high[left], high[right])
        leaves //= 2
    squared = np.full(len(query_points), np.inf)
    _search_nearest_triangles(query_points, triangles, low, high, np.empty(128, np.int64), squared)
    return np.sqrt(squared)


def _sort_in_z_order(points: np.ndarray) -> np.ndarray:
    axes = np.ascontiguousarray(points.T)
    axes = axes - axes.min(axis=1, keepdims=True)
    cells = (axes * (1023 / max(axes.max(), 1e-300))).astype(np.int64)
    spread_bits = sum((np.arange(1024) >> bit & 1) << 3 * bit for bit in range(10))
    x, y, z = np.take(spread_bits, cells)
    return np.argsort(x << 2 | y << 1 | z)


@compile_kernel
def _compute_squared_box_distance(
    point: np.ndarray, low: np.ndarray, high: np.ndarray, node: int
) -> float:
    squared = 0.0
    for axis in range(3):
        squared += max(low[node, axis] - point[axis], point[axis] - high[node, axis], 0.0) ** 2
    return squared


@compile_kernel
def _compute_squared_triangle_distance(point: np.ndarray, corners: np.ndarray) -> float:
    uu = uv = vv = up = vp = pp = 0.0
    for axis in range(3):
        u, v = corners[1, axis] - corners[0, axis], corners[2, axis] - corners[0, axis]
        p = point[axis] - corners[0, axis]
        uu, uv, vv = uu + u * u, uv + u * v, vv + v * v
        up, vp, pp = up + u * p, vp + v * p, pp + p * p
    det = uu * vv - uv * uv
    b, c = (vv * up - uv * vp) / det, (uu * vp - uv * up) / det
    if det > 1e-12 * uu * vv and min(b, c, 1 - b - c) >= 0:
        return max(pp - b * up - c * vp, 0.0)
    nearest = np.inf
    for edge_edge, edge_point, point_point in (
        (uu, up, pp),
        (vv, vp, pp),
        (uu - 2 * uv + vv, vp - up - uv + uu, pp - 2 * up + uu),
    ):
        along = min(max(edge_point / max(edge_edge, 1e-300), 0.0), 1.0)
        nearest = min(nearest, point_point - along * (2 * edge_point - along * edge_edge))
    return max(nearest, 0.0)


@compile_kernel
def _search_nearest_triangles(
    query_points: np.ndarray,
    triangles: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    stack: np.ndarray,
    squared: np.ndarray,
) -> None:
    leaves = len(low) // 2
    for index in range(len(query_points)):
        point = query_points[index]
        stack[0], size = 1, 1
        while size:
            size -= 1
            node = stack[size]
            if _compute_squared_box_distance(point, low, high, node) >= squared[index]:
                continue
            if node >= leaves:
                squared[index] = min(
                    squared[index],
                    _compute_squared_triangle_distance(point, triangles[node - leaves]),
                )
                continue
            nearer = 2 * node + (
                _compute_squared_box_distance(point, low, high, 2 * node + 1)
                < _compute_squared_box_distance(point, low, high, 2 * node)
            )
            stack[size], stack[size + 1] = nearer ^ 1, nearer
            size += 2
