"""Similarity transforms, which relate a model's coordinates to a mesh's."""

from dataclasses import dataclass, field

import numpy as np

# A fitted rotation this near to quarter turns is exactly those, so that new parts are not tilted.
MAX_SNAP_RADIANS = 0.01


@dataclass(frozen=True, eq=False)
class Similarity:
    """Maps a point p to `scale` · `rotation` p + `offset`."""

    scale: float
    offset: np.ndarray
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))

    def transform_points(self, points: np.ndarray) -> np.ndarray:
        return self.scale * points @ self.rotation.T + self.offset

    def invert(self) -> Similarity:
        return Similarity(
            1 / self.scale, -self.offset @ self.rotation / self.scale, self.rotation.T
        )


def fit_similarity(points: np.ndarray, targets: np.ndarray) -> Similarity:
    """The least-squares transform of (N, 3) `points` onto `targets` (Umeyama 1991)."""
    points, targets = points.astype(np.float64), targets.astype(np.float64)
    mean, target_mean = points.mean(axis=0), targets.mean(axis=0)
    covariance = (targets - target_mean).T @ (points - mean)
    left, _, right = np.linalg.svd(covariance)
    rotation = left * [1, 1, np.sign(np.linalg.det(left @ right))] @ right
    if np.abs(rotation - rotation.round()).max() < MAX_SNAP_RADIANS:
        rotation = rotation.round()
    variance = max(float(np.square(points - mean).sum()), np.finfo(float).tiny)
    scale = float((covariance * rotation).sum()) / variance
    return Similarity(scale, target_mean - scale * rotation @ mean, rotation)
