"""Measure gim-core's accuracy and speed on mesh files, and print a Markdown table.

    python tools/benchmark_core.py DIRECTORY_OR_FILE... [--resolution 768] [--coordinates cartesian]

Accuracy is measured after a trip through the 16-bit PNG files.
A time is the larger of wall-clock and CPU seconds, and the best of `--repeats` warm runs.
"""

import argparse
import random
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

import gim_core
from gim_core import metrics
from gim_core.read import SUFFIXES, read_surface

Result = TypeVar("Result")
COLUMNS = {
    "triangles": "{:,}",
    "charts": "{:,}",
    "lost": "{:.2%}",
    "own UVs": "{:.0%}",
    "coverage": "{:.0%}",
    "distance": "{:.5f}",
    "area": "{:.1%}",
    "closed": "{}",
    "encode s": "{:.2f}",
    "decode s": "{:.3f}",
}


def time_call[Result](job: Callable[[], Result], repeats: int) -> tuple[Result, float]:
    seconds = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = job()
        seconds.append(max(time.perf_counter() - wall, time.process_time() - cpu))
    return result, min(seconds)


def measure_mesh(path: Path, arguments: argparse.Namespace) -> dict:
    source = read_surface(path)
    encode = partial(
        gim_core.encode,
        path,
        arguments.resolution,
        coordinates=arguments.coordinates,
        max_charts=arguments.max_charts,
    )
    image, encoding = time_call(encode, arguments.repeats)
    with tempfile.TemporaryDirectory() as scratch:
        image.save_pngs(Path(scratch, "image"))
        image = gim_core.load(Path(scratch, "image"))
    mesh, decoding = time_call(partial(gim_core.decode, image), arguments.repeats)
    return {
        "triangles": len(source.faces),
        "charts": image.report.charts,
        "lost": image.report.lost_share,
        "own UVs": image.report.artist_uv_share,
        "coverage": image.mask.mean(),
        "distance": metrics.compute_surface_distance(source, mesh, np.random.default_rng(0)),
        "area": metrics.compute_surface_area(mesh) / metrics.compute_surface_area(source),
        "closed": ("yes" if metrics.is_closed(mesh) else "no") if metrics.is_closed(source) else "",
        "encode s": encoding,
        "decode s": decoding,
    }


def summarise_results(rows: dict[Path, dict]) -> None:
    column = {name: np.array([row[name] for row in rows.values()]) for name in COLUMNS}
    names, count, closed = list(rows), len(rows), column["closed"]
    area_error = np.abs(column["area"] - 1)
    print(
        f"\ndistance within 0.001: {(column['distance'] <= 0.001).sum()} of {count}; "
        f"worst {names[column['distance'].argmax()].name}",
        f"area within 2%: {(area_error <= 0.02).sum()} of {count}; "
        f"worst {names[area_error.argmax()].name}",
        f"closed meshes that come back closed: {(closed == 'yes').sum()} of {(closed != '').sum()}",
        f"median coverage: {np.median(column['coverage']):.1%}",
        *(
            f"{name}: median {np.median(column[name]):.3f}, most {column[name].max():.3f}"
            for name in ("encode s", "decode s")
        ),
        sep="\n",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--resolution", type=int, default=768)
    parser.add_argument("--coordinates", default="cartesian")
    parser.add_argument("--max-charts", type=int)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--closed", type=int, help="take this many closed meshes, at random")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    paths = [file for path in arguments.paths for file in (path, *sorted(path.rglob("*")))]
    paths = [path for path in paths if path.suffix.lower() in SUFFIXES]
    if arguments.closed:
        random.Random(0).shuffle(paths)
        closed = (path for path in paths if metrics.is_closed(read_surface(path)))
        paths = list(islice(closed, arguments.closed))

    print("| mesh |", " | ".join(COLUMNS), "|\n" + "|---" * (len(COLUMNS) + 1) + "|")
    rows = {}
    for path in paths:
        rows[path] = row = measure_mesh(path, arguments)
        cells = (form.format(row[name]) for name, form in COLUMNS.items())
        print(f"| {path.parent.name}/{path.name} |", " | ".join(cells), "|", flush=True)
    summarise_results(rows)


if __name__ == "__main__":
    main()
