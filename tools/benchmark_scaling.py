"""Time whole `gimdiff` processes on growing meshes and resolutions, and print a Markdown table.

python tools/benchmark_scaling.py        # Linux only, for its measure of memory
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from gim_core import Mesh

# Quads along each side of the mesh, and the resolution.
CASES = [(100, 768), (316, 768), (1000, 768), (100, 2048), (100, 4096), (1000, 4096)]


def build_bumpy_torus(quads: int) -> Mesh:
    u, v = (axis.ravel() for axis in np.mgrid[: quads + 1, : quads + 1] / quads)
    around, across = 2 * np.pi * (u % 1), 2 * np.pi * (v % 1)
    thickness = 0.4 + 0.03 * np.sin(9 * around) * np.sin(5 * across)
    radius = 1 + thickness * np.cos(across)
    points = radius * np.sin(around), thickness * np.sin(across), radius * np.cos(around)
    a = np.flatnonzero((u < 1) & (v < 1))
    b = a + quads + 1
    faces = np.concatenate([np.c_[a, b, b + 1], np.c_[a, b + 1, a + 1]]).astype(np.int32)
    texture = np.random.default_rng(0).integers(0, 256, (256, 256, 4), np.uint8)
    return Mesh(np.stack(points, axis=1), faces, np.stack([u, v], axis=1), texture)


def run_command(*arguments: object, **environment: str) -> str:
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "gimdiff", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"gimdiff {arguments[0]} failed")
    return f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss / 2**20:.2f} GiB"


def main() -> None:
    print("| triangles | resolution | `gimdiff encode` | `gimdiff decode` |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        source, image, result = (Path(scratch, name) for name in ("a.glb", "a.npz", "b.glb"))
        # The first case runs twice, as its first run has to compile into this empty cache.
        cache = {"NUMBA_CACHE_DIR": scratch}
        for number, (quads, resolution) in enumerate([CASES[0], *CASES]):
            build_bumpy_torus(quads).export(source)
            encoding = run_command(
                "encode", source, "-o", image, "--resolution", resolution, **cache
            )
            decoding = run_command("decode", image, "-o", result, **cache)
            label = f"{2 * quads**2:,}" + ("" if number else ", the very first run")
            print(f"| {label} | {resolution} | {encoding} | {decoding} |", flush=True)


if __name__ == "__main__":
    main()
