"""The prompts that a diffusion stage trains on: sampled, paraphrased and embedded."""

import hashlib
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from collab_control import TextConditioning
from gimdiff_train.dataloading.augmentation import PromptVariant, sample_variant
from gimdiff_train.dataloading.encoded_table import EncodedTable
from gimdiff_train.dataloading.row_store import Row
from gimdiff_train.presets.schema import Captions

BATCH_PROMPTS = 64
CAPTION_RECORD = np.dtype([("hash", np.int64), ("object", np.int32), ("position", np.int32)])


class Prompt(NamedTuple):
    """One of a caption's variants. `category` is the object's first caption."""

    caption: str
    category: str
    variant_index: int


def sample_prompt(
    captions: Sequence[str], settings: Captions, rng: np.random.Generator
) -> tuple[Prompt, PromptVariant]:
    """The prompt is sometimes empty, for guidance. The variant still applies to the object."""
    caption = captions[int(rng.integers(len(captions)))]
    prompt = Prompt(caption, captions[0], int(rng.integers(settings.wordings)))
    variant = build_variant(prompt, settings)
    return Prompt("", "", 0) if rng.random() < settings.dropout else prompt, variant


# The cache saves seeding a generator for each sample of a small dataset.
@lru_cache(2**14)
def build_variant(prompt: Prompt, settings: Captions) -> PromptVariant:
    """Seeded by `prompt`, so that a resumed run has the same variants. The first is the caption."""
    caption, category, variant_index = prompt
    if not (caption and variant_index):
        return PromptVariant(caption)
    rng = np.random.default_rng([zlib.crc32(caption.encode()), variant_index])
    return sample_variant(caption, category, settings, rng)


def list_variants(caption: str, category: str, settings: Captions) -> list[PromptVariant]:
    indices = range(settings.wordings if caption else 1)
    return [build_variant(Prompt(caption, category, index), settings) for index in indices]


class PromptTable(EncodedTable[str]):
    """Item 0 is the empty prompt, and the others are the distinct pairs of caption and category."""

    def __init__(
        self,
        captions: Sequence[Sequence[str]],
        settings: Captions,
        embed: Callable[[Sequence[str]], TextConditioning],
    ) -> None:
        records = np.fromiter(
            (
                (_hash_caption(caption, texts[0]), index, position)
                for index, texts in enumerate(captions)
                for position, caption in enumerate(texts)
            ),
            CAPTION_RECORD,
        )
        self.hashes, first_rows = np.unique(records["hash"], return_index=True)
        self.locations = np.column_stack([records["object"], records["position"]])[first_rows]
        self.captions, self.settings, self.embed = captions, settings, embed
        super().__init__("prompts", 1 + len(self.hashes), settings.wordings, BATCH_PROMPTS)

    def find_item(self, prompt: Prompt) -> int:
        if not prompt.caption:
            return 0
        return 1 + int(self.hashes.searchsorted(_hash_caption(prompt.caption, prompt.category)))

    def read_inputs(self, item: int, variants: Sequence[int]) -> list[str]:
        if item == 0:
            return [""] * len(variants)
        index, position = self.locations[item - 1]
        texts = self.captions[index]
        prompts = (Prompt(texts[position], texts[0], variant) for variant in variants)
        return [build_variant(prompt, self.settings).text for prompt in prompts]

    def encode_batch(self, inputs: Sequence[str]) -> list[Row]:
        """Without padding, and in bfloat16, which halves a store."""
        text = self.embed(inputs).to(dtype=torch.bfloat16).to("cpu")
        rows = (text.select_rows(slice(x, x + 1)).trim_padding() for x in range(len(inputs)))
        return [
            {name: x.contiguous() for name, x in row._asdict().items() if x is not None}
            for row in rows
        ]


def restore_text(row: Row, noise_fraction: float, generator: torch.Generator) -> TextConditioning:
    """A `PromptTable` row. Its noise averages `noise_fraction` of its spread."""
    text = TextConditioning(row["states"], row.get("mask"), row.get("pooled"))
    if not noise_fraction:
        return text
    text = text.to(dtype=torch.float32)
    level = 2 * noise_fraction * torch.rand((), generator=generator)
    noise = torch.randn(text.states.shape, generator=generator)
    deviations = level * text.states.std(dim=-1, keepdim=True)
    return text._replace(states=torch.addcmul(text.states, noise, deviations))


def _hash_caption(caption: str, category: str) -> int:
    digest = hashlib.blake2b(ascii((caption, category)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
