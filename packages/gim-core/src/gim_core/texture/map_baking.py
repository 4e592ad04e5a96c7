"""Evaluate a surface's material maps and shading normals at sampled points."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gim_core.geometry.chart_adjacency import as_int32
from gim_core.geometry.material_maps import MaterialMaps, build_material_maps
from gim_core.geometry.normals import CREASE_DEGREES, compute_shading
from gim_core.geometry.surface import NORMAL, TANGENT, Material, Slot, Surface, TextureMap
from gim_core.geometry.tangents import compute_tangents
from gim_core.geometry.textured_mesh import MAP_SLOTS
from gim_core.geometry.topology import label_points
from gim_core.texture.interpolation import SurfaceSamples
from gim_core.texture.map_levels import compute_emission_levels, compute_orm_levels
from gim_core.texture.normal_maps import Frames, convert_normals, decode_normal_map

# `bake_albedo` with everything but the surface bound.
type Bake = Callable[[Surface], np.ndarray]


def bake_material_maps(
    surface: Surface, source_face: np.ndarray, samples: SurfaceSamples, bake: Bake
) -> MaterialMaps:
    """Only the textures that `surface` has are sampled, and a constant stays 1×1."""
    sampler = _SlotSampler(surface, source_face, samples, bake)
    properties = [material.pbr for material in surface.materials]
    strength = max(1.0, *(max(pbr.emission_linear) for pbr in properties))
    orm = [compute_orm_levels(pbr) for pbr in properties]
    emission = [compute_emission_levels(pbr, strength) for pbr in properties]
    images = {
        "orm": sampler.bake_channels(MAP_SLOTS["orm"], np.array(orm)),
        "emission_srgb": sampler.bake_channels(("emission",) * 3, np.array(emission)),
    }
    return build_material_maps(images, strength)


def bake_normals(
    surface: Surface, source_face: np.ndarray, samples: SurfaceSamples, bake: Bake
) -> np.ndarray:
    """(A, A, 3) float16 object-space normals, with the normal maps applied; 0 without a sample."""
    sampler = _SlotSampler(surface, source_face, samples, bake)
    vectors = np.broadcast_to(np.array([0, 0, 1], np.float32), (*samples.face.shape, 3))
    if (texels := sampler.sample_slot("normal")) is not None:
        scales = np.array(
            [
                (material.pbr.normal_scale * ("normal" in material.pbr.textures),) * 2 + (1,)
                for material in surface.materials
            ],
            np.float32,
        )
        vectors = decode_normal_map(texels[..., :3]) * scales.take(sampler.material_at, axis=0)
    frames = _build_source_frames(surface, source_face)
    return convert_normals(frames, samples, vectors, to_tangent_space=False).astype(np.float16)


class _SlotSampler:
    """Samples texture slots. Those with the same textures, as in a packed map, share a bake."""

    def __init__(
        self, surface: Surface, source_face: np.ndarray, samples: SurfaceSamples, bake: Bake
    ) -> None:
        self._surface, self._samples, self._bake = surface, samples, bake
        self._face_material = surface.face_material.take(source_face)
        self._baked: dict[tuple, np.ndarray] = {}

    @property
    def material_at(self) -> np.ndarray:
        """(A, A) each sample's material; an arbitrary one where there is no sample."""
        return self._face_material.take(self._samples.face)

    def sample_slot(self, slot: Slot) -> np.ndarray | None:
        """(A, A, 4) uint8, white on materials without that texture. None if none has it."""
        textures = _list_textures(self._surface, slot)
        if not any(textures):
            return None
        key = tuple(texture and texture.sampling_key for texture in textures)
        if key not in self._baked:
            materials = tuple(
                Material(texture_srgb=texture.image, wrap=texture.wrap, nearest=texture.nearest)
                if texture
                else Material()
                for texture in textures
            )
            uv = _gather_uv(self._surface, textures, is_transformed=True)
            self._baked[key] = self._bake(
                replace(self._surface, uv=uv, colours_linear=None, materials=materials)
            )
        return self._baked[key]

    def bake_channels(self, slots: Sequence[Slot], levels: np.ndarray) -> np.ndarray:
        """Look up one slot for each channel, in each material's (M, 3, 256) `levels`."""
        sampled, constants = [self.sample_slot(slot) for slot in slots], levels[:, :, 255]
        if all(texels is None for texels in sampled) and (constants == constants[0]).all():
            return constants[None, :1]
        # The last row is for the texels without a sample.
        material_at = np.append(self._face_material, np.int32(len(levels))).take(self._samples.face)
        levels = np.pad(levels, ((0, 1), (0, 0), (0, 0)))
        image = levels[:, :, 255].take(material_at, axis=0)
        for channel, (slot, texels) in enumerate(zip(slots, sampled, strict=True)):
            if texels is not None:
                values = self._select_channel(slot, channel, texels, material_at)
                image[..., channel] = levels[:, channel].take(material_at * 256 + values)
        return image

    def _select_channel(
        self, slot: Slot, channel: int, texels: np.ndarray, material_at: np.ndarray
    ) -> np.ndarray:
        textures = _list_textures(self._surface, slot)
        channels = [texture.get_channel(channel) if texture else -1 for texture in textures]
        first, *others = set(channels) - {-1}
        values = texels[..., first]
        for other in others:
            is_other = np.take([*channels, -1], material_at) == other
            values = np.where(is_other, texels[..., other], values)
        return values


