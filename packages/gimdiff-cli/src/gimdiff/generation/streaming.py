"""Overlap two steps of a stream: producing the next item, and processing the previous ones."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context

# On a GPU, meshing a 768×768 image takes longer than denoising it, and up to 0.7 GB.
WORKER_COUNT = 2


def map_in_background[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    buffer_size: int,
    worker_count: int = WORKER_COUNT,
) -> Generator[tuple[Item, Result]]:
    """Yield each item with its result, in order. Only `items` is iterated in the caller's thread.

    At most `buffer_size` items are pending while the next is produced. Unlike `Executor.map`, this
    yields finished results before it fills the buffer, and before it raises an error of `items`.
    """
    pending: deque[tuple[Item, Future[Result]]] = deque()
    pool, iterator = ThreadPoolExecutor(worker_count), iter(items)

    def pop_results(max_pending: int) -> Generator[tuple[Item, Result]]:
        while pending and (len(pending) > max_pending or pending[0][1].done()):
            item, future = pending.popleft()
            yield item, future.result()

    try:
        while True:
            try:
                item = next(iterator)
            except StopIteration:
                break
            except Exception:
                yield from pop_results(0)
                raise
            # The context carries the caller's `record_warnings`.
            pending.append((item, pool.submit(copy_context().run, function, item)))
            yield from pop_results(buffer_size)
        yield from pop_results(0)
    finally:
        pool.shutdown(cancel_futures=True)
