import diffusers
import pytest
import torch

from collab_control import CollabError, CollabModel, denoise, sample
from collab_control.schedules import FLOW_SOLVERS
from coupled import (
    FAMILIES,
    PROMPTS,
    build_model,
    create_generator,
    sample_with_diffusers,
    train_briefly,
)


def assert_near(actual, expected):
    torch.testing.assert_close(actual, expected, atol=2e-3, rtol=0)


@pytest.mark.parametrize("family", ["sd1", "sd2", "sdxl", "pixart"])
@pytest.mark.parametrize("prediction_type", ["epsilon", "v_prediction"])
@pytest.mark.parametrize("guidance", [1.0, 4.0])
def test_the_image_equals_diffusers_own_pipeline(family, prediction_type, guidance):
    """With v prediction, the schedule has zero terminal SNR. All take trailing steps."""
    pipeline = FAMILIES[family](prediction_type)
    images, latents = sample(
        CollabModel.wrap(pipeline, 5), PROMPTS, create_generator(), 4, guidance
    )
    assert_near(images, sample_with_diffusers(pipeline, guidance=guidance))
    assert latents.shape == (2, 5, 8, 8)


@pytest.mark.parametrize(
    ("family", "options", "scheduler"),
    [
        ("sana", {}, None),
        ("sana", {"qk_norm": "rms_norm_across_heads", "timestep_scale": 0.001}, None),
        ("sana", {"patch_size": 2, "interpolation_scale": 1}, "FlowMatchEulerDiscreteScheduler"),
        ("flux", {}, None),
        ("flux", {"guidance_embeds": False}, "FlowMatchEulerDiscreteScheduler"),
    ],
)
def test_flow_matching_families_equal_diffusers_own_pipeline(family, options, scheduler):
    """Both use their own default guidance."""
    pipeline = FAMILIES[family](**options)
    if scheduler:
        pipeline.scheduler = getattr(diffusers, scheduler)(shift=2.0)
    images, latents = sample(CollabModel.wrap(pipeline, 5), PROMPTS, create_generator(), 4)
    expected = sample_with_diffusers(pipeline, guidance={"sana": 4.5, "flux": 1}[family])
    torch.testing.assert_close(images, expected, atol=1e-4, rtol=0)
    assert latents.shape == (2, 5, 8, 8)


@pytest.mark.parametrize("family", ["sana", "flux"])
@pytest.mark.parametrize("name", FLOW_SOLVERS)
def test_a_named_solver_follows_a_flow_matching_bases_schedule(family, name):
    base, visited = build_model(family).base, []

    def predict_velocity(noisy, timesteps, text):
        visited.append(float(timesteps[0]))
        return [(noisy[0] - 0.25) / (timesteps[0] / 1000)]

    arguments = base, [(4, 8, 8)], None, create_generator(), 2, 1
    options = {"scheduler": name, "prompt_embeds": base.embed([""])}
    (latents,) = denoise(predict_velocity, *arguments, **options)
    torch.testing.assert_close(latents, torch.full_like(latents, 0.25), atol=0.01, rtol=0)
    if (family, name) != ("sana", FLOW_SOLVERS[0]):  # Euler's own spacing ends near zero.
        assert visited[1] == pytest.approx({"sana": 750, "flux": 613}[family], abs=2)


