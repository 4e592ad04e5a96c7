"""Close the narrow holes and pinholes that stitching leaves in a generated surface.

Stitching pairs edges that are parallel, which fails where three charts meet. What is left is
closed from its sharpest corners inwards: the two neighbours of such a corner become one point.
"""

import math

import numpy as np

from gim_core.arrays.grouping import label_components, sum_groups
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.chart_adjacency import find_chart_adjacency
from gim_core.geometry.topology import compute_face_areas, compute_squared_distance

# Lengths are in units of the distance between neighbouring texels.
MAX_WIDTH, PINHOLE_PERIMETER = 2.5, 12.0
SHARP_COSINE = 0.3
# The width limit rises in this many steps, so that narrower corners close first.
WIDTH_STEPS = 12
# With a smaller sum of face angles, a corner is the tip of a strip and not of a hole.
MIN_ANGLE_SUM_RADIANS = 0.85 * math.pi


def close_narrow_holes(
    points: np.ndarray, faces: np.ndarray, spacing: float
) -> tuple[np.ndarray, np.ndarray]:
    """New (V, 3) points, and the faces that still have an area. `spacing` is the unit of length."""
    joins = find_chart_adjacency(points, faces)
    start, end = joins.point[joins.ends[:, joins.is_open]]
    # A boundary can be traversed only through points with equal in-degree and out-degree.
    balanced = np.bincount(start, minlength=len(points)) == np.bincount(end, minlength=len(points))
    after = np.arange(len(start))
    entering, leaving = np.flatnonzero(balanced[end]), np.flatnonzero(balanced[start])
    after[entering[end[entering].argsort()]] = leaving[start[leaving].argsort()]

    loop = label_components(len(start), np.arange(len(start)), after)
    perimeters = np.bincount(loop, np.linalg.norm(points[end] - points[start], axis=1) / spacing)
    pairs = _find_merge_pairs(
        points[start] / spacing,
        after,
        _compute_angle_sums(points, joins.point.take(faces), start),
        perimeters[loop] < PINHOLE_PERIMETER,
    )
    group = label_components(len(points), *start[pairs].T)
    points = (sum_groups(group, points, group.max() + 1) / np.bincount(group)[:, None])[group]
    welded = group[joins.point][faces]
    return points[joins.point], faces[(welded != np.roll(welded, 1, axis=1)).all(axis=1)]


def _compute_angle_sums(points: np.ndarray, faces: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """The sum of the face angles at each point of `indices`."""
    is_needed = np.bincount(indices, minlength=len(points)).astype(bool).take(faces.T)
    faces = faces.compress(is_needed.any(axis=0), axis=0)
    corners = points[faces]
    one, other = (np.roll(corners, shift, axis=1) - corners for shift in (1, -1))
    sines = 2 * compute_face_areas(points, faces)[:, None]
    angles = np.arctan2(sines, np.einsum("fki,fki->fk", one, other))
    return np.bincount(faces.ravel(), angles.ravel(), len(points))[indices]


def _find_merge_pairs(
    positions: np.ndarray, successors: np.ndarray, angles: np.ndarray, in_pinhole: np.ndarray
) -> np.ndarray:
    """(N, 2) boundary nodes to merge, narrowest first. A terminal node is its own successor."""
    after, before = successors.copy(), np.arange(len(successors))
    linked = np.flatnonzero(after != before)
    before[after[linked]] = linked
    pairs = np.empty((len(after), 2), np.int64)
    return pairs[: _merge_corners(positions, before, after, angles, in_pinhole, pairs)]


@compile_lean_kernel
def _merge_corners(
    positions: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    angle_sums: np.ndarray,
    in_pinhole: np.ndarray,
    pairs: np.ndarray,
) -> int:
    count = 0
    for step in range(1, WIDTH_STEPS + 1):
        previous_count = -1
        while count > previous_count:
            previous_count = count
            for node in range(len(after)):
                a, b = before[node], after[node]
                if (a == node) | (b == node) | (a == b) or angle_sums[node] < MIN_ANGLE_SUM_RADIANS:
                    continue
                width = compute_squared_distance(positions, a, b)
                if width >= (MAX_WIDTH * step / WIDTH_STEPS) ** 2:
                    continue
                left = compute_squared_distance(positions, a, node)
                right = compute_squared_distance(positions, b, node)
                is_sharp = left + right - width > 2 * SHARP_COSINE * np.sqrt(left * right)
                if not (is_sharp or in_pinhole[node]):
                    continue
                pairs[count, 0], pairs[count, 1] = a, b
                count += 1
                for axis in range(3):
                    positions[a, axis] = (positions[a, axis] + positions[b, axis]) / 2
                angle_sums[a] += angle_sums[b]
                after[a] = a if after[b] == b else after[b]
                if after[b] != b:
                    before[after[b]] = a
                after[node], after[b] = node, b
    return count
