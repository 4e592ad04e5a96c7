"""Which texels a mesh's faces sample."""

from dataclasses import replace

import numpy as np

from gim_core.arrays.dilation import dilate_image
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.chart_adjacency import as_int32
from gim_core.geometry.surface import Wrap
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.geometry.topology import label_points

WRAP_PERIODS: dict[Wrap, int] = {"clamp": 0, "repeat": 1, "mirror": 2}
UV_TOLERANCE = 1e-4
# How far beyond a face a texel counts as sampled: by nearest lookups, and by bilinear ones. Both
# are reduced by a tolerance for float32 UVs.
NEAREST_MARGIN_TEXELS, BILINEAR_MARGIN_TEXELS = -0.01, 0.49


def wrap_indices(indices: np.ndarray, size: int, wrap: Wrap) -> np.ndarray:
    """Map texel indices into [0, `size`), as a sampler does."""
    if wrap == "clamp":
        return indices.clip(0, size - 1)
    indices = indices % (WRAP_PERIODS[wrap] * size)
    return np.minimum(indices, 2 * size - 1 - indices)


def sample_texels(mesh: TexturedMesh, uv: np.ndarray) -> np.ndarray:
    """(N, 4) uint8: the nearest texel to each of (N, 2) `uv`."""
    column, row = (
        wrap_indices(np.floor(values * size).astype(np.int64) - (values == 1), size, wrap)
        for values, size, wrap in zip(uv.T, mesh.texture_size, mesh.wrap, strict=True)
    )
    return mesh.albedo_srgb.reshape(-1, 4).take(row * mesh.texture_size[0] + column, axis=0)


def is_outside_texture(uv: np.ndarray) -> np.ndarray:
    """(N,) whether each of (N, 2) `uv` lies outside [0, 1]."""
    return np.maximum(*np.abs(uv - 0.5).T) > 0.5 + UV_TOLERANCE


def normalise_tiling[M: TexturedMesh](mesh: M) -> M:
    """Shift each face's UVs by whole periods, so that they start in the texture's first period."""
    periods = np.array([WRAP_PERIODS[wrap] for wrap in mesh.wrap])
    if not periods.any() or not is_outside_texture(mesh.uv).any():
        return mesh
    minimum = mesh.uv[mesh.faces].min(axis=1).astype(np.float64)
    shift = (np.floor((minimum + UV_TOLERANCE) / np.maximum(periods, 1)) * periods).repeat(3, 0)
    vertex, first = label_points(shift, group=mesh.faces.ravel())
    split = mesh.take_vertices(mesh.faces.ravel()[first], vertex.reshape(-1, 3))
    return replace(split, uv=(split.uv - shift[first]).astype(np.float32))


def find_faces_over(mesh: TexturedMesh, is_selected: np.ndarray) -> np.ndarray:
    """(F,) whether each face overlaps a texel of the (H, W) mask `is_selected`."""
    found = np.zeros(len(mesh.faces), bool)
    if not is_selected.any():
        return found
    mesh = normalise_tiling(mesh)
    row_sums = np.pad(is_selected.cumsum(axis=1, dtype=np.int32), ((0, 0), (1, 0)))
    _find_faces(_scale_to_texels(mesh), as_int32(mesh.faces), row_sums, found)
    return found | _find_wrapping_faces(mesh)


def find_used_texels(mesh: TexturedMesh) -> np.ndarray:
    """(H, W) whether a bilinear lookup on some face reads each texel."""
    mesh, (width, height) = normalise_tiling(mesh), mesh.texture_size
    if _find_wrapping_faces(mesh).any():
        return np.ones((height, width), bool)
    row_steps = np.zeros((height, width + 1), np.int32)
    _mark_spans(_scale_to_texels(mesh), as_int32(mesh.faces), row_steps)
    return row_steps.cumsum(axis=1, dtype=np.int32)[:, :-1] > 0


def erase_unused_texels[M: TexturedMesh](mesh: M) -> M:
    """Replace each texel that no face samples by the nearest one that a face does."""

    def erase(image: np.ndarray) -> np.ndarray:
        return dilate_image(image, find_used_texels(replace(mesh, albedo_srgb=image)))

    return replace(
        mesh, albedo_srgb=erase(mesh.albedo_srgb), maps=mesh.maps.transform_images(erase)
    )


