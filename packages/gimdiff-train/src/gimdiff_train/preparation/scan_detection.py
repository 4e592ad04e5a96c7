"""Distinguish a 3D scan from a modelled mesh by its triangles (paper 3.3.1, which gives no method).

A scan is one dense, smooth surface of irregular triangles. A modeller works in separate parts, with
quads, flat faces, sharp edges and regular grids, and any one of those rules out a scan.
"""

import numpy as np

from gim_core.arrays import label_components
from gim_core.geometry import Topology

MIN_TRIANGLES = 5000
MIN_LARGEST_COMPONENT_FRACTION = 0.8
MAX_QUAD_FRACTION, MAX_REGULAR_FRACTION, MAX_FLAT_FRACTION, MAX_SHARP_FRACTION = 0.7, 0.7, 0.1, 0.05
FLAT_COSINE, SHARP_COSINE = np.cos(np.radians([0.1, 60]))


def is_scan(topology: Topology) -> bool:
    count, twin = len(topology.faces), topology.twin
    inner = np.flatnonzero(twin >= 0)
    if count < MIN_TRIANGLES or not len(inner):
        return False
    face, neighbour = inner // 3, twin[inner] // 3
    component_areas = np.bincount(label_components(count, face, neighbour), topology.areas)
    if component_areas.max() < MIN_LARGEST_COMPONENT_FRACTION * component_areas.sum():
        return False

    corners = topology.points[topology.faces]
    edges = np.roll(corners, -1, axis=1) - corners
    # The two halves of a quad share their longest edge.
    longest = 3 * np.arange(count) + (edges**2).sum(axis=2).argmax(axis=1)
    in_quad = twin[longest] == longest[twin[longest] // 3]
    valence = np.bincount(topology.faces.ravel())
    normals = np.cross(edges[:, 0], edges[:, 1]) / np.maximum(2 * topology.areas, 1e-30)[:, None]
    cosines = (normals[face] * normals[neighbour]).sum(axis=1)
    return bool(
        in_quad.mean() < MAX_QUAD_FRACTION
        and (valence[valence > 0] == 6).mean() < MAX_REGULAR_FRACTION
        and (cosines > FLAT_COSINE).mean() < MAX_FLAT_FRACTION
        and (cosines < SHARP_COSINE).mean() < MAX_SHARP_FRACTION
    )
