"""The latents of each object's albedo and geometry, for each augmentation before the encoder."""

from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor

from gim_vae import to_tensor
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.dataloading.encoded_table import EncodedTable
from gimdiff_train.dataloading.image_transforms import fill_albedo, finish_albedo
from gimdiff_train.dataloading.row_store import Row

# In one pass of an encoder: one image at 768×768, or 16 at 256×256.
BATCH_TEXELS = 2**20


def count_batch_images(resolution: int) -> int:
    return max(BATCH_TEXELS // resolution**2, 1)


def split_latents(latents: Tensor) -> list[Row]:
    """In float16, which halves a store."""
    return [{"latents": row} for row in latents.to("cpu", torch.float16).contiguous()]


class ImageTable(EncodedTable[Tensor]):
    """`encode` maps (B, C, H, W) images on `device` to latents."""

    def __init__(
        self,
        name: str,
        dataset: Dataset,
        variant_count: int,
        encode: Callable[[Tensor], Tensor],
        device: torch.device,
    ) -> None:
        batch_rows = count_batch_images(dataset.layout.resolution)
        super().__init__(name, len(dataset), variant_count, batch_rows)
        self.dataset, self.encode, self.device = dataset, encode, device

    def encode_batch(self, inputs: Sequence[Tensor]) -> list[Row]:
        return split_latents(self.encode(torch.stack([x.to(self.device) for x in inputs])))


class GeometryTable(ImageTable):
    """A variant is the number of 90° rotations."""

    def read_inputs(self, item: int, variants: Sequence[int]) -> list[Tensor]:
        geometry = to_tensor(self.dataset[item])
        return [geometry.rot90(quarter_turns, (1, 2)).contiguous() for quarter_turns in variants]


class AlbedoTable(ImageTable):
    """A variant is a number of 90° rotations, and one of `colours`, where None keeps its own."""

    def __init__(
        self,
        dataset: Dataset,
        size: int,
        rotation_count: int,
        colours: Sequence[str | None],
        encode: Callable[[Tensor], Tensor],
        device: torch.device,
    ) -> None:
        super().__init__("albedo", dataset, rotation_count * len(colours), encode, device)
        self.size, self.colours = size, colours

    def get_variant(self, quarter_turns: int, colour: str | None) -> int:
        return quarter_turns * len(self.colours) + self.colours.index(colour)

    def read_inputs(self, item: int, variants: Sequence[int]) -> list[Tensor]:
        planes = fill_albedo(self.dataset[item], self.size)
        recolour = cache(lambda index: finish_albedo(planes, self.colours[index]))
        pairs = (divmod(variant, len(self.colours)) for variant in variants)
        return [recolour(index).rot90(turns, (1, 2)).contiguous() for turns, index in pairs]
