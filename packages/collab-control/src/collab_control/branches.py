"""The network that is trained beside a base."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import pixel_shuffle, pixel_unshuffle

from collab_control.base import Base
from collab_control.config import CollabConfig
from collab_control.errors import CollabError
from collab_control.forward_passes import Steps
from collab_control.merging import copy_merged
from collab_control.protocols import DenoiserNetwork


def build_branch(base: Base, config: CollabConfig) -> DenoiserNetwork:
    """A network with new weights."""
    return _clone_denoiser(base, _derive_joined_config(base, config) if config.joined else config)


def copy_compatible_weights(source: DenoiserNetwork, branch: DenoiserNetwork) -> None:
    """A joined branch starts as a copy of the base, but for its first and last layers."""
    shapes = {name: weight.shape for name, weight in branch.state_dict().items()}
    weights = copy_merged(source).state_dict()
    compatible = {k: weight for k, weight in weights.items() if shapes.get(k) == weight.shape}
    branch.load_state_dict(compatible, strict=False)


def _clone_denoiser(base: Base, config: CollabConfig) -> DenoiserNetwork:
    """The same architecture with new weights, for the second modality."""
    denoiser = base.denoiser
    settings = {name: value for name, value in denoiser.config.items() if name[0] != "_"}
    if unknown := config.branch.keys() - settings.keys():
        raise CollabError(f"{type(denoiser).__name__} has no setting {min(unknown)!r}")
    settings |= {"in_channels": config.channels, "out_channels": config.channels}
    settings |= {"sample_size": config.size, **config.branch}
    if "patch_size" in settings:
        grid_size = max(config.image_size // base.patch_size, 1)
        settings["patch_size"] = config.branch.get("patch_size", max(config.size // grid_size, 1))
        if settings["patch_size"] * grid_size != config.size:
            raise CollabError(
                f"the base has a grid of {grid_size} tokens a side, which size={config.size} "
                f"does not give with patch_size={settings['patch_size']}"
            )
    return base.adapter.build_branch(settings, config)


def _derive_joined_config(base: Base, config: CollabConfig) -> CollabConfig:
    """That of one network for both modalities' channels."""
    fold_factor = config.image_size // config.size
    if config.image_size % config.size or base.patch_size % fold_factor:
        raise CollabError(
            f"joined=True needs image_size / size to divide the base's patch size of "
            f"{base.patch_size}, got {config.image_size} / {config.size}"
        )
    channels = base.latent_channels * fold_factor**2 + config.channels
    return replace(config, channels=channels, branch={}, text_attention=True)


def denoise_joined(
    start_pass: Callable[[Tensor], Steps], noisy: Sequence[Tensor], block_count: int
) -> tuple[Tensor, Tensor]:
    """An image that is finer than the other modality is folded into channels."""
    fold_factor = noisy[0].shape[2] // noisy[1].shape[2]
    modalities = pixel_unshuffle(noisy[0], fold_factor), noisy[1]
    forward_pass = start_pass(torch.cat(modalities, dim=1))
    stream = next(forward_pass)
    for _ in range(block_count):
        stream = forward_pass.send(stream)
    image, other = stream.split([modality.shape[1] for modality in modalities], dim=1)
    return pixel_shuffle(image, fold_factor), other
