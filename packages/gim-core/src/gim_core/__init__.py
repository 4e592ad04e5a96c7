"""Convert meshes to multi-chart geometry images, and those to assets."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gim_core.batch.conversions import decode_files, encode_files
    from gim_core.decoding.decoder import decode
    from gim_core.editing.asset import Asset, build_asset
    from gim_core.editing.concatenation import combine
    from gim_core.editing.exploded_view import explode
    from gim_core.editing.postprocessing import finish
    from gim_core.encoding.encoder import encode
    from gim_core.errors import GimError, ResolutionWarning
    from gim_core.geometry.material_maps import MaterialMaps
    from gim_core.geometry.surface import Material, Surface
    from gim_core.image.cells import CELL_TEXELS
    from gim_core.image.construction import build_geometry_image
    from gim_core.image.coordinates import Coordinates
    from gim_core.image.geometry_image import GeometryImage
    from gim_core.image.loading import load
    from gim_core.image.tiles import Tile
    from gim_core.mesh import Mesh
    from gim_core.mesh_loading import load_mesh
    from gim_core.rendering.previews import preview, save_turntable
    from gim_core.rendering.renderer import build_contact_sheet, render

__all__ = [
    "CELL_TEXELS",
    "Asset",
    "Coordinates",
    "GeometryImage",
    "GimError",
    "Material",
    "MaterialMaps",
    "Mesh",
    "ResolutionWarning",
    "Surface",
    "Tile",
    "build_asset",
    "build_contact_sheet",
    "build_geometry_image",
    "combine",
    "decode",
    "decode_files",
    "encode",
    "encode_files",
    "explode",
    "finish",
    "load",
    "load_mesh",
    "preview",
    "render",
    "save_turntable",
]
_MODULES = {
    "Asset": "editing.asset",
    "CELL_TEXELS": "image.cells",
    "Coordinates": "image.coordinates",
    "GeometryImage": "image.geometry_image",
    "GimError": "errors",
    "Material": "geometry.surface",
    "MaterialMaps": "geometry.material_maps",
    "Mesh": "mesh",
    "ResolutionWarning": "errors",
    "Surface": "geometry.surface",
    "Tile": "image.tiles",
    "build_asset": "editing.asset",
    "build_contact_sheet": "rendering.renderer",
    "build_geometry_image": "image.construction",
    "combine": "editing.concatenation",
    "decode": "decoding.decoder",
    "decode_files": "batch.conversions",
    "encode": "encoding.encoder",
    "encode_files": "batch.conversions",
    "explode": "editing.exploded_view",
    "finish": "editing.postprocessing",
    "load": "image.loading",
    "load_mesh": "mesh_loading",
    "preview": "rendering.previews",
    "render": "rendering.renderer",
    "save_turntable": "rendering.previews",
}

if not TYPE_CHECKING:  # A type checker would accept every name.

    def __getattr__(name: str) -> object:
        """Import on first use, so that a command loads only what it runs."""
        if name in _MODULES:
            return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        if name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
