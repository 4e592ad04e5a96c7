"""The stages that train the geometry VAE."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import torch
from diffusers.utils.torch_utils import randn_tensor
from PIL import Image
from torch import Tensor

from collab_control import CollabModel, add_noise, compute_clean_latents
from gim_vae import (
    GeometryVAE,
    compute_reconstruction_loss,
    compute_reconstruction_scores,
    to_geometry_images,
    to_tensor,
    vae_loss,
)
from gimdiff_train.dataloading.autoencoder_examples import (
    DecoderSource,
    RestorationInput,
    RestorationTable,
    VaeSource,
)
from gimdiff_train.dataloading.batches import DecoderBatch, TensorBatch, VaeBatch
from gimdiff_train.dataloading.tensor_cache import TensorCache
from gimdiff_train.presets.schema import DecoderSettings, Schedule, VaeSettings
from gimdiff_train.training.distributed import get_host_memory
from gimdiff_train.training.job import Job
from gimdiff_train.training.stages.example_stage import ExampleStage
from gimdiff_train.training.stages.stage import (
    render_contact_sheet,
    select_evenly,
    switch_gradient_checkpointing,
)

# How far into the noise schedule an object is taken before the diffusion model restores it.
RESTORED_FROM = 0.2
# The shape code's components must be fitted on every style of every category.
TILE_FITTING_OBJECTS = 8000
# Of this process's part of the machine's memory, for decompressed geometry images.
CACHE_FRACTION = 0.25


class AutoencoderStage[Settings: Schedule, Batch: TensorBatch](ExampleStage[Settings, Batch]):
    vae: GeometryVAE

    def __init__(self, job: Job[Settings], device: torch.device) -> None:
        super().__init__(job, device)
        self.cache = TensorCache(int(CACHE_FRACTION * get_host_memory()))

    def set_gradient_checkpointing(self, enabled: bool) -> None:
        switch_gradient_checkpointing(self.vae, enabled)

    def load_geometry(self, index: int) -> Tensor:
        return self.cache.get_or_compute(index, lambda: to_tensor(self.dataset[index]))

    def stack_geometry(self, indices: Sequence[int]) -> Tensor:
        return torch.stack([self.load_geometry(index) for index in indices]).to(self.device)

    def compute_latents(self, indices: Sequence[int]) -> Tensor:
        return self.vae.encode_batch(self.stack_geometry(indices))

    def render_preview(self) -> Image.Image:
        geometry, decoded = (
            self.stack_geometry(self.preview_indices),
            self.vae.decode_batch(self.compute_latents(self.preview_indices)),
        )
        scores = map(
            compute_reconstruction_scores, geometry.split(1), decoded.split(1), strict=False
        )
        labels = [f"{psnr:.1f} dB, IoU {iou:.3f}" for psnr, iou in scores]
        return render_contact_sheet(
            to_geometry_images(decoded, None, self.dataset.layout.coordinates), labels
        )

    def export_networks(self, directory: Path) -> None:
        deepcopy(self.vae).half().save_pretrained(directory)


class VaeStage(AutoencoderStage[VaeSettings, VaeBatch]):
    def __init__(self, job: Job[VaeSettings], device: torch.device) -> None:
        super().__init__(job, device)
        coordinates = self.dataset.layout.coordinates
        if job.start_directory:
            self.vae = GeometryVAE.from_pretrained(job.start_directory).to(device)
            self.vae.register_to_config(coordinates=coordinates)
        else:
            design = self.schedule.model_dump(
                include={
                    "design",
                    "latent_channels",
                    "width",
                    "layers",
                    "boxed",
                    "cylindrical_centres",
                }
            )
            self.vae = GeometryVAE(**design, coordinates=coordinates).to(device)
            tiled = self.vae.is_tiled
            objects = (
                select_evenly(self.dataset.training, TILE_FITTING_OBJECTS)
                if tiled
                else self.calibration_indices
            )
            self.vae.start_from(self.stack_geometry(objects))
        if self.vae.is_tiled:
            names = {*self.vae.config.part_names, *self.dataset.part_names}
            self.vae.register_to_config(part_names=sorted(names))
        self.source = VaeSource(
            self.load_geometry, self.schedule, job.preset.augment.rotation_count
        )

    def forward(self, batch: VaeBatch) -> dict[str, Tensor]:
        return vae_loss(
            self.vae,
            batch.geometry,
            [torch.Generator().manual_seed(seed) for seed in batch.seeds.tolist()],
            self.schedule.latent_noise,
            self.schedule.squared_weight,
        )

    def export_networks(self, directory: Path) -> None:
        # A diffusion model may already be using the latents of a VAE that was started from.
        if not self.job.start:
            self.vae.calibrate(self.stack_geometry(self.calibration_indices))
        super().export_networks(directory)


class DecoderStage(AutoencoderStage[DecoderSettings, DecoderBatch]):
    """Tunes the VAE's decoder on the finished diffusion model's latents, whose errors it learns."""

    def __init__(self, job: Job[DecoderSettings], device: torch.device) -> None:
        super().__init__(job, device)
        self.vae = GeometryVAE.from_pretrained(job.run / "vae").to(device)
        self.vae.coder.encoder.requires_grad_(False)
        self.model = (
            CollabModel.from_pretrained(job.run / "collab").requires_grad_(False).to(device)
        )
        self.table = RestorationTable(
            self.dataset, job.albedo_size, job.preset.augment.rotation_count, self._restore_latents
        )
        self.source = DecoderSource(self.load_geometry, self.table, self.schedule.latent_noise)

    def compute_latents(self, indices: Sequence[int]) -> Tensor:
        restored = [row["latents"][1] for row in self.table.compute_rows(indices)]
        return torch.stack(restored).to(self.device, torch.float32)

    def forward(self, batch: DecoderBatch) -> dict[str, Tensor]:
        return compute_reconstruction_loss(batch.geometry, self.vae.decode_batch(batch.latents))

    def _restore_latents(self, inputs: Sequence[RestorationInput]) -> Tensor:
        seeds, captions, *modalities = zip(*inputs, strict=True)
        albedo, geometry = (torch.stack(images).to(self.device) for images in modalities)
        base, generators = self.model.base, [torch.Generator().manual_seed(x) for x in seeds]
        steps = base.scheduler.config.num_train_timesteps
        timesteps = torch.full((len(inputs),), int(RESTORED_FROM * steps), device=self.device)
        with self.use_autocast(False):
            clean = base.to_latents(albedo), self.vae.encode_batch(geometry)
            noisy = [
                add_noise(base.scheduler, x, randn_tensor(x.shape, generators, x.device), timesteps)
                for x in clean
            ]
            _, prediction = self.model(noisy, timesteps, base.embed(captions))
        restored = compute_clean_latents(base.scheduler, prediction.float(), noisy[1], timesteps)
        return torch.stack([clean[1], restored], dim=1)
