"""Render meshes on the CPU with no display."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gim_core.geometry.normals import CREASE_DEGREES, compute_face_planes, compute_shading
from gim_core.geometry.surface import Surface
from gim_core.geometry.topology import compute_signed_areas
from gim_core.mesh import Mesh
from gim_core.texture.baking import bake_albedo
from gim_core.texture.interpolation import interpolate_attributes
from gim_core.texture.rasteriser import rasterise_faces

BACKGROUND_SRGB = (226, 232, 240)
# In camera space: from the upper left, behind the viewer.
LIGHT = np.array([-0.35, 0.7, 0.62])
SUPERSAMPLING = 2
LABEL_PIXELS = 22
# Makes the side that faces the camera win where a face is stored once for each side.
BACK_FACE_BIAS_PIXELS = 1e-3


def render(
    mesh: Mesh | Surface,
    size_pixels: int = 256,
    *,
    azimuth_degrees: float = 35.0,
    elevation_degrees: float = 22.0,
    lit: bool = True,
    smooth: bool = False,
) -> Image.Image:
    """An orthographic RGB view of the mesh's bounding sphere. Azimuth 0 looks from +Z.

    With `smooth`, it is lit by the normals that an exported file has, and not by each face's own.
    """
    surface = mesh.to_surface() if isinstance(mesh, Mesh) else mesh
    azimuth, elevation = np.radians([azimuth_degrees, elevation_degrees])
    right = np.array([np.cos(azimuth), 0, -np.sin(azimuth)])
    toward = np.array([np.sin(azimuth), np.tan(elevation), np.cos(azimuth)]) * np.cos(elevation)
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    axes = np.stack([right, np.cross(toward, right), toward], axis=1)
    resolution = size_pixels * SUPERSAMPLING
    camera = (
        (surface.vertices - (low + high) / 2) @ axes * (resolution / np.linalg.norm(high - low))
    )
    screen = (resolution - 1) / 2 + camera[:, [1, 0, 2]] * (-1, 1, 1)

    areas = compute_signed_areas(screen[:, :2].take(surface.faces, axis=0))
    # Back faces use a copy of the vertices that is slightly farther away.
    biased = np.concatenate([screen, screen - (0, 0, BACK_FACE_BIAS_PIXELS)])
    samples = rasterise_faces(
        biased, surface.faces + np.int32(len(screen)) * (areas < 0)[:, None], resolution
    )
    pixels = bake_albedo(surface, np.arange(len(areas)), samples, np.abs(areas)).reshape(-1, 4)
    covered = np.flatnonzero(samples.face >= 0)
    pixels, face = pixels.take(covered, axis=0).astype(np.float32), samples.face.take(covered)
    colour, alpha = pixels[:, :3], pixels[:, 3:] / 255
    if lit:
        normals = compute_face_planes(camera, surface.faces)[:, :3]
        facing = np.sign(normals[:, 2]).take(face)
        if smooth:
            shading = compute_shading(surface.vertices, surface.faces, CREASE_DEGREES)
            light = (shading.normals @ (axes @ LIGHT))[:, None]
            light = interpolate_attributes(samples, shading.faces, light).take(covered)
        else:
            light = (normals @ LIGHT).take(face)
        colour *= (0.66 + 0.34 * light * facing)[:, None]
    image = np.array(Image.new("RGB", (resolution, resolution), BACKGROUND_SRGB))
    blended = colour * alpha + np.array(BACKGROUND_SRGB, np.float32) * (1 - alpha)
    image.reshape(-1, 3)[covered] = blended.round().clip(0, 255)
    return Image.fromarray(image).reduce(SUPERSAMPLING)


def build_contact_sheet(
    images: Sequence[Image.Image], labels: Sequence[str], columns: int
) -> Image.Image:
    """Arrange images of one size in a grid, each above its label."""
    width, height = images[0].width, images[0].height + LABEL_PIXELS
    rows = -(-len(images) // columns)
    sheet = Image.new("RGB", (width * min(columns, len(images)), height * rows), BACKGROUND_SRGB)
    font = ImageFont.load_default(min(13, max(9, width // 12)))
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        tile = Image.new("RGB", (width, height), BACKGROUND_SRGB)
        tile.paste(image)
        label_centre = (width / 2, height - LABEL_PIXELS / 2)
        ImageDraw.Draw(tile).text(label_centre, " ".join(label.split()), "black", font, "mm")
        sheet.paste(tile, (index % columns * width, index // columns * height))
    return sheet
