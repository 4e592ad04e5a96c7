import shutil

import pytest
import torch
import trimesh

import toy_run
from collab_control import CollabModel
from gim_core import GimError
from gimdiff_train import finetune, load_preset
from toy_run import read_weight_files, replace_settings


@pytest.fixture(scope="module")
def tuning_preset(preset):
    return replace_settings(preset, "collab", learning_rate=1e-4, seed=5)


@pytest.fixture(scope="module")
def tuned(run, tuning_preset, tmp_path_factory):
    directory = tmp_path_factory.mktemp("tuned")
    meshes = toy_run.write_meshes(directory / "meshes")
    (meshes / "empty.obj").write_text("# no faces\n")
    before = read_weight_files(run / "collab")
    with pytest.warns(UserWarning, match=r"empty\.obj is left out: .+"):
        finetune(meshes, directory / "run", tuning_preset, run)
    assert read_weight_files(run / "collab") == before
    (meshes / "empty.obj").unlink()
    return directory / "run"


def test_fine_tuning_starts_from_the_model(run, tuned):
    old, new = (CollabModel.from_pretrained(x / "collab").get_own_weights() for x in (run, tuned))
    torch.testing.assert_close(new, old, atol=5e-3, rtol=0)
    assert read_weight_files(tuned / "vae") == read_weight_files(run / "vae")
    for name in ("base", "collab"):
        assert read_weight_files(tuned / name) != read_weight_files(run / name)


def test_nothing_that_is_stored_names_a_local_path(run, tuned, tmp_path_factory):
    for directory in (run, tuned):
        assert not toy_run.find_files_containing(directory, tmp_path_factory.getbasetemp())


@pytest.mark.filterwarnings("ignore:.*is left out")
def test_the_same_meshes_resume_from_another_directory(run, tuned, tuning_preset, tmp_path):
    before = read_weight_files(tuned / "collab")
    assert finetune(toy_run.write_meshes(tmp_path / "copy"), tuned, None, run) == tuned
    assert read_weight_files(tuned / "collab") == before


def test_each_change_of_the_data_is_named(run, tuned, tuning_preset, tmp_path):
    meshes = toy_run.write_meshes(tmp_path / "meshes")
    trimesh.creation.box((3, 1, 1)).export(meshes / "woodenCrate_01.stl")
    (meshes / "sub" / "ring.txt").write_text("a tyre")
    trimesh.creation.cone(1, 2).export(meshes / "cone.stl")
    expected = r"cone\.stl is new; .*ring\.glb has the captions \['a tyre'\].*01\.stl has another"
    with pytest.raises(GimError, match=expected):
        finetune(meshes, tuned, tuning_preset, run)
    shutil.rmtree(meshes)
    with pytest.raises(GimError, match="meshes"):
        finetune(meshes, tuned, tuning_preset, run)


def test_an_unsuitable_starting_model_is_rejected_without_output(run, tuning_preset, tmp_path):
    meshes = toy_run.write_meshes(tmp_path / "meshes")
    for start, preset, message in (
        (meshes, tuning_preset, "has no base"),
        (run, load_preset("finetune-tiled"), "extends finetune"),
        (run, load_preset("finetune"), "resolution = 32, but the dataset has 96"),
    ):
        with pytest.raises(GimError, match=message):
            finetune(meshes, tmp_path / "run", preset, start)
    assert not (tmp_path / "run").exists()
