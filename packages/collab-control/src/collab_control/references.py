"""How a saved model names its base without a local path, and how that name is resolved."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import torch

from collab_control.base import INDEX, Base
from collab_control.errors import CollabError
from collab_control.hub import (
    find_cached_snapshot,
    is_hub_id,
    parse_revision,
    resolve_model_directory,
)

EMBEDDED_BASE = "./base"


def save_base_reference(base: Base, directory: Path) -> tuple[str, str | None]:
    """Return the base's hub id and commit, or `../NAME`, or else copy the base into `directory`.

    `../NAME` is for a base beside `directory` or beside one of its ancestors. A base is named only
    if its source holds the weights that it has now.
    """
    directory = directory.resolve()
    if base.source and is_hub_id(base.source):
        snapshot = find_cached_snapshot(base.source, base.revision, [INDEX])
        if snapshot and base.is_stored_in(snapshot):
            return base.source, parse_revision(snapshot)
    elif base.source and base.is_stored_in(source := Path(base.source)):
        if _find_in_ancestors(directory, source.name) == source:
            return f"../{source.name}", None
        if source == directory / EMBEDDED_BASE:
            return EMBEDDED_BASE, None
    base.save_pretrained(directory / EMBEDDED_BASE)
    return EMBEDDED_BASE, None


def load_named_base(
    header: Mapping[str, Any],
    directory: Path,
    source: str | os.PathLike[str],
    subfolder: str | None,
    revision: str | None,
    dtype: torch.dtype,
) -> Base:
    """The base of the model in `directory`, which is `subfolder` of `source` at `revision`."""
    reference = header["base"]
    if subfolder and is_hub_id(source) and str(reference).startswith("../"):
        # The base is in the same repository, beside one of the subfolder's ancestors.
        for parent in PurePosixPath(subfolder).parents:
            base_subfolder = str(parent / Path(reference).name)
            with suppress(CollabError):
                resolve_model_directory(
                    source, [INDEX], revision=revision, subfolder=base_subfolder
                )
                break
        return Base.from_pretrained(
            source, subfolder=base_subfolder, revision=revision, dtype=dtype
        )
    resolved = _resolve_base_reference(reference, directory)
    return Base.from_pretrained(resolved, revision=header.get("base_revision"), dtype=dtype)


def _resolve_base_reference(reference: str | None, directory: Path) -> str | Path:
    """The inverse of `save_base_reference`: a hub id or a directory."""
    if reference is None:
        raise CollabError(f"{directory}: its base was never saved; pass it as `base`")
    if reference == EMBEDDED_BASE:
        return directory / reference
    path = Path(reference)
    # Version 0.1.0 stored absolute paths, which are stale once a model has moved.
    if reference.startswith("../") or (path.is_absolute() and not path.exists()):
        return _find_in_ancestors(directory.resolve(), path.name) or directory / reference
    return reference


def _find_in_ancestors(directory: Path, name: str) -> Path | None:
    candidates = (ancestor / name for ancestor in directory.parents)
    return next((each.resolve() for each in candidates if (each / INDEX).is_file()), None)
