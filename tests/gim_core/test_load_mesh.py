"""Meshes from other programs keep their triangles, UVs and colours."""

import json
import struct
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
from gim_core import GimError
from gim_core.errors import DataLossWarning
from gim_core.mesh_loading import read_mesh
from gim_core.read import read_surface
from gim_core.read.gltf.document import Document
from gim_core.rendering.previews import render_atlas
from gim_core.texture.srgb import convert_srgb_to_linear
from gltf_files import TRIANGLE, Gltf, encode_png, get_corners

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648


def compute_render_error(expected, actual):
    images = [gim_core.render(each, 192, lit=False) for each in (expected, actual)]
    return np.abs(np.subtract(*images, dtype=int)).mean()


def edit_glb(path, edit):
    data, root = path.read_bytes(), Document(path).json
    edit(root)
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += data[20 + struct.unpack_from("<I", data, 12)[0] :]
    path.write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)


def write_tiled_square(path, wrap, repeats=3):
    """A non-square texture, under UVs that extend beyond it on every side."""
    square = shapes.build_square(
        image=shapes.build_quarters_texture().resize((96, 48), Image.Resampling.NEAREST)
    )
    square.visual.uv = square.visual.uv * repeats - 1.25
    square.export(path)

    def set_sampler(root):
        root["samplers"] = [{"wrapS": wrap, "wrapT": wrap}]
        root["textures"][0]["sampler"] = 0

    edit_glb(path, set_sampler)
    return path


@pytest.fixture
def exported(tmp_path):
    mesh = gim_core.decode(gim_core.encode(shapes.build_signpost(), 32))
    return replace(mesh, metadata={"prompt": "a post"}).export(tmp_path / "post.glb")[0]


@pytest.mark.parametrize("wrap", [REPEAT, CLAMP, MIRROR])
def test_one_material_keeps_its_triangles_uvs_and_texture(wrap, tmp_path):
    path = write_tiled_square(tmp_path / "a.glb", wrap)
    expected = read_surface(path)
    actual = read_surface(*read_mesh(path)[0].export(tmp_path / "b.glb"))
    np.testing.assert_array_equal(get_corners(actual), get_corners(expected))
    np.testing.assert_array_equal(actual.uv[actual.faces], expected.uv[expected.faces])
    assert actual.materials[0].wrap == expected.materials[0].wrap
    textures = [each.materials[0].texture_srgb.convert("RGB") for each in (actual, expected)]
    np.testing.assert_array_equal(*textures)


@pytest.mark.parametrize("wrap", [REPEAT, CLAMP, MIRROR])
def test_a_tiled_texture_looks_the_same_in_an_obj_and_in_an_atlas(wrap, tmp_path):
    path = write_tiled_square(tmp_path / "a.glb", wrap)
    mesh = read_mesh(path)[0]
    assert compute_render_error(mesh, read_surface(mesh.export(tmp_path / "a.obj")[0])) < 1
    other = replace(mesh, albedo_srgb=np.zeros((8, 8, 4), np.uint8))
    combined = gim_core.combine({"a": mesh, "b": other})
    assert 0 <= combined.uv.min() <= combined.uv.max() <= 1
    assert compute_render_error(mesh, combined.take(combined.parts.of_face == 0)) < 1


def test_a_texture_that_repeats_beyond_the_atlas_limit_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("gim_core.texture.repacking.MAX_RESOLUTION", 256)
    mesh = read_mesh(write_tiled_square(tmp_path / "a.glb", REPEAT, 10))[0]
    other = replace(mesh, albedo_srgb=np.zeros((1, 1, 4), np.uint8))
    with pytest.warns(DataLossWarning, match="full resolution of 1 of 1 textures"):
        assert max(gim_core.combine({"a": mesh, "b": other}).texture_size) <= 256


def test_several_materials_keep_their_triangles_and_colours(tmp_path):
    scene = shapes.build_signpost()
    scene.add_geometry(shapes.build_square(2, 2, at=(-3, 0, 0)))
    scene.add_geometry(shapes.build_ball(0.5, (0, 0, 2)))
    scene.export(tmp_path / "a.glb")
    expected = read_surface(tmp_path / "a.glb")
    with pytest.warns(DataLossWarning, match="5 separate materials"):
        mesh = gim_core.load_mesh(tmp_path / "a.glb")
    np.testing.assert_array_equal(get_corners(mesh), get_corners(expected))
    assert len(mesh.parts.names) == 5
    assert {shapes.RED, shapes.GREEN, shapes.BLUE} <= {
        colour for _, colour in render_atlas(mesh).getcolors(2**20)
    }
    assert compute_render_error(expected, mesh) < 0.2


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply"])
def test_vertex_colours_survive_decimation_combination_and_export(suffix, exported, tmp_path):
    ball = shapes.build_ball()
    ball.visual.vertex_colors = np.rint(127 + 120 * ball.vertices).astype(np.uint8)
    ball.export(tmp_path / "ball.ply")
    mesh = gim_core.finish(gim_core.load_mesh(tmp_path / "ball.ply"), faces=200)
    combined = gim_core.combine({"ball": mesh, "post": gim_core.load_mesh(exported)})
    path = gim_core.finish(combined, keep="ball_*").export(tmp_path / f"a{suffix}")[0]
    actual = read_surface(path)
    expected = convert_srgb_to_linear((127 + 120 * actual.vertices) / 255)
    np.testing.assert_allclose(actual.colours_linear[:, :3], expected, atol=0.01)
    assert compute_render_error(mesh, actual) < 0.5


