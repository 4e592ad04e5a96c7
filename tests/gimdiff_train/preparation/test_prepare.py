import gzip
import io
import json
import subprocess
import sys
import tarfile
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import ConvexHull

import gim_core
import shapes
import toy_run
from dataset_files import read_report
from gim_core import GimError
from gimdiff_train import Dataset, load_preset, prepare
from gimdiff_train.preparation.conversion import convert_mesh
from gimdiff_train.preparation.output import shards
from gimdiff_train.preparation.output.procedural_shards import append_props
from gimdiff_train.presets.dataset_config import Layout

STORED = Path(__file__).parents[1] / "stored"


def copy_with_colour(mesh, colour):
    mesh = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    mesh.visual.vertex_colors = colour
    return mesh


def test_meshes_get_captions_from_their_names(dataset):
    data = Dataset(dataset)
    assert data.captions == [["poster"], ["ring"], ["wooden crate"]]
    assert data.sources == ["sub/poster.glb", "sub/ring.glb", "woodenCrate_01.stl"]
    assert (data.training, data.validation) == ([0, 1, 2], [])
    # An STL file is in millimetres.
    assert (data[2].resolution, data[2].report.charts, data[2].scale) == (32, 6, 0.0015)
    with Image.open(dataset / "contact-sheet.png") as sheet:
        assert sheet.width == 3 * 128
        assert (np.ptp(np.asarray(sheet)[:, :128], axis=2) > 150).mean() > 0.1


def test_images_are_stored_without_loss_and_read_from_any_thread(dataset):
    data = Dataset(dataset)
    with ThreadPoolExecutor(4) as threads:
        images = list(threads.map(data.__getitem__, [0, 1, 2] * 8))
    for source, image in zip(list(data.sources) * 8, images, strict=True):
        path = dataset.parent / "meshes" / source
        expected = gim_core.encode(path, 32, cell_texels=8, maps=False)
        assert image.format_header() == expected.format_header()
        for name in ("positions", "mask", "albedo_srgb"):
            assert getattr(image, name).tobytes() == getattr(expected, name).tobytes()


def test_a_shard_streams_with_the_reader_in_the_docs(dataset):
    text = (Path(__file__).parents[3] / "docs/formats.md").read_text(encoding="utf-8")
    names = {}
    exec(text.partition("## Dataset")[2].partition("```python")[2].partition("```")[0], names)
    data, seen = Dataset(dataset), []
    with tarfile.open(dataset / "train-00000.tar", "r|") as shard:
        for member in shard:
            key, _, suffix = member.name.partition(".")
            content, image = shard.extractfile(member).read(), data[int(key)]
            seen.append(suffix)
            if suffix == "json":
                assert json.loads(content)["captions"] == data.captions[int(key)]
            else:
                assert np.load(io.BytesIO(zstd.decompress(content))).shape == (17, 32, 32)
                expected = image.positions, image.albedo_srgb, image.mask
                np.testing.assert_equal(names["read"](content), expected)
    assert seen == ["json", "npy.zst"] * 3


@pytest.mark.parametrize("version", [1, 2])
def test_a_dataset_of_every_released_format_still_opens(version):
    data = Dataset(STORED / f"dataset-version-{version}")
    assert (data.captions, data.sources) == ([["poster"]], ["poster.glb"])
    assert (data.training, data.validation) == ([0], [])
    image = data[0]
    assert image.mask.sum() == 31 * 31
    assert np.ptp(image.positions, axis=(0, 1)) == pytest.approx([2, 2, 0])
    assert {shapes.RED, shapes.BLUE} < set(
        map(tuple, image.albedo_srgb[image.mask][:, :3].tolist())
    )


