"""The thumbnail of one stored object. Workers render these for the contact sheet."""

import numpy as np
from PIL import Image

import gim_core
from gim_core import CELL_TEXELS, GeometryImage
from gimdiff_train.data import image_codec

THUMBNAIL_RESOLUTION = 128
# Above this resolution only each cell's boundary, middle and gutter texels are rendered.
SUBSAMPLE_ABOVE, SUBSAMPLED_OFFSETS = (
    512,
    (0, CELL_TEXELS // 2 - 1, CELL_TEXELS - 2, CELL_TEXELS - 1),
)


def render_thumbnail(header: str, packed: bytes, resolution: int) -> Image.Image:
    image = image_codec.unpack_image(header, packed, resolution)
    if resolution > SUBSAMPLE_ABOVE:
        lines = np.flatnonzero(np.isin(np.arange(resolution) % CELL_TEXELS, SUBSAMPLED_OFFSETS))
        positions, mask, albedo = (
            array.take(lines, 0).take(lines, 1)
            for array in (image.positions, image.mask, image.albedo_srgb)
        )
        image = GeometryImage(positions, mask, albedo, image.coordinates)
    return gim_core.render(gim_core.decode(image, stitch=False), THUMBNAIL_RESOLUTION)
