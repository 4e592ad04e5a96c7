"""Lookup tables that multiply a material's factors into its maps' 8-bit levels."""

import numpy as np

from gim_core.geometry.material_maps import quantise_unit_values
from gim_core.geometry.surface import PbrProperties
from gim_core.texture.srgb import convert_linear_to_srgb, convert_srgb_to_linear

UNIT_LEVELS = np.arange(256) / 255
LINEAR_LEVELS = convert_srgb_to_linear(UNIT_LEVELS)


def compute_orm_levels(pbr: PbrProperties) -> np.ndarray:
    """(3, 256) uint8. A slot without a texture has the level 255."""
    occlusion = 1 + pbr.occlusion_strength * (UNIT_LEVELS - 1)
    return quantise_unit_values(
        np.array([occlusion, pbr.roughness * UNIT_LEVELS, pbr.metalness * UNIT_LEVELS])
    )


def compute_emission_levels(pbr: PbrProperties, emission_strength: float) -> np.ndarray:
    """(3, 256) uint8 sRGB, in a map that is to be multiplied by `emission_strength`."""
    return compute_scaled_srgb_levels(np.array(pbr.emission_linear) / emission_strength)


def compute_scaled_srgb_levels(factors: np.ndarray) -> np.ndarray:
    """(N, 256) uint8: each sRGB level times each of (N,) linear `factors`."""
    if not factors.any():
        return np.zeros((len(factors), 256), np.uint8)
    return quantise_unit_values(convert_linear_to_srgb(factors[:, None] * LINEAR_LEVELS))
