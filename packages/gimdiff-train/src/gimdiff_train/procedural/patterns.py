"""Texture patterns: for each texel of a tile, how far it is from a colour towards its accent.

Rows run along a shape's sweep, and columns round it. Each side of a box has four columns.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from gim_core.image import RING_INDEX, RING_POINTS, TILE_TEXELS


def _build_patterns() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    row, column = np.mgrid[:TILE_TEXELS, :RING_POINTS]

    def sample_noise(along: float, around: float) -> np.ndarray:
        """Mean 0 and deviation 1, blurred by these many texels."""
        noise = gaussian_filter(rng.normal(size=row.shape), (along, around), mode="wrap")
        return (noise - noise.mean()) / noise.std()

    grain, speckle = 0.4 + 0.25 * sample_noise(4, 0.3), 0.4 + 0.25 * sample_noise(0.6, 0.6)
    mortar = (row % 3 == 1) | ((column + row // 3 * 2) % 4 == 1)
    patterns = {
        "plain": 0 * grain,
        "grain": grain,
        "planks": 0.5 * grain + 0.6 * (column % 2),
        "boards": 0.5 * grain + 0.7 * (row % 3 == 2),
        "bark": 0.5 + 0.4 * sample_noise(1.6, 0.3),
        "brushed": 0.3 + 0.15 * sample_noise(6, 0.8),
        "speckle": speckle,
        "mottled": 0.45 + 0.35 * sample_noise(1, 1),
        "veins": np.exp(-8 * sample_noise(2, 1.5) ** 2),
        "bricks": 0.3 * speckle + 0.7 * mortar,
        "shingles": 0.25 * speckle + 0.6 * (row % 2) + 0.2 * ((column + row // 2) % 2),
        "weave": 0.2 + 0.6 * ((row + column) % 2),
        "panels": np.maximum(0.8 * (row % 5 == 3), 0.6 * (column % 4 == 2)),
        "ribs": row % 2,
        "bands": (row - 1) // 3 % 2,
        "stripes": column // 2 % 2,
        "spiral": (row + column) // 4 % 2,
        "checks": (row // 2 + column // 2) % 2,
        "dots": (row % 3 == 1) & ((column + row // 3 * 2) % 4 == 0),
        "patches": 0.35 + 0.9 * sample_noise(1.3, 1.1),
    }
    return {name: _fit_to_tile(values) for name, values in patterns.items()}


def _fit_to_tile(values: np.ndarray) -> np.ndarray:
    """The caps are fans, on which any pattern would be a starburst, so they take its mean."""
    values = np.clip(values, 0, 1).astype(np.float32)
    values[:2] = values[RING_POINTS - 1 :] = values.mean()
    return values[:, RING_INDEX]


PATTERNS = _build_patterns()
