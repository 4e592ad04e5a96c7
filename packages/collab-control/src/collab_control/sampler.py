"""Sampling with classifier-free guidance (Ho and Salimans 2022, equation 6)."""

from collections.abc import Callable, Sequence
from math import gcd, lcm
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

import torch
from torch import Tensor

from collab_control.base import Base
from collab_control.conditioning import PromptEmbeddings, embed_request
from collab_control.errors import CollabError
from collab_control.graphs import build_graphed_denoiser, discard_graphs
from collab_control.inpainting import Mask, build_known_latents
from collab_control.ip_adapter import StyleEmbeddings
from collab_control.loss import Denoiser, Generators
from collab_control.model import CollabModel
from collab_control.protocols import Scheduler
from collab_control.schedules import (
    build_scheduler,
)
from collab_control.solver import Solver

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

OUTPUT_TYPES = ("latent", "pt", "np", "pil")
Callback = Callable[[int, Tensor, list[Tensor]], Sequence[Tensor] | None]
# A negative prompt acts through guidance, so a model that has none by default gets this much.
NEGATIVE_PROMPT_GUIDANCE = 1.5
# Prompts of similar length then share a CUDA graph. It also avoids the row counts at which MKL's
# matrix product rounds differently on different numbers of threads.
TOKEN_MULTIPLE = 8


class DenoiseOptions(TypedDict, total=False):
    """The keyword arguments of `denoise`."""

    negative_prompts: str | Sequence[str]
    guidance_rescale: float
    guidance_stop: float
    scheduler: Scheduler | str | None
    style: StyleEmbeddings | None
    callback_on_step_end: Callback | None
    prompt_embeds: PromptEmbeddings | None
    negative_prompt_embeds: PromptEmbeddings | None
    timesteps: Sequence[float] | None
    known_latents: Sequence[Tensor | None] | None
    known_masks: Sequence[Mask] | None
    strength: float


@overload
def sample(
    model: CollabModel,
    prompts: Sequence[str] | None = None,
    generator: Generators = None,
    steps: int | None = None,
    guidance: float | Sequence[float] | None = None,
    *,
    height: int | None = None,
    width: int | None = None,
    output_type: Literal["latent", "pt"] | None = None,
    **options: Unpack[DenoiseOptions],
) -> tuple[Tensor, Tensor]: ...
@overload
def sample(
    model: CollabModel,
    prompts: Sequence[str] | None = None,
    generator: Generators = None,
    steps: int | None = None,
    guidance: float | Sequence[float] | None = None,
    *,
    height: int | None = None,
    width: int | None = None,
    output_type: Literal["np", "pil"],
    **options: Unpack[DenoiseOptions],
) -> tuple[NDArray[Any] | list[Image], Tensor]: ...
def sample(
    model: CollabModel,
    prompts: Sequence[str] | None = None,
    generator: Generators = None,
    steps: int | None = None,
    guidance: float | Sequence[float] | None = None,
    *,
    height: int | None = None,
    width: int | None = None,
    output_type: str | None = None,
    **options: Unpack[DenoiseOptions],
) -> tuple[Tensor | NDArray[Any] | list[Image], Tensor]:
    """Return (B, 3, H, W) images in [-1, 1], and the second modality's (B, C, h, w) latents.

    `options` are `denoise`'s. What is not given comes from `model.config`. A single `guidance`
    is the image's, and also the second modality's unless the model has an `other_guidance`.

    Args:
        height, width: Of the images, in pixels. The second modality keeps its proportion to them.
        output_type: The images as in diffusers: "latent", "pil", or "pt" or "np" in [0, 1].
    """
    if output_type is not None and output_type not in OUTPUT_TYPES:
        raise CollabError(f"expected an output_type in {OUTPUT_TYPES}, got {output_type!r}")
    config, base = model.config, model.base
    shapes = _compute_latent_shapes(model, height, width)
    steps = config.steps if steps is None else steps
    if guidance is None:
        has_negative = (
            any(options.get("negative_prompts", ""))
            or options.get("negative_prompt_embeds") is not None
        )
        unguided = config.guidance == 1 and has_negative
        guidance = NEGATIVE_PROMPT_GUIDANCE if unguided else config.guidance
    if not isinstance(guidance, Sequence) and config.other_guidance is not None:
        guidance = guidance, config.other_guidance
    defaults: DenoiseOptions = {
        "scheduler": config.solver,
        "guidance_rescale": config.guidance_rescale,
        "guidance_stop": config.guidance_stop,
    }
    options = defaults | options
    denoiser = _select_denoiser(model)
    try:
        image, other = denoise(
            denoiser, base, shapes, prompts, generator, steps, guidance, **options
        )
        if output_type != "latent":
            image = base.to_images(image)
    finally:
        if model.offload_pipeline:
            model.offload_pipeline.maybe_free_model_hooks()
    if output_type is None or output_type == "latent":
        return image, other
    from diffusers.image_processor import VaeImageProcessor

    return VaeImageProcessor().postprocess(image, output_type), other


