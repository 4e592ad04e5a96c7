"""Reduce a mesh to a budget of triangles, on the same atlas."""

from dataclasses import replace

import numpy as np

from gim_core.diagnostics import emit_warning
from gim_core.errors import BudgetWarning, GimError
from gim_core.geometry.parts import format_names
from gim_core.geometry.topology import compute_face_areas
from gim_core.mesh import DECIMATION_ERROR_KEY, Mesh
from gim_core.metrics import compute_distances
from gim_core.simplification.collapse_state import (
    build_collapse_state,
    collapse_edges,
    extract_mesh,
)
from gim_core.simplification.component_budgets import compute_min_faces
from gim_core.simplification.edge_collapse import CollapseState, find_cheapest_collapses
from gim_core.texture.normal_maps import transfer_normal_map
from gim_core.two_sided.twin_faces import remove_inner_sides

MIN_FACES = 4
# On a plane, short edges collapse first, which keeps the triangles even.
LENGTH_WEIGHT = 1e-6
FAR_FROM_BUDGET = 6
ERROR_SAMPLES = 4000
# Above this cost, in squared sizes of the mesh, every move is allowed.
MAX_COST = 1000.0


def check_budget(faces: int) -> None:
    if faces < MIN_FACES:
        raise GimError(f"expected a budget of at least {MIN_FACES} faces, got {faces}")


def decimate_mesh(mesh: Mesh, faces: int) -> Mesh:
    """Return at most `faces` triangles, with the mesh's texture, parts and closed seams.

    The result's `decimation_error` measures its distance from `mesh`.

    Warns:
        BudgetWarning: `faces` cannot hold every connected component or every part.
    """
    result, removals = reduce_faces(mesh, faces)
    if result is mesh:
        return mesh
    for message in removals:
        emit_warning(message, BudgetWarning, stacklevel=2)
    points = np.ascontiguousarray(mesh.vertices[:: 1 + len(mesh.vertices) // ERROR_SAMPLES])
    error = np.quantile(compute_distances(points, result.vertices[result.faces]), 0.99)
    fraction = round(float(error / np.linalg.norm(np.ptp(mesh.bounds, axis=0))), 6)
    return replace(result, metadata={**mesh.metadata, DECIMATION_ERROR_KEY: fraction})


def reduce_faces(mesh: Mesh, budget: int) -> tuple[Mesh, list[str]]:
    """Return at most `budget` triangles, and a message about any removed components or parts."""
    check_budget(budget)
    if len(mesh.faces) <= budget:
        return mesh, []
    if not compute_face_areas(mesh.vertices, mesh.faces).any():
        raise GimError(f"cannot decimate {len(mesh.faces):,} triangles whose total area is 0")
    state, components = build_collapse_state(
        front := remove_inner_sides(mesh), LENGTH_WEIGHT, budget
    )
    state = _collapse_to_budget(state, budget)
    result = transfer_normal_map(front, extract_mesh(state, front))

    is_removed = components.face_count > 0
    is_removed[state.component_index[state.faces[:, 0]]] = False
    remaining = set(result.parts.names)
    parts = [name for name in mesh.grouping.names if name not in remaining] if mesh.grouping else []
    if is_removed.any():
        area_fraction = components.area[is_removed].sum() / components.area.sum()
        return result, [
            f"faces={budget} cannot hold {np.count_nonzero(components.face_count):,} connected "
            f"components, so the smallest {is_removed.sum():,} ({area_fraction:.1%} of the area"
            f"{f'; {format_names(parts)}' if parts else ''}) were removed; "
            f"faces={compute_min_faces(components).sum()} keeps all of them"
        ]
    if parts:
        return result, [
            f"faces={budget} cannot hold {len(mesh.parts.names):,} parts, so {len(parts):,} "
            f"({format_names(parts)}) were merged into adjacent parts"
        ]
    return result, []


def _collapse_to_budget(state: CollapseState, budget: int) -> CollapseState:
    """Sweep with a cost limit, which rises whenever a sweep removes few faces."""
    # A smooth surface in N triangles is off by several times 1 / N, so this much is free.
    limit = (1 / max(budget, 3000)) ** 2
    while len(state.faces) > budget and limit < MAX_COST:
        count, points = len(state.faces), len(state.points)
        order = np.arange(points)
        # Far from the budget, most points will be removed, so their order hardly matters.
        far = count > FAR_FROM_BUDGET * budget
        if not far:
            costs = np.full(points, np.inf)
            find_cheapest_collapses(state, costs)
            order = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]
            limit = max(limit, costs[order[len(order) // 6]])
            order = order[costs[order] <= limit]

        state = collapse_edges(state, order, limit, count - budget)
        if len(state.faces) > count * (0.68 if far else 0.92):
            limit *= 4 if far else 1.6
    return state
