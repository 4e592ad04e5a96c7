"""The overview image of a run with several samples."""

import math
from pathlib import Path

from PIL import Image

from gim_core import Mesh, build_contact_sheet, render
from gim_core.files import stage_output
from gimdiff.generation.prompts import SampleRequest
from gimdiff.output_paths import reserve_output_path

THUMBNAIL_PIXELS, MAX_LABEL_CHARACTERS, MAX_ROW_LENGTH = 224, 24, 8


class ContactSheet:
    """Collects thumbnails, so that the meshes need not stay in memory."""

    def __init__(self) -> None:
        self.thumbnails: list[Image.Image] = []
        self.labels: list[str] = []

    def add_mesh(self, mesh: Mesh, request: SampleRequest) -> None:
        ellipsis = "..." * (len(request.prompt) > MAX_LABEL_CHARACTERS)
        self.labels.append(
            f"{request.prompt[:MAX_LABEL_CHARACTERS]}{ellipsis}, seed {request.seed}"
        )
        self.thumbnails.append(render(mesh, THUMBNAIL_PIXELS, smooth=True))

    def write_png(self, stem: Path, seed_count: int) -> Path:
        """Write to an unused name: a row for each prompt where that fits, and else a square."""
        fits_row = 1 < seed_count <= MAX_ROW_LENGTH
        column_count = seed_count if fits_row else math.ceil(math.sqrt(len(self.thumbnails)))
        with reserve_output_path(None, stem, ".png") as path, stage_output(path) as temporary:
            build_contact_sheet(self.thumbnails, self.labels, column_count).save(temporary)
        return path
