"""The JSON of a glTF file and the bytes that it refers to."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gim_core.errors import GimError
from gim_core.read.diagnostics import build_content_error
from gim_core.read.file_access import FileResolver, read_bytes
from gim_core.read.gltf.compression import MESHOPT, decode_meshopt

Json = dict[str, Any]

# Extensions that are honoured, or that change neither shape nor base colour. By prefix.
_KNOWN_EXTENSIONS = (
    *MESHOPT,
    "EXT_lights_",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_basisu",  # Rejected later, and only where a base colour needs it.
    "KHR_texture_transform",
    "KHR_xmp",
)


class Document:
    """An open glTF file. Buffers are read, and views decompressed, once and only when used."""

    def __init__(self, path: Path, resolver: FileResolver | None = None) -> None:
        self.path = path
        self._resolver = resolver or FileResolver(path)
        data = memoryview(read_bytes(path))
        text, self._binary = _split_glb(data) if data[:4] == b"glTF" else (data, None)
        self.json = _parse_json(text)
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}

    def get_item(self, collection: str, index: int) -> Json:
        items = self.json.get(collection, ())
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise GimError(
                f"refers to {collection}[{index}], but has {len(items)}; export it again"
            )
        return items[index]

    def read_view(self, index: int) -> memoryview:
        if index not in self._views:
            view = self.get_item("bufferViews", index)
            packed = get_extension(view, MESHOPT[0]) or get_extension(view, MESHOPT[1])
            data = self._slice_buffer(packed or view)
            self._views[index] = decode_meshopt(data, packed) if packed else data
        return self._views[index]

    def _slice_buffer(self, view: Json) -> memoryview:
        index, start = view["buffer"], view.get("byteOffset", 0)
        if index not in self._buffers:
            self._buffers[index] = self._read_buffer(self.get_item("buffers", index).get("uri"))
        buffer, end = self._buffers[index], start + view["byteLength"]
        if not 0 <= start <= end <= len(buffer):
            raise GimError(
                f"buffer {index} is truncated: expected {end:,} bytes, got {len(buffer):,}; "
                "download or export it again"
            )
        return buffer[start:end]

    def _read_buffer(self, uri: str | None) -> memoryview:
        if uri is None:
            return self._binary or memoryview(b"")
        if uri.startswith("data:"):
            return memoryview(decode_data_uri(uri))
        name, directory = decode_uri(uri), self.path.parent
        path = self._resolver.find_file(name, directory)
        if path is None:
            raise GimError(f"the buffer {self._resolver.describe_failure(name, directory)}")
        return memoryview(read_bytes(path))


def get_extension(gltf_object: Json, name: str) -> Json:
    return gltf_object.get("extensions", {}).get(name, {})


def decode_uri(uri: str) -> str:
    return unquote(uri, errors="surrogateescape")


def decode_data_uri(uri: str) -> bytes:
    return base64.b64decode(uri.partition(";base64,")[2])


def _split_glb(data: memoryview) -> tuple[memoryview, memoryview | None]:
    version, length = struct.unpack_from("<II", data, 4) if len(data) >= 12 else (2, 12)
    length = length or len(data)  # A streaming exporter may leave it unfilled.
    if length > len(data):
        raise GimError(
            f"is truncated: expected {length:,} bytes, got {len(data):,}; download it again"
        )
    _check_version(version)
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= length and len(chunks) < 2:
        size, collection = struct.unpack_from("<I4s", data, start)
        if collection in chunks:
            break
        chunks[collection] = data[start + 8 : start + 8 + size]
        start += 8 + size
    return chunks.get(b"JSON", data[:0]), chunks.get(b"BIN\0")


def _parse_json(text: memoryview) -> Json:
    try:
        root = json.loads(bytes(text), parse_float=_parse_float)
    except ValueError as error:
        raise build_content_error(f"GLB or glTF JSON ({error})", bytes(text)) from None
    _check_version(root["asset"]["version"])
    for name in root.get("extensionsRequired", ()):
        if not name.startswith(_KNOWN_EXTENSIONS):
            raise GimError(f"needs {name}, which is not supported; export it without")
    return root


def _parse_float(text: str) -> float:
    """JSON has one type of number, so glTF lets an integer be written as 3.0 or 3e0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) <= 2**32 else value


def _check_version(version: object) -> None:
    if str(version).partition(".")[0] != "2":
        raise GimError(f"expected glTF 2, got glTF {version}; convert it")
