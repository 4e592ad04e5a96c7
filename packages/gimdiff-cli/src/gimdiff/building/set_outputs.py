"""The files that depend on several props: the atlas, the scene and the contact sheet."""

from collections.abc import Iterable, Iterator

from gim_core import Asset
from gim_core.editing import (
    AtlasPlan,
    SharedAtlas,
    Slot,
    TextureDemand,
    deserialise_asset,
    list_atlas_files,
    plan_atlas,
)
from gimdiff.building.manifest import Manifest
from gimdiff.building.scale_sheet import Thumbnail, render_scale_sheet
from gimdiff.building.state import BuildState, compute_key


def list_shared_files(manifest: Manifest) -> list[str]:
    """The files that may hold the textures of every prop."""
    if manifest.layout == "atlas":
        return list_atlas_files(manifest.name)
    return [f"{manifest.name}.glb"] if manifest.layout == "scene" else []


def get_sheet_name(manifest: Manifest) -> str:
    return f"{manifest.name}-sheet.png"


def update_sheet(manifest: Manifest, state: BuildState) -> None:
    records = {spec.name: state.get_record("prop", spec.name) for spec in manifest.props}
    thumbnails = {name: Thumbnail(*x["thumbnail"]) for name, x in records.items() if x}
    key, previous = compute_key(list(records.items())), state.get_record("sheet")
    if thumbnails and not (previous.get("key") == key and state.is_intact(previous["files"])):
        png = render_scale_sheet(thumbnails, lambda name: state.get_blob("thumbnail", name) or b"")
        files = state.write_files({get_sheet_name(manifest): png})
        state.set_record("sheet", "", {"key": key, "files": files})


def update_shared_files(manifest: Manifest, state: BuildState) -> None:
    """Write the scene, or the atlas and each prop's file, from the stored assets."""
    previous = state.get_record("atlas")
    previous_plan = _parse_plan(previous["plan"]) if previous else None
    names = [spec.name for spec in manifest.props]
    # The file of a removed row still refers to its slot.
    removed_names = [
        name
        for name in (previous_plan.slots if previous_plan and manifest.layout == "atlas" else ())
        if name not in names and (state.directory / f"{name}.glb").exists()
    ]
    records = {name: state.get_record("prop", name) for name in (*names, *removed_names)}
    demands = {name: TextureDemand(*x["demand"]) for name, x in records.items() if "demand" in x}
    key = compute_key(list(records.items()), manifest.layout, manifest.atlas_size)
    if not demands or (previous.get("key") == key and state.is_intact(previous["files"])):
        return

    names = [name for name in names if name in demands]
    pinned_names = [*removed_names, *(x for x in names if state.list_edited([f"{x}.glb"]))]
    plan = plan_atlas(demands, previous_plan, pinned_names)
    resolution = manifest.atlas_size or plan.choose_resolution()
    atlas = SharedAtlas(manifest.name, plan.slots, resolution, _load_assets(state, demands))
    if manifest.layout == "scene":
        scene = atlas.encode_scene(_load_assets(state, names))
        files = state.write_files({f"{manifest.name}.glb": scene})
    else:
        files = state.write_files(atlas.encode_images())
        for asset in _load_assets(state, names):
            files |= state.write_files({f"{asset.name}.glb": atlas.encode_asset(asset)})
    state.set_record("atlas", "", {"key": key, "files": files, "plan": plan})


def _load_assets(state: BuildState, names: Iterable[str]) -> Iterator[Asset]:
    return (deserialise_asset(state.get_blob("asset", name) or b"") for name in names)


def _parse_plan(values: list) -> AtlasPlan:
    scale, slots, demands = values
    return AtlasPlan(
        scale,
        {name: Slot(*slot) for name, slot in slots.items()},
        {name: TextureDemand(*demand) for name, demand in demands.items()},
    )
