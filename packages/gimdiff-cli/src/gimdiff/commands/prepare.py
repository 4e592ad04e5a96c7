"""`gimdiff prepare`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gimdiff.commands import print_status
from gimdiff.commands.mesh_options import AllowedDirectoriesOption
from gimdiff.commands.training_options import CaptionsOption, PresetOption, require_training


def prepare(
    output: Annotated[Path, Option("-o", "--output", help="The new dataset directory.")],
    directory: Annotated[
        Path | None, Argument(help="Meshes at any depth, or Objaverse's download.")
    ] = None,
    procedural: Annotated[int, Option(metavar="N", help="Add N generated props.")] = 0,
    allowed_directories: AllowedDirectoriesOption = None,
    captions: CaptionsOption = None,
    preset: PresetOption = None,
    validation_share: Annotated[
        float | None,
        Option("--validation-share", help="The fraction to hold out. Default: the preset's."),
    ] = None,
    workers: Annotated[int | None, Option(help="Processes. Default: one for each core.")] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Convert on a Ray cluster: HOST:PORT or auto.")
    ] = None,
    timeout: Annotated[float, Option(help="Seconds after which a mesh fails.")] = 300,
    memory: Annotated[float, Option(help="Gigabytes above which a mesh fails.")] = 4,
) -> None:
    """Make a training dataset of meshes, generated props or both. Repeat it to resume."""
    require_training()
    import gimdiff_train
    from gim_core import GimError

    layout = gimdiff_train.load_preset(preset or ("tiled" if procedural else "starter")).layout
    if validation_share is not None:
        if not 0 <= validation_share < 1:
            raise GimError(f"expected --validation-share from 0 to below 1, got {validation_share}")
        layout = layout.model_copy(update={"validation_share": validation_share})
    outcomes = gimdiff_train.prepare(
        directory,
        output,
        layout,
        captions,
        procedural=procedural,
        allowed_directories=allowed_directories or (),
        workers=workers,
        ray_address=ray,
        timeout_seconds=timeout,
        memory_gigabytes=memory,
    )
    counts = ", ".join(f"{number} {outcome}" for outcome, number in sorted(outcomes.items()))
    validation_count = len(gimdiff_train.Dataset(output).validation)
    report_hint = f"; see {output / 'report.csv'}" if directory else ""
    print_status(f"{counts}; {validation_count} held out for validation{report_hint}")
    if directory and layout.validation_share and not validation_count:
        print_status("note: validation needs at least 10 objects, and several of one category")
    typer.echo(output)
