"""The contact sheet: a sample of the objects, rendered from what was stored."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import gim_core
from gimdiff_train.preparation.journal import Journal
from gimdiff_train.preparation.output.thumbnails import THUMBNAIL_RESOLUTION, render_thumbnail
from gimdiff_train.preparation.sources.discovery import Input
from gimdiff_train.progress import ProgressBar
from gimdiff_train.workers.pool import Pool, run_calls

MAX_THUMBNAIL_COUNT, COLUMNS, MAX_LABEL_CHARACTERS = 256, 16, 24


def write_contact_sheet(
    path: Path, kept: Sequence[Input], resolution: int, journal: Journal, pool: Pool
) -> None:
    chosen = [
        kept[i]
        for i in np.linspace(0, len(kept) - 1, min(len(kept), MAX_THUMBNAIL_COUNT), dtype=int)
    ]
    calls = (
        (
            index,
            partial(
                render_thumbnail,
                journal[source].header,
                journal.get_byte_range(source).read_bytes(),
                resolution,
            ),
        )
        for index, source in enumerate(each.source for each in chosen)
    )
    thumbnails = [Image.new("RGB", (THUMBNAIL_RESOLUTION, THUMBNAIL_RESOLUTION))] * len(chosen)
    for index, thumbnail in ProgressBar(
        run_calls(pool, calls), "render", len(chosen), disable=None
    ):
        if isinstance(thumbnail, Image.Image):
            thumbnails[index] = thumbnail
    labels = [each.captions[0][:MAX_LABEL_CHARACTERS] for each in chosen]
    gim_core.build_contact_sheet(thumbnails, labels, COLUMNS).save(path)
