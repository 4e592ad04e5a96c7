"""What exporters write that a strict reader would misread or reject."""

import io
import json
import struct
import warnings
import zlib

import numpy as np
import OpenEXR
import pytest
import tifffile
import trimesh
from numpy.testing import assert_allclose
from PIL import Image, PngImagePlugin

import gim_core
from gim_core.errors import GimError
from gim_core.read import ColourWarning, read_surface
from gim_core.texture.srgb import convert_srgb_to_linear
from gltf_files import TRIANGLE, Gltf, convert_stl_corners, encode_png, get_corners

pytestmark = pytest.mark.filterwarnings("error")
RED, BLUE = (200, 30, 30), (30, 30, 200)
RED_LINEAR = convert_srgb_to_linear(np.array(RED) / 255)
KD_RED = "Kd 0.784 0.118 0.118\n"
VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
MAPPED = f"mtllib m.mtl\n{VERTICES}vt 0 0\nvt 1 0\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3\n"


@pytest.fixture
def write(tmp_path):
    def write_file(name, data):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / name

    return write_file


@pytest.fixture
def write_obj(write):
    def write_files(mtl="map_Kd t.img", texture=b"", obj=MAPPED):
        write("t.img", texture)
        write("m.mtl", f"newmtl a\n{mtl}")
        return write("m.obj", obj)

    return write_files


def assert_colour(source, expected, tolerance=1):
    image = gim_core.encode(source, 16)
    actual = image.albedo_srgb[image.mask].astype(int)
    assert np.abs(actual - (*expected, 255)[:4]).max() <= tolerance


@pytest.mark.parametrize("mtl", ["d 0.0", "d 0\nTr 1", "d 0\nTr 0", "map_d t.img"])
def test_an_mtl_never_makes_a_mesh_invisible(write_obj, mtl):
    assert_colour(write_obj(KD_RED + mtl, encode_png((0, 0, 0))), RED)


@pytest.mark.parametrize(("other", "expected"), [("d 1.0", 0), ("d 0.5", 1), ("Kd 1 1 1", 1)])
def test_d_zero_is_transparent_only_beside_d_one(write_obj, other, expected):
    path = write_obj(f"d 0\nnewmtl b\n{other}", obj=MAPPED + "usemtl b\nf 3 2 1\n")
    assert read_surface(path).materials[0].factor_linear[3] == expected


def test_an_unfilled_alpha_channel_is_ignored(write_obj):
    assert_colour(write_obj(texture=encode_png((*RED, 0), (256, 256), "RGBA")), RED)


@pytest.mark.parametrize("mode", ["BLEND", "MASK"])
@pytest.mark.parametrize("cause", ["factor", "vertices", "texture", "used texels"])
def test_a_gltf_is_never_invisible(tmp_path, mode, cause):
    gltf, pixels = Gltf(), np.full((256, 256, 4), (*RED, 255), np.uint8)
    if "tex" in cause:
        pixels[..., 3] = 0
        pixels[200, 200, 3] = 255 * (cause == "used texels")
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    material = gltf.texture({"bufferView": gltf.view(file.getvalue())})
    material["alphaMode"] = mode
    material["pbrMetallicRoughness"]["baseColorFactor"] = [1, 1, 1, int(cause != "factor")]
    gltf.attributes["COLOR_0"] = gltf.accessor([[1, 1, 1, cause != "vertices"]] * 3)
    assert_colour(gltf.save(tmp_path / "m.glb"), RED)


@pytest.mark.parametrize(
    ("base", "expected"),
    [([0, 0, 0, 1], RED), ([1, 1, 1, 1], RED), ([0, 0, 1, 1], (0, 0, 255)), ("texture", RED)],
)
@pytest.mark.parametrize("is_mapped", [True, False])
def test_emission_is_the_colour_of_a_black_or_grey_gltf(tmp_path, base, expected, is_mapped):
    gltf = Gltf()
    black = gltf.texture({"bufferView": gltf.view(encode_png((0, 0, 0)))})["pbrMetallicRoughness"]
    material = gltf.texture({"bufferView": gltf.view(encode_png(RED))})
    slot = material["pbrMetallicRoughness"]["baseColorTexture"]
    material["pbrMetallicRoughness"] = black if base == "texture" else {"baseColorFactor": base}
    material["emissiveFactor"] = [1, 1, 1] if is_mapped else RED_LINEAR.tolist()
    if is_mapped:
        material["emissiveTexture"] = slot
    path = gltf.save(tmp_path / "m.glb")
    assert_colour(path, expected)
    if is_mapped:
        assert_colour(trimesh.load(path), expected)


