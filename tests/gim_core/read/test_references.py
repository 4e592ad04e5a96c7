"""Which files a mesh may reference, in every format that can name one."""

import os

import pytest

import gim_core
from gim_core.errors import GimError
from gim_core.read import (
    ColourWarning,
    compute_file_signature,
    read_surface,
    record_file_signatures,
)
from gltf_files import Gltf, encode_png

pytestmark = pytest.mark.filterwarnings("error")
TRIANGLE_OBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3\n"


def write_obj(directory, name, keyword="map_Kd"):
    text = f"newmtl a\nKd 0 0 0\n{keyword} {name}\n"
    (directory / "m.mtl").write_bytes(text.encode(errors="surrogateescape"))
    (directory / "m.obj").write_text(f"mtllib m.mtl\n{TRIANGLE_OBJ}")
    return directory / "m.obj"


def write_ply(directory, name):
    properties = "".join(f"property float {letter}\n" for letter in "xyzst")
    text = (
        f"ply\nformat ascii 1.0\ncomment TextureFile {name}\nelement vertex 3\n{properties}"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"
    )
    (directory / "m.ply").write_bytes(text.encode(errors="surrogateescape"))
    return directory / "m.ply"


def write_gltf(directory, name):
    gltf = Gltf()
    gltf.texture({"uri": name})
    return gltf.save(directory / "m.gltf")


WRITERS = {
    "map_Kd": write_obj,
    "map_d": lambda directory, name: write_obj(directory, name, "map_d"),
    "map_Ke": lambda directory, name: write_obj(directory, name, "map_Ke"),
    "ply": write_ply,
    "gltf": write_gltf,
}


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "Downloads/chair").mkdir(parents=True)
    return tmp_path / "Downloads/chair"


