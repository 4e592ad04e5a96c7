"""The options and the output of a command that converts many files."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from gimdiff.commands import print_status
from gimdiff.output_paths import parse_output

if TYPE_CHECKING:
    from gim_core.batch import FileResult

WorkersOption = Annotated[
    int | None,
    Option("--workers", help="With many files: how many processes. Default: one for each core."),
]
OverwriteOption = Annotated[
    bool,
    Option("--overwrite", help="With many files: convert all again, and replace existing files."),
]
# Between counters, if standard error is not a terminal.
LOG_INTERVAL_SECONDS = 10.0
CLEAR_LINE = "\r\x1b[K"


def parse_output_directory(text: str | None) -> Path:
    """Interpret `-o` where only a directory is possible, so that it needs no final separator."""
    from gim_core import GimError
    from gim_core.write import SUFFIXES

    if text and text.lower().endswith((*SUFFIXES, ".npz")) and not Path(text).is_dir():
        raise GimError(f"{text}: expected a directory as the output of many files")
    return parse_output(text and f"{text}/").directory


class BatchProgress:
    """Prints each result, and a counter with the remaining time."""

    def __init__(self, file_count: int) -> None:
        self._file_count, self._counts = file_count, Counter[str]()
        self._is_terminal = sys.stderr.isatty()
        self._start_time = self._update_time = time.monotonic()

    def print_result(self, result: FileResult) -> None:
        self._counts[result.status] += 1
        if result.status == "skipped":
            return
        self._clear_counter()
        for warning in result.warnings:
            print_status(f"warning: {warning}")
        if result.error:
            print_status(f"error: {result.error}")
        for path in result.written:
            typer.echo(path)
        now, done_count = time.monotonic(), self._counts.total()
        if self._is_terminal or now - self._update_time >= LOG_INTERVAL_SECONDS:
            self._update_time = now
            seconds_each = (now - self._start_time) / (done_count - self._counts["skipped"])
            minutes, seconds = divmod(round(seconds_each * (self._file_count - done_count)), 60)
            counter = f"{done_count:,} of {self._file_count:,}, {minutes}:{seconds:02} left"
            typer.echo(counter, err=True, nl=not self._is_terminal)

    def print_summary(self) -> None:
        """Exits with status 1 if any file failed."""
        self._clear_counter()
        counts = self._counts
        print_status(
            f"{counts['converted']:,} converted, {counts['skipped']:,} up to date, "
            f"{counts['failed']:,} failed"
        )
        if counts["failed"]:
            raise typer.Exit(1)

    def _clear_counter(self) -> None:
        if self._is_terminal:
            typer.echo(CLEAR_LINE, err=True, nl=False)
