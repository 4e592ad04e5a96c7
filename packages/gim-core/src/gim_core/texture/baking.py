"""Evaluate a surface's base colour at sampled points."""

from typing import get_args

import numpy as np
from PIL import Image

from gim_core.arrays.indexing import as_index
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.surface import Material, Surface, Wrap
from gim_core.geometry.topology import compute_signed_areas
from gim_core.texture.interpolation import SurfaceSamples
from gim_core.texture.island_filtering import (
    find_uv_neighbours,
    is_on_island,
    mark_boundary_texels,
    wrap_index,
)
from gim_core.texture.srgb import convert_linear_to_srgb, convert_srgb_to_linear

TO_LINEAR = convert_srgb_to_linear(np.arange(256) / 255).astype(np.float32)
TO_SRGB = np.rint(255 * convert_linear_to_srgb(np.linspace(0, 1, 8192))).astype(np.uint8)
WHITE = Image.new("RGB", (1, 1), "white")
MIP_LEVELS = 12
# The van der Corput sequence: each power of two of its terms is evenly spread.
TAP_OFFSETS = np.array([int(f"{index:04b}"[::-1], 2) for index in range(16)]) / 16
# In a smaller texture, such as a palette, an island uses each texel that it overlaps. In others
# it uses those whose centres it covers.
MIN_ATLAS_TEXELS = 32
MIN_TILE_COUNT = 2.5
MAX_GRADIENT_STEP = 2
# At mip level 0, boundaries are marked on a grid that is coarser by this many bits.
BOUNDARY_SHIFT = 2

# Weighted sums of red, green, blue and alpha bytes, and the sum of the weights.
type Total = tuple[float, float, float, float, float]


