"""The whole state of a stage, in one safetensors file that is replaced atomically."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from gim_core import GimError
from gim_core.files import stage_output
from gimdiff_train.training.train_state import TrainState

FORMAT_VERSION = 1
SOURCE_SETTINGS = ("pretrained", "base.pretrained", "base.text_encoder")


@dataclass(frozen=True)
class Checkpoint:
    """`configuration`, stored as "recipe", must be unchanged to resume the stage."""

    path: Path
    configuration: Mapping[str, Any]

    @property
    def divergence_marker(self) -> Path:
        """While this file exists, the stage may be resumed at another learning rate."""
        return self.path.with_suffix(".diverged")

    def read_progress(self) -> tuple[int, float]:
        """Steps taken, and the position in the schedule, which a time limit moves further."""
        if not self.path.exists():
            return 0, 0.0
        header = read_header(self.path)
        for name, stored in header["recipe"].items():
            current = self.configuration.get(name)
            if name.endswith(".learning_rate") and self.divergence_marker.exists():
                continue
            # A restored preset has None for a local directory that the stage did not need.
            if current != stored and not (stored is None and _is_local_path(name, current)):
                raise GimError(
                    f"{self.path}: was trained with {name} = {stored}, not {current}; "
                    "restore that, or train into a new directory"
                )
        return header["step"], header["position"]

    def load_state(self, train_state: TrainState) -> None:
        train_state.load_tensors(load_file(self.path))

    def save_state(self, train_state: TrainState, step: int, position: float, write: bool) -> None:
        """Every process calls this, and the one that is to `write` does."""
        tensors = {
            name: value.cpu().contiguous() for name, value in train_state.iterate_tensors() if write
        }
        if not write:
            return
        header = {"version": FORMAT_VERSION, "step": step, "position": position}
        configuration = {
            name: value
            for name, value in self.configuration.items()
            if not _is_local_path(name, value)
        }
        with stage_output(self.path) as temporary:
            try:
                save_file(
                    tensors, temporary, {"header": json.dumps(header | {"recipe": configuration})}
                )
            except SafetensorError as error:
                raise OSError(str(error)) from error
            # Without this, a power cut could leave the new name on a file with no content.
            with temporary.open("rb+") as file:
                os.fsync(file)
        self.divergence_marker.unlink(missing_ok=True)


def get_checkpoint_path(run: Path, stage_name: str) -> Path:
    return run / "checkpoints" / stage_name / "state.safetensors"


def read_header(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["header"])
    except (SafetensorError, KeyError, TypeError) as error:
        raise GimError(f"{path}: is damaged; delete it to start the stage again") from error
    if header["version"] > FORMAT_VERSION:
        raise GimError(f"{path}: format version {header['version']} needs a newer gimdiff")
    return header


def _is_local_path(name: str, value: object) -> bool:
    """A local directory is not stored, as it would name the user's home and break once moved."""
    return (
        name in SOURCE_SETTINGS and isinstance(value, str) and value != "" and Path(value).is_dir()
    )