@pytest.mark.parametrize(
    "mtl", ["Kd 0 0 0\nmap_Ke t.img", "Kd .8 .8 .8\nmap_Ke t.img", "Kd 0 0 0\nKe .784 .118 .118"]
)
def test_emission_is_the_colour_of_a_black_or_grey_mtl(write_obj, mtl):
    assert_colour(write_obj(mtl, encode_png(RED)), RED)


def test_a_mostly_black_emissive_map_leaves_a_grey_base(write_obj):
    assert_colour(write_obj("Kd .8 .8 .8\nmap_Ke t.img", encode_png((0, 0, 0))), (204,) * 3)


@pytest.mark.parametrize(
    "lines",
    ["#MRGB ffc81e1e00C81E1E\n#MRGB ff1e1ec8\n", "vc 200 30 30\nvc 200 30 30\nvc 30 30 200\n"],
)
def test_vertex_colours_on_lines_of_their_own(write, lines):
    surface = read_surface(write("m.obj", f"{VERTICES}{lines}f 1 2 3\n"))
    expected = convert_srgb_to_linear(np.array([RED, RED, BLUE]) / 255)
    assert_allclose(surface.colours_linear[:, :3], expected, atol=1e-6)
    with pytest.warns(ColourWarning, match="expected 4 colours"):
        read_surface(write("m.obj", f"{VERTICES}v 1 1 1\n{lines}f 1 2 3\n"))


def make_stl(header=b"", attribute=0, count=2):
    facet = struct.pack("<12fH", 0, 0, 1, *np.ravel(TRIANGLE), attribute)
    return header.ljust(80) + struct.pack("<I", count) + 2 * facet


@pytest.mark.parametrize(
    ("header", "attribute", "expected"),
    [
        (b"COLOR=\xc8\x1e\x1e\xff", 0x1098, RED),
        (b"COLOR=\xc8\x1e\x1e\xff", 0x8000, RED),
        (b"COLOR=\xc8\x1e\x1e\xff", 0, RED),
        (b"by Magics COLOR=\xc8\x1e\x1e\xff", 31 << 10, (0, 0, 255)),
        (b"COLOR=\x7f\x7f\x7f MATERIAL=\x7f\x7f\x7f", 0x8000 | 31, (255, 0, 0)),
        (b"VisCAM", 0x8000 | 31 << 10, (255, 0, 0)),
        (b"solid", 0x2020, (255, 255, 255)),
    ],
)
def test_stl_colour_conventions(write, header, attribute, expected):
    assert_colour(write("m.stl", make_stl(header, attribute)), expected, 0)


@pytest.mark.parametrize("count", [0, 1, 0xFFFFFFFF, 0x20202020, 2 << 24])
@pytest.mark.parametrize("ending", [b"", b"\r\n"])
def test_a_wrong_stl_count_gives_way_to_the_file_size(write, count, ending):
    path = write("m.stl", make_stl(b"solid part", count=count) + ending)
    assert_allclose(get_corners(read_surface(path)), convert_stl_corners([TRIANGLE] * 2))


def test_stl_padding_is_ignored_and_truncation_is_not(write):
    assert len(read_surface(write("m.stl", make_stl() + bytes(500))).faces) == 2
    with pytest.raises(GimError, match="expected 234 bytes"):
        read_surface(write("m.stl", make_stl(count=3)))


def make_ply(word, face_count=1):
    properties = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx"))
    return (
        f"ply\nformat ascii 1.0\nelement vertex 3\n{properties}property int flags\n"
        f"element face {face_count}\nproperty list uchar int vertex_indices\nend_header\n"
        f"0 0 0 {word} {word}\n1 0 0 1 1\n0 1 0 1 1\n3 0 1.0 2\n"
    )


