"""The properties of a glTF material other than its base colour."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import ImageOps

from gim_core.geometry.surface import PbrProperties, Slot, TextureMap
from gim_core.read.gltf.document import Json, get_extension
from gim_core.read.pbr import build_pbr_properties


def read_pbr(source: Json, read_map: Callable[[Json, Slot], TextureMap | None]) -> PbrProperties:
    """`read_map` loads a texture reference, which may be empty, for a slot."""
    if "KHR_materials_unlit" in source.get("extensions", ()):
        return PbrProperties()
    normal, occlusion = source.get("normalTexture", {}), source.get("occlusionTexture", {})
    emission = get_emission(source)
    textures: dict[Slot, TextureMap | None] = {
        "normal": read_map(normal, "normal"),
        "occlusion": read_map(occlusion, "occlusion"),
    }
    if emission.any() and (reference := source.get("emissiveTexture")):
        textures["emission"] = read_map(reference, "emission")
    if glossy := get_extension(source, "KHR_materials_pbrSpecularGlossiness"):
        glossiness = float(glossy.get("glossinessFactor", 1))
        texture = read_map(glossy.get("specularGlossinessTexture", {}), "roughness")
        metalness, roughness = 0.0, 1 - glossiness
        if texture and texture.image.mode == "RGBA":
            alpha = texture.image.getchannel("A").point(lambda level: round(level * glossiness))
            textures["roughness"] = replace(texture, image=ImageOps.invert(alpha).convert("RGB"))
            roughness = 1.0
    else:
        metallic = source.get("pbrMetallicRoughness", {})
        metalness, roughness = metallic.get("metallicFactor", 1), metallic.get("roughnessFactor", 1)
        if reference := metallic.get("metallicRoughnessTexture"):
            textures["roughness"] = textures["metalness"] = read_map(reference, "roughness")
    return build_pbr_properties(
        textures,
        roughness=roughness,
        metalness=metalness,
        emission_linear=emission,
        normal_scale=normal.get("scale", 1),
        occlusion_strength=occlusion.get("strength", 1),
    )


def get_emission(source: Json) -> np.ndarray:
    """(3,) the linear emissive factor, times its strength."""
    strength = get_extension(source, "KHR_materials_emissive_strength").get("emissiveStrength", 1)
    return np.array(source.get("emissiveFactor", (0, 0, 0)), float) * strength
