"""Pipelines and branches that were changed after they were loaded."""

import diffusers
import pytest
import torch
from diffusers.hooks import LayerSkipConfig, apply_layer_skip

import tiny_models
from collab_control import Base, CollabError, CollabModel, sample
from coupled import (
    FAMILIES,
    PROMPTS,
    build_inputs,
    build_model,
    compute_loss,
    create_generator,
    sample_with_diffusers,
    train_briefly,
)


def add_lora(network, targets=("to_q", "to_v")):
    peft = pytest.importorskip("peft")
    network.add_adapter(peft.LoraConfig(r=2, target_modules=list(targets), init_lora_weights=False))


def fine_tune(network):
    for parameter in network.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)


def add_fused_lora(network):
    add_lora(network)
    network.fuse_lora()
    network.unload_lora()


CHANGES = {
    "fine-tune": lambda pipeline: fine_tune(pipeline.unet),
    "lora": lambda pipeline: add_lora(pipeline.unet),
    "fused lora": lambda pipeline: add_fused_lora(pipeline.unet),
    "text lora": lambda pipeline: add_lora(pipeline.text_encoder, ["q_proj"]),
    "fused projections": lambda pipeline: pipeline.fuse_qkv_projections(vae=False),
    "freeu": lambda pipeline: pipeline.enable_freeu(0.9, 0.2, 1.4, 1.6),
}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """A base, and an untrained model beside it."""
    directory = tmp_path_factory.mktemp("run")
    tiny_models.build_stable_diffusion().save_pretrained(directory / "base")
    CollabModel.wrap(directory / "base", 5).save_pretrained(directory / "collab")
    return directory


def assert_same_predictions(actual, expected):
    results = [each(*build_inputs(each)) for each in (actual, expected)]
    torch.testing.assert_close(*results, atol=1e-4, rtol=0)


def assert_same_images(model, pipeline, prompts=PROMPTS):
    actual = sample(model, prompts, create_generator(), 1, 1)[0]
    expected = sample_with_diffusers(pipeline, prompts, 1, 1)
    torch.testing.assert_close(actual, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_base_is_used_as_it_is_and_then_saves_and_loads(directory, change):
    pipeline = tiny_models.build_stable_diffusion()
    pipeline.register_to_config(_name_or_path=str(directory / "base"))
    CHANGES[change](pipeline)
    model = CollabModel.from_pretrained(directory / "collab", pipeline)
    model.save_pretrained(directory / change)
    assert_same_images(model, pipeline)
    assert_same_predictions(CollabModel.from_pretrained(directory / change), model)
    is_copied = (directory / change / "base").exists()
    assert is_copied == (change not in ("fused projections", "freeu"))


def test_a_named_base_whose_weights_changed_is_rejected(tmp_path):
    model = build_model("pixart")
    model.save_pretrained(tmp_path)
    fine_tune(model.base.denoiser)
    model.base.save_pretrained(tmp_path / "base")
    with pytest.raises(CollabError, match=r"other base weights .* pass it as `base`"):
        CollabModel.from_pretrained(tmp_path)


def test_a_given_base_of_another_architecture_is_rejected(directory):
    pipeline = tiny_models.build_stable_diffusion()
    pipeline.unet = tiny_models.build_unet(attention_head_dim=(2, 2), sample_size=16)
    assert CollabModel.from_pretrained(directory / "collab", pipeline).config.size == 8
    pipeline.unet = tiny_models.build_unet(attention_head_dim=4)
    for base, reason in (pipeline, "attention_head_dim=2, got 4"), (FAMILIES["sana"](), "'UNet'"):
        with pytest.raises(CollabError, match=reason):
            CollabModel.from_pretrained(directory / "collab", base)


def test_a_given_base_keeps_a_scheduler_that_has_the_trained_schedule(directory):
    pipeline = tiny_models.build_stable_diffusion()
    pipeline.scheduler = diffusers.EulerDiscreteScheduler.from_config(pipeline.scheduler.config)
    model = CollabModel.from_pretrained(directory / "collab", pipeline)
    assert isinstance(model.base.scheduler, diffusers.EulerDiscreteScheduler)


@pytest.mark.parametrize(
    ("family", "change"),
    [("sana", "lora"), ("sana", "disabled lora"), ("pixart", "fused"), ("flux", "fused")],
)
def test_a_changed_branch_saves_and_loads(family, change, tmp_path):
    model = build_model(family, text_attention=family == "flux")
    model.branch.fuse_qkv_projections() if change == "fused" else add_lora(model.branch)
    train_briefly(model, 1)
    if change == "disabled lora":
        model.branch.disable_adapters()
    before = {name: weight.clone() for name, weight in model.get_own_weights().items()}
    model.save_pretrained(tmp_path)
    assert_same_predictions(CollabModel.from_pretrained(tmp_path), model)
    torch.testing.assert_close(model.get_own_weights(), before, atol=0, rtol=0)


@pytest.mark.parametrize("name", ["branch", "base.denoiser"])
def test_what_would_not_load_is_not_saved(name, tmp_path):
    model = build_model("pixart")
    network = model.get_submodule(name)
    network.proj_out = torch.nn.Sequential(network.proj_out)
    with pytest.raises(CollabError, match=r"cannot save .*proj_out\.bias is missing"):
        model.save_pretrained(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_freeu_trains_and_is_stored_with_a_base(tmp_path):
    pipeline = tiny_models.build_stable_diffusion()
    CHANGES["freeu"](pipeline)
    Base.from_pipeline(pipeline).save_pretrained(tmp_path)
    model = CollabModel.wrap(tmp_path, 5)
    assert_same_images(model, pipeline)
    compute_loss(model).backward()
    assert model.links[0].weight.grad.any()


def test_textual_inversion_and_gradient_checkpointing_are_honoured():
    pipeline = tiny_models.build_stable_diffusion()
    pipeline.load_textual_inversion({"<toy>": torch.randn(3, tiny_models.WIDTH)})
    pipeline.unet.enable_gradient_checkpointing()
    model = CollabModel.wrap(pipeline, 5)
    assert_same_images(model, pipeline, ["a <toy>"])
    assert model.gradient_checkpointing


UNSUPPORTED = {
    "CPU offload": lambda x: x.enable_model_cpu_offload(device="cpu"),
    "layer_skip": lambda x: apply_layer_skip(x.transformer, LayerSkipConfig([0])),
    "layerwise_casting": lambda x: x.transformer.enable_layerwise_casting(torch.bfloat16),
    "forward hook on the denoiser": lambda x: x.transformer.register_forward_hook(print),
    "replaced forward on transformer_blocks.1": lambda x: setattr(
        x.transformer.transformer_blocks[1], "forward", print
    ),
    "chunk": lambda x: x.transformer.transformer_blocks[0].set_chunk_feed_forward(1),
    "controlnet": lambda x: setattr(x, "controlnet", torch.nn.Identity()),
    "pag_applied_layers": lambda x: setattr(x, "pag_applied_layers", ["blocks.1"]),
    "latents_mean": lambda x: x.vae.register_to_config(latents_mean=[0.1] * 4),
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_a_setting_that_the_coupled_pass_would_ignore_is_rejected_by_name(name):
    pipeline = tiny_models.build_pixart()
    UNSUPPORTED[name](pipeline)
    with pytest.raises(CollabError, match=name):
        CollabModel.wrap(pipeline, 5)
