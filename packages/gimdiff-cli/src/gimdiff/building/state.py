"""What earlier builds wrote to an output directory, so that no edited file is replaced."""

import dbm.sqlite3
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from gim_core import GimError
from gim_core.files import reserve_path, stage_output
from gimdiff.output_paths import create_directory

# Unity and Godot ignore a file whose name begins with a dot.
STATE_FILE = ".gimdiff-build"


def compute_file_digest(path: Path) -> str | None:
    """The SHA-256 of a regular file, or None for anything else."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def compute_key(*values: object) -> str:
    """The SHA-256 of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


class BuildState:
    """The records of one set, and the digest of each file that any set wrote to `directory`."""

    def __init__(self, directory: Path, set_name: str, store: MutableMapping) -> None:
        self.directory, self._set_name, self._store = directory, set_name, store
        self.written_paths: list[Path] = []

    def get_blob(self, category: str, name: str = "") -> bytes | None:
        return self._store.get(f"{self._set_name}/{category}/{name}")

    def set_blob(self, category: str, name: str, content: bytes) -> None:
        self._store[f"{self._set_name}/{category}/{name}"] = content

    def get_record(self, category: str, name: str = "") -> dict[str, Any]:
        """Empty if none was stored."""
        return json.loads(self.get_blob(category, name) or "{}")

    def set_record(self, category: str, name: str, record: Mapping[str, Any]) -> None:
        self.set_blob(category, name, json.dumps(record).encode())

    def list_edited(self, file_names: Iterable[str]) -> list[str]:
        """Those that exist, and whose content no build wrote."""
        return [
            name
            for name in dict.fromkeys(file_names)
            if os.path.lexists(path := self.directory / name)
            and compute_file_digest(path) not in self._get_digests(name)
        ]

    def is_intact(self, digests: Mapping[str, str]) -> bool:
        """Whether each file exists, with the given digest or with a user's edits."""
        return all(
            compute_file_digest(self.directory / name) == digest or self.list_edited([name])
            for name, digest in digests.items()
        )

    def write_files(self, contents: Mapping[str, bytes]) -> dict[str, str]:
        """Write the files that differ and were not edited. Returns the digests of `contents`."""
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
        for name, digest in digests.items():
            path = self.directory / name
            if (current := compute_file_digest(path)) != digest:
                if self.list_edited([name]):
                    continue
                # If the process is killed here, either content is recognised afterwards.
                self._set_digests(name, [digest, current] if current else [digest])
                with stage_output(path) as temporary:
                    temporary.write_bytes(contents[name])
                self.written_paths.append(path)
            self._set_digests(name, [digest])
        return digests

    def _get_digests(self, file_name: str) -> list[str]:
        return json.loads(self._store.get(f"/{file_name.casefold()}", "[]"))

    def _set_digests(self, file_name: str, digests: list[str]) -> None:
        self._store[f"/{file_name.casefold()}"] = json.dumps(digests)


@contextmanager
def open_state(directory: Path, set_name: str) -> Iterator[BuildState]:
    """Lock `directory`. A build that fails before it stores anything leaves nothing behind."""
    if file := next((each for each in (directory, *directory.parents) if each.is_file()), None):
        raise GimError(f"{directory}: expected a directory, but {file} is a file")
    path, is_empty = directory / STATE_FILE, False
    with ExitStack() as stack:
        stack.enter_context(create_directory(directory))
        if not stack.enter_context(reserve_path(path)):
            raise GimError(f"{directory}: another build is writing here; wait until it ends")
        try:
            with dbm.sqlite3.open(path, "c") as store:
                try:
                    yield BuildState(directory, set_name, store)
                finally:
                    is_empty = not store
        except dbm.sqlite3.error as error:
            raise GimError(
                f"{path}: cannot be used ({error}); if it is damaged, build into a new directory"
            ) from error
        finally:
            if is_empty:
                path.unlink()
