"""A dataset's albedo as training tensors."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from gim_core import CELL_TEXELS, GeometryImage
from gim_core.arrays import dilate_image
from gimdiff_train.dataloading import augmentation


def build_albedo_tensor(image: GeometryImage, size: int) -> Tensor:
    """(3, size, size) sRGB in [-1, 1]."""
    return finish_albedo(fill_albedo(image, size), None)


def fill_albedo(image: GeometryImage, size: int) -> Tensor:
    """(4, size, size): sRGB in [0, 1], then the mask's coverage.

    Gutters take their own cell's colour and empty cells their neighbours', so a generated mask
    that is offset from the generated albedo shows no background.
    """
    filled = dilate_image(image.albedo_srgb, image.mask, CELL_TEXELS)
    filled = dilate_image(filled, dilate_image(image.mask, image.mask, CELL_TEXELS))
    planes = torch.from_numpy(np.dstack([filled[..., :3] / np.float32(255), image.mask]))
    return interpolate(planes.permute(2, 0, 1)[None], (size, size), mode="area")[0]


def finish_albedo(planes: Tensor, colour: str | None) -> Tensor:
    """`fill_albedo`'s planes as sRGB in [-1, 1], with the main colour replaced by `colour`."""
    albedo = planes[:3]
    if colour:
        albedo = augmentation.recolour_albedo(albedo, planes[3] > 0, colour)
    return (albedo * 2 - 1).contiguous()
