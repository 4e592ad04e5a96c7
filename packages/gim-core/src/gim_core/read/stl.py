"""STL, binary or text. Binary files may have colours, in one of two conventions."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gim_core.errors import GimError
from gim_core.geometry.stl_frame import parse_stl_frame
from gim_core.geometry.surface import Material
from gim_core.read.diagnostics import build_content_error
from gim_core.read.file_access import read_bytes
from gim_core.read.limits import check_limit
from gim_core.read.number_parsing import parse_numbers
from gim_core.read.submesh import Submesh, convert_srgb_to_linear_rgba

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
# What exporters that stream their facets leave in the count: zeros, ones or spaces.
_UNFILLED_COUNTS = (0, 0xFFFFFFFF, 0x20202020)
# MeshLab writes this header and Magics' channel order, but VisCAM's flag.
_MESHLAB_HEADER = b"COLOR=\x7f\x7f\x7f MATERIAL="


def read_stl(path: Path) -> Iterator[Submesh]:
    data = read_bytes(path)
    # Binary files may begin with "solid" too, but their count or first facet has a zero byte.
    if b"\0" in data[: _HEADER_BYTES + _FACET.itemsize]:
        facets = np.frombuffer(data, _FACET, _count_facets(data), _HEADER_BYTES)
        vertices = facets["corners"].reshape(-1, 3)
        colours = _decode_colours(data[: _HEADER_BYTES - 4], facets["attribute"])
    else:
        vertices, colours = _parse_text(data.lower()), None
    vertices = parse_stl_frame(data[:_HEADER_BYTES]).restore_vertices(vertices)
    yield Submesh(vertices, np.arange(len(vertices)).reshape(-1, 3), None, colours, Material())


def _count_facets(data: bytes) -> int:
    """The header's count, or the file's size where the count is evidently wrong."""
    field = data[_HEADER_BYTES - 4 : _HEADER_BYTES]
    count = int.from_bytes(field, "little")
    size = _HEADER_BYTES + count * _FACET.itemsize
    stored_count, remainder = divmod(len(data) - _HEADER_BYTES, _FACET.itemsize)
    is_padded = size <= len(data) and not data[size:].strip(b"\0 \r\n\x1a")
    if stored_count != count and not is_padded:
        is_whole = stored_count > 0 and not data[len(data) - remainder :].strip(b"\0 \r\n\x1a")
        is_byte_swapped = int.from_bytes(field, "big") == stored_count
        if not (
            is_whole and (count < stored_count or count in _UNFILLED_COUNTS or is_byte_swapped)
        ):
            raise build_content_error(f"{size:,} bytes of binary STL", data)
        count = stored_count
    check_limit("triangles", count)
    return count


def _decode_colours(header: bytes, attributes: np.ndarray) -> np.ndarray | None:
    """(3F, 4) linear colours of the corners, from 5 bits a channel and a flag in each facet.

    Magics puts a default colour in the header, red in the low bits, and clears the flag of a
    facet with its own colour. VisCAM and SolidView put blue in the low bits, and set the flag.
    """
    match = re.search(rb"COLOR=(...)", header, re.DOTALL)
    match = match or re.search(rb"MATERIAL=(...)", header, re.DOTALL)
    is_flagged = attributes >= 0x8000
    if not match and not is_flagged.any():
        return None
    levels = attributes[:, None] >> (np.array([0, 5, 10]) if match else np.array([10, 5, 0])) & 31
    default = np.array(list(match[1]) if match else [255] * 3) / 255
    has_colour = is_flagged
    if match and not header.startswith(_MESHLAB_HEADER):
        # Zero throughout is a field left unfilled. The header has the more precise value.
        is_default = (np.abs(levels - 31 * default) < 1).all(axis=1)
        has_colour = ~is_flagged & ~is_default & attributes.any()
    colours = np.where(has_colour[:, None], levels / 31, default)
    return convert_srgb_to_linear_rgba(colours).repeat(3, axis=0)


def _parse_text(data: bytes) -> np.ndarray:
    if not re.search(rb"end ?solid.*\W*\Z", data[-1000:]):
        raise build_content_error("STL text that ends with 'endsolid'", data)
    body = re.sub(rb"solid[^\r\n]*", b"", data)  # A solid's name may hold any word.
    corners = re.findall(rb"vertex\s([^\r\n]*)", body)
    if len(corners) != 3 * body.count(b"endloop"):
        raise GimError("expected three vertices in each facet; export the mesh again")
    return parse_numbers(b" ".join(corners), np.float64, 3 * len(corners)).reshape(-1, 3)
