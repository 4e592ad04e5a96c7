"""The statements of an MTL material other than its base colour."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from PIL import Image, ImageChops

from gim_core.geometry.material_maps import DEFAULT_ROUGHNESS
from gim_core.geometry.surface import PbrProperties, Slot, TextureMap
from gim_core.read.number_parsing import NUMBER
from gim_core.read.pbr import build_pbr_properties
from gim_core.texture.srgb import convert_srgb_to_linear

# Blender writes a normal map as map_Bump, which other programs use for heights.
MAP_KEYWORDS: dict[Slot, tuple[str, ...]] = {
    "normal": ("norm", "map_norm", "map_bump", "bump"),
    "occlusion": ("map_ao",),
    "roughness": ("map_pr",),
    "metalness": ("map_pm",),
    "emission": ("map_ke",),
}
MAX_SHININESS = 1000
MAX_GREY_DIFFERENCE = 8

# Loads the map of a keyword, and returns it with its options.
type MapReader = Callable[[str], tuple[TextureMap | None, dict[str, str]]]


def read_pbr(statements: Mapping[str, str], read_map: MapReader) -> PbrProperties:
    """As with `Kd`, a map replaces its factor. A malformed number is ignored."""
    textures: dict[Slot, TextureMap | None] = {}
    normal_scale = 1.0
    for slot, keywords in MAP_KEYWORDS.items():
        if not (keyword := next((key for key in keywords if key in statements), None)):
            continue
        texture, options = read_map(keyword)
        if texture and slot == "normal":
            normal_scale = _parse_numbers(options.get("bm", ""), 1.0)[0]
            texture = None if _is_height_map(texture.image) else texture
        elif texture and slot != "emission":
            channel = max("rgb".find(options.get("imfchan", "r")), 0)
            texture = replace(texture, channel=channel)
        textures[slot] = texture

    shininess = _parse_numbers(statements.get("ns", ""), np.nan)[0]
    roughness = 1 - np.sqrt(np.clip(shininess / MAX_SHININESS, 0, 1))
    roughness = _parse_numbers(
        statements.get("pr", ""), np.nan_to_num(roughness, nan=DEFAULT_ROUGHNESS)
    )[0]
    emission = convert_srgb_to_linear(np.resize(_parse_numbers(statements.get("ke", ""), 0.0), 3))
    return build_pbr_properties(
        textures,
        roughness=1 if "roughness" in textures else roughness,
        metalness=1
        if "metalness" in textures
        else _parse_numbers(statements.get("pm", ""), 0.0)[0],
        emission_linear=np.ones(3) if "emission" in textures else emission,
        normal_scale=normal_scale,
    )


def _parse_numbers(text: str, default: float) -> np.ndarray:
    words = text.partition("#")[0].split()
    is_valid = words and all(re.fullmatch(NUMBER, word) for word in words)
    return np.array(words if is_valid else [default], float)


def _is_height_map(image: Image.Image) -> bool:
    difference = ImageChops.difference(image.getchannel("R"), image.getchannel("B"))
    return not any(difference.histogram()[MAX_GREY_DIFFERENCE:])
