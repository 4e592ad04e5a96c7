"""Find the parts that a model has generated twice, and that would z-fight (paper 4.5)."""

import numpy as np

from gim_core.arrays.grouping import compute_group_starts, expand_ranges, label_rows
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.arrays.spatial_grid import (
    RUN_COUNT,
    SpatialGrid,
    build_spatial_grid,
    get_neighbour_range,
)
from gim_core.geometry.chart_adjacency import as_int32
from gim_core.geometry.normals import compute_face_planes

# As fractions of the mesh's largest extent: the maximum distance from a duplicate to its original,
# and the minimum offset at which a smaller part is a decal or a lining.
MAX_DISTANCE, MIN_CLEARANCE = 0.008, 0.0003
SAME_FACING_COSINE = 0.7
COVERED_FRACTION, SIMILAR_AREA = 0.9, 0.85
MIN_SAMPLES, MAX_SAMPLES, ALL_SAMPLES = 6, 40, 10_000
# For each sample. They bound the time on an image of noise, where every face is near every other.
MAX_OVERLAPS, MAX_TESTS = 32, 30_000


def remove_duplicate_parts(
    points: np.ndarray, faces: np.ndarray, part_index: np.ndarray
) -> np.ndarray:
    """Remove each part, by (F,) `part_index`, that overlaps larger ones with similar normals.

    What merely lies inside another part stays, as does the back of a thin wall.
    """
    planes = compute_face_planes(points, faces)
    part_index = label_rows(part_index[:, None])[0]
    areas = np.bincount(part_index, planes[:, 3])
    rank = np.argsort(np.argsort(-areas, kind="stable"))
    sample_count = int(np.clip(ALL_SAMPLES // len(areas), MIN_SAMPLES, MAX_SAMPLES))
    sampled = _sample_faces_by_area(part_index, planes[:, 3], sample_count)

    size = max(map(np.ptp, points.T))
    sample, overlapped_face, height = _find_overlapped_faces(
        points, faces, planes, rank[part_index], sampled, MAX_DISTANCE * size
    )
    sample_part, face_part = sample // sample_count, part_index[overlapped_face]
    covered = (
        np.bincount(np.flatnonzero(np.bincount(sample)) // sample_count, minlength=len(areas))
        >= COVERED_FRACTION * sample_count
    )

    kept, bounds = (
        np.ones(len(areas), bool),
        np.searchsorted(sample_part, np.arange(len(areas) + 1)),
    )
    for candidate in sorted(np.flatnonzero(covered), key=rank.__getitem__):
        hits = np.arange(bounds[candidate], bounds[candidate + 1])
        hits = hits[kept[face_part[hits]]]
        if len(set(sample[hits].tolist())) >= COVERED_FRACTION * sample_count:
            has_clearance = max(height[hits].min(), -height[hits].max()) > MIN_CLEARANCE * size
            covering_part = np.bincount(face_part[hits]).argmax()
            kept[candidate] = (
                has_clearance and areas[candidate] < SIMILAR_AREA * areas[covering_part]
            )
    return faces[kept[part_index]]


def _sample_faces_by_area(
    part_index: np.ndarray, areas: np.ndarray, sample_count: int
) -> np.ndarray:
    """`sample_count` faces of every part, in part order, evenly spaced by area."""
    order = np.argsort(part_index, kind="stable")
    totals = np.bincount(part_index, areas)
    sample_part, step = expand_ranges(np.full(len(totals), sample_count))
    cumulative_areas = (
        compute_group_starts(totals)[sample_part]
        + totals[sample_part] * (step + 0.5) / sample_count
    )
    bounds = compute_group_starts(np.bincount(part_index))
    chosen = np.searchsorted(np.cumsum(areas[order]), cumulative_areas)
    return order[chosen.clip(bounds[sample_part], bounds[sample_part + 1] - 1)]


def _find_overlapped_faces(
    points: np.ndarray,
    faces: np.ndarray,
    planes: np.ndarray,
    rank: np.ndarray,
    sampled: np.ndarray,
    search_radius: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pair samples with the like-facing faces of lower rank straight below or above them.

    Returns the samples, those faces, and the signed heights over them.
    """
    corners = points.take(faces.T, axis=0)
    centres = (corners[0] + corners[1] + corners[2]) / 3
    offsets = (
        corners[:, :: 1 + len(faces) // ALL_SAMPLES] - centres[:: 1 + len(faces) // ALL_SAMPLES]
    )
    radius = np.hypot(search_radius, np.quantile(np.linalg.norm(offsets, axis=2).max(axis=0), 0.98))
    grid = build_spatial_grid(centres, radius)
    sorted_faces = np.c_[centres, planes, rank].take(grid.order, axis=0)
    pairs, heights = (
        np.empty((MAX_OVERLAPS * len(sampled), 2), int),
        np.empty(MAX_OVERLAPS * len(sampled)),
    )
    count = _fill_overlaps(
        points,
        as_int32(faces),
        grid,
        sorted_faces,
        np.argsort(grid.order)[sampled],
        search_radius,
        pairs,
        heights,
    )
    return pairs[:count, 0], pairs[:count, 1], heights[:count]


@compile_lean_kernel
def _fill_overlaps(
    points: np.ndarray,
    faces: np.ndarray,
    grid: SpatialGrid,
    rows: np.ndarray,
    sampled: np.ndarray,
    search_radius: float,
    pairs: np.ndarray,
    heights: np.ndarray,
) -> int:
    """`rows` holds each face's centre, normal, area and rank, in the grid's order."""
    count = 0
    for sample in range(len(sampled)):
        own, remaining_tests, last = sampled[sample], MAX_TESTS, count + MAX_OVERLAPS
        x, y, z = rows[own, 0], rows[own, 1], rows[own, 2]
        for run in range(RUN_COUNT):
            first, stop = get_neighbour_range(grid, grid.order[own], run)
            stop = min(stop, first + remaining_tests)
            remaining_tests -= stop - first
            for row in range(first, stop):
                u, v, w = rows[row, 3], rows[row, 4], rows[row, 5]
                height = (x - rows[row, 0]) * u + (y - rows[row, 1]) * v + (z - rows[row, 2]) * w
                cosine = u * rows[own, 3] + v * rows[own, 4] + w * rows[own, 5]
                if not (
                    (rows[row, 7] < rows[own, 7])
                    & (cosine > SAME_FACING_COSINE)
                    & (abs(height) < search_radius)
                    & (count < last)
                ):
                    continue
                face, inward = grid.order[row], np.inf
                for corner in range(3):
                    a, b = faces[face, corner], faces[face, (corner + 1) % 3]
                    ax, ay, az = points[a, 0] - x, points[a, 1] - y, points[a, 2] - z
                    bx, by, bz = points[b, 0] - x, points[b, 1] - y, points[b, 2] - z
                    inward = min(
                        inward,
                        u * (ay * bz - az * by) + v * (az * bx - ax * bz) + w * (ax * by - ay * bx),
                    )
                if inward >= -0.1 * rows[row, 6]:
                    pairs[count, 0], pairs[count, 1], heights[count] = sample, face, height
                    count += 1
    return count
