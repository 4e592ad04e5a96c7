"""The libraries' errors and warnings, in terms of the page's controls."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from gim_core.diagnostics import record_warnings
from gimdiff.generation.categories import UnknownCategoryError

# Each pattern is anchored to its message's own words, so that quoted user text is left as it is.
REPLACEMENTS = (
    (r"^faces=(\d+) cannot", r"a budget of \1 triangles cannot"),
    (r"; faces=(\d+) keeps all of them$", r"; a budget of \1 keeps all of them"),
    (r"reduce them with --faces$", "lower the triangle budget"),
    (r", with albedo_resolution for a fine texture$", ""),
    (r"^OBJ cannot hold wrap=.*", "OBJ cannot hold this repeating texture; download a GLB"),
    (r"to read it, pass --allow-directory .*? in Python\)", "choose it together with the mesh"),
    (r"; put (?:it|the file) beside the mesh", "; choose it together with the mesh"),
)


def format_message(diagnostic: Exception) -> str:
    message = str(diagnostic)
    if isinstance(diagnostic, UnknownCategoryError):
        # The page has a button in place of the last sentence's option.
        return message.rsplit(". Pass ", 1)[0]
    for pattern, replacement in REPLACEMENTS:
        message = re.sub(pattern, replacement, message)
    return message


@contextmanager
def record_notes() -> Iterator[list[str]]:
    """Yield a list that, after the block, holds the distinct warnings of this thread alone."""
    notes: list[str] = []
    with record_warnings(Warning) as recorded:
        yield notes
    notes += dict.fromkeys(map(format_message, recorded))
