"""Distribute calls over worker processes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from queue import LifoQueue
from typing import Protocol

from gimdiff_train.workers.worker import Limits, Worker, WorkerFailure

type Call[Result] = Callable[[], Result]


class Pool(Protocol):
    """Runs picklable calls in other processes. One pool serves calls of any result type."""

    def count_workers(self) -> int:
        """The number of calls that can run concurrently."""

    def submit_call[Result](self, call: Call[Result]) -> Future[Result | WorkerFailure]: ...

    def get_result[Result](self, future: Future[Result | WorkerFailure]) -> Result | WorkerFailure:
        """The return value of `Worker.run_call`."""

    def close(self) -> None: ...


def run_calls[Key, Result](
    pool: Pool, calls: Iterable[tuple[Key, Call[Result]]]
) -> Iterator[tuple[Key, Result | WorkerFailure]]:
    """Yield results in completion order. At most twice the pool's size are pending at a time."""
    running: dict[Future[Result | WorkerFailure], Key] = {}

    def collect_results() -> Iterator[tuple[Key, Result | WorkerFailure]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), pool.get_result(future)

    for key, call in calls:
        running[pool.submit_call(call)] = key
        if len(running) >= 2 * pool.count_workers():
            yield from collect_results()
    while running:
        yield from collect_results()


class LocalPool:
    """Workers on this machine, each supervised by a thread."""

    def __init__(self, worker_count: int, limits: Limits, initialiser: str) -> None:
        self._workers = [Worker(limits, initialiser) for _ in range(worker_count)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(worker_count)

    def count_workers(self) -> int:
        return len(self._workers)

    def submit_call[Result](self, call: Call[Result]) -> Future[Result | WorkerFailure]:
        return self._threads.submit(self._run_call, call)

    def get_result[Result](self, future: Future[Result | WorkerFailure]) -> Result | WorkerFailure:
        return future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.interrupt_call()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop_process()

    def _run_call[Result](self, call: Call[Result]) -> Result | WorkerFailure:
        worker = self._idle.get()
        try:
            return worker.run_call(call)
        finally:
            self._idle.put(worker)
