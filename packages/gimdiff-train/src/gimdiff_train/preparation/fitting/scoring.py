"""The cost of a sweep: about the fraction of the source's pixels that it gets wrong.

A profile is (K, RING_POINTS, 3) rings in a sweep's frame, with the height as coordinate 1.
"""

import numpy as np

from gim_core.arrays import compile_kernel
from gim_core.image import RING_POINTS
from gimdiff_train.preparation.fitting.views import Views

PROBE_COUNT, SAMPLE_COUNT = 192, 96
# A pixel whose depth is wrong by this much costs one half.
HALF_COST_DISTANCE = 0.05
DISTANCE_TOLERANCE = 0.005
# Omission is free up to this distance, plus this fraction of the sweep's largest extent.
OMISSION_TOLERANCE, RELATIVE_OMISSION_TOLERANCE = 0.007, 0.0125
# The sRGB distances at which a pixel's colour starts to cost, and costs MAX_COLOUR_COST.
COLOUR_TOLERANCE, COLOUR_SATURATION, MAX_COLOUR_COST = 22.0, 90.0, 0.6


@compile_kernel
def score_colour(red: float, green: float, blue: float, expected: np.ndarray) -> float:
    squared = (red - expected[0]) ** 2 + (green - expected[1]) ** 2 + (blue - expected[2]) ** 2
    fraction = (np.sqrt(squared) - COLOUR_TOLERANCE) / (COLOUR_SATURATION - COLOUR_TOLERANCE)
    return MAX_COLOUR_COST * min(max(fraction, 0.0), 1.0)


@compile_kernel
def score_excess(
    profile: np.ndarray, frame: np.ndarray, colour: np.ndarray, views: Views
) -> tuple[float, float, float]:
    """Return the costs of protruding, of overlapping another colour, and of hiding one."""
    probes, area = _spread_probes(profile)
    pixels, centre = views.pixels, views.pixels.shape[1] / 2
    depth_cost = colour_cost = cover_cost = 0.0
    axes = np.empty((3, 3))
    for view in range(len(pixels)):
        for row in range(3):
            for column in range(3):
                axes[row, column] = _compute_dot(views.axes[view, row], frame[column], 0)
        for index in range(PROBE_COUNT):
            probe = probes[index]
            facing = _compute_dot(axes[2], probe, 3)
            if facing <= 0:
                continue
            row = int(
                min(
                    max(_compute_dot(axes[0], probe, 0) / views.pixel_size + centre, 0),
                    2 * centre - 1,
                )
            )
            column = int(
                min(
                    max(_compute_dot(axes[1], probe, 0) / views.pixel_size + centre, 0),
                    2 * centre - 1,
                )
            )
            depth, cost = _compute_dot(axes[2], probe, 0), 0.0
            excess = depth - pixels[view, row, column, 1] - DISTANCE_TOLERANCE
            if excess > 0:
                cost = excess / (excess + HALF_COST_DISTANCE)
                depth_cost += facing * cost
            # Half a pixel's change in depth separates coplanar from covered.
            offset = depth - (pixels[view, row, column, 0] + pixels[view, row, column, 1]) / 2
            if -2 * DISTANCE_TOLERANCE < offset < 4:
                red, green = pixels[view, row, column, 2], pixels[view, row, column, 3]
                blue = pixels[view, row, column, 4]
                mismatch = facing * (1 - cost) * score_colour(red, green, blue, colour)
                colour_cost += mismatch
                cover_cost += mismatch * (offset > DISTANCE_TOLERANCE)
    scale = area / (PROBE_COUNT * views.visible_area)
    return depth_cost * scale, colour_cost * scale, cover_cost * scale


