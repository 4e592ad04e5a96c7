"""A geometry image's arrays as the bytes of a `.npy.zst` file, without loss.

Neighbouring positions differ in their low bytes only. So each row is stored as its difference from
the row above, and each byte in a plane of its own. docs/formats.md has the reader in plain numpy.
"""

import io
from compression import zstd

import numpy as np

from gim_core import GeometryImage
from gim_core.arrays import compile_kernel
from gim_core.image import parse_header

# Four bytes each of x, y, z and the colour, and then the mask.
PLANES = 17
MAX_NPY_HEADER_BYTES = 4096
ZSTD_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: True,
}


def pack_image(image: GeometryImage) -> bytes:
    words = np.dstack([image.positions.view("<u4"), image.albedo_srgb.view("<u4")])
    differences = np.diff(words, axis=0, prepend=np.uint32(0))
    # Signed digits keep the high bytes of a small negative difference at zero.
    digits = ((differences + np.uint32(0x80808080)) ^ np.uint32(0x80808080)).view(np.uint8)
    planes = np.empty((PLANES, *image.mask.shape), np.uint8)
    planes[:-1], planes[-1] = digits.transpose(2, 0, 1), image.mask
    file = io.BytesIO()
    np.save(file, planes)
    return zstd.compress(file.getbuffer(), options=ZSTD_OPTIONS)


def unpack_image(header: str, packed: bytes, resolution: int) -> GeometryImage:
    """`header` is `GeometryImage.format_header()`."""
    size = PLANES * resolution**2
    content = np.empty(size + MAX_NPY_HEADER_BYTES, np.uint8)
    # `zstd.decompress` grows and copies its output, which takes several times as long. The unused
    # bytes at the buffer's end make this read reach the checksum.
    with zstd.ZstdFile(io.BytesIO(packed)) as file:
        end = file.readinto(content.data)
    if not size < end < len(content):
        raise ValueError(f"expected {size} bytes after the .npy header, got {end} in total")
    planes = content[end - size : end].reshape(PLANES, resolution, resolution)
    positions = np.empty((resolution, resolution, 3), np.uint32)
    albedo = np.empty((resolution, resolution, 1), np.uint32)
    _accumulate_rows(planes[:12].view(np.int8), positions)
    _accumulate_rows(planes[12:16].view(np.int8), albedo)
    return GeometryImage(
        positions.view(np.float32), planes[16] > 0, albedo.view(np.uint8), **parse_header(header)
    )


@compile_kernel
def _accumulate_rows(digits: np.ndarray, words: np.ndarray) -> None:
    height, width, channels = words.shape
    sums = np.zeros((channels, width), np.int32)
    for row in range(height):
        for channel in range(channels):
            total, first = sums[channel], 4 * channel
            a, b = digits[first, row], digits[first + 1, row]
            c, d = digits[first + 2, row], digits[first + 3, row]
            for column in range(width):
                total[column] += (
                    a[column] + (b[column] << 8) + (c[column] << 16) + (d[column] << 24)
                )
            for column in range(width):
                words[row, column, channel] = total[column]
