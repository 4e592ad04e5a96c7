"""Mesh to geometry image."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from gim_core.diagnostics import emit_warning
from gim_core.encoding.atlas.packing import (
    Atlas,
    compute_required_resolution,
    mark_kept_charts,
    pack_on_cells,
)
from gim_core.encoding.atlas.sampling import (
    compute_corner_sharpness,
    project_boundary_texels,
    refine_samples,
    sample_atlas,
)
from gim_core.encoding.charts.chart_removal import remove_excess_charts
from gim_core.encoding.charts.coordinate_systems import COORDINATE_SYSTEMS, CoordinateSystem
from gim_core.encoding.charts.merging import merge_charts
from gim_core.encoding.charts.orientation import orient_charts
from gim_core.encoding.charts.segmentation import build_charts
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.encoding.seams.atlas_refinement import build_layout
from gim_core.encoding.seams.texel_spacing import offset_inner_texels
from gim_core.encoding.seams.untangling import untangle_texels
from gim_core.encoding.seams.zippering import close_tiny_holes, zip_seams
from gim_core.errors import BudgetWarning, GimError, ResolutionWarning
from gim_core.files import PathLike
from gim_core.geometry.material_maps import MaterialMaps
from gim_core.geometry.surface import Surface, normalise_surface
from gim_core.geometry.topology import Topology, compute_signed_areas, weld_vertices
from gim_core.geometry.visibility import make_opaque
from gim_core.image.coordinates import Coordinates
from gim_core.image.geometry_image import EncodingReport, GeometryImage, check_coordinates
from gim_core.image.triangulation import measure_grid_area
from gim_core.memory import check_memory
from gim_core.mesh import Mesh
from gim_core.read import read_surface
from gim_core.texture.baking import bake_albedo
from gim_core.texture.interpolation import SurfaceSamples, interpolate_attributes
from gim_core.texture.limits import MAX_RESOLUTION, MIN_RESOLUTION
from gim_core.texture.map_baking import bake_material_maps, bake_normals
from gim_core.two_sided.back_faces import may_be_two_sided, remove_back_faces

if TYPE_CHECKING:
    import trimesh

MAX_AREA_CHANGE = 0.02
# Advice on the resolution is verified by encoding, up to this one.
MAX_PROBED_RESOLUTION = 1024
# Measured peak memory, in addition to `CoordinateSystem.bytes_per_texel`.
BYTES_PER_FINE_ALBEDO_TEXEL = 32
# In addition to the albedo's, if there are material maps or normals.
BYTES_PER_MAP_TEXEL = 45


@dataclass(frozen=True, kw_only=True)
class SampledAtlas:
    """An atlas with a surface point for each chart texel.

    Attributes:
        positions: (R, R, 3) float32; 0 outside the charts.
        overlap_count: How many texels lie strictly inside two faces.
    """

    atlas: Atlas
    samples: SurfaceSamples
    positions: np.ndarray
    overlap_count: int

    @property
    def mask(self) -> np.ndarray:
        return self.samples.face >= 0


def encode(
    source: PathLike | trimesh.Trimesh | trimesh.Scene | Mesh | Surface,
    resolution: int = 768,
    *,
    coordinates: Coordinates = "cartesian",
    albedo_resolution: int | None = None,
    cell_texels: int | None = None,
    equal_area: bool = False,
    keep_uvs: bool = True,
    max_lost_share: float = 0.0,
    max_charts: int | None = None,
    allowed_directories: Iterable[PathLike] = (),
    maps: bool = True,
    normals: bool = False,
) -> GeometryImage:
    """Convert a mesh file, a trimesh object, a `Mesh` or a `Surface` (paper 3.3.2).

    Args:
        resolution: The image's width and height in texels.
        albedo_resolution: A multiple of `resolution`, for a finer texture.
        cell_texels: For training: give each chart whole cells of this size, so that no latent
            mixes two charts. Seams are then sampled smoothly, and not exactly alike on both sides.
        equal_area: With `cell_texels`, give all charts one scale, as the paper does, instead of
            stretching each to fill its cells. Without `cell_texels` they always have one scale.
        keep_uvs: If false, the mesh is unwrapped afresh even where its own UVs are usable.
        max_lost_share: The fraction of the area that may be left out if not all charts fit.
        max_charts: Adjacent charts are merged to meet this limit, and then the smallest are
            removed. `report.lost_share` is the fraction of the area removed.
        allowed_directories: Where a mesh file may reference other files, as for `read_surface`.
        maps: Whether to keep roughness, metalness, occlusion, emission and normal maps.
        normals: Whether to store the source's shading normals even if it has no normal map.

    Raises:
        GimError: The mesh cannot be read, has no area, does not fit the resolution, or needs
            more memory than is available.

    Warns:
        ResolutionWarning: The decoded area would be more than 2% out.
        BudgetWarning: Charts were removed to meet `max_charts`.
    """
    zoom = check_encoding_options(
        resolution, albedo_resolution, cell_texels, coordinates, max_charts
    )
    system = COORDINATE_SYSTEMS[coordinates]
    _check_encoding_memory(system, resolution, zoom)
    name = source if isinstance(source, str | os.PathLike) else type(source).__name__

    surface = _load_surface(source, allowed_directories, maps, normals)
    if normals or (maps and any(material.pbr.textures for material in surface.materials)):
        _check_encoding_memory(system, resolution, zoom, BYTES_PER_MAP_TEXEL)
    surface, centre, scale = normalise_surface(surface)
    # Joining parts drops one of two coincident faces, which saves cells.
    surface, topology = _weld_outer_faces(name, surface, system, join_parts=bool(cell_texels))
    charts, artist_uv_fraction = build_charts(surface, topology, keep_uvs)
    charts = system.cut_charts(topology, charts)
    source_area = topology.areas.sum()
    if max_charts and charts.count > max_charts:
        topology, charts, unchanged_fraction = _limit_charts(
            name, topology, charts, max_charts, system
        )
        artist_uv_fraction = min(artist_uv_fraction, unchanged_fraction)
    _check_capacity(name, topology, charts, resolution, cell_texels, max_lost_share)
    if cell_texels:
        sampled = _encode_cell_grid(topology, charts, resolution, cell_texels, equal_area)
    else:
        sampled = _encode_exact_seams(topology, charts, resolution, max_charts)
        _check_area(name, topology, charts, sampled)
    sampled = _convert_coordinates(system, topology, sampled)
    albedo, material_maps, shading_normals = _bake_textures(
        surface, topology, sampled, zoom, maps, normals
    )
    return GeometryImage(
        albedo_srgb=albedo,
        maps=material_maps,
        normals=shading_normals,
        positions=sampled.positions,
        mask=sampled.mask,
        coordinates=coordinates,
        centre=centre,
        scale=scale,
        exact_seams=not cell_texels,
        report=_build_report(topology, sampled, artist_uv_fraction, source_area),
    )


def _load_surface(
    source: PathLike | trimesh.Trimesh | trimesh.Scene | Mesh | Surface,
    allowed_directories: Iterable[PathLike],
    maps: bool,
    normals: bool,
) -> Surface:
    if isinstance(source, Surface):
        return source
    if isinstance(source, Mesh):
        return source.to_surface()
    return read_surface(source, allowed_directories=allowed_directories, maps=maps, normals=normals)


def _weld_outer_faces(
    name: PathLike, source: Surface, system: CoordinateSystem, join_parts: bool
) -> tuple[Surface, Topology]:
    def slice_and_weld(surface: Surface) -> tuple[Surface, Topology]:
        surface = system.slice_surface(surface)
        try:
            return surface, weld_vertices(surface, join_parts)
        except GimError as error:
            raise GimError(error.reason, source=name) from error

    welded = slice_and_weld(source)
    if may_be_two_sided(*welded) and (outer := remove_back_faces(source)) is not source:
        return slice_and_weld(outer)
    return welded


def _limit_charts(
    name: PathLike, topology: Topology, charts: Charts, max_charts: int, system: CoordinateSystem
) -> tuple[Topology, Charts, float]:
    """Also returns the fraction of the area whose charts were not merged."""
    merged = merge_charts(topology, charts, max_charts, system.mark_cut_edges(topology))
    is_unchanged = (
        np.bincount(merged.chart)[merged.chart] == np.bincount(charts.chart)[charts.chart]
    )
    total = topology.areas.sum()
    unchanged_fraction = float(topology.areas[is_unchanged].sum() / total)
    if merged.count <= max_charts:
        return topology, merged, unchanged_fraction
    topology, kept = remove_excess_charts(topology, merged, max_charts)
    emit_warning(
        f"{name}: its {charts.count:,} charts merge into {merged.count:,}, so max_charts="
        f"{max_charts} removed {merged.count - kept.count:,} of them, with "
        f"{100 * (1 - topology.areas.sum() / total):.2g}% of the area",
        BudgetWarning,
        stacklevel=3,
    )
    return topology, kept, unchanged_fraction


def _encode_cell_grid(
    topology: Topology, charts: Charts, resolution: int, cell_texels: int, equal_area: bool = False
) -> SampledAtlas:
    """Give each chart whole cells, and sample each side of a seam independently."""
    atlas = pack_on_cells(*orient_charts(topology, charts), resolution, cell_texels, equal_area)
    sharpness = compute_corner_sharpness(topology, atlas)
    samples, overlap_count = sample_atlas(atlas, project_boundary_texels(atlas), sharpness)
    positions = interpolate_attributes(samples, topology.faces, topology.points)
    return SampledAtlas(
        atlas=atlas, samples=samples, positions=positions, overlap_count=overlap_count
    )


def _encode_exact_seams(
    topology: Topology, charts: Charts, resolution: int, max_charts: int | None = None
) -> SampledAtlas:
    """Pack the charts tightly, and give all sides of a seam identical positions."""
    layout = build_layout(topology, charts, resolution, max_charts)
    atlas = layout.atlas
    sharpness = compute_corner_sharpness(topology, atlas)
    samples, overlap_count = sample_atlas(atlas, layout.projections, sharpness)
    positions = interpolate_attributes(samples, topology.faces, topology.points)
    points = close_tiny_holes(topology.points, layout.seams, layout.tiny_holes)
    zip_seams(positions, points, layout.seams, layout.contours, sharpness)
    offset_inner_texels(positions, atlas.chart_index)
    untangle_texels(positions, samples.face, layout.contours.texel, topology, atlas.charts)
    return SampledAtlas(
        atlas=atlas, samples=samples, positions=positions, overlap_count=overlap_count
    )


def _convert_coordinates(
    system: CoordinateSystem, topology: Topology, sampled: SampledAtlas
) -> SampledAtlas:
    positions = system.convert_positions(sampled.positions, topology, sampled.samples.face)
    return replace(sampled, positions=positions.clip(-1, 1))


def _bake_textures(
    surface: Surface,
    topology: Topology,
    sampled: SampledAtlas,
    zoom: int,
    maps: bool,
    normals: bool,
) -> tuple[np.ndarray, MaterialMaps, np.ndarray | None]:
    """The albedo, the material maps, and the normals if they are asked for or mapped."""
    atlas, samples = sampled.atlas, sampled.samples
    if zoom > 1:
        samples = refine_samples(atlas, samples, zoom)
    bake = partial(
        bake_albedo,
        source_face=topology.source_face,
        samples=samples,
        face_pixels=compute_signed_areas(atlas.charts.uv) * zoom**2,
        twin=topology.twin,
    )
    albedo = bake(surface)
    if not albedo[..., 3].any():  # Only the texture's unused texels are visible.
        albedo = bake(make_opaque(surface))
    arguments = surface, topology.source_face, samples, bake
    has_normal_map = maps and any("normal" in entry.pbr.textures for entry in surface.materials)
    return (
        albedo,
        bake_material_maps(*arguments) if maps else MaterialMaps(),
        bake_normals(*arguments) if normals or has_normal_map else None,
    )


def _build_report(
    topology: Topology, sampled: SampledAtlas, artist_uv_fraction: float, source_area: float
) -> EncodingReport:
    atlas, kept_fraction = sampled.atlas, float(topology.areas.sum() / source_area)
    return EncodingReport(
        charts=atlas.charts.count,
        artist_uv_share=artist_uv_fraction,
        lost_share=1
        - kept_fraction
        + kept_fraction * _compute_lost_fraction(topology, atlas.charts, atlas.placed),
        overlap_share=sampled.overlap_count / int(sampled.mask.sum()),
    )


def _check_encoding_memory(
    system: CoordinateSystem, resolution: int, zoom: int, map_bytes: int = 0
) -> None:
    texture_bytes = BYTES_PER_FINE_ALBEDO_TEXEL * (zoom**2 - 1) + map_bytes * zoom**2
    check_memory(
        resolution**2 * (system.bytes_per_texel + texture_bytes),
        f"encoding at resolution {resolution}"
        + (f" with albedo_resolution {zoom * resolution}" if zoom > 1 else ""),
        "use a lower resolution",
    )


def check_encoding_options(
    resolution: int,
    albedo_resolution: int | None,
    cell_texels: int | None,
    coordinates: str,
    max_charts: int | None,
) -> int:
    """Return how many times finer the albedo is."""
    check_coordinates(coordinates)
    albedo_resolution = resolution if albedo_resolution is None else albedo_resolution
    for value in (resolution, albedo_resolution):
        if not isinstance(value, int | np.integer) or not MIN_RESOLUTION <= value <= MAX_RESOLUTION:
            raise GimError(
                f"expected a resolution from {MIN_RESOLUTION} to {MAX_RESOLUTION}, got {value}"
            )
    if albedo_resolution % resolution:
        raise GimError(
            f"expected albedo_resolution to be a multiple of {resolution}, got {albedo_resolution}"
        )
    if cell_texels is not None and (cell_texels < 3 or resolution % cell_texels):
        raise GimError(
            f"expected cell_texels to be at least 3 and divide {resolution}, got {cell_texels}"
        )
    if max_charts is not None and (not isinstance(max_charts, int | np.integer) or max_charts < 1):
        raise GimError(f"expected max_charts to be an integer of at least 1, got {max_charts}")
    return albedo_resolution // resolution


def _check_capacity(
    name: PathLike,
    topology: Topology,
    charts: Charts,
    resolution: int,
    cell_texels: int | None,
    max_lost_share: float,
) -> None:
    kept = mark_kept_charts(np.bincount(charts.chart, topology.areas), resolution, cell_texels)
    lost = _compute_lost_fraction(topology, charts, kept)
    if lost > max_lost_share:
        raise GimError(
            f"its {charts.count} charts do not fit at resolution {resolution}, where "
            f"{100 * lost:.2g}% of its area would be lost; "
            f"use {compute_required_resolution(charts.count, cell_texels)} or more",
            source=name,
        )


def _measure_area_change(topology: Topology, sampled: SampledAtlas) -> float:
    """The decoded area over that of the packed charts, less 1."""
    area = topology.areas[sampled.atlas.placed[sampled.atlas.charts.chart]].sum()
    return float(measure_grid_area(sampled.positions, sampled.mask) / area - 1)


def _check_area(name: PathLike, topology: Topology, charts: Charts, sampled: SampledAtlas) -> None:
    """Too few texels flatten curved charts."""
    resolution, change = len(sampled.positions), _measure_area_change(topology, sampled)
    if abs(change) <= MAX_AREA_CHANGE:
        return
    effect = f"{'adds' if change > 0 else 'loses'} {abs(change):.0%} of the area"
    message = f"{name}: resolution {resolution} is too coarse, and {effect}"
    if resolution < MAX_RESOLUTION:
        message += f"; try {_find_sufficient_resolution(topology, charts, resolution)}"
    emit_warning(message, ResolutionWarning, stacklevel=3)


def _find_sufficient_resolution(topology: Topology, charts: Charts, resolution: int) -> int:
    """The first power of two above `resolution` that keeps the area, or is too large to probe.

    The change cannot be extrapolated: it falls abruptly once small charts can grow.
    """
    candidate = 1 << int(1.4 * resolution).bit_length()
    while candidate <= MAX_PROBED_RESOLUTION:
        sampled = _encode_exact_seams(topology, charts, candidate)
        change = _measure_area_change(topology, sampled)
        if sampled.atlas.placed.all() and abs(change) <= MAX_AREA_CHANGE:
            break
        candidate *= 2
    return min(candidate, MAX_RESOLUTION)


def _compute_lost_fraction(topology: Topology, charts: Charts, kept: np.ndarray) -> float:
    return float(topology.areas[~kept[charts.chart]].sum() / topology.areas.sum())
