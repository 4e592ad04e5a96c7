"""Keep an object's proportions apart from its shape, in three latent channels of their own.

The other channels then see every object filling the same cube, so an error in them shrinks along
the axes where the object is thin, and changing its proportions leaves them as they are.
"""

import torch
from torch import Tensor

BOX_CHANNELS = 3
# Scaling up a thinner object would only magnify its noise.
MIN_HALF_EXTENT = 0.15
# These put the channels of typical objects near zero, with a deviation near one.
LOG_OFFSET, LOG_GAIN = 0.4, 2.0


def take_box(geometry: Tensor) -> tuple[Tensor, Tensor]:
    """Split (B, 4, R, R) Cartesian images into ones that fill the cube, and (B, 3, 1, 1) codes."""
    points, mask = geometry.split(3, dim=1)
    half_extents = (points.abs() * (mask > 0)).amax(dim=(2, 3), keepdim=True).clamp(MIN_HALF_EXTENT)
    return torch.cat([points / half_extents, mask], dim=1), _encode_half_extents(half_extents)


def apply_box(geometry: Tensor, codes: Tensor) -> Tensor:
    """The inverse of `take_box`. Codes that are repeated over the cells are averaged."""
    points, mask = geometry.split(3, dim=1)
    return torch.cat([points * _decode_half_extents(codes), mask], dim=1)


def _encode_half_extents(half_extents: Tensor) -> Tensor:
    return LOG_GAIN * (half_extents.log() + LOG_OFFSET)


def _decode_half_extents(codes: Tensor) -> Tensor:
    return (codes.mean(dim=(-2, -1), keepdim=True) / LOG_GAIN - LOG_OFFSET).exp()


def get_half_extents(latents: Tensor) -> Tensor:
    """The (..., 3) half extents of the bounding box in a boxed VAE's (..., C, h, w) latents."""
    return _decode_half_extents(latents[..., -BOX_CHANNELS:, :, :])[..., 0, 0]


def replace_half_extents(latents: Tensor, half_extents: Tensor) -> Tensor:
    """A copy of a boxed VAE's (..., C, h, w) latents with these (..., 3) half extents."""
    codes = _encode_half_extents(half_extents[..., None, None])
    codes = codes.expand(*latents.shape[:-3], BOX_CHANNELS, *latents.shape[-2:])
    return torch.cat([latents[..., :-BOX_CHANNELS, :, :], codes], dim=-3)
