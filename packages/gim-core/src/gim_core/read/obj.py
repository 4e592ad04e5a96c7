"""Wavefront OBJ."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gim_core.errors import GimError
from gim_core.geometry.surface import FIRST_UV_SET, NORMAL, Material
from gim_core.read.diagnostics import build_content_error, emit_colour_warning
from gim_core.read.file_access import FileResolver, read_text
from gim_core.read.mtl import MaterialBinding, MaterialLibrary
from gim_core.read.obj_parser import (
    Lines,
    find_lines,
    parse_arguments,
    parse_face_corners,
    parse_float_rows,
    parse_normal_numbers,
    split_lines,
)
from gim_core.read.pbr import ReadOptions
from gim_core.read.polygons import triangulate_polygons
from gim_core.read.submesh import (
    Submesh,
    build_vertex_colour_material,
    check_indices,
    convert_srgb_to_linear_rgba,
    flip_v,
    split_by_label,
    take_vertices,
)
from gim_core.read.udim import split_by_tile


def read_obj(path: Path, resolver: FileResolver, options: ReadOptions) -> Iterator[Submesh]:
    lines = split_lines(read_text(path))
    if len(find_lines(lines, b"surf")):
        raise GimError("free-form surfaces (surf) are not supported; export them as polygons")
    face_rows = find_lines(lines, b"f")
    if not len(face_rows):
        if not len(find_lines(lines, b"v")):
            raise build_content_error("OBJ statements", lines.text.lstrip())
        return
    switches = find_lines(lines, b"usemtl")
    names, switch_name = np.unique(["", *parse_arguments(lines, switches)], return_inverse=True)
    line_name = switch_name[np.searchsorted(switches, face_rows)]
    libraries = parse_arguments(lines, find_lines(lines, b"mtllib"))
    used = names[np.flatnonzero(np.bincount(line_name))].tolist()
    library = MaterialLibrary(resolver, libraries, used, options.maps)
    reads_normals = options.normals or library.has_normal_maps()
    whole, polygon = _read_geometry(path, lines, face_rows, reads_normals)

    for number, submesh in split_by_label(whole, line_name[polygon]):
        name = str(names[number])
        colours = submesh.colours_linear
        has_colours = colours is not None and not (colours >= 1).all()
        submesh = submesh if has_colours else replace(submesh, colours_linear=None)
        binding = library.read_material(name, has_colours)
        if (uv := submesh.uv) is not None:
            if binding.material.pbr.textures or binding.is_tiled:
                attributes = {**submesh.attributes, FIRST_UV_SET: flip_v(uv)}
                submesh = replace(submesh, attributes=attributes)
            submesh = replace(submesh, uv=flip_v(uv * binding.uv_scale + binding.uv_offset))
        if binding.is_tiled:
            for tile, subset in split_by_tile(submesh):
                yield _apply_material(subset, library.read_material(name, has_colours, tile))
        else:
            yield _apply_material(submesh, binding)


def _read_geometry(
    path: Path, lines: Lines, face_rows: np.ndarray, reads_normals: bool
) -> tuple[Submesh, np.ndarray]:
    """All triangles, with UVs as the file has them, and the `f` line that each is from."""
    vertex_rows, uv_rows = find_lines(lines, b"v"), find_lines(lines, b"vt")
    positions, colours = _read_vertices(lines, vertex_rows)
    if colours is None:
        colours = _read_colour_lines(path, lines, len(positions))
    vertex, uv_number, sizes = parse_face_corners(lines, face_rows)
    if sizes[-1] < 3 and not lines.text.endswith(b"\n\n"):
        raise GimError("the file stops in the middle of a face; download or export it again")
    vertex = _resolve_relative_indices(vertex, vertex_rows, face_rows, sizes) - 1
    triangles, polygon = triangulate_polygons(positions, vertex, sizes)
    uv = None
    if len(uv_rows):
        uv_number = _resolve_relative_indices(uv_number, uv_rows, face_rows, sizes)
        check_indices(uv_number[uv_number != 0] - 1, len(uv_rows), "UVs")
        uv_table = np.concatenate([[(np.nan, np.nan)], parse_float_rows(lines, uv_rows, 2)[0]])
        vertex, source, uv_source = _split_seams(vertex, uv_number, len(positions))
        positions, uv = positions[source], uv_table[uv_source]
        colours = None if colours is None else colours[source]
    submesh = Submesh(positions, vertex[triangles], uv, colours, Material())
    if reads_normals and len(normal_rows := find_lines(lines, b"vn")):
        number = parse_normal_numbers(lines, face_rows)
        number = _resolve_relative_indices(number, normal_rows, face_rows, sizes)
        check_indices(number[number != 0] - 1, len(normal_rows), "normals")
        table = np.concatenate(
            [np.full((1, 3), np.nan), parse_float_rows(lines, normal_rows, 3)[0]]
        )
        vertex, source, normal_source = _split_seams(vertex, number, len(positions))
        submesh = take_vertices(submesh, source, vertex[triangles])
        submesh = replace(submesh, attributes={NORMAL: table[normal_source]})
    return submesh, polygon


def _read_vertices(lines: Lines, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Positions, and the colours of `v x y z r g b [a]`."""
    values, sizes = parse_float_rows(lines, rows, 7)
    if (sizes < 3).any():
        found = parse_arguments(lines, rows[sizes < 3][:1])[0]
        raise GimError(f"expected x, y and z, got 'v {found[:60]}'; export the mesh again")
    if (sizes < 6).all():
        return values[:, :3], None
    colours = values[:, 3:]
    if colours[sizes >= 6, :3].max() >= 2:  # Bytes, rather than floats that overshoot a little.
        colours[:, :3] /= 255
    if colours[:, 3].max() >= 2:
        colours[:, 3] /= 255
    colours[sizes < 6] = 1
    colours[sizes < 7, 3] = 1
    return values[:, :3], convert_srgb_to_linear_rgba(colours)


