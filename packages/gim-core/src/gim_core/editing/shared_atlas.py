"""Put the textures of several assets into one atlas, for separate files or for one scene."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from gim_core.editing.asset import Asset
from gim_core.editing.atlas_allocation import GRID_CELLS, MARGIN_CELLS, Slot, TextureDemand
from gim_core.editing.concatenation import LATENTS_KEY
from gim_core.geometry.material_maps import DEFAULT_TEXELS, MaterialMaps, is_constant
from gim_core.geometry.topology import compute_face_areas, compute_signed_areas
from gim_core.mesh import Mesh
from gim_core.texture.map_levels import compute_scaled_srgb_levels
from gim_core.texture.repacking import GUTTER_TEXELS, merge_meshes, resize_texture
from gim_core.texture.texel_usage import find_face_labels
from gim_core.write.common import encode_png
from gim_core.write.glb_scene import SceneObject, encode_scene, list_scene_images

IMAGE_FILE, IMAGE_KEYS = "{name}_{key}.png", ("albedo", "orm", "emission", "normal")
# Faces that cover a smaller fraction of their compacted texture only pick colours from it.
MIN_COVERAGE = 0.1
MAX_SOLID_TEXELS = 96
# The distance between the props of a scene, as a fraction of their median size.
SPACING_FRACTION = 0.5


def list_atlas_files(name: str) -> list[str]:
    """The name of every image that an atlas may have."""
    return [IMAGE_FILE.format(name=name, key=key) for key in IMAGE_KEYS]


def compact_textures(asset: Asset) -> Asset:
    """Crop the textures to the regions that the levels sample, with UVs in [0, 1]."""
    maps = asset.bake_normals().maps
    levels = [replace(level, maps=maps) for level in asset.levels]
    merged = merge_meshes(levels, split_regions=True, force_atlas=True)[0]
    size = np.array(merged.texture_size)
    width, height = np.minimum(np.ceil(merged.uv.max(axis=0) * size) + GUTTER_TEXELS, size)

    def crop(image: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(image[: int(height), : int(width)])

    merged = replace(
        merged,
        uv=(merged.uv * size / (width, height)).astype(np.float32),
        albedo_srgb=crop(merged.albedo_srgb),
        maps=merged.maps.transform_images(crop),
    )
    face_level = np.arange(len(levels)).repeat([len(level.faces) for level in levels])
    metadata = {key: value for key, value in asset.mesh.metadata.items() if key != LATENTS_KEY}
    compacted = (
        replace(merged.take(face_level == index), grouping=level.parts, metadata=metadata)
        for index, level in enumerate(levels)
    )
    return replace(asset, levels=tuple(compacted))


def measure_demand(asset: Asset) -> TextureDemand:
    """For an `asset` from `compact_textures`.

    Texels per metre fall with the square root of an asset's size. Assets of similar size then
    match, and a building does not leave a mug without texels.
    """
    mesh = asset.mesh
    width, height = mesh.texture_size
    coverage = float(np.abs(compute_signed_areas(mesh.uv.astype(np.float64)[mesh.faces])).sum())
    texel_count = max(coverage, MIN_COVERAGE) * width * height
    area = compute_face_areas(mesh.vertices, mesh.faces).sum()
    diagonal = np.linalg.norm(np.ptp(mesh.bounds, axis=0))
    magnification = float(np.sqrt(area / texel_count / diagonal))
    is_swatch = coverage < MIN_COVERAGE or _has_only_solid_colours(mesh)
    return TextureDemand(width, height, magnification, is_swatch)


def _has_only_solid_colours(mesh: Mesh) -> bool:
    """Whether the texture is a few solid regions, as from materials that had none."""
    if max(mesh.texture_size) > MAX_SOLID_TEXELS:
        return False
    images = (mesh.albedo_srgb, *mesh.maps.images.values())
    labels = (image[..., :3] @ np.array([1 << 16, 1 << 8, 1], np.int32) for image in images)
    return all(find_face_labels(mesh, each) is not None for each in labels)


class SharedAtlas:
    """Square textures with a slot for each asset. Assets must come from `compact_textures`."""

    def __init__(
        self, name: str, slots: Mapping[str, Slot], resolution: int, assets: Iterable[Asset]
    ) -> None:
        """`assets` is iterated once, and none of them is retained."""
        self.name, self._slots, self._resolution = name, slots, resolution
        albedo, images = np.full((resolution, resolution, 4), 255, np.uint8), {}
        strengths = {}
        for asset in assets:
            mesh = asset.mesh
            self._paste_image(albedo, mesh.albedo_srgb, asset)
            strengths[asset.name] = mesh.maps.emission_strength
            for key, image in mesh.maps.images.items():
                if key not in images:
                    images[key] = np.tile(
                        np.array(DEFAULT_TEXELS[key], np.uint8), (resolution, resolution, 1)
                    )
                self._paste_image(images[key], image, asset)
        max_strength = max(strengths.values())
        if "emission_srgb" in images and max_strength > 1:
            for asset_name, strength in strengths.items():
                region = self._get_region(images["emission_srgb"], asset_name)
                region[:] = compute_scaled_srgb_levels(np.array([strength / max_strength]))[0][
                    region
                ]
        maps = MaterialMaps(emission_strength=max_strength, **images)
        self._textures = Mesh(
            np.empty((0, 3)), np.empty((0, 3)), np.empty((0, 2)), albedo, maps=maps
        )

    @property
    def image_names(self) -> dict[str, str]:
        """The file name of each texture."""
        keys = list_scene_images(self._textures)
        return {key: IMAGE_FILE.format(name=self.name, key=key) for key in keys}

    def encode_images(self) -> dict[str, bytes]:
        """The PNG files that `encode_asset` refers to, by name."""
        return {
            self.image_names[key]: encode_png(
                image, image.shape[2] == 4 and image[..., 3].min() < 255
            )
            for key, image in list_scene_images(self._textures).items()
        }

    def encode_asset(self, asset: Asset) -> bytes:
        """A GLB file that refers to the textures beside it."""
        return encode_scene([self._bind_asset(asset)], self._textures, self.name, self.image_names)

    def encode_scene(self, assets: Iterable[Asset]) -> bytes:
        """One GLB file with the textures, and the assets side by side on y = 0."""
        objects = [self._bind_asset(asset) for asset in assets]
        translations = _arrange_boxes(np.array([each.meshes[0].bounds for each in objects]))
        placed = [replace(o, translation=t) for o, t in zip(objects, translations, strict=True)]
        return encode_scene(placed, self._textures, self.name)

    def _bind_asset(self, asset: Asset) -> SceneObject:
        x, y, width, height = self._slots[asset.name]
        return replace(
            asset.build_scene_object(),
            uv_offset=(np.array([x, y]) + MARGIN_CELLS) / GRID_CELLS,
            uv_scale=(np.array([width, height]) - 2 * MARGIN_CELLS) / GRID_CELLS,
        )

    def _get_region(self, atlas: np.ndarray, name: str) -> np.ndarray:
        x, y, width, height = (
            cells * self._resolution // GRID_CELLS for cells in self._slots[name]
        )
        return atlas[y : y + height, x : x + width]

    def _paste_image(self, atlas: np.ndarray, image: np.ndarray, asset: Asset) -> None:
        region = self._get_region(atlas, asset.name)
        margin = int(MARGIN_CELLS * self._resolution / GRID_CELLS)
        height, width = region.shape[0] - 2 * margin, region.shape[1] - 2 * margin
        if width > image.shape[1] and not is_constant(image):
            # Charts can be one texel apart, and doubling keeps a chart's edge its own colour.
            image = image.repeat(2, axis=0).repeat(2, axis=1)
        resized = resize_texture(image, (width, height), asset.mesh.nearest)
        region[:] = np.pad(resized, ((margin, margin), (margin, margin), (0, 0)), "edge")


def _arrange_boxes(bounds: np.ndarray) -> np.ndarray:
    """(N, 3) translations that put (N, 2, 3) boxes in rows along x, each behind the previous."""
    extents = bounds[:, 1] - bounds[:, 0]
    footprints = extents[:, [0, 2]] + SPACING_FRACTION * np.median(extents.max(axis=1))
    row_width = np.sqrt(footprints.prod(axis=1).sum())
    translations, x, z, row_depth = [], 0.0, 0.0, 0.0
    for (low, high), (width, depth) in zip(bounds, footprints, strict=True):
        if x >= row_width:
            x, z, row_depth = 0.0, z - row_depth, 0.0
        translations.append((x - low[0], -low[1], z - high[2]))
        x, row_depth = x + width, max(row_depth, depth)
    return np.array(translations)
