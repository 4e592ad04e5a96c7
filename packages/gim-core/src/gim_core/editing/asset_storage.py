"""Store an `Asset` exactly, as a NumPy archive without pickles."""

import io
import json
from typing import Any

import numpy as np

from gim_core.editing.asset import Asset
from gim_core.editing.convex_hulls import Hull
from gim_core.geometry.material_maps import MaterialMaps
from gim_core.geometry.parts import Parts
from gim_core.mesh import Mesh

LEVEL_ARRAYS = ("vertices", "faces", "uv", "colours_linear")


def serialise_asset(asset: Asset) -> bytes:
    mesh = asset.mesh
    header = {
        "asset": {key: getattr(asset, key) for key in ("name", "collision", "crease_degrees")},
        "metadata": dict(mesh.metadata),
        "wrap": mesh.wrap,
        "nearest": mesh.nearest,
        "emission_strength": mesh.maps.emission_strength,
        "maps": list(mesh.maps.images),
        "part_names": [level.parts.names for level in asset.levels],
        "hull_count": len(asset.hulls),
    }
    arrays: dict[str, Any] = {"albedo_srgb": mesh.albedo_srgb, **mesh.maps.images}
    for index, level in enumerate(asset.levels):
        arrays |= {f"{key}{index}": getattr(level, key) for key in LEVEL_ARRAYS}
        arrays[f"parts{index}"] = level.parts.of_face
    for index, hull in enumerate(asset.hulls):
        arrays |= {f"hull_vertices{index}": hull.vertices, f"hull_faces{index}": hull.faces}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    archive = io.BytesIO()
    np.savez_compressed(archive, **{key: x for key, x in arrays.items() if x is not None})
    return archive.getvalue()


def deserialise_asset(content: bytes) -> Asset:
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    images = {key: arrays[key] for key in header["maps"]}
    levels = tuple(
        Mesh(
            **{key: arrays[f"{key}{index}"] for key in LEVEL_ARRAYS if f"{key}{index}" in arrays},
            albedo_srgb=arrays["albedo_srgb"],
            grouping=Parts(tuple(names), arrays[f"parts{index}"]),
            metadata=header["metadata"],
            wrap=tuple(header["wrap"]),
            nearest=header["nearest"],
            maps=MaterialMaps(emission_strength=header["emission_strength"], **images),
        )
        for index, names in enumerate(header["part_names"])
    )
    hulls = tuple(
        Hull(arrays[f"hull_vertices{index}"], arrays[f"hull_faces{index}"])
        for index in range(header["hull_count"])
    )
    return Asset(levels=levels, hulls=hulls, **header["asset"])
