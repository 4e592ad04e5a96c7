"""How precisely a mesh's positions must be stored."""

import numpy as np

from gim_core.errors import GimError
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.geometry.topology import compute_face_areas

# The largest acceptable rounding error, as fractions of the mesh's size and of a typical edge.
MAX_SIZE_ERROR, MAX_EDGE_ERROR = 1e-4, 0.02


def compute_size(mesh: TexturedMesh) -> float:
    """A length that, unlike the bounding box, does not grow with the distance between parts."""
    extent = float(np.ptp(mesh.bounds, axis=0).max())
    return (
        min(extent, float(np.sqrt(compute_face_areas(mesh.vertices, mesh.faces).sum())))
        or extent
        or 1.0
    )


def compute_tolerance(mesh: TexturedMesh) -> float:
    return compute_size(mesh) * min(MAX_SIZE_ERROR, MAX_EDGE_ERROR / len(mesh.faces) ** 0.5)


def compute_float32_error(positions: np.ndarray) -> float:
    with np.errstate(over="ignore"):
        return float(np.abs(positions.astype(np.float32) - positions).max())


def check_float32(mesh: TexturedMesh, positions: np.ndarray, format_name: str) -> None:
    """Reject the `positions` to be written for `mesh` if float32 would distort them."""
    tolerance = compute_tolerance(mesh)
    if (error := compute_float32_error(positions)) > tolerance:
        advice = "write .ply or .obj"
        if compute_float32_error(mesh.vertices - mesh.bounds.mean(axis=0)) <= tolerance:
            advice = f"recentre the mesh with --ground (ground=True in Python), or {advice}"
        raise GimError(
            f"{format_name} stores float32, which would move vertices by up to {error:.2g} at "
            f"coordinates of {np.abs(positions).max():,.0f}; {advice}"
        )
