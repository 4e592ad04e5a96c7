"""The diffusion stages on the cell grid, whose latents are stored on disk or streamed."""

from collections.abc import Sequence

import torch
from torch import Tensor

from collab_control import TextConditioning
from gim_core import GimError
from gimdiff_train.dataloading.batches import DenoisingBatch
from gimdiff_train.dataloading.denoising_examples import DenoisingSource
from gimdiff_train.dataloading.latent_tables import AlbedoTable, GeometryTable
from gimdiff_train.dataloading.prompt_embedding import PromptTable
from gimdiff_train.presets.schema import BaseSettings, CollabSettings, DiffusionSchedule
from gimdiff_train.prompt_attributes import COLOURS_SRGB
from gimdiff_train.training.job import Job
from gimdiff_train.training.stages.diffusion import BaseStage, CollabStage, DiffusionStage
from gimdiff_train.training.stages.example_stage import ExampleStage


class CellGridStage[Settings: DiffusionSchedule](
    ExampleStage[Settings, DenoisingBatch], DiffusionStage[Settings]
):
    loss_weights: Sequence[Tensor | float] | None = None

    def build_source(self, geometry: GeometryTable | None) -> DenoisingSource:
        captions, augment = self.job.preset.captions, self.job.preset.augment
        is_recoloured = captions.recolour_share and captions.wordings > 1
        albedo = AlbedoTable(
            self.dataset,
            self.job.albedo_size,
            augment.rotation_count,
            [None, *COLOURS_SRGB] if is_recoloured else [None],
            self._encode_albedo,
            self.device,
        )
        return DenoisingSource(
            PromptTable(self.dataset.captions, captions, self._embed_prompts),
            albedo,
            geometry,
            augment,
            self.schedule.timestep_beta,
            self.base.scheduler,
        )

    def forward(self, batch: DenoisingBatch) -> dict[str, Tensor]:
        return self.compute_losses(batch, self.loss_weights, self.schedule.huber_delta)

    def _encode_albedo(self, albedo: Tensor) -> Tensor:
        with self.use_autocast():
            return self.base.to_latents(albedo)

    def _embed_prompts(self, prompts: Sequence[str]) -> TextConditioning:
        with self.use_autocast():
            return self.base.embed(prompts)


class CellGridBaseStage(CellGridStage[BaseSettings], BaseStage):
    def __init__(self, job: Job[BaseSettings], device: torch.device) -> None:
        super().__init__(job, device)
        self.source = self.build_source(None)


class CellGridCollabStage(CellGridStage[CollabSettings], CollabStage):
    def __init__(self, job: Job[CollabSettings], device: torch.device) -> None:
        super().__init__(job, device)
        augment = job.preset.augment
        reshapes = job.preset.captions.reshape_share or augment.proportion_noise
        if reshapes and not self.vae.config.boxed:
            raise GimError("reshape_share and proportion_noise need a VAE with boxed = true")
        geometry = GeometryTable(
            "geometry", self.dataset, augment.rotation_count, self._encode_geometry, device
        )
        self.source = self.build_source(geometry)
        if self.schedule.variance_weight:
            # High-variance channels encode a cell's position, so their errors matter most.
            rows = geometry.compute_rows(self.calibration_indices)
            variances = torch.stack([row["latents"] for row in rows]).float().var(dim=(0, 2, 3))
            weights = 1 + self.schedule.variance_weight * variances
            self.loss_weights = [1.0, (weights / weights.mean())[:, None, None].to(device)]

    def _encode_geometry(self, geometry: Tensor) -> Tensor:
        """Positions need float32."""
        with self.use_autocast(False):
            return self.vae.encode_batch(geometry)
