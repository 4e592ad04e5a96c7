"""What the readers share for material maps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from gim_core.errors import GimError
from gim_core.geometry.material_maps import DEFAULT_ROUGHNESS
from gim_core.geometry.surface import PbrProperties, Slot, TextureMap


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whether to read the material maps, and the vertex normals that no normal map needs."""

    maps: bool = True
    normals: bool = False


def build_pbr_properties(
    textures: Mapping[Slot, TextureMap | None],
    *,
    roughness: float,
    metalness: float,
    emission_linear: np.ndarray,
    normal_scale: float = 1.0,
    occlusion_strength: float = 1.0,
) -> PbrProperties:
    """Check and clamp the factors. A texture of None is one that could not be loaded."""
    values = np.array(
        [roughness, metalness, occlusion_strength, normal_scale, *emission_linear], float
    )
    if not np.isfinite(values).all():
        raise GimError("a material's factor is NaN or infinite; repair it and export it again")
    roughness, metalness, occlusion_strength = values[:3].clip(0, 1).tolist()
    red, green, blue = values[4:].clip(0).tolist()
    pbr = PbrProperties(
        roughness=roughness,
        metalness=metalness,
        emission_linear=(red, green, blue),
        normal_scale=float(values[3]),
        occlusion_strength=occlusion_strength,
        textures={slot: texture for slot, texture in textures.items() if texture},
    )
    return remove_textures(pbr, [slot for slot, texture in textures.items() if not texture])


def remove_textures(pbr: PbrProperties, slots: list[Slot]) -> PbrProperties:
    """Reset the factors too: without its map, a factor of 1 would make all of it glow, or metal."""
    return replace(
        pbr,
        roughness=DEFAULT_ROUGHNESS if "roughness" in slots else pbr.roughness,
        metalness=0.0 if "metalness" in slots else pbr.metalness,
        emission_linear=(0.0, 0.0, 0.0) if "emission" in slots else pbr.emission_linear,
        textures={slot: texture for slot, texture in pbr.textures.items() if slot not in slots},
    )
