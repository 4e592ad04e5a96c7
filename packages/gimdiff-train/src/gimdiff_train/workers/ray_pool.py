"""A pool on a Ray cluster. Each task passes its call to a `Worker`, so the limits are the same."""

import logging
import signal
import socket
import time
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from gim_core import GimError
from gimdiff_train.workers.pool import Call
from gimdiff_train.workers.worker import Limits, Worker, WorkerFailure

try:
    import ray
    from ray import exceptions
except ImportError as error:
    raise GimError(
        "running on a cluster needs Ray; install the extra named `ray` on Python 3.14, "
        "as Ray has no build for 3.15"
    ) from error

# A task whose machine is lost is retried this many times.
RETRIES = 3
RECOUNT_SECONDS, CONNECT_SECONDS = 5.0, 10.0


class RayPool:
    """`directory` must be at the same path on every machine. Results come back over the network."""

    def __init__(self, address: str, directory: Path, limits: Limits, initialiser: str) -> None:
        self._owns_connection = not ray.is_initialized()
        self._sigterm_handler = signal.getsignal(signal.SIGTERM)
        if self._owns_connection:
            try:
                _check_connection(address)
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, RuntimeError, ValueError) as error:
                cause = str(error).partition("\n")[0]
                raise GimError(f"no Ray cluster answers at {address}: {cause}") from error
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES)(_run_call)
        self._directory, self._limits, self._initialiser = directory, limits, initialiser
        self._core_count, self._recount_at = 1, 0.0

    def count_workers(self) -> int:
        """Machines may join or leave during a run."""
        if time.monotonic() >= self._recount_at:
            self._core_count = max(int(ray.cluster_resources().get("CPU", 0)), 1)
            self._recount_at = time.monotonic() + RECOUNT_SECONDS
        return self._core_count

    def submit_call[Result](self, call: Call[Result]) -> Future[Result | WorkerFailure]:
        return self._task.remote(call, self._directory, self._limits, self._initialiser).future()

    def get_result[Result](self, future: Future[Result | WorkerFailure]) -> Result | WorkerFailure:
        try:
            return future.result()
        except (exceptions.WorkerCrashedError, exceptions.OutOfMemoryError) as error:
            return WorkerFailure(f"Ray lost it {RETRIES + 1} times ({type(error).__name__})")
        except exceptions.RayError as error:
            cause = str(getattr(error, "cause", error)).strip().partition("\n")[0]
            raise GimError(f"the Ray cluster failed: {cause}") from error

    def close(self) -> None:
        if self._owns_connection:
            ray.shutdown()
            # On the main thread, `ray.init` installs a handler that `ray.shutdown` leaves behind.
            if signal.getsignal(signal.SIGTERM) != self._sigterm_handler:
                signal.signal(signal.SIGTERM, self._sigterm_handler)


def _check_connection(address: str) -> None:
    """Ray would retry a mistyped address for minutes."""
    if address != "auto":
        parts = urlsplit(address if "//" in address else f"//{address}")
        if not parts.port:
            raise ValueError("expected HOST:PORT or auto")
        socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()


def _run_call[Result](
    call: Call[Result], directory: Path, limits: Limits, initialiser: str
) -> Result | WorkerFailure:
    if not directory.is_dir():
        raise GimError(
            f"{socket.gethostname()} has no directory {directory}; mount it on every machine"
        )
    return _get_worker(limits, initialiser).run_call(call)


@cache
def _get_worker(limits: Limits, initialiser: str) -> Worker:
    return Worker(limits, initialiser)
