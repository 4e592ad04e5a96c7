"""Approximate a mesh that has too many charts for the cell grid by a few closed parts."""

from collections.abc import Iterator

import gim_core
from gim_core import CELL_TEXELS, Mesh, Surface
from gim_core.image import TILE_TEXELS
from gimdiff_train.preparation.fitting import fit_tiles

# The tile grid's edge length. A part needs about 2×2 cells to keep its shape.
MAX_GRID_SIZE, CELLS_PER_TILE_EDGE = 6, 2
# The largest fraction of the area that a fit may lose, as in the `starter` preset.
MAX_LOST_FRACTION = 0.5


def iterate_approximations(surface: Surface, resolution: int) -> Iterator[tuple[Mesh, float]]:
    """Meshes of ever fewer parts, each with the fraction of `surface`'s area that it loses."""
    largest = min(resolution // CELL_TEXELS // CELLS_PER_TILE_EDGE, MAX_GRID_SIZE)
    for grid_size in range(largest, 0, -1):
        image = fit_tiles(surface, grid_size * TILE_TEXELS)
        assert image.report is not None
        if image.report.lost_share > MAX_LOST_FRACTION:
            return
        yield gim_core.decode(image), image.report.lost_share
