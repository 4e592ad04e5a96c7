"""Give all sides of a seam identical points, so that the decoded mesh has no crack.

This follows the idea of Sander et al. (2003). On each path, the side with the fewest texels
is the leader: its texels are placed on the true seam, on its corners where possible. The others
repeat those points, some of them twice. Nothing but the positions has to be stored.
"""

import numpy as np

from gim_core.arrays.grouping import compute_group_starts, expand_ranges, find_best_in_groups
from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.encoding.atlas.sampling import MIN_CORNER_SHARPNESS
from gim_core.encoding.seams.boundaries import Contours
from gim_core.encoding.seams.graph import Seams
from gim_core.encoding.seams.texel_spacing import compute_golden_sequence

# Keeps texels that are all nearest to one corner from landing on one point.
EVENNESS = 0.02
OFFSET_TEXELS = 0.3
MIN_SHARPNESS = 1e-3
# A point is left out if a side's next free texel is more than this many past the nearest one.
MAX_LAG_TEXELS = 1
# Shorter paths keep every point, as they need some to stay distinct.
MIN_THINNED_TEXELS = 8


def zip_seams(
    positions: np.ndarray,
    points: np.ndarray,
    seams: Seams,
    contours: Contours,
    sharpness: np.ndarray,
) -> None:
    """Move the boundary texels of (R, R, 3) `positions` onto the seams through (P, 3) `points`."""
    flat = positions.reshape(-1, 3)
    sides = np.flatnonzero(np.diff(contours.loop_start)[seams.side_loop])
    if not len(sides):
        return
    loop, forward = seams.side_loop[sides], seams.side_forward[sides]
    low, high = seams.distance[seams.side_first[sides]], seams.distance[seams.side_last[sides]]

    # Pin a texel to every node.
    loop_end = contours.loop_start[loop + 1] - 1
    min_steps = seams.side_min_steps[sides]
    first = _assign_indices(
        contours.distance, low, loop, contours.loop_start[loop], loop_end, min_steps
    )
    last = np.minimum(np.append(first[1:], len(contours.texel)), loop_end)
    counts = last - first + 1

    # List each side's texels in its path's direction, with keys from 2·side to 2·side + 1.
    side, step = expand_ranges(counts)
    start = compute_group_starts(counts)
    index = np.where(forward[side], first[side] + step, last[side] - step)
    fraction = ((contours.distance[index] - low[side]) / (high - low)[side]).clip(0, 1)
    fraction = np.where(forward[side], fraction, 1 - fraction)
    fraction += EVENNESS * (step / (counts - 1)[side] - fraction)
    # Parts that touch along a line would otherwise get equal points on it, and be welded.
    path = seams.side_path[sides]
    offset = OFFSET_TEXELS * compute_golden_sequence(path) / (counts - 1)
    fraction += offset[side] * (1 - fraction)
    fraction[start[:-1]], fraction[start[1:] - 1] = 0, 1
    key = 2 * side + fraction

    leader = np.empty(path.max() + 1, np.int64)
    leaders = find_best_in_groups(path, counts)
    leader[path[leaders]] = leaders
    leader = leader[path]

    # The same keys for the vertices of the leading sides.
    vertex_side, vertex_step = expand_ranges(
        (seams.side_last - seams.side_first + 1)[sides][leaders]
    )
    vertex_side = leaders[vertex_side]
    vertex = seams.side_first[sides][vertex_side] + vertex_step
    vertex_fraction = (seams.distance[vertex] - low[vertex_side]) / (high - low)[vertex_side]
    vertex_key = 2 * vertex_side + np.where(
        forward[vertex_side], vertex_fraction, 1 - vertex_fraction
    )
    order = np.argsort(vertex_key)
    vertex, vertex_key = vertex[order], vertex_key[order]
    _move_to_corners(key, vertex_key, sharpness[seams.position[vertex]])
    seam_points = np.stack(
        [np.interp(key, vertex_key, axis) for axis in points[seams.point[vertex]].T], axis=1
    )

    # Where a side is locally sparser than the leader, its texels would all slide along the seam
    # and fold their triangles. The leader drops points there.
    is_required = (step == 0) | (step == counts[side] - 1) | (counts[side] < MIN_THINNED_TEXELS)
    corner_keys = vertex_key[sharpness[seams.position[vertex]] > MIN_CORNER_SHARPNESS]
    is_required[_find_nearest(key, corner_keys)] = True
    target_side, step = expand_ranges(counts[leader])
    source = start[leader[target_side]] + step
    target_key = key[source] + 2 * (target_side - leader[target_side])
    is_kept = np.ones(len(key), bool)
    _drop_lagging_points(target_side, source, _find_nearest(key, target_key), is_required, is_kept)
    target_side, source, target_key = (
        each[is_kept[source]] for each in (target_side, source, target_key)
    )

    # Every point of the leader needs a texel on every side; texels left over join the nearest.
    pinned = _assign_indices(
        key,
        target_key,
        target_side,
        start[target_side],
        start[target_side + 1],
        np.ones_like(source),
    )
    pinned[compute_group_starts(np.bincount(target_side))[1:] - 1] = start[1:] - 1
    chosen = source[_find_nearest(pinned, np.arange(len(key)))]
    flat[contours.texel[index]] = seam_points.astype(np.float32).take(chosen, axis=0)


