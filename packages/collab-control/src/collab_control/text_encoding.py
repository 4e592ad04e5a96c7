"""Prompts, embedded as each family's own diffusers pipeline embeds them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from collab_control.hub import resolve_model_directory
from collab_control.loading import load_component
from collab_control.protocols import (
    TextEncoder,
    Tokenizer,
)

if TYPE_CHECKING:
    from transformers import BatchEncoding

EncoderPairs = Sequence[tuple[TextEncoder, Tokenizer]]
TEXT_ENCODER_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
# The limit of PixArt-Sigma and Sana. PixArt-alpha's pipeline stops at 120.
MAX_MASKED_TOKENS = 300


class TextConditioning(NamedTuple):
    """What a base is conditioned on.

    Attributes:
        states: (B, T, D) embedded tokens.
        mask: (B, T), 0 on padding, if padding is to be ignored.
        pooled: (B, P), for SDXL and Flux.
        style: For each attention block, an IP-Adapter's (B, N, 2 × width) keys and values.
    """

    states: Tensor
    mask: Tensor | None
    pooled: Tensor | None = None
    style: Sequence[Tensor] | None = None

    def pad_tokens(self, multiple: int) -> TextConditioning:
        """Append masked tokens up to a `multiple`. Text without a mask is returned as it is."""
        if self.mask is None:
            return self
        count = -self.mask.shape[1] % multiple
        return self._replace(
            states=pad(self.states, (0, 0, 0, count)), mask=pad(self.mask, (0, count))
        )

    def select_rows(self, rows: slice | Tensor) -> TextConditioning:
        mask, pooled = (None if x is None else x[rows] for x in (self.mask, self.pooled))
        return TextConditioning(
            self.states[rows], mask, pooled, self.style and [x[rows] for x in self.style]
        )

    def trim_padding(self) -> TextConditioning:
        """Drop the tokens that every row masks. Text without a mask is returned as it is."""
        if self.mask is None:
            return self
        used = self.mask.any(dim=0)
        return self._replace(states=self.states[:, used], mask=self.mask[:, used])

    @staticmethod
    def stack_rows(batches: Sequence[TextConditioning]) -> TextConditioning:
        """Concatenate batches from one base, padded with masked zeros to the most tokens."""
        token_count = max(batch.states.shape[1] for batch in batches)
        states, masks, pooled, styles = zip(
            *(batch.pad_tokens(token_count) for batch in batches), strict=True
        )
        return TextConditioning(
            torch.cat(states),
            None if masks[0] is None else torch.cat(masks),
            None if pooled[0] is None else torch.cat(pooled),
            styles[0] and [torch.cat(layers) for layers in zip(*styles, strict=True)],
        )

    def to(
        self, device: str | torch.device | None = None, dtype: torch.dtype | None = None
    ) -> TextConditioning:
        """Move every tensor to `device`, and cast all but the mask to `dtype`."""
        return TextConditioning(
            self.states.to(device, dtype),
            None if self.mask is None else self.mask.to(device),
            None if self.pooled is None else self.pooled.to(device, dtype),
            self.style and [layer.to(device, dtype) for layer in self.style],
        )

    @property
    def nbytes(self) -> int:
        tensors = self.states, self.mask, self.pooled, *(self.style or ())
        return sum(tensor.nbytes for tensor in tensors if tensor is not None)


def load_text_encoder(
    source: str, *, revision: str | None = None, dtype: torch.dtype = torch.float32
) -> tuple[TextEncoder, Tokenizer]:
    """Load a stand-alone text encoder and its tokenizer from a directory or a hub id."""
    required = [*TEXT_ENCODER_FILES[:-1], "model*.safetensors"]
    directory = resolve_model_directory(
        source, required, fetched=TEXT_ENCODER_FILES, revision=revision
    )
    encoder = load_component(directory, "transformers", "AutoModel", dtype)
    return encoder, load_component(directory, "transformers", "AutoTokenizer")


def spell_unknown_words(tokenizer: Tokenizer, prompt: str) -> str:
    """Replace each non-ASCII word outside the vocabulary by its code points, which are unique."""
    if prompt.isascii():
        return prompt
    tokens = tokenizer(prompt, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    for token, (start, end) in zip(
        tokens.input_ids[::-1], tokens.offset_mapping[::-1], strict=True
    ):
        if token == tokenizer.unk_token_id and not prompt[start:end].isascii():
            spelling = " ".join(f"u{ord(character):x}" for character in prompt[start:end])
            prompt = f"{prompt[:start]} {spelling} {prompt[end:]}"
    return prompt


def embed_masked(
    encoder: TextEncoder, tokenizer: Tokenizer, prompts: Sequence[str]
) -> TextConditioning:
    """PixArt reads lower case, and masks its padding."""
    tokens = tokenizer(
        [spell_unknown_words(tokenizer, prompt.lower().strip()) for prompt in prompts],
        padding="longest",
        truncation=True,
        max_length=min(tokenizer.model_max_length, MAX_MASKED_TOKENS),
        return_tensors="pt",
    ).to(encoder.device)
    states = encoder(tokens.input_ids, attention_mask=tokens.attention_mask)[0]
    return TextConditioning(states, tokens.attention_mask)


def embed_padded(
    encoder: TextEncoder, tokenizer: Tokenizer, prompts: Sequence[str]
) -> TextConditioning:
    """Stable Diffusion attends to its padding."""
    tokens = tokenise_padded(encoder, tokenizer, prompts)
    mask = tokens.attention_mask if getattr(encoder.config, "use_attention_mask", False) else None
    return TextConditioning(encoder(tokens.input_ids, attention_mask=mask)[0], None)


def embed_with_two_encoders(
    pairs: EncoderPairs, prompts: Sequence[str], zero_empty: bool
) -> TextConditioning:
    """SDXL joins two encoders' last layers but one, and was trained with zeros for no prompt."""
    outputs = [
        encoder(tokenise_padded(encoder, tokenizer, prompts).input_ids, output_hidden_states=True)
        for encoder, tokenizer in pairs
    ]
    states = torch.cat([output.hidden_states[-2] for output in outputs], dim=-1)
    row_mask = states.new_tensor([bool(prompt) or not zero_empty for prompt in prompts])[:, None]
    return TextConditioning(states * row_mask[..., None], None, outputs[-1].text_embeds * row_mask)


def tokenise_padded(
    encoder: TextEncoder,
    tokenizer: Tokenizer,
    prompts: Sequence[str],
    token_count: int | None = None,
) -> BatchEncoding:
    """Pad to `token_count` or to the tokenizer's limit, and expand textual inversion's tokens."""
    from diffusers.loaders import TextualInversionLoaderMixin

    return tokenizer(
        TextualInversionLoaderMixin().maybe_convert_prompt(list(prompts), tokenizer),
        padding="max_length",
        max_length=token_count,
        truncation=True,
        return_tensors="pt",
    ).to(encoder.device)
