"""Read any supported file as a `Mesh`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gim_core.decoding.decoder import decode
from gim_core.diagnostics import emit_warning
from gim_core.errors import DataLossWarning, GimError, format_losses, sanitise_text
from gim_core.file_inspection import inspect_file
from gim_core.files import PathLike
from gim_core.geometry.surface import Material, Surface
from gim_core.geometry.topology import compute_face_areas
from gim_core.image.loading import load
from gim_core.mesh import Mesh
from gim_core.read import read_surface
from gim_core.read.file_access import FileResolver
from gim_core.surface_conversion import import_surface
from gim_core.two_sided.back_faces import remove_back_faces
from gim_core.two_sided.twin_faces import find_twin_faces

__all__ = ["read_mesh"]


def load_mesh(path: PathLike, *, allowed_directories: Iterable[PathLike] = ()) -> Mesh:
    """Read a mesh file with its own triangles and UVs, or decode a geometry image.

    A GLB that `Mesh.export` wrote also keeps its parts and metadata.

    Args:
        allowed_directories: Other directories from which the file may reference textures.

    Warns:
        DataLossWarning: The file has content that a `Mesh` cannot represent.
    """
    mesh, losses = read_mesh(path, allowed_directories=allowed_directories)
    if losses:
        emit_warning(format_losses(path, losses), DataLossWarning, stacklevel=2)
    return mesh


def read_mesh(
    path: PathLike, *, allowed_directories: Iterable[PathLike] = ()
) -> tuple[Mesh, list[str]]:
    """As `load_mesh`, but return what was lost instead of warning."""
    path = Path(path)
    if path.is_dir() or path.suffix.lower() == ".npz":
        return decode(load(path)), []
    if not isinstance(allowed_directories, str):
        allowed_directories = list(allowed_directories)
    surface = read_surface(path, allowed_directories=allowed_directories)
    if not compute_face_areas(surface.vertices, surface.faces).any():
        raise GimError("expected a surface, but its triangles have no area", source=path)
    inspection = inspect_file(path, FileResolver(path, allowed_directories))
    losses, parts = list(inspection.losses), inspection.parts

    if inspection.metadata is not None:
        surface = replace(surface, materials=tuple(map(_restore_alpha, surface.materials)))
    elif (front := _remove_unpaired_back_faces(surface)) is not surface:
        surface = front
        losses.append("the back sides of two-sided faces")
    if parts and len(parts.of_face) != len(surface.faces):
        parts = None
    mesh, import_losses = import_surface(surface, parts)
    mesh = replace(mesh, metadata=inspection.metadata or {})
    if not inspection.names <= set(mesh.parts.names):
        losses.append("object names")
    return mesh, [sanitise_text(loss) for loss in dict.fromkeys(losses + import_losses)]


def _restore_alpha(material: Material) -> Material:
    """The GLB writer derives alpha modes from one texture, whose alpha must not be rounded."""
    is_derived = material.alpha_mode == "mask" and material.alpha_cutoff == Material.alpha_cutoff
    return replace(material, alpha_mode="blend") if is_derived else material


def _remove_unpaired_back_faces(surface: Surface) -> Surface:
    """Remove the inner side of two-sided faces, if the sides are triangulated differently.

    Sides with the same triangles are exported single-sided. Any others would z-fight.
    """
    if len(surface.materials) == 1:
        return surface
    front = remove_back_faces(surface)
    twin_count = np.count_nonzero(find_twin_faces(surface.vertices, surface.faces))
    return front if len(surface.faces) - len(front.faces) > twin_count else surface
