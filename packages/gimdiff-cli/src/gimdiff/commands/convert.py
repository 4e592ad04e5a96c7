"""`gimdiff encode`, `decode` and `combine`, which must not import torch."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gimdiff.commands import freeze_loaded_objects, print_status
from gimdiff.commands.batch_progress import (
    BatchProgress,
    OverwriteOption,
    WorkersOption,
    parse_output_directory,
)
from gimdiff.commands.mesh_options import (
    AllowedDirectoriesOption,
    MeshOptions,
    OutputOption,
    add_mesh_options,
)
from gimdiff.output_paths import Output, parse_output, reserve_output_path

if TYPE_CHECKING:
    from gim_core import Mesh


class Coordinates(StrEnum):
    cartesian = "cartesian"
    cylindrical = "cylindrical"


def encode_mesh(
    meshes: Annotated[
        list[Path], Argument(help="GLB, glTF, OBJ, PLY or STL files, or directories to search.")
    ],
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="PATH",
            help="A .npz file, or DIRECTORY/. Default: named after the mesh.",
        ),
    ] = None,
    resolution: Annotated[int, Option("--resolution", help="Width and height in texels.")] = 768,
    albedo_resolution: Annotated[
        int | None,
        Option("--albedo-resolution", help="A multiple of the resolution, for a finer texture."),
    ] = None,
    coordinates: Annotated[Coordinates, Option("--coordinates")] = Coordinates.cartesian,
    png_directory: Annotated[
        Path | None,
        Option("--pngs", help="Write a new directory of PNG files, instead of the default .npz."),
    ] = None,
    max_charts: Annotated[
        int | None,
        Option("--max-charts", help="Merge charts, and then remove the smallest, to meet this."),
    ] = None,
    maps: Annotated[
        bool, Option("--maps/--no-maps", help="Keep the material maps besides the base colour.")
    ] = True,
    normals: Annotated[
        bool, Option("--normals", help="Store shading normals even without a normal map.")
    ] = False,
    omages: Annotated[
        bool, Option("--omages", help="Write the .npz as omages' 12-channel array.")
    ] = False,
    allowed_directories: AllowedDirectoriesOption = None,
    workers: WorkersOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Convert meshes to geometry images.

    Many files are converted on every core. One that fails stops no other, and one whose output is
    up to date is skipped.
    """
    with freeze_loaded_objects():
        import gim_core
        from gim_core import encode
        from gim_core.files import check_output
        from gim_core.image import save_omage

    options: dict[str, Any] = {
        "resolution": resolution,
        "coordinates": coordinates.value,
        "albedo_resolution": albedo_resolution,
        "max_charts": max_charts,
        "maps": maps,
        "normals": normals or omages,
        "allowed_directories": allowed_directories or (),
    }
    if len(meshes) > 1 or meshes[0].is_dir():
        from gim_core.batch import find_meshes

        if png_directory:
            raise gim_core.GimError("--pngs takes one mesh file; many are written as .npz files")
        directory, progress = (
            parse_output_directory(output),
            BatchProgress(len(find_meshes(meshes))),
        )
        gim_core.encode_files(
            meshes,
            directory,
            omages=omages,
            workers=workers,
            overwrite=overwrite,
            on_result=progress.print_result,
            **options,
        )
        progress.print_summary()
        return

    destination = parse_output(output)
    if destination.file:
        check_output(destination.file, ".npz")
    image = encode(meshes[0], **options)
    if png_directory:
        image.save_pngs(png_directory)
        typer.echo(png_directory)
    if output or omages or not png_directory:
        stem = destination.directory / meshes[0].stem
        with reserve_output_path(destination.file, stem, ".npz") as path:
            (save_omage if omages else gim_core.GeometryImage.save)(image, path)
        typer.echo(path)
    if report := image.report:
        print_status(
            f"{report.charts:,} charts cover {image.mask.mean():.0%} of the atlas; "
            f"{report.artist_uv_share:.0%} of the area kept its own UVs"
        )


