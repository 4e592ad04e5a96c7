"""What the commands write, and what they must leave alone."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import typer

import gim_core
import shapes
from command import assert_rejected, assert_success, run_gimdiff
from gim_core import GimError
from gimdiff.cli import app
from gimdiff.commands.mesh_options import MeshOptions
from gimdiff.output_paths import Output, parse_output, reserve_output_path
from gltf_files import Gltf, encode_png


@pytest.fixture(scope="module")
def image():
    """Without a report, as a sampled one is."""
    return replace(gim_core.encode(shapes.build_square(), 8), report=None)


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_an_input_that_would_lose_content_is_never_overwritten(tmp_path):
    gltf = Gltf()
    gltf.texture()["normalTexture"] = {"index": 0}
    gltf.json |= {"skins": [{"joints": [0]}], "animations": [{"channels": [], "samplers": []}]}
    (tmp_path / "link.glb").symlink_to(gltf.save(tmp_path / "fox.glb"))
    expected = read_files(tmp_path)
    for output in ("fox.glb", "link.glb"):
        result = run_gimdiff("combine", "fox.glb", "--size", 1, "-o", output, cwd=tmp_path)
        assert_rejected(result, "would lose skins, animations")
    assert read_files(tmp_path) == expected

    result = run_gimdiff("combine", "fox.glb", cwd=tmp_path)
    assert assert_success(result) == ["fox-2.glb"]
    assert "warning: fox.glb: not carried over: skins, animations" in result.stderr
    result = run_gimdiff("combine", "fox-2.glb", "--size", 3, "-o", "fox-2.glb", cwd=tmp_path)
    assert (assert_success(result), "warning" in result.stderr) == (["fox-2.glb"], False)
    mesh = gim_core.load_mesh(tmp_path / "fox-2.glb")
    assert (len(mesh.faces), mesh.bounds.max()) == (1, 3)


def test_an_input_is_not_overwritten_by_a_format_that_loses_its_colours(tmp_path):
    ball = shapes.build_ball()
    data = bytearray(ball.export(file_type="stl"))
    data[:80] = (b"COLOR=" + bytes([200, 30, 30, 255])).ljust(80)
    data[84 + 49 :: 50] = b"\x80" * len(ball.faces)
    (tmp_path / "a.stl").write_bytes(data)
    assert_rejected(
        run_gimdiff("combine", "a.stl", "-o", "a.stl", cwd=tmp_path), "would lose colours"
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("decode a.npz", ["a.glb"]),
        ("combine a.npz --format stl", ["a.stl"]),
        ("encode a.glb --resolution 8", ["a.npz"]),
        ("preview a.glb --pixels 32 --frames 2", ["a-preview.png", "a-preview.gif"]),
    ],
)
def test_a_missing_output_directory_is_created(arguments, expected, image, tmp_path):
    image.save(tmp_path / "a.npz")
    shapes.build_square().export(tmp_path / "a.glb")
    written = assert_success(run_gimdiff(*arguments.split(), "-o", "new/v1.0/", cwd=tmp_path))
    assert written == [os.path.join("new", "v1.0", name) for name in expected]  # noqa: PTH118
    assert sorted(read_files(tmp_path / "new" / "v1.0")) == sorted(expected)


def test_the_output_option_distinguishes_files_from_directories(tmp_path):
    (tmp_path / "file").touch()
    assert parse_output(str(tmp_path)) == Output(None, tmp_path)
    assert parse_output(f"{tmp_path}/a.glb") == Output(tmp_path / "a.glb", tmp_path)
    with pytest.raises(GimError, match="new/ for a directory"):
        parse_output(f"{tmp_path}/new")
    with pytest.raises(GimError, match="file is a file"):
        parse_output(f"{tmp_path}/file/new/")


def test_concurrent_commands_get_different_default_names(tmp_path):
    def write_output(index):
        with reserve_output_path(None, tmp_path / "a", ".txt") as path:
            path.write_text(str(index))

    with ThreadPoolExecutor(8) as executor:
        list(executor.map(write_output, range(40)))
    assert sorted(map(int, read_files(tmp_path).values())) == list(range(40))


def test_a_mesh_and_its_image_get_one_default_name(image, tmp_path):
    (tmp_path / "a.npz").write_text("unrelated")
    paths = MeshOptions().write_mesh(gim_core.decode(image), None, tmp_path / "a", ".glb", image)
    assert [path.name for path in paths] == ["a-2.glb", "a-2.npz"]


def test_a_named_mesh_is_replaced_together_with_its_image(image, tmp_path):
    for each in (image, replace(image, scale=7.0)):
        paths = MeshOptions().write_mesh(
            gim_core.decode(each), tmp_path / "a.glb", "", ".glb", each
        )
    assert sorted(tmp_path.iterdir()) == paths
    assert gim_core.load(paths[1]).scale == gim_core.load_mesh(paths[0]).bounds[1, 0] - 0.5 == 7


@pytest.mark.parametrize("writer", ["another program", "encode", "another mesh"])
def test_an_unrelated_image_is_not_replaced(writer, image, tmp_path):
    if writer == "another program":
        (tmp_path / "a.npz").write_text("unrelated")
    else:
        (gim_core.encode(shapes.build_square(), 8) if writer == "encode" else image).save(
            tmp_path / "a.npz"
        )
    if writer != "another mesh":
        (tmp_path / "a.glb").write_text("old")
    expected = read_files(tmp_path)
    with pytest.raises(GimError, match="--save-image would replace"):
        MeshOptions().check_arguments(tmp_path / "a.glb", save_image=True)
    with pytest.raises(GimError, match="--save-image would replace"):
        MeshOptions().write_mesh(gim_core.decode(image), tmp_path / "a.glb", "", ".glb", image)
    assert read_files(tmp_path) == expected


@pytest.mark.parametrize("failing", ["gim_core.Mesh.export", "gim_core.GeometryImage.write"])
def test_a_failure_writes_neither_the_mesh_nor_its_image(failing, image, tmp_path, monkeypatch):
    def raise_disk_full(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(failing, raise_disk_full)
    with pytest.raises(GimError, match="No space"):
        MeshOptions().write_mesh(
            gim_core.decode(image), None, tmp_path / "new" / "a", ".glb", image
        )
    assert not list(tmp_path.iterdir())


def test_preview_of_many_components_gives_no_advice_on_resolution(tmp_path):
    vertices = [(2 * i + x, y, 0) for i in range(3000) for x, y in ((0, 0), (1, 0), (0, 900))]
    Gltf(vertices).save(tmp_path / "a.glb")
    result = run_gimdiff("preview", "a.glb", "--pixels", 32, "-o", "a.png", cwd=tmp_path)
    assert (assert_success(result), result.stderr) == (["a.png"], "")


@pytest.mark.parametrize("arguments", ["encode --resolution 8", "combine", "preview -o a.png"])
def test_commands_accept_the_option_that_the_reader_advises(arguments, tmp_path):
    for name in ("meshes", "private"):
        (tmp_path / name).mkdir()
    (tmp_path / "private" / "a.png").write_bytes(encode_png())
    gltf = Gltf()
    gltf.texture({"uri": "../private/a.png"})
    command = [*arguments.split(), gltf.save(tmp_path / "meshes" / "a.glb")]
    assert "--allow-directory" in run_gimdiff(*command, cwd=tmp_path).stderr
    result = run_gimdiff(*command, "--allow-directory", "private", cwd=tmp_path)
    assert assert_success(result)
    assert "--allow-directory" not in result.stderr


def run_with_encoding(encoding, *arguments, cwd=None):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    command = [sys.executable, "-m", "gimdiff", *arguments]
    return subprocess.run(command, capture_output=True, check=True, cwd=cwd, env=environment).stdout


@pytest.mark.parametrize("encoding", ["cp932", "cp1251:surrogateescape"])
def test_every_help_page_prints_on_a_legacy_console(encoding):
    for name in typer.main.get_command(app).commands:
        assert b"--help" in run_with_encoding(encoding, name, "--help")


def test_a_path_is_escaped_only_where_the_console_lacks_a_character(image, tmp_path):
    image.save(tmp_path / "стул椅.npz")
    stdout = run_with_encoding("cp1251", "decode", "стул椅.npz", cwd=tmp_path)
    assert stdout.decode("cp1251").strip() == "стул\\u6905.glb"
