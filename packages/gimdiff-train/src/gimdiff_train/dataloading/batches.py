"""The tensors of a training step, which can be pinned, moved and split into micro-batches."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self

import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

from collab_control import TextConditioning


@dataclass(frozen=True)
class TensorBatch:
    """Every field is a tensor or a container of them, with one row for each example.

    The first field is a tensor.
    """

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: slice) -> Self:
        return self._map_fields(lambda value: value[rows])

    def pin_memory(self) -> Self:
        return self._map_fields(Tensor.pin_memory)

    def to(self, device: torch.device) -> Self:
        return self._map_fields(lambda value: value.to(device, non_blocking=device.type == "cuda"))

    def _map_fields(self, function: Callable[[Any], Any]) -> Self:
        return type(self)(**tree_map_only(Tensor, function, vars(self)))


@dataclass(frozen=True)
class DenoisingBatch(TensorBatch):
    """`clean` and `noises` have a (B, C, H, W) tensor for each modality."""

    timesteps: Tensor
    clean: list[Tensor]
    noises: list[Tensor]
    text: TextConditioning


@dataclass(frozen=True)
class VaeBatch(TensorBatch):
    """(B, 4, R, R) geometry, and the (B,) seeds of its latent noise."""

    geometry: Tensor
    seeds: Tensor

    def to(self, device: torch.device) -> Self:
        """The seeds are read on the CPU."""
        geometry = self.geometry.to(device, non_blocking=device.type == "cuda")
        return type(self)(geometry, self.seeds)


@dataclass(frozen=True)
class DecoderBatch(TensorBatch):
    """(B, 4, R, R) geometry, and the (B, C, h, w) latents to decode it from."""

    geometry: Tensor
    latents: Tensor
