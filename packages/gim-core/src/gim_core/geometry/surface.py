"""A source mesh with everything that decides its shape and materials, and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from PIL import Image

from gim_core.geometry.material_maps import DEFAULT_ROUGHNESS

Wrap = Literal["repeat", "clamp", "mirror"]
Slot = Literal["normal", "occlusion", "roughness", "metalness", "emission"]
# Keys of `Surface.attributes`, as glTF names them.
NORMAL, TANGENT, FIRST_UV_SET = "NORMAL", "TANGENT", "TEXCOORD_0"


@dataclass(frozen=True, eq=False, kw_only=True)
class TextureMap:
    """A texture other than the base colour. `wrap` and `nearest` are as in `Material`.

    Attributes:
        image: A decoded "RGB" or "RGBA" image.
        uv_name: Its UV set in `Surface.attributes`.
        uv_transform: The (2, 3) affine map that is applied to those UVs.
        channel: Where a scalar is. By default occlusion is red, roughness green, metalness blue.
    """

    image: Image.Image
    uv_name: str = FIRST_UV_SET
    uv_transform: np.ndarray = field(default_factory=lambda: np.eye(2, 3))
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False
    channel: int | None = None

    @property
    def sampling_key(self) -> tuple:
        """Equal for maps that give the same texels."""
        return id(self.image), self.uv_name, self.uv_transform.tobytes(), self.wrap, self.nearest

    def get_channel(self, default: int) -> int:
        return default if self.channel is None else self.channel

    def transform_uv(self, uv: np.ndarray) -> np.ndarray:
        return uv @ self.uv_transform[:, :2].T + self.uv_transform[:, 2]


@dataclass(frozen=True, kw_only=True)
class PbrProperties:
    """The rest of glTF's metallic-roughness material. Each factor applies to its slot's texture."""

    roughness: float = DEFAULT_ROUGHNESS
    metalness: float = 0.0
    emission_linear: tuple[float, float, float] = (0.0, 0.0, 0.0)
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    textures: Mapping[Slot, TextureMap] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Material:
    """Base colour as glTF defines it: factor × texture × vertex colour, in linear light.

    Attributes:
        factor_linear: RGBA in [0, 1].
        texture_srgb: A decoded "RGB" or "RGBA" image. Materials that share a file share the object.
        wrap: What lies outside [0, 1], along u and along v.
        nearest: Whether the texture is magnified without blending, as pixel art is.
        alpha_mode: "opaque" ignores alpha, and "mask" rounds it at `alpha_cutoff`.
        is_unlit: Whether the base colour stands in for an emission over black.
    """

    factor_linear: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    texture_srgb: Image.Image | None = None
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    pbr: PbrProperties = field(default_factory=PbrProperties)
    is_unlit: bool = False


@dataclass(frozen=True)
class Surface:
    """Triangles in world space, with every transform applied.

    Attributes:
        vertices: (V, 3) float64, finite, in the source's units. They need not be welded.
        faces: (F, 3) int32, counter-clockwise seen from outside.
        uv: (V, 2) float64 in the base-colour texture, origin at its top left; NaN where missing.
        colours_linear: (V, 4) float32 RGBA in [0, 1], or None when no vertex has a colour.
        face_material: (F,) int32 index into `materials`.
        attributes: (V, K) float64, NaN where missing: the UV sets of the materials' other maps,
            and "NORMAL" and "TANGENT" if they are needed. Such a vertex has only one material.
    """

    vertices: np.ndarray
    faces: np.ndarray
    uv: np.ndarray
    colours_linear: np.ndarray | None
    face_material: np.ndarray
    materials: tuple[Material, ...]
    attributes: Mapping[str, np.ndarray] = field(default_factory=dict)


def normalise_surface(surface: Surface) -> tuple[Surface, tuple[float, ...], float]:
    """Centre the faces' bounding box, and scale its longest side to [-1, 1]."""
    used = np.zeros(len(surface.vertices), bool)
    used[surface.faces] = True
    low, high = np.array([(axis[used].min(), axis[used].max()) for axis in surface.vertices.T]).T
    centre, scale = (low + high) / 2, float((high - low).max() / 2) or 1.0
    vertices = ((surface.vertices - centre) / scale).clip(-1, 1)
    return replace(surface, vertices=vertices), tuple(centre.tolist()), scale
