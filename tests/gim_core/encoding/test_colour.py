import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
from gim_core.read import read_surface
from gltf_files import Gltf
from shapes import BLUE, GREEN, RED, YELLOW


def render_front_view(mesh):
    return gim_core.render(mesh, 64, azimuth_degrees=0, elevation_degrees=0, lit=False)


def sample_corner_colours(image):
    return [image.getpixel(point) for point in ((20, 20), (44, 20), (20, 44), (44, 44))]


@pytest.mark.parametrize("options", [{}, {"keep_uvs": False}, {"coordinates": "cylindrical"}])
def test_a_texture_survives_encoding_decoding_and_export(options, tmp_path):
    gim_core.decode(gim_core.encode(shapes.build_square(), 64, **options)).export(
        tmp_path / "out.glb"
    )
    assert sample_corner_colours(render_front_view(read_surface(tmp_path / "out.glb"))) == [
        RED,
        GREEN,
        BLUE,
        YELLOW,
    ]


def test_tiled_uvs_repeat_the_texture():
    source = shapes.build_patch(shapes.map_to_plane, 1, 1, uv_at=lambda u, v: (2 * u, v))
    row = gim_core.encode(source, 64).albedo_srgb[8, 8::16, :3]
    assert list(map(tuple, row)) == [RED, GREEN, RED, GREEN]


def test_a_linear_factor_becomes_srgb(tmp_path):
    file = Gltf()
    material = {
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.2, 0, 0.5]},
        "alphaMode": "BLEND",
    }
    file.primitive["material"] = file.add("materials", material)
    image = gim_core.encode(file.save(tmp_path / "a.glb"), 16)
    assert (image.albedo_srgb[image.mask] == (188, 124, 0, 128)).all()


def test_a_fine_texture_is_averaged_unless_the_albedo_can_hold_it():
    stripes = Image.fromarray(np.uint8(np.tile([0, 0, 0, 0, 255, 255, 255, 255], (256, 32))))
    source = shapes.build_square(image=stripes.convert("RGB"))
    coarse, fine = (gim_core.encode(source, 16, albedo_resolution=size) for size in (16, 512))
    assert np.ptp(coarse.albedo_srgb[..., 0]) < 10
    assert np.ptp(fine.albedo_srgb[100, 100:200, 0]) == 255
    assert gim_core.decode(fine).albedo_srgb.shape == (512, 512, 4)


def test_gutters_of_a_decoded_texture_are_filled():
    source = shapes.build_square(1, 0.2, image=Image.new("RGB", (4, 4), RED))
    image = gim_core.encode(source, 32)
    assert not image.mask.all()
    assert (gim_core.decode(image).albedo_srgb == (*RED, 255)).all()


def test_the_nearer_surface_hides_the_further():
    squares = [
        shapes.build_square(at=(0, 0, z), image=Image.new("RGB", (1, 1), colour))
        for z, colour in ((0, RED), (0.2, BLUE), (0.1, GREEN))
    ]
    assert render_front_view(read_surface(trimesh.Scene(squares))).getpixel((32, 32)) == BLUE
