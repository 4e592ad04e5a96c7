from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

import gim_core
from gim_core.editing.collision import build_collision_hulls
from gim_core.metrics import sample_faces
from props import build_box, build_sphere, build_table


def compute_clearances(points, hulls):
    """(N,) a lower bound of each point's distance from the hulls, which is negative inside."""
    planes = [ConvexHull(hull.vertices).equations for hull in hulls]
    return np.min([(points @ each[:, :3].T + each[:, 3]).max(axis=1) for each in planes], axis=0)


def assert_valid(hulls, mesh, tolerance):
    assert 1 <= len(hulls) <= 8
    for vertices, faces in hulls:
        hull = trimesh.Trimesh(vertices, faces, process=False)
        assert len(vertices) <= 32
        assert hull.is_volume
        assert hull.volume == pytest.approx(ConvexHull(vertices).volume)
    points = sample_faces(mesh.vertices, mesh.faces, np.random.default_rng(0), 2000)
    assert compute_clearances(points, hulls).max() <= tolerance


@pytest.mark.parametrize("parts", [None, "single"])
def test_a_ball_can_roll_under_a_table_in_both_directions(parts):
    table = gim_core.finish(build_table(), parts=parts)
    hulls = build_collision_hulls(table)
    assert_valid(hulls, table, 1e-5)
    path = np.linspace(-1, 1, 41)[:, None] * np.array([[[1, 0, 0]], [[0, 0, 1]]]) + (0, 0.25, 0)
    assert compute_clearances(path.reshape(-1, 3), hulls).min() > 0.25


def test_a_box_is_its_own_hull_even_without_a_bottom():
    box = build_box((1, 2, 3), (5e6, 0, 0))
    ((vertices, _),) = build_collision_hulls(box.take(box.vertices[box.faces, 1].max(axis=1) > 0))
    np.testing.assert_allclose(np.abs(vertices - (5e6, 0, 0)), [(0.5, 1, 1.5)] * 8, atol=1e-6)


def test_a_sphere_gets_one_hull_with_its_bounds():
    (hull,) = build_collision_hulls(sphere := build_sphere())
    assert_valid([hull], sphere, 0.13)
    np.testing.assert_allclose(np.ptp(hull.vertices, axis=0), 2)


@pytest.mark.parametrize("shear", [0, 1])
def test_a_flat_mesh_gets_a_thin_volume(shear):
    box = build_box()
    square = box.take(box.vertices[box.faces, 1].min(axis=1) > 0)
    square = replace(square, vertices=square.vertices + shear * square.vertices[:, :1] * (0, 1, 0))
    hulls = build_collision_hulls(square)
    assert_valid(hulls, square, 1e-6)
    assert sum(ConvexHull(hull.vertices).volume for hull in hulls) < 0.01


def test_many_parts_are_covered_by_few_hulls():
    centres = np.random.default_rng(0).uniform(-5, 5, (60, 3))
    mesh = gim_core.combine({str(i): build_box(centre=x) for i, x in enumerate(centres)})
    assert_valid(build_collision_hulls(mesh), mesh, 0.5)
