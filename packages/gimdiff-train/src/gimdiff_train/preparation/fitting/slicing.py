"""Slice triangles across the sweep's axis.

Triangles here are (T, 3, 3) in a sweep's frame, with the height as coordinate 1.
"""

import numpy as np

from gim_core.arrays import compile_kernel
from gim_core.image import RING_POINTS
from gimdiff_train.preparation.fitting.outlines import (
    MIN_THICKNESS,
    SUPPORT_COUNT,
    SUPPORT_X,
    SUPPORT_Y,
    trace_outline,
)

BIN_COUNT, MAX_STEP_COUNT, MAX_STRIDE = 60, 6, 10
# Slices pass this far from the vertices that they describe.
CLEARANCE = 2e-4


@compile_kernel
def find_steps(triangles: np.ndarray, low: float, high: float) -> np.ndarray:
    """(BIN_COUNT, 3): the area of the level faces in each bin, and their least and greatest height.

    A bin without level faces has the heights of its vertices, or infinities if it has none.
    """
    bins = np.zeros((BIN_COUNT, 3))
    bins[:, 1], bins[:, 2] = np.inf, -np.inf
    scale = (BIN_COUNT - 1) / (high - low)
    for corners in triangles:
        bottom = min(corners[0, 1], corners[1, 1], corners[2, 1])
        area = 0.0
        if max(corners[0, 1], corners[1, 1], corners[2, 1]) - bottom < CLEARANCE:
            area = abs(
                (corners[1, 0] - corners[0, 0]) * (corners[2, 2] - corners[0, 2])
                - (corners[1, 2] - corners[0, 2]) * (corners[2, 0] - corners[0, 0])
            )
        for corner in range(3):
            height = corners[corner, 1]
            index = int((height - low) * scale + 0.5)
            if area > 1e-9 and bins[index, 0] == 0:
                bins[index, 1], bins[index, 2] = height, height
            if area > 1e-9 or bins[index, 0] == 0:
                bins[index, 0] += area / 6 if area > 1e-9 else 0.0
                bins[index, 1] = min(bins[index, 1], height)
                bins[index, 2] = max(bins[index, 2], height)
    return bins


@compile_kernel
def choose_heights(triangles: np.ndarray, low: float, high: float) -> np.ndarray:
    """Increasing slice heights: both ends, both sides of each step, and some between."""
    bins = find_steps(triangles, low, high)
    occupied_count = np.isfinite(bins[:, 1]).sum()
    stride = 1 if occupied_count <= 24 else 3
    areas = bins[:, 0].copy()
    for _ in range(MAX_STEP_COUNT):
        areas[np.argmax(areas)] = 0
    heights = np.empty(2 * BIN_COUNT + 2)
    heights[0], count, previous = low + CLEARANCE, 1, 0
    for index in range(BIN_COUNT):
        if not np.isfinite(bins[index, 1]):
            if index - previous >= MAX_STRIDE:
                heights[count], previous = low + (high - low) * index / (BIN_COUNT - 1), index
                count += 1
            continue
        is_step = occupied_count <= 10 or bins[index, 0] > areas[index]
        if not is_step and index - previous < stride and 2 < index < BIN_COUNT - 3:
            continue
        previous = index
        for side in range(0 if is_step else 1, 2):
            height = bins[index, 1 + side] + (2 * side - 1) * CLEARANCE
            if heights[count - 1] + CLEARANCE < height < high - 2 * CLEARANCE:
                heights[count] = height
                count += 1
    heights[count] = high - CLEARANCE
    return heights[: count + 1]


@compile_kernel
def slice_triangles(triangles: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """(N, 5) line segments: the index of the height, then two (x, z) end points."""
    spans = np.empty((len(triangles), 2), np.int64)
    total = 0
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0, 1], triangles[index, 1, 1], triangles[index, 2, 1]
        bottom, top, first, last = min(a, b, c), max(a, b, c), 0, 0
        for height in heights:
            first += height < bottom
            last += height < top
        spans[index, 0], spans[index, 1] = first, last
        total += last - first
    lines, count = np.empty((total, 5)), 0
    for index in range(len(triangles)):
        for level in range(spans[index, 0], spans[index, 1]):
            lines[count, 0], column, height = level, 1, heights[level]
            for start in range(3):
                end = (start + 1) % 3
                a, b = triangles[index, start, 1], triangles[index, end, 1]
                if (a > height) != (b > height):
                    weight = (height - a) / (b - a)
                    for axis in (0, 2):
                        origin = triangles[index, start, axis]
                        lines[count, column] = origin + weight * (
                            triangles[index, end, axis] - origin
                        )
                        column += 1
            count += 1
    return lines


