"""A `Mesh` in, files out. docs/formats.md says what each holds."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from gim_core.diagnostics import emit_warning
from gim_core.errors import GimError, OpenMeshWarning
from gim_core.files import check_output, stage_output
from gim_core.geometry.material_maps import OCCLUSION
from gim_core.geometry.node_names import name_part_nodes
from gim_core.geometry.normals import CREASE_DEGREES, compute_shading
from gim_core.geometry.stl_frame import UNITS_PER_METRE, StlFrame
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.memory import check_memory
from gim_core.texture.normal_maps import transfer_normal_map
from gim_core.write.companions import build_companion_paths
from gim_core.write.glb import encode_glb
from gim_core.write.obj import encode_obj_files
from gim_core.write.ply import encode_ply
from gim_core.write.stl import count_open_edges, encode_stl

__all__ = [
    "SUFFIXES",
    "check_export_options",
    "list_export_losses",
    "list_export_paths",
    "write_mesh",
]


SUFFIXES = (".glb", ".obj", ".ply", ".stl")
# Peak memory beyond the mesh itself, measured on a decoded mesh of 2.4 million vertices.
BYTES_PER_VERTEX, OBJ_BYTES_PER_VERTEX = 320, 900


def list_export_paths(path: Path) -> list[Path]:
    """Every file that exporting to `path` writes, if none exists and the mesh has no maps."""
    return [path, *build_companion_paths(path)] if path.suffix.lower() == ".obj" else [path]


def list_export_losses(mesh: TexturedMesh, suffix: str) -> list[str]:
    """The colour and material data of `mesh` that the format of `suffix` cannot hold."""
    albedo, maps, suffix = mesh.albedo_srgb, mesh.maps, suffix.lower()
    if suffix == ".stl" and (mesh.colours_linear is not None or albedo.min() < 255):
        return ["colours (STL has none)"]
    losses = []
    if suffix == ".ply" and (albedo != albedo[0, 0]).any():
        losses.append("the texture (PLY is coloured by vertex)")
    if suffix in (".ply", ".stl") and maps.images:
        losses.append(f"material maps ({suffix[1:].upper()} has none)")
    if suffix == ".obj" and maps.get_image("orm")[..., OCCLUSION].min() < 255:
        losses.append("occlusion (MTL has none)")
    if suffix == ".obj" and maps.emission_strength > 1:
        losses.append("emission above 1")
    return losses


def check_export_options(
    suffix: str,
    quads: bool = False,
    up: str | None = None,
    crease_degrees: float = CREASE_DEGREES,
    units: str | None = None,
) -> None:
    """Reject options that are invalid for every mesh, before any computation."""
    suffix = suffix.lower()
    if quads and suffix not in (".obj", ".ply"):
        raise GimError(f"{suffix} holds only triangles; write .obj or .ply for quads")
    if up not in (None, "y", "z"):
        raise GimError(f"expected y or z as the up axis, got {up!r}")
    if up == "z" and suffix == ".glb":
        raise GimError("GLB is always Y up, and importers turn it; write another format for Z up")
    if units not in (None, *UNITS_PER_METRE):
        raise GimError(f"expected units as {' or '.join(UNITS_PER_METRE)}, got {units!r}")
    if units == "mm" and suffix != ".stl":
        raise GimError(f"{suffix} is always in metres; write .stl for millimetres")
    if not 0 <= crease_degrees <= 180:
        raise GimError(f"expected a crease angle from 0 to 180 degrees, got {crease_degrees}")


def write_mesh(
    mesh: TexturedMesh,
    path: Path,
    quads: bool,
    up: str | None,
    crease_degrees: float,
    units: str | None = None,
) -> list[Path]:
    check_output(path, *SUFFIXES)
    check_export_options(path.suffix, quads, up, crease_degrees, units)
    suffix = path.suffix.lower()
    check_memory(
        len(mesh.vertices) * (OBJ_BYTES_PER_VERTEX if suffix == ".obj" else BYTES_PER_VERTEX),
        f"writing {len(mesh.faces):,} triangles as {suffix}",
        "reduce them with --faces",
    )
    if suffix in (".glb", ".obj"):
        mesh = name_part_nodes(mesh)
    frame = StlFrame(units or StlFrame().units, up or StlFrame().up)
    if (frame.up if suffix == ".stl" else up) == "z":
        mesh = replace(mesh, vertices=mesh.vertices[:, [0, 2, 1]] * (1, -1, 1), grouping=mesh.parts)
    if crease_degrees != CREASE_DEGREES:
        mesh = transfer_normal_map(mesh, mesh, crease_degrees)
    match suffix:
        case ".stl":
            contents = {path: encode_stl(mesh, frame)}
        case ".ply":
            shading = compute_shading(mesh.vertices, mesh.faces, crease_degrees)
            contents = {path: encode_ply(mesh, shading, quads)}
        case ".glb":
            shading = compute_shading(mesh.vertices, mesh.faces, crease_degrees)
            contents = {path: encode_glb(mesh, shading)}
        case _:
            contents = encode_obj_files(mesh, path, crease_degrees, quads)
    # No file takes its name until all are written, and the one that refers to the others is last.
    with ExitStack() as stack:
        for file, content in contents.items():
            stack.enter_context(stage_output(file)).write_bytes(content)
    if suffix == ".stl" and (edge_count := count_open_edges(mesh, frame)):
        reason = f"is not closed ({edge_count:,} open edges); repair it before printing"
        emit_warning(OpenMeshWarning(reason, source=path), stacklevel=3)
    return list(contents)
