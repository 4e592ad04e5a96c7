"""A stage's TensorBoard curves and preview images."""

import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image
from torch.utils.tensorboard import SummaryWriter

from gim_core.files import stage_output
from gimdiff_train.progress import ProgressBar

SMOOTHING = 0.98
EVERY_STEPS = 10


class Logger:
    """`enabled` in the main process only. Events after `first_step`, from a crash, are purged."""

    def __init__(self, run: Path, name: str, first_step: int, enabled: bool) -> None:
        self.name, self.previews = name, run / "previews"
        self.smoothed: dict[str, float] = {}
        self.writer = None
        if enabled:
            self.previews.mkdir(exist_ok=True)
            self.writer = SummaryWriter(
                run / "logs" / name, purge_step=first_step + 1, flush_secs=20
            )

    def create_progress_bar(self, done: int, steps: int) -> ProgressBar:
        options = {"mininterval": get_refresh_seconds(), "miniters": 1}
        return ProgressBar(None, self.name, steps, initial=done, disable=not self.writer, **options)

    def log_plan(self, micro_batch: int, gradient_checkpointing: bool, batch_size: int) -> None:
        """Silent for the plainest plan, in which a process's `batch_size` takes one pass."""
        if self.writer and (gradient_checkpointing or micro_batch < batch_size):
            print(
                f"{self.name}: micro_batch = {micro_batch}, "
                f"gradient_checkpointing = {str(gradient_checkpointing).lower()}",
                file=sys.stderr,
            )

    def log_step(self, step: int, losses: Mapping[str, float], metrics: Mapping[str, float]) -> str:
        """Return the smoothed losses and the throughput, for the progress bar."""
        for term, loss in losses.items():
            self.smoothed[term] = SMOOTHING * self.smoothed.get(term, loss) + (1 - SMOOTHING) * loss
        if step % EVERY_STEPS == 1:
            self._write_scalars("training", losses, step)
            self._write_scalars("optimisation", metrics, step)
        terms = [f"{term}={loss:.3g}" for term, loss in self.smoothed.items()]
        return ", ".join([*terms, format_throughput(metrics)])

    def log_report(self, step: int, validation: Mapping[str, float], image: Image.Image) -> None:
        self._write_scalars("validation", validation, step)
        if self.writer:
            self.writer.add_image("samples", np.asarray(image), step, dataformats="HWC")
            with stage_output(self.previews / f"{self.name}-{step:07}.png") as temporary:
                image.save(temporary)

    def close(self) -> None:
        if self.writer:
            self.writer.close()

    def _write_scalars(self, group: str, values: Mapping[str, float], step: int) -> None:
        if self.writer:
            for name, value in values.items():
                self.writer.add_scalar(f"{group}/{name}", value, step)


def get_refresh_seconds() -> int:
    """Of a progress bar. In a log file, every refresh stays."""
    return 1 if sys.stderr.isatty() else 30


def format_throughput(metrics: Mapping[str, float]) -> str:
    flops = ProgressBar.format_sizeof(metrics["flops_per_second"], "FLOP/s")
    return (
        f"{metrics['samples_per_second']:.1f} samples/s, "
        f"{metrics['loading_share']:.0%} loading, {flops}"
    )
