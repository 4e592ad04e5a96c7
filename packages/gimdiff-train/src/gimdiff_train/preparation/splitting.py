"""Choose the objects that are held out for validation."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.spatial import KDTree

from gimdiff_train.preparation.fingerprints import SHAPE, compute_shape_key
from gimdiff_train.preparation.sources.discovery import Input
from gimdiff_train.preparation.sources.filename_parsing import (
    derive_family,
    find_serial_number,
    split_words,
)

# No object is held out of fewer than this.
MIN_OBJECTS_TO_SPLIT = 10
# A family with this many serial numbers holds distinct objects, not one object's variants.
MIN_SERIAL_NUMBERS_TO_SPLIT = 10
# A longer caption is a description, which may be unique to one object.
MAX_CATEGORY_WORDS = 3
ARTICLES = ("a", "an", "the")


def compute_uniform_hash(text: str) -> float:
    """A number in [0, 1) that looks random, and is the same on every machine."""
    return int.from_bytes(hashlib.sha256(ascii(text).encode()).digest()[:6]) / 2**48


def choose_validation(
    inputs: Sequence[Input], fingerprints: np.ndarray, validation_share: float
) -> np.ndarray:
    """(N,) bool, for objects without duplicates.

    Each group of variants is held out by the hash of its key. It returns to training if one of its
    categories would be missing there, or if an object in training has one of its shapes.
    """
    keys = _compute_group_keys(inputs, fingerprints)
    groups: dict[str, list[int]] = defaultdict(list)
    is_validation = np.array([compute_uniform_hash(key) < validation_share for key in keys])
    if len(inputs) < MIN_OBJECTS_TO_SPLIT or not is_validation.any():
        return np.zeros(len(inputs), bool)
    for index in np.flatnonzero(is_validation).tolist():
        groups[keys[index]].append(index)

    learnt: set[Hashable] = set()

    def add_to_training(indices: list[int]) -> None:
        is_validation[indices] = False
        for index in indices:
            words = _tokenise_caption(inputs[index].captions[0])
            learnt.update(words, [words] if len(words) <= MAX_CATEGORY_WORDS else [])

    def is_learnt(index: int) -> bool:
        words = _tokenise_caption(inputs[index].captions[0])
        return words in learnt if len(words) <= MAX_CATEGORY_WORDS else learnt.issuperset(words)

    add_to_training(np.flatnonzero(~is_validation).tolist())
    for key in sorted(groups, key=compute_uniform_hash, reverse=True):
        if not all(map(is_learnt, groups[key])):
            add_to_training(groups[key])

    # A recolour under an unrelated name would leak into validation.
    added = np.flatnonzero(~is_validation).tolist()
    while added:
        held = np.flatnonzero(is_validation)
        shapes = KDTree(fingerprints[added, SHAPE])
        distances, _ = shapes.query(fingerprints[held, SHAPE], p=np.inf, distance_upper_bound=1)
        leaking = {keys[index] for index in held[np.isfinite(distances)]}
        added = [index for key in leaking for index in groups[key]]
        is_validation[added] = False

    # Where most names begin alike, their one family must not empty the training set.
    return is_validation & (is_validation.mean() <= (1 + validation_share) / 2)


def _compute_group_keys(inputs: Sequence[Input], fingerprints: np.ndarray) -> list[str]:
    """Objects with equal keys are variants, and stay in one split."""
    families = [derive_family(each.source) for each in inputs]
    numbers = [find_serial_number(each.source) for each in inputs]
    numbers_by_family = defaultdict(set)
    for family, number in zip(families, numbers, strict=True):
        numbers_by_family[family].add(number)
    keys = []
    for family, number, values in zip(families, numbers, fingerprints, strict=True):
        if not family:
            keys.append(compute_shape_key(values))
        elif len(numbers_by_family[family]) >= MIN_SERIAL_NUMBERS_TO_SPLIT:
            keys.append(f"{family} {number}")
        else:
            keys.append(family)
    return keys


def _tokenise_caption(caption: str) -> tuple[str, ...]:
    """Its words and numbers. Each Chinese, Japanese or Korean character counts as a word."""
    spaced = "".join(f" {c} " if unicodedata.east_asian_width(c) == "W" else c for c in caption)
    words = split_words(spaced) + re.findall(r"\d+", caption)
    return tuple(words[1:] if len(words) > 1 and words[0] in ARTICLES else words)
