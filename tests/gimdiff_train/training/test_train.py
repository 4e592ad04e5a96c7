import json
import shutil
from functools import partial

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import tiny_models
import toy_run
from collab_control import CollabModel
from gim_core import GimError
from gim_vae import GeometryVAE
from gimdiff_train import Dataset, load_preset, train
from gimdiff_train.presets.schema import PRESETS, BaseSettings, Coarse, Schedule
from gimdiff_train.training import muon, runner, time_budget
from gimdiff_train.training.muon import Muon
from gimdiff_train.training.stages import autoencoder, example_stage
from toy_run import copy_vae_and_base, read_weight_files, replace_settings


def load_state(run, name):
    return load_file(run / "checkpoints" / name / "state.safetensors")


def test_tuning_the_decoder_leaves_the_encoder_alone(run):
    before, after = (GeometryVAE.from_pretrained(run / name) for name in ("vae", "decoder"))
    geometry = torch.rand(1, 4, 16, 16)
    latents = before.encode_batch(geometry)
    assert torch.equal(after.encode_batch(geometry), latents)
    assert not torch.equal(after.decode_batch(latents), before.decode_batch(latents))


def test_a_run_is_never_continued_with_other_settings(run, dataset, preset):
    before = read_weight_files(run / "vae")
    with pytest.raises(GimError, match=r"vae\.steps = 6, not 7"):
        train("vae", dataset, run, replace_settings(preset, "vae", steps=7))
    assert read_weight_files(train("vae", dataset, run, preset)) == before


def test_a_finished_model_is_never_overwritten(run, dataset, preset, tmp_path):
    shutil.copytree(run / "vae", tmp_path / "vae")
    with pytest.raises(GimError, match="already exists"):
        train("vae", dataset, tmp_path, preset)


def test_missing_stages_and_other_layouts_are_rejected_without_output(dataset, preset, tmp_path):
    with pytest.raises(GimError, match="first run `train vae`"):
        train("collab", dataset, tmp_path / "run", preset)
    with pytest.raises(GimError, match="resolution = 32, but the preset 108"):
        train("vae", dataset, tmp_path / "run", load_preset("tiled"))
    with pytest.raises(GimError, match="not a dataset"):
        train("vae", tmp_path, tmp_path / "run", preset)
    assert not list(tmp_path.iterdir())


def test_a_stage_is_not_continued_beside_another_vae(run, dataset, preset, tmp_path):
    shutil.copytree(run, tmp_path, dirs_exist_ok=True)
    for name in ("collab", "vae"):
        shutil.rmtree(tmp_path / name)
    shutil.copytree(run / "decoder", tmp_path / "vae")
    with pytest.raises(GimError, match="was trained with vae ="):
        train("collab", dataset, tmp_path, preset)


def test_the_finished_weights_are_the_moving_average(run):
    saved, finished = load_state(run, "collab"), load_file(run / "collab/model.safetensors")
    name = "links.0.weight"
    assert torch.equal(finished[name], saved[f"average/model.{name}"].half())
    assert not torch.equal(finished[name], saved[f"weights/model.{name}"].half())


@pytest.mark.parametrize("stage", ["vae", "collab"])
def test_how_a_step_is_computed_does_not_change_its_result(
    stage, run, dataset, preset, tmp_path, monkeypatch
):
    """Accumulation, recomputation, loading threads and a full cache, against none of them."""
    preset = replace_settings(preset, stage, mixed_precision=False, batch_size=3, optimiser="adamw")
    preset = preset.model_copy(update={"decoder": None})
    directories = [tmp_path / name for name in "ab"]
    for directory in directories * (stage == "collab"):
        copy_vae_and_base(run, directory)
    train(stage, dataset, directories[0], preset)
    monkeypatch.setattr(autoencoder, "CACHE_FRACTION", 0)
    low_memory = {"micro_batch": 2, "loading_threads": 2, "gradient_checkpointing": True}
    train(stage, dataset, directories[1], replace_settings(preset, stage, **low_memory))
    torch.testing.assert_close(*(load_state(x, stage) for x in directories), atol=1e-4, rtol=1e-3)


def test_validation_objects_are_scored_and_never_trained_on(dataset, preset, tmp_path, monkeypatch):
    data, trained = Dataset(dataset), set()
    data.training, data.validation = [0, 2], [1]
    real = example_stage.sample_stream

    def record_samples(*arguments):
        trained.update(each.index for each in real(*arguments))
        return real(*arguments)

    monkeypatch.setattr(runner, "Dataset", lambda _: data)
    monkeypatch.setattr(example_stage, "sample_stream", record_samples)
    train("base", dataset, tmp_path, preset)
    events = EventAccumulator(str(tmp_path / "logs/base")).Reload()
    assert trained == {0, 2}
    assert events.Scalars("validation/albedo")[-1].step == 6
    assert events.Scalars("training/albedo")[0].value > 0
    assert events.Images("samples")[-1].width == 320


