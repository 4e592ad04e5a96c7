"""Typed arrays from glTF buffers."""

import numpy as np

from gim_core.errors import GimError
from gim_core.read.gltf.document import Document, Json
from gim_core.read.limits import check_limit
from gim_core.read.submesh import check_indices

_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def read_accessor(document: Document, index: int) -> np.ndarray:
    """(count, components) values, which may be a read-only view of the file."""
    accessor = document.get_item("accessors", index)
    dtype = np.dtype(_DTYPES[accessor["componentType"]])
    shape = accessor["count"], _WIDTHS[accessor["type"]]
    check_limit("indices" if shape[1] == 1 else "vertices", shape[0])
    if "bufferView" in accessor:
        values = _read_strided_array(document, accessor, shape, dtype)
    else:
        values = np.zeros(shape, dtype)
    if sparse := accessor.get("sparse"):
        index_dtype = np.dtype(_DTYPES[sparse["indices"]["componentType"]])
        rows = _read_strided_array(document, sparse["indices"], (sparse["count"], 1), index_dtype)[
            :, 0
        ]
        check_indices(rows, len(values), "values of a sparse accessor")
        values = values.copy()
        values[rows] = _read_strided_array(document, sparse["values"], (len(rows), shape[1]), dtype)
    return dequantise_values(values, accessor)


def dequantise_values(values: np.ndarray, accessor: Json) -> np.ndarray:
    if accessor.get("normalized") and values.dtype.kind != "f":
        # The accessor's type sets the range: Draco hands 16-bit values over in 32 bits.
        return np.maximum(values / np.iinfo(_DTYPES[accessor["componentType"]]).max, -1)
    return values


def _read_strided_array(
    document: Document, source: Json, shape: tuple[int, int], dtype: np.dtype
) -> np.ndarray:
    data, offset = document.read_view(source["bufferView"]), source.get("byteOffset", 0)
    row = shape[1] * dtype.itemsize
    stride = document.get_item("bufferViews", source["bufferView"]).get("byteStride") or row
    if offset < 0 or stride < row or offset + (shape[0] - 1) * stride + row > len(data):
        raise GimError(
            f"{shape[0]:,} values do not fit in bufferViews[{source['bufferView']}]; "
            "export it again"
        )
    return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))
