"""Triangulate a geometry image with a quadtree, whose leaves are flat square blocks of cells.

A cell lies between 2×2 texels. Every boundary texel stays a vertex, and a block with additional
vertices on its edges is a fan around its centre, so the mesh has no T-junction.
"""

import numpy as np

from gim_core.arrays.dilation import find_boundary_texels
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.topology import compute_area_vector, compute_squared_distance
from gim_core.image.triangulation import order_cell_corners

# A deviation within the block's plane moves only the texture.
TANGENTIAL_WEIGHT = 0.1


def compute_block_errors(points: np.ndarray, mask: np.ndarray, level_count: int) -> np.ndarray:
    """(R, R) float32 squared errors of the blocks of 2, 4, ... 2 ** `level_count` cells.

    A block's error is stored at its centre texel, and is at least that of its quarters. It is
    infinite unless the (R, R) `mask` covers the block. `points` is (R × R, 3) float32.
    """
    errors = np.full(mask.shape, np.inf, np.float32)
    for level in range(level_count):
        _fill_block_errors(points, mask.ravel(), len(mask), 1 << level, errors.ravel())
    return errors


def triangulate_blocks(
    points: np.ndarray, mask: np.ndarray, is_flat: np.ndarray, max_edge_length: float
) -> np.ndarray:
    """(F, 3) int32 flat texel indices. The (R, R) `is_flat` marks the centres of flat blocks.

    Outside those blocks the 2×2 rule applies, without faces that exceed `max_edge_length`.
    """
    leaves = np.empty((2 * np.count_nonzero(mask), 2), np.int32)
    is_vertex, is_covered = find_boundary_texels(mask), np.zeros_like(mask)
    leaves = leaves[: _list_leaves(mask, is_flat, is_covered, is_vertex, leaves)]
    faces = np.empty((4 * len(leaves) + 2 * np.count_nonzero(is_vertex), 3), np.int32)
    face_count = _triangulate_leaves(
        points, mask.ravel(), len(mask), leaves, is_vertex.ravel(), max_edge_length**2, faces
    )
    return faces[:face_count]


@compile_lean_kernel
def _compute_midpoint_error(
    points: np.ndarray, start: int, end: int, x: float, y: float, z: float
) -> float:
    """Of the texel halfway between two others, in a block with the unit normal (x, y, z)."""
    middle = (start + end) >> 1
    u = (points[start, 0] + points[end, 0]) / 2 - points[middle, 0]
    v = (points[start, 1] + points[end, 1]) / 2 - points[middle, 1]
    w = (points[start, 2] + points[end, 2]) / 2 - points[middle, 2]
    return (u * x + v * y + w * z) ** 2 + TANGENTIAL_WEIGHT * (u * u + v * v + w * w)


@compile_lean_kernel
def _fill_block_errors(
    points: np.ndarray, mask: np.ndarray, resolution: int, half: int, errors: np.ndarray
) -> None:
    down = half * resolution
    for row in range(half, resolution - half, 2 * half):
        for centre in range(row * resolution + half, (row + 1) * resolution - half, 2 * half):
            a, b = centre - down - half, centre + down - half
            c, d = centre + down + half, centre - down + half
            error = 0.0
            for corner in (a, b, c, d):
                if half > 1:
                    error = max(error, errors[(corner + centre) >> 1])
                elif not (mask[corner] and mask[centre]):
                    error = np.inf
            if half == 1 and not (
                mask[a + 1] and mask[b + 1] and mask[a + down] and mask[d + down]
            ):
                error = np.inf
            if error == np.inf:
                continue
            x, y, z = compute_area_vector(points, a, b, c)
            scale = 1 / np.sqrt(x * x + y * y + z * z + 1e-30)
            x, y, z = x * scale, y * scale, z * scale
            for start, end in ((a, b), (b, c), (c, d), (d, a), (a, c), (b, d)):
                error = max(error, _compute_midpoint_error(points, start, end, x, y, z))
            errors[centre] = error


@compile_lean_kernel
def _list_leaves(
    mask: np.ndarray,
    is_flat: np.ndarray,
    is_covered: np.ndarray,
    is_vertex: np.ndarray,
    leaves: np.ndarray,
) -> int:
    """Store each leaf's top left texel and edge length, and mark its corners in `is_vertex`."""
    resolution, count = len(mask), 0
    for row in range(resolution - 1):
        for column in range(resolution - 1):
            if is_covered[row, column] or not (mask[row, column] or mask[row, column + 1]):
                continue
            size = 1
            while (
                (row | column) & size == 0
                and max(row, column) + 2 * size < resolution
                and is_flat[row + size, column + size]
            ):
                size *= 2
            for covered_row in range(row, row + size):
                for covered_column in range(column, column + size):
                    is_covered[covered_row, covered_column] = True
            is_vertex[row, column] = is_vertex[row + size, column + size] = True
            is_vertex[row + size, column] = is_vertex[row, column + size] = True
            leaves[count, 0], leaves[count, 1] = row * resolution + column, size
            count += 1
    return count


@compile_lean_kernel
def _triangulate_leaves(
    points: np.ndarray,
    mask: np.ndarray,
    resolution: int,
    leaves: np.ndarray,
    is_vertex: np.ndarray,
    max_squared_length: float,
    faces: np.ndarray,
) -> int:
    count = 0
    for leaf in range(len(leaves)):
        origin, size = int(np.int64(leaves[leaf, 0])), int(np.int64(leaves[leaf, 1]))
        if size == 1:
            a, b, c, d = order_cell_corners(points, mask, origin, resolution)
        else:
            first_face, previous, texel = count, origin, origin
            for step in (resolution, 1, -resolution, -1):
                for _ in range(size):
                    texel += step
                    if is_vertex[texel]:
                        faces[count, 0], faces[count, 1] = previous, texel
                        faces[count, 2] = origin + (size >> 1) * (resolution + 1)
                        previous, count = texel, count + 1
            if count - first_face > 4:
                continue
            count = first_face
            a, b, d = origin, origin + size * resolution, origin + size
            c = b + size
        for first, middle, last in ((a, b, c), (c, d, a)):
            longest = max(
                compute_squared_distance(points, first, middle),
                compute_squared_distance(points, middle, last),
                compute_squared_distance(points, last, first),
            )
            if size > 1 or (mask[a] and mask[middle] and mask[c] and longest <= max_squared_length):
                faces[count, 0], faces[count, 1], faces[count, 2] = first, middle, last
                count += 1
    return count
