"""Read captions from delimited text: a spreadsheet's CSV or TSV, or Cap3D's CSV."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from gimdiff_train.preparation.sources.caption_columns import (
    CaptionTable,
    Pair,
    find_caption_columns,
    has_mesh_suffix,
)
from gimdiff_train.preparation.sources.source_index import SourceIndex

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 20
HEADER_ADVICE = "name the columns `file` and `caption` in a header row"

# A row's cells, and the text that they were parsed from.
type Row = tuple[list[str], str]


def read_csv_pairs(file: TextIO, index: SourceIndex) -> list[Pair]:
    """The right separator is the one under which the most rows name meshes."""
    start = file.read(2**16)
    best: list[Pair] = []
    errors = []
    # Errors are reported for the most frequent separator.
    for separator in sorted(filter(start.__contains__, SEPARATORS), key=start.count, reverse=True):
        file.seek(0)
        try:
            best = max(best, _parse_table(file, separator, index), key=len)
        except csv.Error as error:
            errors.append(error)
    if errors and not best:
        raise errors[0]
    return best


def _parse_table(file: TextIO, separator: str, index: SourceIndex) -> list[Pair]:
    rows = _iterate_rows(file, separator, index)
    top = list(islice(rows, HEADER_WITHIN_ROWS))
    for number, (cells, _) in enumerate(top):
        if _count_filled(cells) > 1 and (columns := find_caption_columns(cells)):
            return _parse_with_header(
                cells, columns, chain(top[number + 1 :], rows), separator, index
            )
        if _count_filled(cells) > 1 and cells[0] in index:
            break
    return _parse_without_header(chain(top, rows), separator, index)


def _iterate_rows(file: TextIO, separator: str, index: SourceIndex) -> Iterator[Row]:
    lines: list[str] = []

    def record_lines() -> Iterator[str]:
        for line in file:
            lines.append(line)
            yield line

    for cells in csv.reader(record_lines(), delimiter=separator, skipinitialspace=True):
        for line in lines[1:]:
            if separator in line and line.partition(separator)[0] in index:
                raise ValueError(f"a quote in the row for {cells[0]!r} is never closed")
        if _count_filled(cells):
            yield cells, "".join(lines)
        lines.clear()


def _parse_with_header(
    header: list[str], columns: list[int], rows: Iterator[Row], separator: str, index: SourceIndex
) -> list[Pair]:
    table = CaptionTable(header, columns, index)
    last_column = max(column for column, heading in enumerate(header) if heading.strip())
    for cells, _ in rows:
        # Where the caption comes last, cells past it are its own unquoted separators.
        spans = (cells[i : None if i == len(header) - 1 else i + 1] for i in columns)
        is_match = table.add_row(cells, [_join_cells(span, separator) for span in spans])
        if is_match and last_column not in columns and _count_filled(cells[len(header) :]):
            raise ValueError(
                f"the row {cells} has more cells than the header's {len(header)}; quote the caption"
            )
    if not (pairs := list(table.iterate_pairs())):
        raise csv.Error(f"no row under the columns {header} names a mesh and gives a caption")
    return pairs


def _parse_without_header(rows: Iterator[Row], separator: str, index: SourceIndex) -> list[Pair]:
    """A name and a caption. More cells are accepted only as punctuation of that caption."""
    pairs: list[Pair] = []
    swapped_pairs, cell_counts, first_row = [], set(), None
    for cells, text in rows:
        filled = [cell for cell in cells if cell.strip()]
        if len(filled) < 2:
            continue
        first_row = first_row or filled
        if len(filled) == 2 and filled[1] in index:
            swapped_pairs.append((filled[1], filled[0]))
        if filled[0] in index:
            caption = _join_cells(filled[1:], separator)
            # Prose has a space after each comma, and a table has none.
            is_prose = len(filled) == 2 or caption in text
            has_unknown_header = not pairs and first_row is not filled and len(first_row) > 2
            is_ambiguous = not is_prose or (has_unknown_header and len(filled) > 2)
            cell_counts.add(len(filled))
            pairs.append((filled[0], caption))
        else:
            is_ambiguous = len(filled) > 2 and any(
                has_mesh_suffix(c) and c in index for c in filled
            )
        if is_ambiguous:
            raise ValueError(
                f"cannot tell which of the columns {first_row} is the caption; {HEADER_ADVICE}, "
                f"or quote the caption of {filled[0]!r}"
            )
    # A caption may equal a stem by coincidence, so only a suffix shows that names come second.
    if _has_file_name(swapped_pairs) and not _has_file_name(pairs):
        return swapped_pairs
    if len(cell_counts) == 1 and min(cell_counts) > 2:
        raise ValueError(
            f"every row has {min(cell_counts)} cells; quote the captions, or {HEADER_ADVICE}"
        )
    return pairs


def _has_file_name(pairs: list[Pair]) -> bool:
    return any(has_mesh_suffix(name) for name, _ in pairs)


def _join_cells(cells: list[str], separator: str) -> str:
    return f"{separator} ".join(filter(str.strip, cells))


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
