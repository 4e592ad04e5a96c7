"""Draco and meshopt. Their decoders are imported by the files that need them."""

from typing import Any

import numpy as np

from gim_core.errors import GimError
from gim_core.read.limits import check_limit

MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def decode_meshopt(data: memoryview, packed: dict[str, Any]) -> memoryview:
    import meshopt  # type: ignore[import-untyped]

    count, stride = packed["count"], packed["byteStride"]
    check_limit("bytes in one file or buffer", count * stride)
    try:
        rows = meshopt.decode_gltf_buffer(
            bytes(data), count, stride, packed["mode"], packed.get("filter", "NONE")
        )
    except (RuntimeError, ValueError) as error:
        raise GimError(f"its meshopt data is damaged ({error}); export it again") from None
    return memoryview(rows.tobytes())


def decode_draco(data: memoryview, ids: dict[str, int]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The (F, 3) faces, and the raw values of the attributes named in `ids`."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except Exception as error:  # DracoPy's own errors share no narrower base.
        raise GimError(f"its Draco data is damaged ({error}); export it again") from None
    values = {name: mesh.get_attribute_by_unique_id(id_)["data"] for name, id_ in ids.items()}
    return np.asarray(mesh.faces), values
