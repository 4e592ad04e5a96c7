"""Rewrite a prompt for a model that was trained on category names and adjectives alone."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from collab_control import Base
from gim_core.diagnostics import emit_warning
from gimdiff.generation.prompt_classifier import PromptClassifier

# Below this cosine with a category's captions, a prompt that holds none of them is unknown.
MIN_SIMILARITY = 0.53
NEAREST_SHOWN = 3
# Articles, and a style that would otherwise be taken for a proportion.
IGNORED = re.compile(r"\b(an?|the|low[\W_]*poly(gon)?)\b(?![-'])")
WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
SPELLINGS = {"gray": "grey", "broad": "wide", "slim": "narrow"}


class UnknownCategoryWarning(UserWarning):
    """The nearest category that the model knows was made in place of the one asked for."""


class PromptRewriter:
    """What a model's kinds.json holds, which docs/formats.md describes."""

    def __init__(
        self,
        captions: Mapping[str, Sequence[str]],
        adjectives: Sequence[Sequence[str]],
        variants: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.names, self.variants = sorted(captions), variants or {}
        self.captions = {
            category: [*captions[category], *self.variants.get(category, ())]
            for category in captions
        }
        self.adjectives = [[group] if isinstance(group, str) else group for group in adjectives]
        # A word in a category's name, as in "orange" or "low wall", helps to choose the category.
        self._modifiers = {word for group in self.adjectives for word in group}
        self._modifiers -= {word for name in self.names for word in _split_words(name)}
        self._category_of = {
            _split_words(text): category
            for category in self.names
            for text in self.captions[category]
        }
        self._category_of |= {_split_words(category): category for category in self.names}
        self.classifier: PromptClassifier | None = None

    @classmethod
    def read(cls, model: Path) -> PromptRewriter | None:
        """None for a model that reads prompts as they are, whose list has no `adjectives`."""
        path = model / "collab" / "kinds.json"
        content = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
        if "adjectives" not in content:
            return None
        rewriter = cls(**content)
        if (weights := path.with_suffix(".safetensors")).is_file():
            rewriter.classifier = PromptClassifier.load(weights)
        return rewriter

    def rewrite_prompt(self, prompt: str, base: Base) -> str:
        """The likeliest category, with the prompt's adjectives. Warns if even that one is far.

        Networks this small turn a prompt that lies between two categories into debris.
        """
        words = _split_words(prompt)
        rest = tuple(word for word in words if word not in self._modifiers)
        if category := self._category_of.get(rest):
            return self._build_caption(category, words)
        order, cosine = self._get_classifier(base).rank_classes(" ".join(rest) or prompt, base)
        nearest = [self.names[index] for index in order[:NEAREST_SHOWN]]
        known, phrase = self._build_caption(nearest[0], words), f" {' '.join(rest)} "
        named = any(
            f" {' '.join(_split_words(text))} " in phrase for text in self.captions[nearest[0]]
        )
        if cosine < MIN_SIMILARITY and not named:
            message = f"this model may not know {prompt!r}, and made {known!r}; "
            message += f"its nearest categories are {', '.join(nearest)}"
            emit_warning(message, UnknownCategoryWarning, stacklevel=4)
        return known

    def _build_caption(self, category: str, words: Sequence[str]) -> str:
        """As training words it: an adjective from each group, then the rarest variant that fits."""
        said = {*words, *_split_words(category)} - self._modifiers
        fitting = (
            text for text in self.variants.get(category, ()) if said.issuperset(_split_words(text))
        )
        caption = next(fitting, category)
        adjectives = [
            next((word for word in words if word in group), "")
            for group in self.adjectives
            if set(group).isdisjoint(_split_words(caption))
        ]
        return " ".join([*filter(None, adjectives), caption])

    def _get_classifier(self, base: Base) -> PromptClassifier:
        """A model that was stored without one has it fitted on first use."""
        if self.classifier is None:
            self.classifier = PromptClassifier.fit(base, [self.captions[k] for k in self.names])
        return self.classifier


def _split_words(text: str) -> tuple[str, ...]:
    plain = IGNORED.sub(" ", text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return tuple(SPELLINGS.get(word, word) for word in WORD.findall(plain))
