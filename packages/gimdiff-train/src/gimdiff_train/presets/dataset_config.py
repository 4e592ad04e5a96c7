"""The preset's section on how meshes become a dataset. docs/datasets.md explains each setting."""

from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from gim_core import CELL_TEXELS, Coordinates
from gim_core.image import TILE_TEXELS
from gim_core.texture import MAX_RESOLUTION
from gimdiff_train.presets.section import Fraction, Section


class Layout(Section):
    resolution: int = Field(gt=0, le=MAX_RESOLUTION)
    tiled: bool = False
    coordinates: Coordinates = "cartesian"
    unwrap_above_charts: PositiveInt | None = None
    max_lost_share: Fraction = 0.0
    max_overlap_share: Fraction = 1.0
    min_artist_uv_share: Fraction = 0.0
    min_triangles: NonNegativeInt = 0
    skip_scans: bool = False
    # These three are stored only when set, so that other datasets and checkpoints keep their keys.
    simplify: bool = Field(default=False, exclude_if=lambda value: not value)
    equal_area: bool = Field(default=False, exclude_if=lambda value: not value)
    # `prepare` takes it from the preset's coarse phase.
    coarse_resolution: int | None = Field(
        default=None, gt=0, multiple_of=CELL_TEXELS, exclude_if=lambda value: value is None
    )
    validation_share: float = Field(default=0.05, ge=0, lt=1)

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        divisor = TILE_TEXELS if self.tiled else CELL_TEXELS
        if self.resolution % divisor:
            raise ValueError(
                f"expected resolution to be a multiple of {divisor}, got {self.resolution}"
            )
        if self.tiled and self.coordinates != "cartesian":
            raise ValueError(
                f"expected cartesian coordinates when tiled is true, got {self.coordinates!r}"
            )
        if self.tiled and (self.equal_area or self.coarse_resolution):
            raise ValueError("expected no equal_area and no coarse_resolution when tiled is true")
        if self.simplify and (self.tiled or self.min_artist_uv_share):
            raise ValueError(
                "expected tiled = false and min_artist_uv_share = 0 when simplify is true, got "
                f"tiled = {self.tiled} and min_artist_uv_share = {self.min_artist_uv_share:g}"
            )
        return self
