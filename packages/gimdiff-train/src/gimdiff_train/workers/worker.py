"""A child process that can hang, crash or exhaust memory without affecting its caller."""

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE, Popen

import psutil

from gim_core import GimError

COMMAND = (sys.executable, "-P", "-m", "gimdiff_train.workers.worker_main")
# There is a worker for each core already.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
POLL_SECONDS = 0.05
BROKEN_PIPE = (OSError, EOFError, pickle.UnpicklingError)


@dataclass(frozen=True)
class Limits:
    """The timeout and the memory limit of one call."""

    seconds: float = 300.0
    gigabytes: float = 4.0

    def __post_init__(self) -> None:
        if not (self.seconds > 0 and self.gigabytes > 0):
            raise GimError(
                "expected a timeout and a memory limit above zero, "
                f"got {self.seconds:g} s and {self.gigabytes:g} GB"
            )


@dataclass(frozen=True)
class WorkerFailure:
    """The result of a call whose process crashed or exceeded its `Limits`."""

    reason: str


class Worker:
    """Runs one call at a time. The process starts when needed, and again after it is lost.

    `initialiser` names, as "module:function", what the process runs before its first call.
    """

    def __init__(self, limits: Limits, initialiser: str) -> None:
        self._command = (*COMMAND, initialiser)
        self._limits = limits
        self._child: Popen[bytes] | None = None
        self._io_thread = ThreadPoolExecutor(1)
        self._closed = False

    def run_call[Result](self, call: Callable[[], Result]) -> Result | WorkerFailure:
        """Return what the picklable `call` returns, or `WorkerFailure`."""
        if self._child and self._child.poll() is not None:
            self.stop_process()
        child = self._child or self._start_process()
        reply: Future[Result] = self._io_thread.submit(_send_call, child, call)
        deadline, reason = time.monotonic() + self._limits.seconds, ""
        while not reason and not wait([reply], POLL_SECONDS).done:
            if self._measure_gigabytes() > self._limits.gigabytes:
                reason = f"it needed more than {self._limits.gigabytes:g} GB; raise --memory"
            elif time.monotonic() > deadline:
                reason = f"it took more than {self._limits.seconds:g} s; raise --timeout"
        if not reason:
            with suppress(*BROKEN_PIPE):
                result = reply.result()
                # Memory that one mesh left behind must not count against the next.
                if self._measure_gigabytes() > self._limits.gigabytes / 2:
                    self.stop_process()
                return result
        exit_code = self.stop_process()
        return WorkerFailure(
            reason or f"it crashed the converter ({_describe_exit_code(exit_code)})"
        )

    def interrupt_call(self) -> None:
        """From any thread: end the running call, and reject further ones."""
        self._closed = True
        if child := self._child:
            _kill_process_tree(child)

    def stop_process(self) -> int:
        """End the process, and return its exit code."""
        child, self._child = self._child, None
        if child is None:
            return 0
        with suppress(OSError), child:
            _kill_process_tree(child)
        return child.wait()

    def _start_process(self) -> Popen[bytes]:
        paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._child = child = Popen(
            self._command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            env=os.environ | ONE_THREAD | paths,
        )
        assert child.stdout is not None
        handshake = None
        with suppress(*BROKEN_PIPE):
            handshake = None if self._closed else pickle.load(child.stdout)
        if not isinstance(handshake, int):
            exit_code = self.stop_process()
            raise GimError(
                f"a worker could not start: {handshake or _describe_exit_code(exit_code)}"
            )
        # In a virtual environment on Windows, the child is only a launcher of this process.
        self._process = psutil.Process(handshake)
        return child

    def _measure_gigabytes(self) -> float:
        try:
            return float(self._process.memory_info().rss / 1e9)
        except psutil.Error:
            return 0.0


def _send_call[Result](child: Popen[bytes], call: Callable[[], Result]) -> Result:
    assert child.stdin is not None
    assert child.stdout is not None
    pickle.dump(call, child.stdin)
    child.stdin.flush()
    return pickle.load(child.stdout)


def _kill_process_tree(child: Popen[bytes]) -> None:
    if child.poll() is not None:
        return
    with suppress(psutil.Error):
        for process in psutil.Process(child.pid).children(recursive=True):
            process.kill()
    child.kill()


def _describe_exit_code(exit_code: int) -> str:
    return (exit_code < 0 and signal.strsignal(-exit_code)) or f"exit code {exit_code}"
