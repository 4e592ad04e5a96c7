import json
import shutil

import pytest

import tiny_models
import toy_run
from gim_core import GimError
from gimdiff_train import finetune, load_preset, train
from gimdiff_train.presets.schema import BaseSettings
from gimdiff_train.training import loop, runner, time_budget
from gimdiff_train.training.run_settings import restore_preset, store_preset
from toy_run import (
    copy_vae_and_base,
    fail_at_call,
    raise_interrupt,
    read_weight_files,
    replace_settings,
)


def train_until_interrupted(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time_budget.PeriodicTask, "is_due", lambda task: task.every_seconds == 60)
        fail_at_call(patch, loop, "compute_learning_rate", 4, raise_interrupt)
        with pytest.raises(KeyboardInterrupt):
            train(*arguments)


def test_a_moved_run_resumes_without_its_local_text_encoder(run, dataset, preset, tmp_path):
    encoder = shutil.copytree(preset.base.text_encoder, tmp_path / "encoder")
    preset = replace_settings(preset, "base", text_encoder=str(encoder))
    train_until_interrupted("base", dataset, tmp_path / "run", preset)
    assert not toy_run.find_files_containing(tmp_path / "run", tmp_path)
    shutil.rmtree(encoder)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    for _ in range(2):
        assert read_weight_files(train("base", dataset, moved)) == read_weight_files(run / "base")
    assert not (moved / "checkpoints/base/text_encoder").exists()


def test_a_local_pretrained_base_is_restored_as_the_runs_copy(preset, tmp_path):
    tiny_models.build_stable_diffusion().save_pretrained(tmp_path / "base")
    base = BaseSettings(pretrained=str(tmp_path / "base"), albedo_size=8)
    preset = preset.model_copy(update={"base": base})
    store_preset(tmp_path, "collab", preset, keep_text_encoder=True)
    assert not toy_run.find_files_containing(tmp_path / "checkpoints", tmp_path)
    assert restore_preset(tmp_path, ["collab"], load_preset("tiled")) == preset


def test_each_stage_has_its_own_preset_and_a_new_stage_has_the_default(tmp_path):
    presets = {"vae": load_preset("vae-768"), "coarse": load_preset("paper")}
    for name, preset in presets.items():
        store_preset(tmp_path, name, preset, keep_text_encoder=True)
    default = load_preset("starter")
    assert restore_preset(tmp_path, ["vae"], default) == presets["vae"]
    assert restore_preset(tmp_path, ["coarse", "collab"], default) == presets["coarse"]
    assert restore_preset(tmp_path, ["base"], default) == default
    store_preset(tmp_path, "collab", load_preset("tiled"), keep_text_encoder=True)
    assert restore_preset(tmp_path, ["coarse", "collab"], default) == load_preset("tiled")


def test_a_rejected_preset_does_not_replace_the_stored_one(run, dataset, preset, tmp_path):
    train_until_interrupted("vae", dataset, tmp_path, preset)
    with pytest.raises(GimError, match="was trained with"):
        train("vae", dataset, tmp_path, replace_settings(preset, "vae", steps=7))
    assert read_weight_files(train("vae", dataset, tmp_path)) == read_weight_files(run / "vae")


def test_collab_resumes_from_a_checkpoint_with_no_stored_preset(run, dataset, preset, tmp_path):
    train_until_interrupted("collab", dataset, copy_vae_and_base(run, tmp_path), preset)
    (tmp_path / "checkpoints/collab/preset.json").unlink()
    with pytest.MonkeyPatch.context() as patch:
        # The decoder was not begun, so it has the default preset's 4,000 steps.
        fail_at_call(patch, runner, "fit_stage", 2, raise_interrupt)
        with pytest.raises(KeyboardInterrupt):
            train("collab", dataset, tmp_path)
    assert read_weight_files(tmp_path / "collab") == read_weight_files(run / "collab")


def test_fine_tuning_that_stopped_after_preparation_keeps_its_preset(
    run, preset, tmp_path, monkeypatch
):
    meshes, output = toy_run.write_meshes(tmp_path / "meshes"), tmp_path / "run"
    fail_at_call(monkeypatch, runner, "_build_stage", 1, raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        finetune(meshes, output, preset, run)
    finetune(meshes, output, None, run)
    expected = read_weight_files(output / "collab")
    assert read_weight_files(finetune(meshes, output, preset, run) / "collab") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "is damaged"), ("[]", "is damaged"), (json.dumps({"version": 2}), "a newer gimdiff")],
)
def test_an_unreadable_stored_preset_is_rejected(content, message, preset, tmp_path):
    store_preset(tmp_path, "vae", preset, keep_text_encoder=True)
    (tmp_path / "checkpoints/vae/preset.json").write_text(content)
    with pytest.raises(GimError, match=message):
        restore_preset(tmp_path, ["vae"], preset)
