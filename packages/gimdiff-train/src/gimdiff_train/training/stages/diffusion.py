"""The denoisers' networks. `cell_grid` and `tiled` add each layout's batches and loss."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from diffusers import DDIMScheduler, PixArtTransformer2DModel
from PIL import Image
from torch import Tensor

import collab_control
import gim_core
from collab_control import Base, CollabConfig, CollabModel
from gim_core import GimError
from gim_vae import GeometryVAE
from gimdiff_train.dataloading.batches import DenoisingBatch
from gimdiff_train.presets.schema import BaseSettings, CollabSettings, DiffusionSchedule
from gimdiff_train.training.category_list import save_category_list
from gimdiff_train.training.job import Job
from gimdiff_train.training.stages.stage import (
    PREVIEW_COLUMNS,
    PREVIEW_PIXELS,
    Stage,
    render_contact_sheet,
    switch_gradient_checkpointing,
)


class DiffusionStage[Settings: DiffusionSchedule](Stage[Settings, DenoisingBatch]):
    model: Base | CollabModel

    @property
    def base(self) -> Base:
        return self.model.base if isinstance(self.model, CollabModel) else self.model

    def compute_losses(
        self,
        batch: DenoisingBatch,
        weights: Sequence[Tensor | float] | None,
        huber_delta: float | None = None,
    ) -> dict[str, Tensor]:
        losses = collab_control.denoising_loss(
            self.model,
            self.base.scheduler,
            batch.clean,
            batch.text,
            timesteps=batch.timesteps,
            huber_delta=huber_delta,
            weights=weights,
            noises=batch.noises,
        )
        return dict(zip(("albedo", "geometry"), losses, strict=False))


class BaseStage(DiffusionStage[BaseSettings]):
    """A small text-to-albedo model, for presets that name no pretrained base."""

    def __init__(self, job: Job[BaseSettings], device: torch.device) -> None:
        super().__init__(job, device)
        if self.schedule.pretrained:
            raise GimError(
                f"this preset's base is {self.schedule.pretrained}; continue with `train collab`"
            )
        start = job.start_directory
        self.model = Base.from_pretrained(start) if start else _build_base(self.schedule)
        self.model.to(device).requires_grad_(False).denoiser.requires_grad_(True)
        if self.compiled:
            for block in self.base.adapter.list_attention_blocks(self.base.denoiser):
                block.compile(dynamic=False)

    def set_gradient_checkpointing(self, enabled: bool) -> None:
        switch_gradient_checkpointing(self.base.denoiser, enabled)

    def render_preview(self) -> Image.Image:
        size = self.job.albedo_size // self.base.pixels_per_latent
        shapes = [(self.base.latent_channels, size, size)]
        generator = torch.Generator().manual_seed(0)
        (latents,) = collab_control.denoise(
            self.base, self.base, shapes, self.labels, generator, 10, 1
        )
        decoded = self.base.to_images(latents) * 127.5 + 127.5
        pixels = decoded.byte().permute(0, 2, 3, 1).cpu().numpy()
        images = [Image.fromarray(image).resize((PREVIEW_PIXELS,) * 2) for image in pixels]
        return gim_core.build_contact_sheet(images, self.labels, PREVIEW_COLUMNS)

    def export_networks(self, directory: Path) -> None:
        self.base.save_pretrained(directory, dtype=torch.float16)


class CollabStage(DiffusionStage[CollabSettings]):
    model: CollabModel

    def __init__(self, job: Job[CollabSettings], device: torch.device) -> None:
        super().__init__(job, device)
        layout = self.dataset.layout
        self.vae = GeometryVAE.from_pretrained(job.run / "vae").requires_grad_(False).to(device)
        if self.vae.config.coordinates != layout.coordinates:
            raise GimError(
                f"{job.run}: its VAE is {self.vae.config.coordinates}, "
                f"but the dataset is {layout.coordinates}"
            )
        if self.vae.is_tiled != layout.tiled:
            raise GimError(
                f"{job.run}: its VAE has design = {self.vae.config.design}, but the dataset has "
                f"tiled = {layout.tiled}; a model of the cell grid needs a preset ending in -cells"
            )
        self.model = _build_collab_model(job, self.vae, self.mixed)
        if self.compiled:
            self.model.enable_block_compilation()
        if self.mixed:
            # Autocast would otherwise cast these frozen weights again on every pass.
            self.base.denoiser.type(torch.bfloat16)
        self.model.to(device)

    def set_gradient_checkpointing(self, enabled: bool) -> None:
        self.model.gradient_checkpointing = enabled

    def render_preview(self) -> Image.Image:
        generator = torch.Generator().manual_seed(0)
        albedo, latents = collab_control.sample(self.model, self.labels, generator)
        return render_contact_sheet(self.vae.decode_images(latents, albedo), self.labels)

    def export_networks(self, directory: Path) -> None:
        self.model.save_pretrained(directory, dtype=torch.float16, int8=self.schedule.int8)
        if self.job.preset.captions.list_kinds:
            save_category_list(directory, self.dataset, self.job.start_directory)


def _build_collab_model(job: Job[CollabSettings], vae: GeometryVAE, mixed: bool) -> CollabModel:
    """A fresh branch, or the one to start from beside this run's base."""
    settings, channels = job.schedule, vae.config.latent_channels
    base = Base.from_pretrained(job.preset.base.hub_id or job.run / "base")
    config = CollabConfig(
        channels=channels,
        size=job.resolution // vae.cell_texels,
        image_size=job.albedo_size // base.pixels_per_latent,
        branch=settings.branch,
        steps=settings.sampling_steps,
        guidance=settings.guidance,
        guidance_rescale=settings.guidance_rescale,
        other_guidance=settings.other_guidance,
        guidance_stop=settings.guidance_stop,
        precision="bfloat16" if mixed else "float32",
        solver=settings.solver,
        text_attention=settings.text_attention,
        joined=settings.joined,
    )
    if job.start_directory is None:
        return CollabModel(base, config)
    start_model = CollabModel.from_pretrained(job.start_directory)
    if start_model.config.channels != channels:
        raise GimError(
            f"{job.start_directory}: was trained with another VAE than {job.run / 'vae'}"
        )
    shape = {
        name: getattr(start_model.config, name) for name in ("branch", "text_attention", "joined")
    }
    model = CollabModel(base, replace(config, **shape))
    model.load_state_dict(start_model.get_own_weights(), strict=False)
    return model


