"""Close the cracks between charts when nothing says where the seams are (paper 4.5).

Two boundaries belong together if they are near each other and run in opposite directions, as the
two sides of a seam do on a consistently wound surface. They are moved together, and then each is
given the other's vertices, so that both are the same polyline.
"""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.grouping import expand_ranges, label_components, sum_groups
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.decoding.seam_candidates import TexelGrid, find_seam_candidates, project_on_edge
from gim_core.geometry.chart_adjacency import find_chart_adjacency, label_charts

# The widest crack that is closed, in units of the distance between neighbouring texels.
MAX_CRACK_TEXELS, MIN_CRACK_TEXELS = 2.0, 0.3
# Cleaning trades some faithfulness to the image for fewer holes and loose flaps.
CLEAN_CRACK_TEXELS = 5.0
# Within those bounds, a crack may be this many times as wide as the typical one. So in a precise
# image, parts that merely lie close together stay apart.
MAX_CRACK_MEDIANS = 8.0
ROUNDS = 4
# A candidate is searched again if it is within this many times the nearest one's distance, or so.
CANDIDATE_MARGIN = 1.5
# A vertex this near an edge's end, as a fraction of it, joins the end and does not split it.
MERGE_FRACTION = 0.3
# An edge this many times longer than nine tenths of all others joins two charts by mistake.
MAX_EDGE_RATIO = 4.0


@dataclass(frozen=True)
class VertexEdgePairs:
    """`vertex`, an end of `source_edge`, is `distance` from the fraction `along` of `edge`."""

    vertex: np.ndarray
    source_edge: np.ndarray
    edge: np.ndarray
    along: np.ndarray
    distance: np.ndarray


