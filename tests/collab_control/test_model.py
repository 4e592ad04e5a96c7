import pytest
import torch
from diffusers import PixArtTransformer2DModel

import tiny_models
from collab_control import Base, CollabError, CollabModel, LinkLayer, sample, speed_up
from coupled import (
    FAMILIES,
    PROMPTS,
    build_inputs,
    build_model,
    compute_loss,
    create_generator,
    train_briefly,
)
from single_process_ddp import wrap_in_ddp

every_family = pytest.mark.parametrize("family", FAMILIES)


def is_text_weight(name):
    return "attn2" in name or "add_k_proj" in name


def compute_gradients(model, wrapped=None):
    model.zero_grad()
    compute_loss(model, wrapped).backward()
    return {name: p.grad for name, p in model.named_parameters() if p.requires_grad}


@every_family
def test_with_fresh_links_each_modality_equals_diffusers_own_forward(family):
    model = build_model(family)
    noisy, timesteps, text = build_inputs(model)
    image, other = model(noisy, timesteps, text)
    torch.testing.assert_close(image, model.base(noisy, timesteps, text)[0])
    alone = model.base.adapter.call_network(model.branch, noisy[1], timesteps, text, {})
    torch.testing.assert_close(other, alone)


def test_a_pixart_with_size_conditions_is_given_them():
    pipeline = tiny_models.build_pixart()
    pipeline.transformer = PixArtTransformer2DModel.from_config(
        pipeline.transformer.config, use_additional_conditions=True
    )
    model = CollabModel.wrap(pipeline, 5)
    noisy, timesteps, text = build_inputs(model)
    sizes = {"resolution": torch.full((2, 2), 16.0), "aspect_ratio": torch.ones(2, 1)}
    expected = pipeline.transformer(
        noisy[0], text.states, timesteps, sizes, encoder_attention_mask=text.mask
    ).sample
    torch.testing.assert_close(model(noisy, timesteps, text)[0], expected[:, :4])


@every_family
@pytest.mark.parametrize("text_attention", [False, True])
def test_the_branch_reads_the_prompt_only_if_asked_to(family, text_attention):
    model = build_model(family, text_attention=text_attention)
    assert any(map(is_text_weight, model.get_own_weights())) == text_attention
    noisy, timesteps, text = build_inputs(model)
    outputs = [model(noisy, timesteps, each)[1] for each in (text, model.base.embed(["x", "y"]))]
    assert torch.equal(*outputs) != text_attention


@every_family
def test_training_leaves_the_base_alone_and_opens_both_directions(family):
    model = build_model(family)
    before = {name: value.clone() for name, value in model.base.state_dict().items()}
    train_briefly(model)
    torch.testing.assert_close(model.base.state_dict(), before, atol=0, rtol=0)

    (image, other), timesteps, text = build_inputs(model)
    outputs = model([image, other], timesteps, text)
    assert not torch.allclose(model([image, -other], timesteps, text)[0], outputs[0], atol=1e-4)
    assert not torch.allclose(model([-image, other], timesteps, text)[1], outputs[1], atol=1e-4)
    reprompted = model([image, other], timesteps, model.base.embed(["x", "y"]))
    assert not torch.allclose(reprompted[1], outputs[1], atol=1e-5)


def test_the_callers_pipeline_is_as_it_was_and_its_memory_is_shared():
    pipeline = tiny_models.build_stable_diffusion()
    model = train_briefly(CollabModel.wrap(pipeline, 5))
    assert model.base.denoiser.conv_in.weight.data_ptr() == pipeline.unet.conv_in.weight.data_ptr()
    sample(model, PROMPTS, create_generator(), 2)
    model.to(torch.bfloat16).to("meta")
    untouched = tiny_models.build_stable_diffusion()
    torch.testing.assert_close(pipeline.unet.state_dict(), untouched.unet.state_dict())
    assert pipeline.unet.training
    assert all(p.requires_grad and p.grad is None for p in pipeline.unet.parameters())
    assert pipeline.scheduler.num_inference_steps is None


