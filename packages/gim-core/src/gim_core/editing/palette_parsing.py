"""Read a palette from hex colours or from an image."""

import os
import re
from collections.abc import Sequence

import numpy as np
from PIL import Image

from gim_core.errors import GimError
from gim_core.files import PathLike

type Palette = PathLike | Sequence[str]

MAX_ENTRIES, PHOTO_ENTRIES = 256, 16
# A colour on a smaller fraction of an image is the edge between two swatches.
MIN_PIXEL_FRACTION = 0.002
MAX_IMAGE_PIXELS = 512
HEX_COLOUR = re.compile(r"#?([0-9a-f]{6}|[0-9a-f]{3})", re.IGNORECASE)


def is_palette_path(palette: object) -> bool:
    """Whether `palette` names an image. Hex colours have no file suffix."""
    return isinstance(palette, os.PathLike) or (isinstance(palette, str) and "." in palette)


def parse_palette(palette: Palette) -> list[str]:
    """Return distinct "#rrggbb" entries.

    Args:
        palette: Hex colours, as a list or in one string, or the path of an image. An image gives
            its own colours if it has at most 256, and else its 16 dominant ones.
    """
    if isinstance(palette, os.PathLike) or (isinstance(palette, str) and is_palette_path(palette)):
        return _read_image_colours(palette)
    texts = re.findall(r"[^\s,;|]+", palette) if isinstance(palette, str) else palette
    entries = list(dict.fromkeys(map(_normalise_hex_colour, texts)))
    if not 1 <= len(entries) <= MAX_ENTRIES:
        raise GimError(f"expected a palette of 1 to {MAX_ENTRIES} colours, got {len(entries)}")
    return entries


def _normalise_hex_colour(text: object) -> str:
    if not (isinstance(text, str) and (match := HEX_COLOUR.fullmatch(text.strip()))):
        raise GimError(
            f"expected a palette of hex colours such as #8b5a2b, or an image file; got {text!r}"
        )
    digits = match[1].lower()
    return "#" + (digits if len(digits) == 6 else "".join(2 * digit for digit in digits))


def _read_image_colours(path: PathLike) -> list[str]:
    try:
        with Image.open(path) as image:
            image.thumbnail((MAX_IMAGE_PIXELS,) * 2, Image.Resampling.NEAREST, reducing_gap=None)
            pixels = np.asarray(image.convert("RGBA")).reshape(-1, 4)
    except (OSError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "expected a PNG or JPEG image"
        raise GimError(f"cannot be read as a palette: {cause}", source=path) from error
    if not len(opaque := pixels[pixels[:, 3] >= 128, :3]):
        raise GimError("expected a palette, got a fully transparent image", source=path)
    if Image.fromarray(opaque[None]).getcolors(MAX_ENTRIES) is None:
        quantised = Image.fromarray(opaque[None]).quantize(PHOTO_ENTRIES, kmeans=1)
        opaque = np.asarray(quantised.convert("RGB"))[0]
    colours, counts = np.unique(opaque @ np.array([1 << 16, 1 << 8, 1]), return_counts=True)
    return [f"#{colour:06x}" for colour in colours[counts >= MIN_PIXEL_FRACTION * len(opaque)]]
