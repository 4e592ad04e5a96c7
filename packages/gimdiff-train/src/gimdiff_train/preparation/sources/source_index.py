"""Find the meshes that a name in a captions file refers to, in logarithmic time."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from posixpath import splitext

from gimdiff_train.preparation.sources.filename_parsing import strip_generic_names


class SourceIndex:
    """A name is a source's path, the end of that path, or a longer path that ends with it.

    The suffix is optional. `chair/model.obj` is also found by its directory, `chair`.
    """

    def __init__(self, sources: Sequence[str]) -> None:
        self._files = _PathIndex((p, s) for s in sources for p in (s, splitext(s)[0]))
        self._directories = _PathIndex((p, s) for s in sources if (p := strip_generic_names(s)))

    def __contains__(self, name: str) -> bool:
        return any(self._files.find_matches(name)) or any(self._directories.find_matches(name))

    def find_sources(self, name: str) -> list[str]:
        """The sources that `name` refers to. Several must be one object in different formats."""
        sources = list(self._files.find_matches(name)) or list(self._directories.find_matches(name))
        # Paths that differ only in case have the same key.
        if exact := [source for source in sources if name in (source, splitext(source)[0])]:
            sources = exact
        for other in sources[1:]:
            if splitext(other)[0] != splitext(sources[0])[0]:
                raise ValueError(f"{name!r} could be {sources[0]} or {other}; give the whole path")
        return sources


class _PathIndex:
    """Paths are sorted by their reversed text, so those with a common ending are adjacent."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._entries = sorted((_make_key(path), source) for path, source in entries)

    def find_matches(self, name: str) -> Iterator[str]:
        """The longest paths with which `name` ends, or else the paths that end with `name`."""
        key = _make_key(name)
        end = len(key)
        while end:
            # Keys end with a slash, and "\0" sorts before any component that could follow it.
            if indices := self._find_range(key[:end], key[:end] + "\0"):
                break
            end = key.rfind("/", 0, end - 1) + 1
        else:
            indices = self._find_range(key, key[:-1] + chr(ord("/") + 1))
        return (self._entries[index][1] for index in indices)

    def _find_range(self, start: str, stop: str) -> range:
        return range(bisect_left(self._entries, (start,)), bisect_left(self._entries, (stop,)))


def _make_key(path: str) -> str:
    path = unicodedata.normalize("NFC", " ".join(path.split())).replace("\\", "/")
    return f"/{path.removeprefix('./').rstrip('/').casefold()}"[::-1]
