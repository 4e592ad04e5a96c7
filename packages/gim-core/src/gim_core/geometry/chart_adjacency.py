"""How the charts of a decoded mesh meet.

Only boundary vertices can share a position, so the cost depends mainly on the boundary's length.
"""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.grouping import label_components
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.topology import get_next_half_edge, label_edges, label_points


@dataclass(frozen=True)
class ChartAdjacency:
    """Attributes:
    boundary: (B,) the half-edges that have no neighbour in their own chart.
    ends: (2, B) their vertices.
    edge: (B,) equal for those that lie on one another.
    point: (V,) the first vertex at each vertex's position.
    """

    boundary: np.ndarray
    ends: np.ndarray
    edge: np.ndarray
    point: np.ndarray

    @property
    def is_open(self) -> np.ndarray:
        """(B,) whether no other chart continues the surface there."""
        return np.bincount(self.edge)[self.edge] == 1

    def unify_values(self, values: np.ndarray) -> np.ndarray:
        """Replace (B,) values by that of one chosen half-edge among those on the same edge."""
        chosen = np.empty_like(values)
        chosen[self.edge] = values
        return chosen[self.edge]


def find_chart_adjacency(
    vertices: np.ndarray, faces: np.ndarray, group: np.ndarray | None = None
) -> ChartAdjacency:
    """Weld boundary vertices by position. Those with different (V,) `group` labels stay apart."""
    parity = np.zeros(len(vertices), np.int64)
    candidates = np.empty(faces.size, np.int64)
    candidates = candidates[: _find_boundary_candidates(as_int32(faces), parity, candidates)]
    ends = faces.take([candidates, get_next_half_edge(candidates)])
    edge = label_edges(*ends)[0]
    alone = np.bincount(edge)[edge] == 1
    boundary, ends = candidates[alone], ends[:, alone]

    boundary_vertices = np.flatnonzero(parity)
    label, first = label_points(
        vertices[boundary_vertices], None if group is None else group[boundary_vertices]
    )
    point = np.arange(len(vertices), dtype=np.int32)
    point[boundary_vertices] = boundary_vertices[first[label]]
    return ChartAdjacency(
        boundary=boundary, ends=ends, edge=label_edges(*point[ends])[0], point=point
    )


def label_charts(count: int, faces: np.ndarray) -> np.ndarray:
    """(V,) equal for the vertices that faces connect."""
    first, second, third = faces.T
    return label_components(count, np.tile(first, 2), np.concatenate([second, third]))


def label_connected_components(chart: np.ndarray, joins: ChartAdjacency) -> np.ndarray:
    """(V,) equal for the vertices whose charts are joined along edges."""
    edge_chart = chart[joins.ends[0]]
    return label_components(chart.max() + 1, edge_chart, joins.unify_values(edge_chart))[chart]


def as_int32(indices: np.ndarray) -> np.ndarray:
    """The one layout that the kernels are compiled for."""
    return np.ascontiguousarray(indices, np.int32)


@compile_lean_kernel
def scramble_bits(index: int) -> int:
    """A hash. Those of a vertex's neighbours cancel under XOR unless it lies on a boundary."""
    mixed = (index + 1) * 0x2545F4914F6CDD1D
    return (mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D


@compile_lean_kernel
def group_corners_by_point(faces: np.ndarray, start: np.ndarray, corners: np.ndarray) -> None:
    """List point p's corners, as 4 × face + index, in `corners[start[p] : start[p + 1]]`.

    `start` comes as P + 2 zeros.
    """
    for face in range(len(faces)):
        for index in range(3):
            start[faces[face, index] + 2] += 1
    for point in range(2, len(start)):
        start[point] += start[point - 1]
    for face in range(len(faces)):
        for index in range(3):
            corners[start[faces[face, index] + 1]] = 4 * face + index
            start[faces[face, index] + 1] += 1


@compile_lean_kernel
def get_other_corners(faces: np.ndarray, corner: int) -> tuple[int, int]:
    """The two that follow a corner, numbered as in `group_corners_by_point`, round its face."""
    face, index = corner >> 2, corner & 3
    return faces[face, (1 << index) & 3], faces[face, (18 >> 2 * index) & 3]


@compile_lean_kernel
def _find_boundary_candidates(faces: np.ndarray, parity: np.ndarray, half_edges: np.ndarray) -> int:
    for face in range(len(faces)):
        for index in range(3):
            after, before = get_other_corners(faces, 4 * face + index)
            parity[faces[face, index]] ^= scramble_bits(after) ^ scramble_bits(before)
    count = 0
    for face in range(len(faces)):
        for index in range(3):
            if parity[faces[face, index]] and parity[get_other_corners(faces, 4 * face + index)[0]]:
                half_edges[count] = 3 * face + index
                count += 1
    return count
