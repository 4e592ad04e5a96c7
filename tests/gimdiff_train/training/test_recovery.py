import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from safetensors import SafetensorError

import toy_run
from gim_core import GimError
from gimdiff_train import train
from gimdiff_train.training import checkpoint, loop, time_budget
from gimdiff_train.training.stages.autoencoder import VaeStage
from toy_run import (
    copy_vae_and_base,
    fail_at_call,
    raise_interrupt,
    read_weight_files,
    replace_settings,
)

TRAINER = Path(toy_run.__file__).with_name("trainer.py")


@pytest.fixture(autouse=True)
def save_and_report_every_step(monkeypatch):
    monkeypatch.setattr(time_budget.PeriodicTask, "is_due", lambda _: True)


@pytest.mark.parametrize("stage", ["vae", "base"])
def test_an_interrupted_stage_resumes_to_the_same_weights(
    stage, run, dataset, preset, tmp_path, monkeypatch
):
    calls = fail_at_call(monkeypatch, loop, "compute_learning_rate", 5, raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(stage, dataset, tmp_path, preset)
    assert not (tmp_path / stage).exists()
    assert read_weight_files(train(stage, dataset, tmp_path)) == read_weight_files(run / stage)
    assert [position for position, _ in calls] == [0, 1, 2, 3, 4, 3, 4, 5]
    assert (tmp_path / f"previews/{stage}-0000006.png").is_file()


def test_a_kill_in_the_middle_of_a_checkpoint_loses_nothing(run, dataset, preset, tmp_path):
    copy_vae_and_base(run, tmp_path)
    arguments = ["collab", dataset, tmp_path, preset.model_dump_json(), "4"]
    assert subprocess.run([sys.executable, TRAINER, *arguments], capture_output=True).returncode
    assert list(tmp_path.glob("checkpoints/collab/.partial*"))
    train("collab", dataset, tmp_path)
    for name in ("collab", "decoder"):
        assert read_weight_files(tmp_path / name) == read_weight_files(run / name)
    assert not list(tmp_path.rglob(".partial*"))


def test_a_full_disk_leaves_the_last_checkpoint(run, dataset, preset, tmp_path, monkeypatch):
    def raise_disk_full(tensors, path, metadata):
        path.write_bytes(b"half")
        raise SafetensorError("No space left on device")

    fail_at_call(monkeypatch, checkpoint, "save_file", 3, raise_disk_full)
    with pytest.raises(GimError, match="cannot be written: No space left"):
        train("vae", dataset, tmp_path, preset)
    calls = fail_at_call(monkeypatch, loop, "compute_learning_rate", 0, None)
    assert read_weight_files(train("vae", dataset, tmp_path, preset)) == read_weight_files(
        run / "vae"
    )
    assert calls[0][0] == 2


@pytest.mark.parametrize("step", [3, 6])
def test_non_finite_weights_are_never_saved_and_a_lower_rate_resumes(
    step, dataset, preset, tmp_path, monkeypatch
):
    fail_at_call(monkeypatch, loop, "compute_learning_rate", step, lambda *_: 1e30)
    with pytest.raises(GimError, match=f"diverged at step {step}"):
        train("vae", dataset, tmp_path, preset)
    assert not (tmp_path / "vae").exists()
    calls = fail_at_call(monkeypatch, loop, "compute_learning_rate", 0, None)
    train("vae", dataset, tmp_path, replace_settings(preset, "vae", learning_rate=1e-4))
    assert calls[0][0] == step - 1


def test_a_kill_while_exporting_only_repeats_the_export(
    run, dataset, preset, tmp_path, monkeypatch
):
    fail_at_call(monkeypatch, VaeStage, "export_networks", 1, raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        train("vae", dataset, tmp_path, preset)
    assert read_weight_files(train("vae", dataset, tmp_path, preset)) == read_weight_files(
        run / "vae"
    )


def test_two_commands_cannot_train_one_stage(dataset, preset, tmp_path):
    lock = FileLock(tmp_path / "checkpoints/vae/state.lock")
    with lock, pytest.raises(GimError, match="another process"):
        train("vae", dataset, tmp_path, preset)
