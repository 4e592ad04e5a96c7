"""Time the paper's model, with random weights, against a plain implementation.

    python tools/benchmark_paper.py [--only sampling|training|operations]

The baseline is the same networks in eager diffusers, at the same precision and number of steps,
with guidance in two passes. Random weights decode to noise, so a synthetic 768×768 image replaces
each decoded one. From there on, "prompt to file" runs the code of `gimdiff sample`.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Unpack

import numpy as np
import torch
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

import collab_control
from collab_control import CollabModel, TextConditioning
from collab_control.devices import has_bfloat16, select_half_dtype
from collab_control.graphs import build_graphed_denoiser
from gim_core import Coordinates, GeometryImage, GimError, Mesh
from gim_core.image.coordinates import to_cylindrical
from gim_vae import GeometryVAE
from gimdiff import GimDiffusionPipeline
from gimdiff.generation.meshes import generate_meshes
from gimdiff.generation.options import SamplingOptions
from gimdiff.generation.prompts import build_requests
from gimdiff.mesh_summary import describe_mesh
from gimdiff_train import load_preset
from gimdiff_train.training.train_state import TrainState

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
import paper_size

# A row's name, and a function that measures it and returns the result as text.
Row = tuple[str, Callable[[], str]]
PROMPT = "a wooden chair"
SHAPES = [(4, 96, 96), (8, 96, 96)]
PRESET = load_preset("paper")
DEVICE = collab_control.select_device()
STREAM_LENGTH = 8


class BenchmarkPipeline(GimDiffusionPipeline):
    """Does all the work of generating images, and then returns synthetic ones."""

    def geometry_images(
        self, prompts: Sequence[str], seeds: Sequence[int], **sampling: Unpack[SamplingOptions]
    ) -> list[GeometryImage]:
        images = super().geometry_images(prompts, seeds, **sampling)
        return [build_noisy_image(image.resolution, image.coordinates) for image in images]


def read_clock() -> float:
    if DEVICE.type != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter()


def time_call(job: Callable[[], object]) -> float:
    start = read_clock()
    job()
    return read_clock() - start


def measure_seconds(job: Callable[[], object]) -> float:
    """The best of three calls on a GPU, and one call on a CPU."""
    return min(time_call(job) for _ in range(1 if DEVICE.type == "cpu" else 3))


def read_peak_gigabytes() -> float:
    if DEVICE.type == "cuda":
        return torch.cuda.max_memory_reserved() / 1e9
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def build_model(base_dtype: torch.dtype, branch_dtype: torch.dtype) -> CollabModel:
    names = {"guidance", "other_guidance", "guidance_rescale", "solver"}
    config = PRESET.collab.model_dump(include=names)
    with DEVICE:
        torch.set_default_dtype(base_dtype)
        pipeline = paper_size.build_stable_diffusion()
        torch.set_default_dtype(branch_dtype)
        model = CollabModel.wrap(pipeline, 8, size=96, **config)
    torch.set_default_dtype(torch.float32)
    return model


def build_geometry_vae() -> GeometryVAE:
    design = PRESET.vae.model_dump(include={"design", "latent_channels", "width", "layers"})
    return GeometryVAE(**design, coordinates=PRESET.layout.coordinates)


def build_pipeline() -> BenchmarkPipeline:
    dtype = select_half_dtype(DEVICE)
    return BenchmarkPipeline(build_model(dtype, dtype), build_geometry_vae()).to(DEVICE)


@cache
def build_noisy_image(resolution: int, coordinates: Coordinates = "cartesian") -> GeometryImage:
    """Six ellipsoids of six charts each, on two thirds of the atlas, with noise in each cell."""
    rng, pitch = np.random.default_rng(0), resolution // 6
    length = pitch * 13 // 16
    u, v = np.mgrid[-1 : 1 : length * 1j, -1 : 1 : length * 1j]
    positions, mask = np.zeros((resolution, resolution, 3)), np.zeros((resolution,) * 2, bool)
    for part, chart in product(range(6), repeat=2):
        sign = 1 - 2 * (chart % 2)
        cube = np.roll(np.dstack([sign * u, v, np.full_like(u, sign)]), chart // 2, axis=2)
        points = cube / np.linalg.norm(cube, axis=2, keepdims=True) * (0.3, 0.45, 0.1 + part / 10)
        texels = np.s_[part * pitch :, chart * pitch :]
        centre = (0.65 * (part % 3 - 1), part // 3 - 0.5, 0)
        positions[texels][:length, :length], mask[texels][:length, :length] = points + centre, True
    noise = rng.normal(0, 1e-3, (resolution // 8,) * 2 + (3,)).repeat(8, 0).repeat(8, 1)
    positions += (noise + rng.normal(0, 2.5e-4, noise.shape)) * mask[..., None]
    # A flat colour would be faster to compress than a generated texture.
    albedo = np.full((resolution, resolution, 4), 255, np.uint8)
    albedo[..., :3] = (128 + 100 * positions + rng.normal(0, 3, noise.shape)).clip(0, 255)
    if coordinates == "cylindrical":
        positions = to_cylindrical(positions) * mask[..., None]
    return GeometryImage(positions.astype(np.float32), mask, albedo, coordinates)


def denoise_in_two_passes(
    model: CollabModel, noisy: Sequence[Tensor], timesteps: Tensor, text: TextConditioning
) -> list[Tensor]:
    passes = [
        model([x[half] for x in noisy], timesteps[half], text.select_rows(half))
        for half in (slice(1), slice(1, 2))
    ]
    return [torch.cat(pair) for pair in zip(*passes, strict=True)]


def export_mesh(mesh: Mesh | GimError) -> None:
    if isinstance(mesh, GimError):
        raise mesh
    with tempfile.TemporaryDirectory() as directory:
        mesh.export(Path(directory, "sample.glb"))
    describe_mesh(mesh)


def iterate_sampling_rows(pipeline: BenchmarkPipeline, steps: int, compile: bool) -> Iterator[Row]:
    """Call each row's function before taking the next row, which changes the model."""
    model, config, results = pipeline.model, pipeline.model.config, {}
    shapes = [(channels, config.size, config.size) for channels in (4, config.channels)]
    image = build_noisy_image(8 * config.size, pipeline.vae.config.coordinates)

    def denoise(denoiser: Callable) -> list[Tensor]:
        arguments = [PROMPT], torch.Generator().manual_seed(0), steps
        options = {"guidance_rescale": config.guidance_rescale, "scheduler": config.solver}
        scales = config.guidance, config.other_guidance
        return collab_control.denoise(denoiser, model.base, shapes, *arguments, scales, **options)

    def time_denoising(denoiser: Callable) -> str:
        latents = []
        first_seconds = time_call(lambda: latents.extend(denoise(denoiser)))
        seconds, values = measure_seconds(partial(denoise, denoiser)), torch.cat(latents, dim=1)
        if not values.isfinite().all():
            raise ValueError("the latents are not finite")
        baseline_seconds, expected = results.setdefault("baseline", (seconds, values))
        error = (values - expected).norm() / expected.norm()
        return (
            f"{seconds:.3f} s, {baseline_seconds / seconds:.2f}× the baseline (first call "
            f"{first_seconds:.1f} s; latents within {error:.1%})"
        )

    def time_job(job: Callable[[], object], item_count: int = 1) -> str:
        first_seconds = time_call(job)
        return f"{measure_seconds(job) / item_count:.3f} s (first call {first_seconds:.1f} s)"

    def decode_latents() -> None:
        latents = results["baseline"][1].split([4, config.channels], dim=1)
        pipeline.to_images(model.base.to_images(latents[0]), latents[1])

    def write_samples(sample_count: int) -> None:
        requests = build_requests(PROMPT, None, 0, sample_count)
        for result in generate_meshes(pipeline, requests, {"steps": steps}):
            export_mesh(result.mesh)

    def iterate_pipeline_rows(name: str) -> Iterator[Row]:
        if DEVICE.type == "cuda":
            graphed = build_graphed_denoiser(model, model.device)
            yield f"{name}, CUDA graph", partial(time_denoising, graphed)
        yield f"{name}, prompt to file", partial(time_job, partial(write_samples, 1))
        if DEVICE.type != "cpu":
            job = partial(time_job, partial(write_samples, STREAM_LENGTH), STREAM_LENGTH)
            yield f"{name}, prompt to file, each of `--count {STREAM_LENGTH}`", job

    name = f"{steps} steps, {str(model.branch.dtype).removeprefix('torch.')}"
    yield f"{name}, baseline", partial(time_denoising, partial(denoise_in_two_passes, model))
    collab_control.speed_up(model, DEVICE)
    yield f"{name}, one pass", partial(time_denoising, model)
    yield "both decoders", partial(time_job, decode_latents)
    build_mesh = partial(pipeline.to_mesh, image, {})
    yield "meshing, cleaning and decimation", partial(time_job, build_mesh)
    yield "writing the GLB", lambda: time_job(partial(export_mesh, build_mesh()))
    yield from iterate_pipeline_rows(name)
    yield "peak memory in sampling", lambda: f"{read_peak_gigabytes():.1f} GB"
    if compile:
        model.enable_region_compilation()
        yield f"{name}, compiled", partial(time_denoising, model)
        yield from iterate_pipeline_rows(f"{name}, compiled")


