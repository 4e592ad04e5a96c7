"""From a directory of meshes to a model that makes them, starting from a model that exists."""

import csv
import hashlib
import json
import math
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from gim_core import GimError
from gim_core.files import PathLike
from gimdiff_train.data.dataset import HEADER, Dataset
from gimdiff_train.preparation.runner import prepare
from gimdiff_train.presets.schema import Preset, load_preset
from gimdiff_train.training.planning import check_start_model, is_tiled_model, list_stages
from gimdiff_train.training.run_settings import restore_preset, store_preset
from gimdiff_train.training.runner import train_stages

CHANGES_SHOWN = 3


def finetune(
    directory: PathLike,
    run: PathLike,
    preset: Preset | None,
    start: PathLike,
    captions: PathLike | Sequence[PathLike] | None = None,
    time_limit_seconds: float = math.inf,
    *,
    allowed_directories: Iterable[PathLike] = (),
) -> Path:
    """Prepare `run / "data"`, then train the base and the branch of the model in `start` on it.

    The VAE is kept, as the branch already knows its latents. Called again with the same meshes and
    captions, this resumes; with others, it raises. Each mesh that is left out gives a warning.
    A `preset` of None is the one that the run was begun with; for a new run, "finetune" or
    "finetune", whichever has the layout of `start`.
    """
    deadline, run = time.monotonic() + time_limit_seconds, Path(run)
    if preset is None:
        default = load_preset("finetune-tiled" if is_tiled_model(Path(start)) else "finetune")
        preset = restore_preset(run, list_stages(["base", "collab"]), default)
    stages = ["collab"] if preset.base.pretrained else ["base", "collab"]
    check_start_model(Path(start), preset, stages)
    data_directory = run / "data"
    prepare_meshes = partial(
        prepare,
        directory,
        preset=preset,
        captions=captions,
        allowed_directories=allowed_directories,
    )
    if (data_directory / HEADER).exists():
        _check_unchanged(data_directory, prepare_meshes)
    else:
        prepare_meshes(data_directory, procedural=preset.replay.props)
        if "base" in stages:
            store_preset(run, "base", preset, keep_text_encoder=False)
    _warn_of_omissions(data_directory / "report.csv")
    train_stages(stages, Dataset(data_directory), run, preset, Path(start), deadline)
    return run


def _check_unchanged(data_directory: Path, prepare_meshes: Callable[[Path], object]) -> None:
    """Converting again notices a change in any file that a mesh refers to."""
    header = json.loads((data_directory / HEADER).read_text(encoding="utf-8"))
    # An earlier release's converter gave other texels for the same mesh.
    compare_texels = "tiled" in header["layout"]
    with tempfile.TemporaryDirectory() as temporary:
        prepare_meshes(Path(temporary, "data"))
        old, new = (
            _describe_meshes(Dataset(directory), compare_texels)
            for directory in (data_directory, Path(temporary, "data"))
        )
    changes = [f"{source} is new" for source in sorted(new.keys() - old.keys())]
    changes += [f"{source} is gone" for source in sorted(old.keys() - new.keys())]
    for source in sorted(old.keys() & new.keys()):
        if old[source][0] != new[source][0]:
            changes.append(f"{source} has the captions {new[source][0]}, not {old[source][0]}")
        elif old[source] != new[source]:
            changes.append(f"{source} has another shape or colour")
    if changes:
        more = f" (and {len(changes) - CHANGES_SHOWN} more)" * (len(changes) > CHANGES_SHOWN)
        raise GimError(
            f"{data_directory.parent}: was begun on other data: "
            f"{'; '.join(changes[:CHANGES_SHOWN])}{more}. Fine-tune into a new directory"
        )


def _describe_meshes(dataset: Dataset, with_texels: bool) -> dict[str, tuple[list[str], bytes]]:
    """Each mesh's captions, and a digest of its image."""
    descriptions = {}
    for index, source in enumerate(dataset.sources):
        if not dataset.is_procedural[index]:
            digest = hashlib.sha256()
            if with_texels:
                image = dataset[index]
                digest.update(image.positions.tobytes() + image.albedo_srgb.tobytes())
                digest.update(repr(image.scale).encode())
            descriptions[source] = dataset.captions[index], digest.digest()
    return descriptions


def _warn_of_omissions(report_path: Path) -> None:
    with report_path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if row["outcome"] != "accepted":
                warnings.warn(f"{row['file']} is left out: {row['reason']}", stacklevel=3)
