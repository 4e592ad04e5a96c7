"""Geometry images in the tiled layout, with analytic parts."""

import numpy as np
from scipy.spatial.transform import Rotation

from gim_core import GeometryImage, Tile
from gim_core.image.tiles import RING_POINTS, ROW_COUNT, assemble_charts

RESOLUTION = 36


def build_cylinder(radius, length, centre=(0, 0, 0), degrees=(0, 0, 0), taper=1.0):
    angles = np.arange(RING_POINTS) * (2 * np.pi / RING_POINTS)
    radii = radius * np.r_[0, np.linspace(1, taper, ROW_COUNT - 2), 0][:, None]
    heights = length * np.r_[-0.5, np.linspace(-0.5, 0.5, ROW_COUNT - 2), 0.5][:, None]
    points = np.dstack(np.broadcast_arrays(radii * np.cos(angles), heights, radii * np.sin(angles)))
    return points @ Rotation.from_euler("xyz", degrees, degrees=True).as_matrix().T + centre


def build_image(charts, tiles, scale=1.0):
    positions, mask = assemble_charts(np.array(charts), [tile.index for tile in tiles], RESOLUTION)
    albedo = np.full((RESOLUTION, RESOLUTION, 4), 255, np.uint8)
    return GeometryImage(positions, mask, albedo, scale=scale, exact_seams=True, tiles=tuple(tiles))


def build_lamp():
    """A glowing bulb at the origin, between two metal parts along X."""
    charts = [build_cylinder(0.1, 0.4, (x, 0, 0)) for x in (-0.5, 0, 0.5)]
    tiles = [Tile(0, "base", 1, 0.3, 0.04), Tile(1, "bulb", 0, 0.5, 1), Tile(3, "arm", 1, 0.3)]
    return build_image(charts, tiles)
