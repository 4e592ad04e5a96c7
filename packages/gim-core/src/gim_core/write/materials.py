"""Choose between factors and a texture for a mesh's roughness and metalness."""

from dataclasses import dataclass

import numpy as np

from gim_core.geometry.material_maps import METALNESS, OCCLUSION, ROUGHNESS, is_constant
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.texture.texel_usage import find_face_labels

# With more distinct factors, one texture costs less than the draw calls.
MAX_MATERIALS = 64


@dataclass(frozen=True, kw_only=True)
class Finishes:
    """Attributes:
    factors: Each finish's roughness and metalness.
    of_face: (F,) index into `factors`.
    texture: The ORM map that the factors multiply, or None if they suffice.
    """

    factors: list[tuple[float, float]]
    of_face: np.ndarray
    texture: np.ndarray | None = None


def find_finishes(mesh: TexturedMesh) -> Finishes:
    """Use factors if the ORM map has no occlusion, and is constant over each face."""
    orm = mesh.maps.get_image("orm")
    first = np.zeros(len(mesh.faces), np.int64)
    labels = orm.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    if is_constant(orm):
        distinct, of_face = labels[0], first
    elif (face_labels := find_face_labels(mesh, labels)) is not None:
        distinct, of_face = np.unique(face_labels, return_inverse=True)
    else:
        return Finishes(factors=[(1, 1)], of_face=first, texture=orm)
    levels = distinct[:, None] >> (16, 8, 0) & 255
    if len(levels) > MAX_MATERIALS or levels[:, OCCLUSION].min() < 255:
        return Finishes(factors=[(1, 1)], of_face=first, texture=orm)
    factors = [
        (_convert_to_factor(row[ROUGHNESS]), _convert_to_factor(row[METALNESS]))
        for row in levels.tolist()
    ]
    return Finishes(factors=factors, of_face=of_face)


def _convert_to_factor(level: int) -> float:
    """The shortest decimal that rounds to `level`."""
    candidates = (round(level / 255, digits) for digits in (None, 2, 3))
    return next(value for value in candidates if round(255 * value) == level)
