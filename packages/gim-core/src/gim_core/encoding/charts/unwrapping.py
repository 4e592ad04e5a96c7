"""Three ways to flatten faces without usable UVs, from the least distorting to the most robust.

Each takes the indices of N faces and returns their (N, 3, 2) corner coordinates.
"""

import numpy as np

from gim_core.encoding.charts.uv_islands import SLIVER_HEIGHT
from gim_core.encoding.charts.xatlas_process import unwrap_in_child
from gim_core.geometry.topology import Topology

# xatlas's time grows much faster than the mesh.
XATLAS_MAX_FACES = 20_000
# xatlas drops faces below an absolute area, so it receives a mesh of this half-size.
XATLAS_SCALE = 100.0


def unwrap_with_xatlas(topology: Topology, faces: np.ndarray) -> np.ndarray:
    """If xatlas times out or crashes, every face is returned collapsed."""
    collapsed = np.zeros((len(faces), 3, 2))
    if len(faces) > XATLAS_MAX_FACES or topology.shapes[faces, 2].max() < SLIVER_HEIGHT:
        return collapsed
    used, corners = np.unique(topology.faces[faces], return_inverse=True)
    uv = unwrap_in_child(topology.points[used] * XATLAS_SCALE, corners.reshape(-1, 3))
    return collapsed if uv is None else np.nan_to_num(uv, posinf=0, neginf=0)


def unwrap_by_projection(topology: Topology, faces: np.ndarray) -> np.ndarray:
    """Project each face along the axis nearest to its normal."""
    corners = topology.points[topology.faces[faces]]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    # Unequal weights keep a plane at exactly 45° from alternating between two axes.
    axis = np.argmax(np.abs(normals) * (1.0, 1.02, 1.01), axis=1)[:, None, None]
    return np.take_along_axis(corners, (axis + np.array([1, 2])) % 3, axis=2) + 4.0 * axis


def unwrap_each_face(topology: Topology, faces: np.ndarray) -> np.ndarray:
    """Flatten each face into a chart of its own."""
    a, b, c = topology.shapes[faces].T
    uv = np.zeros((len(faces), 3, 2))
    uv[:, 1, 0], uv[:, 2, 0], uv[:, 2, 1] = a, b, np.maximum(c, SLIVER_HEIGHT)
    uv[..., 0] += 8.0 * np.arange(len(faces))[:, None]
    return uv