def test_an_stl_is_welded_into_its_connected_components(tmp_path):
    (shapes.build_ball() + shapes.build_ball(0.5, (3, 0, 0))).export(tmp_path / "a.stl")
    mesh, losses = read_mesh(tmp_path / "a.stl")
    assert (len(mesh.faces), len(mesh.vertices), len(mesh.parts.names)) == (640, 324, 2)
    assert not losses


def test_a_mesh_without_area_is_rejected(tmp_path):
    with pytest.raises(GimError, match="no area"):
        read_mesh(Gltf([[0, 0, 0], [1, 0, 0], [2, 0, 0]]).save(tmp_path / "a.glb"))


@pytest.mark.parametrize("inner_first", [False, True])
def test_two_sided_faces_are_kept_and_show_their_outer_side(inner_first, tmp_path):
    outer, inner = shapes.build_ball(), shapes.build_ball()
    inner.invert()
    sides = [shapes.apply_colour(outer, shapes.RED), shapes.apply_colour(inner, shapes.BLUE)]
    trimesh.Scene(sides[:: -1 if inner_first else 1]).export(tmp_path / "a.glb")
    mesh = read_mesh(tmp_path / "a.glb")[0]
    assert len(mesh.faces) == 640
    assert (
        compute_render_error(replace(mesh, faces=mesh.faces[320 * inner_first :][:320]), mesh) < 0.1
    )
    (material,) = Document(*mesh.export(tmp_path / "b.glb")).json["materials"]
    assert not material["doubleSided"]
    reduced = gim_core.finish(mesh, faces=200)
    assert shapes.as_trimesh(reduced).volume == pytest.approx(outer.volume, rel=0.05)


def test_a_base_colour_factor_on_an_exported_glb_is_kept(exported):
    def tint(root):
        root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [0.5, 0.2, 1, 1]

    edit_glb(exported, tint)
    mesh, losses = read_mesh(exported)
    assert not losses
    assert mesh.albedo_srgb[..., :3].max(axis=(0, 1)).tolist() == [188, 124, 255]
    assert mesh.metadata["prompt"] == "a post"


def test_an_edited_export_keeps_its_names_and_metadata(exported):
    def save_in_editor(root):
        root["asset"] = {"version": "2.0", "generator": "Khronos glTF Blender I/O"}
        root["nodes"][0]["name"] = "base"

    edit_glb(exported, save_in_editor)
    mesh, losses = read_mesh(exported)
    assert (mesh.parts.names, mesh.metadata["prompt"]) == (("base", "part-2", "part-3"), "a post")
    assert losses == ["vertex normals (recomputed)"]


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply", ".stl"])
def test_an_unedited_export_loses_nothing(suffix, exported, tmp_path):
    path = gim_core.load_mesh(exported).export(tmp_path / f"a{suffix}")[0]
    mesh, losses = read_mesh(path)
    assert not losses
    assert mesh.metadata.get("prompt") == (None if suffix == ".stl" else "a post")


@pytest.mark.parametrize(
    ("gltf_object", "properties", "expected"),
    [
        ("json", {}, []),
        ("json", {"skins": [{"joints": [0]}]}, ["skins"]),
        ("json", {"animations": [{"channels": [], "samplers": []}]}, ["animations"]),
        ("json", {"cameras": [{"type": "perspective"}]}, ["cameras"]),
        ("json", {"extensionsUsed": ["KHR_materials_sheen"]}, ["KHR_materials_sheen"]),
        ("json", {"extensionsUsed": ["KHR_mesh_quantization"]}, []),
        ("json", {"asset": {"version": "2.0", "copyright": "CC BY"}}, ["the copyright notice"]),
        ("json", {"scenes": [{"nodes": [0]}] * 2}, ["other scenes and hidden meshes"]),
        ("material", {"normalTexture": {"index": 0}}, []),
        ("material", {"occlusionTexture": {"index": 0}}, []),
        ("material", {"emissiveFactor": [0.1, 0, 0]}, []),
        ("primitive", {"targets": [{"POSITION": 0}]}, ["morph targets"]),
        ("attributes", {"TEXCOORD_1": 1}, ["attribute TEXCOORD_1"]),
        ("node", {"name": "wheel"}, ["object names"]),
        ("node", {"extras": {"mass": 3}}, ["custom properties"]),
    ],
)
def test_gltf_content_that_is_not_carried_over_is_listed(
    gltf_object, properties, expected, tmp_path
):
    gltf = Gltf()
    gltf.material = gltf.texture()
    getattr(gltf, gltf_object).update(properties)
    assert read_mesh(gltf.save(tmp_path / "a.glb"))[1] == expected


def test_obj_content_that_is_not_carried_over_is_listed(tmp_path):
    (tmp_path / "bump.png").write_bytes(encode_png())
    (tmp_path / "a.mtl").write_text("newmtl wood\nKd 1 0 0\nKs 0 0 0\ndisp bump.png\n")
    vertices = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{vertices}usemtl wood\nf 1 2 3 4\nl 1 3\n")
    assert read_mesh(tmp_path / "a.obj")[1] == [
        "points, lines and curves",
        "polygons (triangulated)",
        "material names",
        "displacement maps",
    ]


def test_ply_content_that_is_not_carried_over_is_listed(tmp_path):
    properties = "".join(f"property float {name}\n" for name in ("x", "y", "z", "quality"))
    (tmp_path / "a.ply").write_text(
        f"ply\nformat ascii 1.0\nelement vertex 3\n{properties}element face 1\n"
        "property list uchar int vertex_indices\nend_header\n"
        + "".join(f"{x} {y} {z} 1\n" for x, y, z in TRIANGLE)
        + "3 0 1 2\n"
    )
    assert read_mesh(tmp_path / "a.ply")[1] == ["property quality"]
