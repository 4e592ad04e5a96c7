"""Read text files, and the tables that spreadsheets save as delimited text."""

import csv
import io
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gim_core import GimError

MAX_FILE_BYTES = 4 * 2**20
DELIMITERS, TABLE_SUFFIXES = ",;\t|", (".csv", ".tsv")
HEADER_WITHIN_ROWS = 20
PROMPT_HEADINGS = ("prompt", "prompts", "description", "caption")


class Row(NamedTuple):
    """`line_number` is where the row begins, from 1. Whitespace in `cells` is normalised."""

    line_number: int
    cells: list[str]


class Table(NamedTuple):
    """Every row has at least as many cells as the header."""

    header: Row
    rows: list[Row]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise GimError(f"{path}: cannot be read: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise GimError(f"{path}: expected at most {MAX_FILE_BYTES:,} bytes; split it")
    text = content.decode("utf-8-sig", "replace")
    if "\0" in text or "\ufffd" in text:
        advice = "CSV UTF-8" if path.suffix.lower() in TABLE_SUFFIXES else "UTF-8"
        raise GimError(f"{path}: is not plain UTF-8 text; save it again as {advice}")
    return re.sub(r"\r+\n?", "\n", text) if "\r\r\n" in text else re.sub(r"\r\n?", "\n", text)


def normalise_heading(heading: str) -> str:
    """Convert "Max. error (%)" to "max_error"."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", heading).casefold()))


def find_table(path: Path, text: str, key_headings: Collection[str]) -> Table | None:
    """The rows below the first one with a cell in `key_headings`, or None without such a row.

    Empty rows, rows that begin with # and repeats of the header are left out.
    """
    candidates = []
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            for index, cells in enumerate(islice(reader, HEADER_WITHIN_ROWS)):
                if any(normalise_heading(cell) in key_headings for cell in cells):
                    candidates.append((len(cells), -index, delimiter))
        except csv.Error:
            continue  # A quoted cell can exceed the field size limit under a wrong delimiter.
    if not candidates:
        return None
    _, negated_index, delimiter = max(candidates, key=lambda each: (each[0] > 1, each[1], each[0]))
    header, *rows = _parse_rows(path, text, delimiter)[-negated_index:]
    return Table(
        header,
        [
            Row(number, cells + [""] * (len(header.cells) - len(cells)))
            for number, cells in rows
            if any(cells) and not cells[0].startswith("#") and cells != header.cells
        ],
    )


def _parse_rows(path: Path, text: str, delimiter: str) -> list[Row]:
    # Strict mode rejects an unclosed quote, but also the padding after a closed one.
    text = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line_number = [], 1
    try:
        for cells in reader:
            rows.append(Row(line_number, [" ".join(cell.split()) for cell in cells]))
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise GimError(f"{path}, line {line_number}: check this row's quotes ({error})") from error
    return rows
