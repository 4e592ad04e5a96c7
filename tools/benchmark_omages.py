"""Time `encode` beside omages' encoder, by CPU seconds in one run, and print a Markdown table.

    git clone https://github.com/3dlg-hcvc/omages runs/omages
    uv venv --python 3.11 runs/bpy && uv pip install --python runs/bpy bpy libigl scipy
    python tools/benchmark_omages.py DIRECTORY... --omages runs/omages --python runs/bpy/bin/python

Both start from the glTF file, warm. Our time includes the xatlas child process. With all maps, ours
include normals, as omages' do. A mesh on which omages fails is left out.
"""

import argparse
import random
import time
import warnings
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

import numpy as np
import psutil

import gim_core


def get_cpu_seconds(excluded_pid: int) -> float:
    children = (child for child in psutil.Process().children() if child.pid != excluded_pid)
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def time_encoding(path: Path, resolution: int, all_maps: bool, excluded_pid: int) -> float:
    start = get_cpu_seconds(excluded_pid)
    gim_core.encode(path, resolution, maps=all_maps, normals=all_maps)
    return get_cpu_seconds(excluded_pid) - start


def time_omages(worker: Popen[str], path: Path) -> list[float] | None:
    print(path.resolve(), file=worker.stdin, flush=True)
    reply = worker.stdout.readline()
    if not reply:
        raise SystemExit(f"tools/time_omages.py exited at {path}; run it alone to see why")
    return None if reply.startswith("failed") else [float(word) for word in reply.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--omages", type=Path, required=True, help="its checkout")
    parser.add_argument("--python", type=Path, required=True, help="an interpreter with bpy")
    parser.add_argument("--resolution", type=int, default=768)
    parser.add_argument("--count", type=int, help="take this many meshes, at random")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    paths = [file for path in arguments.paths for file in (path, *sorted(path.rglob("*")))]
    paths = [path for path in paths if path.suffix.lower() in (".glb", ".gltf")]
    if arguments.count:
        paths = random.Random(arguments.seed).sample(paths, min(arguments.count, len(paths)))

    script, resolution = Path(__file__).with_name("time_omages.py"), arguments.resolution
    command = [arguments.python, script, arguments.omages.resolve(), str(resolution)]
    print("| mesh | ours s | omages s | speed-up | all maps: ours s | omages s | speed-up |")
    print("|---" * 7 + "|")
    ratios = []
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True) as worker:
        time_omages(worker, paths[0])
        for path in paths:
            if not (peer_seconds := time_omages(worker, path)):
                continue
            time_encoding(path, resolution, True, worker.pid)  # It may need another kernel.
            seconds = [time_encoding(path, resolution, maps, worker.pid) for maps in (False, True)]
            ratios.append(np.divide(peer_seconds, seconds))
            rows = zip(seconds, peer_seconds, ratios[-1], strict=True)
            cells = ("{:.3f} | {:.2f} | {:.1f}× |".format(*row) for row in rows)
            print(f"| {path.parent.name}/{path.name} |", *cells, flush=True)
    print(f"\nomages converted {len(ratios)} of {len(paths)}")
    for name, column in zip(
        ("position and colour", "all maps"), np.transpose(ratios), strict=False
    ):
        print(
            f"{name}: median {np.median(column):.1f}×, least {column.min():.1f}×, "
            f"under 4×: {np.count_nonzero(column < 4)}"
        )


if __name__ == "__main__":
    main()
