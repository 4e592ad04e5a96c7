"""The exploded view (paper, figure 7)."""

from dataclasses import replace

import numpy as np

from gim_core.arrays.grouping import sum_groups
from gim_core.editing.postprocessing import regroup_parts
from gim_core.geometry.topology import compute_face_areas
from gim_core.mesh import Mesh

# If one part has this fraction of the area, separating the parts would reveal little.
DOMINANT_FRACTION = 0.9


def explode(mesh: Mesh, amount: float = 0.6) -> Mesh:
    """Move each part outwards by `amount` times its distance from the centre.

    A mesh that is nearly all one part comes apart by its charts.
    """
    areas = compute_face_areas(mesh.vertices, mesh.faces)
    if np.bincount(mesh.parts.of_face, areas).max() > DOMINANT_FRACTION * areas.sum():
        mesh = regroup_parts(mesh, "charts")
    parts = mesh.parts
    moments = mesh.vertices.take(mesh.faces.T, axis=0).mean(axis=0) * areas[:, None]
    centres = sum_groups(parts.of_face, moments, len(parts.names))
    centres /= np.maximum(np.bincount(parts.of_face, areas), 1e-300)[:, None]
    part = np.zeros(len(mesh.vertices), np.int64)
    part[mesh.faces] = parts.of_face[:, None]
    moves = amount * (centres - mesh.bounds.mean(axis=0))
    return replace(mesh, vertices=mesh.vertices + moves[part], grouping=parts)
