"""The list of what a model was trained on, for `sample --list` and for rejecting other prompts."""

import json
import re
from pathlib import Path

from gimdiff_train.data.dataset import Dataset

FILE_NAME = "kinds.json"
# Words are collected from at most this many objects' captions.
MAX_VOCABULARY_OBJECTS = 100_000


def save_category_list(directory: Path, dataset: Dataset, start: Path | None) -> None:
    """With procedural props in `dataset`, the words of the model in `start` are kept too."""
    names: dict[str, list[str]] = {}
    for index in dataset.training:
        category = dataset.categories[index]
        known = names.setdefault(category, dataset.synonyms.get(category, []))
        if not dataset.is_procedural[index]:
            names[category] = list(dict.fromkeys([*known, *dataset.captions[index]]))
    words = {
        word
        for index in dataset.training[:MAX_VOCABULARY_OBJECTS]
        for word in re.findall(r"\w+", " ".join(dataset.captions[index]).casefold())
    }
    content = {"captions": dict(sorted(names.items())), "words": sorted(words)}
    if start and any(dataset.is_procedural) and (start / FILE_NAME).is_file():
        earlier = json.loads((start / FILE_NAME).read_text(encoding="utf-8"))
        content["words"] = sorted({*words, *earlier.get("words", ())})
    (directory / FILE_NAME).write_text(json.dumps(content) + "\n", encoding="utf-8")
