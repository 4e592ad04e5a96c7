"""Linear-time grouping: equal rows, connected items, cycles and consecutive runs."""

import numpy as np

from gim_core.arrays.jit import compile_kernel


def label_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of an (N, K) integer array in order of appearance.

    Returns each row's label (N,) and each label's first row.
    """
    slots = np.full(1 << (2 * len(rows) + 1).bit_length(), -1, np.int32)
    labels, first = np.empty((2, len(rows)), np.int64)
    count = _label_rows(np.ascontiguousarray(rows, np.int64), slots, labels, first)
    return labels, first[:count]


def label_components(count: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Number the groups that links `one[i]`–`other[i]` make of `count` items, lowest item first."""
    labels = np.arange(count)
    _label_components(labels, one.astype(np.int64), other.astype(np.int64))
    return labels


def order_cycles(successor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Follow `successor` from each item not yet visited, until an item repeats.

    Returns the items in that order, and where each of the L traversals begins, (L + 1,).
    """
    order, start = np.empty(len(successor), np.int64), np.empty(len(successor) + 1, np.int64)
    count = _order_cycles(successor.astype(np.int64), order, start)
    return order, start[: count + 1]


def compute_group_indices(start: np.ndarray) -> np.ndarray:
    """The group of each item, for consecutive groups that begin at (G + 1,) `start`."""
    return np.repeat(np.arange(len(start) - 1), np.diff(start))


def compute_group_starts(sizes: np.ndarray) -> np.ndarray:
    """Where consecutive groups of these (G,) sizes begin, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes)])


def expand_ranges(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For consecutive groups of these sizes: each item's group, and its index within it."""
    start = compute_group_starts(sizes)
    group = compute_group_indices(start)
    return group, np.arange(len(group)) - start[group]


def find_best_in_groups(group: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """The lowest-cost item of each group that has any, in the groups' order."""
    min_cost = np.full(group.max(initial=0) + 1, np.inf)
    np.minimum.at(min_cost, group, cost.astype(np.float64))
    candidates = np.flatnonzero(cost == min_cost[group])
    best = np.full(len(min_cost), len(group))
    np.minimum.at(best, group[candidates], candidates)
    return best[best < len(group)]


def sum_groups(labels: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Add up the (N, K) `values` that share a label, giving (count, K)."""
    return np.stack([np.bincount(labels, column, count) for column in values.T], axis=1)


@compile_kernel
def _label_rows(rows: np.ndarray, slots: np.ndarray, labels: np.ndarray, first: np.ndarray) -> int:
    count = 0
    for row in range(len(rows)):
        slot = 0
        for column in range(rows.shape[1]):
            slot = (slot + rows[row, column]) * 0x2545F4914F6CDD1D
            slot ^= slot >> 29
        while True:
            slot &= len(slots) - 1
            seen = slots[slot]
            if seen < 0:
                slots[slot] = first[count] = row
                labels[row] = count
                count += 1
                break
            equal = True
            for column in range(rows.shape[1]):
                equal &= rows[row, column] == rows[seen, column]
            if equal:
                labels[row] = labels[seen]
                break
            slot += 1
    return count


@compile_kernel
def _label_components(parent: np.ndarray, one: np.ndarray, other: np.ndarray) -> None:
    for link in range(len(one)):
        a, b = one[link], other[link]
        while parent[a] != a:
            parent[a] = parent[parent[a]]
            a = parent[a]
        while parent[b] != b:
            parent[b] = parent[parent[b]]
            b = parent[b]
        parent[max(a, b)] = min(a, b)
    # Parents precede their children, so one pass can overwrite them with labels.
    count = 0
    for item in range(len(parent)):
        if parent[item] == item:
            parent[item] = count
            count += 1
        else:
            parent[item] = parent[parent[item]]


@compile_kernel
def _order_cycles(successor: np.ndarray, order: np.ndarray, start: np.ndarray) -> int:
    count = size = 0
    for item in range(len(successor)):
        start[count] = size
        count += successor[item] >= 0
        while successor[item] >= 0:
            order[size] = item
            size += 1
            after = successor[item]
            successor[item] = -1
            item = after
    start[count] = size
    return count