@pytest.mark.parametrize(
    "word", ["-1.#IND", "1.#QNAN0", "-1.#INF00", "-nan(ind)", "nan(snan)", "NaN", "-Infinity"]
)
def test_non_finite_values_are_errors_only_where_used(write, word):
    assert_allclose(get_corners(read_surface(write("m.ply", make_ply(word)))), [TRIANGLE])
    obj = f"{VERTICES}v {word} 0 0\nvt {word} 0\nvn {word} 0 0\nf 1//1 2//1 3//1\n"
    assert_allclose(get_corners(read_surface(write("m.obj", obj))), [TRIANGLE])
    with pytest.raises(GimError, match="NaN or infinite"):
        read_surface(write("m.obj", obj + "f 1 2 4\n"))


def test_an_unfilled_ply_count_is_named(write):
    with pytest.raises(GimError, match="declares 0 faces"):
        read_surface(write("m.ply", make_ply(0, face_count=0)))


def test_integers_may_be_written_as_floats(tmp_path, write):
    gltf = Gltf()
    gltf.texture(
        {"bufferView": gltf.view(encode_png(RED))}, sampler=gltf.add("samplers", {"wrapS": 33071})
    )
    gltf.primitive.update(mode=4, indices=gltf.accessor([0, 1, 2], "u2"))
    text = gltf.save(tmp_path / "m.gltf").read_text()
    assert_colour(write("m.gltf", json.dumps(json.loads(text, parse_int=float))), RED)
    assert_allclose(
        get_corners(read_surface(write("m.obj", f"{VERTICES}f 1.0 2.0 3.00"))), [TRIANGLE]
    )
    with pytest.raises(GimError, match=r"got '2\.5'"):
        read_surface(write("m.obj", f"{VERTICES}f 1.0 2.5 3"))


@pytest.mark.parametrize(
    "changes",
    [
        {"scenes": [{}, {"nodes": [0]}]},
        {"scenes": [{"nodes": [1]}, {"nodes": [0]}], "nodes": [{"mesh": 0}, {"name": "camera"}]},
        {"scenes": [{"nodes": []}]},
        {"scenes": [], "nodes": []},
        {"nodes": [{"name": "camera"}]},
    ],
)
def test_a_mesh_outside_the_default_scene_is_read(tmp_path, changes):
    gltf = Gltf()
    gltf.json |= changes
    assert_allclose(get_corners(read_surface(gltf.save(tmp_path / "m.glb"))), [TRIANGLE])


@pytest.mark.parametrize("chunk", ["zTXt", "iTXt", "iCCP"])
def test_large_png_metadata_is_skipped(write_obj, chunk):
    file, info, text = io.BytesIO(), PngImagePlugin.PngInfo(), "x" * 2_000_000
    if chunk != "iCCP":
        (info.add_text if chunk == "zTXt" else info.add_itxt)("XML", text, zip=True)
    profile = text.encode() if chunk == "iCCP" else None
    Image.new("RGB", (2, 2), RED).save(file, "PNG", pnginfo=info, icc_profile=profile)
    assert_colour(write_obj(texture=file.getvalue()), RED)


def test_a_huge_texture_is_rejected_without_touching_warning_filters(write_obj, monkeypatch):
    header = b"IHDR" + struct.pack(">II", 10_000, 10_000) + encode_png()[24:29]
    path = write_obj(
        texture=encode_png()[:12]
        + header
        + struct.pack(">I", zlib.crc32(header))
        + encode_png()[33:]
    )
    with monkeypatch.context() as patch, pytest.raises(GimError, match="texels in one texture"):
        patch.delattr(warnings, "catch_warnings"), read_surface(path)


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (np.float32([0.5]), {}, (188,) * 3),
        (np.float16([0.5]), {}, (188,) * 3),
        (np.float32(RED_LINEAR), {"compression": "zlib"}, RED),
        (np.float64([*RED_LINEAR, 1]), {}, RED),
        (np.float32([7, np.nan, -1]), {}, (255, 0, 0)),
        (np.uint16([128 * 257]), {}, (128,) * 3),
        (np.uint16(RED) * 257, {}, RED),
        (np.uint32([200 << 24]), {}, (200,) * 3),
    ],
)
def test_tiff_sample_types(write_obj, values, options, expected):
    file, photometric = io.BytesIO(), "rgb" if len(values) > 1 else "minisblack"
    tifffile.imwrite(file, np.tile(values, (5, 6, 1)).squeeze(), photometric=photometric, **options)
    assert_colour(write_obj(texture=file.getvalue()), expected)


