"""Cut the worst-fitting segments with planes."""

from collections.abc import Callable, Iterator

import numpy as np

from gim_core.arrays import compile_kernel
from gimdiff_train.preparation.fitting.frames import transform_triangles
from gimdiff_train.preparation.fitting.segments import PLANE_TOLERANCE, Segment
from gimdiff_train.preparation.fitting.slicing import find_steps
from gimdiff_train.preparation.fitting.sweeps import Sweep

MIN_EXTENT = 0.03
# A cut leaves a seam and irregular parts. This is its cost per unit of visible area.
CUT_COST = 0.012


def split_sweeps(
    sweeps: list[Sweep], fit: Callable[[Segment], Sweep], max_split_count: int, tile_cost: float
) -> list[Sweep]:
    """Grow a tree of cuts, worst segment first, and prune those that do not repay their tiles.

    A cut need not lower the cost at once, as a frame or a lattice gains only from later cuts.
    """
    pending, children = list(sweeps), dict[Sweep, tuple[Sweep, Sweep]]()
    for _ in range(max_split_count):
        worst = max(pending, key=lambda sweep: sweep.shape_cost, default=None)
        if worst is None or worst.shape_cost < 1.5 * tile_cost:
            break
        pending.remove(worst)
        if candidates := [(fit(lower), fit(upper)) for lower, upper in _propose_cuts(worst)]:
            children[worst] = min(candidates, key=lambda pair: pair[0].cost + pair[1].cost)
            pending += children[worst]

    def prune_tree(root: Sweep) -> list[Sweep]:
        leaves = [leaf for child in children.get(root, ()) for leaf in prune_tree(child)]
        overhead = (len(leaves) - 1) * (tile_cost + CUT_COST * root.weight)
        is_better = sum(leaf.cost for leaf in leaves) + overhead < root.cost
        return leaves if leaves and is_better else [root]

    return [leaf for sweep in sweeps for leaf in prune_tree(sweep)]


def _propose_cuts(sweep: Sweep) -> Iterator[tuple[Segment, Segment]]:
    """Across each axis of the sweep: at the two largest steps, and in the middle or at thirds."""
    triangles, samples = sweep.segment.triangles, sweep.segment.samples
    for axis in range(3):
        frame = np.roll(sweep.frame, 1 - axis, axis=0)
        local, low, high = transform_triangles(triangles, frame)
        if (extent := high[1] - low[1]) < MIN_EXTENT:
            continue
        steps = find_steps(local, low[1], high[1])[1:-1]
        steps = steps[np.argsort(-steps[:, 0], kind="stable")[:2]]
        levels = [*steps[steps[:, 0] > 0, 1], low[1] + extent / 2]
        if len(levels) == 1:
            levels += [low[1] + extent / 4, high[1] - extent / 4]
        heights = samples[:, :3] @ frame[1]
        for level in levels:
            lower, upper = _cut_triangles(triangles, local, level)
            if len(lower) and len(upper):
                above = heights > level
                yield Segment(lower, samples[~above]), Segment(upper, samples[above])


@compile_kernel
def _cut_triangles(
    triangles: np.ndarray, local: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """Clip to both sides of `local[..., 1] == level`. A coplanar face joins the side behind it."""
    sides, counts = np.empty((2, 2 * len(triangles), 3, 3)), np.zeros(2, np.int64)
    offsets, polygon = np.empty(3), np.empty((4, 3))
    for index in range(len(triangles)):
        corners = local[index]
        for corner in range(3):
            offset = corners[corner, 1] - level
            offsets[corner] = offset if abs(offset) > PLANE_TOLERANCE else 0.0
        least, greatest = offsets.min(), offsets.max()
        faces_down = (corners[1, 0] - corners[0, 0]) * (corners[2, 2] - corners[0, 2]) > (
            corners[1, 2] - corners[0, 2]
        ) * (corners[2, 0] - corners[0, 0])
        for side in range(2):
            sign = 2 * side - 1
            if least == greatest == 0:
                if side != faces_down:
                    continue
            elif max(sign * least, sign * greatest) <= 0:
                continue
            size = 0
            for start in range(3):
                end = (start + 1) % 3
                if sign * offsets[start] >= 0:
                    for axis in range(3):
                        polygon[size, axis] = triangles[index, start, axis]
                    size += 1
                if offsets[start] * offsets[end] < 0:
                    weight = offsets[start] / (offsets[start] - offsets[end])
                    for axis in range(3):
                        origin = triangles[index, start, axis]
                        polygon[size, axis] = origin + weight * (
                            triangles[index, end, axis] - origin
                        )
                    size += 1
            for last in range(2, size):
                for corner, source in enumerate((0, last - 1, last)):
                    for axis in range(3):
                        sides[side, counts[side], corner, axis] = polygon[source, axis]
                counts[side] += 1
    return sides[0, : counts[0]].copy(), sides[1, : counts[1]].copy()
