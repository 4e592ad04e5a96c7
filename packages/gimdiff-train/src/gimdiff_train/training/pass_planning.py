"""Choose the micro-batch and gradient checkpointing from the device's memory."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakSet

import torch
from accelerate import Accelerator
from torch import Tensor

from gimdiff_train.training.distributed import get_host_memory, is_sharded
from gimdiff_train.training.stages.stage import Stage, select_evenly

# The fraction of the memory that is planned for. The rest covers fragmentation and workspaces.
USABLE_FRACTION = 0.9
# Main memory is shared with other programs, and large passes are no faster on a CPU.
MAX_HOST_FRACTION = 0.25
# A pass's peak memory, relative to the tensors that it saves for the backward pass.
PEAK_RATIO = 1.25
# The most that one recomputed block holds of a network's activations.
RECOMPUTED_FRACTION = 0.2
# Checkpointing costs a third more arithmetic, so it is used only if fewer examples than this fit.
MIN_MICRO_BATCH = 2
# A plan that is estimated to need more than this fraction of its budget is tried first, on the
# devices where running out of memory raises an exception.
TRIAL_FRACTION, TRIAL_DEVICES = 0.3, ("cuda",)
# The fraction of the budget that a trial must leave free.
TRIAL_MARGIN = 0.08


class PassPlan(NamedTuple):
    """How one process computes its part of a step."""

    micro_batch: int
    gradient_checkpointing: bool


class Activations(NamedTuple):
    """The peak memory of a pass, which is linear in its number of examples."""

    fixed_bytes: float
    example_bytes: float

    def estimate_bytes(self, example_count: int) -> float:
        return self.fixed_bytes + self.example_bytes * example_count


def configure_passes(stage: Stage[Any, Any], accelerator: Accelerator) -> PassPlan:
    """Apply the fastest plan that fits and agrees with the preset, or else the smallest one.

    Every process calls this before the stage is distributed, and all get the same plan.
    """
    schedule = stage.schedule
    batch_size = schedule.batch_size // accelerator.num_processes
    plans = list_plans(batch_size, schedule.micro_batch, schedule.gradient_checkpointing)
    if len(plans) > 1:
        state_bytes = _estimate_state_bytes(stage, accelerator)
        index = torch.tensor([_find_fitting_plan(stage, plans, state_bytes)], device=stage.device)
        plans = plans[int(accelerator.gather(index).max()) :]
    stage.set_gradient_checkpointing(plans[0].gradient_checkpointing)
    return plans[0]


def list_plans(
    batch_size: int, micro_batch: int | None, gradient_checkpointing: bool | None
) -> list[PassPlan]:
    """Fastest first. A chosen micro-batch is the smallest that gives its number of passes."""
    sizes = sorted({-(-batch_size // count) for count in range(1, batch_size + 1)}, reverse=True)
    if micro_batch:
        sizes = [min(micro_batch, batch_size)]
    if gradient_checkpointing is not None:
        return [PassPlan(size, gradient_checkpointing) for size in sizes]
    minimum = min(MIN_MICRO_BATCH, sizes[0])
    plain = [PassPlan(size, False) for size in sizes if size >= minimum]
    return plain + [PassPlan(size, True) for size in sizes]


def _find_fitting_plan(stage: Stage[Any, Any], plans: list[PassPlan], state_bytes: int) -> int:
    budget = _measure_activation_budget(stage, state_bytes)
    # One example's pass overestimates each further one's, but usually settles the matter.
    stage.set_gradient_checkpointing(False)
    single_bytes = PEAK_RATIO * measure_saved_bytes(stage, 1)
    if single_bytes * plans[0].micro_batch <= TRIAL_FRACTION * budget:
        return 0
    reserved_bytes = state_bytes + int(TRIAL_MARGIN * max(budget, 0))
    for index, required_bytes in enumerate(_estimate_plans(stage, plans[:-1])):
        needs_trial = (
            stage.device.type in TRIAL_DEVICES and required_bytes > TRIAL_FRACTION * budget
        )
        if required_bytes <= budget and (
            not needs_trial or _try_plan(stage, plans[index], reserved_bytes)
        ):
            return index
    return len(plans) - 1


def _estimate_plans(stage: Stage[Any, Any], plans: list[PassPlan]) -> Iterator[float]:
    plain, checkpointed = (_measure_activations(stage, enabled) for enabled in (False, True))
    for size, gradient_checkpointing in plans:
        plain_bytes = plain.estimate_bytes(size)
        saved_bytes = checkpointed.estimate_bytes(size) + RECOMPUTED_FRACTION * plain_bytes
        yield min(saved_bytes, plain_bytes) if gradient_checkpointing else plain_bytes


def _measure_activations(stage: Stage[Any, Any], gradient_checkpointing: bool) -> Activations:
    stage.set_gradient_checkpointing(gradient_checkpointing)
    one, two = (PEAK_RATIO * measure_saved_bytes(stage, count) for count in (1, 2))
    return Activations(2 * one - two, two - one)


def measure_saved_bytes(stage: Stage[Any, Any], example_count: int) -> int:
    """The bytes that a pass saves for its backward pass, less the weights. None are kept."""
    seen = WeakSet(weight.untyped_storage() for weight in stage.parameters())
    byte_count = 0

    def count_tensor(tensor: Tensor) -> None:
        nonlocal byte_count
        if (storage := tensor.untyped_storage()) not in seen:
            seen.add(storage)
            byte_count += storage.nbytes()

    batch = stage.load_validation_batch(stage.dataset.training[:1] * example_count)
    hooks = torch.autograd.graph.saved_tensors_hooks(count_tensor, lambda _: torch.empty(0))
    with stage.suspend_compilation(), stage.use_autocast(), hooks:
        stage(batch)
    return byte_count


def _try_plan(stage: Stage[Any, Any], plan: PassPlan, reserved_bytes: int) -> bool:
    """Whether a real pass fits beside `reserved_bytes`, for the optimiser's state and a margin."""
    stage.set_gradient_checkpointing(plan.gradient_checkpointing)
    objects = select_evenly(stage.dataset.training, plan.micro_batch) * plan.micro_batch
    try:
        batch = stage.load_validation_batch(objects[: plan.micro_batch])
        _reserved = torch.empty(reserved_bytes, dtype=torch.uint8, device=stage.device)
        with stage.use_autocast():
            losses = stage(batch)
        torch.stack(list(losses.values())).sum().backward()
    except torch.OutOfMemoryError:
        return False
    finally:
        stage.zero_grad()
    return True


def _estimate_state_bytes(stage: Stage[Any, Any], accelerator: Accelerator) -> int:
    """What training adds to the weights: gradients, two moments, the average and DDP's buckets."""
    weight_bytes = sum(weight.nbytes for weight in stage.parameters() if weight.requires_grad)
    copy_count = 3 + bool(stage.schedule.ema)
    if is_sharded(accelerator):
        return weight_bytes * copy_count // accelerator.num_processes
    return weight_bytes * (copy_count + (accelerator.num_processes > 1))


def _measure_activation_budget(stage: Stage[Any, Any], state_bytes: int) -> float:
    """On a CPU this follows from the total memory, so a resumed run gets the same plan."""
    if stage.device.type == "cuda":
        torch.cuda.empty_cache()
        free_bytes, total_bytes = torch.cuda.mem_get_info(stage.device)
        return free_bytes - (1 - USABLE_FRACTION) * total_bytes - state_bytes
    total_bytes = get_host_memory()
    used_bytes = sum(weight.nbytes for weight in stage.parameters()) + state_bytes
    return min(USABLE_FRACTION * total_bytes - used_bytes, MAX_HOST_FRACTION * total_bytes)
