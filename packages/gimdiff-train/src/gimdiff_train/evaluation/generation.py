"""Generate samples, and time each stage."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor

import gim_core
from gim_core import GeometryImage, GimError, Mesh


class Pipeline(Protocol):
    """What is needed of a `GimDiffusionPipeline`."""

    name: str

    def check_prompts(self, prompts: Sequence[str]) -> None: ...

    def denoise(
        self, prompts: Sequence[str], seeds: Sequence[int], *, allow_unknown: bool
    ) -> tuple[Tensor, Tensor]: ...

    def to_images(self, albedo: Tensor, latents: Tensor) -> Sequence[GeometryImage]: ...

    def to_mesh(self, image: GeometryImage, request: dict[str, Any]) -> Mesh: ...


@dataclass(frozen=True)
class Sample:
    """`mesh` is stitched and cleaned but not decimated, and None if the image holds no surface."""

    image: GeometryImage
    mesh: Mesh | None


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        if torch.accelerator.is_available():
            torch.accelerator.synchronize()
        self.seconds[stage].append(time.perf_counter() - start)


def to_sample(image: GeometryImage) -> Sample:
    try:
        return Sample(image, gim_core.decode(image, clean=True))
    except GimError:
        return Sample(image, None)


def is_refused(pipeline: Pipeline, prompt: str) -> bool:
    try:
        pipeline.check_prompts([prompt])
    except GimError:
        return True
    return False


def generate_samples(
    pipeline: Pipeline, prompt: str, seeds: Sequence[int], watch: Stopwatch
) -> list[Sample]:
    """Sample `prompt` at each seed, even if the pipeline would reject it."""
    with watch("denoising"):
        denoised = pipeline.denoise([prompt] * len(seeds), seeds, allow_unknown=True)
    with watch("vae"):
        images = pipeline.to_images(*denoised)
    with watch("meshing"):
        return [to_sample(image) for image in images]
