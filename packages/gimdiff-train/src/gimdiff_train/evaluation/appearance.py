"""Classify a surface's colour and material, independently of the generators' palette."""

from typing import NamedTuple

import numpy as np

from gim_core import Mesh
from gim_core.texture import convert_linear_to_oklab, convert_srgb_to_linear

BASIC_COLOURS = (
    "black", "white", "grey", "brown", "pink", "red", "orange", "yellow", "green", "blue", "purple",
)  # fmt: skip
# Barycentric coordinates at which a face's texture is sampled.
_SAMPLE_WEIGHTS = np.array([[2, 2, 2], [4, 1, 1], [1, 4, 1], [1, 1, 4]]) / 6


class MaterialRule(NamedTuple):
    colours: tuple[str, ...]
    is_metal: bool


MATERIAL_RULES = {
    "wood": MaterialRule(("brown",), False),
    "stone": MaterialRule(("grey",), False),
    "iron": MaterialRule(("grey", "black"), True),
    "steel": MaterialRule(("grey",), True),
    "silver": MaterialRule(("grey", "white"), True),
    "gold": MaterialRule(("yellow",), True),
    "brass": MaterialRule(("yellow",), True),
    "copper": MaterialRule(("orange", "brown"), True),
}


def convert_to_oklab(colours_srgb: np.ndarray) -> np.ndarray:
    """(..., 3) sRGB from 0 to 255, as OKLab."""
    return convert_linear_to_oklab(convert_srgb_to_linear(np.asarray(colours_srgb) / 255))


def classify_colours(colours_oklab: np.ndarray) -> np.ndarray:
    """(...) the one name in `BASIC_COLOURS` for each of (..., 3) colours."""
    lightness, a, b = np.moveaxis(colours_oklab, -1, 0)
    # From -40° to 320°, so that the reds and pinks are one interval.
    chroma, hue = np.hypot(a, b), (np.degrees(np.arctan2(b, a)) + 40) % 360 - 40
    is_warm = (hue >= 35) & (hue < 105)
    is_neutral = chroma < np.where(is_warm & (lightness > 0.88), 0.05, 0.03)
    # The first condition that holds decides.
    conditions = [
        ("black", is_neutral & (lightness < 0.37)),
        ("white", is_neutral & (lightness > 0.85)),
        ("grey", is_neutral),
        ("brown", is_warm & (chroma < 0.1) & (lightness < np.where(hue < 85, 0.84, 0.78))),
        ("brown", is_warm & (lightness < 0.57) & (chroma < 0.14)),
        ("purple", (hue < -22) & (chroma < 0.2)),
        ("pink", (hue < 0) & (lightness > 0.5)),
        ("pink", (hue < 33) & (lightness > 0.69)),
        ("purple", hue < -5),
        ("red", hue < 35),
        ("orange", hue < 77),
        ("yellow", (hue < 112) & (lightness > 0.6)),
        ("green", hue < np.where(lightness < 0.65, 200, 180)),
        ("blue", hue < 283),
    ]
    return np.select([mask for _, mask in conditions], [name for name, _ in conditions], "purple")


def sample_face_colours(mesh: Mesh) -> np.ndarray:
    """(F, 3) each face's mean colour in OKLab."""
    size = np.array(mesh.texture_size)
    texels = (_SAMPLE_WEIGHTS @ mesh.uv[mesh.faces] * size).astype(int).clip(0, size - 1)
    return convert_to_oklab(mesh.albedo_srgb[texels[..., 1], texels[..., 0], :3]).mean(axis=1)
