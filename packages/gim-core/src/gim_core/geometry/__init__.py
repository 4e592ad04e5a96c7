"""Surfaces, their topology, normals and parts."""

from gim_core.geometry.node_names import build_slug, get_asset_name
from gim_core.geometry.normals import CREASE_DEGREES, compute_shading
from gim_core.geometry.parts import Parts, format_names
from gim_core.geometry.surface import normalise_surface
from gim_core.geometry.topology import (
    Topology,
    compute_face_areas,
    compute_signed_areas,
    weld_vertices,
)

__all__ = [
    "CREASE_DEGREES",
    "Parts",
    "Topology",
    "build_slug",
    "compute_face_areas",
    "compute_shading",
    "compute_signed_areas",
    "format_names",
    "get_asset_name",
    "normalise_surface",
    "weld_vertices",
]
