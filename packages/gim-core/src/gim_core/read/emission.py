"""Materials whose visible colour is their emission, as unlit and scanned models often have."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image

from gim_core.geometry.surface import Material
from gim_core.read.submesh import as_factor
from gim_core.texture.srgb import convert_srgb_to_linear

MAX_BLACK_LINEAR = 0.01
MAX_GREY_CHROMA = 0.02
MIN_BRIGHT_LINEAR = 0.5
# An emissive map with fewer non-black texels than this adds details to the base colour.
MIN_EMITTING_FRACTION = 0.25


def select_emission(
    base: Material,
    emissive_linear: np.ndarray,
    read_emissive_map: Callable[[], Material],
    has_vertex_colours: bool,
) -> Material | None:
    """The emission as a base colour, or None if `base` is what the surface looks like.

    Emission is used over a black base, and over a plain grey one if it has a colour or a map.

    Args:
        emissive_linear: (3,) the emissive factor, which may exceed 1.
        read_emissive_map: Returns a material with the map, if any. It is called only if needed.
    """
    if not emissive_linear.max() > MAX_BLACK_LINEAR:
        return None
    rgb = np.array(base.factor_linear[:3])
    is_black = (rgb * _get_peak(base.texture_srgb)).max() <= MAX_BLACK_LINEAR
    is_grey = not base.texture_srgb and not has_vertex_colours and np.ptp(rgb) <= MAX_GREY_CHROMA
    if not (is_black or is_grey):
        return None
    emission = read_emissive_map()
    texture, factor = emission.texture_srgb, emissive_linear / max(emissive_linear.max(), 1)
    if not is_black and not _hides_grey(factor, texture):
        return None
    if texture:
        texture = texture.convert("RGB")  # An emissive map's alpha has no meaning.
        if base.texture_srgb and base.texture_srgb.mode == "RGBA":
            texture.putalpha(base.texture_srgb.getchannel("A").resize(texture.size))
    return replace(
        emission,
        factor_linear=as_factor((*factor, base.factor_linear[3])),
        texture_srgb=texture,
        alpha_mode=base.alpha_mode,
        alpha_cutoff=base.alpha_cutoff,
        is_unlit=bool(is_black),
    )


def _get_peak(texture: Image.Image | None) -> np.ndarray:
    """(3,) the largest linear value of each colour channel."""
    if texture is None:
        return np.ones(3)
    return convert_srgb_to_linear(np.array(texture.getextrema())[:3, 1] / 255)


def _hides_grey(factor: np.ndarray, texture: Image.Image | None) -> bool:
    if factor.max() < MIN_BRIGHT_LINEAR:
        return False
    if texture is None:
        return bool(np.ptp(factor) >= MIN_BRIGHT_LINEAR)
    histogram = texture.convert("L").histogram()
    return sum(histogram[8:]) >= MIN_EMITTING_FRACTION * sum(histogram)
