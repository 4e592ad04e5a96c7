"""`encode` and `decode` for many files."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from gim_core.batch.discovery import Sources, find_images, find_meshes, plan_outputs
from gim_core.batch.runner import FileResult, convert_files
from gim_core.decoding.decoder import decode
from gim_core.editing.postprocessing import PostprocessOptions, check_options
from gim_core.encoding.encoder import check_encoding_options, encode
from gim_core.errors import GimError
from gim_core.files import PathLike
from gim_core.image.loading import load
from gim_core.image.omages import save_omage
from gim_core.write import SUFFIXES


def encode_files(
    sources: Sources,
    output_directory: PathLike,
    *,
    omages: bool = False,
    workers: int | None = None,
    overwrite: bool = False,
    on_result: Callable[[FileResult], object] | None = None,
    **options: object,
) -> list[FileResult]:
    """Encode mesh files, and those under directories, to .npz files with the same relative paths.

    A file that fails stops no other, and one whose output is up to date is skipped.

    Args:
        omages: Whether to write omages' arrays.
        workers, overwrite, on_result: As for `convert_files`.
        options: As for `encode`.
    """
    bound = inspect.signature(encode, annotation_format=Format.STRING).bind("", **options)
    bound.apply_defaults()
    check_encoding_options(
        **{
            name: bound.arguments[name]
            for name in inspect.signature(check_encoding_options).parameters
        }
    )
    settings: dict[str, Any] = bound.arguments | {"normals": omages or bound.arguments["normals"]}
    del settings["source"]
    settings["allowed_directories"] = list(map(str, settings["allowed_directories"]))
    return convert_files(
        partial(_encode_file, omages=omages, options=settings),
        plan_outputs(find_meshes(sources), output_directory, ".npz"),
        output_directory,
        (omages, settings),
        workers=workers,
        overwrite=overwrite,
        on_result=on_result,
    )


def decode_files(
    sources: Sources,
    output_directory: PathLike,
    suffix: str = ".glb",
    *,
    workers: int | None = None,
    overwrite: bool = False,
    on_result: Callable[[FileResult], object] | None = None,
    stitch: bool = True,
    clean: bool = False,
    **options: Unpack[PostprocessOptions],
) -> list[FileResult]:
    """As `encode_files`, from geometry images to meshes. Other arguments are as for `decode`."""
    if suffix not in SUFFIXES:
        raise GimError(f"expected suffix as one of {', '.join(SUFFIXES)}, got {suffix!r}")
    check_options(**options)
    settings = {"stitch": stitch, "clean": clean, **dict(sorted(options.items()))}
    return convert_files(
        partial(_decode_file, options=settings),
        plan_outputs(find_images(sources), output_directory, suffix),
        output_directory,
        settings,
        workers=workers,
        overwrite=overwrite,
        on_result=on_result,
    )


def _encode_file(source: Path, output: Path, omages: bool, options: dict[str, Any]) -> list[Path]:
    image = encode(source, **options)
    if omages:
        save_omage(image, output)
    else:
        image.save(output)
    return [output]


def _decode_file(source: Path, output: Path, options: dict[str, Any]) -> list[Path]:
    return decode(load(source), **options).export(output)
