"""The diffusion stages on a tiled dataset, whose batches are gathered from a `TileStore`."""

from collections.abc import Generator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gimdiff_train.dataloading import prompt_embedding
from gimdiff_train.dataloading.batches import DenoisingBatch
from gimdiff_train.dataloading.tile_store import TileStore
from gimdiff_train.presets.schema import BaseSettings, CollabSettings, DiffusionSchedule
from gimdiff_train.training.job import Job
from gimdiff_train.training.stages.diffusion import BaseStage, CollabStage, DiffusionStage

# Structure is decided at high noise, so this fraction of the timesteps is sampled above this level.
HIGH_NOISE_FRACTION, HIGH_NOISE_LEVEL = 0.3, 0.8
# A squared error at noise level t counts 1 / (t + this)², which favours the final precision.
WEIGHT_OFFSET = 0.15
# The albedo's error is a mean over many more values than the geometry's, at a smaller scale.
ALBEDO_WEIGHT = 4.0
# Compiled blocks need one text length, which is chosen to hold this fraction of the captions.
WHOLE_CAPTION_FRACTION = 0.998


class TiledStage[Settings: DiffusionSchedule](DiffusionStage[Settings]):
    """A batch follows from its step's number alone, whatever the number of processes."""

    def build_store(self, vae_directory: Path | None) -> None:
        dataset, settings = self.dataset, self.job.preset.captions
        captions = [
            texts
            if procedural
            else [
                each.text
                for text in texts
                for each in prompt_embedding.list_variants(text, text, settings)
            ]
            for texts, procedural in zip(dataset.captions, dataset.is_procedural, strict=True)
        ]
        self.store = TileStore(dataset, captions, self.base, vae_directory)
        self.has_geometry, self.token_count = vae_directory is not None, None
        if self.compiled:
            lengths = self.store.token_counts.cpu().numpy()
            self.token_count = 8 * int(np.ceil(np.quantile(lengths, WHOLE_CAPTION_FRACTION) / 8))
        training = np.array(dataset.training)
        procedural = np.array(dataset.is_procedural)[training]
        groups = [group for group in (training[procedural], training[~procedural]) if len(group)]
        if self.schedule.mesh_share is None or len(groups) == 1:
            groups = [training]
        self.groups = [torch.from_numpy(group).to(self.device) for group in groups]

    def iterate_batches(
        self, first_step: int, rank: int, rank_count: int
    ) -> Generator[DenoisingBatch]:
        size = self.schedule.batch_size
        mesh_count = round(size * (self.schedule.mesh_share or 0)) if len(self.groups) > 1 else 0
        for step in count(first_step):
            seed = np.random.SeedSequence([self.schedule.seed, step]).generate_state(1)[0]
            generator = torch.Generator(self.device).manual_seed(int(seed))
            objects = [
                group[torch.randint(len(group), (n,), generator=generator, device=self.device)]
                for group, n in zip(self.groups, (size - mesh_count, mesh_count), strict=False)
            ]
            yield self._build_batch(torch.cat(objects), generator)[rank::rank_count]

    def load_validation_batch(self, objects: Sequence[int]) -> DenoisingBatch:
        generator = torch.Generator(self.device).manual_seed(objects[0])
        return self._build_batch(torch.tensor(objects, device=self.device), generator)

    def forward(self, batch: DenoisingBatch) -> dict[str, Tensor]:
        scheduler, timesteps = self.base.scheduler, batch.timesteps
        levels = (timesteps[:, None, None, None] + 1) / scheduler.config.num_train_timesteps
        weights = (levels + WEIGHT_OFFSET) ** -2
        return self.compute_losses(batch, [ALBEDO_WEIGHT * weights, weights][: len(batch.clean)])

    def _build_batch(self, objects: Tensor, generator: torch.Generator) -> DenoisingBatch:
        store, settings = self.store, self.job.preset.captions
        random: dict[str, Any] = {"generator": generator, "device": self.device}
        choice, dropout, level, high, text_level = torch.rand((5, len(objects)), **random)
        captions = store.caption_starts[objects] + (choice * store.caption_counts[objects]).long()
        text = store.gather_text(captions * (dropout >= settings.dropout), self.token_count)
        states = text.states.float()
        deviations = states.square().mean(dim=2, keepdim=True).sqrt()
        deviations *= 2 * settings.embedding_noise * text_level[:, None, None]
        states = states.addcmul(torch.randn(states.shape, **random), deviations)

        high_level = HIGH_NOISE_LEVEL + (1 - HIGH_NOISE_LEVEL) * level
        level = torch.where(high < HIGH_NOISE_FRACTION, high_level, level)
        timestep_count = self.base.scheduler.config.num_train_timesteps
        timesteps = (level * timestep_count).long().clamp(max=timestep_count - 1)
        clean = [self.base.to_latents(store.gather_albedo(objects))]
        if self.has_geometry:
            clean.append(store.gather_latents(objects))
        noises = [torch.randn(x.shape, **random) for x in clean]
        return DenoisingBatch(timesteps, clean, noises, text._replace(states=states))


class TiledBaseStage(TiledStage[BaseSettings], BaseStage):
    def __init__(self, job: Job[BaseSettings], device: torch.device) -> None:
        super().__init__(job, device)
        self.build_store(None)


class TiledCollabStage(TiledStage[CollabSettings], CollabStage):
    def __init__(self, job: Job[CollabSettings], device: torch.device) -> None:
        super().__init__(job, device)
        self.build_store(job.run / "vae")