def close_tiny_holes(points: np.ndarray, seams: Seams, loops: np.ndarray) -> np.ndarray:
    """Shrink each of the (L,) marked loops to a point, so that adjacent charts close too."""
    chosen = loops[seams.loop]
    points = points.copy()
    first_vertex = np.searchsorted(seams.loop, seams.loop[chosen])
    points[seams.point[chosen]] = points[seams.point[first_vertex]]
    return points


@compile_lean_kernel
def _drop_lagging_points(
    side: np.ndarray,
    point: np.ndarray,
    texel: np.ndarray,
    is_required: np.ndarray,
    is_kept: np.ndarray,
) -> None:
    """Give each side's points successive texels, and clear `is_kept` of those that would lag.

    `texel` holds each point's nearest texel, and is overwritten with the one that it gets.
    """
    first = 0
    for index in range(len(point)):
        if side[index] != side[first]:
            first = index
        if not is_kept[point[index]]:
            continue
        # A corner must get its own nearest texel, so the preceding points are dropped.
        previous = index - 1
        while previous >= first and (
            not is_kept[point[previous]]
            or (
                is_required[point[index]]
                and not is_required[point[previous]]
                and texel[previous] >= texel[index]
            )
        ):
            is_kept[point[previous]] = False
            previous -= 1
        free = texel[previous] + 1 if previous >= first else 0
        if free > texel[index] + MAX_LAG_TEXELS and not is_required[point[index]]:
            is_kept[point[index]] = False
        texel[index] = max(free, texel[index])


def _find_nearest(sorted_keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    indices, midpoints = np.empty(len(values), np.int64), (sorted_keys[1:] + sorted_keys[:-1]) / 2
    _merge_sorted(midpoints, values.astype(np.float64, copy=False), indices)
    return indices


@compile_lean_kernel
def _merge_sorted(keys: np.ndarray, values: np.ndarray, indices: np.ndarray) -> None:
    """`np.searchsorted`, in linear time if the `values` are nearly sorted too."""
    found = 0
    for index in range(len(values)):
        while found < len(keys) and keys[as_index(found)] < values[index]:
            found += 1
        while found and keys[as_index(found - 1)] >= values[index]:
            found -= 1
        indices[index] = found


def _assign_indices(
    sorted_keys: np.ndarray,
    values: np.ndarray,
    group: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    spacing: np.ndarray,
) -> np.ndarray:
    """Assign the sorted `values` the nearest strictly increasing indices into `sorted_keys`.

    A group's first value gets `low`. Each stays `spacing` below the next, or below `high`.
    """
    taken = compute_group_starts(spacing)
    bounds = taken[compute_group_starts(np.bincount(group))]
    first, after = bounds[group], bounds[group + 1]
    taken = taken[:-1]
    slack = (_find_nearest(sorted_keys, values) - taken).clip(low - first, high - after)
    return np.maximum.accumulate(np.where(taken == first, low - first, slack)) + taken


def _move_to_corners(key: np.ndarray, vertex_key: np.ndarray, sharpness: np.ndarray) -> None:
    """Move the nearest texel onto each corner inside a path; the sharper corner has priority.

    The other corner then tries the texel on its other side.
    """
    corners = np.flatnonzero((sharpness > MIN_SHARPNESS) & (vertex_key % 1 > 0))
    nearest = _find_nearest(key, vertex_key[corners])
    other = nearest + np.where(key[nearest] < vertex_key[corners], 1, -1)
    free, unplaced = key % 1 > 0, np.ones(len(corners), bool)
    for choice in (nearest, other):
        eligible = np.flatnonzero(unplaced & free[choice])
        selected = eligible[find_best_in_groups(choice[eligible], -sharpness[corners[eligible]])]
        key[choice[selected]] = vertex_key[corners[selected]]
        free[choice[selected]] = unplaced[selected] = False
    key.sort(kind="stable")
