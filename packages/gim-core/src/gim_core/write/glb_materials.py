"""A mesh's materials and images in a GLB file."""

from typing import Any

import numpy as np

from gim_core.geometry.material_maps import OCCLUSION, is_constant
from gim_core.geometry.node_names import escape_name
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.texture.map_levels import LINEAR_LEVELS
from gim_core.texture.texel_usage import find_faces_over
from gim_core.two_sided.twin_faces import find_twin_faces
from gim_core.write.materials import Finishes

type Json = dict[str, Any]

ALPHA_MODES = ("OPAQUE", "MASK", "BLEND")
# A face's mode is its alpha mode, plus their number if it is single-sided.
MODE_COUNT = 2 * len(ALPHA_MODES)
# Engines merge materials by name, so each mode of a named asset has its own suffix.
ALPHA_SUFFIXES, SINGLE_SIDED_SUFFIX = ("", "_cutout", "_translucent"), "_culled"
EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"


def classify_face_modes(mesh: TexturedMesh) -> np.ndarray:
    """(F,) modes. Faces that are stored once for each side would z-fight if double-sided."""
    is_single_sided = find_twin_faces(mesh.vertices, mesh.faces)
    return _classify_alpha_modes(mesh) + len(ALPHA_MODES) * is_single_sided


def select_images(mesh: TexturedMesh, finishes: Finishes) -> dict[str, np.ndarray]:
    """The textures that no factor can replace, by name."""
    emission = mesh.maps.get_image("emission_srgb")
    images = {
        "albedo": mesh.albedo_srgb,
        "orm": finishes.texture,
        "emission": None if is_constant(emission) else emission,
        "normal": mesh.maps.tangent_normals,
    }
    return {name: image for name, image in images.items() if image is not None}


def build_material(
    mesh: TexturedMesh, finishes: Finishes, images: list[str], label: int, asset_name: str | None
) -> Json:
    """`label` is a finish's index times `MODE_COUNT`, plus a mode."""
    finish, mode = divmod(label, MODE_COUNT)
    is_single_sided, alpha_index = divmod(mode, len(ALPHA_MODES))
    alpha_mode, (roughness, metalness) = ALPHA_MODES[alpha_index], finishes.factors[finish]
    textures = {name: {"index": index} for index, name in enumerate(images)}
    metallic: Json = {
        "baseColorTexture": textures["albedo"],
        "metallicFactor": metalness,
        "roughnessFactor": roughness,
    }
    material_name = "translucent" if alpha_mode == "BLEND" else "albedo"
    if asset_name:
        suffix = ALPHA_SUFFIXES[alpha_index] + SINGLE_SIDED_SUFFIX * is_single_sided
        material_name = escape_name(asset_name + suffix)
    material: Json = {
        "name": material_name + (f"-{finish + 1}" if len(finishes.factors) > 1 else ""),
        "pbrMetallicRoughness": metallic,
        "alphaMode": alpha_mode,
        "doubleSided": not is_single_sided,
    }
    if finishes.texture is not None:
        metallic["metallicRoughnessTexture"] = textures["orm"]
        if finishes.texture[..., OCCLUSION].min() < 255:
            material["occlusionTexture"] = textures["orm"]
    if "normal" in textures:
        material["normalTexture"] = textures["normal"]
    if "emission" in textures:
        material |= {"emissiveTexture": textures["emission"], "emissiveFactor": [1, 1, 1]}
    elif (levels := mesh.maps.get_image("emission_srgb")[0, 0]).any():
        material["emissiveFactor"] = LINEAR_LEVELS[levels].round(6).clip(0, 1).tolist()
    if "emissiveFactor" in material and (strength := mesh.maps.emission_strength) > 1:
        material["extensions"] = {EMISSIVE_STRENGTH: {"emissiveStrength": strength}}
    return material


def _classify_alpha_modes(mesh: TexturedMesh) -> np.ndarray:
    """(F,) index into `ALPHA_MODES`.

    Viewers do not depth-test blended faces against each other, so only glass may be blended.
    """
    alpha = mesh.albedo_srgb[..., 3]
    mode = np.full(len(mesh.faces), ALPHA_MODES.index("OPAQUE" if alpha.min() == 255 else "MASK"))
    is_blended = find_faces_over(mesh, (alpha > 0) & (alpha < 255))
    if mesh.colours_linear is not None:
        is_blended |= (mesh.colours_linear[:, 3] < 1)[mesh.faces].any(axis=1)
    return np.where(is_blended, ALPHA_MODES.index("BLEND"), mode)
