"""Measure `gimdiff prepare`.

python tools/benchmark_prepare.py speed MESHES     core-seconds and bytes per object at 768
python tools/benchmark_prepare.py memory 20000     memory along a run on that many tiny meshes
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from gimdiff_train import Dataset, prepare
from gimdiff_train.preparation.conversion import convert_mesh, warm_up_encoding
from gimdiff_train.preparation.sources.discovery import find_inputs
from gimdiff_train.presets.dataset_config import Layout

# The paper's images without its filters, so that no mesh is cheap for being skipped early.
UNFILTERED = Layout(resolution=768, coordinates="cylindrical", max_lost_share=1)
TETRAHEDRON = "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 3/2 2/3\nf 1/1 2/2 4/3\nf 2/1 3/2 4/3\nf 1/1 4/2 3/3\n"


def measure_core_seconds(call: Callable[..., object], *arguments: object) -> float:
    """Of this process and all that it starts. Windows and macOS leave out those that ended."""

    def sum_cpu_times() -> float:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return sum(sum(process.cpu_times()[:4]) for process in processes)

    before = sum_cpu_times()
    call(*arguments)
    return sum_cpu_times() - before


def measure_speed(directory: Path, temporary_directory: Path) -> None:
    warm_up_encoding()
    paths = [directory / each.source for each in find_inputs(directory, [], UNFILTERED)]
    each = [measure_core_seconds(convert_mesh, path, UNFILTERED) for path in paths]
    print(
        f"{len(each)} meshes, core-seconds to convert: median {np.median(each):.2f}, "
        f"mean {np.mean(each):.2f}, most {max(each):.2f}"
    )
    whole = measure_core_seconds(prepare, directory, temporary_directory / "data", UNFILTERED)
    print(f"whole run, with start-up, shards and sheet: {whole / len(paths):.2f} per mesh")
    data = Dataset(temporary_directory / "data")
    size = sum(path.stat().st_size for path in (temporary_directory / "data").glob("*.tar"))
    data[0]
    reading = measure_core_seconds(list, data) / len(data)
    print(f"{len(data)} objects of {size / len(data) / 1e6:.2f} MB, read in {1e3 * reading:.1f} ms")


def measure_memory(count: int, temporary_directory: Path) -> None:
    rng = np.random.default_rng(0)
    (temporary_directory / "meshes").mkdir()
    for number in range(count):
        points = "".join(f"v {x} {y} {z}\n" for x, y, z in rng.normal(size=(4, 3)))
        (temporary_directory / f"meshes/{number:06}.obj").write_text(points + TETRAHEDRON)

    main, samples, start = psutil.Process(), [], time.perf_counter()
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(
            prepare,
            temporary_directory / "meshes",
            temporary_directory / "data",
            Layout(resolution=16),
        )
        while not wait([run], 0.1).done:
            with suppress(psutil.Error):
                workers = [child.memory_info().rss for child in main.children()]
                samples.append((main.memory_info().rss, max(workers, default=0)))
    print(f"{dict(run.result())} in {time.perf_counter() - start:.0f} s")
    peaks = np.array([part.max(axis=0) for part in np.array_split(np.array(samples), 10)]) / 1e6
    for name, column in zip(("main process", "largest worker"), peaks.T, strict=True):
        print(f"{name}, peak MB in each tenth of the run:", *column.round().astype(int))
    start = time.perf_counter()
    print(
        f"{len(Dataset(temporary_directory / 'data'))} objects "
        f"open in {time.perf_counter() - start:.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("speed").add_argument("meshes", type=Path)
    commands.add_parser("memory").add_argument("count", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        if arguments.command == "speed":
            measure_speed(arguments.meshes, Path(temporary_directory))
        else:
            measure_memory(arguments.count, Path(temporary_directory))


if __name__ == "__main__":
    main()
