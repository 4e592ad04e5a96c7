"""Arrays for learning, a caller's own arrays, and omages' files."""

import numpy as np
import pytest

import gim_core
import shapes
from gim_core import GimError, build_geometry_image, metrics
from gim_core.geometry.topology import compute_area_vectors
from gim_core.image import convert_from_omage, convert_to_omage, save_omage

ROWS, COLUMNS = np.mgrid[:8, :8]
# It faces +Z, as the image is seen.
PLANE = np.dstack([COLUMNS, -ROWS, 0 * ROWS]) + np.array([10, 20, 30])


@pytest.mark.parametrize("coordinates", ["cartesian", "cylindrical"])
def test_a_spheres_normals_point_outwards(coordinates):
    image = gim_core.encode(shapes.build_ball(), 64, coordinates=coordinates)
    normals = image.compute_normals()
    cosines = (normals * image.get_cartesian_positions()).sum(axis=2)[image.mask]
    assert np.quantile(cosines, 0.02) > 0.95
    assert not normals[~image.mask].any()


def test_each_chart_has_an_index_from_the_largest_down():
    image = gim_core.encode(shapes.build_signpost(), 64)
    index = image.compute_chart_index()
    np.testing.assert_array_equal(index >= 0, image.mask)
    sizes = np.bincount(index[image.mask]).tolist()
    assert len(sizes) == image.report.charts
    assert sizes == sorted(sizes, reverse=True)


def test_own_arrays_decode_in_their_units():
    positions = np.where((COLUMNS < 6)[..., None], PLANE, np.nan)
    roughness = np.where(COLUMNS < 6, 0.2, np.nan)
    image = build_geometry_image(positions, albedo_srgb=(1, 0, 0.2), roughness=roughness)
    mesh = gim_core.decode(image)
    np.testing.assert_allclose(mesh.bounds, [[10, 13, 30], [15, 20, 30]], atol=1e-5)
    assert (mesh.albedo_srgb == (255, 0, 51, 255)).all()
    assert (mesh.maps.orm == (255, 51, 0)).all()
    assert (image.compute_normals()[image.mask] == (0, 0, 1)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positions": PLANE.transpose(2, 0, 1)}, r"positions as \(R, R, 3\).*got \(3, 8, 8\)"),
        ({"positions": [[1], [1, 2]]}, "rectangular"),
        ({"positions": "a.npz"}, "positions as numbers"),
        ({"positions": PLANE * 0}, "span a surface"),
        ({"positions": PLANE * np.nan, "mask": ROWS > 2}, "finite positions.*row 3, column 0"),
        ({"mask": np.full((8, 8), 0.7)}, "0 or 1, got 0.7"),
        ({"mask": ROWS == 2}, "at least 3 texels"),
        ({"mask": np.ones((4, 4))}, r"mask as \(8, 8\)"),
        (
            {"albedo_srgb": np.full((8, 8, 3), 255.0)},
            "albedo_srgb from 0 to 1, or as uint8, got 255",
        ),
        ({"albedo_srgb": np.zeros((3, 8, 8))}, "albedo_srgb as a constant or"),
        ({"metalness": np.nan}, "metalness from 0 to 1"),
        ({"metalness": ROWS / 8, "roughness": np.eye(4)}, "of one size"),
        ({"normals": np.ones((4, 4, 3))}, r"normals as \(8, 8, 3\)"),
    ],
)
def test_invalid_arrays_are_rejected(arguments, message):
    with pytest.raises(GimError, match=message):
        build_geometry_image(**({"positions": PLANE} | arguments))


def build_omage():
    """A floor at z = 0.5 in two charts. The second is mirrored, which only its normals show."""
    omage = np.zeros((8, 8, 12))
    omage[..., 0], omage[..., 1] = np.where(COLUMNS < 4, COLUMNS, 11 - COLUMNS) / 7, ROWS / 7
    omage[..., 2:] = 0.75, 1, 0.5, 0.5, 1, 0.2159, 0, 1, 1, 0.2
    omage[:, 3] = 0
    return np.rint(omage * 65535).astype(np.uint16)


def test_an_omage_file_opens_upright_with_its_materials(tmp_path):
    np.savez_compressed(tmp_path / "omage_tensor.npz", build_omage())
    mesh = gim_core.decode(gim_core.load(tmp_path / "omage_tensor.npz"), stitch=False)
    np.testing.assert_allclose(mesh.bounds, [[-1, 0.5, -1], [1, 0.5, 1]], atol=1e-4)
    assert (compute_area_vectors(mesh.vertices, mesh.faces)[:, 1] > 0).all()
    assert (mesh.albedo_srgb == (128, 0, 255, 255)).all()
    assert (mesh.maps.orm == (255, 51, 255)).all()
    np.testing.assert_allclose(mesh.maps.tangent_normals - np.array([128, 128, 255]), 0, atol=1)


def test_an_omage_is_written_as_it_was_read():
    omage = build_omage()
    omage[..., 2] = 32768 * (COLUMNS != 3)  # Centred, as every written one is.
    np.testing.assert_allclose(convert_to_omage(convert_from_omage(omage)), omage, atol=8)


def test_an_encoded_mesh_survives_an_omage_file(tmp_path):
    image = gim_core.encode(shapes.build_torus(), 48, albedo_resolution=96)
    save_omage(image, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as file:
        assert (file["arr_0"].shape, file["arr_0"].dtype) == ((48, 48, 12), np.uint16)
        assert convert_from_omage(file["arr_0"][..., :4] / 65535).normals is None
    loaded = gim_core.load(tmp_path / "a.npz")
    np.testing.assert_allclose(loaded.positions, image.positions, atol=2e-3)
    assert metrics.is_closed(gim_core.decode(loaded))


@pytest.mark.parametrize(
    ("omage", "message"),
    [
        (np.zeros((12, 8, 8)), r"\(R, R, 12\)"),
        (np.zeros((8, 8, 12), np.uint8), "uint16 or floats"),
        (build_omage() / 32767.5 - 1, "from 0 to 1, got -1 to 1"),
        (np.zeros((8, 8, 12)), "at least 3 texels"),
    ],
)
def test_an_invalid_omage_is_rejected(omage, message):
    with pytest.raises(GimError, match=message):
        convert_from_omage(omage)
