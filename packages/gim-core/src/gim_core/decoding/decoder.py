"""Geometry image to mesh."""

from typing import NamedTuple, Unpack

import numpy as np

from gim_core.arrays.dilation import dilate_image, find_boundary_texels
from gim_core.arrays.grouping import label_rows
from gim_core.decoding.coarsening import CoarseMesh, triangulate_coarsely
from gim_core.decoding.duplicates import remove_duplicate_parts
from gim_core.decoding.hole_closing import close_narrow_holes
from gim_core.decoding.seam_candidates import TexelGrid
from gim_core.decoding.slivers import collapse_slivers
from gim_core.decoding.small_components import remove_small_components
from gim_core.decoding.smoothing import smooth_points
from gim_core.decoding.stitching import (
    CLEAN_CRACK_TEXELS,
    MAX_CRACK_TEXELS,
    remove_long_triangles,
    stitch_charts,
)
from gim_core.editing.postprocessing import PostprocessOptions, check_options, finish
from gim_core.errors import GimError
from gim_core.geometry.chart_adjacency import label_charts
from gim_core.geometry.parts import Parts, find_parts, find_seam_connected_parts
from gim_core.geometry.topology import (
    compact_vertices,
    compute_area_vectors,
    compute_face_areas,
    label_points,
    sort_corners,
)
from gim_core.image.geometry_image import GeometryImage
from gim_core.image.tiles import TILE_TEXELS, Tile, build_unique_names
from gim_core.image.triangulation import remove_folds, triangulate_texels
from gim_core.memory import check_memory
from gim_core.mesh import Mesh
from gim_core.texture.normal_maps import bake_normal_map

# Measured peaks for each valid texel, rounded up; docs/geometry-images.md has the table.
PLAIN_BYTES, DECIMATING_BYTES, STITCHING_BYTES = 160, 580, 650
CLEANING_BYTES, CLEANING_INEXACT_BYTES = 820, 1200
NORMAL_MAP_BYTES = 380
# The holes of a coarse mesh are bounded by longer edges, so they measure wider.
COARSE_HOLE_SCALE = 2.0


class _Geometry(NamedTuple):
    """(F, 3) faces, (V, 3) normalised points, and each point's (V, 2) row and column."""

    faces: np.ndarray
    points: np.ndarray
    texels: np.ndarray
    parts: Parts | None = None


def decode(
    image: GeometryImage,
    *,
    stitch: bool = True,
    clean: bool = False,
    **options: Unpack[PostprocessOptions],
) -> Mesh:
    """Triangulate a geometry image (paper 3.3.3), in its source's units and position.

    Args:
        stitch: Whether to close the cracks of an image without `exact_seams`.
        clean: Whether to remove duplicate parts and small components (paper 4.5). An image
            without `exact_seams` also has its noise smoothed and its slivers collapsed.
            A tiled image needs neither, as its parts are closed and distinct already.
        options: As for `finish`.
    """
    check_options(**options)
    clean = clean and image.tiles is None
    _check_memory(image, stitch, clean, options.get("faces") is not None)

    positions = np.ascontiguousarray(image.get_cartesian_positions())
    coarse = None
    may_be_mirrored = image.normals is not None and not image.exact_seams
    can_coarsen = clean and stitch and not image.exact_seams and not may_be_mirrored
    if can_coarsen and (budget := options.get("faces")):
        coarse = triangulate_coarsely(positions, image.mask, budget)
    if coarse:
        geometry = _decode_coarse_mesh(coarse)
    else:
        geometry = _triangulate_image(positions, image.mask)
        if may_be_mirrored:
            geometry = _orient_charts(geometry, image.compute_normals()[image.mask])
        if image.exact_seams:
            geometry = _decode_exact_seams(geometry, image.mask, clean)
        else:
            geometry = _decode_generated_image(geometry, positions, image.mask, stitch, clean)
    if image.tiles is not None:
        geometry = _name_tiles(geometry, image.resolution, image.tiles)
    mesh = _build_textured_mesh(geometry, image)
    if clean and not image.exact_seams and not coarse:
        mesh = collapse_slivers(mesh)  # Its costs depend on the UVs.
    if image.normals is not None:
        mesh = bake_normal_map(mesh, _fill_gutters(image.normals, image.mask))

    if options.get("parts") == "stitched":
        del options["parts"]  # The mesh already has this grouping.
    return finish(mesh, **options)


def _triangulate_image(positions: np.ndarray, mask: np.ndarray) -> _Geometry:
    texel_indices, faces = triangulate_texels(positions, mask)
    if not len(faces):
        raise GimError("the geometry image holds no surface: its mask makes no triangle")
    points = positions.reshape(-1, 3).take(texel_indices, axis=0).astype(np.float64)
    texels = np.stack(np.divmod(texel_indices.astype(np.int32), len(mask)), axis=1)
    return _Geometry(faces, points, texels.astype(np.float32))


