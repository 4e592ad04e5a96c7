from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import gim_core
from gim_core import GimError, MaterialMaps
from gim_core.editing import parse_palette
from gim_core.texture import convert_linear_to_oklab
from gim_core.texture.srgb import convert_linear_to_srgb, convert_srgb_to_linear
from gim_core.texture.texel_usage import sample_texels
from props import build_box

PALETTE = ["#8b5a2b", "#707880", "#2e7d32", "#c62828", "#f0f0f0"]
WOOD, STEEL, GREEN, RED, WHITE = (list(bytes.fromhex(entry[1:])) for entry in PALETTE)


def get_part_colours(mesh):
    first_faces = np.unique(mesh.parts.of_face, return_index=True)[1]
    return sample_texels(mesh, mesh.uv[mesh.faces[first_faces]].mean(axis=1))[:, :3].tolist()


def test_oklab_matches_the_published_values():
    expected = [[1, 0, 0], [0.628, 0.2249, 0.1258], [0.452, -0.0325, -0.3115]]
    actual = convert_linear_to_oklab(np.array([[1.0, 1, 1], [1, 0, 0], [0, 0, 1]]))
    np.testing.assert_allclose(actual, expected, atol=1e-3)


def test_each_part_takes_its_nearest_entry():
    colours = [(150, 100, 50), (100, 60, 35), (160, 110, 70), (150, 155, 165), (60, 160, 40)]
    boxes = {str(i): build_box(centre=(2 * i, 0, 0), colour=x) for i, x in enumerate(colours)}
    mesh = gim_core.finish(gim_core.combine(boxes), palette=PALETTE, parts="stitched")
    assert get_part_colours(mesh) == [WOOD, WOOD, WOOD, STEEL, GREEN]


def test_shading_and_alpha_are_preserved():
    shading = np.linspace(0.5, 1.3, 16)[:, None, None]
    linear = convert_srgb_to_linear(np.array([150, 100, 60]) / 255) * shading
    box = build_box(colour=np.rint(255 * convert_linear_to_srgb(linear)))
    box.albedo_srgb[..., 3] = 200
    albedo = gim_core.finish(box, palette=PALETTE).albedo_srgb
    ratios = convert_srgb_to_linear(albedo[..., :3] / 255) / shading
    entry = convert_srgb_to_linear(np.array(WOOD) / 255)
    np.testing.assert_allclose(ratios / entry, 1 / 0.88, rtol=0.07)
    assert (albedo[..., 3] == 200).all()


def test_a_part_with_two_colours_takes_two_entries():
    stripes = np.where(np.arange(16)[:, None, None] % 8 < 4, (220, 30, 60), (255, 250, 235))
    albedo = gim_core.finish(build_box(colour=stripes), palette=PALETTE).albedo_srgb
    assert albedo[[0, 4], 0, :3].tolist() == [RED, WHITE]


def test_vertex_colours_are_recoloured_beside_a_texture():
    plain = replace(build_box(centre=(2, 0, 0)), albedo_srgb=np.full((1, 1, 4), 255, np.uint8))
    plain = replace(plain, colours_linear=np.tile(np.float32([0.05, 0.3, 0.02, 1]), (24, 1)))
    mesh = gim_core.finish(gim_core.combine({"a": build_box(), "b": plain}), palette=PALETTE)
    texture = convert_srgb_to_linear(sample_texels(mesh, mesh.uv)[:, :3] / 255)
    actual = 255 * convert_linear_to_srgb(texture * mesh.colours_linear[:, :3])
    np.testing.assert_allclose(actual, [WOOD] * 24 + [GREEN] * 24, atol=1)


def test_emission_follows_the_albedo_only_where_it_was_a_multiple_of_it():
    box = build_box(colour=(220, 30, 60))
    emission = box.albedo_srgb[..., :3].copy()
    emission[8:] = (0, 0, 255)
    maps = MaterialMaps(emission_srgb=emission, orm=np.uint8([[[255, 10, 200]]]))
    result = gim_core.finish(replace(box, maps=maps), palette=PALETTE).maps
    assert result.emission_srgb[[0, 8], 0].tolist() == [RED, [0, 0, 255]]
    assert result.orm is maps.orm


def test_a_palette_is_hex_text_or_an_image(tmp_path):
    assert parse_palette("#8B5A2B, fff;#fff") == ["#8b5a2b", "#ffffff"]
    swatches = np.uint8([[[*WOOD, 255], [*GREEN, 255], [9, 9, 9, 0]]])
    Image.fromarray(swatches).resize((900, 300), Image.Resampling.NEAREST).save(tmp_path / "a.png")
    assert parse_palette(str(tmp_path / "a.png")) == ["#2e7d32", "#8b5a2b"]
    noise = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "photo.jpg")
    assert len(parse_palette(tmp_path / "photo.jpg")) == 16


@pytest.mark.parametrize("palette", ["brown", "#12345", "", [], [123456], "absent.png", __file__])
def test_an_invalid_palette_is_rejected(palette):
    with pytest.raises(GimError, match="palette"):
        gim_core.finish(build_box(), palette=palette)
