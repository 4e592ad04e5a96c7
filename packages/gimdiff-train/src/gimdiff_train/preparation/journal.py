"""The finished conversions, stored beside the dataset so that a killed run can resume."""

import hashlib
import json
import secrets
import shutil
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import gim_core
from gim_core import GimError
from gim_core.read import compute_file_signature
from gimdiff_train.data.dataset import ByteRange
from gimdiff_train.preparation.conversion import Conversion
from gimdiff_train.presets.dataset_config import Layout

DATABASE = "journal.sqlite"
# The exclusive lock excludes a second run, and lets WAL mode work on a network file system.
SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS results (
    source TEXT PRIMARY KEY, recipe TEXT, facts TEXT, fingerprint BLOB,
    file TEXT, offset INTEGER, size INTEGER
);
CREATE TABLE IF NOT EXISTS lent (file TEXT PRIMARY KEY, name TEXT);
CREATE INDEX IF NOT EXISTS by_file ON results (file);
"""
# The sub-packages whose code decides a conversion's result.
CODE_DIRECTORIES = ("preparation", "data", "presets", "procedural")


class Journal:
    """Each mesh's `Conversion`. Its packed images are in a file of their own, and later in a shard.

    One byte range starts with the full image and ends with the coarse one. In a shard, a tar
    header lies between them.
    """

    def __init__(
        self,
        directory: Path,
        meshes: Path,
        layout: Layout,
        allowed_directories: Sequence[Path] = (),
    ) -> None:
        if directory.exists() and any(directory.iterdir()) and not (directory / DATABASE).is_file():
            raise GimError(f"{directory}: exists, and is not a `prepare` journal; move it")
        directory.mkdir(parents=True, exist_ok=True)
        self.directory, self._files = directory, directory / "files"
        self._configuration_hash = _hash_configuration([meshes, *allowed_directories], layout)
        self._database = sqlite3.connect(directory / DATABASE, timeout=0)
        try:
            self._database.executescript(SCHEMA)
        except sqlite3.Error as error:
            self.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise GimError(f"{directory}: another `prepare` is writing this dataset") from error
            raise
        self.staging = directory / "dataset"
        self._remove_stale_files()

    def __contains__(self, source: str) -> bool:
        return self._select_row("1", source) is not None

    def __getitem__(self, source: str) -> Conversion:
        """Without the packed images, which `get_byte_range` finds."""
        facts, fingerprint = self._select_row("facts, fingerprint", source)
        return Conversion(**json.loads(facts)["conversion"], fingerprint=fingerprint)

    def is_current(self, source: str) -> bool:
        """Whether converting the mesh again would give the stored result."""
        if source not in self or not (signatures := self[source].file_signatures):
            return False
        if any(compute_file_signature(path) != stored for path, stored in signatures.items()):
            return False
        path, offset, size = self._get_span(source)
        return not size or (path.is_file() and path.stat().st_size >= offset + size)

    def get_byte_range(self, source: str, coarse: bool = False) -> ByteRange:
        path, offset, size = self._get_span(source)
        full_size, coarse_size = json.loads(self._select_row("facts", source)[0])["sizes"]
        if coarse:
            return ByteRange(path, offset + size - coarse_size, coarse_size)
        return ByteRange(path, offset, full_size)

    def allocate_path(self) -> Path:
        return self._files / secrets.token_hex(12)

    def add_conversion(self, source: str, result: Conversion) -> None:
        path = self.allocate_path()
        if result.packed:
            path.write_bytes(result.packed + result.coarse_packed)
        facts = asdict(result)
        fingerprint = facts.pop("fingerprint")
        sizes = [len(facts.pop(name)) for name in ("packed", "coarse_packed")]
        with self._database:
            self._database.execute(
                "REPLACE INTO results VALUES (?, ?, ?, ?, ?, 0, ?)",
                [
                    ascii(source),
                    self._configuration_hash,
                    json.dumps({"conversion": facts, "sizes": sizes}),
                    fingerprint,
                    path.name,
                    sum(sizes),
                ],
            )

    def relocate_images(self, byte_ranges: Mapping[str, ByteRange]) -> None:
        """Record the images' new locations, and delete their old files to save disk space."""
        old = {self.get_byte_range(source).path for source in byte_ranges}
        with self._database:
            self._database.executemany(
                "UPDATE results SET file = ?, offset = ?, size = ? WHERE source = ?",
                [
                    (target.path.name, target.offset, target.size, ascii(source))
                    for source, target in byte_ranges.items()
                ],
            )
        for path in old:
            self._remove_if_unused(path)

    def stage_file(self, path: Path, name: str) -> None:
        """Move a file into `staging`, from where a resumed run restores it."""
        with self._database:
            self._database.execute("INSERT INTO lent VALUES (?, ?)", [path.name, name])
        path.replace(self.staging / name)

    def close(self) -> None:
        self._database.close()

    def delete_files(self) -> None:
        shutil.rmtree(self._files)
        self.close()
        shutil.rmtree(self.directory)

    def _remove_stale_files(self) -> None:
        """Leave `staging` empty, and keep only files that belong to a valid result."""
        self._files.mkdir(exist_ok=True)
        with self._database:
            for file, name in self._database.execute("SELECT file, name FROM lent"):
                if (self.staging / name).exists():
                    (self.staging / name).replace(self._files / file)
            self._database.execute("DELETE FROM lent")
            self._database.execute(
                "DELETE FROM results WHERE recipe != ?", [self._configuration_hash]
            )
        shutil.rmtree(self.staging, ignore_errors=True)
        self.staging.mkdir()
        for path in self._files.iterdir():
            self._remove_if_unused(path)

    def _get_span(self, source: str) -> ByteRange:
        file, offset, size = self._select_row("file, offset, size", source)
        return ByteRange(self._files / file, offset, size)

    def _select_row(self, columns: str, source: str) -> tuple:
        # A file's name need not be valid Unicode, which SQLite requires.
        query = f"SELECT {columns} FROM results WHERE source = ?"
        return self._database.execute(query, [ascii(source)]).fetchone()

    def _remove_if_unused(self, path: Path) -> None:
        query = "SELECT 1 FROM results WHERE file = ?"
        if not self._database.execute(query, [path.name]).fetchone():
            path.unlink()


def _hash_configuration(directories: list[Path], layout: Layout) -> str:
    """Hash what a conversion depends on besides its files: the settings and the source code."""
    digest = hashlib.sha256(
        ascii([directories, layout.model_dump(exclude={"validation_share"})]).encode()
    )
    own_directories = [Path(__file__).parents[1] / name for name in CODE_DIRECTORIES]
    for code_directory in (Path(gim_core.__file__).parent, *own_directories):
        for path in sorted(code_directory.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
