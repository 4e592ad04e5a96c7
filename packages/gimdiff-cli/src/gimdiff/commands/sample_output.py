"""Write the meshes of `sample` and `edit`, and report each."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from gimdiff.commands import print_status
from gimdiff.commands.mesh_options import MeshOptions
from gimdiff.output_paths import Output

if TYPE_CHECKING:
    from gimdiff.generation.meshes import SampleResult
    from gimdiff.generation.prompts import SampleRequest


def write_results(
    results: Iterable[SampleResult],
    requests: Sequence[SampleRequest],
    destination: Output,
    mesh_options: MeshOptions,
    *,
    seed_count: int,
    prompts_path: Path | None = None,
    save_image: bool = False,
) -> None:
    """Several results also get a contact sheet. If one of them failed, the exit status is 1."""
    from gim_core import GimError
    from gimdiff.generation.contact_sheet import ContactSheet
    from gimdiff.mesh_summary import describe_mesh

    is_single = len(requests) == 1
    sheet, suffix = ContactSheet(), mesh_options.get_suffix(destination.file)
    sheet_stem, assets = destination.build_sheet_stem(requests[0].prompt, prompts_path), []
    for number, (request, image, mesh) in enumerate(results, 1):
        progress = ("" if is_single else f"[{number}/{len(requests)}] ") + f"seed {request.seed}"
        if isinstance(mesh, GimError):
            if is_single:
                raise mesh
            print_status(f"error: {progress}: {mesh}")
            continue
        # Only a single sample is written to --output itself. Numbered names never overwrite.
        file = destination.file if is_single else None
        stem = destination.build_sample_stem(*request, prompts_path)
        options, paths = mesh_options, []
        if options.name and not is_single:
            options = replace(options, name=f"{options.name}-{number}")
        if options.shares_material and not is_single:
            assets.append(options.build_asset(mesh, stem.name))
        else:
            paths = options.write_mesh(mesh, file, stem, suffix, image if save_image else None)
        print_status(f"{progress}: {describe_mesh(mesh)}")
        for path in paths:
            typer.echo(path)
        if not is_single:
            sheet.add_mesh(mesh, request)

    if assets:
        set_name = sheet_stem.name.removesuffix("-sheet")
        typer.echo("\n".join(map(str, mesh_options.write_assets(assets, destination, set_name))))
    if sheet.thumbnails:
        typer.echo(sheet.write_png(sheet_stem, seed_count))
    if not is_single and len(sheet.thumbnails) < len(requests):
        raise typer.Exit(1)
