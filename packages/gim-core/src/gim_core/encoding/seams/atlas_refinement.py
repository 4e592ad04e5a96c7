"""Find an atlas whose texel contours match its charts' boundaries, so that seams can be zipped."""

from dataclasses import dataclass, replace

import numpy as np

from gim_core.arrays.grouping import label_rows, sum_groups
from gim_core.encoding.atlas.packing import Atlas, pack_charts_tightly
from gim_core.encoding.atlas.sampling import BoundaryProjections, project_boundary_texels
from gim_core.encoding.charts.orientation import orient_charts
from gim_core.encoding.charts.segmentation import split_charts
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.encoding.seams.boundaries import Contours, match_contours
from gim_core.encoding.seams.graph import Seams, find_seams
from gim_core.encoding.seams.narrow_gaps import label_bridged_faces
from gim_core.geometry.topology import Topology, compute_area_vectors

# A closed mesh must decode closed. For others, the last few cracks do not justify more rounds.
MAX_ROUNDS_IF_CLOSED, MAX_ROUNDS = 8, 3
CONTOUR_TEXELS_PER_NODE = 1.4
# Nine texels round a tube keep 98% of its area.
TEXELS_PER_RADIAN = 2.0
# A bridged hole no wider than this is shrunk to a point. For a wider one, its chart is cut.
TINY_HOLE_TEXELS = 2.0


@dataclass(frozen=True, kw_only=True)
class Layout:
    """An atlas with its seams and contours. `tiny_holes` (L,) marks loops that are to be shrunk."""

    atlas: Atlas
    projections: BoundaryProjections
    seams: Seams
    contours: Contours
    tiny_holes: np.ndarray


def build_layout(
    topology: Topology, charts: Charts, resolution: int, max_charts: int | None = None
) -> Layout:
    """Pack; widen the gaps that the texels bridge; enlarge crowded charts; pack again."""
    area_vectors = compute_area_vectors(topology.points, topology.faces)
    perimeter_scale, atlas = np.ones(len(topology.faces)), None
    for remaining_rounds in reversed(
        range(MAX_ROUNDS_IF_CLOSED if topology.twin.min() >= 0 else MAX_ROUNDS)
    ):
        seams = find_seams(topology, charts)
        loop_chart = charts.boundary_chart[charts.loop_start[:-1]]
        chart_perimeter_scale = np.empty(charts.count)
        chart_perimeter_scale[charts.chart] = perimeter_scale
        nodes = np.bincount(loop_chart[seams.side_loop], seams.side_min_steps)
        atlas = pack_charts_tightly(
            *orient_charts(topology, charts),
            resolution,
            min_span=np.maximum(
                TEXELS_PER_RADIAN * _estimate_bend_angles(topology, charts, area_vectors), 1
            ),
            min_perimeter=CONTOUR_TEXELS_PER_NODE * nodes * chart_perimeter_scale,
            previous=atlas,
        )
        projections = project_boundary_texels(atlas)
        contours, filled = match_contours(atlas, projections, seams)
        atlas = replace(atlas, chart_index=filled)

        outline, firsts = atlas.charts.outline[:, :2], charts.loop_start[:-1]
        low, high = np.minimum.reduceat(outline, firsts), np.maximum.reduceat(outline, firsts)
        bridged = contours.bridged & ~_is_slit(seams)
        tiny = bridged & ((high - low).max(axis=1) < TINY_HOLE_TEXELS)
        if not remaining_rounds or not atlas.placed.all():
            break
        face_label = label_bridged_faces(
            topology, atlas, projections, seams, (bridged & ~tiny) | contours.enclosing
        )
        if not (face_label.any() or contours.crowded.any()):
            break
        perimeter_scale[np.isin(charts.chart, loop_chart[contours.crowded])] *= 1.6
        if face_label.any():
            split = split_charts(topology, charts, face_label)
            charts = split if split.count <= (max_charts or split.count) else charts
    assert atlas is not None
    return Layout(
        atlas=atlas, projections=projections, seams=seams, contours=contours, tiny_holes=tiny
    )


def _estimate_bend_angles(
    topology: Topology, charts: Charts, area_vectors: np.ndarray
) -> np.ndarray:
    """(C,) roughly the angle through which each chart curves.

    An arc of angle θ is sinc(θ/2) ≈ 1 - θ²/24 times as wide as it is long.
    """
    projected = np.linalg.norm(sum_groups(charts.chart, area_vectors, charts.count), axis=1)
    flatness = (projected + 1e-12) / (np.bincount(charts.chart, topology.areas) + 1e-12)
    return np.sqrt(24 * np.maximum(1 - flatness, 0))


def _is_slit(seams: Seams) -> np.ndarray:
    """(L,) whether the loop meets only itself. Texels that bridge it then do no harm."""
    pair = label_rows(np.stack([seams.side_loop, seams.side_path], axis=1))[0]
    return np.bincount(seams.side_loop, np.bincount(pair)[pair] % 2) == 0
