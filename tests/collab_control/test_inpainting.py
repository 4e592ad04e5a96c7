import diffusers
import pytest
import torch

import tiny_models
from collab_control import CollabError, CollabModel, denoise, sample
from coupled import FAMILIES, PROMPTS, build_model, create_generator

KNOWN = [torch.randn(2, count, 8, 8, generator=create_generator(count)) for count in (4, 5)]
FLOW_SETTINGS = {"use_flow_sigmas": True, "prediction_type": "flow_prediction", "flow_shift": 3.0}
SCHEDULERS = {
    "ddim epsilon": lambda: tiny_models.build_scheduler("epsilon"),
    "ddim v": lambda: tiny_models.build_scheduler("v_prediction"),
    "ddim sample": lambda: tiny_models.build_scheduler("sample"),
    "euler v": lambda: diffusers.EulerDiscreteScheduler(prediction_type="v_prediction"),
    "heun": diffusers.HeunDiscreteScheduler,
    "dpm karras": lambda: diffusers.DPMSolverMultistepScheduler(use_karras_sigmas=True),
    "dpm flow": lambda: diffusers.DPMSolverMultistepScheduler(**FLOW_SETTINGS),
    "euler flow": lambda: diffusers.FlowMatchEulerDiscreteScheduler(shift=3.0),
}


@pytest.fixture(scope="module")
def model():
    return build_model("pixart", steps=4)


@pytest.mark.parametrize("strength", [1.0, 0.5])
@pytest.mark.parametrize("name", SCHEDULERS)
def test_the_trajectory_itself_converges_on_the_known_latents(model, name, strength, monkeypatch):
    """The denoiser predicts nonsense, and the replacement of the result is disabled."""
    monkeypatch.setattr(model.base, "scheduler", SCHEDULERS[name]())
    monkeypatch.setattr("collab_control.inpainting.KnownLatents.replace_result", lambda _, x: x)
    options = {"known_latents": KNOWN[:1], "known_masks": [True], "strength": strength}
    arguments = model.base, [(4, 8, 8)], PROMPTS, create_generator(), 8, 1
    (latents,) = denoise(lambda noisy, *_: [noisy[0] + 9], *arguments, **options)
    torch.testing.assert_close(latents, KNOWN[0], atol=2e-3, rtol=0)


def test_masks_broadcast_over_channels_and_positions_and_keep_exactly(model):
    masks = torch.arange(8) < 3, torch.tensor([1, 0, 0, 1, 0]).view(5, 1, 1)
    known = KNOWN[0], KNOWN[1][:1]
    options = {"known_latents": known, "known_masks": masks, "output_type": "latent"}
    results = sample(model, PROMPTS, create_generator(), **options)
    for actual, expected, mask in zip(results, known, masks, strict=True):
        assert torch.equal(actual == expected, mask.bool().expand_as(actual))


def test_a_strength_acts_as_in_diffusers_image_to_image():
    pipeline = FAMILIES["sd2"]()
    pipeline.scheduler = diffusers.EulerDiscreteScheduler.from_config(pipeline.scheduler.config)
    options = {"strength": 0.7, "output_type": "latent"}
    actual, _ = sample(
        CollabModel.wrap(pipeline, 5), PROMPTS, create_generator(), 5, 2,
        known_latents=KNOWN, **options,
    )  # fmt: skip
    variation = diffusers.StableDiffusionImg2ImgPipeline(
        **pipeline.components, requires_safety_checker=False
    )
    options |= {"num_inference_steps": 5, "guidance_scale": 2, "generator": create_generator()}
    expected = variation(PROMPTS, KNOWN[0], **options).images
    torch.testing.assert_close(actual, expected, atol=2e-3, rtol=0)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"known_latents": KNOWN}, "no effect"),
        ({"known_latents": KNOWN[0], "strength": 0.5}, "a list of 2"),
        ({"known_latents": KNOWN, "strength": 0}, "strength above 0"),
        ({"known_latents": [KNOWN[0], None], "strength": 0.5}, r"needs known_latents\[1\]"),
        ({"known_masks": [True, None]}, r"needs known_latents\[0\]"),
        ({"known_latents": KNOWN[::-1], "strength": 0.5}, r"of shape \(2, 4, 8, 8\)"),
        ({"known_latents": KNOWN, "known_masks": [torch.ones(3), None]}, "broadcast"),
        ({"known_latents": KNOWN, "known_masks": [torch.tensor(0.5), None]}, "only 0 and 1"),
    ],
)
def test_inconsistent_known_latents_are_rejected(model, options, reason):
    with pytest.raises(CollabError, match=reason):
        sample(model, PROMPTS, **options)
