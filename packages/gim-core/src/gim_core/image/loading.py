"""Read stored geometry images."""

import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

import numpy as np
import png

from gim_core.errors import GimError
from gim_core.files import PathLike
from gim_core.geometry.material_maps import MaterialMaps
from gim_core.image.geometry_image import ARRAY_TYPES, GeometryImage, parse_header
from gim_core.image.omages import OMAGE_KEY, convert_from_omage
from gim_core.image.png_io import read_pngs
from gim_core.texture.limits import MAX_RESOLUTION

DAMAGED = (zipfile.BadZipFile, zlib.error, png.Error, EOFError, KeyError, TypeError, ValueError)


def load(source: PathLike | BinaryIO) -> GeometryImage:
    """Read what `GeometryImage.save` or `GeometryImage.save_pngs` wrote, or an omage's .npz."""
    try:
        if isinstance(source, str | os.PathLike) and Path(source).is_dir():
            return _build_image(*read_pngs(Path(source)))
        return _read_npz(source)
    except GimError as error:
        raise GimError(error.reason, source=source) from error
    except OSError as error:
        name = error.filename or source
        raise GimError(f"cannot be read: {error.strerror or error}", source=name) from error
    except DAMAGED as error:
        raise GimError(
            "expected a geometry image as `encode` writes it, "
            "but this is damaged or of another type",
            source=source,
        ) from error


def _read_npz(source: PathLike | BinaryIO) -> GeometryImage:
    with np.lib.npyio.NpzFile(source) as file:  # type: ignore[arg-type]
        assert file.zip is not None
        if max(entry.file_size for entry in file.zip.filelist) > 13 * MAX_RESOLUTION**2:
            raise GimError(f"its images are larger than {MAX_RESOLUTION}×{MAX_RESOLUTION}")
        if OMAGE_KEY in file and "header" not in file:
            return convert_from_omage(file[OMAGE_KEY])
        arrays = {name: file[name] for name in ARRAY_TYPES if name in file}
        return _build_image(str(file["header"]), arrays)


def _build_image(header: str, arrays: dict[str, np.ndarray]) -> GeometryImage:
    arguments = parse_header(header)
    maps = MaterialMaps(
        orm=arrays.pop("orm", None),
        emission_srgb=arrays.pop("emission_srgb", None),
        emission_strength=json.loads(header).get("emission_strength", 1.0),
    )
    return GeometryImage(maps=maps, **arrays, **arguments)  # type: ignore[arg-type]
