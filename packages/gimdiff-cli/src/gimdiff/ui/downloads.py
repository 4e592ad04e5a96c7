"""Finished meshes to one downloadable file."""

import io
import tempfile
import zipfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Literal

from gim_core import GimError
from gimdiff.ui.drafts import Draft, Settings, finish_draft

Format = Literal["glb", "obj", "ply", "stl", "npz"]


def build_download(
    items: Sequence[tuple[Draft, Settings]], file_format: Format, temporary_root: Path
) -> tuple[str, bytes]:
    """The name and content of the one exported file, or of a zip if there are several."""
    if not items:
        raise GimError("no result is selected")
    with tempfile.TemporaryDirectory(dir=temporary_root) as directory:
        paths: list[Path] = []
        for draft, settings in items:
            stems = (draft.stem if index == 1 else f"{draft.stem}-{index}" for index in count(1))
            candidates = (Path(directory, f"{stem}.{file_format}") for stem in stems)
            path = next(candidate for candidate in candidates if not candidate.exists())
            paths += _export_draft(draft, settings, path)
        if len(paths) == 1:
            return paths[0].name, paths[0].read_bytes()
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in paths:
                archive.write(path, path.name)
    stem = items[0][0].stem if len(items) == 1 else f"gimdiff-{len(items)}-meshes"
    return f"{stem}-{file_format}.zip", content.getvalue()


def _export_draft(draft: Draft, settings: Settings, path: Path) -> list[Path]:
    if path.suffix != ".npz":
        return finish_draft(draft, settings)[0].export(path)
    if not draft.geometry_image:
        raise GimError(f"{draft.stem} was not converted here, so it has no geometry image")
    path.write_bytes(draft.geometry_image)
    return [path]
