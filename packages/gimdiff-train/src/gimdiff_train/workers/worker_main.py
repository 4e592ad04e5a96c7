"""The process that `worker.py` starts. It runs each call that arrives on standard input."""

import os
import pickle
import pkgutil
import signal
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    # A library's standard output must not corrupt the replies.
    os.dup2(2, 1)

    def send_reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    # On Windows, loading a library can block while another thread reads standard input.
    try:
        pkgutil.resolve_name(sys.argv[1])()
    except Exception as error:
        send_reply(f"{type(error).__name__}: {error}")
        return
    calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
    threading.Thread(target=_receive_calls, args=(calls,), daemon=True).start()
    send_reply(os.getpid())
    while True:
        send_reply(calls.get()())


def _receive_calls(calls: SimpleQueue[Callable[[], object]]) -> None:
    """Input ends when the parent dies, and then even a worker that hangs must exit."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
