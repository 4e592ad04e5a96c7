"""Turn a mesh into what editing starts from: by its stored latents, or else by encoding it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from torch import Tensor

from gim_core import GeometryImage, GimError, Mesh
from gim_core.arrays import dilate_image
from gim_core.editing import LATENTS_KEY
from gim_core.files import PathLike
from gim_core.geometry import Parts
from gim_core.image import TILE_TEXELS, build_unique_names
from gim_core.mesh_loading import read_mesh
from gim_core.texture import convert_linear_to_srgb
from gimdiff.generation.editing.encoding import encode_mesh
from gimdiff.generation.editing.record import unpack_latents
from gimdiff.generation.editing.similarity import Similarity, fit_similarity

if TYPE_CHECKING:
    from gimdiff.generation.pipeline import GimDiffusionPipeline

# A mesh matches its latents if its vertices are within this fraction of its size from decoded
# points. Quantisation can turn a part by 1.5°, which moves its ends by 0.013.
MAX_VERTEX_DISTANCE = 0.025
# The fraction of the vertices that decimation, stitching and smoothing leave near their texels.
INLIER_FRACTION = 0.85


@dataclass(frozen=True, eq=False)
class EditSource:
    """A mesh in the terms of one model. It serves any number of edits.

    Attributes:
        mesh: The source, with the parts that `keep` selects from.
        atlas_mesh: The same triangles, with UVs in the model's atlas. It is `mesh` itself unless
            that has another atlas.
        image, latents: The model's representation, with the source's colours.
        transform: From the Cartesian positions of `image` to the coordinates of `mesh`.
        was_encoded: Whether `mesh` had no matching latents, so that `image` approximates it.
        losses: Noun phrases for the content of the source's file that a `Mesh` cannot hold.
    """

    mesh: Mesh
    atlas_mesh: Mesh
    image: GeometryImage
    latents: Tensor
    transform: Similarity
    was_encoded: bool
    losses: tuple[str, ...] = ()

    def find_face_tiles(self) -> np.ndarray:
        """(F,) the index of each face's tile."""
        return find_face_tiles(self.atlas_mesh, self.image.resolution)


def prepare_source(pipeline: GimDiffusionPipeline, source: PathLike | Mesh) -> EditSource:
    mesh, losses = (source, []) if isinstance(source, Mesh) else read_mesh(source)
    prepared = _restore_source(pipeline, mesh)
    if prepared is None:
        try:
            atlas_mesh, image, latents, transform = encode_mesh(pipeline, mesh)
        except GimError as error:
            # The encoder's remedy is a higher resolution, but a model has only one.
            raise GimError(
                f"this model cannot represent the mesh: {error.reason.partition('; ')[0]}",
                source=None if isinstance(source, Mesh) else source,
            ) from error
        if not image.tiles:
            mesh = atlas_mesh = replace(atlas_mesh, metadata=mesh.metadata)
        prepared = EditSource(mesh, atlas_mesh, image, latents, transform, was_encoded=True)
    return replace(prepared, losses=tuple(losses))


def find_face_tiles(mesh: Mesh, resolution: int) -> np.ndarray:
    """(F,) the index of the tile that each face's UVs lie in."""
    row, column = _find_texels(mesh.uv[mesh.faces[:, 0]], resolution) // TILE_TEXELS
    return row * (resolution // TILE_TEXELS) + column


def _restore_source(pipeline: GimDiffusionPipeline, mesh: Mesh) -> EditSource | None:
    """None unless `mesh` is what its latents decode to, up to a similarity and removed faces."""
    config, vae = pipeline.model.config, pipeline.vae
    shape = config.channels, config.size, config.size
    if (latents := unpack_latents(mesh.metadata.get(LATENTS_KEY), shape)) is None:
        return None
    try:
        (image,) = pipeline.to_images(None, latents[None].to(vae.device))
    except GimError:
        return None
    texels = _find_texels(mesh.uv, image.resolution)
    if not image.mask.any() or (vae.is_tiled and not image.mask[*texels].all()):
        return None
    if (transform := _fit_transform(image, texels, mesh.vertices)) is None:
        return None

    if mesh.texture_size == (1, 1) and mesh.colours_linear is not None:
        mesh = _restore_texture(mesh, texels, image.resolution, vae.cell_texels)
    if image.tiles and (mesh.grouping is None or len(mesh.parts.names) == 1):
        indices = [tile.index for tile in image.tiles]
        part_index = np.searchsorted(indices, find_face_tiles(mesh, image.resolution))
        parts = Parts(build_unique_names(image.tiles), part_index)
        mesh = replace(mesh, grouping=parts.take(np.ones(len(part_index), bool)))
    albedo = Image.fromarray(mesh.albedo_srgb).resize(image.mask.shape, Image.Resampling.BOX)
    image = replace(image, albedo_srgb=np.array(albedo))
    return EditSource(mesh, mesh, image, latents, transform, was_encoded=False)


def _fit_transform(
    image: GeometryImage, texels: np.ndarray, vertices: np.ndarray
) -> Similarity | None:
    """From the positions at (2, V) `texels` to `vertices`, or None if the shapes differ."""
    from scipy.spatial import KDTree  # Slow to import, and sampling does not need it.

    positions = image.get_cartesian_positions()
    points = dilate_image(positions, image.mask)[*texels]
    transform = fit_similarity(points, vertices)
    # Decimation moves some vertices on seams to other texels' positions without changing their UVs.
    errors = np.linalg.norm(transform.transform_points(points) - vertices, axis=1)
    is_inlier = errors <= np.quantile(errors, INLIER_FRACTION)
    transform = fit_similarity(points[is_inlier], vertices[is_inlier])
    distances = KDTree(transform.transform_points(positions[image.mask])).query(vertices)[0]
    distance = distances.max() if image.tiles else np.quantile(distances, INLIER_FRACTION)
    return transform if distance < MAX_VERTEX_DISTANCE * 2 * transform.scale else None


def _restore_texture(mesh: Mesh, texels: np.ndarray, resolution: int, cell_texels: int) -> Mesh:
    """A PLY file holds only the texels at its vertices, as vertex colours."""
    assert mesh.colours_linear is not None
    texture = np.full((resolution, resolution, 4), 255, np.uint8)
    is_known = np.zeros((resolution, resolution), bool)
    texture[*texels, :3] = np.rint(255 * convert_linear_to_srgb(mesh.colours_linear[:, :3]))
    is_known[*texels] = True
    texture = dilate_image(texture, is_known, cell_texels)
    texture = dilate_image(texture, dilate_image(is_known, is_known, cell_texels))
    return replace(mesh, albedo_srgb=texture, colours_linear=None)


def _find_texels(uv: np.ndarray, resolution: int) -> np.ndarray:
    """(2, N) the row and column of each of (N, 2) UVs."""
    return (uv.T[::-1].clip(0, 1) * resolution).astype(np.int64).clip(max=resolution - 1)
