"""Time `gimdiff build` on props with three levels and collision, and then with nothing changed.

python tools/benchmark_build.py [--count 100] [--layout files] [--model DIR]

Each figure is for the whole command. A build of one prop first compiles the kernels.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice, product
from pathlib import Path

COLOURS = ("brown", "red", "green", "blue", "white")
NOUNS = "chair table bed barrel bottle lamp sword tree bench bookshelf car house".split()


def write_manifest(path: Path, prop_count: int) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "prompt"])
        for index, (colour, noun) in enumerate(islice(cycle(product(COLOURS, NOUNS)), prop_count)):
            writer.writerow([f"{noun}_{index}", f"a {colour} {noun}"])


def measure_build(arguments: list[str | Path]) -> str:
    command, start = [sys.executable, "-m", "gimdiff", "build", *arguments], time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        log.seek(0)
        messages = log.read()
    if status:
        sys.exit(messages)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return (
        f"{messages.splitlines()[-1]}: {seconds:.2f} s, "
        f"{usage.ru_utime + usage.ru_stime:.2f} CPU s, peak {megabytes:,.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    arguments, build_options = parser.parse_known_args()
    options = ["--lods", "3", "--collision", "unreal", *build_options]
    with tempfile.TemporaryDirectory() as directory:
        manifest = Path(directory, "props.csv")
        for name, count in (("warm-up", 1), ("set", arguments.count), ("set", arguments.count)):
            write_manifest(manifest, count)
            print(measure_build([manifest, "-o", Path(directory, name), *options]), flush=True)


if __name__ == "__main__":
    main()
