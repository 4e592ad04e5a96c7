"""Build a geometry image from a caller's own arrays."""

import numpy as np
from numpy.typing import ArrayLike

from gim_core.errors import GimError
from gim_core.geometry.material_maps import (
    DEFAULT_ROUGHNESS,
    build_material_maps,
    quantise_unit_values,
)
from gim_core.image.geometry_image import GeometryImage
from gim_core.texture.limits import MAX_RESOLUTION

DEFAULT_ALBEDO_SRGB = 0.8


def build_geometry_image(
    positions: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    albedo_srgb: ArrayLike = DEFAULT_ALBEDO_SRGB,
    normals: ArrayLike | None = None,
    roughness: ArrayLike = DEFAULT_ROUGHNESS,
    metalness: ArrayLike = 0.0,
    occlusion: ArrayLike = 1.0,
    emission_srgb: ArrayLike = 0.0,
    exact_seams: bool = False,
) -> GeometryImage:
    """Check, convert and normalise arrays of any numeric type. Values outside `mask` may be NaN.

    Each material argument is a constant or a square image of any size, as uint8 levels or as
    numbers from 0 to 1.

    Args:
        positions: (R, R, 3) x, y, z in any units, which `decode` restores.
        mask: (R, R) of 0 and 1. By default, the texels whose positions are finite.
        albedo_srgb: Grey, RGB or RGBA.
        normals: (R, R, 3) object-space shading normals, of any length.
        exact_seams: Whether charts that meet hold identical points, so that none needs stitching.

    Raises:
        GimError: An argument has the wrong shape or range, or the mask makes no triangle.
    """
    points = _as_numbers("positions", positions).astype(np.float64)
    resolution = len(points) if points.ndim else 0
    if points.shape != (resolution, resolution, 3) or not 2 <= resolution <= MAX_RESOLUTION:
        raise GimError(
            f"expected positions as (R, R, 3) with R from 2 to {MAX_RESOLUTION}, got {points.shape}"
        )
    valid = np.isfinite(points).all(axis=2) if mask is None else _as_mask(mask, resolution)
    rows = valid[:-1].astype(np.int8) + valid[1:]
    if (rows[:, :-1] + rows[:, 1:]).max() < 3:
        raise GimError("expected a mask with at least 3 texels in some 2×2 block, got none")
    points = _check_vectors("positions", points, valid)
    low, high = points[valid].min(axis=0), points[valid].max(axis=0)
    centre, scale = (low + high) / 2, float((high - low).max() / 2)
    if not scale:
        raise GimError(f"expected positions that span a surface, got only {low.tolist()}")

    albedo = _as_levels("albedo_srgb", albedo_srgb, valid, (1, 3, 4))
    size = resolution if len(albedo) == 1 else len(albedo)
    rgba = np.full((size, size, 4), 255, np.uint8)
    rgba[..., : max(albedo.shape[2], 3)] = albedo
    scalars = {"occlusion": occlusion, "roughness": roughness, "metalness": metalness}
    planes = [_as_levels(name, values, valid, (1,)) for name, values in scalars.items()]
    if len(sizes := {len(plane) for plane in planes} - {1}) > 1:
        raise GimError(f"expected {', '.join(scalars)} of one size, got {sorted(sizes)}")
    emission = _as_levels("emission_srgb", emission_srgb, valid, (1, 3))
    images = {
        "orm": np.dstack(np.broadcast_arrays(*planes)),
        "emission_srgb": emission.repeat(3 // emission.shape[2], axis=2),
    }
    return GeometryImage(
        positions=((points - centre) / scale * valid[..., None]).clip(-1, 1).astype(np.float32),
        mask=valid,
        albedo_srgb=rgba,
        centre=tuple(centre.tolist()),
        scale=scale,
        exact_seams=exact_seams,
        maps=build_material_maps(images),
        normals=None if normals is None else _as_unit_normals(normals, valid),
    )


def _as_numbers(name: str, values: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise GimError(
            f"expected {name} as a rectangular array, got rows of several sizes"
        ) from error
    if array.dtype.kind not in "biuf":
        raise GimError(f"expected {name} as numbers, got {array.dtype}")
    return array


def _as_mask(values: ArrayLike, resolution: int) -> np.ndarray:
    mask = _as_numbers("mask", values)
    if mask.shape != (resolution, resolution):
        raise GimError(f"expected mask as {(resolution, resolution)}, got {mask.shape}")
    if (others := mask[(mask != 0) & (mask != 1)]).size:
        raise GimError(f"expected mask values of 0 or 1, got {others[0]:.3g}; pass mask > 0.5")
    return mask.astype(bool)


def _check_vectors(name: str, vectors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return `vectors` with zeros outside `mask`."""
    if vectors.shape != (*mask.shape, 3):
        raise GimError(f"expected {name} as {(*mask.shape, 3)}, got {vectors.shape}")
    if len(invalid := np.argwhere(mask & ~np.isfinite(vectors).all(axis=2))):
        row, column = invalid[0].tolist()
        raise GimError(
            f"expected finite {name} under the mask, got {vectors[row, column].tolist()} "
            f"at row {row}, column {column}"
        )
    return np.where(mask[..., None], vectors, 0)


def _as_unit_normals(values: ArrayLike, mask: np.ndarray) -> np.ndarray:
    normals = _check_vectors("normals", _as_numbers("normals", values).astype(np.float64), mask)
    lengths = np.linalg.norm(normals, axis=2, keepdims=True)
    return (normals / np.maximum(lengths, 1e-300)).astype(np.float16)


def _as_levels(
    name: str, values: ArrayLike, mask: np.ndarray, channel_counts: tuple[int, ...]
) -> np.ndarray:
    """(A, A, K) uint8, where a constant has A = 1."""
    array = _as_numbers(name, values)
    image = array.reshape(1, 1, -1) if array.ndim < 2 else np.atleast_3d(array)
    is_square = image.ndim == 3 and 0 < len(image) == image.shape[1] <= MAX_RESOLUTION
    if not is_square or image.shape[2] not in channel_counts:
        raise GimError(
            f"expected {name} as a constant or (A, A, K), with K in {list(channel_counts)}, "
            f"got {array.shape}"
        )
    if image.dtype == np.uint8:
        return image.copy()
    if len(image) > 1:
        nearest = np.arange(len(image)) * len(mask) // len(image)
        image = np.where(mask[nearest][:, nearest, None], image, np.nan_to_num(image).clip(0, 1))
    if (outside := image[~((image >= 0) & (image <= 1))]).size:
        raise GimError(f"expected {name} from 0 to 1, or as uint8, got {outside[0]:.3g}")
    return quantise_unit_values(image.astype(np.float32))
