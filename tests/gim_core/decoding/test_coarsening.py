import numpy as np
import pytest
import trimesh

import gim_core
from gim_core import GeometryImage, Mesh, metrics
from gim_core.decoding.coarsening import triangulate_coarsely
from gim_core.geometry.topology import compute_signed_areas, pair_half_edges

RESOLUTION = 256


def build_box_image(noise):
    """Six charts that are not aligned with the blocks, with a ridge across the first."""
    u, v = np.mgrid[-1:1:75j, -1:1:75j]
    positions, mask = np.zeros((RESOLUTION, RESOLUTION, 3)), np.zeros((RESOLUTION,) * 2, bool)
    for chart in range(6):
        sign, (row, column) = 1 - 2 * (chart % 2), 3 + 77 * np.array(divmod(chart, 3))
        ridge = (chart == 0) * 0.4 * (1 - np.maximum(abs(u), abs(v)))
        texels = np.s_[row : row + 75, column : column + 75]
        positions[texels] = np.roll(np.dstack([sign * u, v, sign + ridge]), chart // 2, axis=2) / 2
        mask[texels] = True
    positions += np.random.default_rng(0).normal(0, noise, positions.shape) * mask[..., None]
    return GeometryImage(positions.astype(np.float32), mask, np.zeros((8, 8, 4), np.uint8))


@pytest.mark.parametrize("noise", [0, 5e-4])
def test_a_noisy_box_is_meshed_closed_from_few_faces(noise):
    image = build_box_image(noise)
    full = gim_core.decode(build_box_image(0), stitch=False)
    assert len(triangulate_coarsely(image.positions, image.mask, 300).faces) < len(full.faces) / 10
    mesh = gim_core.decode(image, clean=True, faces=300)
    assert metrics.is_closed(mesh)
    assert len(mesh.faces) == 300
    assert metrics.compute_surface_area(mesh) == pytest.approx(
        metrics.compute_surface_area(full), rel=0.02
    )
    distance = metrics.compute_surface_distance(full, mesh, np.random.default_rng(0), 1000)
    assert distance < 0.001 + 2 * noise


@pytest.mark.parametrize("seed", range(3))
def test_an_irregular_chart_keeps_its_topology_and_orientation(seed):
    row, column = np.indices((RESOLUTION, RESOLUTION))
    mask = np.hypot(row - 128, column - 128) < 120
    for centre in np.random.default_rng(seed).integers(20, 236, (12, 2)):
        mask &= np.hypot(row - centre[0], column - centre[1]) > centre[0] % 13
    positions = (np.dstack([column, -row, 20 * np.sin(row / 30)]) / 256).astype(np.float32)
    full = gim_core.decode(
        GeometryImage(positions, mask, np.zeros((8, 8, 4), np.uint8)), stitch=False
    )
    faces, points, texels, _ = triangulate_coarsely(positions, mask, 300)
    coarse = Mesh(points, faces, None, None)

    assert (compute_signed_areas(texels[faces]) > 0).all()
    assert np.bincount(pair_half_edges(faces)[0]).max() == 2
    expected, actual = (trimesh.Trimesh(x.vertices, x.faces, process=False) for x in (full, coarse))
    assert actual.euler_number == expected.euler_number
    assert actual.area == pytest.approx(expected.area, rel=0.005)


def test_a_large_budget_is_not_coarsened():
    image = build_box_image(0)
    assert triangulate_coarsely(image.positions, image.mask, 5000) is None


def test_an_image_of_noise_is_meshed_within_its_budget():
    positions = np.random.default_rng(0).uniform(-1, 1, (32, 32, 3)).astype(np.float32)
    image = GeometryImage(positions, np.ones((32, 32), bool), np.zeros((8, 8, 4), np.uint8))
    assert 0 < len(gim_core.decode(image, clean=True, faces=100).faces) <= 100
