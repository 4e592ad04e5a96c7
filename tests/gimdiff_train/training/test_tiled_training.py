import json

import pytest
import torch

import collab_control
import tiny_models
from collab_control import Base, CollabModel
from gim_core import GimError
from gim_vae import GeometryVAE
from gimdiff_train import Dataset, Preset, load_preset, prepare, train
from gimdiff_train.dataloading.tile_store import TileStore
from gimdiff_train.training import loop, runner, time_budget
from gimdiff_train.training.planning import plan_jobs
from toy_run import (
    copy_vae_and_base,
    fail_at_call,
    raise_interrupt,
    read_weight_files,
    replace_settings,
)


@pytest.fixture(scope="module")
def preset(tmp_path_factory):
    encoder = tiny_models.save_text_encoder(tmp_path_factory.mktemp("encoder"))
    settings = load_preset("tiled").model_dump()
    short = {"steps": 4, "batch_size": 4, "mixed_precision": False, "compile": False}
    settings["vae"] |= short | {"width": 16, "layers": 1}
    settings["base"] |= short | {"width": 32, "layers": 1, "text_encoder": str(encoder)}
    settings["collab"] |= short | {"sampling_steps": 2}
    settings["collab"]["branch"]["num_attention_heads"] = 1
    return Preset.model_validate(settings)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory, preset):
    directory = tmp_path_factory.mktemp("procedural") / "data"
    prepare(None, directory, preset, procedural=24, workers=1)
    return directory


@pytest.fixture(scope="module")
def run(tmp_path_factory, dataset, preset):
    directory = tmp_path_factory.mktemp("tiled")
    for stage in ("vae", "base", "collab"):
        train(stage, dataset, directory, preset)
    return directory


def test_the_store_returns_what_the_dataset_and_the_encoders_give(run, dataset):
    data, base = Dataset(dataset), Base.from_pretrained(run / "base")
    store, objects = TileStore(data, data.captions, base, run / "vae"), torch.tensor([7, 2])
    images = [data[index] for index in objects]
    expected = GeometryVAE.from_pretrained(run / "vae").encode_images(images)
    torch.testing.assert_close(store.gather_latents(objects), expected, atol=5e-3, rtol=2e-3)
    for albedo, image in zip(store.gather_albedo(objects), images, strict=True):
        texels = ((albedo.permute(1, 2, 0) + 1) * 127.5).round().numpy()
        assert (texels[image.mask] == image.albedo_srgb[image.mask, :3]).all()
    text = store.gather_text(torch.cat([store.caption_starts[objects] + 1, objects[:1] * 0]), None)
    expected = base.embed([data.captions[7][1], data.captions[2][1], ""])
    assert torch.equal(text.mask, expected.mask)
    real = text.mask.bool()
    torch.testing.assert_close(text.states[real].float(), expected.states[real], atol=0.02, rtol=0)


def test_processes_split_one_batch_whose_timesteps_vary(run, dataset, preset):
    (job,) = plan_jobs(["collab"], Dataset(dataset), preset, run, None)
    stage = runner._build_stage(job, torch.device("cpu"))
    whole, second = next(stage.iterate_batches(3, 0, 1)), next(stage.iterate_batches(3, 1, 2))
    assert len(set(whole.timesteps.tolist())) == 4
    torch.testing.assert_close(
        (second.clean, second.noises, second.text.states),
        ([x[1::2] for x in whole.clean], [x[1::2] for x in whole.noises], whole.text.states[1::2]),
    )


def build_base_stage(data, preset, run, **settings):
    preset = replace_settings(preset, "base", batch_size=400, **settings)
    (job,) = plan_jobs(["base"], data, preset, run, None)
    return runner._build_stage(job, torch.device("cpu"))


def test_a_batch_has_the_documented_dropout_timesteps_and_loss_weights(
    run, dataset, preset, monkeypatch
):
    stage, calls = build_base_stage(Dataset(dataset), preset, run), []
    batch = next(stage.iterate_batches(0, 0, 1))
    is_empty = batch.text.mask.sum(dim=1) == stage.store.token_counts[0]
    assert is_empty.float().mean() == pytest.approx(0.1, abs=0.05)
    assert (batch.timesteps >= 800).float().mean() == pytest.approx(0.3 + 0.7 * 0.2, abs=0.07)
    monkeypatch.setattr(collab_control, "denoising_loss", lambda *_, **x: calls.append(x) or ())
    stage(batch)
    assert torch.equal(calls[0]["timesteps"], batch.timesteps)
    expected = 4 / ((batch.timesteps + 1) / 1000 + 0.15) ** 2
    torch.testing.assert_close(calls[0]["weights"][0].flatten(), expected)


def test_mesh_share_is_the_fraction_of_meshes_in_a_batch(run, dataset, preset, monkeypatch):
    data = Dataset(dataset)
    mesh_index = data.training[0]
    data.is_procedural = [index != mesh_index for index in range(len(data))]
    stage = build_base_stage(data, preset, run, mesh_share=0.7)
    monkeypatch.setattr(stage, "_build_batch", lambda objects, _: objects)
    assert (next(stage.iterate_batches(0, 0, 1)) == mesh_index).sum() == 280


def test_an_interrupted_stage_resumes_to_the_same_weights(
    run, dataset, preset, tmp_path, monkeypatch
):
    monkeypatch.setattr(time_budget.PeriodicTask, "is_due", lambda task: task.every_seconds == 60)
    fail_at_call(monkeypatch, loop, "compute_learning_rate", 4, raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        train("collab", dataset, copy_vae_and_base(run, tmp_path), preset)
    assert read_weight_files(train("collab", dataset, tmp_path, preset)) == read_weight_files(
        run / "collab"
    )


def test_the_model_lists_its_categories_and_keeps_its_schedule(run, dataset):
    data = Dataset(dataset)
    listed = json.loads((run / "collab" / "kinds.json").read_text())["captions"]
    assert set(listed) == {data.categories[index] for index in data.training}
    base = CollabModel.from_pretrained(run / "collab").base
    # At t = 0.25, 0.5 and 1, the signal's fraction is 0.9, 0.5 and 0.
    signal = base.scheduler.alphas_cumprod[[249, 499, 999]]
    torch.testing.assert_close(signal, torch.tensor([0.9, 0.5, 0.0]), atol=1e-4, rtol=0)
    assert base.to_latents(torch.ones(1, 3, 1, 1)).max() == 0.125


def test_a_dataset_that_cannot_fit_in_memory_is_rejected(
    run, dataset, preset, tmp_path, monkeypatch
):
    monkeypatch.setattr("gimdiff_train.dataloading.tile_store.MAX_MEMORY_FRACTION", 1e-9)
    with pytest.raises(GimError, match="prepare fewer objects"):
        train("base", dataset, tmp_path, preset)
