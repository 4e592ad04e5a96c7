"""A sample's latents, as the text that its mesh's metadata holds."""

import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from math import prod

import numpy as np
import torch
from torch import Tensor

from gim_core import GeometryImage
from gim_vae import GeometryVAE
from gim_vae.tile_editing import clear_tiles, find_present_tiles

FORMAT_PREFIX = "1:"
# A tile's material factors have two decimal digits, so this quantisation preserves them.
LEVELS_PER_UNIT = 100
# The paper's 96×96×8 latents would take 100 kB, so its samples are encoded again.
MAX_VALUE_COUNT = 8192


@dataclass(frozen=True, eq=False)
class GeneratedImage(GeometryImage):
    """An image with the `pack_latents` text of the latents that it was decoded from."""

    packed_latents: str | None = None


def attach_latents(image: GeometryImage, latents: Tensor, vae: GeometryVAE) -> GeneratedImage:
    return GeneratedImage(**vars(image), packed_latents=pack_latents(latents, vae))


def pack_latents(latents: Tensor, vae: GeometryVAE) -> str | None:
    """Quantise and compress (C, h, w) latents. Returns None if there are too many values."""
    if latents.numel() > MAX_VALUE_COUNT:
        return None
    latents = latents.detach().float().cpu()
    if vae.is_tiled:
        latents = clear_tiles(latents, find_present_tiles(latents))
    levels = (latents * LEVELS_PER_UNIT).nan_to_num().round().clamp(-(2**14), 2**14)
    # Cell by cell, with the sign in the lowest bit, and all low bytes before all high bytes.
    signed = levels.permute(1, 2, 0).numpy().astype(np.int32).ravel()
    unsigned = ((signed << 1) ^ (signed >> 31)).astype("<u2")
    planes = unsigned.view(np.uint8).reshape(-1, 2).T
    return FORMAT_PREFIX + b64encode(zlib.compress(planes.tobytes(), 9)).decode()


def unpack_latents(text: object, shape: tuple[int, int, int]) -> Tensor | None:
    """The inverse of `pack_latents`, or None unless `text` holds latents of this (C, h, w)."""
    if not isinstance(text, str) or not text.startswith(FORMAT_PREFIX):
        return None
    byte_count = 2 * prod(shape)
    try:
        compressed = b64decode(text.removeprefix(FORMAT_PREFIX), validate=True)
        data = zlib.decompressobj().decompress(compressed, byte_count + 1)
    except ValueError, zlib.error:
        return None
    if len(data) != byte_count:
        return None
    low, high = np.frombuffer(data, np.uint8).reshape(2, *shape[1:], shape[0]).astype(np.int32)
    unsigned = high << 8 | low
    levels = torch.from_numpy((unsigned >> 1) ^ -(unsigned & 1))
    return levels.permute(2, 0, 1).contiguous() / LEVELS_PER_UNIT
