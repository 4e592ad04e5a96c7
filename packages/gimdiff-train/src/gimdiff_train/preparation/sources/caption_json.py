"""Read captions from JSON or JSON Lines, such as 3DTopia's file or a `metadata.jsonl`."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import TextIO

from gimdiff_train.preparation.sources.caption_columns import (
    CaptionTable,
    Pair,
    find_caption_columns,
    has_mesh_suffix,
)
from gimdiff_train.preparation.sources.source_index import SourceIndex

WHITESPACE = re.compile(r"\s*")


def read_json_pairs(file: TextIO, index: SourceIndex) -> list[Pair]:
    """Records with headings as keys, or objects from names to captions, at any depth."""
    pairs: list[Pair] = []
    tables: list[CaptionTable] = []

    @cache
    def get_table(keys: tuple[str, ...]) -> CaptionTable:
        tables.append(CaptionTable(keys, find_caption_columns(keys), index))
        return tables[-1]

    def list_captions(value: object) -> list[str]:
        if isinstance(value, dict):
            values = list(value.values())
            return list_captions([values[i] for i in get_table(tuple(value)).caption_columns])
        if isinstance(value, list):
            return [caption for item in value for caption in list_captions(item)]
        return [value] if isinstance(value, str) and value.strip() else []

    def collect_pairs(value: object) -> None:
        if isinstance(value, list):
            for item in value:
                collect_pairs(item)
        elif isinstance(value, dict):
            table = get_table(tuple(value))
            cells = [str(cell) if isinstance(cell, str | int) else "" for cell in value.values()]
            # Without a known key for the mesh, only a file name identifies a record.
            has_name = table.has_name_heading or any(map(has_mesh_suffix, cells))
            if is_record := has_name and bool(table.caption_columns):
                table.add_row(cells, list_captions(value))
            for key, child in value.items():
                # The key `model` of another mesh's record does not refer to `model.obj`.
                if not is_record and key in index and (captions := list_captions(child)):
                    pairs.extend((key, caption) for caption in captions)
                else:
                    collect_pairs(child)

    for document in _parse_documents(file.read()):
        collect_pairs(document)
    return [*pairs, *(pair for table in tables for pair in table.iterate_pairs())]


def _parse_documents(text: str) -> Iterator[object]:
    """One value of a JSON file, or each value of a JSON Lines file, whatever its suffix."""
    decoder, offset = json.JSONDecoder(), 0
    while (match := WHITESPACE.match(text, offset)) and match.end() < len(text):
        document, offset = decoder.raw_decode(text, match.end())
        yield document
