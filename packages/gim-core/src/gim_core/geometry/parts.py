"""Named groups of faces (paper 4.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gim_core.arrays.grouping import find_best_in_groups, label_components
from gim_core.geometry.chart_adjacency import (
    find_chart_adjacency,
    label_charts,
    label_connected_components,
)
from gim_core.geometry.topology import compute_face_areas, label_edges

Grouping = Literal["stitched", "charts", "single"]
# A seam joins two charts if it covers this fraction of the shorter of their boundaries.
MIN_SEAM_FRACTION = 0.13
SMALL_COMPONENT_FRACTION = 0.005
MAX_NAMES_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Parts:
    """`of_face` is an (F,) index into `names`. Every part has a face, and no vertex has two."""

    names: tuple[str, ...]
    of_face: np.ndarray

    def take(self, faces: np.ndarray) -> Parts:
        """The parts of some of the faces, given by a mask or indices."""
        of_face = self.of_face[faces]
        present = np.bincount(of_face, minlength=len(self.names)) > 0
        names = tuple(name for name, kept in zip(self.names, present, strict=True) if kept)
        return Parts(names, (np.cumsum(present) - 1)[of_face])


def format_names(names: Sequence[str], limit: int = MAX_NAMES_SHOWN) -> str:
    """Join `names` with commas, eliding the middle if there are more than `limit`."""
    return ", ".join(names if len(names) <= limit else (*names[: limit // 2], "...", names[-1]))


def find_parts(vertices: np.ndarray, faces: np.ndarray, grouping: Grouping) -> Parts:
    """Group the faces, and number the groups from the largest down."""
    if grouping == "single":
        return Parts(("mesh",), np.zeros(len(faces), np.int64))
    label = label_charts(len(vertices), faces)
    if grouping == "stitched":
        label = label_connected_components(label, find_chart_adjacency(vertices, faces))
    return build_numbered_parts(
        vertices, faces, label, "part" if grouping == "stitched" else "chart"
    )


def find_seam_connected_parts(vertices: np.ndarray, faces: np.ndarray) -> Parts:
    """Stitched parts, where the seams were searched for.

    A leg that touches a seat gets a few accidental stitches, and those do not count.
    """
    joins, chart = find_chart_adjacency(vertices, faces), label_charts(len(vertices), faces)
    count, edge_chart = chart.max() + 1, chart[joins.ends[0]]
    lengths = np.linalg.norm(np.diff(vertices[joins.ends], axis=0)[0], axis=1)
    pair, first = label_edges(edge_chart, joins.unify_values(edge_chart))
    one, other = edge_chart[first], joins.unify_values(edge_chart)[first]
    shared, perimeters = (
        np.bincount(pair, lengths) * (one != other),
        np.bincount(edge_chart, lengths),
    )
    is_joined = shared >= MIN_SEAM_FRACTION * np.minimum(perimeters[one], perimeters[other])

    # A small component is merged into the neighbour with which it has the longest seam.
    component = label_components(count, one[is_joined], other[is_joined])
    areas = np.bincount(component[chart[faces[:, 0]]], compute_face_areas(vertices, faces), count)
    links = np.flatnonzero(component[one] != component[other])
    link_component, links = component[np.r_[one[links], other[links]]], np.tile(links, 2)
    best = find_best_in_groups(link_component, -shared[links])
    is_joined[links[best[areas[link_component[best]] < SMALL_COMPONENT_FRACTION * areas.sum()]]] = (
        True
    )
    return build_numbered_parts(
        vertices, faces, label_components(count, one[is_joined], other[is_joined])[chart], "part"
    )


def build_numbered_parts(
    vertices: np.ndarray, faces: np.ndarray, label: np.ndarray, prefix: str
) -> Parts:
    """A part for each of the (V,) labels."""
    label = label.take(faces[:, 0])
    areas = np.bincount(label, compute_face_areas(vertices, faces))
    present = np.flatnonzero(np.bincount(label))
    rank = np.empty(len(areas), np.int64)
    rank[present[np.argsort(-areas[present], kind="stable")]] = np.arange(len(present))
    return Parts(
        tuple(f"{prefix}-{number + 1}" for number in range(len(present))), rank.take(label)
    )
