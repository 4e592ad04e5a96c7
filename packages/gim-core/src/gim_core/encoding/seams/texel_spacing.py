"""Keep texels that are not on a seam from sharing a position.

Whatever welds the decoded mesh by position would join them, and tear or pinch the surface.
"""

import numpy as np

from gim_core.arrays.dilation import find_boundary_texels
from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.topology import compute_squared_distance

# Each chart's inner texels slide along it by their own fraction of a texel, within these bounds.
MIN_SLIDE, MAX_SLIDE = 0.02, 0.2
# A boundary neighbour is too near if the opposite neighbour is this many times further away.
CROWDED_RATIO = 4.0


def compute_golden_sequence(numbers: np.ndarray) -> np.ndarray:
    """Fractions in [0, 1) that differ widely between nearby integers (the golden sequence)."""
    return numbers * (5**0.5 - 1) / 2 % 1


def offset_inner_texels(positions: np.ndarray, chart_index: np.ndarray) -> None:
    """Move texels of (R, R, 3) `positions` away from the boundary and coincident charts' grids."""
    inner = (chart_index >= 0) & ~find_boundary_texels(chart_index >= 0)
    slides = MIN_SLIDE + (MAX_SLIDE - MIN_SLIDE) * compute_golden_sequence(
        np.arange(chart_index.max() + 1)
    )
    _offset_texels(
        positions.reshape(-1, 3), chart_index.ravel(), inner.ravel(), len(chart_index), slides
    )


@compile_lean_kernel
def _offset_texels(
    points: np.ndarray,
    chart_index: np.ndarray,
    inner: np.ndarray,
    resolution: int,
    slides: np.ndarray,
) -> None:
    for texel in range(len(points)):
        if not inner[texel]:
            continue
        right, below = as_index(texel + 1), as_index(texel + resolution)
        is_surrounded = inner[right] & inner[below]
        is_surrounded &= inner[as_index(texel - 1)] & inner[as_index(texel - resolution)]
        for step in (1, resolution, -1, -resolution):
            if is_surrounded:
                break
            if inner[texel + step]:
                continue
            near = compute_squared_distance(points, texel, texel + step)
            if near * CROWDED_RATIO**2 < compute_squared_distance(points, texel, texel - step):
                for axis in range(3):
                    points[texel, axis] += 0.25 * (points[texel - step, axis] - points[texel, axis])
        slide = slides[as_index(chart_index[texel])]
        for axis in range(3):
            towards = 0.7 * points[right, axis] + 0.3 * points[below, axis]
            points[texel, axis] += slide * (towards - points[texel, axis])
