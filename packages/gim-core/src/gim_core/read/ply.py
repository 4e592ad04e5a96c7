"""PLY, with the colours and textures that MeshLab, Blender and scanners write."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gim_core.errors import GimError
from gim_core.geometry.surface import Material, Wrap
from gim_core.read.file_access import FileResolver, read_bytes
from gim_core.read.ply_elements import Column, read_elements
from gim_core.read.polygons import triangulate_polygons
from gim_core.read.submesh import (
    Submesh,
    build_vertex_colour_material,
    check_indices,
    convert_srgb_to_linear_rgba,
    flip_v,
    split_by_label,
    take_vertices,
)
from gim_core.read.textures import Textures
from gim_core.read.udim import has_tile_token, split_by_tile

_RGB_NAMES = ("red green blue", "r g b", "diffuse_red diffuse_green diffuse_blue")
_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")


def read_ply(path: Path, resolver: FileResolver) -> Iterator[Submesh]:
    elements, comments = read_elements(read_bytes(path))
    for name in ("tristrips", "multi_texture_face", "material"):
        if elements.get(name):
            raise GimError(f"the PLY element '{name}' is not supported; convert the mesh to GLB")
    vertex, face = elements.get("vertex", {}), elements.get("face", {})
    corners = face.get("vertex_indices") or face.get("vertex_index")
    positions = _stack_columns(vertex, "x y z")
    if face and (corners is None or positions is None):
        raise GimError("expected the PLY properties x, y, z and vertex_indices; export it again")
    if corners is None or positions is None:
        return
    indices = corners.values.astype(np.int64)
    triangles, polygon = triangulate_polygons(positions.astype(float), indices, corners.sizes)
    uv, colours = _stack_columns(vertex, *_UV_NAMES), _read_colours(vertex)
    submesh = Submesh(positions, indices[triangles], uv, colours, Material())

    face_colours = _read_colours(face) if colours is None else None
    if face_colours is not None or "texcoord" in face:  # These need a vertex for each corner.
        submesh = take_vertices(submesh, indices, triangles)
    if face_colours is not None:
        submesh = replace(submesh, colours_linear=face_colours.repeat(corners.sizes, axis=0))
    if "texcoord" in face:
        mapped = (face["texcoord"].sizes > 0).repeat(corners.sizes)
        uv = np.full((len(indices), 2), np.nan)
        uv[mapped] = face["texcoord"].values.reshape(-1, 2)
    submesh = replace(submesh, uv=None if uv is None else flip_v(uv))

    files = [text[11:].strip() for text in comments if text.lower().startswith("texturefile ")]
    if not files or uv is None:
        yield replace(submesh, material=build_vertex_colour_material(submesh.colours_linear))
        return
    numbers = face["texnumber"].values[polygon] if "texnumber" in face else np.zeros_like(polygon)
    check_indices(numbers, len(files), "textures")
    textures = Textures(resolver)
    for number, subset in split_by_label(submesh, numbers):
        is_tiled = has_tile_token(files[number])
        wrap: Wrap = "clamp" if is_tiled else "repeat"
        for tile, group in split_by_tile(subset) if is_tiled else [(None, subset)]:
            texture = textures.load_file(files[number], path.parent, tile)
            # A scan's vertex colours repeat its texture, so multiplying them would darken it.
            colours = None if texture else group.colours_linear
            material = Material(texture_srgb=texture, wrap=(wrap, wrap))
            yield replace(group, colours_linear=colours, material=material)


def _stack_columns(columns: dict[str, Column], *spellings: str) -> np.ndarray | None:
    for names in map(str.split, spellings):
        if all(name in columns for name in names):
            return np.stack([columns[name].values for name in names], axis=1)
    return None


def _read_colours(columns: dict[str, Column]) -> np.ndarray | None:
    rgb, alpha = _stack_columns(columns, *_RGB_NAMES), _stack_columns(columns, "alpha")
    if rgb is None:
        return None
    return convert_srgb_to_linear_rgba(
        np.hstack([_normalise_colours(a) for a in (rgb, alpha) if a is not None])
    )


def _normalise_colours(values: np.ndarray) -> np.ndarray:
    """To [0, 1]. Files keep 0 to 255 in wider integers and in floats too."""
    if values.dtype.kind == "f" and not np.nanmax(values, initial=0) >= 2:
        return values
    return values / (65535 if values.dtype == np.uint16 and values.max() > 255 else 255)
