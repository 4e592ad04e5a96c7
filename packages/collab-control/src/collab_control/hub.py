"""Find a model's files, in a directory or on the Hugging Face hub."""

import os
import posixpath
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError, RevisionNotFoundError

from collab_control.errors import CollabError

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# The hub's HTTP client raises OverflowError for a timeout above 2³¹ ms.
MAX_TIMEOUT_SECONDS = 24 * 60 * 60
_DOWNLOAD_LOCK = threading.Lock()


def is_hub_id(source: str | os.PathLike[str]) -> bool:
    """Whether `source` is a string of the form `owner/name` that is not an existing path."""
    return isinstance(source, str) and bool(HUB_ID.fullmatch(source)) and not Path(source).exists()


def resolve_model_directory(
    source: str | os.PathLike[str],
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    fetched: Sequence[str] | None = None,
    revision: str | None = None,
    subfolder: str | None = None,
) -> Path:
    """Return a directory that holds a match for each `required` pattern.

    A hub id is downloaded once, and from then on needs no network. Only matches of `required`
    and `optional` are fetched, or of `fetched` if that is given. A required `*.safetensors`
    that `fetched` leaves without a match is fetched in its fp16 variant. `revision` is a branch,
    tag or commit of a hub id. With a `subfolder`, that is returned, and patterns are within it.
    """
    name, patterns = os.fspath(source), list(fetched or [*required, *optional])
    if subfolder:
        required, patterns = (
            [posixpath.normpath(f"{subfolder}/{pattern}") for pattern in each]
            for each in (required, patterns)
        )
    directory = Path(name)

    def list_missing() -> list[str]:
        return [pattern for pattern in required if not any(directory.glob(pattern))]

    if is_hub_id(source):
        directory = find_cached_snapshot(name, revision, patterns) or directory
        if list_missing():
            directory = _download_snapshot(name, patterns, revision)
        if weights := [pattern for pattern in list_missing() if pattern.endswith("*.safetensors")]:
            variants = [
                each.removesuffix(".safetensors") + ".fp16*.safetensors" for each in weights
            ]
            directory = _download_snapshot(name, variants, revision)
    elif not directory.is_dir():
        raise CollabError(f"{name}: no such directory; expected a model directory or a hub id")
    elif revision is not None:
        raise CollabError(f"{name}: is a directory, but revision={revision!r} needs a hub id")
    if missing := list_missing():
        raise CollabError(f"{name}: not the expected model, as it has no {missing[0]}")
    return directory / (subfolder or "")


def find_cached_snapshot(name: str, revision: str | None, patterns: list[str]) -> Path | None:
    """A hub id's directory in the cache. The network is not used."""
    with suppress(OSError, HFValidationError):
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, local_files_only=True
            )
        )
    return None


def parse_revision(directory: Path) -> str | None:
    """The commit of a snapshot in the hub's cache, or None for any other directory."""
    return directory.name if directory.match("models--*/snapshots/*") else None


def _download_snapshot(name: str, patterns: list[str], revision: str | None) -> Path:
    try:
        with _clamp_timeouts():
            return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise CollabError(
            f"{name}: neither a directory nor a model on the Hugging Face hub"
        ) from error
    except RevisionNotFoundError as error:
        raise CollabError(f"{name}: has no revision {revision!r} on the hub") from error
    except Exception as error:  # The hub's HTTP client has its own family of errors.
        raise CollabError(
            f"{name}: is not a directory, and cannot be downloaded from the Hugging Face hub "
            f"({type(error).__name__}); connect once, and it is kept for offline use"
        ) from error


@contextmanager
def _clamp_timeouts() -> Iterator[None]:
    """The hub prefers these constants, which it reads from the environment, to any argument."""
    with _DOWNLOAD_LOCK:
        original = constants.HF_HUB_ETAG_TIMEOUT, constants.HF_HUB_DOWNLOAD_TIMEOUT
        clamped = (min(timeout, MAX_TIMEOUT_SECONDS) for timeout in original)
        constants.HF_HUB_ETAG_TIMEOUT, constants.HF_HUB_DOWNLOAD_TIMEOUT = clamped
        try:
            yield
        finally:
            constants.HF_HUB_ETAG_TIMEOUT, constants.HF_HUB_DOWNLOAD_TIMEOUT = original
