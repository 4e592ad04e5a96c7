"""How a stage moves through its schedule, and when it stops to save or to report."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from gimdiff_train.presets.schema import Schedule

CHECKPOINT_SECONDS, REPORT_SECONDS = 60.0, 30.0
# Minimum ratio of a periodic task's interval to its last duration.
MIN_INTERVAL_RATIO = 20
WARMUP_FRACTION, MAX_WARMUP_STEPS = 0.02, 1000
# Minimum time reserved for the last report, checkpoint and export.
FINISHING_SECONDS = 3.0


def compute_learning_rate(position: float, schedule: Schedule) -> float:
    """Linear warm-up, a constant phase, and a decay to zero."""
    warmup = (position + 1) / min(WARMUP_FRACTION * schedule.steps, MAX_WARMUP_STEPS)
    remaining_fraction = 1 - position / schedule.steps
    decay = (
        (remaining_fraction / schedule.decay_share) ** schedule.decay_power
        if schedule.decay_share
        else 1
    )
    return schedule.learning_rate * min(warmup, 1, decay)


def advance_position(
    position: float, steps: int, step_seconds: float, remaining_seconds: float
) -> float:
    """Move one step along the schedule, or more if the rest would not fit in the time left."""
    fraction = step_seconds / (step_seconds + max(remaining_seconds, 0) + 1e-9)
    return (
        steps
        if remaining_seconds <= 0
        else min(position + max(1, fraction * (steps - position)), steps)
    )


class PeriodicTask:
    """Due after `every_seconds`, or `MIN_INTERVAL_RATIO` times its duration if that is more."""

    def __init__(self, every_seconds: float) -> None:
        self.every_seconds, self.seconds, self.completion_time = (
            every_seconds,
            0.0,
            time.monotonic(),
        )

    def is_due(self) -> bool:
        return time.monotonic() - self.completion_time >= max(
            self.every_seconds, MIN_INTERVAL_RATIO * self.seconds
        )

    @contextmanager
    def measure_duration(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        self.completion_time = time.monotonic()
        self.seconds = self.completion_time - start


class TimeBudget:
    """Keeps time for a stage that must be finished by `deadline`, on the monotonic clock."""

    def __init__(self, steps: int, deadline: float) -> None:
        self.steps, self.deadline = steps, deadline
        self.saving, self.reporting = PeriodicTask(CHECKPOINT_SECONDS), PeriodicTask(REPORT_SECONDS)
        self.last_step_time, self.step_seconds, self.is_warm = time.monotonic(), 0.0, False

    def record_step(self, position: float) -> tuple[float, bool, bool]:
        """The next position in the schedule, and whether a checkpoint and a report are due."""
        now = time.monotonic()
        self.last_step_time, self.step_seconds = now, now - self.last_step_time
        # The first step may compile for a minute, which would skip the learning rate's warm-up.
        step_seconds, self.is_warm = self.step_seconds * self.is_warm, True
        finishing = 2 * self.saving.seconds + max(1.5 * self.reporting.seconds, FINISHING_SECONDS)
        position = advance_position(
            position, self.steps, step_seconds, self.deadline - now - finishing
        )
        return position, self.saving.is_due(), self.reporting.is_due()
