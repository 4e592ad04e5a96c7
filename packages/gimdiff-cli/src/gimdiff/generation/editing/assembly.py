"""Build an edit's mesh from the source's own triangles and the generated ones."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

import gim_core
from gim_core import GeometryImage, Mesh
from gim_core.editing import combine_meshes
from gim_core.geometry import Parts
from gim_core.image import TILE_TEXELS
from gimdiff.generation.editing.similarity import Similarity
from gimdiff.generation.editing.source import EditSource, find_face_tiles


def recolour_source(source: EditSource, image: GeometryImage, is_kept: np.ndarray) -> Mesh:
    """Give the faces outside the (F,) mask `is_kept` the textures of `image`."""
    textured = gim_core.decode(image, stitch=False)
    recoloured = _replace_textures(source.atlas_mesh, textured)
    if not is_kept.any() or _shares_atlas(source, textured):
        return recoloured
    return _join_meshes(source.mesh.take(is_kept), recoloured.take(~is_kept))


def decode_variation(source: EditSource, image: GeometryImage, clean: bool) -> Mesh:
    """Stand the mesh of `image` where the source stands, in the source's units."""
    mesh = _decode_normalised(image, clean)
    scale = 1.0 if source.was_encoded else image.scale / source.image.scale
    source_points = source.transform.invert().transform_points(source.mesh.vertices)
    offset = _find_base_centre(source_points) - scale * _find_base_centre(mesh.vertices)
    return _transform_mesh(mesh, source, Similarity(scale, offset))


def decode_new_parts(source: EditSource, image: GeometryImage, kept_tiles: np.ndarray) -> Mesh:
    """The parts outside `kept_tiles`, placed so that those tiles coincide with the source's."""
    mesh = _decode_normalised(image, clean=False)
    is_new = ~np.isin(find_face_tiles(mesh, image.resolution), kept_tiles)
    actual, expected = (get_tile_points(each, kept_tiles) for each in (image, source.image))
    scale = float(np.linalg.norm(expected.std(axis=0)) / np.linalg.norm(actual.std(axis=0)))
    offset = expected.mean(axis=0) - scale * actual.mean(axis=0)
    return _transform_mesh(mesh.take(is_new), source, Similarity(scale, offset))


def add_kept_parts(source: EditSource, new_parts: Mesh, is_kept: np.ndarray) -> Mesh:
    """Join the source's faces under the (F,) mask `is_kept` to `new_parts`."""
    kept = source.mesh.take(is_kept)
    if _shares_atlas(source, new_parts):
        kept = _replace_textures(kept, new_parts)
    return _join_meshes(kept, new_parts)


def get_tile_points(image: GeometryImage, indices: np.ndarray) -> np.ndarray:
    """(N, 3) the positions in the tiles with these `indices`."""
    grid_size = image.resolution // TILE_TEXELS
    line = np.arange(image.resolution) // TILE_TEXELS
    is_selected = np.isin(line[:, None] * grid_size + line, indices)
    return image.positions[is_selected & image.mask].astype(np.float64)


def _shares_atlas(source: EditSource, generated: Mesh) -> bool:
    """Whether the kept tiles of `generated` have exactly the source's texels."""
    mesh = source.mesh
    return (
        mesh is source.atlas_mesh
        and mesh.texture_size == generated.texture_size
        and mesh.colours_linear is None
        and mesh.albedo_srgb[..., 3].min() == 255
    )


def _replace_textures(mesh: Mesh, textured: Mesh) -> Mesh:
    return replace(
        textured, vertices=mesh.vertices, faces=mesh.faces, uv=mesh.uv, grouping=mesh.parts
    )


def _decode_normalised(image: GeometryImage, clean: bool) -> Mesh:
    return gim_core.decode(replace(image, centre=(0.0, 0.0, 0.0), scale=1.0), clean=clean)


def _transform_mesh(mesh: Mesh, source: EditSource, placement: Similarity) -> Mesh:
    vertices = source.transform.transform_points(placement.transform_points(mesh.vertices))
    return replace(mesh, vertices=vertices, grouping=mesh.parts)


def _find_base_centre(points: np.ndarray) -> np.ndarray:
    low, high = points.min(axis=0), points.max(axis=0)
    return np.where([False, True, False], low, (low + high) / 2)


def _join_meshes(kept: Mesh, new: Mesh) -> Mesh:
    joined = combine_meshes({"kept": kept, "new": new})[0]
    names = (*kept.parts.names, *_rename_duplicates(new.parts.names, kept.parts.names))
    return replace(joined, grouping=Parts(names, joined.parts.of_face), metadata={})


def _rename_duplicates(names: Sequence[str], reserved: Sequence[str]) -> list[str]:
    """Give each of `names` that is `reserved` the first free number, as in "leg-5"."""
    used, renamed = {*names, *reserved}, []
    for name in names:
        if name in reserved:
            role = re.sub(r"-\d+$", "", name)
            name = next(f"{role}-{n}" for n in count(1) if f"{role}-{n}" not in used)
            used.add(name)
        renamed.append(name)
    return renamed
