"""Atomic writes of files and directories.

A writer locks `.partial-ID.lock` and writes inside the directory `.partial-ID`. The operating
system releases the lock when the process ends, so an unlocked ID belongs to a terminated writer.
"""

import hashlib
import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gim_core.errors import GimError

__all__ = ["PathLike", "check_output", "reserve_path", "stage_output"]

PathLike = str | os.PathLike[str]

ID_BYTES = 6
# Version 0.1.0 appended the output's suffix, and took no lock.
PARTIAL_NAME = re.compile(rf"(\.partial-[0-9a-f]{{{2 * ID_BYTES}}})(\.[^.]*)?")
LOCK_TIMEOUT_SECONDS = 30


@contextmanager
def stage_output(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, and on success rename the file or directory there to `path`.

    A symbolic link at `path` is followed. A replaced file's mode and owner are preserved, and
    everything else follows the umask. Leftovers of terminated writers in the directory are removed.
    """
    target = Path(os.path.realpath(path))
    staging = target.parent / f".partial-{secrets.token_hex(ID_BYTES)}"
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise GimError("expected a regular file, got a device, pipe or socket", source=path)
        remove_stale_files(target.parent)
        with _lock_staging(staging, LOCK_TIMEOUT_SECONDS):
            staging.mkdir(0o700)
            default_mode = _probe_default_mode(staging)
            temporary = staging / f"output{Path(path).suffix}"
            yield temporary
            _apply_default_mode(temporary, default_mode)
            _copy_permissions(target, temporary)
            temporary.replace(target)
    except OSError as error:
        raise _build_write_error(path, error) from error


@contextmanager
def reserve_path(path: Path) -> Iterator[bool]:
    """Yield whether this caller holds the reservation of `path`, without creating `path`."""
    digest = hashlib.shake_128(os.fsencode(path.name.casefold())).hexdigest(ID_BYTES)
    with ExitStack() as stack:
        is_reserved = True
        try:
            stack.enter_context(_lock_staging(path.with_name(f".partial-{digest}"), 0))
        except Timeout:
            is_reserved = False
        except OSError as error:
            raise _build_write_error(path, error) from error
        yield is_reserved


def remove_stale_files(directory: Path) -> None:
    """Remove the `.partial-*` entries of `directory` whose writers have terminated."""
    with suppress(PermissionError):  # A directory can be writable and not readable.
        for match in filter(None, map(PARTIAL_NAME.fullmatch, os.listdir(directory))):  # noqa: PTH208
            # A live writer raises Timeout, and another user's files raise PermissionError.
            with suppress(OSError), _lock_staging(directory / match[1], 0):
                if match[2] not in (None, ".lock"):
                    _remove_entry(directory / match[0])


def check_output(path: PathLike, *suffixes: str) -> None:
    """Reject a `path` whose directory does not exist, or whose suffix is not in `suffixes`."""
    path = Path(path)
    if path.suffix.lower() not in suffixes:
        raise GimError(f"expected a name that ends in {' or '.join(suffixes)}", source=path)
    if not path.parent.is_dir():
        raise GimError(f"there is no directory {path.parent}; create it first", source=path)
    if path.is_dir():
        raise GimError("expected a file, got a directory; choose another name", source=path)


@contextmanager
def _lock_staging(staging: Path, timeout_seconds: float) -> Iterator[None]:
    """Hold the lock of `staging`, and remove both on exit."""
    lock_path = staging.with_name(f"{staging.name}.lock")
    staging.parent.stat()  # FileLock would create a missing directory.
    with FileLock(lock_path, timeout_seconds):
        try:
            yield
        finally:
            _remove_entry(staging)
            # Unlinking after the release could remove a file that another process has locked.
            with suppress(PermissionError):  # On Windows, the release removes it.
                lock_path.unlink(missing_ok=True)


def _remove_entry(path: Path) -> None:
    if path.is_dir(follow_symlinks=False):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _probe_default_mode(directory: Path) -> int:
    """The mode of a new directory. `os.umask` cannot be read without changing it process-wide."""
    probe = directory / "probe"
    probe.mkdir()
    return stat.S_IMODE(probe.stat().st_mode)


def _apply_default_mode(path: Path, directory_mode: int) -> None:
    """Override the private modes that safetensors and tempfile give to what they create."""
    if path.is_dir(follow_symlinks=False):
        _set_mode(path, directory_mode)
        for child in path.iterdir():
            _apply_default_mode(child, directory_mode)
    elif path.is_file(follow_symlinks=False) and path.stat().st_nlink == 1:
        _set_mode(path, directory_mode & 0o666)


def _copy_permissions(source: Path, destination: Path) -> None:
    with suppress(FileNotFoundError):
        old, new = source.stat(), destination.stat()
        # Any member of the group may set the group, but only root may set the user.
        for user, group in ((-1, old.st_gid), (old.st_uid, -1)):
            if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                with suppress(OSError):
                    os.chown(destination, user, group)
        _set_mode(destination, stat.S_IMODE(old.st_mode))


def _set_mode(path: Path, mode: int) -> None:
    with suppress(PermissionError):  # FAT and some network file systems have no modes.
        path.chmod(mode)


def _build_write_error(path: PathLike, error: OSError) -> GimError:
    return GimError(f"cannot be written: {error.strerror or error}", source=path)
