"""Image files to 8-bit sRGB, without changing any of Pillow's or Python's global settings."""

import io
import re
import struct
from collections.abc import Callable
from importlib import import_module

import numpy as np
from PIL import Image

from gim_core.texture.srgb import convert_linear_to_srgb

# Called with the width and the height before any pixel is decoded.
type SizeCheck = Callable[[int, int], None]

# By signature. Pillow's other plugins are not used, as some run external programs.
_PILLOW_PLUGINS = {
    rb"\x89PNG": "Png",
    rb"\xff\xd8\xff": "Jpeg",
    rb"BM": "Bmp",
    rb"GIF8": "Gif",
    rb"RIFF....WEBP": "WebP",
    rb"II[*+]\0|MM\0[*+]": "Tiff",
    rb"DDS ": "Dds",
    rb"P[1-6f]\s": "Ppm",
    rb"8BPS": "Psd",
    rb"....ftyp(avi[fs]|m[is]f1)": "Avif",
}
_UNSUPPORTED_FORMATS = {
    rb"\xabKTX": "KTX",
    rb"sB\x13": "Basis Universal",
    rb"#\?(RADIANCE|RGBE)": "Radiance HDR",
    rb"PF\s": "colour PFM",
    rb"\xff\x0a|....JXL ": "JPEG XL",
    rb"\xff\x4f\xff\x51|....jP  ": "JPEG 2000",
    rb"....ftyphe": "HEIC",
    rb"\x01\xda": "SGI",
    rb"\x0a[\0-\5]\x01": "PCX",
    rb"FOR[M4]": "IFF",
    rb"Ptex": "Ptex",
    rb"PVR\x03": "PVR",
    rb"VTF\0": "VTF",
    rb"gimp xcf": "XCF",
}
# The key in `Image.info` that marks float samples, which were encoded as sRGB.
WAS_LINEAR = "was_linear"
_EXR_SIGNATURE = b"v/1\x01"
_PNG_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")


class UnsupportedFormatError(Exception):
    """The file is a known type of image that has no decoder here. The message is its name."""


def decode_image(data: bytes, check_size: SizeCheck) -> Image.Image:
    """An "RGB" or "RGBA" image. A damaged file raises whatever its decoder does."""
    if data.startswith(_EXR_SIGNATURE):
        return _decode_exr(data, check_size)
    if name := _match_signature(data, _UNSUPPORTED_FORMATS):
        raise UnsupportedFormatError(name)
    plugin = _match_signature(data, _PILLOW_PLUGINS) or "Tga"  # TGA has no signature.
    # `Image.open` would warn of a large image, and warning filters are process-wide.
    image_class = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    try:
        image = image_class(io.BytesIO(_strip_png_metadata(data) if plugin == "Png" else data))
    except NotImplementedError as error:
        raise UnsupportedFormatError(f"{plugin.upper()} ({error})") from None
    except SyntaxError:
        if plugin != "Tiff":
            raise
        return _decode_wide_tiff(data, check_size)
    check_size(*image.size)
    return convert_to_rgb(image)


def convert_to_rgb(image: Image.Image) -> Image.Image:
    """To "RGB", or "RGBA" if it has transparency."""
    image.load()
    if image.mode[0] in "IF":  # Pillow would clip these, not scale them.
        image = _quantise_samples(np.asarray(image))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _match_signature(data: bytes, names: dict[bytes, str]) -> str | None:
    return next((name for key, name in names.items() if re.match(key, data, re.DOTALL)), None)


def _strip_png_metadata(data: bytes) -> bytes:
    """Pillow rejects over 1 MB of compressed text or colour profile, and a bad checksum in it."""
    chunks, offset, view = [memoryview(data)[:8]], 8, memoryview(data)
    while offset + 8 <= len(data):
        size, chunk_type = struct.unpack_from(">I4s", data, offset)
        if chunk_type in _PNG_PIXEL_CHUNKS:
            chunks.append(view[offset : offset + size + 12])
        offset += size + 12
    return b"".join(chunks)


def _decode_exr(data: bytes, check_size: SizeCheck) -> Image.Image:
    import OpenEXR

    for part in OpenEXR.File(io.BytesIO(data), header_only=True).parts:
        low, high = part.header["dataWindow"]
        check_size(*(high.astype(np.int64) - low + 1).tolist())
    channels = OpenEXR.File(io.BytesIO(data), separate_channels=True).channels()
    # In a multi-layer file, names are such as "diffuse.R". The unnamed layer sorts first.
    layers = sorted(name[:-1] for name in channels if name.split(".")[-1] == "R")
    names = [layers[0] + letter for letter in "RGBA"] if layers else ["Y", "A"]
    planes = [channels[name].pixels for name in names if name in channels]
    if not planes or "RY" in channels:
        raise UnsupportedFormatError(f"EXR with the channels {', '.join(channels)}")
    return _quantise_samples(np.stack(planes, axis=2))


def _decode_wide_tiff(data: bytes, check_size: SizeCheck) -> Image.Image:
    """Colour in floats or in 32-bit integers, which Pillow has no mode for."""
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        check_size(page.imagewidth, page.imagelength)
        if page.photometric > tifffile.PHOTOMETRIC.RGB or page.samplesperpixel > 4:
            raise UnsupportedFormatError(f"{page.dtype} TIFF that is neither grey nor RGB")
        codecs = tifffile.TIFF.DECOMPRESSORS, tifffile.TIFF.UNPREDICTORS
        if page.compression not in codecs[0] or page.predictor not in codecs[1]:
            raise UnsupportedFormatError(f"{page.dtype} TIFF with LZW or a float predictor")
        values = page.asarray()
    return _quantise_samples(np.moveaxis(values, 0, -1) if page.axes.startswith("S") else values)


def _quantise_samples(values: np.ndarray) -> Image.Image:
    """(H, W) or (H, W, 1 to 4) samples. Floats are linear light, and integers are sRGB."""
    values = np.atleast_3d(values)
    result = np.empty(values.shape, np.uint8)
    colour_count = 3 if values.shape[2] >= 3 else 1
    is_float = values.dtype.kind == "f"
    if values.dtype == np.int32:  # Pillow holds 16-bit and unsigned files in this type too.
        is_16_bit = 0 <= values.min() <= values.max() < 2**16
        values = values.astype(np.uint16 if is_16_bit else np.uint32)
    peak = 1 if is_float else np.iinfo(values.dtype).max
    for channel in range(values.shape[2]):
        unit = np.nan_to_num(values[..., channel].astype(np.float32) / peak).clip(0, 1)
        unit = convert_linear_to_srgb(unit) if is_float and channel < colour_count else unit
        result[..., channel] = np.rint(255 * unit)
    image = Image.fromarray(result[..., 0] if values.shape[2] == 1 else result)
    image.info[WAS_LINEAR] = is_float
    return image.convert("RGBA" if values.shape[2] in (2, 4) else "RGB")
