"""Make the meshes of a manifest's props: the networks in batches, and the rest on every core."""

import os
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gim_core import GimError, Mesh, build_asset, finish
from gim_core.diagnostics import emit_warning, record_warnings
from gim_core.editing import compact_textures, measure_demand, serialise_asset
from gim_core.errors import format_losses
from gim_core.files import PathLike
from gim_core.mesh_loading import read_mesh
from gim_core.read import record_file_signatures
from gimdiff.building.manifest import Manifest, PropSpec
from gimdiff.building.scale_sheet import render_thumbnail
from gimdiff.building.settings import (
    ROW_KEYS,
    SAMPLING_KEYS,
    merge_settings,
    resolve_path,
    select_asset_options,
    select_export_options,
    select_postprocess_options,
)
from gimdiff.building.state import compute_file_digest
from gimdiff.generation.streaming import map_in_background
from gimdiff.mesh_summary import describe_asset

if TYPE_CHECKING:
    from gimdiff.generation.pipeline import GimDiffusionPipeline

type PipelineLoader = Callable[[str | None], GimDiffusionPipeline]
type Job = tuple[PropSpec, Callable[[], Mesh]]

# More threads would mostly wait for the interpreter's lock.
MAX_WORKERS = 8


@dataclass(frozen=True, kw_only=True)
class BuiltProp:
    """Attributes:
    files: The content of its own files by name, in the layout "files".
    blobs: What the set's files are made from: its "thumbnail", and in other layouts its "asset".
    measurements: JSON values that describe those blobs.
    source_paths: The files that were read for it.
    """

    summary: str
    warnings: list[str]
    files: dict[str, bytes]
    blobs: dict[str, bytes]
    measurements: dict[str, Any]
    source_paths: list[Path]


def generate_props(
    manifest: Manifest,
    specs: Sequence[PropSpec],
    load_pipeline: PipelineLoader,
    batch_size: int,
    allowed_directories: Sequence[PathLike],
) -> Generator[tuple[str, BuiltProp | GimError]]:
    """Yield each name with its prop or error, in bounded memory. Prompts are checked first."""
    prompted = [spec for spec in specs if "prompt" in spec.settings]
    if pipeline := load_pipeline(manifest.model) if prompted else None:
        for spec in prompted:
            try:
                pipeline.check_prompts([spec.settings["prompt"]])
            except GimError as error:
                raise GimError(f"{spec.location}: {error}") from error

    def list_jobs() -> Generator[Job]:
        for spec in specs:
            if "mesh" in spec.settings:
                yield spec, partial(_load_source, spec, manifest.directory, allowed_directories)
        if pipeline:
            yield from _denoise_props(pipeline, prompted, batch_size, worker_count)

    def run_job(job: Job) -> BuiltProp | GimError:
        try:
            return _build_prop(*job, manifest)
        except GimError as error:
            return error

    worker_count = min(os.process_cpu_count() or 1, MAX_WORKERS)
    buffer_size = max(batch_size, worker_count)
    with closing(list_jobs()) as jobs:
        for (spec, _), result in map_in_background(run_job, jobs, buffer_size, worker_count):
            yield spec.name, result


def _denoise_props(
    pipeline: GimDiffusionPipeline, specs: Sequence[PropSpec], batch_size: int, worker_count: int
) -> Iterator[Job]:
    """Props with equal sampling settings are batched together."""
    from gimdiff.generation.replicas import map_on_replicas  # It imports torch.

    groups: dict[tuple, list[PropSpec]] = {}
    for spec in specs:
        groups.setdefault(tuple(map(spec.settings.get, SAMPLING_KEYS)), []).append(spec)
    batches = [x for group in groups.values() for x in batched(group, batch_size, strict=False)]
    for jobs in map_on_replicas(pipeline, _denoise_batch, batches, worker_count):
        yield from jobs


def _denoise_batch(pipeline: GimDiffusionPipeline, batch: Sequence[PropSpec]) -> list[Job]:
    """Each job's settings include the model's defaults, so that its file records them."""
    sampling = {key: value for key, value in batch[0].settings.items() if key in SAMPLING_KEYS}
    prompts, seeds = ([spec.settings[key] for spec in batch] for key in ("prompt", "seed"))
    images = pipeline.geometry_images(prompts, seeds, allow_unknown=True, **sampling)
    config = pipeline.model.config
    recorded = {"steps": config.steps, "guidance": config.guidance, **sampling}
    defaults = {key: value for key, value in pipeline.default_options.items() if value is not None}
    jobs: list[Job] = []
    for spec, image, prompt, seed in zip(batch, images, prompts, seeds, strict=True):
        request = {"prompt": prompt, "seed": seed, **recorded}
        options = select_postprocess_options(spec.settings)
        resolved = replace(spec, settings=merge_settings(defaults, spec.settings))
        jobs.append((resolved, partial(pipeline.to_mesh, image, request, True, **options)))
    return jobs


def _load_source(spec: PropSpec, directory: Path, allowed_directories: Sequence[PathLike]) -> Mesh:
    path = resolve_path(spec.settings["mesh"], directory)
    mesh, losses = read_mesh(path, allowed_directories=allowed_directories)
    if losses:
        emit_warning(format_losses(path.name, losses))
    # Exported files get shared, so they hold the source's name and not its path.
    source = {"mesh": path.name, "mesh_sha256": compute_file_digest(path)}
    mesh = replace(mesh, metadata={**mesh.metadata, **source})
    return finish(mesh, **select_postprocess_options(spec.settings))


def _build_prop(spec: PropSpec, make_mesh: Callable[[], Mesh], manifest: Manifest) -> BuiltProp:
    with record_warnings(UserWarning) as warnings, record_file_signatures() as opened_paths:
        mesh = make_mesh()
        recorded_elsewhere = (*ROW_KEYS, *SAMPLING_KEYS, "seed")
        settings = {k: v for k, v in spec.settings.items() if k not in recorded_elsewhere}
        mesh = replace(mesh, metadata={**mesh.metadata, "settings": settings})
        asset = build_asset(mesh, spec.name, **select_asset_options(spec.settings))
        thumbnail, png = render_thumbnail(mesh)
        files, blobs = {}, {"thumbnail": png}
        measurements: dict[str, Any] = {"thumbnail": thumbnail}
        if manifest.layout == "files":
            with tempfile.TemporaryDirectory() as directory:
                options = select_export_options(spec.settings)
                paths = asset.export(Path(directory, spec.file_name), **options)
                files = {path.name: path.read_bytes() for path in paths}
        else:
            asset = compact_textures(asset)
            blobs["asset"], measurements["demand"] = serialise_asset(asset), measure_demand(asset)
    source_paths = list(map(Path, opened_paths))
    if "mesh" in spec.settings:
        source_paths.append(resolve_path(spec.settings["mesh"], manifest.directory))
    return BuiltProp(
        summary=describe_asset(asset),
        warnings=list(map(str, warnings)),
        files=files,
        blobs=blobs,
        measurements=measurements,
        source_paths=source_paths,
    )
