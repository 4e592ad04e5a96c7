"""Rows of named tensors on disk, read at random with no index in memory.

A shard file is its rows, each in safetensors' format, followed by the little-endian int64 offsets
of every row and of the last one's end.
"""

import os
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from gim_core import GimError
from gim_core.files import stage_output

type Row = dict[str, Tensor]

OFFSET_BYTES = 8


@dataclass(frozen=True)
class RowStore:
    directory: Path
    row_count: int
    shard_rows: int

    @property
    def shard_count(self) -> int:
        return -(-self.row_count // self.shard_rows)

    @cached_property
    def shard_paths(self) -> list[Path]:
        """Building a path takes as long as reading a small row."""
        return [self.directory / f"{shard:06}.rows" for shard in range(self.shard_count)]

    def get_shard_rows(self, shard: int) -> range:
        return range(shard * self.shard_rows, min((shard + 1) * self.shard_rows, self.row_count))

    def list_missing_shards(self) -> list[int]:
        return [x for x in range(self.shard_count) if not self.shard_paths[x].is_file()]

    def write_shard(self, shard: int, rows: Iterable[Row]) -> None:
        """Atomically, with one row in memory at a time."""
        with stage_output(self.shard_paths[shard]) as temporary, temporary.open("wb") as file:
            offsets = [0]
            for row in rows:
                offsets.append(offsets[-1] + file.write(safetensors.torch.save(row)))
            file.write(struct.pack(f"<{len(offsets)}q", *offsets))
            file.flush()
            os.fsync(file.fileno())

    def read_row(self, index: int) -> Row:
        shard = index // self.shard_rows
        path, offset_count = self.shard_paths[shard], self.get_shard_rows(shard).stop - index + 1
        try:
            with path.open("rb", buffering=0) as file:
                file.seek(-OFFSET_BYTES * offset_count, os.SEEK_END)
                start, end = struct.unpack("<2q", file.read(2 * OFFSET_BYTES))
                if not 0 <= start < end < file.tell():
                    raise ValueError(f"row {index} has the byte range {start} to {end}")
                file.seek(start)
                return safetensors.torch.load(file.read(end - start))
        except (OSError, ValueError, SafetensorError) as error:
            raise GimError(
                f"{path}: cannot be read ({error}); delete it and repeat the command"
            ) from error
