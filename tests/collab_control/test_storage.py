import json
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import transformers
from diffusers import DDIMScheduler
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

import tiny_models
from collab_control import (
    Base,
    CollabError,
    CollabModel,
    IPAdapter,
    hub,
    load_text_encoder,
    resolve_model_directory,
    sample,
)
from collab_control.config import CollabConfig, CollabOptions
from coupled import (
    FAMILIES,
    PROMPTS,
    build_inputs,
    build_model,
    create_generator,
    sample_with_diffusers,
    train_briefly,
)


def edit_json(path, **changes):
    """A value of None removes its key."""
    content = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({k: v for k, v in content.items() if v is not None}))


def assert_same_predictions(actual, expected):
    torch.testing.assert_close(
        actual(*build_inputs(actual)), expected(*build_inputs(expected)), atol=0.02, rtol=0
    )


def assert_no_file_contains(directory, text):
    paths = [path for path in directory.rglob("*") if path.is_file()]
    assert paths
    assert not [path for path in paths if text.encode() in path.read_bytes()]


@pytest.fixture
def mock_hub(tmp_path, monkeypatch):
    """Serves the directories under the returned one, and overflows as the hub's client does."""
    remote, cache = tmp_path / "remote", tmp_path / "cache"

    def download(name, revision, allow_patterns, local_files_only=False):
        if not local_files_only:
            if constants.HF_HUB_ETAG_TIMEOUT * 1000 >= 2**31:
                raise OverflowError("timeout is too large")
            for path in (remote / name).rglob("*.*"):
                relative = path.relative_to(remote / name)
                if any(fnmatch(relative.as_posix(), pattern) for pattern in allow_patterns):
                    (cache / name / relative).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, cache / name / relative)
        return cache / name

    monkeypatch.setattr(hub, "snapshot_download", download)
    monkeypatch.chdir(tmp_path)
    return remote


