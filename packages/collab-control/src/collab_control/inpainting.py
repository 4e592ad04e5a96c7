"""Latents that are known before sampling: values to keep, and a state to start from."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from collab_control.errors import CollabError
from collab_control.schedules import FLOW, compute_target

Mask = Tensor | bool | None


@dataclass(frozen=True)
class KnownLatents:
    """One modality's (B, C, H, W) clean `values`, and a boolean `mask` of those that are kept."""

    values: Tensor
    mask: Tensor

    def replace_prediction(
        self,
        prediction: Tensor,
        latents: Tensor,
        prediction_type: str,
        alpha: Tensor,
        sigma: Tensor,
    ) -> Tensor:
        """Under the mask, the prediction that implies `values` for α·x + σ·ε = `latents`."""
        noise = (latents - alpha * self.values) / sigma
        norm = 1 if prediction_type == FLOW else torch.hypot(alpha, sigma)
        exact = compute_target(prediction_type, self.values, noise, alpha / norm, sigma / norm)
        return torch.where(self.mask, exact, prediction)

    def replace_result(self, latents: Tensor) -> Tensor:
        """Schedulers round, may clip, and may stop above zero noise. This makes the kept exact."""
        return torch.where(self.mask, self.values, latents)


def build_known_latents(
    values: Sequence[Tensor | None] | None,
    masks: Sequence[Mask] | None,
    strength: float,
    shapes: Sequence[tuple[int, ...]],
    device: torch.device,
) -> list[KnownLatents | None]:
    """Validate `denoise`'s arguments against each modality's (B, C, H, W) shape."""
    if not 0 < strength <= 1:
        raise CollabError(f"expected a strength above 0 and at most 1, got {strength}")
    for name, given in ("known_latents", values), ("known_masks", masks):
        if given is not None and not (isinstance(given, Sequence) and len(given) == len(shapes)):
            raise CollabError(f"expected {name} to be a list of {len(shapes)}, one per modality")
    if values is not None and masks is None and strength == 1:
        raise CollabError("known_latents have no effect without known_masks or a strength below 1")
    absent = [None] * len(shapes)
    known: list[KnownLatents | None] = []
    for index, (value, mask, shape) in enumerate(
        zip(values or absent, masks or absent, shapes, strict=True)
    ):
        kept = torch.as_tensor(False if mask is None else mask, device=device)
        if not ((kept == 0) | (kept == 1)).all():
            raise CollabError(f"expected known_masks[{index}] to hold only 0 and 1")
        if value is None:
            if strength < 1 or kept.any():
                cause = f"strength={strength}" if strength < 1 else f"known_masks[{index}]"
                raise CollabError(f"{cause} needs known_latents[{index}], got None")
            known.append(None)
            continue
        if value.shape[-3:] != shape[1:] or not _broadcasts(value, shape):
            raise CollabError(
                f"expected known_latents[{index}] of shape {shape}, got {tuple(value.shape)}"
            )
        if not _broadcasts(kept, shape):
            raise CollabError(
                f"expected known_masks[{index}] to broadcast to {shape}, got {tuple(kept.shape)}"
            )
        known.append(KnownLatents(value.to(device, torch.float32).expand(shape), kept.bool()))
    return known


def _broadcasts(tensor: Tensor, shape: tuple[int, ...]) -> bool:
    lengths = zip(reversed(tensor.shape), reversed(shape), strict=False)
    return tensor.ndim <= len(shape) and all(actual in (1, full) for actual, full in lengths)
