import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gim_core.errors import GimError
from gim_core.read import read_surface
from gltf_files import (
    SQUARE,
    TRIANGLE,
    compute_areas_along_z,
    convert_stl_corners,
    encode_png,
    get_corners,
)

pytestmark = pytest.mark.filterwarnings("error")
XYZ = "property float x\nproperty float y\nproperty float z\n"
RGB = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
INDICES = "property list uchar int vertex_indices\n"
FACET = (
    "facet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 1.0E+00 0 0\n  vertex 0 1 0\n"
    " endloop\nendfacet\n"
)


@pytest.fixture
def read(tmp_path):
    def read(suffix, data):
        (tmp_path / f"mesh{suffix}").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_surface(tmp_path / f"mesh{suffix}")

    return read


def build_coloured_ply(form, faces):
    header = f"ply\nformat {form} 1.0\nelement vertex 4\n{XYZ}{RGB}"
    header += f"element face {len(faces)}\n{INDICES}end_header\n"
    rows = [("3f3B", [*point, 255, 128, 0]) for point in SQUARE]
    rows += [(f"B{len(face)}i", [len(face), *face]) for face in faces]
    if form == "ascii":
        return (header + "".join(" ".join(map(str, row)) + "\r\n" for _, row in rows)).encode()
    order = ">" if "big" in form else "<"
    return header.encode() + b"".join(struct.pack(order + types, *row) for types, row in rows)


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize(
    "faces", [[[0, 1, 2]] * 3, [[0, 1, 2], [0, 1, 2, 3]], [[0, 1, 2, 3], [0, 1, 2]]]
)
def test_ply_in_every_encoding(read, form, faces):
    data = build_coloured_ply(form, faces)
    surface = read(".ply", data)
    assert_allclose(compute_areas_along_z(surface), [0.5] * 3)
    assert_allclose(surface.colours_linear[0], [1, 0.2158605, 0, 1], atol=1e-6)
    with pytest.raises(GimError, match="less data than its header promises"):
        read(".ply", data[:-4])


def build_one_face_ply(extra_header, face_properties, face_values):
    return (
        f"ply\nformat ascii 1.0\n{extra_header}element vertex 3\n{XYZ}"
        f"element face 1\n{INDICES}{face_properties}end_header\n"
        f"0 0 0\n1 0 0\n0 1 0\n3 0 1 2 {face_values}\n"
    )


def test_ply_face_colours(read):
    surface = read(".ply", build_one_face_ply("", RGB, "0 255 0"))
    assert_allclose(surface.colours_linear, [[0, 1, 0, 1]] * 3)


def test_ply_textures_as_meshlab_writes_them(read, tmp_path):
    (tmp_path / "blue paint.png").write_bytes(encode_png((0, 0, 255)))
    files = "comment TextureFile unused.png\ncomment TextureFile blue paint.png\n"
    properties = "property list uchar float texcoord\nproperty int texnumber\n"
    surface = read(".ply", build_one_face_ply(files, properties, "6 0 0 1 0 0 0.25 1"))
    assert_allclose(surface.uv[surface.faces[0]], [[0, 1], [1, 1], [0, 0.75]])
    assert surface.materials[0].texture_srgb.getpixel((0, 0)) == (0, 0, 255)


def test_ply_strips_are_rejected_by_name(read):
    with pytest.raises(GimError, match="tristrips"):
        read(".ply", build_one_face_ply("", "", "").replace("element face", "element tristrips"))


def test_stl_text_with_two_solids(read):
    text = f"solid vertex 1\n{FACET}endsolid vertex 1\nSOLID\n{FACET.upper()}ENDSOLID"
    assert_allclose(get_corners(read(".STL", text)), convert_stl_corners([TRIANGLE] * 2))
    with pytest.raises(GimError, match="endsolid"):
        read(".stl", text[:-30])


def test_binary_stl_may_begin_with_solid(read):
    data = b"solid".ljust(80) + struct.pack("<I12fH", 1, 0, 0, 1, *np.ravel(TRIANGLE), 0)
    assert_allclose(get_corners(read(".stl", data)), convert_stl_corners([TRIANGLE]))
    with pytest.raises(GimError, match="expected 134 bytes"):
        read(".stl", data[:-10])
