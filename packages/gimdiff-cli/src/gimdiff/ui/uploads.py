"""Uploaded files to drafts."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

import gim_core
from gim_core import GimError
from gim_core.read import SUFFIXES, read_surface
from gimdiff.output_paths import build_file_stem
from gimdiff.ui.drafts import Draft
from gimdiff.ui.messages import format_message, record_notes

# The default budget of a converted mesh is its source's triangle count, up to this.
CONVERTED_FACES = 5000
MIN_CONVERTED_FACES = 4


def load_upload(
    files: Mapping[str, BinaryIO], resolution: int | None, temporary_root: Path
) -> tuple[Draft, list[str]]:
    """Read the one mesh among `files`. With a `resolution`, convert it to a geometry image."""
    # PureWindowsPath splits at both kinds of separator.
    files = {PureWindowsPath(name).name: file for name, file in files.items()}
    suffixes = SUFFIXES if resolution else (*SUFFIXES, ".npz")
    names = [name for name in files if Path(name).suffix.lower() in suffixes]
    if len(names) != 1:
        raise GimError(
            f"expected one mesh ({', '.join(suffixes)}) with any materials and textures, "
            f"got {len(names)}"
        )
    with tempfile.TemporaryDirectory(dir=temporary_root) as directory:

        def restore_names(message: str) -> str:
            """`encode` names a `Surface` by its type, and the readers name the temporary path."""
            return message.replace(directory + os.sep, "").removeprefix("Surface: ")

        for name, file in files.items():
            _save_file(file, Path(directory, name))
        path = Path(directory, names[0])
        stem = build_file_stem(path.stem) or "mesh"
        try:
            with record_notes() as notes:
                if resolution:
                    draft = _convert_mesh(path, stem, resolution)
                else:
                    draft = Draft(mesh=gim_core.load_mesh(path), stem=stem)
        except GimError as error:
            raise GimError(restore_names(format_message(error))) from error
        return draft, [restore_names(note) for note in notes]


def _save_file(file: BinaryIO, path: Path) -> None:
    try:
        with path.open("xb") as destination:
            shutil.copyfileobj(file, destination)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise GimError(f"cannot store the upload {path.name!r}: {reason}") from error


def _convert_mesh(path: Path, stem: str, resolution: int) -> Draft:
    surface = read_surface(path)
    image = gim_core.encode(surface, resolution)
    image.save(image_path := path.with_suffix(".npz"))
    return Draft(
        mesh=gim_core.decode(image),
        stem=stem,
        default_faces=min(max(len(surface.faces), MIN_CONVERTED_FACES), CONVERTED_FACES),
        geometry_image=image_path.read_bytes(),
    )
