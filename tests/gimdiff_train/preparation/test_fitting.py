"""Fitting meshes with the closed charts of the tiled layout."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image
from pydantic import ValidationError

from gim_core import GimError, decode
from gim_core.geometry.surface import Material, Surface
from gim_core.image.tiles import RING_POINTS, ROW_COUNT, TILE_TEXELS
from gim_core.metrics import compute_distances, compute_surface_distance, is_closed
from gimdiff_train.data import image_codec
from gimdiff_train.preparation.conversion import convert_mesh
from gimdiff_train.preparation.fitting import fit_tiles
from gimdiff_train.presets.dataset_config import Layout
from gimdiff_train.procedural import primitives

RESOLUTION = 108
RED, BLUE = Material((1, 0, 0, 1)), Material((0, 0, 1, 1))


def build_surface(*meshes, materials=(RED,)):
    """The meshes take `materials` in rotation."""
    joined = trimesh.util.concatenate(meshes)
    face_material = np.repeat(
        np.arange(len(meshes), dtype=np.int32) % len(materials), [len(x.faces) for x in meshes]
    )
    vertices, faces = np.array(joined.vertices), joined.faces.astype(np.int32)
    uv = np.full((len(vertices), 2), np.nan)
    return Surface(vertices, faces, uv, None, face_material, materials)


def build_box(size, centre=(0, 0, 0)):
    return trimesh.creation.box(size).apply_translation(centre)


def build_sheet():
    corners = [(0, 0, 0), (2, 0, 0), (2, 0, 1), (0, 0, 1)]
    return trimesh.Trimesh(corners, [(0, 2, 1), (0, 3, 2)])


def build_scattered_boxes():
    centres = np.random.default_rng(0).uniform(-1, 1, (300, 3))
    return [build_box((0.08, 0.08, 0.08), centre) for centre in centres]


def split_tiles(array):
    blocks = array.reshape(6, TILE_TEXELS, 6, TILE_TEXELS, -1).swapaxes(1, 2)
    return blocks.reshape(36, TILE_TEXELS, TILE_TEXELS, -1)


def extract_charts(image):
    charts = split_tiles(image.positions)[: len(image.tiles), :ROW_COUNT, :RING_POINTS]
    return charts * image.scale + np.array(image.centre)


def compute_volume(image):
    """Signed, so that it also checks the winding."""
    mesh = decode(image)
    assert is_closed(mesh)
    return np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6


def test_box_equals_the_procedural_box():
    image = fit_tiles(build_surface(build_box((2, 3, 5), (10, 20, 30))), RESOLUTION)
    expected = primitives.make_box((2, 3, 5), (10, 20, 30)).points
    np.testing.assert_allclose(extract_charts(image), expected[None], atol=1e-4)
    assert [tile.name for tile in image.tiles] == ["part"]
    assert image.exact_seams
    assert image.report.lost_share == 0
    assert (split_tiles(image.albedo_srgb)[0] == (255, 0, 0, 255)).all()
    assert not split_tiles(image.albedo_srgb)[1:].any()


@pytest.mark.parametrize(("axis", "direction"), list(zip("xyz", np.eye(3), strict=True)))
def test_cylinder_equals_the_procedural_cylinder(axis, direction):
    cylinder = trimesh.creation.cylinder(0.3, segment=[(0, 0, 0), direction], sections=32)
    charts = extract_charts(fit_tiles(build_surface(cylinder), RESOLUTION))
    np.testing.assert_allclose(
        charts, primitives.make_cylinder(0.3, 1, axis=axis).points[None], atol=2e-3
    )


def test_rotated_box_stays_one_box():
    box = build_box((1, 1, 4)).apply_transform(trimesh.transformations.euler_matrix(0.5, 0.9, 0.3))
    image = fit_tiles(build_surface(box), RESOLUTION)
    assert len(image.tiles) == 1
    assert compute_volume(image) == pytest.approx(4, rel=1e-3)


def test_table_that_is_one_component_becomes_five_boxes():
    cells = np.zeros((10, 7, 6), bool)
    cells[:, -1] = cells[::9, :, ::5] = True
    table = trimesh.util.concatenate([build_box((1, 1, 1), cell) for cell in np.argwhere(cells)])
    # Keep the faces that have an empty cell in front of them.
    in_front = np.rint(table.triangles_center + table.face_normals / 2).astype(int) + 1
    table.update_faces(~np.pad(cells, 1)[tuple(in_front.T)])
    table.merge_vertices()
    table.remove_unreferenced_vertices()
    assert table.body_count == 1

    image = fit_tiles(build_surface(table), RESOLUTION)
    extents = np.ptp(extract_charts(image), axis=(1, 2))
    np.testing.assert_allclose(extents[0], (10, 1, 6), atol=0.01)
    np.testing.assert_allclose(extents[1:, ::2], np.ones((4, 2)), atol=0.01)
    # A leg may end under the top or pass through it.
    assert set(extents[1:, 1].round(2)) <= {6, 7}
    assert compute_volume(image) == pytest.approx(extents.prod(axis=1).sum(), rel=0.001)
    assert image.report.lost_share == 0


def test_cup_is_one_hollow_lathe():
    profile = [(0, 0), (1, 0), (1, 2), (0.8, 2), (0.8, 0.2), (0, 0.2)]
    cup = trimesh.creation.revolve(profile, sections=32)
    cup.vertices = cup.vertices[:, [1, 2, 0]]
    charts = extract_charts(fit_tiles(build_surface(cup), RESOLUTION))
    np.testing.assert_allclose(charts, primitives.make_lathe(profile[1:-1]).points[None], atol=5e-3)


def test_open_sheet_gets_the_minimum_thickness():
    image = fit_tiles(build_surface(build_sheet()), RESOLUTION)
    np.testing.assert_allclose(np.ptp(extract_charts(image), (1, 2)), [(2, 0.008, 1)], atol=1e-4)
    assert compute_volume(image) == pytest.approx(0.016, rel=0.01)


def test_transparent_texels_do_not_colour_the_result():
    texture = np.zeros((8, 8, 4), np.uint8)
    texture[::3] = (0, 255, 0, 255)
    material = Material(texture_srgb=Image.fromarray(texture), nearest=True, alpha_mode="mask")
    surface = build_surface(build_sheet(), materials=(material,))
    image = fit_tiles(replace(surface, uv=surface.vertices[:, ::2]), RESOLUTION)
    assert (split_tiles(image.albedo_srgb)[0] == (0, 255, 0, 255)).all()


def test_touching_boxes_keep_their_colours_and_do_not_weld():
    boxes = build_box((1, 1, 1), (0, 2, 0)), build_box((1, 3, 1))
    image = fit_tiles(build_surface(*boxes, materials=(RED, BLUE)), RESOLUTION)
    colours = split_tiles(image.albedo_srgb)[:2, ..., :3]
    assert (colours == np.array([(0, 0, 255), (255, 0, 0)])[:, None, None]).all()
    assert compute_volume(image) == pytest.approx(4, rel=1e-3)


def test_300_boxes_merge_into_their_rows():
    boxes = [
        build_box((0.95, 1, 1), (column, 0, 3 * row)) for row in range(10) for column in range(30)
    ]
    surface = build_surface(*boxes)
    image = fit_tiles(surface, RESOLUTION)
    assert 10 <= len(image.tiles) <= 36
    assert compute_surface_distance(surface, decode(image), np.random.default_rng(0), 2000) < 0.02
    assert compute_volume(image) == pytest.approx(300, rel=0.1)


@pytest.mark.parametrize("resolution", [18, 54])
def test_tile_limit_holds_and_the_result_is_deterministic(resolution):
    surface = build_surface(*build_scattered_boxes(), materials=(RED, BLUE))
    first, second = (fit_tiles(surface, resolution) for _ in range(2))
    assert 1 <= len(first.tiles) <= (resolution // TILE_TEXELS) ** 2
    assert np.abs(first.positions).max() <= 1
    assert image_codec.pack_image(first) == image_codec.pack_image(second)


def test_dense_sphere_with_random_winding_is_one_part():
    sphere = trimesh.creation.icosphere(5)
    surface = build_surface(sphere)
    faces = np.random.default_rng(0).permuted(surface.faces, axis=1)
    image = fit_tiles(replace(surface, faces=faces), RESOLUTION)
    assert len(image.tiles) == 1
    assert compute_volume(image) == pytest.approx(4 * np.pi / 3, rel=0.07)


def test_lost_share_is_the_area_far_from_the_result():
    image = fit_tiles(build_surface(build_box((2, 2, 2)), build_box((1, 1, 1))), RESOLUTION)
    mesh = decode(image)
    assert compute_distances(np.zeros((1, 3)), mesh.vertices[mesh.faces]) == pytest.approx(
        1, abs=1e-4
    )
    assert image.report.lost_share == pytest.approx(6 / 30, abs=0.03)


def test_invalid_input_is_rejected():
    surface = build_surface(build_box((1, 1, 1)))
    with pytest.raises(GimError, match="multiple of 18, got 64"):
        fit_tiles(surface, 64)
    with pytest.raises(GimError, match="no area"):
        fit_tiles(replace(surface, vertices=surface.vertices * (1, 0, 0)), RESOLUTION)


def test_convert_fits_tiles_and_skips_a_mesh_that_loses_too_much(tmp_path):
    build_box((1, 2, 3)).export(tmp_path / "box.glb")
    trimesh.util.concatenate(build_scattered_boxes()).export(tmp_path / "scattered.glb")
    layout = Layout(resolution=36, tiled=True, max_lost_share=0.3)
    accepted = convert_mesh(tmp_path / "box.glb", layout)
    assert len(image_codec.unpack_image(accepted.header, accepted.packed, 36).tiles) == 1
    skipped = convert_mesh(tmp_path / "scattered.glb", layout)
    assert skipped.outcome == "skipped"
    assert "further than 2% of its size" in skipped.reason


def test_layout_checks_the_grid_and_defaults_to_untiled():
    assert not Layout(resolution=64).tiled
    with pytest.raises(ValidationError, match="multiple of 8, got 108"):
        Layout(resolution=108)
    with pytest.raises(ValidationError, match="multiple of 18, got 64"):
        Layout(resolution=64, tiled=True)
    with pytest.raises(ValidationError, match="expected cartesian"):
        Layout(resolution=108, tiled=True, coordinates="cylindrical")


def test_simplify_approximates_only_a_mesh_with_too_many_charts(tmp_path):
    slats = [build_box((0.09, 1, 0.03), (index / 10, 0, 0)) for index in range(20)]
    source = trimesh.util.concatenate(slats)
    source.export(tmp_path / "slats.glb")
    build_box((1, 2, 3)).export(tmp_path / "box.glb")
    plain, simplifying = Layout(resolution=32), Layout(resolution=32, simplify=True)
    assert convert_mesh(tmp_path / "slats.glb", plain).outcome == "skipped"
    result = convert_mesh(tmp_path / "slats.glb", simplifying)
    assert result.outcome == "accepted"
    image = image_codec.unpack_image(result.header, result.packed, 32)
    assert image.tiles is None
    assert image.report.artist_uv_share == 0
    vertices = decode(image).vertices
    np.testing.assert_allclose(
        [vertices.min(axis=0), vertices.max(axis=0)], source.bounds, atol=0.1
    )
    box = tmp_path / "box.glb"
    assert convert_mesh(box, simplifying) == convert_mesh(box, plain)


def test_simplify_is_stored_only_when_true_and_needs_the_cell_grid():
    assert "simplify" not in Layout(resolution=32).model_dump()
    assert Layout(**Layout(resolution=32, simplify=True).model_dump()).simplify
    with pytest.raises(ValidationError, match="expected tiled = false"):
        Layout(resolution=36, tiled=True, simplify=True)
