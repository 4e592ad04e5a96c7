"""The diffusion stages' examples on the cell grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from collab_control import Scheduler, TextConditioning, compute_training_timesteps
from gimdiff_train.dataloading.augmentation import reshape_latents
from gimdiff_train.dataloading.batches import DenoisingBatch
from gimdiff_train.dataloading.examples import (
    ExampleSource,
    Selection,
    sample_rotation,
)
from gimdiff_train.dataloading.latent_tables import AlbedoTable, GeometryTable
from gimdiff_train.dataloading.prompt_embedding import PromptTable, restore_text, sample_prompt
from gimdiff_train.dataloading.row_store import Row
from gimdiff_train.dataloading.sampling import Sample
from gimdiff_train.presets.schema import Augment


@dataclass(frozen=True)
class DenoisingSelection(Selection):
    noise_quantile: float
    proportion: str | None
    proportion_noise: list[float]


class DenoisingExample(NamedTuple):
    """Its tensors stay in 16 bits where they can, as copying takes much of the loading time."""

    noise_quantile: float
    clean: list[Tensor]
    text: TextConditioning
    generator: torch.Generator


@dataclass
class DenoisingSource(ExampleSource[DenoisingSelection, DenoisingExample, DenoisingBatch]):
    """`geometry` is None for the albedo alone."""

    prompts: PromptTable
    albedo: AlbedoTable
    geometry: GeometryTable | None
    augment: Augment
    timestep_beta: tuple[float, float]
    scheduler: Scheduler

    def __post_init__(self) -> None:
        self.tables = [self.prompts, self.albedo, *filter(None, [self.geometry])]

    def select_example(self, sample: Sample) -> DenoisingSelection:
        captions = self.prompts.captions[sample.index]
        prompt, variant = sample_prompt(captions, self.prompts.settings, sample.rng)
        quarter_turns = sample_rotation(sample, self.augment.rotation_count)
        row_keys = [
            (self.prompts.find_item(prompt), prompt.variant_index),
            (sample.index, self.albedo.get_variant(quarter_turns, variant.colour)),
            (sample.index, quarter_turns),
        ]
        proportion_noise = sample.rng.normal(0, self.augment.proportion_noise, 2).tolist()
        return DenoisingSelection(
            sample,
            row_keys[: len(self.tables)],
            sample.rng.beta(*self.timestep_beta),
            variant.proportion,
            proportion_noise,
        )

    def build_example(self, selection: DenoisingSelection, rows: Sequence[Row]) -> DenoisingExample:
        sample, clean = selection.sample, [row["latents"] for row in rows[1:]]
        if self.geometry and (selection.proportion or any(selection.proportion_noise)):
            clean[1] = reshape_latents(
                clean[1].float(), selection.proportion, selection.proportion_noise
            )
        text = restore_text(rows[0], self.prompts.settings.embedding_noise, sample.generator)
        return DenoisingExample(selection.noise_quantile, clean, text, sample.generator)

    def collate_examples(self, examples: Sequence[DenoisingExample]) -> DenoisingBatch:
        quantiles, latents, texts, generators = zip(*examples, strict=True)
        clean = [torch.stack(modality).float() for modality in zip(*latents, strict=True)]
        noises = [torch.empty_like(modality) for modality in clean]
        for modality in noises:
            for noise, generator in zip(modality, generators, strict=True):
                noise.normal_(generator=generator)
        timesteps = compute_training_timesteps(self.scheduler, torch.tensor(quantiles))
        text = TextConditioning.stack_rows(texts).to(dtype=torch.float32)
        return DenoisingBatch(timesteps, clean, noises, text)
