"""Convert a mesh to a `CollapseState`, and back."""

from dataclasses import replace

import numpy as np

from gim_core.arrays.grouping import label_components, label_rows
from gim_core.geometry.chart_adjacency import (
    ChartAdjacency,
    as_int32,
    find_chart_adjacency,
    group_corners_by_point,
    label_charts,
    label_connected_components,
)
from gim_core.geometry.topology import label_edges, sort_corners
from gim_core.mesh import Mesh
from gim_core.simplification.component_budgets import (
    CLOSED_MIN_FACES,
    RESERVED_FRACTION,
    Components,
    allocate_min_faces,
    compute_pinch_costs,
    measure_components,
)
from gim_core.simplification.edge_collapse import REMOVED, CollapseState, sweep_collapses
from gim_core.simplification.quadrics import compute_line_quadrics, compute_plane_quadrics
from gim_core.texture.rasteriser import rasterise_faces

# A seam that shifts moves only the texture, so it counts for less than an open boundary.
SEAM_STRENGTH = 0.1
MAX_CHART_MAP_RESOLUTION = 1024
# With faces this large, a large chart map is as useful at half the resolution.
COARSE_TEXELS_PER_FACE = 16


def build_collapse_state(
    mesh: Mesh, length_weight: float, budget: int | None = None
) -> tuple[CollapseState, Components]:
    """Build the collapse state, without the components that `budget` faces cannot hold."""
    low, high = mesh.bounds
    points = np.ascontiguousarray((mesh.vertices - (low + high) / 2) / (high - low).max())
    chart = label_charts(len(points), mesh.faces)
    joins, component_index = _find_components(mesh, chart)

    representative = _merge_coincident_vertices(joins)
    faces = representative.take(mesh.faces)
    welded = joins.point.take(faces)
    first, second, third = welded.T
    origin = np.flatnonzero((first != second) & (second != third) & (third != first))
    if len(origin) < len(faces):
        faces, welded = faces.take(origin, axis=0), welded.take(origin, axis=0)

    components = measure_components(
        points, welded, component_index, component_index[joins.ends[0, joins.is_open]]
    )
    budget = budget or len(mesh.faces)
    min_faces = allocate_min_faces(components, budget)
    if len(kept := np.flatnonzero(min_faces.take(component_index.take(faces[:, 0])))) < len(faces):
        faces, welded, origin = (array.take(kept, axis=0) for array in (faces, welded, origin))

    face_part = mesh.grouping.of_face.take(origin) if mesh.grouping else np.zeros(len(faces), int)
    part = np.zeros(len(points), np.int64)
    part[faces] = face_part[:, None]
    part_faces = np.bincount(face_part)
    min_part_faces = min(int(RESERVED_FRACTION * budget / len(part_faces)), CLOSED_MIN_FACES)

    ends = representative[joins.ends]
    edge = label_edges(*ends)[0]
    is_chart_boundary = np.bincount(edge)[edge] == 1
    strength = np.where(joins.is_open, 1.0, SEAM_STRENGTH)
    state = CollapseState(
        points=points,
        planes=compute_plane_quadrics(points, welded),
        lines=compute_line_quadrics(
            points, joins.point[ends[:, is_chart_boundary]], strength[is_chart_boundary]
        ),
        welded=welded,
        faces=faces,
        origin=origin,
        uv=mesh.uv.astype(np.float64),
        chart=chart,
        component_index=component_index,
        part=part,
        texel_chart=_rasterise_chart_indices(mesh, chart),
        pinch_cost=compute_pinch_costs(components, budget),
        volume=components.volume,
        removable_faces=components.face_count - min_faces,
        part_removable_faces=part_faces - np.minimum(part_faces, min_part_faces),
        length_weight=length_weight,
    )
    return state, components


