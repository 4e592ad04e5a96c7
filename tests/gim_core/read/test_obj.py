import numpy as np
import pytest
from numpy.testing import assert_allclose

from gim_core.errors import GimError
from gim_core.read import ColourWarning, read_surface
from gltf_files import TRIANGLE, compute_areas_along_z, encode_png, get_corners

pytestmark = pytest.mark.filterwarnings("error")
VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
TEXTURED_OBJ = (
    f"mtllib my paints.mtl\n{VERTICES}vt 0 0\nvt 1 0\nvt 0 .25\nusemtl a #1\nf 1/1 2/2 3/3\n"
)
MID_GREY_LINEAR = 0.21404114


@pytest.fixture
def read(tmp_path):
    def read(obj=TEXTURED_OBJ, mtl=None):
        directory = tmp_path / "models"
        directory.mkdir(exist_ok=True)
        (directory / "red.png").write_bytes(encode_png())
        (directory / "mesh.obj").write_bytes(obj.encode())
        if mtl is not None:
            (directory / "my paints.mtl").write_bytes(f"\ufeffnewmtl a #1\r\n{mtl}".encode())
        return read_surface(directory / "mesh.obj")

    return read


@pytest.mark.parametrize(
    "text",
    [
        VERTICES + "f 1 2 3",
        "\ufeff" + (VERTICES + "f 1 2 3\n").replace("\n", "\r\n"),
        (VERTICES + "f 1 2 3\n").replace("\n", "\r"),
        "  v\t0 0 0 # first\n\n\tv  +1e0 0. .0 1\n# C:\\folder\\\nv 0 1 0 \nf 1 \\\n 2 3 # f 4\n",
        VERTICES + "f -3 -2 -1\nv 5 5 5\n",
        VERTICES + "vn 0 0 1\ng f\ns off\nl 1 2\nf 1//1 2//1 3//1\n",
        VERTICES + "f 1/1/1 2/2/1 3/3/1\n",
    ],
)
def test_ways_to_write_one_triangle(read, text):
    surface = read(text)
    assert_allclose(get_corners(surface), [TRIANGLE])
    assert len(surface.vertices) == 3
    assert np.isnan(surface.uv).all()


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("outline", "area"),
    [
        ([(0, 0), (2, 0), (3, 1), (1, 2), (0, 1)], 4),
        ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
        ([(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)], 5),
    ],
)
def test_polygons_keep_their_area_and_winding_from_any_corner(read, outline, area, direction):
    vertices = "".join(f"v {x} {y} 0\n" for x, y in outline[::direction])
    numbers = np.arange(len(outline)) + 1
    faces = "".join(f"f {' '.join(map(str, np.roll(numbers, n)))}\n" for n in numbers)
    areas = compute_areas_along_z(read(vertices + faces)) * direction
    assert areas.min() >= 0
    assert areas.sum() == pytest.approx(area * len(outline))


def test_each_corner_keeps_its_own_uv(read):
    faces = "f 1/1 2/1 3/1\nf 1/-1/1 2/2/1 3/1/1\nf 1//1 2//1 3//1\n"
    surface = read(f"{VERTICES}vt 0 0.25 0\nvt 1\nvn 0 0 1\n{faces}")
    first, second, missing = [0, 0.75], [1, 1], [np.nan] * 2
    expected = [[first] * 3, [second, second, first], [missing] * 3]
    assert_allclose(surface.uv[surface.faces], expected)
    assert_allclose(get_corners(surface), [TRIANGLE] * 3)


@pytest.mark.parametrize("colour", ["1 0.5 0", "255 127.5 0"])
def test_vertex_colours_are_srgb_and_replace_kd(read, colour):
    surface = read(
        TEXTURED_OBJ.replace(VERTICES, VERTICES.replace("\n", f" {colour}\n")), "Kd 0 0 1"
    )
    assert_allclose(surface.colours_linear, [[1, MID_GREY_LINEAR, 0, 1]] * 3, atol=1e-6)
    assert surface.materials[0].factor_linear == (1, 1, 1, 1)


def test_faces_take_the_last_material_named(read):
    obj = TEXTURED_OBJ + "usemtl b\nf 3 2 1\nusemtl a #1\nf 1 2 3\n"
    surface = read(obj, "Kd 1 0.5 0 # orange\nnewmtl b\n\tkd 0\nnewmtl unused\nmap_Kd lost.png")
    factors = np.array([m.factor_linear for m in surface.materials])[surface.face_material]
    assert_allclose(factors[compute_areas_along_z(surface) > 0], [[1, MID_GREY_LINEAR, 0, 1]] * 2)
    assert_allclose(factors[compute_areas_along_z(surface) < 0], [[0, 0, 0, 1]])


