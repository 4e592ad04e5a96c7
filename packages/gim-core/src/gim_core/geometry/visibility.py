"""No source is wholly transparent: an alpha of 0 throughout is a field that was left unfilled."""

from dataclasses import replace

from gim_core.geometry.surface import Material, Surface


def is_invisible(surface: Surface) -> bool:
    """Whether no material has any visible alpha, wherever its texture is sampled."""
    colours = surface.colours_linear
    peak = 1.0 if colours is None else float(colours[:, 3].max())
    return all(_is_transparent(material, peak) for material in surface.materials)


def make_opaque(surface: Surface) -> Surface:
    materials = tuple(replace(material, alpha_mode="opaque") for material in surface.materials)
    return replace(surface, materials=materials)


def _is_transparent(material: Material, peak_vertex_alpha: float) -> bool:
    if material.alpha_mode == "opaque":
        return False
    alpha, texture = material.factor_linear[3] * peak_vertex_alpha, material.texture_srgb
    if texture and texture.mode == "RGBA":
        alpha *= texture.getchannel("A").getextrema()[1] / 255  # type: ignore[operator]
    return alpha < (material.alpha_cutoff if material.alpha_mode == "mask" else 0.5 / 255)
