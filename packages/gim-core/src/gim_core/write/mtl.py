"""The material library of an OBJ file, with the PBR statements that Blender reads."""

from pathlib import Path

import numpy as np

from gim_core.geometry.material_maps import DEFAULT_ROUGHNESS, METALNESS, ROUGHNESS
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.write.materials import Finishes

DIFFUSE_STATEMENTS = "Ks 0 0 0\nNs 40\nillum 1\n"
MAP_STATEMENTS = {
    "albedo": "map_Kd",
    "roughness": "map_Pr",
    "metalness": "map_Pm",
    "emission": "map_Ke",
    "normal": "map_Bump",
}


def select_images(mesh: TexturedMesh, finishes: Finishes) -> dict[str, np.ndarray]:
    """The images to write, by their keys in `MAP_STATEMENTS`."""
    orm = finishes.texture
    images = {
        "albedo": mesh.albedo_srgb,
        "roughness": None if orm is None else orm[..., ROUGHNESS],
        "metalness": None if orm is None else orm[..., METALNESS],
        "emission": mesh.maps.emission_srgb,
        "normal": mesh.maps.tangent_normals,
    }
    return {name: image for name, image in images.items() if image is not None}


def format_material(
    name: str, factors: tuple[float, float], textures: dict[str, Path], has_alpha: bool
) -> str:
    roughness, metalness = factors
    text = f"newmtl {name}\nKd 1 1 1\n"
    if factors == (DEFAULT_ROUGHNESS, 0):
        text += DIFFUSE_STATEMENTS
    else:  # Ns is for importers without Pr, by Blender's conversion.
        shininess = 1000 * (1 - (DEFAULT_ROUGHNESS if "roughness" in textures else roughness)) ** 2
        text += f"Ks 0.5 0.5 0.5\nNs {shininess:.4g}\nillum 2\nPr {roughness}\nPm {metalness}\n"
    text += "Ke 1 1 1\n" * ("emission" in textures)
    text += "".join(f"{MAP_STATEMENTS[key]} {path.name}\n" for key, path in textures.items())
    return text + (
        f"map_d {textures['albedo'].name}\n" if has_alpha and "albedo" in textures else ""
    )