@torch.no_grad()
def denoise(
    model: Denoiser,
    base: Base,
    shapes: Sequence[Sequence[int]],
    prompts: Sequence[str] | None,
    generator: Generators,
    steps: int,
    guidance: float | Sequence[float],
    *,
    negative_prompts: str | Sequence[str] = "",
    guidance_rescale: float = 0.0,
    guidance_stop: float = 0.0,
    scheduler: Scheduler | str | None = None,
    style: StyleEmbeddings | None = None,
    callback_on_step_end: Callback | None = None,
    prompt_embeds: PromptEmbeddings | None = None,
    negative_prompt_embeds: PromptEmbeddings | None = None,
    timesteps: Sequence[float] | None = None,
    known_latents: Sequence[Tensor | None] | None = None,
    known_masks: Sequence[Mask] | None = None,
    strength: float = 1.0,
) -> list[Tensor]:
    """Denoise one float32 latent per (C, H, W) entry of `shapes`.

    The pass on the negative prompts shares a batch with the other.

    Args:
        generator: One for all, or one for each prompt.
        guidance: One for all modalities, or one for each.
        negative_prompts: What to steer away from: one for all, or one for each prompt.
        guidance_rescale: From 0 to 1, how far guidance's added contrast is taken out again.
        guidance_stop: Steps below this fraction of the noise schedule are not guided, and take
            one pass (Kynkäänniemi et al. 2024).
        scheduler: A diffusers scheduler, or the name of one to build on the base's schedule.
        style: From an `IPAdapter`.
        callback_on_step_end: Gets the step's index, its timestep and the latents, and may return
            replacements.
        prompt_embeds, negative_prompt_embeds: In place of the prompts: the result of
            `base.embed`, or (B, T, D) states.
        timesteps: In place of `steps`, in descending order.
        known_latents: For each modality, None or clean latents, for all prompts or for each.
        known_masks: For each modality, None or booleans that broadcast to (B, C, H, W). Where
            true, the known latents replace the predicted clean values at every step.
        strength: Below 1, only this last fraction of the steps is taken, from the known latents
            with that step's noise (Meng et al. 2022).
    """
    scales = list(guidance) if isinstance(guidance, Sequence) else [guidance] * len(shapes)
    if len(scales) != len(shapes):
        raise CollabError(f"expected {len(shapes)} guidance scales, got {len(scales)}")
    pass_count, device = 1 if set(scales) == {1} else 2, base.device
    text = embed_request(
        base, prompts, negative_prompts, prompt_embeds, negative_prompt_embeds, pass_count == 2
    )
    text, batch_size = text.to(device).pad_tokens(TOKEN_MULTIPLE), len(text.states) // pass_count
    if isinstance(generator, Sequence) and len(generator) != batch_size:
        raise CollabError(f"expected {batch_size} generators, got {len(generator)}")
    if style:
        rows = (layer[:pass_count].repeat_interleave(batch_size, dim=0) for layer in style)
        text = text._replace(style=[row.to(device) for row in rows])
    batch_shapes = [(batch_size, *shape) for shape in shapes]
    known = build_known_latents(known_latents, known_masks, strength, batch_shapes, device)
    # Multistep schedulers remember earlier predictions, so each modality has its own.
    solvers = [
        Solver(
            build_scheduler(
                base.scheduler,
                scheduler,
                steps if timesteps is None else [float(timestep) for timestep in timesteps],
                token_count=shapes[0][1] * shapes[0][2] // base.patch_size**2,
                uniform_sigmas=base.adapter.uniform_sigmas,
            ),
            each,
            strength,
            generator,
        )
        for each in known
    ]

    latents = [
        solver.sample_initial_latents(shape, device)
        for solver, shape in zip(solvers, batch_shapes, strict=True)
    ]
    device_timesteps = solvers[0].timesteps.to(device)
    for step_index, timestep in enumerate(solvers[0].timesteps):
        if pass_count == 2 and timestep < guidance_stop * base.scheduler.config.num_train_timesteps:
            pass_count, text = 1, text.select_rows(slice(batch_size))
        noisy = [
            solver.scale_input(latent, step_index).repeat(pass_count, 1, 1, 1)
            for solver, latent in zip(solvers, latents, strict=True)
        ]
        batch_timesteps = device_timesteps[step_index].repeat(len(noisy[0]))
        for index, prediction in enumerate(model(noisy, batch_timesteps, text)):
            # A compiled denoiser may reuse its output's memory, which a scheduler may still need.
            prediction = prediction.to(torch.float32, copy=True)
            if pass_count == 2:
                prediction = _apply_guidance(prediction, scales[index], guidance_rescale)
            latents[index] = solvers[index].take_step(prediction, latents[index], step_index)
        if callback_on_step_end:
            latents = list(callback_on_step_end(step_index, timestep, latents) or latents)
    return latents


