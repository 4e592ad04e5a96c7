"""`gimdiff train` and `gimdiff finetune`."""

import math
import os
import re
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gimdiff.commands import configure_loading
from gimdiff.commands.training_options import CaptionsOption, require_training

UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


class Stage(StrEnum):
    vae = "vae"
    base = "base"
    collab = "collab"


RunOption = Annotated[Path, Option("-o", "--output", help="The run's directory.")]
PresetOption = Annotated[
    str | None,
    Option(
        help="A shipped preset or a TOML file. "
        "Default: the one that the run stored, or else the starter's for the input's layout."
    ),
]
TimeLimit = Annotated[
    str | None, Option(help="Such as 90s, 20m or 1.5h. The schedule is shortened to fit.")
]


def train(
    stage: Annotated[Stage, Argument(help="Train vae and base, then collab, into one directory.")],
    dataset: Annotated[Path, Argument(help="A directory that `prepare` wrote.")],
    output: RunOption,
    preset: PresetOption = None,
    time_limit: TimeLimit = None,
    start: Annotated[
        str | None,
        Option("--from", help="A model to start from: starter, a directory or a hub id."),
    ] = None,
) -> None:
    """Train one stage of a model. Repeat the command to resume it."""
    deadline = _compute_deadline(time_limit)
    require_training()
    with configure_loading(compiles=True):
        from gimdiff_train import load_preset, train

    settings = load_preset(preset) if preset else None
    directory = _locate_start_model(start) if start else None
    result = train(
        stage.value,
        dataset,
        output,
        settings,
        start=directory,
        time_limit_seconds=deadline - time.monotonic(),
    )
    if os.getenv("RANK", "0") == "0":
        typer.echo(result)


def finetune(
    directory: Annotated[Path, Argument(help="Meshes, at any depth.")],
    output: RunOption,
    captions: CaptionsOption = None,
    preset: PresetOption = None,
    time_limit: TimeLimit = None,
    start: Annotated[
        str, Option("--from", help="The model to start from: starter, a directory or a hub id.")
    ] = "starter",
    allow_directory: Annotated[
        list[Path] | None, Option(help="A further directory whose files meshes may reference.")
    ] = None,
) -> None:
    """Teach a model your own meshes. Repeat the command to resume it."""
    deadline = _compute_deadline(time_limit)
    require_training()
    with configure_loading(compiles=True):
        from gimdiff_train import finetune, load_preset

    model = _locate_start_model(start)
    settings = load_preset(preset) if preset else None
    seconds, allowed = deadline - time.monotonic(), allow_directory or ()
    typer.echo(
        finetune(directory, output, settings, model, captions, seconds, allowed_directories=allowed)
    )


def _compute_deadline(limit: str | None) -> float:
    """Counted from now, so that loading torch is within the limit."""
    from gim_core import GimError

    if limit is None:
        return math.inf
    match = re.fullmatch(r"(\d*\.?\d+) *([smhd])", limit.strip().lower())
    if not match or not float(match[1]):
        raise GimError(f"expected a time limit such as 90s, 20m or 1.5h, got {limit!r}")
    return time.monotonic() + float(match[1]) * UNIT_SECONDS[match[2]]


def _locate_start_model(name: str) -> Path:
    from gimdiff.generation.pipeline import locate_model

    return locate_model(None if name == "starter" else name)
