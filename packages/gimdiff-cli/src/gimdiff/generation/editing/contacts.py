"""Whether a mesh's parts hold together."""

from itertools import permutations

import numpy as np

from gim_core import Mesh
from gim_core.arrays import label_components
from gim_core.geometry import compute_face_areas
from gim_core.metrics import compute_distances, sample_faces

# Parts touch if their gap is at most this fraction of the mesh's largest extent.
MAX_GAP = 0.005
SAMPLES_PER_PART = 300


def count_part_groups(mesh: Mesh) -> int:
    """The number of groups of parts that touch, directly or through others."""
    rng, max_gap = np.random.default_rng(0), MAX_GAP * np.ptp(mesh.bounds, axis=0).max()
    has_area = compute_face_areas(mesh.vertices, mesh.faces) > 0
    triangles, points = [], []
    for index in np.unique(mesh.parts.of_face[has_area]):
        faces = mesh.faces[mesh.parts.of_face == index]
        samples = sample_faces(mesh.vertices, faces, rng, SAMPLES_PER_PART)
        triangles.append(mesh.vertices[faces])
        points.append(np.concatenate([samples, mesh.vertices[np.unique(faces)]]))
    boxes = [(each.min(axis=0) - max_gap, each.max(axis=0) + max_gap) for each in points]

    contacts = [(0, 0)]
    for one, other in permutations(range(len(points)), 2):
        low, high = boxes[other]
        nearby = points[one][((points[one] >= low) & (points[one] <= high)).all(axis=1)]
        if len(nearby) and compute_distances(nearby, triangles[other]).min() <= max_gap:
            contacts.append((one, other))
    return int(label_components(len(points), *np.array(contacts).T).max()) + 1
