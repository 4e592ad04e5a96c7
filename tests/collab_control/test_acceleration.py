import pytest
import torch

from collab_control import CollabModel, devices, graphs, sample, sampler, speed_up
from coupled import (
    PROMPTS,
    build_inputs,
    build_model,
    compute_loss,
    create_generator,
    train_briefly,
)


@pytest.fixture
def counting_backend():
    """A compiler backend that runs each traced graph as it is, and lists them."""

    def backend(graph, _):
        backend.graphs.append(graph)
        return graph

    backend.graphs = []
    torch.compiler.reset()
    yield backend
    torch.compiler.reset()


@pytest.mark.parametrize("family", ["sd2", "pixart"])
def test_regions_compile_whole_at_every_shape_and_only_once(family, counting_backend, monkeypatch):
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: False)
    model, limit = train_briefly(build_model(family)), torch._dynamo.config.recompile_limit
    options = {"steps": 2, "guidance_stop": 0.6}
    expected = sample(model, PROMPTS, create_generator(), **options)
    compile_function = torch.compile
    monkeypatch.setattr(
        torch, "compile", lambda *a, **k: compile_function(*a, **k | {"backend": counting_backend})
    )
    speed_up(model, "cpu", compile=True)
    actual = sample(model, PROMPTS, create_generator(), **options)
    torch.testing.assert_close(actual, expected, atol=2e-3, rtol=0)
    graph_count = len(counting_backend.graphs)
    assert graph_count > (limit if family == "sd2" else 0)
    sample(model, PROMPTS, create_generator(2), **options)
    assert len(counting_backend.graphs) == graph_count
    assert torch._dynamo.config.recompile_limit == limit


def test_compiled_blocks_give_the_same_gradients(counting_backend, monkeypatch):
    monkeypatch.setattr(
        "collab_control.model._compile_function",
        lambda function: torch.compile(function, backend=counting_backend, fullgraph=True),
    )
    model = train_briefly(build_model("pixart"))
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    expected = torch.autograd.grad(compute_loss(model), weights)
    model.enable_block_compilation()
    torch.testing.assert_close(torch.autograd.grad(compute_loss(model), weights), expected)
    assert len(counting_backend.graphs) >= 3


@pytest.mark.parametrize(
    ("device", "has_bfloat16", "precision", "expected"),
    [
        ("cuda", True, "bfloat16", torch.bfloat16),
        ("cuda", False, "bfloat16", torch.float32),
        ("cuda", True, "float16", torch.float16),
        ("cuda", True, "float32", torch.float32),
        ("mps", False, "bfloat16", torch.bfloat16),
        ("cpu", True, "float16", torch.float32),
    ],
)
def test_sampling_uses_the_training_precision(
    device, has_bfloat16, precision, expected, monkeypatch
):
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: has_bfloat16)
    assert devices.select_half_dtype(torch.device(device), precision) == expected
    if device == "cpu" or precision == "float32":
        assert speed_up(build_model(precision=precision), "cpu").branch.dtype == expected


class MockRecorder:
    """Like a CUDA graph, a replay reads its recorded inputs and overwrites its recorded outputs."""

    def __init__(self, device):
        self.record_count = 0

    def record_step(self, step):
        self.record_count += 1
        outputs = step()
        return lambda: [old.copy_(new) for old, new in zip(outputs, step(), strict=True)]


@pytest.mark.parametrize("family", ["sdxl", "pixart"])
def test_replayed_steps_equal_eager_ones(family, monkeypatch):
    model = train_briefly(build_model(family, solver="UniPCMultistepScheduler", guidance_stop=0.6))
    requests = [["a cat"], ["a dog"]]
    expected = [sample(model, prompts, create_generator(), 4) for prompts in requests]
    monkeypatch.setattr(graphs, "Recorder", MockRecorder)
    monkeypatch.setattr(
        sampler, "_select_denoiser", lambda _: graphs.build_graphed_denoiser(model, model.device)
    )
    actual = [sample(model, prompts, create_generator(), 4) for prompts in requests]
    torch.testing.assert_close(actual, expected)
    assert graphs._CACHES[model].recorder.record_count == 2


@torch.no_grad()
def test_graphs_are_bounded_and_discarded_when_the_weights_move(monkeypatch):
    monkeypatch.setattr(graphs, "Recorder", MockRecorder)
    monkeypatch.setattr(graphs, "MAX_GRAPH_COUNT", 2)
    model = build_model("pixart")
    noisy, timesteps, _ = build_inputs(model)
    denoiser = graphs.build_graphed_denoiser(model, model.device)
    for prompt in ("a", "a b", "a b c"):
        denoiser(noisy, timesteps, model.base.embed([prompt] * 2))
    assert len(graphs._CACHES[model].graphs) == 2
    graphs.build_graphed_denoiser(model.half(), model.device)
    assert not graphs._CACHES[model].graphs


def test_cpu_offload_moves_the_components_in_turn_and_frees_the_device(monkeypatch, tmp_path):
    """The device is "cpu:0", which torch tells from "cpu", and moves are recorded."""
    model = train_briefly(build_model("flux", steps=2), 1)
    expected = sample(model, PROMPTS, create_generator())
    model.enable_model_cpu_offload(device="cpu")
    names = {module: name for name, module in model.offload_pipeline.components.items()}
    resident, history, move_module = set(), [], torch.nn.Module.to

    def record_move(module, device, *arguments):
        if str(device) == "cpu":
            resident.discard(names[module])
        else:
            resident.add(names[module])
            history.append(names[module])
        return move_module(module, device, *arguments)

    monkeypatch.setattr(torch.nn.Module, "to", record_move)
    torch.testing.assert_close(sample(model, PROMPTS, create_generator()), expected)
    assert list(dict.fromkeys(history)) == ["text_encoder", "text_encoder_2", "networks", "vae"]
    assert not resident
    networks = set(model.offload_pipeline.networks.modules())
    assert networks >= {model.base.denoiser, model.branch, model.links}
    monkeypatch.undo()
    model.save_pretrained(tmp_path)
    restored = CollabModel.from_pretrained(tmp_path)
    torch.testing.assert_close(sample(restored, PROMPTS, create_generator()), expected)
