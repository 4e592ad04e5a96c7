"""Call functions in a child process, whose crash does not end the caller.

`multiprocessing` would import the caller's script again in each child, and so rerun a script that
has no `__main__` guard.
"""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from subprocess import PIPE, Popen

from gim_core.errors import GimError

COMMAND = (sys.executable, "-P", "-c", f"from {__name__} import serve_calls; serve_calls()")


class Worker:
    """The process starts at the first call, and again after a crash."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None

    def run_call[Result](self, call: Callable[[], Result]) -> Result:
        """`call` and its result must be picklable. Raises a `GimError` if the process exits."""
        if self._process is None:
            environment = os.environ | {
                "OPENBLAS_NUM_THREADS": "1",
                "PYTHONPATH": os.pathsep.join(sys.path),
            }
            self._process = Popen(COMMAND, stdin=PIPE, stdout=PIPE, env=environment)
        process = self._process
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.stop_process()
            raise GimError(
                f"its worker exited with status {process.returncode}; "
                "if memory ran out, use fewer workers"
            ) from error

    def stop_process(self) -> None:
        """Close the pipes and wait. Call it only while no call is running."""
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                pass


def serve_calls() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library may print.
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), replies:
        while True:
            pickle.dump(pickle.load(sys.stdin.buffer)(), replies)
            replies.flush()
    gc.freeze()  # Collecting numba's objects at exit takes longer than a conversion.
