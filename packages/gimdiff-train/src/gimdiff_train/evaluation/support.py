"""Whether a mesh's parts hold together, and whether it stands on the ground."""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

from gim_core import Mesh
from gim_core.arrays import compile_kernel

# Along the longest side. Gaps of up to two voxels count as contact.
VOXEL_COUNT = 128
# Vertices within this fraction of the longest side from the lowest one touch the ground.
CONTACT_FRACTION = 0.015


def find_floating_parts(mesh: Mesh) -> list[str]:
    """The names of the parts that no chain of touching parts joins to the ground."""
    extent = np.ptp(mesh.bounds, axis=0)
    points = (mesh.vertices - mesh.bounds[0]) * (VOXEL_COUNT / extent.max()) + 1.5
    surface = np.zeros(points.max(axis=0).astype(int) + 2, bool)
    _mark_voxels(points, mesh.faces, surface)
    background = ndimage.label(~surface)[0]
    component = ndimage.label(background != background[0, 0, 0], np.ones((3, 3, 3)))[0]
    face_component = component[*points[mesh.faces[:, 0]].astype(int).T]
    floating = ~np.isin(face_component, component[:, :4])
    return [mesh.parts.names[index] for index in np.unique(mesh.parts.of_face[floating])]


def is_standing(mesh: Mesh) -> bool:
    """Whether the surface's centroid is above the convex hull of its contacts with the ground."""
    corners = mesh.vertices[mesh.faces]
    areas = np.linalg.norm(np.cross(*np.diff(corners, axis=1).swapaxes(0, 1)), axis=1)
    centroid = np.average(corners.mean(axis=1), axis=0, weights=areas)[::2]
    tolerance = CONTACT_FRACTION * np.ptp(mesh.bounds, axis=0).max()
    contacts = mesh.vertices[mesh.vertices[:, 1] < mesh.bounds[0, 1] + tolerance, ::2]
    try:
        edges = ConvexHull(contacts).equations
    except QhullError:
        return False
    return bool((edges[:, :2] @ centroid + edges[:, 2]).max() < tolerance)


@compile_kernel
def _mark_voxels(points: np.ndarray, faces: np.ndarray, voxels: np.ndarray) -> None:
    for face in faces:
        a, b, c = points[face[0]], points[face[1]], points[face[2]]
        steps = int(2 * max(np.abs(b - a).max(), np.abs(c - a).max(), np.abs(c - b).max())) + 1
        for i in range(steps + 1):
            for j in range(steps + 1 - i):
                u, v = i / steps, j / steps
                x = a[0] + u * (b[0] - a[0]) + v * (c[0] - a[0])
                y = a[1] + u * (b[1] - a[1]) + v * (c[1] - a[1])
                z = a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2])
                voxels[int(x), int(y), int(z)] = True
