"""Scale charts to be as large as the atlas allows. The result is deterministic."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gim_core.arrays.grouping import compute_group_indices
from gim_core.encoding.atlas.coverage import (
    Footprints,
    build_box_footprints,
    rasterise_footprints,
    trace_footprints,
)
from gim_core.encoding.atlas.placement import MAX_EXHAUSTIVE_CHARTS, place_footprints
from gim_core.encoding.charts.distortion import transform_charts
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.geometry.topology import compute_signed_areas

# A chart longer than the atlas may be shortened by this factor, and widened to keep its area.
MAX_SQUEEZE, MAX_SQUEEZE_IF_MINOR, MINOR_AREA_FRACTION = 1.4, 3.0, 0.05
# All charts may be made taller by up to this, alike, to use the rows that are left over.
MAX_ROW_STRETCH = 1.5
# The fraction of their area that small charts may add by growing.
MAX_GROWTH = 0.7
TYPICAL_FILL = 0.85
# How near to the largest scale a search comes: for cells, for a few charts, and for many.
CELL_TOLERANCE, FINE_TOLERANCE, COARSE_TOLERANCE = 0.005, 0.02, 0.08


@dataclass(frozen=True, kw_only=True)
class Atlas:
    """Packed charts.

    Attributes:
        charts: With `uv` in texels: (i, j) is the centre of the texel in row i and column j.
        chart_index: (R, R) int32 chart of each texel, or -1. Different charts' texels never touch.
        placed: (C,) whether the chart was placed.
        texels_per_unit: The scale that was aimed at, along a row.
        row_stretch: How many times larger the scale is down a column.
    """

    charts: Charts
    chart_index: np.ndarray
    placed: np.ndarray
    texels_per_unit: float
    row_stretch: float = 1.0


class Fit(NamedTuple):
    scale: float
    footprints: Footprints
    corners: np.ndarray


def pack_charts_tightly(
    charts: Charts,
    extents: np.ndarray,
    resolution: int,
    min_span: np.ndarray,
    min_perimeter: np.ndarray,
    previous: Atlas | None = None,
) -> Atlas:
    """Nest oriented charts of (C, 2) `extents`, with a gutter of one texel.

    Args:
        min_span, min_perimeter: (C,) the minimum width and perimeter of each chart's box,
            in texels. Small charts grow to that, as far as the free area allows.
        previous: An atlas of nearly the same charts, whose scale is kept if they still fit.
    """
    areas = np.bincount(charts.chart, compute_signed_areas(charts.uv))
    by_area = _select_largest_charts(areas, resolution, None)

    def scale_footprints(scale: float, row_stretch: float) -> Footprints:
        spans = extents * (scale * row_stretch, scale)
        grown = np.maximum(spans, min_span[:, None])
        grown *= np.maximum(min_perimeter / (2 * grown.sum(axis=1)), 1)[:, None]
        growth = ((grown + 2).prod(axis=1) - (np.maximum(spans, 1) + 2).prod(axis=1)).sum()
        spans += (grown - spans) * min(MAX_GROWTH * areas.sum() * scale**2 / max(growth, 1), 1)
        squeeze = np.maximum(spans / (resolution - 1), 1)
        spans = np.rint(spans * squeeze[:, ::-1] / squeeze).clip(1, resolution - 1)
        return _build_footprints(charts, extents, spans.astype(np.int64) + 1)

    tolerance = FINE_TOLERANCE if charts.count <= MAX_EXHAUSTIVE_CHARTS else COARSE_TOLERANCE
    search = partial(
        _find_largest_fit,
        partial(place_footprints, by_area=by_area, resolution=resolution, gutter=1),
        tolerance,
    )
    if previous:
        scale, row_stretch = previous.texels_per_unit, previous.row_stretch
        fit = search(partial(scale_footprints, row_stretch=row_stretch), scale, scale)
        return _build_atlas(charts, extents, fit, resolution, row_stretch)

    perimeter = np.abs(charts.outline[:, :2] - charts.outline[:, 2:]).sum()
    usable_area = max(TYPICAL_FILL * resolution**2 - 4 * charts.count, 1)
    guess = float(np.roots([areas.sum(), 0.9 * perimeter, -usable_area]).real.max())
    squeeze = np.where(areas < MINOR_AREA_FRACTION * areas.sum(), MAX_SQUEEZE_IF_MINOR, MAX_SQUEEZE)
    limit = (squeeze * (resolution - 1) / extents.max(axis=1)).min()
    fit, row_stretch = (
        search(partial(scale_footprints, row_stretch=1), min(guess, limit), limit),
        1.0,
    )
    max_stretch = min(_measure_height_ratio(fit, resolution), MAX_ROW_STRETCH)
    if max_stretch > 1 + 2 * tolerance:
        taller = search(partial(scale_footprints, fit.scale), max_stretch, max_stretch)
        if taller.scale > 1:
            fit, row_stretch = taller._replace(scale=fit.scale), taller.scale
    return _build_atlas(charts, extents, fit, resolution, row_stretch)


def pack_on_cells(
    charts: Charts, extents: np.ndarray, resolution: int, cell_texels: int, equal_area: bool = False
) -> Atlas:
    """Give each oriented chart a rectangle of whole cells, which includes a gutter of one texel.

    Args:
        equal_area: Whether all charts have one scale (paper 3.3.2), to the nearest texel.
            Otherwise each is stretched to fill its rectangle.
    """
    cells, limit = resolution // cell_texels, resolution / extents.max()
    areas = np.bincount(charts.chart, compute_signed_areas(charts.uv))
    by_area = _select_largest_charts(areas, resolution, cell_texels)

    def compute_sizes(scale: float) -> np.ndarray:
        """(C, 2) texels of each chart, without the gutter."""
        if equal_area:
            return np.rint(extents * scale + 1).clip(2, resolution - 1).astype(np.int64)
        spans = np.rint((extents * scale + 2) / cell_texels).clip(1, cells)
        return spans.astype(np.int64) * cell_texels - 1

    def scale_boxes(scale: float) -> Footprints:
        return build_box_footprints(compute_sizes(scale) // cell_texels + 1)

    place_charts = partial(place_footprints, by_area=by_area, resolution=cells, gutter=0)
    scale, _, corners = _find_largest_fit(place_charts, CELL_TOLERANCE, scale_boxes, limit, limit)
    footprints = _build_footprints(charts, extents, compute_sizes(scale))
    return _build_atlas(charts, extents, Fit(scale, footprints, corners * cell_texels), resolution)


def mark_kept_charts(areas: np.ndarray, resolution: int, cell_texels: int | None) -> np.ndarray:
    """(C,) marks the charts that packing will place."""
    return np.isin(np.arange(len(areas)), _select_largest_charts(areas, resolution, cell_texels))


def compute_required_resolution(chart_count: int, cell_texels: int | None) -> int:
    """A resolution that holds this many charts."""
    return int(np.ceil(chart_count**0.5)) * (cell_texels or 8)


def _select_largest_charts(
    areas: np.ndarray, resolution: int, cell_texels: int | None
) -> np.ndarray:
    """As many charts as fit in one cell each, or in 2×2 texels and a gutter."""
    per_row = resolution // cell_texels if cell_texels else (resolution + 1) // 3
    return np.argsort(-areas.round(9), kind="stable")[: per_row**2]


def _build_footprints(charts: Charts, extents: np.ndarray, sizes: np.ndarray) -> Footprints:
    stretch = np.tile((sizes - 1) / extents, 2).take(charts.boundary_chart, axis=0)
    return trace_footprints(charts.outline * stretch, charts.chart_start, sizes)


def _build_atlas(
    charts: Charts, extents: np.ndarray, fit: Fit, resolution: int, row_stretch: float = 1.0
) -> Atlas:
    stretch = ((fit.footprints.sizes - 1) / extents)[:, :, None] * np.eye(2)
    charts = transform_charts(charts, stretch, fit.corners.astype(np.float64))
    chart_index = rasterise_footprints(fit.footprints, fit.corners, resolution)
    return Atlas(
        charts=charts,
        chart_index=chart_index,
        placed=fit.corners[:, 0] >= 0,
        texels_per_unit=fit.scale,
        row_stretch=row_stretch,
    )


def _measure_height_ratio(fit: Fit, resolution: int) -> float:
    """How many times taller the atlas is than the rows that hold nearly all of the texels."""
    runs = fit.footprints.runs
    rows = fit.corners[compute_group_indices(fit.footprints.start), 0] + runs[:, 0]
    filled = np.cumsum(np.bincount(rows.clip(0), runs[:, 2]))
    return float(0.98 * resolution / (np.searchsorted(filled, 0.98 * filled[-1]) + 1))


def _find_largest_fit(
    place_charts: Callable[[Footprints], np.ndarray | None],
    tolerance: float,
    scale_footprints: Callable[[float], Footprints],
    scale: float,
    limit: float,
) -> Fit:
    """Step away from `scale` until the answer is bracketed, then bisect."""
    best, too_large, step = None, np.inf, max(1.03, 1 + 0.9 * tolerance)
    while best is None or (best.scale < limit and too_large > best.scale * (1 + tolerance)):
        footprints = scale_footprints(scale)
        corners = place_charts(footprints)
        if corners is None:
            too_large = scale
        else:
            best = Fit(scale, footprints, corners)
        if best is None:
            scale /= step
        elif too_large == np.inf:
            scale = min(scale * step, limit)
        else:
            scale = (best.scale * too_large) ** 0.5
        step = min(step**2, 2.0)
    return best
