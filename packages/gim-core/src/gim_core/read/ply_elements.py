"""The tables of a PLY file, whatever they mean."""

import re
import struct
from dataclasses import dataclass

import numpy as np

from gim_core.errors import GimError
from gim_core.read.diagnostics import build_content_error
from gim_core.read.limits import check_limit
from gim_core.read.number_parsing import parse_numbers

_TYPES = {
    **{"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I"},
    **{"int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"},
    **{"int64": "q", "uint64": "Q", "float": "f", "double": "d", "float32": "f", "float64": "d"},
}
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TRUNCATED = "holds less data than its header promises; download or export it again"

# For each property, the offset and the number of its values in each row; and where the rows end.
_Layout = tuple[list[tuple[np.ndarray, np.ndarray]], int]


@dataclass(frozen=True)
class Column:
    """A property's values, row after row, and how many each row has."""

    values: np.ndarray
    sizes: np.ndarray


@dataclass(frozen=True)
class _Property:
    """`declared` is the type in the header. `value` and `length` are as the body stores them."""

    name: str
    declared: str
    value: struct.Struct
    length: struct.Struct | None


def read_elements(data: bytes) -> tuple[dict[str, dict[str, Column]], list[str]]:
    """The columns of each element by name, and the header's comments."""
    end = re.search(rb"(?<=[\r\n])end_header[ \t]*(\r\n|\n|\r)", data)
    header = data[: end.start() if end else 0].decode("utf-8-sig", "surrogateescape")
    data_format = re.search(r"\bformat\s+(\w+)", header)
    if not end or not data_format or not header.lstrip().lower().startswith("ply"):
        raise build_content_error("a PLY header", data)
    body = data[end.end() :]
    if data_format[1] == "ascii":  # As doubles, text is one more binary layout.
        body = parse_numbers(body, np.float64).tobytes()
    elements, offset = {}, 0
    for name, count, properties in _parse_declarations(header, data_format[1]):
        check_limit("triangles" if name == "face" else "vertices", count)
        elements[name], offset = _read_rows(body, offset, count, properties)
    if elements.get("face") == {} and len(body) - offset > len(b"\r\n"):
        raise GimError("its header declares 0 faces, but more data follows; export it again")
    return elements, [text.strip() for text in re.findall(r"\bcomment\s([^\r\n]*)", header)]


def _parse_declarations(header: str, data_format: str) -> list[tuple[str, int, list[_Property]]]:
    def build_struct(value_type: str) -> struct.Struct:
        return struct.Struct(
            _BYTE_ORDERS[data_format] + ("d" if data_format == "ascii" else _TYPES[value_type])
        )

    elements: list[tuple[str, int, list[_Property]]] = []
    for line in header.splitlines():
        match line.split():
            case ["element", name, count]:
                elements.append((name, int(count), []))
            case ["property", "list", length, value_type, name]:
                elements[-1][2].append(
                    _Property(
                        name, _TYPES[value_type], build_struct(value_type), build_struct(length)
                    )
                )
            case ["property", value_type, name]:
                elements[-1][2].append(
                    _Property(name, _TYPES[value_type], build_struct(value_type), None)
                )
            case ["element" | "property", *_]:
                raise GimError(f"cannot read the header line '{line[:60]}'; export the mesh again")
    return elements


def _read_rows(
    body: bytes, offset: int, count: int, properties: list[_Property]
) -> tuple[dict[str, Column], int]:
    if count <= 0 or not properties:
        return {}, offset
    if offset + count * len(properties) > len(body):
        raise GimError(_TRUNCATED)
    layout = body, offset, count, properties
    byte_ranges, end = _compute_fixed_layout(*layout) or _scan_variable_layout(*layout)
    columns = {}
    for p, (starts, sizes) in zip(properties, byte_ranges, strict=True):
        if p.length:
            starts = (starts - (np.cumsum(sizes) - sizes) * p.value.size).repeat(sizes)
            starts += np.arange(len(starts)) * p.value.size
        stored = _gather_values(body, starts, p.value)
        # NaN is an error only in a property that is used, so it stays a float.
        is_float = p.declared in "fd" or not np.isfinite(stored).all()
        values = stored if is_float else stored.astype(p.declared)
        if values is not stored and (values != stored).any():
            raise GimError(f"'{p.name}' has values that do not fit its type; export the mesh again")
        columns[p.name] = Column(values, sizes)
    return columns, end


def _compute_fixed_layout(
    body: bytes, offset: int, count: int, properties: list[_Property]
) -> _Layout | None:
    """The layout if every row is as long as the first, as in most files. It needs no loop."""
    first, second = _scan_variable_layout(body, offset, 1, properties)
    end = offset + count * (second - offset)
    if end > len(body):
        return None
    steps = np.arange(count) * (second - offset)
    byte_ranges = [(starts + steps, np.broadcast_to(sizes, count)) for starts, sizes in first]
    for p, (starts, sizes) in zip(properties, byte_ranges, strict=True):
        if p.length and (_gather_values(body, starts - p.length.size, p.length) != sizes).any():
            return None
    return byte_ranges, end


def _scan_variable_layout(
    body: bytes, offset: int, count: int, properties: list[_Property]
) -> _Layout:
    byte_ranges = []
    for p in properties * count:
        size = 1
        if p.length:
            if offset + p.length.size > len(body):
                raise GimError(_TRUNCATED)
            size = int(p.length.unpack_from(body, offset)[0])
            offset += p.length.size
        byte_ranges += [offset, size]
        offset += size * p.value.size
        if size < 0 or offset > len(body):
            raise GimError(_TRUNCATED)
    table = np.reshape(byte_ranges, (count, -1, 2))
    return [(table[:, i, 0], table[:, i, 1]) for i in range(len(properties))], offset


def _gather_values(body: bytes, offsets: np.ndarray, value_type: struct.Struct) -> np.ndarray:
    at_every_byte = np.ndarray(
        len(body) - value_type.size + 1, value_type.format, body, strides=(1,)
    )
    return at_every_byte[offsets]
