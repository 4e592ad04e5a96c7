"""The encoding stages that depend on the coordinate system."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gim_core.encoding.charts import axis_cuts
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.geometry.surface import Surface
from gim_core.geometry.topology import Topology
from gim_core.image.coordinates import Coordinates


@dataclass(frozen=True, kw_only=True)
class CoordinateSystem:
    """Stages, in the order in which they run.

    Attributes:
        slice_surface: Adds the edges along which `cut_charts` may cut.
        cut_charts: Splits the charts in which a coordinate would be discontinuous.
        mark_cut_edges: The (3F,) half-edges across which charts must not be merged.
        convert_positions: Converts (R, R, 3) Cartesian positions, given each texel's face.
        bytes_per_texel: The measured peak memory of `encode`.
    """

    slice_surface: Callable[[Surface], Surface]
    cut_charts: Callable[[Topology, Charts], Charts]
    mark_cut_edges: Callable[[Topology], np.ndarray]
    convert_positions: Callable[[np.ndarray, Topology, np.ndarray], np.ndarray]
    bytes_per_texel: int


COORDINATE_SYSTEMS: dict[Coordinates, CoordinateSystem] = {
    "cartesian": CoordinateSystem(
        slice_surface=lambda surface: surface,
        cut_charts=lambda _topology, charts: charts,
        mark_cut_edges=lambda topology: np.zeros(len(topology.twin), bool),
        convert_positions=lambda positions, _topology, _face: positions,
        bytes_per_texel=55,
    ),
    "cylindrical": CoordinateSystem(
        slice_surface=axis_cuts.slice_surface,
        cut_charts=axis_cuts.cut_charts,
        mark_cut_edges=axis_cuts.mark_cut_edges,
        convert_positions=axis_cuts.convert_to_cylindrical,
        bytes_per_texel=66,
    ),
}