def _orient_charts(geometry: _Geometry, normals: np.ndarray) -> _Geometry:
    """Reverse each chart that faces away from its (V, 3) `normals`, as omages' mirrored ones do."""
    faces, points, _, _ = geometry
    chart_index = label_charts(len(points), faces).take(faces[:, 0])
    agreement = np.einsum("fi,fi->f", compute_area_vectors(points, faces), normals[faces[:, 0]])
    is_mirrored = np.bincount(chart_index, agreement) < 0
    return geometry._replace(faces=np.where(is_mirrored[chart_index, None], faces[:, ::-1], faces))


def _decode_exact_seams(geometry: _Geometry, mask: np.ndarray, clean: bool) -> _Geometry:
    """Adjacent charts have equal boundary points, so nothing needs stitching."""
    faces, points, texels, _ = geometry
    row, column = texels.astype(np.int32).T
    faces = remove_folds(points, faces, find_boundary_texels(mask).take(row * len(mask) + column))
    if clean:
        part_index = find_parts(points, faces, "stitched").of_face
        faces = remove_duplicate_parts(points, faces, part_index)
        faces = remove_small_components(points, faces)
    faces, points, texels = compact_vertices(faces, points, texels)
    return _Geometry(faces, points, texels)


def _decode_generated_image(
    geometry: _Geometry, positions: np.ndarray, mask: np.ndarray, stitch: bool, clean: bool
) -> _Geometry:
    """The positions are noisy, and the boundaries of adjacent charts do not coincide."""
    faces, points, texels, _ = geometry
    if stitch:
        faces = remove_long_triangles(points, faces)
    if clean:  # Before stitching, which would join a chart to its duplicate.
        chart_index = label_charts(len(points), faces)[faces[:, 0]]
        faces = remove_duplicate_parts(points, faces, chart_index)
    if stitch:
        grid = TexelGrid(positions, mask, np.sqrt(2 * compute_face_areas(points, faces).mean()))
        max_crack_texels = CLEAN_CRACK_TEXELS if clean else MAX_CRACK_TEXELS
        points, faces, texels = stitch_charts(points, faces, texels, grid, max_crack_texels)
        if clean:
            points, faces = close_narrow_holes(points, faces, grid.spacing)
    if clean:
        points = smooth_points(points, faces)
        faces = remove_small_components(points, faces)
    faces, points, texels = compact_vertices(faces, points, texels)
    return _Geometry(
        faces, points, texels, find_seam_connected_parts(points, faces) if stitch else None
    )


def _decode_coarse_mesh(coarse: CoarseMesh) -> _Geometry:
    """Stitch and clean. The decimation that follows removes the noise and the slivers."""
    faces, points, texels, grid = coarse
    faces = remove_duplicate_parts(points, faces, label_charts(len(points), faces)[faces[:, 0]])
    points, faces, texels = stitch_charts(points, faces, texels, grid, CLEAN_CRACK_TEXELS)
    points, faces = close_narrow_holes(points, faces, COARSE_HOLE_SCALE * grid.spacing)
    # Both sides of a sheet may now have the same corners. One side is enough.
    faces = faces.take(label_rows(sort_corners(label_points(points)[0].take(faces)))[1], axis=0)
    faces = remove_small_components(points, faces, grid.spacing)
    faces, points, texels = compact_vertices(faces, points, texels)
    return _Geometry(faces, points, texels, find_seam_connected_parts(points, faces))


def _name_tiles(geometry: _Geometry, resolution: int, tiles: tuple[Tile, ...]) -> _Geometry:
    """Each tile becomes one named part."""
    row, column = (geometry.texels[geometry.faces[:, 0]].astype(np.int64) // TILE_TEXELS).T
    tile_index = row * (resolution // TILE_TEXELS) + column
    part_index = np.searchsorted([tile.index for tile in tiles], tile_index)
    parts = Parts(build_unique_names(tiles), part_index).take(np.ones(len(part_index), bool))
    return geometry._replace(parts=parts)


def _build_textured_mesh(geometry: _Geometry, image: GeometryImage) -> Mesh:
    """Add UVs and the dilated textures, and restore the source's units and position."""
    uv = ((geometry.texels[:, ::-1] + 0.5) / image.resolution).astype(np.float32)
    vertices = geometry.points * image.scale + image.centre
    albedo = _fill_gutters(image.albedo_srgb, image.mask)
    maps = image.get_material_maps().transform_images(lambda x: _fill_gutters(x, image.mask))
    return Mesh(vertices, geometry.faces, uv, albedo, geometry.parts, maps=maps)


def _fill_gutters(texture: np.ndarray, mask: np.ndarray) -> np.ndarray:
    nearest = np.arange(len(texture)) * len(mask) // len(texture)
    return dilate_image(texture, mask.take(nearest, 0).take(nearest, 1))


def _check_memory(image: GeometryImage, stitch: bool, clean: bool, decimate: bool) -> None:
    bytes_per_texel = max(
        PLAIN_BYTES,
        NORMAL_MAP_BYTES * (image.normals is not None),
        DECIMATING_BYTES * decimate,
        STITCHING_BYTES * (stitch and not image.exact_seams),
        (CLEANING_BYTES if image.exact_seams else CLEANING_INEXACT_BYTES) * clean,
    )
    check_memory(
        int(np.count_nonzero(image.mask)) * bytes_per_texel,
        f"decoding at resolution {image.resolution}",
        "encode at a lower resolution, with albedo_resolution for a fine texture",
    )