@compile_kernel
def trace_rings(lines: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the (H, RING_POINTS, 2) convex outline of each slice, and whether it has one."""
    extents = np.full((len(heights), SUPPORT_COUNT), -np.inf)
    support_x, support_y = np.zeros_like(extents), np.zeros_like(extents)
    for index in range(len(lines)):
        level = int(lines[index, 0])
        for column in (1, 3):
            x, y = lines[index, column], lines[index, column + 1]
            for direction in range(SUPPORT_COUNT):
                extent = x * SUPPORT_X[direction] + y * SUPPORT_Y[direction]
                if extent > extents[level, direction]:
                    extents[level, direction] = extent
                    support_x[level, direction], support_y[level, direction] = x, y
    rings, support = np.zeros((len(heights), RING_POINTS, 2)), np.empty((SUPPORT_COUNT, 2))
    occupied = np.isfinite(extents[:, 0])
    for level in range(len(heights)):
        if occupied[level]:
            for direction in range(SUPPORT_COUNT):
                support[direction, 0] = support_x[level, direction]
                support[direction, 1] = support_y[level, direction]
            trace_outline(support, rings[level])
    return rings, occupied


@compile_kernel
def find_axis_hits(triangles: np.ndarray, x: float, z: float) -> tuple[float, float]:
    """The least and greatest height of the triangles over (x, z); infinities if there are none."""
    lowest, highest = np.inf, -np.inf
    for corners in triangles:
        ax, az = corners[0, 0] - x, corners[0, 2] - z
        bx, bz = corners[1, 0] - x, corners[1, 2] - z
        cx, cz = corners[2, 0] - x, corners[2, 2] - z
        a, b, c = bx * cz - bz * cx, cx * az - cz * ax, ax * bz - az * bx
        if abs(a + b + c) > 1e-12 and (min(a, b, c) >= -1e-12 or max(a, b, c) <= 1e-12):
            height = (a * corners[0, 1] + b * corners[1, 1] + c * corners[2, 1]) / (a + b + c)
            lowest, highest = min(lowest, height), max(highest, height)
    return lowest, highest


@compile_kernel
def trace_inner_rings(lines: np.ndarray, rings: np.ndarray) -> np.ndarray:
    """Shrink each ring to the first walls that rays from its centre meet along ±x and ±z."""
    centres, halves = np.empty((len(rings), 2)), np.empty((len(rings), 2))
    walls = np.empty((len(rings), 2, 2))
    for level in range(len(rings)):
        for axis in range(2):
            low, high = rings[level, :, axis].min(), rings[level, :, axis].max()
            centres[level, axis], half = (low + high) / 2, (high - low) / 2
            halves[level, axis] = half
            walls[level, axis, :] = max(half - MIN_THICKNESS, half / 2)
    for index in range(len(lines)):
        level = int(lines[index, 0])
        for axis in range(2):
            a = lines[index, 2 - axis] - centres[level, 1 - axis]
            b = lines[index, 4 - axis] - centres[level, 1 - axis]
            if a * b <= 0 and a != b:
                start, end = lines[index, 1 + axis], lines[index, 3 + axis]
                offset = start + a / (a - b) * (end - start) - centres[level, axis]
                side = int(offset > 0)
                walls[level, axis, side] = min(walls[level, axis, side], max(abs(offset), 1e-3))
    inner = np.empty_like(rings)
    for level in range(len(rings)):
        for axis in range(2):
            below, above = walls[level, axis, 0], walls[level, axis, 1]
            for point in range(RING_POINTS):
                unit = (rings[level, point, axis] - centres[level, axis]) / halves[level, axis]
                # Scaling keeps a triangular section's inner corner from welding to its outer one.
                offset = 0.999 * (unit * (above + below) + above - below) / 2
                inner[level, point, axis] = centres[level, axis] + offset
    return inner
