"""What a stage passes to its networks, and how a step updates their weights."""

import numpy as np
import pytest
import torch

from gim_core import GimError
from gim_vae import GeometryVAE, get_half_extents, to_tensor
from gimdiff_train import Dataset, load_preset
from gimdiff_train.dataloading.image_transforms import build_albedo_tensor
from gimdiff_train.dataloading.prompt_embedding import build_variant, sample_prompt
from gimdiff_train.dataloading.sampling import create_sample
from gimdiff_train.presets.schema import Schedule
from gimdiff_train.training import runner
from gimdiff_train.training.planning import estimate_cost, plan_jobs
from gimdiff_train.training.time_budget import compute_learning_rate
from gimdiff_train.training.train_state import TrainState
from toy_run import copy_vae_and_base, replace_settings


def build_collab_stage(dataset, preset, run):
    job = plan_jobs(["collab"], Dataset(dataset), preset, run, None)[0]
    return runner._build_stage(job, torch.device("cpu"))


def create_samples(count):
    return [create_sample(0, 0, index) for index in range(count)]


def load_batch(stage, count):
    (batch,) = stage.source.iterate_batches([create_samples(count)], stage.device, 0)
    return batch


def list_prompt_variants(stage, count):
    captions, settings = stage.dataset.captions[0], stage.job.preset.captions
    prompts = [sample_prompt(captions, settings, x.rng)[0] for x in create_samples(count)]
    return [build_variant(prompt, settings) for prompt in prompts]


@pytest.mark.parametrize("beta", [(1.0, 1.0), (3.0, 1.0)])
def test_timesteps_follow_the_presets_beta_distribution(beta, run, dataset, preset):
    stage = build_collab_stage(dataset, replace_settings(preset, "collab", timestep_beta=beta), run)
    timesteps = load_batch(stage, 250).timesteps
    quantiles = np.array([0.1, 0.5, 0.9])
    # Beta(a, 1) has the distribution function x ** a.
    np.testing.assert_allclose(
        np.quantile(timesteps, quantiles), 1000 * quantiles ** (1 / beta[0]), atol=70
    )


def test_geometry_and_albedo_are_rotated_together(run, dataset, preset, monkeypatch):
    stage = build_collab_stage(dataset, replace_settings(preset, "captions", recolour_share=0), run)
    image = stage.dataset[0]
    geometry = to_tensor(image)
    expected = stage.vae.encode_batch(torch.stack([geometry.rot90(k, (1, 2)) for k in range(4)]))
    # A gradient makes the albedo's rotation identifiable.
    image.albedo_srgb[..., 0] = 8 * np.arange(32)
    albedo = build_albedo_tensor(image, 16)
    monkeypatch.setattr(Dataset, "__getitem__", lambda *_: image)
    rotations = set()
    for actual_albedo, actual_geometry in zip(*load_batch(stage, 24).clean, strict=True):
        (k,) = (k for k in range(4) if (actual_albedo - albedo.rot90(k, (1, 2))).abs().max() < 1e-3)
        torch.testing.assert_close(actual_geometry, expected[k], atol=1e-4, rtol=1e-3)
        rotations.add(k)
    assert rotations == {0, 1, 2, 3}


@pytest.fixture(scope="module")
def reshaping_stage(run, dataset, preset, tmp_path_factory):
    directory = copy_vae_and_base(run, tmp_path_factory.mktemp("boxed"))
    GeometryVAE(12, 8, 1, boxed=True).save_pretrained(directory / "vae")
    preset = replace_settings(preset, "captions", wordings=32, reshape_share=1, dropout=0)
    return build_collab_stage(dataset, preset, directory)


def test_a_prompts_proportion_reshapes_its_geometry(reshaping_stage):
    stage = reshaping_stage
    latents = stage.vae.encode_batch(to_tensor(stage.dataset[0])[None])[0]
    factors = {"tall": 1.5, "wide": 1 / 1.5, "low": 0.62, "short": 0.7, "narrow": 1 / 0.68}
    seen = set()
    pairs = zip(list_prompt_variants(stage, 100), load_batch(stage, 100).clean[1], strict=True)
    for variant, actual in pairs:
        words = factors.keys() & variant.text.split()
        expected = compute_aspect_ratio(latents) * np.prod([factors[word] for word in words])
        assert compute_aspect_ratio(actual) == pytest.approx(expected, rel=5e-3)
        seen |= words
    assert seen == set(factors)


def compute_aspect_ratio(latents):
    x, y, z = get_half_extents(latents).tolist()
    return y / max(x, z)


