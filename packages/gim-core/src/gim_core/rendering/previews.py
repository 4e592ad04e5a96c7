"""Preview images like the paper's figures, and turntables."""

from dataclasses import replace

import numpy as np
from PIL import Image

from gim_core.editing.exploded_view import explode
from gim_core.errors import GimError
from gim_core.files import PathLike, check_output, stage_output
from gim_core.geometry.chart_adjacency import label_charts
from gim_core.mesh import Mesh
from gim_core.rendering.renderer import BACKGROUND_SRGB, SUPERSAMPLING, build_contact_sheet, render
from gim_core.simplification.decimation import reduce_faces
from gim_core.texture.texel_usage import find_used_texels

MIN_PIXELS, MAX_PIXELS, MAX_FRAMES = 32, 1024, 360
UNTEXTURED_SRGB = (200, 196, 188, 255)
HUES = 64
ROTATION_MILLISECONDS = 3600
# A turntable renders its mesh dozens of times, so decimating first is faster.
TURNTABLE_FACES, TURNTABLE_FACES_PER_PART = 30_000, 8


def check_preview_options(size_pixels: int, frames: int = 2) -> None:
    if not MIN_PIXELS <= size_pixels <= MAX_PIXELS:
        raise GimError(f"expected {MIN_PIXELS} to {MAX_PIXELS} pixels, got {size_pixels}")
    if not 2 <= frames <= MAX_FRAMES:
        raise GimError(f"expected 2 to {MAX_FRAMES} frames, got {frames}")


def preview(mesh: Mesh, size_pixels: int = 384) -> Image.Image:
    """Five square views in a row: textured, untextured, charts, exploded, and the atlas."""
    check_preview_options(size_pixels)
    chart = label_charts(len(mesh.vertices), mesh.faces)
    untextured = replace(
        mesh, albedo_srgb=np.full((1, 1, 4), UNTEXTURED_SRGB, np.uint8), colours_linear=None
    )
    count = len(mesh.parts.names)
    views = {
        f"{len(mesh.faces):,} triangles": mesh,
        "untextured": untextured,
        f"{chart.max() + 1:,} charts": _colour_by_label(mesh, chart),
        f"exploded, {count:,} part{'s' * (count > 1)}": explode(mesh),
    }
    images = [render(view, size_pixels, smooth=True) for view in views.values()]
    width, height = mesh.texture_size
    labels = [*views, f"atlas, {width} x {height}"]
    return build_contact_sheet([*images, render_atlas(mesh, size_pixels)], labels, len(labels))


def render_atlas(mesh: Mesh, size_pixels: int = 512) -> Image.Image:
    """The texels that the faces use, on the background."""
    resolution = size_pixels * SUPERSAMPLING
    used = Image.fromarray(find_used_texels(mesh)).resize(
        (resolution, resolution), Image.Resampling.NEAREST
    )
    texture = Image.fromarray(mesh.albedo_srgb[..., :3])
    texture = texture.resize((resolution, resolution), Image.Resampling.BILINEAR)
    image = Image.new("RGB", texture.size, BACKGROUND_SRGB)
    image.paste(texture, mask=used)
    return image.reduce(SUPERSAMPLING)


def save_turntable(mesh: Mesh, path: PathLike, size_pixels: int = 384, frames: int = 36) -> None:
    """Write a looping GIF of one rotation about the up axis."""
    check_output(path, ".gif")
    check_preview_options(size_pixels, frames)
    budget = TURNTABLE_FACES + TURNTABLE_FACES_PER_PART * len(mesh.parts.names)
    reduced, removals = reduce_faces(mesh, budget)
    surface = (mesh if removals else reduced).to_surface()
    images = [
        render(surface, size_pixels, azimuth_degrees=35 - 360 * frame / frames, smooth=True)
        for frame in range(frames)
    ]
    # With one palette for all frames, colours do not flicker.
    sample = np.concatenate([np.asarray(image)[::2, ::2] for image in images[:: 1 + frames // 8]])
    palette = Image.fromarray(sample).quantize()
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in images)
    with stage_output(path) as temporary_path:
        duration = max(ROTATION_MILLISECONDS // frames, 20)
        first.save(
            temporary_path,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=duration,
            loop=0,
            optimize=False,
        )


def _colour_by_label(mesh: Mesh, label: np.ndarray) -> Mesh:
    """Give the vertices of each of the (V,) labels one colour."""
    step = np.arange(HUES)
    # Steps of the golden angle keep neighbours in the order far apart in hue.
    hsv = np.c_[step * 0.618 % 1 * 255, 110 + step % 3 * 45, 250 - step % 2 * 35].astype(np.uint8)
    palette = np.array(Image.frombytes("HSV", (HUES, 1), hsv.tobytes()).convert("RGBA"))
    uv = np.repeat((label[:, None] % HUES + 0.5) / HUES, 2, axis=1)
    return replace(
        mesh,
        uv=uv.astype(np.float32),
        albedo_srgb=palette.repeat(HUES, axis=0),
        colours_linear=None,
    )
