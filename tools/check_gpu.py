"""Run every CUDA path once, and print a Markdown table of the results as they arrive.

    python tools/check_gpu.py [--only NAME ...] [--timeout SECONDS] [--dry-run]

Each check has its own process. The untimed ones run together, and then each timed one runs alone.
Only `starter` reads a file from outside the repository: the text encoder in the hub's cache.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))

Row = tuple[str, Callable[[], str]]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# The exit status of a check that has printed a failed row.
REPORTED_FAILURE = 3
STEP_COUNT = 3


def compare_tensors(actual: Sequence[Tensor], expected: Sequence[Tensor], tolerance: float) -> str:
    pairs = zip(actual, expected, strict=True)
    error = torch.stack([(a.cpu() - e.cpu()).norm() / e.cpu().norm() for a, e in pairs]).max()
    if not error <= tolerance:
        raise ValueError(f"expected a relative error of at most {tolerance}, got {error:.1e}")
    return f"relative error {error:.1e}"


def check_starter(directory: Path) -> Iterator[Row]:
    from benchmark_paper import measure_seconds

    from gimdiff import GimDiffusionPipeline

    reference = GimDiffusionPipeline.from_pretrained(device="cpu")
    pipeline = GimDiffusionPipeline.from_pretrained(device=DEVICE)

    def compare_with_cpu(prompt: str, seed: int) -> str:
        latents = pipeline.denoise([prompt], [seed])
        error = compare_tensors(latents, reference.denoise([prompt], [seed]), 0.02)
        face_count = len(pipeline(prompt, seed).faces)
        seconds = measure_seconds(partial(pipeline, prompt, seed))
        return f"{error}; {face_count:,} triangles in {seconds:.3f} s"

    pipeline.model.cuda_graphs = False
    yield "eager, against the CPU", partial(compare_with_cpu, "a wooden chair", 0)
    pipeline.model.enable_cuda_graphs()
    yield "CUDA graph, against the CPU", partial(compare_with_cpu, "a wooden chair", 0)
    yield "the same graph on another prompt", partial(compare_with_cpu, "a round table", 1)


def check_graphs(directory: Path) -> Iterator[Row]:
    from PIL import Image

    import tiny_models
    from collab_control import IPAdapter, sample, speed_up
    from coupled import FAMILIES, build_model, create_generator, train_briefly

    def compare_with_eager(family: str, styled: bool = False, **config: object) -> str:
        model, style = train_briefly(build_model(family, guidance_stop=0.4, **config)), None
        if styled:
            path = tiny_models.save_ip_adapter(directory, model.base.denoiser)
            style = IPAdapter.from_pretrained(model.base, path)(Image.new("RGB", (16, 16), "red"))
        speed_up(model, DEVICE)
        requests, outputs = [["a cat"], ["a dog"], ["a big dog", "a cat"], ["a cat"]], {}
        for model.cuda_graphs in (False, True):
            samples = [
                sample(model, prompts, create_generator(), 4, style=style) for prompts in requests
            ]
            outputs[model.cuda_graphs] = [tensor for pair in samples for tensor in pair]
        return f"{compare_tensors(outputs[True], outputs[False], 0.02)}, {model.branch.dtype}"

    for family in FAMILIES:
        yield f"{family}, against eager", partial(compare_with_eager, family)
    yield "with an IP-Adapter, against eager", partial(compare_with_eager, "sd1", styled=True)
    yield "joined, against eager", partial(compare_with_eager, "sd2", joined=True)


def check_paper_sampling(directory: Path) -> Iterator[Row]:
    import benchmark_paper

    import tiny_models
    from collab_control import CollabModel
    from gim_vae import GeometryVAE

    if DEVICE == "cuda":
        pipeline = benchmark_paper.build_pipeline()
    else:
        model = CollabModel.wrap(
            tiny_models.build_stable_diffusion(), 8, size=12, other_guidance=1.0
        )
        vae = GeometryVAE(8, 8, 1, "cylindrical", "paper")
        pipeline = benchmark_paper.BenchmarkPipeline(model, vae)
    steps = benchmark_paper.PRESET.collab.sampling_steps
    yield from benchmark_paper.iterate_sampling_rows(pipeline, steps, compile=DEVICE == "cuda")


def check_paper_step(directory: Path) -> Iterator[Row]:
    from benchmark_paper import measure_training

    measure_row = partial(measure_training, 4) if DEVICE == "cuda" else lambda: "needs a GPU"
    yield "a training step at 768×768", measure_row


def iterate_training_rows(directory: Path, settings: dict, stages: list[str]) -> Iterator[Row]:
    from gimdiff_train import Preset, train

    def train_stage(stage: str) -> str:
        start = time.monotonic()
        train(stage, directory / "data", directory / "run", Preset.model_validate(settings))
        return f"{STEP_COUNT} steps, validation and export in {time.monotonic() - start:.0f} s"

    for section in ("vae", "base", "coarse", "collab", "decoder"):
        if settings[section] is not None:
            settings[section] |= {"steps": STEP_COUNT, "batch_size": 4}
    for stage in stages:
        yield stage, partial(train_stage, stage)


def check_starter_training(directory: Path) -> Iterator[Row]:
    """The starter's own preset, whose blocks are compiled, with a stand-in text encoder."""
    import tiny_models
    from gimdiff_train import load_preset
    from gimdiff_train.preparation.output.procedural_shards import append_props

    preset = load_preset("tiled")
    (directory / "data").mkdir()
    append_props(directory / "data", preset.layout, 24, 1)
    settings = preset.model_dump()
    settings["base"]["text_encoder"] = str(tiny_models.save_text_encoder(directory / "encoder"))
    yield from iterate_training_rows(directory, settings, ["vae", "base", "collab"])


