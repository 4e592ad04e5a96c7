"""Assets in Blender, Godot 3 and Khronos's validator. Run by `nox -s engines`.

`GIMDIFF_BUILD=DIRECTORY` also checks every GLB file that `gimdiff build` wrote there.
"""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import gim_core
from gim_core import MaterialMaps, build_asset
from gim_core.editing import encode_asset_set
from props import build_box, build_sphere, build_table, list_names, load_nodes

HERE = Path(__file__).parent
# Neither errors nor warnings: a size that is not a power of two, and an external texture.
INFORMATION = {"IMAGE_NPOT_DIMENSIONS", "URI_GLB"}


def write_assets(directory):
    table = gim_core.finish(build_table(), ground=True)
    noise = np.random.default_rng(0).integers(100, 156, (16, 16, 3), np.uint8)
    maps = MaterialMaps(
        orm=noise,
        emission_srgb=noise,
        emission_strength=2.0,
        tangent_normals=noise | np.uint8([0, 0, 255]),
    )
    ball = gim_core.finish(replace(build_sphere(), maps=maps), height=0.5, pivot="top")
    assets = [
        build_asset(table, "table", collision="godot"),
        build_asset(ball, "ball", lods=3, collision="unreal"),
        build_asset(gim_core.finish(build_box(), parts="single"), "cart_wheel"),
    ]
    for asset in assets:
        asset.export(directory / f"{asset.name}.glb")
    for layout in ("atlas", "scene"):
        members = [
            build_asset(table, f"{layout}_table", collision="godot"),
            build_asset(ball, f"{layout}_ball", lods=2, collision="godot"),
        ]
        for name, content in encode_asset_set(members, layout, layout, 512).items():
            (directory / name).write_bytes(content)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("project") / "assets"
    directory.mkdir()
    if build := os.environ.get("GIMDIFF_BUILD"):
        shutil.copytree(build, directory, dirs_exist_ok=True)
    write_assets(directory)
    return directory


@pytest.fixture(scope="module")
def paths(directory):
    return sorted(directory.glob("*.glb"))


def is_collider(name):
    return name.startswith("UCX_") or name.endswith("-convcolonly")


def test_the_validator_finds_no_error_or_warning(paths):
    output = subprocess.run(
        ["node", HERE / "validate.cjs", *paths], capture_output=True, check=True
    )
    for path, issues in zip(paths, json.loads(output.stdout), strict=True):
        codes = {message["code"] for message in issues["messages"]} - INFORMATION
        assert not codes, (path.name, issues["messages"])


def test_blender_imports_every_node_with_its_name_and_bounds(paths):
    blender = shutil.which("blender")
    assert blender, "Blender is not on the PATH"
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python"]
    # Debian's Blender takes the first Python on the PATH for its own.
    env = os.environ | {"PATH": os.defpath, "PYTHONPATH": ""}
    subprocess.run(
        [blender, *options, HERE / "describe_in_blender.py", "--", *paths], check=True, env=env
    )
    for path in paths:
        objects = json.loads(Path(f"{path}.blender.json").read_text())
        assert sorted(objects) == sorted(list_names(path))
        assert any("name" in entry["properties"] for entry in objects.values())
        for name, bounds, face_count in list_expected_nodes(path):
            entry = objects[name]
            np.testing.assert_allclose(entry["bounds"], bounds, atol=1e-4)
            assert entry["face_count"] == face_count
            if is_collider(name):
                assert entry["vertex_count"] <= 32
            else:
                assert min(entry["image_widths"]) > 0


def list_expected_nodes(path):
    """Each mesh node's name, bounds and face count. trimesh splits a node by material."""
    names, groups = list_names(path), {}
    for key, mesh in load_nodes(path).items():
        groups.setdefault(key if key in names else key.rpartition("_")[0], []).append(mesh)
    for name, meshes in groups.items():
        points = np.concatenate([mesh.bounds for mesh in meshes])
        yield name, [points.min(axis=0), points.max(axis=0)], sum(len(x.faces) for x in meshes)


@pytest.fixture(scope="module")
def godot_scenes(directory, paths, tmp_path_factory):
    godot = shutil.which("godot3-server")
    assert godot, "godot3-server is not on the PATH"
    project = directory.parent
    # The editor renders a preview of each material file, which never ends without a display.
    (project / "project.godot").write_text('[importer_defaults]\nscene={"materials/storage": 0}\n')
    shutil.copy(HERE / "in_godot.gd", project)
    env = os.environ | {"HOME": str(tmp_path_factory.mktemp("home"))}
    for arguments in (["--editor", "--quit"], ["--script", "in_godot.gd"]):
        subprocess.run([godot, "--path", project, *arguments], env=env, timeout=60, check=False)
    return {path: json.loads(Path(f"{path}.godot.json").read_text()) for path in paths}


def test_godot_imports_meshes_to_scale_and_hulls_as_static_bodies(godot_scenes):
    for path, scene in godot_scenes.items():
        for name, bounds, _ in list_expected_nodes(path):
            if name.endswith("-convcolonly"):
                body = scene["nodes"][name.removesuffix("-convcolonly")]
                assert body["type"] == "StaticBody"
                assert {shape for shape, _ in body["shapes"]} == {"ConvexPolygonShape"}
            else:
                assert scene["nodes"][name]["type"] == "MeshInstance"
                np.testing.assert_allclose(scene["nodes"][name]["bounds"], bounds, atol=1e-3)


def test_godot_shares_the_atlas_between_files(godot_scenes, directory):
    for file_name, node in (("atlas_table", "atlas_table"), ("atlas_ball", "atlas_ball_LOD1")):
        entry = godot_scenes[directory / f"{file_name}.glb"]["nodes"][node]
        assert (entry["material"], entry["texture"]) == ("atlas", "res://assets/atlas_albedo.png")


def test_in_godot_a_ball_passes_under_a_table_and_lands_on_it(godot_scenes, directory):
    under, onto = godot_scenes[directory / "table.glb"]["travel"]
    assert under == 1
    assert 3 * (1 - onto) - 0.2 == pytest.approx(0.8, abs=0.05)
