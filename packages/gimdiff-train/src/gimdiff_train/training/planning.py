"""The table of stages, and the jobs that a command consists of."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from gim_core import GimError
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.presets.schema import Coarse, Preset
from gimdiff_train.training.job import Job
from gimdiff_train.training.stages.autoencoder import DecoderStage, VaeStage
from gimdiff_train.training.stages.cell_grid import CellGridBaseStage, CellGridCollabStage
from gimdiff_train.training.stages.stage import Stage
from gimdiff_train.training.stages.tiled import TiledBaseStage, TiledCollabStage

type StageClass = Callable[[Job[Any], torch.device], Stage[Any, Any]]


@dataclass(frozen=True, kw_only=True)
class StageSpec:
    """A stage. It is trained if the preset has a section of its name.

    Attributes:
        command: The `gimdiff train` argument that includes it.
        section: The preset's section that has its schedule.
        cell_grid_class: The class that trains it on the cell grid.
        tiled_class: The class that trains it on a tiled dataset.
        dependencies: The finished stages that it loads.
        predecessor: The stage whose weights it starts from, if that stage is trained.
        uses_captions: Whether its weights depend on the preset's `captions`.
        cost: The relative cost of a texel in a step, by which jobs divide a time limit.
    """

    command: str
    section: str
    cell_grid_class: StageClass
    tiled_class: StageClass
    dependencies: tuple[str, ...] = ()
    predecessor: str | None = None
    uses_captions: bool = False
    cost: float = 1.0


_COARSE_SPEC = StageSpec(
    command="collab",
    section="collab",
    cell_grid_class=CellGridCollabStage,
    tiled_class=TiledCollabStage,
    dependencies=("vae", "base"),
    uses_captions=True,
)
# In training order.
STAGE_SPECS = {
    "vae": StageSpec(command="vae", section="vae", cell_grid_class=VaeStage, tiled_class=VaeStage),
    "base": StageSpec(
        command="base",
        section="base",
        cell_grid_class=CellGridBaseStage,
        tiled_class=TiledBaseStage,
        uses_captions=True,
        cost=0.6,
    ),
    "coarse": _COARSE_SPEC,
    "collab": replace(_COARSE_SPEC, predecessor="coarse"),
    "decoder": StageSpec(
        command="collab",
        section="decoder",
        cell_grid_class=DecoderStage,
        tiled_class=DecoderStage,
        dependencies=("vae", "base"),
        predecessor="collab",
    ),
}


def list_stages(commands: Sequence[str]) -> list[str]:
    """Every stage that `commands` can include, in training order."""
    return [name for name, spec in STAGE_SPECS.items() if spec.command in commands]


def plan_jobs(
    commands: Sequence[str], dataset: Dataset, preset: Preset, run: Path, start: Path | None
) -> list[Job[Any]]:
    """The jobs of `commands`, in training order. Missing inputs raise, and nothing is written."""
    _check_layout(dataset, preset)
    jobs: dict[str, Job[Any]] = {}
    for name in list_stages(commands):
        spec, section = STAGE_SPECS[name], getattr(preset, name)
        if section is None:
            continue
        schedule, resolution = getattr(preset, spec.section), preset.layout.resolution
        job_dataset = dataset
        if isinstance(section, Coarse):
            schedule = schedule.model_copy(update=section.model_dump(exclude={"resolution"}))
            resolution = section.resolution
            # Release 0.1.0 trained this phase without coarse images, and such a result stays valid.
            if dataset.layout.coarse_resolution or not (run / name).is_dir():
                job_dataset = dataset.select_resolution(resolution)
        start_directory = start and start / spec.section
        if spec.predecessor and spec.predecessor in jobs:
            start_directory = run / spec.predecessor
        external = {"base"} if preset.base.hub_id else set()
        jobs[name] = Job(
            name=name,
            dataset=job_dataset,
            preset=preset,
            schedule=schedule,
            resolution=resolution,
            run=run,
            start=start,
            start_directory=start_directory,
            dependencies=tuple(each for each in spec.dependencies if each not in external),
        )
    for job in jobs.values():
        for name in job.dependencies:
            if name not in jobs:
                locate_dependency(job, name)
    if start:
        check_start_model(start, preset, commands)
    return list(jobs.values())


def estimate_cost(job: Job[Any]) -> float:
    """Roughly proportional to the job's training time."""
    return (
        STAGE_SPECS[job.name].cost
        * job.schedule.steps
        * job.schedule.batch_size
        * job.resolution**2
    )


def locate_dependency(job: Job[Any], name: str) -> Path:
    """The finished stage `name`: in the run, else the preset's local base, else in `job.start`."""
    if (job.run / name).is_dir():
        return job.run / name
    if name == "base" and job.preset.base.local_directory:
        return job.preset.base.local_directory
    if job.start is None:
        raise GimError(f"{job.run}: has no {name}; first run `train {name}` into this directory")
    return _locate_stage(job.start, name)


def check_start_model(start: Path, preset: Preset, stages: Sequence[str]) -> None:
    """Reject a model whose layout is not the preset's, before any stage trains on it."""
    for name in stages:
        _locate_stage(start, name)
    if "collab" not in stages:
        return
    if (tiled := is_tiled_model(start)) != preset.layout.tiled:
        raise GimError(
            f"{start}: was trained with tiled = {tiled}, but the preset has {preset.layout.tiled}; "
            f"use a preset that extends {'finetune-tiled' if tiled else 'finetune'}"
        )
    resolution = _read_config(start, "collab")["model"]["size"] * preset.cell_texels
    if not preset.coarse and resolution != preset.layout.resolution:
        raise GimError(
            f"{start}: was trained with resolution = {resolution}, "
            f"but the dataset has {preset.layout.resolution}"
        )


def is_tiled_model(model: Path) -> bool:
    return _read_config(model, "vae").get("design") == "tiles"


def _read_config(model: Path, name: str) -> dict[str, Any]:
    return json.loads((_locate_stage(model, name) / "config.json").read_text(encoding="utf-8"))


def _locate_stage(model: Path, name: str) -> Path:
    if not (model / name).is_dir():
        raise GimError(f"{model}: expected a model to start from, but it has no {name}")
    return model / name


def _check_layout(dataset: Dataset, preset: Preset) -> None:
    for name in ("resolution", "coordinates", "tiled"):
        actual, expected = getattr(dataset.layout, name), getattr(preset.layout, name)
        if actual != expected:
            raise GimError(
                f"the dataset has {name} = {actual}, but the preset {expected}; "
                "pass the --preset that it was prepared with"
            )
