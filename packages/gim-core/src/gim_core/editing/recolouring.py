"""Move each part's colour to the nearest entry of a palette, in Oklab.

Scaling linear RGB scales all three Oklab coordinates, so shading is the ratio of a colour's
lightness to its part's mean, and (a, b) / L does not depend on it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gim_core.arrays.dilation import dilate_image
from gim_core.arrays.grouping import label_components
from gim_core.geometry.material_maps import quantise_unit_values
from gim_core.geometry.topology import compute_face_areas
from gim_core.mesh import Mesh
from gim_core.texture.map_levels import LINEAR_LEVELS
from gim_core.texture.oklab import convert_linear_to_oklab, convert_oklab_to_linear
from gim_core.texture.srgb import convert_linear_to_srgb
from gim_core.texture.texel_usage import find_used_texels, sample_texels
from gim_core.write.common import group_indices_by_label

SAMPLE_COUNT, CHUNK_TEXELS = 8192, 1 << 18
# Below this lightness, hue and shading ratios are mostly quantisation noise.
MIN_LIGHTNESS = 0.25
# Two colours of one part are clustered separately if their features are this far apart. With this
# weight on lightness, black and white are, and a colour and its shadow are not.
MIN_CLUSTER_DISTANCE, LIGHTNESS_WEIGHT = 0.11, 0.3
# Lightness counts half when an entry is chosen, as in CMC 2:1. Otherwise silver would become tan.
MATCH_WEIGHTS = (0.5, 1, 1)
MAX_EMISSION_DISTANCE = 0.02
MAX_SPLIT_DEPTH, LLOYD_ITERATIONS = 4, 4


class _Samples(NamedTuple):
    """(N,) faces and areas, (N, 2) UVs, and (N, 3) linear vertex colours."""

    face: np.ndarray
    area: np.ndarray
    uv: np.ndarray
    tint: np.ndarray


class _Clusters(NamedTuple):
    """(C, 3) mean features, (C,) mean lightness, and (C, 3) the nearest entries in Oklab."""

    features: np.ndarray
    lightness: np.ndarray
    entries: np.ndarray


def apply_palette(mesh: Mesh, palette: Sequence[str]) -> Mesh:
    """Recolour `mesh` with "#rrggbb" entries. Alpha is unchanged.

    A part with several distinct colours gets an entry for each.
    """
    levels = np.array([list(bytes.fromhex(entry[1:])) for entry in palette])
    entries = convert_linear_to_oklab(LINEAR_LEVELS[levels])
    samples = _sample_surface(mesh)
    texel_group, face_group = _label_texel_groups(mesh, samples)
    sampled_linear = LINEAR_LEVELS[sample_texels(mesh, samples.uv)[:, :3]]
    texels_of_group = dict(group_indices_by_label(texel_group.ravel()))
    texels = mesh.albedo_srgb.reshape(-1, 4).copy()
    colours = None if mesh.colours_linear is None else mesh.colours_linear.copy()
    for group, members in group_indices_by_label(face_group[samples.face]):
        linear, tint, area = sampled_linear[members], samples.tint[members], samples.area[members]
        clusters = _find_clusters(convert_linear_to_oklab(linear * tint), area, entries)
        indices = texels_of_group.get(group, members[:0])
        mean_tint = np.average(tint, axis=0, weights=area)
        if colours is not None:
            vertices = np.unique(mesh.faces[face_group == group])
            if (linear == linear[0]).all():  # Only the vertices are coloured.
                colours[vertices, :3] = _recolour(colours[vertices, :3] * linear[0], clusters)
                texels[indices, :3] = 255
                continue
            shading = colours[vertices, :3].sum(axis=1) / max(mean_tint.sum(), 1e-6)
            colours[vertices, :3] = np.minimum(shading, 1)[:, None]
        for start in range(0, len(indices), CHUNK_TEXELS):
            chunk = indices[start : start + CHUNK_TEXELS]
            recoloured = _recolour(LINEAR_LEVELS[texels[chunk, :3]] * mean_tint, clusters)
            texels[chunk, :3] = quantise_unit_values(convert_linear_to_srgb(recoloured))
    albedo = texels.reshape(mesh.albedo_srgb.shape)
    maps = replace(mesh.maps, emission_srgb=_recolour_emission(mesh, albedo))
    return replace(mesh, albedo_srgb=albedo, colours_linear=colours, maps=maps)


def _recolour_emission(mesh: Mesh, new_albedo: np.ndarray) -> np.ndarray | None:
    """Where a texel emits a multiple of its albedo, it emits that multiple of the new one."""
    emission = mesh.maps.emission_srgb
    if emission is None or emission.shape[:2] != new_albedo.shape[:2]:
        return emission
    is_emissive = emission.any(axis=2)
    emitted, old, new = (
        LINEAR_LEVELS[image[is_emissive, :3]] for image in (emission, mesh.albedo_srgb, new_albedo)
    )
    factor = emitted.sum(axis=1, keepdims=True) / np.maximum(old.sum(axis=1, keepdims=True), 1e-9)
    difference = convert_linear_to_oklab(emitted) - convert_linear_to_oklab(factor * old)
    is_multiple = np.linalg.norm(difference, axis=1, keepdims=True) < MAX_EMISSION_DISTANCE
    recoloured = emission.copy()
    linear = np.where(is_multiple, factor * new, emitted)
    recoloured[is_emissive] = quantise_unit_values(convert_linear_to_srgb(linear))
    return recoloured


def _sample_surface(mesh: Mesh) -> _Samples:
    """At least one sample on each face, so that every part has a colour."""
    areas = compute_face_areas(mesh.vertices, mesh.faces) + np.finfo(float).tiny
    counts = 1 + (areas / areas.sum() * SAMPLE_COUNT).astype(np.int64)
    face = np.arange(len(areas)).repeat(counts)
    weights = np.random.default_rng(0).dirichlet(np.ones(3), len(face))
    corners, tint = mesh.faces[face], np.ones((len(face), 3))
    if mesh.colours_linear is not None:
        tint = np.einsum("nk,nki->ni", weights, mesh.colours_linear[corners, :3])
    uv = np.einsum("nk,nki->ni", weights, mesh.uv[corners])
    return _Samples(face, (areas / counts)[face], uv, tint)


def _label_texel_groups(mesh: Mesh, samples: _Samples) -> tuple[np.ndarray, np.ndarray]:
    """(H, W) and (F,) labels. Parts whose texels touch or overlap must be recoloured together."""
    from scipy import ndimage  # Slow to import.

    is_used = find_used_texels(mesh)
    island, island_count = ndimage.label(is_used)
    island = dilate_image(island[..., None], is_used)
    # The four bytes of each int32 label are sampled as if they were a texel.
    sampled = sample_texels(replace(mesh, albedo_srgb=island.view(np.uint8)), samples.uv)
    part = mesh.parts.of_face + island_count + 1
    group = label_components(part.max() + 1, sampled.view(np.int32)[:, 0], part[samples.face])
    return group[island[..., 0]], group[part]


def _compute_features(oklab: np.ndarray) -> np.ndarray:
    lightness = oklab[:, :1]
    return np.c_[LIGHTNESS_WEIGHT * lightness, oklab[:, 1:] / np.maximum(lightness, MIN_LIGHTNESS)]


def _find_nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)


def _find_clusters(oklab: np.ndarray, area: np.ndarray, entries: np.ndarray) -> _Clusters:
    features = _compute_features(oklab)
    clusters = _split_samples(features, area, np.arange(len(area)), MAX_SPLIT_DEPTH)
    values = np.c_[oklab, features]
    means = np.array([area[each] @ values[each] / area[each].sum() for each in clusters])
    nearest = _find_nearest(means[:, :3] * MATCH_WEIGHTS, entries * MATCH_WEIGHTS)
    return _Clusters(means[:, 3:], means[:, 0], entries[nearest])


def _split_samples(
    features: np.ndarray, area: np.ndarray, members: np.ndarray, depth: int
) -> list[np.ndarray]:
    """Bisect `members` by 2-means, for as long as the two means are distinct colours."""
    points, weights = features[members], area[members]
    if not depth or np.linalg.norm(np.ptp(points, axis=0)) < MIN_CLUSTER_DISTANCE:
        return [members]
    mean = weights @ points / weights.sum()
    centres = np.array([mean, points[((points - mean) ** 2).sum(axis=1).argmax()]])
    for _ in range(LLOYD_ITERATIONS):
        is_second = _find_nearest(points, centres) == 1
        if is_second.all() or not is_second.any():
            return [members]
        masks = (~is_second, is_second)
        centres = np.array([weights[mask] @ points[mask] / weights[mask].sum() for mask in masks])
    if np.linalg.norm(centres[0] - centres[1]) < MIN_CLUSTER_DISTANCE:
        return [members]
    return [
        cluster
        for mask in masks
        for cluster in _split_samples(features, area, members[mask], depth - 1)
    ]


def _recolour(linear: np.ndarray, clusters: _Clusters) -> np.ndarray:
    """Map (N, 3) linear colours to their clusters' entries, times their shading."""
    oklab = convert_linear_to_oklab(linear)
    cluster = _find_nearest(_compute_features(oklab), clusters.features)
    mean = clusters.lightness[cluster]
    shading = np.maximum(1 + (oklab[:, 0] - mean) / np.maximum(mean, MIN_LIGHTNESS), 0)
    entries_linear = convert_oklab_to_linear(clusters.entries).clip(0, 1)[cluster]
    # Clipping one channel of a highlight would change its hue.
    limit = 1 / np.maximum(entries_linear.max(axis=1), 1e-9)
    return entries_linear * np.minimum(shading**3, limit)[:, None]
