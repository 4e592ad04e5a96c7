"""Bake a chart's block of the albedo."""

import numpy as np
from scipy.spatial import KDTree

from gim_core.image import RING_INDEX, ROW_COUNT, TILE_TEXELS

NEIGHBOUR_COUNT = 7


def bake_tile(chart: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """(TILE_TEXELS, TILE_TEXELS, 4) opaque sRGB: the median of the nearest of (N, 6) samples."""
    # A point on an edge is as near to the next face as to its own, so rings are smoothed first.
    points = chart.copy()
    points[1:-1] = 0.8 * chart[1:-1] + 0.1 * (chart[:-2] + chart[2:])
    ranks = range(1, min(NEIGHBOUR_COUNT, len(samples)) + 1)
    nearest = KDTree(samples[:, :3]).query(points, list(ranks))[1]
    colours = np.median(samples[nearest, 3:], axis=2)
    block = np.full((TILE_TEXELS, TILE_TEXELS, 4), 255, np.uint8)
    rows = np.minimum(np.arange(TILE_TEXELS), ROW_COUNT - 1)
    block[..., :3] = colours[rows][:, RING_INDEX].round()
    return block
