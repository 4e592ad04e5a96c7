"""Material maps from a source file, through the image, to an exported file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
import tiled_shapes
from gim_core import GimError, MaterialMaps
from gim_core.mesh_loading import read_mesh
from gim_core.read import ColourWarning, read_surface
from gim_core.write import list_export_losses
from gltf_files import encode_png
from pbr_files import (
    TILT,
    TILTED_TEXEL,
    UPRIGHT_UV,
    add_texture,
    build_full_square,
    build_square,
    compute_shaded_normals,
    read_document,
)

X, Y, Z = TILT
SQUARE_OBJ = """mtllib a.mtl
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nvn 0 0.6 0.8
usemtl a
"""


@pytest.fixture
def encode(tmp_path):
    return lambda gltf, **options: gim_core.encode(gltf.save(tmp_path / "in.glb"), 32, **options)


@pytest.fixture(scope="module")
def full_image(tmp_path_factory):
    return gim_core.encode(build_full_square().save(tmp_path_factory.mktemp("full") / "a.glb"), 32)


def get_texel(mesh, name, point):
    """The texel of a map under the face whose centroid is nearest to `point`."""
    face = np.linalg.norm(mesh.vertices[mesh.faces].mean(axis=1) - point, axis=1).argmin()
    image = mesh.maps.get_image(name)
    column, row = (mesh.uv[mesh.faces[face]].mean(axis=0) * image.shape[1::-1]).astype(int)
    return image[row, column].tolist()


def assert_normals(image, expected):
    np.testing.assert_allclose(image.normals[image.mask] - expected, 0, atol=0.01)


def assert_full_maps(mesh, occlusion=51):
    left, right = (0.25, 0.5, 0), (0.75, 0.5, 0)
    assert get_texel(mesh, "orm", left) == [occlusion, 255, 0]
    assert get_texel(mesh, "orm", right) == [255, 51, 255]
    assert get_texel(mesh, "emission_srgb", left) == [0, 200, 0]
    assert get_texel(mesh, "emission_srgb", right) == [0, 0, 0]


@pytest.mark.parametrize(
    ("uv", "scale", "expected"),
    [
        (UPRIGHT_UV, (1, 1, 1), (X, Y, Z)),
        (np.roll(UPRIGHT_UV, 1, axis=0), (1, 1, 1), (-Y, X, Z)),
        (UPRIGHT_UV[[1, 0, 3, 2]], (1, 1, 1), (-X, Y, Z)),
        (UPRIGHT_UV[::-1], (1, 1, 1), (X, -Y, Z)),
        (UPRIGHT_UV, (-1, 1, 1), (-X, Y, Z)),
    ],
    ids=["upright", "rotated", "mirrored u", "mirrored v", "mirrored node"],
)
@pytest.mark.parametrize("keep_uvs", [True, False])
def test_a_normal_map_rotates_with_its_chart(encode, uv, scale, expected, keep_uvs, tmp_path):
    gltf = build_square(uv)
    gltf.material["normalTexture"], gltf.node["scale"] = add_texture(gltf, TILTED_TEXEL), scale
    image = encode(gltf, keep_uvs=keep_uvs)
    assert_normals(image, expected)
    _, shaded = compute_shaded_normals(*gim_core.decode(image).export(tmp_path / "out.glb"))
    np.testing.assert_allclose(shaded - expected, 0, atol=0.02)


def test_stored_tangents_are_used_and_mirrored_with_their_node(encode):
    gltf = build_square()
    gltf.material["normalTexture"], gltf.node["scale"] = add_texture(gltf, TILTED_TEXEL), (-1, 1, 1)
    gltf.attributes["TANGENT"] = gltf.accessor([[0, 1, 0, 1]] * 4)
    assert_normals(encode(gltf), (Y, X, Z))


def test_vertex_normals_follow_the_inverse_transpose(encode):
    gltf = build_square()
    gltf.attributes["NORMAL"], gltf.node["scale"] = gltf.accessor([[0.8, 0, 0.6]] * 4), (16, 9, 9)
    assert encode(gltf).normals is None
    assert_normals(encode(gltf, normals=True), (0.6, 0, 0.8))


def test_factors_multiply_their_maps(encode):
    gltf = build_square()
    gltf.pbr |= {"roughnessFactor": 0.5, "metallicFactor": 0.25}
    gltf.pbr["metallicRoughnessTexture"] = add_texture(gltf, (0, 200, 200))
    gltf.material["occlusionTexture"] = add_texture(gltf, (55, 0, 0), strength=0.5)
    gltf.material["normalTexture"] = add_texture(gltf, TILTED_TEXEL, scale=0)
    image = encode(gltf)
    assert (image.maps.orm[image.mask] == (155, 100, 50)).all()
    assert_normals(image, (0, 0, 1))


@pytest.mark.parametrize("coordinates", ["cartesian", "cylindrical"])
def test_a_map_has_its_own_uv_set_and_transform(encode, coordinates, tmp_path):
    gltf = build_square()
    gltf.attributes["TEXCOORD_1"] = gltf.accessor(UPRIGHT_UV[:, ::-1])
    transform = {"KHR_texture_transform": {"offset": [0.5, 0]}}
    gltf.material["occlusionTexture"] = add_texture(
        gltf, (10, 0, 0), (90, 0, 0), texCoord=1, extensions=transform
    )
    mesh = gim_core.decode(encode(gltf, coordinates=coordinates))
    assert [get_texel(mesh, "orm", (0.3, y, 0))[0] for y in (0.25, 0.75)] == [10, 90]
    assert "occlusion maps with their own UVs" in read_mesh(tmp_path / "in.glb")[1]


def test_a_plain_mesh_stores_no_map(encode, tmp_path):
    gltf = build_square()
    gltf.pbr |= {"roughnessFactor": 0.3, "metallicFactor": 1}
    image = encode(gltf)
    assert (image.maps.orm.shape, image.maps.emission_srgb, image.normals) == (
        (1, 1, 3),
        None,
        None,
    )
    document, _ = read_document(*gim_core.decode(image).export(tmp_path / "out.glb"))
    assert document["materials"][0]["pbrMetallicRoughness"] == gltf.pbr
    assert len(document["images"]) == 1
    assert list(encode(build_full_square(), maps=False).arrays) == [
        "mask",
        "positions",
        "albedo_srgb",
    ]


@pytest.mark.parametrize(("method", "name"), [("save", "a.npz"), ("save_pngs", "a")])
def test_maps_are_stored(full_image, method, name, tmp_path):
    getattr(full_image, method)(tmp_path / name)
    loaded = gim_core.load(tmp_path / name)
    assert '"version": 2' in loaded.format_header()
    assert loaded.maps.emission_strength == 3
    for key, array in full_image.arrays.items():
        np.testing.assert_allclose(loaded.arrays[key], array, atol=1e-4)


def test_a_stored_version_2_file_opens():
    image = gim_core.load(Path(__file__).with_name("stored") / "version-2.npz")
    assert_full_maps(gim_core.decode(image))
    assert_normals(image, TILT)


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_an_export_holds_every_map(full_image, suffix, tmp_path):
    mesh = gim_core.decode(full_image)
    path, *companions = mesh.export(tmp_path / f"a{suffix}")
    assert mesh.export(path) == [path, *companions]
    assert_full_maps(read_mesh(path)[0], occlusion=51 if suffix == ".glb" else 255)
    again = gim_core.encode(path, 32)
    assert_normals(again, TILT)
    assert again.maps.emission_strength == (3 if suffix == ".glb" else 1)
    expected = ["occlusion (MTL has none)", "emission above 1"] * (suffix == ".obj")
    assert list_export_losses(mesh, suffix) == expected


def test_an_export_does_not_replace_a_foreign_map(full_image, tmp_path):
    gim_core.decode(replace(full_image, normals=None)).export(tmp_path / "a.obj")
    (tmp_path / "a_normal.png").write_text("mine")
    gim_core.decode(full_image).export(tmp_path / "a.obj")
    assert (tmp_path / "a_normal.png").read_text() == "mine"


@pytest.mark.parametrize("convert", [lambda mesh: mesh, gim_core.Mesh.to_trimesh])
def test_maps_are_encoded_from_objects(full_image, convert):
    image = gim_core.encode(convert(gim_core.decode(full_image)), 32)
    assert_full_maps(gim_core.decode(image))
    assert_normals(image, TILT)


def test_combine_packs_maps_and_fills_in_defaults(full_image):
    glowing = MaterialMaps(emission_srgb=np.uint8([[[255, 0, 0]]]))
    plain = gim_core.decode(gim_core.encode(shapes.build_square(at=(5, 0, 0)), 16))
    mesh = gim_core.combine({"a": gim_core.decode(full_image), "b": replace(plain, maps=glowing)})
    assert_full_maps(mesh)
    assert get_texel(mesh, "orm", (5, 0, 0)) == [255, 204, 0]
    assert get_texel(mesh, "tangent_normals", (5, 0, 0)) == [128, 128, 255]
    # A third of the linear value, under the strength of 3.
    assert get_texel(mesh, "emission_srgb", (5, 0, 0)) == [156, 0, 0]
    assert_normals(gim_core.encode(gim_core.finish(mesh, keep=["a_*"]), 32), TILT)


@pytest.mark.parametrize("crease_degrees", [40, 0])
def test_decimation_keeps_the_shading(crease_degrees, tmp_path):
    image = gim_core.encode(shapes.build_torus(), 96)
    constant = np.broadcast_to(np.float16([0.6, 0, 0.8]), (96, 96, 3))
    mesh = gim_core.decode(replace(image, normals=constant), faces=120)
    _, shaded = compute_shaded_normals(
        *mesh.export(tmp_path / "a.glb", crease_degrees=crease_degrees)
    )
    assert np.quantile(np.degrees(np.arccos(shaded @ (0.6, 0, 0.8))), 0.9) < 4


def test_a_shared_normal_map_is_not_baked_again():
    ball = trimesh.creation.icosphere(2)
    texture = np.random.default_rng(0).integers(0, 256, (32, 32, 4), np.uint8)
    uv, maps = (
        np.float32(ball.vertices[:, :2] / 2 + 0.5),
        MaterialMaps(tangent_normals=texture[..., :3]),
    )
    mesh = gim_core.Mesh(np.array(ball.vertices), np.int32(ball.faces), uv, texture, maps=maps)
    assert gim_core.finish(mesh, faces=100).maps is maps


def test_mtl_statements_are_read(tmp_path):
    (tmp_path / "a.obj").write_text(f"{SQUARE_OBJ}f 1/1/2 2/2/2 3/3/-1 4/4/2\n")
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 1 0 0\nNs 250\nPm 0.2\nKe 0 0.2 0\nnorm n.png\n")
    (tmp_path / "n.png").write_bytes(encode_png(TILTED_TEXEL))
    image = gim_core.encode(tmp_path / "a.obj", 16)
    assert image.maps.orm.tolist() == [[[255, 128, 51]]]
    assert image.maps.emission_srgb.tolist() == [[[0, 51, 0]]]
    assert_normals(image, (X, 0.8 * Y + 0.6 * Z, 0.8 * Z - 0.6 * Y))


def test_a_height_map_is_not_a_normal_map_and_float_data_is_linear(tmp_path):
    (tmp_path / "a.obj").write_text(f"{SQUARE_OBJ}f 1/1 2/2 3/3\n")
    (tmp_path / "a.mtl").write_text("newmtl a\nbump h.png -bm 0.5\nmap_Pr r.tif\n")
    (tmp_path / "h.png").write_bytes(encode_png((90, 90, 90)))
    Image.new("F", (2, 2), 0.2).save(tmp_path / "r.tif")
    image = gim_core.encode(tmp_path / "a.obj", 16)
    assert image.normals is None
    assert (image.maps.orm[image.mask] == (255, 51, 0)).all()


def test_a_damaged_map_is_a_warning_and_its_factors_are_reset(tmp_path):
    gltf = build_square()
    source = gltf.add("images", {"bufferView": gltf.view(b"not an image")})
    gltf.pbr["metallicRoughnessTexture"] = {"index": gltf.add("textures", {"source": source})}
    with pytest.warns(ColourWarning, match="is damaged.*The map is ignored"):
        (material,) = read_surface(gltf.save(tmp_path / "a.glb")).materials
    assert (material.pbr.metalness, material.pbr.roughness) == (0, 0.8)


def test_a_factor_that_is_not_finite_is_rejected(encode):
    gltf = build_square()
    gltf.pbr["roughnessFactor"] = float("nan")
    with pytest.raises(GimError, match="factor is NaN"):
        encode(gltf)


def test_an_emission_that_stands_in_for_every_colour_does_not_glow_too(encode):
    gltf = build_square()
    gltf.pbr["baseColorFactor"], gltf.material["emissiveFactor"] = [0, 0, 0, 1], [0, 1, 0]
    assert encode(gltf).maps.emission_srgb is None
    gltf.mesh["primitives"].append(gltf.primitive | {"material": gltf.add("materials", {})})
    image = encode(gltf)
    assert (image.maps.emission_srgb[image.mask] == (0, 255, 0)).all()


@pytest.fixture(scope="module")
def lamp():
    return tiled_shapes.build_lamp()


@pytest.mark.parametrize("options", [{}, {"faces": 90}, {"parts": "single"}])
def test_tiles_are_exported_as_factors(lamp, options, tmp_path):
    mesh = gim_core.decode(lamp, **options)
    document, _ = read_document(*mesh.export(tmp_path / "a.glb"))
    pbr = [material["pbrMetallicRoughness"] for material in document["materials"]]
    assert [(x["metallicFactor"], x["roughnessFactor"]) for x in pbr] == [(1, 0.3), (0, 0.5)]
    assert [image["name"] for image in document["images"]] == ["albedo", "emission"]
    names = [path.name for path in mesh.export(tmp_path / "a.obj")]
    assert names == ["a.obj", "a.mtl", "a_albedo.png", "a_emission.png"]

    for name in ("a.glb", "a.obj"):
        loaded, losses = read_mesh(tmp_path / name)
        assert not [loss for loss in losses if "material" in loss]
        np.testing.assert_array_equal(loaded.albedo_srgb, mesh.albedo_srgb)
        assert get_texel(loaded, "orm", (-0.5, 0, 0)) == [255, 76, 255]
        assert get_texel(loaded, "orm", (0, 0, 0)) == [255, 128, 0]
        assert get_texel(loaded, "emission_srgb", (-0.5, 0, 0)) == [0, 0, 0]
        assert get_texel(loaded, "emission_srgb", (0, 0, 0)) == lamp.albedo_srgb[8, 26, :3].tolist()
