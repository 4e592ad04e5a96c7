"""The examples that train the geometry VAE, and those that tune its decoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from gim_core import CELL_TEXELS
from gim_vae import to_tensor
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.dataloading.batches import DecoderBatch, VaeBatch
from gimdiff_train.dataloading.encoded_table import EncodedTable
from gimdiff_train.dataloading.examples import (
    ExampleSource,
    Selection,
    sample_rotation,
)
from gimdiff_train.dataloading.image_transforms import build_albedo_tensor
from gimdiff_train.dataloading.latent_tables import count_batch_images, split_latents
from gimdiff_train.dataloading.row_store import Row
from gimdiff_train.dataloading.sampling import Sample
from gimdiff_train.presets.schema import VaeSettings

# Probability that a decoder example keeps its true latents, so that the decoder generalises.
TRUE_LATENT_PROBABILITY = 0.2


@dataclass(frozen=True)
class GeometrySelection(Selection):
    geometry: Tensor


@dataclass
class VaeSource(ExampleSource[GeometrySelection, GeometrySelection, VaeBatch]):
    """`load_geometry` gives an object's (4, R, R) `to_tensor` image."""

    load_geometry: Callable[[int], Tensor]
    settings: VaeSettings
    rotation_count: int

    def select_example(self, sample: Sample) -> GeometrySelection:
        geometry = self.load_geometry(sample.index)
        if crop_size := self.settings.crop:
            start_count = (geometry.shape[1] - crop_size) // CELL_TEXELS + 1
            top, left = sample.rng.integers(start_count, size=2) * CELL_TEXELS
            geometry = geometry[:, top : top + crop_size, left : left + crop_size]
        if self.settings.shuffle_axes:
            signs = torch.tensor([*sample.rng.choice([-1, 1], 3), 1])
            geometry = geometry[[*sample.rng.permutation(3), 3]] * signs[:, None, None]
        quarter_turns = sample_rotation(sample, self.rotation_count)
        return GeometrySelection(sample, (), geometry.rot90(quarter_turns, (1, 2)))

    def build_example(self, selection: GeometrySelection, rows: Sequence[Row]) -> GeometrySelection:
        return selection

    def collate_examples(self, examples: Sequence[GeometrySelection]) -> VaeBatch:
        seeds = [example.sample.generator.initial_seed() for example in examples]
        return VaeBatch(torch.stack([x.geometry for x in examples]), torch.tensor(seeds))


class RestorationInput(NamedTuple):
    seed: int
    caption: str
    albedo: Tensor
    geometry: Tensor


class RestorationTable(EncodedTable[RestorationInput]):
    """A variant is the number of 90° rotations.

    Args:
        restore: Gives (B, 2, C, h, w): the true latents, then the diffusion model's estimate.
    """

    def __init__(
        self,
        dataset: Dataset,
        albedo_size: int,
        rotation_count: int,
        restore: Callable[[Sequence[RestorationInput]], Tensor],
    ) -> None:
        batch_rows = count_batch_images(dataset.layout.resolution)
        super().__init__("restored", len(dataset), rotation_count, batch_rows)
        self.dataset, self.albedo_size, self.restore = dataset, albedo_size, restore

    def read_inputs(self, item: int, variants: Sequence[int]) -> list[RestorationInput]:
        image, caption = self.dataset[item], self.dataset.captions[item][0]
        tensors = build_albedo_tensor(image, self.albedo_size), to_tensor(image)
        return [
            RestorationInput(item, caption, *(x.rot90(quarter_turns, (1, 2)) for x in tensors))
            for quarter_turns in variants
        ]

    def encode_batch(self, inputs: Sequence[RestorationInput]) -> list[Row]:
        return split_latents(self.restore(inputs))


class DecoderSource(ExampleSource[GeometrySelection, tuple[Tensor, Tensor], DecoderBatch]):
    def __init__(
        self, load_geometry: Callable[[int], Tensor], table: RestorationTable, latent_noise: float
    ) -> None:
        self.load_geometry, self.tables, self.latent_noise = load_geometry, [table], latent_noise

    def select_example(self, sample: Sample) -> GeometrySelection:
        quarter_turns = sample_rotation(sample, self.tables[0].variant_count)
        geometry = self.load_geometry(sample.index).rot90(quarter_turns, (1, 2))
        return GeometrySelection(sample, [(sample.index, quarter_turns)], geometry)

    def build_example(
        self, selection: GeometrySelection, rows: Sequence[Row]
    ) -> tuple[Tensor, Tensor]:
        is_restored = selection.sample.rng.random() > TRUE_LATENT_PROBABILITY
        latents = rows[0]["latents"][int(is_restored)].float()
        noise = torch.randn(latents.shape, generator=selection.sample.generator)
        return selection.geometry, latents + self.latent_noise * noise

    def collate_examples(self, examples: Sequence[tuple[Tensor, Tensor]]) -> DecoderBatch:
        return DecoderBatch(*map(torch.stack, zip(*examples, strict=True)))
