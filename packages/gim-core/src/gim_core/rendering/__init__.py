"""Images of meshes, rendered on the CPU."""

from gim_core.rendering.previews import check_preview_options, render_atlas
from gim_core.rendering.renderer import BACKGROUND_SRGB

__all__ = ["BACKGROUND_SRGB", "check_preview_options", "render_atlas"]
