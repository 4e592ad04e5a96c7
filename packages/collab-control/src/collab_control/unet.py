"""The adapter for Stable Diffusion 1, 2 and XL. It uses three private methods of diffusers."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from diffusers import UNet2DConditionModel
from diffusers.models.attention import BasicTransformerBlock, FeedForward
from diffusers.models.attention_processor import Attention
from diffusers.models.resnet import ResnetBlock2D
from diffusers.utils.torch_utils import apply_freeu
from torch import Tensor, nn
from torch.nn.functional import linear, scaled_dot_product_attention

from collab_control.config import CollabConfig
from collab_control.errors import CollabError
from collab_control.forward_passes import DenoiserAdapter, Run, Steps
from collab_control.runtime_settings import get_freeu_factors
from collab_control.text_encoding import (
    EncoderPairs,
    TextConditioning,
    embed_padded,
    embed_with_two_encoders,
)

# Options that change a UNet's forward pass in ways that `UNetAdapter` does not follow.
UNSUPPORTED_UNET_OPTIONS = (
    "center_input_sample",
    "class_embed_type",
    "dual_cross_attention",
    "encoder_hid_dim_type",
    "num_class_embeds",
    "only_cross_attention",
    "time_cond_proj_dim",
    "time_embedding_act_fn",
)
UNET_BLOCKS = {
    "CrossAttnDownBlock2D",
    "CrossAttnUpBlock2D",
    "DownBlock2D",
    "UNetMidBlock2DCrossAttn",
    "UpBlock2D",
}


class UNetAdapter(DenoiserAdapter):
    component_name, is_convolutional, supports_ip_adapter = "unet", True, True
    region_classes = ResnetBlock2D, FeedForward

    def check_network(self, network: UNet2DConditionModel) -> None:
        config = network.config
        if network.encoder_hid_proj is not None and config.encoder_hid_dim is None:
            raise CollabError("unload the pipeline's IP-Adapter, and use collab_control.IPAdapter")
        blocks = {*config.down_block_types, str(config.mid_block_type), *config.up_block_types}
        unsupported = [name for name in UNSUPPORTED_UNET_OPTIONS if config[name]]
        unsupported += sorted(blocks - UNET_BLOCKS)
        unsupported += ["addition_embed_type"] * (
            config.addition_embed_type not in (None, "text_time")
        )
        if unsupported:
            raise CollabError(f"denoisers with {unsupported[0]} are not supported")

    def list_attention_blocks(self, network: UNet2DConditionModel) -> list[BasicTransformerBlock]:
        return [
            block
            for level in (*network.down_blocks, network.mid_block, *network.up_blocks)
            for attention in getattr(level, "attentions", ())
            for block in attention.transformer_blocks
        ]

    def list_block_widths(self, network: UNet2DConditionModel) -> list[int]:
        return [block.dim for block in self.list_attention_blocks(network)]

    def start_forward_pass(
        self,
        network: UNet2DConditionModel,
        noisy: Tensor,
        timesteps: Tensor,
        text: TextConditioning,
        added: dict[str, Tensor],
        run: Run,
    ) -> Steps:
        states, styles = text.states.to(noisy.dtype), list(text.style or ())
        time = network.time_embedding(network.get_time_embed(noisy, timesteps))
        if network.config.addition_embed_type:
            time = time + network.get_aug_embed(time, states, added)
        grid = network.conv_in(noisy)
        skips = [grid]
        for stage, level in (
            *(("down", level) for level in network.down_blocks),
            ("middle", network.mid_block),
            *(("up", level) for level in network.up_blocks),
        ):
            transformers = getattr(level, "attentions", ())
            for index, resnet in enumerate(level.resnets):
                if stage == "up":
                    grid = _join_skip_connection(level, grid, skips.pop())
                grid = run(resnet, grid, time)
                if index < len(transformers):
                    transformer = transformers[index]
                    stream, channels = transformer._operate_on_continuous_inputs(grid)
                    for block in transformer.transformer_blocks:
                        stream = yield run(_apply_self_attention, block, stream)
                        style = styles.pop(0) if styles else None
                        stream = run(_finish_block, block, stream, states, style)
                    grid = transformer._get_output_for_continuous_inputs(
                        stream, grid, len(grid), *grid.shape[2:], channels
                    )
                if stage == "down":
                    skips.append(grid)
            for resampler in getattr(level, "downsamplers", None) or ():
                grid = resampler(grid)
                skips.append(grid)
            for resampler in getattr(level, "upsamplers", None) or ():
                grid = resampler(grid, skips[-1].shape[2:])
        yield network.conv_out(network.conv_act(network.conv_norm_out(grid)))

    def build_branch(
        self, settings: Mapping[str, Any], config: CollabConfig
    ) -> UNet2DConditionModel:
        if config.text_attention:
            return UNet2DConditionModel(**settings)
        branch = UNet2DConditionModel(**{**settings, "addition_embed_type": None})
        for block in self.list_attention_blocks(branch):
            # diffusers always builds cross-attention, but skips it where it is None.
            block.attn2 = block.norm2 = None
        return branch

    def embed_prompts(
        self,
        pairs: EncoderPairs,
        prompts: Sequence[str],
        negative_prompts: Sequence[str],
        zero_empty: bool,
    ) -> TextConditioning:
        if len(pairs) > 1:
            return embed_with_two_encoders(pairs, [*prompts, *negative_prompts], zero_empty)
        return embed_padded(*pairs[0], [*prompts, *negative_prompts])

    def list_declared_attentions(self, network: UNet2DConditionModel) -> list[nn.Module]:
        return [module for name, module in network.named_modules() if name.endswith(".attn2")]

    def build_image_projection(
        self, network: UNet2DConditionModel, weights: dict[str, Tensor]
    ) -> nn.Module:
        return network._convert_ip_adapter_image_proj_to_diffusers(weights, False)


def _join_skip_connection(up_block: nn.Module, grid: Tensor, skip: Tensor) -> Tensor:
    if factors := get_freeu_factors(up_block):
        # It scales the grid in place, which autograd may still need.
        grid, skip = apply_freeu(up_block.resolution_idx, grid.clone(), skip, **factors)
    return torch.cat([grid, skip], dim=1)


def _apply_self_attention(block: BasicTransformerBlock, stream: Tensor) -> Tensor:
    return stream + block.attn1(block.norm1(stream))


def _finish_block(
    block: BasicTransformerBlock, stream: Tensor, states: Tensor, style: Tensor | None
) -> Tensor:
    if block.attn2 is not None:
        normed = block.norm2(stream)
        stream = stream + block.attn2(normed, states)
        if style is not None:
            stream = stream + _apply_style_attention(block.attn2, normed, style)
    return stream + block.ff(block.norm3(stream))


def _apply_style_attention(attention: Attention, normed: Tensor, style: Tensor) -> Tensor:
    """Decoupled cross-attention (Ye et al. 2023): the text's queries, on an image's keys."""
    query, key, value = (
        x.to(normed.dtype).unflatten(-1, (attention.heads, -1)).transpose(1, 2)
        for x in (attention.to_q(normed), *style.chunk(2, dim=-1))
    )
    attended = scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
    return linear(attended, attention.to_out[0].weight)
