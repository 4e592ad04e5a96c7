"""Convex hulls with a bounded number of vertices."""

from typing import NamedTuple

import numpy as np

from gim_core.geometry.topology import compact_vertices, compute_area_vectors

MAX_HULL_VERTICES = 32
SIMPLEX_VERTICES = 4


class Hull(NamedTuple):
    """(V, 3) vertices, and (F, 3) faces that are counter-clockwise seen from outside."""

    vertices: np.ndarray
    faces: np.ndarray


def build_hull(points: np.ndarray, min_thickness: float) -> Hull:
    """A hull of at most `MAX_HULL_VERTICES`, with the bounding box of (N, 3) `points`.

    Flat `points` are first extruded to `min_thickness`, as physics engines need a volume.
    """
    from scipy.spatial import ConvexHull  # Slow to import.

    centred = points - points.mean(axis=0)
    for axis in np.linalg.eigh(centred.T @ centred).eigenvectors.T:
        if np.ptp(centred @ axis) < min_thickness / 2:
            offset = axis * min_thickness / 2
            points = np.concatenate([points - offset, points + offset])
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    # In the unit cube, a thin part gets its vertices across its width as well as along its length.
    unit = (points - low) / extent
    # Q9 adds the furthest point first, TA stops early, and QJ perturbs coplanar points.
    options = f"QJ Q9 TA{MAX_HULL_VERTICES - SIMPLEX_VERTICES}"
    selected = unit[ConvexHull(unit, qhull_options=options).vertices]
    # Merging near-coplanar facets removes the vertices that lie inside a face or on an edge.
    selected = selected[ConvexHull(selected, qhull_options="C-1e-6 Q12").vertices]
    selected = (selected - selected.min(axis=0)) / np.ptp(selected, axis=0)
    hull = ConvexHull(selected)
    faces = hull.simplices
    is_inverted = (compute_area_vectors(selected, faces) * hull.equations[:, :3]).sum(axis=1) < 0
    faces[is_inverted] = faces[is_inverted, ::-1]
    faces, vertices = compact_vertices(faces, low + selected * extent)
    return Hull(vertices, faces)
