"""Names for the MTL and PNG files of an OBJ file."""

import os
import re
import zlib
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from gim_core.write.common import GENERATOR

# The first line holds the metadata, which grows with the number of combined sources.
MAX_LINE_BYTES = 1 << 24


def sanitise_name(text: str) -> str:
    """Importers misread spaces and punctuation in names, and a leading "-" as an option."""
    return re.sub(r"^-|[^\w.-]+", "_", text)


def build_companion_paths(
    path: Path, image_names: Iterable[str] = ("albedo",), number: int = 1
) -> list[Path]:
    """The MTL path and each PNG path for the OBJ file `path`. A `number` above 1 is appended."""
    stem = sanitise_name(path.stem)
    if stem != path.stem:
        stem += f"-{zlib.crc32(path.stem.encode(errors='replace')):08x}"
    if number > 1:
        stem += f"-{number}"
    textures = (path.with_name(f"{stem}_{name}.png") for name in image_names)
    return [path.with_name(f"{stem}.mtl"), *textures]


def choose_companion_paths(path: Path, image_names: Sequence[str]) -> list[Path]:
    """The first numbered set that does not exist, or that belongs to the OBJ being replaced."""
    candidates = (build_companion_paths(path, image_names, number) for number in count(1))
    return next(
        paths
        for paths in candidates
        if not any(map(os.path.lexists, paths)) or _owns_companions(path, *paths)
    )


def _owns_companions(path: Path, library: Path, albedo: Path, *maps: Path) -> bool:
    """Whether this package wrote those that exist together, and no other OBJ uses `library`."""
    if _read_library_name(path) != library.name or any(
        x.is_dir() for x in (library, albedo, *maps)
    ):
        return False
    content = library.read_bytes() if library.exists() else b""
    required = [albedo] * library.exists() + list(filter(os.path.lexists, maps))
    if any(f" {texture.name}".encode() not in content for texture in required):
        return False
    return not any(
        _read_library_name(other) == library.name and not other.samefile(path)
        for other in path.parent.glob("*.obj", case_sensitive=False)
    )


def _read_library_name(path: Path) -> str | None:
    """The `mtllib` of an OBJ file that this package wrote; None for any other file."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        if not file.readline(MAX_LINE_BYTES).startswith(f"# {GENERATOR} ".encode()):
            return None
        return file.readline(MAX_LINE_BYTES).decode(errors="replace").removeprefix("mtllib").strip()
