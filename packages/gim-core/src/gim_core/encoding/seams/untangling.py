"""Unfold the triangles that zipping has inverted.

Zipping slides boundary texels along their seam, sometimes past their inner neighbours. Those
neighbours are moved along the surface until every triangle faces as the source does. Boundary
texels stay where they are, so seams stay closed. A cluster of moves that does not unfold all of its
triangles is undone, as where a part is only a texel or two wide.
"""

import numpy as np

from gim_core.arrays.dilation import find_boundary_texels
from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.geometry.normals import compute_face_planes
from gim_core.geometry.topology import (
    Topology,
    compute_area_vector,
    compute_signed_areas,
    compute_squared_distance,
)
from gim_core.image.triangulation import order_cell_corners

# As fractions of a texel's area: a triangle below the minimum is enlarged to the target. A cluster
# that fails is tried with the next target, which takes it along another path.
MIN_AREA_FRACTION, TARGET_AREA_FRACTIONS = 0.002, (0.1, 0.4, 0.02)
MAX_RETRIED_TEXELS = 200
# A triangle whose normal is further than this from the source's is folded too.
MIN_COSINE = 0.5
# The source is smooth where the sum of its unit normals at three corners is this long.
MIN_SMOOTH_LENGTH = 2.6
MAX_STEP_TEXELS = 0.5
MAX_SHIFT_TEXELS = 5.0
# Once this many moves are spent, as on thousands of thin parts, each cell gets fewer visits.
MOVE_BUDGET, MAX_CELL_VISITS, REDUCED_CELL_VISITS = 8000, 100, 2
MAX_TRAVERSAL_STEPS = 16


def untangle_texels(
    positions: np.ndarray,
    face: np.ndarray,
    seam_texels: np.ndarray,
    topology: Topology,
    charts: Charts,
) -> None:
    """Move inner texels of (R, R, 3) `positions` near the (N,) flat indices `seam_texels`.

    `face` (R, R) is the face under each texel, and `charts` are in texels.
    """
    mask = face >= 0
    texel_areas = np.bincount(charts.chart, topology.areas) / np.maximum(
        np.bincount(charts.chart, compute_signed_areas(charts.uv)), 1
    )
    points, is_inner = positions.reshape(-1, 3), (mask & ~find_boundary_texels(mask)).ravel()
    # Scratch space. Pages that are never written cost nothing.
    original, queue = np.empty_like(points), np.empty(4 * len(seam_texels) + 1024, np.int64)
    seeds, planes = (
        seam_texels.astype(np.int64),
        compute_face_planes(topology.points, topology.faces),
    )
    for target_fraction in TARGET_AREA_FRACTIONS:
        state = np.zeros((4, mask.size), np.uint8)
        _relax_cells(
            points,
            face.ravel(),
            mask.ravel(),
            is_inner,
            len(face),
            topology.points,
            topology.faces,
            topology.twin,
            planes,
            texel_areas[charts.chart],
            target_fraction,
            seeds,
            queue,
            original,
            *state,
        )
        is_moved, is_failed = state[2:].view(bool)
        failed, moved = np.flatnonzero(is_failed), np.flatnonzero(is_moved)
        _undo_clusters(points, original, is_moved, len(face), np.r_[failed, moved], len(failed))
        seeds = moved[~is_moved[moved]]
        if not 0 < len(failed) <= MAX_RETRIED_TEXELS:
            break


