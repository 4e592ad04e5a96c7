"""A mesh's data, on which the writers and the texture algorithms work."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from PIL import Image

from gim_core.geometry.chart_adjacency import as_int32
from gim_core.geometry.material_maps import MaterialMaps
from gim_core.geometry.parts import Parts, find_parts
from gim_core.geometry.surface import (
    FIRST_UV_SET,
    Material,
    PbrProperties,
    Slot,
    Surface,
    TextureMap,
    Wrap,
)
from gim_core.geometry.topology import compact_vertices

MAP_SLOTS: dict[str, tuple[Slot, ...]] = {
    "orm": ("occlusion", "roughness", "metalness"),
    "emission_srgb": ("emission",),
    "tangent_normals": ("normal",),
}


@dataclass(frozen=True, eq=False)
class TexturedMesh:
    """Textured triangles, Y up. A vertex on a seam appears once per chart, at one position.

    Attributes:
        vertices: (V, 3) float64.
        faces: (F, 3) int32, counter-clockwise seen from outside.
        uv: (V, 2) float32, origin at the texture's top left. In [0, 1], unless loaded from a file.
        albedo_srgb: (H, W, 4) uint8 colour and alpha. Square, unless loaded from a file.
        grouping: Overrides what `parts` would find.
        metadata: JSON values that exported files carry, such as the prompt and seed.
        colours_linear: (V, 4) float32 RGBA in [0, 1], which multiplies the texture, or None.
        wrap: What lies outside [0, 1], along u and along v.
        nearest: Whether the texture is magnified without interpolation.
        maps: The other textures, which share `uv`, `wrap` and `nearest`.
    """

    vertices: np.ndarray
    faces: np.ndarray
    uv: np.ndarray
    albedo_srgb: np.ndarray
    grouping: Parts | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    colours_linear: np.ndarray | None = None
    wrap: tuple[Wrap, Wrap] = ("clamp", "clamp")
    nearest: bool = False
    maps: MaterialMaps = field(default_factory=MaterialMaps)

    @property
    def texture_size(self) -> tuple[int, int]:
        """The width and height of `albedo_srgb`."""
        return self.albedo_srgb.shape[1], self.albedo_srgb.shape[0]

    @property
    def largest_texture_size(self) -> tuple[int, int]:
        """The largest width and the largest height among the albedo and the maps."""
        shapes = [image.shape for image in (self.albedo_srgb, *self.maps.images.values())]
        return max(shape[1] for shape in shapes), max(shape[0] for shape in shapes)

    @cached_property
    def parts(self) -> Parts:
        """The nodes of an exported file. By default, charts that stitch together form one."""
        return self.grouping or find_parts(self.vertices, self.faces, "stitched")

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 3) the lowest and highest x, y and z."""
        return np.array([(column.min(), column.max()) for column in self.vertices.T]).T

    def take(self, faces: np.ndarray) -> Self:
        """The faces under an (F,) mask, in the parts that they are in now."""
        kept, indices = compact_vertices(self.faces[faces], np.arange(len(self.vertices)))
        return replace(self.take_vertices(indices, kept), grouping=self.parts.take(faces))

    def take_vertices(self, indices: np.ndarray, faces: np.ndarray) -> Self:
        """The vertices at (N,) `indices`, with new (F, 3) `faces` that index those."""
        colours = self.colours_linear
        return replace(
            self,
            vertices=self.vertices.take(indices, axis=0),
            faces=as_int32(faces),
            uv=self.uv.take(indices, axis=0),
            colours_linear=None if colours is None else colours.take(indices, axis=0),
        )

    def to_surface(self) -> Surface:
        material = Material(
            texture_srgb=Image.fromarray(self.albedo_srgb),
            wrap=self.wrap,
            nearest=self.nearest,
            alpha_mode="blend",
            pbr=self._build_pbr_properties(),
        )
        face_material = np.zeros(len(self.faces), np.int32)
        uv = self.uv.astype(np.float64)
        return Surface(
            vertices=self.vertices,
            faces=self.faces,
            uv=uv,
            colours_linear=self.colours_linear,
            face_material=face_material,
            materials=(material,),
            attributes={FIRST_UV_SET: uv} if self.maps.images else {},
        )

    def _build_pbr_properties(self) -> PbrProperties:
        textures: dict[Slot, TextureMap] = {}
        for name, image in self.maps.images.items():
            texture = TextureMap(image=Image.fromarray(image), wrap=self.wrap, nearest=self.nearest)
            textures |= dict.fromkeys(MAP_SLOTS[name], texture)
        strength = self.maps.emission_strength * ("emission" in textures)
        pbr = PbrProperties(emission_linear=(strength, strength, strength), textures=textures)
        return replace(pbr, roughness=1.0, metalness=1.0) if "roughness" in textures else pbr
