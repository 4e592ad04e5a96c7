"""Export several assets on one material."""

from collections.abc import Sequence

from gim_core.editing.asset import Asset
from gim_core.editing.atlas_allocation import RESOLUTIONS, plan_atlas
from gim_core.editing.shared_atlas import SharedAtlas, compact_textures, measure_demand
from gim_core.errors import GimError


def encode_asset_set(
    assets: Sequence[Asset], name: str, layout: str, resolution: int | None = None
) -> dict[str, bytes]:
    """Return the content of each file by name.

    Args:
        layout: "atlas" gives a GLB for each asset, and PNG files that all of them refer to.
            "scene" gives one GLB, in which the assets stand side by side.
        resolution: The atlas's width and height. By default, it is from 1024 to 4096.
    """
    if layout not in ("atlas", "scene"):
        raise GimError(f"expected layout as atlas or scene; got {layout!r}")
    if resolution not in (None, *RESOLUTIONS):
        raise GimError(f"expected a resolution in {RESOLUTIONS}, got {resolution}")
    names = [asset.name for asset in assets]
    if not 0 < len({each.casefold() for each in names}) == len(names):
        raise GimError(f"expected one or more assets with distinct names, got {names}")
    assets = [compact_textures(asset) for asset in assets]
    plan = plan_atlas({asset.name: measure_demand(asset) for asset in assets})
    atlas = SharedAtlas(name, plan.slots, resolution or plan.choose_resolution(), assets)
    if layout == "scene":
        return {f"{name}.glb": atlas.encode_scene(assets)}
    return {f"{x.name}.glb": atlas.encode_asset(x) for x in assets} | atlas.encode_images()
