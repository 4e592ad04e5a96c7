"""Convert normals between object space and a mesh's tangent space.

A mesh's normal map is relative to the normals that it is exported with by default.
"""

from dataclasses import dataclass, replace

import numpy as np

from gim_core.arrays.dilation import dilate_image
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.material_maps import is_constant, quantise_unit_values
from gim_core.geometry.normals import CREASE_DEGREES, compute_shading
from gim_core.geometry.tangents import (
    Vector,
    add_scaled,
    compute_cross,
    compute_dot,
    compute_tangents,
    get_vector,
    normalise_vector,
)
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.texture.interpolation import SurfaceSamples
from gim_core.texture.rasteriser import rasterise_faces
from gim_core.texture.texel_usage import is_outside_texture

# Float32 UVs are rounded to this grid, so that a vertex on a texel's centre covers that texel.
SUBTEXEL_STEPS = 256
INTERIOR_WEIGHT, MAX_OVERLAP_FRACTION = 0.01, 0.01


@dataclass(frozen=True, kw_only=True)
class Frames:
    """(V, 3) float32 normals and (T, 4) tangents, with (F, 3) int32 corner indices into each."""

    normals: np.ndarray
    normal_index: np.ndarray
    tangents: np.ndarray
    tangent_index: np.ndarray


def convert_normals(
    frames: Frames, samples: SurfaceSamples, vectors: np.ndarray, *, to_tangent_space: bool
) -> np.ndarray:
    """Convert (R, R, 3) vectors to unit float32 ones in the other space; 0 without a sample."""
    converted = np.zeros(vectors.shape, np.float32)
    _convert_vectors(
        samples.face.ravel(),
        samples.weights.reshape(-1, 2),
        frames.normals,
        frames.normal_index,
        frames.tangents,
        frames.tangent_index,
        np.ascontiguousarray(vectors, np.float32).reshape(-1, 3),
        to_tangent_space,
        converted.reshape(-1, 3),
    )
    return converted


def bake_normal_map[M: TexturedMesh](
    mesh: M, normals: np.ndarray, crease_degrees: float = CREASE_DEGREES
) -> M:
    """Give `mesh` the normal map that shades it with (A, A, 3) object-space `normals`."""
    samples = _rasterise_uv(mesh, mesh.faces, len(normals))
    frames = _build_frames(mesh, crease_degrees)
    vectors = convert_normals(frames, samples, normals, to_tangent_space=True)
    image = dilate_image(quantise_unit_values(vectors / 2 + 0.5), samples.face >= 0)
    return replace(mesh, maps=replace(mesh.maps, tangent_normals=image))


def transfer_normal_map[M: TexturedMesh](
    source: TexturedMesh, target: M, crease_degrees: float = CREASE_DEGREES
) -> M:
    """Bake the normal map of `target`, which is on the atlas of `source`, to shade as that does.

    A map that is tiled or shared by several faces has no object-space form, and stays as it is.
    """
    image = source.maps.get_image("tangent_normals")
    if (
        is_constant(image)
        or image.shape[0] != image.shape[1]
        or is_outside_texture(source.uv).any()
    ):
        return target
    samples = _rasterise_uv(source, source.faces, len(image))
    if _has_overlaps(source, samples):
        return target
    frames = _build_frames(source, CREASE_DEGREES)
    normals = convert_normals(frames, samples, decode_normal_map(image), to_tangent_space=False)
    return bake_normal_map(target, dilate_image(normals, samples.face >= 0), crease_degrees)


def decode_normal_map(image: np.ndarray) -> np.ndarray:
    return image * np.float32(2 / 255) - 1


def _build_frames(mesh: TexturedMesh, crease_degrees: float) -> Frames:
    shading = compute_shading(mesh.vertices, mesh.faces, crease_degrees)
    vertices, uv = (values.take(shading.source, axis=0) for values in (mesh.vertices, mesh.uv))
    tangents, corners = compute_tangents(vertices, shading.normals, uv, shading.faces)
    return Frames(
        normals=shading.normals,
        normal_index=shading.faces,
        tangents=tangents,
        tangent_index=corners,
    )


def _rasterise_uv(mesh: TexturedMesh, faces: np.ndarray, resolution: int) -> SurfaceSamples:
    screen = np.zeros((len(mesh.uv), 3))
    screen[:, :2] = np.rint(mesh.uv[:, ::-1] * np.float64(resolution * SUBTEXEL_STEPS))
    return rasterise_faces(screen / SUBTEXEL_STEPS - (0.5, 0.5, 0), faces, resolution)


def _has_overlaps(mesh: TexturedMesh, first: SurfaceSamples) -> bool:
    """Whether texels inside one face lie in another too. The first face over a texel takes it."""
    last = len(mesh.faces) - 1 - _rasterise_uv(mesh, mesh.faces[::-1], len(first.face)).face
    b, c = np.moveaxis(first.weights, -1, 0)
    is_interior = np.minimum(np.minimum(b, c), 1 - b - c) > INTERIOR_WEIGHT
    overlap_count = np.count_nonzero(is_interior & (last != first.face))
    return bool(overlap_count > MAX_OVERLAP_FRACTION * np.count_nonzero(first.face >= 0))


@compile_lean_kernel
def _interpolate_vector(
    rows: np.ndarray, corners: np.ndarray, face: int, of_b: float, of_c: float
) -> Vector:
    a, b = get_vector(rows, corners[face, 0]), get_vector(rows, corners[face, 1])
    return add_scaled(
        add_scaled(a, 1 - of_b - of_c, b, of_b), 1.0, get_vector(rows, corners[face, 2]), of_c
    )


@compile_lean_kernel
def _convert_vectors(
    face_at: np.ndarray,
    weights: np.ndarray,
    normals: np.ndarray,
    normal_index: np.ndarray,
    tangents: np.ndarray,
    tangent_index: np.ndarray,
    vectors: np.ndarray,
    to_tangent_space: bool,
    converted: np.ndarray,
) -> None:
    for texel in range(len(face_at)):
        face = face_at[texel]
        if face < 0:
            continue
        of_b, of_c = np.float64(weights[texel, 0]), np.float64(weights[texel, 1])
        normal = _interpolate_vector(normals, normal_index, face, of_b, of_c)
        tangent = _interpolate_vector(tangents, tangent_index, face, of_b, of_c)
        bitangent = compute_cross(normal, tangent)
        handedness, vector = tangents[tangent_index[face, 0], 3], get_vector(vectors, texel)
        if to_tangent_space:  # Cramer's rule. The determinant is positive, so it can be left out.
            result = (
                compute_dot(vector, compute_cross(bitangent, normal)),
                compute_dot(vector, bitangent) * handedness,
                compute_dot(vector, compute_cross(tangent, bitangent)),
            )
        else:
            in_plane = add_scaled(tangent, vector[0], bitangent, vector[1] * handedness)
            result = add_scaled(in_plane, 1.0, normal, vector[2])
        if not compute_dot(result, result) > 1e-20:
            result = (0.0, 0.0, 1.0)
        converted[texel, 0], converted[texel, 1], converted[texel, 2] = normalise_vector(result)