@compile_lean_kernel
def _relax_cells(
    points: np.ndarray,
    face_at: np.ndarray,
    mask: np.ndarray,
    is_inner: np.ndarray,
    resolution: int,
    source_points: np.ndarray,
    source_faces: np.ndarray,
    twin: np.ndarray,
    planes: np.ndarray,
    texel_areas: np.ndarray,
    target_fraction: float,
    seeds: np.ndarray,
    queue: np.ndarray,
    original: np.ndarray,
    is_queued: np.ndarray,
    visits: np.ndarray,
    is_moved: np.ndarray,
    is_failed: np.ndarray,
) -> None:
    """Process a circular `queue` of 2×2 cells. One is queued again when a texel of it moves."""
    head = tail = move_count = 0
    for texel in seeds:
        tail = _enqueue_cells(queue, head, tail, is_queued, texel, resolution)
    while head < tail:
        cell = queue[head if head < len(queue) else head % len(queue)]
        head += 1
        is_queued[cell] = False
        a, b, c, d = order_cell_corners(points, mask, cell, resolution)
        for corners, opposite in (((a, b, c), d), ((c, d, a), b)):
            if not (mask[a] and mask[corners[1]] and mask[c]):
                continue
            texel_area = texel_areas[face_at[a]]
            # A cell that is slow to converge gets a looser bound.
            min_cosine = MIN_COSINE if visits[cell] < MAX_CELL_VISITS // 8 else MIN_COSINE / 2
            deficit, normal = _measure_fold(
                points,
                face_at,
                planes,
                corners,
                texel_area,
                target_fraction,
                min_cosine,
            )
            is_movable = is_inner[a] or is_inner[corners[1]] or is_inner[c]
            if deficit <= 0 or not (is_movable or is_inner[opposite]):
                continue
            if (
                visits[cell]
                >= (MAX_CELL_VISITS if move_count < MOVE_BUDGET else REDUCED_CELL_VISITS)
                or is_failed[a]
                or is_failed[b]
                or is_failed[c]
                or is_failed[d]
            ):
                is_failed[a] = is_failed[b] = is_failed[c] = is_failed[d] = True
                break
            visits[cell] += 1
            move_count += 1
            for texel in (a, b, c, d):
                if is_inner[texel] and not is_moved[texel]:
                    is_moved[texel] = True
                    for axis in range(3):
                        original[texel, axis] = points[texel, axis]
            if is_movable:
                _enlarge_triangle(points, is_inner, corners, normal, deficit, texel_area)
            else:
                _flip_diagonal(points, corners, opposite)
            for texel in (a, b, c, d):
                if is_inner[texel]:
                    _project_onto_source(
                        points, texel, source_points, source_faces, twin, face_at[texel]
                    )
                    tail = _enqueue_cells(queue, head, tail, is_queued, texel, resolution)
                    shift = 0.0
                    for axis in range(3):
                        shift += (points[texel, axis] - original[texel, axis]) ** 2
                    if not shift <= MAX_SHIFT_TEXELS**2 * texel_area:
                        is_failed[texel] = True
            break  # The cell is queued again, and its diagonal may have changed.


@compile_lean_kernel
def _enqueue_cells(
    queue: np.ndarray, head: int, tail: int, is_queued: np.ndarray, texel: int, resolution: int
) -> int:
    """Append the cells that contain `texel`, and return the new `tail`."""
    texel_row, texel_column = divmod(texel, resolution)
    for row in range(max(texel_row - 1, 0), min(texel_row + 1, resolution - 1)):
        for column in range(max(texel_column - 1, 0), min(texel_column + 1, resolution - 1)):
            cell = row * resolution + column
            if not is_queued[cell] and tail - head < len(queue):
                queue[tail if tail < len(queue) else tail % len(queue)] = cell
                is_queued[cell] = True
                tail += 1
    return tail


@compile_lean_kernel
def _undo_clusters(
    points: np.ndarray,
    original: np.ndarray,
    is_moved: np.ndarray,
    resolution: int,
    stack: np.ndarray,
    size: int,
) -> None:
    """Restore the moved texels that are connected to the first `size` texels of `stack`."""
    while size:
        size -= 1
        centre = stack[size]
        for middle in (centre - resolution, centre, centre + resolution):
            for texel in range(max(middle - 1, 0), min(middle + 2, len(points))):
                if is_moved[texel]:
                    is_moved[texel], stack[size] = False, texel
                    size += 1
                    for axis in range(3):
                        points[texel, axis] = original[texel, axis]


@compile_lean_kernel
def _measure_fold(
    points: np.ndarray,
    face_at: np.ndarray,
    planes: np.ndarray,
    corners: tuple[int, int, int],
    texel_area: float,
    target_fraction: float,
    min_cosine: float,
) -> tuple[float, tuple[float, float, float]]:
    """The area that a triangle must gain, or 0 if it is not folded, and the source's normal."""
    a, b, c = corners
    x, y, z = compute_area_vector(points, as_index(a), as_index(b), as_index(c))
    area = np.sqrt(x * x + y * y + z * z)
    nx = ny = nz = 0.0
    for texel in corners:
        face = as_index(face_at[as_index(texel)])
        p, q, r = planes[face, 0], planes[face, 1], planes[face, 2]
        if x * p + y * q + z * r > max(0.9 * area, MIN_AREA_FRACTION * texel_area):
            return 0.0, (nx, ny, nz)
        if planes[face, 3] > 0:
            nx, ny, nz = nx + p, ny + q, nz + r
    length = np.sqrt(nx * nx + ny * ny + nz * nz) + 1e-30
    normal = nx / length, ny / length, nz / length
    projected = (x * nx + y * ny + z * nz) / length
    # Across a crease the source has no one normal, and no one plane to move in.
    is_folded = length > MIN_SMOOTH_LENGTH and projected <= max(
        min_cosine * area, MIN_AREA_FRACTION * texel_area
    )
    # A triangle with two corners at one point is not decoded.
    shortest = min(
        compute_squared_distance(points, a, b),
        compute_squared_distance(points, b, c),
        compute_squared_distance(points, c, a),
    )
    if not is_folded or shortest == 0:
        return 0.0, normal
    upright_area = np.sqrt(max(area**2 - projected**2, 0.0))
    return max(target_fraction * texel_area, 2 * min_cosine * upright_area) - projected, normal


