import ast
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from diffusers import FlowMatchEulerDiscreteScheduler

import tiny_models
from collab_control import Base, CollabModel, denoising_loss, sample
from coupled import create_generator

EXAMPLE = Path(__file__).parents[2] / "packages/collab-control/examples/depth.py"


def test_the_example_is_short_and_imports_no_sibling_package():
    text = EXAMPLE.read_text(encoding="utf-8")
    assert len(text.splitlines()) < 100
    lines = [ast.unparse(node) for node in ast.parse(text).body]
    assert not any("gim" in line for line in lines if line.startswith(("import", "from")))


@pytest.fixture(scope="module")
def example():
    return SimpleNamespace(**runpy.run_path(EXAMPLE))


@pytest.fixture(scope="module")
def trained_model(example):
    torch.manual_seed(0)
    base = example.train_base(
        tiny_models.build_text_encoder(), tiny_models.build_tokenizer(), steps=150
    )
    model = example.build_coupled_model(base)
    example.train_model(model, model.base, 2, steps=150)
    return model


@pytest.fixture
def known_pairs(example):
    """Images and depth maps that the model has not seen, and their prompts."""
    torch.manual_seed(1)
    pairs, indices = example.generate_batch(16)
    return pairs, [example.PROMPTS[index] for index in indices]


def test_the_examples_images_match_their_own_depth_maps_and_no_others(example, trained_model):
    images, depth = example.sample_pairs(trained_model, 32)
    overlap = example.measure_overlap(images, depth)
    assert overlap > 0.6
    assert overlap > example.measure_overlap(images, depth.roll(6, dims=0)) + 0.25


@pytest.mark.parametrize("known_index", [0, 1])
def test_either_modality_is_generated_to_match_the_other(
    example, trained_model, known_pairs, known_index
):
    pairs, prompts = known_pairs
    masks = [index == known_index for index in range(2)]
    results = sample(
        trained_model, prompts, create_generator(), known_latents=pairs, known_masks=masks
    )
    assert torch.equal(results[known_index], pairs[known_index])
    independent = list(sample(trained_model, prompts, create_generator()))
    independent[known_index] = pairs[known_index]
    assert example.measure_overlap(*results) > example.measure_overlap(*independent) + 0.2


def test_the_distance_of_a_variation_rises_with_its_strength(trained_model, known_pairs):
    pairs, prompts = known_pairs
    distances = []
    for strength in (0.2, 0.7, 0.95):
        options = {"known_latents": pairs, "strength": strength}
        _, depth = sample(trained_model, prompts, create_generator(), **options)
        distances.append(float((depth - pairs[1]).square().mean()))
    assert distances == sorted(distances)
    assert distances[0] < distances[-1] / 3


def train_flow_model(family, base_steps, steps, **options):
    """The example at 6×6 pixels, on a base of `family` that works on pixels."""
    example = SimpleNamespace(**runpy.run_path(EXAMPLE))
    example.generate_batch.__globals__["SIZE"] = 6
    if family == "sana":
        settings = {"in_channels": 3, "out_channels": 3, "patch_size": 2, "mlp_ratio": 1.0}
        settings |= {"num_attention_heads": 6, "cross_attention_dim": 48}
        pipeline = tiny_models.build_sana(**settings, interpolation_scale=0.1)
    else:
        settings = {"in_channels": 12, "num_single_layers": 1, "guidance_embeds": False}
        settings |= {"num_attention_heads": 3, "attention_head_dim": 16}
        pipeline = tiny_models.build_flux(**settings, axes_dims_rope=(4, 6, 6))
        pipeline.tokenizer_2.model_max_length = 2
    pipeline.vae, pipeline.scheduler = None, FlowMatchEulerDiscreteScheduler(shift=3.0)
    base = Base.from_pipeline(pipeline).requires_grad_(False)
    base.denoiser.requires_grad_()
    example.train_model(base, base, 1, base_steps)
    model = CollabModel.wrap(base, 1, size=6, steps=8, guidance=1.0, **options)
    example.train_model(model, model.base, 2, steps)
    return example, model


@pytest.mark.parametrize("family", ["sana", "flux"])
def test_a_flow_matching_pair_denoises_matching_pairs_better(family):
    """Without the links, the two losses on the depth would be equal."""
    example, model = train_flow_model(family, base_steps=0, steps=100)
    (images, depth), _ = example.generate_batch(256)
    text, timesteps = model.base.embed([""] * 256), torch.full((256,), 600)
    matching, mismatched = (
        denoising_loss(model, model.base.scheduler, pair, text, create_generator(), timesteps)[1]
        for pair in ([images, depth], [images.roll(1, dims=0), depth])
    )
    assert matching < 0.99 * mismatched


@pytest.mark.large
@pytest.mark.parametrize("link_rank", [None, 12])
@pytest.mark.parametrize("family", ["sana", "flux"])
def test_a_flow_matching_pair_generates_matching_pairs(family, link_rank):
    example, model = train_flow_model(family, base_steps=300, steps=500, link_rank=link_rank)
    images, depth = example.sample_pairs(model, 192)
    own, other = (example.measure_overlap(images, depth.roll(x, dims=0)) for x in (0, 6))
    print(f"{family}, {link_rank=}: overlap {own:.0%}, and {other:.0%} with another's depth")
    assert own > other + 0.25


def test_the_readme_example_runs_offline_in_an_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("collab_control.hub.snapshot_download", None)
    readme, names = (EXAMPLE.parents[1] / "README.md").read_text(encoding="utf-8"), {}
    exec("".join(re.findall(r"```python\n(.*?)```", readme, re.DOTALL)), names)
    assert (names["images"].shape, names["depth"].shape) == ((1, 3, 16, 16), (1, 1, 16, 16))
