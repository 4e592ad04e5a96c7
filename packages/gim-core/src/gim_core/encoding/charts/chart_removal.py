"""Meet a limit on the number of charts by removing the smallest."""

from dataclasses import replace

import numpy as np

from gim_core.arrays.grouping import label_components
from gim_core.encoding.charts.uv_islands import Charts, find_islands
from gim_core.geometry.topology import Topology, pair_half_edges

# Removing whole components keeps the others closed. That is worth this factor on the least
# possible loss, plus this fraction of the area.
MAX_LOSS_RATIO, TOLERATED_LOSS = 2.0, 0.01


def remove_excess_charts(
    topology: Topology, charts: Charts, max_charts: int
) -> tuple[Topology, Charts]:
    """Return the topology and the charts of the faces that remain."""
    kept = _select_charts(topology, charts, max_charts)[charts.chart]
    edge, twin = pair_half_edges(topology.faces[kept])
    topology = replace(
        topology,
        faces=topology.faces[kept],
        source_face=topology.source_face[kept],
        shapes=topology.shapes[kept],
        areas=topology.areas[kept],
        edge=edge,
        twin=np.where(topology.twin.reshape(-1, 3)[kept].ravel() < 0, -1, twin),
    )
    return topology, find_islands(topology, charts.uv[kept], charts.chart[kept])


def _select_charts(topology: Topology, charts: Charts, max_charts: int) -> np.ndarray:
    """(C,) whether each chart is kept."""
    areas = np.bincount(charts.chart, topology.areas) / topology.areas.sum()
    is_largest = np.argsort(np.argsort(-areas, kind="stable")) < max_charts

    seams = charts.boundary[topology.twin[charts.boundary] >= 0]
    component = label_components(
        charts.count, charts.chart[seams // 3], charts.chart[topology.twin[seams] // 3]
    )
    chart_counts = np.bincount(component)
    is_kept, remaining_count = np.zeros(len(chart_counts), bool), max_charts
    for index in np.argsort(-np.bincount(component, areas) / chart_counts, kind="stable"):
        is_kept[index] = chart_counts[index] <= remaining_count
        remaining_count -= chart_counts[index] * is_kept[index]
    max_loss = MAX_LOSS_RATIO * areas[~is_largest].sum() + TOLERATED_LOSS
    is_acceptable = is_kept.any() and areas[~is_kept[component]].sum() <= max_loss
    return is_kept[component] if is_acceptable else is_largest
