"""How far one shape is from another, whatever their size, position and rotation by 90°."""

import numpy as np

from gim_core import Mesh, metrics

SAMPLE_POINT_COUNT = 400
GRID = np.stack(np.meshgrid(*[np.linspace(-0.3, 0.3, 6)] * 3, indexing="ij"), -1).reshape(-1, 3)
# Quarter turns about Y.
ROTATIONS = [np.linalg.matrix_power([[0, 0, 1], [0, 1, 0], [-1, 0, 0]], k) for k in range(4)]


class Shape:
    """A mesh that is centred and has a diagonal of 1, and points spread evenly over it."""

    def __init__(self, mesh: Mesh) -> None:
        points = (mesh.vertices - mesh.bounds.mean(0)) / np.linalg.norm(np.ptp(mesh.bounds, axis=0))
        self.triangles = points[mesh.faces]
        self.sample_points = metrics.sample_faces(
            points, mesh.faces, np.random.default_rng(0), SAMPLE_POINT_COUNT
        )

    def compute_distances(
        self, sample_points: np.ndarray, rotations: list[np.ndarray]
    ) -> np.ndarray:
        """(4, N) from the points, under each rotation, to this surface."""
        rotated = np.concatenate([sample_points @ rotation for rotation in rotations])
        return metrics.compute_distances(rotated, self.triangles).reshape(len(rotations), -1)

    def compute_outlines(self) -> np.ndarray:
        """(4, K) distances from a coarse grid, by which similar shapes are shortlisted."""
        return self.compute_distances(GRID, ROTATIONS).astype(np.float32)


def compute_chamfer_distance(one: Shape, other: Shape) -> float:
    """The mean point-to-surface distance of the two directions, at the best quarter turn."""
    there = other.compute_distances(one.sample_points, ROTATIONS).mean(axis=1)
    back = one.compute_distances(other.sample_points, [rotation.T for rotation in ROTATIONS]).mean(
        axis=1
    )
    return float((there + back).min() / 2)
