"""`gimdiff preview`, which needs no torch, GPU or display."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gimdiff.commands.mesh_options import AllowedDirectoriesOption
from gimdiff.output_paths import parse_output, reserve_output_path


def preview_mesh(
    source: Annotated[Path, Argument(help="A mesh or a geometry image.")],
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="PATH",
            help="A .png of five views, a .gif turntable, or DIRECTORY/. Default: both.",
        ),
    ] = None,
    resolution: Annotated[int, Option("--pixels", help="Width and height of each view.")] = 384,
    frame_count: Annotated[int, Option("--frames", help="Frame count of the turntable.")] = 36,
    allowed_directories: AllowedDirectoriesOption = None,
) -> None:
    """Render a mesh: five views, and a turntable.

    The views are textured, untextured, charts, exploded, and the atlas.
    """
    import gim_core
    from gim_core.files import check_output, stage_output
    from gim_core.mesh_loading import read_mesh
    from gim_core.rendering import check_preview_options

    check_preview_options(resolution, frame_count)
    destination = parse_output(output)
    if file := destination.file:
        check_output(file, ".png", ".gif")
    mesh, _ = read_mesh(source, allowed_directories=allowed_directories or ())
    for suffix in [file.suffix.lower()] if file else [".png", ".gif"]:
        with reserve_output_path(
            file, destination.directory / f"{source.stem}-preview", suffix
        ) as path:
            if suffix == ".gif":
                gim_core.save_turntable(mesh, path, resolution, frame_count)
            else:
                with stage_output(path) as temporary:
                    gim_core.preview(mesh, resolution).save(temporary)
        typer.echo(path)
