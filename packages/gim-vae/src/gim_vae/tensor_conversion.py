"""Between `GeometryImage` and the tensors that the networks use."""

import numpy as np
import torch
from torch import Tensor

from gim_core import CELL_TEXELS, Coordinates, GeometryImage
from gim_core.arrays import dilate_image

CELL_VALUES = 4 * CELL_TEXELS**2


def to_cells(geometry: Tensor) -> Tensor:
    """(B, 4, R, R) to (B, R/8, R/8, 256), channel by channel."""
    return torch.nn.functional.pixel_unshuffle(geometry, CELL_TEXELS).permute(0, 2, 3, 1)


def from_cells(cells: Tensor) -> Tensor:
    return torch.nn.functional.pixel_shuffle(cells.permute(0, 3, 1, 2), CELL_TEXELS)


def has_shared_cells(image: GeometryImage) -> bool:
    """Whether a tightly packed image has two charts in one cell."""
    from scipy import ndimage  # Slow to import, and sampling does not need it.

    if not image.exact_seams or image.resolution % CELL_TEXELS:
        return False
    chart, count = ndimage.label(image.mask, np.ones((3, 3)))
    cells = chart.reshape(-1, CELL_TEXELS, image.resolution // CELL_TEXELS, CELL_TEXELS)
    return bool((np.where(cells, cells, count).min((1, 3)) < cells.max((1, 3))).any())


def to_tensor(image: GeometryImage) -> Tensor:
    """(4, R, R) float32: three coordinates, then the mask as +1 or -1.

    Outside the mask, a texel repeats the nearest point of its own cell. A jump to zero would cost
    the latents most of their capacity, and this way a mask that comes out too large only adds
    triangles of no area. The mask of a tiled image is never learnt, so it needs none of that.
    """
    positions = image.positions
    if image.tiles is None:
        positions = dilate_image(positions, image.mask, CELL_TEXELS)
    mask = np.where(image.mask, np.float32(1), np.float32(-1))
    return torch.from_numpy(np.concatenate([positions.transpose(2, 0, 1), mask[None]]))


def to_geometry_images(
    geometry: Tensor, albedo_srgb: Tensor | None = None, coordinates: Coordinates = "cartesian"
) -> list[GeometryImage]:
    """Pair (B, 4, R, R) decoded geometry with (B, 3, A, A) albedo in [-1, 1], or with grey."""
    geometry = geometry.detach().float().cpu().permute(0, 2, 3, 1)
    masks = geometry[..., 3] > 0
    positions = geometry[..., :3] * masks[..., None]
    if albedo_srgb is None:
        albedo_srgb = torch.full((len(geometry), 3, 1, 1), 0.6)
    # Repeating texels, where a viewer would blend them, keeps each cell's colour inside it.
    resolution = max(geometry.shape[1], albedo_srgb.shape[-1])
    albedo = torch.nn.functional.interpolate(
        albedo_srgb.detach().float().cpu(), (resolution, resolution)
    )
    albedo = torch.cat([albedo, torch.ones_like(albedo[:, :1])], dim=1).permute(0, 2, 3, 1)
    albedo = (albedo.clamp(-1, 1) * 127.5 + 127.5).round().byte()
    return [
        GeometryImage(*(part.contiguous().numpy() for part in parts), coordinates)  # type: ignore[call-arg]
        for parts in zip(positions, masks, albedo, strict=True)
    ]
