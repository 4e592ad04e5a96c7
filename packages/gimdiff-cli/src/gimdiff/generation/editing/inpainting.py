"""What the sampler keeps and starts from, for each type of edit."""

from typing import TYPE_CHECKING, TypedDict

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from collab_control import Scheduler
from gim_core.arrays import dilate_image
from gim_vae.tile_editing import FACTOR_CHANNELS, clear_tiles, find_present_tiles
from gimdiff.generation.editing.source import EditSource

if TYPE_CHECKING:
    from gimdiff.generation.pipeline import GimDiffusionPipeline

# Shapes are decided at noise levels σ / (α + σ) above 0.7, so the level is a root of the strength.
STRENGTH_EXPONENT = 1 / 6
# A cell-grid model on a pixel base has seen few objects, and recognises one up to a level of 0.93.
SMALL_CELL_GRID_EXPONENT = 1 / 16


class KnownValues(TypedDict, total=False):
    """The arguments of `collab_control.sample` that have these names: albedo, then geometry."""

    known_latents: tuple[Tensor, Tensor]
    known_masks: tuple[Tensor | bool, Tensor | bool]
    strength: float


def build_known_values(
    pipeline: GimDiffusionPipeline,
    source: EditSource,
    kept_tiles: np.ndarray,
    keep_shape: bool,
    strength: float,
) -> KnownValues:
    """Keep the tiles with the indices `kept_tiles` whole, and with `keep_shape` all geometry."""
    latents, albedo = source.latents, _encode_albedo(pipeline, source)
    base = pipeline.model.base
    is_small_cell_grid = base.vae is None and not pipeline.vae.is_tiled
    exponent = SMALL_CELL_GRID_EXPONENT if is_small_cell_grid else STRENGTH_EXPONENT
    fraction = compute_schedule_fraction(base.scheduler, strength**exponent)
    if not pipeline.vae.is_tiled:
        return KnownValues(
            known_latents=(albedo, latents), known_masks=(False, keep_shape), strength=fraction
        )

    is_kept = build_tile_mask(kept_tiles, latents)
    if keep_shape:
        is_kept |= ~find_present_tiles(latents)
        geometry_mask = torch.ones_like(latents, dtype=torch.bool)
        geometry_mask[FACTOR_CHANNELS] = is_kept
    else:  # A part that was dropped from the mesh is still in its latents.
        latents = clear_tiles(latents, build_tile_mask(source.find_face_tiles(), latents))
        geometry_mask = is_kept
    albedo_mask = interpolate(is_kept[None, None].float(), albedo.shape[-2:])[0, 0] > 0
    return KnownValues(
        known_latents=(albedo, latents),
        known_masks=(albedo_mask, geometry_mask),
        strength=fraction,
    )


def compute_schedule_fraction(scheduler: Scheduler, noise_level: float) -> float:
    """The fraction of the timesteps whose σ / (α + σ) is below `noise_level`."""
    if noise_level == 1 or not hasattr(scheduler, "alphas_cumprod"):  # Flow matching is linear.
        return noise_level
    alphas, sigmas = scheduler.alphas_cumprod.sqrt(), (1 - scheduler.alphas_cumprod).sqrt()
    return max(int((sigmas / (alphas + sigmas) < noise_level).sum()), 1) / len(alphas)


def build_tile_mask(indices: np.ndarray, latents: Tensor) -> Tensor:
    """(h, w), true at the tile `indices`."""
    mask = torch.zeros(latents[0].numel(), dtype=torch.bool)
    mask[torch.from_numpy(indices)] = True
    return mask.view(latents.shape[1:])


def _encode_albedo(pipeline: GimDiffusionPipeline, source: EditSource) -> Tensor:
    """Fill the gutters as training does. An empty tile is black, but an empty cell is dilated."""
    model, vae, mask = pipeline.model, pipeline.vae, source.image.mask
    texels = dilate_image(source.image.albedo_srgb * mask[..., None], mask, vae.cell_texels)
    if not vae.is_tiled:
        texels = dilate_image(texels, dilate_image(mask, mask, vae.cell_texels))
    pixels = torch.from_numpy(texels[..., :3]).permute(2, 0, 1)[None] / 127.5 - 1
    resolution = model.config.image_size * model.base.pixels_per_latent
    pixels = interpolate(pixels, (resolution, resolution), mode="area")
    return model.base.to_latents(pixels.to(model.device))[0]
