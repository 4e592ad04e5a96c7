"""Time the whole `gimdiff sample` command against `python -c "import torch"`.

    python tools/benchmark_startup.py [--model DIRECTORY] [--runs 3]

The first run has only the kernels that installing compiled, so run this in an installed copy. The
model's files must have been downloaded.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def time_python(arguments: list[str], cache_directory: Path) -> tuple[float, float]:
    """Wall-clock seconds, and the CPU seconds of the process and its children."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache_directory)}
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        sample = ["-m", "gimdiff", "sample", "a wooden chair", "--seed", "0"]
        sample += ["-o", str(directory / "chair.glb")]
        sample += ["--model", options.model] if options.model else []
        baseline = ["-c", "import torch"]
        first = time_python(sample, directory)
        runs = [
            [time_python(arguments, directory) for arguments in (baseline, sample)]
            for _ in range(options.runs)
        ]
    for index, clock in enumerate(("wall-clock", "CPU")):
        torch_seconds, later = (statistics.median(run[i][index] for run in runs) for i in (0, 1))
        print(
            f"{clock}: import torch {torch_seconds:.2f} s; "
            f"sample {later:.2f} s ({later / torch_seconds:.2f}×); "
            f"first sample {first[index]:.2f} s ({first[index] / later:.2f}× the later ones)"
        )


if __name__ == "__main__":
    main()
