"""One sweep of half-edge collapses: a point moves onto a neighbour, and their faces vanish.

Every chart at the point moves with it, so no seam opens. A corner takes the neighbour's UV only
where its own chart reaches the neighbour, so no face ever spans two charts. Every other defect has
a cost and is not forbidden, so any budget can be met. Costs are squared distances, on a mesh whose
largest extent is 1.
"""

from typing import NamedTuple

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.chart_adjacency import get_other_corners, scramble_bits
from gim_core.geometry.topology import compute_area_vector, compute_squared_distance
from gim_core.simplification.quadrics import WEIGHT, compute_mean_error, merge_quadrics

# For a texture that slides over the surface, and for an edge that crosses another chart's texels.
UV_SLIDE_WEIGHT, CHART_CROSSING_WEIGHT = 0.1, 0.01
# Exceeds every geometric cost, so it is accepted only when no other collapse can meet the budget.
DEGENERATE_COST = 20.0
# Some vertex of a convex hexahedron can be removed with at least 0.4 of the volume remaining.
MIN_VOLUME_RATIO = 0.3
# Weight of the squared distance from a removed point to the faces that replace it.
DEVIATION_WEIGHT = 0.5
# Weight of a change in area, which distances miss when a leg narrows to a line or a fin forms.
AREA_WEIGHT = 0.15
MIN_NORMAL_COSINE, MIN_SLIVER_RATIO = 0.2, 1e-3
CHART_CROSSING_SAMPLES = 12
REMOVED = -1


class CollapseState(NamedTuple):
    """A mesh whose edges are being collapsed.

    Attributes:
        points: (P, 3) welded positions.
        planes, lines: (P, 11) quadrics of the surface, and of its seams and boundaries.
        welded, faces: (F, 3) int32 index into `points`, and into `uv`. Column 0 is `REMOVED` once
            the face has collapsed.
        origin: (F,) the index that each face had at first.
        uv, chart, component_index, part: By vertex. Components are connected components.
        texel_chart: (A, A) the chart at each texel, or -1.
        pinch_cost: By component: the cost of making it non-manifold, or 0 if it is open.
        volume: By component: its signed volume, or 0 if it is open.
        removable_faces, part_removable_faces: By component and by part: the faces it may lose.
        length_weight: The factor on the square of an edge's own length.
    """

    points: np.ndarray
    planes: np.ndarray
    lines: np.ndarray
    welded: np.ndarray
    faces: np.ndarray
    origin: np.ndarray
    uv: np.ndarray
    chart: np.ndarray
    component_index: np.ndarray
    part: np.ndarray
    texel_chart: np.ndarray
    pinch_cost: np.ndarray
    volume: np.ndarray
    removable_faces: np.ndarray
    part_removable_faces: np.ndarray
    length_weight: float


@compile_lean_kernel
def _compute_distance_cost(state: CollapseState, point: int, target: int) -> float:
    return (
        compute_mean_error(state.planes, point, state.points, target)
        + compute_mean_error(state.lines, point, state.points, target)
        + state.length_weight * compute_squared_distance(state.points, point, target)
    )


@compile_lean_kernel
def find_cheapest_collapses(state: CollapseState, costs: np.ndarray) -> None:
    """Lower (P,) `costs` to the least that moving each point can cost."""
    welded = state.welded
    for face in range(len(welded)):
        for corner in range(3):
            point, target = welded[face, corner], get_other_corners(welded, 4 * face + corner)[0]
            costs[point] = min(costs[point], _compute_distance_cost(state, point, target))


