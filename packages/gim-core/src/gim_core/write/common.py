"""What several formats write alike."""

import io
import json
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np
from PIL import Image

from gim_core.geometry.normals import Shading
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.geometry.topology import label_edges

GENERATOR = "GIMDiffusion"


@cache
def get_version() -> str:
    """That of gim-core, or of the bundle that holds it."""
    found = (
        entry for name in ("gim-core", "gimdiff") for entry in metadata.distributions(name=name)
    )
    return next((entry.version for entry in found), "unknown")


def build_provenance(mesh: TexturedMesh) -> dict[str, Any]:
    return {**mesh.metadata, "version": get_version()}


def format_comment(mesh: TexturedMesh) -> str:
    """One line of ASCII, whatever the prompt holds."""
    return f"{GENERATOR} {json.dumps(build_provenance(mesh))}"


def encode_png(image: np.ndarray, alpha: bool = False) -> bytes:
    """An (H, W) image is grey. An (H, W, 4) one loses its last channel, unless `alpha`."""
    png, mode = io.BytesIO(), "L" if image.ndim == 2 else "RGBA" if alpha else "RGB"
    Image.fromarray(image).convert(mode).save(png, "PNG", compress_level=1)
    return png.getvalue()


def group_indices_by_label(label: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Each label that occurs, in rising order, with the indices that have it."""
    order = np.argsort(label.astype(np.min_scalar_type(label.max(initial=0))), kind="stable")
    counts = np.bincount(label)
    present = np.flatnonzero(counts)
    return list(zip(present.tolist(), np.split(order, np.cumsum(counts[present])), strict=False))


def build_polygons(
    mesh: TexturedMesh, shading: Shading, quads: bool
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The quads, then the triangles: (N, 4 or 3) shaded vertices, each with (N,) a face of its own.

    Two triangles make a quad if they share the edge that is the longest of both in the atlas. On
    the grid of texels, that is a block's diagonal. It runs from a quad's first corner, where
    importers cut, so the surface stays the same.
    """
    is_unpaired = np.ones(len(mesh.faces), bool)
    found = []
    if quads:
        uv = mesh.uv.take(mesh.faces, axis=0)
        longest = ((uv - uv[:, [1, 2, 0]]) ** 2).sum(axis=2).argmax(axis=1)
        corner_order = (longest[:, None] + np.arange(3)) % 3
        start, end = np.take_along_axis(mesh.faces, corner_order[:, :2], axis=1).T
        label, first = label_edges(start, end)
        one, other = first[label], np.arange(len(label))
        paired = (one != other) & (start[one] == end) & (np.bincount(label)[label] == 2)
        one, other = one[paired], other[paired]
        is_unpaired[one] = is_unpaired[other] = False
        rotated_faces = np.take_along_axis(shading.faces, corner_order, axis=1)
        corners = np.c_[
            rotated_faces[one, 0],
            rotated_faces[other, 2],
            rotated_faces[one, 1],
            rotated_faces[one, 2],
        ]
        found.append((corners, one))
    return [*found, (shading.faces[is_unpaired], np.flatnonzero(is_unpaired))]
