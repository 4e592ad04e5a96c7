"""The outputs of a frozen encoder, computed in batches and either stored or streamed."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched, chain
from pathlib import Path

import torch

from gimdiff_train.dataloading.loader import load_batches
from gimdiff_train.dataloading.row_store import Row, RowStore

SHARD_ITEMS = 256
# The fewest items that are read together, so that every loading thread has one.
MIN_LOADED_ITEMS = 8


class EncodedTable[Input](ABC):
    """Has a row for each variant of each item, such as each rotation of each object.

    Attributes:
        batch_rows: The most rows in one pass of the encoder.
        store: Complete, or None if rows are streamed: encoded for each step that needs them.
    """

    def __init__(self, name: str, item_count: int, variant_count: int, batch_rows: int) -> None:
        self.name, self.item_count, self.variant_count = name, item_count, variant_count
        self.batch_rows = batch_rows
        self.store: RowStore | None = None

    @abstractmethod
    def read_inputs(self, item: int, variants: Sequence[int]) -> list[Input]:
        """The encoder's inputs. This may run on any thread, so it uses no network."""

    @abstractmethod
    def encode_batch(self, inputs: Sequence[Input]) -> list[Row]:
        """One pass of the encoder. The rows are contiguous, and on the CPU."""

    @property
    def row_count(self) -> int:
        return self.item_count * self.variant_count

    def load_row(self, item: int, variant: int) -> Row | Input:
        """The stored row, or without a store, its input for `encode_inputs`."""
        if self.store:
            return self.store.read_row(item * self.variant_count + variant)
        return self.read_inputs(item, [variant])[0]

    @torch.no_grad()
    def encode_inputs(self, inputs: Sequence[Input]) -> list[Row]:
        batches = batched(inputs, self.batch_rows, strict=False)
        return [row for batch in batches for row in self.encode_batch(batch)]

    def compute_rows(self, items: Sequence[int]) -> list[Row]:
        """The first variant of each item, whether or not there is a store."""
        return [
            row
            for batch in batched(items, self.batch_rows, strict=False)
            for row in self.encode_inputs([self.read_inputs(item, [0])[0] for item in batch])
        ]

    def describe_store(self, parent: Path) -> RowStore:
        return RowStore(parent / self.name, self.row_count, SHARD_ITEMS * self.variant_count)

    def iterate_shard(
        self, shard: int, device: torch.device, thread_count: int | None
    ) -> Iterator[Row]:
        """Its batches follow from `shard` alone, so a row is the same whenever it is computed."""
        items = range(self.item_count)[shard * SHARD_ITEMS : (shard + 1) * SHARD_ITEMS]
        loaded_items = max(self.batch_rows // self.variant_count, MIN_LOADED_ITEMS)
        read_item = partial(self.read_inputs, variants=range(self.variant_count))
        item_batches = batched(items, loaded_items, strict=False)
        groups: list[list[Input]]
        for groups in load_batches(read_item, list, item_batches, device, thread_count):
            yield from self.encode_inputs(list(chain.from_iterable(groups)))