@compile_lean_kernel
def sweep_collapses(
    state: CollapseState,
    start: np.ndarray,
    corners: np.ndarray,
    order: np.ndarray,
    limit: float,
    excess: int,
    is_locked: np.ndarray,
    visit_marks: np.ndarray,
    ring: np.ndarray,
    new_vertices: np.ndarray,
) -> None:
    """Collapse the points in `order` that cost at most `limit`, until `excess` faces are gone.

    `is_locked` and `visit_marks` are P zeros. `ring` and `new_vertices` fit any one-ring.
    A point that took part in a collapse is locked, as its list of corners is out of date.
    """
    points, planes, lines = state.points, state.planes, state.lines
    welded, faces, component_index, removable_faces = (
        state.welded,
        state.faces,
        state.component_index,
        state.removable_faces,
    )
    visit_mark = 0
    for point in order:
        if excess <= 0:
            return
        if is_locked[point]:
            continue
        ring_size = 0
        for index in range(start[point], start[point + 1]):
            if welded[corners[index] >> 2, 0] != REMOVED:
                ring[ring_size] = corners[index]
                ring_size += 1
        tried_cost, tried_target = -1.0, REMOVED
        while True:
            # Candidates are ordered by (cost, index): on a box, several have exactly one cost.
            target, cost = REMOVED, np.inf
            for index in range(ring_size):
                for neighbour in range(2 if lines[point, WEIGHT] else 1):
                    other = get_other_corners(welded, ring[index])[neighbour]
                    if not is_locked[other]:
                        candidate_cost = _compute_distance_cost(state, point, other)
                        untried = candidate_cost > tried_cost or (
                            candidate_cost == tried_cost and other > tried_target
                        )
                        if untried and (
                            candidate_cost < cost or (candidate_cost == cost and other < target)
                        ):
                            target, cost = other, candidate_cost
            if cost > limit:
                break
            tried_cost, tried_target, visit_mark = cost, target, visit_mark + 2
            cost += _compute_fold_cost(points, welded, ring, ring_size, point, target)
            if cost > limit:
                continue
            cost += _compute_topology_cost(
                state, start, corners, ring, ring_size, point, target, visit_marks, visit_mark
            )
            if cost > limit:
                continue
            cost += _compute_texture_cost(state, ring, ring_size, point, target, new_vertices)
            if cost > limit:
                continue
            # The deviation is at most the edge's length, so short edges skip the computation.
            if cost + DEVIATION_WEIGHT * compute_squared_distance(points, point, target) > limit:
                deviation = _compute_squared_deviation(
                    points, welded, ring, ring_size, point, target
                )
                if cost + DEVIATION_WEIGHT * deviation > limit:
                    continue
            component = component_index[faces[ring[0] >> 2, 0]]
            volume = state.volume[component]
            if volume != 0:
                change = _compute_volume_change(points, welded, ring, ring_size, point, target)
                if 1 + change / volume < MIN_VOLUME_RATIO and cost + DEGENERATE_COST > limit:
                    continue
                state.volume[component] += change

            for index in range(ring_size):
                face, corner = ring[index] >> 2, ring[index] & 3
                after, before = get_other_corners(welded, ring[index])
                if after == target or before == target:
                    welded[face, 0] = REMOVED
                    removable_faces[component] -= 1
                    state.part_removable_faces[state.part[faces[face, 0]]] -= 1
                    excess -= 1
                else:
                    welded[face, corner], faces[face, corner] = target, new_vertices[index]
            merge_quadrics(planes, point, target)
            merge_quadrics(lines, point, target)
            is_locked[point] = is_locked[target] = True
            break


@compile_lean_kernel
def _compute_fold_cost(
    points: np.ndarray,
    welded: np.ndarray,
    ring: np.ndarray,
    ring_size: int,
    point: int,
    target: int,
) -> float:
    """A face that would flip or degenerate costs the square of its longest edge.

    The change in the one-ring's area is added, times `AREA_WEIGHT`.
    """
    cost = lost_area = 0.0
    for index in range(ring_size):
        a, b = get_other_corners(welded, ring[index])
        x, y, z = compute_area_vector(points, point, a, b)
        u, v, w = compute_area_vector(points, target, a, b)
        old, new, dot = x * x + y * y + z * z, u * u + v * v + w * w, x * u + y * v + z * w
        lost_area += np.sqrt(old) - np.sqrt(new)
        if a == target or b == target:
            continue
        longest = max(
            compute_squared_distance(points, target, a), compute_squared_distance(points, target, b)
        )
        is_flipped = dot * abs(dot) < MIN_NORMAL_COSINE**2 * old * new
        if is_flipped or new < min((MIN_SLIVER_RATIO * longest) ** 2, old):
            cost = max(cost, longest)
    return cost + AREA_WEIGHT * abs(lost_area)


