"""The categories that a model was trained on, and the check that a prompt asks for one of them.

The check only accepts or rejects. The networks always read the prompt as it was typed.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gim_core import GimError

if TYPE_CHECKING:
    from collab_control import Base

# The least cosine between the embeddings of an unfamiliar noun and of a category's name.
MIN_SIMILARITY = 0.66
NEAREST_SHOWN = 3
MAX_NAME_WORDS, EMBEDDING_BATCH = 4, 128
WORD = re.compile(r"\w+")
# What follows one of these describes the subject or its surroundings, and is not the subject.
CLAUSE_START = re.compile(
    r"\b(?:with|without|on|in|at|under|for|from|that|which|whose|made|full|filled|holding|covered"
    r"|topped|against|near|beside|behind|inside|by|like|featuring|having|sitting|standing|lying"
    r"|riding|wearing|carrying|containing|to|as|shaped|resting|used)\b(?!-)"
)
PHRASE_END = re.compile(r"[,.;:!?()]|\b(?:of|and)\b")


class UnknownCategoryError(GimError):
    """The prompt asks for something that is far from all that the model was trained on."""


class Categories:
    """What a model's kinds.json holds, which docs/formats.md describes."""

    def __init__(self, names: Mapping[str, Sequence[str]], words: Iterable[str] = ()) -> None:
        self.names = sorted(names)
        self._category_of = {text: name for name in self.names for text in names[name]}
        self._category_of |= {name: name for name in self.names}
        self._known_names = {_split_words(text) for text in self._category_of}
        self._known_words = {stem for word in words for stem in _split_words(word)}
        self._embeddings: np.ndarray | None = None

    @classmethod
    def read(cls, model_directory: Path) -> Categories | None:
        """None for a model that does not list its categories."""
        path = model_directory / "collab" / "kinds.json"
        if not path.is_file():
            return None
        content = json.loads(path.read_text(encoding="utf-8"))
        return cls(content["captions"], content.get("words", ()))

    def check_prompt(self, prompt: str, base: Base) -> None:
        """Raise `UnknownCategoryError` unless the prompt's subject is, or is near, a known name."""
        if _split_words(prompt) in self._known_names:
            return
        subjects: list[str] = []
        for clause in CLAUSE_START.split(prompt.casefold()):
            for phrase in PHRASE_END.split(clause):
                words = WORD.findall(phrase)
                if (end := self._find_head(_split_words(phrase))) is None:
                    return
                if end:
                    subjects += [" ".join(words[max(end - count, 0) : end]) for count in (1, 2)]
            if subjects:
                break
        if self._embeddings is None:
            self._embeddings = _embed_texts(list(self._category_of), base)
        similarities = (_embed_texts(subjects or [prompt], base) @ self._embeddings.T).max(axis=0)
        if similarities.max() < MIN_SIMILARITY:
            categories = list(self._category_of.values())
            nearest = list(dict.fromkeys(categories[i] for i in np.argsort(-similarities)))
            raise UnknownCategoryError(
                f"this model knows nothing like {prompt!r}; its nearest categories are "
                f"{', '.join(nearest[:NEAREST_SHOWN])}. Pass --allow-unknown "
                "(allow_unknown=True) to try anyway"
            )

    def _find_head(self, stems: tuple[str, ...]) -> int | None:
        """Skip a phrase's trailing filler, and return where its last unfamiliar word ends.

        The result is None if a known name comes first, and 0 if the phrase is all filler.
        """
        for end in range(len(stems), 0, -1):
            starts = range(max(end - MAX_NAME_WORDS, 0), end)
            if any(stems[start:end] in self._known_names for start in starts):
                return None
            if stems[end - 1] not in self._known_words:
                return end
        return 0


def _split_words(text: str) -> tuple[str, ...]:
    """Singulars and regular plurals give the same stem."""
    return tuple(
        re.sub(r"(?<=\w\w)(?:ies|es|[esy])$", "", x) for x in WORD.findall(text.casefold())
    )


def _embed_texts(texts: Sequence[str], base: Base) -> np.ndarray:
    """(N, D) unit means of the tokens. Texts of one length share a batch, to save padding."""
    order, sums = np.argsort([len(text) for text in texts], kind="stable"), []
    for start in range(0, len(texts), EMBEDDING_BATCH):
        states, mask, *_ = base.embed([texts[i] for i in order[start : start + EMBEDDING_BATCH]])
        sums.append((states if mask is None else states * mask[..., None]).float().sum(1).cpu())
    vectors = np.concatenate(sums)[order.argsort()]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
