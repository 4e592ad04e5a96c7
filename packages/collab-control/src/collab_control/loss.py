"""The denoising loss, for a base alone or for a coupled pair."""

from collections.abc import Callable, Sequence

import torch
from diffusers.utils.torch_utils import randn_tensor
from torch import Tensor

from collab_control.protocols import Scheduler
from collab_control.schedules import (
    compute_target,
    compute_training_scales,
    compute_training_timesteps,
    get_prediction_type,
)
from collab_control.text_encoding import TextConditioning

Generators = torch.Generator | list[torch.Generator] | None
Denoiser = Callable[[Sequence[Tensor], Tensor, TextConditioning], Sequence[Tensor]]


def denoising_loss(
    model: Denoiser,
    scheduler: Scheduler,
    clean: Sequence[Tensor],
    text: TextConditioning,
    generator: Generators = None,
    timesteps: Tensor | None = None,
    huber_delta: float | None = None,
    weights: Sequence[Tensor | float] | None = None,
    noises: Sequence[Tensor] | None = None,
) -> Tensor:
    """One loss per modality. Their sum is the joint loss.

    The modalities share a timestep and get independent noise.

    Args:
        model: A `Base` or a `CollabModel`.
        clean: One (B, C, H, W) tensor of latents per modality, the image first.
        generator: One for all, or one for each sample.
        timesteps: (B,), as the denoiser takes them. By default they are uniform, and then follow
            a flow-matching scheduler's shift.
        huber_delta: If given, a sample whose RMS error is above it counts linearly. That keeps
            the ambiguous, noisiest samples from dominating the gradient.
        weights: For each modality, factors on its squared errors, such as (C, 1, 1) by channel.
        noises: For each modality, standard normal noise to use in place of the generator's.
    """
    device, prediction_type = clean[0].device, get_prediction_type(scheduler)
    if timesteps is None:
        # This takes any of the three forms of `generator`, which `torch.randint` does not.
        uniform = torch.special.ndtr(randn_tensor((len(clean[0]),), generator, device))
        timesteps = compute_training_timesteps(scheduler, uniform)
    timesteps = timesteps.to(device)
    alpha, sigma = compute_training_scales(scheduler, timesteps)
    noises = noises or [randn_tensor(x.shape, generator, device) for x in clean]
    noisy = [alpha * x + sigma * noise for x, noise in zip(clean, noises, strict=True)]

    losses = []
    predictions = model(noisy, timesteps, text)
    for x, noise, prediction, weight in zip(
        clean, noises, predictions, weights or [1.0] * len(clean), strict=True
    ):
        target = compute_target(prediction_type, x, noise, alpha, sigma)
        error = (prediction.float() - target).square()
        error = (error * weight).mean(dim=(1, 2, 3))
        if huber_delta is not None:
            error = (error + huber_delta**2).sqrt() - huber_delta
        losses.append(error.mean())
    return torch.stack(losses)
