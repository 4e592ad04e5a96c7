"""Merge adjacent charts, and flatten them again by least-squares conformal maps (Lévy et al. 2002).

Two charts are joined along one connected run of their common seam, which keeps a disc a disc. If
the result overlaps itself or is stretched, the next attempt uses half as much of the run. The last
attempts unfold one chart about a single edge, without flattening it again.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from gim_core.arrays.grouping import find_best_in_groups, label_components, label_rows
from gim_core.encoding.charts.distortion import (
    equalise_charts,
    find_overlaps,
    mark_stretched_charts,
)
from gim_core.encoding.charts.uv_islands import Charts, find_islands
from gim_core.geometry.topology import Topology, compute_signed_areas, get_next_half_edge

MAX_ROUNDS = 100
# For each run: the attempts with several edges, and those with one.
MAX_FLATTENINGS, MAX_UNFOLDINGS = 3, 4
MAX_OVERLAP = 1e-4
# The spread of a merged chart's texel density, as the standard deviation of its logarithm. A
# chart that has more already may keep it.
MAX_DENSITY_DEVIATION = 0.5
# Relative to a face's longest edge. It keeps the linear system well conditioned.
MIN_HEIGHT_RATIO = 1e-3


class _Merge(NamedTuple):
    """The (N,) half-edges to join. `run` identifies their seam among the failed attempts."""

    half_edges: np.ndarray
    run: tuple[int, int]


def merge_charts(topology: Topology, charts: Charts, max_count: int, is_cut: np.ndarray) -> Charts:
    """Merge until `max_count` charts remain, or no merge is possible.

    The (3F,) half-edges `is_cut` stay seams.
    """
    failure_counts: Counter[tuple[int, int]] = Counter()
    for _ in range(MAX_ROUNDS):
        if charts.count <= max_count:
            break
        merges = _choose_merges(topology, charts, is_cut, failure_counts, charts.count - max_count)
        if not merges:
            break
        charts, is_valid = _apply_merges(topology, charts, [merge.half_edges for merge in merges])
        failure_counts.update(x.run for x, valid in zip(merges, is_valid, strict=True) if not valid)
    return charts


def _choose_merges(
    topology: Topology,
    charts: Charts,
    is_cut: np.ndarray,
    failure_counts: Counter[tuple[int, int]],
    max_merge_count: int,
) -> list[_Merge]:
    """Disjoint pairs of charts, first those whose seam is long for the smaller one's size."""
    half_edges, twin = charts.boundary, topology.twin[charts.boundary]
    one, other = charts.boundary_chart, np.where(twin < 0, -1, charts.chart[twin // 3])
    other[is_cut[half_edges]] = -1
    boundary_index = np.zeros(len(topology.twin), np.int64)
    boundary_index[half_edges] = np.arange(len(half_edges))
    following = charts.boundary_next
    is_continued = (other == other[following]) & (
        half_edges[following[boundary_index[twin[following]]]] == twin
    )
    run = label_components(len(one), np.flatnonzero(is_continued), following[is_continued])
    candidates = np.flatnonzero(one < other)
    candidates = candidates[np.argsort(run[candidates], kind="stable")]
    if not len(candidates):
        return []
    first = label_rows(run[candidates, None])[1]
    lengths = np.linalg.norm(charts.outline[:, :2] - charts.outline[:, 2:], axis=1)
    areas, face_counts = np.bincount(charts.chart, topology.areas), np.bincount(charts.chart)
    one, other = one[candidates[first]], other[candidates[first]]
    scores = np.add.reduceat(lengths[candidates], first) / np.sqrt(
        np.minimum(areas[one], areas[other])
    )
    # A run may be tried again once either chart has grown.
    keys = list(
        zip(
            np.minimum.reduceat(half_edges[candidates], first).tolist(),
            (face_counts[one] + face_counts[other]).tolist(),
            strict=True,
        )
    )
    attempts = np.array([failure_counts[key] for key in keys])

    merges, is_used = [], np.zeros(charts.count, bool)
    bounds = np.append(first, len(candidates))
    for index in np.lexsort((-scores, attempts)):
        edges, attempt = candidates[bounds[index] : bounds[index + 1]], attempts[index]
        flattening_count = min(len(edges).bit_length() - 1, MAX_FLATTENINGS)
        is_exhausted = attempt >= flattening_count + min(len(edges), MAX_UNFOLDINGS)
        if is_exhausted or is_used[one[index]] or is_used[other[index]]:
            continue
        is_used[one[index]] = is_used[other[index]] = True
        if attempt < flattening_count:
            # A run that wraps round the end of its loop is stored in two pieces.
            edges = np.roll(edges, -1 - np.argmax(~is_continued[edges]))
            count = len(edges) >> attempt
            start = int(np.convolve(lengths[edges], np.ones(count), "valid").argmax())
        else:
            edges = edges[np.argsort(-lengths[edges], kind="stable")]
            start, count = attempt - flattening_count, 1
        merges.append(_Merge(half_edges[edges[start : start + count]], keys[index]))
        if len(merges) == max_merge_count:
            break
    return merges


def _apply_merges(
    topology: Topology, charts: Charts, seams: list[np.ndarray]
) -> tuple[Charts, np.ndarray]:
    """The charts after the merges that are valid, and whether each of them is."""
    first_edges = np.array([seam[0] for seam in seams])
    kept, absorbed = charts.chart[first_edges // 3], charts.chart[topology.twin[first_edges] // 3]
    region, merge_index = np.arange(charts.count), np.full(charts.count, -1)
    region[absorbed] = kept
    merge_index[kept] = merge_index[absorbed] = np.arange(len(seams))
    region, merge_index = region[charts.chart], merge_index[charts.chart]

    is_joined = np.repeat(merge_index >= 0, 3)
    is_joined[charts.boundary] = False
    joined = np.concatenate([np.flatnonzero(is_joined), *seams])
    twin = topology.twin[joined]
    vertex = label_components(
        len(is_joined),
        np.r_[joined, get_next_half_edge(joined)],
        np.r_[get_next_half_edge(twin), twin],
    ).reshape(-1, 3)
    uv = _unfold_charts(topology, charts, first_edges)
    is_flattened = np.array([len(seam) > 1 for seam in seams] + [False])[merge_index]
    if len(faces := np.flatnonzero(is_flattened)):
        group = label_rows(merge_index[faces, None])[0]
        uv[faces] = _flatten_conformally(topology, faces, vertex[faces], group)

    merged = equalise_charts(topology, find_islands(topology, uv, region))
    is_invalid = mark_stretched_charts(topology, merged) | (find_overlaps(merged)[0] > MAX_OVERLAP)
    limits = np.full(merged.count, MAX_DENSITY_DEVIATION)
    np.maximum.at(limits, merged.chart, _measure_density_deviation(topology, charts)[charts.chart])
    is_invalid |= _measure_density_deviation(topology, merged) > limits
    chart_merge = merge_index[label_rows(merged.chart[:, None])[1]]
    # A face that flipped has become a chart of its own, so each piece counts as a fault.
    faults = np.bincount(chart_merge + 1, 1 + is_invalid, len(seams) + 1)[1:]
    is_accepted = np.append(faults == 1, False)[merge_index]
    uv = np.where(is_accepted[:, None, None], merged.uv, charts.uv)
    return find_islands(topology, uv, np.where(is_accepted, region, charts.chart)), faults == 1


def _unfold_charts(topology: Topology, charts: Charts, half_edges: np.ndarray) -> np.ndarray:
    """(F, 3, 2) coordinates, with the chart across each of `half_edges` moved onto that edge."""
    corners, twin = charts.uv.reshape(-1, 2) @ (1, 1j), topology.twin[half_edges]
    start, end = corners[half_edges], corners[get_next_half_edge(half_edges)]
    twin_start, twin_end = corners[twin], corners[get_next_half_edge(twin)]
    factors, offsets = np.ones(charts.count, complex), np.zeros(charts.count, complex)
    moved = charts.chart[twin // 3]
    factors[moved] = (end - start) / np.where(twin_start == twin_end, 1, twin_start - twin_end)
    offsets[moved] = start - factors[moved] * twin_end
    corners = corners.reshape(-1, 3) * factors[charts.chart, None] + offsets[charts.chart, None]
    return np.stack([corners.real, corners.imag], axis=2)


def _flatten_conformally(
    topology: Topology, faces: np.ndarray, vertex: np.ndarray, group: np.ndarray
) -> np.ndarray:
    """(N, 3, 2) coordinates for N `faces`, whose corners have the (N, 3) labels `vertex`.

    In each of the (N,) groups, two distant vertices are pinned.
    """
    from scipy import sparse  # Slow to import, and only `max_charts` needs it.
    from scipy.sparse.linalg import spsolve

    vertex, first = label_rows(vertex.reshape(-1, 1))
    points, group = topology.points[topology.faces[faces].ravel()[first]], group[first // 3]
    pins = [find_best_in_groups(group, np.zeros(len(group)))]
    for _ in range(2):
        distances = np.linalg.norm(points - points[pins[-1]][group], axis=1)
        pins.append(find_best_in_groups(group, -distances))
    solution, is_free = np.zeros(len(points), complex), np.ones(len(points), bool)
    solution[pins[2]], is_free[pins[1]], is_free[pins[2]] = distances[pins[2]], False, False

    a, b, c = topology.shapes[faces].T
    c = np.maximum(c, MIN_HEIGHT_RATIO * np.maximum(a, np.abs(b)))
    opposite_edges = np.c_[b + 1j * c - a, -b - 1j * c, a] / np.sqrt(a * c)[:, None]
    equations = sparse.csc_array((opposite_edges.ravel(), (np.arange(len(vertex)) // 3, vertex)))
    free = equations[:, is_free]
    solution[is_free] = spsolve(
        (free.conj().T @ free).tocsc(), -free.conj().T @ (equations @ solution)
    )
    return np.nan_to_num(np.c_[solution.real, solution.imag])[vertex].reshape(-1, 3, 2)


def _measure_density_deviation(topology: Topology, charts: Charts) -> np.ndarray:
    """(C,) the root mean square, by area, of the logarithm of each face's area scale."""
    scales = np.log((np.abs(compute_signed_areas(charts.uv)) + 1e-20) / (topology.areas + 1e-20))
    totals = np.bincount(charts.chart, topology.areas * scales**2)
    return np.sqrt(totals / (np.bincount(charts.chart, topology.areas) + 1e-20))
