from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
from gim_core import GimError, metrics
from shapes import build_ball, build_noisy_image


@pytest.fixture(scope="module")
def post():
    return gim_core.encode(shapes.build_signpost(), 64)


def get_colours(mesh):
    column, row = (mesh.uv * len(mesh.albedo_srgb)).astype(int).T
    return set(map(tuple, mesh.albedo_srgb[row, column, :3]))


def build_exact_and_generated(meshes, seed=0):
    """An encoded image, and one like a model's."""
    scene = trimesh.Scene(meshes)
    return gim_core.encode(scene, 128), build_noisy_image(scene, 0.001, seed)


def test_parts_are_numbered_from_the_largest(post):
    assert gim_core.decode(post).parts.names == ("part-1", "part-2", "part-3")
    for name, colour in (("part-1", shapes.RED), ("part-3", shapes.BLUE)):
        part = gim_core.decode(post, keep=[name])
        assert (part.parts.names, get_colours(part)) == ((name,), {colour})
        assert metrics.is_closed(part)


def test_a_mesh_can_be_split_by_chart_or_not_at_all(post):
    assert len(gim_core.decode(post, parts="charts").parts.names) == post.report.charts
    single = gim_core.decode(post, parts="single", drop=["*-2"])
    assert (single.parts.names, get_colours(single)) == (("mesh",), {shapes.RED, shapes.BLUE})


@pytest.mark.parametrize("seed", range(3))
def test_stitched_charts_of_a_noisy_image_form_the_sources_parts(seed):
    mesh = gim_core.decode(build_noisy_image(shapes.build_signpost(), 0.002, seed), clean=True)
    assert len(mesh.parts.names) == 3


def test_a_few_stitches_do_not_join_two_parts():
    squares = trimesh.Scene([shapes.build_square(), shapes.build_square(at=(1.001, 0.85, 0))])
    mesh = gim_core.decode(build_noisy_image(squares, 0))
    assert metrics.compute_boundary_length(mesh) < 7.9
    assert len(mesh.parts.names) == 2


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"keep": ["leg"]}, "the parts are part-1, part-2, part-3"),
        ({"drop": ["*"]}, "every part"),
        ({"parts": "legs"}, "stitched, charts, single"),
        ({"size": float("nan")}, "expected a size"),
        ({"size": 0}, "expected a size"),
    ],
)
def test_bad_options_are_rejected(post, options, reason):
    with pytest.raises(GimError, match=reason):
        gim_core.decode(post, **options)


def test_a_mesh_is_sized_and_stood_on_the_ground(post):
    mesh = gim_core.decode(post, keep="part-2", size=0.9, ground=True)
    np.testing.assert_allclose(mesh.bounds, [[-0.2, 0, -0.2], [0.2, 0.9, 0.2]], atol=1e-6)


def test_parts_of_several_meshes_keep_their_colours_on_one_atlas(post):
    yellow = gim_core.decode(gim_core.encode(shapes.apply_colour(build_ball(), shapes.YELLOW), 32))
    combined = gim_core.combine({"post": gim_core.decode(post, drop=["part-1"]), "sun": yellow})
    assert combined.parts.names == ("post_part-2", "post_part-3", "sun_part-1")
    for name, colour in zip(
        combined.parts.names, (shapes.GREEN, shapes.BLUE, shapes.YELLOW), strict=True
    ):
        assert get_colours(gim_core.finish(combined, keep=[name])) == {colour}


@pytest.mark.parametrize("seed", range(2))
def test_a_duplicate_part_is_removed(seed):
    shift = np.random.default_rng(seed).normal(0, 0.002, 3)
    box = trimesh.creation.box()
    for image in build_exact_and_generated(
        [box, box.copy().apply_translation(shift), build_ball(0.4, (1.2, 0, 0))], seed
    ):
        single = box.area + build_ball(0.4).area
        assert metrics.compute_surface_area(gim_core.decode(image)) > 1.6 * single
        mesh = gim_core.decode(image, clean=True)
        assert metrics.compute_surface_area(mesh) == pytest.approx(single, 0.04)
        assert len(mesh.parts.names) == 2