def test_a_damaged_dataset_is_rejected(dataset, tmp_path):
    shard = dataset.copy(tmp_path / "data") / "train-00000.tar"
    offset, size = json.loads((dataset / "index.jsonl").read_text().splitlines()[1])["npy.zst"]
    content = bytearray(shard.read_bytes())
    content[offset + size // 2] ^= 1
    shard.write_bytes(content)
    with pytest.raises(GimError, match=r"ring\.glb is damaged"):
        Dataset(shard.parent)[1]
    # The last byte belongs to the checksum, which follows all of the image's data.
    content[offset + size // 2] ^= 1
    content[offset + size - 1] ^= 1
    shard.write_bytes(content)
    with pytest.raises(GimError, match="checksum"):
        Dataset(shard.parent)[1]
    shard.write_bytes(content[:offset])
    with pytest.raises(GimError, match="truncated"):
        Dataset(shard.parent)


def test_the_report_gives_every_outcome_and_no_formula(preset, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_OBJECTS", 2)
    directory = toy_run.write_meshes(tmp_path / "meshes")
    (directory / "=1+1.glb").write_text("not a mesh")
    (directory / "rig.fbx").write_text("not read")
    trimesh.Scene([shapes.build_square(at=(0, 0, z)) for z in range(32)]).export(
        directory / "many.glb"
    )
    assert prepare(directory, tmp_path / "data", preset) == {
        "accepted": 3,
        "failed": 1,
        "skipped": 2,
    }
    rows = read_report(tmp_path / "data")
    assert rows["'=1+1.glb"]["outcome"] == "failed"
    assert rows["'=1+1.glb"]["reason"].startswith("expected")
    assert rows["many.glb"]["reason"].startswith("50.0% of its area")
    assert "convert it to GLB" in rows["rig.fbx"]["reason"]
    assert len(list((tmp_path / "data").glob("*.tar"))) == 2
    assert Dataset(tmp_path / "data")[2].report.charts == 6


def test_the_paper_preset_curates_objaverse(tmp_path):
    names = "ring", "named", "unnamed", "tagged", "counted", "coarse", "bare", "scan"
    uid = {name: f"{number:032x}" for number, name in enumerate(names)}
    points = np.random.default_rng(0).normal(size=(3000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    scan = trimesh.Trimesh(points, ConvexHull(points).simplices)
    scan.fix_normals()
    meshes = {"coarse": shapes.build_square(), "bare": trimesh.creation.icosphere(4), "scan": scan}
    root = tmp_path / "hf-objaverse-v1"
    for number, name in enumerate(names):
        path = root / f"glbs/000-00{number % 2}/{uid[name]}.glb"
        path.parent.mkdir(parents=True, exist_ok=True)
        meshes.get(name, shapes.build_torus().apply_scale([1, number + 1, 1])).export(path)
    metadata = {
        uid["named"]: {"name": "Tall ring", "tags": [{"name": "scandinavian"}]},
        uid["tagged"]: {"name": "Rock", "tags": [{"name": "3D-Scan"}], "faceCount": 900_000},
        uid["coarse"]: {"name": "Poster", "faceCount": None},
    }
    (root / "metadata").mkdir()
    for shard, content in enumerate([{uid["counted"]: {"faceCount": 12}}, metadata]):
        with gzip.open(root / f"metadata/000-00{shard}.json.gz", "wt") as file:
            json.dump(content, file)
    cap3d, topia = tmp_path / "cap3d.csv", tmp_path / "3dtopia.json"
    rows = "f" * 32, uid["ring"], uid["bare"], uid["scan"]
    cap3d.write_text("".join(f'{name},"A round, smooth thing."\n' for name in rows))
    topia.write_text(json.dumps([{"obj_id": uid["ring"], "3dtopia": "A doughnut."}]))

    with pytest.warns(UserWarning, match="no caption was given for 5 of 8"):
        prepare(root / "glbs", tmp_path / "data", load_preset("paper"), [cap3d, topia])
    data = Dataset(tmp_path / "data")
    assert data.captions == [["A round, smooth thing.", "A doughnut."], ["Tall ring"]]
    assert (data[0].resolution, data[0].coordinates) == (768, "cylindrical")
    reasons = {
        Path(file).stem: row["reason"] for file, row in read_report(tmp_path / "data").items()
    }
    for name, reason in {
        "unnamed": "no caption",
        "tagged": "a scan: it is tagged 3dscan",
        "counted": "low-poly: its metadata counts 12",
        "coarse": "low-poly: 2 triangles",
        "bare": "only 0.0% of its area has UVs",
        "scan": "a scan: one dense surface",
    }.items():
        assert reason in reasons[uid[name]]


def test_a_map_that_is_not_injective_is_skipped(tmp_path, monkeypatch):
    def map_spiral(u, v):
        return (1 + v) * np.cos(3 * np.pi * u), (1 + v) * np.sin(3 * np.pi * u)

    def map_ramp(u, v):
        return *map_spiral(u, v), u

    shapes.build_patch(map_ramp, 48, 2, map_spiral).export(tmp_path / "ramp.glb")
    strict = Layout(resolution=64, max_overlap_share=0)
    assert convert_mesh(tmp_path / "ramp.glb", strict).outcome == "accepted"
    # gim-core repairs this overlap. The check must catch one that it overlooks.
    monkeypatch.setattr(
        "gim_core.encoding.charts.segmentation.find_overlaps",
        lambda charts: (np.zeros(charts.count), np.zeros(0, int)),
    )
    assert convert_mesh(tmp_path / "ramp.glb", strict).reason.startswith("not injective")


def test_copies_are_removed_and_their_captions_merged(tmp_path):
    rock = copy_with_colour(shapes.build_blob(0), shapes.RED)
    rock.export(tmp_path / "rock.glb")
    copy = rock.copy().apply_scale(2.54).apply_translation(rock.extents)
    copy.faces = np.roll(copy.faces[::-1], 1, axis=1)
    copy.export(tmp_path / "boulder.ply")
    copy_with_colour(rock, shapes.BLUE).export(tmp_path / "sapphire.glb")
    rock.vertices[0] += 0.1 * (rock.vertices[0] - rock.centroid)
    rock.export(tmp_path / "spike.glb")
    card = shapes.build_quarters_texture()
    shapes.build_square(image=card).export(tmp_path / "card.glb")
    card.paste(shapes.BLUE, (8, 8, 11, 11))
    shapes.build_square(image=card).export(tmp_path / "marked.glb")
    layout = Layout(resolution=64, max_lost_share=1)
    assert prepare(tmp_path, tmp_path / "data", layout) == {"accepted": 5, "skipped": 1}
    assert read_report(tmp_path / "data")["boulder.ply"]["reason"] == "a duplicate of rock.glb"
    assert Dataset(tmp_path / "data").captions[2] == ["rock", "boulder"]


def test_held_out_objects_are_stored_in_the_validation_shard(tmp_path):
    for number in range(12):
        trimesh.creation.box((1, 1 + number / 7, 2)).export(tmp_path / f"crate_{number}.ply")
    trimesh.creation.cone(1, 2, 8).export(tmp_path / "boat.ply")
    prepare(tmp_path, tmp_path / "data", Layout(resolution=32, validation_share=0.4), workers=1)
    data = Dataset(tmp_path / "data")
    assert sorted(data.training + data.validation) == list(range(13))
    assert {data.captions[index][0] for index in data.training} == {"boat", "crate"}
    assert {data.captions[index][0] for index in data.validation} == {"crate"}
    with tarfile.open(tmp_path / "data/validation-00000.tar") as shard:
        assert len(shard.getnames()) == 2 * len(data.validation)


def test_a_texture_in_another_directory_needs_that_directory_allowed(tmp_path):
    meshes, private = tmp_path / "art/meshes", tmp_path / "private"
    meshes.mkdir(parents=True)
    private.mkdir()
    shapes.build_square().export(meshes / "poster.obj")
    (texture,), (material,) = meshes.glob("*.png"), meshes.glob("*.mtl")
    texture.move_into(private)
    material.write_text(material.read_text().replace("map_Kd ", "map_Kd ../../private/"))
    layout = Layout(resolution=32)
    with pytest.raises(GimError, match="--allow-directory"):
        prepare(meshes, tmp_path / "data", layout, workers=1)
    outcomes = prepare(meshes, tmp_path / "data", layout, workers=1, allowed_directories=[private])
    assert outcomes == {"accepted": 1}


def test_procedural_props_need_no_meshes(tmp_path):
    layout = load_preset("tiled").layout
    assert prepare(None, tmp_path / "new/data", layout, procedural=3) == {"procedural": 3}
    assert Dataset(tmp_path / "new/data").sources == [f"procedural/{seed}" for seed in range(3)]


def test_a_write_error_in_a_prop_worker_reaches_the_caller(tmp_path):
    (tmp_path / "train-procedural-00000.tar").mkdir()
    with pytest.raises(OSError, match="train-procedural-00000"):
        append_props(tmp_path, load_preset("tiled").layout, 1, 1)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "expected a directory"),
        ({"procedural": -1}, "got -1"),
        ({"procedural": 1, "captions": "c.csv"}, "need a directory"),
        ({"procedural": 1, "workers": 0}, "one or more workers"),
    ],
)
def test_an_invalid_procedural_request_writes_nothing(options, reason, tmp_path):
    with pytest.raises(GimError, match=reason):
        prepare(None, tmp_path / "data", load_preset("tiled"), **options)
    assert not any(tmp_path.iterdir())


def test_nothing_is_written_or_replaced_when_preparing_fails(preset, dataset, tmp_path):
    (tmp_path / "broken.glb").write_text("not a mesh")
    with pytest.raises(GimError, match="none of the meshes"):
        prepare(tmp_path, tmp_path / "data", preset)
    with pytest.raises(GimError, match="cannot be read"):
        prepare(tmp_path, tmp_path / "data", preset, tmp_path / "absent.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["broken.glb"]
    with pytest.raises(GimError, match="already exists"):
        prepare(tmp_path, dataset, preset)
    notes = tmp_path / "data.unfinished/notes.txt"
    notes.parent.mkdir()
    notes.write_text("mine")
    with pytest.raises(GimError, match="not a `prepare` journal"):
        prepare(tmp_path, tmp_path / "data", preset)
    assert list(notes.parent.iterdir()) == [notes]


GLOBAL_STATE_CHECK = """
import multiprocessing, os, sys, threading, warnings
from gimdiff_train import load_preset, prepare
from gimdiff_train.presets.dataset_config import Layout
import psutil

def get_state():
    daemons = [thread for thread in threading.enumerate() if thread.daemon]
    start_method = multiprocessing.get_start_method(allow_none=True)
    children = psutil.Process().children()
    return list(warnings.filters), dict(os.environ), daemons, start_method, children

expected = get_state()
prepare(sys.argv[1], sys.argv[2], Layout(resolution=32), workers=1)
assert get_state() == expected
layout = load_preset("tiled").layout.model_copy(update={"validation_share": 0.5})
prepare(None, sys.argv[2] + "-props", layout, procedural=2, workers=2)
assert get_state() == expected
assert "torch" not in sys.modules
"""


def test_preparing_imports_no_torch_and_changes_no_global_state(tmp_path):
    shapes.build_square().export(tmp_path / "poster.glb")
    # The script has no `__main__` guard.
    (tmp_path / "script.py").write_text(GLOBAL_STATE_CHECK)
    command = [sys.executable, tmp_path / "script.py", tmp_path, tmp_path / "data"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_mistake_in_a_preset_is_named(tmp_path):
    path = tmp_path / "typo.toml"
    path.write_text(toy_run.PRESET.format(text_encoder="x").replace("wordings", "wordngs"))
    with pytest.raises(GimError, match=r"typo\.toml: captions\.wordngs"):
        load_preset(path)
    with pytest.raises(GimError, match="paper, starter"):
        load_preset("startr")
