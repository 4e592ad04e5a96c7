"""Keep the outer side of faces that are stored once for each side, as by SketchUp and ShapeNet.

The sides may be triangulated differently. So triangles are grouped into patches, which end where
both sides share an edge, and patches are paired by their outlines.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from gim_core.arrays.grouping import label_components, label_rows, sum_groups
from gim_core.arrays.jit import compile_lean_kernel
from gim_core.geometry.surface import Surface
from gim_core.geometry.topology import (
    WELD_STEPS_PER_UNIT,
    Topology,
    compute_area_vector,
    compute_area_vectors,
    compute_face_areas,
    pair_half_edges,
    sort_corners,
)
from gim_core.texture.rasteriser import rasterise_faces

# Triangles join a patch if their normals' cosine is above this: first within a warped polygon,
# and then within a plane, for sides that share no edge.
WARPED_COSINE, PLANAR_COSINE = 0.3, 0.99999
BACK_TO_BACK_COSINE = -0.98
# The volume between two sides, over their area to the power 1.5. Only the triangulations of one
# warped polygon may differ by more than rounding.
MAX_THICKNESS, MAX_POLYGON_THICKNESS = 1e-5, 0.05
OUTLINE_STEPS_PER_UNIT, NORMAL_STEPS_PER_UNIT = 2**14, 64
VIEW_PIXELS = 96
# A side is the outer one if it is seen this many times as much as the other.
MIN_VISIBILITY_RATIO = 1.3
# Not parallel or perpendicular to anything that a modeller would draw.
GENERIC_DIRECTION = np.array([0.2672, 0.8123, 0.5184])


def may_be_two_sided(surface: Surface, topology: Topology) -> bool:
    """A quick test on the welded `surface`. If it fails, there is nothing to remove."""
    is_dropped = np.ones(len(surface.faces), bool)
    is_dropped[topology.source_face] = False
    if (
        compute_face_areas(surface.vertices, surface.faces[is_dropped]) > WELD_STEPS_PER_UNIT**-2
    ).any():
        return True
    first_half_edge = np.full(len(topology.edge), -1, np.int32)
    return _has_opposing_faces(topology.points, topology.faces, topology.edge, first_half_edge)


def remove_back_faces(surface: Surface) -> Surface:
    """The surface without the inner side of each two-sided face.

    The wall between two solids that touch is not two-sided, and is left alone.
    """
    low, high = np.array([(axis.min(), axis.max()) for axis in surface.vertices.T]).T
    vertices = (surface.vertices - (low + high) / 2) * (2 / ((high - low).max() or 1))
    point, first_vertex = label_rows(np.rint(vertices * WELD_STEPS_PER_UNIT))
    points, faces = vertices.take(first_vertex, axis=0), point.take(surface.faces)
    area_vectors = compute_area_vectors(points, faces)
    areas = np.sqrt(np.einsum("fi,fi->f", area_vectors, area_vectors))

    # A face that is repeated with the same winding follows its first copy.
    valid = np.flatnonzero(areas > 0)
    is_forward = area_vectors @ GENERIC_DIRECTION > 0
    copy, first = label_rows(np.column_stack([sort_corners(faces), is_forward])[valid])
    distinct = valid[first]
    if len(distinct) < 2:
        return surface
    is_back = _find_back_faces(
        points,
        faces.take(distinct, axis=0),
        area_vectors.take(distinct, axis=0),
        _mark_coloured_faces(surface)[distinct],
    )
    if not is_back.any():
        return surface
    kept = np.delete(np.arange(len(faces)), valid[is_back[copy]])
    return replace(surface, faces=surface.faces[kept], face_material=surface.face_material[kept])


def _mark_coloured_faces(surface: Surface) -> np.ndarray:
    """(F,) whether the material has a texture or a colour other than grey."""
    is_coloured = [
        material.texture_srgb is not None or np.ptp(material.factor_linear[:3]) > 0.02
        for material in surface.materials
    ]
    return np.array(is_coloured)[surface.face_material]


def _find_back_faces(
    points: np.ndarray, faces: np.ndarray, area_vectors: np.ndarray, is_coloured: np.ndarray
) -> np.ndarray:
    edge, twin = pair_half_edges(faces)
    areas = np.sqrt(np.einsum("fi,fi->f", area_vectors, area_vectors))
    normals = area_vectors / areas[:, None]
    one = np.flatnonzero(twin > np.arange(len(twin)))
    other = twin[one]
    cosines = np.einsum("ni,ni->n", normals.take(one // 3, 0), normals.take(other // 3, 0))
    volumes = np.einsum("fi,fi->f", area_vectors, points.take(faces[:, 0], axis=0)) / 3
    thresholds = []
    if np.bincount(edge).max() > 2 or cosines.min(initial=0) < -WARPED_COSINE:
        thresholds.append(WARPED_COSINE)
    if abs(volumes.sum()) + np.abs(area_vectors.sum(axis=0)).sum() < MAX_THICKNESS * areas.sum():
        thresholds.append(PLANAR_COSINE)  # Everything cancels, so everything may be two-sided.

    # Sides 2n and 2n + 1 are each other's reverse.
    side = np.full(len(faces), -1)
    for threshold in thresholds:
        is_linked = (cosines > threshold) & (side[one // 3] < 0)
        found = _pair_patches(points, faces, area_vectors, one[is_linked], other[is_linked])
        side = np.where((side < 0) & (found >= 0), found + side.max() + 1, side)
    if side.max() < 0:
        return side >= 0

    sheet, reverse = _connect_sides(faces, edge, side)
    two_sided = np.flatnonzero(side >= 0)
    face_sheet, count = sheet[side[two_sided]], len(reverse)

    def sum_by_sheet(values: np.ndarray) -> np.ndarray:
        return np.bincount(face_sheet, values[two_sided], count)

    agreement, is_wall = _compare_with_neighbours(faces, edge, side, sheet, count)
    # Both sides of a very thin solid continue its other faces.
    is_solid = (is_wall & is_wall[reverse]) | ((agreement > 0) & (agreement[reverse] > 0))
    visibility = np.zeros(count)
    if (~is_solid & (agreement == agreement[reverse])).any():
        visibility = sum_by_sheet(_count_visible_pixels(points, faces, area_vectors, side))
    is_seen = visibility > MIN_VISIBILITY_RATIO * visibility[reverse] + 3
    is_hidden = visibility + visibility[reverse] == 0
    volume = sum_by_sheet(volumes).round(9)
    coloured_fraction = sum_by_sheet(areas * is_coloured) / (sum_by_sheet(areas) + 1e-30)
    first_face = np.full(count, len(faces))
    np.minimum.at(first_face, face_sheet, two_sided)

    # The first criterion that differs between a sheet and its reverse decides.
    preference = np.zeros(count)
    criteria = (
        agreement,
        is_seen,
        volume * is_hidden,
        coloured_fraction.round(1),
        volume,
        -first_face,
    )
    for score in criteria:
        preference = np.where(preference, preference, score * 1.0 - score[reverse])
    is_back = np.zeros(len(faces), bool)
    # A Möbius strip is its own reverse.
    is_back[two_sided] = np.where(
        preference[face_sheet], preference[face_sheet] < 0, side[two_sided] % 2
    )
    is_back[two_sided[is_solid[face_sheet]]] = False
    return is_back


def _pair_patches(
    points: np.ndarray,
    faces: np.ndarray,
    area_vectors: np.ndarray,
    one: np.ndarray,
    other: np.ndarray,
) -> np.ndarray:
    """(F,) the side of each face or -1, for patches joined along half-edges `one` and `other`."""
    patch = label_components(len(faces), one // 3, other // 3)
    count = patch.max() + 1
    is_outline = np.ones(faces.size, bool)
    is_outline[one] = is_outline[other] = False
    outline = np.flatnonzero(is_outline)
    start, end = (points.take(each.take(outline), 0) for each in (faces, faces[:, [1, 2, 0]]))

    # Integrals along the outline do not depend on where its edges are subdivided.
    outline_patch, lengths = patch[outline // 3], np.linalg.norm(end - start, axis=1)
    p, q = start @ GENERIC_DIRECTION, end @ GENERIC_DIRECTION
    integrands = np.column_stack([(start + end) / 2, (p * p + p * q + q * q) / 3])
    perimeters = np.bincount(outline_patch, lengths, count) + 1e-30
    moments = sum_groups(outline_patch, integrands * lengths[:, None], count) / perimeters[:, None]
    vectors = sum_groups(patch, area_vectors, count)
    is_forward = vectors @ GENERIC_DIRECTION > 0
    sizes = np.linalg.norm(vectors, axis=1) + 1e-30
    normals = vectors * (np.where(is_forward, 1, -1) / sizes)[:, None]
    key = np.column_stack([moments, perimeters]) * OUTLINE_STEPS_PER_UNIT
    # The offset keeps round numbers away from the rounding boundaries.
    label = label_rows(np.floor(np.column_stack([key, normals * NORMAL_STEPS_PER_UNIT]) + 0.37))[0]

    pairs = np.full((label.max() + 1, 2), -1)
    pairs[label, is_forward.astype(np.int64)] = np.arange(count)
    pairs = pairs[pairs.min(axis=1) >= 0]
    offsets = points.take(faces[:, 0], axis=0) - moments[:, :3].take(patch, axis=0)
    volumes = np.bincount(patch, np.einsum("fi,fi->f", area_vectors, offsets) / 3)
    edge_counts = np.bincount(outline_patch, minlength=count)
    is_polygon = (np.bincount(patch) == edge_counts - 2)[pairs].all(axis=1)
    limits = np.where(is_polygon, MAX_POLYGON_THICKNESS, MAX_THICKNESS) * sizes[pairs[:, 0]] ** 1.5
    is_thin = np.abs(volumes[pairs].sum(axis=1)) <= limits
    pairs = pairs[is_thin & (edge_counts[pairs[:, 0]] > 0)]
    side = np.full(count, -1)
    side[pairs.ravel()] = np.arange(pairs.size)
    return side[patch]


def _connect_sides(
    faces: np.ndarray, edge: np.ndarray, side: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Join sides into consistently wound sheets: each side's sheet, and each sheet's reverse."""
    chosen = np.flatnonzero((side >= 0) & (side % 2 == 0))
    edges, starts = edge.reshape(-1, 3)[chosen].ravel(), faces[chosen].ravel()
    manifold = np.flatnonzero(np.bincount(edges)[edges] == 2)
    one, other = manifold[np.argsort(edges[manifold], kind="stable")].reshape(-1, 2).T
    a, b = side[chosen[one // 3]], side[chosen[other // 3]] + (starts[one] == starts[other])
    sheet = label_components((side.max() | 1) + 1, np.r_[a, a ^ 1], np.r_[b, b ^ 1])
    reverse = np.empty(sheet.max() + 1, np.int64)
    reverse[sheet] = sheet[np.arange(len(sheet)) ^ 1]
    return sheet, reverse


def _compare_with_neighbours(
    faces: np.ndarray, edge: np.ndarray, side: np.ndarray, sheet: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each sheet: how well it continues the one-sided faces, and whether it is an inner wall.

    Every boundary edge of a wall has one-sided faces that wind both ways.
    """
    direction = np.sign(faces[:, [1, 2, 0]] - faces).ravel()
    is_single = side.repeat(3) < 0
    balance, single_count = np.bincount(edge, direction * is_single), np.bincount(edge, is_single)
    half_edges = np.flatnonzero(~is_single)
    edges, edge_sheet = edge[half_edges], sheet[side[half_edges // 3]]
    agreement = np.bincount(edge_sheet, -balance[edges] * direction[half_edges], count)
    label = label_rows(np.stack([edges, edge_sheet], axis=1))[0]
    is_boundary = np.bincount(label)[label] == 1
    is_enclosed = (single_count[edges] > 0) & (balance[edges] == 0)
    has_boundary = np.bincount(edge_sheet, is_boundary, count) > 0
    return agreement, has_boundary & (
        np.bincount(edge_sheet, is_boundary & ~is_enclosed, count) == 0
    )


def _count_visible_pixels(
    points: np.ndarray, faces: np.ndarray, area_vectors: np.ndarray, side: np.ndarray
) -> np.ndarray:
    """(F,) pixels that show each face's front, from the 8 corners of a cube."""
    counts = np.zeros(len(faces))
    for toward in product((-(3**-0.5), 3**-0.5), repeat=3):
        right = np.cross(GENERIC_DIRECTION, toward)
        right /= np.linalg.norm(right)
        axes = np.stack([right, np.cross(toward, right), toward], axis=1)
        screen = points @ (axes * (VIEW_PIXELS / 2 / 3**0.5))
        screen += VIEW_PIXELS / 2
        rendered = np.flatnonzero((side < 0) | (area_vectors @ toward > 0))
        face = rasterise_faces(screen, faces.take(rendered, axis=0), VIEW_PIXELS).face
        np.add.at(counts, rendered[face[face >= 0]], 1.0)
    return counts


@compile_lean_kernel
def _has_opposing_faces(
    points: np.ndarray, faces: np.ndarray, edge: np.ndarray, first_half_edge: np.ndarray
) -> bool:
    """Whether two faces lie back to back on an edge, or the area and the volume both cancel."""
    area = volume = sum_x = sum_y = sum_z = 0.0
    for face in range(len(faces)):
        a = faces[face, 0]
        x, y, z = compute_area_vector(points, a, faces[face, 1], faces[face, 2])
        squared_area = x * x + y * y + z * z
        area, sum_x, sum_y, sum_z = area + np.sqrt(squared_area), sum_x + x, sum_y + y, sum_z + z
        volume += (x * points[a, 0] + y * points[a, 1] + z * points[a, 2]) / 3
        for corner in range(3):
            first = first_half_edge[edge[3 * face + corner]]
            if first < 0:
                first_half_edge[edge[3 * face + corner]] = 3 * face + corner
            elif faces[first // 3, first % 3] != faces[face, corner]:
                other = first // 3
                p, q, r = compute_area_vector(
                    points, faces[other, 0], faces[other, 1], faces[other, 2]
                )
                scale = np.sqrt(squared_area * (p * p + q * q + r * r))
                if x * p + y * q + z * r < BACK_TO_BACK_COSINE * scale:
                    return True
    return abs(volume) + abs(sum_x) + abs(sum_y) + abs(sum_z) < MAX_THICKNESS * area
