"""`gimdiff evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gimdiff.commands import configure_loading, print_status
from gimdiff.commands.sample import ModelOption
from gimdiff.commands.training_options import require_training

if TYPE_CHECKING:
    from gimdiff_train.evaluation import Request


def evaluate(
    prompts: Annotated[
        Path,
        Argument(help="A .toml file of prompts and expectations, or lines of `prompt | category`."),
    ],
    output: Annotated[Path, Option("-o", "--output", help="The new directory of results.")],
    model: ModelOption = None,
    category_probes: Annotated[
        bool,
        Option(help="With a .toml file, test the model's categories for variety and new colours."),
    ] = True,
    dataset: Annotated[
        Path | None, Option(help="The model's dataset, for categories, debris and novelty.")
    ] = None,
    held_out: Annotated[
        Path | None, Option(help="A dataset of other objects. Default: the validation objects.")
    ] = None,
    probes: Annotated[
        str | None,
        Option(metavar="PRESET", help="Test colours, proportions and variety, as trained by this."),
    ] = None,
    features: Annotated[
        str, Option(help="A DINOv2 directory or hub id.")
    ] = "facebook/dinov2-small",
    scorer: Annotated[
        str | None, Option(help="A CLIP model, for T3Bench's quality protocol.")
    ] = None,
    t3_export: Annotated[
        bool, Option("--t3-export", help="Write the meshes as T3Bench's scripts read them.")
    ] = False,
) -> None:
    """Measure a model, and write a JSON result, a page of renders and contact sheets."""
    require_training()
    is_toml = prompts.suffix.lower() == ".toml"
    requests = _read_toml_requests(prompts) if is_toml else _read_text_requests(prompts)

    with configure_loading():
        from gimdiff.generation.pipeline import GimDiffusionPipeline
        from gimdiff_train import evaluate, load_preset

    colours = load_preset(probes).captions.held_out_colours if probes else None
    pipeline = GimDiffusionPipeline.from_pretrained(model)
    categories = pipeline.categories.names if pipeline.categories else []
    result = evaluate(
        pipeline,
        requests,
        output,
        categories=categories if is_toml and category_probes else (),
        dataset=dataset,
        held_out=held_out,
        features=features,
        held_out_colours=colours,
        scorer=scorer,
        t3_export=t3_export,
    )
    print_status(f"see {output / 'index.html'}")
    typer.echo(json.dumps(result["summary"], indent=1))


def _read_text_requests(path: Path) -> list[Request]:
    from gimdiff.generation.prompts import read_prompts
    from gimdiff_train.evaluation import Request

    lines = (line.partition("|") for line in read_prompts(path))
    return [Request(prompt=text.strip(), category=name.strip() or None) for text, _, name in lines]


def _read_toml_requests(path: Path) -> list[Request]:
    from gim_core import GimError
    from gimdiff.generation.prompts import check_request
    from gimdiff_train.evaluation import read_requests

    requests = read_requests(path)
    for seed, request in enumerate(requests):
        try:
            check_request(request.prompt, seed)
        except GimError as error:
            raise GimError(f"{path}, prompt {seed + 1}: {error}") from error
    return requests
