"""Reject a task before it starts if it needs more memory than this process can get."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gim_core.errors import GimError

# Smaller tasks skip the check, which costs an import and several file reads.
MIN_CHECKED_BYTES = 2**28
CGROUP_ROOT = Path("/sys/fs/cgroup")
CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")
# By the controller's name, which is empty in cgroup v2: the limit, the usage, and the entry of
# memory.stat that counts reclaimable page cache.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "(?:in)?active_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_(?:in)?active_file"),
}


def check_memory(required_bytes: float, task: str, advice: str) -> None:
    """Raise a `GimError` that names `task` and `advice` if `required_bytes` are not available."""
    if required_bytes < MIN_CHECKED_BYTES:
        return
    available_bytes = get_available_memory()
    if required_bytes > available_bytes:
        raise GimError(
            f"{task} needs about {required_bytes / 1e9:.1f} GB of memory, but "
            f"{available_bytes / 1e9:.1f} GB is available; {advice}"
        )


def get_available_memory() -> int:
    """Bytes left under the tightest of physical memory, cgroup limits and resource limits."""
    import psutil

    remaining = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        usage = process.memory_info()
        for resource, used in ((psutil.RLIMIT_AS, usage.vms), (psutil.RLIMIT_DATA, usage.data)):
            limit = process.rlimit(resource)[0]
            if limit != psutil.RLIM_INFINITY:
                remaining.append(limit - used)
        with suppress(OSError):  # Some sandboxes have no cgroups.
            remaining += _read_cgroup_headroom()
    return max(min(remaining), 0)


def _read_cgroup_headroom() -> Iterator[int]:
    """Bytes left in this process's cgroup and in each ancestor that has a limit."""
    for line in CGROUP_MEMBERSHIP.read_text().splitlines():
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit_file, usage_file, cache_key = _CGROUP_FILES[controller]
        relative = Path(group.lstrip("/"))
        for ancestor in (relative, *relative.parents):
            directory = CGROUP_ROOT / controller / ancestor
            try:
                limit = int((directory / limit_file).read_text())
                usage = int((directory / usage_file).read_text())
                statistics = (directory / "memory.stat").read_text()
            except OSError, ValueError:  # Not mounted in this container, or the limit is "max".
                continue
            cached = re.findall(rf"^{cache_key} (\d+)", statistics, re.MULTILINE)
            yield limit - usage + sum(map(int, cached))
