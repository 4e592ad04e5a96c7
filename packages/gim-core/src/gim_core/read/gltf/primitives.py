"""One glTF primitive in its default pose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gim_core.errors import GimError
from gim_core.geometry.surface import NORMAL, TANGENT
from gim_core.read.gltf.accessors import dequantise_values, read_accessor
from gim_core.read.gltf.compression import decode_draco
from gim_core.read.gltf.document import Document, Json, get_extension
from gim_core.read.gltf.materials import MaterialBinding
from gim_core.read.submesh import Submesh, as_rgba, check_indices, transform_attributes

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def has_triangles(primitive: Json) -> bool:
    """Points and lines have no surface."""
    return primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]


def read_primitive(
    document: Document,
    primitive: Json,
    binding: MaterialBinding,
    morph_weights: Sequence[float],
    joints: np.ndarray | None,
    reads_normals: bool,
) -> Submesh:
    """In the mesh's own space, or in world space if skinned by the (J, 4, 4) `joints`."""
    textures = binding.material.pbr.textures
    extra = {texture.uv_name for texture in textures.values()}
    if reads_normals and NORMAL in primitive["attributes"]:
        extra |= {NORMAL, TANGENT} if "normal" in textures else {NORMAL}
    names = [
        name
        for name in primitive["attributes"]
        if name in ("POSITION", "COLOR_0", binding.uv_attribute, *extra)
        or (joints is not None and name.startswith(("JOINTS_", "WEIGHTS_")))
    ]
    faces, values = _decode_primitive(document, primitive, names)
    for weight, target in zip(morph_weights, primitive.get("targets", ()), strict=False):
        for name in values.keys() & target.keys() if weight else ():
            offsets = float(weight) * read_accessor(document, target[name])
            # A tangent's offset has no handedness.
            values[name] = values[name] + np.pad(offsets, ((0, 0), (0, int(name == TANGENT))))

    uv, colours = values.get(binding.uv_attribute), values.get("COLOR_0")
    if uv is not None:
        uv = uv.astype(float) @ binding.uv_transform[:, :2].T + binding.uv_transform[:, 2]
    colours = None if colours is None else as_rgba(colours)
    if colours is not None and binding.is_emissive:
        colours[:, :3] = 1
    attributes = {name: values[name] for name in names if name in extra}
    submesh = Submesh(values["POSITION"], faces, uv, colours, binding.material, attributes)
    return submesh if joints is None else _apply_skin(submesh, values, joints)


def _decode_primitive(
    document: Document, primitive: Json, names: list[str]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    faces, packed = None, dict[str, np.ndarray]()
    if draco := get_extension(primitive, "KHR_draco_mesh_compression"):
        ids = {name: id_ for name, id_ in draco["attributes"].items() if name in names}
        faces, packed = decode_draco(document.read_view(draco["bufferView"]), ids)
    values = {}
    for name in names:
        index = primitive["attributes"][name]
        if name in packed:
            values[name] = dequantise_values(packed[name], document.get_item("accessors", index))
        else:
            values[name] = read_accessor(document, index)
    count = len(values["POSITION"])
    if any(len(array) != count for array in values.values()):
        raise GimError("the attributes of a primitive differ in length; export it again")
    if faces is None:
        indexed = "indices" in primitive
        indices = read_accessor(document, primitive["indices"]) if indexed else np.arange(count)
        faces = _build_triangles(indices.ravel(), primitive.get("mode", _TRIANGLES))
    check_indices(faces, count, "vertices")
    return faces, values


def _build_triangles(indices: np.ndarray, mode: int) -> np.ndarray:
    indices = indices.astype(np.int64, casting="safe")
    if mode == _TRIANGLES and len(indices) % 3 == 0:
        return indices.reshape(-1, 3)
    if mode not in (_STRIP, _FAN):
        raise GimError(f"{len(indices):,} indices in mode {mode} are not whole triangles")
    faces = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    if mode == _FAN:
        faces[:, 0] = indices[:1]
    else:
        faces[1::2] = faces[1::2, [0, 2, 1]]
    # Strips are joined by repeating an index.
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _apply_skin(submesh: Submesh, values: dict[str, np.ndarray], joints: np.ndarray) -> Submesh:
    sets = [name.removeprefix("JOINTS_") for name in values if name.startswith("JOINTS_")]
    weights = np.hstack([values[f"WEIGHTS_{number}"] for number in sets], dtype=float)
    indices = np.hstack([values[f"JOINTS_{number}"] for number in sets]).astype(np.int64)
    weights[~weights.any(axis=1), 0] = 1  # As viewers do, so that it is not sent to the origin.
    weights /= weights.sum(axis=1, keepdims=True)
    indices[weights == 0] = 0  # Exporters leave anything in unused slots.
    check_indices(indices, len(joints), "joints of a skin")

    blend = np.zeros((len(weights), 3, 4))
    for weight, index in zip(weights.T, indices.T, strict=True):
        blend += weight[:, None, None] * joints[index, :3]
    vertices = np.einsum("vij,vj->vi", blend[..., :3], submesh.vertices) + blend[..., 3]
    handedness = (weights * np.sign(np.linalg.det(joints))[indices]).sum(axis=1)
    mirrored = handedness[submesh.faces].sum(axis=1, keepdims=True) < 0
    faces = np.where(mirrored, submesh.faces[:, ::-1], submesh.faces)
    attributes = transform_attributes(submesh.attributes, blend[..., :3])
    return replace(submesh, vertices=vertices, faces=faces, attributes=attributes)
