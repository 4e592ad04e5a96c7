"""Where the nodes of a glTF file are, and which of them are shown."""

from collections.abc import Iterator, Sequence

import numpy as np

from gim_core.errors import GimError
from gim_core.geometry.node_names import find_auxiliary_nodes
from gim_core.read.gltf.accessors import read_accessor
from gim_core.read.gltf.document import Document, Json, get_extension
from gim_core.read.gltf.primitives import has_triangles
from gim_core.read.limits import check_limit
from gim_core.read.submesh import check_indices

_IDENTITY = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def compute_world_matrices(document: Document) -> np.ndarray:
    """(N, 4, 4) for every node, shown or not, since any may be a joint."""
    nodes = document.json.get("nodes", ())
    if not nodes:
        return np.empty((0, 4, 4))
    world = _compose_transforms(
        *(
            np.array([node.get(key, unit) for node in nodes], float)
            for key, unit in _IDENTITY.items()
        )
    )
    for index, node in enumerate(nodes):
        if "matrix" in node:
            world[index] = np.reshape(node["matrix"], (4, 4)).T
    for index, node in _traverse_nodes(document, _find_root_nodes(nodes), hidden_too=True):
        for child in node.get("children", ()):
            document.get_item("nodes", child)
            world[child] = world[index] @ world[child]
    return world


def list_mesh_nodes(document: Document) -> list[tuple[int | None, Json]]:
    """The visible nodes with triangles and their indices, without colliders and lower levels.

    They come from the first of these that has any: the default scene, each other scene, all root
    nodes. Failing that, each mesh gets a node at the origin, which has no index.
    """

    def has_surface(node: Json) -> bool:
        return "mesh" in node and any(
            map(has_triangles, document.get_item("meshes", node["mesh"])["primitives"])
        )

    scenes = document.json.get("scenes") or []
    default = [document.get_item("scenes", document.json.get("scene", 0))] if scenes else []
    candidates = [scene.get("nodes", ()) for scene in (*default, *scenes)]
    for roots in (*candidates, _find_root_nodes(document.json.get("nodes", ()))):
        if any(has_surface(node) for _, node in _traverse_nodes(document, roots, hidden_too=True)):
            visible = _traverse_nodes(document, roots, hidden_too=False)
            if nodes := [(index, node) for index, node in visible if has_surface(node)]:
                is_auxiliary = find_auxiliary_nodes([str(node.get("name")) for _, node in nodes])
                return [x for x, skipped in zip(nodes, is_auxiliary, strict=True) if not skipped]
            raise GimError("KHR_node_visibility hides every mesh of its scene; make one visible")
    return [(None, {"mesh": index}) for index in range(len(document.json.get("meshes", ())))]


def compute_instance_matrices(document: Document, node: Json) -> np.ndarray:
    """(N, 4, 4) in the node's own space: one identity, unless EXT_mesh_gpu_instancing is used."""
    attributes = get_extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
    given = {
        key: read_accessor(document, attributes[key.upper()])
        for key in _IDENTITY
        if key.upper() in attributes
    }
    if not given:
        return np.eye(4)[None]
    count = max(map(len, given.values()))
    check_limit("triangles", count)
    return _compose_transforms(
        *(
            np.full((count, len(unit)), given.get(key, unit), float)
            for key, unit in _IDENTITY.items()
        )
    )


def compute_joint_matrices(document: Document, index: int, world: np.ndarray) -> np.ndarray:
    """(J, 4, 4) from the bind pose to world space."""
    skin = document.get_item("skins", index)
    check_indices(np.array(skin["joints"]), len(world), "nodes")
    joints = world[skin["joints"]]
    if "inverseBindMatrices" not in skin:
        return joints
    inverse = read_accessor(document, skin["inverseBindMatrices"])[: len(joints)]
    return joints @ inverse.reshape(len(joints), 4, 4).transpose(0, 2, 1)


def _find_root_nodes(nodes: Sequence[Json]) -> list[int]:
    children = {child for node in nodes for child in node.get("children", ())}
    return [index for index in range(len(nodes)) if index not in children]


def _traverse_nodes(
    document: Document, roots: Sequence[int], *, hidden_too: bool
) -> Iterator[tuple[int, Json]]:
    """Parents before their children, without recursion, as a rig can be very deep."""
    pending, seen = list(reversed(roots)), set()
    while pending:
        index = pending.pop()
        node = document.get_item("nodes", index)
        if index in seen:
            raise GimError(f"nodes[{index}] has two parents or is its own; export it again")
        seen.add(index)
        if hidden_too or get_extension(node, "KHR_node_visibility").get("visible", True):
            yield index, node
            pending += reversed(node.get("children", ()))


def _compose_transforms(
    translation: np.ndarray, rotation: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """T · R · S from (N, 3), (N, 4) quaternions as x, y, z, w, and (N, 3)."""
    length = np.linalg.norm(rotation, axis=1, keepdims=True)
    x, y, z, w = (rotation / np.where(length == 0, 1, length)).T
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrices = np.tile(np.eye(4), (len(rotation), 1, 1))
    matrices[:, :3, :3] = np.array(rows).transpose(2, 0, 1) * scale[:, None]
    matrices[:, :3, 3] = translation
    return matrices