@compile_kernel
def score_omission(
    profile: np.ndarray, frame: np.ndarray, samples: np.ndarray, size: float
) -> float:
    """The mean cost, from 0 to 1, of the samples' distances outside the swept solid."""
    tolerance = OMISSION_TOLERANCE + RELATIVE_OMISSION_TOLERANCE * size
    count, total = min(len(samples), SAMPLE_COUNT), 0.0
    for index in range(count):
        sample = samples[index * len(samples) // count]
        x, height, z = (
            _compute_dot(frame[0], sample, 0),
            _compute_dot(frame[1], sample, 0),
            _compute_dot(frame[2], sample, 0),
        )
        distance, cavity_depth = np.inf, 0.0
        for ring in range(len(profile) - 1):
            start, end = profile[ring, 0, 1], profile[ring + 1, 0, 1]
            along = max(min(start, end) - height, height - max(start, end), 0.0)
            if start == end or along > (distance if start < end else 0.0):
                continue
            weight = min(max((height - start) / (end - start), 0.0), 1.0)
            across = _measure_ring_distance(profile, ring, weight, x, z)
            if start < end:
                distance = min(distance, max(along, across))
            else:
                cavity_depth = min(-across, height - end, start - height)
        excess = max(min(max(distance, cavity_depth), 4.0) - tolerance, 0.0)
        total += excess / (excess + HALF_COST_DISTANCE / 2)
    return total / max(count, 1)


@compile_kernel
def score_irregularity(profile: np.ndarray, extents: np.ndarray) -> float:
    """Sum the abrupt sideways shifts of the rings, as fractions of the (3,) `extents`.

    Generators make no such parts, so the VAE's shape code reconstructs them badly.
    """
    total = 0.0
    for ring in range(len(profile) - 1):
        shift = 0.0
        for axis in (0, 2):
            change = profile[ring + 1, :, axis].mean() - profile[ring, :, axis].mean()
            shift += abs(change) / max(extents[axis], HALF_COST_DISTANCE)
        rise = abs(profile[ring + 1, 0, 1] - profile[ring, 0, 1]) / max(extents[1], 1e-9)
        total += max(shift - 2 * rise - 0.02, 0.0)
    return min(total, 2.0)


@compile_kernel
def _compute_dot(direction: np.ndarray, values: np.ndarray, start: int) -> float:
    return (
        direction[0] * values[start]
        + direction[1] * values[start + 1]
        + direction[2] * values[start + 2]
    )


@compile_kernel
def _measure_ring_distance(
    profile: np.ndarray, ring: int, weight: float, x: float, z: float
) -> float:
    """The signed distance from (x, z) to the convex outline between `ring` and the next."""
    distance, previous_x, previous_z = -np.inf, 0.0, 0.0
    for point in range(-1, RING_POINTS):
        next_x = (1 - weight) * profile[ring, point, 0] + weight * profile[ring + 1, point, 0] - x
        next_z = (1 - weight) * profile[ring, point, 2] + weight * profile[ring + 1, point, 2] - z
        squared = (next_x - previous_x) ** 2 + (next_z - previous_z) ** 2
        if point >= 0 and squared > 1e-12:
            cross = next_x * previous_z - next_z * previous_x
            distance = max(distance, cross * abs(cross) / squared)
        previous_x, previous_z = next_x, next_z
    return np.sign(distance) * np.sqrt(abs(distance))


@compile_kernel
def _spread_probes(profile: np.ndarray) -> tuple[np.ndarray, float]:
    """Return (PROBE_COUNT, 6) points and normals, even by area over the closed sweep; its area."""
    rows = np.empty((len(profile) + 2, RING_POINTS, 3))
    for axis in range(3):
        rows[0, :, axis], rows[-1, :, axis] = (
            profile[0, :, axis].mean(),
            profile[-1, :, axis].mean(),
        )
        for ring in range(len(profile)):
            for point in range(RING_POINTS):
                rows[ring + 1, point, axis] = profile[ring, point, axis]
    quads, area = np.empty((len(rows) - 1, RING_POINTS, 4)), 0.0
    for row in range(len(quads)):
        for point in range(RING_POINTS):
            squared = 0.0
            for axis in range(3):
                u, v = (axis + 1) % 3, (axis + 2) % 3
                normal = (rows[row + 1, point - 1, u] - rows[row, point, u]) * (
                    rows[row + 1, point, v] - rows[row, point - 1, v]
                ) - (rows[row + 1, point - 1, v] - rows[row, point, v]) * (
                    rows[row + 1, point, u] - rows[row, point - 1, u]
                )
                quads[row, point, axis] = normal / 2
                squared += normal * normal / 4
            quads[row, point, 3] = np.sqrt(squared)
            area += quads[row, point, 3]

    probes, count, cumulative = np.zeros((PROBE_COUNT, 6)), 0, 0.0
    for row in range(len(quads)):
        for point in range(RING_POINTS):
            cumulative += quads[row, point, 3]
            while count < PROBE_COUNT and (count + 0.5) * area < cumulative * PROBE_COUNT:
                across = (cumulative - (count + 0.5) * area / PROBE_COUNT) / quads[row, point, 3]
                along = (count * 0.6180339887 + 0.3) % 1
                if row == 0:  # A cap's quads are triangles.
                    along = np.sqrt(along)
                elif row == len(quads) - 1:
                    along = 1 - np.sqrt(along)
                for axis in range(3):
                    start = (1 - along) * rows[row, point, axis] + along * rows[
                        row + 1, point, axis
                    ]
                    end = (1 - along) * rows[row, point - 1, axis] + along * rows[
                        row + 1, point - 1, axis
                    ]
                    probes[count, axis] = start + across * (end - start)
                    probes[count, 3 + axis] = quads[row, point, axis] / quads[row, point, 3]
                count += 1
    return probes, area
