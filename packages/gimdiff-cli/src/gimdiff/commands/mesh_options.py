"""The options of every command that writes a mesh."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gimdiff.commands.set_output import write_asset_set
from gimdiff.defaults import SAMPLE_FACES
from gimdiff.output_paths import Output, reserve_output_path

if TYPE_CHECKING:
    from gim_core import Asset, GeometryImage, Mesh
    from gim_core.editing import PostprocessOptions

# Typer ignores an option behind a `type` alias. `Path` would drop the "/" that marks a directory.
OutputOption = Annotated[
    str | None,
    Option(
        "-o",
        "--output",
        metavar="PATH",
        help="A .glb, .obj, .ply or .stl file, or DIRECTORY/. Default: a new name here.",
    ),
]
AllowedDirectoriesOption = Annotated[
    list[Path] | None,
    Option(
        "--allow-directory",
        help="Also read the textures, materials and buffers that a mesh names under this "
        "directory. Repeatable.",
    ),
]
IMAGE_SUFFIX = ".npz"


class Format(StrEnum):
    glb = "glb"
    obj = "obj"
    ply = "ply"
    stl = "stl"


class Grouping(StrEnum):
    stitched = "stitched"
    charts = "charts"
    single = "single"


class Pivot(StrEnum):
    bottom = "bottom"
    centre = "centre"
    top = "top"
    back = "back"


class Engine(StrEnum):
    unreal = "unreal"
    godot = "godot"


class Layout(StrEnum):
    files = "files"
    atlas = "atlas"
    scene = "scene"


class Axis(StrEnum):
    y = "y"
    z = "z"


class Units(StrEnum):
    mm = "mm"
    m = "m"


@dataclass(frozen=True)
class MeshOptions:
    format: Annotated[
        Format | None, Option("--format", help="Default: that of the output's name, or else glb.")
    ] = None
    faces: Annotated[
        int | None,
        Option(
            "--faces",
            help=f"The most triangles; 0 for all. Default: {SAMPLE_FACES} for samples, else 0.",
        ),
    ] = None
    max_error: Annotated[
        float | None,
        Option("--max-error", help="Replaces --faces: a fraction of the diagonal, such as 0.005."),
    ] = None
    quads: Annotated[
        bool, Option("--quads", help="Write the grid's quads, as OBJ or PLY. Implies --faces 0.")
    ] = False
    parts: Annotated[
        Grouping | None,
        Option("--parts", help="What makes a node. Default: charts that are stitched together."),
    ] = None
    keep: Annotated[
        list[str] | None,
        Option("--keep", metavar="NAME", help="Only this part. Repeatable; * is a wildcard."),
    ] = None
    drop: Annotated[
        list[str] | None,
        Option("--drop", metavar="NAME", help="Without this part. Repeatable; * is a wildcard."),
    ] = None
    size: Annotated[
        float | None,
        Option(
            "--size",
            help="The longest extent, in metres. Default: 1 for samples, or a tiled model's own.",
        ),
    ] = None
    height: Annotated[
        float | None, Option("--height", help="Replaces --size: the height, in metres.")
    ] = None
    pivot: Annotated[
        Pivot | None, Option("--pivot", help="The point of the bounding box that is the origin.")
    ] = None
    ground: Annotated[
        bool | None,
        Option("--ground/--no-ground", help="Stand it on the origin. Default: only for samples."),
    ] = None
    up: Annotated[Axis | None, Option("--up", help="The up axis. Default: z in STL, else y.")] = (
        None
    )
    units: Annotated[Units | None, Option("--units", help="Of an STL. Default: mm.")] = None
    crease: Annotated[
        float | None,
        Option("--crease", help="Shade edges sharp above this many degrees. Default: 40."),
    ] = None
    palette: Annotated[
        str | None,
        Option("--palette", help="Hex colours with commas between them, or an image, to match."),
    ] = None
    name: Annotated[
        str | None,
        Option(
            "--name", help="Of the nodes and materials. Default: from the prompt or the source."
        ),
    ] = None
    lods: Annotated[
        int | None,
        Option("--lods", help="How many levels of detail, each with half the triangles."),
    ] = None
    collision: Annotated[
        Engine | None, Option("--collision", help="Add convex hulls, named for this engine.")
    ] = None
    layout: Annotated[
        Layout | None,
        Option("--layout", help="Separate files, files that share an atlas, or one scene."),
    ] = None

    @property
    def shares_material(self) -> bool:
        """Whether a command's meshes must be written together, by `write_assets`."""
        return self.layout in (Layout.atlas, Layout.scene)

    def list_given_options(self) -> dict[str, Any]:
        """The fields that differ from their defaults, by name."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def build_postprocess_options(self) -> PostprocessOptions:
        """The options that were given, for `gim_core.finish`."""
        from gim_core.editing import PostprocessOptions

        options: Any = {}
        for name in PostprocessOptions.__annotations__:
            if getattr(self, name) is not None:
                options[name] = getattr(self, name)
        if self.faces == 0 or (self.quads and self.faces is None):
            options["faces"] = None
        return options

    def get_suffix(self, output: Path | None) -> str:
        return output.suffix if output else f".{self.format or ('obj' if self.quads else 'glb')}"

    def check_arguments(self, output: Path | None, save_image: bool = False) -> None:
        """Reject invalid options before any work is done."""
        from gim_core import GimError
        from gim_core.editing import ALTERNATIVES, check_asset_options, check_name, check_options
        from gim_core.files import check_output
        from gim_core.write import SUFFIXES, check_export_options

        for pair in ALTERNATIVES.items():
            if self.list_given_options().keys() >= set(pair):
                first, second = (f"--{name.replace('_', '-')}" for name in pair)
                raise GimError(f"expected either {first} or {second}, got both")
        check_options(**self.build_postprocess_options())
        check_asset_options(**self._build_asset_options(), suffix=self.get_suffix(output))
        if self.name is not None:
            check_name(self.name)
        if self.shares_material and (save_image or self.get_suffix(output).lower() != ".glb"):
            raise GimError(f"--layout {self.layout} writes only .glb files, without --save-image")
        if output:
            check_output(output, *SUFFIXES)
        check_export_options(self.get_suffix(output), **self._build_export_options())
        if self.format and self.get_suffix(output).lower() != f".{self.format}":
            raise GimError(
                f"{output}: expected a name that ends in .{self.format}, as --format says"
            )
        if output and save_image:
            check_image_path(output)

    def write_mesh(
        self,
        mesh: Mesh,
        output: Path | None,
        stem: str | Path,
        suffix: str,
        image: GeometryImage | None = None,
    ) -> list[Path]:
        """Export to `output`, or without one to a free name. Returns every file written.

        `image` is saved under the same stem. Either both are written or neither is.
        """
        from gim_core.files import stage_output
        from gim_core.write import list_export_paths

        def list_paths(path: Path) -> list[Path]:
            return list_export_paths(path) + [path.with_suffix(IMAGE_SUFFIX)] * (image is not None)

        asset = self.build_asset(mesh, Path(stem).name)
        if self.shares_material:
            destination = Output(output, output.parent if output else Path(stem).parent)
            return self.write_assets([asset], destination, Path(stem).name)
        with reserve_output_path(output, stem, suffix, list_paths) as path:
            if image is None:
                return asset.export(path, **self._build_export_options())
            image_path = check_image_path(path)
            with stage_output(image_path) as temporary:
                image.save(temporary)
                return [*asset.export(path, **self._build_export_options()), image_path]

    def build_asset(self, mesh: Mesh, default_name: str) -> Asset:
        """Without --name, a mesh keeps its name, and a sample has its prompt and seed."""
        from gim_core import build_asset
        from gim_core.geometry import get_asset_name

        name = self.name or get_asset_name(mesh.metadata) or default_name or "asset"
        return build_asset(mesh, name, **self._build_asset_options())

    def write_sources(self, meshes: Iterable[tuple[str, Mesh]], destination: Output) -> list[Path]:
        """Write finished meshes under their sources' names, as `write_assets` does."""
        from gim_core import build_asset

        options = self._build_asset_options()
        assets = [build_asset(mesh, name, **options) for name, mesh in meshes]
        return self.write_assets(assets, destination, "combined")

    def write_assets(
        self, assets: Sequence[Asset], destination: Output, default_name: str
    ) -> list[Path]:
        """Write them on one material, as --layout says."""
        return write_asset_set(assets, str(self.layout), destination, self.name or default_name)

    def _build_asset_options(self) -> dict[str, Any]:
        options = {"lods": self.lods, "collision": self.collision, "crease_degrees": self.crease}
        return {name: value for name, value in options.items() if value is not None}

    def _build_export_options(self) -> dict[str, Any]:
        return {
            "quads": self.quads,
            "up": self.up and self.up.value,
            "units": self.units and self.units.value,
        }


