"""Where a source's UV islands end, so that texture filtering can stay inside them."""

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel

MAX_TRAVERSAL_STEPS = 24
MAX_TRACED_TEXELS = 2**20


def find_uv_neighbours(
    uv: np.ndarray, faces: np.ndarray, material: np.ndarray, twin: np.ndarray
) -> np.ndarray:
    """(F, 3) the face that continues the texture across each half-edge, or -1."""
    neighbours = np.full(faces.shape, -1, np.int32)
    _link_faces(uv, faces, material, twin, neighbours)
    return neighbours


def mark_boundary_texels(
    edges: np.ndarray, shape: tuple[int, ...], shift: int, wraps: np.ndarray, margin_texels: float
) -> np.ndarray:
    """Mark the texels of an image of `shape` within `margin_texels` of the (N, 2, 2) UV `edges`.

    Texel (i, j) is marked at (i >> shift, j >> shift).
    """
    edges = edges * shape[::-1]
    marks = np.zeros([((size - 1) >> shift) + 1 for size in shape], bool)
    # Edges that would cover the image, as with tiled UVs, are not traced.
    if not np.abs(edges[:, 1] - edges[:, 0]).sum() < min(shape[0] * shape[1], MAX_TRACED_TEXELS):
        return ~marks
    _trace_edges(edges, shape[0], shape[1], shift, wraps, margin_texels, marks)
    return marks


@compile_lean_kernel
def wrap_index(index: int, size: int, wrap: int) -> int:
    """`wrap` is the position of a mode in `surface.Wrap`."""
    if 0 <= index < size:
        return index
    if wrap == 0:
        return index % size
    if wrap == 1:
        return min(max(index, 0), size - 1)
    index %= 2 * size
    return min(index, 2 * size - 1 - index)


@compile_lean_kernel
def is_on_island(
    uv: np.ndarray, faces: np.ndarray, neighbours: np.ndarray, face: int, u: float, v: float
) -> bool:
    """Whether a traversal from `face` reaches (u, v) without crossing its island's boundary."""
    for _ in range(MAX_TRAVERSAL_STEPS):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ab = (uv[a, 0] - u) * (uv[b, 1] - v) - (uv[a, 1] - v) * (uv[b, 0] - u)
        bc = (uv[b, 0] - u) * (uv[c, 1] - v) - (uv[b, 1] - v) * (uv[c, 0] - u)
        ca = (uv[c, 0] - u) * (uv[a, 1] - v) - (uv[c, 1] - v) * (uv[a, 0] - u)
        if ab + bc + ca < 0:
            ab, bc, ca = -ab, -bc, -ca
        lowest = min(ab, bc, ca)
        if lowest >= 0:
            return ab + bc + ca > 0
        face = neighbours[face, 0 if ab == lowest else 1 if bc == lowest else 2]
        if face < 0:
            break
    return False


@compile_lean_kernel
def _compute_winding(uv: np.ndarray, a: int, b: int, c: int) -> float:
    return (uv[b, 0] - uv[a, 0]) * (uv[c, 1] - uv[a, 1]) - (uv[b, 1] - uv[a, 1]) * (
        uv[c, 0] - uv[a, 0]
    )


@compile_lean_kernel
def _link_faces(
    uv: np.ndarray,
    faces: np.ndarray,
    material: np.ndarray,
    twin: np.ndarray,
    neighbours: np.ndarray,
) -> None:
    for half_edge in range(len(twin)):
        if twin[half_edge] < half_edge:
            continue
        face, k, other, j = half_edge // 3, half_edge % 3, twin[half_edge] // 3, twin[half_edge] % 3
        a, b, c = faces[face, k], faces[face, (k + 1) % 3], faces[face, (k + 2) % 3]
        p, q, r = faces[other, j], faces[other, (j + 1) % 3], faces[other, (j + 2) % 3]
        if (
            material[face] == material[other]
            and uv[a, 0] == uv[q, 0]
            and uv[a, 1] == uv[q, 1]
            and uv[b, 0] == uv[p, 0]
            and uv[b, 1] == uv[p, 1]
            and _compute_winding(uv, a, b, c) * _compute_winding(uv, p, q, r) > 0
        ):
            neighbours[face, k], neighbours[other, j] = other, face


@compile_lean_kernel
def _trace_edges(
    edges: np.ndarray,
    height: int,
    width: int,
    shift: int,
    wraps: np.ndarray,
    margin: float,
    marks: np.ndarray,
) -> None:
    for edge in range(len(edges)):
        x0, y0 = edges[edge, 0, 0], edges[edge, 0, 1]
        dx, dy = edges[edge, 1, 0] - x0, edges[edge, 1, 1] - y0
        step_count = int(max(abs(dx), abs(dy))) + 1
        half_x, half_y = abs(dx) / step_count / 2 + margin, abs(dy) / step_count / 2 + margin
        for step in range(step_count):
            x, y = x0 + dx * (step + 0.5) / step_count, y0 + dy * (step + 0.5) / step_count
            for row in range(int(np.floor(y - half_y)), int(np.floor(y + half_y)) + 1):
                wrapped_row = wrap_index(row, height, wraps[1]) >> shift
                for column in range(int(np.floor(x - half_x)), int(np.floor(x + half_x)) + 1):
                    marks[wrapped_row, wrap_index(column, width, wraps[0]) >> shift] = True
