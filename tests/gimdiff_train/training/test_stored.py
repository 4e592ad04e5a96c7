"""What a release wrote must go on working. These files are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from collab_control import CollabModel, sample
from coupled import create_generator
from gim_core import GimError
from gim_vae import GeometryVAE
from gimdiff_train import load_preset, train
from gimdiff_train.evaluation.html_report import build_page
from gimdiff_train.training import loop
from gimdiff_train.training.checkpoint import get_checkpoint_path
from gimdiff_train.training.run_settings import restore_preset
from toy_run import fail_at_call

STORED = Path(__file__).parents[1] / "stored"
RUN = STORED / "run-version-1"


def test_a_version_1_model_gives_the_sample_that_it_gave():
    albedo, latents = sample(
        CollabModel.from_pretrained(RUN / "collab"), ["a cat"], create_generator()
    )
    geometry = GeometryVAE.from_pretrained(RUN / "vae").decode_batch(latents)
    expected = load_file(RUN / "sample.safetensors")
    torch.testing.assert_close(
        {"albedo": albedo, "geometry": geometry}, expected, atol=1e-2, rtol=1e-2
    )


@pytest.mark.parametrize(
    "preset", [None, load_preset(RUN / "preset.toml")], ids=["stored", "given"]
)
def test_a_version_1_checkpoint_resumes(preset, tmp_path, monkeypatch):
    shutil.copytree(RUN / "checkpoints", tmp_path / "checkpoints")
    calls = fail_at_call(monkeypatch, loop, "compute_learning_rate", 0, None)
    result = train("vae", STORED / "dataset-version-2", tmp_path, preset)
    assert [position for position, _ in calls] == [2, 3]
    actual, expected = (
        GeometryVAE.from_pretrained(x).coder.restore.weight for x in (result, RUN / "vae")
    )
    torch.testing.assert_close(actual, expected, atol=3e-3, rtol=0)


@pytest.mark.parametrize(
    ("name", "default", "stages"),
    [
        ("starter-0.1", "starter", ["vae", "base", "collab", "decoder"]),
        ("finetune-0.1", "finetune", ["base", "collab", "decoder"]),
    ],
)
def test_a_preset_is_recovered_from_the_checkpoints_of_release_0_1(name, default, stages, tmp_path):
    expected = json.loads((STORED / "recipes-0.1.json").read_text())[name]
    write_checkpoint(tmp_path, stages[0], expected)
    preset = restore_preset(tmp_path, stages, load_preset(default))
    sections = preset.model_dump(mode="json")
    actual = {f"{a}.{b}": value for a, own in sections.items() for b, value in (own or {}).items()}
    assert {key: actual[key] for key in expected} == expected
    # Where it is unrecorded, this is the schema's default and not starter' 0.1.
    assert preset.base.weight_decay == 0.01
    assert preset.collab.sampling_steps == load_preset(default).collab.sampling_steps


@pytest.mark.parametrize("configuration", [{"pretrained": "owner/model"}, {"coarse.steps": 5}])
def test_a_preset_that_checkpoints_record_only_in_part_is_requested(configuration, tmp_path):
    write_checkpoint(tmp_path, "collab", configuration)
    with pytest.raises(GimError, match="pass the --preset"):
        restore_preset(tmp_path, ["collab"], load_preset("starter"))


def write_checkpoint(run, stage, configuration):
    path = get_checkpoint_path(run, stage)
    path.parent.mkdir(parents=True)
    save_file({}, path, {"header": json.dumps({"version": 1, "recipe": configuration})})


def test_a_version_1_evaluation_is_shown_whole():
    result = json.loads((STORED / "evaluation-version-1/result.json").read_text())
    page = build_page(result)
    assert "<b>a barrel</b>" in page
    assert all(f"<td>{name}</td>" in page for name in result["summary"])
