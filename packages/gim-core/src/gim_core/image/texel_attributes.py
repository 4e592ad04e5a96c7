"""Arrays for learning that follow from a geometry image's positions and mask."""

import numpy as np

from gim_core.arrays.grouping import label_components, sum_groups
from gim_core.geometry.topology import compute_area_vectors, label_points
from gim_core.image.triangulation import triangulate_texels


def label_texel_charts(mask: np.ndarray) -> np.ndarray:
    """(R, R) int32 index of each texel's 4-connected region, by falling size; -1 outside."""
    index = np.where(mask, np.cumsum(mask).reshape(mask.shape) - 1, -1)
    right, down = mask[:, :-1] & mask[:, 1:], mask[:-1] & mask[1:]
    label = label_components(
        int(mask.sum()),
        np.r_[index[:, :-1][right], index[:-1][down]],
        np.r_[index[:, 1:][right], index[1:][down]],
    )
    index[mask] = np.argsort(np.argsort(-np.bincount(label), kind="stable"))[label]
    return index.astype(np.int32)


def compute_grid_normals(positions: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """(R, R, 3) float32 area-weighted unit normals; 0 at a texel that is in no triangle."""
    texels, faces = triangulate_texels(positions, mask)
    points = positions.reshape(-1, 3).take(texels, axis=0)
    # Texels of one chart at one position, as at a pole, share their normal.
    point, first = label_points(points, group=label_texel_charts(mask).take(texels))
    vectors = compute_area_vectors(points, faces).repeat(3, axis=0)
    sums = sum_groups(point.take(faces).ravel(), vectors, len(first))
    normals = np.zeros(positions.shape, np.float32)
    normals[mask] = (sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-300))[point]
    return normals


def downsample_image(image: np.ndarray, resolution: int) -> np.ndarray:
    """(R, R, K) float32 block means, or the nearest texels if R does not divide the size."""
    factor, remainder = divmod(len(image), resolution)
    if remainder:
        nearest = (2 * np.arange(resolution) + 1) * len(image) // (2 * resolution)
        return image.take(nearest, 0).take(nearest, 1).astype(np.float32)
    blocks = image.reshape(resolution, factor, resolution, factor, -1)
    return blocks.mean(axis=(1, 3), dtype=np.float32)
