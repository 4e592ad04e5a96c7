import gc
import io
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import gim_core
from gim_core import GimError
from gimdiff import build_props
from gimdiff.building.scale_sheet import render_scale_sheet, render_thumbnail
from gimdiff.building.state import open_state
from gimdiff.cli import app
from props import build_box, list_names, load_nodes, read_gltf_json, sample_face_colours

COLOURS = {"red": (200, 0, 0), "green": (0, 200, 0), "blue": (0, 0, 200)}
ROWS = ["a,red.glb,1", "b,green.glb,2", "c,blue.obj,1"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, colour in COLOURS.items():
        box = build_box(colour=colour, resolution=100)  # A smaller solid texture gets a fixed slot.
        box.export(f"{name}.{'obj' if name == 'blue' else 'glb'}")
    yield tmp_path
    gc.unfreeze()  # A command freezes what it has loaded, as if the process were about to end.


def build_rows(project, rows=ROWS, **defaults):
    """Return the statuses, and the names of the files that were written."""
    (project / "set.csv").write_text("\n".join(["name,mesh,height", *rows]))
    if defaults.get("layout"):
        defaults["atlas_size"] = 512
    report = build_props(project / "set.csv", project / "out", **defaults)
    return [x.status for x in report.results], sorted(path.name for path in report.written_paths)


def get_colour(path):
    (node,) = load_nodes(path).values()
    (colour,) = np.unique(sample_face_colours(node), axis=0).tolist()
    return tuple(colour)


def edit_file(path):
    path.write_bytes(content := path.read_bytes().replace(b"GIMDiffusion", b"AnotherTool!"))
    return content


def test_only_changed_rows_are_rebuilt(project):
    assert build_rows(project) == (["built"] * 3, ["a.glb", "b.glb", "c.glb", "set-sheet.png"])
    assert build_rows(project) == (["unchanged"] * 3, [])
    rows = [ROWS[0], "b,green.glb,3", ROWS[2]]
    statuses = ["unchanged", "built", "unchanged"]
    assert build_rows(project, rows) == (statuses, ["b.glb", "set-sheet.png"])
    (node,) = load_nodes(project / "out/b.glb").values()
    np.testing.assert_allclose(node.bounds, [[-1.5, 0, -1.5], [1.5, 3, 1.5]])

    (project / "out/a.glb").unlink()
    Image.new("RGB", (16, 16), (9, 9, 9)).save("blue_albedo.png")
    assert build_rows(project, rows)[0] == ["built", "unchanged", "built"]
    assert get_colour(project / "out/c.glb") == (9, 9, 9)
    moved = shutil.copytree(project, project / "moved", copy_function=shutil.copyfile)
    assert build_rows(moved, rows) == (["unchanged"] * 3, [])


def test_an_edited_or_foreign_file_is_never_replaced(project):
    build_rows(project, ROWS[:2])
    edited = edit_file(project / "out/a.glb")
    (project / "out/c.glb").write_bytes(b"mine")
    assert build_rows(project) == (["unchanged", "unchanged", "kept"], [])
    assert build_rows(project, lods=2) == (["kept", "built", "kept"], ["b.glb"])
    assert [(project / f"out/{x}.glb").read_bytes() for x in "ac"] == [edited, b"mine"]
    (project / "out/a.glb").unlink()
    assert build_rows(project, lods=2)[0] == ["built", "unchanged", "kept"]


def test_an_objs_edited_texture_is_never_replaced(project):
    build_rows(project, ROWS[:1], format="obj")
    (project / "out/a_albedo.png").write_bytes(b"painted")
    assert build_rows(project, ["a,green.glb,2"], format="obj") == (["kept"], [])


def test_a_changed_row_leaves_the_other_files_of_an_atlas_alone(project):
    build_rows(project, layout="atlas")
    assert build_rows(project, layout="atlas") == (["unchanged"] * 3, [])
    _, written = build_rows(project, ["a,green.glb,1.1", *ROWS[1:]], layout="atlas")
    assert written == ["a.glb", "set-sheet.png", "set_albedo.png"]
    assert get_colour(project / "out/a.glb") == COLOURS["green"]


def test_edited_and_obsolete_files_keep_their_texels_when_the_atlas_is_repacked(project):
    build_rows(project, layout="atlas")
    edit_file(project / "out/a.glb")
    rows = ["a,green.glb,1", ROWS[1], *(f"new{index},green.glb,3" for index in range(6))]
    statuses, written = build_rows(project, rows, layout="atlas")
    assert statuses[:2] == ["kept", "unchanged"]
    assert "b.glb" in written
    assert [get_colour(project / f"out/{name}.glb") for name in "abc"] == list(COLOURS.values())
    (warning,) = build_props("set.csv", "out", layout="atlas", atlas_size=512).warnings
    assert "no longer makes c.glb" in warning


@pytest.mark.parametrize(("layout", "name"), [("atlas", "set_albedo.png"), ("scene", "set.glb")])
def test_an_edited_atlas_or_scene_is_never_replaced(layout, name, project):
    build_rows(project, ROWS[:2], layout=layout)
    (project / "out" / name).write_bytes(b"edited")
    assert build_rows(project, layout=layout) == (["unchanged", "unchanged", "kept"], [])
    (project / "out" / name).unlink()
    assert name in build_rows(project, layout=layout)[1]


def test_a_mesh_that_cannot_be_read_stops_no_other(project):
    (project / "green.glb").write_bytes(b"damaged")
    (project / "set.csv").write_text("\n".join(["name,mesh,height", *ROWS]))
    result = CliRunner().invoke(app, "build set.csv -o out --collision unreal")
    assert result.exit_code == 1
    assert [line[4:] for line in result.stdout.split()] == ["a.glb", "c.glb", "set-sheet.png"]
    assert "error: b: set.csv, line 3: " in result.stderr
    assert list_names(project / "out/a.glb") == ["a", "UCX_a_00"]


@pytest.mark.parametrize("row", ["name,mesh\nz,absent.glb", "name,prompt,model\nz,a bed,x"])
def test_a_bad_row_leaves_no_output(row, project):
    (project / "set.csv").write_text(row)
    with pytest.raises(GimError, match="line 2"):
        build_props("set.csv", "out")
    assert not (project / "out").exists()


def test_a_missing_model_leaves_no_output(project):
    (project / "set.csv").write_text("prompt\na bed")
    with pytest.raises(GimError, match="no such directory"):
        build_props("set.csv", "out", model="absent")
    assert not (project / "out").exists()


def test_two_builds_cannot_share_a_directory(project):
    with open_state(project / "out", "other"), pytest.raises(GimError, match="another build"):
        build_rows(project)


def test_prompts_are_sampled_with_recorded_settings_and_a_rebuild_loads_no_model(project):
    (project / "set.toml").write_text(
        'lods = 2\nfaces = 300\nsteps = 2\npalette = ["#804020"]\n'
        '[[props]]\nname = "seat"\nprompt = "a chair"\nseed = 4\nheight = 0.9\n'
    )
    assert [result.status for result in build_props("set.toml", "out").results] == ["built"]
    extras = read_gltf_json(project / "out/seat.glb")["asset"]["extras"]
    expected = {"name": "seat", "prompt": "a chair", "seed": 4, "steps": 2, "model": "starter"}
    assert extras.items() >= expected.items()
    assert extras["guidance"] > 0
    settings = {"lods": 2, "faces": 300, "palette": ["#804020"], "height": 0.9, "pivot": "bottom"}
    assert extras["settings"] == settings
    script = (
        "import sys, gimdiff; report = gimdiff.build_props('set.toml', 'out');"
        "print(report.results[0].status, 'torch' in sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert output.stdout.split() == ["unchanged", "False"], output.stderr


def test_the_sheet_shows_every_prop_at_one_scale():
    boxes = {"red": build_box((1, 2, 1), colour=COLOURS["red"])}
    boxes["green"] = build_box((0.25, 0.5, 0.25), colour=COLOURS["green"])
    rendered = {name: render_thumbnail(box) for name, box in boxes.items()}
    png = render_scale_sheet({k: v[0] for k, v in rendered.items()}, lambda name: rendered[name][1])
    pixels = np.asarray(Image.open(io.BytesIO(png))).astype(int)
    red, green = ((pixels[..., i] - pixels[..., 2] > 60).any(axis=1).sum() for i in (0, 1))
    assert red / green == pytest.approx(4, rel=0.05)


def test_combine_writes_a_scene_or_files_on_one_atlas(project):
    options = "--height 2 --lods 2 --palette #ff0000,#00ff00"
    result = CliRunner().invoke(app, f"combine red.glb green.glb -o a.glb --layout scene {options}")
    assert result.stdout.split() == ["a.glb"], result.output
    nodes = load_nodes(project / "a.glb")
    assert sorted(nodes) == ["green_LOD0", "green_LOD1", "red_LOD0", "red_LOD1"]
    assert nodes["green_LOD0"].bounds[0, 0] > nodes["red_LOD0"].bounds[1, 0]
    assert nodes["red_LOD0"].extents[1] == pytest.approx(2)
    assert (sample_face_colours(nodes["red_LOD1"]) == (255, 0, 0)).all()

    result = CliRunner().invoke(app, "combine red.glb green.glb --layout atlas --name set")
    assert result.stdout.split() == ["red-2.glb", "green-2.glb", "set_albedo.png"]
    assert get_colour(project / "green-2.glb") == COLOURS["green"]


def test_decode_names_its_nodes_after_the_source(project):
    gim_core.encode("red.glb", 32).save("crate.npz")
    assert CliRunner().invoke(app, "decode crate.npz -o a.glb --parts single").exit_code == 0
    assert list_names(project / "a.glb") == list_names(project / "a.glb", "materials") == ["crate"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--faces 9 --max-error 0.01", "either --max-error or --faces"),
        ("--pivot top --ground", "either --pivot or --ground"),
        ("--lods 2 -o a.obj", "lods needs a .glb"),
        ("--layout atlas --format obj", "only .glb"),
        ("--name a/b", "valid as a file name"),
    ],
)
def test_conflicting_options_are_rejected(options, reason, project):
    error = CliRunner().invoke(app, f"combine red.glb {options}").exception
    assert isinstance(error, GimError)
    assert reason in str(error)
