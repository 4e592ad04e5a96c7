"""The 12-channel arrays of omages (Yan et al. 2024, https://github.com/3dlg-hcvc/omages).

They are baked in Blender, so Z is up, row 0 is at the bottom, and the albedo is linear.
"""

import numpy as np
from numpy.typing import ArrayLike

from gim_core.errors import GimError
from gim_core.files import PathLike, check_output, stage_output
from gim_core.geometry.material_maps import METALNESS, ROUGHNESS
from gim_core.image.construction import build_geometry_image
from gim_core.image.geometry_image import GeometryImage
from gim_core.image.texel_attributes import downsample_image
from gim_core.texture.map_levels import LINEAR_LEVELS
from gim_core.texture.srgb import convert_linear_to_srgb

OMAGE_KEY = "arr_0"
POSITION, OCCUPANCY, NORMAL, ALBEDO, METAL, ROUGH = slice(3), 3, slice(4, 7), slice(7, 10), 10, 11
GEOMETRY_CHANNELS, ALL_CHANNELS = 4, 12
MAX_LEVEL = 65535
# A generated array overshoots [0, 1] slightly. One in [-1, 1] goes far beyond this.
MAX_OVERSHOOT = 0.5


def convert_from_omage(omage: ArrayLike) -> GeometryImage:
    """Convert an (R, R, 12) array, or its first 4 channels, of uint16 or of floats in [0, 1]."""
    array = np.asarray(omage)
    is_square = array.ndim == 3 and 0 < len(array) == array.shape[1]
    if not is_square or array.shape[2] not in (GEOMETRY_CHANNELS, ALL_CHANNELS):
        raise GimError(f"expected an omage as (R, R, 12) or (R, R, 4), got {array.shape}")
    if array.dtype != np.uint16 and array.dtype.kind != "f":
        raise GimError(f"expected an omage as uint16 or floats, got {array.dtype}")
    values = array[::-1].astype(np.float32) / (MAX_LEVEL if array.dtype == np.uint16 else 1)
    if not -MAX_OVERSHOOT <= values.min() <= values.max() <= 1 + MAX_OVERSHOOT:
        raise GimError(
            f"expected an omage from 0 to 1, got {values.min():.3g} to {values.max():.3g}"
        )
    values = values.clip(0, 1)
    positions, mask = _rotate_to_y_up(2 * values[..., POSITION] - 1), values[..., OCCUPANCY] > 0.5
    if not values[..., GEOMETRY_CHANNELS:].any():
        return build_geometry_image(positions, mask)
    return build_geometry_image(
        positions,
        mask,
        albedo_srgb=convert_linear_to_srgb(values[..., ALBEDO]).clip(0, 1),
        normals=_rotate_to_y_up(2 * values[..., NORMAL] - 1),
        roughness=values[..., ROUGH],
        metalness=values[..., METAL],
    )


def convert_to_omage(image: GeometryImage) -> np.ndarray:
    """(R, R, 12) uint16, 0 outside the mask. It has no alpha, occlusion, emission or scale."""
    resolution = image.resolution
    orm = downsample_image(image.get_material_maps().get_image("orm"), resolution) / 255
    values = np.ones((resolution, resolution, ALL_CHANNELS), np.float32)
    values[..., POSITION] = _rotate_to_z_up(image.get_cartesian_positions()) / 2 + 0.5
    values[..., NORMAL] = _rotate_to_z_up(image.compute_normals()) / 2 + 0.5
    values[..., ALBEDO] = downsample_image(LINEAR_LEVELS[image.albedo_srgb[..., :3]], resolution)
    values[..., METAL], values[..., ROUGH] = orm[..., METALNESS], orm[..., ROUGHNESS]
    levels = np.rint(MAX_LEVEL * values.clip(0, 1)).astype(np.uint16) * image.mask[..., None]
    return np.ascontiguousarray(levels[::-1])


def save_omage(image: GeometryImage, path: PathLike) -> None:
    """Write a .npz file as in omages' dataset. `gim_core.load` reads it too."""
    check_output(path, ".npz")
    with stage_output(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, convert_to_omage(image))


def _rotate_to_y_up(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., [0, 2, 1]] * np.array([1, 1, -1], np.float32)


def _rotate_to_z_up(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., [0, 2, 1]] * np.array([1, -1, 1], np.float32)