def check_paper_training(directory: Path) -> Iterator[Row]:
    """The paper's preset at a small size. `collab` includes the coarse and decoder stages."""
    import tiny_models
    from gimdiff_train import load_preset

    tiny_models.build_stable_diffusion().save_pretrained(directory / "base")
    settings = load_preset("paper").model_dump()
    settings["layout"] |= {"resolution": 96, "coarse_resolution": 48}
    settings["vae"] |= {"width": 8, "layers": 1, "crop": 48}
    settings["base"] |= {"pretrained": str(directory / "base"), "albedo_size": 24}
    settings["coarse"]["resolution"] = 48
    write_dataset(directory / "data", settings["layout"])
    yield from iterate_training_rows(directory, settings, ["vae", "collab"])


def write_dataset(directory: Path, layout: dict[str, Any]) -> None:
    """Four captions of one synthetic object. `prepare` would first compile its kernels."""
    import tarfile

    from benchmark_paper import build_noisy_image

    from gimdiff_train.data import dataset, image_codec
    from gimdiff_train.preparation.output.shards import append_member

    directory.mkdir()
    resolutions = {dataset.FULL_IMAGE: layout["resolution"]}
    if "coarse_resolution" in layout:
        resolutions[dataset.COARSE_IMAGE] = layout["coarse_resolution"]
    images = {
        keys: build_noisy_image(resolution, layout["coordinates"])
        for keys, resolution in resolutions.items()
    }
    headers = {keys.header: json.loads(image.format_header()) for keys, image in images.items()}
    contents = {"json": json.dumps(headers).encode()}
    contents |= {keys.member: image_codec.pack_image(image) for keys, image in images.items()}
    with tarfile.open(directory / "train.tar", "w", format=tarfile.USTAR_FORMAT) as shard:
        entry = {"shard": "train.tar"} | {
            suffix: append_member(shard, f"0.{suffix}", content)
            for suffix, content in contents.items()
        }
    lines = [json.dumps(entry | {"source": name, "captions": [name]}) for name in "abcd"]
    header = {"version": dataset.FORMAT_VERSION, "layout": layout, "shards": ["train.tar"]}
    header |= {"objects": len(lines), "digest": "synthetic"}
    (directory / dataset.INDEX).write_text("\n".join(lines), encoding="utf-8")
    (directory / dataset.HEADER).write_text(json.dumps(header), encoding="utf-8")