@pytest.mark.parametrize(
    ("names", "expected"), [("RGB", RED), (["a.R", "a.G", "a.B"], RED), ("Y", (200,) * 3)]
)
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_exr_textures(tmp_path, write_obj, names, expected, dtype):
    channels = {name: np.full((4, 6), RED_LINEAR[i], dtype) for i, name in enumerate(names)}
    header = {"compression": OpenEXR.PIZ_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, channels).write(str(tmp_path / "t.exr"))
    data = (tmp_path / "t.exr").read_bytes()
    assert_colour(write_obj(texture=data), expected)
    for length in (40, len(data) - 10):
        with pytest.raises(GimError, match=r"'t.img' is damaged"):
            read_surface(write_obj(texture=data[:length]))


@pytest.mark.parametrize(
    ("signature", "name"), [(b"\xabKTX 20\xbb", "KTX"), (b"#?RADIANCE\n", "Radiance HDR")]
)
def test_an_unsupported_texture_format_is_named_and_the_geometry_read(write_obj, signature, name):
    with pytest.warns(ColourWarning, match=f"'t.img' is {name}, which is not supported"):
        assert_colour(write_obj(KD_RED + "map_Kd t.img", signature + bytes(64)), RED)


@pytest.mark.parametrize(
    "image_format", ["PNG", "JPEG", "BMP", "GIF", "WEBP", "TIFF", "DDS", "PPM", "TGA", "AVIF"]
)
def test_every_documented_texture_format(write_obj, image_format):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), RED).save(file, image_format)
    assert_colour(write_obj(texture=file.getvalue()), RED, 3)


def test_georeferenced_positions_keep_their_precision(write):
    corners = np.add(TRIANGLE, (512345.1523, 5412346.5287, 310.25))
    rows = [" ".join(map(str, row)) for row in corners]
    header = "".join(f"property TYPE {axis}\n" for axis in "xyz")
    header = f"ply\nformat FORM 1.0\nelement vertex 3\n{header}element face 1\n"
    header += "property list uchar uchar vertex_indices\nend_header\n"
    binary_header = header.replace("TYPE", "double").replace("FORM", "binary_little_endian")
    files = {
        "m.obj": "".join(f"v {row}\n" for row in rows) + "f 1 2 3\n",
        "m.stl": "solid\n" + "".join(f"vertex {row}\n" for row in rows) + "endloop\nendsolid\n",
        "text.ply": header.replace("TYPE", "float").replace("FORM", "ascii")
        + "\n".join([*rows, "3 0 1 2"]),
        "binary.ply": binary_header.encode() + corners.tobytes() + bytes([3, 0, 1, 2]),
    }
    for name, data in files.items():
        expected = convert_stl_corners(corners) if name == "m.stl" else corners
        assert (get_corners(read_surface(write(name, data))) == expected).all()
        bounds = gim_core.decode(gim_core.encode(write(name, data), 16)).bounds
        assert_allclose(bounds, [expected.min(axis=0), expected.max(axis=0)], rtol=0, atol=1e-6)


def test_indices_are_not_counted_as_vertices(tmp_path, monkeypatch):
    from gim_core.read.limits import LIMITS

    assert LIMITS["indices"] >= 3 * LIMITS["triangles"] >= 3 * 2 * 4095**2
    monkeypatch.setitem(LIMITS, "vertices", 3)
    gltf = Gltf()
    gltf.primitive["indices"] = gltf.accessor([0, 1, 2] * 4, "u4")
    assert len(read_surface(gltf.save(tmp_path / "m.glb")).faces) == 4
