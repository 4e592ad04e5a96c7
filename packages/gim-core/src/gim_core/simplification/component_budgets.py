"""Divide a face budget among a mesh's connected components."""

from dataclasses import dataclass

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.topology import compute_area_vector
from gim_core.simplification.edge_collapse import DEGENERATE_COST

# A tetrahedron, a quadrilateral, and the most that an irreducible torus adds to a tetrahedron.
CLOSED_MIN_FACES, OPEN_MIN_FACES, FACES_PER_HANDLE = 4, 2, 16
# The fraction of the budget that may go to handles, to parts, or to negligible components.
RESERVED_FRACTION = 0.5
# A component is negligible if its fraction of the area is this far below its fraction of the faces.
NEGLIGIBLE_AREA_RATIO = 0.1
# Of closing a handle, in squared sizes of the mesh, when the budget cannot hold all handles.
HANDLE_COST = 0.05**2
# Relative to area ** 1.5. A closed component with less is a two-sided sheet.
MIN_VOLUME = 1e-9


@dataclass(frozen=True)
class Components:
    """(C,) arrays. `volume` and `handle_count` are 0 for an open component."""

    face_count: np.ndarray
    area: np.ndarray
    is_closed: np.ndarray
    volume: np.ndarray
    handle_count: np.ndarray


def measure_components(
    points: np.ndarray, faces: np.ndarray, label: np.ndarray, open_labels: np.ndarray
) -> Components:
    """Measure welded (F, 3) `faces` by (V,) `label`. `open_labels` lists those with a boundary."""
    count = label.max() + 1
    area, volume = np.zeros((2, count))
    _accumulate_measures(points, faces, label, area, volume)
    face_count = np.bincount(label.take(faces[:, 0]), minlength=count)
    is_closed = np.bincount(open_labels, minlength=count) == 0
    is_used = np.zeros(len(points), bool)
    is_used[faces] = True
    euler_characteristic = np.bincount(label[is_used], minlength=count) - face_count / 2
    return Components(
        face_count=face_count,
        area=area,
        is_closed=is_closed,
        volume=volume * (is_closed & (np.abs(volume) > MIN_VOLUME * area**1.5)),
        handle_count=np.maximum(1 - euler_characteristic / 2, 0) * (is_closed & (face_count > 0)),
    )


def compute_min_faces(components: Components, open_min_faces: int = 1) -> np.ndarray:
    """(C,) the fewest faces that represent each component."""
    minimum = np.where(components.is_closed, CLOSED_MIN_FACES, open_min_faces)
    return np.minimum(minimum, components.face_count)


def allocate_min_faces(components: Components, budget: int) -> np.ndarray:
    """(C,) the face count that each component retains at least; 0 removes it.

    Components are removed only if `budget` cannot hold them all, in ascending order of area.
    """
    for open_min_faces in (OPEN_MIN_FACES, 1):
        min_faces = compute_min_faces(components, open_min_faces)
        if min_faces.sum() <= budget:
            return min_faces
    order = np.argsort(-components.area, kind="stable")
    area, faces = components.area[order], min_faces[order]
    # Otherwise a statue with 500 outliers would get as few faces as each outlier.
    is_negligible = area * budget < NEGLIGIBLE_AREA_RATIO * faces * area.sum()
    limit = np.where(is_negligible, RESERVED_FRACTION * budget, budget)
    min_faces[order[np.cumsum(faces) > limit]] = 0
    return min_faces


def compute_pinch_costs(components: Components, budget: int) -> np.ndarray:
    """(C,) for `CollapseState.pinch_cost`. A sphere can always be reduced without pinching it."""
    handles_fit = FACES_PER_HANDLE * components.handle_count.sum() <= RESERVED_FRACTION * budget
    is_protected = handles_fit | (components.handle_count == 0)
    return np.where(is_protected, 2 * DEGENERATE_COST, HANDLE_COST) * components.is_closed


@compile_lean_kernel
def _accumulate_measures(
    points: np.ndarray, faces: np.ndarray, label: np.ndarray, area: np.ndarray, volume: np.ndarray
) -> None:
    for face in range(len(faces)):
        a = faces[face, 0]
        x, y, z = compute_area_vector(points, a, faces[face, 1], faces[face, 2])
        area[label[a]] += np.sqrt(x * x + y * y + z * z)
        volume[label[a]] += (x * points[a, 0] + y * points[a, 1] + z * points[a, 2]) / 3