def test_a_prompts_colour_recolours_its_albedo(run, dataset, preset):
    preset = replace_settings(preset, "captions", wordings=64, recolour_share=1, dropout=0)
    stage = build_collab_stage(dataset, preset, run)
    pairs = zip(list_prompt_variants(stage, 64), load_batch(stage, 64).clean[0], strict=True)
    means = {variant.colour: albedo.mean(dim=(1, 2)) for variant, albedo in pairs}
    red, _, blue = means["red"] - means["blue"]
    assert red > 0.1
    assert blue < -0.1


def test_the_decoder_is_tuned_mostly_on_restored_latents(run, dataset, preset):
    preset = replace_settings(preset, "decoder", latent_noise=0)
    preset = replace_settings(preset, "augment", rotations=False)
    job = plan_jobs(["collab"], Dataset(dataset), preset, run, None)[-1]
    stage = runner._build_stage(job, torch.device("cpu"))
    true_latents = stage.vae.encode_batch(stage.stack_geometry([0]))[0]
    is_true = [torch.allclose(x, true_latents, 1e-3, 1e-4) for x in load_batch(stage, 200).latents]
    assert np.mean(is_true) == pytest.approx(0.2, abs=0.08)


def test_the_learning_rate_warms_up_linearly():
    schedule = Schedule(steps=1000, learning_rate=2)
    assert [compute_learning_rate(step, schedule) for step in (0, 9, 19, 20)] == [0.1, 1, 2, 2]


@pytest.mark.parametrize(("step_index", "decay"), [(0, 0.1), (8, 0.5), (1000, 0.9)])
def test_the_moving_average_keeps_decay_of_itself(step_index, decay):
    layer = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(layer.weight)
    state = TrainState(layer, Schedule(ema=0.9))
    torch.nn.init.ones_(layer.weight)
    state.apply_step(step_index, 0.0)
    with state.use_averaged_weights():
        assert layer.weight.item() == pytest.approx(1 - decay)
    assert layer.weight.item() == 1


def test_gradients_are_clipped_to_unit_norm():
    layer = torch.nn.Linear(2, 1, bias=False)
    layer.weight.grad = torch.tensor([[3.0, 4.0]])
    assert TrainState(layer, Schedule()).clip_gradients() == 5
    torch.testing.assert_close(layer.weight.grad, torch.tensor([[0.6, 0.8]]))


def test_collab_is_planned_as_three_chained_jobs(run, coarse_dataset, coarse_preset):
    preset = coarse_preset
    jobs = plan_jobs(["collab"], Dataset(coarse_dataset), preset, run, run)
    assert [job.dataset[0].resolution for job in jobs] == [16, 32, 32]
    assert [(job.name, job.start_directory.name, job.albedo_size) for job in jobs] == [
        ("coarse", "collab", 8),
        ("collab", "coarse", 16),
        ("decoder", "collab", 16),
    ]
    assert [estimate_cost(job) for job in jobs] == [12 * 16**2, 12 * 32**2, 12 * 32**2]
    assert jobs[0].schedule.ema == preset.collab.ema


def test_a_coarse_phase_needs_coarse_images_unless_it_is_finished(
    run, dataset, coarse_preset, tmp_path
):
    with pytest.raises(GimError, match="has no 16×16 images"):
        plan_jobs(["collab"], Dataset(dataset), coarse_preset, tmp_path, run)
    (tmp_path / "coarse").mkdir()
    jobs = plan_jobs(["collab"], Dataset(dataset), coarse_preset, tmp_path, run)
    assert jobs[0].dataset.digest == Dataset(dataset).digest


def test_a_base_on_the_hub_is_no_dependency(run, dataset, preset):
    preset = preset.model_copy(update={"base": load_preset("paper").base})
    jobs = plan_jobs(["collab"], Dataset(dataset), preset, run, None)
    assert [job.dependencies for job in jobs] == [("vae",), ("vae",)]


@pytest.mark.parametrize(("has_bfloat16", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_the_model_stores_its_guidance_and_the_precision_that_the_device_trained_in(
    has_bfloat16, precision, dataset, preset, run, monkeypatch
):
    monkeypatch.setattr("gimdiff_train.training.stages.stage.has_bfloat16", lambda _: has_bfloat16)
    preset = replace_settings(
        preset, "collab", mixed_precision=True, guidance=3.0, other_guidance=1.5
    )
    config = build_collab_stage(dataset, preset, run).model.config
    assert (config.precision, config.guidance, config.other_guidance) == (precision, 3.0, 1.5)
