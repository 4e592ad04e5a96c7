"""A dataset's index in memory, compressed to a few tens of bytes for each object."""

import json
from collections.abc import Callable, Iterable, Sequence
from compression import zstd
from itertools import batched
from typing import Any, overload

BLOCK_ENTRIES = 16

type Entry = dict[str, Any]


class Index:
    """Random access to lines of JSON, from any thread."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._blocks: list[bytes] = []
        self._count = 0
        for block in batched(map(bytes.strip, lines), BLOCK_ENTRIES, strict=False):
            self._blocks.append(zstd.compress(b"\n".join(block), 1))
            self._count += len(block)
        self._last_block: tuple[int, list[bytes]] = (-1, [])

    def __len__(self) -> int:
        return self._count

    def read_line(self, index: int) -> bytes:
        block_index, offset = divmod(range(self._count)[index], BLOCK_ENTRIES)
        # One read and one assignment of the attribute, which other threads may replace.
        block = self._last_block
        if block[0] != block_index:
            lines = zstd.decompress(self._blocks[block_index]).split(b"\n")
            block = self._last_block = block_index, lines
        return block[1][offset]

    def read_entry(self, index: int) -> Entry:
        return json.loads(self.read_line(index).decode())


class Column[Value](Sequence[Value]):
    """One value of each entry, parsed on access. It equals a list of the same values."""

    def __init__(self, index: Index, get_value: Callable[[Entry], Value]) -> None:
        self._index, self._get_value = index, get_value

    def __len__(self) -> int:
        return len(self._index)

    @overload
    def __getitem__(self, key: int) -> Value: ...

    @overload
    def __getitem__(self, key: slice) -> list[Value]: ...

    def __getitem__(self, key: int | slice) -> Value | list[Value]:
        if isinstance(key, slice):
            return [self[index] for index in range(len(self))[key]]
        return self._get_value(self._index.read_entry(key))

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, list | Column) else NotImplemented

    def __repr__(self) -> str:
        return repr(list(self))