def _read_colour_lines(path: Path, lines: Lines, vertex_count: int) -> np.ndarray | None:
    """Vertex colours from ZBrush's `#MRGB` lines (mask, r, g, b in hexadecimal) or `vc` lines."""
    if len(rows := find_lines(lines, b"#MRGB")):
        keyword, digits = "#MRGB", "".join(parse_arguments(lines, rows)).replace(" ", "")
        is_valid = len(digits) % 8 == 0 and re.fullmatch("[0-9a-fA-F]*", digits)
        values = np.frombuffer(bytes.fromhex(digits if is_valid else ""), np.uint8)
        colours = values.reshape(-1, 4)[:, 1:] / 255
    elif len(rows := find_lines(lines, b"vc")):
        keyword, colours = "vc", parse_float_rows(lines, rows, 3)[0]
        colours /= 255 if colours.max() >= 2 else 1
    else:
        return None
    if len(colours) != vertex_count:
        emit_colour_warning(
            path,
            f"expected {vertex_count:,} colours in its {keyword} lines, got {len(colours):,}, "
            "so they are ignored; export the mesh again",
        )
        return None
    return convert_srgb_to_linear_rgba(colours)


def _resolve_relative_indices(
    numbers: np.ndarray, rows: np.ndarray, face_rows: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Resolve negative numbers, which count back from the face's own line."""
    if numbers.min(initial=0) >= 0:
        return numbers
    resolved = numbers + np.searchsorted(rows, face_rows).repeat(sizes) + 1
    return np.where(numbers >= 0, numbers, np.where(resolved > 0, resolved, -1))


def _split_seams(
    vertex: np.ndarray, uv_number: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One vertex for each pair of `v` and `vt`: the corners' vertices, and each one's pair."""
    chosen = np.zeros(count, np.int64)
    chosen[vertex] = uv_number
    seam = np.flatnonzero(chosen[vertex] != uv_number)  # Sorting only these saves most of the time.
    pairs, pair = np.unique(uv_number[seam] * count + vertex[seam], return_inverse=True)
    vertex = vertex.copy()
    vertex[seam] = count + pair
    return vertex, np.r_[np.arange(count), pairs % count], np.r_[chosen, pairs // count]


def _apply_material(submesh: Submesh, binding: MaterialBinding) -> Submesh:
    """Exporters write the same colour in several fields, so one is chosen and none multiplied."""
    material, colours = binding.material, submesh.colours_linear
    if binding.has_colour_map:
        colours = None
    if colours is not None:
        material = replace(material, factor_linear=(1.0, 1.0, 1.0, material.factor_linear[3]))
        if material.alpha_mode == "opaque":
            material = replace(
                material, alpha_mode=build_vertex_colour_material(colours).alpha_mode
            )
    return replace(submesh, colours_linear=colours, material=material)