def remove_long_triangles(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Drop the faces that a mask which spills across a gutter stretches between two charts."""
    corners = points.take(faces.T, axis=0)
    longest = np.linalg.norm(corners - corners[[1, 2, 0]], axis=2).max(axis=0)
    return faces[longest <= MAX_EDGE_RATIO * np.quantile(longest, 0.9)]


def stitch_charts(
    points: np.ndarray,
    faces: np.ndarray,
    texels: np.ndarray,
    grid: TexelGrid,
    max_crack_texels: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return new (V, 3) points, (F, 3) faces and (V, 2) texel coordinates of the vertices."""
    joins = find_chart_adjacency(points, faces)
    ends, search_radius = (
        np.ascontiguousarray(joins.ends, np.int32),
        max_crack_texels * grid.spacing,
    )
    chart = label_charts(len(points), faces)
    candidates = find_seam_candidates(points, texels, chart, ends, grid, search_radius)
    pairs, candidates = _find_nearest_edges(points, ends, candidates, search_radius)
    if not len(pairs.distance):
        return points, faces, texels

    search_radius = np.clip(
        MAX_CRACK_MEDIANS * np.median(pairs.distance),
        MIN_CRACK_TEXELS * grid.spacing,
        search_radius,
    )
    pairs, candidates = _find_nearest_edges(points, ends, candidates, search_radius)
    for _ in range(ROUNDS):
        offsets = _interpolate_on_edges(points, ends, pairs) - points.take(pairs.vertex, axis=0)
        counts = np.maximum(np.bincount(pairs.vertex, minlength=len(points)), 1)
        points = points + sum_groups(pairs.vertex, offsets, len(points)) / (2 * counts)[:, None]
        pairs, candidates = _find_nearest_edges(points, ends, candidates, search_radius)
    return _merge_boundary_vertices(points, faces, texels, joins.boundary, ends, pairs)


def _find_nearest_edges(
    points: np.ndarray, ends: np.ndarray, candidates: np.ndarray, search_radius: float
) -> tuple[VertexEdgePairs, np.ndarray]:
    """For both ends of every edge, the nearest of its (N, 2) `candidates` within `search_radius`.

    Also returns the candidates that are near enough to search again, and overwrites the others.
    """
    edge, along = np.full(ends.shape, -1), np.zeros(ends.shape)
    squared = np.full(ends.shape, search_radius**2)
    slack = (search_radius / ROUNDS) ** 2
    count = _fill_nearest_edges(points, ends, candidates, slack, edge, along, squared)
    found = np.flatnonzero(edge >= 0)
    pairs = VertexEdgePairs(
        vertex=ends.take(found),
        source_edge=found % ends.shape[1],
        edge=edge.take(found),
        along=along.take(found),
        distance=np.sqrt(squared.take(found)),
    )
    return pairs, candidates[:count]


@compile_lean_kernel
def _fill_nearest_edges(
    points: np.ndarray,
    ends: np.ndarray,
    candidates: np.ndarray,
    slack: float,
    edge: np.ndarray,
    along: np.ndarray,
    squared: np.ndarray,
) -> int:
    count = 0
    for pair in range(len(candidates)):
        one, other, is_near = candidates[pair, 0], candidates[pair, 1], False
        for source, target in ((one, other), (other, one)):
            for end in range(2):
                fraction, distance = project_on_edge(
                    points, ends[end, source], ends[0, target], ends[1, target]
                )
                is_near |= distance < CANDIDATE_MARGIN**2 * squared[end, source] + slack
                if distance < squared[end, source]:
                    edge[end, source], along[end, source] = target, fraction
                    squared[end, source] = distance
        candidates[count, 0], candidates[count, 1] = one, other
        count += is_near
    return count


def _interpolate_on_edges(
    values: np.ndarray, ends: np.ndarray, pairs: VertexEdgePairs
) -> np.ndarray:
    start, end = values.take(ends.take(pairs.edge, axis=1), axis=0)
    return start + pairs.along[:, None] * (end - start)


def _merge_boundary_vertices(
    points: np.ndarray,
    faces: np.ndarray,
    texels: np.ndarray,
    boundary: np.ndarray,
    ends: np.ndarray,
    pairs: VertexEdgePairs,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merge each paired vertex with an end of its edge, or else split the edge at it."""
    lengths = np.linalg.norm(points[ends[1]] - points[ends[0]], axis=1)
    from_end = np.minimum(pairs.along, 1 - pairs.along) * lengths[pairs.edge]
    merges = from_end <= MERGE_FRACTION * np.minimum(
        lengths[pairs.edge], lengths[pairs.source_edge]
    )
    nearer_end = ends[(pairs.along > 0.5).astype(int), pairs.edge]
    group = label_components(len(points), pairs.vertex[merges], nearer_end[merges])
    points = (sum_groups(group, points, group.max() + 1) / np.bincount(group)[:, None])[group]

    splits = np.flatnonzero(
        ~merges & (group[ends[:, pairs.edge]] != group[pairs.vertex]).all(axis=0)
    )
    once = np.unique(
        pairs.edge[splits] * len(points) + group[pairs.vertex[splits]], return_index=True
    )
    splits = splits[once[1]]
    splits = splits[np.lexsort((pairs.along[splits], pairs.edge[splits]))]
    faces = _split_edges(faces, boundary[pairs.edge[splits]], len(points) + np.arange(len(splits)))
    group = np.concatenate([group, group[pairs.vertex[splits]]])[faces]
    return (
        np.concatenate([points, points[pairs.vertex[splits]]]),
        faces[(group != np.roll(group, 1, axis=1)).all(axis=1)],
        np.concatenate([texels, _interpolate_on_edges(texels, ends, pairs)[splits]]),
    )


def _split_edges(faces: np.ndarray, half_edges: np.ndarray, added: np.ndarray) -> np.ndarray:
    """Insert vertices, given in order along sorted half-edges, by fanning from the far corner."""
    face, corner = np.divmod(half_edges, 3)
    for k in range(3):
        inserts = np.bincount(face[corner == k], minlength=len(faces))
        parent, step = expand_ranges(inserts + 1)
        fans = faces[parent]
        fans[step > 0, k] = fans[step < inserts[parent], (k + 1) % 3] = added[corner == k]
        # A face's edge before this one goes to the fan's first triangle, the next to its last.
        face = np.flatnonzero(step == 0)[face] + inserts[face] * (corner == k + 1)
        faces = fans
    return faces
