"""Encode a mesh that has no latents of its own, and check that the result resembles it."""

from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from torch import Tensor

import gim_core
from gim_core import CELL_TEXELS, GeometryImage, GimError, Mesh
from gim_core.arrays import label_rows
from gim_core.image import RING_POINTS, ROW_COUNT, TILE_TEXELS
from gim_core.metrics import compute_distances, sample_faces
from gimdiff.generation.editing.similarity import Similarity

if TYPE_CHECKING:
    from gimdiff.generation.pipeline import GimDiffusionPipeline

# Area further from the VAE's reconstruction than this fraction of the mesh's size is lost.
LOST_DISTANCE, MAX_LOST_FRACTION = 0.02, 0.3
SAMPLE_COUNT = 2000
# A size outside this range, in metres, is taken to be in other units.
MIN_METRES, MAX_METRES = 0.02, 40.0
# Points on each side of a chart's quads, among which a face finds its nearest.
SUBDIVISION_COUNT = 4


class EncodedMesh(NamedTuple):
    """The fields of `EditSource` that have these names."""

    atlas_mesh: Mesh
    image: GeometryImage
    latents: Tensor
    transform: Similarity


def encode_mesh(pipeline: GimDiffusionPipeline, mesh: Mesh) -> EncodedMesh:
    """In tiles, `atlas_mesh` has the triangles of `mesh`. On a cell grid, it is resampled."""
    vae = pipeline.vae
    resolution = pipeline.model.config.size * vae.cell_texels
    if vae.is_tiled:
        image = _fit_tiles(mesh, resolution)
    else:
        image = gim_core.encode(
            mesh,
            resolution,
            coordinates=vae.config.coordinates,
            cell_texels=CELL_TEXELS,
            max_lost_share=MAX_LOST_FRACTION,
        )
    transform = Similarity(image.scale, np.array(image.centre))
    is_plausible = MIN_METRES <= 2 * image.scale <= MAX_METRES
    latents = vae.encode(image if is_plausible else replace(image, scale=0.5))
    (reconstruction,) = pipeline.to_images(None, latents[None])
    _check_reconstruction(mesh, replace(reconstruction, centre=image.centre, scale=image.scale))
    atlas_mesh = _project_uvs(mesh, image) if vae.is_tiled else gim_core.decode(image)
    return EncodedMesh(atlas_mesh, image, latents.cpu(), transform)


def _fit_tiles(mesh: Mesh, resolution: int) -> GeometryImage:
    if find_spec("gimdiff_train") is None:
        raise GimError("fitting it to tiles needs the gimdiff-train package")
    from gimdiff_train import fit_tiles

    return fit_tiles(mesh.to_surface(), resolution)


def _check_reconstruction(mesh: Mesh, reconstruction: GeometryImage) -> None:
    decoded = gim_core.decode(reconstruction, stitch=False)
    points = sample_faces(mesh.vertices, mesh.faces, np.random.default_rng(0), SAMPLE_COUNT)
    distances = compute_distances(points, decoded.vertices[decoded.faces])
    lost_fraction = (distances > LOST_DISTANCE * np.ptp(mesh.bounds, axis=0).max()).mean()
    if lost_fraction > MAX_LOST_FRACTION:
        raise GimError(
            f"encoding moves {lost_fraction:.0%} of its area by more than {LOST_DISTANCE:.0%} of "
            f"its size, and at most {MAX_LOST_FRACTION:.0%} may move"
        )


def _project_uvs(mesh: Mesh, image: GeometryImage) -> Mesh:
    """Put each face in the tile nearest its centroid, and each corner at its nearest point."""
    from scipy.spatial import KDTree  # Slow to import, and sampling does not need it.

    points, chart_texels, origins = _subdivide_charts(image)
    corners = mesh.vertices[mesh.faces]
    nearest = KDTree(points.reshape(-1, 3)).query(corners.mean(axis=1))[1]
    face_chart, centroid_point = np.divmod(nearest, len(chart_texels))
    corner_point = np.empty(mesh.faces.shape, np.int64)
    for index in np.unique(face_chart):
        is_in_chart = face_chart == index
        corner_point[is_in_chart] = KDTree(points[index]).query(corners[is_in_chart])[1]
    texels = chart_texels[corner_point]
    # A corner beyond the ring's seam stops at it, or its face would span the whole tile.
    centroid_column = chart_texels[centroid_point, None, 1]
    wrap_count = np.rint((centroid_column - texels[..., 1]) / RING_POINTS)
    texels[..., 1] = (texels[..., 1] + RING_POINTS * wrap_count).clip(0, RING_POINTS)
    texels = (texels + origins[face_chart, None]).reshape(-1, 2)

    keys = np.c_[mesh.faces.ravel(), np.rint(texels * SUBDIVISION_COUNT).astype(np.int64)]
    vertex, first = label_rows(keys)
    split = mesh.take_vertices(mesh.faces.ravel()[first], vertex.reshape(-1, 3))
    uv = ((texels[first, ::-1] + 0.5) / image.resolution).astype(np.float32)
    return Mesh(split.vertices, split.faces, uv, image.albedo_srgb, mesh.parts)


def _subdivide_charts(image: GeometryImage) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(T, N, 3) points on each chart, their (N, 2) texels in a tile, and (T, 2) tile origins."""
    grid_size = image.resolution // TILE_TEXELS
    indices = [tile.index for tile in image.tiles or ()]
    origins = TILE_TEXELS * np.stack(np.divmod(indices, grid_size), axis=1)
    charts = np.stack(
        [image.positions[y : y + ROW_COUNT, x : x + RING_POINTS + 1] for y, x in origins]
    )
    rows, columns = (
        np.linspace(0, count - 1, SUBDIVISION_COUNT * (count - 1) + 1)
        for count in charts.shape[1:3]
    )
    row_weights, column_weights = (
        (1 - np.abs(steps[:, None] - np.arange(count))).clip(0)
        for steps, count in zip((rows, columns), charts.shape[1:3], strict=True)
    )
    points = np.einsum("ar,bc,trck->tabk", row_weights, column_weights, charts, optimize=True)
    texels = np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=2).reshape(-1, 2)
    return points.reshape(len(charts), -1, 3) * image.scale + image.centre, texels, origins
