"""Decide which columns of a table, or keys of a record, hold the mesh and its captions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gim_core.read import SUFFIXES
from gimdiff_train.preparation.sources.source_index import SourceIndex

# These two match without spaces or punctuation.
PATH_HEADING = re.compile(r"(file|mesh|model|asset|object|obj|glb)?(path|file|name)?")
ID_HEADING = re.compile(r"(file|mesh|model|asset|object|obj)?(id|uid|uuid|key|sha256)|name")
CAPTION_WORD = (
    "captions?|prompts?|texts?|descriptions?|desc|3dtopia"
    "|beschreibung|descripción|descrição|descrizione|légende|описание|描述|说明|説明|설명"
)
CAPTION_HEADING = re.compile(rf"({CAPTION_WORD}) ?\d*")
# Such as `short description` or `caption_en`. These serve where there is no plain caption column.
QUALIFIED_HEADING = re.compile(
    rf"(?!negative)\w+ ({CAPTION_WORD}) ?\d*|({CAPTION_WORD}) (?!id|by)(\w\w|english|long|short)"
)
# These serve where there is neither.
TITLE_HEADING = re.compile("name|title|label")

type Pair = tuple[str, str]


def find_caption_columns(headings: Sequence[str]) -> list[int]:
    """The indices of the caption columns; empty if `headings` is not a header."""
    keys = [_normalise_heading(heading) for heading in headings]
    if columns := _match_columns(CAPTION_HEADING, keys):
        return columns
    if not (ranks := _rank_name_columns(keys)):
        return []
    name_column = min(ranks, key=lambda column: (ranks[column], keys[column] == "name"))
    titles = [column for column in _match_columns(TITLE_HEADING, keys) if column != name_column]
    return _match_columns(QUALIFIED_HEADING, keys) or titles


class CaptionTable:
    """Collects the rows under one header. Its name column is chosen by heading and by content."""

    def __init__(
        self, headings: Sequence[str], caption_columns: Sequence[int], index: SourceIndex
    ) -> None:
        self.caption_columns, self._index = caption_columns, index
        self._columns = [i for i in range(len(headings)) if i not in caption_columns]
        ranks = _rank_name_columns([_normalise_heading(heading) for heading in headings])
        self._ranks = {column: ranks[column] for column in self._columns if column in ranks}
        self.has_name_heading = bool(self._ranks)
        if not self._ranks:
            self._ranks = dict.fromkeys(self._columns[:1], 1)
        self._rows: dict[int, list[tuple[str, Sequence[str]]]] = defaultdict(list)

    def add_row(self, cells: Sequence[str], captions: Sequence[str]) -> bool:
        """Keep the row only if it names a mesh, and return whether it does."""
        columns = [
            column
            for column in self._columns
            if column < len(cells)
            # A cell of any other column, such as a category, may equal a stem by coincidence.
            and (column in self._ranks or has_mesh_suffix(cells[column]))
            and cells[column] in self._index
        ]
        for column in columns:
            self._rows[column].append((cells[column], captions))
        return bool(columns)

    def iterate_pairs(self) -> Iterator[Pair]:
        """Each name with each of its captions."""

        def rank_column(column: int) -> tuple[float, int, int]:
            # A file name under an unknown heading is more specific than an id.
            return self._ranks.get(column, 0.5), -len(self._rows[column]), column

        if self._rows:
            for name, captions in self._rows[min(self._rows, key=rank_column)]:
                yield from ((name, caption) for caption in captions if caption.strip())


def has_mesh_suffix(name: str) -> bool:
    return name.strip().lower().endswith(SUFFIXES)


def _normalise_heading(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))).casefold()


def _match_columns(pattern: re.Pattern[str], keys: Sequence[str]) -> list[int]:
    return [column for column, key in enumerate(keys) if pattern.fullmatch(key)]


def _rank_name_columns(keys: Sequence[str]) -> dict[int, int]:
    """0 for each column whose heading announces a path, and 1 for an id."""
    keys = [key.replace(" ", "") or "?" for key in keys]
    paths, ids = _match_columns(PATH_HEADING, keys), _match_columns(ID_HEADING, keys)
    return dict.fromkeys(paths, 0) | dict.fromkeys(ids, 1)
