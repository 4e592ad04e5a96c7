"""The textures that accompany the albedo, as glTF's metallic-roughness model defines them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gim_core.errors import GimError

DEFAULT_ROUGHNESS = 0.8
OCCLUSION, ROUGHNESS, METALNESS = range(3)
# What a missing map stands for.
DEFAULT_TEXELS = {
    "orm": (255, round(255 * DEFAULT_ROUGHNESS), 0),
    "emission_srgb": (0, 0, 0),
    "tangent_normals": (128, 128, 255),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class MaterialMaps:
    """(H, W, 3) uint8 images over the albedo's UV square. A constant is 1×1, and a default None.

    Attributes:
        orm: Occlusion, roughness and metalness, linear. The default is 1, 0.8 and 0.
        emission_srgb: Emitted colour.
        emission_strength: The factor on the linear emission, at least 1.
        tangent_normals: A mesh's normal map: +X is along u, and +Y is up the image. A geometry
            image has object-space `normals` instead.
    """

    orm: np.ndarray | None = None
    emission_srgb: np.ndarray | None = None
    emission_strength: float = 1.0
    tangent_normals: np.ndarray | None = None

    def __post_init__(self) -> None:
        for name, image in self.images.items():
            if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
                raise GimError(
                    f"expected {name} as uint8 (H, W, 3), got {image.dtype} {image.shape}"
                )
        if not 1 <= self.emission_strength < np.inf:
            raise GimError(
                f"expected emission_strength of at least 1, got {self.emission_strength}"
            )

    @property
    def images(self) -> dict[str, np.ndarray]:
        """The maps that are present, by field name."""
        return {
            name: image for name in DEFAULT_TEXELS if (image := getattr(self, name)) is not None
        }

    def get_image(self, name: str) -> np.ndarray:
        """The map `name`, or its default as a 1×1 image."""
        return self.images.get(name, np.array([[DEFAULT_TEXELS[name]]], np.uint8))

    def transform_images(self, function: Callable[[np.ndarray], np.ndarray]) -> MaterialMaps:
        """Apply `function` to each map that is not constant."""
        changed = {name: function(x) for name, x in self.images.items() if not is_constant(x)}
        return replace(self, **changed)  # type: ignore[arg-type]


def is_constant(image: np.ndarray) -> bool:
    return image.shape[:2] == (1, 1)


def build_material_maps(
    images: dict[str, np.ndarray], emission_strength: float = 1.0
) -> MaterialMaps:
    """Leave out the `images` that are constant at their default."""
    kept = {
        name: image
        for name, image in images.items()
        if not is_constant(image) or tuple(image[0, 0]) != DEFAULT_TEXELS[name]
    }
    return MaterialMaps(emission_strength=emission_strength, **kept)


def quantise_unit_values(values: np.ndarray) -> np.ndarray:
    """Values in [0, 1] as uint8 levels."""
    return np.rint(255 * values.clip(0, 1)).astype(np.uint8)
