"""Decimate to an error bound, and to a chain of levels of detail."""

from dataclasses import replace

import numpy as np

from gim_core.geometry.material_maps import MaterialMaps
from gim_core.mesh import DECIMATION_ERROR_KEY, Mesh
from gim_core.metrics import compute_distances
from gim_core.simplification.decimation import MIN_FACES, reduce_faces
from gim_core.texture.normal_maps import transfer_normal_map

MAX_LEVELS, LEVEL_RATIO = 8, 2
# The search ends when its bounds on the face count are within this ratio.
SEARCH_RATIO = 1.06
MAX_QUERY_POINTS = 20_000
REPORTED_QUANTILE = 0.99


def build_levels(mesh: Mesh, level_count: int) -> list[Mesh]:
    """`mesh`, then meshes of half as many faces each, in its coordinates and on its textures."""
    levels, geometry = [mesh], _remove_maps(mesh)
    for _ in range(1, level_count):
        budget = max(len(geometry.faces) // LEVEL_RATIO, MIN_FACES)
        geometry = reduce_faces(geometry, budget)[0]
        levels.append(replace(geometry, maps=mesh.maps))
    return levels


def decimate_to_error(mesh: Mesh, max_error: float) -> Mesh:
    """Search for the fewest faces that stay within `max_error` of the diagonal, in both directions.

    No part and no connected component is removed.
    """
    diagonal = float(np.linalg.norm(np.ptp(mesh.bounds, axis=0)))
    triangles, points = mesh.vertices[mesh.faces], _select_query_points(mesh)
    best, distances, max_failed_count = _remove_maps(mesh), np.zeros(1), MIN_FACES - 1
    while len(best.faces) > max(max_failed_count * SEARCH_RATIO, max_failed_count + 1):
        budget = max(int(np.sqrt(len(best.faces) * max_failed_count)), max_failed_count + 1)
        candidate, removals = reduce_faces(best, budget)
        forward = compute_distances(points, candidate.vertices[candidate.faces]) / diagonal
        if (
            not removals
            and len(candidate.faces) <= budget
            and forward.max() <= max_error
            and compute_distances(_select_query_points(candidate), triangles).max()
            <= max_error * diagonal
        ):
            best, distances = candidate, forward
        else:
            max_failed_count = budget
    if len(best.faces) == len(mesh.faces):
        return mesh
    error = round(float(np.quantile(distances, REPORTED_QUANTILE)), 6)
    best = replace(best, maps=mesh.maps, metadata={**mesh.metadata, DECIMATION_ERROR_KEY: error})
    return transfer_normal_map(mesh, best)


def _remove_maps(mesh: Mesh) -> Mesh:
    """Otherwise each decimation would bake the normal map again."""
    return replace(mesh, maps=MaterialMaps())


def _select_query_points(mesh: Mesh) -> np.ndarray:
    """Vertices, edge midpoints and face centres, thinned to about `MAX_QUERY_POINTS`."""
    step = 1 + 5 * len(mesh.faces) // MAX_QUERY_POINTS
    corners = mesh.vertices[mesh.faces[::step]]
    midpoints = ((corners + np.roll(corners, 1, axis=1)) / 2).reshape(-1, 3)
    return np.concatenate([mesh.vertices[::step], midpoints, corners.mean(axis=1)])
