"""Segment the source into connected regions of one colour."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gim_core.arrays import label_rows
from gim_core.geometry import Topology
from gimdiff_train.preparation.fitting.views import VisibleSamples

# Adjacent faces whose sRGB values are further apart are in different segments.
MAX_COLOUR_STEP = 36.0
MAX_TRIANGLE_COUNT = 12_000
# In clustering, this sRGB distance counts as much as half the source's size.
COLOUR_PER_UNIT = 60.0
# Distances to a cutting plane below this are rounding errors.
PLANE_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Segment:
    """A subset of the source.

    Attributes:
        triangles: (T, 3, 3) corners.
        samples: (N, 6) visible points and their sRGB. Each lies just behind its face, so that a
            plane through the face assigns both to the same side.
    """

    triangles: np.ndarray
    samples: np.ndarray


def find_segments(
    topology: Topology, face_colours: np.ndarray, samples: VisibleSamples, max_count: int
) -> list[Segment]:
    """Return at most `max_count` segments. Regions that no view shows are omitted."""
    a, b, c = topology.points[topology.faces[samples.faces]].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    rows = np.hstack([samples.points - 2 * PLANE_TOLERANCE * normals, samples.colours])

    regions = _label_regions(topology, face_colours)
    labels = _cluster_regions(regions[samples.faces], rows, regions.max() + 1, max_count)[regions]
    visible = labels >= 0
    triangles, triangle_labels = _decimate_faces(
        topology.points, topology.faces[visible], labels[visible]
    )
    return [
        Segment(triangles[triangle_labels == label], rows[labels[samples.faces] == label])
        for label in np.unique(triangle_labels)
    ]


def _label_regions(topology: Topology, face_colours: np.ndarray) -> np.ndarray:
    """(F,) labels. Regions do not cross non-manifold edges, which usually join separate parts."""
    manifold = np.flatnonzero(np.bincount(topology.edge)[topology.edge] == 2)
    pairs = manifold[np.argsort(topology.edge[manifold], kind="stable")].reshape(-1, 2) // 3
    steps = np.linalg.norm(face_colours[pairs[:, 0]] - face_colours[pairs[:, 1]], axis=1)
    first, second = pairs[steps < MAX_COLOUR_STEP].T
    graph = coo_array((np.ones(len(first), bool), (first, second)), (len(face_colours),) * 2)
    return connected_components(graph, directed=False)[1]


def _cluster_regions(
    sample_regions: np.ndarray, rows: np.ndarray, region_count: int, max_count: int
) -> np.ndarray:
    """Label each region, or -1 if hidden. The least visible share labels by position and colour."""
    counts = np.bincount(sample_regions, minlength=region_count)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    labels = np.full(region_count, -1)
    single_count = len(order) if len(order) <= max_count else max_count // 2
    labels[order[:single_count]] = np.arange(single_count)
    if single_count == len(order):
        return labels

    sums = np.stack([np.bincount(sample_regions, column, region_count) for column in rows.T], 1)
    features = sums / np.maximum(counts, 1)[:, None] / np.repeat([1, COLOUR_PER_UNIT], 3)

    def measure_scatter(cluster: np.ndarray) -> np.ndarray:
        offsets = features[cluster] - np.average(features[cluster], 0, counts[cluster])
        return counts[cluster] @ offsets**2

    clusters = [order[single_count:]]
    scatters = [measure_scatter(clusters[0])]
    while single_count + len(clusters) < max_count and np.max(scatters) > 1e-9:
        index, column = np.unravel_index(np.argmax(scatters), (len(scatters), 6))
        cluster, _ = clusters.pop(index), scatters.pop(index)
        values = features[cluster, column]
        upper = values > (values.min() + values.max()) / 2
        clusters += [cluster[upper], cluster[~upper]]
        scatters += map(measure_scatter, clusters[-2:])
    for label, cluster in enumerate(clusters, single_count):
        labels[cluster] = label
    return labels


def _decimate_faces(
    points: np.ndarray, faces: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Cluster vertices on coarser and coarser grids; return (T, 3, 3) triangles and their labels.

    Collapsed triangles stay, as they are all that remains of a wire.
    """
    cell_size = 0.01
    while len(faces) > MAX_TRIANGLE_COUNT and cell_size < 2:
        cells = label_rows(np.rint(points / cell_size).astype(np.int64))[0]
        points = (
            np.stack([np.bincount(cells, x) for x in points.T], 1) / np.bincount(cells)[:, None]
        )
        faces = cells[faces]
        ordered = np.sort(faces, axis=1)
        collapsed = ordered[:, 1] == ordered[:, 2]
        ordered[collapsed, 1] = ordered[collapsed, 0]
        kept = label_rows(np.column_stack([ordered, labels]))[1]
        faces, labels, cell_size = faces[kept], labels[kept], cell_size * 1.4
    return points[faces], labels
