"""What the page displays of a finished mesh. static/viewer.js reads the vertex layout."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

import gim_core
from gim_core import Mesh
from gim_core.geometry import CREASE_DEGREES, compute_shading
from gim_core.rendering import render_atlas
from gimdiff.ui.drafts import Draft, Settings, finish_draft

THUMBNAIL_PIXELS, ATLAS_PIXELS = 96, 320
# The least that WebGL 2 guarantees.
MAX_TEXTURE_PIXELS = 2048


def build_view(draft: Draft, settings: Settings) -> dict[str, Any]:
    """JSON values, with arrays and images in base64."""
    mesh, notes = finish_draft(draft, settings)
    index_of_name = {name: index for index, name in enumerate(draft.mesh.parts.names)}
    part_indices = np.array([index_of_name[name] for name in mesh.parts.names])
    vertices, faces = _build_buffers(mesh, part_indices)
    textures = [mesh.albedo_srgb]
    textures += [mesh.maps.get_image(name) for name in ("orm", "emission_srgb", "tangent_normals")]
    return {
        "face_count": len(mesh.faces),
        "part_count": len(part_indices),
        "extent": np.ptp(mesh.bounds, axis=0).tolist(),
        "decimation_error": mesh.decimation_error,
        "notes": notes,
        "thumbnail": _encode_image(gim_core.render(mesh, THUMBNAIL_PIXELS, smooth=True), "jpeg"),
        "atlas": _encode_image(render_atlas(mesh, ATLAS_PIXELS), "png"),
        "vertices": base64.b64encode(vertices.astype("<f4").tobytes()).decode(),
        "faces": base64.b64encode(faces.astype("<u4").tobytes()).decode(),
        "textures": [_encode_image(Image.fromarray(texture), "png") for texture in textures],
        "wrap": mesh.wrap,
        "is_nearest": mesh.nearest,
        "has_normal_map": mesh.maps.tangent_normals is not None,
    }


def _build_buffers(mesh: Mesh, part_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 16) position, normal, UV, RGBA, explosion offset and part index; and (F, 3) faces.

    Positions are within the unit sphere. `part_indices` maps the mesh's parts to the draft's.
    """
    positions = mesh.vertices - mesh.bounds.mean(axis=0)
    radius = np.linalg.norm(positions, axis=1).max()
    offsets = gim_core.explode(mesh, 1.0).vertices - mesh.vertices
    vertex_parts = np.zeros(len(positions))
    vertex_parts[mesh.faces] = part_indices[mesh.parts.of_face, None]
    colours = np.ones((len(positions), 4)) if mesh.colours_linear is None else mesh.colours_linear
    shading = compute_shading(mesh.vertices, mesh.faces, CREASE_DEGREES)
    columns = np.column_stack([mesh.uv, colours, offsets / radius, vertex_parts])
    source = shading.source
    return np.hstack([positions[source] / radius, shading.normals, columns[source]]), shading.faces


def _encode_image(image: Image.Image, image_format: str) -> str:
    image.thumbnail((MAX_TEXTURE_PIXELS, MAX_TEXTURE_PIXELS))
    content = io.BytesIO()
    image.save(content, image_format, compress_level=1, quality=85)
    return base64.b64encode(content.getvalue()).decode()