def find_face_labels(mesh: TexturedMesh, labels: np.ndarray) -> np.ndarray | None:
    """(F,) the value of (H, W) int32 `labels` under each face, or None if a face has two."""
    mesh = normalise_tiling(replace(mesh, albedo_srgb=labels))
    found = np.empty(len(mesh.faces), np.int32)
    if _find_wrapping_faces(mesh).any():
        return None
    is_uniform = _label_faces(_scale_to_texels(mesh), as_int32(mesh.faces), labels, found)
    return found if is_uniform else None


def _find_wrapping_faces(mesh: TexturedMesh) -> np.ndarray:
    """(F,) the faces that cross the texture's edge, which are taken to sample all of it."""
    if mesh.wrap == ("clamp", "clamp"):
        return np.zeros(len(mesh.faces), bool)
    return is_outside_texture(mesh.uv)[mesh.faces].any(axis=1)


def _scale_to_texels(mesh: TexturedMesh) -> np.ndarray:
    return np.ascontiguousarray(mesh.uv.astype(np.float64).clip(0, 1) * mesh.texture_size)


@compile_lean_kernel
def _round_span(low: float, high: float, margin: float, size: int) -> tuple[int, int]:
    """The start and stop of the texels that overlap [low - margin, high + margin]; never empty."""
    start = min(max(int(np.floor(low - margin)), 0), size - 1)
    return start, min(max(int(np.floor(high + margin)), start), size - 1) + 1


@compile_lean_kernel
def _compute_row_span(
    texels: np.ndarray, faces: np.ndarray, face: int, margin: float, height: int
) -> tuple[int, int]:
    a, b, c = texels[faces[face, 0], 1], texels[faces[face, 1], 1], texels[faces[face, 2], 1]
    return _round_span(min(a, b, c), max(a, b, c), margin, height)


@compile_lean_kernel
def _compute_column_span(
    texels: np.ndarray, faces: np.ndarray, face: int, row: int, margin: float, width: int
) -> tuple[int, int]:
    """Clip the face's edges to the row, and return the columns between them."""
    top, bottom = row - abs(margin), row + 1 + abs(margin)
    left, right = float(width), 0.0
    for corner in range(3):
        start, end = faces[face, corner], faces[face, (corner + 1) % 3]
        x0, y0, x1, y1 = texels[start, 0], texels[start, 1], texels[end, 0], texels[end, 1]
        if min(y0, y1) <= bottom and max(y0, y1) >= top:
            slope = (x1 - x0) / (y1 - y0) if y1 != y0 else 0.0
            entering = x0 + slope * (min(max(y0, top), bottom) - y0)
            leaving = x1 + slope * (min(max(y1, top), bottom) - y1)
            left, right = min(left, entering, leaving), max(right, entering, leaving)
    return _round_span(left, right, margin, width)


@compile_lean_kernel
def _find_faces(
    texels: np.ndarray, faces: np.ndarray, row_sums: np.ndarray, found: np.ndarray
) -> None:
    height, width, margin = len(row_sums), row_sums.shape[1] - 1, NEAREST_MARGIN_TEXELS
    for face in range(len(faces)):
        top, bottom = _compute_row_span(texels, faces, face, margin, height)
        for row in range(top, bottom):
            left, right = _compute_column_span(texels, faces, face, row, margin, width)
            found[face] |= row_sums[row, right] > row_sums[row, left]


@compile_lean_kernel
def _mark_spans(texels: np.ndarray, faces: np.ndarray, row_steps: np.ndarray) -> None:
    height, width, margin = len(row_steps), row_steps.shape[1] - 1, BILINEAR_MARGIN_TEXELS
    for face in range(len(faces)):
        top, bottom = _compute_row_span(texels, faces, face, margin, height)
        for row in range(top, bottom):
            left, right = _compute_column_span(texels, faces, face, row, margin, width)
            row_steps[row, left] += 1
            row_steps[row, right] -= 1


@compile_lean_kernel
def _label_faces(
    texels: np.ndarray, faces: np.ndarray, labels: np.ndarray, found: np.ndarray
) -> bool:
    (height, width), margin = labels.shape, NEAREST_MARGIN_TEXELS
    for face in range(len(faces)):
        top, bottom = _compute_row_span(texels, faces, face, margin, height)
        for row in range(top, bottom):
            left, right = _compute_column_span(texels, faces, face, row, margin, width)
            if row == top:
                found[face] = labels[row, left]
            for column in range(left, right):
                if labels[row, column] != found[face]:
                    return False
    return True
