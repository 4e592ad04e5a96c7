"""Split a TOML or CSV manifest into its defaults and rows, with their line numbers."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from gim_core import GimError
from gimdiff.building.settings import ALIASES, ROW_KEYS, resolve_key, suggest_key
from gimdiff.tables import Row, find_table, read_text

DEFAULTS_NAME = "defaults"
ROW_TABLES = ("props", "prop")
SOURCE_HEADINGS = (*ROW_KEYS, *(alias for alias, key in ALIASES.items() if key in ROW_KEYS))


class Entry(NamedTuple):
    """A row or the defaults, unchecked."""

    line_number: int
    values: dict[str, object]


class Document(NamedTuple):
    defaults: list[Entry]
    rows: list[Entry]
    ignored_columns: list[str]


def read_document(path: Path) -> Document:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise GimError(f"{path}: expected TOML or CSV; save the sheet as CSV UTF-8")
    parse = _parse_toml if path.suffix.lower() == ".toml" else _parse_csv
    return parse(path, read_text(path))


def _parse_toml(path: Path, text: str) -> Document:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise GimError(f"{path}, line {error.lineno}: invalid TOML: {error.msg}") from error
    except RecursionError as error:
        raise GimError(f"{path}: invalid TOML: its values are nested too deeply") from error
    rows = document.pop(next(filter(document.__contains__, ROW_TABLES), ""), [])
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise GimError(f"{path}: expected each prop as a table that begins with [[props]]")

    def find_lines(pattern: str) -> list[int]:
        lines = enumerate(text.split("\n"), 1)
        return [number for number, line in lines for _ in re.finditer(pattern, line)]

    def find_key_line(key: str) -> int:
        return next(iter(find_lines(rf"""^[\s\["']*{re.escape(key)}\b""")), 1)

    # tomllib keeps no positions. A row begins at its header, or at an inline table's brace.
    starts = find_lines(r"""^\s*\[\[\s*["']?props?\b""") or find_lines(r"(?:^|[\[,])\s*\{")
    starts += [1] * (len(rows) - len(starts))
    table = document.pop(DEFAULTS_NAME) if isinstance(document.get(DEFAULTS_NAME), dict) else {}
    items = [*document.items(), *table.items()]
    defaults = [Entry(find_key_line(key), {key: value}) for key, value in items]
    return Document(defaults, list(map(Entry, starts, rows, strict=False)), [])


def _parse_csv(path: Path, text: str) -> Document:
    if (table := find_table(path, text, SOURCE_HEADINGS)) is None:
        raise GimError(f"{path}: expected a header row with the columns name, and prompt or mesh")
    columns, ignored_columns = _select_columns(path, table.header)
    document = Document([], [], ignored_columns)
    for line_number, cells in table.rows:
        if any(cells[len(table.header.cells) :]):
            raise GimError(
                f"{path}, line {line_number}: expected {len(table.header.cells)} cells, got "
                f"{len(cells)}; put quotes around a cell that contains the separator"
            )
        values: dict[str, object] = {name: cells[i] for i, name in columns.items() if cells[i]}
        keys = {resolve_key(heading): heading for heading in values}
        name = str(values.get(keys.get("name", ""), "")).lower()
        if name == DEFAULTS_NAME and keys.keys().isdisjoint(ROW_KEYS):
            del values[keys["name"]]
            document.defaults.append(Entry(line_number, values))
        elif values:
            document.rows.append(Entry(line_number, values))
    return document


def _select_columns(path: Path, header: Row) -> tuple[dict[int, str], list[str]]:
    """The headings of the settings by column index, and the other headings.

    A "Description" beside a "Prompt" is a note, because a setting's own name precedes an alias.
    """
    location = f"{path}, line {header.line_number}"
    columns: dict[int, str] = {}
    keys = [resolve_key(heading) for heading in header.cells]
    own_names = {heading.lower() for heading in header.cells} & set(keys)
    for index, (heading, key) in enumerate(zip(header.cells, keys, strict=True)):
        if key is None and (hint := suggest_key(heading)) and resolve_key(hint) not in keys:
            raise GimError(f"{location}: unknown column {heading!r}; did you mean {hint!r}?")
        if key and (key not in own_names or heading.lower() == key):
            if key in map(resolve_key, columns.values()):
                raise GimError(f"{location}: expected one column for {key}, got several")
            columns[index] = heading
    return columns, [each for i, each in enumerate(header.cells) if each and i not in columns]
