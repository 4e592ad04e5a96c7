"""Score the procedural generators as `gimdiff evaluate` scores a model, to show what can pass.

    python tools/score_generators.py tools/starter_prompts.toml -o runs/generators

For each prompt, this searches seeds for a prop whose recorded facts match the expectations. The
search reads no size, texel or mesh. A prompt without such a prop is listed, and scored on the last
prop tried. The generators refuse nothing, so the "unknown" section is omitted.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import gim_core
from gim_core import GeometryImage, Mesh
from gimdiff.defaults import SAMPLE_FACES
from gimdiff_train import evaluate
from gimdiff_train.evaluation.held_out import build_held_out_requests
from gimdiff_train.evaluation.requests import Request, read_requests
from gimdiff_train.procedural import Prop, build_geometry_image, generate_prop, load_categories
from gimdiff_train.procedural.captions import make_singular
from gimdiff_train.procedural.colours import FAMILY_OF
from gimdiff_train.procedural.materials import SUBSTANCES, Material

MAX_SEARCHED_SEEDS, STYLE_SEEDS = 20_000, 60
# The searches for consecutive sample seeds do not overlap.
SEED_STRIDE = MAX_SEARCHED_SEEDS
MATERIAL_SUBSTANCES = {"wood": ("wood", "oak", "walnut"), "stone": ("stone", "masonry")}


def is_described_as(material: Material, name: str) -> bool:
    """Whether a caption would give `material` this substance, or a shade of this basic colour."""
    if name in SUBSTANCES:
        return any(material == SUBSTANCES[key] for key in MATERIAL_SUBSTANCES.get(name, (name,)))
    # "patches" is rust, moss or dirt over the colour.
    return material.pattern != "patches" and FAMILY_OF.get(material.words[0]) == name


def matches_expectations(prop: Prop, request: Request) -> bool:
    for role, name in (request.colours | request.materials).items():
        materials = [part.finish.material for part in prop.parts.values() if part.name == role]
        if not materials or not all(is_described_as(each, name) for each in materials):
            return False
    if request.colour:
        if not (prop.main and is_described_as(prop.main.material, request.colour)):
            return False
        # A caption states every other unusual material, and this prompt states none.
        finishes = [part.finish for part in prop.parts.values()]
        if any(finish.required and not finish.main for finish in finishes):
            return False
    # A count that no caption states is taken from the list of parts.
    counts = dict(Counter(part.name for part in prop.parts.values()))
    counts |= {make_singular(count.labels[0]): count.value for count in prop.counts}
    return all(counts.get(role, 0) == count for role, count in request.counts.items())


def rank_style(prop: Prop, prompt: str) -> tuple[int, int]:
    """Fewest unusual facts that `prompt` omits, then most facts that it states."""
    stated = [
        any(phrase.removeprefix("=").lower() in prompt.lower() for phrase in fact.phrases if phrase)
        for fact in prop.facts
    ]
    omitted = sum(fact.required and not x for fact, x in zip(prop.facts, stated, strict=True))
    return -omitted, sum(stated)


class GeneratorPipeline:
    """The interface that `evaluate` uses, over the generators. Props pass as the latents."""

    name = "generators"

    def __init__(self, requests: Sequence[Request]) -> None:
        self.requests = {request.prompt: request for request in requests}
        self.unmatched: list[str] = []

    def check_prompts(self, prompts: Sequence[str]) -> None:
        """Accept every prompt."""

    def denoise(
        self, prompts: Sequence[str], seeds: Sequence[int], *, allow_unknown: bool
    ) -> tuple[None, list[Prop]]:
        return None, [self.find_prop(*pair) for pair in zip(prompts, seeds, strict=True)]

    def to_images(self, albedo: None, latents: Sequence[Prop]) -> list[GeometryImage]:
        return [build_geometry_image(prop) for prop in latents]

    def to_mesh(self, image: GeometryImage, request: dict[str, Any]) -> Mesh:
        return gim_core.decode(image, faces=SAMPLE_FACES, ground=True)

    def find_prop(self, prompt: str, seed: int) -> Prop:
        request = self.requests.get(prompt)
        category = load_categories()[(request and request.category) or prompt.removeprefix("a ")]
        seeds = range(seed * SEED_STRIDE, seed * SEED_STRIDE + MAX_SEARCHED_SEEDS)
        # With the exclusion off, the generators can make the held-out combinations too.
        with patch("gimdiff_train.procedural.prop.is_held_out", lambda *_: False):
            props = (generate_prop(category, each) for each in seeds)
            if request is None:  # A variety probe: the bare name gives no unusual fact.
                return next(prop for prop in props if not any(x.required for x in prop.facts))
            if request.section == "general":
                candidates = [next(props) for _ in range(STYLE_SEEDS)]
                return max(candidates, key=lambda prop: rank_style(prop, prompt))
            for prop in props:
                if matches_expectations(prop, request):
                    return prop
        self.unmatched.append(prompt)
        return prop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    requests = [each for each in read_requests(arguments.prompts) if each.section != "unknown"]
    categories = list(load_categories())
    pipeline = GeneratorPipeline([*requests, *build_held_out_requests(categories)])
    summary = evaluate(pipeline, requests, arguments.output, categories=categories)["summary"]
    # These would describe the search.
    omitted = ("seconds_", "known_accepted")
    print(json.dumps({k: v for k, v in summary.items() if not k.startswith(omitted)}, indent=1))
    for prompt in pipeline.unmatched:
        print(f"no matching prop in {MAX_SEARCHED_SEEDS:,} seeds: {prompt}")


if __name__ == "__main__":
    main()
