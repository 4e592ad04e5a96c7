"""Measures of one mesh: its triangles (paper 4.3) and its cracks."""

import numpy as np

import gim_core
from gim_core import GeometryImage, Mesh, metrics


def measure_triangle_shapes(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Aspect ratio, radius ratio and smallest angle in degrees of (F, 3, 3), as VTK defines them.

    Both ratios are 1 for an equilateral triangle, and infinite for one without area.
    """
    edges = corners - np.roll(corners, 1, axis=1)
    a, b, c = np.sort(np.linalg.norm(edges, axis=2), axis=1).T
    area, perimeter = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) / 2, a + b + c
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = c * perimeter / (4 * 3**0.5 * area), a * b * c * perimeter / (16 * area**2)
    aspect, radius = (np.where(area > 0, ratio, np.inf) for ratio in ratios)
    return aspect, radius, np.degrees(np.arctan2(4 * area, b**2 + c**2 - a**2))


def measure_open_boundary(mesh: Mesh) -> float:
    """The length of the open edges, in diagonals of the bounding box."""
    return metrics.compute_boundary_length(mesh) / float(
        np.linalg.norm(np.ptp(mesh.bounds, axis=0))
    )


def measure_quality(image: GeometryImage, mesh: Mesh) -> dict[str, float]:
    aspect, radius, angle = measure_triangle_shapes(mesh.vertices[mesh.faces])
    cracked = gim_core.decode(image, stitch=False)
    cracks = metrics.compute_boundary_length(cracked)
    return {
        "triangles": len(mesh.faces),
        "aspect_ratio_above_4": float(np.mean(aspect > 4)),
        "radius_ratio_above_4": float(np.mean(radius > 4)),
        "angle_below_10": float(np.mean(angle < 10)),
        "open_border": measure_open_boundary(mesh),
        "cracks_closed": 1 - metrics.compute_boundary_length(mesh) / cracks if cracks else 0.0,
        "area_change": abs(
            metrics.compute_surface_area(mesh) / metrics.compute_surface_area(cracked) - 1
        ),
    }
