"""Convert a source material's factors and textures to a mesh's maps, over the same UVs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gim_core.arrays.dilation import dilate_image
from gim_core.geometry.material_maps import (
    DEFAULT_TEXELS,
    MaterialMaps,
    build_material_maps,
    quantise_unit_values,
)
from gim_core.geometry.surface import PbrProperties, Slot, TextureMap
from gim_core.geometry.textured_mesh import MAP_SLOTS, TexturedMesh
from gim_core.texture.map_levels import compute_emission_levels, compute_orm_levels
from gim_core.texture.normal_maps import decode_normal_map
from gim_core.texture.repacking import resize_texture
from gim_core.texture.texel_usage import find_used_texels


def convert_pbr_properties(pbr: PbrProperties, aligned: Mapping[Slot, TextureMap]) -> MaterialMaps:
    """Only the `aligned` textures use the mesh's UVs. Each other one is reduced to its mean."""
    pixels = {
        slot: np.asarray(x.image if slot in aligned else x.image.reduce(x.image.size))
        for slot, x in pbr.textures.items()
    }

    def look_up(slots: Sequence[Slot], levels: np.ndarray) -> np.ndarray:
        planes = [
            levels[index][pixels[slot][..., pbr.textures[slot].get_channel(index)]]
            if slot in pixels
            else levels[None, index, -1:]
            for index, slot in enumerate(slots)
        ]
        size = max(x.shape[1] for x in planes), max(x.shape[0] for x in planes)
        return np.dstack([resize_texture(plane, size, nearest=False) for plane in planes])

    strength = max(1.0, *pbr.emission_linear)
    images = {
        "orm": look_up(MAP_SLOTS["orm"], compute_orm_levels(pbr)),
        "emission_srgb": look_up(("emission",) * 3, compute_emission_levels(pbr, strength)),
    }
    if "normal" in aligned:
        images["tangent_normals"] = _scale_normals(pixels["normal"][..., :3], pbr.normal_scale)
    return build_material_maps(images, strength)


def join_orm_factors(meshes: Sequence[TexturedMesh]) -> MaterialMaps | None:
    """One set of maps for meshes on one texture that differ only in their constant ORM.

    It is None if two of them sample the same texel.
    """
    claimed = np.zeros(meshes[0].albedo_srgb.shape[:2], bool)
    orm = np.full((*claimed.shape, 3), DEFAULT_TEXELS["orm"], np.uint8)
    for mesh in meshes:
        used = find_used_texels(mesh)
        if (used & claimed).any():
            return None
        orm[used] = mesh.maps.get_image("orm")[0, 0]
        claimed |= used
    return replace(meshes[0].maps, orm=dilate_image(orm, claimed))


def _scale_normals(image: np.ndarray, scale: float) -> np.ndarray:
    if scale == 1:
        return image.copy()
    vectors = decode_normal_map(image) * np.array([scale, scale, 1], np.float32)
    return quantise_unit_values(vectors / np.linalg.norm(vectors, axis=2, keepdims=True) / 2 + 0.5)
