"""The adapter for FLUX.1, whose network takes latents that are already packed into patches."""

from collections.abc import Mapping, Sequence
from math import isqrt
from types import MappingProxyType
from typing import Any

import torch
from diffusers.models.attention import FeedForward
from diffusers.models.transformers.transformer_flux import (
    FluxTransformer2DModel,
    FluxTransformerBlock,
)
from torch import Tensor, nn
from torch.nn.functional import pad, pixel_shuffle, pixel_unshuffle

from collab_control.config import CollabConfig
from collab_control.errors import CollabError
from collab_control.forward_passes import DenoiserAdapter, Run, Steps
from collab_control.text_encoding import EncoderPairs, TextConditioning, tokenise_padded

BASE_PATCH_SIZE = 2
MAX_TEXT_TOKENS = 512
# The network's own `forward` multiplies its timesteps by this.
TIMESTEP_SCALE = 1000


class FluxAdapter(DenoiserAdapter):
    component_name, is_convolutional, region_classes = "transformer", False, (FeedForward,)
    uniform_sigmas = True
    sampling_defaults = MappingProxyType({"steps": 28, "guidance": 1.0})

    def check_network(self, network: FluxTransformer2DModel) -> None:
        if getattr(network, "encoder_hid_proj", None) is not None:
            raise CollabError("Flux denoisers with an IP-Adapter are not supported; unload it")
        if network.config.patch_size != 1:
            raise CollabError(f"expected Flux's patch_size=1, got {network.config.patch_size}")

    def get_latent_channels(self, network: FluxTransformer2DModel) -> int:
        return network.config.in_channels // BASE_PATCH_SIZE**2

    def get_patch_size(self, network: FluxTransformer2DModel) -> int:
        return BASE_PATCH_SIZE

    def get_text_width(self, network: FluxTransformer2DModel) -> int:
        return network.config.joint_attention_dim

    def list_attention_blocks(self, network: FluxTransformer2DModel) -> list[nn.Module]:
        return [*network.transformer_blocks, *network.single_transformer_blocks]

    def start_forward_pass(
        self,
        network: FluxTransformer2DModel,
        noisy: Tensor,
        timesteps: Tensor,
        text: TextConditioning,
        added: dict[str, Tensor],
        run: Run,
    ) -> Steps:
        """Only the image's tokens are yielded, so the text's stay with their network."""
        patches, positions = _pack_latents(network, noisy)
        states, pooled = _select_text(network, noisy, text)
        guidance = [added["guidance"] * TIMESTEP_SCALE] if network.config.guidance_embeds else []
        time = network.time_text_embed(timesteps, *guidance, pooled)
        stream, states = network.x_embedder(patches), network.context_embedder(states)
        rotary = network.pos_embed(pad(positions, (0, 0, states.shape[1], 0)))
        for block in network.transformer_blocks:
            states, stream, *table = run(
                _apply_joint_attention, block, stream, states, time, rotary
            )
            stream = yield stream
            stream = run(_apply_feed_forward, block.norm2, block.ff, stream, *table)
        for block in network.single_transformer_blocks:
            # Its attention and its feed-forward layer are parallel, and have one output layer.
            states, stream = run(_apply_single_block, block, stream, states, time, rotary)
            stream = yield stream
        yield _unpack_latents(network, network.proj_out(network.norm_out(stream, time)), noisy)

    def call_network(
        self,
        network: FluxTransformer2DModel,
        noisy: Tensor,
        timesteps: Tensor,
        text: TextConditioning,
        added: dict[str, Tensor],
    ) -> Tensor:
        patches, positions = _pack_latents(network, noisy)
        states, pooled = _select_text(network, noisy, text)
        prediction = network(
            patches,
            states,
            pooled,
            timesteps / TIMESTEP_SCALE,
            img_ids=positions,
            txt_ids=positions.new_zeros(states.shape[1], 3),
            guidance=added["guidance"] if network.config.guidance_embeds else None,
        )
        return _unpack_latents(network, prediction.sample, noisy)

    def build_branch(
        self, settings: Mapping[str, Any], config: CollabConfig
    ) -> FluxTransformer2DModel:
        """Without text, a two-stream block would be half unused, so every block has one stream."""
        settings = {name: value for name, value in settings.items() if name != "sample_size"}
        channels = config.channels * settings["patch_size"] ** 2
        settings |= {"in_channels": channels, "out_channels": channels, "patch_size": 1}
        if sum(settings["axes_dims_rope"]) != settings["attention_head_dim"]:
            raise CollabError(
                f"expected axes_dims_rope to sum to attention_head_dim="
                f"{settings['attention_head_dim']}, got {settings['axes_dims_rope']}"
            )
        if config.text_attention:
            return FluxTransformer2DModel(**settings)
        block_count = settings["num_layers"] + settings["num_single_layers"]
        settings |= {"num_layers": 0, "num_single_layers": block_count, "guidance_embeds": False}
        branch = FluxTransformer2DModel(**settings)
        branch.context_embedder = branch.time_text_embed.text_embedder = nn.Identity()
        return branch

    def embed_prompts(
        self,
        pairs: EncoderPairs,
        prompts: Sequence[str],
        negative_prompts: Sequence[str],
        zero_empty: bool,
    ) -> TextConditioning:
        """CLIP gives the pooled embedding, and T5 the tokens, whose padding is attended to."""
        if len(pairs) != 2:
            raise CollabError("a Flux base needs its text_encoder_2 and tokenizer_2")
        (clip, clip_tokenizer), (t5, t5_tokenizer) = pairs
        prompts = [*prompts, *negative_prompts]
        pooled = clip(tokenise_padded(clip, clip_tokenizer, prompts).input_ids).pooler_output
        token_count = min(t5_tokenizer.model_max_length, MAX_TEXT_TOKENS)
        states = t5(tokenise_padded(t5, t5_tokenizer, prompts, token_count).input_ids)[0]
        return TextConditioning(states, None, pooled)