def report_sampling(steps: int, compile: bool) -> None:
    print(f"| {DEVICE} | result |\n|---|---|")
    for name, measure_row in iterate_sampling_rows(build_pipeline(), steps, compile):
        print(f"| {name} | {measure_row()} |", flush=True)


def measure_training(batch_size: int) -> str:
    """One step on tensors that are on the device, with checkpointing and without the average."""
    mixed = has_bfloat16(DEVICE)
    model = build_model(torch.bfloat16 if mixed else torch.float32, torch.float32)
    model.enable_gradient_checkpointing()
    state = TrainState(model, PRESET.collab.model_copy(update={"ema": 0.0}))
    clean = [torch.randn(batch_size, *shape, device=DEVICE) for shape in SHAPES]
    text, gradient_norms = model.base.embed([PROMPT] * batch_size), []

    def take_step() -> None:
        with torch.autocast(DEVICE.type, torch.bfloat16, mixed):
            losses = collab_control.denoising_loss(model, model.base.scheduler, clean, text)
        losses.sum().backward()
        gradient_norms.append(state.clip_gradients())
        state.apply_step(0, PRESET.collab.learning_rate)

    seconds = measure_seconds(take_step)
    if not np.isfinite(gradient_norms).all() or not all(link.weight.any() for link in model.links):
        raise ValueError(f"expected finite gradients in every link, got the norms {gradient_norms}")
    return f"{seconds:.2f} s for a batch of {batch_size}, peak {read_peak_gigabytes():.1f} GB"


