from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from diffusers import PixArtTransformer2DModel

import tiny_models
from collab_control import Base, CollabModel
from command import assert_rejected, assert_success, run_gimdiff
from gim_vae import GeometryVAE
from gimdiff import GimDiffusionPipeline
from gimdiff.generation import threads


@pytest.fixture
def four_threads():
    original = torch.get_num_threads()
    torch.set_num_threads(4)
    yield
    torch.set_num_threads(original)


def mock_free_cores(monkeypatch, core_count):
    """Each reading of the clock advances it by a second."""
    clock = SimpleNamespace(seconds=0.0)

    def read_clock():
        clock.seconds += 1
        return clock.seconds

    monkeypatch.setattr(threads, "time", SimpleNamespace(monotonic=read_clock))
    monkeypatch.setattr(threads, "read_available_seconds", lambda: core_count * clock.seconds)


@pytest.mark.parametrize(("free", "expected"), [(0.3, 1), (1.5, 1), (1.8, 2), (3.0, 3), (16, 4)])
def test_threads_follow_the_free_cores_and_are_restored(free, expected, four_threads, monkeypatch):
    mock_free_cores(monkeypatch, free)
    with threads.limit_threads() as scaler:
        assert torch.get_num_threads() == 1
        scaler.update_thread_count()
        assert torch.get_num_threads() == expected
    assert torch.get_num_threads() == 4


def build_tiled_pipeline():
    """The starter's widths and tokens, with one layer of random weights."""
    settings = {"in_channels": 3, "out_channels": 3, "sample_size": 108, "patch_size": 18}
    denoiser = PixArtTransformer2DModel(
        4,
        32,
        num_layers=1,
        cross_attention_dim=128,
        caption_channels=tiny_models.WIDTH,
        use_additional_conditions=False,
        **settings,
    )
    text = tiny_models.build_text_encoder(), tiny_models.build_tokenizer()
    model = CollabModel.wrap(
        Base(denoiser, tiny_models.build_scheduler("sample"), *text),
        128,
        size=6,
        image_size=108,
        branch={"patch_size": 1, "num_attention_heads": 7, "attention_head_dim": 48},
        text_attention=True,
        guidance_stop=0.55,
    )
    return GimDiffusionPipeline(model, GeometryVAE(128, 8, 1, design="tiles"))


@pytest.mark.parametrize("prompt", ["a", "cup", "a chair", "a wooden chair"])
def test_a_seeds_result_does_not_depend_on_the_load(prompt, four_threads, monkeypatch):
    pipeline, thread_counts, results = build_tiled_pipeline(), [], []
    pipeline.model.register_forward_hook(lambda *_: thread_counts.append(torch.get_num_threads()))
    for core_count in (1, 2):
        mock_free_cores(monkeypatch, core_count)
        results.append(pipeline.denoise([prompt], [0], steps=3))
    assert (thread_counts, torch.get_num_threads()) == ([1, 1, 1, 1, 2, 2], 4)
    torch.testing.assert_close(*results, atol=0, rtol=0)


def test_concurrent_pipelines_load_alike_and_change_no_global_state(four_threads):
    rng_state = torch.get_rng_state()
    with ThreadPoolExecutor(2) as pool:
        pipelines = list(pool.map(GimDiffusionPipeline.from_pretrained, [None] * 2, ["cpu"] * 2))
        results = list(pool.map(lambda each: each.denoise(["a chair"], [0], steps=1), pipelines))
    torch.testing.assert_close(*results, atol=0, rtol=0)
    assert torch.equal(torch.get_rng_state(), rng_state)
    assert not torch.nn.Linear(1, 1).weight.is_meta
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == 4


def test_sample_imports_no_compiler_and_no_other_networks(tmp_path):
    result = run_gimdiff(
        "sample", "a chair", "--steps", 1, cwd=tmp_path, PYTHONPROFILEIMPORTTIME="1"
    )
    assert_success(result)
    for name in ("triton.runtime", "torch._inductor.utils", "sympy", "diffusers.loaders.peft"):
        assert f" {name}\n" not in result.stderr
    assert "nanobind" not in result.stderr


def test_a_command_that_may_compile_exits_without_leak_reports(tmp_path):
    result = run_gimdiff("sample", "a chair", "--compile", "--model", "absent", cwd=tmp_path)
    assert_rejected(result, "absent")