def write_file(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def make_reference(form, target, directory):
    if form == "relative":
        return os.path.relpath(target, directory)
    if form in ("absolute", "uri"):
        return str(target) if form == "absolute" else target.as_uri()
    link, name = {
        "file link": (directory / "link", "link"),
        "directory link": (directory / "link", f"link/{target.name}"),
        "asset directory link": (directory.parent / "textures", f"../textures/{target.name}"),
    }[form]
    try:
        link.symlink_to(target if form == "file link" else target.parent)
    except OSError:
        pytest.skip("this account cannot make symbolic links")
    return name


FORMS = ["relative", "absolute", "uri", "file link", "directory link", "asset directory link"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("writer", WRITERS)
def test_an_outside_texture_is_named_and_read_only_if_allowed(tmp_path, directory, writer, form):
    private = write_file(tmp_path / "Pictures/private.png", encode_png())
    path = WRITERS[writer](directory, make_reference(form, private, directory))
    with pytest.warns(ColourWarning, match=r"--allow-directory '.*Pictures'"):
        assert read_surface(path).materials[0].texture_srgb is None
    assert read_surface(path, allowed_directories=[private.parent]).materials[0].texture_srgb


@pytest.mark.parametrize("form", FORMS)
def test_an_outside_buffer_is_an_error_unless_allowed(tmp_path, directory, form):
    gltf = Gltf()
    private = write_file(tmp_path / "Documents/private.bin", gltf.binary)
    path = gltf.save(directory / "m.gltf", make_reference(form, private, directory))
    with pytest.raises(GimError, match=r"--allow-directory '.*Documents'"):
        gim_core.encode(path, 16)
    assert gim_core.encode(path, 16, allowed_directories=[private.parent]).mask.any()


@pytest.mark.parametrize("form", FORMS)
def test_an_outside_library_is_named_and_read_only_if_allowed(tmp_path, directory, form):
    private = write_file(tmp_path / "Documents/private.mtl", b"newmtl a\nKd 1 0 0\n")
    path = directory / "m.obj"
    path.write_text(f"mtllib {make_reference(form, private, directory)}\n{TRIANGLE_OBJ}")
    with pytest.warns(ColourWarning, match=r"--allow-directory '.*Documents'"):
        assert read_surface(path).materials[0].factor_linear == (1, 1, 1, 1)
    surface = read_surface(path, allowed_directories=[private.parent])
    assert surface.materials[0].factor_linear == pytest.approx((1, 0, 0, 1))


@pytest.mark.parametrize(
    "name", ["a/b/t.png", "../textures/t.png", "../materials/textures/t.png", "../Tex_4k/t.png"]
)
def test_own_and_sibling_asset_directories_are_read(directory, name):
    write_file(directory / name, encode_png())
    assert read_surface(write_obj(directory, name)).materials[0].texture_srgb


@pytest.mark.parametrize(
    "name", ["../t.png", "../Pictures/t.png", "../latex/t.png", "../../textures/t.png"]
)
def test_other_nearby_directories_are_not_read(directory, name):
    write_file(directory / name, encode_png())
    with pytest.warns(ColourWarning, match=r"--allow-directory"):
        assert read_surface(write_obj(directory, name)).materials[0].texture_srgb is None


def test_images_is_an_asset_directory_except_in_the_home_directory(directory, monkeypatch):
    write_file(directory.parent / "Images/t.png", encode_png())
    path = write_obj(directory, "../Images/t.png")
    assert read_surface(path).materials[0].texture_srgb
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(directory.parent))
    with pytest.warns(ColourWarning, match=r"--allow-directory"):
        read_surface(path)


def test_one_string_is_one_allowed_directory(tmp_path, directory):
    path = write_obj(directory, write_file(tmp_path / "Pictures/private.png", encode_png()))
    with pytest.warns(ColourWarning, match=r"--allow-directory"):
        read_surface(path, allowed_directories=str(directory))
    with pytest.raises(GimError, match=r"allowed directory .* does not exist"):
        read_surface(path, allowed_directories=[tmp_path / "absent"])


@pytest.mark.parametrize("write", [write_obj, write_ply])
@pytest.mark.parametrize(
    ("name", "code_page"),
    [("tür.png", "cp1252"), ("дверь.png", "cp1251"), ("表紙.png", "cp932"), ("木纹.png", "gbk")],
)
def test_a_name_in_a_code_page_finds_its_file(directory, write, name, code_page):
    path = write(directory, name.encode(code_page).decode(errors="surrogateescape"))
    with pytest.warns(ColourWarning, match=r"legacy encoding .* UTF-8"):
        read_surface(path)
    write_file(directory / name, encode_png())
    assert read_surface(path).materials[0].texture_srgb.getpixel((0, 0)) == (255, 0, 0)


def test_a_material_name_matches_across_encodings(directory):
    (directory / "m.obj").write_bytes(TRIANGLE_OBJ.replace("mtl a", "mtl grün").encode())
    (directory / "m.mtl").write_bytes("newmtl grün\nKd 0 1 0".encode("cp1252"))
    assert read_surface(directory / "m.obj").materials[0].factor_linear == pytest.approx(
        (0, 1, 0, 1)
    )
    (directory / "m.mtl").write_bytes("newmtl grün\nKd 0 1 0".encode("utf-16"))
    with pytest.raises(GimError, match="UTF-16"):
        read_surface(directory / "m.obj")


@pytest.mark.parametrize("writer", ["map_Kd", "ply", "gltf"])
def test_a_udim_token_is_resolved_in_every_format(directory, writer):
    write_file(directory / "t.1001.png", encode_png())
    assert read_surface(WRITERS[writer](directory, "t.<UDIM>.png")).materials[0].texture_srgb


@pytest.mark.parametrize(
    ("token", "names"),
    [
        ("<UDIM>", ["1001", "1002", "1011"]),
        ("<udim>", ["1001", "1002", "1011"]),
        ("%(UDIM)d", ["1001", "1002", "1011"]),
        ("<UVTILE>", ["u1_v1", "u2_v1", "u1_v2"]),
        ("u<u>_v<v>", ["u0_v0", "u1_v0", "u0_v1"]),
    ],
)
def test_each_udim_tile_colours_its_own_faces(directory, token, names):
    colours = [(200, 30, 30), (30, 30, 200), (30, 200, 30)]
    path = write_obj(directory, f"t.{token}.png")
    lines = ["mtllib m.mtl", "usemtl a"]
    for z, (name, (u, v)) in enumerate(zip(names, [(0, 0), (1, 0), (0, 1)], strict=True)):
        write_file(directory / f"t.{name}.png", encode_png(colours[z]))
        for x, y in ((0, 0), (1, 0), (0, 1)):
            lines += [f"v {x} {y} {z}", f"vt {u + x} {v + y}"]
        lines.append("f -3/-3 -2/-2 -1/-1")
    path.write_text("\n".join(lines))
    image = gim_core.encode(path, 32)
    layer = (image.positions[image.mask, 2].round() + 1).astype(int)
    assert image.albedo_srgb[image.mask, :3].tolist() == [list(colours[z]) for z in layer]
    (directory / f"t.{names[1]}.png").unlink()
    with pytest.warns(ColourWarning, match=f"'t.{names[1]}.png' is missing"):
        read_surface(path)


@pytest.mark.parametrize("writer", WRITERS)
def test_the_signature_of_every_file_read_is_recorded(writer, directory):
    write_file(directory / "t.png", encode_png())
    path = WRITERS[writer](directory, "t.png")
    expected = {str(file): compute_file_signature(file) for file in directory.iterdir()}
    write_file(directory / "unused.png", encode_png())
    with record_file_signatures() as signatures:
        read_surface(path)
    assert signatures == expected


def test_the_signatures_of_a_buffer_and_an_stl_file_are_recorded(directory):
    gltf = Gltf()
    path = gltf.save(directory / "m.gltf", "m.bin")
    write_file(directory / "m.bin", gltf.binary)
    with pytest.warns(UserWarning, match="is not closed"):
        (stl_path,) = gim_core.load_mesh(path).export(directory / "m.stl")
    with record_file_signatures() as signatures:
        read_surface(path)
        read_surface(stl_path)
    assert set(signatures) == {str(directory / name) for name in ("m.gltf", "m.bin", "m.stl")}


def test_a_signature_depends_on_the_size_and_the_modification_time(tmp_path):
    path = tmp_path / "file"
    signatures = {compute_file_signature(path)}
    for content, modified_seconds in ((b"a", 10), (b"a", 20), (b"ab", 20)):
        os.utime(write_file(path, content), (0, modified_seconds))
        signatures.add(compute_file_signature(path))
    assert len(signatures) == 4
