"""Render the source from all round. Fits are scored against these views.

Hidden faces therefore cost nothing, and the source needs neither an inside nor a winding.
"""

from typing import NamedTuple

import numpy as np

from gim_core import Surface
from gim_core.texture import SurfaceSamples, bake_albedo, interpolate_attributes, rasterise_faces

VIEW_COUNT, VIEW_PIXELS = 20, 176
# Many props have no underside, so no view looks up more steeply than this sine.
MIN_VIEW_HEIGHT = -0.5
MAX_SAMPLE_COUNT = 30_000
MIN_RELATIVE_ALPHA = 0.1
BACKGROUND_DEPTH = -100.0


class Views(NamedTuple):
    """Orthographic views. A depth is the distance towards the camera.

    Attributes:
        axes: (V, 3, 3) the unit row, column and depth directions of each view.
        pixels: (V, S, S, 5) float32 depth, greatest depth in the 3×3 neighbourhood, and sRGB.
        pixel_size: The edge length of a pixel.
        visible_area: The projected area of the source, summed over the views.
    """

    axes: np.ndarray
    pixels: np.ndarray
    pixel_size: float
    visible_area: float


class VisibleSamples(NamedTuple):
    """A shuffled subset of the covered pixels: (N, 3) points, (N, 3) sRGB and (N,) face indices."""

    points: np.ndarray
    colours: np.ndarray
    faces: np.ndarray


def render_views(
    surface: Surface, face_colours: np.ndarray, rng: np.random.Generator
) -> tuple[Views, VisibleSamples]:
    """`surface` is centred on the origin, and `face_colours` is its (F, 3) sRGB."""
    vertices, faces = surface.vertices, surface.faces
    pixel_size = 2 * float(np.linalg.norm(vertices, axis=1).max()) / (VIEW_PIXELS - 4)
    axes = _build_view_axes()
    pixels = np.zeros((VIEW_COUNT, VIEW_PIXELS, VIEW_PIXELS, 5), np.float32)
    rasters = []
    for view_axes, view_pixels in zip(axes, pixels, strict=True):
        camera = vertices @ view_axes.T
        raster = rasterise_faces(camera / pixel_size + (VIEW_PIXELS - 1) / 2, faces, VIEW_PIXELS)
        depth = interpolate_attributes(raster, faces, np.ascontiguousarray(camera[:, 2:]))[..., 0]
        depth = np.where(raster.face >= 0, depth, BACKGROUND_DEPTH)
        dilated = np.maximum(np.maximum(depth[:-2], depth[1:-1]), depth[2:])
        dilated = np.maximum(np.maximum(dilated[:, :-2], dilated[:, 1:-1]), dilated[:, 2:])
        view_pixels[..., 0] = view_pixels[..., 1] = depth
        view_pixels[1:-1, 1:-1, 1] = dilated
        view_pixels[..., 2:] = face_colours.take(raster.face, axis=0)
        rasters.append(raster)

    pixel_faces = np.stack([raster.face for raster in rasters]).ravel()
    weights = np.stack([raster.weights for raster in rasters]).reshape(-1, 2)
    covered = np.flatnonzero(pixel_faces >= 0)
    chosen = rng.choice(covered, min(len(covered), MAX_SAMPLE_COUNT), replace=False)
    samples = SurfaceSamples(pixel_faces[chosen][None], weights[chosen][None])
    points = interpolate_attributes(samples, faces, vertices)[0].astype(np.float64)
    views = Views(axes, pixels, pixel_size, len(covered) * pixel_size**2)
    colours = _bake_colours(surface, samples, np.inf)
    # The colour of a transparent texel is arbitrary, and often black.
    shown = colours[:, 3] >= colours[:, 3].max(initial=0) * MIN_RELATIVE_ALPHA
    return views, VisibleSamples(points[shown], colours[shown, :3], samples.face[0, shown])


def compute_face_colours(surface: Surface) -> np.ndarray:
    """(F, 3) float32 sRGB at the centroids, with each texture averaged to the face's size."""
    face_count = len(surface.faces)
    weights = np.full((1, face_count, 2), 1 / 3, np.float32)
    centroids = SurfaceSamples(np.arange(face_count, dtype=np.int32)[None], weights)
    return _bake_colours(surface, centroids, 16)[:, :3]


def _bake_colours(surface: Surface, samples: SurfaceSamples, pixels_per_face: float) -> np.ndarray:
    face_count = len(surface.faces)
    albedo = bake_albedo(
        surface, np.arange(face_count), samples, np.full(face_count, pixels_per_face)
    )
    return albedo[0].astype(np.float32)


def _build_view_axes() -> np.ndarray:
    """Directions on a Fibonacci spiral."""
    height = np.linspace(0.97, MIN_VIEW_HEIGHT, VIEW_COUNT)
    azimuth = 0.3 + np.arange(VIEW_COUNT) * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - height**2)
    towards = np.stack([radius * np.sin(azimuth), height, radius * np.cos(azimuth)], axis=1)
    right = np.stack([np.cos(azimuth), np.zeros(VIEW_COUNT), -np.sin(azimuth)], axis=1)
    return np.stack([np.cross(right, towards), right, towards], axis=1)
