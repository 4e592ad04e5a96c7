"""Texture names that stand for one image per unit square of UV space."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gim_core.read.submesh import Submesh, check_indices, split_by_label

# Zero-based, along u and along v from the bottom left.
type Tile = tuple[int, int]

_TOKEN = re.compile(r"<(?:udim|uvtile|u|v)>|%\(udim\)d|%udim%|\$\{?udim\}?|\{udim\}", re.IGNORECASE)


def has_tile_token(name: str) -> bool:
    return bool(_TOKEN.search(name))


def substitute_tile(name: str, tile: Tile) -> str:
    """The file name of `tile`, in Mari's, Mudbox's or ZBrush's numbering as the token says."""
    u, v = tile
    by_axis = {"<u>": u, "<v>": v, "<U>": u + 1, "<V>": v + 1}

    def format_token(match: re.Match[str]) -> str:
        if match[0].lower() == "<uvtile>":
            return f"u{u + 1}_v{v + 1}"
        return str(by_axis.get(match[0], 1001 + u + 10 * v))

    return _TOKEN.sub(format_token, name)


def split_by_tile(submesh: Submesh) -> Iterator[tuple[Tile, Submesh]]:
    """The faces whose centroids are in each tile, with UVs relative to that tile."""
    if submesh.uv is None:
        yield (0, 0), submesh
        return
    check_indices(submesh.faces, len(submesh.vertices), "vertices")
    centroids = submesh.uv[submesh.faces].mean(axis=1) * (1, -1) + (0, 1)
    indices = np.floor(np.nan_to_num(centroids)).clip(0, 999).astype(np.int64)
    for label, subset in split_by_label(submesh, indices @ (1, 1000)):
        v, u = divmod(label, 1000)
        assert subset.uv is not None
        yield (u, v), replace(subset, uv=subset.uv - (u, -v))