CHECKS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "graphs": check_graphs,
    "train-starter": check_starter_training,
    "train-paper": check_paper_training,
    "starter": check_starter,
    "paper": check_paper_sampling,
    "paper-step": check_paper_step,
}
# Another process on the GPU would slow these.
TIMED_CHECKS = ("starter", "paper", "paper-step")


def print_row(*cells: str) -> None:
    """One write, so that the rows of concurrent processes do not interleave."""
    text = " | ".join(" ".join(cell.replace("|", "/").split()) for cell in cells)
    os.write(sys.stdout.fileno(), f"| {text} |\n".encode())


def run_check(name: str, directory: Path) -> int:
    """Run one check in this process. A failed row does not stop the next ones."""
    status, row_name = 0, "set-up"

    def report_failure(error: Exception) -> int:
        traceback.print_exception(error)
        print_row(name, row_name, f"FAILED: {type(error).__name__}: {str(error)[:200]}")
        return REPORTED_FAILURE

    directory.mkdir()
    try:
        for row_name, measure_row in CHECKS[name](directory):
            try:
                print_row(name, row_name, measure_row())
            except Exception as error:
                status = report_failure(error)
    except Exception as error:
        row_name = "set-up"
        return report_failure(error)
    return status


def run_checks(names: list[str], directory: Path, deadline: float, dry_run: bool) -> bool:
    """Return whether all passed. The end of a failed check's log goes to standard error."""
    environment = {"OMP_NUM_THREADS": "2"} | os.environ
    if dry_run:
        environment |= {"CUDA_VISIBLE_DEVICES": ""}
    processes, failed_names = {}, []
    try:
        for name in names:
            with (directory / f"{name}.log").open("w") as log:
                command = [sys.executable, __file__, "--worker", directory / name]
                processes[name] = subprocess.Popen(
                    command, stderr=log, env=environment, start_new_session=True
                )
        for name, process in processes.items():
            try:
                status = process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                status = None
            if status not in (0, REPORTED_FAILURE):
                cause = "timeout" if status is None else f"exit status {status}"
                print_row(name, "remaining rows", f"FAILED: {cause}")
            if status != 0:
                failed_names.append(name)
    finally:
        for process in processes.values():
            if process.poll() is None:
                with suppress(ProcessLookupError):  # The group includes the compiler's workers.
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
    for name in failed_names:
        log_text = (directory / f"{name}.log").read_text(errors="replace")
        print(f"\n{name}:\n{log_text[-1400:]}", file=sys.stderr)
    return not failed_names


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--timeout", type=float, default=540, help="seconds, for all checks")
    parser.add_argument("--dry-run", action="store_true", help="on the CPU, small and uncompiled")
    parser.add_argument("--worker", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.worker:
        return run_check(arguments.worker.name, arguments.worker)
    if DEVICE != "cuda" and not arguments.dry_run:
        print("skipped: torch finds no CUDA device")
        return 0
    deadline = time.monotonic() + arguments.timeout
    hardware = "CPU, dry run" if arguments.dry_run else torch.cuda.get_device_name()
    print(
        f"{hardware}, torch {torch.__version__}\n\n| check | what | result |\n|---|---|---|",
        flush=True,
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        names = [name for name in CHECKS if name in arguments.only]
        groups = [[name for name in names if name not in TIMED_CHECKS]]
        groups += [[name] for name in names if name in TIMED_CHECKS]
        passed = [run_checks(each, Path(directory), deadline, arguments.dry_run) for each in groups]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