def test_a_huge_hub_timeout_is_clamped_for_the_download_only(mock_hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    tiny_models.save_text_encoder(mock_hub / "owner/encoder")
    assert load_text_encoder("owner/encoder")[0].config.hidden_size == tiny_models.WIDTH
    assert constants.HF_HUB_ETAG_TIMEOUT == 1_500_000_000


def test_a_directory_named_like_an_owner_does_not_block_its_ids(mock_hub):
    tiny_models.save_text_encoder(mock_hub / "owner/encoder")
    Path("owner").mkdir()
    assert resolve_model_directory("owner/encoder", ["config.json"]).parts[-3:] == (
        "cache",
        "owner",
        "encoder",
    )
    for path in ("./owner/encoder", "../encoder", Path("owner/encoder")):
        with pytest.raises(CollabError, match="no such"):
            resolve_model_directory(path, ["config.json"])


@pytest.mark.parametrize("shard_size", ["1GB", "40KB"])
def test_a_base_with_only_fp16_weights_loads(mock_hub, shard_size):
    directory = mock_hub / "owner/half"
    tiny_models.build_sdxl().to(torch.float16).save_pretrained(
        directory, variant="fp16", max_shard_size=shard_size
    )
    for source in (directory, "owner/half"):
        model = CollabModel.wrap(source, 5)
        actual, expected = (each.base(*build_inputs(each)) for each in (model, build_model("sdxl")))
        torch.testing.assert_close(actual, expected, atol=0.02, rtol=0)
        assert model.base.denoiser.dtype == torch.float32


def test_fp16_weights_are_not_downloaded_beside_the_default_ones(mock_hub):
    for variant in (None, "fp16"):
        tiny_models.build_pixart().save_pretrained(mock_hub / "owner/both", variant=variant)
    CollabModel.wrap("owner/both", 5).save_pretrained("out")
    assert not list(Path("cache").rglob("*fp16*"))
    assert json.loads(Path("out/config.json").read_text())["base"] == "owner/both"


def test_the_legacy_names_in_published_repositories_load(tmp_path):
    pipeline = tiny_models.build_pixart()
    pipeline.save_pretrained(tmp_path)
    edit_json(tmp_path / "model_index.json", transformer=["diffusers", "Transformer2DModel"])
    path = tmp_path / "vae/diffusion_pytorch_model.safetensors"
    weights = {k.replace(".to_q.", ".query."): v.clone() for k, v in load_file(path).items()}
    save_file(weights, path)
    base = Base.from_pretrained(tmp_path)
    torch.testing.assert_close(base.vae.state_dict(), pipeline.vae.state_dict())
    torch.testing.assert_close(base.denoiser.state_dict(), pipeline.transformer.state_dict())
    save_file(dict(list(weights.items())[1:]), path)
    with pytest.raises(CollabError, match="weights lack"):
        Base.from_pretrained(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("umask", [0o022, 0o007])
def test_every_saved_file_follows_the_umask(umask, tmp_path):
    model, original = build_model("sdxl"), os.umask(umask)
    try:
        model.base.save_pretrained(tmp_path / "base")
        model.save_pretrained(tmp_path / "collab")
    finally:
        os.umask(original)
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*.*")} == {0o666 & ~umask}


def test_concurrent_loaders_change_no_global_state(tmp_path):
    pipeline = tiny_models.build_stable_diffusion()
    pipeline.save_pretrained(tmp_path / "sd")
    tiny_models.build_pixart().save_pretrained(tmp_path / "pixart")
    model = train_briefly(CollabModel.wrap(tmp_path / "pixart", 5))
    model.save_pretrained(tmp_path / "collab")
    adapter = tiny_models.save_ip_adapter(tmp_path / "adapter", pipeline.unet, plus=True)
    encoder = tiny_models.save_text_encoder(tmp_path / "encoder")
    loaders = [
        lambda: CollabModel.from_pretrained(tmp_path / "collab"),
        lambda: IPAdapter.from_pretrained(Base.from_pretrained(tmp_path / "sd"), adapter),
        lambda: load_text_encoder(encoder)[0],
    ]
    expected = [load().state_dict() for load in loaders]
    functions = dict(vars(torch.nn.init)), torch.linspace, torch.nn.Module.register_parameter
    torch.manual_seed(0)
    layers = []
    with ThreadPoolExecutor(6) as pool:
        futures = [pool.submit(load) for load in loaders * 2]
        while not all(future.done() for future in futures):
            layers.append(torch.nn.Linear(2, 2).weight)
    torch.testing.assert_close([future.result().state_dict() for future in futures], expected * 2)
    assert functions == (vars(torch.nn.init), torch.linspace, torch.nn.Module.register_parameter)
    torch.manual_seed(0)
    assert layers
    assert all(torch.equal(layer, torch.nn.Linear(2, 2).weight) for layer in layers)


@pytest.mark.parametrize("family", ["sdxl", "pixart"])
@pytest.mark.parametrize("from_pipeline", [False, True])
def test_a_base_elsewhere_is_copied_and_no_path_is_stored(family, from_pipeline, tmp_path):
    pipeline, source = FAMILIES[family](), tmp_path / "private/models/base"
    pipeline.save_pretrained(source)
    given = type(pipeline).from_pretrained(source) if from_pipeline else source
    model = train_briefly(CollabModel.wrap(given, 5))
    model.save_pretrained(tmp_path / "out")
    assert_no_file_contains(tmp_path / "out", str(tmp_path))
    shutil.rmtree(tmp_path / "private")
    restored = CollabModel.from_pretrained((tmp_path / "out").rename(tmp_path / "moved"))
    assert_same_predictions(restored, model)
    restored.save_pretrained(tmp_path / "moved")
    assert_same_predictions(CollabModel.from_pretrained(tmp_path / "moved"), model)


def test_a_base_beside_an_ancestor_is_named_and_not_copied(tmp_path):
    tiny_models.build_pixart().save_pretrained(tmp_path / "base")
    CollabModel.wrap(tmp_path / "base", 5).save_pretrained(output := tmp_path / "steps/100")
    assert sorted(path.name for path in output.iterdir()) == ["config.json", "model.safetensors"]
    assert json.loads((output / "config.json").read_text())["base"] == "../base"
    assert CollabModel.from_pretrained(output).base.source == str(tmp_path / "base")
    for stored in (tmp_path / "base", tmp_path / "before-moving/base"):
        edit_json(output / "config.json", base=str(stored), version=1, text_fingerprint=None)
        assert CollabModel.from_pretrained(output).base.source == str(tmp_path / "base")


@pytest.mark.parametrize("source", ["private/encoder", "./private/encoder"])
def test_a_local_text_encoder_is_stored_inside_the_base(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encoder, _ = load_text_encoder(tiny_models.save_text_encoder(source))
    Path("private/vocab.txt").write_text("\n".join(tiny_models.TOKENS))
    tokenizer = transformers.BertTokenizer.from_pretrained("private")
    pipeline = tiny_models.build_pixart()
    base = Base(pipeline.transformer, pipeline.scheduler, encoder, tokenizer, None, source)
    base.save_pretrained("out")
    assert_no_file_contains(Path("out"), "private")
    shutil.rmtree("private")
    assert Base.from_pretrained("out").compute_text_fingerprint() == base.compute_text_fingerprint()


@pytest.mark.parametrize("change", ["text_encoder", "text_encoder_2", "vocabulary", "case"])
def test_a_named_base_with_another_text_encoder_or_tokenizer_is_rejected(change, tmp_path):
    build_model("sdxl").save_pretrained(tmp_path)
    pipeline = tiny_models.build_sdxl().to(torch.bfloat16)
    if change == "vocabulary":
        pipeline.tokenizer = tiny_models.build_tokenizer([*tiny_models.TOKENS[:-1], "chair"])
    elif change == "case":
        vocabulary = pipeline.tokenizer.get_vocab()
        pipeline.tokenizer_2 = transformers.BertTokenizer(vocabulary, do_lower_case=False)
    else:
        weight = getattr(pipeline, change).get_input_embeddings().weight
        weight.data += 0.01 * torch.randn_like(weight)
    Base.from_pipeline(pipeline).save_pretrained(tmp_path / "base")
    with pytest.raises(CollabError, match="another text encoder or tokenizer"):
        CollabModel.from_pretrained(tmp_path)
    assert CollabModel.from_pretrained(tmp_path, pipeline).config.channels == 5


def test_int8_halves_large_matrices_within_half_a_quantisation_step(tmp_path):
    model = build_model("pixart", branch={"attention_head_dim": 128})
    for name in ("int8", "half"):
        model.save_pretrained(tmp_path / name, dtype=torch.float16, int8=name == "int8")
    sizes = [(tmp_path / name / "model.safetensors").stat().st_size for name in ("int8", "half")]
    assert sizes[0] < 0.55 * sizes[1]
    restored = CollabModel.from_pretrained(
        tmp_path / "int8", tiny_models.build_pixart()
    ).get_own_weights()
    for name, weight in model.get_own_weights().items():
        assert (restored[name] - weight).abs().max() <= weight.abs().max() / 253


def test_pixel_scale_is_stored_and_inverted(tmp_path):
    pipeline = tiny_models.build_pixart()
    parts = pipeline.transformer, pipeline.scheduler, pipeline.text_encoder, pipeline.tokenizer
    Base(*parts, pixel_scale=0.125).save_pretrained(tmp_path)
    base, images = Base.from_pretrained(tmp_path), torch.rand(1, 4, 8, 8) * 2 - 1
    assert torch.equal(base.to_latents(images), images / 8)
    assert torch.equal(base.to_images(images / 8), images)


def test_the_text_encoder_revision_is_stored_and_requested(tmp_path, monkeypatch):
    snapshots, branches = tmp_path / "models--owner--encoder/snapshots", {None: "first"}
    for commit in ("first", "second"):
        tiny_models.save_text_encoder(snapshots / commit)
    monkeypatch.setattr(
        hub, "snapshot_download", lambda _, revision, **__: snapshots / (revision or branches[None])
    )
    pipeline, text = tiny_models.build_pixart(), load_text_encoder("owner/encoder")
    base = Base(pipeline.transformer, pipeline.scheduler, *text, None, "owner/encoder")
    base.save_pretrained(output := tmp_path / "base")
    branches[None] = "second"
    assert Path(Base.from_pretrained(output).text_encoder.name_or_path).name == "first"
    edit_json(output / "model_index.json", _text_encoder_revision=None)
    assert Path(Base.from_pretrained(output).text_encoder.name_or_path).name == "second"


def test_wrap_declares_every_config_field():
    assert {"channels", *CollabOptions.__annotations__} == CollabConfig.__annotations__.keys()


def test_weights_keep_their_precision_unless_another_is_given(tmp_path):
    model = train_briefly(build_model("pixart"), 1)
    model.save_pretrained(tmp_path / "own")
    restored = CollabModel.from_pretrained(tmp_path / "own")
    torch.testing.assert_close(restored.state_dict(), model.state_dict(), atol=0, rtol=0)
    model.save_pretrained(tmp_path / "half", dtype=torch.float16)
    model.base.save_pretrained(tmp_path / "half/base", dtype=torch.float16)
    for name in ("model", "base/transformer/diffusion_pytorch_model"):
        weights = load_file(tmp_path / f"half/{name}.safetensors")
        assert {weight.dtype for weight in weights.values()} == {torch.float16}
    assert model.base.denoiser.dtype == model.branch.dtype == torch.float32


@pytest.mark.parametrize("change", ["attribute", "register_to_config", "from_config"])
def test_the_schedule_that_was_trained_with_is_stored(change, tmp_path):
    pipeline = tiny_models.build_pixart()
    pipeline.scheduler = DDIMScheduler()
    pipeline.save_pretrained(tmp_path / "base")
    pipeline.register_to_config(_name_or_path=str(tmp_path / "base"))
    if change == "attribute":
        pipeline.scheduler.config.prediction_type = "v_prediction"
    elif change == "register_to_config":
        pipeline.scheduler.register_to_config(prediction_type="v_prediction")
    else:
        pipeline.scheduler = DDIMScheduler.from_config(
            pipeline.scheduler.config, prediction_type="v_prediction"
        )
    model = CollabModel.wrap(pipeline, 5, steps=2)
    model.save_pretrained(tmp_path / "collab")
    model.base.save_pretrained(tmp_path / "copy")
    assert not (tmp_path / "collab/base").exists()
    assert (
        Base.from_pretrained(tmp_path / "copy").scheduler.config.prediction_type == "v_prediction"
    )
    pipeline.scheduler = DDIMScheduler(prediction_type="v_prediction")
    expected = sample_with_diffusers(pipeline, steps=2, guidance=7.5)
    given = Base.from_pretrained(tmp_path / "base")
    for each in (
        model,
        *(CollabModel.from_pretrained(tmp_path / "collab", x) for x in (None, given)),
    ):
        actual = sample(each, PROMPTS, create_generator())[0]
        torch.testing.assert_close(actual, expected, atol=2e-3, rtol=0)
    assert given.scheduler.config.prediction_type == "epsilon"


def test_a_base_that_was_saved_from_memory_is_named(tmp_path):
    base = build_model("pixart").base
    base.save_pretrained(tmp_path / "base")
    CollabModel.wrap(base, 5).save_pretrained(tmp_path / "collab")
    assert CollabModel.from_pretrained(tmp_path / "collab").base.source == str(tmp_path / "base")


def test_a_repositorys_subfolder_loads_with_its_base_in_a_dtype(mock_hub):
    tiny_models.build_flux().save_pretrained(mock_hub / "owner/run/base")
    model = CollabModel.wrap(mock_hub / "owner/run/base", 5)
    model.save_pretrained(mock_hub / "owner/run/steps/100")
    for source in ("owner/run", mock_hub / "owner/run"):
        restored = CollabModel.from_pretrained(source, subfolder="steps/100", dtype=torch.bfloat16)
        torch.testing.assert_close(restored.state_dict(), model.bfloat16().state_dict())


def test_the_commit_of_a_hub_base_is_stored_and_requested(tmp_path, monkeypatch):
    snapshots = tmp_path / "models--owner--base/snapshots"
    tiny_models.build_pixart().save_pretrained(snapshots / "first")
    monkeypatch.setattr(
        hub, "snapshot_download", lambda _, revision, **__: snapshots / (revision or "latest")
    )
    base = Base.from_pretrained("owner/base", revision="first")
    CollabModel.wrap(base, 5).save_pretrained(tmp_path / "out")
    restored = CollabModel.from_pretrained(tmp_path / "out").base
    assert (restored.source, restored.revision) == ("owner/base", "first")


def test_push_to_hub_uploads_a_model_that_loads(tmp_path, monkeypatch):
    module = "diffusers.utils.hub_utils"
    monkeypatch.setattr(f"{module}.create_repo", lambda name, **_: SimpleNamespace(repo_id=name))
    monkeypatch.setattr(
        f"{module}.upload_folder",
        lambda folder_path, path_in_repo, **_: shutil.copytree(
            folder_path, tmp_path / path_in_repo
        ),
    )
    model = build_model("pixart")
    model.push_to_hub("owner/depth", subfolder="depth")
    assert_same_predictions(CollabModel.from_pretrained(tmp_path, subfolder="depth"), model)