def test_a_time_limit_compresses_the_whole_schedule():
    schedule, position, rates = Schedule(steps=100_000, learning_rate=1), 0, []
    while position < schedule.steps:
        rates.append(time_budget.compute_learning_rate(position, schedule))
        position = time_budget.advance_position(position, schedule.steps, 1, 200 - len(rates))
    assert len(rates) == 200
    assert (rates[10], rates[140], rates[-1]) == pytest.approx((1, 0.5, 0), abs=0.01)
    assert time_budget.advance_position(5, 10, 1, 1000) == 6


def test_a_run_under_a_time_limit_is_a_finished_one(dataset, preset, tmp_path, capsys):
    endless = replace_settings(preset, "vae", steps=10**9)
    result = train("vae", dataset, tmp_path, endless, time_limit_seconds=1)
    with safe_open(tmp_path / "checkpoints/vae/state.safetensors", "pt") as file:
        header = json.loads(file.metadata()["header"])
    assert header["position"] == 10**9
    assert f" {header['step']}/{header['step']} " in capsys.readouterr().err.split("\r")[-1]
    assert read_weight_files(train("vae", dataset, tmp_path, endless)) == read_weight_files(result)


@pytest.mark.parametrize("family", [tiny_models.build_stable_diffusion, tiny_models.build_sdxl])
def test_the_papers_preset_trains_through_the_same_code(family, coarse_dataset, preset, tmp_path):
    family().save_pretrained(tmp_path / "sd")
    paper, run = load_preset("paper"), tmp_path / "run"
    small = {"steps": 2, "batch_size": 2, "micro_batch": 1}
    paper = replace_settings(paper, "vae", **small, width=8, layers=1, crop=16)
    paper = replace_settings(paper, "collab", **small, sampling_steps=2)
    paper = replace_settings(paper, "decoder", **small)
    base = BaseSettings(pretrained=str(tmp_path / "sd"), albedo_size=8)
    update = {"base": base, "layout": preset.layout, "coarse": Coarse(resolution=16, **small)}
    for stage in ("vae", "collab"):
        train(stage, coarse_dataset, run, paper.model_copy(update=update))
    assert not toy_run.find_files_containing(run, tmp_path)
    shutil.rmtree(tmp_path / "sd")
    run = run.rename(tmp_path / "moved")
    coarse, final = (CollabModel.from_pretrained(run / name) for name in ("coarse", "collab"))
    assert (coarse.config.size, final.config.size, final.config.guidance_rescale) == (2, 4, 0.7)
    assert (final.config.guidance, final.config.other_guidance) == (3, 1)
    assert (run / "decoder").is_dir()
    moved = (final.links[0].weight - coarse.links[0].weight).abs().max()
    assert 0 < moved < 1e-4
    assert coarse.links[0].weight.abs().max() > 0
    torch.testing.assert_close(final.get_own_weights(), coarse.get_own_weights(), atol=1e-3, rtol=0)


@pytest.mark.parametrize("name", [path.stem for path in PRESETS.glob("*.toml")])
def test_every_shipped_preset_is_valid(name):
    assert load_preset(name).layout.resolution in (96, 108, 768)


def test_a_preset_can_extend_a_shipped_one(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "tiled"\n[collab]\nsteps = 7\n')
    assert load_preset(path) == replace_settings(load_preset("tiled"), "collab", steps=7)
    path.write_text('extends = "tiled"\n[collab]\nstep = 7\n')
    with pytest.raises(GimError, match=r"collab\.step: Extra"):
        load_preset(path)


def test_a_resolution_that_the_branch_cannot_use_is_rejected_before_training(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "starter"\n[layout]\nresolution = 128\n')
    with pytest.raises(GimError, match=r"expected layout\.resolution = 96, .* got 128"):
        load_preset(path)


def test_muon_matches_torchs_own():
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in [(8, 24), (24, 8), (8, 24), (7, 9)]]
    gradients = [[torch.randn_like(weight) for weight in start] for _ in range(3)]
    updates = []
    for build in (Muon, partial(torch.optim.Muon, adjust_lr_fn="match_rms_adamw")):
        parameters = [torch.nn.Parameter(weight.clone()) for weight in start]
        optimiser = build(parameters, lr=0.1, weight_decay=0.1)
        for step in gradients:
            for parameter, gradient in zip(parameters, step, strict=True):
                parameter.grad = gradient.clone()
            optimiser.step()
        updates.append([after - before for after, before in zip(parameters, start, strict=True)])
    for actual, expected in zip(*updates, strict=True):
        assert (actual - expected).norm() < 0.04 * expected.norm()


@pytest.mark.parametrize("shape", [(1, 5), (33, 40), (33, 132)])
def test_muons_float32_iteration_equals_the_direct_one_at_low_rank(shape):
    torch.manual_seed(0)
    matrices = torch.randn(2, shape[0], 2) @ torch.randn(2, 2, shape[1]) + 0.01 * torch.randn(shape)
    matrices /= matrices.norm(dim=(1, 2), keepdim=True)
    group = Muon([torch.zeros(shape)]).param_groups[0]
    expected = muon._iterate_directly(matrices.double(), group)
    assert (muon._iterate_in_float32(matrices, group) - expected).norm() < 0.01 * expected.norm()
