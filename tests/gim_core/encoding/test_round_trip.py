import numpy as np
import pytest
import trimesh

import gim_core
import shapes
from gim_core import metrics
from gim_core.geometry import compute_face_areas
from gim_core.read import read_surface

CLOSED = {
    "box": lambda: trimesh.creation.box((1, 2, 3)),
    "torus": shapes.build_torus,
    "cone": lambda: trimesh.creation.cone(1, 2),
    "ring": lambda: trimesh.creation.annulus(0.5, 1, 0.2),
    **{f"blob {seed}": lambda seed=seed: shapes.build_blob(seed) for seed in range(4)},
}


def run_round_trip(source, resolution=256, **options):
    return gim_core.decode(gim_core.encode(source, resolution, **options))


@pytest.mark.parametrize("coordinates", ["cartesian", "cylindrical"])
@pytest.mark.parametrize("name", CLOSED)
def test_a_closed_mesh_decodes_closed_outward_and_unmoved(name, coordinates, tmp_path):
    source = CLOSED[name]()
    gim_core.encode(source, 256, coordinates=coordinates).save_pngs(tmp_path / "images")
    mesh = gim_core.decode(gim_core.load(tmp_path / "images"))
    assert metrics.is_closed(mesh)
    assert shapes.as_trimesh(mesh).volume == pytest.approx(source.volume, rel=0.01)
    assert metrics.compute_surface_area(mesh) == pytest.approx(source.area, rel=0.02)
    rng = np.random.default_rng(0)
    assert metrics.compute_surface_distance(read_surface(source), mesh, rng, 2000) < 0.001


def test_a_lid_lying_flush_on_a_box_does_not_weld_into_it(tmp_path):
    # The two touching faces have the same shape, and so the same grid of texels.
    lid = trimesh.creation.box((1, 1, 0.2)).apply_translation((0.25, 0, 0.6))
    source = trimesh.Scene([trimesh.creation.box(), lid])
    for resolution in (120, 124, 128, 132):
        gim_core.encode(source, resolution).save_pngs(tmp_path / str(resolution))
        assert metrics.is_closed(gim_core.decode(gim_core.load(tmp_path / str(resolution))))


def test_sharp_corners_are_kept():
    source = trimesh.creation.icosahedron()
    vertices = run_round_trip(source, 64).vertices
    assert np.linalg.norm(source.vertices[:, None] - vertices, axis=2).min(axis=1).max() < 1e-6


def test_real_openings_stay_open():
    assert metrics.compute_boundary_length(run_round_trip(shapes.build_tube())) == pytest.approx(
        2 * np.pi, 0.01
    )


def test_a_slot_narrower_than_a_texel_stays_open():
    source = shapes.build_patch(
        shapes.map_to_plane, 201, 4, keep=lambda u, v: (u != 0.5) | (abs(v - 0.5) > 0.25)
    )
    assert metrics.compute_boundary_length(read_surface(source)) == pytest.approx(5.01, 0.001)
    assert metrics.compute_boundary_length(run_round_trip(source, 96)) == pytest.approx(5.01, 0.02)


def test_parts_that_lie_close_together_are_not_fused():
    source = trimesh.Scene([shapes.build_square(), shapes.build_square(at=(1.0005, 0, 0))])
    assert metrics.compute_boundary_length(run_round_trip(source)) == pytest.approx(8, 1e-3)


def test_strips_that_touch_in_the_texture_are_not_bridged():
    def point_at(u, v):
        return u, v, np.sign(u - 0.5) * np.maximum(v - 0.3, 0) / 2

    source = shapes.build_patch(point_at, 201, 10, keep=lambda u, v: (u != 0.5) | (v < 0.3))
    assert metrics.compute_surface_area(run_round_trip(source, 96)) == pytest.approx(
        source.area, 0.01
    )


def test_a_wire_thinner_than_a_texel_keeps_its_area():
    wire = shapes.build_tube().apply_scale((0.004, 1, 0.004)).apply_translation((2, 0, 0))
    mesh = run_round_trip(trimesh.Scene([shapes.build_square(), wire]), 128)
    of_wire = mesh.faces[mesh.vertices[mesh.faces[:, 0], 0] > 1.5]
    assert compute_face_areas(mesh.vertices, of_wire).sum() == pytest.approx(wire.area, 0.05)


@pytest.mark.parametrize("name", ["torus", "box", "cone"])
def test_the_azimuth_does_not_jump_inside_a_chart(name):
    image = gim_core.encode(CLOSED[name](), 256, coordinates="cylindrical")
    radius, azimuth, _ = image.positions.transpose(2, 0, 1)
    for arrange_axes in (np.asarray, np.transpose):
        both = arrange_axes(image.mask)[1:] & arrange_axes(image.mask)[:-1]
        steps = np.abs(np.diff(arrange_axes(azimuth), axis=0))
        # Beside the axis, one step may span the quadrant that a chart has there.
        assert steps[both].max() <= 0.5 + 1e-3
        assert steps[both & (arrange_axes(radius)[1:] > -0.8)].max() < 0.1


def test_cylindrical_values_are_radius_azimuth_and_height():
    image = gim_core.encode(shapes.build_tube(), 128, coordinates="cylindrical")
    radius, azimuth, height = image.positions[image.mask].T
    np.testing.assert_allclose(radius, 2**0.5 - 1, atol=0.005)
    assert [azimuth.min(), azimuth.max(), height.min(), height.max()] == [-1, 1, -1, 1]


def test_encoding_is_repeatable():
    first, second = (gim_core.encode(shapes.build_blob(0), 128) for _ in range(2))
    assert (first.positions == second.positions).all()
    assert (first.albedo_srgb == second.albedo_srgb).all()
