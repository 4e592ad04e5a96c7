"""What the commands that need the gimdiff-train package share."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from gimdiff.commands import print_status

CaptionsOption = Annotated[
    list[Path] | None,
    Option(
        help="A CSV, JSON or JSON Lines file of captions; may be repeated. "
        "Default: each mesh's .txt file, or its name."
    ),
]
PresetOption = Annotated[
    str | None,
    Option(help="starter, tiled, paper, or a TOML file. Default: starter; tiled for --procedural."),
]


def require_training() -> None:
    if find_spec("gimdiff_train") is None:
        print_status(
            "error: this command needs the gimdiff-train package; install it from the repository"
        )
        raise typer.Exit(1)
