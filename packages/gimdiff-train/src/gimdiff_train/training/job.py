"""One stage of a run: its settings, and the directories that it starts from."""

from dataclasses import dataclass
from pathlib import Path

from gimdiff_train.data.dataset import Dataset
from gimdiff_train.presets.schema import Preset, Schedule


@dataclass(frozen=True)
class Job[Settings: Schedule]:
    """Trains one stage into `run / name`.

    Attributes:
        start: The model that the command starts from.
        start_directory: The initial weights; None for a random initialisation.
        dependencies: The finished stages in `run` that this one loads.
    """

    name: str
    dataset: Dataset
    preset: Preset
    schedule: Settings
    resolution: int
    run: Path
    start: Path | None
    start_directory: Path | None
    dependencies: tuple[str, ...]

    @property
    def albedo_size(self) -> int:
        return self.preset.base.albedo_size * self.resolution // self.preset.layout.resolution
