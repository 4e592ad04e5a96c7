"""Contact sheets of the samples, each with its whole prompt."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

import gim_core

RENDER_PIXELS = 256
COLUMN_COUNT, ROW_COUNT = 5, 4
FONT_PIXELS, LINE_CHARACTERS, LINE_COUNT, CAPTION_PIXELS = 13, 38, 3, 54


def write_sheets(rows: Sequence[Mapping[str, Any]], output_directory: Path) -> None:
    """Write sheets/SECTION-N.png from the rows of result.json and the renders that they name."""
    sections = defaultdict(list)
    for row in rows:
        if row["section"] != "unknown":
            sections[row["section"]].append(row)
    (output_directory / "sheets").mkdir()
    for section, members in sections.items():
        for number, batch in enumerate(batched(members, COLUMN_COUNT * ROW_COUNT, strict=False), 1):
            tiles = [_draw_tile(row, output_directory) for row in batch]
            labels = [f"seed {row['seed']}{', refused' * row['refused']}" for row in batch]
            sheet = gim_core.contact_sheet(tiles, labels, COLUMN_COUNT)
            sheet.save(output_directory / "sheets" / f"{section}-{number}.png")


def _draw_tile(row: Mapping[str, Any], output_directory: Path) -> Image.Image:
    tile = Image.new("RGB", (RENDER_PIXELS, RENDER_PIXELS + CAPTION_PIXELS), "white")
    if "render" in row:
        with Image.open(output_directory / row["render"]) as render:
            tile.paste(render)
    caption = textwrap.fill(row["prompt"], LINE_CHARACTERS, max_lines=LINE_COUNT)
    font = ImageFont.load_default(FONT_PIXELS)
    ImageDraw.Draw(tile).multiline_text((4, RENDER_PIXELS + 2), caption, "black", font)
    return tile
