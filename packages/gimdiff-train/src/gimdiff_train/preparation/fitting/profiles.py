"""Candidate profiles of a segment along one axis: solid, or hollow at either end.

A profile is (K, RING_POINTS, 3) rings in the sweep's frame, with the height as coordinate 1.
"""

import numpy as np

from gim_core.arrays import compile_kernel
from gim_core.image import RING_POINTS
from gimdiff_train.preparation.fitting.outlines import MIN_THICKNESS, SQUARE
from gimdiff_train.preparation.fitting.slicing import (
    CLEARANCE,
    choose_heights,
    find_axis_hits,
    slice_triangles,
    trace_inner_rings,
    trace_rings,
)
from gimdiff_train.procedural.primitives import RING_COUNT

MIN_CAVITY_DEPTH = 0.02
# A ring is omitted if its neighbours interpolate it to within both tolerances.
RING_TOLERANCE, RELATIVE_RING_TOLERANCE = 0.008, 0.03


@compile_kernel
def build_profiles(triangles: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[np.ndarray]:
    """`triangles` is (T, 3, 3) in the sweep's frame, and lies between `low` and `high`."""
    if high[1] - low[1] < MIN_THICKNESS:
        return [_build_box_profile(low, high)]
    lowest_hit, highest_hit = find_axis_hits(
        triangles, (low[0] + high[0]) / 2, (low[2] + high[2]) / 2
    )
    floor = max(highest_hit, low[1] + MIN_THICKNESS) + CLEARANCE / 2
    ceiling = min(lowest_hit, high[1] - MIN_THICKNESS) - CLEARANCE / 2
    opens_upwards = high[1] - floor >= ceiling - low[1]
    has_cavity = max(high[1] - floor, ceiling - low[1]) > MIN_CAVITY_DEPTH
    heights = choose_heights(triangles, low[1], high[1])
    if has_cavity:
        cavity_end = floor if opens_upwards else ceiling
        index = (heights < cavity_end).sum()
        heights = np.concatenate((heights[:index], np.full(1, cavity_end), heights[index:]))

    lines = slice_triangles(triangles, heights)
    rings, occupied = trace_rings(lines, heights)
    if occupied.sum() < 2:
        return [_build_box_profile(low, high)]
    heights[0], heights[-1] = low[1], high[1]
    outer = _stack_rings(rings, heights, occupied)
    tolerance = min(RING_TOLERANCE, RELATIVE_RING_TOLERANCE * (high - low).max())
    profiles = [_simplify_profile(outer, tolerance)]
    if has_cavity:
        in_cavity = heights >= floor if opens_upwards else heights <= ceiling
        inner = _stack_rings(trace_inner_rings(lines, rings), heights, occupied & in_cavity)
        inner = inner[::-1].copy()
        rows = np.concatenate((outer, inner) if opens_upwards else (inner, outer))
        hollow = _simplify_profile(rows, tolerance)
        # Simplification can move a thin wall's inside beyond its outside.
        if _measure_volume(hollow) > 0.01 * _measure_volume(profiles[0]):
            profiles.append(hollow)
    return profiles


@compile_kernel
def _measure_volume(profile: np.ndarray) -> float:
    """The signed volume, by Simpson's rule, which is exact between two rings."""
    volume = 0.0
    for ring in range(len(profile) - 1):
        a, b = profile[ring], profile[ring + 1]
        for point in range(RING_POINTS):
            x, z, next_x, next_z = a[point - 1, 0], a[point - 1, 2], a[point, 0], a[point, 2]
            u, w, next_u, next_w = b[point - 1, 0], b[point - 1, 2], b[point, 0], b[point, 2]
            ends = x * next_z - z * next_x + u * next_w - w * next_u
            middle = (x + u) * (next_z + next_w) - (z + w) * (next_x + next_u)
            volume += (ends + middle) * (b[0, 1] - a[0, 1]) / 12
    return volume


@compile_kernel
def _build_box_profile(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    profile = np.empty((2, RING_POINTS, 3))
    for axis in range(3):
        centre, half = (low[axis] + high[axis]) / 2, max(high[axis] - low[axis], MIN_THICKNESS) / 2
        for ring in range(2):
            for point in range(RING_POINTS):
                unit = 2.0 * ring - 1 if axis == 1 else SQUARE[point, axis // 2]
                profile[ring, point, axis] = centre + half * unit
    return profile


@compile_kernel
def _stack_rings(rings: np.ndarray, heights: np.ndarray, selected: np.ndarray) -> np.ndarray:
    profile = np.empty((selected.sum(), RING_POINTS, 3))
    for row, level in enumerate(np.flatnonzero(selected)):
        for point in range(RING_POINTS):
            profile[row, point, 0] = rings[level, point, 0]
            profile[row, point, 1] = heights[level]
            profile[row, point, 2] = rings[level, point, 1]
    return profile


@compile_kernel
def _simplify_profile(profile: np.ndarray, tolerance: float) -> np.ndarray:
    """Keep at most RING_COUNT rings, by Douglas-Peucker on their root-mean-square distance."""
    rows = profile.reshape(len(profile), -1)
    kept, errors = np.zeros(len(rows), np.bool_), np.zeros(len(rows))
    kept[0] = kept[-1] = True
    _measure_chord_errors(rows, 0, len(rows) - 1, errors)
    for _ in range(RING_COUNT - 2):
        worst = int(np.argmax(errors))
        if errors[worst] < RING_POINTS * tolerance**2:
            break
        start, end = worst, worst
        while not kept[start]:
            start -= 1
        while not kept[end]:
            end += 1
        kept[worst], errors[worst] = True, 0.0
        _measure_chord_errors(rows, start, worst, errors)
        _measure_chord_errors(rows, worst, end, errors)
    indices = np.flatnonzero(kept)
    # Bisection spaces rings unevenly on a curve, which matters once they have run out.
    for step in range(3 * (RING_COUNT - 2) if len(indices) == RING_COUNT else 0):
        slot = 1 + step % (RING_COUNT - 2)
        start, end = indices[slot - 1], indices[slot + 1]
        _measure_chord_errors(rows, start, end, errors)
        indices[slot] = start + 1 + np.argmax(errors[start + 1 : end])
    return profile[indices]


@compile_kernel
def _measure_chord_errors(rows: np.ndarray, start: int, end: int, errors: np.ndarray) -> None:
    """Store the squared distance of each row between `start` and `end` from their chord."""
    for row in range(start + 1, end):
        chord_chord, chord_offset, offset_offset = 1e-30, 0.0, 0.0
        for column in range(rows.shape[1]):
            chord = rows[end, column] - rows[start, column]
            offset = rows[row, column] - rows[start, column]
            chord_chord += chord * chord
            chord_offset += chord * offset
            offset_offset += offset * offset
        weight = min(max(chord_offset / chord_chord, 0.0), 1.0)
        errors[row] = offset_offset - weight * (2 * chord_offset - weight * chord_chord)
