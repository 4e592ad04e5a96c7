"""Approximate a mesh by a few convex hulls.

It starts from the parts, cuts the concave ones along axis planes, and merges the cheapest pairs.
A segment's cost is the free space inside its hull. During the search a hull is a discrete oriented
polytope: its `support` is its furthest extent along each of `DIRECTIONS`.
"""

from itertools import product
from math import gcd
from typing import NamedTuple

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel
from gim_core.editing.convex_hulls import Hull, build_hull
from gim_core.editing.free_space import sample_free_space
from gim_core.mesh import Mesh
from gim_core.simplification.decimation import reduce_faces
from gim_core.write.common import group_indices_by_label

MAX_HULLS, MAX_PARTS, MAX_CUTS, MAX_FACES = 8, 48, 24, 20_000
CUTS_PER_AXIS = 15
# Costs are fractions of the bounding box's volume. Below this, a cut or a hull is not worthwhile.
NEGLIGIBLE_COST = 0.004
MIN_THICKNESS_FRACTION = 0.004
# The axes come first, because they reject most probes.
DIRECTIONS = np.array(
    sorted(
        (each for each in product(range(-2, 3), repeat=3) if gcd(*each) == 1),
        key=lambda each: sum(map(abs, each)),
    ),
    np.float32,
)


class _Segment(NamedTuple):
    """(F, 3, 3) triangles, their (D,) support, and the (N, D) projections of the probes inside."""

    triangles: np.ndarray
    support: np.ndarray
    probes: np.ndarray


def build_collision_hulls(mesh: Mesh, max_count: int = MAX_HULLS) -> list[Hull]:
    """At most `max_count` convex hulls that cover `mesh`, the largest first."""
    low, extent = mesh.bounds[0], np.ptp(mesh.bounds, axis=0)
    mesh = reduce_faces(mesh, MAX_FACES)[0]
    triangles = (mesh.vertices - low)[mesh.faces]
    free_points, probe_weight = sample_free_space(triangles)
    # In the unit cube, `DIRECTIONS` fit a long or flat mesh as well as a compact one.
    scale = np.maximum(extent, extent.max() * MIN_THICKNESS_FRACTION)
    triangles, probes = triangles / scale, _project_points(free_points / scale)
    negligible_count = NEGLIGIBLE_COST / probe_weight

    parts = mesh.parts.of_face * (len(mesh.parts.names) <= MAX_PARTS)
    segments = [
        _build_segment(triangles[faces], probes) for _, faces in group_indices_by_label(parts)
    ]
    for _ in range(MAX_CUTS):
        index = int(np.argmax([len(segment.probes) for segment in segments]))
        if len(segments[index].probes) <= negligible_count:
            break
        segments += _cut_segment(segments.pop(index))

    hulls = [
        build_hull(
            np.concatenate([segments[index].triangles for index in group]).reshape(-1, 3) * scale,
            extent.max() * MIN_THICKNESS_FRACTION,
        )
        for group in _merge_segments(segments, probes, max_count, negligible_count)
    ]
    hulls.sort(key=lambda hull: -np.ptp(hull.vertices, axis=0).prod())
    return [Hull(hull.vertices + low, hull.faces) for hull in hulls]


def _project_points(points: np.ndarray) -> np.ndarray:
    return points.astype(np.float32) @ DIRECTIONS.T


def _build_segment(triangles: np.ndarray, probes: np.ndarray) -> _Segment:
    support = _project_points(triangles.reshape(-1, 3)).max(axis=0)
    return _Segment(triangles, support, probes[(probes <= support).all(axis=1)])


def _cut_segment(segment: _Segment) -> list[_Segment]:
    """Cut along the evenly spaced plane that leaves the fewest probes inside the two hulls."""
    points = segment.triangles.reshape(-1, 3)
    low, extent, projections = points.min(axis=0), np.ptp(points, axis=0), _project_points(points)
    positions = np.arange(1, CUTS_PER_AXIS + 1) / (CUTS_PER_AXIS + 1)
    candidates = []
    for axis in np.flatnonzero(extent > 1e-6).tolist():
        slabs = np.full((CUTS_PER_AXIS + 1, len(DIRECTIONS)), -np.inf, np.float32)
        heights = (points[:, axis] - low[axis]) * (len(slabs) / extent[axis])
        _fill_slab_supports(heights, projections, slabs)
        below = np.maximum.accumulate(slabs)[:-1]
        above = np.maximum.accumulate(slabs[::-1])[-2::-1]
        costs = _count_probes(segment.probes, below) + _count_probes(segment.probes, above)
        # No single cut opens the space under a table, so ties go to the middle of the longest axis.
        costs = costs - extent[axis] * np.minimum(positions, 1 - positions)
        candidates.append((costs.min(), axis, low[axis] + extent[axis] * positions[costs.argmin()]))
    _, axis, height = min(candidates)
    distances = segment.triangles[..., axis] - height
    return [
        _build_segment(_clip_triangles(segment.triangles, sign * distances), segment.probes)
        for sign in (1, -1)
    ]


