import base64
import zlib
from contextlib import nullcontext
from dataclasses import replace
from importlib.util import find_spec
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

import gim_core
from collab_control import CollabModel
from gim_core import GimError, Mesh, load_mesh
from gim_core.geometry import Parts
from gim_vae import GeometryVAE, to_tensor
from gimdiff import GimDiffusionPipeline
from gimdiff.cli import app
from gimdiff.generation.editing import editor, encoding
from gimdiff.generation.editing.contacts import count_part_groups
from gimdiff.generation.editing.record import pack_latents, unpack_latents
from gimdiff.generation.editing.similarity import fit_similarity
from tiled_pipeline import build_tiled_pipeline

# `nox -s whole` runs these on the bundle.
NEEDS_FITTING = pytest.mark.skipif(not find_spec("gimdiff_train"), reason="needs gimdiff-train")


@pytest.fixture(scope="module")
def pipeline():
    return build_tiled_pipeline()


@pytest.fixture(scope="module")
def sample(pipeline):
    return pipeline("a stool", 0, faces=400, size=3.0)


def select_part(mesh, name):
    return mesh.take(mesh.parts.of_face == mesh.parts.names.index(name))


def get_triangles(mesh):
    return mesh.vertices[mesh.faces]


def get_corner_texels(mesh, texture):
    column, row = (mesh.uv[mesh.faces] * texture.shape[1::-1]).astype(int).T
    return texture[row, column]


def assert_same_part(actual, expected, name):
    actual, expected = select_part(actual, name), select_part(expected, name)
    assert np.array_equal(get_triangles(actual), get_triangles(expected))
    for get_texture in (lambda mesh: mesh.albedo_srgb, lambda mesh: mesh.maps.get_image("orm")):
        assert np.array_equal(*(get_corner_texels(x, get_texture(x)) for x in (actual, expected)))


def export_cylinders(path):
    cylinders = [trimesh.creation.cylinder(10, 100).apply_translation((x, 0, 0)) for x in (0, 60)]
    trimesh.util.concatenate(cylinders).export(path)
    return path


def test_packed_latents_are_exact_to_two_digits(pipeline):
    latents = 3 * torch.randn(40, 2, 2, generator=torch.Generator().manual_seed(0))
    latents[0] = torch.tensor([[1.0, 1.0], [1.0, -0.5]])
    actual = unpack_latents(pack_latents(latents, pipeline.vae), (40, 2, 2))
    latents[:, 1, 1] = torch.tensor([-1] + [0] * 39)
    torch.testing.assert_close(actual, latents, atol=0.00501, rtol=0)
    assert pack_latents(torch.zeros(8, 96, 96), pipeline.vae) is None


@pytest.mark.parametrize(
    "text",
    [
        None,
        7,
        "2:AAAA",
        "1:é",
        "1:AAAA",
        f"1:{base64.b64encode(zlib.compress(bytes(999))).decode()}",
    ],
)
def test_invalid_latents_are_ignored(text):
    assert unpack_latents(text, (40, 2, 2)) is None


def test_a_similarity_is_recovered_and_inverted():
    points = np.random.default_rng(0).normal(size=(9, 3))
    targets = 2.5 * Rotation.from_euler("xy", (1, 2)).apply(points) + (4, 5, 6)
    transform = fit_similarity(points, targets)
    np.testing.assert_allclose(transform.transform_points(points), targets)
    np.testing.assert_allclose(transform.invert().transform_points(targets), points)


def test_keep_shape_changes_only_the_textures(pipeline, sample):
    edited = pipeline.edit(sample, "a red stool", 1, keep_shape=True)
    for name in ("vertices", "faces", "uv"):
        assert np.array_equal(getattr(edited, name), getattr(sample, name))
    assert edited.parts.names == sample.parts.names
    assert not np.array_equal(edited.albedo_srgb, sample.albedo_srgb)
    assert not np.array_equal(edited.maps.orm, sample.maps.orm)
    assert_same_part(pipeline.edit(sample, seed=1, keep_shape=True, keep="leg-2"), sample, "leg-2")


