"""The stages of fitting, in order."""

from dataclasses import replace
from functools import partial

import numpy as np

from gim_core import GeometryImage, GimError, Surface, Tile
from gim_core.geometry import Topology, normalise_surface, weld_vertices
from gim_core.image import (
    TILE_TEXELS,
    EncodingReport,
    assemble_charts,
    assemble_tiles,
    triangulate_texels,
)
from gim_core.metrics import compute_distances, sample_faces
from gimdiff_train.preparation.fitting.colouring import bake_tile
from gimdiff_train.preparation.fitting.merging import merge_sweeps
from gimdiff_train.preparation.fitting.segments import find_segments
from gimdiff_train.preparation.fitting.splitting import split_sweeps
from gimdiff_train.preparation.fitting.sweeps import fit_sweep
from gimdiff_train.preparation.fitting.views import compute_face_colours, render_views
from gimdiff_train.procedural.atlas import SEPARATION

# A tile must correct this fraction of the source's pixels.
TILE_COST = 0.0015
SEGMENTS_PER_TILE, SPLITS_PER_TILE = 4, 1.5
# Area further from the result than this fraction of the source's largest extent is lost.
LOST_DISTANCE = 0.02
LOST_SAMPLE_COUNT = 2000


def fit_tiles(source: Surface, resolution: int) -> GeometryImage:
    """Approximate `source` by at most one closed chart per tile, the most visible first.

    Raises:
        GimError: `resolution` is not a positive multiple of 18, or `source` has no visible area.
    """
    if resolution <= 0 or resolution % TILE_TEXELS:
        raise GimError(
            f"expected resolution to be a positive multiple of {TILE_TEXELS}, got {resolution}"
        )
    tile_count, rng = (resolution // TILE_TEXELS) ** 2, np.random.default_rng(0)
    surface, centre, scale = normalise_surface(source)
    topology = weld_vertices(surface, join_parts=True)
    surface = replace(
        surface,
        faces=surface.faces[topology.source_face],
        face_material=surface.face_material[topology.source_face],
    )
    face_colours = compute_face_colours(surface)
    views, samples = render_views(surface, face_colours, rng)
    if not len(samples.points):
        raise GimError("expected a surface, but its triangles are too thin to be visible")

    fit = partial(fit_sweep, views=views, total_sample_count=len(samples.points))
    segments = find_segments(topology, face_colours, samples, SEGMENTS_PER_TILE * tile_count)
    sweeps = [fit(segment) for segment in segments]
    sweeps = split_sweeps(sweeps, fit, int(SPLITS_PER_TILE * tile_count), TILE_COST)
    sweeps = merge_sweeps(sweeps, fit, tile_count, TILE_COST)
    sweeps.sort(key=lambda sweep: -sweep.weight)

    indices = range(len(sweeps))
    charts = np.stack([sweep.build_chart() for sweep in sweeps])
    blocks = [bake_tile(x, sweep.segment.samples) for x, sweep in zip(charts, sweeps, strict=True)]
    charts += np.multiply.outer(indices, SEPARATION)[:, None, None]
    extent = float(np.abs(charts).max()) * 1.001
    positions, mask = assemble_charts(charts / extent, indices, resolution)
    lost_fraction = _measure_lost_fraction(topology, positions * extent, mask, rng)
    return GeometryImage(
        positions,
        mask,
        assemble_tiles(np.stack(blocks), indices, resolution),
        centre=centre,
        scale=scale * extent,
        exact_seams=True,
        report=EncodingReport(
            len(sweeps), artist_uv_share=0.0, lost_share=lost_fraction, overlap_share=0.0
        ),
        tiles=tuple(Tile(index, "part") for index in indices),
    )


def _measure_lost_fraction(
    topology: Topology, positions: np.ndarray, mask: np.ndarray, rng: np.random.Generator
) -> float:
    texels, faces = triangulate_texels(positions, mask)
    triangles = positions.reshape(-1, 3)[texels[faces]].astype(np.float64)
    points = sample_faces(topology.points, topology.faces, rng, LOST_SAMPLE_COUNT)
    return float((compute_distances(points, triangles) > 2 * LOST_DISTANCE).mean())