@compile_lean_kernel
def _compute_squared_deviation(
    points: np.ndarray,
    welded: np.ndarray,
    ring: np.ndarray,
    ring_size: int,
    point: int,
    target: int,
) -> float:
    """Squared distance from `point` to the faces that replace its one-ring.

    Quadrics measure distance to planes, so they do not detect a leg contracting along its axis.
    """
    nearest = compute_squared_distance(points, point, target)
    for index in range(ring_size):
        a, b = get_other_corners(welded, ring[index])
        nearest = min(nearest, _compute_squared_distance(points, point, target, a, b))
    return nearest


@compile_lean_kernel
def _compute_squared_distance(points: np.ndarray, point: int, a: int, b: int, c: int) -> float:
    """Squared distance from `point` to the triangle (a, b, c), which may be degenerate."""
    uu = uv = vv = up = vp = pp = 0.0
    for axis in range(3):
        u, v = points[b, axis] - points[a, axis], points[c, axis] - points[a, axis]
        p = points[point, axis] - points[a, axis]
        uu, uv, vv = uu + u * u, uv + u * v, vv + v * v
        up, vp, pp = up + u * p, vp + v * p, pp + p * p
    determinant = uu * vv - uv * uv
    of_b, of_c = (vv * up - uv * vp) / determinant, (uu * vp - uv * up) / determinant
    if determinant > 1e-12 * uu * vv and min(of_b, of_c, 1 - of_b - of_c) >= 0:
        return pp - of_b * up - of_c * vp
    nearest = np.inf
    for edge_edge, edge_point, point_point in (
        (uu, up, pp),
        (vv, vp, pp),
        (uu - 2 * uv + vv, vp - up - uv + uu, pp - 2 * up + uu),
    ):
        along = min(max(edge_point / max(edge_edge, 1e-300), 0.0), 1.0)
        nearest = min(nearest, point_point - along * (2 * edge_point - along * edge_edge))
    return nearest


@compile_lean_kernel
def _compute_volume_change(
    points: np.ndarray,
    welded: np.ndarray,
    ring: np.ndarray,
    ring_size: int,
    point: int,
    target: int,
) -> float:
    change = 0.0
    for index in range(ring_size):
        a, b = get_other_corners(welded, ring[index])
        x, y, z = compute_area_vector(points, point, a, b)
        change += x * (points[target, 0] - points[point, 0])
        change += y * (points[target, 1] - points[point, 1])
        change += z * (points[target, 2] - points[point, 2])
    return change / 3


@compile_lean_kernel
def _compute_topology_cost(
    state: CollapseState,
    start: np.ndarray,
    corners: np.ndarray,
    ring: np.ndarray,
    ring_size: int,
    point: int,
    target: int,
    visit_marks: np.ndarray,
    visit_mark: int,
) -> float:
    """The link condition (Dey et al. 1999). An open component may violate it at a tiny hole."""
    welded = state.welded
    shared = common = point_boundary_hash = target_boundary_hash = 0
    component_index, part_cost = state.component_index[state.faces[ring[0] >> 2, 0]], 0.0
    for index in range(ring_size):
        a, b = get_other_corners(welded, ring[index])
        visit_marks[a] = visit_marks[b] = visit_mark
        point_boundary_hash ^= scramble_bits(a) ^ scramble_bits(b)
        if a == target or b == target:
            shared += 1
            if state.removable_faces[component_index] < shared:
                return np.inf
            if state.part_removable_faces[state.part[state.faces[ring[index] >> 2, 0]]] < shared:
                part_cost = DEGENERATE_COST
    for index in range(start[target], start[target + 1]):
        if welded[corners[index] >> 2, 0] != REMOVED:
            for other in get_other_corners(welded, corners[index]):
                target_boundary_hash ^= scramble_bits(other)
                if visit_marks[other] == visit_mark:
                    visit_marks[other] += 1
                    common += 1
    if common <= shared and not (point_boundary_hash and target_boundary_hash and shared > 1):
        return part_cost
    if state.pinch_cost[component_index] > 0:
        return part_cost + state.pinch_cost[component_index]
    return part_cost + compute_squared_distance(state.points, point, target)