@compile_lean_kernel
def _enlarge_triangle(
    points: np.ndarray,
    is_inner: np.ndarray,
    corners: tuple[int, int, int],
    normal: tuple[float, float, float],
    deficit: float,
    texel_area: float,
) -> None:
    """Move the inner corners up the area's gradient, half of `normal` × the opposite edge."""
    a, b, c = corners
    ab, bc, ca = (
        compute_squared_distance(points, a, b),
        compute_squared_distance(points, b, c),
        compute_squared_distance(points, c, a),
    )
    squared_gradient = (is_inner[a] * bc + is_inner[b] * ca + is_inner[c] * ab) / 4
    step = min(deficit / squared_gradient, MAX_STEP_TEXELS * np.sqrt(texel_area / squared_gradient))
    for texel, start, end in ((a, b, c), (b, c, a), (c, a, b)):
        if is_inner[texel]:
            x, y = points[end, 0] - points[start, 0], points[end, 1] - points[start, 1]
            z = points[end, 2] - points[start, 2]
            points[texel, 0] += step / 2 * (normal[1] * z - normal[2] * y)
            points[texel, 1] += step / 2 * (normal[2] * x - normal[0] * z)
            points[texel, 2] += step / 2 * (normal[0] * y - normal[1] * x)


@compile_lean_kernel
def _project_onto_source(
    points: np.ndarray,
    texel: int,
    source_points: np.ndarray,
    source_faces: np.ndarray,
    twin: np.ndarray,
    face: int,
) -> None:
    """Traverse from `face` towards the point, and project the point onto the last face."""
    previous = -1
    for step in range(MAX_TRAVERSAL_STEPS):
        a, b, c = source_faces[face, 0], source_faces[face, 1], source_faces[face, 2]
        uu = uv = vv = up = vp = 0.0
        for axis in range(3):
            origin = source_points[a, axis]
            u, v = source_points[b, axis] - origin, source_points[c, axis] - origin
            p = points[texel, axis] - origin
            uu, uv, vv, up, vp = uu + u * u, uv + u * v, vv + v * v, up + u * p, vp + v * p
        determinant = max(uu * vv - uv * uv, 1e-60)
        of_b, of_c = (vv * up - uv * vp) / determinant, (uu * vp - uv * up) / determinant
        of_a = 1 - of_b - of_c
        lowest = min(of_a, of_b, of_c)
        across = twin[3 * face + (0 if of_c == lowest else 1 if of_a == lowest else 2)] // 3
        if lowest >= 0 or across < 0 or across == previous or step == MAX_TRAVERSAL_STEPS - 1:
            of_a, of_b, of_c = max(of_a, 0.0), max(of_b, 0.0), max(of_c, 0.0)
            for axis in range(3):
                points[texel, axis] = (
                    of_a * source_points[a, axis]
                    + of_b * source_points[b, axis]
                    + of_c * source_points[c, axis]
                ) / (of_a + of_b + of_c)
            return
        previous, face = face, across


@compile_lean_kernel
def _flip_diagonal(points: np.ndarray, corners: tuple[int, int, int], opposite: int) -> None:
    """Avoid a triangle of three boundary texels, by making the cell's other diagonal shorter."""
    a, b, c = corners
    ratio = 0.9 * np.sqrt(
        compute_squared_distance(points, a, c) / compute_squared_distance(points, b, opposite)
    )
    for axis in range(3):
        points[opposite, axis] += (1 - ratio) * (points[b, axis] - points[opposite, axis])
