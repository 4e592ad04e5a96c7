"""Faces that a loaded mesh stores once for each side, as SketchUp does."""

import numpy as np

from gim_core.arrays.grouping import label_rows
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.geometry.topology import label_points, sort_corners
from gim_core.two_sided.back_faces import remove_back_faces

HASH_FACTORS = (0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x14057B7EF767814F)
# Fewer twins are accidents, as in a decoded mesh, and do not justify a visibility test.
MIN_TWIN_FRACTION = 0.02


def find_twin_faces(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(F,) whether another face has the same three positions, in reverse order."""
    bits = (vertices.astype(np.float64) + 0.0).view(np.int64)
    # Sorting hashes rules out most faces in a fraction of the time that labelling takes.
    hashes = (bits ^ (bits >> 32)) @ np.array(HASH_FACTORS)
    hashes = (hashes ^ (hashes >> 29)).take(faces.T).sum(axis=0)
    ordered = np.sort(hashes)
    is_twin = np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])
    welded = label_points(vertices[faces[is_twin].ravel()])[0].reshape(-1, 3)
    label = label_rows(sort_corners(welded))[0]
    first, second, third = welded.T
    even_count = np.bincount(label, (first < second) ^ (second < third) ^ (third < first))
    is_twin[is_twin] = ((even_count > 0) & (even_count < np.bincount(label))).take(label)
    return is_twin


def remove_inner_sides[M: TexturedMesh](mesh: M) -> M:
    """Keep the outer side of each two-sided face."""
    if find_twin_faces(mesh.vertices, mesh.faces).mean() < MIN_TWIN_FRACTION:
        return mesh
    kept = remove_back_faces(mesh.to_surface()).faces
    label = label_rows(np.concatenate([kept, mesh.faces]))[0]
    return mesh.take(label[len(kept) :] <= label[: len(kept)].max())
