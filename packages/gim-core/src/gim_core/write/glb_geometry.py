"""A mesh's arrays and accessors in a GLB file."""

from dataclasses import replace

import numpy as np

from gim_core.arrays.grouping import compute_group_starts, sum_groups
from gim_core.geometry.normals import Shading
from gim_core.geometry.tangents import compute_tangents
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.geometry.topology import compact_vertices
from gim_core.write.common import group_indices_by_label
from gim_core.write.glb_materials import Json
from gim_core.write.precision import check_float32, compute_float32_error, compute_tolerance

FLOAT, UNSIGNED_SHORT, UNSIGNED_INT = 5126, 5123, 5125
# Beyond this many of its own sizes from the origin, float32 would visibly coarsen a mesh.
FAR_FROM_ORIGIN = 100


def choose_origins(mesh: TexturedMesh) -> tuple[np.ndarray, np.ndarray]:
    """The translations that keep float32 precise: the root's, and (P, 3) each part's below it."""
    low, high = mesh.bounds
    tolerance = compute_tolerance(mesh)
    is_far = np.abs(low).max() > FAR_FROM_ORIGIN * (high - low).max()
    origin = (low + high) / 2 * (is_far or compute_float32_error(mesh.vertices) > tolerance)
    part_origins = np.zeros((len(mesh.parts.names), 3))
    if len(part_origins) > 1 and compute_float32_error(mesh.vertices - origin) > tolerance:
        part = mesh.parts.of_face
        sums = sum_groups(part, mesh.vertices[mesh.faces[:, 0]] - origin, len(part_origins))
        part_origins = sums / np.bincount(part)[:, None]
    return origin, part_origins


def build_geometry(
    mesh: TexturedMesh, shading: Shading, origins: np.ndarray, material: np.ndarray
) -> tuple[list[np.ndarray], list[Json], list[Json]]:
    """Each attribute's array, then the indices; the accessors; and a mesh for each part."""
    tangents = None
    if mesh.maps.tangent_normals is not None:
        shading, tangents = _add_tangents(mesh, shading)
    part = np.empty(len(shading.source), np.int64)
    for corner in shading.faces.T:
        part[corner] = mesh.parts.of_face
    order = np.concatenate([vertices for _, vertices in group_indices_by_label(part)])
    start = compute_group_starts(np.bincount(part))
    local = np.empty(len(order), "<u2" if np.diff(start).max() < 2**16 - 1 else "<u4")
    local[order] = np.arange(len(order)) - start.take(part.take(order))

    source = shading.source.take(order)
    positions = mesh.vertices.take(source, axis=0) - origins.repeat(np.diff(start), axis=0)
    check_float32(mesh, positions, "GLB")
    attributes = {
        "POSITION": positions,
        "NORMAL": shading.normals.take(order, axis=0),
        "TEXCOORD_0": mesh.uv.take(source, axis=0),
    }
    if mesh.colours_linear is not None:
        attributes["COLOR_0"] = mesh.colours_linear.take(source, axis=0)
    if tangents is not None:
        attributes["TANGENT"] = tangents.take(order, axis=0)
    arrays = [values.astype("<f4") for values in attributes.values()]
    lows, highs = (f.reduceat(arrays[0], start[:-1]).tolist() for f in (np.minimum, np.maximum))
    accessors: list[Json] = []
    for first, end, low, high in zip(start.tolist(), start[1:].tolist(), lows, highs, strict=False):
        accessors += [
            {
                "bufferView": view,
                "byteOffset": 4 * width * first,
                "componentType": FLOAT,
                "type": f"VEC{width}",
                "count": end - first,
                **({"min": low, "max": high} if view == 0 else {}),
            }
            for view, width in enumerate(array.shape[1] for array in arrays)
        ]

    meshes: list[Json] = [{"name": name, "primitives": []} for name in mesh.parts.names]
    material_count = int(material.max()) + 1
    groups, offset = group_indices_by_label(mesh.parts.of_face * material_count + material), 0
    for label, faces in groups:
        index, material_index = divmod(label, material_count)
        meshes[index]["primitives"].append(
            {
                "attributes": {
                    name: len(arrays) * index + view for view, name in enumerate(attributes)
                },
                "indices": len(accessors),
                "material": material_index,
            }
        )
        accessors.append(
            {
                "bufferView": len(arrays),
                "byteOffset": offset,
                "componentType": UNSIGNED_SHORT if local.itemsize == 2 else UNSIGNED_INT,
                "type": "SCALAR",
                "count": 3 * len(faces),
            }
        )
        offset += 3 * len(faces) * local.itemsize
    indices = local.take(shading.faces.take(np.concatenate([faces for _, faces in groups]), axis=0))
    return [*arrays, indices], accessors, meshes


def _add_tangents(mesh: TexturedMesh, shading: Shading) -> tuple[Shading, np.ndarray]:
    """Split the vertices between mirrored and unmirrored faces, and return (N, 4) tangents."""
    vertices, uv = (values.take(shading.source, axis=0) for values in (mesh.vertices, mesh.uv))
    tangents, corners = compute_tangents(vertices, shading.normals, uv, shading.faces)
    faces, tangents, index = compact_vertices(corners, tangents, np.arange(len(tangents)) // 2)
    return replace(
        shading,
        source=shading.source.take(index),
        normals=shading.normals.take(index, axis=0),
        faces=faces,
        point=shading.point.take(index),
    ), tangents
