"""Compile the common kernels into the wheel, so that a user's first command is as fast as the rest.

`HATCH_BUILD_NO_HOOKS=true` skips this. Kernels are then compiled on first use, as they are in an
editable installation.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent
WORKLOAD = ROOT / "kernel_workload.py"
WORKLOAD_NAMES = ("encoding", "decoding")
# Kept between builds, so that only the first build of the same sources compiles.
BUILD_DIRECTORY = ROOT / "build"


def compute_source_hash() -> str:
    """numba checks only a kernel's own file, and not the files of the kernels that it calls."""
    sources = b"".join(path.read_bytes() for path in sorted(ROOT.glob("src/**/*.py")))
    return hashlib.sha256(sources).hexdigest()[:16]


def compile_kernels(cache_directory: Path) -> None:
    """Run every workload in its own process, with numba's cache in `cache_directory`."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache_directory), "NUMBA_DISABLE_JIT": "0"}
    processes = [
        subprocess.Popen([sys.executable, "-B", WORKLOAD, name], env=environment)
        for name in WORKLOAD_NAMES
    ]
    if any(exit_codes := [process.wait() for process in processes]):
        raise RuntimeError(
            f"{WORKLOAD.name} exited with {exit_codes}; set HATCH_BUILD_NO_HOOKS=true to skip it"
        )


class PrecompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._staging = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        BUILD_DIRECTORY.mkdir(exist_ok=True)
        (BUILD_DIRECTORY / ".gitignore").write_text("*\n", "utf-8")
        cache_directory = BUILD_DIRECTORY / f"kernels-{compute_source_hash()}"
        with FileLock(BUILD_DIRECTORY / "kernels.lock"):
            for outdated in set(BUILD_DIRECTORY.glob("kernels-*")) - {cache_directory}:
                shutil.rmtree(outdated)
            compile_kernels(cache_directory)
            python_tag = f"py{sys.version_info.major}{sys.version_info.minor}"
            for path in cache_directory.rglob(f"*.{python_tag}*.nb[ic]"):
                shutil.copy(path, self._staging.name)
        build_data["force_include"][self._staging.name] = "gim_core/arrays/precompiled"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._staging.cleanup()
