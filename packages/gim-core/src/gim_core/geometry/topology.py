"""Weld a source mesh and find which triangles are neighbours.

Half-edge `3 * f + k` runs from corner `k` of face `f` to the next corner.
"""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.grouping import label_rows
from gim_core.arrays.jit import compile_kernel
from gim_core.errors import GimError
from gim_core.geometry.surface import Surface

WELD_STEPS_PER_UNIT = 2**19
# In units of the squared half-size. A mesh with less is a line or a point.
MIN_AREA = 1e-9


@dataclass(frozen=True)
class Topology:
    """A welded mesh without repeated or collapsed faces.

    Attributes:
        points: (P, 3) float64 in [-1, 1].
        faces: (F, 3) index into `points`.
        source_face: (F,) index into the surface's faces; corners keep their order.
        shapes: (F, 3) each triangle flattened to (0, 0), (a, 0), (b, c).
        areas: (F,).
        edge: (3F,) the undirected edge under each half-edge.
        twin: (3F,) the opposite half-edge, or -1 unless exactly two faces meet with one winding.
    """

    points: np.ndarray
    faces: np.ndarray
    source_face: np.ndarray
    shapes: np.ndarray
    areas: np.ndarray
    edge: np.ndarray
    twin: np.ndarray


def get_next_half_edge(half_edges: np.ndarray) -> np.ndarray:
    """The next half-edge of the same face."""
    return half_edges + np.where(half_edges % 3 == 2, -2, 1)


