"""The options that `sample`, `decode`, `combine` and `build` share."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Literal, TypedDict, Unpack, get_args

import numpy as np

from gim_core.editing.concatenation import select_faces
from gim_core.editing.levels_of_detail import decimate_to_error
from gim_core.editing.palette_parsing import Palette, parse_palette
from gim_core.editing.recolouring import apply_palette
from gim_core.errors import GimError
from gim_core.geometry.parts import Grouping, Parts, find_parts, format_names
from gim_core.mesh import Mesh
from gim_core.simplification.decimation import check_budget, decimate_mesh

MIN_SIZE, MAX_SIZE = 1e-6, 1e6
MAX_ERROR = 0.2
# A mesh whose height is a smaller fraction of its size is flat, and cannot be scaled by height.
MIN_HEIGHT_FRACTION = 1e-6

Pivot = Literal["bottom", "centre", "top", "back"]
# Each pivot's position in the bounding box. A mesh faces +Z.
PIVOT_FRACTIONS = {
    "bottom": (0.5, 0, 0.5),
    "centre": (0.5, 0.5, 0.5),
    "top": (0.5, 1, 0.5),
    "back": (0.5, 0.5, 0),
}
# Each option, and the one over which it takes precedence.
ALTERNATIVES = {"max_error": "faces", "height": "size", "pivot": "ground"}


class PostprocessOptions(TypedDict, total=False):
    """Each is off when it is missing or None.

    Attributes:
        parts: A node for each set of "stitched" charts, for each of the "charts", or a "single".
        keep, drop: Names of parts, with * and ? as wildcards.
        palette: Hex colours or an image's path. Each part takes the nearest entry.
        faces: The most triangles to have.
        max_error: Replaces `faces`: the largest deviation, as a fraction of the diagonal.
        size: The largest extent of the bounding box.
        height: Replaces `size`: the extent along y.
        ground: Whether to stand the mesh on y = 0, centred over the origin.
        pivot: Replaces `ground`: the point of the bounding box that moves to the origin.
    """

    parts: Grouping | None
    keep: Sequence[str] | None
    drop: Sequence[str] | None
    palette: Palette | None
    faces: int | None
    max_error: float | None
    size: float | None
    height: float | None
    ground: bool | None
    pivot: Pivot | None


def check_options(**options: Unpack[PostprocessOptions]) -> None:
    """Reject options that are invalid for every mesh, before any computation."""
    if unknown := sorted(set(options) - set(PostprocessOptions.__annotations__)):
        raise TypeError(
            f"expected options among {list(PostprocessOptions.__annotations__)}, got {unknown}"
        )
    if (parts := options.get("parts")) not in (None, *get_args(Grouping)):
        raise GimError(f"expected parts as {', '.join(get_args(Grouping))}; got {parts!r}")
    if (faces := options.get("faces")) is not None:
        check_budget(faces)
    if (max_error := options.get("max_error")) is not None and not 0 < max_error <= MAX_ERROR:
        raise GimError(
            f"expected max_error as a fraction above 0 and up to {MAX_ERROR}, such as 0.005 for "
            f"0.5% of the diagonal; got {max_error}"
        )
    for name, length in (("size", options.get("size")), ("height", options.get("height"))):
        if length is not None and not MIN_SIZE <= length <= MAX_SIZE:
            raise GimError(f"expected a {name} from {MIN_SIZE:f} to {MAX_SIZE:,.0f}, got {length}")
    if (pivot := options.get("pivot")) not in (None, *PIVOT_FRACTIONS):
        raise GimError(f"expected pivot as {', '.join(PIVOT_FRACTIONS)}; got {pivot!r}")
    if (palette := options.get("palette")) is not None:
        parse_palette(palette)


def finish(mesh: Mesh, **options: Unpack[PostprocessOptions]) -> Mesh:
    """In order: group, select, recolour, decimate, scale, translate. See `PostprocessOptions`."""
    check_options(**options)
    grouping, keep, drop = options.get("parts"), options.get("keep"), options.get("drop")
    regrouped = regroup_parts(mesh, grouping) if grouping in ("stitched", "charts") else mesh
    if keep or drop:
        is_kept = _match_faces(regrouped.parts, keep or ["*"])
        if drop:
            is_kept &= ~_match_faces(regrouped.parts, drop)
        if not is_kept.any():
            raise GimError(f"drop={drop!r} matches every part; at least 1 must remain")
        # The original part names identify the source of each face.
        regrouped = replace(select_faces(mesh, is_kept), grouping=regrouped.parts.take(is_kept))
    mesh = regrouped
    if (palette := options.get("palette")) is not None:
        mesh = apply_palette(mesh, parse_palette(palette))
    if grouping == "single":
        mesh = regroup_parts(mesh, grouping)
    if max_error := options.get("max_error"):
        mesh = decimate_to_error(mesh, max_error)
    elif faces := options.get("faces"):
        mesh = decimate_mesh(mesh, faces)
    extent = np.ptp(mesh.bounds, axis=0)
    if height := options.get("height"):
        if extent[1] <= MIN_HEIGHT_FRACTION * extent.max():
            raise GimError(f"height={height} cannot scale a mesh that is flat along y; use size")
        mesh = replace(mesh, vertices=mesh.vertices * (height / extent[1]))
    elif size := options.get("size"):
        mesh = replace(mesh, vertices=mesh.vertices * (size / extent.max()))
    if pivot := options.get("pivot") or ("bottom" if options.get("ground") else None):
        fraction = np.array(PIVOT_FRACTIONS[pivot])
        origin = mesh.bounds[0] * (1 - fraction) + mesh.bounds[1] * fraction
        mesh = replace(mesh, vertices=mesh.vertices - origin)
    return mesh


def regroup_parts(mesh: Mesh, grouping: Grouping) -> Mesh:
    return replace(mesh, grouping=find_parts(mesh.vertices, mesh.faces, grouping))


def _match_faces(parts: Parts, patterns: Sequence[str]) -> np.ndarray:
    """(F,) whether each face is in one of these parts."""
    names = parts.names
    chosen = np.zeros(len(names), bool)
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        matches = [name == pattern or fnmatchcase(name, pattern) for name in names]
        if not any(matches):
            raise GimError(f"no part is named {pattern!r}; the parts are {format_names(names)}")
        chosen |= matches
    return chosen[parts.of_face]
