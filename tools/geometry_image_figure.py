"""Render the README's figure: a mesh, its geometry image, and the mesh decoded from that.

python tools/geometry_image_figure.py docs/geometry-image.png [--category chest] [--seed 3]
"""

import argparse

import numpy as np
from PIL import Image, ImageOps

import gim_core
from gimdiff_train import procedural

RESOLUTION, MAGNIFICATION, MARGIN_TEXELS = 168, 2, 12
SIZE_PIXELS = (RESOLUTION + 2 * MARGIN_TEXELS) * MAGNIFICATION


def render_texels(srgb: np.ndarray, mask: np.ndarray, background: np.ndarray) -> Image.Image:
    """Magnify (R, R, 3) uint8 texels, with `background` outside the (R, R) `mask`."""
    image = Image.fromarray(np.where(mask[..., None], srgb, background))
    image = ImageOps.expand(image, MARGIN_TEXELS, tuple(background))
    return image.resize((SIZE_PIXELS, SIZE_PIXELS), Image.Resampling.NEAREST)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("--category", default="chest")
    parser.add_argument("--seed", type=int, default=3)
    arguments = parser.parse_args()
    category = procedural.load_categories()[arguments.category]
    prop = procedural.generate_prop(category, arguments.seed)
    source = gim_core.decode(procedural.build_geometry_image(prop))
    image = gim_core.encode(source, RESOLUTION)
    before = gim_core.render(source, SIZE_PIXELS, smooth=True)
    background = np.asarray(before)[0, 0]
    positions_rgb = np.rint((image.positions + 1) / 2 * 255).astype(np.uint8)
    panels = {
        "a mesh": before,
        "its positions: x, y, z as RGB": render_texels(positions_rgb, image.mask, background),
        "its albedo": render_texels(image.albedo_srgb[..., :3], image.mask, background),
        "the mesh, decoded": gim_core.render(gim_core.decode(image), SIZE_PIXELS, smooth=True),
    }
    figure = gim_core.build_contact_sheet(list(panels.values()), list(panels), len(panels))
    figure.save(arguments.output, optimize=True)


if __name__ == "__main__":
    main()
