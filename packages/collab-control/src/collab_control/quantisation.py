"""Store weight matrices in 8 bits, with a scale for each row."""

from collections.abc import Mapping

import torch
from torch import Tensor

SCALE_SUFFIX = ".int8_scale"
# Smaller matrices, among them the first and last layers, are few bytes and the most sensitive.
MIN_ELEMENTS = 2**16


def quantise_weights(weights: Mapping[str, Tensor], dtype: torch.dtype) -> dict[str, Tensor]:
    """Whatever is not quantised is stored in `dtype`."""
    stored = {}
    for name, weight in weights.items():
        if weight.ndim == 2 and weight.numel() >= MIN_ELEMENTS:
            scale = weight.float().abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            stored[name] = (weight / scale).round().to(torch.int8)
            stored[name + SCALE_SUFFIX] = scale
        else:
            stored[name] = weight.to(dtype)
    return stored


def dequantise_weights(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: weight * stored[name + SCALE_SUFFIX] if weight.dtype == torch.int8 else weight
        for name, weight in stored.items()
        if not name.endswith(SCALE_SUFFIX)
    }
