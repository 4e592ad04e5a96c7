"""Tangent frames as MikkTSpace defines them, which glTF and Blender use for normal maps."""

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.chart_adjacency import as_int32

type Vector = tuple[float, float, float]


def compute_tangents(
    vertices: np.ndarray, normals: np.ndarray, uv: np.ndarray, faces: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return (2V, 4) float32 unit tangents with their handedness, and (F, 3) indices into those.

    Row 2i is for vertex i's unmirrored faces, and row 2i + 1 for its mirrored ones.
    """
    tangents, corners = (
        np.zeros((2 * len(vertices), 4), np.float32),
        np.empty(faces.shape, np.int32),
    )
    _fill_tangents(
        np.ascontiguousarray(vertices, np.float64),
        np.ascontiguousarray(normals, np.float32),
        np.ascontiguousarray(uv, np.float64),
        as_int32(faces),
        tangents,
        corners,
    )
    return tangents, corners


@compile_lean_kernel
def compute_dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compile_lean_kernel
def compute_cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compile_lean_kernel
def add_scaled(a: Vector, of_a: float, b: Vector, of_b: float) -> Vector:
    return a[0] * of_a + b[0] * of_b, a[1] * of_a + b[1] * of_b, a[2] * of_a + b[2] * of_b


@compile_lean_kernel
def get_vector(rows: np.ndarray, index: int) -> Vector:
    return np.float64(rows[index, 0]), np.float64(rows[index, 1]), np.float64(rows[index, 2])


@compile_lean_kernel
def normalise_vector(vector: Vector) -> Vector:
    """A zero vector stays zero."""
    scale = 1 / np.sqrt(compute_dot(vector, vector) + 1e-300)
    return vector[0] * scale, vector[1] * scale, vector[2] * scale


@compile_lean_kernel
def _project_onto_plane(vector: Vector, normal: Vector) -> Vector:
    return normalise_vector(add_scaled(vector, 1.0, normal, -compute_dot(vector, normal)))


@compile_lean_kernel
def _fill_tangents(
    vertices: np.ndarray,
    normals: np.ndarray,
    uv: np.ndarray,
    faces: np.ndarray,
    tangents: np.ndarray,
    corners: np.ndarray,
) -> None:
    for face in range(len(faces)):
        for corner in range(3):
            a, b, c = faces[face, corner], faces[face, corner - 2], faces[face, corner - 1]
            origin, normal = get_vector(vertices, a), get_vector(normals, a)
            to_b = add_scaled(get_vector(vertices, b), 1.0, origin, -1.0)
            to_c = add_scaled(get_vector(vertices, c), 1.0, origin, -1.0)
            bv, cv = uv[b, 1] - uv[a, 1], uv[c, 1] - uv[a, 1]
            # v points down the image, so an unmirrored face has a negative determinant.
            determinant = (uv[b, 0] - uv[a, 0]) * cv - (uv[c, 0] - uv[a, 0]) * bv
            row = corners[face, corner] = 2 * a + (determinant > 0)
            along_u = _project_onto_plane(add_scaled(to_b, cv, to_c, -bv), normal)
            cosine = compute_dot(
                _project_onto_plane(to_b, normal), _project_onto_plane(to_c, normal)
            )
            weight = np.arccos(min(max(cosine, -1.0), 1.0)) * np.sign(determinant)
            for axis in range(3):
                tangents[row, axis] += weight * along_u[axis]
    for row in range(len(tangents)):
        tangent, normal = get_vector(tangents, row), get_vector(normals, row >> 1)
        if not compute_dot(tangent, tangent) > 1e-20:  # The UVs are degenerate.
            tangent = (0.0, 1.0, 0.0) if abs(normal[0]) > 0.9 else (1.0, 0.0, 0.0)
        tangents[row, 0], tangents[row, 1], tangents[row, 2] = _project_onto_plane(tangent, normal)
        tangents[row, 3] = -1 if row & 1 else 1