def report_operations() -> None:
    """Count the arithmetic of one example in each part of the preset, without computing it."""

    def report(name: str, job: Callable[[], Tensor]) -> None:
        with FlopCounterMode(display=False) as counter:
            if (result := job().sum()).requires_grad:
                result.backward()
        print(f"{name}: {counter.get_total_flops() / 1e12:.2f} TFLOP")

    def denoised(size: int) -> Tensor:
        noisy = [torch.empty(1, channels, size, size) for channels, *_ in SHAPES]
        return torch.cat(
            model(noisy, torch.zeros(1), TextConditioning(torch.empty(1, 77, 1024), None)), dim=1
        )

    with torch.device("meta"):
        model, vae = CollabModel.wrap(paper_size.build_stable_diffusion(), 8), build_geometry_vae()
        # The real last layer switches autocast off, which this device does not have.
        vae.coder.decoder[1].conv_out = torch.nn.Conv2d(PRESET.vae.width, 4, 3, padding=1)
        report("vae", lambda: vae.decode_batch(vae.encode_batch(torch.empty(1, 4, 256, 256))))
        report("coarse", partial(denoised, 32))
        model.enable_gradient_checkpointing()
        report("collab, with recomputation", partial(denoised, 96))
        with torch.no_grad():
            report("one sampling pass", partial(denoised, 96))
            report("encoding one image", lambda: vae.encode_batch(torch.empty(1, 4, 768, 768)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["sampling", "training", "operations"])
    parser.add_argument("--steps", type=int, default=PRESET.collab.sampling_steps)
    parser.add_argument("--batch", type=int, default=1 if DEVICE.type == "cpu" else 4)
    parser.add_argument(
        "--compile", action=argparse.BooleanOptionalAction, default=DEVICE.type == "cuda"
    )
    arguments = parser.parse_args()
    jobs = {
        "sampling": partial(report_sampling, arguments.steps, arguments.compile),
        "training": lambda: print(f"training step: {measure_training(arguments.batch)}"),
        "operations": report_operations,
    }
    for name in [arguments.only] if arguments.only else jobs:
        jobs[name]()


if __name__ == "__main__":
    main()
