"""`gimdiff build`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gimdiff.commands import configure_loading, print_status
from gimdiff.commands.mesh_options import AllowedDirectoriesOption, MeshOptions, add_mesh_options
from gimdiff.commands.sample import ModelOption
from gimdiff.defaults import BUILD_BATCH_SIZE

if TYPE_CHECKING:
    from gimdiff.building.runner import PropResult

PREFIXES = {"kept": "warning: ", "failed": "error: "}


@add_mesh_options
def build_manifest(
    manifest: Annotated[Path, Argument(help="A TOML or CSV file with a row for each prop.")],
    output_directory: Annotated[
        Path, Option("-o", "--output", metavar="DIRECTORY", help="Created if it is missing.")
    ],
    model: ModelOption = None,
    batch_size: Annotated[
        int, Option("--batch", min=1, max=64, help="How many prompts to denoise at once.")
    ] = BUILD_BATCH_SIZE,
    device: Annotated[
        str | None, Option("--device", help="Default: cuda, else mps, else cpu.")
    ] = None,
    allowed_directories: AllowedDirectoriesOption = None,
    *,
    mesh_options: MeshOptions,
) -> None:
    """Build a set of props from a manifest, and later only the rows that changed.

    The options replace the manifest's defaults. A file that was edited is never replaced.
    """
    from gimdiff.building.runner import build_props

    report = build_props(
        manifest,
        output_directory,
        batch_size=batch_size,
        device=device,
        allowed_directories=allowed_directories or (),
        on_result=_print_result,
        loading_context=configure_loading,
        model=model,
        **mesh_options.list_given_options(),
    )
    for path in report.written_paths:
        typer.echo(path)
    for warning in report.warnings:
        print_status(f"warning: {warning}")
    counts = Counter(result.status for result in report.results)
    print_status(", ".join(f"{count:,} {status}" for status, count in sorted(counts.items())))
    if counts["failed"]:
        raise typer.Exit(1)


def _print_result(result: PropResult) -> None:
    print_status(f"{PREFIXES.get(result.status, '')}{result.name}: {result.message}")
    for warning in result.warnings:
        print_status(f"warning: {result.name}: {warning}")
