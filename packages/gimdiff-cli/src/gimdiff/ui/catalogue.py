"""What a model can make, read without loading it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from gimdiff.generation.categories import Categories

# Each is offered if the model has its category.
EXAMPLES = {
    "chair": "a wooden chair",
    "sofa": "a blue sofa",
    "table": "a round table",
    "barrel": "a red barrel",
    "sword": "a steel sword",
}


class Catalogue(Categories):
    """Also keeps each category's other names, which the page searches."""

    def __init__(self, names: Mapping[str, Sequence[str]], words: Iterable[str] = ()) -> None:
        super().__init__(names, words)
        self.synonyms = names


def read_catalogue(model_directory: Path) -> dict[str, object]:
    """JSON values. Both lists are empty for a model that lists no categories."""
    catalogue = Catalogue.read(model_directory)
    synonyms = catalogue.synonyms if isinstance(catalogue, Catalogue) else {}
    return {
        "categories": [{"name": name, "synonyms": synonyms[name]} for name in sorted(synonyms)],
        "examples": [prompt for category, prompt in EXAMPLES.items() if category in synonyms],
    }
