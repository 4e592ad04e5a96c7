"""The VAE's loss. It has no GAN or perceptual term: both add noise to geometry (appendix A)."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

Generators = torch.Generator | list[torch.Generator] | None
MASK_LOSS_WEIGHT = 0.1
KL_WEIGHT = 1e-5
# Texels outside the mask matter only where a decoded mask exceeds the true one.
OUTSIDE_WEIGHT = 0.1


def vae_loss(
    vae: Callable[[Tensor, Generators, float, float], dict[str, Tensor]],
    geometry: Tensor,
    generator: Generators = None,
    latent_noise: float = 0.15,
    squared_weight: float = 0.0,
) -> dict[str, Tensor]:
    """The terms, to be summed, for (B, 4, R, R) `to_tensor` images and one generator or one each.

    `vae` is a `GeometryVAE`, or a wrapper of one such as `DistributedDataParallel`.
    Each image's latents get extra noise of up to `latent_noise` times their root mean square.
    Generated latents are imprecise, and a decoder trained without noise makes blocky surfaces.
    """
    return vae(geometry, generator, latent_noise, squared_weight)


def compute_reconstruction_loss(
    geometry: Tensor, decoded: Tensor, squared_weight: float = 0.0
) -> dict[str, Tensor]:
    """The terms of `vae_loss` that compare decoded images with the true ones.

    Positions count by their absolute error, plus `squared_weight` times its square, which favours
    the few texels with large errors.
    """
    inside = (geometry[:, 3:] > 0).float()
    error = decoded[:, :3] - geometry[:, :3]
    cost = error.abs() + squared_weight * error.square()
    down = error.diff(dim=2).abs() * inside[:, :, 1:] * inside[:, :, :-1]
    across = error.diff(dim=3).abs() * inside[..., 1:] * inside[..., :-1]
    return {
        "position": (cost * inside.clamp(min=OUTSIDE_WEIGHT)).mean(),
        "slope": down.mean() + across.mean(),
        "mask": MASK_LOSS_WEIGHT * binary_cross_entropy_with_logits(decoded[:, 3:], inside),
    }


@torch.no_grad()
def compute_reconstruction_scores(geometry: Tensor, decoded: Tensor) -> tuple[float, float]:
    """PSNR in dB inside the true mask (peak 2, error pooled over all images), and mask IoU."""
    inside, predicted = geometry[:, 3] > 0, decoded[:, 3] > 0
    error = (decoded[:, :3] - geometry[:, :3]).square().mean(dim=1)[inside].mean()
    return float(10 * torch.log10(4 / error)), float(
        (inside & predicted).sum() / (inside | predicted).sum()
    )
