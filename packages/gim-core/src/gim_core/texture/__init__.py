"""Colour, rasterisation, baking and atlas repacking."""

from gim_core.texture.baking import bake_albedo
from gim_core.texture.interpolation import SurfaceSamples, interpolate_attributes
from gim_core.texture.limits import MAX_RESOLUTION
from gim_core.texture.oklab import convert_linear_to_oklab
from gim_core.texture.rasteriser import rasterise_faces
from gim_core.texture.srgb import convert_linear_to_srgb, convert_srgb_to_linear

__all__ = [
    "MAX_RESOLUTION",
    "SurfaceSamples",
    "bake_albedo",
    "convert_linear_to_oklab",
    "convert_linear_to_srgb",
    "convert_srgb_to_linear",
    "interpolate_attributes",
    "rasterise_faces",
]
