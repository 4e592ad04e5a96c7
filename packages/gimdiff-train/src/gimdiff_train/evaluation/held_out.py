"""Requests for combinations of a part and a colour that the generators exclude."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random

import numpy as np

from gimdiff_train.evaluation.appearance import BASIC_COLOURS, classify_colours, convert_to_oklab
from gimdiff_train.evaluation.requests import Request
from gimdiff_train.procedural import Category, generate_prop, load_categories
from gimdiff_train.procedural.captions import make_singular
from gimdiff_train.procedural.colours import is_held_out
from gimdiff_train.procedural.prop import Finish

REQUEST_COUNT = 100
# A category's natural colours are found by generating this many of its props.
SURVEYED_SEEDS = 120


def build_held_out_requests(names: Iterable[str], count: int = REQUEST_COUNT) -> list[Request]:
    """One request each for up to `count` of the procedural categories among `names`."""
    rng, categories, requests = Random(0), load_categories(), list[Request]()
    shuffled = sorted(categories.keys() & set(names))
    rng.shuffle(shuffled)
    for name in shuffled:
        if len(requests) == count:
            break
        if candidates := list_held_out_requests(categories[name]):
            requests.append(rng.choice(candidates))
    return requests


def list_held_out_requests(category: Category) -> list[Request]:
    """The `is_held_out` pairs whose colour the part does not get in any other way either.

    Those ways are a natural choice, a substance such as gold, and a match with another part.
    """
    finishes: dict[str, list[Finish]] = defaultdict(list)
    for seed in range(SURVEYED_SEEDS):
        parts = generate_prop(category, seed).parts.values()
        for role, finish in dict.fromkeys((part.name, part.finish) for part in parts):
            finishes[role].append(finish)

    # For each part, the key that `is_held_out` takes and the template of a prompt.
    templates: dict[str, tuple[str, str]] = {}
    for role, used in finishes.items():
        if len(used) >= SURVEYED_SEEDS and all(finish.main for finish in used):
            templates[role] = "", f"{{}} {category.name}"
        for label in sorted({each.labels[0] for each in used if each.labels and not each.main}):
            noun = label.removeprefix("a ").removeprefix("an ")
            if role in (noun, make_singular(noun)):
                templates[role] = label, f"{category.name} with {{}} {noun}"

    requests: dict[str, Request] = {}
    for role, (key, template) in templates.items():
        colours_srgb = np.array([finish.material.colour for finish in finishes[role]])
        seen = set(classify_colours(convert_to_oklab(colours_srgb)))
        for colour in BASIC_COLOURS:
            if is_held_out(category.name, key, colour) and colour not in seen:
                prompt = template.format(colour)
                colours = (requests[prompt].colours if prompt in requests else {}) | {role: colour}
                requests[prompt] = Request(
                    prompt=prompt, category=category.name, section="held_out", colours=colours
                )
    return list(requests.values())
