from dataclasses import replace

import numpy as np
import pytest

import gim_core
from gim_core import GimError, MaterialMaps, build_asset
from gim_core.editing import deserialise_asset, serialise_asset
from gim_core.mesh_loading import read_mesh
from gim_core.metrics import compute_distances, sample_faces
from props import build_box, build_sphere, build_table, list_names, load_nodes, read_gltf_json


@pytest.mark.parametrize(
    ("pivot", "low"),
    [
        ("bottom", (-1, 0, -3)),
        ("centre", (-1, -2, -3)),
        ("top", (-1, -4, -3)),
        ("back", (-1, -2, 0)),
    ],
)
def test_height_and_pivot_replace_size_and_ground(pivot, low):
    box = build_box((1, 2, 3), (7, 8, 9))
    mesh = gim_core.finish(box, size=1, ground=True, height=4, pivot=pivot)
    np.testing.assert_allclose(mesh.bounds, [low, np.add(low, (2, 4, 6))])


def test_max_error_bounds_the_distance_and_sets_the_face_count():
    sphere, counts = build_sphere(), []
    for max_error in (0.005, 0.02):
        mesh = gim_core.finish(sphere, max_error=max_error, faces=10)
        points = sample_faces(mesh.vertices, mesh.faces, np.random.default_rng(0), 2000)
        error = compute_distances(points, sphere.vertices[sphere.faces]).max() / 12**0.5
        assert max_error / 2 < error <= 1.05 * max_error
        assert mesh.decimation_error <= max_error
        counts.append(len(mesh.faces))
    assert len(sphere.faces) > counts[0] > 2 * counts[1]


def test_max_error_keeps_a_part_that_is_smaller_than_the_error():
    mesh = gim_core.combine({"a": build_sphere(), "b": build_box([0.01] * 3, (0, 1, 0))})
    assert gim_core.finish(mesh, max_error=0.1).parts.names == mesh.parts.names


def test_levels_share_one_transform_and_one_material(tmp_path):
    orm = np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)
    sphere = replace(build_sphere(), maps=MaterialMaps(orm=orm))
    mesh = gim_core.finish(sphere, faces=800, height=1, pivot="bottom")
    (path,) = build_asset(mesh, "ball", lods=3).export(tmp_path / "a.glb")
    nodes, document = load_nodes(path), read_gltf_json(path)
    assert {name: len(node.faces) for name, node in nodes.items()} == {
        "ball_LOD0": 800,
        "ball_LOD1": 400,
        "ball_LOD2": 200,
    }
    for node in nodes.values():
        radii = np.linalg.norm(node.vertices - (0, 0.5, 0), axis=1)
        np.testing.assert_allclose(radii, 0.5, atol=0.02)
    assert not any("translation" in node for node in document["nodes"])
    assert list_names(path, "materials") == ["ball"]
    assert list_names(path, "images") == ["ball_albedo", "ball_orm"]


@pytest.mark.parametrize(
    ("lods", "engine", "expected"),
    [
        (1, "unreal", {"crate", "UCX_crate_00"}),
        (2, "unreal", {"crate", "crate_LOD0", "crate_LOD1", "UCX_crate_LOD0_00"}),
        (1, "godot", {"crate", "crate_hull0-convcolonly"}),
    ],
)
def test_hulls_are_named_for_the_engine_and_skipped_when_loading(lods, engine, expected, tmp_path):
    box = build_box(centre=(5e6, 0, 0))
    (path,) = build_asset(box, "crate", lods=lods, collision=engine).export(tmp_path / "a.glb")
    assert sorted(list_names(path)) == sorted(expected)
    (hull,) = (node for name, node in load_nodes(path).items() if "UCX" in name or "-" in name)
    np.testing.assert_allclose(hull.bounds, box.bounds, atol=1e-6, rtol=0)
    loaded, losses = read_mesh(path)
    assert (len(loaded.faces), loaded.parts.names) == (12, ("mesh",))
    assert "lower levels of detail and collision shapes" in losses


def test_part_nodes_carry_the_name_and_load_without_it(tmp_path):
    table = build_table()
    names = ("top", "wheel", *table.parts.names[2:])
    table = replace(table, grouping=replace(table.parts, names=names))
    (path,) = build_asset(table, "cart").export(tmp_path / "a.glb")
    # Godot would turn "cart_wheel" into a VehicleWheel.
    expected = ["cart_top", "cart_wheel_node", "cart_leg-2", "cart_leg-3", "cart_leg-4", "cart"]
    assert (list_names(path), list_names(path, "materials")) == (expected, ["cart"])
    loaded, losses = read_mesh(path)
    assert (loaded.parts.names, losses) == (names, [])


def test_a_sample_is_named_after_its_prompt_and_seed(tmp_path):
    mesh = replace(build_table(), metadata={"prompt": "A table!", "seed": 3})
    (path,) = mesh.export(tmp_path / "a.glb")
    assert {"a-table-3", "a-table-3_top"} < set(list_names(path))
    assert gim_core.load_mesh(path).parts.names == mesh.parts.names


def test_a_stored_asset_exports_the_same_bytes(tmp_path):
    maps = MaterialMaps(emission_srgb=np.uint8([[[9, 8, 7]]]), emission_strength=3.0)
    mesh = replace(build_table(), maps=maps, metadata={"prompt": "椅"}, nearest=True)
    asset = build_asset(mesh, "table", lods=2, collision="godot", crease_degrees=100)
    (expected,) = asset.export(tmp_path / "a.glb")
    (actual,) = deserialise_asset(serialise_asset(asset)).export(tmp_path / "b.glb")
    assert actual.read_bytes() == expected.read_bytes()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"max_error": 0.5}, "such as 0.005"),
        ({"height": float("nan")}, "expected a height"),
        ({"height": 1}, "flat along y"),
        ({"pivot": "left"}, "bottom, centre, top, back"),
    ],
)
def test_invalid_options_are_rejected(options, reason):
    flat = replace(build_box(), vertices=build_box().vertices * (1, 0, 1))
    with pytest.raises(GimError, match=reason):
        gim_core.finish(flat, **options)


def test_only_glb_holds_levels(tmp_path):
    with pytest.raises(GimError, match=r"lods needs a \.glb"):
        build_asset(build_box(), "a", lods=2).export(tmp_path / "a.obj")
    assert not list(tmp_path.iterdir())
