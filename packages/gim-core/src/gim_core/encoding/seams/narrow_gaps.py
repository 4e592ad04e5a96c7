"""Find where texels bridge a narrow gap in a chart, and choose faces to cut out to widen it."""

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel
from gim_core.encoding.atlas.packing import Atlas
from gim_core.encoding.atlas.sampling import BoundaryProjections
from gim_core.encoding.seams.graph import Seams
from gim_core.geometry.topology import Topology

# Edges that are nearer than this along the boundary form a corner, not a gap.
MIN_DETOUR_TEXELS = 8.0
# A bridge between edges that are further apart on the mesh than this adds surface.
MAX_SPAN_TEXELS = 4.0


def label_bridged_faces(
    topology: Topology,
    atlas: Atlas,
    projections: BoundaryProjections,
    seams: Seams,
    must_open: np.ndarray,
) -> np.ndarray:
    """(F,) labels: 1 or 2 for faces on the two sides of a harmful bridge, and 0 for all others.

    A bridge over a slit, whose sides are one seam, is harmless unless its loop is marked in
    (L,) `must_open`.
    """
    charts, resolution, scale = atlas.charts, len(atlas.chart_index), atlas.texels_per_unit
    edge, chart_index = projections.edge.ravel(), atlas.chart_index.ravel()
    texels = np.flatnonzero((edge >= 0) & (chart_index >= 0))
    pairs = np.empty((2 * len(texels), 2), np.int32)
    count = _find_facing_pairs(
        texels, chart_index, edge, projections.along.ravel(), resolution, charts.outline, pairs
    )
    pairs = pairs[:count].T
    edges, along = edge[pairs], projections.along.ravel()[pairs]

    loop, distance = seams.locate_points(edges, along)
    length = (seams.loop_high - seams.loop_low)[loop[0]]
    detour = np.abs(distance[1] - distance[0])
    detour = np.minimum(detour, length - detour)
    far = (loop[0] == loop[1]) & (detour >= np.minimum(MIN_DETOUR_TEXELS / scale, length / 4))
    edges, along, loop = edges[:, far], along[:, far, None], loop[0, far]

    corners = topology.faces.ravel()[charts.boundary]
    start, end = (topology.points[corners[at]] for at in (edges, charts.boundary_next[edges]))
    span = np.linalg.norm(np.diff(start + along * (end - start), axis=0)[0], axis=1)
    gap_edges = np.sort(edges[:, must_open[loop] | (span * scale > MAX_SPAN_TEXELS)], axis=0)

    face_label = np.zeros(len(charts.chart), np.int64)
    if gap_edges.size:
        label = np.zeros(len(charts.boundary) + 1, np.int64)
        label[gap_edges[0]], label[gap_edges[1]] = 1, 2
        # Faces smaller than a texel would widen the gap too little, so cut their neighbours too.
        middles = np.rint((charts.uv[:, 0] + charts.uv[:, 1] + charts.uv[:, 2]) / 3).astype(
            np.int64
        )
        middle_texel = middles.clip(0, resolution - 1) @ (resolution, 1)
        face_label = label[edge[middle_texel]] * (chart_index[middle_texel] >= 0)
        face_label[charts.boundary[gap_edges] // 3] = label[gap_edges]
    return face_label


@compile_lean_kernel
def _find_facing_pairs(
    texels: np.ndarray,
    chart_index: np.ndarray,
    edge: np.ndarray,
    along: np.ndarray,
    resolution: int,
    outline: np.ndarray,
    pairs: np.ndarray,
) -> int:
    """List the neighbouring texels whose boundary points each lie on the other's outer side.

    That holds across a gap, and not across a thin strip.
    """
    count = 0
    for texel in texels:
        if texel >= len(edge) - resolution:
            break
        for other in (texel + 1, texel + resolution):
            a, b = edge[texel], edge[other]
            if b < 0 or a == b or chart_index[other] < 0:
                continue
            if other == texel + 1 and other % resolution == 0:
                continue
            a_rows, a_columns = outline[a, 2] - outline[a, 0], outline[a, 3] - outline[a, 1]
            b_rows, b_columns = outline[b, 2] - outline[b, 0], outline[b, 3] - outline[b, 1]
            rows = outline[b, 0] + along[other] * b_rows - outline[a, 0] - along[texel] * a_rows
            columns = (
                outline[b, 1] + along[other] * b_columns - outline[a, 1] - along[texel] * a_columns
            )
            if (
                min(rows * a_columns - columns * a_rows, columns * b_rows - rows * b_columns)
                > -1e-3
            ):
                pairs[count, 0], pairs[count, 1] = texel, other
                count += 1
    return count