@every_family
@pytest.mark.parametrize("joined", [False, True])
def test_gradient_checkpointing_keeps_less_and_gives_the_same_gradients(family, joined):
    model, saved_counts = train_briefly(build_model(family, joined=joined)), []

    def measure_saved_tensors():
        saved_counts.append(0)

        def count_elements(tensor):
            saved_counts[-1] += tensor.numel() * (tensor.grad_fn is not None)
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(count_elements, lambda tensor: tensor):
            return compute_gradients(model)

    plain = measure_saved_tensors()
    model.enable_gradient_checkpointing()
    torch.testing.assert_close(measure_saved_tensors(), plain)
    assert saved_counts[1] < saved_counts[0] / 2


@every_family
def test_every_weight_gets_its_gradient_under_ddp(family):
    model = train_briefly(build_model(family))
    expected = compute_gradients(model)
    model.enable_gradient_checkpointing()
    with wrap_in_ddp(model) as wrapped:
        # DDP notices an unused weight only on the second pass.
        for _ in range(2):
            torch.testing.assert_close(compute_gradients(model, wrapped), expected)


@pytest.mark.parametrize(("family", "checkpointed"), [("sdxl", False), ("pixart", True)])
def test_the_pair_compiles_as_one_graph(family, checkpointed):
    model = train_briefly(build_model(family))
    expected = compute_gradients(model)
    model.gradient_checkpointing = checkpointed
    compiled = torch.compile(model, backend="eager", fullgraph=True)
    torch.testing.assert_close(compute_gradients(model, compiled), expected)


@every_family
def test_a_half_precision_base_takes_a_full_precision_branch(family):
    model = CollabModel.wrap(FAMILIES[family]().to(dtype=torch.bfloat16), 5)
    assert model.base.compute_fingerprint() == build_model(family).base.compute_fingerprint()
    assert all(p.isfinite().all() for p in train_briefly(model).get_own_weights().values())
    assert model.links[0].weight.dtype == torch.float32


@every_family
def test_speeding_up_changes_samples_only_by_rounding(family):
    model = build_model(family)
    exact = sample(model, PROMPTS, create_generator(), 2, 1.5)
    accelerated = sample(speed_up(model, "cpu"), PROMPTS, create_generator(), 2, 1.5)
    for before, after in zip(exact, accelerated, strict=True):
        assert (after - before).norm() < 0.1 * before.norm()


@every_family
def test_a_saved_pair_can_be_moved_with_its_base(family, tmp_path):
    FAMILIES[family]().save_pretrained(tmp_path / "original")
    loaded = Base.from_pretrained(tmp_path / "original")
    fresh = build_model(family)
    torch.testing.assert_close(loaded(*build_inputs(fresh)), fresh.base(*build_inputs(fresh)))

    loaded.save_pretrained(tmp_path / "run/base")
    model = train_briefly(CollabModel.wrap(tmp_path / "run/base", 5, steps=3))
    model.save_pretrained(tmp_path / "run/collab")
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    restored = CollabModel.from_pretrained(moved / "collab")
    assert restored.config == model.config
    torch.testing.assert_close(
        restored(*build_inputs(restored)), model(*build_inputs(model)), atol=0.02, rtol=0
    )
    torch.testing.assert_close(build_inputs(restored)[2].states, build_inputs(fresh)[2].states)


@pytest.mark.parametrize("family", ["pixart", "sana", "flux"])
def test_a_narrower_branch_gets_the_patches_that_give_the_bases_grid(family):
    model = build_model(family, size=16, image_size=8, branch={"num_attention_heads": 1})
    assert sample(model, PROMPTS, create_generator(), 1)[1].shape == (2, 5, 16, 16)


@pytest.mark.parametrize("family", ["sana", "flux"])
def test_to_latents_applies_the_autoencoders_shift_and_scale(family):
    base, images = build_model(family).base, torch.rand(1, 3, 16, 16)
    encoded = base.vae.encode(images)[0]
    expected = 0.41 * encoded if family == "sana" else 0.18215 * (encoded.mean - 0.12)
    torch.testing.assert_close(base.to_latents(images), expected)


@pytest.mark.parametrize(
    ("branch", "reason"),
    [
        ({"num_layers": 3}, "attention layers"),
        ({"depth": 3}, "no setting"),
        ({"patch_size": 4}, "grid"),
    ],
)
def test_a_branch_that_does_not_fit_is_rejected(branch, reason):
    with pytest.raises(CollabError, match=reason):
        compute_loss(build_model("pixart", branch=branch))


