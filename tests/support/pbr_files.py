"""A square with material maps, and the shading that a GLB file gives."""

import io
import json
import struct

import numpy as np
from PIL import Image

from gltf_files import SQUARE, Gltf, encode_png

UPRIGHT_UV = np.array([[0, 1], [1, 1], [1, 0], [0, 0]])
# This texel tilts a normal along u, and less far up the image.
TILTED_TEXEL = (204, 166, 222)
TILT = np.array(TILTED_TEXEL) / 127.5 - 1
TILT /= np.linalg.norm(TILT)


def build_square(uv=UPRIGHT_UV):
    """A red unit square that faces +Z. Its `material` and `pbr` can be edited."""
    gltf = Gltf(SQUARE)
    gltf.material = gltf.texture()
    gltf.pbr = gltf.material["pbrMetallicRoughness"]
    gltf.primitive["indices"] = gltf.accessor([0, 1, 2, 0, 2, 3], "u2")
    gltf.attributes["TEXCOORD_0"] = gltf.accessor(uv)
    gltf.attributes["NORMAL"] = gltf.accessor([[0, 0, 1]] * 4)
    return gltf


def add_texture(gltf, texel, right_texel=None, **fields):
    """A reference to a texture of one colour, or with another in its right half."""
    data = encode_png(texel)
    if right_texel:
        file = io.BytesIO()
        Image.fromarray(np.uint8([[texel] * 16 + [right_texel] * 16] * 32)).save(file, "PNG")
        data = file.getvalue()
    source = gltf.add("images", {"bufferView": gltf.view(data)})
    return {"index": gltf.add("textures", {"source": source})} | fields


def build_full_square():
    """With every map. The right half is smooth metal, and the left half is occluded and glows."""
    gltf = build_square()
    packed = add_texture(gltf, (51, 255, 0), (255, 51, 255))
    gltf.pbr["metallicRoughnessTexture"] = gltf.material["occlusionTexture"] = packed
    gltf.material |= {
        "normalTexture": add_texture(gltf, TILTED_TEXEL),
        "emissiveTexture": add_texture(gltf, (0, 200, 0), (0, 0, 0)),
        "emissiveFactor": [1, 1, 1],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 3}},
    }
    return gltf


def read_document(path):
    data = path.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20 : 20 + size]), data[28 + size :]


def compute_shaded_normals(path):
    """Each face's centroid, and its normal there by glTF's formula, in a one-primitive export."""
    document, binary = read_document(path)

    def read_view(index):
        view = document["bufferViews"][index]
        return binary[view["byteOffset"] :][: view["byteLength"]]

    def read_accessor(index, dtype):
        accessor = document["accessors"][index]
        return np.frombuffer(read_view(accessor["bufferView"]), dtype).reshape(
            accessor["count"], -1
        )

    (primitive,) = document["meshes"][0]["primitives"]
    faces = read_accessor(primitive["indices"], "<u2").reshape(-1, 3)
    position, normal, tangent, uv = (
        read_accessor(primitive["attributes"][name], "<f4")[faces].mean(axis=1)
        for name in ("POSITION", "NORMAL", "TANGENT", "TEXCOORD_0")
    )
    image = document["images"][document["materials"][0]["normalTexture"]["index"]]
    pixels = np.asarray(Image.open(io.BytesIO(read_view(image["bufferView"]))))
    column, row = (uv * pixels.shape[1::-1]).astype(int).T
    x, y, z = (pixels[row, column] / 127.5 - 1).T[..., None]
    bitangent = np.cross(normal, tangent[:, :3]) * tangent[:, 3:]
    shaded = x * tangent[:, :3] + y * bitangent + z * normal
    return position, shaded / np.linalg.norm(shaded, axis=1, keepdims=True)
