import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

from gim_core.geometry import normalise_surface, weld_vertices
from gim_core.read import read_surface
from gimdiff_train.preparation.scan_detection import is_scan


def build_irregular_sphere(point_count):
    points = np.random.default_rng(0).normal(size=(point_count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    hull = ConvexHull(points)
    normals = np.cross(*np.diff(points[hull.simplices], axis=1).transpose(1, 0, 2))
    is_outward = (normals * hull.equations[:, :3]).sum(axis=1, keepdims=True) > 0
    return trimesh.Trimesh(points, np.where(is_outward, hull.simplices, hull.simplices[:, ::-1]))


def build_regular_sphere():
    """Noise removes the icosphere's symmetry, so that only its valences are regular."""
    sphere = trimesh.creation.icosphere(4)
    sphere.vertices += np.random.default_rng(0).normal(0, 0.008, sphere.vertices.shape)
    return sphere


def build_two_spheres():
    sphere = build_irregular_sphere(3000)
    return sphere + sphere.copy().apply_translation((3, 0, 0))


@pytest.mark.parametrize(
    ("build_mesh", "expected"),
    [
        (lambda: build_irregular_sphere(3000), True),
        (lambda: build_irregular_sphere(2000), False),
        (build_regular_sphere, False),
        (build_two_spheres, False),
    ],
)
def test_only_one_dense_irregular_component_is_a_scan(build_mesh, expected):
    surface = normalise_surface(read_surface(build_mesh()))[0]
    assert is_scan(weld_vertices(surface, join_parts=True)) == expected
