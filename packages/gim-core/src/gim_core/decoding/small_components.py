"""Remove small components around a generated object (paper 4.5), but not inside it (4.1)."""

import numpy as np

from gim_core.arrays.grouping import label_components, label_rows
from gim_core.geometry.chart_adjacency import (
    find_chart_adjacency,
    label_charts,
    label_connected_components,
)
from gim_core.geometry.topology import compute_face_areas

# Fractions of the mesh's area, and of its largest extent.
FRAGMENT_AREA, OUTLIER_AREA = 0.002, 0.01
FRAGMENT_LENGTH, OUTLIER_LENGTH, CONTACT_DISTANCE = 0.1, 0.2, 0.02
# An open component of about 4×4 texels is noise in the mask, and never a chart.
FRAGMENT_FACES = 20
# Something is enclosed if there is surface within 30° of each of these directions from it.
AXIS_DIRECTIONS = np.concatenate([np.eye(3), -np.eye(3)])
ENCLOSING_COSINE = np.cos(np.radians(30))


def remove_small_components(
    points: np.ndarray, faces: np.ndarray, spacing: float | None = None
) -> np.ndarray:
    """Remove open fragments of a few texels, and small outliers outside the object.

    Give the `spacing` of the texels if the faces span more than one cell.
    """
    joins = find_chart_adjacency(points, faces)
    component = label_connected_components(label_charts(len(points), faces), joins)
    areas, size = compute_face_areas(points, faces), np.ptp(points, axis=0).max()

    def find_small_groups(label: np.ndarray, area: float, length: float) -> np.ndarray:
        count = label.max() + 1
        low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
        for axis in range(3):
            np.minimum.at(low[:, axis], label, points[:, axis])
            np.maximum.at(high[:, axis], label, points[:, axis])
        totals = np.bincount(label[faces[:, 0]], areas, count)
        is_small = (totals < area * areas.sum()) & ((high - low).max(axis=1) < length * size)
        return is_small & (totals < totals.max())

    is_fragment = find_small_groups(component, FRAGMENT_AREA, FRAGMENT_LENGTH)
    cell_halves = None if spacing is None else 2 * areas / spacing**2
    is_fragment &= (
        np.bincount(component[faces[:, 0]], cell_halves, len(is_fragment)) < FRAGMENT_FACES
    )
    is_fragment &= (
        np.bincount(component[joins.ends[0, joins.is_open]], minlength=len(is_fragment)) > 0
    )

    cell = max(CONTACT_DISTANCE * size, np.sqrt(2 * areas.mean()))
    cluster, cell_points = _label_clusters(points, component, cell)
    is_outlier = find_small_groups(cluster, OUTLIER_AREA, OUTLIER_LENGTH)
    inlier_points = points[cell_points[~is_outlier[cluster[cell_points]]]]
    for candidate, cell_index in zip(
        *np.unique(cluster[cell_points], return_index=True), strict=True
    ):
        if is_outlier[candidate]:
            is_outlier[candidate] = not _is_enclosed(points[cell_points[cell_index]], inlier_points)

    dropped = (is_fragment[component] | is_outlier[cluster])[faces[:, 0]]
    # An object that consists largely of small components, such as a heap of coins, is kept.
    return faces[~dropped] if areas[dropped].sum() < areas.sum() / 4 else faces


def _label_clusters(
    points: np.ndarray, component: np.ndarray, cell: float
) -> tuple[np.ndarray, np.ndarray]:
    """(V,) one label for components in adjacent cells, and the index of one point per cell."""
    from scipy.spatial import cKDTree  # Slow to import, and plain decoding does not need it.

    cells = np.floor(points / cell)
    label, cell_points = label_rows(cells)
    one, other = cell_points[cKDTree(cells[cell_points]).query_pairs(1.8, output_type="ndarray").T]
    links = (
        np.concatenate([component[one], component]),
        np.concatenate([component[other], component[cell_points[label]]]),
    )
    return label_components(component.max() + 1, *links)[component], cell_points


def _is_enclosed(point: np.ndarray, surface: np.ndarray) -> bool:
    rays = surface - point
    within = rays @ AXIS_DIRECTIONS.T > ENCLOSING_COSINE * np.linalg.norm(
        rays, axis=1, keepdims=True
    )
    # One direction may be open, as in an aquarium.
    return within.any(axis=0).sum() >= len(AXIS_DIRECTIONS) - 1
