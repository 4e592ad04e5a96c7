"""What editing needs to know about the (C, h, w) latents of the "tiles" design."""

import torch
from torch import Tensor

from gim_vae.tile_attributes import ATTRIBUTE_CHANNELS, NAME_CHANNELS

__all__ = ["FACTOR_CHANNELS", "clear_tiles", "find_present_tiles"]

# Metalness, roughness and emission.
FACTOR_CHANNELS = slice(NAME_CHANNELS - ATTRIBUTE_CHANNELS, -1)


def find_present_tiles(latents: Tensor) -> Tensor:
    """(h, w) whether each tile holds a part."""
    return latents[0] > 0


def clear_tiles(latents: Tensor, is_kept: Tensor) -> Tensor:
    """Give each tile outside the (h, w) mask the values that the encoder gives an empty one."""
    empty = torch.zeros_like(latents)
    empty[0] = -1
    return torch.where(is_kept, latents, empty)
