import warnings

import numpy as np
import pytest
import trimesh

import gim_core
import shapes
from gim_core import GimError
from gim_core.errors import OpenMeshWarning


@pytest.fixture(scope="module")
def mesh():
    box = trimesh.creation.box(bounds=[(0, 0, 0), (0.1, 0.3, 0.2)])
    return gim_core.decode(gim_core.encode(box, 32))


@pytest.mark.filterwarnings("error")
def test_a_slicer_sees_z_up_and_millimetres(mesh, tmp_path):
    actual = trimesh.load(*mesh.export(tmp_path / "a.stl"))
    np.testing.assert_allclose(actual.bounds, [[0, -200, 0], [100, 0, 300]], atol=1e-3)
    assert actual.volume == pytest.approx(6e6, 1e-4)


@pytest.mark.parametrize("up", [None, "y"])
@pytest.mark.parametrize("units", [None, "m"])
def test_every_frame_is_read_back(mesh, tmp_path, up, units):
    actual = gim_core.load_mesh(*mesh.export(tmp_path / "a.stl", up=up, units=units))
    np.testing.assert_allclose(actual.bounds, mesh.bounds, atol=1e-6)


def test_a_file_of_the_first_release_is_read_unchanged(mesh, tmp_path):
    (path,) = mesh.export(tmp_path / "a.stl", up="y", units="m")
    path.write_bytes(b"GIMDiffusion 0.1.0 seed=7".ljust(80) + path.read_bytes()[80:])
    np.testing.assert_allclose(gim_core.load_mesh(path).bounds, mesh.bounds, atol=1e-6)


@pytest.mark.parametrize("file_type", ["stl", "stl_ascii"])
def test_a_foreign_file_keeps_its_coordinates_in_a_round_trip(tmp_path, file_type):
    expected = trimesh.creation.box(bounds=[(1, 2, 3), (11, 22, 43)])
    expected.export(tmp_path / "a.stl", file_type=file_type)
    mesh = gim_core.decode(gim_core.encode(tmp_path / "a.stl", 32))
    assert np.ptp(mesh.bounds, axis=0) == pytest.approx([0.01, 0.04, 0.02], 1e-4)
    actual = trimesh.load(*mesh.export(tmp_path / "b.stl"))
    np.testing.assert_allclose(actual.bounds, expected.bounds, atol=1e-4)


def test_an_open_mesh_is_written_with_a_warning(tmp_path):
    square = gim_core.decode(gim_core.encode(shapes.build_square(), 8), faces=4)
    with pytest.warns(OpenMeshWarning, match="a.stl: is not closed"):
        assert square.export(tmp_path / "a.stl")[0].exists()


def test_closed_parts_that_share_an_edge_are_closed(mesh, tmp_path):
    box = trimesh.creation.box()
    both = trimesh.util.concatenate([box, box.copy().apply_translation((1, 1, 0))])
    uv = np.zeros((16, 2), np.float32)
    with warnings.catch_warnings(action="error"):
        touching = gim_core.Mesh(both.vertices, both.faces.astype(np.int32), uv, mesh.albedo_srgb)
        assert touching.export(tmp_path / "a.stl")[0].exists()


def test_only_stl_can_be_in_millimetres(mesh, tmp_path):
    with pytest.raises(GimError, match="always in metres"):
        mesh.export(tmp_path / "a.obj", units="mm")
