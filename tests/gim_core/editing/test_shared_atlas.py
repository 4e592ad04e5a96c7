from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import gim_core
from gim_core import MaterialMaps, build_asset
from gim_core.editing import TextureDemand, encode_asset_set, plan_atlas
from gim_core.geometry import compute_signed_areas
from gim_core.texture.texel_usage import sample_texels
from props import build_box, list_names, load_nodes, read_gltf_json, sample_face_colours

COLOURS = {"red crate": (200, 0, 0), "green": (0, 200, 0), "blue": (0, 0, 200)}


def write_set(directory, meshes, layout, **options):
    assets = [build_asset(mesh, name, **options) for name, mesh in meshes.items()]
    contents = encode_asset_set(assets, "my set", layout, 512)
    for name, content in contents.items():
        (directory / name).write_bytes(content)
    return sorted(contents)


def build_boxes():
    shapes = [((1, 1, 1), 8), ((1.5, 1, 1), 128), ((0.2, 1.5, 0.2), 32)]
    return {
        name: build_box(extents, colour=colour, resolution=resolution)
        for (name, colour), (extents, resolution) in zip(COLOURS.items(), shapes, strict=True)
    }


def test_files_refer_to_one_atlas_at_similar_texel_density(tmp_path):
    boxes = build_boxes()
    for box in boxes.values():
        box.albedo_srgb[::2, :, 0] += 1  # Solid colours would be exempt.
    names = write_set(tmp_path, boxes, "atlas", lods=2)
    assert names == ["blue.glb", "green.glb", "my set_albedo.png", "red crate.glb"]
    densities = []
    for name, colour in COLOURS.items():
        path = tmp_path / f"{name}.glb"
        assert [image["uri"] for image in read_gltf_json(path)["images"]] == ["my%20set_albedo.png"]
        assert list_names(path, "materials") == ["my set"]
        with pytest.warns(UserWarning, match="external images"):
            mesh = gim_core.load_mesh(path)
        assert np.abs(sample_texels(mesh, mesh.uv)[:, :3] - np.array(colour)).max() <= 1
        uv_area = np.abs(compute_signed_areas(mesh.uv[mesh.faces])).sum()
        densities.append(np.sqrt(uv_area / mesh.to_trimesh().area))
    assert max(densities) < 1.3 * min(densities)


def test_solid_colours_leave_the_atlas_to_the_textures(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (16, 16, 3))
    write_set(tmp_path, {"solid": build_box(), "textured": build_box(colour=noise)}, "scene")
    solid, textured = (
        np.ptp(x.visual.uv[:, 0]) for _, x in sorted(load_nodes(tmp_path / "my set.glb").items())
    )
    assert solid < 0.05 < 0.5 < textured


def test_a_scene_has_a_node_for_each_prop_apart_from_the_others(tmp_path):
    assert write_set(tmp_path, build_boxes(), "scene") == ["my set.glb"]
    nodes = load_nodes(tmp_path / "my set.glb")
    assert list_names(tmp_path / "my set.glb", "materials") == ["my set"]
    for name, colour in COLOURS.items():
        assert (sample_face_colours(nodes[f"{name}_part-1"]) == colour).all()
        assert nodes[f"{name}_part-1"].bounds[0, 1] == pytest.approx(0, abs=1e-6)
    for one, other in combinations([node.bounds for node in nodes.values()], 2):
        assert np.maximum(one[0] - other[1], other[0] - one[1]).max() > 0.5


def test_a_repeating_texture_keeps_its_pattern(tmp_path):
    pattern = np.random.default_rng(0).integers(0, 256, (4, 4, 3))
    box = build_box(colour=pattern, resolution=4)
    box = replace(box, uv=box.uv * 2.1 - 3, wrap=("repeat", "repeat"), nearest=True)
    write_set(tmp_path, {"a": box}, "scene")
    expected = sample_texels(box, box.uv[box.faces].mean(axis=1))[:, :3]
    (node,) = load_nodes(tmp_path / "my set.glb").values()
    np.testing.assert_array_equal(sample_face_colours(node), expected)


def test_maps_join_the_atlas_with_defaults_for_the_other_props(tmp_path):
    white, metal = np.full((1, 1, 3), 255, np.uint8), np.uint8([[[255, 51, 255]]])
    meshes = {
        "plain": build_box(),
        "dim": replace(build_box(), maps=MaterialMaps(emission_srgb=white)),
        "lamp": replace(
            build_box(), maps=MaterialMaps(orm=metal, emission_srgb=white, emission_strength=4.0)
        ),
    }
    write_set(tmp_path, meshes, "atlas")
    expected = {"plain": [204, 0], "dim": [204, 137], "lamp": [51, 255]}
    images = [Image.open(tmp_path / f"my set_{key}.png") for key in ("orm", "emission")]
    for name, levels in expected.items():
        (node,) = load_nodes(tmp_path / f"{name}.glb").values()
        u, v = node.visual.uv.mean(axis=0)
        assert [x.getpixel((int(u * 512), int((1 - v) * 512)))[1] for x in images] == levels


def test_every_prop_has_tangents_if_the_atlas_has_a_normal_map(tmp_path):
    maps = MaterialMaps(tangent_normals=np.full((4, 4, 3), (140, 128, 250), np.uint8))
    write_set(tmp_path, {"plain": build_box(), "bumpy": replace(build_box(), maps=maps)}, "atlas")
    (mesh,) = read_gltf_json(tmp_path / "plain.glb")["meshes"]
    assert "TANGENT" in mesh["primitives"][0]["attributes"]


def assert_disjoint(plan):
    counts = np.zeros((256, 256), int)
    for x, y, width, height in plan.slots.values():
        counts[y : y + height, x : x + width] += 1
    assert counts.max() == 1
    assert counts.sum() == sum(slot.width * slot.height for slot in plan.slots.values())


def test_slots_stay_until_there_is_no_room_and_pinned_slots_always_stay():
    demands = {str(index): TextureDemand(64, 48, 1 + index / 20, False) for index in range(12)}
    first = plan_atlas(demands)
    second = plan_atlas(demands | {"3": TextureDemand(48, 64, 1.2, False)}, first)
    assert [name for name in demands if first.slots[name] != second.slots[name]] == ["3"]
    third = plan_atlas(demands | {"new": TextureDemand(64, 64, 4, False)}, first, ["5"])
    assert [name for name in demands if first.slots[name] == third.slots[name]] == ["5"]
    for plan in (first, second, third):
        assert_disjoint(plan)
