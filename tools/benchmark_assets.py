"""Measure decimation, or time every step from a geometry image to an asset, as Markdown.

    python tools/benchmark_assets.py decimation DIRECTORY_OR_FILE... [--faces 5000]
    python tools/benchmark_assets.py meshing DIRECTORY_OR_FILE... [--count 8]
    python tools/benchmark_assets.py tiled [--count 8]
    python tools/benchmark_assets.py steps MESH
    python tools/benchmark_assets.py batches

A time is the larger of wall-clock and CPU seconds, and the best of `--repeats` warm runs.
Batches and whole processes are timed by the wall clock. `meshing` and `tiled` compare CPU seconds
with those of fast-simplification, which must be installed.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from benchmark_core import time_call

import gim_core
from gim_core import GeometryImage, metrics
from gim_core.read import SUFFIXES

PROMPT = "a wooden chair"
SAMPLE_FACES = 2000


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def benchmark_decimation(arguments: argparse.Namespace) -> None:
    paths = [file for path in arguments.paths for file in (path, *sorted(path.rglob("*")))]
    gim_core.decode(gim_core.encode(next(p for p in paths if p.suffix in SUFFIXES), 256), faces=500)
    print_row("mesh", "triangles", "after", "parts", "after", "closed", "error", "seconds")
    results = []
    for path in (path for path in paths if path.suffix.lower() in SUFFIXES):
        image = gim_core.encode(path)
        job = partial(gim_core.decode, image, faces=arguments.faces)
        mesh, (result, seconds) = gim_core.decode(image), time_call(job, arguments.repeats)
        error = metrics.compute_surface_distance(mesh, result, np.random.default_rng(0), 5000)
        closed = ("yes" if metrics.is_closed(result) else "no") if metrics.is_closed(mesh) else ""
        counts = len(mesh.faces), len(result.faces), len(mesh.parts.names), len(result.parts.names)
        name = f"{path.parent.name}/{path.name}"
        print_row(
            name, *(f"{count:,}" for count in counts), closed, f"{error:.3%}", f"{seconds:.2f}"
        )
        results.append((100 * error, seconds))
    for name, column in zip(("error %", "seconds"), np.transpose(results), strict=True):
        print(f"{name}: median {np.median(column):.3f}, most {column.max():.3f}")


def measure_cpu_seconds(job: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(job, timer=time.process_time, number=1, repeat=repeats))


def compare_meshing(images: Iterable[tuple[str, GeometryImage]], repeats: int) -> None:
    """Mesh each image as `sample` does. The peer only decimates the triangulated image."""
    import fast_simplification

    print_row("image", "triangles", "seconds", "peer", "speed-up", "distance", "peer", "closed")
    results = []
    for name, image in images:
        job = partial(gim_core.decode, image, clean=True, faces=SAMPLE_FACES)
        full, actual = gim_core.decode(image, stitch=False), job()
        if len(full.faces) <= SAMPLE_FACES:
            continue
        peer_job = partial(
            fast_simplification.simplify, full.vertices, full.faces, target_count=SAMPLE_FACES
        )
        seconds = [measure_cpu_seconds(each, repeats) for each in (job, peer_job)]
        vertices, faces = peer_job()
        distances = [
            metrics.compute_surface_distance(full, each, np.random.default_rng(0), 2000)
            for each in (actual, replace(full, vertices=vertices, faces=faces))
        ]
        results.append((seconds[0], seconds[1] / seconds[0], *(100 * each for each in distances)))
        print_row(
            name,
            f"{len(full.faces):,}",
            *(f"{each:.3f}" for each in seconds),
            f"{seconds[1] / seconds[0]:.1f}×",
            *(f"{each:.2%}" for each in distances),
            "yes" if metrics.is_closed(actual) else "no",
        )
    names = "seconds", "speed-up", "distance %", "peer's distance %"
    for name, column in zip(names, np.transpose(results), strict=True):
        print(f"{name}: median {np.median(column):.3f}, {column.min():.3f} to {column.max():.3f}")


def benchmark_meshing(arguments: argparse.Namespace) -> None:
    """The shipped VAE's reconstructions of random meshes stand in for a 768 model's samples."""
    from gim_vae import GeometryVAE

    vae = GeometryVAE.from_pretrained()
    paths = [file for path in arguments.paths for file in (path, *sorted(path.rglob("*")))]
    paths = [path for path in paths if path.suffix.lower() in SUFFIXES]

    def reconstruct_image(path: Path) -> tuple[str, GeometryImage]:
        image = gim_core.encode(
            path, coordinates="cylindrical", cell_texels=8, max_lost_share=0.05, maps=False
        )
        return path.name, vae.decode(vae.encode(image), like=image)

    chosen = random.Random(0).sample(paths, min(arguments.count, len(paths)))
    compare_meshing(map(reconstruct_image, chosen), arguments.repeats)


def benchmark_tiled(arguments: argparse.Namespace) -> None:
    from gimdiff_train.procedural import build_geometry_image, generate_prop, load_categories

    categories = random.Random(0).sample(list(load_categories().values()), arguments.count)
    images = ((each.name, build_geometry_image(generate_prop(each, 0))) for each in categories)
    compare_meshing(images, arguments.repeats)


def build_jobs(image: GeometryImage, directory: Path) -> dict[str, Callable[[], object]]:
    mesh = gim_core.decode(image)

    def export(name: str, quads: bool = False) -> Callable[[], object]:
        return lambda: gim_core.decode(image).export(directory / name, quads=quads)

    return {
        "decode": lambda: gim_core.decode(image),
        "decode, cleaned": lambda: gim_core.decode(image, clean=True),
        "decode to 5,000 triangles": lambda: gim_core.decode(image, faces=5000),
        **{f"decode to {suffix}": export(f"a.{suffix}") for suffix in ("GLB", "OBJ", "PLY", "STL")},
        "decode to OBJ with quads": export("a.obj", quads=True),
        "preview": lambda: gim_core.preview(mesh),
        "turntable": lambda: gim_core.save_turntable(mesh, directory / "a.gif"),
    }


def benchmark_steps(arguments: argparse.Namespace) -> None:
    from gimdiff import GimDiffusionPipeline

    small = GimDiffusionPipeline.from_pretrained().geometry_image(PROMPT, 0)
    large = gim_core.encode(arguments.paths[0])
    print_row(
        "step", *(f"{len(gim_core.decode(image).faces):,} triangles" for image in (small, large))
    )
    with tempfile.TemporaryDirectory() as scratch:
        both = [build_jobs(image, Path(scratch)) for image in (small, large)]
        for name in both[0]:
            print_row(
                name, *(f"{time_call(each[name], arguments.repeats)[1]:.3f}" for each in both)
            )
        large.save(Path(scratch, "a.npz"))
        for words in ("--help", "decode a.npz -o a.glb", "decode a.npz -o a.glb --faces 5000"):
            command = [sys.executable, "-m", "gimdiff", *words.split()]
            run = partial(subprocess.run, command, cwd=scratch, capture_output=True, check=True)
            print_row(
                f"`gimdiff {words}`", "", f"{min(timeit.repeat(run, number=1, repeat=3)):.2f}"
            )


def benchmark_batches(arguments: argparse.Namespace) -> None:
    from gimdiff import GimDiffusionPipeline

    pipeline = GimDiffusionPipeline.from_pretrained()
    print_row("batch", "seconds for each image")
    for size in (1, 8):
        job = partial(pipeline.geometry_images, [PROMPT] * size, range(size))
        print_row(size, f"{min(timeit.repeat(job, number=1, repeat=arguments.repeats)) / size:.2f}")


def main() -> None:
    tables = {
        "decimation": benchmark_decimation,
        "meshing": benchmark_meshing,
        "tiled": benchmark_tiled,
        "steps": benchmark_steps,
        "batches": benchmark_batches,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("paths", type=Path, nargs="*")
    parser.add_argument("--faces", type=int, default=5000)
    parser.add_argument("--count", type=int, default=8)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    if not arguments.paths and arguments.table not in ("batches", "tiled"):
        parser.error(f"{arguments.table} needs a mesh")
    warnings.simplefilter("ignore")
    tables[arguments.table](arguments)


if __name__ == "__main__":
    main()