def test_kept_parts_are_unchanged_through_a_chain_of_files(pipeline, sample, tmp_path):
    original = previous = load_mesh(sample.export(tmp_path / "0.glb")[0])
    for seed in (1, 2, 3):
        source = pipeline.prepare_source(tmp_path / f"{seed - 1}.glb")
        assert not source.was_encoded
        pipeline.edit(source, seed=seed, keep=["leg-[12]"]).export(tmp_path / f"{seed}.glb")
        edited = load_mesh(tmp_path / f"{seed}.glb")
        assert edited.parts.names == original.parts.names
        assert_same_part(edited, original, "leg-1")
        assert_same_part(edited, original, "leg-2")
        assert not np.allclose(*(select_part(x, "leg-3").bounds for x in (edited, previous)))
        previous = edited
    assert edited.metadata["prompt"] == "a stool"
    assert edited.metadata["edit"] == {"keep_shape": False, "keep": ["leg-[12]"], "strength": 1}


def test_new_parts_follow_the_sources_transform_and_fill_the_budget(pipeline, sample):
    rotation = Rotation.from_euler("xz", (90, 180), degrees=True)
    moved = replace(sample, vertices=100 * rotation.apply(sample.vertices) + 7)
    for options in ({"keep": "leg-1"}, {"strength": 0.5}):
        expected, actual = (
            pipeline.edit(x, seed=1, faces=None, **options) for x in (sample, moved)
        )
        np.testing.assert_allclose(
            actual.vertices, 100 * rotation.apply(expected.vertices) + 7, atol=1e-3
        )
    limited = pipeline.edit(sample, seed=1, keep="leg-1", faces=500)
    assert 490 <= len(limited.faces) <= 500
    assert_same_part(limited, sample, "leg-1")


@pytest.mark.parametrize(("gap", "expected"), [(-0.5, 2), (0.002, 2), (0.1, 3)])
def test_parts_that_touch_form_one_group(gap, expected):
    box = trimesh.creation.box()
    vertices = np.concatenate([np.add(box.vertices, (x, 0.1 * x, 0)) for x in (0, 1 + gap, 4)])
    faces = np.concatenate([box.faces + 8 * index for index in range(3)])
    parts = Parts(("a", "b", "c"), np.arange(3).repeat(12))
    mesh = Mesh(vertices, faces, np.zeros((24, 2)), np.zeros((1, 1, 4), np.uint8), parts)
    assert count_part_groups(mesh) == expected


@pytest.mark.parametrize(("counts", "attempt"), [([1, 1], 0), ([1, 2, 1], 1), ([1, 4, 3, 2, 3], 2)])
def test_floating_parts_are_generated_again(pipeline, sample, counts, attempt, monkeypatch):
    monkeypatch.setattr(editor, "count_part_groups", Mock(return_value=1))
    expected = pipeline.edit(sample, seed=attempt * editor.SEED_STRIDE, keep="leg-1", faces=None)
    monkeypatch.setattr(editor, "count_part_groups", Mock(side_effect=counts))
    actual = pipeline.edit(sample, seed=0, keep="leg-1", faces=None)
    assert np.array_equal(actual.vertices, expected.vertices)


@pytest.mark.parametrize("suffix", ["obj", "ply"])
def test_other_formats_hold_the_latents_and_regain_their_parts(pipeline, sample, suffix, tmp_path):
    path = sample.export(tmp_path / f"stool.{suffix}", up="z")[0]
    source = pipeline.prepare_source(path)
    assert (source.was_encoded, source.mesh.parts.names) == (False, sample.parts.names)
    edited = pipeline.edit(source, seed=1, keep="leg-4")
    colours = [select_part(x, "leg-4") for x in (edited, sample)]
    assert np.array_equal(*(get_corner_texels(x, x.albedo_srgb) for x in colours))
    assert not pipeline.prepare_source(edited.export(path)[0]).was_encoded


def test_a_variation_stands_where_its_source_does(pipeline, sample):
    near, far = (pipeline.edit(sample, seed=1, strength=x, faces=None) for x in (0.01, 1.0))
    assert near.bounds[0, 1] == pytest.approx(0, abs=1e-9)
    tree = KDTree(sample.vertices)
    assert tree.query(near.vertices)[0].mean() < tree.query(far.vertices)[0].mean()


def test_only_a_change_of_shape_makes_the_latents_stale(pipeline, sample, monkeypatch):
    def reject_mesh(*_):
        raise GimError("it was encoded")

    monkeypatch.setattr(encoding, "_fit_tiles", reject_mesh)
    pipeline.prepare_source(gim_core.finish(sample, drop=["leg-1"], faces=100, size=0.01))
    vertices = sample.vertices.copy()
    vertices[sample.faces[sample.parts.of_face == 0]] += 0.3
    for changed in (replace(sample, vertices=vertices), replace(sample, metadata={})):
        with pytest.raises(GimError, match="cannot represent the mesh: it was encoded"):
            pipeline.prepare_source(changed)


