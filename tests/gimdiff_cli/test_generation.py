import json
import threading
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
from diffusers.models.attention import FeedForward

import tiny_models
from collab_control import Base, CollabModel, devices, hub
from gim_core import GimError
from gim_vae import GeometryVAE
from gimdiff import GimDiffusionPipeline
from gimdiff.generation.meshes import generate_meshes
from gimdiff.generation.prompts import MAX_SEED, build_requests
from gimdiff.output_paths import Output


def save_run(directory, is_latent=False):
    base = Base.from_pipeline(tiny_models.build_pixart())
    if not is_latent:
        base.vae = None
    base.save_pretrained(directory / "base")
    CollabModel.wrap(directory / "base", 4, steps=2).save_pretrained(directory / "collab")
    GeometryVAE(4, 8, 1).save_pretrained(directory / "vae")
    return directory


@pytest.mark.parametrize(
    ("is_latent", "dtype", "expected"),
    [
        (False, None, torch.float32),
        (False, torch.bfloat16, torch.bfloat16),
        (True, None, torch.bfloat16),
        (True, torch.float32, torch.float32),
    ],
)
def test_the_dtype_is_the_argument_or_follows_the_base(
    is_latent, dtype, expected, tmp_path, monkeypatch
):
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: True)
    run = save_run(tmp_path, is_latent)
    pipeline = GimDiffusionPipeline.from_pretrained(run, "cpu", dtype=dtype)
    assert {weight.dtype for weight in pipeline.model.parameters()} == {expected}
    assert pipeline.denoise(["a cat"], [0])[1].isfinite().all()


@pytest.mark.parametrize("compile", [False, True])
def test_a_small_model_is_compiled_on_request(compile, tmp_path, monkeypatch):
    monkeypatch.setattr(FeedForward, "compile", mock := Mock())
    GimDiffusionPipeline.from_pretrained(save_run(tmp_path), "cpu", compile=compile)
    assert mock.call_count == 4 * compile


def test_a_revision_reaches_the_hub_and_invalid_arguments_are_rejected(tmp_path, monkeypatch):
    run = save_run(tmp_path / "v2")
    monkeypatch.setattr(hub, "snapshot_download", lambda _, revision, **__: tmp_path / revision)
    assert GimDiffusionPipeline.from_pretrained("owner/name", revision="v2").name == "owner/name"
    with pytest.raises(GimError, match="revision='v2' needs a hub id"):
        GimDiffusionPipeline.from_pretrained(run, revision="v2")
    with pytest.raises(GimError, match="expected a dtype"):
        GimDiffusionPipeline.from_pretrained(run, dtype=torch.int8)


@pytest.mark.parametrize(
    ("name", "corrupt", "reason"),
    [
        ("collab/config.json", lambda _: [], "expected a JSON object"),
        ("collab/config.json", lambda _: {"version": 2}, "damaged"),
        ("collab/config.json", lambda x: x | {"model": x["model"] | {"depth": 1}}, "'depth'"),
        ("collab/config.json", lambda x: x | {"model": x["model"] | {"channels": 5}}, "shape"),
        ("base/transformer/config.json", lambda x: x | {"in_channels": 5}, "shape"),
    ],
)
def test_an_invalid_configuration_is_a_loading_error(name, corrupt, reason, tmp_path):
    path = save_run(tmp_path) / name
    path.write_text(json.dumps(corrupt(json.loads(path.read_text()))))
    with pytest.raises(GimError, match=reason):
        GimDiffusionPipeline.from_pretrained(tmp_path)


@pytest.mark.parametrize("error", [MemoryError, RuntimeError, AttributeError])
def test_other_errors_are_not_reported_as_damage(error, monkeypatch):
    monkeypatch.setattr(GeometryVAE, "from_pretrained", Mock(side_effect=error))
    with pytest.raises(error):
        GimDiffusionPipeline.from_pretrained()


def mock_pipeline(**attributes):
    pipeline = Mock(**attributes)
    pipeline.stream_meshes = partial(GimDiffusionPipeline.stream_meshes, pipeline)
    return pipeline


def test_requests_are_batched_in_order_and_survive_a_decoding_error():
    def decode_image(image, metadata, clean, faces):
        if image == 6:
            raise GimError("empty mask")
        return metadata, clean, faces

    pipeline = mock_pipeline(to_mesh=decode_image)
    pipeline.geometry_images.side_effect = lambda prompts, seeds, **sampling: seeds
    requests = build_requests("a cat", None, 5, 3)
    first, failed, last = generate_meshes(
        pipeline, requests, {"steps": 3}, batch_size=2, clean=False, faces=9
    )
    assert [call.args[1] for call in pipeline.geometry_images.mock_calls] == [(5, 6), (7,)]
    assert pipeline.geometry_images.call_args.kwargs["steps"] == 3
    assert [result.request for result in (first, failed, last)] == requests
    assert isinstance(failed.mesh, GimError)
    metadata = {"prompt": "a cat", "seed": 7, "steps": 3, "guidance": None, "negative_prompt": None}
    assert last.mesh == (metadata, False, 9)


def test_a_sample_is_meshed_while_the_next_is_denoised():
    barrier = threading.Barrier(2, timeout=30)

    def denoise_images(prompts, seeds, **sampling):
        if seeds == (1,):
            barrier.wait()
        return seeds

    def decode_image(image, metadata, clean):
        if image == 0:
            barrier.wait()
        return image

    pipeline = mock_pipeline(geometry_images=denoise_images, to_mesh=decode_image)
    results = generate_meshes(pipeline, build_requests("a cat", None, 0, 2), {})
    assert [result.mesh for result in results] == [0, 1]


def test_prompts_are_checked_before_denoising_unless_unknown_ones_are_allowed():
    pipeline, requests = mock_pipeline(), build_requests("a cat", None, 0, 1)
    pipeline.check_prompts.side_effect = GimError("unknown")
    pipeline.geometry_images.return_value = ["image"]
    with pytest.raises(GimError, match="unknown"):
        next(generate_meshes(pipeline, requests, {}))
    assert not pipeline.geometry_images.called
    assert next(generate_meshes(pipeline, requests, {"allow_unknown": True})).image == "image"


def test_the_last_seed_must_be_in_range():
    assert build_requests("a cat", None, MAX_SEED, 1) == [("a cat", MAX_SEED)]
    with pytest.raises(GimError, match="seed from 0"):
        build_requests("a cat", None, MAX_SEED, 2)


@pytest.mark.parametrize(
    ("file", "prompts_path", "expected"),
    [
        (None, None, ("a-cat-3", "a-cat-sheet")),
        (Path("x.glb"), None, ("x-3", "x-sheet")),
        (None, Path("p.txt"), ("a-cat-3", "p-sheet")),
        (Path("x.glb"), Path("p.txt"), ("x-a-cat-3", "x-sheet")),
    ],
)
def test_samples_are_named_after_the_output_or_the_prompt(file, prompts_path, expected):
    output = Output(file, Path("out"))
    sample_stem = output.build_sample_stem("A cat", 3, prompts_path)
    sheet_stem = output.build_sheet_stem("A cat", prompts_path)
    assert [sample_stem, sheet_stem] == [Path("out", name) for name in expected]


def test_a_tuned_decoder_replaces_the_vae(tmp_path):
    tuned = GeometryVAE(4, 8, 1)
    torch.nn.init.ones_(tuned.coder.restore.bias)
    tuned.save_pretrained(save_run(tmp_path) / "decoder")
    assert (GimDiffusionPipeline.from_pretrained(tmp_path).vae.coder.restore.bias == 1).all()
