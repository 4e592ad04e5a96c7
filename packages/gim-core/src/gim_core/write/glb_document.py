"""Assemble a GLB file from nodes that share one set of textures."""

import json
import struct
from collections.abc import Mapping, Sequence
from urllib.parse import quote

import numpy as np

from gim_core.geometry.normals import Shading
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.write.common import GENERATOR, encode_png, get_version
from gim_core.write.glb_geometry import FLOAT, UNSIGNED_SHORT, build_geometry
from gim_core.write.glb_materials import EMISSIVE_STRENGTH, Json, build_material, select_images
from gim_core.write.materials import Finishes

ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER = 34962, 34963
NEAREST, LINEAR, LINEAR_MIPMAP_LINEAR = 9728, 9729, 9987
WRAP_MODES = {"clamp": 33071, "repeat": 10497, "mirror": 33648}


class GlbDocument:
    """Only the images and the sampler of `textures` are used, not its geometry."""

    def __init__(self, textures: TexturedMesh, finishes: Finishes, name: str | None) -> None:
        """`name` is that of the materials."""
        self.nodes: list[Json] = []
        self._textures, self._finishes, self._name = textures, finishes, name
        self._meshes: list[Json] = []
        self._accessors: list[Json] = []
        self._views: list[Json] = []
        self._buffer = bytearray()
        self._material_indices: dict[int, int] = {}

    def add_node(self, node: Json) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def add_parts(
        self, mesh: TexturedMesh, shading: Shading, origins: np.ndarray, labels: np.ndarray
    ) -> list[int]:
        """Add a node for each part, with positions relative to its row of (P, 3) `origins`.

        `labels` is each face's material, as `build_material` takes it.
        """
        present, indices = np.flatnonzero(np.bincount(labels)), self._material_indices
        material = np.zeros(present[-1] + 1, np.int64)
        material[present] = [indices.setdefault(label, len(indices)) for label in present.tolist()]
        return self._add_meshes(*build_geometry(mesh, shading, origins, material.take(labels)))

    def add_collider(self, name: str, vertices: np.ndarray, faces: np.ndarray) -> int:
        """Add a node with under 65,535 vertices, and no other attribute or material."""
        positions = vertices.astype("<f4")
        bounds = {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
        accessors: list[Json] = [
            {"bufferView": 0, "componentType": FLOAT, "type": "VEC3", "count": len(positions)},
            {
                "bufferView": 1,
                "componentType": UNSIGNED_SHORT,
                "type": "SCALAR",
                "count": faces.size,
            },
        ]
        accessors[0] |= bounds
        mesh = {"name": name, "primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}
        return self._add_meshes([positions, faces.astype("<u2")], accessors, [mesh])[0]

    def encode(
        self, roots: Sequence[int], extras: Json, image_files: Mapping[str, str] | None = None
    ) -> bytes:
        """With `image_files`, the textures are not embedded. Call this once."""
        textures, images = self._textures, select_images(self._textures, self._finishes)
        materials = [
            build_material(textures, self._finishes, list(images), label, self._name)
            for label in self._material_indices
        ]
        has_alpha = any(material["alphaMode"] != "OPAQUE" for material in materials)
        entries: list[Json] = []
        for key, image in images.items():
            entries.append({"name": f"{self._name}_{key}" if self._name else key})
            if image_files:
                entries[-1]["uri"] = quote(image_files[key])
            else:
                view = self._add_view(encode_png(image, has_alpha and key == "albedo"))
                entries[-1] |= {"bufferView": view, "mimeType": "image/png"}
        sampler = {
            "magFilter": NEAREST if textures.nearest else LINEAR,
            "minFilter": LINEAR_MIPMAP_LINEAR,
            "wrapS": WRAP_MODES[textures.wrap[0]],
            "wrapT": WRAP_MODES[textures.wrap[1]],
        }
        generator = f"{GENERATOR} {get_version()}"
        document: Json = {
            "asset": {"version": "2.0", "generator": generator, "extras": extras},
            "scene": 0,
            "scenes": [{"nodes": list(roots)}],
            "nodes": self.nodes,
            "meshes": self._meshes,
            "materials": materials,
            "textures": [{"source": index, "sampler": 0} for index in range(len(images))],
            "samplers": [sampler],
            "images": entries,
            "accessors": self._accessors,
            "bufferViews": self._views,
            "buffers": [{"byteLength": len(self._buffer)}],
        }
        if "extensions" in materials[0]:
            document["extensionsUsed"] = [EMISSIVE_STRENGTH]
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        return b"".join(
            [
                struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self._buffer)),
                struct.pack("<I4s", len(text), b"JSON") + text,
                struct.pack("<I4s", len(self._buffer), b"BIN\0"),
                self._buffer,
            ]
        )

    def _add_view(self, content: bytes, **properties: int) -> int:
        extent = {"byteOffset": len(self._buffer), "byteLength": len(content)}
        self._views.append({"buffer": 0, **extent, **properties})
        self._buffer += content
        self._buffer += bytes(-len(content) % 4)
        return len(self._views) - 1

    def _add_meshes(
        self, arrays: list[np.ndarray], accessors: list[Json], meshes: list[Json]
    ) -> list[int]:
        """The last of `arrays` holds indices. The JSON's own indices count from 0."""
        first_view, first_accessor = len(self._views), len(self._accessors)
        for array in arrays[:-1]:
            self._add_view(array.tobytes(), target=ARRAY_BUFFER, byteStride=4 * array.shape[1])
        self._add_view(arrays[-1].tobytes(), target=ELEMENT_ARRAY_BUFFER)
        for accessor in accessors:
            accessor["bufferView"] += first_view
        for primitive in (each for mesh in meshes for each in mesh["primitives"]):
            attributes = primitive["attributes"].items()
            primitive["attributes"] = {key: index + first_accessor for key, index in attributes}
            primitive["indices"] += first_accessor
        self._accessors += accessors
        self._meshes += meshes
        numbered = enumerate(meshes, len(self._meshes) - len(meshes))
        return [self.add_node({"name": mesh["name"], "mesh": index}) for index, mesh in numbered]
