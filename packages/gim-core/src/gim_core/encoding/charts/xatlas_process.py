"""xatlas in a child process, which can hang or crash without affecting the caller."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from weakref import finalize

import numpy as np

COMMAND = (sys.executable, "-P", str(Path(__file__).with_name("xatlas_worker.py")))
TIMEOUT_SECONDS = 30.0

# Starting a child takes longer than most jobs, so each thread of each process keeps its own.
_thread_state = threading.local()


class Worker:
    def __init__(self) -> None:
        # numpy would start a thread for every core, to no purpose.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        self.process = Popen(COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
        self.parent = os.getpid()
        finalize(self, _stop_process, self.process, self.parent)

    def send_request(self, request: bytes, reply_size: int) -> bytes:
        """The reply is short if the child exited or exceeded `TIMEOUT_SECONDS`."""
        assert self.process.stdin is not None
        assert self.process.stdout is not None
        deadline = threading.Timer(TIMEOUT_SECONDS, self.process.kill)
        deadline.start()
        try:
            self.process.stdin.write(request)
            self.process.stdin.flush()
            return self.process.stdout.read(reply_size)
        except OSError:
            return b""
        finally:
            deadline.cancel()


def unwrap_in_child(points: np.ndarray, faces: np.ndarray) -> np.ndarray | None:
    """(F, 3, 2) corner UVs for (P, 3) points and (F, 3) faces, or None if xatlas failed."""
    worker = vars(_thread_state).pop("worker", None)
    if worker is None or worker.parent != os.getpid() or worker.process.poll() is not None:
        worker = Worker()
    arrays = np.array([len(points), len(faces)], np.uint64), points.astype("f4"), faces.astype("u4")
    reply = worker.send_request(b"".join(array.tobytes() for array in arrays), 24 * len(faces))
    if len(reply) < 24 * len(faces):
        return None
    # Only a worker that answered in full is kept, so an interrupted one is never reused.
    _thread_state.worker = worker
    return np.frombuffer(reply, np.float32).reshape(-1, 3, 2).astype(np.float64)


def _stop_process(process: Popen[bytes], parent: int) -> None:
    if os.getpid() == parent:
        with suppress(OSError), process:
            process.kill()
