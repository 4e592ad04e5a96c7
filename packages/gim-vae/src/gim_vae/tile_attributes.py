"""The latent channels that hold a part's name and material factors, and the object's size."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import Tensor

from gim_core import GeometryImage, Tile
from gim_core.image import TILE_TEXELS

NAME_CHANNELS = 12
# After the name come metalness, roughness, emission and the logarithm of the size.
ATTRIBUTE_CHANNELS = NAME_CHANNELS + 4
NAME_NORM = 1.8
FACTOR_DIGITS = 2


@cache
def encode_name(name: str) -> tuple[float, ...]:
    """A fixed random direction, so that a new name needs no training of the VAE."""
    digest = hashlib.sha256(name.encode()).digest()[:NAME_CHANNELS]
    direction = np.frombuffer(digest, np.uint8) - 127.5
    return tuple((direction * (NAME_NORM / np.linalg.norm(direction))).tolist())


def encode_attributes(image: GeometryImage) -> Tensor:
    """(ATTRIBUTE_CHANNELS, R/18, R/18), zero in the empty tiles."""
    grid_size, log_size = image.resolution // TILE_TEXELS, math.log(2 * image.scale)
    rows = np.zeros((grid_size**2, ATTRIBUTE_CHANNELS), np.float32)
    for tile in image.tiles or ():
        factors = tile.metalness, tile.roughness, tile.emission
        rows[tile.index] = (*encode_name(tile.name), *factors, log_size)
    return torch.from_numpy(rows.T.reshape(-1, grid_size, grid_size))


def apply_attributes(
    image: GeometryImage, attributes: Tensor, names: Sequence[str]
) -> GeometryImage:
    """Give a decoded image its tiles, each with the nearest of `names`, and its size in metres."""
    indices = np.flatnonzero(image.mask[::TILE_TEXELS, ::TILE_TEXELS])
    if not len(indices):
        return image
    rows = attributes.detach().float().cpu().flatten(1).T.numpy()[indices].astype(np.float64)
    nearest = (rows[:, :NAME_CHANNELS] @ np.array([encode_name(x) for x in names]).T).argmax(axis=1)
    factors = rows[:, NAME_CHANNELS:-1].clip(0, 1).round(FACTOR_DIGITS).tolist()
    tiles = tuple(
        Tile(index, names[name_index], *values)
        for index, name_index, values in zip(indices.tolist(), nearest, factors, strict=True)
    )
    # Generated positions may pass the cube slightly.
    excess = max(float(np.abs(image.positions).max()), 1.0)
    scale = excess * math.exp(np.median(rows[:, -1])) / 2
    positions = image.positions / np.float32(excess)
    return replace(image, positions=positions, scale=scale, exact_seams=True, tiles=tiles)
