"""The textures of one mesh."""

import copy
import struct
import zlib
from collections.abc import Callable, Hashable
from pathlib import Path

import numpy as np
from PIL import Image

from gim_core.errors import GimError
from gim_core.read.diagnostics import emit_colour_warning
from gim_core.read.file_access import FileResolver, read_bytes
from gim_core.read.image_formats import (
    WAS_LINEAR,
    UnsupportedFormatError,
    convert_to_rgb,
    decode_image,
)
from gim_core.read.limits import LIMITS, check_limit
from gim_core.read.udim import Tile, has_tile_token, substitute_tile
from gim_core.texture.map_levels import LINEAR_LEVELS

_DECODER_ERRORS = (
    OSError,
    SyntaxError,
    LookupError,
    ValueError,
    RuntimeError,
    EOFError,
    struct.error,
    zlib.error,
)


class Textures:
    """The textures of one mesh, each decoded once, within one budget of texels."""

    def __init__(self, resolver: FileResolver | None = None) -> None:
        self._resolver = resolver or FileResolver(Path())
        self._images: dict[Hashable, Image.Image | None] = {}
        self._texel_count = 0
        self._consequence = "Its faces take their material's plain colour"

    def load_map(
        self, load: Callable[[Textures], Image.Image | None], is_colour: bool
    ) -> Image.Image | None:
        """Call `load` for a map other than the base colour, where an error is only a warning."""
        textures = copy.copy(self)
        textures._consequence = "The map is ignored"
        try:
            image = load(textures)
        except GimError as error:
            emit_colour_warning(self._resolver.mesh, f"{error.reason}. {textures._consequence}")
            return None
        self._texel_count = textures._texel_count
        if image and not is_colour and image.info.get(WAS_LINEAR):
            return image.point(np.rint(255 * LINEAR_LEVELS).tolist() * len(image.mode))
        return image

    def load_file(self, name: str, directory: Path, tile: Tile | None = None) -> Image.Image | None:
        """None, with a warning, if it is missing: many published models name a lost texture.

        A `name` with a UDIM token has an image only for a given `tile`.
        """
        if has_tile_token(name):
            if tile is None:
                return None
            name = substitute_tile(name, tile)
        path = self._resolver.find_file(name, directory)
        if path is None:
            failure = self._resolver.describe_failure(name, directory)
            emit_colour_warning(self._resolver.mesh, f"the texture {failure}. {self._consequence}")
            return None
        return self.load_bytes(path.resolve(), name, lambda: read_bytes(path))

    def load_bytes(
        self, key: Hashable, name: str, read: Callable[[], bytes | memoryview]
    ) -> Image.Image | None:
        """None, with a warning, if the format is known but not supported."""
        if key not in self._images:
            self._images[key] = self._decode_texture(name, bytes(read()))
        return self._images[key]

    def load_image(self, image: Image.Image) -> Image.Image | None:
        if id(image) not in self._images:
            self._reserve_texels(*image.size)
            self._images[id(image)] = convert_to_rgb(image)
        return self._images[id(image)]

    def _decode_texture(self, name: str, data: bytes) -> Image.Image | None:
        try:
            return decode_image(data, self._reserve_texels)
        except GimError:
            raise
        except UnsupportedFormatError as error:
            emit_colour_warning(
                self._resolver.mesh,
                f"the texture '{name}' is {error}, which is not supported; "
                f"save it as PNG or JPEG. {self._consequence}",
            )
            return None
        except Image.DecompressionBombError:
            limit = LIMITS["texels in one texture"]
            raise GimError(
                f"the texture '{name}' has over {limit:,} texels; make it smaller"
            ) from None
        except _DECODER_ERRORS:
            raise GimError(
                f"the texture '{name}' is damaged or in an unsupported format; "
                "save it as PNG or JPEG"
            ) from None

    def _reserve_texels(self, width: int, height: int) -> None:
        self._texel_count += width * height
        check_limit("texels in one texture", width * height)
        check_limit("texels in all textures", self._texel_count)
