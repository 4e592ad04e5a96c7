"""A stage whose batches are loaded from disk, example by example."""

from collections.abc import Generator, Sequence
from itertools import count
from typing import Any

from gimdiff_train.dataloading.batches import TensorBatch
from gimdiff_train.dataloading.encoded_table import EncodedTable
from gimdiff_train.dataloading.examples import ExampleSource
from gimdiff_train.dataloading.sampling import create_sample, sample_stream
from gimdiff_train.presets.schema import Schedule
from gimdiff_train.training.stages.stage import Stage


class ExampleStage[Settings: Schedule, Batch: TensorBatch](Stage[Settings, Batch]):
    source: ExampleSource[Any, Any, Batch]

    def list_tables(self) -> Sequence[EncodedTable[Any]]:
        return self.source.tables

    def iterate_batches(self, first_step: int, rank: int, rank_count: int) -> Generator[Batch]:
        size, seed = self.schedule.batch_size, self.schedule.seed
        sample_batches = (
            sample_stream(
                self.dataset.training, seed, range(start + rank, start + size, rank_count)
            )
            for start in count(first_step * size, size)
        )
        threads = self.schedule.loading_threads
        return self.source.iterate_batches(sample_batches, self.device, threads)

    def load_validation_batch(self, objects: Sequence[int]) -> Batch:
        samples = [create_sample(index, 0, index) for index in objects]
        (batch,) = self.source.iterate_batches([samples], self.device, 0)
        return batch