def _clip_triangles(triangles: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The portions of `triangles` where the (F, 3) signed `distances` are positive."""
    is_inside = distances > 0
    inside_count = is_inside.sum(axis=1)
    clipped = [triangles[inside_count == 3]]
    for count in (1, 2):
        faces = np.flatnonzero(inside_count == count)[:, None]
        # Rotate each triangle so that the corner that is alone on its side comes first.
        first = (is_inside[faces[:, 0]] == (count == 1)).argmax(axis=1)
        corners = (first[:, None] + np.arange(3)) % 3
        a, b, c = triangles[faces, corners].transpose(1, 0, 2)
        to_a, to_b, to_c = distances[faces, corners].T[..., None]
        ab, ac = a + (b - a) * to_a / (to_a - to_b), a + (c - a) * to_a / (to_a - to_c)
        fans = [(a, ab, ac)] if count == 1 else [(ab, b, c), (ab, c, ac)]
        clipped += [np.stack(fan, axis=1) for fan in fans]
    return np.concatenate(clipped)


def _merge_segments(
    segments: list[_Segment], probes: np.ndarray, max_count: int, negligible_count: float
) -> list[list[int]]:
    """Group the segments' indices, by repeatedly merging the pair that encloses the fewest more."""
    groups = {index: [index] for index in range(len(segments))}
    supports = np.array([segment.support for segment in segments])
    probes = probes[(probes <= supports.max(axis=0)).all(axis=1)]
    counts = np.array([len(segment.probes) for segment in segments])
    costs = np.full((len(segments), len(segments)), np.inf)

    def update_costs(index: int, others: list[int]) -> None:
        merged = np.maximum(supports[index], supports[others])
        # Below about one probe, this breaks ties in favour of adjacent segments.
        growth = merged.mean(axis=1) - np.maximum(
            supports[index].mean(), supports[others].mean(axis=1)
        )
        added = _count_probes(probes, merged) - counts[index] - counts[others]
        costs[index, others] = costs[others, index] = np.maximum(added, 0) + growth

    for index in range(1, len(segments)):
        update_costs(index, list(range(index)))
    while len(groups) > 1 and (len(groups) > max_count or costs.min() <= negligible_count):
        kept, removed = divmod(int(costs.argmin()), len(costs))
        groups[kept] += groups.pop(removed)
        supports[kept] = np.maximum(supports[kept], supports[removed])
        counts[kept] = _count_probes(probes, supports[kept : kept + 1])[0]
        costs[removed] = costs[:, removed] = np.inf
        update_costs(kept, [index for index in groups if index != kept])
    return list(groups.values())


def _count_probes(probes: np.ndarray, supports: np.ndarray) -> np.ndarray:
    """(S,) how many of the (N, D) `probes` lie inside each of the (S, D) `supports`."""
    counts = np.zeros(len(supports), np.int64)
    _fill_probe_counts(probes, np.ascontiguousarray(supports), counts)
    return counts


@compile_lean_kernel
def _fill_probe_counts(probes: np.ndarray, supports: np.ndarray, counts: np.ndarray) -> None:
    for index in range(len(supports)):
        for probe in range(len(probes)):
            is_outside = False
            for direction in range(6):
                is_outside |= probes[probe, direction] > supports[index, direction]
            if not is_outside:
                for direction in range(probes.shape[1]):
                    is_outside |= probes[probe, direction] > supports[index, direction]
            counts[index] += not is_outside


@compile_lean_kernel
def _fill_slab_supports(heights: np.ndarray, projections: np.ndarray, slabs: np.ndarray) -> None:
    """The support of the triangles within each unit interval of their corners' (3F,) `heights`."""
    last = len(slabs) - 1
    for start in range(len(heights)):
        end = start - 2 if start % 3 == 2 else start + 1
        slab, end_slab = min(int(heights[start]), last), min(int(heights[end]), last)
        for direction in range(slabs.shape[1]):
            slabs[slab, direction] = max(slabs[slab, direction], projections[start, direction])
        for plane in range(min(slab, end_slab) + 1, max(slab, end_slab) + 1):
            fraction = np.float32((plane - heights[start]) / (heights[end] - heights[start]))
            for direction in range(slabs.shape[1]):
                first = projections[start, direction]
                crossing = first + fraction * (projections[end, direction] - first)
                slabs[plane - 1, direction] = max(slabs[plane - 1, direction], crossing)
                slabs[plane, direction] = max(slabs[plane, direction], crossing)
