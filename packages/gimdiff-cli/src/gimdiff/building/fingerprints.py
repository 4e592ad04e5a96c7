"""Decide whether a prop's inputs have changed, without loading a mesh or a model."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from gimdiff.building.manifest import Manifest, PropSpec
from gimdiff.building.state import compute_file_digest, compute_key
from gimdiff.defaults import STARTER

MODEL_DIRECTORIES = ("base", "collab", "decoder", "vae")
# Training changes all of a network's weights, so evenly spaced blocks identify a large file.
BLOCK_COUNT, BLOCK_BYTES = 64, 1 << 14


class Fingerprints:
    """Hashes each source file and the model once."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._source_digests: dict[str, str | None] = {}

    def compute_prop_key(self, spec: PropSpec) -> str:
        model = self._model_digest if "prompt" in spec.settings else None
        return compute_key(spec.name, spec.settings, model, self._manifest.layout == "files")

    def is_current(self, spec: PropSpec, record: Mapping[str, Any]) -> bool:
        """Whether `record` was built from the present settings, model and source files."""
        return record.get("key") == self.compute_prop_key(spec) and all(
            self.get_source_digest(name) == digest for name, digest in record["sources"].items()
        )

    def get_source_digest(self, name: str) -> str | None:
        """`name` is absolute, or relative to the manifest."""
        if name not in self._source_digests:
            self._source_digests[name] = compute_file_digest(self._manifest.directory / name)
        return self._source_digests[name]

    @cached_property
    def _model_digest(self) -> str:
        directory = Path(self._manifest.model or STARTER)
        if not directory.is_dir():
            return str(self._manifest.model)  # A hub id.
        digest = hashlib.sha256()
        paths = (path for name in MODEL_DIRECTORIES for path in (directory / name).rglob("*"))
        for path in sorted(filter(Path.is_file, paths)):
            size = path.stat().st_size
            with path.open("rb") as file:
                for offset in range(0, size, max(size // BLOCK_COUNT, BLOCK_BYTES)):
                    file.seek(offset)
                    digest.update(file.read(BLOCK_BYTES))
        return digest.hexdigest()
