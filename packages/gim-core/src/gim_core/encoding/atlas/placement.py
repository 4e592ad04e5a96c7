"""First-fit placement of fixed-size footprints in a square."""

import numpy as np

from gim_core.arrays.grouping import label_rows
from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.encoding.atlas.coverage import Footprints

# With more charts than this, the search for each size class resumes at its last placement.
# That leaves some free space unused, and keeps the time linear.
MAX_EXHAUSTIVE_CHARTS = 256
SIZE_CLASSES_PER_OCTAVE = 1.5


def place_footprints(
    footprints: Footprints, by_area: np.ndarray, resolution: int, gutter: int
) -> np.ndarray | None:
    """The (C, 2) row and column of each corner, or None if the charts `by_area` do not all fit.

    Charts that `by_area` does not list get -1.
    """
    sizes = footprints.sizes
    height, width = sizes[by_area].T
    # Long charts are placed early, while a large enough free region remains.
    order = by_area[np.argsort(-(height + width) * np.sqrt(height * width + 64.0), kind="stable")]
    if len(order) > MAX_EXHAUSTIVE_CHARTS and gutter:
        sizes = np.rint(np.log2(sizes + 1) * SIZE_CLASSES_PER_OCTAVE)
    size_class, _ = label_rows(sizes)
    cursors = np.zeros((len(sizes), 2), np.int64)
    corners = np.full((len(sizes), 2), -1)
    free = np.tile(np.arange(resolution, -1, -1, dtype=np.int16), (resolution, 1))
    shapes = footprints.runs, footprints.start, footprints.sizes
    return (
        corners
        if _place_first_fit(*shapes, order, size_class, cursors, gutter, free, corners)
        else None
    )


@compile_lean_kernel
def _place_first_fit(
    runs: np.ndarray,
    start: np.ndarray,
    sizes: np.ndarray,
    order: np.ndarray,
    size_class: np.ndarray,
    cursors: np.ndarray,
    gutter: int,
    free: np.ndarray,
    corners: np.ndarray,
) -> bool:
    """Search in row-major order.

    `free[row, column]` is how far the row is free from there on, or minus how far it is taken,
    so a run that collides tells how many columns to skip.
    """
    resolution = len(free)
    for chart in order:
        height, width = sizes[chart, 0], sizes[chart, 1]
        first, count = start[chart], start[chart + 1] - start[chart]
        top, left = cursors[size_class[chart], 0], cursors[size_class[chart], 1]
        # A class that has reached the bottom starts again, in case it skipped free space.
        restarts = 1 if top else 0
        passed = run = 0
        while passed < count:
            if left + width > resolution:
                top, left = top + 1, 0
            if top + height > resolution:
                if not restarts:
                    return False
                top = left = restarts = 0
            index = as_index(first + run)
            line, at = as_index(top + runs[index, 0]), left + runs[index, 1]
            free_length = free[line, as_index(at)]
            if free_length >= runs[index, 2]:
                passed += 1
                run = run + 1 if run + 1 < count else 0
            else:
                passed, first_at, length = 0, at, runs[index, 2]
                last_at = resolution - width + runs[index, 1]
                while at <= last_at and free[line, as_index(at)] < length:
                    at += abs(free[line, as_index(at)])
                left += at - first_at
        cursors[size_class[chart], 0], cursors[size_class[chart], 1] = top, left
        corners[chart, 0], corners[chart, 1] = top, left
        for run in range(first, first + count):
            begin = max(left + runs[run, 1] - gutter, 0)
            end = min(left + runs[run, 1] + runs[run, 2] + gutter, resolution)
            middle = top + runs[run, 0]
            for row in range(max(middle - gutter, 0), min(middle + gutter + 1, resolution)):
                if free[row, begin] <= begin - end:
                    continue
                stop = end - min(free[row, end], 0)
                taken = free[row, begin:end]
                for column in range(len(taken)):
                    taken[column] = begin + column - stop
                # The free span to the left now ends at `begin`, unless it already did.
                if begin and free[row, begin - 1] > 1:
                    _shorten_free_span(free[row, :begin])
    return True


@compile_lean_kernel
def _shorten_free_span(line: np.ndarray) -> None:
    """End the last free span at the end of `line`. Its entries fall by 1 from column to column."""
    low, high, old_end = 0, len(line) - 1, len(line) - 1 + line[-1]
    while low < high:
        middle = (low + high) // 2
        if middle + line[middle] == old_end:
            high = middle
        else:
            low = middle + 1
    span = line[low:]
    for column in range(len(span)):
        span[column] = len(span) - column
