"""Remove duplicates, and split the rest into training and validation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from scipy.spatial import KDTree

from gimdiff_train.preparation.sources.discovery import Input
from gimdiff_train.preparation.sources.filename_parsing import PLACEHOLDER_CAPTION
from gimdiff_train.preparation.splitting import choose_validation

# Candidates are found by every nth number of a fingerprint, to bound the search tree's memory.
SEARCH_STRIDE = 4


@dataclass(frozen=True)
class Selection:
    """`kept` is in the order of the paths. `dropped` gives the reason for each other source."""

    kept: list[Input] = field(default_factory=list)
    validation: set[str] = field(default_factory=set)
    dropped: dict[str, str] = field(default_factory=dict)

    def get_split(self, source: str) -> str:
        return "validation" if source in self.validation else "train"


def select_objects(
    inputs: Sequence[Input], fingerprints: np.ndarray, validation_share: float
) -> Selection:
    """`fingerprints` has a row for each input."""
    original = _find_originals(inputs, fingerprints)
    is_unique = original == np.arange(len(inputs))
    copies: dict[int, list[Input]] = {}
    dropped = {}
    for index in np.flatnonzero(~is_unique).tolist():
        copies.setdefault(original[index], []).append(inputs[index])
        dropped[inputs[index].source] = f"a duplicate of {inputs[original[index]].source}"
    kept = [
        _merge_captions(inputs[index], copies[index]) if index in copies else inputs[index]
        for index in np.flatnonzero(is_unique).tolist()
    ]
    is_validation = choose_validation(kept, fingerprints[is_unique], validation_share)
    return Selection(kept, {each.source for each in compress(kept, is_validation)}, dropped)


def _find_originals(inputs: Sequence[Input], fingerprints: np.ndarray) -> np.ndarray:
    """(N,) each input's original, which is the copy with the best captions and shortest path."""
    tree = KDTree(fingerprints[:, ::-SEARCH_STRIDE])
    original = np.full(len(inputs), -1)
    ranks = [
        (each.has_default_caption, each.captions == (PLACEHOLDER_CAPTION,), len(each.source))
        for each in inputs
    ]
    for index in sorted(range(len(inputs)), key=ranks.__getitem__):
        if original[index] < 0:
            near = np.array(tree.query_ball_point(tree.data[index], 1, p=np.inf))
            near = near[original[near] < 0]
            original[near[np.abs(fingerprints[near] - fingerprints[index]).max(axis=1) < 1]] = index
    return original


def _merge_captions(original: Input, copies: list[Input]) -> Input:
    """Names are not added to captions that a file gave. The original's repeats are weights."""
    added = dict.fromkeys(
        caption
        for copy in copies
        if copy.has_default_caption == original.has_default_caption
        for caption in copy.captions
        if caption not in (*original.captions, PLACEHOLDER_CAPTION)
    )
    return replace(original, captions=(*original.captions, *added))
