"""A short vector that is nearly equal for copies of one object.

It holds the means of fixed cosines over the surface, plain and weighted by colour. Unlike a hash,
it survives another file format, vertex order, unit, position or rounding. A mean hides a small
detail, such as a letter, so there are also sums over the triangles' corners, in which one vertex
counts, and a checksum of the textures' pixels.
"""

import zlib
from functools import cache

import numpy as np
from PIL import Image

from gim_core import Surface
from gim_core.geometry import Topology
from gim_core.texture import (
    SurfaceSamples,
    bake_albedo,
    convert_linear_to_srgb,
    interpolate_attributes,
)

WAVE_COUNT, SAMPLE_COUNT = 12, 16_384
SHAPE_TOLERANCE, COLOUR_TOLERANCE = 3e-4, 5e-4
# A sum over N corners is equal for copies to within SUM_TOLERANCE + N times a corner's tolerance.
# Positions and UVs need the larger one, as mesh compression quantises them.
SUM_TOLERANCE, CORNER_COLOUR_TOLERANCE, CORNER_GEOMETRY_TOLERANCE = 5e-3, 2e-5, 3e-4
# The triangle count, and the plain waves. The colours, corner sums and checksum follow.
SHAPE = slice(0, 1 + WAVE_COUNT)
LENGTH = 1 + 6 * WAVE_COUNT + 2

# Multiples of irrational numbers are well spread, and the same in every release of numpy.
_SPREAD = np.arange(1, WAVE_COUNT + 1)[:, None] ** 2 * np.sqrt([2, 3, 5, 7]) % 1
FREQUENCIES = (12 * _SPREAD[:, :3].T - 6).astype(np.float32)
PHASES = (2 * np.pi * _SPREAD[:, 3]).astype(np.float32)
# (7, WAVE_COUNT) mix a corner's UV, RGBA and texture id, differently for each wave.
ATTRIBUTE_WEIGHTS = (
    np.sqrt([11, 13, 17, 19, 23, 29, 31])[:, None] * np.arange(1, WAVE_COUNT + 1) % 1
)
ATTRIBUTE_WEIGHTS = (2 * ATTRIBUTE_WEIGHTS - 1).astype(np.float32)


def compute_fingerprint(surface: Surface, topology: Topology) -> np.ndarray:
    """(LENGTH,) float32 for a normalised surface, in units such that copies differ by under 1."""
    area_fractions = topology.areas / topology.areas.sum()
    # The offset keeps round fractions, as a box has, away from the rounding thresholds.
    rows = (np.sqrt(area_fractions * SAMPLE_COUNT) + 0.637).astype(np.int64).clip(1)
    groups = [(np.flatnonzero(rows == n), _build_lattice(int(n))) for n in np.unique(rows)]
    face = np.concatenate([faces.repeat(len(lattice)) for faces, lattice in groups])
    weights = np.concatenate([np.tile(lattice, (len(faces), 1)) for faces, lattice in groups])
    samples = SurfaceSamples(face.astype(np.int32)[None], weights[None])

    points = interpolate_attributes(samples, topology.faces, topology.points)[0]
    colours = bake_albedo(
        surface, topology.source_face, samples, np.full(len(area_fractions), np.inf)
    )[0]
    waves = np.cos(points @ FREQUENCIES + PHASES) * (area_fractions / np.bincount(face))[face, None]
    shape = waves.sum(axis=0) / SHAPE_TOLERANCE
    colour = (colours.T / 255 @ waves).ravel() / COLOUR_TOLERANCE
    detail = _compute_detail(surface, topology)
    return np.concatenate([[2 * len(area_fractions)], shape, colour, detail]).astype(np.float32)


def _compute_detail(surface: Surface, topology: Topology) -> np.ndarray:
    """(WAVE_COUNT + 2,) the corner sums, and both halves of the used textures' checksum."""
    material = surface.face_material[topology.source_face].repeat(3)
    vertex = surface.faces[topology.source_face].ravel()
    images = {int(i): surface.materials[i].texture_srgb for i in np.unique(material)}
    textures = {id(image): image for image in images.values() if image}
    checksums = {key: _compute_checksum(image) for key, image in textures.items()}
    texture_id = np.zeros(len(surface.materials))
    texture_id[list(images)] = [checksums.get(id(image), 0) / 2**32 for image in images.values()]

    colour = np.array([entry.factor_linear for entry in surface.materials], np.float32)[material]
    if surface.colours_linear is not None:
        colour *= surface.colours_linear[vertex]
    colour[:, :3] = convert_linear_to_srgb(colour[:, :3])
    uv = np.nan_to_num(surface.uv[vertex]) * (texture_id[material, None] > 0)
    attributes = np.column_stack([np.rint(255 * colour) / 255, texture_id[material]])
    geometry_terms = 1 + uv.astype(np.float32) @ ATTRIBUTE_WEIGHTS[:2]
    colour_terms = (attributes - attributes.mean(axis=0)).astype(np.float32) @ ATTRIBUTE_WEIGHTS[2:]
    terms = geometry_terms / (SUM_TOLERANCE + len(vertex) * CORNER_GEOMETRY_TOLERANCE)
    terms += colour_terms / (SUM_TOLERANCE + len(vertex) * CORNER_COLOUR_TOLERANCE)
    waves = np.cos(topology.points.astype(np.float32) @ FREQUENCIES + PHASES)
    sums = (terms * waves[topology.faces.ravel()]).sum(axis=0, dtype=np.float64)
    checksum_halves = divmod(sum(set(checksums.values())) % 2**32, 2**16)
    return np.append(sums, 2 * np.array(checksum_halves))


def _compute_checksum(image: Image.Image) -> int:
    """An alpha channel that is opaque throughout does not count, as exporters add or drop it."""
    is_opaque = image.mode == "RGBA" and image.getchannel("A").getextrema()[0] == 255
    return zlib.crc32(image.tobytes("raw", "RGB" if is_opaque else image.mode))


def compute_shape_key(fingerprint: np.ndarray) -> str:
    """A coarse key of a fingerprint's shape, which is equal for recoloured copies."""
    return " ".join(str(round(float(x))) for x in (fingerprint[0], *fingerprint[1:3] / 100))


@cache
def _build_lattice(rows: int) -> np.ndarray:
    """(N, 2) barycentric weights, which are the same set whichever corner comes first."""
    row, column = np.tril_indices(rows)
    return ((np.stack([row - column, column], axis=1) + 1 / 3) / rows).astype(np.float32)
