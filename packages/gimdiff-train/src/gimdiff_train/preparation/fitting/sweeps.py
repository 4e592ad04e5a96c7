"""Fit one segment with one sweep."""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays import compile_kernel
from gim_core.image import RING_POINTS, ROW_COUNT
from gimdiff_train.preparation.fitting.frames import find_rotation, transform_triangles
from gimdiff_train.preparation.fitting.profiles import build_profiles
from gimdiff_train.preparation.fitting.scoring import (
    score_colour,
    score_excess,
    score_irregularity,
    score_omission,
)
from gimdiff_train.preparation.fitting.segments import Segment
from gimdiff_train.preparation.fitting.views import Views
from gimdiff_train.procedural.primitives import _FRAMES, RING_COUNT
from gimdiff_train.procedural.sections import build_interpolation

# In order of preference.
WORLD_FRAMES = np.stack([_FRAMES[axis] for axis in "yxz"])
# The cost of a control ring, as a fraction of the segment's visible area. It makes a cylinder take
# its own axis.
RING_COST = 0.001
IRREGULARITY_COST = 0.1
# Thin walls cross under small errors in the shape code, so a cavity must be clearly visible.
HOLLOW_COST = 0.05


@dataclass(frozen=True, eq=False)
class Sweep:
    """A segment and its approximation.

    Attributes:
        frame: (3, 3) the section's first direction, the sweep's and the section's second.
        profile: (K, RING_POINTS, 3) control rings in `frame`.
        weight: The segment's fraction of the source's visible area.
        cost: As `scoring` defines it.
        shape_cost: `cost`, less what cuts cannot remove: decals, and the segment's own texture.
    """

    segment: Segment
    frame: np.ndarray
    profile: np.ndarray
    weight: float
    cost: float
    shape_cost: float

    def build_chart(self) -> np.ndarray:
        """(ROW_COUNT, RING_POINTS, 3) points in the source's axes."""
        chart = np.empty((ROW_COUNT, RING_POINTS, 3))
        chart[1:-1] = np.tensordot(
            build_interpolation(len(self.profile), RING_COUNT), self.profile, 1
        )
        chart[0], chart[-1] = chart[1].mean(axis=0), chart[-2].mean(axis=0)
        return chart @ self.frame


def fit_sweep(segment: Segment, views: Views, total_sample_count: int) -> Sweep:
    frames = WORLD_FRAMES
    if (rotation := find_rotation(segment.triangles)) is not None:
        frames = np.concatenate([frames @ rotation, frames[:1]])
    weight = len(segment.samples) / total_sample_count
    index, profile, cost, shape_cost = _find_best_profile(
        segment.triangles, segment.samples, weight, frames, views
    )
    return Sweep(segment, frames[index], profile, weight, cost, shape_cost)


@compile_kernel
def _find_best_profile(
    triangles: np.ndarray, samples: np.ndarray, weight: float, frames: np.ndarray, views: Views
) -> tuple[int, np.ndarray, float, float]:
    colour, own_colour_cost = np.zeros(3), 0.0
    subset = samples[:: 1 + len(samples) // 256]
    for sample in subset:
        for channel in range(3):
            colour[channel] += sample[3 + channel] / len(subset)
    for sample in subset:
        own_colour_cost += (
            score_colour(sample[3], sample[4], sample[5], colour) * weight / len(subset)
        )

    ring_cost = RING_COST * weight + 1e-9
    best, best_total = (0, np.empty((0, RING_POINTS, 3)), 0.0, 0.0), np.inf
    for index in range(len(frames)):
        local, low, high = transform_triangles(triangles, frames[index])
        for profile in build_profiles(local, low, high):
            depth_cost, colour_cost, cover_cost = score_excess(
                profile, frames[index], colour, views
            )
            if depth_cost + ring_cost * len(profile) > best_total:
                continue
            # Omission opens holes, which are worse than excess.
            omission = score_omission(profile, frames[index], samples, (high - low).max())
            shape_cost = depth_cost + 2 * weight * omission
            shape_cost += IRREGULARITY_COST * weight * score_irregularity(profile, high - low)
            cost = shape_cost + max(colour_cost, own_colour_cost)
            shape_cost += max(cover_cost - own_colour_cost, 0.0)
            is_hollow = (profile[1:, 0, 1] < profile[:-1, 0, 1]).any()
            total = cost + ring_cost * len(profile) + HOLLOW_COST * weight * is_hollow
            if total < 0.95 * best_total:
                best, best_total = (index, profile, cost, shape_cost), total
        if best_total < 2.5 * ring_cost:
            break
    return best
