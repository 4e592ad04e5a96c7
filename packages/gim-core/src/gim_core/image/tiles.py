"""The tiled layout: each part is one closed chart in a square tile of its own.

A chart has `ROW_COUNT` rows. The first and the last are poles, and each other one is a ring of
`RING_POINTS` points. Its last column repeats its first, so that welding closes the part. The
tile's last row and column are its gutter.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

RING_POINTS, ROW_COUNT, TILE_TEXELS = 16, 17, 18
# The ring point that each of a tile's columns holds. The gutter continues round the ring.
RING_INDEX = np.arange(TILE_TEXELS) % RING_POINTS


@dataclass(frozen=True)
class Tile:
    """The part in tile `index`, counted row by row. Its three factors are from 0 to 1."""

    index: int
    name: str
    metalness: float = 0.0
    roughness: float = 1.0
    emission: float = 0.0


def assemble_tiles(blocks: np.ndarray, indices: Sequence[int], resolution: int) -> np.ndarray:
    """Copy (N, S, S, K) blocks to the corners of tiles `indices` in an (R, R, K) image of zeros."""
    grid_size, block_size = resolution // TILE_TEXELS, blocks.shape[1]
    image = np.zeros(
        (grid_size, TILE_TEXELS, grid_size, TILE_TEXELS, blocks.shape[3]), blocks.dtype
    )
    rows, columns = np.divmod(indices, grid_size)
    image[rows, :block_size, columns, :block_size] = blocks
    return image.reshape(resolution, resolution, -1)


def assemble_charts(
    charts: np.ndarray, indices: Sequence[int], resolution: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions and the mask of (N, ROW_COUNT, RING_POINTS, 3) closed charts."""
    closed = charts[:, :, RING_INDEX[: RING_POINTS + 1]].astype(np.float32)
    mask = assemble_tiles(np.ones((*closed.shape[:3], 1), bool), indices, resolution)
    return assemble_tiles(closed, indices, resolution), mask[..., 0]


def build_unique_names(tiles: Sequence[Tile]) -> tuple[str, ...]:
    """Number the names that repeat, as in "leg-1" and "leg-2"."""
    totals, seen = Counter(tile.name for tile in tiles), Counter[str]()
    names = []
    for tile in tiles:
        seen[tile.name] += 1
        names.append(f"{tile.name}-{seen[tile.name]}" if totals[tile.name] > 1 else tile.name)
    return tuple(names)
