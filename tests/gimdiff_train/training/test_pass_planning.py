"""The micro-batch and gradient checkpointing that fit in memory, and the measured throughput."""

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.nn.functional import scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint

from gimdiff_train import Dataset
from gimdiff_train.presets.schema import Schedule
from gimdiff_train.training import distributed, pass_planning, runner
from gimdiff_train.training.job import Job
from gimdiff_train.training.planning import plan_jobs
from gimdiff_train.training.stages.stage import Stage
from gimdiff_train.training.throughput import Throughput, count_example_flops

WIDTH, LAYER_COUNT = 16, 20
# Each layer saves its float32 input, and the last output is saved too.
EXAMPLE_BYTES = 4 * WIDTH * (LAYER_COUNT + 1)


class PerceptronStage(Stage):
    """Its activations and operations are known exactly."""

    iterate_batches = render_preview = export_networks = None

    def __init__(self, dataset, **settings):
        schedule = Schedule(batch_size=12, mixed_precision=False, **settings)
        job = Job("", Dataset(dataset), None, schedule, 32, None, None, None, ())
        super().__init__(job, torch.device("cpu"))
        self.layers = torch.nn.Sequential(*(torch.nn.Linear(WIDTH, WIDTH) for _ in range(20)))
        self.is_checkpointed = False

    def set_gradient_checkpointing(self, enabled):
        self.is_checkpointed = enabled

    def load_validation_batch(self, objects):
        return torch.ones(len(objects), WIDTH, requires_grad=True)

    def forward(self, batch):
        if self.is_checkpointed:
            return {"loss": checkpoint(self.layers, batch, use_reentrant=False).square().mean()}
        return {"loss": self.layers(batch).square().mean()}


def test_saved_activations_are_counted_once_and_without_the_weights(dataset):
    stage = PerceptronStage(dataset)
    assert pass_planning.measure_saved_bytes(stage, 3) == 3 * EXAMPLE_BYTES


@pytest.mark.parametrize(
    ("fitting_examples", "settings", "expected"),
    [
        (1000, {}, (12, False)),
        (12.5, {}, (12, False)),
        (11.5, {}, (6, False)),
        (5.5, {}, (4, False)),
        (2.5, {}, (2, False)),
        (1.5, {}, (4, True)),
        (-1, {}, (1, True)),
        (2.5, {"micro_batch": 5}, (5, True)),
        (1000, {"micro_batch": 50}, (12, False)),
        (1.5, {"gradient_checkpointing": False}, (1, False)),
        (1000, {"gradient_checkpointing": True}, (12, True)),
        (-1, {"micro_batch": 5, "gradient_checkpointing": False}, (5, False)),
    ],
)
def test_the_fastest_plan_that_fits_is_chosen_and_settings_are_kept(
    fitting_examples, settings, expected, dataset, monkeypatch
):
    budget = fitting_examples * pass_planning.PEAK_RATIO * EXAMPLE_BYTES
    monkeypatch.setattr(pass_planning, "_measure_activation_budget", lambda *_: budget)
    stage = PerceptronStage(dataset, **settings)
    assert pass_planning.configure_passes(stage, distributed.create_accelerator()) == expected
    assert stage.is_checkpointed == expected[1]


@pytest.mark.parametrize(("max_examples", "expected"), [(5, (4, False)), (0, (1, True))])
def test_a_plan_that_runs_out_of_memory_in_its_trial_is_passed_over(
    max_examples, expected, dataset, monkeypatch
):
    monkeypatch.setattr(pass_planning, "_measure_activation_budget", lambda *_: 20 * EXAMPLE_BYTES)
    monkeypatch.setattr(pass_planning, "TRIAL_DEVICES", ("cpu",))
    monkeypatch.setattr(pass_planning, "TRIAL_FRACTION", 0)
    stage = PerceptronStage(dataset)

    def limit_batch(module, gradients):
        if len(gradients[0]) > max_examples:
            raise torch.OutOfMemoryError

    stage.layers[0].register_full_backward_pre_hook(limit_batch)
    assert pass_planning.configure_passes(stage, distributed.create_accelerator()) == expected
    assert all(weight.grad is None for weight in stage.parameters())


@pytest.mark.parametrize("name", ["vae", "base", "collab"])
def test_a_stages_checkpointing_can_be_switched_on_and_off(name, run, dataset, preset):
    job = plan_jobs([name], Dataset(dataset), preset, run, None)[0]
    stage, byte_counts = runner._build_stage(job, torch.device("cpu")), []
    for enabled in (False, True, False):
        stage.set_gradient_checkpointing(enabled)
        byte_counts.append(pass_planning.measure_saved_bytes(stage, 2))
    assert byte_counts[0] == byte_counts[2] > byte_counts[1]


def test_flops_cover_both_passes_and_the_cpus_fused_attention(dataset):
    stage = PerceptronStage(dataset)
    assert count_example_flops(stage) == 3 * LAYER_COUNT * 2 * WIDTH**2
    assert all(weight.grad is None for weight in stage.parameters())
    stage.forward = lambda x: {
        "loss": scaled_dot_product_attention(*[x.view(1, 1, 2, 8)] * 3).sum()
    }
    # Two products forwards, and five backwards, as the scores are recomputed.
    assert count_example_flops(stage) == 7 * 2 * (2 * 2 * 8)


def test_throughput_averages_the_steps_after_the_first():
    throughput = Throughput(batch_size=6, example_flops=10)
    metrics = [throughput.record_step(*seconds) for seconds in [(60, 5), (1, 0), (3, 1)]]
    assert metrics[-1] == {"samples_per_second": 3, "loading_share": 0.25, "flops_per_second": 30}


def test_throughput_is_logged(run):
    events = EventAccumulator(str(run / "logs/collab")).Reload()
    for name in ("samples_per_second", "loading_share", "flops_per_second"):
        assert events.Scalars(f"optimisation/{name}")[0].value > 0
