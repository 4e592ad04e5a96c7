"""The texels that each chart needs.

A texel belongs to a chart if it lies on it, or if a grid line from the texel to one of its four
neighbours touches the chart. The triangles of the 2×2 rule then cover the chart however thin it
is, and every boundary texel lies on or just outside the chart's boundary.
"""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.grouping import compute_group_indices, compute_group_starts, expand_ranges
from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_lean_kernel

ON_GRID = 1e-4
# Rows are scanned a word at a time. This word is eight covered texels.
WORD_BYTES, COVERED_WORD = 8, 0x0101010101010101


@dataclass(frozen=True, kw_only=True)
class Footprints:
    """Horizontal runs of texels.

    Attributes:
        runs: (N, 3) row, first column and length, from the chart's own corner.
        start: (C + 1,) where each chart begins in `runs`.
        sizes: (C, 2) height and width in texels.
    """

    runs: np.ndarray
    start: np.ndarray
    sizes: np.ndarray


def trace_footprints(outline: np.ndarray, chart_start: np.ndarray, sizes: np.ndarray) -> Footprints:
    """Rasterise (B, 4) outlines whose charts span texel centres 0 to `sizes` - 1."""
    height, width = sizes.max(axis=0) + 2
    runs = np.empty((int((sizes[:, 0] * (sizes[:, 1] + 1) // 2).sum()), 3), np.int32)
    start = np.zeros(len(sizes) + 1, np.int64)
    words = np.zeros((2, height, width // WORD_BYTES + 1), np.int64)
    covered, winding = words.view(np.int8)
    _trace_runs(outline, chart_start, sizes, covered, winding, words[0], words[1], runs, start)
    return Footprints(runs=runs[: start[-1]], start=start, sizes=sizes)


def build_box_footprints(sizes: np.ndarray) -> Footprints:
    """Full rectangles of (C, 2) `sizes`."""
    chart, row = expand_ranges(sizes[:, 0])
    runs = np.stack([row, 0 * row, sizes[chart, 1]], axis=1)
    return Footprints(
        runs=runs.astype(np.int32), start=compute_group_starts(sizes[:, 0]), sizes=sizes
    )


def rasterise_footprints(
    footprints: Footprints, corners: np.ndarray, resolution: int
) -> np.ndarray:
    """(R, R) int32 chart under each texel, or -1. Charts with a negative corner are left out."""
    chart = compute_group_indices(footprints.start)
    offsets = (corners @ (resolution, 1))[chart]
    placed = offsets >= 0
    chart, (row, column, length) = chart[placed], footprints.runs.compress(placed, axis=0).T
    first = offsets[placed] + row * resolution + column
    steps = np.zeros(resolution**2 + 1, np.int32)
    steps[first] += chart + 1
    steps[first + length] -= chart + 1
    return np.cumsum(steps[:-1], dtype=np.int32).reshape(resolution, resolution) - 1


@compile_lean_kernel
def _trace_runs(
    outline: np.ndarray,
    chart_start: np.ndarray,
    sizes: np.ndarray,
    covered: np.ndarray,
    winding: np.ndarray,
    covered_words: np.ndarray,
    winding_words: np.ndarray,
    runs: np.ndarray,
    start: np.ndarray,
) -> None:
    """`covered` and `winding` are scratch space, with a margin of one texel all round.

    `covered_words` and `winding_words` are int64 views of them.
    """
    count = 0
    for chart in range(len(sizes)):
        height, width = sizes[chart, 0], sizes[chart, 1]
        for edge in range(chart_start[chart], chart_start[chart + 1]):
            for axis in range(2):
                begin, end = outline[edge, axis], outline[edge, 2 + axis]
                lateral, lateral_end = outline[edge, 1 - axis], outline[edge, 3 - axis]
                low, high = min(begin, end), max(begin, end)
                for line in range(int(np.ceil(low - ON_GRID)), int(high + ON_GRID) + 1):
                    near, far = min(lateral, lateral_end), max(lateral, lateral_end)
                    if high - low > ON_GRID:
                        along = min(max((line - begin) / (end - begin), 0.0), 1.0)
                        near = far = lateral + along * (lateral_end - lateral)
                    for across in range(int(near + ON_GRID), int(np.ceil(far - ON_GRID)) + 1):
                        if axis == 0:
                            covered[line + 1, across + 1] = 1
                        else:
                            covered[across + 1, line + 1] = 1
                    if axis == 0 and low <= line < high:
                        winding[line + 1, int(near + ON_GRID) + 1] += 1 if end > begin else -1
        word_count = (width + 1) // WORD_BYTES + 1
        for row in range(1, height + 1):
            _fill_interior(
                covered[row, : width + 1],
                winding[row],
                covered_words[row],
                winding_words[row, :word_count],
            )
        _fill_pinches(covered, height, width)
        for row in range(1, height + 1):
            count = _extract_runs(
                covered[row], covered_words[row, :word_count], row - 1, runs, count
            )
        start[chart + 1] = count


@compile_lean_kernel
def _fill_interior(
    texels: np.ndarray, crossings: np.ndarray, texel_words: np.ndarray, crossing_words: np.ndarray
) -> None:
    """Cover the `texels` of one row whose winding number is not 0, and clear its crossings."""
    inside = 0
    for word in range(len(crossing_words)):
        first = WORD_BYTES * word
        if crossing_words[word] or first + WORD_BYTES > len(texels):
            for column in range(first, min(first + WORD_BYTES, len(texels))):
                inside += crossings[as_index(column)]
                texels[as_index(column)] |= inside != 0
            crossing_words[word] = 0
        elif inside:
            texel_words[word] = COVERED_WORD


@compile_lean_kernel
def _extract_runs(
    texels: np.ndarray, words: np.ndarray, row: int, runs: np.ndarray, count: int
) -> int:
    """Append one row's runs after the first `count`, clear it, and return the new count."""
    length = 0
    for word in range(len(words)):
        if words[word] == COVERED_WORD:
            length += WORD_BYTES
        elif words[word] or length:
            for column in range(WORD_BYTES * word, WORD_BYTES * (word + 1)):
                if texels[as_index(column)]:
                    length += 1
                elif length:
                    runs[count, 0], runs[count, 1], runs[count, 2] = (
                        row,
                        column - 1 - length,
                        length,
                    )
                    count += 1
                    length = 0
        words[word] = 0
    return count


@compile_lean_kernel
def _has_pinch(above: np.ndarray, middle: np.ndarray, below: np.ndarray) -> bool:
    """`_fill_pinches`' test on a whole row, without branches, so that it is vectorised."""
    found = np.int8(0)
    for column in range(len(middle) - 2):
        up, down, left, right = (
            above[column + 1],
            below[column + 1],
            middle[column],
            middle[column + 2],
        )
        first, second = ~up & (above[column + 2] | right), ~right & (below[column + 2] | down)
        third, fourth = ~down & (below[column] | left), ~left & (above[column] | up)
        two = first & second | third & fourth | (first | second) & (third | fourth)
        found = np.int8(found | two & middle[column + 1])
    return bool(found != 0)


@compile_lean_kernel
def _fill_pinches(covered: np.ndarray, height: int, width: int) -> None:
    """Thicken the footprint wherever two fans of triangles would share just one texel.

    Such a texel would have to sit on two boundary segments at once.
    """
    row = 1
    while row <= height:
        end = width + 2
        if not _has_pinch(covered[row - 1, :end], covered[row, :end], covered[row + 1, :end]):
            row += 1
            continue
        changed = False
        for column in range(1, width + 1):
            up, down = covered[row - 1, column], covered[row + 1, column]
            left, right = covered[row, column - 1], covered[row, column + 1]
            if not covered[row, column] or up + down + left + right == 4:
                continue
            # Two fans meet here if the ring of eight neighbours has two gaps that are open to
            # the texel, that is, gaps that include one of its four nearest neighbours.
            gaps = (
                (1 - up) * (covered[row - 1, column + 1] | right)
                + (1 - right) * (covered[row + 1, column + 1] | down)
                + (1 - down) * (covered[row + 1, column - 1] | left)
                + (1 - left) * (covered[row - 1, column - 1] | up)
            )
            if gaps > 1:
                for near_row in range(max(row - 1, 1), min(row + 1, height) + 1):
                    for near_column in range(max(column - 1, 1), min(column + 1, width) + 1):
                        if near_row == row or near_column == column:
                            changed |= not covered[near_row, near_column]
                            covered[near_row, near_column] = 1
        row = max(row - 2, 1) if changed else row + 1
