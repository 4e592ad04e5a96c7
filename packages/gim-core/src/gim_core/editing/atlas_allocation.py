"""Allocate a rectangle of a shared atlas to each asset, and keep it when other assets change."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from gim_core.errors import GimError

# Slots are measured in cells, so UVs do not depend on the atlas's resolution.
GRID_CELLS, MARGIN_CELLS, MIN_SLOT_CELLS = 256, 0.5, 3
RESOLUTIONS = (512, 1024, 2048, 4096, 8192)
AUTOMATIC_RESOLUTIONS = RESOLUTIONS[1:4]
# A new plan leaves room for assets that grow. If that is not enough, a new slot may shrink.
TARGET_FILL, SCALE_STEP, SHRINK_FACTORS = 0.75, 0.95, (1, 0.9, 0.8, 0.72)


class Slot(NamedTuple):
    """A rectangle in cells, which includes `MARGIN_CELLS` on each side."""

    x: int
    y: int
    width: int
    height: int


class TextureDemand(NamedTuple):
    """Attributes:
    width, height: The texture's size in texels.
    magnification: The factor that equalises its texel density, relative to other textures'.
    is_swatch: Whether faces only pick colours from it, so that magnifying it gains nothing.
    """

    width: int
    height: int
    magnification: float
    is_swatch: bool


class AtlasPlan(NamedTuple):
    """`scale` is in cells for each texel of a texture whose `magnification` is 1."""

    scale: float
    slots: dict[str, Slot]
    demands: dict[str, TextureDemand]

    def choose_resolution(self) -> int:
        """The lowest of `AUTOMATIC_RESOLUTIONS` that downsamples no texture, or the highest."""
        required = max(
            GRID_CELLS * self.demands[name].width / (slot.width - 2 * MARGIN_CELLS)
            for name, slot in self.slots.items()
        )
        sufficient = (each for each in AUTOMATIC_RESOLUTIONS if each >= required)
        return next(sufficient, AUTOMATIC_RESOLUTIONS[-1])


def plan_atlas(
    demands: Mapping[str, TextureDemand],
    previous: AtlasPlan | None = None,
    pinned_names: Collection[str] = (),
) -> AtlasPlan:
    """Keep the `previous` slots of unchanged demands if the others fit around them.

    Otherwise every slot moves, except those of `pinned_names`.
    """
    pinned: dict[str, Slot] = {}
    if previous:
        kept = {n: s for n, s in previous.slots.items() if demands.get(n) == previous.demands[n]}
        pinned = {name: slot for name, slot in kept.items() if name in pinned_names}
        for factor in SHRINK_FACTORS if kept else ():
            if slots := _allocate_slots(demands, previous.scale * factor, kept):
                return AtlasPlan(previous.scale, slots, dict(demands))

    movable = [demand for name, demand in demands.items() if name not in pinned]
    free_cells = GRID_CELLS**2 - sum(slot.width * slot.height for slot in pinned.values())
    scale = GRID_CELLS / min(max(d.width, d.height) * d.magnification for d in movable)
    while True:
        sizes = np.array([_compute_slot_size(demand, scale) for demand in movable])
        is_minimal = sizes.max() == MIN_SLOT_CELLS
        if (is_minimal or sizes.prod(axis=1).sum() <= TARGET_FILL * free_cells) and (
            slots := _allocate_slots(demands, scale, pinned)
        ):
            return AtlasPlan(scale, slots, dict(demands))
        if is_minimal:
            raise GimError(f"{len(demands):,} props do not fit in one atlas; split the set")
        scale *= SCALE_STEP


def _compute_slot_size(demand: TextureDemand, scale: float) -> tuple[int, int]:
    cells_per_texel = scale * demand.magnification
    if demand.is_swatch:
        cells_per_texel = min(cells_per_texel, GRID_CELLS / AUTOMATIC_RESOLUTIONS[0])
    width, height = (
        max(round(length * cells_per_texel + 2 * MARGIN_CELLS), MIN_SLOT_CELLS)
        for length in (demand.width, demand.height)
    )
    return width, height


def _allocate_slots(
    demands: Mapping[str, TextureDemand], scale: float, fixed: Mapping[str, Slot]
) -> dict[str, Slot] | None:
    """First fit around the `fixed` slots, tallest first. None if a slot does not fit."""
    slots, is_occupied = dict(fixed), np.zeros((GRID_CELLS + 1, GRID_CELLS + 1), bool)
    cells = is_occupied[1:, 1:]  # The first row and column start the summed-area table.
    for x, y, width, height in fixed.values():
        cells[y : y + height, x : x + width] = True
    sizes = {name: _compute_slot_size(d, scale) for name, d in demands.items() if name not in fixed}
    for name, (width, height) in sorted(sizes.items(), key=lambda item: -item[1][1]):
        sums = is_occupied.cumsum(axis=1, dtype=np.int32).cumsum(axis=0, dtype=np.int32)
        rows = sums[height:] - sums[:-height]
        is_free = rows[:, width:] == rows[:, :-width]
        if not is_free.any():
            return None
        y, x = divmod(int(is_free.argmax()), is_free.shape[1])
        slots[name] = Slot(x, y, width, height)
        cells[y : y + height, x : x + width] = True
    return slots
