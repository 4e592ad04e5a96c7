"""Collapse thin triangles, which stitching and stretched charts leave in a generated surface.

An end of each one's shortest edge is collapsed, where that hardly moves the surface.
"""

import numpy as np

from gim_core.geometry.topology import compute_face_areas
from gim_core.mesh import Mesh
from gim_core.simplification.collapse_state import (
    build_collapse_state,
    collapse_edges,
    extract_mesh,
)
from gim_core.simplification.quadrics import WEIGHT

# The paper's limit (4.3), on the ratio that is 1 for an equilateral triangle.
MAX_ASPECT_RATIO = 4.0
# How far a point may leave the surface, and go along it, in distances between neighbouring texels.
MAX_DEPTH, MAX_SLIDE = 0.2, 1.2
ROUNDS = 4


def collapse_slivers(mesh: Mesh) -> Mesh:
    state, _ = build_collapse_state(mesh, (MAX_DEPTH / MAX_SLIDE) ** 2)
    # A wire is all slivers. It stays whole if nothing is pinched, and small faces move less.
    state.pinch_cost[:] = np.inf
    areas = state.planes[:, WEIGHT:]
    state.planes[:, :WEIGHT] *= areas.mean() / areas.clip(1e-30, areas.mean())
    limit = MAX_DEPTH**2 * 2 * compute_face_areas(state.points, state.welded).mean()
    for _ in range(ROUNDS):
        corners = state.points[state.welded]
        edge_lengths = np.linalg.norm(corners - np.roll(corners, -1, axis=1), axis=2)
        areas = compute_face_areas(state.points, state.welded)
        thin = (
            edge_lengths.max(axis=1) * edge_lengths.sum(axis=1)
            > MAX_ASPECT_RATIO * 4 * 3**0.5 * areas
        )
        ends = (edge_lengths[thin].argmin(axis=1)[:, None] + (0, 1)) % 3
        order = np.take_along_axis(state.welded[thin], ends, axis=1).ravel().astype(np.int64)
        state = collapse_edges(state, order, limit, len(state.faces))
    return extract_mesh(state, mesh)
