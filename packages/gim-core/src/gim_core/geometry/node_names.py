"""The names by which engines recognise levels of detail and collision hulls."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gim_core.geometry.textured_mesh import TexturedMesh

# Keys of a mesh's metadata. The parts of a mesh with sources begin with those sources' names.
NAME_KEY, SOURCES_KEY = "name", "sources"
JOINED_PART = "mesh"
MAX_SLUG_CHARACTERS = 48
# Godot changes the type of a node with one of these suffixes: "cart_wheel" becomes a VehicleWheel.
GODOT_HINT = re.compile(
    r"[-_](noimp|(conv)?col(only)?|occ(only)?|navmesh|vehicle|wheel|rigid|alpha|vcol)[\d_ ]*$",
    re.IGNORECASE,
)
ESCAPE_SUFFIX = "_node"
COLLIDER = re.compile(r"^U(CX|BX|SP|CP)_|[-_$](conv)?colonly[\d_.]*$")
LOWER_LEVEL = re.compile(r"(.*)_LOD[1-9]\d*")


def get_asset_name(metadata: Mapping[str, object]) -> str | None:
    """The stored name, or else a sample's prompt and seed."""
    match metadata:
        case {"name": str(name)} if name:
            return name
        case {"prompt": str(prompt), "seed": int(seed)}:
            return f"{build_slug(prompt)}-{seed}"
    return None


def build_slug(text: str) -> str:
    """The words of `text`, which are safe in a file name whatever else it holds."""
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:MAX_SLUG_CHARACTERS].rstrip("-")


def escape_name(name: str) -> str:
    return name + ESCAPE_SUFFIX if GODOT_HINT.search(name) else name


def name_part_nodes[M: TexturedMesh](mesh: M) -> M:
    """Prefix each part's name with the asset's, if `mesh` has one."""
    if (name := get_asset_name(mesh.metadata)) is None:
        return mesh
    prefix = "" if SOURCES_KEY in mesh.metadata else f"{name}_"
    names = (escape_name(name if x == JOINED_PART else prefix + x) for x in mesh.parts.names)
    return replace(mesh, grouping=replace(mesh.parts, names=tuple(names)))


def build_level_name(name: str, level: int, level_count: int) -> str:
    return f"{name}_LOD{level}" if level_count > 1 else escape_name(name)


def build_collider_name(engine: str, render_name: str, index: int) -> str:
    """`render_name` is the node of the most detailed level, which Unreal looks up."""
    if engine == "unreal":
        return f"UCX_{render_name}_{index:02}"
    return f"{render_name.removesuffix('_LOD0')}_hull{index}-convcolonly"


def parse_part_name(metadata: Mapping[str, object], node_name: str) -> str:
    """The inverse of `name_part_nodes`. Any other `node_name` is returned unchanged."""
    if (name := get_asset_name(metadata)) is None:
        return node_name
    if node_name in (escape_name(name), f"{name}_LOD0"):
        return JOINED_PART
    if GODOT_HINT.search(unescaped := node_name.removesuffix(ESCAPE_SUFFIX)):
        node_name = unescaped
    return node_name if SOURCES_KEY in metadata else node_name.removeprefix(f"{name}_")


def find_auxiliary_nodes(names: Sequence[str]) -> list[bool]:
    """Whether each node is a collider or a lower level of detail. At least one is neither."""
    present = set(names)
    found = [
        bool(COLLIDER.search(name))
        or bool((match := LOWER_LEVEL.fullmatch(name)) and f"{match[1]}_LOD0" in present)
        for name in names
    ]
    return [False] * len(names) if all(found) else found
