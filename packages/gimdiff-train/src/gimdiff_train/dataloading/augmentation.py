"""Vary captions, colours and proportions, so that a small model learns words, not sentences."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gim_vae import get_half_extents, replace_half_extents
from gimdiff_train.presets.schema import Captions
from gimdiff_train.prompt_attributes import COLOURS_SRGB, PROPORTIONS, is_held_out

# Adjectives with no visual meaning, which the model should learn to ignore.
FILLERS: tuple[str, ...] = (
    "simple",
    "nice",
    "plain",
    "old",
    "small",
    "big",
    "low poly",
    "stylized",
    "classic",
)
FILLERS += ("worn", "fancy", "modern", "rustic", "cute", "heavy", "ancient", "shiny", "sturdy")
TEMPLATES: tuple[str, ...] = (
    "a 3D model of {}",
    "{} for a game",
    "make me {}",
    "{}, game asset",
    "I need {}",
    "{}.",
)
TEMPLATES += ("{} for my level", "{} as a prop", "generate {} please", "{} for a fantasy scene")
ARTICLE = re.compile(r"^(an?|the)\s+", re.IGNORECASE)
# How far in sRGB, from 0 to 1, a texel's tint may lie from the main colour's and still change.
TINT_TOLERANCE = 0.12


class PromptVariant(NamedTuple):
    """A prompt, and how the object must be changed to fit it."""

    text: str
    colour: str | None = None
    proportion: str | None = None


def sample_variant(
    caption: str, category: str, settings: Captions, rng: np.random.Generator
) -> PromptVariant:
    colour = proportion = None
    if rng.random() < settings.recolour_share and not contains_any_word(
        caption, [*COLOURS_SRGB, "gray"]
    ):
        colour = str(rng.choice(list(COLOURS_SRGB)))
        if is_held_out(category, colour, settings.held_out_colours):
            colour = None
    if rng.random() < settings.reshape_share and not contains_any_word(caption, PROPORTIONS):
        proportion = str(rng.choice(list(PROPORTIONS)))
    for adjective in filter(None, (colour, proportion)):
        caption = add_adjective(caption, adjective)
    return PromptVariant(paraphrase_caption(caption, rng), colour, proportion)


def contains_any_word(caption: str, words: Iterable[str]) -> bool:
    return not set(words).isdisjoint(re.findall(r"\w+", caption.lower()))


def reshape_latents(latents: Tensor, proportion: str | None, noise: Sequence[float]) -> Tensor:
    """Stretch the object in a boxed VAE's (C, h, w) latents, and scale it back into the cube.

    `noise` is added to the logarithms of the width and height. Both horizontal axes count as
    the width where they are about equal, which keeps circular sections circular.
    """
    half_extents = get_half_extents(latents).tolist()
    width, height = np.array(PROPORTIONS.get(proportion or "", (1, 1))) * np.exp(noise)
    widest = max(half_extents[0], half_extents[2])
    x, z = (extent * width if extent > 0.8 * widest else extent for extent in half_extents[::2])
    stretched = latents.new_tensor([x, half_extents[1] * height, z])
    return replace_half_extents(latents, stretched / stretched.max())


def add_adjective(caption: str, adjective: str) -> str:
    if caption.startswith("something "):
        return caption.replace("something", f"something {adjective}", 1)
    return f"{adjective} {ARTICLE.sub('', caption)}"


def paraphrase_caption(caption: str, rng: np.random.Generator) -> str:
    """Randomly change the article, add a filler adjective and apply a template."""
    caption = ARTICLE.sub("", caption)
    if rng.random() < 0.25:
        caption = add_adjective(caption, rng.choice(FILLERS))
    if rng.random() < 0.7 and not caption.startswith("something "):
        caption = f"{'an' if caption[:1].lower() in 'aeiou' else 'a'} {caption}"
    return rng.choice(TEMPLATES).format(caption) if rng.random() < 0.2 else caption


def recolour_albedo(albedo_srgb: Tensor, mask: Tensor, colour: str) -> Tensor:
    """Recolour the commonest colour of a (3, H, W) albedo in [0, 1], keeping its light and shade.

    `mask` (H, W) marks the texels that lie on the surface.
    """
    texels = albedo_srgb[:, mask]
    bins = (texels * 3.999).long()
    bins = bins[0] * 16 + bins[1] * 4 + bins[2]
    main = texels[:, bins == bins.bincount().argmax()].mean(dim=1)[:, None, None]
    shade = ((albedo_srgb.mean(dim=0) + 0.05) / (main.mean() + 0.05)).clamp(0.7, 1.3)
    similar = (albedo_srgb - main * shade).abs().amax(dim=0) < TINT_TOLERANCE
    recoloured = torch.tensor(COLOURS_SRGB[colour])[:, None, None] / 255 * shade
    return torch.where(similar, recoloured.clamp(max=1), albedo_srgb)
