"""Load batches through torch's `DataLoader`, into pinned memory, ahead of their use.

The workers are threads. Reading, decompression and the image kernels release the GIL, and worker
processes would need a large /dev/shm and a `__main__` guard in every script that calls `train`.
"""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch
from torch.utils.data import DataLoader, Dataset

MAX_DEFAULT_THREADS = 8


class MappedDataset[Key, Example](Dataset[Example]):
    """`load_example` of each key, with a batch's keys mapped over `pool` if there is one."""

    def __init__(
        self, load_example: Callable[[Key], Example], pool: ThreadPoolExecutor | None
    ) -> None:
        self.load_example, self.pool = load_example, pool

    def __getitem__(self, key: Key) -> Example:
        return self.load_example(key)

    def __getitems__(self, keys: Sequence[Key]) -> list[Example]:
        return list((self.pool.map if self.pool else map)(self.load_example, keys))


def load_batches[Key, Example, Batch](
    load_example: Callable[[Key], Example],
    collate: Callable[[list[Example]], Batch],
    key_batches: Iterable[Sequence[Key]],
    device: torch.device,
    thread_count: int | None,
) -> Generator[Batch]:
    """Yield `collate` of the examples of each batch of keys, in order.

    Args:
        thread_count: With 0, a batch is loaded when it is requested. That is the default on a CPU,
            whose cores are all training.
    """
    if thread_count is None:
        on_cpu = device.type == "cpu"
        thread_count = 0 if on_cpu else min(os.process_cpu_count() or 1, MAX_DEFAULT_THREADS)
    is_cuda = device.type == "cuda"
    # A new thread would pin memory through device 0, whichever device this process has.
    device_index = torch.cuda.current_device() if is_cuda else -1
    with (
        ThreadPoolExecutor(max(thread_count, 1)) as pool,
        ThreadPoolExecutor(1, initializer=torch.cuda.set_device, initargs=(device_index,)) as ahead,
    ):
        loader = DataLoader(
            MappedDataset(load_example, pool if thread_count else None),
            batch_sampler=map(list, key_batches),
            collate_fn=collate,
            pin_memory=is_cuda,
            # Otherwise, the loader would advance the global generator.
            generator=torch.Generator(),
        )
        if not thread_count:
            yield from loader
            return
        batches = iter(loader)

        def load_next_batch() -> Batch | None:
            return next(batches, None)

        pending = ahead.submit(load_next_batch)
        while (batch := pending.result()) is not None:
            pending = ahead.submit(load_next_batch)
            yield batch
