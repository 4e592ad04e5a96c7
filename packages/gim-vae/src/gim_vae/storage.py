"""Find a VAE's files, in a directory or on the Hugging Face hub."""

import re
import threading
from pathlib import Path
from typing import TypedDict, Unpack

from huggingface_hub import constants, snapshot_download

from gim_core import GimError
from gim_core.files import PathLike

CONFIG = "config.json"
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# The hub's HTTP client raises OverflowError for a timeout above 2³¹ ms.
MAX_TIMEOUT_SECONDS = 24 * 60 * 60
_DOWNLOAD_LOCK = threading.Lock()


class HubOptions(TypedDict, total=False):
    """Keyword arguments of `huggingface_hub.snapshot_download`."""

    revision: str | None
    cache_dir: str | Path | None
    token: str | bool | None
    force_download: bool
    local_files_only: bool


def locate_vae(source: PathLike, subfolder: str = "", **hub_options: Unpack[HubOptions]) -> Path:
    """Return the directory of `CONFIG`."""
    directory = Path(source)
    if isinstance(source, str) and HUB_ID.fullmatch(source) and not directory.exists():
        patterns = [Path(subfolder, name).as_posix() for name in (CONFIG, "diffusion*.safetensors")]
        directory = _download_snapshot(source, patterns, hub_options)
    if not (directory / subfolder / CONFIG).is_file():
        raise GimError(f"{source}: expected a VAE's directory with a {CONFIG}, or a hub id")
    return directory / subfolder


def _download_snapshot(hub_id: str, patterns: list[str], options: HubOptions) -> Path:
    # The hub prefers this constant, which it reads from the environment, to any argument.
    with _DOWNLOAD_LOCK:
        original = constants.HF_HUB_ETAG_TIMEOUT
        constants.HF_HUB_ETAG_TIMEOUT = min(original, MAX_TIMEOUT_SECONDS)
        try:
            return Path(snapshot_download(hub_id, allow_patterns=patterns, **options))
        except Exception as error:  # The hub's HTTP client has its own family of errors.
            raise GimError(
                f"{hub_id}: is not a directory, and cannot be downloaded from the Hugging Face hub "
                f"({type(error).__name__})"
            ) from error
        finally:
            constants.HF_HUB_ETAG_TIMEOUT = original