def bake_albedo(
    surface: Surface,
    source_face: np.ndarray,
    samples: SurfaceSamples,
    face_pixels: np.ndarray,
    twin: np.ndarray | None = None,
) -> np.ndarray:
    """Return (H, W, 4) uint8 sRGB and alpha; 0 where there is no sample.

    Args:
        source_face: (F,) the surface's face for each face that `samples` refers to.
        face_pixels: (F,) how many output pixels each covers. A texture that is finer than that is
            averaged down first, so that it does not alias.
        twin: (3F,) as in `Topology`. If given, no texel outside a UV island colours it.
    """
    faces = surface.faces.take(source_face, axis=0)
    uv, material = np.nan_to_num(surface.uv), surface.face_material[source_face]
    textures = [entry.texture_srgb for entry in surface.materials]
    texture_pixels = np.array([image.width * image.height if image else 0 for image in textures])
    source_pixels = np.abs(compute_signed_areas(uv.take(faces, axis=0))) * texture_pixels[material]
    levels = np.log2(np.maximum(source_pixels / np.maximum(face_pixels, 1e-9), 1)) / 2 + 0.25
    jobs, job_of_face = np.unique(
        material * MIP_LEVELS + np.minimum(levels, MIP_LEVELS - 1).astype(np.int64),
        return_inverse=True,
    )
    pixels, ends = np.empty(samples.face.size, np.uint32), np.zeros(len(jobs) + 2, np.int64)
    _sort_pixels(samples.face.ravel(), job_of_face, ends, pixels)

    neighbours = np.empty((0, 3), np.int32)
    if twin is not None and texture_pixels.any():
        neighbours = find_uv_neighbours(uv, faces, material, twin)
    face, corner = np.nonzero(neighbours < 0)
    face, corner = (each[source_pixels[face] > 0] for each in (face, corner))
    boundaries = uv[np.stack([faces[face, corner], faces[face, (corner + 1) % 3]], axis=1)]
    boundary_material = material[face]
    uv_areas = np.bincount(material, source_pixels, len(textures)) / np.maximum(texture_pixels, 1)

    albedo = np.zeros((*samples.face.shape, 4), np.uint8)
    packed = albedo.view("<u4").ravel()
    colours, mipmaps = surface.colours_linear, _Mipmaps()
    for job, begin, end in zip(jobs, ends, ends[1:], strict=False):
        if begin == end:
            continue
        entry, level = surface.materials[job // MIP_LEVELS], int(job % MIP_LEVELS)
        wraps = np.array([get_args(Wrap).index(wrap) for wrap in entry.wrap])
        edges = boundaries[boundary_material == job // MIP_LEVELS]
        texture = mipmaps.get_pixels(entry, level)
        original, near_boundary, margin = texture, np.zeros((0, 0), bool), 0.0
        if len(edges) and not _is_tiled(entry, edges, uv_areas[job // MIP_LEVELS]):
            original = mipmaps.get_pixels(entry, 0)
            # A mipmap of an odd size averages up to half a texel beyond its own square.
            margin = 0.5 if any(size % 2**level for size in original.shape[:2]) else 0.01
            shift = 0 if level else BOUNDARY_SHIFT
            near_boundary = mark_boundary_texels(edges, texture.shape[:2], shift, wraps, margin)
        is_flat = entry.texture_srgb is None and colours is None
        _shade_pixels(
            pixels[begin : begin + 1 if is_flat else end],
            samples.face.ravel(),
            samples.weights.reshape(-1, 2),
            faces,
            uv,
            neighbours,
            np.empty((0, 4), np.float32) if colours is None else colours,
            texture,
            original,
            near_boundary,
            level,
            margin,
            wraps,
            entry.nearest and level == 0,
            np.array(entry.factor_linear, np.float64),
            {"opaque": 0.0, "mask": float(entry.alpha_cutoff), "blend": -1.0}[entry.alpha_mode],
            packed,
        )
        if is_flat:
            _copy_first_pixel(pixels[begin:end], packed)
    return albedo


def _is_tiled(material: Material, edges: np.ndarray, uv_area: float) -> bool:
    """Whether the faces repeat the texture both ways. It then has no texels outside them."""
    if "clamp" in material.wrap or uv_area <= MIN_TILE_COUNT:
        return False
    return all(np.ptp(edges[:, 0, axis]) > MIN_TILE_COUNT for axis in range(2))


class _Mipmaps:
    """Each texture's successive halvings, computed when first used."""

    def __init__(self) -> None:
        self._images: dict[tuple[int, bool], list[Image.Image]] = {}
        self._pixels: dict[tuple[int, bool, int], np.ndarray] = {}

    def get_pixels(self, material: Material, level: int) -> np.ndarray:
        """(H, W) uint32: red, green, blue and alpha, from the lowest byte up."""
        image = material.texture_srgb or WHITE
        # Pillow weights colour by alpha, which an opaque material must ignore.
        drops_alpha = level > 0 and image.mode == "RGBA" and material.alpha_mode == "opaque"
        key = id(image), drops_alpha
        if (*key, level) not in self._pixels:
            if key not in self._images:
                self._images[key] = [image.convert("RGB") if drops_alpha else image]
            chain = self._images[key]
            while len(chain) <= level:
                chain.append(_halve_image(chain[-1]))
            self._pixels[*key, level] = _pack_texels(chain[level])
        return self._pixels[*key, level]


def _halve_image(image: Image.Image) -> Image.Image:
    if image.width % 2 or image.height % 2:
        return image.resize(((image.width + 1) // 2, (image.height + 1) // 2), Image.Resampling.BOX)
    return image.reduce(2)


def _pack_texels(image: Image.Image) -> np.ndarray:
    is_opaque = image.mode == "RGB"
    texels = np.frombuffer(image.tobytes("raw", "RGBX" if is_opaque else "RGBA"), "<u4")
    return (texels | np.uint32(0xFF000000 * is_opaque)).reshape(image.height, image.width)


@compile_lean_kernel
def _sort_pixels(
    face_at: np.ndarray, job_of_face: np.ndarray, ends: np.ndarray, pixels: np.ndarray
) -> None:
    """A counting sort, by runs of one face. Job j gets `pixels[ends[j] : ends[j + 1]]`."""
    for is_writing in (False, True):
        start = 0
        for stop in range(1, len(face_at) + 1):
            face = face_at[as_index(start)]
            if stop < len(face_at) and face_at[as_index(stop)] == face:
                continue
            if face >= 0:
                slot = job_of_face[face] + (1 if is_writing else 2)
                run = pixels[ends[slot] : ends[slot] + (stop - start) * is_writing]
                for index in range(len(run)):
                    run[index] = start + index
                ends[slot] += stop - start
            start = stop
        for slot in range(0 if is_writing else len(ends) - 1):
            ends[slot + 1] += ends[slot]


@compile_lean_kernel
def _copy_first_pixel(pixels: np.ndarray, packed: np.ndarray) -> None:
    value = packed[pixels[0]]
    for index in range(len(pixels)):
        packed[pixels[index]] = value


@compile_lean_kernel
def _get_texel(texture: np.ndarray, row: int, column: int) -> int:
    return np.int64(texture[as_index(row), as_index(column)])  # type: ignore[return-value]


@compile_lean_kernel
def _are_different(one: int, other: int) -> bool:
    """Whether two texels differ by more than one step of a gradient."""
    largest = 0
    for shift in (0, 8, 16, 24):
        largest = max(largest, abs((one >> shift & 255) - (other >> shift & 255)))
    return largest > MAX_GRADIENT_STEP


@compile_lean_kernel
def _add_texel(total: Total, texel: int, weight: float) -> Total:
    return (
        total[0] + weight * (texel & 255),
        total[1] + weight * (texel >> 8 & 255),
        total[2] + weight * (texel >> 16 & 255),
        total[3] + weight * (texel >> 24),
        total[4] + weight,
    )


@compile_lean_kernel
def _find_taps(
    u: float, v: float, height: int, width: int, wraps: tuple[int, int]
) -> tuple[int, int, int, int, float, float]:
    """The bilinear rows and columns, and the weights of the second row and the second column."""
    x, y = u * width - 0.5, v * height - 0.5
    column, row = int(np.floor(x)), int(np.floor(y))
    if 0 <= column < width - 1 and 0 <= row < height - 1:
        return row, row + 1, column, column + 1, y - row, x - column
    left, right = wrap_index(column, width, wraps[0]), wrap_index(column + 1, width, wraps[0])
    top, bottom = wrap_index(row, height, wraps[1]), wrap_index(row + 1, height, wraps[1])
    return top, bottom, left, right, y - row, x - column


@compile_lean_kernel
def _is_footprint_on_island(
    uv: np.ndarray,
    faces: np.ndarray,
    neighbours: np.ndarray,
    face: int,
    u: float,
    v: float,
    height: int,
    width: int,
    margin: float,
) -> bool:
    """Whether the corners of the four bilinear taps are. Other islands' boundaries are ignored."""
    x, y = np.floor(u * width + 0.5), np.floor(v * height + 0.5)
    for corner in range(4):
        dx, dy = (corner & 1) * 2 - 1, (corner & 2) - 1
        corner_u, corner_v = (x + dx * (1 + margin)) / width, (y + dy * (1 + margin)) / height
        if not is_on_island(uv, faces, neighbours, face, corner_u, corner_v):
            return False
    return True


@compile_lean_kernel
def _average_on_island(
    texture: np.ndarray,
    wraps: np.ndarray,
    uv: np.ndarray,
    faces: np.ndarray,
    neighbours: np.ndarray,
    face: int,
    u: float,
    v: float,
    level: int,
) -> Total:
    """Sum a lattice of taps over 2**level texels. One that leaves the island is reflected."""
    height, width = texture.shape
    total = (0.0, 0.0, 0.0, 0.0, 0.0)
    tap_count, size = min(max(1 << level, 4), len(TAP_OFFSETS)), 1 << level
    for tap in range(tap_count):
        dx = ((tap + 0.5) / tap_count - 0.5) * size
        dy = (TAP_OFFSETS[tap] + 0.5 / tap_count - 0.5) * size
        for reflection in range(4):
            column = int(np.floor(u * width + (-dx if reflection & 2 else dx)))
            row = int(np.floor(v * height + (-dy if reflection & 1 else dy)))
            if is_on_island(
                uv, faces, neighbours, face, (column + 0.5) / width, (row + 0.5) / height
            ):
                row, column = wrap_index(row, height, wraps[1]), wrap_index(column, width, wraps[0])
                total = _add_texel(total, _get_texel(texture, row, column), 1.0)
                break
    return total


@compile_lean_kernel
def _interpolate_on_island(
    texture: np.ndarray,
    wraps: np.ndarray,
    uv: np.ndarray,
    faces: np.ndarray,
    neighbours: np.ndarray,
    face: int,
    u: float,
    v: float,
    nearest: bool,
) -> Total:
    """Sum the bilinear taps that belong to the island, or take the nearest of them."""
    height, width = texture.shape
    x, y = u * width - 0.5, v * height - 0.5
    left, top = int(np.floor(x)), int(np.floor(y))
    empty = total = (0.0, 0.0, 0.0, 0.0, 0.0)
    # The point of a texel that must be on the island is its centre, or else its nearest point.
    for radius in (0.0, 0.45):
        if total[4] > 0 or (radius == 0 and (nearest or min(height, width) < MIN_ATLAS_TEXELS)):
            continue
        for row in range(top, top + 2):
            for column in range(left, left + 2):
                weight = (1 - abs(x - column)) * (1 - abs(y - row)) + 1e-9
                test_u = (min(max(x, column - radius), column + radius) + 0.5) / width
                test_v = (min(max(y, row - radius), row + radius) + 0.5) / height
                if (weight > total[4] or not nearest) and is_on_island(
                    uv, faces, neighbours, face, test_u, test_v
                ):
                    texel = _get_texel(
                        texture,
                        wrap_index(row, height, wraps[1]),
                        wrap_index(column, width, wraps[0]),
                    )
                    total = _add_texel(empty if nearest else total, texel, weight)
    return total


@compile_lean_kernel
def _shade_pixels(
    pixels: np.ndarray,
    face_at: np.ndarray,
    weights: np.ndarray,
    faces: np.ndarray,
    uv: np.ndarray,
    neighbours: np.ndarray,
    colours: np.ndarray,
    texture: np.ndarray,
    original: np.ndarray,
    near_boundary: np.ndarray,
    level: int,
    margin: float,
    wraps: np.ndarray,
    nearest: bool,
    factor: np.ndarray,
    cutoff: float,
    packed: np.ndarray,
) -> None:
    """`texture` is `original` at mip `level`. Samples `near_boundary` are filtered from that."""
    (height, width), wrap_modes = texture.shape, (wraps[0], wraps[1])
    red_factor, green_factor, blue_factor = factor[0], factor[1], factor[2]
    is_white = red_factor == green_factor == blue_factor == 1 and not len(colours)
    alpha_factor, face, a, b, c = factor[3], -1, 0, 0, 0
    au = av = bu = bv = cu = cv = 0.0
    for index in range(len(pixels)):
        pixel = pixels[index]
        if face_at[pixel] != face:
            face = face_at[pixel]
            a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
            au, av = uv[a, 0], uv[a, 1]
            bu, bv, cu, cv = uv[b, 0] - au, uv[b, 1] - av, uv[c, 0] - au, uv[c, 1] - av
        of_b, of_c = np.float64(weights[pixel, 0]), np.float64(weights[pixel, 1])
        of_a = 1.0 - of_b - of_c
        u, v = au + of_b * bu + of_c * cu, av + of_b * bv + of_c * cv
        top, bottom, left, right, y, x = _find_taps(u, v, height, width, wrap_modes)
        first, second = _get_texel(texture, top, left), _get_texel(texture, top, right)
        third, fourth = _get_texel(texture, bottom, left), _get_texel(texture, bottom, right)
        is_uniform = first == second == third == fourth

        total = (0.0, 0.0, 0.0, 0.0, 0.0)
        # Equal texels of a mipmap may all be the same mixture of an island and its background.
        if len(near_boundary) and (level or not is_uniform):
            shift = 0 if level else BOUNDARY_SHIFT
            above, below = as_index(top >> shift), as_index(bottom >> shift)
            before, after = as_index(left >> shift), as_index(right >> shift)
            is_near = near_boundary[above, before] | near_boundary[above, after]
            is_near |= near_boundary[below, before] | near_boundary[below, after]
            if is_near and not level:
                is_near = (
                    _are_different(first, second)
                    or _are_different(first, third)
                    or _are_different(first, fourth)
                )
            if is_near:
                # The footprint is within this radius, so it is inside the face if each weight is
                # above what the radius can change it by.
                radius_u, radius_v = (1.5 + margin) / width, (1.5 + margin) / height
                area = abs(bu * cv - bv * cu)
                is_near = area > 0 and (
                    of_b * area < abs(cv) * radius_u + abs(cu) * radius_v
                    or of_c * area < abs(bv) * radius_u + abs(bu) * radius_v
                    or of_a * area < abs(cv - bv) * radius_u + abs(cu - bu) * radius_v
                )
            if is_near and not _is_footprint_on_island(
                uv, faces, neighbours, face, u, v, height, width, margin
            ):
                if level:
                    total = _average_on_island(
                        original, wraps, uv, faces, neighbours, face, u, v, level
                    )
                if total[4] == 0:
                    total = _interpolate_on_island(
                        original, wraps, uv, faces, neighbours, face, u, v, nearest
                    )
        if total[4] > 0:
            scale = 1 / total[4]
            total = total[0] * scale, total[1] * scale, total[2] * scale, total[3] * scale, 1.0
        elif is_uniform:
            total = _add_texel(total, first, 1.0)
        else:
            if nearest:
                x, y = np.floor(x + 0.5), np.floor(y + 0.5)
            total = _add_texel(total, first, (1 - y) * (1 - x))
            total = _add_texel(total, second, (1 - y) * x)
            total = _add_texel(total, third, y * (1 - x))
            total = _add_texel(total, fourth, y * x)

        red, green, blue = int(total[0] + 0.5), int(total[1] + 0.5), int(total[2] + 0.5)
        alpha = alpha_factor * total[3] * (1 / 255)
        if len(colours):
            red_factor = factor[0] * (
                of_a * colours[a, 0] + of_b * colours[b, 0] + of_c * colours[c, 0]
            )
            green_factor = factor[1] * (
                of_a * colours[a, 1] + of_b * colours[b, 1] + of_c * colours[c, 1]
            )
            blue_factor = factor[2] * (
                of_a * colours[a, 2] + of_b * colours[b, 2] + of_c * colours[c, 2]
            )
            alpha *= of_a * colours[a, 3] + of_b * colours[b, 3] + of_c * colours[c, 3]
        if not is_white:
            red, green = _scale_srgb(red, red_factor), _scale_srgb(green, green_factor)
            blue = _scale_srgb(blue, blue_factor)
        alpha = min(max(alpha, 0.0), 1.0)
        level_of_alpha = int(255 * alpha + 0.5) if cutoff < 0 else 255 * (alpha >= cutoff - 1e-9)
        packed[pixel] = red | green << 8 | blue << 16 | level_of_alpha << 24


@compile_lean_kernel
def _scale_srgb(level: int, factor: float) -> int:
    linear = min(max(factor * TO_LINEAR[as_index(level)], 0.0), 1.0)
    return np.int64(TO_SRGB[as_index(int(linear * (len(TO_SRGB) - 1) + 0.5))])  # type: ignore[return-value]
