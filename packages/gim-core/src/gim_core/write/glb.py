"""Binary glTF 2.0: a node for each part, on one atlas."""

import numpy as np

from gim_core.geometry.node_names import escape_name, get_asset_name
from gim_core.geometry.normals import Shading
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.write.common import build_provenance
from gim_core.write.glb_document import GlbDocument
from gim_core.write.glb_geometry import choose_origins
from gim_core.write.glb_materials import MODE_COUNT, classify_face_modes
from gim_core.write.materials import find_finishes

MAX_NAME_CHARACTERS = 60


def encode_glb(mesh: TexturedMesh, shading: Shading) -> bytes:
    origin, part_origins = choose_origins(mesh)
    finishes, name = find_finishes(mesh), get_asset_name(mesh.metadata)
    document = GlbDocument(mesh, finishes, name)
    labels = finishes.of_face * MODE_COUNT + classify_face_modes(mesh)
    parts = document.add_parts(mesh, shading, origin + part_origins, labels)
    for index in np.flatnonzero(part_origins.any(axis=1)):
        document.nodes[index]["translation"] = part_origins[index].tolist()
    prompt = " ".join(str(mesh.metadata.get("prompt", "asset")).split())[:MAX_NAME_CHARACTERS]
    group = {"name": escape_name(name) if name else prompt, "children": parts}
    root = document.add_node(group) if len(parts) > 1 else parts[0]
    # Blender shows a node's extras as custom properties, and ignores the asset's.
    document.nodes[root]["extras"] = provenance = build_provenance(mesh)
    if origin.any():
        document.nodes[root]["translation"] = origin.tolist()
    return document.encode([root], provenance)