def _compute_latent_shapes(
    model: CollabModel, height: int | None, width: int | None
) -> list[tuple[int, ...]]:
    config, base = model.config, model.base
    # The fewest latents that are whole tokens of the base, and whole latents of the branch.
    multiple = lcm(base.patch_size, config.image_size // gcd(config.image_size, config.size))
    multiple *= base.pixels_per_latent
    lengths = []
    for name, pixels in ("height", height), ("width", width):
        if pixels is not None and (pixels < 1 or pixels % multiple):
            raise CollabError(f"expected {name} to be a multiple of {multiple}, got {pixels}")
        lengths.append(config.image_size if pixels is None else pixels // base.pixels_per_latent)
    return [
        (base.latent_channels, *lengths),
        (config.channels, *(length * config.size // config.image_size for length in lengths)),
    ]


def _select_denoiser(model: CollabModel) -> Denoiser:
    # A graph would keep the addresses of offloaded weights, and of autocast's cached ones.
    is_static = not model.offload_pipeline and not torch.is_autocast_enabled("cuda")
    if model.cuda_graphs and model.device.type == "cuda" and is_static:
        return build_graphed_denoiser(model, model.device)
    discard_graphs(model)
    return model


def _apply_guidance(predictions: Tensor, guidance: float, rescale: float) -> Tensor:
    """Rescaling follows Lin et al. 2024, as a zero-terminal-SNR model otherwise overexposes."""
    prompted, unprompted = predictions.chunk(2)
    guided = unprompted + guidance * (prompted - unprompted)
    if not rescale:
        return guided
    deviations = [x.std(dim=(1, 2, 3), keepdim=True) for x in (prompted, guided)]
    return guided * (1 - rescale + rescale * deviations[0] / deviations[1])
