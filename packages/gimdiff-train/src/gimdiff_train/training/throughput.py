"""A stage's samples a second, the time that it waits for data, and its FLOP/s."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import torch
from torch.utils import flop_counter

from gimdiff_train.training.stages.stage import Stage

WINDOW_STEPS = 50


class Throughput:
    """Averages over the last steps. `batch_size` and the rates are for all processes together."""

    def __init__(self, batch_size: int, example_flops: float) -> None:
        self.batch_size, self.example_flops = batch_size, example_flops
        self.durations: deque[tuple[float, float]] = deque(maxlen=WINDOW_STEPS)
        self.step_count = 0

    def record_step(self, step_seconds: float, loading_seconds: float) -> dict[str, float]:
        # The first step includes compiling, and its batch was not loaded ahead.
        if self.step_count == 1:
            self.durations.clear()
        self.step_count += 1
        self.durations.append((step_seconds, loading_seconds))
        seconds, loading = map(sum, zip(*self.durations, strict=True))
        samples_per_second = self.batch_size * len(self.durations) / seconds
        return {
            "samples_per_second": samples_per_second,
            "loading_share": loading / seconds,
            "flops_per_second": samples_per_second * self.example_flops,
        }


def count_example_flops(stage: Stage[Any, Any]) -> int:
    """In the matrix products and convolutions of both passes, with any recomputation."""
    aten = torch.ops.aten
    # torch's counter knows only the fused attention kernels of CUDA.
    cpu_attention = {
        aten._scaled_dot_product_flash_attention_for_cpu: _count_attention_flops,
        aten._scaled_dot_product_flash_attention_for_cpu_backward: _count_attention_backward_flops,
    }
    counter = flop_counter.FlopCounterMode(display=False, custom_mapping=cpu_attention)
    batch = stage.load_validation_batch(stage.dataset.training[:1])
    with stage.suspend_compilation(), counter:
        with stage.use_autocast():
            losses = stage(batch)
        torch.stack(list(losses.values())).sum().backward()
    stage.zero_grad()
    return counter.get_total_flops()


def _count_attention_flops(*shapes: Sequence[int], **_: object) -> int:
    return flop_counter.sdpa_flop_count(*shapes[:3])


def _count_attention_backward_flops(*shapes: Sequence[int], **_: object) -> int:
    return flop_counter.sdpa_backward_flop_count(*shapes[:4])