@pytest.mark.parametrize(
    ("option", "reason"),
    [({"in_channels": 9}, "also takes an image"), ({"num_class_embeds": 3}, "num_class_embeds")],
)
def test_a_base_that_is_not_plain_text_to_image_is_rejected(option, reason):
    pipeline = tiny_models.build_stable_diffusion()
    pipeline.unet = tiny_models.build_unet(**option)
    with pytest.raises(CollabError, match=reason):
        CollabModel.wrap(pipeline, 5)


@every_family
def test_the_joined_ablation_is_a_trainable_copy_of_the_base(family, tmp_path):
    model = build_model(family, joined=True)
    name = next(name for name in model.branch.state_dict() if is_text_weight(name))
    assert torch.equal(model.branch.state_dict()[name], model.base.denoiser.state_dict()[name])
    train_briefly(model).save_pretrained(tmp_path)
    assert not torch.equal(model.branch.state_dict()[name], model.base.denoiser.state_dict()[name])
    restored = CollabModel.from_pretrained(tmp_path, FAMILIES[family]())
    assert not restored.links
    assert sample(restored, PROMPTS, create_generator(), 2)[1].shape == (2, 5, 8, 8)


@pytest.mark.parametrize("family", ["sd2", "pixart"])
def test_the_joined_ablation_equals_diffusers_own_forward(family):
    model = build_model(family, joined=True)
    noisy, timesteps, text = build_inputs(model)
    expected = model.branch(
        torch.cat(noisy, dim=1),
        timestep=timesteps,
        encoder_hidden_states=text.states,
        encoder_attention_mask=text.mask,
    ).sample
    torch.testing.assert_close(torch.cat(model(noisy, timesteps, text), dim=1), expected)


def test_a_wrong_channel_count_is_named():
    model = build_model()
    (image, other), timesteps, text = build_inputs(model)
    expected = r"expected latents of shape \(B, 4, H, W\) and \(B, 5, H, W\), got"
    for noisy in ([image, image], [other, other], [image], [image, other[0]], [image, other[:1]]):
        with pytest.raises(CollabError, match=expected):
            model(noisy, timesteps, text)
    with pytest.raises(CollabError, match=r"\(B, 4, H, W\), got \(2, 5, 8, 8\)"):
        model.base([other], timesteps, text)
    with pytest.raises(CollabError, match=r"images of shape \(B, 3, H, W\)"):
        model.base.to_latents(image)
    with pytest.raises(CollabError, match=r"latents of shape \(B, 4, H, W\)"):
        model.base.to_images(other)
    with pytest.raises(CollabError, match="channels of at least 1"):
        CollabModel.wrap(model.base, 0)


def test_patches_of_one_latent_equal_a_convolution():
    projection = build_model(
        "pixart", size=4, image_size=8, branch={"patch_size": 1}
    ).branch.pos_embed.proj
    latents = torch.randn(2, 5, 4, 4)
    torch.testing.assert_close(projection(latents), torch.nn.Conv2d.forward(projection, latents))


def test_a_link_adds_its_linear_map_to_both_streams():
    link = LinkLayer(1, 1)
    link.weight.data = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    image, other = link.exchange_streams(torch.full((1, 1, 1), 10.0), torch.full((1, 1, 1), 100.0))
    assert (image.item(), other.item()) == (220, 530)


def test_low_rank_links_start_at_zero_train_and_are_stored(tmp_path):
    model = build_model("sana", link_rank=3)
    inputs = build_inputs(model)
    torch.testing.assert_close(model(*inputs)[0], model.base(*inputs)[0])
    train_briefly(model, 2).save_pretrained(tmp_path)
    restored = CollabModel.from_pretrained(tmp_path)
    torch.testing.assert_close(restored(*inputs), model(*inputs))
    link = restored.links[0]
    assert torch.linalg.matrix_rank(link(torch.eye(48)) - link.bias) == 3


def test_a_pixart_branch_normalises_its_text_queries():
    to_query = build_model("pixart", text_attention=True).branch.transformer_blocks[0].attn2.to_q
    stream = torch.randn(1, 3, 24, generator=create_generator())
    torch.testing.assert_close(to_query(100 * stream), to_query(stream), atol=1e-4, rtol=0)


def test_the_base_stays_in_evaluation_mode_during_training():
    model = build_model("pixart").train()
    assert model.branch.training
    assert not any(module.training for module in model.base.modules())
