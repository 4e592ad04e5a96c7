"""A sampling request's prompts or embeddings, as one batch of text conditioning."""

from collections.abc import Sequence

import torch
from torch import Tensor

from collab_control.base import Base
from collab_control.errors import CollabError
from collab_control.text_encoding import TextConditioning

PromptEmbeddings = TextConditioning | Tensor


def embed_request(
    base: Base,
    prompts: Sequence[str] | None,
    negative_prompts: str | Sequence[str],
    prompt_embeds: PromptEmbeddings | None,
    negative_prompt_embeds: PromptEmbeddings | None,
    is_guided: bool,
) -> TextConditioning:
    """One row for each prompt and then, if `is_guided`, one for each negative prompt."""
    if isinstance(prompts, str):
        raise CollabError("expected a list of prompts, got one string")
    if bool(prompts) == (prompt_embeds is not None):
        raise CollabError(f"expected prompts or prompt_embeds, got {'both' if prompts else 'none'}")
    if any(negative_prompts) and negative_prompt_embeds is not None:
        raise CollabError("expected negative_prompts or negative_prompt_embeds, got both")
    if not is_guided and (any(negative_prompts) or negative_prompt_embeds is not None):
        raise CollabError("a negative prompt acts through guidance; use a guidance above 1")
    positive = _validate_embeddings(base, "prompt_embeds", prompt_embeds)
    negative = _validate_embeddings(base, "negative_prompt_embeds", negative_prompt_embeds)
    prompts = prompts or ()
    batch_size = len(prompts) if positive is None else len(positive.states)
    if isinstance(negative_prompts, str):
        negative_prompts = [negative_prompts] * batch_size
    negative_count = len(negative_prompts if negative is None else negative.states)
    if negative_count != batch_size:
        raise CollabError(f"expected {batch_size} negative prompts, got {negative_count}")
    if not is_guided or negative is not None:
        negative_prompts = ()
    embedded = base.embed(prompts, negative_prompts) if prompts or negative_prompts else None
    batches = [x.to(base.device) for x in (positive, embedded, negative) if x is not None]
    return batches[0] if len(batches) == 1 else _stack_batches(batches)


def _validate_embeddings(
    base: Base, name: str, embeddings: PromptEmbeddings | None
) -> TextConditioning | None:
    if embeddings is None:
        return None
    text = TextConditioning(embeddings, None) if isinstance(embeddings, Tensor) else embeddings
    width = base.text_width
    if text.states.ndim != 3 or text.states.shape[2] != width:
        raise CollabError(
            f"expected {name} of shape (B, T, {width}), got {tuple(text.states.shape)}"
        )
    if text.pooled is None and base.text_encoder_2 is not None:
        raise CollabError(
            f"this base also needs pooled embeddings; pass {name}=TextConditioning(states, None, "
            "pooled)"
        )
    return text


def _stack_batches(batches: Sequence[TextConditioning]) -> TextConditioning:
    token_counts = [batch.states.shape[1] for batch in batches]
    if all(batch.mask is None for batch in batches):
        if len(set(token_counts)) > 1:
            raise CollabError(
                f"the prompts have {token_counts[0]} tokens and the negative prompts "
                f"{token_counts[1]}; pass embeddings of one length"
            )
        return TextConditioning.stack_rows(batches)
    return TextConditioning.stack_rows(
        [
            batch._replace(mask=torch.ones_like(batch.states[..., 0], dtype=torch.long))
            if batch.mask is None
            else batch
            for batch in batches
        ]
    )