def test_an_outlier_is_removed_and_enclosed_components_are_kept():
    filament = trimesh.creation.box((0.01, 0.6, 0.01))
    bead, outlier = (
        trimesh.creation.box([0.06] * 3).apply_translation((x, 0, 0)) for x in (0.5, 1.5)
    )
    for image in build_exact_and_generated([build_ball(), filament, bead, outlier]):
        assert gim_core.decode(image).bounds[1, 0] > 1.5
        mesh = gim_core.decode(image, clean=True, faces=600)
        assert mesh.bounds[1, 0] < 1.05
        inside = mesh.vertices[np.linalg.norm(mesh.vertices, axis=1) < 0.8]
        np.testing.assert_allclose(inside.max(axis=0), (0.53, 0.3, 0.03), atol=0.03)
        assert inside[:, 1].min() < -0.27


def test_cleaning_keeps_a_thin_wall_a_label_and_a_knob():
    wall = trimesh.creation.box((1, 1, 0.004))
    label = shapes.build_square(0.3, 0.3, at=(0, 0, 0.005))
    knob = trimesh.creation.box([0.03] * 3).apply_translation((-0.3, 0, 0.018))
    image = gim_core.encode(trimesh.Scene([wall, label, knob]), 128)
    assert len(gim_core.decode(image, clean=True).faces) == len(gim_core.decode(image).faces)


def test_a_fragment_of_isolated_texels_is_removed():
    image = gim_core.encode(build_ball(), 64)
    positions, mask = np.pad(image.positions, ((0, 4), (0, 4), (0, 0))), np.pad(image.mask, (0, 4))
    mask[-2:, -2:] = True
    positions[-2:, -2:] = [[(0, 0.02, 1.01), (0.02, 0.02, 1.05)], [(0, 0, 1.01), (0.02, 0, 1.05)]]
    image = replace(image, positions=positions, mask=mask)
    assert [len(gim_core.decode(image, clean=c).parts.names) for c in (False, True)] == [2, 1]


def test_cleaning_flattens_noise_and_keeps_the_corners():
    image = build_noisy_image(trimesh.creation.box((2, 2, 2)), 0.004)
    rough, clean = (shapes.as_trimesh(gim_core.decode(image, clean=c)) for c in (False, True))
    tilts = [np.median(1 - np.abs(mesh.face_normals).max(axis=1)) for mesh in (rough, clean)]
    assert tilts[1] < tilts[0] / 5
    assert clean.volume == pytest.approx(8, 0.01)


def test_exploding_moves_whole_parts_outwards(post):
    mesh = gim_core.decode(post)
    nose, moved = (
        gim_core.finish(m, keep="part-3").bounds for m in (mesh, gim_core.explode(mesh, 1))
    )
    np.testing.assert_allclose(
        moved, nose + nose.mean(axis=0) - mesh.bounds.mean(axis=0), atol=1e-4
    )


def test_the_preview_shows_colour_only_where_it_should(post, tmp_path):
    mesh = gim_core.decode(post)
    views = np.split(np.asarray(gim_core.preview(mesh, 64), int)[:64], 5, axis=1)
    red = [((view[..., 0] > 100) & (view[..., 1:].max(axis=2) < 20)).any() for view in views]
    assert red == [True, False, False, True, True]
    assert np.ptp(views[2], axis=2).max() > 80 > np.ptp(views[1], axis=2).max()

    gim_core.save_turntable(mesh, tmp_path / "a.gif", 64, frames=4)
    with Image.open(tmp_path / "a.gif") as turntable:
        for frame, azimuth in enumerate((35, -55)):
            turntable.seek(frame)
            expected = gim_core.render(mesh, 64, azimuth_degrees=azimuth, smooth=True)
            assert np.abs(np.asarray(turntable.convert("RGB"), int) - expected).mean() < 2


@pytest.mark.parametrize("seed", range(12))
def test_an_image_of_pure_noise_still_gives_a_mesh_within_budget(seed, tmp_path):
    rng = np.random.default_rng(seed)
    resolution = int(rng.integers(3, 40))
    positions = rng.uniform(-1, 1, (resolution, resolution, 3)).astype(np.float32)
    mask = rng.random((resolution, resolution)) < rng.uniform(0.7, 1)
    image = gim_core.GeometryImage(
        positions, mask, np.full((resolution, resolution, 4), 255, np.uint8)
    )
    mesh = gim_core.decode(image, clean=True, faces=200, size=1)
    assert 0 < len(gim_core.load_mesh(*mesh.export(tmp_path / "a.glb")).faces) <= 200
