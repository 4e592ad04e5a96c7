import os
import shutil
from functools import partial
from pathlib import Path

import pytest

import gim_core
import shapes
from gim_core import GimError, batch
from gim_core.batch import runner
from gim_core.batch.worker import Worker


@pytest.fixture
def meshes(tmp_path, monkeypatch):
    """The conversions run in this process, which is much faster than starting workers."""
    monkeypatch.setattr(Worker, "run_call", lambda _, call: call())
    (tmp_path / "meshes/nested").mkdir(parents=True)
    for name in ("a.glb", "nested/b.GLB", "._a.glb"):
        shapes.build_square().export(tmp_path / "meshes" / name, file_type="glb")
    return tmp_path / "meshes"


def encode_directory(meshes, resolution=16, **options):
    results = gim_core.encode_files(meshes, meshes.parent / "out", resolution=resolution, **options)
    return {result.source.name: result.status for result in results}


def test_a_directory_round_trips_past_a_bad_file(meshes, tmp_path):
    (meshes / "0 bad.glb").write_text("not a mesh")
    reported = []
    results = gim_core.encode_files(
        meshes, tmp_path / "out", resolution=16, on_result=reported.append
    )
    assert [result.status for result in results] == ["failed", "converted", "converted"]
    assert results[0].error.startswith(f"{meshes / '0 bad.glb'}: ")
    assert len(reported) == 3
    gim_core.load(results[1].output).save_pngs(tmp_path / "out/c")

    decoded = gim_core.decode_files(tmp_path / "out", tmp_path / "back", ".ply", faces=4)
    names = [result.output.relative_to(tmp_path / "back").as_posix() for result in decoded]
    assert names == ["a.ply", "c.ply", "nested/b.ply"]
    assert [len(gim_core.load_mesh(result.output).faces) for result in decoded] == [4] * 3


def test_only_outdated_files_are_converted_again(meshes, tmp_path):
    encode_directory(meshes)
    assert encode_directory(meshes) == {"a.glb": "skipped", "b.GLB": "skipped"}
    shapes.build_square(2).export(meshes / "a.glb")
    assert encode_directory(meshes) == {"a.glb": "converted", "b.GLB": "skipped"}
    (tmp_path / "out/nested/b.npz").unlink()
    assert encode_directory(meshes) == {"a.glb": "skipped", "b.GLB": "converted"}
    assert set(encode_directory(meshes, 32).values()) == {"converted"}
    assert gim_core.load(tmp_path / "out/a.npz").resolution == 32


def test_a_changed_texture_outdates_its_mesh(meshes):
    mesh = gim_core.decode(gim_core.encode(shapes.build_square(), 8))
    texture = next(path for path in mesh.export(meshes / "c.obj") if path.suffix == ".png")
    encode_directory(meshes)
    os.utime(texture, (1, 1))
    assert encode_directory(meshes) == {
        "a.glb": "skipped",
        "b.GLB": "skipped",
        "c.obj": "converted",
    }


def test_foreign_and_modified_files_are_replaced_only_with_overwrite(meshes, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.npz").write_text("foreign")
    assert encode_directory(meshes) == {"a.glb": "failed", "b.GLB": "converted"}
    (tmp_path / "out/nested/b.npz").write_text("modified")
    assert set(encode_directory(meshes, 32).values()) == {"failed"}
    assert (tmp_path / "out/a.npz").read_text() == "foreign"
    assert set(encode_directory(meshes, overwrite=True).values()) == {"converted"}
    shutil.copytree(meshes, tmp_path / "others")
    assert set(encode_directory(tmp_path / "others").values()) == {"failed"}


def test_an_interrupted_batch_resumes(meshes, tmp_path, monkeypatch):
    def interrupt_batch(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(runner, "as_completed", lambda futures: interrupt_batch(futures[0].result()))
        with pytest.raises(KeyboardInterrupt):
            encode_directory(meshes, workers=1)
    assert (tmp_path / "out/a.npz").exists()
    with (tmp_path / "out/.gim-journal.jsonl").open("a") as file:
        file.write('\n{"output": "trunc')
    assert set(encode_directory(meshes).values()) == {"converted"}
    assert set(encode_directory(meshes).values()) == {"skipped"}


def test_sources_with_one_name_get_distinct_outputs():
    sources = batch.find_meshes(["x/a.glb", "x/A.obj", "y/a.glb", "x/b.v2.glb", "y/../y/a.glb"])
    outputs = batch.plan_outputs(sources, "", ".npz").values()
    assert list(outputs) == list(map(Path, ["x/a.glb.npz", "x/A.obj.npz", "y/a.npz", "x/b.v2.npz"]))


@pytest.mark.parametrize("options", [{"resolution": 1}, {"max_charts": 0}, {"workers": 0}])
def test_invalid_options_are_rejected_before_any_output(meshes, tmp_path, options):
    with pytest.raises(GimError, match="expected"):
        encode_directory(meshes, **options)
    assert not (tmp_path / "out").exists()


def test_a_worker_restarts_after_a_crash():
    worker = Worker()
    first_pid = worker.run_call(os.getpid)
    with pytest.raises(GimError, match="exited with status 3"):
        worker.run_call(partial(os._exit, 3))
    assert worker.run_call(os.getpid) not in (first_pid, os.getpid())
    worker.stop_process()