@pytest.mark.parametrize(
    ("mtl", "alpha"), [("d 0.25", 0.25), ("Tr 0.25", 0.75), ("Tr 1", 1), ("d 1\nTr 0.5", 1)]
)
def test_opacity(read, mtl, alpha):
    (material,) = read(mtl=mtl).materials
    assert material.factor_linear[3] == alpha
    assert material.alpha_mode == ("opaque" if alpha == 1 else "blend")


@pytest.mark.parametrize(
    "name",
    [
        "red.png",
        '"RED.PNG"',
        "C:\\Users\\someone\\red.png",
        "/nowhere/red.png",
        "..\\my maps\\Red Paint.png",
        "-bm 0.5 -blendu on ../My Maps/red paint.png # a comment",
    ],
)
def test_a_texture_is_found_and_gives_the_colour(read, tmp_path, name):
    (tmp_path / "My Maps").mkdir()
    (tmp_path / "My Maps" / "red paint.png").write_bytes(encode_png())
    surface = read(mtl=f"Kd 0 0 0\nmap_Kd {name}")
    assert_allclose(surface.materials[0].factor_linear, 1)
    assert surface.materials[0].texture_srgb.getpixel((0, 0)) == (255, 0, 0)
    assert_allclose(surface.uv[surface.faces[0]], [[0, 1], [1, 1], [0, 0.75]])


def test_map_options_move_uvs_before_v_is_flipped(read):
    surface = read(mtl="map_Kd -s 2 4 1 -o 0.5 -0.25 -clamp on red.png")
    assert_allclose(surface.uv[surface.faces[0]], [[0.5, 1.25], [2.5, 1.25], [0.5, 0.25]])
    assert surface.materials[0].wrap == ("clamp", "clamp")


def test_map_d_becomes_the_alpha_channel(read, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/mask.png").write_bytes(encode_png((64, 64, 64), size=(4, 4)))
    (material,) = read(mtl="map_Kd red.png\nmap_d ../maps/mask.png").materials
    assert material.texture_srgb.getpixel((0, 0)) == (255, 0, 0, 64)
    assert material.alpha_mode == "blend"
    assert read(mtl="map_Kd red.png\nmap_d red.png").materials[0].alpha_mode == "opaque"


def test_a_missing_texture_warns_and_leaves_kd(read):
    with pytest.warns(ColourWarning, match="mesh.obj: the texture 'lost.png' is missing"):
        (material,) = read(mtl="Kd 0 1 0\nmap_Kd lost.png").materials
    assert_allclose(material.factor_linear, [0, 1, 0, 1])


def test_a_missing_library_warns(read):
    with pytest.warns(ColourWarning, match="'my paints.mtl' is missing"):
        read()


@pytest.mark.parametrize(
    ("obj", "mtl", "message"),
    [
        (VERTICES + "f 1 2 4\n", None, "outside the 3 vertices"),
        (VERTICES + "f 0 1 2\n", None, "outside the 3 vertices"),
        (VERTICES + "f -4 1 2\n", None, "outside the 3 vertices"),
        (VERTICES + "vt 0 0\nf 1/1 2/1 3/2\n", None, "outside the 1 UVs"),
        (VERTICES + "f 1 2 3\nf 1 2", None, "middle of a face"),
        (VERTICES + "f 1 2 x\n", None, "got 'x'"),
        (VERTICES + "v 0,5 0 0\nf 1 2 4\n", None, "got '0,5'"),
        (VERTICES + "v 0 0 1.#QNAN\nf 1 2 4\n", None, "NaN or infinite"),
        (VERTICES + "v nan 0 0\nf 1 2 4\n", None, "NaN or infinite"),
        (VERTICES + "v 1 2\nf 1 2 4\n", None, "got 'v 1 2'"),
        (VERTICES + "l 1 2\n", None, "expected triangles"),
        (VERTICES + "surf 0 1 0 1 1 2 3\nf 1 2 3\n", None, "free-form"),
        (TEXTURED_OBJ, "Kd spectral sun.rfl", "spectral"),
        (TEXTURED_OBJ, "map_Kd -mm 0.2 2 red.png", "-mm"),
        (TEXTURED_OBJ, "map_Kd mesh.obj", "damaged or in an unsupported format"),
    ],
)
def test_refusals(read, obj, mtl, message):
    with pytest.raises(GimError, match=f"mesh.obj: .*{message}"):
        read(obj, mtl)