def _infer_patch_size(network: FluxTransformer2DModel, latents: Tensor) -> int:
    return isqrt(network.config.in_channels // latents.shape[1])


def _pack_latents(network: FluxTransformer2DModel, latents: Tensor) -> tuple[Tensor, Tensor]:
    """(B, tokens, patch_size² × C) patches, and their (tokens, 3) positions: 0, row, column."""
    grid = pixel_unshuffle(latents, _infer_patch_size(network, latents))
    axes = (torch.arange(length, device=latents.device) for length in (1, *grid.shape[2:]))
    return grid.flatten(2).mT, torch.cartesian_prod(*axes)


def _unpack_latents(network: FluxTransformer2DModel, patches: Tensor, latents: Tensor) -> Tensor:
    patch_size = _infer_patch_size(network, latents)
    return pixel_shuffle(patches.mT.unflatten(2, (latents.shape[2] // patch_size, -1)), patch_size)


def _select_text(
    network: FluxTransformer2DModel, latents: Tensor, text: TextConditioning
) -> tuple[Tensor, Tensor]:
    """Tokens and the pooled embedding: none and zero for a branch that reads no text."""
    if isinstance(network.context_embedder, nn.Identity):
        batch = len(latents)
        return latents.new_zeros(batch, 0, network.inner_dim), latents.new_zeros(batch, 1)
    if text.pooled is None:
        raise CollabError("a Flux base needs TextConditioning.pooled, got None")
    return text.states.to(latents.dtype), text.pooled.to(latents.dtype)


def _apply_joint_attention(
    block: FluxTransformerBlock,
    stream: Tensor,
    states: Tensor,
    time: Tensor,
    rotary: tuple[Tensor, Tensor],
) -> tuple[Tensor, ...]:
    """The text after the whole block, the image after attention, and its remaining modulation."""
    normed, gate, *table = block.norm1(stream, emb=time)
    text_normed, text_gate, *text_table = block.norm1_context(states, emb=time)
    update, text_update = block.attn(normed, text_normed, image_rotary_emb=rotary)
    states = states.addcmul(text_gate[:, None], text_update)
    states = _apply_feed_forward(block.norm2_context, block.ff_context, states, *text_table)
    if states.dtype == torch.float16:
        states = states.clamp(torch.finfo(states.dtype).min, torch.finfo(states.dtype).max)
    return states, stream.addcmul(gate[:, None], update), *table


def _apply_feed_forward(
    norm: nn.Module, layer: FeedForward, stream: Tensor, shift: Tensor, scale: Tensor, gate: Tensor
) -> Tensor:
    normed = shift[:, None].addcmul(norm(stream), 1 + scale[:, None])
    return stream.addcmul(gate[:, None], layer(normed))


def _apply_single_block(
    block: nn.Module, stream: Tensor, states: Tensor, time: Tensor, rotary: tuple[Tensor, Tensor]
) -> tuple[Tensor, Tensor]:
    return block(stream, states, time, rotary)
