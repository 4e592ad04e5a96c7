"""Time whole `gimdiff encode` commands, by the wall clock and in CPU seconds.

    python tools/benchmark_commands.py startup MESH
    python tools/benchmark_commands.py directory DIRECTORY [--count 1000] [--resolution 768]

`startup` begins with an empty numba cache, so run it in an environment that has the wheel, and not
an editable installation. `directory` compares one worker with two, on random meshes.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gim_core.batch import find_meshes


def time_encoding(name: str, *arguments: object, **environment: str) -> float:
    command = [sys.executable, "-m", "gimdiff", "encode", *map(str, arguments)]
    start_seconds, start_times = time.perf_counter(), os.times()
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    seconds, cpu_seconds = (
        time.perf_counter() - start_seconds,
        sum(os.times()[2:4]) - sum(start_times[2:4]),
    )
    print(
        f"| {name} | {seconds:.2f} s | {cpu_seconds:.2f} CPU s | {result.stderr.splitlines()[-1]} |"
    )
    return seconds


def benchmark_startup(arguments: argparse.Namespace, scratch: Path) -> None:
    for name in ("first run", "second", "third", "fourth"):
        time_encoding(name, arguments.path, "-o", scratch / "a.npz", NUMBA_CACHE_DIR=str(scratch))


def benchmark_directory(arguments: argparse.Namespace, scratch: Path) -> None:
    paths = list(find_meshes(arguments.path))
    paths = random.Random(0).sample(paths, min(arguments.count, len(paths)))
    options = "--resolution", arguments.resolution, "--workers"
    time_encoding("warm-up", *paths[:20], "-o", scratch / "warm", *options, 2)
    one, two = (
        time_encoding(f"{count} workers", *paths, "-o", scratch / str(count), *options, count)
        for count in (1, 2)
    )
    time_encoding("up to date", *paths, "-o", scratch / "2", *options, 2)
    print(f"two workers are {one / two:.2f}× as fast as one")


def main() -> None:
    benchmarks = {"startup": benchmark_startup, "directory": benchmark_directory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("path", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--resolution", type=int, default=768)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[arguments.benchmark](arguments, Path(scratch))


if __name__ == "__main__":
    main()
