"""Match the contours of the charts' texels to the charts' boundary loops."""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.dilation import find_boundary_texels
from gim_core.arrays.grouping import (
    compute_group_indices,
    compute_group_starts,
    expand_ranges,
    find_best_in_groups,
    label_rows,
    order_cycles,
)
from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.encoding.atlas.packing import Atlas
from gim_core.encoding.atlas.sampling import BoundaryProjections
from gim_core.encoding.seams.graph import Seams

# A texel's neighbours, counter-clockwise as the image is seen. Even entries are 4-connected.
RING = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


@dataclass(frozen=True, kw_only=True)
class Contours:
    """For each boundary loop, a closed contour of texels that starts at its first node.

    Attributes:
        texel: (N,) flat indices into the atlas.
        distance: (N,) each texel's `Seams.distance`; non-decreasing.
        loop_start: (L + 1,). A loop has no texels if its contour cannot represent it.
        crowded: (L,) whether the loop needs more texels than its contour has.
        bridged: (L,) whether the texels cover the loop's interior.
        enclosing: (L,) whether they enclose one of its concavities.
    """

    texel: np.ndarray
    distance: np.ndarray
    loop_start: np.ndarray
    crowded: np.ndarray
    bridged: np.ndarray
    enclosing: np.ndarray


def match_contours(
    atlas: Atlas, projections: BoundaryProjections, seams: Seams
) -> tuple[Contours, np.ndarray]:
    """Also returns `atlas.chart_index` with the thin holes in narrow notches filled."""
    texel, contour_start = trace_contours(atlas.chart_index >= 0)
    contour, contour_sizes = compute_group_indices(contour_start), np.diff(contour_start)

    edge = projections.edge.ravel()[texel]
    loop, distance = seams.locate_points(edge, projections.along.ravel()[texel])

    # Assign each contour to the loop nearest to most of its texels. A loop keeps its best one.
    pair, first = label_rows(np.stack([contour, loop], axis=1))
    votes = np.bincount(pair, edge >= 0)
    choices = find_best_in_groups(contour[first], -votes)
    contour_loop = loop[first[choices]]
    kept = find_best_in_groups(contour_loop, -votes[choices])
    contour_of_loop, sizes = np.zeros((2, seams.loop_count), np.int64)
    contour_of_loop[contour_loop[kept]], sizes[contour_loop[kept]] = kept, contour_sizes[kept]

    is_unmatched = np.ones(len(contour_sizes), bool)
    is_unmatched[kept] = False
    holes = np.flatnonzero(is_unmatched)
    filled, is_thin = _fill_thin_holes(
        atlas.chart_index, texel[is_unmatched[contour]], compute_group_starts(contour_sizes[holes])
    )
    holes = holes[~is_thin]
    enclosing = np.bincount(contour_loop[holes], minlength=seams.loop_count) > 0
    bridged = sizes == 0
    crowded = (sizes > 0) & (sizes < np.bincount(seams.side_loop, seams.side_min_steps))
    sizes[crowded | enclosing] = 0

    loop_index, step = expand_ranges(sizes)
    member = contour_start[contour_of_loop[loop_index]] + step
    low, high = seams.loop_low, seams.loop_high
    # A texel that is nearest to another loop takes the distance of its predecessor.
    is_matched = (loop[member] == loop_index) & (edge[member] >= 0)
    arc_length = distance[
        member[np.maximum.accumulate(np.where(is_matched, np.arange(len(is_matched)), 0))]
    ]
    arc_length = arc_length.clip(low[loop_index], high[loop_index])
    at_node = find_best_in_groups(
        loop_index, np.minimum(arc_length - low[loop_index], high[loop_index] - arc_length)
    )
    arc_length[at_node] = low[loop_index[at_node]]

    # Sorting makes the distances monotonic, and an outlier shifts the others by only one
    # texel. The contour is then rotated by the mean angle between its own order and the sorted one.
    order = np.argsort(arc_length, kind="stable")
    angle = (2 * np.pi * (step[order] - step) / sizes[loop_index]).astype(np.float32)
    sines, cosines = (np.bincount(loop_index, f(angle), len(sizes)) for f in (np.sin, np.cos))
    rotation = np.rint(np.arctan2(sines, cosines) / (2 * np.pi) * sizes).astype(np.int64)

    closed_sizes = sizes + (sizes > 0)
    loop_index, step = expand_ranges(closed_sizes)
    arc_length = np.append(arc_length[order], 0)[compute_group_starts(sizes)[loop_index] + step]
    contours = Contours(
        texel=texel[
            contour_start[contour_of_loop[loop_index]]
            + (step + rotation[loop_index]) % sizes[loop_index]
        ],
        distance=np.where(step == sizes[loop_index], high[loop_index], arc_length),
        loop_start=compute_group_starts(closed_sizes),
        crowded=crowded,
        bridged=bridged,
        enclosing=enclosing,
    )
    return contours, filled


