"""What every reader yields, and how those parts are checked and joined into a `Surface`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from gim_core.errors import GimError
from gim_core.geometry.surface import NORMAL, TANGENT, Material, Surface
from gim_core.read.diagnostics import emit_colour_warning
from gim_core.read.limits import check_limit
from gim_core.read.pbr import remove_textures
from gim_core.texture.srgb import convert_srgb_to_linear


@dataclass(frozen=True)
class Submesh:
    """Triangles of one material. The arrays mean what they do in `Surface`, in any precision."""

    vertices: np.ndarray
    faces: np.ndarray
    uv: np.ndarray | None
    colours_linear: np.ndarray | None
    material: Material
    attributes: Mapping[str, np.ndarray] = field(default_factory=dict)


def check_indices(indices: np.ndarray, count: int, what: str) -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        raise GimError(f"an index points outside the {count:,} {what}; export the mesh again")


def as_rgba(colours: np.ndarray) -> np.ndarray:
    """(N, 3 or 4) to (N, 4), opaque where there was no alpha."""
    rgba = np.ones((len(colours), 4))
    rgba[:, : colours.shape[1]] = colours
    return rgba


def convert_srgb_to_linear_rgba(colours_srgb: np.ndarray) -> np.ndarray:
    """(N, 3 or 4) in [0, 1] to linear RGBA. Alpha has no transfer function."""
    rgba = as_rgba(colours_srgb)
    rgba[:, :3] = convert_srgb_to_linear(rgba[:, :3])
    return rgba


def as_factor(rgba: Iterable[float]) -> tuple[float, float, float, float]:
    values = np.array(list(rgba), float)
    _check_finite(values, "a material's colour")
    red, green, blue, alpha = values.clip(0, 1).tolist()
    return red, green, blue, alpha


def build_vertex_colour_material(colours: np.ndarray | None) -> Material:
    """White, under RGBA vertex colours. An alpha of 0 throughout is a field left unfilled."""
    blended = colours is not None and colours[:, 3].any() and (colours[:, 3] < 1).any()
    return Material(alpha_mode="blend" if blended else "opaque")


def flip_v(uv: np.ndarray) -> np.ndarray:
    """Move the origin from the bottom left to the top left."""
    return uv * (1, -1) + (0, 1)


def take_vertices(submesh: Submesh, kept: np.ndarray, faces: np.ndarray) -> Submesh:
    """The part over the vertices `kept`, with new `faces` that index those."""
    uv, colours = (None if a is None else a[kept] for a in (submesh.uv, submesh.colours_linear))
    attributes = {name: values[kept] for name, values in submesh.attributes.items()}
    return Submesh(submesh.vertices[kept], faces, uv, colours, submesh.material, attributes)


def remove_unused_vertices(submesh: Submesh) -> Submesh:
    """Drop unused vertices, which would otherwise count towards the bounding box."""
    check_indices(submesh.faces, len(submesh.vertices), "vertices")
    used = np.zeros(len(submesh.vertices), bool)
    used[submesh.faces] = True
    if used.all():
        return submesh
    kept = np.flatnonzero(used)
    renumbered = np.empty(len(used), np.int32)
    renumbered[kept] = np.arange(len(kept))
    return take_vertices(submesh, kept, renumbered[submesh.faces])


def split_by_label(submesh: Submesh, labels: np.ndarray) -> Iterator[tuple[int, Submesh]]:
    """Each of the (F,) labels that occurs, in rising order, and the faces that carry it."""
    order = np.argsort(labels, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if len(group):
            yield (
                int(labels[group[0]]),
                remove_unused_vertices(replace(submesh, faces=submesh.faces[group])),
            )


def instantiate_submesh(submesh: Submesh, matrices: np.ndarray) -> Submesh:
    """One copy of the part for each of the (N, 4, 4) matrices."""
    submesh = remove_unused_vertices(submesh)
    copies, count = len(matrices), len(submesh.vertices)
    check_limit("triangles", copies * len(submesh.faces))
    linear = matrices[:, :3, :3]
    vertices = submesh.vertices.astype(float) @ linear.transpose(0, 2, 1) + matrices[:, None, :3, 3]
    faces = submesh.faces + count * np.arange(copies)[:, None, None]
    mirrored = np.linalg.det(linear) < 0
    faces[mirrored] = faces[mirrored][..., ::-1]
    uv, colours = (
        None if a is None else np.tile(a, (copies, 1)) for a in (submesh.uv, submesh.colours_linear)
    )
    attributes = {
        name: np.broadcast_to(values, (copies, *values.shape[-2:])).reshape(copies * count, -1)
        for name, values in transform_attributes(submesh.attributes, linear[:, None]).items()
    }
    return Submesh(
        vertices.reshape(-1, 3), faces.reshape(-1, 3), uv, colours, submesh.material, attributes
    )


def transform_attributes(
    attributes: Mapping[str, np.ndarray], linear: np.ndarray
) -> dict[str, np.ndarray]:
    """Apply (..., 3, 3) matrices, which broadcast with the vertices, to normals and tangents."""
    result = dict(attributes)
    if NORMAL not in attributes:
        return result
    sign = np.where(np.linalg.det(linear) < 0, -1, 1)[..., None]
    # The cofactors are a multiple of the inverse transpose, and exist for a singular matrix too.
    cofactors = np.cross(np.roll(linear, -1, axis=-2), np.roll(linear, 1, axis=-2))
    result[NORMAL] = np.einsum("...ij,...j->...i", cofactors, attributes[NORMAL]) * sign
    if (tangents := attributes.get(TANGENT)) is not None:
        directions = np.einsum("...ij,...j->...i", linear, tangents[:, :3])
        result[TANGENT] = np.concatenate([directions, tangents[:, 3:] * sign], axis=-1)
    return result


def assemble_surface(source: Iterable[Submesh], name: str) -> Surface:
    submeshes: list[Submesh] = []
    triangles = 0
    for submesh in source:
        triangles += len(submesh.faces)
        check_limit("triangles", triangles)
        submeshes += [
            remove_unused_vertices(group)
            for group in _split_unmapped(_remove_unmapped_textures(submesh, name), name)
            if len(group.faces)
        ]
    if not submeshes:
        raise GimError("expected triangles, found none; points, lines and curves have no surface")

    starts = np.cumsum([0] + [len(submesh.vertices) for submesh in submeshes])
    vertices = np.concatenate([submesh.vertices for submesh in submeshes], dtype=np.float64)
    _check_finite(vertices, "a vertex position")
    uv = np.full((len(vertices), 2), np.nan)
    coloured = any(submesh.colours_linear is not None for submesh in submeshes)
    colours = np.ones((len(vertices), 4), np.float32) if coloured else None
    faces, attributes = [], dict[str, np.ndarray]()
    for submesh, start, end in zip(submeshes, starts, starts[1:], strict=False):
        faces.append(submesh.faces.astype(np.int32) + np.int32(start))
        for key, values in submesh.attributes.items():
            if key not in attributes:
                attributes[key] = np.full((len(vertices), values.shape[1]), np.nan)
            attributes[key][start:end] = np.where(np.isfinite(values), values, np.nan)
        if submesh.uv is not None:
            uv[start:end] = submesh.uv
        if colours is not None and submesh.colours_linear is not None:
            _check_finite(submesh.colours_linear, "a vertex colour")
            colours[start:end] = submesh.colours_linear.clip(0, 1)
    uv[~_is_mapped(uv)] = np.nan

    # By identity, as comparing materials would compare their pixels.
    materials = {id(submesh.material): submesh.material for submesh in submeshes}
    numbers = {key: number for number, key in enumerate(materials)}
    part_material = np.array([numbers[id(submesh.material)] for submesh in submeshes], np.int32)
    face_material = part_material.repeat([len(submesh.faces) for submesh in submeshes])
    distinct = tuple(materials.values())
    if all(material.is_unlit for material in distinct):  # The emission is the colour, not a glow.
        distinct = tuple(replace(x, pbr=remove_textures(x.pbr, ["emission"])) for x in distinct)
    return Surface(
        vertices, np.concatenate(faces), uv, colours, face_material, distinct, attributes
    )


def _remove_unmapped_textures(submesh: Submesh, name: str) -> Submesh:
    pbr = submesh.material.pbr
    slots = [slot for slot, x in pbr.textures.items() if x.uv_name not in submesh.attributes]
    if not slots:
        return submesh
    emit_colour_warning(name, f"some faces have no UVs for their {slots[0]} map, so it is ignored")
    return replace(submesh, material=replace(submesh.material, pbr=remove_textures(pbr, slots)))


def _split_unmapped(submesh: Submesh, name: str) -> Iterator[Submesh]:
    """Give the texture's mean colour to faces that have a texture but no UVs."""
    texture = submesh.material.texture_srgb
    if texture is None or (submesh.uv is not None and np.isfinite(submesh.uv).all()):
        yield submesh
        return
    check_indices(submesh.faces, len(submesh.vertices), "vertices")
    mapped = np.zeros(len(submesh.faces), bool)
    if submesh.uv is not None:
        mapped = _is_mapped(submesh.uv)[submesh.faces].all(axis=1)
    yield replace(submesh, faces=submesh.faces[mapped])
    if not mapped.all():
        emit_colour_warning(
            name, "some textured faces have no UVs, so they take their texture's mean colour"
        )
        mean = convert_srgb_to_linear_rgba(np.asarray(texture.reduce(texture.size))[0] / 255)[0]
        factor = as_factor(mean * submesh.material.factor_linear)
        plain = replace(submesh.material, factor_linear=factor, texture_srgb=None)
        yield replace(submesh, faces=submesh.faces[~mapped], material=plain)


def _is_mapped(uv: np.ndarray) -> np.ndarray:
    return np.isfinite(uv[:, 0] + uv[:, 1])


def _check_finite(values: np.ndarray, what: str) -> None:
    if not np.isfinite(values).all():
        raise GimError(f"{what} is NaN or infinite; repair the mesh and export it again")
