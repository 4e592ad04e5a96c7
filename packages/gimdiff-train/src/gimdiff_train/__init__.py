"""Datasets and training for Geometry Image Diffusion."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gimdiff_train.data.dataset import Dataset
    from gimdiff_train.evaluation.runner import evaluate
    from gimdiff_train.finetuning import finetune
    from gimdiff_train.preparation.fitting import fit_tiles
    from gimdiff_train.preparation.runner import prepare
    from gimdiff_train.presets.schema import Preset, load_preset
    from gimdiff_train.training.runner import train

__all__ = [
    "Dataset",
    "Preset",
    "evaluate",
    "finetune",
    "fit_tiles",
    "load_preset",
    "prepare",
    "train",
]

# Training imports torch, which would cost each of `prepare`'s workers seconds and memory.
_MODULES = {
    "Dataset": "data.dataset",
    "Preset": "presets.schema",
    "evaluate": "evaluation.runner",
    "finetune": "finetuning",
    "fit_tiles": "preparation.fitting",
    "load_preset": "presets.schema",
    "prepare": "preparation.runner",
    "train": "training.runner",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
