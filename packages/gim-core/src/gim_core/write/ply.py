"""Binary PLY, coloured by vertex so that it is one file."""

import numpy as np

from gim_core.geometry.normals import Shading
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.texture.srgb import convert_linear_to_srgb, convert_srgb_to_linear
from gim_core.texture.texel_usage import sample_texels
from gim_core.write.common import build_polygons, format_comment
from gim_core.write.precision import compute_float32_error, compute_size

FLOATS, BYTES = ("nx", "ny", "nz", "s", "t"), ("red", "green", "blue", "alpha")
# Readers hold a line of the header in a buffer of as few as 1,024 bytes.
COMMENT_CHARACTERS = 200
# As a fraction of the mesh's size. Beyond it, positions are written as doubles.
MAX_FLOAT32_ERROR = 2e-6


def encode_ply(mesh: TexturedMesh, shading: Shading, quads: bool) -> bytes:
    uv = mesh.uv.take(shading.source, axis=0)
    is_double = compute_float32_error(mesh.vertices) > MAX_FLOAT32_ERROR * compute_size(mesh)
    position_name, position_type = ("double", "<f8") if is_double else ("float", "<f4")
    fields = [("position", position_type, 3), ("floats", "<f4", len(FLOATS)), ("bytes", "u1", 4)]
    vertices = np.empty(len(uv), fields)
    vertices["position"] = mesh.vertices.take(shading.source, axis=0)
    vertices["floats"] = np.c_[shading.normals, uv[:, 0], 1 - uv[:, 1]]
    vertices["bytes"] = _compute_vertex_colours(mesh).take(shading.source, axis=0)
    tables = []
    for corners, _ in build_polygons(mesh, shading, quads):
        table = np.empty(
            len(corners), [("corner_count", "u1"), ("corners", "<i4", corners.shape[1])]
        )
        table["corner_count"], table["corners"] = corners.shape[1], corners
        tables.append(table)

    # Some readers end the header at these words wherever they stand. JSON reads both alike.
    note = format_comment(mesh).replace("end_header", r"end\u005fheader")
    header = [
        "ply",
        "format binary_little_endian 1.0",
        *(
            f"comment {note[start : start + COMMENT_CHARACTERS]}"
            for start in range(0, len(note), COMMENT_CHARACTERS)
        ),
        f"element vertex {len(vertices)}",
        *(f"property {position_name} {name}" for name in "xyz"),
        *(f"property float {name}" for name in FLOATS),
        *(f"property uchar {name}" for name in BYTES),
        f"element face {sum(map(len, tables))}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return b"".join(["\n".join(header).encode(), *(t.tobytes() for t in (vertices, *tables))])


def _compute_vertex_colours(mesh: TexturedMesh) -> np.ndarray:
    """(V, 4) uint8 sRGB and alpha: the texture times the vertex colours."""
    texels = sample_texels(mesh, mesh.uv)
    if mesh.colours_linear is None:
        return texels
    rgb = convert_linear_to_srgb(
        convert_srgb_to_linear(texels[:, :3] / 255) * mesh.colours_linear[:, :3]
    )
    return np.rint(np.c_[255 * rgb, texels[:, 3] * mesh.colours_linear[:, 3]]).astype(np.uint8)
