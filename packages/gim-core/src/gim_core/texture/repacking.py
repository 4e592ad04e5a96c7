"""Concatenate meshes, and pack the texture regions that they sample into one atlas."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from gim_core.arrays.grouping import compute_group_starts
from gim_core.errors import GimError
from gim_core.geometry.chart_adjacency import as_int32, label_charts
from gim_core.geometry.material_maps import (
    DEFAULT_TEXELS,
    MaterialMaps,
    build_material_maps,
    is_constant,
)
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.texture.limits import MAX_RESOLUTION
from gim_core.texture.map_levels import compute_scaled_srgb_levels
from gim_core.texture.rectangles import cluster_rectangles, pack_rectangles
from gim_core.texture.texel_usage import BILINEAR_MARGIN_TEXELS, normalise_tiling, wrap_indices

GUTTER_TEXELS = 4
# The region of a material without a texture, in which its UVs keep their relative layout.
SOLID_TEXELS = 8
# Pixel art stays sharp in a bilinear atlas if it is magnified first.
MAX_MAGNIFICATION, MAX_MAGNIFIED_TEXELS = 8, 1024
# Block-compressed texture formats need a multiple of this.
SIZE_MULTIPLE = 4


@dataclass(frozen=True, kw_only=True)
class Regions:
    """The rectangles that a mesh samples in its texture, resized to `texture_size`.

    Attributes:
        texels: (V, 2) each vertex's x and y.
        label: (V,) each vertex's rectangle.
        low, size: (R, 2) in whole texels. A repeating texture's can extend beyond it.
    """

    texture_size: tuple[int, int]
    texels: np.ndarray
    label: np.ndarray
    low: np.ndarray
    size: np.ndarray


def merge_meshes[M: TexturedMesh](
    meshes: Sequence[M], *, split_regions: bool = False, force_atlas: bool = False
) -> tuple[M, list[str]]:
    """Return the faces of `meshes` in order, without parts or metadata, and what was lost.

    Args:
        split_regions: Whether to pack separate clusters of charts individually, which reclaims
            the free space of an earlier atlas. Otherwise a texture's UVs keep their layout.
        force_atlas: Whether to repack even a texture that all of `meshes` share.
    """
    groups: dict[tuple, list[int]] = {}
    for index, mesh in enumerate(meshes):
        groups.setdefault(_build_texture_key(mesh), []).append(index)
    if len(groups) == 1 and not force_atlas:
        return _concatenate_meshes(meshes), []

    sources = [
        _match_albedo_to_maps(normalise_tiling(_concatenate_meshes([meshes[i] for i in group])))
        for group in groups.values()
    ]
    textured = [source for source in sources if source.texture_size != (1, 1)]
    nearest = bool(textured) and all(source.nearest for source in textured)
    regions, offsets, gutter = _plan_atlas(sources, nearest, split_regions)
    atlas = _Atlas(sources, regions, offsets, gutter)
    albedo, uvs = atlas.render([source.albedo_srgb for source in sources]), atlas.compute_uvs()

    merged = _concatenate_meshes([replace(s, uv=uv) for s, uv in zip(sources, uvs, strict=True)])
    order = np.concatenate(list(groups.values()))
    face_mesh = order.repeat([len(meshes[index].faces) for index in order])
    faces = merged.faces.take(np.argsort(face_mesh, kind="stable"), axis=0)
    reduced_count = sum(
        region.texture_size < source.texture_size
        for source, region in zip(sources, regions, strict=True)
    )
    losses = [
        f"the full resolution of {reduced_count:,} of {len(textured):,} textures "
        f"(the atlas is limited to {MAX_RESOLUTION} texels a side)"
    ] * (reduced_count > 0)
    return type(merged)(
        vertices=merged.vertices,
        faces=faces,
        uv=merged.uv,
        albedo_srgb=albedo,
        colours_linear=merged.colours_linear,
        nearest=nearest,
        maps=_merge_maps([source.maps for source in sources], atlas),
    ), losses


def resize_texture(image: np.ndarray, size: tuple[int, int], nearest: bool = True) -> np.ndarray:
    """Resize an (H, W, K) image to a width and a height. `nearest` applies to magnification."""
    resampling = Image.Resampling.NEAREST if nearest else Image.Resampling.BILINEAR
    if size <= (image.shape[1], image.shape[0]):
        resampling = Image.Resampling.BOX
    return np.asarray(Image.fromarray(image).resize(size, resampling))


def _build_texture_key(mesh: TexturedMesh) -> tuple:
    images = {"albedo_srgb": mesh.albedo_srgb, **mesh.maps.images}
    digests = (
        (name, image.shape, hashlib.sha256(np.ascontiguousarray(image).data).digest())
        for name, image in images.items()
    )
    return *digests, mesh.wrap, mesh.nearest, mesh.maps.emission_strength


def _match_albedo_to_maps[M: TexturedMesh](mesh: M) -> M:
    """The albedo's size decides a source's area in the atlas, so it must be the largest."""
    if (size := mesh.largest_texture_size) == mesh.texture_size:
        return mesh
    return replace(mesh, albedo_srgb=resize_texture(mesh.albedo_srgb, size, mesh.nearest))


def _merge_maps(sources: Sequence[MaterialMaps], atlas: _Atlas) -> MaterialMaps:
    strength, merged = max(maps.emission_strength for maps in sources), {}
    for name in DEFAULT_TEXELS:
        images = [maps.get_image(name) for maps in sources]
        if name == "emission_srgb" and strength > 1:
            factors = np.array([maps.emission_strength / strength for maps in sources])
            images = list(map(np.take, compute_scaled_srgb_levels(factors), images, strict=True))
        is_shared = all(is_constant(image) and (image == images[0]).all() for image in images)
        merged[name] = images[0] if is_shared else atlas.render(images, DEFAULT_TEXELS[name])
    return build_material_maps(merged, strength)


def _concatenate_meshes[M: TexturedMesh](meshes: Sequence[M]) -> M:
    """The result has the first mesh's texture."""
    starts = compute_group_starts(np.array([len(mesh.vertices) for mesh in meshes]))
    colours = None
    if any(mesh.colours_linear is not None for mesh in meshes):
        colours = np.ones((starts[-1], 4), np.float32)
        for mesh, start in zip(meshes, starts, strict=False):
            if mesh.colours_linear is not None:
                colours[start : start + len(mesh.vertices)] = mesh.colours_linear
    return replace(
        meshes[0],
        vertices=np.concatenate([mesh.vertices for mesh in meshes]),
        faces=as_int32(np.concatenate([mesh.faces + starts[i] for i, mesh in enumerate(meshes)])),
        uv=np.concatenate([mesh.uv for mesh in meshes]),
        colours_linear=colours,
        grouping=None,
        metadata={},
    )


