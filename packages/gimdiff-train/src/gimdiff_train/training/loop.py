"""The one training loop."""

import math
import time
from collections import defaultdict
from contextlib import closing
from typing import Any

import torch
from accelerate import Accelerator
from torch import nn

from gim_core import GimError
from gimdiff_train.training import distributed
from gimdiff_train.training.checkpoint import Checkpoint
from gimdiff_train.training.logger import Logger
from gimdiff_train.training.pass_planning import configure_passes
from gimdiff_train.training.stages.stage import Sliceable, Stage, select_evenly
from gimdiff_train.training.throughput import Throughput, count_example_flops
from gimdiff_train.training.time_budget import TimeBudget, compute_learning_rate
from gimdiff_train.training.train_state import TrainState

REPORT_COUNT, VALIDATION_OBJECTS = 10, 128


def fit_stage(
    stage: Stage[Any, Any],
    accelerator: Accelerator,
    checkpoint: Checkpoint,
    logger: Logger,
    deadline: float,
) -> TrainState:
    """Train from the checkpoint to the schedule's end, by `deadline` on the monotonic clock."""
    schedule, main = stage.schedule, accelerator.is_main_process
    plan = configure_passes(stage, accelerator)
    logger.log_plan(
        plan.micro_batch,
        plan.gradient_checkpointing,
        schedule.batch_size // accelerator.num_processes,
    )
    throughput = Throughput(schedule.batch_size, count_example_flops(stage))
    model = distributed.distribute_stage(stage, accelerator)
    train_state = TrainState(stage, schedule)
    step, position = checkpoint.read_progress()
    if step:
        checkpoint.load_state(train_state)
    stream = stage.iterate_batches(step, accelerator.process_index, accelerator.num_processes)
    time_budget = TimeBudget(schedule.steps, deadline)
    is_save_due = False

    def check_finite(value: float) -> None:
        if not math.isfinite(value):
            checkpoint.divergence_marker.touch()
            raise GimError(
                f"{logger.name} diverged at step {step}; lower its learning_rate and repeat the "
                "command, which resumes from the last finite checkpoint"
            )

    def write_report() -> None:
        with (
            stage.suspend_compilation(),
            time_budget.reporting.measure_duration(),
            torch.no_grad(),
            train_state.use_averaged_weights(),
        ):
            losses = _compute_validation_losses(stage, plan.micro_batch)
            check_finite(sum(losses.values()))
            logger.log_report(
                step, losses if stage.dataset.validation else {}, stage.render_preview()
            )

    step_count = step + math.ceil(schedule.steps - position)
    with closing(stream), logger.create_progress_bar(step, step_count) as bar:
        while position < schedule.steps:
            start = time.perf_counter()
            batch = next(stream)
            loading_seconds = time.perf_counter() - start
            losses = accumulate_step(stage, model, batch, plan.micro_batch, accelerator)
            norm, rate = train_state.clip_gradients(), compute_learning_rate(position, schedule)
            check_finite(norm)
            # Only now are these weights known to be finite.
            if is_save_due:
                with time_budget.saving.measure_duration():
                    checkpoint.save_state(train_state, step, position, main)
            train_state.apply_step(step, rate)

            step, before = step + 1, position
            position, is_save_due, is_report_due = distributed.broadcast_decision(
                accelerator, time_budget.record_step(position)
            )
            metrics = {"learning_rate": rate, "gradient_norm": norm}
            metrics |= throughput.record_step(time.perf_counter() - start, loading_seconds)
            bar.set_postfix_str(logger.log_step(step, losses, metrics), refresh=False)
            # Under a time limit, one step covers several of the schedule's.
            bar.total = step + math.ceil((schedule.steps - position) / (position - before))
            bar.update()
            tenths = [int(REPORT_COUNT * value / schedule.steps) for value in (before, position)]
            if is_report_due and tenths[0] < tenths[1] < REPORT_COUNT:
                write_report()
    write_report()
    checkpoint.save_state(train_state, step, position, main)
    return train_state


def _split_into_passes[Batch: Sliceable](batch: Batch, size: int) -> list[Batch]:
    return [batch[start : start + size] for start in range(0, len(batch), size)]


def accumulate_step[Batch: Sliceable](
    stage: Stage[Any, Batch],
    model: nn.Module,
    batch: Batch,
    pass_size: int,
    accelerator: Accelerator,
) -> dict[str, float]:
    """Accumulate the gradients of the mean loss, and return its terms over all processes."""
    passes, totals = _split_into_passes(batch, pass_size), []
    for micro_batch in passes:
        with distributed.accumulate_gradients(model, is_last_pass=micro_batch is passes[-1]):
            with stage.use_autocast():
                losses = model(micro_batch)
            terms = torch.stack(list(losses.values())) * (len(micro_batch) / len(batch))
            terms.sum().backward()
        totals.append(terms.detach())
    means = accelerator.reduce(torch.stack(totals).sum(dim=0), "sum") / accelerator.num_processes
    return dict(zip(losses, means.tolist(), strict=True))


def _compute_validation_losses(stage: Stage[Any, Any], pass_size: int) -> dict[str, float]:
    """Mean losses under the same noise every time. With nothing held out, a check for NaNs."""
    objects = (
        select_evenly(stage.dataset.validation, VALIDATION_OBJECTS) or stage.dataset.training[:1]
    )
    totals: dict[str, float] = defaultdict(float)
    for micro_batch in _split_into_passes(objects, pass_size):
        with stage.use_autocast():
            losses = stage(stage.load_validation_batch(micro_batch))
        for term, loss in losses.items():
            totals[term] += float(loss) * len(micro_batch) / len(objects)
    return dict(totals)
