"""Numbers from text, without a Python loop over lines."""

import re

import numpy as np

from gim_core.errors import GimError

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
# NaN and infinity as C runtimes, Java and .NET print them: -1.#IND00, 1.#QNAN, -nan(ind), NaNQ.
_NON_FINITE = re.compile(
    rb"(?<!\S)[-+]?(?:1\.#\S+|[qs]?nan[qs%]?(?:\(\w*\))?|inf[a-z]*|\xe2\x88\x9e)(?!\S)",
    re.IGNORECASE,
)
_ZERO_FRACTION = re.compile(rb"(?<=\d)\.0*(?!\S)")


def parse_numbers(text: bytes, dtype: type, count: int | None = None) -> np.ndarray:
    """The numbers in `text`, which holds nothing else but white space; `count` of them if given.

    An integer may be written as 3.0. A float that is not finite may come back as NaN.
    """
    values = _parse_plain_numbers(text, dtype, count)
    if values is None:
        text = _ZERO_FRACTION.sub(b"", text) if dtype is np.int64 else _NON_FINITE.sub(b"nan", text)
        values = _parse_plain_numbers(text, dtype, count)
    if values is not None:
        return values
    number = rb"[-+]?\d+" if dtype is np.int64 else b"(?:nan|%b)" % NUMBER.encode()
    invalid = re.search(rb"(?<!\S)(?!%b(?!\S))\S{1,30}" % number, text)
    word = invalid[0].decode(errors="replace") if invalid else ""
    raise GimError(f"expected a number such as 12 or 0.5, got '{word}'; export the mesh again")


def _parse_plain_numbers(text: bytes, dtype: type, count: int | None) -> np.ndarray | None:
    try:
        # numpy reads blank text as one number.
        values: np.ndarray = np.fromstring(text.strip(), dtype, sep=" ")
    except ValueError:
        return None
    return values if count is None or len(values) == count else None


def find_word_starts(text: bytes) -> np.ndarray:
    """The offset of each word in `text`, which begins with white space."""
    blank = np.frombuffer(text, np.uint8) <= ord(" ")
    return np.flatnonzero(blank[:-1] > blank[1:]) + 1
