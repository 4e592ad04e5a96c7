"""Cluster and pack axis-aligned rectangles, given as (N, 2) arrays of x and y."""

import numpy as np

# The factor by which a square grows until the rectangles fit.
GROWTH = 1.03


def cluster_rectangles(low: np.ndarray, high: np.ndarray, min_distance: float) -> np.ndarray:
    """(N,) labels, from cutting recursively along empty rows and columns `min_distance` wide."""
    label, label_count = np.empty(len(low), np.int64), 0
    pending = [np.arange(len(low))]
    while pending:
        members = pending.pop()
        for axis in range(2):
            order = members[np.argsort(low[members, axis], kind="stable")]
            distances = low[order[1:], axis] - np.maximum.accumulate(high[order[:-1], axis])
            if len(cuts := np.flatnonzero(distances >= min_distance)):
                pending += np.split(order, cuts + 1)
                break
        else:
            label[members] = label_count
            label_count += 1
    return label


def pack_rectangles(sizes: np.ndarray, max_size: int) -> np.ndarray | None:
    """(N, 2) offsets in a small square, by shelves of decreasing height; None if none fits."""
    order = np.argsort(-sizes[:, 1], kind="stable")
    size = max(np.sqrt(sizes.prod(axis=1).sum()), sizes.max())
    while size <= max_size:
        offsets = np.empty_like(sizes)
        offsets[order] = _fill_shelves(sizes[order], size)
        if (offsets + sizes).max() <= size:
            return offsets.astype(np.int64)
        if size == max_size:
            break
        size = min(size * GROWTH, max_size)
    return None


def _fill_shelves(sizes: np.ndarray, shelf_width: float) -> list[tuple[float, float]]:
    offsets = []
    x = y = next_y = 0.0
    for width, height in sizes.tolist():
        if x + width > shelf_width:
            x, y = 0.0, next_y
        offsets.append((x, y))
        x, next_y = x + width, max(next_y, y + height)
    return offsets
