"""Triangles from polygons, for the formats that have them."""

import mapbox_earcut
import numpy as np

from gim_core.read.limits import check_limit
from gim_core.read.submesh import check_indices


def triangulate_polygons(
    vertices: np.ndarray, corners: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Cut polygons, concave or not, into triangles that wind as they do.

    Args:
        vertices: (V, 3) positions.
        corners: (C,) the vertex at each corner, one polygon after another.
        sizes: (P,) corners in each polygon. One with fewer than three gives nothing.

    Returns:
        (F, 3) indices into `corners`, and (F,) the polygon that each triangle is from.
    """
    check_indices(corners, len(vertices), "vertices")
    counts = np.maximum(sizes - 2, 0)
    check_limit("triangles", int(counts.sum()))
    if (sizes == 3).all():
        return np.arange(len(corners)).reshape(-1, 3), np.arange(len(sizes))
    starts, firsts = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    polygon = np.repeat(np.arange(len(sizes)), counts)
    apex = starts[polygon]
    second = apex + np.arange(len(polygon)) - firsts[polygon] + 1
    fans = np.stack([apex, second, second + 1], axis=1)

    # A fan is right unless one of its triangles faces away from the polygon as a whole.
    a, b, c = (vertices.take(corners[column], axis=0) for column in fans.T)
    normals = np.cross(b - a, c - a)
    whole = np.stack([np.bincount(polygon, axis, len(sizes)) for axis in normals.T], axis=1)
    folded = np.unique(polygon[np.einsum("ij,ij->i", normals, whole[polygon]) < 0])

    quads = folded[sizes[folded] == 4]  # These need only their other diagonal.
    fans[firsts[quads]] = starts[quads, None] + (0, 1, 3)
    fans[firsts[quads] + 1] = starts[quads, None] + (1, 2, 3)
    kept = np.ones(len(fans), bool)
    for index in folded[sizes[folded] > 4]:
        start, first = starts[index], firsts[index]
        ears = _clip_ears(vertices[corners[start : start + sizes[index]]], whole[index])
        fans[first : first + len(ears)] = start + ears
        kept[first + len(ears) : first + counts[index]] = False  # Repeated corners give none.
    return fans[kept], polygon[kept]


def _clip_ears(outline: np.ndarray, normal: np.ndarray) -> np.ndarray:
    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray(outline[:, [(axis + 1) % 3, (axis + 2) % 3]], np.float64)
    ears = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    # Earcut winds counter-clockwise in the plane, whichever way the outline ran.
    return ears if normal[axis] > 0 else ears[:, ::-1]
