import pytest
import torch
from diffusers import DPMSolverMultistepScheduler, FlowMatchEulerDiscreteScheduler

import tiny_models
from collab_control import add_noise, compute_clean_latents, denoising_loss


@pytest.mark.parametrize("prediction_type", ["epsilon", "v_prediction", "sample"])
def test_a_perfect_prediction_has_no_loss(prediction_type):
    scheduler = tiny_models.build_scheduler(prediction_type)
    clean, timesteps = torch.randn(2, 3, 4, 4), torch.tensor([200, 700])

    def predict_exactly(noisy, timesteps, text):
        signal = scheduler.add_noise(clean, 0 * clean, timesteps)
        noise = (noisy[0] - signal) / scheduler.add_noise(0 * clean, 1 + 0 * clean, timesteps)
        velocity = scheduler.get_velocity(clean, noise, timesteps)
        answer = {"epsilon": noise, "v_prediction": velocity, "sample": clean}[prediction_type]
        return answer, torch.zeros_like(noisy[1])

    noisy = add_noise(scheduler, clean, torch.randn_like(clean), timesteps)
    prediction = predict_exactly([noisy] * 2, timesteps, None)[0]
    torch.testing.assert_close(
        compute_clean_latents(scheduler, prediction, noisy, timesteps), clean
    )
    losses = denoising_loss(
        predict_exactly, scheduler, [clean, clean], None, torch.Generator(), timesteps
    )
    assert losses[0] < 1e-9
    assert losses[1] > 0.3


def test_channel_weights_and_the_huber_loss_have_their_analytic_values():
    clean = torch.tensor([3.0, 1.0]).view(1, 2, 1, 1)
    arguments = (
        lambda *_: [0 * clean],
        tiny_models.build_scheduler("sample"),
        [clean],
        None,
        torch.Generator(),
    )
    weights = [torch.tensor([2.0, 0.0]).view(2, 1, 1)]
    assert denoising_loss(*arguments).item() == 5
    assert denoising_loss(*arguments, weights=weights).item() == 9
    assert denoising_loss(*arguments, huber_delta=4, weights=weights).item() == 1


def test_given_noises_replace_the_generators():
    clean, noise = torch.zeros(1, 2, 1, 1), torch.tensor([3.0, 1.0]).view(1, 2, 1, 1)
    scheduler = tiny_models.build_scheduler("epsilon")
    assert denoising_loss(lambda *_: [clean], scheduler, [clean], None, noises=[noise]).item() == 5


def test_default_timesteps_are_uniform():
    calls = []

    def record_timesteps(noisy, timesteps, text):
        calls.append(timesteps)
        return noisy

    scheduler, generator = tiny_models.build_scheduler("sample"), torch.Generator().manual_seed(0)
    denoising_loss(record_timesteps, scheduler, [torch.zeros(20_000, 1, 1, 1)], None, generator)
    assert (calls[0] // 100).bincount().tolist() == pytest.approx([2000] * 10, rel=0.1)


FLOW_SCHEDULERS = [
    FlowMatchEulerDiscreteScheduler(shift=3.0),
    DPMSolverMultistepScheduler(
        use_flow_sigmas=True, prediction_type="flow_prediction", flow_shift=3.0
    ),
]


@pytest.mark.parametrize("scheduler", FLOW_SCHEDULERS)
def test_flow_matching_regresses_the_velocity_at_shifted_timesteps(scheduler):
    clean, calls = torch.full((4000, 1, 1, 1), 2.0), []

    def predict_velocity(noisy, timesteps, text):
        calls.append(timesteps)
        return [(noisy[0] - clean) / (timesteps.view(-1, 1, 1, 1) / 1000)]

    generator = torch.Generator().manual_seed(0)
    assert denoising_loss(predict_velocity, scheduler, [clean], None, generator) < 1e-7
    assert calls[0].median() == pytest.approx(750, abs=15)
    timesteps = torch.full((len(clean),), 200)
    noisy = add_noise(scheduler, clean, torch.ones_like(clean), timesteps)
    torch.testing.assert_close(noisy, 0.9 * clean)
    torch.testing.assert_close(compute_clean_latents(scheduler, 1 - clean, noisy, timesteps), clean)
