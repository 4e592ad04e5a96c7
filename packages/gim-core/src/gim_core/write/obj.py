"""Wavefront OBJ, with its MTL and PNG files."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from gim_core.arrays.grouping import compute_group_starts, label_rows
from gim_core.errors import GimError
from gim_core.geometry.normals import compute_shading
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.texture.repacking import merge_meshes
from gim_core.texture.srgb import convert_linear_to_srgb
from gim_core.texture.texel_usage import find_faces_over, is_outside_texture
from gim_core.write.common import build_polygons, encode_png, format_comment
from gim_core.write.companions import choose_companion_paths, sanitise_name
from gim_core.write.materials import find_finishes
from gim_core.write.mtl import format_material, select_images
from gim_core.write.number_formatting import format_rows
from gim_core.write.precision import compute_size

# Beyond the size of the mesh. Any fewer would weld the vertices of a fine one.
POSITION_DIGITS = 8
FLOAT64_DIGITS, COLOUR_DECIMALS = 16, 4


def encode_obj_files(
    mesh: TexturedMesh, path: Path, crease_degrees: float, quads: bool
) -> dict[Path, bytes]:
    """The content of the OBJ file `path`, of its MTL file, and of each PNG file."""
    mesh = _convert_to_repeat(mesh)
    finishes = find_finishes(mesh)
    images = select_images(mesh, finishes)
    library, *image_paths = choose_companion_paths(path, list(images))
    textures = dict(zip(images, image_paths, strict=True))
    has_alpha = bool(mesh.albedo_srgb[..., 3].min() < 255)

    # A group is the faces of one part with one finish.
    groups, of_face = np.unique(
        mesh.parts.of_face * len(finishes.factors) + finishes.of_face, return_inverse=True
    )
    group_part, group_finish = np.divmod(groups, len(finishes.factors))
    vertex_blocks, face_blocks = _format_geometry(mesh, of_face, crease_degrees, quads)
    chunks: list[bytes | memoryview] = [
        f"# {format_comment(mesh)}\nmtllib {library.name}\n".encode()
    ]
    is_plain, materials = _find_plain_parts(mesh), {}
    for group, (part, finish) in enumerate(zip(group_part, group_finish, strict=True)):
        if group == 0 or part != group_part[group - 1]:
            name = sanitise_name(mesh.parts.names[part])
            chunks += [f"o {name}\n".encode(), *vertex_blocks[part], f"g {name}\n".encode()]
        # Importers keep materials by name, so two assets must not share one.
        material = library.stem + f"_{finish + 1}" * (len(finishes.factors) > 1)
        material += "_plain" * is_plain[part]
        if material not in materials:
            used = {key: x for key, x in textures.items() if key != "albedo" or not is_plain[part]}
            materials[material] = format_material(
                material, finishes.factors[finish], used, has_alpha
            )
        chunks += [f"usemtl {material}\ns 1\n".encode(), *face_blocks[group]]
    if all(is_plain):  # The library must name its albedo, to be recognised when it is replaced.
        materials[library.stem] = format_material(
            library.stem, finishes.factors[0], textures, has_alpha
        )
    return {
        path: b"".join(chunks),
        library: "".join(materials[name] for name in sorted(materials)).encode(),
        **{
            textures[key]: encode_png(x, has_alpha and key == "albedo") for key, x in images.items()
        },
    }


def _format_geometry(
    mesh: TexturedMesh, face_group: np.ndarray, crease_degrees: float, quads: bool
) -> tuple[list[tuple[memoryview, ...]], list[tuple[memoryview, ...]]]:
    """The `v`, `vt` and `vn` lines of each part, and the `f` lines of each group."""
    shading = compute_shading(mesh.vertices, mesh.faces, crease_degrees)

    # Some importers want each object's vertices together, after its name.
    part = np.empty(len(shading.source), np.int64)
    part[shading.faces] = mesh.parts.of_face[:, None]
    order = np.argsort(part, kind="stable")
    part, source = part[order], shading.source[order]
    key = (part << 32 | shading.point[order])[:, None]
    if mesh.colours_linear is not None:
        key = np.c_[key, mesh.colours_linear[source].astype(np.float32).view(np.int32)]
    point, first_point = label_rows(key)
    texel, first_texel = label_rows(source[:, None])
    number = np.empty((len(order), 3), np.int64)
    number[order] = np.c_[point, texel, np.arange(len(order))] + 1

    uv = mesh.uv[source[first_texel]] * (1, -1) + (0, 1)
    vertex_tables = [
        (part[first_point], _format_vertices(mesh, source[first_point])),
        (part[first_texel], format_rows(uv, "vt ", " ", 6)),
        (part, format_rows(shading.normals[order], "vn ", "  ", 4)),
    ]
    face_tables = []
    for corners, face in build_polygons(mesh, shading, quads):
        group, corner_count = face_group[face], corners.shape[1]
        rows = number[corners[np.argsort(group, kind="stable")]].reshape(-1, 3 * corner_count)
        face_tables.append((group, format_rows(rows, "f ", " ".join(["//"] * corner_count), 0)))
    return (
        _split_tables(vertex_tables, len(mesh.parts.names)),
        _split_tables(face_tables, int(face_group.max()) + 1),
    )


def _split_tables(
    tables: list[tuple[np.ndarray, tuple[memoryview, np.ndarray]]], label_count: int
) -> list[tuple[memoryview, ...]]:
    """For each label, its lines of each table. A table's lines are sorted by their labels."""
    blocks = []
    for labels, (text, line_start) in tables:
        cuts = line_start[compute_group_starts(np.bincount(labels, minlength=label_count))].tolist()
        blocks.append([text[start:end] for start, end in pairwise(cuts)])
    return list(zip(*blocks, strict=True))


def _find_plain_parts(mesh: TexturedMesh) -> list[bool]:
    """The parts that only vertex colours colour. Importers would prefer a texture to those."""
    if mesh.colours_linear is None:
        return [False] * len(mesh.parts.names)
    is_textured = find_faces_over(mesh, mesh.albedo_srgb.min(axis=2) < 255)
    return (np.bincount(mesh.parts.of_face, is_textured) == 0).tolist()


def _convert_to_repeat[M: TexturedMesh](mesh: M) -> M:
    """OBJ importers repeat every texture, so other wrap modes are expanded into an atlas."""
    repeats = mesh.wrap == ("repeat", "repeat") or mesh.largest_texture_size == (1, 1)
    if repeats or not is_outside_texture(mesh.uv).any():
        return mesh
    expanded, losses = merge_meshes([mesh], force_atlas=True)
    if losses:
        raise GimError(f"OBJ cannot hold wrap={mesh.wrap} over this many periods; write .glb")
    return replace(expanded, grouping=mesh.parts, metadata=mesh.metadata)


def _format_vertices(mesh: TexturedMesh, indices: np.ndarray) -> tuple[memoryview, np.ndarray]:
    """The `v` lines, with sRGB vertex colours after the position if the mesh has them."""
    decimals = min(
        POSITION_DIGITS - np.log10(compute_size(mesh)),
        FLOAT64_DIGITS - np.log10(max(np.abs(mesh.bounds).max(), 1)),
    )
    table = mesh.vertices[indices]
    if mesh.colours_linear is not None:
        table = np.c_[table, convert_linear_to_srgb(mesh.colours_linear[indices, :3])]
        decimals = max(decimals, COLOUR_DECIMALS)
    return format_rows(table, "v ", " " * (table.shape[1] - 1), int(max(decimals, 0)))