def test_embedded_guidance_is_flux_guidance_scale():
    images, _ = sample(build_model("flux", embedded_guidance=7.0), PROMPTS, create_generator(), 2)
    expected = sample_with_diffusers(FAMILIES["flux"](), steps=2, guidance=1, guidance_scale=7.0)
    torch.testing.assert_close(images, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("family", FAMILIES)
def test_negative_prompts_act_as_in_diffusers(family):
    images, _ = sample(
        build_model(family), PROMPTS, create_generator(), 4, 4, negative_prompts="ugly"
    )
    assert_near(images, sample_with_diffusers(FAMILIES[family](), negative_prompt=["ugly"] * 2))


def test_guidance_is_rescaled_as_in_diffusers():
    images, _ = sample(build_model(guidance_rescale=0.7), PROMPTS, create_generator(), 4, 9)
    assert_near(images, sample_with_diffusers(FAMILIES["sd2"](), guidance=9, guidance_rescale=0.7))
    assert not torch.allclose(
        images, sample_with_diffusers(FAMILIES["sd2"](), guidance=9), atol=2e-3
    )


@pytest.mark.parametrize("name", ["DPMSolverMultistep", "UniPCMultistep", "EulerDiscrete"])
def test_schedulers_are_interchangeable(name):
    pipeline, name = FAMILIES["sd2"](), f"{name}Scheduler"
    by_name = CollabModel.wrap(pipeline, 5, solver=name)
    pipeline.scheduler = getattr(diffusers, name).from_config(pipeline.scheduler.config)
    expected = sample_with_diffusers(pipeline)
    assert_near(sample(by_name, PROMPTS, create_generator(), 4, 4)[0], expected)
    assert_near(
        sample(build_model(), PROMPTS, create_generator(), 4, 4, scheduler=pipeline.scheduler)[0],
        expected,
    )


@pytest.mark.parametrize("scheduler", [None, "EulerAncestralDiscreteScheduler"])
def test_with_a_generator_each_a_batch_equals_single_samples(scheduler):
    model = train_briefly(build_model())
    together = sample(
        model, PROMPTS, [create_generator(1), create_generator(2)], 3, 2, scheduler=scheduler
    )
    alone = sample(model, PROMPTS[1:], create_generator(2), 3, 2, scheduler=scheduler)
    assert_near([x[1:] for x in together], alone)


def test_a_callback_sees_each_step_and_can_replace_the_latents():
    calls = []

    def pin_the_second(step, timestep, latents):
        calls.append((step, int(timestep)))
        return latents[0], torch.ones_like(latents[1])

    _, latents = sample(
        build_model(), PROMPTS, create_generator(), 4, callback_on_step_end=pin_the_second
    )
    assert calls == [(0, 999), (1, 749), (2, 499), (3, 249)]
    assert (latents == 1).all()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"steps": 0}, "1 to 1000 steps"),
        ({"scheduler": "Quick"}, "expected one of"),
        ({"scheduler": "PNDMScheduler"}, "zero-terminal-SNR"),
        ({"negative_prompts": ["a"]}, "2 negative prompts"),
        ({"negative_prompts": "a", "guidance": 1}, "above 1"),
        ({"guidance": (1, 2, 3)}, "2 guidance scales"),
        ({"generator": [create_generator()]}, "2 generators"),
        ({"height": 15}, "height to be a multiple of 2"),
        ({"output_type": "jpeg"}, "expected an output_type"),
        ({"prompt_embeds": torch.zeros(2, 24, 32)}, "got both"),
        ({"negative_prompt_embeds": torch.zeros(2, 24, 7)}, r"shape \(B, T, 32\)"),
        ({"negative_prompt_embeds": torch.zeros(2, 9, 32)}, "of one length"),
        ({"timesteps": [999, 500]}, "DDIMScheduler takes no custom timesteps"),
        ({"timesteps": [500, 999]}, "descend"),
        ({"scheduler": diffusers.FlowMatchEulerDiscreteScheduler()}, "variance-preserving"),
    ],
)
def test_requests_that_cannot_be_met_are_rejected(options, reason):
    with pytest.raises(CollabError, match=reason):
        sample(build_model(), PROMPTS, **options)


def test_each_modality_has_its_own_guidance():
    """With fresh links the two modalities are independent, so each follows its own scale alone."""
    options = {"family": "pixart", "text_attention": True}
    model = build_model(**options)
    guided, unguided = (sample(model, PROMPTS, create_generator(), 4, scale) for scale in (4, 1))
    assert not torch.allclose(guided[1], unguided[1], atol=0.01)
    assert_near(sample(model, PROMPTS, create_generator(), 4, (4, 1)), (guided[0], unguided[1]))
    assert_near(sample(model, PROMPTS, create_generator(), 4, [1, 4]), (unguided[0], guided[1]))
    stored = build_model(**options, guidance=4.0, other_guidance=1.0)
    assert_near(sample(stored, PROMPTS, create_generator(), 4), (guided[0], unguided[1]))
    assert_near(sample(stored, PROMPTS, create_generator(), 4, (4, 4)), guided)


def test_steps_below_guidance_stop_take_one_unguided_pass():
    model, batch_sizes = build_model(guidance_stop=0.6), []
    model.register_forward_pre_hook(lambda _, arguments: batch_sizes.append(len(arguments[1])))
    sample(model, PROMPTS, create_generator(), 4)
    assert batch_sizes == [4, 4, 2, 2]
    never_guided = sample(model, PROMPTS, create_generator(), 4, guidance_stop=1.0)
    assert_near(never_guided, sample(model, PROMPTS, create_generator(), 4, 1))


