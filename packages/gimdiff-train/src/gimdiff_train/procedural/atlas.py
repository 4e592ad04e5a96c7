"""A prop as a geometry image in the tiled layout."""

import math

import numpy as np

from gim_core import GeometryImage, Tile
from gim_core.image import TILE_TEXELS, assemble_charts, assemble_tiles
from gimdiff_train.procedural.colours import mix_colours
from gimdiff_train.procedural.materials import BLACK
from gimdiff_train.procedural.patterns import PATTERNS
from gimdiff_train.procedural.prop import Part, Prop
from gimdiff_train.procedural.registry import TILE_COUNT

RESOLUTION = math.isqrt(TILE_COUNT) * TILE_TEXELS
# Each tile's part moves by this much more, so that corners of two parts never weld together.
SEPARATION = np.array([3e-6, 5e-6, 7e-6])
# The least contrast of a pattern that a generator asks for.
PATTERN_CONTRAST = 0.22


def build_geometry_image(prop: Prop) -> GeometryImage:
    indices = sorted(prop.parts)
    parts = [prop.parts[index] for index in indices]
    charts = np.stack([part.shape.points for part in parts])
    axes = np.ascontiguousarray(charts.reshape(-1, 3).T)
    low, high = axes.min(axis=1), axes.max(axis=1)
    centre, scale = (low + high) / 2, float((high - low).max() / 2) * 1.001
    offsets = np.multiply.outer(indices, SEPARATION) - centre / scale
    positions, mask = assemble_charts(charts / scale + offsets[:, None, None], indices, RESOLUTION)
    materials = [part.finish.material for part in parts]
    tiles = tuple(
        Tile(index, part.name, material.metalness, material.roughness, material.emission)
        for index, part, material in zip(indices, parts, materials, strict=True)
    )
    albedo = assemble_tiles(_paint_parts(parts), indices, RESOLUTION)
    return GeometryImage(
        positions, mask, albedo, "cartesian", tuple(centre.tolist()), scale, True, tiles=tiles
    )


def _paint_parts(parts: list[Part]) -> np.ndarray:
    """(N, TILE_TEXELS, TILE_TEXELS, 4) uint8 colour and alpha."""
    ramps, weights = [], []
    for part in parts:
        material = part.finish.material
        accent = material.accent
        if part.pattern and math.dist(accent, material.colour) < 30:
            accent = mix_colours(material.colour, BLACK, PATTERN_CONTRAST)
        ramps.append(((*material.colour, 255), (*accent, 255)))
        weights.append(PATTERNS[part.pattern or material.pattern].ravel())
    blend = np.stack(weights)
    texels = np.stack([1 - blend, blend], axis=2) @ np.array(ramps, np.float32)
    return (texels + 0.5).astype(np.uint8).reshape(-1, TILE_TEXELS, TILE_TEXELS, 4)
