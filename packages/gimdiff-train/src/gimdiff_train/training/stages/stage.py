"""What the training loop needs of a stage."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import torch
from diffusers import ModelMixin, PixArtTransformer2DModel
from PIL import Image
from torch import Tensor, nn

import gim_core
from collab_control import has_bfloat16
from gim_core import GeometryImage, GimError
from gimdiff_train.dataloading.encoded_table import EncodedTable
from gimdiff_train.presets.schema import Schedule
from gimdiff_train.training.job import Job

PREVIEW_PIXELS, PREVIEW_COLUMNS = 160, 8
# A preview shows 16 small objects or 2 large ones.
PREVIEW_OBJECTS, PREVIEW_TEXELS = 16, 2 * 768**2
CALIBRATION_TEXELS = 2**22


class Sliceable(Protocol):
    """A batch, which the loop splits into micro-batches."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Self: ...


class Stage[Settings: Schedule, Batch: Sliceable](nn.Module, ABC):
    """The networks of one stage. Those of its parameters that require gradients are trained."""

    def __init__(self, job: Job[Settings], device: torch.device) -> None:
        super().__init__()
        self.job, self.device = job, device
        self.dataset, self.schedule = job.dataset, job.schedule
        self.mixed = self.schedule.mixed_precision and has_bfloat16(device)
        self.compiled = self.schedule.compile and device.type == "cuda"
        texels, training = job.resolution**2, job.dataset.training
        self.preview_indices = select_evenly(
            training, min(PREVIEW_OBJECTS, max(PREVIEW_TEXELS // texels, 2))
        )
        self.calibration_indices = select_evenly(training, max(CALIBRATION_TEXELS // texels, 32))
        self.labels = [job.dataset.captions[index][0] for index in self.preview_indices]

    @abstractmethod
    def iterate_batches(self, first_step: int, rank: int, rank_count: int) -> Generator[Batch]:
        """Yield process `rank`'s part of each step's batch, from `first_step` on."""

    @abstractmethod
    def load_validation_batch(self, objects: Sequence[int]) -> Batch:
        """A batch of these objects, with the same randomness every time."""

    @abstractmethod
    def forward(self, batch: Batch, /) -> dict[str, Tensor]:
        """The named terms of the loss, each a plain mean over the examples."""

    @abstractmethod
    def render_preview(self) -> Image.Image:
        """A contact sheet of the networks' current output."""

    @abstractmethod
    def export_networks(self, directory: Path) -> None:
        """Write the finished networks."""

    @abstractmethod
    def set_gradient_checkpointing(self, enabled: bool) -> None:
        """Choose whether the backward pass recomputes activations."""

    def list_tables(self) -> Sequence[EncodedTable[Any]]:
        """The frozen encoders' outputs that can be stored on disk before training."""
        return ()

    def suspend_compilation(self) -> AbstractContextManager[object]:
        """For a few passes at other shapes, which would take longer to compile than to run."""
        return torch.compiler.set_stance("force_eager") if self.compiled else nullcontext()

    def use_autocast(self, enabled: bool = True) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.mixed and enabled)

    def configure_modules(self) -> Self:
        """No network here has dropout or batch statistics, and frozen ones must not use theirs."""
        for module in self.modules():
            # Over a few tokens, plain products run backwards faster than a CPU's fused attention.
            if isinstance(module, PixArtTransformer2DModel) and self.device.type == "cpu":
                module.set_default_attn_processor()
        return self.eval()


def switch_gradient_checkpointing(network: ModelMixin, enabled: bool) -> None:
    if enabled:
        network.enable_gradient_checkpointing()
    else:
        network.disable_gradient_checkpointing()


def select_evenly(objects: Sequence[int], max_count: int) -> list[int]:
    positions = np.linspace(0, len(objects) - 1, min(len(objects), max_count))
    return [objects[position] for position in positions.astype(int)]


def render_contact_sheet(geometry_images: list[GeometryImage], labels: list[str]) -> Image.Image:
    images = []
    for image in geometry_images:
        try:
            images.append(gim_core.render(gim_core.decode(image, stitch=False), PREVIEW_PIXELS))
        except GimError:  # Early in training, a mask may well be empty.
            images.append(Image.new("RGB", (PREVIEW_PIXELS,) * 2))
    return gim_core.build_contact_sheet(images, labels, PREVIEW_COLUMNS)
