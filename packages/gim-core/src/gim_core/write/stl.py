"""Binary STL: the shape alone."""

import struct

import numpy as np

from gim_core.geometry.chart_adjacency import find_chart_adjacency
from gim_core.geometry.normals import compute_face_planes
from gim_core.geometry.stl_frame import UNITS_PER_METRE, StlFrame
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.write.common import GENERATOR, get_version
from gim_core.write.precision import check_float32


def count_open_edges(mesh: TexturedMesh, frame: StlFrame) -> int:
    """Edges that lack an opposite one, once equal positions are welded as a slicer does."""
    joins = find_chart_adjacency(_convert_vertices(mesh, frame), mesh.faces)
    start, end = joins.point[joins.ends]
    return int(np.count_nonzero(np.bincount(joins.edge, np.sign(end - start))))


def encode_stl(mesh: TexturedMesh, frame: StlFrame) -> bytes:
    """`mesh` is in metres, and already has the up axis of `frame`."""
    check_float32(mesh, mesh.vertices, "STL")
    facets = np.zeros(
        len(mesh.faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "V2")]
    )
    facets["normal"] = compute_face_planes(mesh.vertices, mesh.faces)[:, :3]
    facets["corners"] = _convert_vertices(mesh, frame).take(mesh.faces, axis=0)
    # The header has 80 bytes, so the prompt comes last and may be cut.
    known = (
        f"{key}={mesh.metadata[key]!a}"
        for key in ("seed", "model", "prompt")
        if key in mesh.metadata
    )
    header = " ".join([GENERATOR, get_version(), frame.format_header(), *known]).encode().ljust(80)
    return struct.pack("<80sI", header, len(facets)) + facets.tobytes()


def _convert_vertices(mesh: TexturedMesh, frame: StlFrame) -> np.ndarray:
    return (mesh.vertices * UNITS_PER_METRE[frame.units]).astype("<f4")
