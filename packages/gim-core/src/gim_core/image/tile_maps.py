"""The material maps of a tiled image, from its tiles' factors."""

from collections.abc import Sequence

import numpy as np

from gim_core.geometry.material_maps import MaterialMaps, build_material_maps, quantise_unit_values
from gim_core.image.tiles import TILE_TEXELS, Tile
from gim_core.texture.map_levels import compute_scaled_srgb_levels

# A generated factor below this is noise, and the part does not emit.
MIN_EMISSION = 0.1


def build_tile_maps(
    tiles: Sequence[Tile], resolution: int, albedo_srgb: np.ndarray
) -> MaterialMaps:
    """A part emits its own albedo, times its `emission`."""
    grid_size = resolution // TILE_TEXELS
    factors = np.zeros((grid_size**2, 4))
    for tile in tiles:
        factors[tile.index] = 1, tile.roughness, tile.metalness, tile.emission
    line = np.arange(len(albedo_srgb)) * grid_size // len(albedo_srgb)
    tile_index = line[:, None] * grid_size + line
    images = {"orm": quantise_unit_values(factors[:, :3]).take(tile_index, axis=0)}
    if (emission := np.where(factors[:, 3] < MIN_EMISSION, 0, factors[:, 3])).any():
        levels = compute_scaled_srgb_levels(emission)
        images["emission_srgb"] = levels[tile_index[..., None], albedo_srgb[..., :3]]
    return build_material_maps(images)