def check_image_path(mesh_path: Path) -> Path:
    """Return where `--save-image` writes, or raise if that would replace an unrelated file.

    The user did not name that file, so only the sampled image of the mesh being replaced is.
    """
    from gim_core import GimError, load

    path = mesh_path.with_suffix(IMAGE_SUFFIX)
    if not os.path.lexists(path):
        return path
    if mesh_path.is_file() and path.is_file():
        with suppress(GimError):
            if load(path).report is None:  # Only `encode` writes a report.
                return path
    raise GimError(
        f"{path}: --save-image would replace this file, which was not sampled with {mesh_path}; "
        "move it, or choose another --output"
    )


def add_mesh_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `MeshOptions` instead of the command's parameter `mesh_options`.

    A parameter of the command hides the field of the same name.
    """
    command_parameters = inspect.signature(command).parameters
    shared_parameters = {
        name: entry
        for name, entry in inspect.signature(MeshOptions).parameters.items()
        if name not in command_parameters
    }

    @wraps(command)
    def run_command(**arguments: object) -> None:
        values: dict[str, Any] = {name: arguments.pop(name) for name in shared_parameters}
        command(**arguments, mesh_options=MeshOptions(**values))

    parameters = [
        entry
        for name, entry in {**command_parameters, **shared_parameters}.items()
        if name != "mesh_options"
    ]
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {entry.name: entry.annotation for entry in parameters}
    return run_command
