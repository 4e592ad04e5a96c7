"""The parts of a forward pass that PixArt and Sana share."""

from collections.abc import Iterable
from typing import Any

from diffusers.models.attention_processor import Attention
from torch import Tensor, nn
from torch.nn.functional import pixel_shuffle

from collab_control.config import CollabConfig


def compute_attention_bias(mask: Tensor | None, stream: Tensor) -> Tensor | None:
    return None if mask is None else (mask[:, None].to(stream.dtype) - 1) * 1e4


def apply_self_attention(
    norm: nn.Module, attention: Attention, stream: Tensor, table: Tensor
) -> Tensor:
    shift, scale, gate = table.chunk(3, dim=1)
    return stream + gate * attention(norm(stream) * (1 + scale) + shift)


def unpatchify(patches: Tensor, latents: Tensor, patch_size: int) -> Tensor:
    """(B, tokens, patch_size² × C) to (B, C, H, W), at the size of `latents`."""
    grid = (length // patch_size for length in latents.shape[2:])
    patches = patches.view(len(patches), *grid, patch_size**2, -1)
    return pixel_shuffle(patches.permute(0, 4, 3, 1, 2).flatten(1, 2), patch_size)


def configure_text_attention(blocks: Iterable[Any], config: CollabConfig) -> None:
    for block in blocks:
        if not config.text_attention:
            # diffusers always builds cross-attention, but skips it where it is None.
            block.attn2 = None
        elif not config.joined:
            _normalise_text_queries(block.attn2)


def _normalise_text_queries(attention: Attention) -> None:
    """Both families query the text with their unnormalised stream.

    Training from scratch grows that until the logits are in the thousands, and the loss diverges.
    """
    norm = nn.LayerNorm(attention.query_dim, elementwise_affine=False)
    attention.to_q = nn.Sequential(norm, attention.to_q)
