"""A directory of meshes to a dataset (paper 3.3.1)."""

import os
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from joblib import cpu_count

from gim_core import GimError
from gim_core.files import PathLike, stage_output
from gimdiff_train.data.dataset import UNFINISHED_SUFFIX
from gimdiff_train.preparation import fingerprints
from gimdiff_train.preparation.conversion import (
    Conversion,
    convert_mesh,
    warm_up_encoding,
    warm_up_fitting,
    warm_up_simplification,
)
from gimdiff_train.preparation.journal import Journal
from gimdiff_train.preparation.output.contact_sheet import write_contact_sheet
from gimdiff_train.preparation.output.procedural_shards import (
    append_props,
    check_procedural_request,
)
from gimdiff_train.preparation.output.report import get_conversion, write_report
from gimdiff_train.preparation.output.shards import write_dataset
from gimdiff_train.preparation.selection import Selection, select_objects
from gimdiff_train.preparation.sources.discovery import Input, find_inputs
from gimdiff_train.presets.dataset_config import Layout
from gimdiff_train.progress import ProgressBar
from gimdiff_train.workers.pool import LocalPool, Pool, run_calls
from gimdiff_train.workers.worker import Limits, WorkerFailure

if TYPE_CHECKING:
    from gimdiff_train.presets.schema import Preset

# Where there is no terminal, as under a batch scheduler, a long run logs its progress this often.
LOG_SECONDS = 60


def prepare(
    directory: PathLike | None,
    output: PathLike,
    preset: Preset | Layout,
    captions: PathLike | Sequence[PathLike] | None = None,
    *,
    procedural: int = 0,
    allowed_directories: Iterable[PathLike] = (),
    workers: int | None = None,
    ray_address: str | None = None,
    timeout_seconds: float = Limits.seconds,
    memory_gigabytes: float = Limits.gigabytes,
) -> Counter[str]:
    """Convert every mesh under `directory` into the new dataset `output`, and count the outcomes.

    `output` appears only when it is complete. Repeat an interrupted call to resume it.

    Args:
        directory: None for a dataset of procedural props only.
        captions: CSV, JSON or JSON Lines files, whose captions are combined. A mesh that they
            omit takes those in the `.txt` file beside it, or its name.
        procedural: The number of generated props to add, which is counted under that name.
        allowed_directories: Where meshes may reference files, besides their own directories.
        workers: Processes on this machine; by default, one for each core.
        ray_address: Convert on this Ray cluster instead, or on the one that "auto" finds.
        timeout_seconds, memory_gigabytes: A mesh that needs more is reported as failed.
    """
    output = Path(output)
    layout = _get_layout(preset)
    limits = Limits(timeout_seconds, memory_gigabytes)
    check_procedural_request(procedural, layout)
    if workers is not None and (workers < 1 or ray_address):
        raise GimError("expected either one or more workers, or a Ray cluster")
    worker_count = workers or cpu_count()
    if output.exists():
        raise GimError(f"{output}: already exists; choose a new name for the dataset")
    files = [captions] if isinstance(captions, str | os.PathLike) else captions or []
    allowed = [Path(path).resolve() for path in allowed_directories]
    if directory is None:
        if not procedural:
            raise GimError("expected a directory of meshes, --procedural N, or both")
        if files or ray_address or allowed:
            raise GimError("--captions, --ray and --allow-directory need a directory of meshes")
        _write_procedural_dataset(output, layout, procedural, worker_count)
        return Counter(procedural=procedural)

    directory = Path(directory)
    inputs = find_inputs(directory, [Path(file) for file in files], layout)
    directory, journal_directory = directory.resolve(), Path(f"{output}{UNFINISHED_SUFFIX}")
    try:
        with (
            closing(_open_pool(directory, worker_count, ray_address, limits, layout)) as pool,
            closing(Journal(journal_directory, directory, layout, allowed)) as journal,
        ):
            _convert_meshes(directory, inputs, layout, allowed, journal, pool)
            selection = _select_objects(directory, inputs, layout, journal)
            staging = journal.staging
            sheet = staging / "contact-sheet.png"
            write_contact_sheet(sheet, selection.kept, layout.resolution, journal, pool)
            outcomes = write_report(staging / "report.csv", inputs, selection, journal)
            write_dataset(layout, selection, journal)
            if procedural:
                append_props(staging, layout, procedural, worker_count)
                outcomes["procedural"] = procedural
            staging.rename(output)
            journal.delete_files()
    except (OSError, sqlite3.Error) as error:
        raise GimError(
            f"{journal_directory}: {error}; fix the cause, and repeat the command to resume"
        ) from error
    return outcomes


def _get_layout(preset: Preset | Layout) -> Layout:
    if isinstance(preset, Layout):
        return preset
    if preset.coarse is None:
        return preset.layout
    return preset.layout.model_copy(update={"coarse_resolution": preset.coarse.resolution})


def _write_procedural_dataset(
    output: Path, layout: Layout, prop_count: int, worker_count: int
) -> None:
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GimError(f"{output.parent}: cannot be created: {error.strerror}") from error
    with stage_output(output) as temporary:
        temporary.mkdir()
        append_props(temporary, layout, prop_count, worker_count)


def _open_pool(
    directory: Path, worker_count: int, ray_address: str | None, limits: Limits, layout: Layout
) -> Pool:
    function = warm_up_fitting if layout.tiled else warm_up_encoding
    if layout.simplify:
        function = warm_up_simplification
    initialiser = f"{function.__module__}:{function.__name__}"
    if not ray_address:
        return LocalPool(worker_count, limits, initialiser)
    from gimdiff_train.workers.ray_pool import RayPool

    return RayPool(ray_address, directory, limits, initialiser)


def _convert_meshes(
    directory: Path,
    inputs: list[Input],
    layout: Layout,
    allowed_directories: list[Path],
    journal: Journal,
    pool: Pool,
) -> None:
    sources = [each.source for each in inputs if not each.skip_reason]
    # Meshes that were tried before come last, so that those that hang never block a resumed run.
    pending = sorted((s for s in sources if not journal.is_current(s)), key=journal.__contains__)
    calls = (
        (s, partial(convert_mesh, directory / s, layout, allowed_directories)) for s in pending
    )
    log_options = {"mininterval": LOG_SECONDS, "delay": LOG_SECONDS}
    outcomes: Counter[str] = Counter()
    with ProgressBar(
        desc="convert",
        total=len(sources),
        initial=len(sources) - len(pending),
        unit="mesh",
        smoothing=0,
        miniters=1,
        **({} if sys.stderr.isatty() else log_options),
    ) as progress_bar:
        for source, reply in run_calls(pool, calls):
            result = (
                Conversion("failed", reply.reason) if isinstance(reply, WorkerFailure) else reply
            )
            journal.add_conversion(source, result)
            outcomes[result.outcome] += 1
            progress_bar.set_postfix({name: str(n) for name, n in outcomes.items()}, refresh=False)
            progress_bar.update()


def _select_objects(
    directory: Path, inputs: list[Input], layout: Layout, journal: Journal
) -> Selection:
    usable = [each for each in inputs if get_conversion(each, journal).outcome == "accepted"]
    if not usable:
        first = f"{inputs[0].source}: {get_conversion(inputs[0], journal).reason}"
        journal.delete_files()
        raise GimError(f"{directory}: none of the meshes could be used; the first, {first}")
    rows = np.empty((len(usable), fingerprints.LENGTH), np.float32)
    for row, each in zip(rows, usable, strict=True):
        row[:] = np.frombuffer(journal[each.source].fingerprint, np.float32)
    return select_objects(usable, rows, layout.validation_share)
