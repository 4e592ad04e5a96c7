"""Normals that are smooth across seams and sharp at creases."""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.chart_adjacency import (
    as_int32,
    find_chart_adjacency,
    get_other_corners,
    group_corners_by_point,
)
from gim_core.geometry.topology import compute_area_vector

CREASE_DEGREES = 40.0


@dataclass(frozen=True)
class Shading:
    """A mesh's vertices, repeated once for each normal that they have.

    Attributes:
        source: (N,) the mesh's vertex.
        normals: (N, 3) float32, of unit length.
        faces: (F, 3) int32 index into those two, in the mesh's order.
        point: (N,) equal where the positions are.
    """

    source: np.ndarray
    normals: np.ndarray
    faces: np.ndarray
    point: np.ndarray


def compute_shading(vertices: np.ndarray, faces: np.ndarray, crease_degrees: float) -> Shading:
    """Faces round a point share a normal, weighted by area, if no crease lies between them."""
    faces, point = as_int32(faces), find_chart_adjacency(vertices, faces).point
    welded = point.take(faces)
    start, corners = np.zeros(len(point) + 2, np.int32), np.empty(faces.size, np.int32)
    group_corners_by_point(welded, start, corners)
    planes = compute_face_planes(vertices, faces)
    source, normals = np.empty(faces.size, np.int32), np.empty((faces.size, 3), np.float32)
    split, (fan, done) = np.empty_like(faces), np.empty((2, np.diff(start).max()), np.int32)
    cosine = np.cos(np.radians(crease_degrees))
    count = _fill_normals(
        faces, welded, start, corners, planes, cosine, fan, done, source, normals, split
    )
    return Shading(
        source=source[:count],
        normals=normals[:count],
        faces=split,
        point=point.take(source[:count]),
    )


def compute_face_planes(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(F, 4) each face's unit normal, or +Y if it has none, and its area."""
    planes = np.empty((len(faces), 4))
    _fill_face_planes(np.ascontiguousarray(vertices, np.float64), as_int32(faces), planes)
    return planes


@compile_lean_kernel
def _fill_face_planes(vertices: np.ndarray, faces: np.ndarray, planes: np.ndarray) -> None:
    for face in range(len(faces)):
        x, y, z = compute_area_vector(vertices, faces[face, 0], faces[face, 1], faces[face, 2])
        area = np.sqrt(x * x + y * y + z * z)
        x, y, z = (x / area, y / area, z / area) if area > 0 else (0.0, 1.0, 0.0)
        planes[face, 0], planes[face, 1], planes[face, 2], planes[face, 3] = x, y, z, area


@compile_lean_kernel
def _compute_cosine(planes: np.ndarray, one: int, other: int) -> float:
    return (
        planes[one, 0] * planes[other, 0]
        + planes[one, 1] * planes[other, 1]
        + planes[one, 2] * planes[other, 2]
    )


@compile_lean_kernel
def _fill_normals(
    faces: np.ndarray,
    welded: np.ndarray,
    start: np.ndarray,
    corners: np.ndarray,
    planes: np.ndarray,
    crease_cosine: float,
    fan: np.ndarray,
    done: np.ndarray,
    source: np.ndarray,
    normals: np.ndarray,
    split: np.ndarray,
) -> int:
    count, half_cosine = 0, np.sqrt((1 + crease_cosine) / 2)
    for point in range(len(start) - 2):
        first, size = start[point], start[point + 1] - start[point]
        flat = True
        for index in range(size):
            done[index] = False
            flat &= (
                _compute_cosine(planes, corners[first] >> 2, corners[first + index] >> 2)
                > half_cosine
            )
        for seed in range(size):
            if done[seed]:
                continue
            # Flood-fill the fan of faces that smooth edges connect to the seed.
            fan[0], done[seed], reached, head = corners[first + seed], True, 1, 0
            x = y = z = 0.0
            while head < reached:
                face = fan[head] >> 2
                after, before = get_other_corners(welded, fan[head])
                head += 1
                x += planes[face, 0] * planes[face, 3]
                y += planes[face, 1] * planes[face, 3]
                z += planes[face, 2] * planes[face, 3]
                for index in range(size if reached < size else 0):
                    corner = corners[first + index]
                    other_after, other_before = get_other_corners(welded, corner)
                    beside = after == other_before or before == other_after
                    if not done[index] and (
                        flat
                        or (beside and _compute_cosine(planes, face, corner >> 2) >= crease_cosine)
                    ):
                        fan[reached], done[index] = corner, True
                        reached += 1
            length = np.sqrt(x * x + y * y + z * z)
            x, y, z = (x / length, y / length, z / length) if length > 0 else (0.0, 1.0, 0.0)

            earliest = count
            for index in range(reached):
                face, corner_index = fan[index] >> 2, fan[index] & 3
                copy = earliest
                while copy < count and source[copy] != faces[face, corner_index]:
                    copy += 1
                if copy == count:
                    source[copy] = faces[face, corner_index]
                    normals[copy, 0], normals[copy, 1], normals[copy, 2] = x, y, z
                    count += 1
                split[face, corner_index] = copy
    return count
