"""Merge or drop the segments that matter least, until the rest fit in the tiles."""

import heapq
from collections.abc import Callable
from itertools import count

import numpy as np

from gimdiff_train.preparation.fitting.segments import COLOUR_PER_UNIT, Segment
from gimdiff_train.preparation.fitting.sweeps import Sweep

NEIGHBOUR_COUNT = 4
# The cost of dropping a segment, per unit of its visible area.
DROP_COST = 2.0


def merge_sweeps(
    sweeps: list[Sweep], fit: Callable[[Segment], Sweep], max_count: int, tile_cost: float
) -> list[Sweep]:
    """Apply the cheapest merge or drop while it costs less than `tile_cost` or too many remain."""
    live = {sweep: _describe_sweep(sweep) for sweep in sweeps if sweep.weight > 0}
    queue: list[tuple[float, int, tuple[Sweep, ...], Sweep | None]] = []
    order, proposed = count(), set[frozenset[Sweep]]()

    def propose_operations(sweep: Sweep) -> None:
        heapq.heappush(queue, (DROP_COST * sweep.weight - sweep.cost, next(order), (sweep,), None))
        for other in _find_neighbours(sweep, live):
            if (pair := frozenset((sweep, other))) not in proposed:
                proposed.add(pair)
                merged = fit(_join_segments(sweep.segment, other.segment))
                increase = merged.cost - sweep.cost - other.cost
                heapq.heappush(queue, (increase, next(order), (sweep, other), merged))

    for sweep in live:
        propose_operations(sweep)
    while len(live) > 1:
        increase, _, inputs, merged = heapq.heappop(queue)
        if not all(sweep in live for sweep in inputs):
            continue
        if increase > tile_cost and len(live) <= max_count:
            break
        for sweep in inputs:
            del live[sweep]
        if merged:
            live[merged] = _describe_sweep(merged)
            propose_operations(merged)
    return list(live)


def _join_segments(first: Segment, second: Segment) -> Segment:
    return Segment(
        np.concatenate([first.triangles, second.triangles]),
        np.concatenate([first.samples, second.samples]),
    )


def _describe_sweep(sweep: Sweep) -> np.ndarray:
    """(3, 3) the least and greatest coordinates, and the mean sRGB."""
    points = sweep.profile.reshape(-1, 3) @ sweep.frame
    return np.array([points.min(0), points.max(0), sweep.segment.samples[:, 3:].mean(0)])


def _find_neighbours(sweep: Sweep, live: dict[Sweep, np.ndarray]) -> list[Sweep]:
    """Those of a similar colour whose common bounding box adds the least area."""
    others = [other for other in live if other is not sweep]
    if not others:
        return []
    lows, highs, colours = np.array([live[other] for other in others]).transpose(1, 0, 2)
    low, high, colour = live[sweep]
    own_area, areas = _compute_box_areas(high - low), _compute_box_areas(highs - lows)
    smaller = np.minimum(own_area, areas)
    growth = _compute_box_areas(np.maximum(high, highs) - np.minimum(low, lows)) - own_area - areas
    colour_distances = np.linalg.norm(colours - colour, axis=1) / COLOUR_PER_UNIT
    separations = np.linalg.norm(np.maximum(np.maximum(lows - high, low - highs), 0), axis=1)
    # The last term keeps a box that merely encloses `sweep` from ranking first.
    scores = (
        growth
        + smaller * (1 + np.minimum(colour_distances, 2))
        + separations * np.sqrt(own_area)
        + 0.02 * np.sqrt(own_area * areas)
    ) / smaller**0.5
    return [others[index] for index in np.argsort(scores, kind="stable")[:NEIGHBOUR_COUNT]]


def _compute_box_areas(extents: np.ndarray) -> np.ndarray:
    return (extents * extents[..., [1, 2, 0]]).sum(axis=-1)
