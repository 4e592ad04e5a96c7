"""Geometry Image Diffusion: a prompt goes in, and a textured mesh comes out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gimdiff.building.runner import build_props
    from gimdiff.generation.pipeline import GimDiffusionPipeline

__all__ = ["GimDiffusionPipeline", "build_props"]
_MODULES = {"GimDiffusionPipeline": "generation.pipeline", "build_props": "building.runner"}


def __getattr__(name: str) -> object:
    # The pipeline imports torch, which `gimdiff encode` and `gimdiff --help` must not wait for.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
