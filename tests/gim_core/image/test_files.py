import json
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
from gim_core import GimError
from gim_core.files import stage_output
from gim_core.image.png_io import quantise_points
from gim_core.read import read_surface

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def image():
    return gim_core.encode(
        shapes.build_torus().apply_translation((5, 6, 7)), 48, albedo_resolution=96
    )


@pytest.mark.parametrize(
    ("method", "name", "tolerance"), [("save", "a.npz", 0), ("save_pngs", "a", 4.6e-5)]
)
def test_a_saved_image_loads_whole(image, method, name, tolerance, tmp_path):
    getattr(image, method)(tmp_path / name)
    loaded = gim_core.load(tmp_path / name)
    assert np.abs(loaded.positions - image.positions).max() <= tolerance
    assert (loaded.mask == image.mask).all()
    assert (loaded.albedo_srgb == image.albedo_srgb).all()
    assert loaded.format_header() == image.format_header()


@pytest.mark.parametrize("name", ["version-1.npz", "version-1"])
def test_files_of_every_released_format_still_open(name):
    mesh = gim_core.decode(gim_core.load(STORED / name))
    np.testing.assert_allclose(shapes.as_trimesh(mesh).bounds, [[5, 6, 7], [7, 7, 7]], atol=1e-3)
    assert tuple(mesh.albedo_srgb[2, 2]) == (*shapes.RED, 255)


@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_truncated_file_is_rejected_by_name(image, keep, tmp_path):
    path = tmp_path / "cut.npz"
    image.save(path)
    path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
    with pytest.raises(GimError, match=r"cut\.npz: .*damaged"):
        gim_core.load(path)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"header": json.dumps({"version": 99})}, "version 99"),
        ({"mask": np.ones((4, 4), bool)}, "expected positions"),
        ({"positions": np.full((48, 48, 3), np.nan, np.float32)}, "finite"),
        ({"positions": np.array([object()])}, "damaged"),
    ],
)
def test_wrong_content_is_rejected(image, change, reason, tmp_path):
    image.save(tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as file:
        np.savez(tmp_path / "b.npz", **dict(file) | change)
    with pytest.raises(GimError, match=reason):
        gim_core.load(tmp_path / "b.npz")


def test_rounding_to_16_bits_neither_merges_nor_separates_points():
    points = np.float32([[0.5, 0.5, 0.5], [0.5, 0.5, 0.500001], [0.5, 0.5, 0.500001], [0.5] * 3])
    first, second, third, fourth = map(tuple, quantise_points(points))
    assert first == fourth != second == third


def test_positions_saved_again_with_8_bits_are_rejected(image, tmp_path):
    image.save_pngs(tmp_path / "a")
    with Image.open(tmp_path / "a/positions.png") as positions:
        positions.convert("RGB").save(tmp_path / "a/positions.png")
    with pytest.raises(GimError, match="16-bit"):
        gim_core.load(tmp_path / "a")


def test_pngs_never_replace_a_directorys_content(image, tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(GimError, match="cannot be written"):
        image.save_pngs(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def fail_halfway():
        with stage_output(tmp_path / "a") as temporary:
            temporary.write_text("half")
            raise OSError(28, "No space left on device")

    (tmp_path / "a").write_text("old")
    with pytest.raises(GimError, match="No space"):
        fail_halfway()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_another_reader_finds_the_mesh_and_a_plain_material(image, tmp_path):
    mesh = gim_core.decode(image)
    mesh.export(tmp_path / "a.glb")
    (loaded,) = trimesh.load(tmp_path / "a.glb", process=False).geometry.values()
    np.testing.assert_allclose(loaded.triangles, mesh.vertices[mesh.faces], atol=1e-6)
    uv = mesh.to_trimesh().visual.uv[mesh.faces]
    np.testing.assert_allclose(loaded.visual.uv[loaded.faces], uv, atol=1e-6)
    assert (
        np.einsum("fi,fi->f", loaded.vertex_normals[loaded.faces[:, 0]], loaded.face_normals) > 0
    ).all()
    material = loaded.visual.material
    assert (material.metallicFactor, material.baseColorFactor) == (0, None)
    assert (np.asarray(material.baseColorTexture) == mesh.albedo_srgb[..., :3]).all()


def test_only_the_translucent_faces_are_blended(tmp_path):
    image = gim_core.encode(
        trimesh.Scene([shapes.build_square(), shapes.build_square(2, 1, (0, 0, 1))]), 32
    )
    image.albedo_srgb[image.positions[..., 2] < 0, 3] = 100
    gim_core.decode(image).export(tmp_path / "a.glb")
    parts = trimesh.load(tmp_path / "a.glb", process=False).geometry.values()
    areas = {part.visual.material.alphaMode: part.area for part in parts}
    assert areas == pytest.approx({"BLEND": 1, "MASK": 2})


def test_a_mesh_far_from_the_origin_keeps_its_precision(tmp_path):
    mesh = gim_core.decode(gim_core.encode(shapes.build_square(at=(5e6, 0, 4e6)), 16))
    mesh.export(tmp_path / "far.glb")
    far = read_surface(tmp_path / "far.glb")
    assert np.abs(far.vertices[far.faces] - mesh.vertices[mesh.faces]).max() < 1e-6


def test_export_rejects_another_formats_name(image, tmp_path):
    with pytest.raises(GimError, match=r"ends in \.glb"):
        gim_core.decode(image).export(tmp_path / "a.fbx")
