"""Keep the azimuth continuous inside every chart of a cylindrical geometry image.

It jumps across the half-plane x = 0, z < 0, and is undefined on the Y axis.
"""

from dataclasses import replace

import numpy as np

from gim_core.encoding.charts.segmentation import split_charts
from gim_core.encoding.charts.uv_islands import Charts
from gim_core.geometry.surface import Surface
from gim_core.geometry.topology import Topology
from gim_core.image.coordinates import to_cylindrical

X, Z = 0, 2
ON_PLANE = 1e-5
NEAR_AXIS = 0.01


def slice_surface(surface: Surface) -> Surface:
    """Put edges along the planes x = 0 and z = 0, where `cut_charts` may need them."""
    return _slice_at_plane(_slice_at_plane(surface, X), Z)


def cut_charts(topology: Topology, charts: Charts) -> Charts:
    """Halve the charts that cross the azimuth's wrap, and quarter those that come near the axis."""
    x, z = topology.points[:, X][topology.faces], topology.points[:, Z][topology.faces]
    at_axis = np.bincount(charts.chart, (np.hypot(x, z) < NEAR_AXIS).any(axis=1)) > 0
    at_wrap = np.bincount(charts.chart, ((x == 0) & (z < 0)).any(axis=1)) > 0
    left = (at_axis | at_wrap)[charts.chart] & (x.sum(axis=1) < 0)
    return split_charts(topology, charts, left + 2 * (at_axis[charts.chart] & (z.sum(axis=1) < 0)))


def mark_cut_edges(topology: Topology) -> np.ndarray:
    """(3F,) whether each half-edge lies on a plane along which `cut_charts` may cut."""
    on_plane = (topology.points[:, [X, Z]] == 0)[topology.faces]
    return (on_plane & np.roll(on_plane, -1, axis=1)).any(axis=2).ravel()


def convert_to_cylindrical(
    positions: np.ndarray, topology: Topology, face: np.ndarray
) -> np.ndarray:
    """Convert (R, R, 3) samples. On the wrap or the axis, the (R, R) face decides the side."""
    positions = positions.copy()
    x, z = positions[..., X], positions[..., Z]
    x[np.abs(x) < ON_PLANE] = z[np.abs(z) < ON_PLANE] = 0
    values = to_cylindrical(positions)
    is_ambiguous = (x == 0) & (z <= 0) & (face >= 0)
    inward = to_cylindrical(topology.points[topology.faces[face[is_ambiguous]]].mean(axis=1))[:, 1]
    values[is_ambiguous, 1] = np.where(z[is_ambiguous] == 0, inward, np.where(inward < 0, -1, 1))
    values[face < 0] = 0
    return values


def _slice_at_plane(surface: Surface, axis: int) -> Surface:
    vertices = surface.vertices.copy()
    vertices[np.abs(vertices[:, axis]) < ON_PLANE, axis] = 0
    signs = np.sign(vertices[:, axis])[surface.faces]
    crossed = (signs.min(axis=1) < 0) & (signs.max(axis=1) > 0)

    # Begin each crossed face at the corner that is alone on its side, or on the plane.
    signs = signs[crossed]
    first = np.argmax(signs == -signs.sum(axis=1, keepdims=True), axis=1)
    rotated = (first[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(surface.faces[crossed], rotated, axis=1).T
    two = vertices[a, axis] != 0
    # A face with a corner on the plane has b–c cut. Any other has a–b and a–c cut.
    ends = np.stack([np.concatenate([np.where(two, a, c), a[two]]), np.concatenate([b, c[two]])])
    # Both faces on an edge must compute the same point, so each starts from the negative end.
    near, far = np.where(vertices[ends[0], axis] < 0, ends, ends[::-1])
    fraction = (vertices[near, axis] / (vertices[near, axis] - vertices[far, axis]))[:, None]

    def append_interpolated(values: np.ndarray) -> np.ndarray:
        added = values[near] + fraction * (values[far] - values[near])
        return np.concatenate([values, added.astype(values.dtype)])

    p, q = np.split(len(vertices) + np.arange(len(near)), [len(a)])
    vertices = append_interpolated(vertices)
    vertices[len(surface.vertices) :, axis] = 0
    material = surface.face_material[crossed]
    halves = [np.stack(corners, axis=1)[~two] for corners in ((a, b, p), (a, p, c))]
    a, b, c, p = a[two], b[two], c[two], p[two]
    # The shorter diagonal does not depend on winding, so repeated faces stay repeated.
    from_p = np.square(vertices[p] - vertices[c]).sum(1) < np.square(vertices[q] - vertices[b]).sum(
        1
    )
    thirds = [(a, p, q), (p, b, np.where(from_p, c, q)), (np.where(from_p, p, b), c, q)]
    faces = [surface.faces[~crossed], *halves, *(np.stack(corners, axis=1) for corners in thirds)]
    materials = [surface.face_material[~crossed], *[material[~two]] * 2, *[material[two]] * 3]
    colours = surface.colours_linear
    return replace(
        surface,
        vertices=vertices,
        faces=np.concatenate(faces).astype(np.int32),
        uv=append_interpolated(surface.uv),
        colours_linear=None if colours is None else append_interpolated(colours),
        face_material=np.concatenate(materials),
        attributes={name: append_interpolated(x) for name, x in surface.attributes.items()},
    )
