import socket
import subprocess
import sys

import numpy as np
import pytest

from gim_core.errors import GimError
from gim_core.read import SUFFIXES, limits, read_surface
from gltf_files import Gltf, encode_png


def get_error_message(path):
    with pytest.raises(GimError) as caught:
        read_surface(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert message.isprintable()
    return message.removeprefix(str(path))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_missing_empty_and_mislabelled_files(tmp_path, suffix):
    path = tmp_path / f"mesh{suffix}"
    assert "no such file" in get_error_message(path)
    path.touch()
    assert "empty" in get_error_message(path)
    path.write_text("<!DOCTYPE html>\n<title>Not found</title>\n")
    assert "<!doctype html>" in get_error_message(path).lower()
    path.write_bytes(encode_png(size=(64, 64)))
    assert "expected" in get_error_message(path)


def test_directories_and_other_formats(tmp_path):
    assert "directory" in get_error_message(tmp_path)
    (tmp_path / "mesh.fbx").write_text("anything")
    assert "got .fbx" in get_error_message(tmp_path / "mesh.fbx")


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_gltf_cut_short_anywhere(tmp_path, suffix):
    path = Gltf().save(tmp_path / f"mesh{suffix}")
    data = path.read_bytes()
    for length in range(1, len(data), 7):
        path.write_bytes(data[:length])
        get_error_message(path)


def add_basisu_texture(gltf):
    gltf.texture()
    gltf.json["textures"][0] = {"extensions": {"KHR_texture_basisu": {"source": 0}}}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda g: g.json.update(extensionsRequired=["ACME_new\nline"]), "needs ACME_new?line"),
        (lambda g: g.json.update(asset={"version": "1.0"}), "got glTF 1.0"),
        (add_basisu_texture, "KHR_texture_basisu"),
        (lambda g: g.texture({"bufferView": g.view(encode_png()[:45])}), "'images[0]' is damaged"),
        (lambda g: g.primitive.update(indices=g.accessor([0, 1, 3], "u1")), "outside the 3"),
        (lambda g: g.primitive.update(indices=g.accessor([0, 1], "u1")), "not whole triangles"),
        (lambda g: g.primitive.update(mode=0), "expected triangles"),
        (lambda g: g.primitive.update(material=-1), "materials[-1]"),
        (lambda g: g.attributes.update(COLOR_0=g.accessor([[1, 1, 1]])), "differ in length"),
        (lambda g: g.node.update(translation=[np.nan, 0, 0]), "NaN or infinite"),
        (lambda g: g.node.update(children=[0]), "two parents or is its own"),
        (lambda g: g.json["accessors"][0].update(count=4), "do not fit"),
        (lambda g: g.json["accessors"][0].update(count=10**12), "at most 100,663,296 vertices"),
        (lambda g: g.json["bufferViews"][0].update(byteLength=99), "truncated"),
        (lambda g: g.mesh.update(primitives=7), "malformed"),
    ],
)
def test_bad_gltf(tmp_path, spoil, message):
    gltf = Gltf()
    spoil(gltf)
    assert message in get_error_message(gltf.save(tmp_path / "mesh.glb"))


def test_instances_are_counted_before_they_are_made(tmp_path):
    gltf = Gltf(np.zeros((30_000, 3)))
    attributes = {"TRANSLATION": gltf.accessor(np.zeros((100_000, 3)), stored=False)}
    gltf.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    assert "triangles, got 1,000,000,000" in get_error_message(gltf.save(tmp_path / "mesh.glb"))


@pytest.mark.parametrize("what", ["texels in one texture", "texels in all textures"])
def test_oversized_textures(tmp_path, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 3)
    gltf = Gltf()
    gltf.texture()
    assert f"at most 3 {what}, got 4" in get_error_message(gltf.save(tmp_path / "mesh.glb"))


def test_a_url_is_not_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/mesh.bin"
        assert "was not fetched" in get_error_message(Gltf().save(tmp_path / "mesh.gltf", url))
        with pytest.raises(BlockingIOError):
            server.accept()


def test_reading_a_file_does_not_import_trimesh(tmp_path):
    code = (
        "import sys; from gim_core.read import read_surface; read_surface(sys.argv[1]); "
        "assert 'trimesh' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, Gltf().save(tmp_path / "mesh.glb")], check=True)
