"""The graph of seams along which charts meet.

A node is a vertex where seams branch or end. A path runs from one node to the next, and each
adjacent chart has one side of it. Sides of one path have identical edges.
"""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.grouping import (
    compute_group_indices,
    expand_ranges,
    find_best_in_groups,
    label_rows,
)
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.geometry.topology import Topology, label_edges


@dataclass(frozen=True, kw_only=True)
class Seams:
    """Every boundary loop as a list of vertices that starts and ends at one node.

    Attributes:
        position: (N,) each vertex's index into `Charts.boundary`.
        point: (N,) each vertex's index into the topology's points.
        distance: (N,) increasing: by arc length along a loop, and by 1 between loops.
        loop: (N,) each vertex's loop.
        loop_low, loop_high: (L,) the distances at each loop's first and last vertex.
        vertex_of: (B,) the vertex at the start of each boundary half-edge.
        side_first, side_last: (S,) the vertices at the two ends of each side.
        side_loop, side_path: (S,).
        side_forward: (S,) whether the side runs in its path's own direction.
        side_min_steps: (S,) the fewest steps that keep its path distinct from every other.
    """

    position: np.ndarray
    point: np.ndarray
    distance: np.ndarray
    loop: np.ndarray
    loop_low: np.ndarray
    loop_high: np.ndarray
    vertex_of: np.ndarray
    side_first: np.ndarray
    side_last: np.ndarray
    side_loop: np.ndarray
    side_path: np.ndarray
    side_forward: np.ndarray
    side_min_steps: np.ndarray

    @property
    def loop_count(self) -> int:
        return len(self.loop_low)

    def locate_points(self, edge: np.ndarray, along: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The loop and the distance of points `along` boundary half-edges."""
        vertex = self.vertex_of[edge]
        start = self.distance[vertex]
        return self.loop[vertex], start + along * (self.distance[vertex + 1] - start)


def find_seams(topology: Topology, charts: Charts) -> Seams:
    start = topology.faces.ravel()[charts.boundary]
    end, edge = start[charts.boundary_next], topology.edge[charts.boundary]
    loop, firsts = compute_group_indices(charts.loop_start), charts.loop_start[:-1]

    distinct = label_rows(edge[:, None])[1]
    is_node = np.bincount(np.concatenate([start[distinct], end[distinct]])) != 2
    is_node[end[edge == edge[charts.boundary_next]]] = True
    has_no_node = np.bincount(loop, is_node[start]) == 0
    is_node[np.minimum.reduceat(start, firsts)[has_no_node]] = True

    sizes = np.diff(charts.loop_start)
    rotation = find_best_in_groups(loop, ~is_node[start]) - firsts
    vertex_loop, step = expand_ranges(sizes + 1)
    position = firsts[vertex_loop] + (rotation[vertex_loop] + step) % sizes[vertex_loop]
    point = start[position]
    lengths = np.linalg.norm(
        np.diff(topology.points.take(point, axis=0), axis=0, prepend=0), axis=1
    )
    distance = np.cumsum(np.where(step == 0, 1.0, lengths))

    closing = step == sizes[vertex_loop]
    ends = np.flatnonzero(is_node[point])
    first, last = ends[~closing[ends]], ends[step[ends] > 0]
    # A path is identified by its lowest edge, and runs from that edge's lower point.
    side = np.cumsum(is_node[point] & ~closing) - 1
    lowest = position[find_best_in_groups(side, np.where(closing, np.inf, edge[position]))]
    path, one_side = label_rows(edge[lowest, None])
    first_node, last_node = point[first[one_side]], point[last[one_side]]
    route = label_edges(first_node, last_node)[0]
    min_steps = np.where(first_node == last_node, 3, np.minimum(np.bincount(route)[route], 2))
    vertex_of = np.empty(len(start), np.int64)
    vertex_of[position[~closing]] = np.flatnonzero(~closing)
    return Seams(
        position=position,
        point=point,
        distance=distance,
        loop=vertex_loop,
        loop_low=distance[step == 0],
        loop_high=distance[closing],
        vertex_of=vertex_of,
        side_first=first,
        side_last=last,
        side_loop=vertex_loop[first],
        side_path=path,
        side_forward=start[lowest] < end[lowest],
        side_min_steps=min_steps[path],
    )