@NEEDS_FITTING
def test_any_other_mesh_is_encoded_and_keeps_its_own_triangles(pipeline, tmp_path, monkeypatch):
    # This VAE has seen only one sampling of a cylinder, which differs from that of fitting.
    monkeypatch.setattr(encoding, "LOST_DISTANCE", 0.2)
    source = pipeline.prepare_source(export_cylinders(tmp_path / "cylinders.stl"))
    assert source.was_encoded
    recoloured = pipeline.edit(source, "red", 1, keep_shape=True)
    assert np.array_equal(get_triangles(recoloured), get_triangles(source.mesh))
    assert len(set(source.find_face_tiles())) == 2
    edited = pipeline.edit(source, "a stool", 1, keep="part-1")
    assert len(edited.parts.names) == 4
    assert_same_part(edited, source.mesh, "part-1")
    with pytest.raises(GimError, match="holds no prompt"):
        pipeline.edit(source)


@pytest.fixture
def run_edit(pipeline, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(GimDiffusionPipeline, "from_pretrained", lambda *_: pipeline)
    monkeypatch.setattr("gimdiff.commands.edit.configure_loading", nullcontext)
    monkeypatch.chdir(tmp_path)
    sample.export("stool.glb")
    return lambda *arguments: CliRunner().invoke(app, ["edit", *arguments], catch_exceptions=False)


def test_the_command_lists_parts_and_writes_numbered_edits(run_edit):
    assert run_edit("stool.glb", "--list").stdout.split() == [f"leg-{n}" for n in range(1, 5)]
    result = run_edit("stool.glb", "a seat", "--keep", "*-1", "--count", "2", "--seed", "5")
    assert result.stdout.split() == ["a-seat-5.glb", "a-seat-6.glb", "a-seat-sheet.png"]
    edited = load_mesh("a-seat-6.glb")
    assert len(edited.parts.names) == 4
    assert_same_part(edited, load_mesh("stool.glb"), "leg-1")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["stool.glb", "--keep", "seat"], "no part is named 'seat'; the parts are leg-1"),
        (["stool.glb", "--keep", "*"], "all 4 parts are kept"),
        (["stool.glb", "--strength", "0"], "expected a strength above 0"),
        (["stool.glb", "--strength", "nan"], "expected a strength above 0"),
        (["missing.glb"], "missing.glb"),
        pytest.param(
            ["cloud.stl", "a cloud"],
            "cloud.stl: this model cannot represent the mesh: encoding",
            marks=NEEDS_FITTING,
        ),
    ],
)
def test_a_rejected_edit_writes_nothing(run_edit, arguments, reason, tmp_path):
    centres = np.random.default_rng(0).uniform(-9, 9, (12, 3))
    boxes = [trimesh.creation.box().apply_translation(centre) for centre in centres]
    trimesh.util.concatenate(boxes).export("cloud.stl")
    with pytest.raises(GimError, match=reason):
        run_edit(*arguments, "-o", "edits/")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cloud.stl", "stool.glb"]


def test_a_cell_grid_model_keeps_the_shape_but_not_a_part(pipeline):
    plate = gim_core.decode(gim_core.encode(trimesh.creation.box((2, 1, 0.5)), 32))
    image = gim_core.encode(plate, 32, cell_texels=8, max_lost_share=encoding.MAX_LOST_FRACTION)
    vae = GeometryVAE(20, 8, 1)
    vae.start_from(to_tensor(image)[None].expand(2, -1, -1, -1))
    config = {"size": 4, "image_size": 36, "steps": 2, "branch": {"patch_size": 2}}
    cell_grid = GimDiffusionPipeline(CollabModel.wrap(pipeline.model.base, 20, **config), vae)
    first = cell_grid.edit(plate, "a box", 0, keep_shape=True)
    np.testing.assert_allclose(first.bounds, plate.bounds, atol=0.1)
    source = cell_grid.prepare_source(first)
    second = cell_grid.edit(source, seed=1, keep_shape=True)
    assert not source.was_encoded
    assert np.array_equal(second.vertices, first.vertices)
    assert not np.array_equal(second.albedo_srgb, first.albedo_srgb)
    with pytest.raises(GimError, match="can keep the whole shape but not a part"):
        cell_grid.edit(source, keep="part-1")
