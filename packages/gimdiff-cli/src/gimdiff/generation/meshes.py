"""Generate a mesh for each of many requests."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple, Unpack

from gim_core import GeometryImage, GimError, Mesh
from gim_core.editing import PostprocessOptions
from gimdiff.generation.options import SamplingOptions, build_metadata
from gimdiff.generation.pipeline import GimDiffusionPipeline, MeshJob
from gimdiff.generation.prompts import SampleRequest


class SampleResult(NamedTuple):
    """`mesh` is the error if `image` could not be decoded. An edit has no `image`."""

    request: SampleRequest
    image: GeometryImage | None
    mesh: Mesh | GimError


def generate_meshes(
    pipeline: GimDiffusionPipeline,
    requests: Sequence[SampleRequest],
    sampling: SamplingOptions,
    *,
    batch_size: int = 1,
    clean: bool = True,
    **options: Unpack[PostprocessOptions],
) -> Iterator[SampleResult]:
    """Yield one result for each request, in order. One that fails to decode stops no other.

    Every prompt is checked before the first is denoised. Meshing overlaps with denoising.
    """
    if not sampling.get("allow_unknown"):
        pipeline.check_prompts([request.prompt for request in requests])
    checked = sampling | SamplingOptions(allow_unknown=True)

    def denoise_requests() -> Iterator[MeshJob]:
        for batch in batched(requests, batch_size, strict=False):
            prompts, seeds = zip(*batch, strict=True)
            images = pipeline.geometry_images(prompts, seeds, **checked)
            for request, image in zip(batch, images, strict=True):
                yield MeshJob(image, build_metadata(*request, sampling), clean, options)

    results = pipeline.stream_meshes(denoise_requests(), batch_size)
    for request, (job, mesh) in zip(requests, results, strict=True):
        yield SampleResult(request, job.image, mesh)
