from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import gim_core
import shapes
from command import assert_rejected, assert_success, run_gimdiff
from gim_core.read import read_surface


@pytest.fixture
def directory(tmp_path):
    shapes.build_square(2, 1, at=(5, 6, 7)).export(tmp_path / "my mesh.glb")
    return tmp_path


def test_a_mesh_round_trips_without_torch(directory):
    options = {"cwd": directory, "PYTHONPROFILEIMPORTTIME": "1"}
    encoded = run_gimdiff("encode", "my mesh.glb", "-o", "a.npz", "--resolution", 32, **options)
    decoded = run_gimdiff("decode", "a.npz", "-o", "b.glb", **options)
    assert (assert_success(encoded), assert_success(decoded)) == (["a.npz"], ["b.glb"])
    for result in (encoded, decoded):
        assert "numba" in result.stderr
        assert "torch" not in result.stderr
    assert gim_core.load(directory / "a.npz").resolution == 32
    bounds = shapes.as_trimesh(read_surface(directory / "b.glb")).bounds
    np.testing.assert_allclose(bounds, [[5, 6, 7], [7, 7, 7]])


def test_pngs_and_options_reach_the_encoder(directory):
    options = "--resolution 16 --albedo-resolution 64 --coordinates cylindrical --pngs images"
    assert assert_success(
        run_gimdiff("encode", "my mesh.glb", *options.split(), cwd=directory)
    ) == ["images"]
    image = gim_core.load(directory / "images")
    assert (image.coordinates, len(image.albedo_srgb)) == ("cylindrical", 64)
    assert assert_success(run_gimdiff("decode", "images", cwd=directory)) == ["images.glb"]


def test_a_default_name_never_overwrites(directory):
    source = (directory / "my mesh.glb").read_bytes()
    assert assert_success(run_gimdiff("encode", "my mesh.glb", cwd=directory)) == ["my mesh.npz"]
    assert assert_success(run_gimdiff("decode", "my mesh.npz", cwd=directory)) == ["my mesh-2.glb"]
    assert (directory / "my mesh.glb").read_bytes() == source


def test_asset_options_reach_the_mesh(tmp_path):
    gim_core.encode(shapes.build_signpost(), 64).save(tmp_path / "post.npz")
    options = "--faces 60 --drop part-1 --size 3 --ground"
    result = run_gimdiff("decode", "post.npz", *options.split(), cwd=tmp_path)
    assert assert_success(result) == ["post.glb"]
    assert "decimation error" in result.stderr
    mesh = gim_core.load_mesh(tmp_path / "post.glb")
    assert (mesh.parts.names, len(mesh.faces)) == (("part-2", "part-3"), 60)
    assert (mesh.bounds[0, 1], np.ptp(mesh.bounds, axis=0).max()) == pytest.approx((0, 3))

    arguments = "combine post.glb post.npz --keep post_part-3 --keep post-2_*1"
    assert assert_success(run_gimdiff(*arguments.split(), cwd=tmp_path)) == ["combined.glb"]
    combined = gim_core.load_mesh(tmp_path / "combined.glb")
    assert combined.parts.names == ("post_part-3", "post-2_part-1")


def test_a_default_name_preserves_the_files_that_go_with_an_obj(tmp_path):
    gim_core.encode(shapes.build_square(), 8).save(tmp_path / "a.npz")
    (tmp_path / "a.mtl").write_text("mine")
    written = assert_success(run_gimdiff("decode", "a.npz", "--quads", cwd=tmp_path))
    assert written == ["a-2.obj", "a-2.mtl", "a-2_albedo.png"]
    assert (tmp_path / "a.mtl").read_text() == "mine"


def test_preview_renders_without_torch(directory):
    options = {"cwd": directory, "PYTHONPROFILEIMPORTTIME": "1"}
    result = run_gimdiff("preview", "my mesh.glb", "--pixels", 64, "--frames", 5, **options)
    assert assert_success(result) == ["my mesh-preview.png", "my mesh-preview.gif"]
    assert "torch" not in result.stderr
    with Image.open(directory / "my mesh-preview.gif") as turntable:
        assert (turntable.size, turntable.n_frames) == ((64, 64), 5)


def test_help_imports_no_numerical_library():
    result = run_gimdiff("--help", PYTHONPROFILEIMPORTTIME="1")
    assert "preview" in result.stdout
    assert "typer" in result.stderr
    assert "numpy" not in result.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("de", ["decode"]),
        ("sample --qu", ["--quads"]),
        ("decode --parts s", ["stitched", "single"]),
    ],
)
def test_the_shell_completes_commands_options_and_values(typed, offered):
    words = {"COMP_WORDS": f"gimdiff {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert assert_success(run_gimdiff(_GIMDIFF_COMPLETE="complete_bash", **words)) == offered


@pytest.mark.skipif(find_spec("fastapi") is not None, reason="FastAPI is installed")
def test_the_page_names_the_missing_extra():
    assert_rejected(run_gimdiff("ui"), ".[ui]")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["encode", "absent.glb"], "absent.glb"),
        (["encode", "my mesh.glb", "-o", "my mesh.glb"], "ends in .npz"),
        (["encode", "my mesh.glb", "-o", "nowhere/a.npz"], "no directory nowhere"),
        (["encode", "my mesh.glb", "--resolution", "3"], "from 8 to 8192"),
        (["decode", "absent.npz"], "absent.npz"),
        (["decode", "my mesh.glb"], "expected a geometry image"),
        (["decode", "a.npz", "--format", "obj", "-o", "a.ply"], "as --format says"),
        (["combine", "my mesh.glb", "--format", "obj", "--keep", "leg"], "the parts are part-1"),
        (["preview", "my mesh.glb", "-o", "a.jpg"], "ends in .png or .gif"),
        (["preview", "my mesh.glb", "--pixels", "99999"], "32 to 1024 pixels"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(arguments, reason, directory):
    assert_rejected(run_gimdiff(*arguments, cwd=directory), reason)
    assert [path.name for path in directory.iterdir()] == ["my mesh.glb"]


@pytest.mark.skipif(find_spec("gimdiff_train") is not None, reason="gimdiff-train is installed")
def test_training_commands_name_the_missing_package(directory):
    assert_rejected(run_gimdiff("prepare", directory, "-o", directory / "data"), "gimdiff-train")
