"""Encode one mesh on the VAE's cell grid or in tiles, and filter it (paper 3.3.1 and 3.3.2)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

import gim_core
from gim_core import CELL_TEXELS, GeometryImage, GimError, Material, Mesh, Surface
from gim_core.diagnostics import record_warnings
from gim_core.errors import sanitise_text
from gim_core.files import PathLike
from gim_core.geometry import normalise_surface, weld_vertices
from gim_core.image import TILE_TEXELS, EncodingReport
from gim_core.read import ColourWarning, read_surface, record_file_signatures
from gimdiff_train.data import image_codec
from gimdiff_train.preparation.fingerprints import compute_fingerprint
from gimdiff_train.preparation.fitting import LOST_DISTANCE, fit_tiles
from gimdiff_train.preparation.scan_detection import is_scan
from gimdiff_train.preparation.simplification import iterate_approximations
from gimdiff_train.presets.dataset_config import Layout


@dataclass(frozen=True)
class Conversion:
    """The result of converting one mesh.

    Attributes:
        outcome: "accepted", "skipped" or "failed".
        file_signatures: Of the files that were read. If empty, a resumed run retries the mesh.
        header, packed, fingerprint: Of an accepted mesh. The last holds float32 numbers.
        coarse_header, coarse_packed: Its image at `coarse_resolution`. If that one fails a filter,
            they are empty and `reason` says why.
    """

    outcome: str
    reason: str = ""
    triangles: int | None = None
    file_signatures: dict[str, str] = field(default_factory=dict)
    header: str = ""
    packed: bytes = b""
    fingerprint: bytes = b""
    coarse_header: str = ""
    coarse_packed: bytes = b""


def convert_mesh(
    path: Path, layout: Layout, allowed_directories: Iterable[PathLike] = ()
) -> Conversion:
    try:
        with record_warnings(Warning) as recorded, record_file_signatures() as signatures:
            surface = read_surface(path, allowed_directories=allowed_directories, maps=False)
            # A missing texture would teach the model a wrong colour.
            if missing := [warning for warning in recorded if isinstance(warning, ColourWarning)]:
                return Conversion("skipped", missing[0].reason)
            return replace(_convert_surface(surface, layout), file_signatures=signatures)
    except GimError as error:
        return Conversion("failed", error.reason)
    except Exception as error:  # One mesh's failure must not abort the other conversions.
        return Conversion("failed", sanitise_text(f"{type(error).__name__}: {error}"))


def warm_up_encoding() -> None:
    _compile_kernels(tiled=False)


def warm_up_fitting() -> None:
    _compile_kernels(tiled=True)


def warm_up_simplification() -> None:
    warm_up_encoding()
    warm_up_fitting()


def _compile_kernels(tiled: bool) -> None:
    """Compile one layout's kernels, so that the first mesh's timeout is not spent on that."""
    # Two faces at an angle fit no sweep, so fitting reaches every stage.
    corners = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)], float)
    faces = np.array([(0, 1, 2), (0, 3, 4)] if tiled else [(0, 1, 2)], np.int32)
    face_material = np.zeros(len(faces), np.int32)
    surface = Surface(corners, faces, corners[:, :2], None, face_material, (Material(),))
    _convert_surface(
        surface, Layout(resolution=2 * (TILE_TEXELS if tiled else CELL_TEXELS), tiled=tiled)
    )


def _convert_surface(surface: Surface, layout: Layout) -> Conversion:
    """The cheap filters come first, as most of Objaverse fails one."""
    normalised = normalise_surface(surface)[0]
    topology = weld_vertices(normalised, join_parts=True)
    triangles, area = len(topology.faces), topology.areas.sum()
    make_skipped = partial(Conversion, "skipped", triangles=triangles)
    if triangles < layout.min_triangles:
        return make_skipped(f"low-poly: {triangles} triangles, fewer than {layout.min_triangles}")
    if layout.skip_scans and is_scan(topology):
        return make_skipped("a scan: one dense surface of irregular triangles")
    lacks_uv = np.isnan(surface.uv[surface.faces[topology.source_face, 0], 0])
    if (
        mapped_fraction := max(1 - topology.areas[lacks_uv].sum() / area, 0)
    ) < layout.min_artist_uv_share:
        return make_skipped(f"only {mapped_fraction:.1%} of its area has UVs of its own")

    image, reason = _encode_and_filter(surface, layout)
    if reason:
        return make_skipped(reason)
    conversion = Conversion(
        "accepted",
        triangles=triangles,
        header=image.format_header(),
        packed=image_codec.pack_image(image),
        fingerprint=compute_fingerprint(normalised, topology).tobytes(),
    )
    if not layout.coarse_resolution:
        return conversion
    # Resampling `image` would lose its gutters, its thin charts and its alignment to the cells.
    coarse_layout = layout.model_copy(update={"resolution": layout.coarse_resolution})
    coarse, reason = _encode_and_filter(surface, coarse_layout)
    if reason:
        return replace(conversion, reason=f"not in the coarse phase: {reason}")
    return replace(
        conversion,
        coarse_header=coarse.format_header(),
        coarse_packed=image_codec.pack_image(coarse),
    )


def _encode_and_filter(surface: Surface, layout: Layout) -> tuple[GeometryImage, str]:
    """The image, and the reason to skip it or ""."""
    image = (
        fit_tiles(surface, layout.resolution)
        if layout.tiled
        else _encode_cell_grid(surface, layout)
    )
    reason = _find_skip_reason(_get_report(image), layout)
    if reason and layout.simplify and (simplified := _encode_simplified(surface, layout)):
        return simplified, ""
    return image, reason


def _encode_cell_grid(surface: Surface | Mesh, layout: Layout) -> GeometryImage:
    """Few, large charts are easier to learn, so a mesh with many may be unwrapped again."""
    encode = partial(
        gim_core.encode,
        surface,
        layout.resolution,
        coordinates=layout.coordinates,
        cell_texels=CELL_TEXELS,
        equal_area=layout.equal_area,
        max_lost_share=1.0,
    )
    image = encode()
    if layout.unwrap_above_charts and _get_report(image).charts > layout.unwrap_above_charts:
        return min(image, encode(keep_uvs=False), key=lambda each: _get_report(each).charts)
    return image


def _encode_simplified(surface: Surface, layout: Layout) -> GeometryImage | None:
    """The finest approximation that passes the filters. Its `lost_share` includes the fit's."""
    for mesh, lost_fraction in iterate_approximations(surface, layout.resolution):
        image = _encode_cell_grid(mesh, layout)
        report = replace(_get_report(image), artist_uv_share=0.0)
        if not _find_skip_reason(report, layout):
            lost_fraction += (1 - lost_fraction) * report.lost_share
            return replace(image, report=replace(report, lost_share=lost_fraction))
    return None


def _find_skip_reason(report: EncodingReport, layout: Layout) -> str:
    if (lost_fraction := report.lost_share) > layout.max_lost_share:
        if layout.tiled:
            return (
                f"{lost_fraction:.1%} of its area is further than {LOST_DISTANCE:.0%} of its "
                f"size from the {report.charts} fitted parts; "
                f"max_lost_share is {layout.max_lost_share:g}"
            )
        return (
            f"{lost_fraction:.1%} of its area is in charts that do not fit at {layout.resolution}"
        )
    if not layout.tiled and report.artist_uv_share < layout.min_artist_uv_share:
        return f"only {report.artist_uv_share:.1%} of its area has usable UVs of its own"
    if report.overlap_share > layout.max_overlap_share:
        return f"not injective: {100 * report.overlap_share:.2g}% of its texels lie on two faces"
    return ""


def _get_report(image: GeometryImage) -> EncodingReport:
    assert image.report is not None
    return image.report
