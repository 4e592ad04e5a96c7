"""How many CPU threads a small model runs on.

Each of its thousands of short operations waits for all of torch's threads, so a thread that shares
its core with another process makes it several times slower than one thread alone.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import torch

# The operating system counts idle time in ticks of about 10 ms.
MIN_WINDOW_SECONDS = 0.05
# A core counts as free if other processes use at most this fraction of it.
MAX_BUSY_FRACTION = 0.4
# With more threads, MKL splits small matrix products in ways that change their rounding.
MAX_THREAD_COUNT = 8
_THREAD_COUNT_LOCK = threading.RLock()
_THREAD_STATE = threading.local()


class ThreadScaler:
    """Sets torch's thread count to the number of free cores, up to `max_thread_count`."""

    def __init__(self, max_thread_count: int) -> None:
        self.max_thread_count = max_thread_count
        self.window_start, self.available_seconds = time.monotonic(), read_available_seconds()

    def update_thread_count(self, *_: object) -> None:
        """Measure the cores since the last update. This can be a `callback_on_step_end`."""
        now = time.monotonic()
        if (elapsed := now - self.window_start) < MIN_WINDOW_SECONDS:
            return
        available_seconds = read_available_seconds()
        core_count = int((available_seconds - self.available_seconds) / elapsed + MAX_BUSY_FRACTION)
        self.window_start, self.available_seconds = now, available_seconds
        _set_thread_count(max(1, min(core_count, self.max_thread_count)))


@contextmanager
def limit_threads() -> Iterator[ThreadScaler]:
    """Run on one thread until the scaler is updated, and restore the caller's setting on exit."""
    if getattr(_THREAD_STATE, "is_pinned", False):
        yield ThreadScaler(1)
        return
    with _THREAD_COUNT_LOCK:
        original = torch.get_num_threads()
        _set_thread_count(1)
        try:
            yield ThreadScaler(min(original, MAX_THREAD_COUNT))
        finally:
            _set_thread_count(original)


def pin_current_thread() -> None:
    """Keep a worker on one torch thread for good, while its parent is inside `limit_threads`."""
    _THREAD_STATE.is_pinned = True
    _set_thread_count(1)


def read_available_seconds() -> float:
    """The CPU time of this process, plus the idle time of the cores that it may run on."""
    cores = psutil.cpu_times(percpu=True)
    if hasattr(os, "sched_getaffinity") and len(cores) > max(allowed := os.sched_getaffinity(0)):
        cores = [cores[index] for index in allowed]
    return time.process_time() + sum(core.idle + getattr(core, "iowait", 0) for core in cores)


def _set_thread_count(count: int) -> None:
    if count != torch.get_num_threads():  # Setting it restarts a thread pool.
        torch.set_num_threads(count)