@compile_lean_kernel
def _compute_uv_area(uv: np.ndarray, a: int, b: int, c: int) -> float:
    return (uv[b, 0] - uv[a, 0]) * (uv[c, 1] - uv[a, 1]) - (uv[b, 1] - uv[a, 1]) * (
        uv[c, 0] - uv[a, 0]
    )


@compile_lean_kernel
def _compute_texture_cost(
    state: CollapseState,
    ring: np.ndarray,
    ring_size: int,
    point: int,
    target: int,
    new_vertices: np.ndarray,
) -> float:
    """Also stores, in `new_vertices`, the vertex that each corner of the ring would have."""
    points, welded, faces, uv = state.points, state.welded, state.faces, state.uv
    for index in range(ring_size):
        new_vertices[index] = faces[ring[index] >> 2, ring[index] & 3]
    for shared in range(ring_size):
        a, b = get_other_corners(welded, ring[shared])
        if a == target or b == target:
            for index in range(ring_size):
                if new_vertices[index] == faces[ring[shared] >> 2, ring[shared] & 3]:
                    new_vertices[index] = get_other_corners(faces, ring[shared])[
                        0 if a == target else 1
                    ]

    cost, slide, deepest = 0.0, 0.0, -1.0
    for index in range(ring_size):
        a, b = get_other_corners(welded, ring[index])
        old, new = faces[ring[index] >> 2, ring[index] & 3], new_vertices[index]
        if a == target or b == target or old == new:
            continue
        uv_a, uv_b = get_other_corners(faces, ring[index])
        area, old_area = (
            _compute_uv_area(uv, new, uv_a, uv_b),
            _compute_uv_area(uv, old, uv_a, uv_b),
        )
        if area * old_area <= 0:
            x, y, z = compute_area_vector(points, target, a, b)
            cost = max(cost, UV_SLIDE_WEIGHT * np.sqrt(x * x + y * y + z * z) * (old_area != 0))
            continue
        # The old vertex's texel now shows in the face that holds it most deeply.
        of_new, of_a = old_area / area, _compute_uv_area(uv, new, old, uv_b) / area
        of_b = 1 - of_new - of_a
        if min(of_new, of_a, of_b) > deepest:
            deepest, slide = min(of_new, of_a, of_b), 0.0
            for axis in range(3):
                shown = of_new * points[target, axis] + of_a * points[a, axis]
                slide += (shown + of_b * points[b, axis] - points[point, axis]) ** 2
        if state.lines[point, WEIGHT]:
            for end, uv_end in ((a, uv_a), (b, uv_b)):
                fraction = _compute_crossing_fraction(
                    state.texel_chart, state.chart[new], uv, new, uv_end
                )
                cost = max(
                    cost,
                    CHART_CROSSING_WEIGHT
                    * fraction**2
                    * compute_squared_distance(points, target, end),
                )
    return cost + UV_SLIDE_WEIGHT * slide


@compile_lean_kernel
def _compute_crossing_fraction(
    texel_chart: np.ndarray, chart: int, uv: np.ndarray, a: int, b: int
) -> float:
    """The fraction of the UV segment (a, b) that crosses charts other than `chart`."""
    resolution, crossing_count = len(texel_chart), 0
    du, dv = uv[b, 0] - uv[a, 0], uv[b, 1] - uv[a, 1]
    samples = min(int(max(abs(du), abs(dv)) * resolution / 2), CHART_CROSSING_SAMPLES)
    for sample in range(samples):
        along = (sample + 0.5) / samples
        row = min(max(int((uv[a, 1] + along * dv) * resolution), 0), resolution - 1)
        column = min(max(int((uv[a, 0] + along * du) * resolution), 0), resolution - 1)
        crossing_count += texel_chart[row, column] >= 0 and texel_chart[row, column] != chart
    return crossing_count / max(samples, 1)
