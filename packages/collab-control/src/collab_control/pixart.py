"""The adapter for PixArt-alpha, PixArt-Sigma and the starter model's base."""

from collections.abc import Mapping, Sequence
from typing import Any

from diffusers import PixArtTransformer2DModel
from diffusers.models.attention import BasicTransformerBlock, FeedForward
from torch import Tensor, nn
from torch.nn.functional import linear

from collab_control.config import CollabConfig
from collab_control.forward_passes import DenoiserAdapter, Run, Steps
from collab_control.modulated_blocks import (
    apply_self_attention,
    compute_attention_bias,
    configure_text_attention,
    unpatchify,
)
from collab_control.text_encoding import EncoderPairs, TextConditioning, embed_masked


class PointwiseConv2d(nn.Conv2d):
    """A 1×1 convolution. torch's own rounds differently on one CPU thread than on several."""

    def forward(self, input: Tensor) -> Tensor:
        if not input.is_cpu:
            return super().forward(input)
        return linear(input.movedim(1, -1), self.weight.flatten(1), self.bias).movedim(-1, 1)


class PixArtAdapter(DenoiserAdapter):
    component_name, is_convolutional, region_classes = "transformer", False, (FeedForward,)

    def list_attention_blocks(
        self, network: PixArtTransformer2DModel
    ) -> list[BasicTransformerBlock]:
        return list(network.transformer_blocks)

    def start_forward_pass(
        self,
        network: PixArtTransformer2DModel,
        noisy: Tensor,
        timesteps: Tensor,
        text: TextConditioning,
        added: dict[str, Tensor],
        run: Run,
    ) -> Steps:
        batch = len(noisy)
        stream = network.pos_embed(noisy)
        modulation, time = network.adaln_single(timesteps, added, batch, stream.dtype)
        states = text.states.to(noisy.dtype)
        if network.caption_projection is not None:
            states = network.caption_projection(states)
        bias = compute_attention_bias(text.mask, stream)
        for block in network.transformer_blocks:
            table = (block.scale_shift_table + modulation.view(batch, 6, -1)).to(stream.dtype)
            stream = yield run(apply_self_attention, block.norm1, block.attn1, stream, table[:, :3])
            stream = run(_finish_block, block, stream, table[:, 3:], states, bias)
        shift, scale = (network.scale_shift_table + time[:, None]).chunk(2, dim=1)
        patches = network.proj_out(network.norm_out(stream) * (1 + scale) + shift)
        yield unpatchify(patches, noisy, network.config.patch_size)

    def build_branch(
        self, settings: Mapping[str, Any], config: CollabConfig
    ) -> PixArtTransformer2DModel:
        settings = {**settings, "use_additional_conditions": False}
        if settings["caption_channels"]:
            width = settings["num_attention_heads"] * settings["attention_head_dim"]
            settings["cross_attention_dim"] = width
        if not config.text_attention:
            settings["caption_channels"] = None
        branch = PixArtTransformer2DModel(**settings)
        if settings["patch_size"] == 1:
            branch.pos_embed.proj = PointwiseConv2d(settings["in_channels"], branch.inner_dim, 1)
        configure_text_attention(branch.transformer_blocks, config)
        return branch

    def embed_prompts(
        self,
        pairs: EncoderPairs,
        prompts: Sequence[str],
        negative_prompts: Sequence[str],
        zero_empty: bool,
    ) -> TextConditioning:
        return embed_masked(*pairs[0], [*prompts, *negative_prompts])


def _finish_block(
    block: BasicTransformerBlock, stream: Tensor, table: Tensor, states: Tensor, bias: Tensor | None
) -> Tensor:
    shift, scale, gate = table.chunk(3, dim=1)
    if block.attn2 is not None:
        stream = stream + block.attn2(stream, states, bias)
    return stream + gate * block.ff(block.norm2(stream) * (1 + scale) + shift)
