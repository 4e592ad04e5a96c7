"""Write the meshes of one command on one material, for `--layout atlas` and `--layout scene`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from gimdiff.output_paths import Output, build_file_stem, reserve_output_path

if TYPE_CHECKING:
    from gim_core import Asset


def write_asset_set(
    assets: Sequence[Asset], layout: str, destination: Output, default_name: str
) -> list[Path]:
    """Return every file written. Only the file that `destination` names is ever replaced."""
    from gim_core.editing import encode_asset_set, list_atlas_files
    from gim_core.files import stage_output

    assets = _make_names_distinct(assets)
    file, directory = destination.file, destination.directory
    stem = directory / (file.stem if file else default_name)
    with ExitStack() as stack:
        if layout == "scene":
            path = stack.enter_context(reserve_output_path(file, stem, ".glb"))
            name, paths = path.stem, {f"{path.stem}.glb": path}
        else:
            # The suffix only keeps a dot in the stem from being taken for one.
            reservation = reserve_output_path(
                None,
                stem,
                ".png",
                lambda path: [directory / x for x in list_atlas_files(path.stem)],
            )
            name, explicit = (
                stack.enter_context(reservation).stem,
                file if len(assets) == 1 else None,
            )
            paths = {
                f"{asset.name}.glb": stack.enter_context(
                    reserve_output_path(explicit, directory / asset.name, ".glb")
                )
                for asset in assets
            }
        contents = encode_asset_set(assets, name, layout)
        written = [paths.get(file_name, directory / file_name) for file_name in contents]
        for path, content in zip(written, contents.values(), strict=True):
            stack.enter_context(stage_output(path)).write_bytes(content)
    return written


def _make_names_distinct(assets: Sequence[Asset]) -> list[Asset]:
    """Names become file names here, and one that was read from a mesh may not be valid as such."""
    from gim_core import GimError
    from gim_core.editing import check_name

    renamed: dict[str, Asset] = {}
    for asset in assets:
        try:
            check_name(stem := asset.name)
        except GimError:
            stem = build_file_stem(asset.name) or "prop"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        name = next(name for name in names if name.casefold() not in renamed)
        renamed[name.casefold()] = replace(asset, name=name)
    return list(renamed.values())