def _build_base(settings: BaseSettings) -> Base:
    if not (source := settings.text_encoder):
        raise GimError("this preset has no base.text_encoder; name a model to start from")
    encoder, tokenizer = collab_control.load_text_encoder(source)
    denoiser = PixArtTransformer2DModel(
        num_attention_heads=settings.width // settings.head_width,
        attention_head_dim=settings.head_width,
        num_layers=settings.layers,
        in_channels=3,
        out_channels=3,
        sample_size=settings.albedo_size,
        patch_size=settings.patch_size,
        cross_attention_dim=settings.width,
        caption_channels=encoder.config.hidden_size,
        use_additional_conditions=False,
        # Spreads a few positions over the sinusoids' range, so that each gets a distinct code.
        interpolation_scale=0.1,
    )
    # Linear betas spend most steps at high noise, where a small dataset's shapes are decided.
    straight = settings.noise_schedule == "straight"
    scheduler = DDIMScheduler(
        prediction_type="sample",
        trained_betas=_compute_straight_betas() if straight else None,
        rescale_betas_zero_snr=not straight,
        timestep_spacing="trailing",
        clip_sample=False,
    )
    # A local text encoder is stored inside the base, so that the model can be moved.
    hub_id = None if Path(source).is_dir() else source
    return Base(
        denoiser, scheduler, encoder, tokenizer, None, hub_id, pixel_scale=settings.pixel_scale
    )


def _compute_straight_betas(timestep_count: int = 1000) -> list[float]:
    """The schedule whose noisy sample is ((1 − t)·x + t·ε) / √((1 − t)² + t²)."""
    t = torch.linspace(0, 1, timestep_count + 1, dtype=torch.float64)
    signal = (1 - t) ** 2 / ((1 - t) ** 2 + t**2)
    return (1 - signal[1:] / signal[:-1]).round(decimals=9).tolist()
