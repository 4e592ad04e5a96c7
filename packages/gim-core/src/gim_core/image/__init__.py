"""The geometry image, its layouts and its files."""

from gim_core.image.geometry_image import EncodingReport, parse_header
from gim_core.image.omages import convert_from_omage, convert_to_omage, save_omage
from gim_core.image.tiles import (
    RING_INDEX,
    RING_POINTS,
    ROW_COUNT,
    TILE_TEXELS,
    assemble_charts,
    assemble_tiles,
    build_unique_names,
)
from gim_core.image.triangulation import triangulate_texels

__all__ = [
    "RING_INDEX",
    "RING_POINTS",
    "ROW_COUNT",
    "TILE_TEXELS",
    "EncodingReport",
    "assemble_charts",
    "assemble_tiles",
    "build_unique_names",
    "convert_from_omage",
    "convert_to_omage",
    "parse_header",
    "save_omage",
    "triangulate_texels",
]
