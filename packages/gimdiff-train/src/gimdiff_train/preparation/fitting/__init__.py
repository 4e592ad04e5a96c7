"""Approximate any mesh by closed charts in the tiled layout. docs/datasets.md describes it."""

from gimdiff_train.preparation.fitting.pipeline import LOST_DISTANCE, fit_tiles

__all__ = ["LOST_DISTANCE", "fit_tiles"]
