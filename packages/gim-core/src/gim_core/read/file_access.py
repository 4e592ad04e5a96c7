"""Resolve and open the files that a mesh references. Readers open no file in another way."""

import io
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from gim_core.errors import GimError
from gim_core.files import PathLike
from gim_core.read.limits import check_limit
from gim_core.read.names import describe_encoding, list_decodings

# Siblings of the mesh's directory that hold its assets: "textures", "My Maps", "chair_tex_4k".
_ASSET_DIRECTORY = re.compile(
    r".*(texture|material).*|(.*[^a-z])?(tex|maps?|mtls?)([^a-z].*)?|sourceimages|buffers",
    re.IGNORECASE,
)
# In the home directory these hold the user's own images.
_IMAGE_DIRECTORY = re.compile(r"images?|imgs?", re.IGNORECASE)

_SIGNATURES: ContextVar[dict[str, str] | None] = ContextVar("file_signatures", default=None)


def compute_file_signature(path: PathLike) -> str:
    """The file's size in bytes and modification time in nanoseconds, or "missing"."""
    try:
        status = Path(path).stat()
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns}"


@contextmanager
def record_file_signatures() -> Iterator[dict[str, str]]:
    """Yield a dict from each path that this thread's readers open to its signature before that."""
    signatures: dict[str, str] = {}
    with _SIGNATURES.set(signatures):
        yield signatures


def open_file(path: Path) -> BinaryIO:
    if (signatures := _SIGNATURES.get()) is not None:
        signatures.setdefault(os.fspath(path), compute_file_signature(path))
    return path.open("rb")


def read_bytes(path: Path) -> bytes:
    with open_file(path) as file:
        return file.read()


def check_file(path: Path) -> None:
    if not path.is_file():
        raise GimError("expected a mesh file, got a directory" if path.is_dir() else "no such file")
    if path.stat().st_size == 0:
        raise GimError("the file is empty")
    check_limit("bytes in one file or buffer", path.stat().st_size)


def read_text(path: Path) -> str:
    """Names in a legacy encoding keep their bytes, and so still match each other."""
    with io.TextIOWrapper(open_file(path), "utf-8-sig", "surrogateescape") as file:
        return file.read()


class FileResolver:
    """Finds the files that one mesh references, in the directories that it may read.

    Those are the mesh's own, the asset directories beside it, and `allowed_directories`.
    """

    def __init__(self, mesh: Path, allowed_directories: Iterable[PathLike] = ()) -> None:
        self.mesh = mesh
        if isinstance(allowed_directories, str | os.PathLike):
            allowed_directories = [allowed_directories]  # Its first character may be "/".
        allowed = [Path(directory) for directory in allowed_directories]
        for directory in allowed:
            if not directory.is_dir():
                raise GimError(f"the allowed directory '{directory}' does not exist")
        # A download cache links each file of a model to one directory of blobs.
        self._mesh_directories = {mesh.parent.resolve(), mesh.resolve().parent}
        self._roots = self._mesh_directories | {directory.resolve() for directory in allowed}

    def find_file(self, name: str, directory: Path) -> Path | None:
        """The readable file that `name` means in a file of `directory`, if there is one."""
        path = next(filter(self._is_allowed, _list_candidates(name, directory)), None)
        if path:
            check_limit("bytes in one file or buffer", path.stat().st_size)
        return path

    def describe_failure(self, name: str, directory: Path) -> str:
        """Why `find_file` found nothing, and the remedy. It begins with the quoted `name`."""
        if path := next(_list_candidates(name, directory), None):
            return (
                f"'{name}' is outside the mesh's directory and was not read; to read it, pass "
                f"--allow-directory '{path.resolve().parent}' (allowed_directories in Python)"
            )
        if re.match(r"(?i)(https?|ftp)://", name):
            return f"'{name}' is a URL and was not fetched; put the file beside the mesh"
        return describe_encoding(name) or f"'{name}' is missing; put it beside the mesh"

    def _is_allowed(self, path: Path) -> bool:
        target = path.resolve()
        if any(target.is_relative_to(root) for root in self._roots):
            return True
        parents = {directory.parent for directory in self._mesh_directories}
        return any(each.parent in parents and _is_asset_directory(each) for each in target.parents)


def _is_asset_directory(directory: Path) -> bool:
    if _IMAGE_DIRECTORY.fullmatch(directory.name):
        return directory.parent != Path.home().resolve()
    return bool(_ASSET_DIRECTORY.fullmatch(directory.name))


def _list_candidates(name: str, directory: Path) -> Iterator[Path]:
    """Existing files that `name` may mean, the most literal first. None is opened.

    A path from the author's machine is also matched by each of its suffixes. A URL or a network
    share is matched only in that way.
    """
    for spelling in list_decodings(name.strip('"')):
        spelling = re.sub(r"(?i)^file:(//(localhost)?)?(/(?=[a-z]:))?", "", spelling)
        components = [each for each in re.split(r"[\\/]", spelling) if each not in ("", ".")]
        is_local = Path(spelling).is_absolute() and not re.match(r"[\\/]{2}", spelling)
        if is_local and Path(spelling).is_file():
            yield Path(spelling)
        for start in range(len(components)):
            if path := _follow_components(directory, components[start:]):
                yield path


def _follow_components(path: Path, components: list[str]) -> Path | None:
    """The regular file at `components`, ignoring letter case as Windows and macOS do."""
    for component in components:
        if not path.is_dir() or os.path.splitdrive(component)[0]:
            return None
        if not (path / component).exists():
            names = _index_directory(path.absolute(), path.stat().st_mtime_ns)
            component = names.get(_fold_case(component), component)
        path /= component
    return path if path.is_file() else None


@lru_cache(maxsize=4)
def _index_directory(directory: Path, changed_ns: int) -> dict[str, str]:
    """Cached until the directory changes, or each of 20,000 meshes would list all the others."""
    try:
        names = sorted((entry.name for entry in directory.iterdir()), reverse=True)
    except PermissionError:
        return {}
    return {_fold_case(spelling): name for name in names for spelling in list_decodings(name)}


def _fold_case(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
