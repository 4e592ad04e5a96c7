"""Which objects a step trains on, and with what randomness.

Both follow from the step and the index in its batch. So nothing random has to be saved,
and a batch is the same however it is split among processes and passes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch


@dataclass(frozen=True)
class Sample:
    index: int
    rng: np.random.Generator
    generator: torch.Generator


def create_sample(index: int, seed: int, stream_index: int) -> Sample:
    rng = np.random.default_rng([seed, stream_index, 1])
    return Sample(index, rng, torch.Generator().manual_seed(int(rng.integers(2**63))))


def sample_stream(objects: list[int], seed: int, stream_indices: Sequence[int]) -> list[Sample]:
    """The samples at `stream_indices` in a stream of epochs, each a permutation of `objects`."""
    positions = (divmod(stream_index, len(objects)) for stream_index in stream_indices)
    return [
        create_sample(objects[_shuffle_epoch(len(objects), seed, epoch)[index]], seed, stream_index)
        for stream_index, (epoch, index) in zip(stream_indices, positions, strict=True)
    ]


@lru_cache(2)
def _shuffle_epoch(count: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch, 0]).permutation(count)