def _plan_atlas(
    sources: Sequence[TexturedMesh], nearest: bool, split_regions: bool
) -> tuple[list[Regions], np.ndarray, int]:
    """Return each source's regions, all their offsets, and the gutter's width.

    If the regions do not fit, the gutters are omitted, and then the largest textures are halved.
    """
    regions = [
        _find_regions(source, _choose_texture_size(source, nearest), split_regions)
        for source in sources
    ]
    while True:
        sizes = np.concatenate([region.size for region in regions])
        for gutter in (GUTTER_TEXELS, 0):
            if (offsets := pack_rectangles(sizes + 2 * gutter, MAX_RESOLUTION)) is not None:
                return regions, offsets, gutter
        # A long, narrow region can be too large while its area is small.
        areas = np.array(
            [(r.size.max(axis=1) ** 2).sum() * (r.texture_size != (1, 1)) for r in regions]
        )
        if not areas.any():
            raise GimError(f"{len(sources):,} materials do not fit in one atlas; combine fewer")
        for index in np.flatnonzero(areas > areas.max() / 2).tolist():
            width, height = (max(size // 2, 1) for size in regions[index].texture_size)
            regions[index] = _find_regions(sources[index], (width, height), split_regions)


def _choose_texture_size(mesh: TexturedMesh, is_atlas_nearest: bool) -> tuple[int, int]:
    width, height = mesh.texture_size
    if is_atlas_nearest or not mesh.nearest or (width, height) == (1, 1):
        return width, height
    extent = (np.maximum(np.ptp(mesh.uv, axis=0), 1) * mesh.texture_size).max()
    factor = int(np.clip(MAX_MAGNIFIED_TEXELS // extent, 1, MAX_MAGNIFICATION))
    return width * factor, height * factor


def _find_regions(
    mesh: TexturedMesh, texture_size: tuple[int, int], split_regions: bool
) -> Regions:
    texels = mesh.uv.astype(np.float64) * texture_size
    if texture_size == (1, 1):
        texels -= texels.min(axis=0)
        texels = 0.5 + texels * ((SOLID_TEXELS - 1) / max(texels.max(), 1))
    label = np.zeros(len(texels), np.int64)
    if split_regions:
        chart = label_charts(len(texels), mesh.faces)
        label = cluster_rectangles(*_compute_bounds(texels, chart), 2 * GUTTER_TEXELS)[chart]
    low, high = _compute_bounds(texels, label)
    return Regions(texture_size=texture_size, texels=texels, label=label, low=low, size=high - low)


def _compute_bounds(texels: np.ndarray, label: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(L, 2) the start and stop of the texels that bilinear lookups read, for each label."""
    low, high = np.full((2, label.max() + 1), np.inf), np.full((2, label.max() + 1), -np.inf)
    for axis in range(2):
        np.minimum.at(low[axis], label, texels[:, axis])
        np.maximum.at(high[axis], label, texels[:, axis])
    return np.floor(low.T - BILINEAR_MARGIN_TEXELS), np.floor(high.T + BILINEAR_MARGIN_TEXELS) + 1


class _Atlas:
    """Where each source's regions are, in a square texture."""

    def __init__(
        self,
        sources: Sequence[TexturedMesh],
        regions: Sequence[Regions],
        offsets: np.ndarray,
        gutter: int,
    ) -> None:
        extent = (offsets + np.concatenate([region.size for region in regions]) + 2 * gutter).max()
        starts = compute_group_starts(np.array([len(region.size) for region in regions]))
        self._resolution, self._gutter = int(extent + -extent % SIZE_MULTIPLE), gutter
        self._entries = list(zip(sources, regions, np.split(offsets, starts[1:-1]), strict=True))

    def compute_uvs(self) -> list[np.ndarray]:
        uvs = []
        for _, region, offsets in self._entries:
            shift = (offsets + self._gutter - region.low).take(region.label, axis=0)
            uvs.append(((region.texels + shift) / self._resolution).astype(np.float32))
        return uvs

    def render(
        self, images: Sequence[np.ndarray], background: tuple[int, ...] = (255, 255, 255, 255)
    ) -> np.ndarray:
        """Copy the regions of one image for each source into an (A, A, K) atlas."""
        shape, gutter = (self._resolution, self._resolution, len(background)), self._gutter
        atlas = np.full(shape, background, np.uint8)
        for image, (source, region, offsets) in zip(images, self._entries, strict=True):
            texture = resize_texture(image, region.texture_size, source.nearest)
            for (x, y), low, size in zip(offsets, region.low, region.size, strict=True):
                columns, rows = (
                    wrap_indices(
                        np.arange(-gutter, int(length) + gutter) + int(start), period, wrap
                    )
                    for start, length, period, wrap in zip(
                        low, size, region.texture_size, source.wrap, strict=True
                    )
                )
                atlas[y : y + len(rows), x : x + len(columns)] = texture[rows].take(columns, axis=1)
        return atlas