def _fill_thin_holes(
    chart_index: np.ndarray, texel: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fill each loop of `texel` whose enclosed texels are all adjacent to it.

    Returns `chart_index` with them filled, and (L,) whether each loop was filled.
    """
    resolution, loop, count = len(chart_index), compute_group_indices(start), len(start) - 1
    row, column = np.divmod(texel, resolution)
    after = start[loop] + (np.arange(len(texel)) + 1 - start[loop]) % np.diff(start)[loop]
    # Pick's theorem. A hole is traced clockwise, so its signed area is negative.
    areas = np.bincount(loop, row[after] * column - row * column[after], count) / 2
    enclosed = areas - np.diff(start) / 2 + 1
    neighbours = (texel[:, None] + RING[::2] @ (resolution, 1)).clip(0, chart_index.size - 1)
    contour_index, _ = empty = np.nonzero(chart_index.ravel()[neighbours] < 0)
    inner, first = np.unique(
        loop[contour_index] * chart_index.size + neighbours[empty], return_index=True
    )
    inner_loop, inner = np.divmod(inner, chart_index.size)
    thin = np.bincount(inner_loop, minlength=count) == enclosed
    if not thin.any():
        return chart_index, thin
    filled, is_filled = chart_index.copy(), thin[inner_loop]
    filled.put(inner[is_filled], chart_index.take(texel[contour_index[first[is_filled]]]))
    return filled, thin


def trace_contours(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Trace the contours of a mask's 2×2 triangulation, in the direction of chart boundaries.

    Returns flat texel indices, loop after loop, and where each of the L loops begins, (L + 1,).
    """
    texels = np.flatnonzero(find_boundary_texels(mask))
    successor, cursors = np.empty(len(texels), np.int64), np.zeros(3, np.int64)
    _find_successors(np.pad(mask, 1), texels, cursors, successor)
    order, start = order_cycles(successor)
    return texels[order], start


@compile_lean_kernel
def _find_successors(
    padded: np.ndarray, texels: np.ndarray, cursors: np.ndarray, successor: np.ndarray
) -> None:
    """Index each boundary texel's successor. `cursors` follow the rows above, at and below it."""
    resolution, row = len(padded) - 2, 0
    for index in range(len(texels)):
        while texels[index] >= (row + 1) * resolution:
            row += 1
        column, ring = texels[index] - row * resolution, 0
        for side in range(8):
            is_set = padded[as_index(row + 1 + RING[side, 0]), as_index(column + 1 + RING[side, 1])]
            ring |= is_set << side
        # The texel's fan of triangles begins at the first side neighbour after a missing one, or at
        # the corner neighbour between the two if that is there.
        begin = 0
        for side in range(6, -1, -2):
            if ring >> side & 1 and not ring >> (side - 2 & 7) & 1:
                begin = side
        begin = begin - (ring >> (begin - 1 & 7) & 1) & 7
        line = RING[begin, 0] + 1
        leftmost = texels[index] + RING[begin, 0] * resolution - 1
        while cursors[line] < len(texels) - 1 and texels[cursors[line]] < leftmost:
            cursors[line] += 1
        found = cursors[line]
        while found < len(texels) - 1 and texels[found] <= leftmost + RING[begin, 1]:
            found += 1
        successor[index] = found
