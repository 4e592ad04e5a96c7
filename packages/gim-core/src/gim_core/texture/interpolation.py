"""Points on a surface as faces and barycentric weights, and attributes at those points."""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_lean_kernel


@dataclass(frozen=True)
class SurfaceSamples:
    """Points on faces.

    Attributes:
        face: (R, R) int32, or -1 where there is none.
        weights: (R, R, 2) float32 barycentric weights of the face's second and third corners.
    """

    face: np.ndarray
    weights: np.ndarray


def interpolate_attributes(
    samples: SurfaceSamples, faces: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Blend (V, K) per-vertex `values` at every sample, giving (R, R, K) float32; 0 elsewhere."""
    out = np.zeros((*samples.face.shape, values.shape[1]), np.float32)
    _interpolate_samples(
        samples.face.ravel(),
        samples.weights.reshape(-1, 2),
        np.ascontiguousarray(faces, np.int64),
        np.ascontiguousarray(values, np.float64),
        out.reshape(-1, values.shape[1]),
    )
    return out


@compile_lean_kernel
def _interpolate_samples(
    face_at: np.ndarray, weights: np.ndarray, faces: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    """Neighbouring samples mostly lie on one face, so its values are read once for each run."""
    start = 0
    for stop in range(1, len(face_at) + 1):
        face = face_at[as_index(start)]
        if stop < len(face_at) and face_at[as_index(stop)] == face:
            continue
        for channel in range(values.shape[1] if face >= 0 else 0):
            row = as_index(face)
            first = values[as_index(faces[row, 0]), channel]
            to_second = values[as_index(faces[row, 1]), channel] - first
            to_third = values[as_index(faces[row, 2]), channel] - first
            for texel in range(as_index(start), as_index(stop)):
                out[texel, channel] = (
                    first + weights[texel, 0] * to_second + weights[texel, 1] * to_third
                )
        start = stop
