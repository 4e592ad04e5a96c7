"""Cut a mesh into charts that can each be inverted (paper 3.3.2)."""

from itertools import count

import numpy as np

from gim_core.encoding.charts import unwrapping
from gim_core.encoding.charts.distortion import (
    equalise_charts,
    find_overlaps,
    mark_stretched_charts,
)
from gim_core.encoding.charts.uv_islands import Charts, find_islands
from gim_core.geometry.surface import Surface
from gim_core.geometry.topology import Topology

# An island that overlaps itself by less than this only has the overlapping faces cut from it.
MAX_TRIMMED_OVERLAP = 0.02
MAX_TRIMS = 2
# Starting xatlas takes longer than all the rest, and is not worth it for less of the area.
MIN_XATLAS_FRACTION = 0.05


def build_charts(surface: Surface, topology: Topology, keep_uvs: bool) -> tuple[Charts, float]:
    """Keep the artist's islands where they are usable, and unwrap the rest.

    Returns equal-area charts, and the fraction of the area that kept the artist's UVs.
    """
    corners = surface.faces.take(topology.source_face, axis=0)
    uv = np.nan_to_num(surface.uv[:, ::-1] * keep_uvs).take(corners, axis=0)
    region, original = np.zeros(len(uv), np.int64), np.ones(len(uv), bool)
    unwrappers = [
        unwrapping.unwrap_with_xatlas,
        unwrapping.unwrap_by_projection,
        unwrapping.unwrap_each_face,
    ]
    total, trims = topology.areas.sum(), 0
    for attempt in count(1):
        charts = equalise_charts(topology, find_islands(topology, uv, region))
        overlap, overlapping_faces = find_overlaps(charts)
        tolerated = MAX_TRIMMED_OVERLAP if trims < MAX_TRIMS else 1e-4
        is_unusable = (mark_stretched_charts(topology, charts) | (overlap > tolerated))[
            charts.chart
        ]
        overlapping_faces = overlapping_faces[~is_unusable[overlapping_faces] & (trims < MAX_TRIMS)]
        if not unwrappers or not (is_unusable.any() or len(overlapping_faces)):
            break
        if len(overlapping_faces):
            region[overlapping_faces], trims = -attempt, trims + 1
        if is_unusable.any():
            if (
                unwrappers[0] is unwrapping.unwrap_with_xatlas
                and topology.areas @ is_unusable < MIN_XATLAS_FRACTION * total
            ):
                unwrappers.pop(0)
            uv[is_unusable] = unwrappers.pop(0)(topology, np.flatnonzero(is_unusable))
            region[is_unusable], original[is_unusable] = attempt, False
    return charts, float(topology.areas[original].sum() / total)


def split_charts(topology: Topology, charts: Charts, face_label: np.ndarray) -> Charts:
    """Cut charts wherever the (F,) `face_label` label changes between faces."""
    return find_islands(
        topology, charts.uv, charts.chart * (int(face_label.max()) + 1) + face_label
    )
