"""What a mesh file holds besides its triangles and materials."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from gim_core.geometry.node_names import find_auxiliary_nodes, parse_part_name
from gim_core.geometry.parts import Parts
from gim_core.read.file_access import FileResolver, open_file, read_bytes
from gim_core.read.gltf.document import Document, Json
from gim_core.read.gltf.primitives import has_triangles
from gim_core.read.gltf.scene import list_mesh_nodes
from gim_core.write.common import GENERATOR

NORMALS = "vertex normals (recomputed)"
GLTF_COLLECTIONS = {"skins": "skins", "animations": "animations", "cameras": "cameras"}
# Attributes that are carried over, or that another entry accounts for.
GLTF_ATTRIBUTES = re.compile(r"POSITION|NORMAL|TANGENT|TEXCOORD_0|COLOR_0|(JOINTS|WEIGHTS)_\d+")
# Extensions that only encode the geometry or what a `Mesh` holds.
GLTF_ENCODINGS = re.compile(
    r".*_(emissive_strength|compression|quantization|texture_(webp|avif|transform))"
)
OBJ_PATTERNS = {
    rb"^[ \t]*(l|p|curv|surf)[ \t]": "points, lines and curves",
    rb"^[ \t]*f([ \t]+[^\s#]+){4}": "polygons (triangulated)",
}
MTL_PATTERNS = {
    rb"(map_)?disp[ \t]": "displacement maps",
    rb"(map_(Ks|Ns|Ka|Ps|refl)|refl)[ \t]": "specular, ambient and reflection maps",
}
PLY_PROPERTIES = re.compile(
    r"[xyzstuv]|n[xyz]|(diffuse_)?(red|green|blue)|alpha|texture_[uv]|texcoord|vertex_ind(ex|ices)"
)


@dataclass(frozen=True)
class Inspection:
    """Attributes:
    losses: Noun phrases for the content that a `Mesh` cannot represent.
    metadata: What `Mesh.export` stored, or None if the file has another origin.
    parts: The exported parts, if the file still has them.
    names: The objects' names, which are lost unless the mesh's parts have them.
    """

    losses: list[str] = field(default_factory=list)
    metadata: dict[str, Any] | None = None
    parts: Parts | None = None
    names: frozenset[str] = frozenset()


def inspect_file(path: Path, resolver: FileResolver) -> Inspection:
    """Inspect a file that `read_surface` has accepted."""
    match path.suffix.lower():
        case ".glb" | ".gltf":
            # The reader does not validate the fields that it has no use for.
            try:
                return _inspect_gltf(Document(path, resolver))
            except LookupError, TypeError, ValueError, AttributeError:
                return Inspection(["malformed glTF properties"])
        case ".obj":
            return _inspect_obj(path, resolver)
        case ".ply":
            return _inspect_ply(path)
    return Inspection()


def _inspect_gltf(document: Document) -> Inspection:
    root, mesh_nodes = document.json, [node for _, node in list_mesh_nodes(document)]
    is_exported = str(root["asset"].get("generator")).startswith(GENERATOR)
    extras = [node["extras"] for node in root.get("nodes", ()) if node.get("extras")]
    # An editor replaces the asset's generator and extras, and keeps those of the root node.
    stored = [root["asset"].get("extras")] * is_exported + list(filter(_is_provenance, extras))
    metadata = next((entry for entry in stored if isinstance(entry, dict)), None)

    meshes = [document.get_item("meshes", node["mesh"]) for node in mesh_nodes]
    names = [
        str(node.get("name") or mesh.get("name") or "")
        for node, mesh in zip(mesh_nodes, meshes, strict=True)
    ]
    names = [parse_part_name(metadata or {}, name) for name in names]
    losses = list(_list_scene_losses(root, mesh_nodes))
    for primitive in (entry for mesh in meshes for entry in mesh["primitives"]):
        losses += _list_primitive_losses(primitive, is_exported)
    objects = [root, root["asset"], *root.get("nodes", ()), *root.get("materials", ()), *meshes]
    if any(
        gltf_object.get("extras") and gltf_object["extras"] != metadata for gltf_object in objects
    ):
        losses.append("custom properties")

    parts = None
    is_instanced = len({node["mesh"] for node in mesh_nodes}) < len(mesh_nodes)
    if metadata is not None and all(names) and not is_instanced:
        counts = [_count_triangles(document, mesh) for mesh in meshes]
        parts = Parts(tuple(names), np.arange(len(names)).repeat(counts)) if all(counts) else None
    return Inspection(losses, metadata, parts, frozenset(filter(None, names)))


def _is_provenance(extras: object) -> bool:
    keys = set(extras) if isinstance(extras, dict) else set()
    return "version" in keys and bool(keys & {"settings", "prompt", "sources", "decimation_error"})


def _count_triangles(document: Document, mesh: Json) -> int:
    accessors = (
        primitive.get("indices", primitive["attributes"]["POSITION"])
        for primitive in filter(has_triangles, mesh["primitives"])
    )
    return sum(int(document.get_item("accessors", index)["count"]) // 3 for index in accessors)


def _list_scene_losses(root: Json, mesh_nodes: list[Json]) -> Iterator[str]:
    yield from (name for key, name in GLTF_COLLECTIONS.items() if root.get(key))
    nodes, shown = root.get("nodes", ()), {node["mesh"] for node in mesh_nodes}
    with_meshes = [node for node in nodes if "mesh" in node]
    is_auxiliary = find_auxiliary_nodes([str(node.get("name")) for node in with_meshes])
    if auxiliary := {node["mesh"] for node in compress(with_meshes, is_auxiliary)}:
        yield "lower levels of detail and collision shapes"
    if len(root.get("scenes", ())) > 1 or len(shown | auxiliary) < len(root["meshes"]):
        yield "other scenes and hidden meshes"
    if len(shown) < len(mesh_nodes):
        yield "instancing"
    groups = [node for node in nodes if "mesh" not in node or node.get("children")]
    if len(groups) > 1 or any("mesh" in node or not node.get("children") for node in groups):
        yield "the node hierarchy"
    if root["asset"].get("copyright"):
        yield "the copyright notice"
    if any(not image.get("uri", "data:").startswith("data:") for image in root.get("images", ())):
        yield "links to external images"
    yield from (
        name for name in root.get("extensionsUsed", ()) if not GLTF_ENCODINGS.fullmatch(name)
    )


def _list_primitive_losses(primitive: Json, is_exported: bool) -> Iterator[str]:
    attributes = primitive["attributes"]
    if not has_triangles(primitive):
        yield "points and lines"
    if primitive.get("targets"):
        yield "morph targets"
    if "NORMAL" in attributes and not is_exported:
        yield NORMALS
    yield from (f"attribute {name}" for name in attributes if not GLTF_ATTRIBUTES.fullmatch(name))


def _inspect_obj(path: Path, resolver: FileResolver) -> Inspection:
    data = read_bytes(path)
    metadata = _parse_comment(data[: data.find(b"\n")].removeprefix(b"# "))
    patterns = dict(OBJ_PATTERNS)
    if metadata is None:
        patterns |= {rb"^[ \t]*vn[ \t]": NORMALS, rb"^[ \t]*usemtl[ \t]": "material names"}
    losses = [name for pattern, name in patterns.items() if re.search(pattern, data, re.MULTILINE)]
    for argument in _find_arguments(b"mtllib", data):
        names = (argument, *argument.split())
        for library in filter(None, (resolver.find_file(name, path.parent) for name in names)):
            content = read_bytes(library)
            losses += [
                name
                for pattern, name in MTL_PATTERNS.items()
                if re.search(rb"(?im)^[ \t]*(%b)" % pattern, content)
            ]
    parts = (parse_part_name(metadata or {}, name) for name in _find_arguments(b"[og]", data))
    return Inspection(losses, metadata, names=frozenset(parts))


def _find_arguments(keyword: bytes, data: bytes) -> list[str]:
    found = re.findall(rb"(?m)^[ \t]*%b[ \t]+(\S[^\r\n]*)" % keyword, data)
    return [text.decode(errors="surrogateescape").strip() for text in dict.fromkeys(found)]


def _inspect_ply(path: Path) -> Inspection:
    comments, losses, element = [], [], ""
    with open_file(path) as file:
        for line in file:
            match line.decode(errors="replace").split():
                case ["end_header", *_]:
                    break
                case ["comment", *_]:
                    comments.append(line.removeprefix(b"comment ").rstrip(b"\r\n"))
                case ["element", element, count] if element not in ("vertex", "face"):
                    losses += [f"element {element}"] * (count != "0")
                case ["property", *_, "nx"]:
                    losses.append(NORMALS)
                case ["property", *_, name] if element in ("vertex", "face"):
                    losses += [f"property {name}"] * (not PLY_PROPERTIES.fullmatch(name))
    metadata = _parse_comment(b"".join(comments))
    return Inspection([name for name in losses if metadata is None or name != NORMALS], metadata)


def _parse_comment(text: bytes) -> dict[str, Any] | None:
    """The inverse of `write.common.format_comment`."""
    generator, _, content = text.partition(b" ")
    if generator == GENERATOR.encode():
        with suppress(ValueError, TypeError):
            return dict(json.loads(content))
    return None