def label_points(
    points: np.ndarray, group: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of (N, K) floating-point `points` in order of appearance.

    The comparison is exact, and -0.0 equals 0.0. Rows with different (N,) `group` labels differ.
    Returns each row's label (N,) and each label's first row.
    """
    bits = np.add(points, 0.0, dtype=np.float64, order="C").view(np.int64)
    return label_rows(bits if group is None else np.c_[bits, group])


def label_edges(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the undirected edges between (N,) vertex indices in order of appearance.

    Returns each edge's label (N,) and each label's first edge.
    """
    low, high = np.minimum(start, end, dtype=np.int64), np.maximum(start, end)
    return label_rows((low << 32 | high)[:, None])


def weld_vertices(surface: Surface, join_parts: bool = False) -> Topology:
    """Connect the faces of a surface whose vertices lie in [-1, 1].

    Vertices that differ by rounding alone are joined where that closes a crack. Closed parts that
    merely touch stay apart, unless `join_parts`.

    Raises:
        GimError: The total area is below `MIN_AREA`.
    """
    point, first_vertex = label_rows(np.rint(surface.vertices * WELD_STEPS_PER_UNIT))
    if not join_parts:
        exact, first_exact = label_points(surface.vertices)
        if len(first_exact) > len(first_vertex):
            faces = exact[surface.faces]
            edge, _ = pair_half_edges(faces)
            cracks = np.flatnonzero(np.bincount(edge)[edge] == 1)
            on_crack = np.zeros(len(first_exact), bool)
            on_crack[faces.take(cracks)] = on_crack[faces.take(get_next_half_edge(cracks))] = True
            point, first_vertex = label_rows(np.where(on_crack[exact], point, ~exact)[:, None])
    points, faces = surface.vertices[first_vertex], point[surface.faces]
    ordered = sort_corners(faces)
    kept = label_rows(ordered)[1]
    kept = kept[((ordered[:, 0] < ordered[:, 1]) & (ordered[:, 1] < ordered[:, 2]))[kept]]
    faces = faces.take(kept, axis=0)
    shapes = np.empty((len(faces), 3))
    _flatten_faces(points, faces, shapes)
    areas = shapes[:, 0] * shapes[:, 2] / 2
    if areas.sum() < MIN_AREA:
        raise GimError("expected a surface, but its triangles have no area")
    edge, twin = pair_half_edges(faces)
    return Topology(
        points=points,
        faces=faces,
        source_face=kept,
        shapes=shapes,
        areas=areas,
        edge=edge,
        twin=twin,
    )


def compute_face_areas(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(F,) areas of (F, 3) faces."""
    areas = np.empty(len(faces))
    _fill_face_areas(
        np.ascontiguousarray(points, np.float64), np.ascontiguousarray(faces, np.int32), areas
    )
    return areas


def compute_area_vectors(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(F, 3) normals of (F, 3) faces, each as long as its face's area."""
    vectors = np.empty((len(faces), 3))
    _fill_area_vectors(
        np.ascontiguousarray(points, np.float64), np.ascontiguousarray(faces, np.int32), vectors
    )
    return vectors


def compact_vertices(faces: np.ndarray, *by_vertex: np.ndarray) -> tuple[np.ndarray, ...]:
    """The faces, then each array, without the vertices that no face uses."""
    used = np.zeros(len(by_vertex[0]), bool)
    used[faces.ravel()] = True
    if used.all():
        return faces, *by_vertex
    renumbered = (np.cumsum(used, dtype=np.int32) - 1).take(faces)
    return renumbered, *(values.compress(used, axis=0) for values in by_vertex)


def sort_corners(faces: np.ndarray) -> np.ndarray:
    """`np.sort(faces, axis=1)`, several times faster for three columns."""
    a, b, c = faces.T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    return np.stack([low, a + b + c - low - high, high], axis=1)


def pair_half_edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `edge` and `twin` as `Topology` defines them."""
    start, end = faces.ravel().astype(np.int64), faces[:, [1, 2, 0]].ravel()
    edge, first = label_edges(start, end)
    twin = np.full(len(edge), -1)
    _link_twins(start, end.astype(np.int64, copy=False), edge, first, np.bincount(edge), twin)
    return edge, twin


@compile_kernel
def _link_twins(
    start: np.ndarray,
    end: np.ndarray,
    edge: np.ndarray,
    first: np.ndarray,
    counts: np.ndarray,
    twin: np.ndarray,
) -> None:
    for half_edge in range(len(edge)):
        other = first[edge[half_edge]]
        if other != half_edge and counts[edge[half_edge]] == 2 and start[other] == end[half_edge]:
            twin[half_edge], twin[other] = other, half_edge


@compile_kernel
def _fill_area_vectors(points: np.ndarray, faces: np.ndarray, vectors: np.ndarray) -> None:
    for face in range(len(faces)):
        x, y, z = compute_area_vector(points, faces[face, 0], faces[face, 1], faces[face, 2])
        vectors[face, 0], vectors[face, 1], vectors[face, 2] = x, y, z


@compile_kernel
def compute_squared_distance(points: np.ndarray, a: int, b: int) -> float:
    return (
        (points[a, 0] - points[b, 0]) ** 2
        + (points[a, 1] - points[b, 1]) ** 2
        + (points[a, 2] - points[b, 2]) ** 2
    )


@compile_kernel
def compute_area_vector(points: np.ndarray, a: int, b: int, c: int) -> tuple[float, float, float]:
    """A triangle's normal, as long as its area."""
    x1, y1, z1 = (
        points[b, 0] - points[a, 0],
        points[b, 1] - points[a, 1],
        points[b, 2] - points[a, 2],
    )
    x2, y2, z2 = (
        points[c, 0] - points[a, 0],
        points[c, 1] - points[a, 1],
        points[c, 2] - points[a, 2],
    )
    return (y1 * z2 - z1 * y2) / 2, (z1 * x2 - x1 * z2) / 2, (x1 * y2 - y1 * x2) / 2


@compile_kernel
def _fill_face_areas(points: np.ndarray, faces: np.ndarray, areas: np.ndarray) -> None:
    for face in range(len(faces)):
        x, y, z = compute_area_vector(points, faces[face, 0], faces[face, 1], faces[face, 2])
        areas[face] = np.sqrt(x * x + y * y + z * z)


@compile_kernel
def _flatten_faces(points: np.ndarray, faces: np.ndarray, shapes: np.ndarray) -> None:
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ab_ab = ab_ac = 0.0
        for axis in range(3):
            ab_ab += (points[b, axis] - points[a, axis]) ** 2
            ab_ac += (points[b, axis] - points[a, axis]) * (points[c, axis] - points[a, axis])
        x, y, z = compute_area_vector(points, a, b, c)
        shapes[face, 0] = np.sqrt(ab_ab)
        shapes[face, 1] = ab_ac / np.sqrt(ab_ab)
        shapes[face, 2] = 2 * np.sqrt((z * z + x * x + y * y) / ab_ab)


def compute_signed_areas(uv: np.ndarray) -> np.ndarray:
    """(F,) areas of (F, 3, 2) triangles."""
    areas = np.empty(len(uv))
    _fill_signed_areas(np.ascontiguousarray(uv), areas)
    return areas


@compile_kernel
def _fill_signed_areas(uv: np.ndarray, areas: np.ndarray) -> None:
    for face in range(len(uv)):
        row1, column1 = uv[face, 1, 0] - uv[face, 0, 0], uv[face, 1, 1] - uv[face, 0, 1]
        row2, column2 = uv[face, 2, 0] - uv[face, 0, 0], uv[face, 2, 1] - uv[face, 0, 1]
        areas[face] = (row1 * column2 - row2 * column1) / 2
