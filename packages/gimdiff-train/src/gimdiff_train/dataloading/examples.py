"""How a stage's samples become batches, through stored or streamed encoder outputs."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import torch

from gimdiff_train.dataloading.batches import TensorBatch
from gimdiff_train.dataloading.encoded_table import EncodedTable
from gimdiff_train.dataloading.loader import load_batches
from gimdiff_train.dataloading.row_store import Row
from gimdiff_train.dataloading.sampling import Sample


@dataclass(frozen=True)
class Selection:
    """A sample's augmentations. `row_keys` has the item and the variant to take from each table."""

    sample: Sample
    row_keys: Sequence[tuple[int, int]]


class ExampleSource[Selected: Selection, Example, Batch: TensorBatch](ABC):
    """The abstract methods may run on any thread, so they use no network."""

    tables: Sequence[EncodedTable[Any]] = ()

    @abstractmethod
    def select_example(self, sample: Sample) -> Selected:
        """Sample the augmentations, and read what no table has."""

    @abstractmethod
    def build_example(self, selection: Selected, rows: Sequence[Row]) -> Example:
        """Apply the augmentations that follow the encoders to the row from each table."""

    @abstractmethod
    def collate_examples(self, examples: Sequence[Example]) -> Batch:
        """On the CPU."""

    def iterate_batches(
        self,
        sample_batches: Iterable[Sequence[Sample]],
        device: torch.device,
        thread_count: int | None,
    ) -> Generator[Batch]:
        """Yield batches on `device`. Streamed tables are encoded on the calling thread."""
        arguments = sample_batches, device, thread_count
        if all(table.store for table in self.tables):
            with closing(load_batches(self._load_example, self.collate_examples, *arguments)) as x:
                yield from (batch.to(device) for batch in x)
        else:
            with closing(load_batches(self._load_rows, list, *arguments)) as x:
                yield from (self._encode_streamed(loaded).to(device) for loaded in x)

    def _load_rows(self, sample: Sample) -> tuple[Selected, list[Any]]:
        selection = self.select_example(sample)
        pairs = zip(self.tables, selection.row_keys, strict=True)
        return selection, [table.load_row(*key) for table, key in pairs]

    def _load_example(self, sample: Sample) -> Example:
        return self.build_example(*self._load_rows(sample))

    def _encode_streamed(self, loaded: Sequence[tuple[Selected, list[Any]]]) -> Batch:
        selections, rows = zip(*loaded, strict=True)
        columns = [
            column if table.store else table.encode_inputs(column)
            for table, column in zip(self.tables, zip(*rows, strict=True), strict=True)
        ]
        pairs = zip(selections, zip(*columns, strict=True), strict=True)
        return self.collate_examples([self.build_example(*pair) for pair in pairs])


def sample_rotation(sample: Sample, rotation_count: int) -> int:
    """A number of 90° rotations of the atlas, which leave the surface as it is (paper 3.3.1)."""
    return int(sample.rng.integers(rotation_count)) if rotation_count > 1 else 0
