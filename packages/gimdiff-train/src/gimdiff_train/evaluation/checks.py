"""Pass or fail a finished mesh on each of its request's expectations."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from gim_core import Mesh, measure
from gim_core.tiles import Tile, build_unique_names
from gimdiff_train.evaluation.appearance import (
    MATERIAL_RULES,
    classify_colours,
    sample_face_colours,
)
from gimdiff_train.evaluation.requests import Request
from gimdiff_train.evaluation.support import find_floating_parts, is_standing
from gimdiff_train.procedural import load_categories

MIN_METALNESS = 0.5


def check_mesh(request: Request, mesh: Mesh | None, tiles: Sequence[Tile] = ()) -> dict[str, bool]:
    """The result of each check that applies to `request`. Without a mesh, they all fail.

    `tiles` are those of the mesh's geometry image, which hold the parts' metalness.
    """
    category = load_categories().get(request.category or "")
    checks: dict[str, Callable[[Mesh], bool]] = {}
    if request.colours or request.materials:
        name = "held_out_correct" if request.section == "held_out" else "part_colours_correct"
        checks[name] = lambda mesh: has_part_finishes(mesh, tiles, request)
    if request.counts:
        checks["counts_correct"] = lambda mesh: has_part_counts(mesh, request.counts)
    if request.colour:
        checks["object_colour_correct"] = lambda mesh: find_main_colour(mesh) == request.colour
    if size := request.size_metres:
        checks["life_sized"] = lambda mesh: size[0] <= np.ptp(mesh.bounds, axis=0).max() <= size[1]
    if request.section == "held_out":  # Generated probes stay out of the other means.
        return {name: mesh is not None and bool(check(mesh)) for name, check in checks.items()}

    checks["parts_closed"] = has_closed_parts
    checks["no_floating_part"] = lambda mesh: not find_floating_parts(mesh)
    checks["stands_all"] = is_standing
    if category:
        valid_names = {name.replace("_", " ") for name in category.tiles}
        checks["parts_named"] = lambda mesh: valid_names.issuperset(list_part_roles(mesh))
    results = {name: mesh is not None and bool(check(mesh)) for name, check in checks.items()}
    if category:
        if category.stands:
            results["stands"] = results["stands_all"]
        results["supported"] = results["no_floating_part"] and results.get("stands", True)
    return results


def list_part_roles(mesh: Mesh) -> list[str]:
    """Each part's name without its number: "leg" for "leg-1"."""
    return [re.sub(r"-\d+$", "", name) for name in mesh.parts.names]


def has_part_counts(mesh: Mesh, expected: dict[str, int]) -> bool:
    actual = Counter(list_part_roles(mesh))
    return all(actual[role] == count for role, count in expected.items())


def has_closed_parts(mesh: Mesh) -> bool:
    indices = range(len(mesh.parts.names))
    return all(measure.is_closed(mesh.take(mesh.parts.of_face == index)) for index in indices)


def find_main_colour(mesh: Mesh) -> str:
    """The basic colour that covers the largest area."""
    names, indices = np.unique(classify_colours(sample_face_colours(mesh)), return_inverse=True)
    return str(names[np.bincount(indices, measure.face_areas(mesh.vertices, mesh.faces)).argmax()])


def classify_part_colours(mesh: Mesh) -> list[str]:
    """The basic colour of each part's area-weighted mean."""
    areas, part_index = measure.face_areas(mesh.vertices, mesh.faces), mesh.parts.of_face
    sums = [np.bincount(part_index, areas * channel) for channel in sample_face_colours(mesh).T]
    totals = np.bincount(part_index, areas).clip(np.finfo(float).tiny)
    return classify_colours((np.array(sums) / totals).T).tolist()


def has_part_finishes(mesh: Mesh, tiles: Sequence[Tile], request: Request) -> bool:
    """Whether each expected part exists, and every part of that name has its colour or material."""
    roles, colours = list_part_roles(mesh), classify_part_colours(mesh)
    if not {*request.colours, *request.materials}.issubset(roles):
        return False
    named_tiles = zip(build_unique_names(tiles), tiles, strict=True)
    metal_parts = {name for name, tile in named_tiles if tile.metalness >= MIN_METALNESS}
    for name, role, colour in zip(mesh.parts.names, roles, colours, strict=True):
        if request.colours.get(role, colour) != colour:
            return False
        rule = MATERIAL_RULES.get(request.materials.get(role, ""))
        if rule and (colour not in rule.colours or rule.is_metal != (name in metal_parts)):
            return False
    return True
