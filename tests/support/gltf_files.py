"""Small mesh files for the readers' tests."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
TRIANGLE_UV = [[0, 0], [1, 0], [0, 1]]
SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]

_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def encode_png(colour=(255, 0, 0), size=(2, 2), mode="RGB"):
    file = io.BytesIO()
    Image.new(mode, size, colour).save(file, "PNG")
    return file.getvalue()


def encode_data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def convert_stl_corners(corners):
    """From Z up and millimetres."""
    return np.array(corners)[..., [0, 2, 1]] * (1, 1, -1) / 1000


def get_corners(surface):
    """(F, 3, 3) positions, which do not depend on how a reader numbers its vertices."""
    return surface.vertices[surface.faces]


def compute_areas_along_z(surface):
    """(F,) signed areas: positive for a triangle that faces +z."""
    a, b, c = get_corners(surface).transpose(1, 0, 2)
    return np.cross(b - a, c - a)[:, 2] / 2


class Gltf:
    """A glTF file being built. It starts with one triangle, in `primitive`, `mesh` and `node`."""

    def __init__(self, positions=TRIANGLE):
        self.json = {"asset": {"version": "2.0"}}
        self.binary = b""
        self.attributes = {"POSITION": self.accessor(positions)}
        self.primitive = {"attributes": self.attributes}
        self.mesh = {"primitives": [self.primitive]}
        self.node = {"mesh": self.add("meshes", self.mesh)}
        self.roots = [self.add("nodes", self.node)]
        self.add("scenes", {"nodes": self.roots})

    def add(self, key, item):
        self.json.setdefault(key, []).append(item)
        return len(self.json[key]) - 1

    def view(self, data, **fields):
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view | fields)

    def accessor(self, values, dtype="f4", stored=True, **fields):
        values = np.asarray(values, dtype).reshape(len(values), -1)
        accessor = {
            "componentType": _COMPONENTS[dtype],
            "count": len(values),
            "type": _TYPES[values.shape[1]],
        }
        if stored:
            accessor["bufferView"] = self.view(values.tobytes())
        return self.add("accessors", accessor | fields)

    def texture(self, image=None, slot=None, **fields):
        """Give the primitive UVs and a base-colour texture, and return its material."""
        source = self.add("images", image or {"bufferView": self.view(encode_png())})
        slot = {"index": self.add("textures", {"source": source} | fields)} | (slot or {})
        material = {"pbrMetallicRoughness": {"baseColorTexture": slot}}
        self.primitive["material"] = self.add("materials", material)
        self.attributes["TEXCOORD_0"] = self.accessor(TRIANGLE_UV)
        return material

    def save(self, path, uri=None):
        """As GLB or JSON by suffix. With `uri`, the caller writes `binary` there."""
        buffer = {"byteLength": len(self.binary)}
        if path.suffix == ".gltf":
            buffer["uri"] = uri or encode_data_uri(self.binary)
        data = json.dumps(self.json | {"buffers": [buffer]}).encode()
        if path.suffix == ".glb":
            chunks = {b"JSON": data + b" " * (-len(data) % 4), b"BIN\0": self.binary}
            body = b"".join(struct.pack("<I4s", len(c), key) + c for key, c in chunks.items())
            data = b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body
        path.write_bytes(data)
        return path
