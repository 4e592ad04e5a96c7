"""The statements of an OBJ file, sorted by keyword and parsed a keyword at a time."""

import re
from dataclasses import dataclass

import numpy as np

from gim_core.errors import GimError
from gim_core.read.number_parsing import find_word_starts, parse_numbers

_SLASH_TO_SPACE = bytes.maketrans(b"/", b" ")


@dataclass(frozen=True)
class Lines:
    """A file's text. Line i runs from the line break at `breaks[i]` to that at `breaks[i + 1]`.

    `heads` holds the first eight bytes of each line.
    """

    text: bytes
    breaks: np.ndarray
    heads: np.ndarray


def split_lines(source: str) -> Lines:
    text = b"\n%b\n" % source.encode(errors="surrogateescape")
    if b"\0" in text.rstrip(b"\0\n"):
        raise GimError("expected OBJ text, got binary data or UTF-16; save it as UTF-8")
    if b"\\" in text:  # Only numbers continue a line: a comment may end with a Windows directory.
        text = re.sub(rb"\\[ \t]*\n(?=[ \t]*[-+.\d])", b" ", text)
    lines = _index_lines(text)
    if np.isin(lines.heads[:, 0], list(b" \t")).any():
        return _index_lines(re.sub(rb"\n[ \t]+", b"\n", text))
    return lines


def _index_lines(text: bytes) -> Lines:
    codes = np.frombuffer(text + bytes(8), np.uint8)
    breaks = np.flatnonzero(codes == ord("\n"))
    return Lines(text, breaks, np.lib.stride_tricks.sliding_window_view(codes, 8)[breaks[:-1] + 1])


def find_lines(lines: Lines, keyword: bytes) -> np.ndarray:
    """The numbers of the lines whose first word is `keyword`."""
    rows = np.flatnonzero(lines.heads[:, 0] == keyword[0])
    for column in range(1, len(keyword)):
        rows = rows[lines.heads[rows, column] == keyword[column]]
    return rows[lines.heads[rows, len(keyword)] <= ord(" ")]


def parse_arguments(lines: Lines, rows: np.ndarray) -> list[str]:
    """What follows the keyword on each line."""
    texts = (lines.text[lines.breaks[row] : lines.breaks[row + 1]] for row in rows)
    return [b" ".join(text.split()[1:]).decode(errors="surrogateescape") for text in texts]


def parse_float_rows(lines: Lines, rows: np.ndarray, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """(N, columns) floats from `v`, `vt`, `vn` or `vc` lines, padded with 0, and (N,) counts."""
    text = _join_lines(lines, rows).replace(b"\nvn", b"\n").translate(None, b"vtc")
    starts = find_word_starts(text)
    values = parse_numbers(text, np.float64, len(starts))
    sizes = _count_by_line(text, starts)
    padded = np.zeros((len(rows), max(columns, 1)))
    firsts = np.cumsum(sizes) - sizes
    for column in range(min(columns, sizes.max(initial=0))):
        padded[:, column] = np.where(column < sizes, values.take(firsts + column, mode="clip"), 0)
    return padded, sizes


def parse_face_corners(lines: Lines, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From `f` lines: (C,) `v` numbers, (C,) `vt` numbers or 0, and (P,) corners in each face."""
    text = _join_lines(lines, rows).translate(None, b"f")
    spaced = text.translate(_SLASH_TO_SPACE)
    starts = find_word_starts(spaced)
    values = parse_numbers(spaced, np.int64, len(starts))
    codes = np.frombuffer(text, np.uint8)
    leading = np.flatnonzero(codes[starts - 1] != ord("/"))
    # The next number is the corner's `vt` if exactly one slash comes before it.
    following = np.minimum(leading + 1, len(starts) - 1)
    at = starts[following]
    has_uv = (codes[at - 1] == ord("/")) & (codes[at - 2] != ord("/"))
    return values[leading], values[following] * has_uv, _count_by_line(text, starts[leading])


def parse_normal_numbers(lines: Lines, rows: np.ndarray) -> np.ndarray:
    """From `f` lines: (C,) `vn` numbers, or 0 for a corner that has none."""
    corners = (word.split(b"/") for word in _join_lines(lines, rows).translate(None, b"f").split())
    text = b" %b\n" % b" ".join(x[2] if len(x) > 2 and x[2] else b"0" for x in corners)
    return parse_numbers(text, np.int64, len(find_word_starts(text)))


def _join_lines(lines: Lines, rows: np.ndarray) -> bytes:
    """The lines without comments, each after a line break. Neighbours are copied as one slice."""
    firsts = rows[np.diff(rows, prepend=-2) > 1]
    lasts = rows[np.diff(rows, append=len(lines.breaks) + 1) > 1]
    runs = zip(lines.breaks[firsts].tolist(), lines.breaks[lasts + 1].tolist(), strict=True)
    text = b"".join([lines.text[start:end] for start, end in runs])
    # A comment starts a word: MSVC writes NaN as 1.#QNAN, which must not pass for 1.
    return re.sub(rb"#(?<!\.#)[^\n]*", b"", text) if b"#" in text else text


def _count_by_line(text: bytes, offsets: np.ndarray) -> np.ndarray:
    breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    return np.diff(np.searchsorted(offsets, breaks), append=len(offsets))
