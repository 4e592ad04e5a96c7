"""Run a command's jobs: resume, train and export each stage."""

import hashlib
import math
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from filelock import FileLock, Timeout

from gim_core import GimError
from gim_core.files import PathLike, stage_output
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.presets.schema import MUTABLE_SETTINGS, Preset, load_preset
from gimdiff_train.training import distributed
from gimdiff_train.training.checkpoint import Checkpoint, get_checkpoint_path
from gimdiff_train.training.job import Job
from gimdiff_train.training.logger import Logger
from gimdiff_train.training.loop import fit_stage
from gimdiff_train.training.planning import (
    STAGE_SPECS,
    estimate_cost,
    list_stages,
    locate_dependency,
    plan_jobs,
)
from gimdiff_train.training.precomputation import remove_stores, store_tables
from gimdiff_train.training.run_settings import (
    copy_model,
    remove_text_encoder,
    restore_preset,
    store_preset,
)
from gimdiff_train.training.stages.stage import Stage
from gimdiff_train.training.train_state import TrainState


def train(
    stage_name: str,
    dataset: PathLike,
    run: PathLike,
    preset: Preset | None = None,
    *,
    start: PathLike | None = None,
    time_limit_seconds: float = math.inf,
) -> Path:
    """Train "vae", "base" or "collab" into `run / stage_name`, and return that directory.

    "collab" includes the preset's coarse phase before it, and its decoder tuning after it. Called
    again, this resumes from the last checkpoint and ends with the very same weights.

    Args:
        preset: By default, the one that the stage was begun with. For a new stage, "starter" or
            "starter", whichever has the dataset's layout.
        start: A model's directory, whose network provides the initial weights.
        time_limit_seconds: If the steps would take longer, the schedule is compressed.
    """
    if stage_name not in ("vae", "base", "collab"):
        raise GimError(f"expected the stage vae, base or collab, got {stage_name!r}")
    deadline, data = time.monotonic() + time_limit_seconds, Dataset(dataset)
    if preset is None:
        default = load_preset("tiled" if data.layout.tiled else "starter")
        preset = restore_preset(Path(run), list_stages([stage_name]), default)
    train_stages([stage_name], data, Path(run), preset, Path(start) if start else None, deadline)
    return Path(run, stage_name)


def train_stages(
    commands: Sequence[str],
    dataset: Dataset,
    run: Path,
    preset: Preset,
    start: Path | None,
    deadline: float,
) -> None:
    """Train the stages of `commands`, which divide the time until `deadline` by their cost."""
    accelerator = distributed.create_accelerator()
    jobs = plan_jobs(commands, dataset, preset, run, start)
    for job in jobs:
        if job.schedule.batch_size % accelerator.num_processes:
            raise GimError(
                f"{job.name}'s batch_size of {job.schedule.batch_size} is not divisible "
                f"by {accelerator.num_processes} processes"
            )
    costs = [estimate_cost(job) for job in jobs]
    for index, job in enumerate(jobs):
        now = time.monotonic()
        _train_job(job, accelerator, now + (deadline - now) * costs[index] / sum(costs[index:]))


def _train_job(job: Job[Any], accelerator: Accelerator, deadline: float) -> None:
    result, main = job.run / job.name, accelerator.is_main_process
    with accelerator.main_process_first():
        _copy_dependencies(job)
    checkpoint = Checkpoint(get_checkpoint_path(job.run, job.name), _describe_configuration(job))
    step, position = checkpoint.read_progress()
    if result.exists():
        if position < job.schedule.steps:
            raise GimError(f"{result}: already exists; train into a new directory")
        return

    stage = _build_stage(job, accelerator.device)
    checkpoint.path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if main:
            try:
                stack.enter_context(FileLock(checkpoint.path.with_suffix(".lock"), timeout=0))
            except Timeout as error:
                raise GimError(f"{job.run}: another process is training its {job.name}") from error
            store_preset(job.run, job.name, job.preset, keep_text_encoder=job.start is None)
        if position < job.schedule.steps:
            store_tables(stage, checkpoint, accelerator, deadline)
        logger = stack.enter_context(closing(Logger(job.run, job.name, step, main)))
        train_state = fit_stage(stage, accelerator, checkpoint, logger, deadline)
        # No process reads a store after this.
        accelerator.wait_for_everyone()
        if main:
            remove_stores(checkpoint)
            if distributed.is_sharded(accelerator):
                stage = _build_stage(job, accelerator.device)
                train_state = TrainState(stage, job.schedule)
                checkpoint.load_state(train_state)
            with train_state.use_averaged_weights(), stage_output(result) as temporary:
                stage.export_networks(temporary)
            remove_text_encoder(job.run, job.name)
    accelerator.free_memory()
    accelerator.wait_for_everyone()


def _build_stage(job: Job[Any], device: torch.device) -> Stage[Any, Any]:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(job.schedule.seed)
        spec = STAGE_SPECS[job.name]
        stage_class = spec.tiled_class if job.dataset.layout.tiled else spec.cell_grid_class
        stage = stage_class(job, device)
    return stage.configure_modules()


def _copy_dependencies(job: Job[Any]) -> None:
    """Copy into the run the dependencies that only another model has."""
    for name in job.dependencies:
        if not (job.run / name).exists():
            copy_model(locate_dependency(job, name), job.run / name)


def _describe_configuration(job: Job[Any]) -> dict[str, Any]:
    """The settings and inputs that a stage's weights depend on."""
    sections = {"layout": job.dataset.layout, job.name: job.schedule, "augment": job.preset.augment}
    if STAGE_SPECS[job.name].uses_captions:
        sections["captions"] = job.preset.captions
    configuration = {
        f"{name}.{key}": value
        for name, section in sections.items()
        for key, value in section.model_dump(mode="json", exclude=MUTABLE_SETTINGS).items()
    }
    configuration |= {"dataset": job.dataset.digest, "start": _compute_digest(job.start_directory)}
    if job.dependencies:
        configuration |= {"albedo_size": job.albedo_size, "pretrained": job.preset.base.pretrained}
    return configuration | {name: _compute_digest(job.run / name) for name in job.dependencies}


def _compute_digest(directory: Path | None) -> str | None:
    if directory is None:
        return None
    digest = hashlib.sha256()
    for path in sorted(directory.rglob("*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
