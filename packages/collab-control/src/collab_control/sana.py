"""The adapter for Sana (Xie et al. 2024)."""

import inspect
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import diffusers
from diffusers.models.transformers.sana_transformer import (
    GLUMBConv,
    SanaTransformer2DModel,
    SanaTransformerBlock,
)
from torch import Tensor, nn

from collab_control.config import CollabConfig
from collab_control.errors import CollabError
from collab_control.forward_passes import DenoiserAdapter, Run, Steps
from collab_control.modulated_blocks import (
    apply_self_attention,
    compute_attention_bias,
    configure_text_attention,
    unpatchify,
)
from collab_control.protocols import TextEncoder, Tokenizer
from collab_control.text_encoding import MAX_MASKED_TOKENS, EncoderPairs, TextConditioning


class SanaAdapter(DenoiserAdapter):
    component_name, is_convolutional, region_classes = "transformer", True, (GLUMBConv,)
    sampling_defaults = MappingProxyType({"steps": 20, "guidance": 4.5})

    def check_network(self, network: SanaTransformer2DModel) -> None:
        if network.config.guidance_embeds:
            raise CollabError("Sana denoisers with guidance_embeds (Sana Sprint) are not supported")

    def list_attention_blocks(self, network: SanaTransformer2DModel) -> list[SanaTransformerBlock]:
        return list(network.transformer_blocks)

    def start_forward_pass(
        self,
        network: SanaTransformer2DModel,
        noisy: Tensor,
        timesteps: Tensor,
        text: TextConditioning,
        added: dict[str, Tensor],
        run: Run,
    ) -> Steps:
        batch, patch = len(noisy), network.config.patch_size
        stream = network.patch_embed(noisy)
        modulation, time = network.time_embed(
            timesteps * network.config.timestep_scale, batch_size=batch, hidden_dtype=stream.dtype
        )
        states = network.caption_norm(network.caption_projection(text.states.to(noisy.dtype)))
        bias, row_count = compute_attention_bias(text.mask, stream), noisy.shape[2] // patch
        for block in network.transformer_blocks:
            table = (block.scale_shift_table + modulation.view(batch, 6, -1)).to(stream.dtype)
            stream = yield run(apply_self_attention, block.norm1, block.attn1, stream, table[:, :3])
            stream = run(_finish_block, block, stream, table[:, 3:], states, bias, row_count)
        patches = network.proj_out(network.norm_out(stream, time, network.scale_shift_table))
        yield unpatchify(patches, noisy, patch)

    def call_network(
        self,
        network: SanaTransformer2DModel,
        noisy: Tensor,
        timesteps: Tensor,
        text: TextConditioning,
        added: dict[str, Tensor],
    ) -> Tensor:
        states = text.states.to(noisy.dtype)
        if isinstance(network.caption_projection, nn.Identity):
            states = noisy.new_zeros(len(noisy), 1, network.proj_out.in_features)
        timesteps = timesteps * network.config.timestep_scale
        return network(noisy, states, timesteps, encoder_attention_mask=text.mask).sample

    def build_branch(
        self, settings: Mapping[str, Any], config: CollabConfig
    ) -> SanaTransformer2DModel:
        width = settings["num_attention_heads"] * settings["attention_head_dim"]
        branch = SanaTransformer2DModel(**{**settings, "cross_attention_dim": width})
        if not config.text_attention:
            branch.caption_projection = branch.caption_norm = nn.Identity()
        configure_text_attention(branch.transformer_blocks, config)
        return branch

    def embed_prompts(
        self,
        pairs: EncoderPairs,
        prompts: Sequence[str],
        negative_prompts: Sequence[str],
        zero_empty: bool,
    ) -> TextConditioning:
        """Sana's pipeline puts an instruction before each prompt, but not before a negative one.

        An empty prompt gets none either, as in training it stands for guidance's negative prompt.
        """
        parameters = inspect.signature(diffusers.SanaPipeline.__call__).parameters
        instruction = "\n".join(parameters["complex_human_instruction"].default)
        requests = [(instruction if prompt else "", prompt) for prompt in prompts]
        requests += [("", prompt) for prompt in negative_prompts]
        rows = {each: _embed_prompt(*pairs[0], *each) for each in dict.fromkeys(requests)}
        return TextConditioning.stack_rows([rows[each] for each in requests])


def _embed_prompt(
    encoder: TextEncoder, tokenizer: Tokenizer, instruction: str, prompt: str
) -> TextConditioning:
    """Of the instruction's tokens, only the first and the last are kept."""
    dropped_count = len(tokenizer(instruction, verbose=False).input_ids) - 2 if instruction else 0
    tokens = tokenizer(
        [instruction + prompt.lower().strip()],
        truncation=True,
        max_length=dropped_count + MAX_MASKED_TOKENS,
        return_tensors="pt",
    ).to(encoder.device)
    states = encoder(tokens.input_ids, attention_mask=tokens.attention_mask)[0]
    kept = [0, *range(1 + dropped_count, states.shape[1])]
    return TextConditioning(states[:, kept], tokens.attention_mask[:, kept])


def _finish_block(
    block: SanaTransformerBlock,
    stream: Tensor,
    table: Tensor,
    states: Tensor,
    bias: Tensor | None,
    row_count: int,
) -> Tensor:
    shift, scale, gate = table.chunk(3, dim=1)
    if block.attn2 is not None:
        stream = stream + block.attn2(stream, states, bias)
    grid = shift.addcmul(block.norm2(stream), 1 + scale).unflatten(1, (row_count, -1))
    return stream.addcmul(gate, block.ff(grid.movedim(3, 1)).flatten(2).mT)
