"""A GLB file with named objects, which have levels of detail and colliders, on one material."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gim_core.geometry.material_maps import is_constant
from gim_core.geometry.node_names import escape_name
from gim_core.geometry.normals import compute_shading
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.write.common import build_provenance, get_version
from gim_core.write.glb_document import GlbDocument
from gim_core.write.glb_geometry import choose_origins
from gim_core.write.glb_materials import classify_face_modes, select_images
from gim_core.write.materials import Finishes, find_finishes


@dataclass(frozen=True, kw_only=True)
class SceneObject:
    """Attributes:
    meshes: Each of their parts becomes a node. Their own textures decide the alpha modes.
    colliders: The vertices and faces of each node that has no material, by name.
    uv_offset, uv_scale: (2,) where those textures lie in the scene's.
    """

    name: str
    meshes: Sequence[TexturedMesh]
    colliders: Mapping[str, tuple[np.ndarray, np.ndarray]]
    crease_degrees: float
    translation: np.ndarray = field(default_factory=lambda: np.zeros(3))
    uv_offset: np.ndarray = field(default_factory=lambda: np.zeros(2))
    uv_scale: np.ndarray = field(default_factory=lambda: np.ones(2))


def list_scene_images(textures: TexturedMesh) -> dict[str, np.ndarray]:
    """The images that `encode_scene` uses, by key."""
    return select_images(textures, _choose_finish(textures))


def encode_scene(
    objects: Sequence[SceneObject],
    textures: TexturedMesh,
    name: str,
    image_files: Mapping[str, str] | None = None,
) -> bytes:
    """`name` is the material's. `image_files` has the name of an external file for each image."""
    document = GlbDocument(textures, _choose_finish(textures), name)
    roots = [_add_object(document, each, textures) for each in objects]
    extras = document.nodes[roots[0]]["extras"] if len(roots) == 1 else {"version": get_version()}
    return document.encode(roots, extras, image_files)


def _choose_finish(textures: TexturedMesh) -> Finishes:
    """One finish for all faces, so a varying ORM map is written as a texture."""
    if is_constant(orm := textures.maps.get_image("orm")):
        return find_finishes(textures)
    return Finishes(factors=[(1, 1)], of_face=np.zeros(len(textures.faces), np.int64), texture=orm)


def _add_object(document: GlbDocument, scene_object: SceneObject, textures: TexturedMesh) -> int:
    """Return its root, which is its render node if it has only one."""
    origin, children = choose_origins(scene_object.meshes[0])[0], []
    for mesh in scene_object.meshes:
        shading = compute_shading(mesh.vertices, mesh.faces, scene_object.crease_degrees)
        uv = mesh.uv * scene_object.uv_scale + scene_object.uv_offset
        # A shared normal map needs tangents on every mesh.
        mapped = replace(mesh, uv=uv, maps=textures.maps)
        origins = np.tile(origin, (len(mesh.parts.names), 1))
        children += document.add_parts(mapped, shading, origins, classify_face_modes(mesh))
    group = {"name": escape_name(scene_object.name)}
    root = children.pop() if len(children) == 1 else document.add_node(group)
    for name, (vertices, faces) in scene_object.colliders.items():
        children.append(document.add_collider(name, vertices - origin, faces))
    node = document.nodes[root]
    node["extras"] = build_provenance(scene_object.meshes[0])
    if children:
        node["children"] = children
    if (translation := origin + scene_object.translation).any():
        node["translation"] = translation.tolist()
    return root
