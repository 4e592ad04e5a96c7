"""Which outputs in a directory are up to date, and which may be replaced."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gim_core.read import compute_file_signature

JOURNAL_NAME = ".gim-journal.jsonl"


class Entry(NamedTuple):
    """One line. Paths are relative to the journal's directory, and map to file signatures.

    `outputs` is empty while the conversion is pending, or if it failed.
    """

    output: str
    source: str
    settings: str
    inputs: dict[str, str]
    outputs: dict[str, str]


class Journal:
    """An append-only file, in which an output's last line is valid."""

    def __init__(self, directory: Path, settings: str) -> None:
        self._directory, self._settings = directory.resolve(), settings
        self._path = directory / JOURNAL_NAME
        self._entries: dict[str, Entry] = {}
        with suppress(FileNotFoundError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # An interrupted write truncates a line.
                    entry = Entry(**json.loads(line))
                    self._entries[entry.output] = entry

    def is_up_to_date(self, source: Path, output: Path) -> bool:
        """Whether `output` exists, and neither its inputs nor the settings have changed."""
        entry = self._entries.get(self._make_relative(output))
        return (
            entry is not None
            and (entry.source, entry.settings) == (self._make_relative(source), self._settings)
            and bool(entry.outputs)
            and all((self._directory / name).exists() for name in entry.outputs)
            and self._is_unchanged(entry.inputs)
        )

    def find_conflict(self, source: Path, output: Path) -> str | None:
        """Why the existing `output` must not be replaced, if it must not."""
        if not os.path.lexists(output):
            return None
        entry = self._entries.get(self._make_relative(output))
        if entry is None:
            return "exists, and was not written by an earlier batch"
        if (
            entry.source != self._make_relative(source)
            and (self._directory / entry.source).exists()
        ):
            return f"was converted from {entry.source}"
        if entry.outputs and not self._is_unchanged({entry.output: entry.outputs[entry.output]}):
            return "was modified after its conversion"
        return None

    def append_entry(
        self, source: Path, output: Path, inputs: dict[str, str], written: list[Path]
    ) -> None:
        entry = Entry(
            output=self._make_relative(output),
            source=self._make_relative(source),
            settings=self._settings,
            inputs={self._make_relative(Path(path)): value for path, value in inputs.items()},
            outputs={self._make_relative(path): compute_file_signature(path) for path in written},
        )
        with self._path.open("a", encoding="ascii") as file:
            file.write(f"\n{json.dumps(entry._asdict())}")

    def _is_unchanged(self, signatures: dict[str, str]) -> bool:
        return all(
            compute_file_signature(self._directory / name) == signature
            for name, signature in signatures.items()
        )

    def _make_relative(self, path: Path) -> str:
        """So that a moved project stays up to date."""
        with suppress(ValueError):  # On Windows, the drives differ.
            return os.path.relpath(path.resolve(), self._directory)
        return str(path.resolve())
