"""Group, select, combine, recolour, scale and position meshes, and make assets of them."""

from gim_core.editing.asset import check_asset_options, check_name
from gim_core.editing.asset_sets import encode_asset_set
from gim_core.editing.asset_storage import deserialise_asset, serialise_asset
from gim_core.editing.atlas_allocation import (
    RESOLUTIONS,
    AtlasPlan,
    Slot,
    TextureDemand,
    plan_atlas,
)
from gim_core.editing.concatenation import LATENTS_KEY, combine_meshes
from gim_core.editing.palette_parsing import is_palette_path, parse_palette
from gim_core.editing.postprocessing import ALTERNATIVES, PostprocessOptions, check_options
from gim_core.editing.shared_atlas import (
    SharedAtlas,
    compact_textures,
    list_atlas_files,
    measure_demand,
)

__all__ = [
    "ALTERNATIVES",
    "LATENTS_KEY",
    "RESOLUTIONS",
    "AtlasPlan",
    "PostprocessOptions",
    "SharedAtlas",
    "Slot",
    "TextureDemand",
    "check_asset_options",
    "check_name",
    "check_options",
    "combine_meshes",
    "compact_textures",
    "deserialise_asset",
    "encode_asset_set",
    "is_palette_path",
    "list_atlas_files",
    "measure_demand",
    "parse_palette",
    "plan_atlas",
    "serialise_asset",
]
