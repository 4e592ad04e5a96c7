"""glTF 2.0, as JSON or GLB."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from gim_core.read.file_access import FileResolver
from gim_core.read.gltf.document import Document
from gim_core.read.gltf.materials import read_material
from gim_core.read.gltf.primitives import has_triangles, read_primitive
from gim_core.read.gltf.scene import (
    compute_instance_matrices,
    compute_joint_matrices,
    compute_world_matrices,
    list_mesh_nodes,
)
from gim_core.read.limits import check_limit
from gim_core.read.pbr import ReadOptions
from gim_core.read.submesh import Submesh, instantiate_submesh
from gim_core.read.textures import Textures
from gim_core.read.udim import split_by_tile


def read_gltf(path: Path, resolver: FileResolver, options: ReadOptions) -> Iterator[Submesh]:
    document = Document(path, resolver)
    world = compute_world_matrices(document)
    get_binding = cache(partial(read_material, document, Textures(resolver), options))
    # One normal map puts normals into the whole image, so every primitive's are needed.
    reads_normals = options.normals or (
        options.maps and any("normalTexture" in x for x in document.json.get("materials") or ())
    )

    # Nodes that show one mesh in one pose decode it only once.
    poses = defaultdict(list)
    instances = 0
    for index, node in list_mesh_nodes(document):
        weights = node.get("weights") or document.get_item("meshes", node["mesh"]).get(
            "weights", ()
        )
        copies = compute_instance_matrices(document, node)
        instances += len(copies)
        check_limit("triangles", instances)
        copies = copies if index is None else world[index] @ copies
        poses[node["mesh"], node.get("skin"), tuple(weights)].append(copies)

    for (mesh, skin, weights), matrices in poses.items():
        joints = None if skin is None else compute_joint_matrices(document, skin, world)
        for primitive in filter(has_triangles, document.get_item("meshes", mesh)["primitives"]):
            skinned = joints is not None and "JOINTS_0" in primitive["attributes"]
            key = primitive.get("material"), "COLOR_0" in primitive["attributes"]
            binding = get_binding(*key)
            submesh = read_primitive(
                document, primitive, binding, weights, joints if skinned else None, reads_normals
            )
            # Joints are in world space already, so a skinned mesh ignores its node's transform.
            submesh = submesh if skinned else instantiate_submesh(submesh, np.concatenate(matrices))
            if binding.is_tiled:
                for tile, subset in split_by_tile(submesh):
                    yield replace(subset, material=get_binding(*key, tile).material)
            else:
                yield submesh
