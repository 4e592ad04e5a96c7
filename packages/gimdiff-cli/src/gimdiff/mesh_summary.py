"""One line about a finished mesh."""

from gim_core import Asset, Mesh
from gim_core.geometry import format_names

MAX_LISTED_NAMES = 4


def describe_asset(asset: Asset) -> str:
    line = f"{' / '.join(f'{len(level.faces):,}' for level in asset.levels)} triangles"
    if asset.hulls:
        line += f", {len(asset.hulls)} hull{'s' * (len(asset.hulls) > 1)}"
    width, height, depth = asset.mesh.bounds[1] - asset.mesh.bounds[0]
    return f"{line}, {width:.3g} x {height:.3g} x {depth:.3g} m"


def describe_mesh(mesh: Mesh) -> str:
    names = mesh.parts.names
    listed_names = format_names(names, MAX_LISTED_NAMES)
    noun = "parts" if len(names) > 1 else "part"
    line = f"{len(mesh.faces):,} triangles in {len(names):,} {noun} ({listed_names})"
    if (error := mesh.decimation_error) is not None:
        line += f"; decimation error {error:.2%} of the diagonal"
    return line
