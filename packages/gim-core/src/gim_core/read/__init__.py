"""Mesh files and trimesh objects in, one `Surface` out. docs/reading-meshes.md has the rules."""

import os
import struct
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gim_core.errors import ColourWarning, GimError
from gim_core.files import PathLike
from gim_core.geometry.surface import Surface
from gim_core.geometry.visibility import is_invisible, make_opaque
from gim_core.read.file_access import (
    FileResolver,
    check_file,
    compute_file_signature,
    record_file_signatures,
)
from gim_core.read.gltf import read_gltf
from gim_core.read.obj import read_obj
from gim_core.read.pbr import ReadOptions
from gim_core.read.ply import read_ply
from gim_core.read.stl import read_stl
from gim_core.read.submesh import Submesh, assemble_surface
from gim_core.read.trimesh_objects import read_object

if TYPE_CHECKING:
    import trimesh

__all__ = [
    "SUFFIXES",
    "ColourWarning",
    "compute_file_signature",
    "read_surface",
    "record_file_signatures",
]


_READERS: dict[str, Callable[[Path, FileResolver, ReadOptions], Iterable[Submesh]]] = {
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".obj": read_obj,
    ".ply": lambda path, resolver, _: read_ply(path, resolver),
    ".stl": lambda path, _resolver, _: read_stl(path),
}
SUFFIXES = tuple(_READERS)

# What a file with a missing field or a value of the wrong type raises on its way through a reader.
_MALFORMED = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    struct.error,
)


def read_surface(
    source: PathLike | trimesh.Trimesh | trimesh.Scene,
    *,
    allowed_directories: Iterable[PathLike] = (),
    maps: bool = True,
    normals: bool = False,
) -> Surface:
    """Read the shape and materials of a mesh file or a trimesh object.

    Args:
        allowed_directories: Where the mesh may reference files, besides its own directory and
            the asset directories beside that, such as `../textures`.
        maps: Whether to read more of a material than its base colour.
        normals: Whether to read the vertex normals even if no normal map needs them.

    Raises:
        GimError: The source cannot be used. The message is one line and names it.

    Warns:
        ColourWarning: A texture, a material or some UVs are missing, or were not read.
    """
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else type(source).__name__
    try:
        # `assemble_surface` rejects non-finite values, so numpy need not warn of them.
        with np.errstate(all="ignore"):
            options = ReadOptions(maps=maps, normals=normals)
            surface = assemble_surface(_read_submeshes(source, allowed_directories, options), name)
    except GimError as error:
        raise GimError(error.reason, source=name) from None
    except OSError as error:
        raise GimError(f"cannot be read: {error}", source=name) from error
    except _MALFORMED as error:
        cause = f"{type(error).__name__}: {str(error)[:120]}"
        raise GimError(f"is malformed ({cause}); export it again", source=name) from error
    return make_opaque(surface) if is_invisible(surface) else surface


def _read_submeshes(
    source: object, allowed_directories: Iterable[PathLike], options: ReadOptions
) -> Iterable[Submesh]:
    if not isinstance(source, str | os.PathLike):
        return read_object(source, options)
    path = Path(source)
    check_file(path)
    if path.suffix.lower() not in _READERS:
        raise GimError(
            f"expected one of {', '.join(SUFFIXES)}, got {path.suffix or 'no suffix'}; "
            "convert it to GLB"
        )
    return _READERS[path.suffix.lower()](path, FileResolver(path, allowed_directories), options)