def test_a_negative_prompt_gives_an_unguided_model_the_default_guidance():
    model, options = build_model("pixart", guidance=1.0), {"negative_prompts": "ugly", "steps": 2}
    expected = sample(model, PROMPTS, create_generator(), guidance=1.5, **options)
    assert_near(sample(model, PROMPTS, create_generator(), **options), expected)


def test_a_style_still_applies_below_guidance_stop():
    model = build_model("sd1")
    blocks = model.base.adapter.list_attention_blocks(model.base.denoiser)
    style = [torch.randn(2, 4, 2 * block.dim, generator=create_generator()) for block in blocks]
    expected = sample(model, PROMPTS, create_generator(), 2, 1, style=style)
    assert_near(
        sample(model, PROMPTS, create_generator(), 2, 4, style=style, guidance_stop=1.0), expected
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_height_and_width_act_as_in_diffusers(family):
    pipeline, size = FAMILIES[family](), {"height": 32, "width": 64}
    model = CollabModel.wrap(pipeline, 5)
    images, latents = sample(model, PROMPTS[:1], create_generator(), 1, 1, **size)
    assert_near(images, sample_with_diffusers(pipeline, PROMPTS[:1], 1, 1, **size))
    assert latents.shape == (1, 5, 16, 32)


@pytest.mark.parametrize("family", FAMILIES)
def test_embeddings_replace_prompts(family):
    model, options = build_model(family), {"steps": 1, "guidance": 3}
    positive, negative = model.base.embed(PROMPTS), model.base.embed([], ["ugly"] * 2)
    expected = sample(model, PROMPTS, create_generator(), negative_prompts="ugly", **options)
    for request in (
        {"prompt_embeds": positive, "negative_prompts": "ugly"},
        {"prompts": PROMPTS, "negative_prompt_embeds": negative},
    ):
        assert_near(sample(model, generator=create_generator(), **request, **options), expected)


@pytest.mark.parametrize("family", ["sd2", "pixart"])
def test_prompt_embeds_may_be_a_plain_tensor(family):
    model = build_model(family, steps=1)
    states = model.base.embed(PROMPTS[:1]).states
    actual = sample(model, None, create_generator(), prompt_embeds=states)
    assert_near(actual, sample(model, PROMPTS[:1], create_generator()))


def test_output_types_are_diffusers_own():
    model = build_model("pixart", steps=1)
    default, latent, tensor, array, images = (
        sample(model, PROMPTS, create_generator(), output_type=output_type)[0]
        for output_type in (None, "latent", "pt", "np", "pil")
    )
    assert torch.equal(model.base.to_images(latent), default)
    assert_near(tensor, default / 2 + 0.5)
    assert_near(torch.from_numpy(array), tensor.permute(0, 2, 3, 1))
    assert [(image.mode, image.size) for image in images] == [("RGB", (16, 16))] * 2


def test_custom_timesteps_act_as_in_diffusers():
    pipeline, timesteps = FAMILIES["sd2"](), [999, 600, 80]
    pipeline.scheduler = diffusers.EulerDiscreteScheduler.from_config(pipeline.scheduler.config)
    model = CollabModel.wrap(pipeline, 5)
    images, _ = sample(model, PROMPTS, create_generator(), guidance=4, timesteps=timesteps)
    assert_near(images, sample_with_diffusers(pipeline, timesteps=timesteps))


@pytest.mark.parametrize("timesteps", [None, [1000, 900, 300]])
def test_flow_matching_integrates_an_exact_velocity_to_its_clean_sample(timesteps):
    base, visited = build_model("pixart").base, []
    base.scheduler = diffusers.FlowMatchEulerDiscreteScheduler(shift=3.0)

    def predict_velocity(noisy, timesteps, text):
        visited.append(float(timesteps[0]))
        return [(noisy[0] - 0.25) / (timesteps[0] / 1000)]

    arguments = base, [(4, 8, 8)], PROMPTS, create_generator(), 3, 1
    (latents,) = denoise(predict_velocity, *arguments, timesteps=timesteps)
    assert_near(latents, torch.full_like(latents, 0.25))
    assert visited == pytest.approx(timesteps or [1000, 751.1, 8.9], abs=0.1)