@add_mesh_options
def decode_image(
    images: Annotated[
        list[Path],
        Argument(help=".npz files or PNG directories from `encode`, or directories to search."),
    ],
    output: OutputOption = None,
    clean: Annotated[
        bool,
        Option("--clean", help="Remove duplicates, small components and noise, as `sample` does."),
    ] = False,
    workers: WorkersOption = None,
    overwrite: OverwriteOption = False,
    *,
    mesh_options: MeshOptions,
) -> None:
    """Convert geometry images to textured meshes. Many are handled as by `encode`."""
    with freeze_loaded_objects():
        from gim_core import GimError, batch

    is_batch = len(images) > 1 or (images[0].is_dir() and not batch.is_image_directory(images[0]))
    if is_batch and not mesh_options.shares_material:
        directory = parse_output_directory(output)
        mesh_options.check_arguments(None)
        if mesh_options.name:
            raise GimError("--name takes one image; many are named after their files")
        outputs = batch.plan_outputs(
            batch.find_images(images), directory, mesh_options.get_suffix(None)
        )
        progress = BatchProgress(len(outputs))
        batch.convert_files(
            partial(_decode_file, clean=clean, mesh_options=mesh_options),
            outputs,
            directory,
            (clean, mesh_options.list_given_options()),
            workers=workers,
            overwrite=overwrite,
            on_result=progress.print_result,
        )
        progress.print_summary()
        return

    destination = parse_output(output)
    mesh_options.check_arguments(destination.file)
    if is_batch:
        names = batch.plan_outputs(batch.find_images(images), "", "")
        meshes = (
            ("-".join(name.parts), _decode_mesh(source, clean, mesh_options))
            for source, name in names.items()
        )
        typer.echo("\n".join(map(str, mesh_options.write_sources(meshes, destination))))
    else:
        mesh = _decode_mesh(images[0], clean, mesh_options)
        _write_mesh(mesh, destination, images[0].stem, mesh_options)


def _decode_mesh(source: Path, clean: bool, mesh_options: MeshOptions) -> Mesh:
    from gim_core import decode, load

    return decode(load(source), clean=clean, **mesh_options.build_postprocess_options())


def _decode_file(source: Path, output: Path, clean: bool, mesh_options: MeshOptions) -> list[Path]:
    mesh = _decode_mesh(source, clean, mesh_options)
    return mesh_options.write_mesh(mesh, output, output.with_suffix(""), output.suffix)


@add_mesh_options
def combine_sources(
    sources: Annotated[list[Path], Argument(help="Meshes or geometry images.")],
    output: OutputOption = None,
    allowed_directories: AllowedDirectoriesOption = None,
    *,
    mesh_options: MeshOptions,
) -> None:
    """Make one asset from the parts of one or more.

    With several sources, part-1 of chair.glb is named chair_part-1. A mesh keeps its triangles
    and UVs. Content that cannot be carried over is listed, and protects an input from -o.
    """
    import gim_core
    from gim_core.editing import combine_meshes
    from gim_core.errors import format_losses
    from gim_core.mesh_loading import read_mesh
    from gim_core.write import list_export_losses

    destination = parse_output(output)
    mesh_options.check_arguments(destination.file)
    suffix = mesh_options.get_suffix(destination.file)
    meshes: dict[str, Mesh] = {}
    losses: dict[object, list[str]] = {}
    for source in sources:
        name = source.stem
        while name in meshes:
            name += f"-{len(meshes) + 1}"
        meshes[name], losses[source] = read_mesh(
            source, allowed_directories=allowed_directories or ()
        )
        _check_overwrite(
            source, destination, losses[source] + list_export_losses(meshes[name], suffix)
        )
    options = mesh_options.build_postprocess_options()
    if mesh_options.shares_material and len(meshes) > 1:
        finished = ((name, gim_core.finish(mesh, **options)) for name, mesh in meshes.items())
        typer.echo("\n".join(map(str, mesh_options.write_sources(finished, destination))))
    else:
        mesh, atlas_losses = combine_meshes(meshes) if len(meshes) > 1 else (meshes[name], [])
        for source in sources:
            _check_overwrite(source, destination, atlas_losses)
        mesh = gim_core.finish(mesh, **options)
        _write_mesh(mesh, destination, "combined" if len(meshes) > 1 else name, mesh_options)
        losses["the output"] = atlas_losses + list_export_losses(mesh, suffix)
    for subject, lost in losses.items():
        if lost:
            print_status(f"warning: {format_losses(subject, lost)}")


def _check_overwrite(source: Path, destination: Output, losses: list[str]) -> None:
    """Raise if the output is `source`, under any name, and has `losses`."""
    from gim_core import GimError

    file = destination.file
    if losses and file and file.exists() and file.samefile(source):
        raise GimError(
            f"{source}: overwriting this input would lose {', '.join(losses)}; "
            "choose another --output"
        )


def _write_mesh(mesh: Mesh, destination: Output, stem: str, mesh_options: MeshOptions) -> None:
    from gimdiff.mesh_summary import describe_mesh

    file = destination.file
    paths = mesh_options.write_mesh(
        mesh, file, destination.directory / stem, mesh_options.get_suffix(file)
    )
    print_status(describe_mesh(mesh))
    for path in paths:
        typer.echo(path)