def _list_textures(surface: Surface, slot: Slot) -> list[TextureMap | None]:
    return [material.pbr.textures.get(slot) for material in surface.materials]


def _gather_uv(
    surface: Surface, textures: Sequence[TextureMap | None], is_transformed: bool
) -> np.ndarray:
    """(V, 2) each vertex's UVs in its material's texture. No vertex has two materials."""
    vertex_material = np.zeros(len(surface.vertices), np.int32)
    vertex_material[surface.faces] = surface.face_material[:, None]
    uv = np.zeros((len(surface.vertices), 2))
    for index, texture in enumerate(textures):
        if texture:
            vertices = np.flatnonzero(vertex_material == index)
            values = np.nan_to_num(surface.attributes[texture.uv_name].take(vertices, axis=0))
            uv[vertices] = texture.transform_uv(values) if is_transformed else values
    return uv


def _build_source_frames(surface: Surface, source_face: np.ndarray) -> Frames:
    """The source's own normals and tangents where it has them, and computed ones elsewhere."""
    faces, vertices = as_int32(surface.faces.take(source_face, axis=0)), surface.vertices
    source, corners = np.arange(len(vertices)), faces
    normals, has_normals = _get_unit_vectors(surface, NORMAL, faces, 3)
    if not has_normals.all():
        shading = compute_shading(vertices, faces, CREASE_DEGREES)
        corners = np.where(has_normals[:, None], faces, shading.faces + np.int32(len(vertices)))
        source, normals = np.r_[source, shading.source], np.r_[normals, shading.normals]

    stored, has_tangents = _get_unit_vectors(surface, TANGENT, faces, 4)
    textures = _list_textures(surface, "normal")
    if not any(textures) or (has_tangents & has_normals).all():
        return Frames(normals=normals, normal_index=corners, tangents=stored, tangent_index=faces)
    # glTF derives tangents from the UV set, before the texture's transform.
    uv = _gather_uv(surface, textures, is_transformed=False).take(source, axis=0)
    points = vertices.take(source, axis=0)
    welded, first = label_points(np.hstack([points, normals, uv]))
    tangents, index = compute_tangents(points[first], normals[first], uv[first], welded[corners])
    index = np.where((has_tangents & has_normals)[:, None], faces + np.int32(len(tangents)), index)
    return Frames(
        normals=normals, normal_index=corners, tangents=np.r_[tangents, stored], tangent_index=index
    )


def _get_unit_vectors(
    surface: Surface, name: str, faces: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """(V, width) float32 values of an attribute, and (F,) whether each face's three are valid."""
    values = np.zeros((len(surface.vertices), width), np.float32)
    if name not in surface.attributes:
        return values, np.zeros(len(faces), bool)
    stored = surface.attributes[name]
    lengths = np.sqrt(np.einsum("vi,vi->v", stored[:, :3], stored[:, :3]))
    is_valid = np.isfinite(lengths) & (lengths > 0)
    np.divide(stored[:, :3], lengths[:, None], out=values[:, :3], where=is_valid[:, None])
    values[:, 3:] = np.where(stored[:, 3:] < 0, -1, 1)
    return values, is_valid.take(faces.T).all(axis=0)
