"""One image of a set, with every prop at the same scale."""

import io
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from gim_core import Mesh, render
from gim_core.rendering import BACKGROUND_SRGB

THUMBNAIL_PIXELS, ELEVATION_DEGREES = 256, 15
MARGIN_PIXELS, LABEL_PIXELS, FONT_PIXELS, MIN_CELL_PIXELS = 16, 38, 13, 96
MAX_LABEL_CHARACTERS, ASPECT_RATIO = 24, 2.0
# The thumbnails of a large set shrink, which bounds the sheet's memory.
MAX_THUMBNAIL_AREA = 2048**2


class Thumbnail(NamedTuple):
    """The size of a cropped image, its scale, and the prop's own height."""

    width: int
    height: int
    metres_per_pixel: float
    height_metres: float


def render_thumbnail(mesh: Mesh) -> tuple[Thumbnail, bytes]:
    """Return the record and the PNG."""
    image = render(mesh, THUMBNAIL_PIXELS, elevation_degrees=ELEVATION_DEGREES, smooth=True)
    background = Image.new("RGB", image.size, BACKGROUND_SRGB)
    image = image.crop(ImageChops.difference(image, background).getbbox())
    extent = np.ptp(mesh.bounds, axis=0)
    scale = float(np.linalg.norm(extent)) / THUMBNAIL_PIXELS
    return Thumbnail(*image.size, scale, float(extent[1])), _encode_png(image)


def render_scale_sheet(thumbnails: dict[str, Thumbnail], read_png: Callable[[str], bytes]) -> bytes:
    """A PNG with rows of labelled props, and a scale bar."""
    scale = max(each.metres_per_pixel for each in thumbnails.values())
    area = sum(t.width * t.height * (t.metres_per_pixel / scale) ** 2 for t in thumbnails.values())
    scale *= max(math.sqrt(area / MAX_THUMBNAIL_AREA), 1)
    font = ImageFont.load_default(FONT_PIXELS)
    sizes, labels, cells = [], [], []
    for name, (width, height, own_scale, height_metres) in thumbnails.items():
        sizes.append([max(round(length * own_scale / scale), 1) for length in (width, height)])
        title = name[:MAX_LABEL_CHARACTERS] + "..." * (len(name) > MAX_LABEL_CHARACTERS)
        labels.append(f"{title}\n{height_metres:.3g} m")
        cell_width = max(sizes[-1][0], math.ceil(font.getlength(title)), MIN_CELL_PIXELS)
        cells.append((cell_width + MARGIN_PIXELS, sizes[-1][1] + LABEL_PIXELS + MARGIN_PIXELS))

    anchors, (sheet_width, sheet_height) = _arrange_cells(cells)
    sheet = Image.new("RGB", (sheet_width, sheet_height + LABEL_PIXELS), BACKGROUND_SRGB)
    draw = ImageDraw.Draw(sheet)
    for name, (width, height), label, (x, y) in zip(
        thumbnails, sizes, labels, anchors, strict=True
    ):
        with Image.open(io.BytesIO(read_png(name))) as image:
            resized = image.resize((width, height), Image.Resampling.LANCZOS)
        sheet.paste(resized, (x - width // 2, y - LABEL_PIXELS - height))
        draw.text((x, y), label, "black", font, "md", align="center")

    # The longest power of ten that fits.
    bar_metres = 10.0 ** math.floor(math.log10(min(sheet_width / 2, THUMBNAIL_PIXELS) * scale))
    right, y = MARGIN_PIXELS + round(bar_metres / scale), sheet_height + LABEL_PIXELS // 2
    draw.rectangle((MARGIN_PIXELS, y - 1, right - 1, y + 1), "black")
    draw.text((right + 6, y), f"{bar_metres:g} m", "black", font, "lm")
    return _encode_png(sheet)


def _arrange_cells(
    cells: Sequence[tuple[int, int]],
) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Return the bottom centre of each cell of a width and a height, and the total size."""
    row_width = math.sqrt(ASPECT_RATIO * sum(width * height for width, height in cells))
    rows: list[list[tuple[int, int]]] = [[]]
    for cell in cells:
        if sum(width for width, _ in rows[-1]) >= row_width:
            rows.append([])
        rows[-1].append(cell)
    anchors, y, total_width = [], 0, 0
    for row in rows:
        x, y = 0, y + max(height for _, height in row)
        for width, _ in row:
            anchors.append((x + width // 2, y))
            x += width
        total_width = max(total_width, x)
    return anchors, (total_width, y)


def _encode_png(image: Image.Image) -> bytes:
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return png.getvalue()
