from dataclasses import replace

import numpy as np
import pytest
import trimesh

import gim_core
from gim_core import Mesh, metrics
from gim_core.decoding.slivers import collapse_slivers
from gim_core.image.triangulation import triangulate_texels


def compute_sliver_fraction(mesh):
    corners = mesh.vertices[mesh.faces]
    edge_lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
    areas = trimesh.triangles.area(corners)
    return np.mean(edge_lengths.max(axis=1) * edge_lengths.sum(axis=1) / (4 * 3**0.5 * areas) > 4)


def build_sheet(columns, heights=0):
    x, y = np.meshgrid(columns, -np.arange(len(columns)))
    points = np.dstack([x, y, heights + 0 * x]).astype(np.float32)
    faces = triangulate_texels(points, np.ones(x.shape, bool))[1]
    uv = np.indices(x.shape)[::-1].reshape(2, -1).T / np.float32(len(x))
    return Mesh(points.reshape(-1, 3).astype(float), faces, uv, np.zeros((32, 32, 4), np.uint8))


@pytest.mark.parametrize("seed", range(4))
def test_thin_triangles_go_and_the_surface_stays(seed):
    steps = np.ones(30)
    steps[np.random.default_rng(seed).choice(np.arange(2, 28, 2), 5, replace=False)] = 0.05
    before = build_sheet(steps.cumsum())
    after = collapse_slivers(before)
    assert compute_sliver_fraction(before) > 0.15
    assert compute_sliver_fraction(after) < 0.01
    assert metrics.compute_surface_area(after) == pytest.approx(
        metrics.compute_surface_area(before)
    )
    assert metrics.compute_boundary_length(after) == pytest.approx(
        metrics.compute_boundary_length(before)
    )


def test_even_triangles_are_left_alone():
    before = build_sheet(np.arange(12))
    after = collapse_slivers(before)
    np.testing.assert_allclose(
        after.vertices[after.faces], before.vertices[before.faces], atol=1e-9
    )


def test_cleaning_collapses_slivers_and_keeps_the_mesh_closed():
    image = gim_core.encode(trimesh.creation.icosphere(3), 96, cell_texels=8)
    noise = np.random.default_rng(0).normal(0, 0.004, image.positions.shape)
    positions = (image.positions + noise).astype(np.float32)
    rough = replace(image, positions=positions, exact_seams=False)
    plain, clean = (gim_core.decode(rough, clean=clean) for clean in (False, True))
    assert compute_sliver_fraction(clean) < min(0.01, compute_sliver_fraction(plain) / 3)
    assert metrics.compute_boundary_length(clean) <= metrics.compute_boundary_length(plain)
    assert metrics.compute_surface_area(clean) == pytest.approx(4 * np.pi, rel=0.03)


def test_a_wire_keeps_its_thickness():
    wire = trimesh.creation.box((0.01, 0.6, 0.01)).apply_translation((1.2, 0, 0))
    image = gim_core.encode(
        trimesh.Scene([trimesh.creation.icosphere(3), wire]), 128, cell_texels=8
    )
    mesh = gim_core.decode(replace(image, exact_seams=False), clean=True)
    kept = mesh.take(mesh.vertices[mesh.faces[:, 0], 0] > 1.1)
    assert metrics.compute_surface_area(kept) == pytest.approx(wire.area, rel=0.15)
