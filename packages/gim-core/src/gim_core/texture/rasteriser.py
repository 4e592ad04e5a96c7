"""Which triangle is in front at each pixel."""

import numpy as np

from gim_core.arrays.jit import compile_kernel
from gim_core.texture.interpolation import SurfaceSamples


def rasterise_faces(screen: np.ndarray, faces: np.ndarray, resolution: int) -> SurfaceSamples:
    """Rasterise (F, 3) faces. `screen` is each vertex's (V, 3) row, column and nearness."""
    face, weights = (
        np.full((resolution, resolution), -1, np.int32),
        np.zeros((resolution, resolution, 2), np.float32),
    )
    _rasterise_triangles(
        np.ascontiguousarray(screen, np.float64),
        np.ascontiguousarray(faces, np.int32),
        np.full((resolution, resolution), -np.inf),
        face,
        weights,
    )
    return SurfaceSamples(face=face, weights=weights)


@compile_kernel
def _rasterise_triangles(
    screen: np.ndarray,
    faces: np.ndarray,
    depth: np.ndarray,
    face_at: np.ndarray,
    weights: np.ndarray,
) -> None:
    last = len(depth) - 1
    for face in range(len(faces)):
        first, second, third = faces[face, 0], faces[face, 1], faces[face, 2]
        row0, column0 = screen[first, 0], screen[first, 1]
        row1, column1 = screen[second, 0] - row0, screen[second, 1] - column0
        row2, column2 = screen[third, 0] - row0, screen[third, 1] - column0
        det = row1 * column2 - row2 * column1
        if det == 0:
            continue
        top, bottom = int(row0 + min(row1, row2, 0.0)), int(row0 + max(row1, row2, 0.0))
        left = int(column0 + min(column1, column2, 0.0))
        right = int(column0 + max(column1, column2, 0.0))
        for row in range(max(top, 0), min(bottom, last) + 1):
            for column in range(max(left, 0), min(right, last) + 1):
                b = ((row - row0) * column2 - (column - column0) * row2) / det
                c = ((column - column0) * row1 - (row - row0) * column1) / det
                if min(b, c, 1 - b - c) < -1e-9:
                    continue
                z = (1 - b - c) * screen[first, 2] + b * screen[second, 2] + c * screen[third, 2]
                if z > depth[row, column]:
                    depth[row, column], face_at[row, column] = z, face
                    weights[row, column, 0], weights[row, column, 1] = b, c