def extract_mesh(state: CollapseState, source: Mesh) -> Mesh:
    """Restore the position, scale and parts of `source`, from which `state` was built."""
    distinct = label_rows(sort_corners(state.welded))[1]
    welded, corners = state.welded[distinct].ravel(), state.faces[distinct].ravel()
    vertex, first = label_rows(corners[:, None])
    low, high = source.bounds
    return replace(
        source.take_vertices(corners[first], vertex.reshape(-1, 3)),
        vertices=state.points[welded[first]] * (high - low).max() + (low + high) / 2,
        grouping=source.parts.take(state.origin[distinct]),
    )


def collapse_edges(
    state: CollapseState, order: np.ndarray, limit: float, excess: int
) -> CollapseState:
    """Run one `sweep_collapses`. The arrays of `state` are changed, and must not be used again."""
    points = len(state.points)
    start, corners = np.zeros(points + 2, np.int32), np.empty(state.welded.size, np.int32)
    group_corners_by_point(state.welded, start, corners)
    valence = np.diff(start[:-1])
    marks, rings = np.zeros((2, points), np.int32), np.empty((2, valence.max()), np.int32)
    sweep_collapses(
        state, start, corners, order[valence.take(order) > 0], limit, excess, *marks, *rings
    )
    return _compact_state(state, valence > 0)


def _find_components(mesh: Mesh, chart: np.ndarray) -> tuple[ChartAdjacency, np.ndarray]:
    """The joins, and each vertex's (V,) connected component. No point is in two components.

    A chart that is closed on its own is a component, even where it shares an edge with another.
    """
    joins = find_chart_adjacency(mesh.vertices, mesh.faces)
    edge_chart = chart[joins.ends[0]]
    label = label_rows(np.c_[joins.edge, edge_chart])[0]
    is_open = np.bincount(edge_chart[np.bincount(label)[label] != 2], minlength=chart.max() + 1) > 0
    edge = label_rows(np.c_[joins.edge, np.where(is_open[edge_chart], -1, edge_chart)])[0]
    component_index = label_connected_components(chart, replace(joins, edge=edge))
    if (component_index[joins.point] != component_index).any():
        joins = find_chart_adjacency(mesh.vertices, mesh.faces, component_index)
    return joins, component_index


def _merge_coincident_vertices(joins: ChartAdjacency) -> np.ndarray:
    """(V,) the representative of each vertex.

    Zippering gives neighbouring texels one position, and the face between them is left out. The two
    edges that remain would be classified as a seam, unless those texels become one vertex.
    """
    label, first = label_rows(np.stack([np.tile(joins.edge, 2), joins.ends.ravel()], axis=1))
    far = joins.ends[::-1].ravel()
    group = label_components(len(joins.point), far, far[first[label]])
    return as_int32(label_rows(group[:, None])[1][group])


def _rasterise_chart_indices(mesh: Mesh, chart: np.ndarray) -> np.ndarray:
    resolution = min(len(mesh.albedo_srgb), MAX_CHART_MAP_RESOLUTION)
    if len(mesh.faces) * COARSE_TEXELS_PER_FACE < resolution**2 and resolution > 512:
        resolution //= 2
    texels = np.c_[mesh.uv[:, ::-1] * resolution - 0.5, np.zeros(len(mesh.uv))]
    face = rasterise_faces(texels, mesh.faces, resolution).face
    return np.append(chart.take(mesh.faces[:, 0]), -1).astype(np.int32).take(face)


def _compact_state(state: CollapseState, is_used: np.ndarray) -> CollapseState:
    """Remove the collapsed faces and, once at least 70% are unused, the unused points."""
    kept = np.flatnonzero(state.welded[:, 0] != REMOVED)
    welded, faces, origin = (
        a.take(kept, axis=0) for a in (state.welded, state.faces, state.origin)
    )
    state = state._replace(welded=welded, faces=faces, origin=origin)
    if is_used.mean() > 0.3:
        return state
    return state._replace(
        points=state.points[is_used],
        planes=state.planes[is_used],
        lines=state.lines[is_used],
        welded=(np.cumsum(is_used, dtype=np.int32) - 1).take(state.welded),
    )
