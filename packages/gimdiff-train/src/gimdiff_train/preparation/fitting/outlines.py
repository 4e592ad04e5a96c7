"""Turn the convex hull of one slice into a ring of a chart."""

import numpy as np

from gim_core.arrays import compile_kernel
from gim_core.image import RING_POINTS
from gimdiff_train.procedural.sections import build_section

# In units of half the source's size.
MIN_THICKNESS = 0.008
# A hull is stored as its extreme point in each of these directions.
SUPPORT_COUNT = 24
_ANGLES = (np.arange(SUPPORT_COUNT) + 0.02) * (2 * np.pi / SUPPORT_COUNT)
SUPPORT_X, SUPPORT_Y = np.cos(_ANGLES), np.sin(_ANGLES)
SQUARE, CIRCLE = build_section("square").copy(), build_section("round").copy()
# A hull that fills this fraction of its bounding rectangle becomes the rectangle.
MIN_RECTANGLE_FILL = 0.955
# A hull whose radii, within its bounding rectangle, are this near to 1 becomes the ellipse.
ELLIPSE_TOLERANCE = 0.055
# The cosine of the least exterior angle at which a ring point snaps to a corner.
CORNER_COSINE = np.cos(np.radians(31.5))


@compile_kernel
def trace_outline(support: np.ndarray, ring: np.ndarray) -> None:
    """Fill a (RING_POINTS, 2) `ring` from (SUPPORT_COUNT, 2) extreme points, which it modifies."""
    _thicken_hull(support)
    low_x, high_x = support[:, 0].min(), support[:, 0].max()
    low_y, high_y = support[:, 1].min(), support[:, 1].max()
    half_x, half_y = (high_x - low_x) / 2, (high_y - low_y) / 2
    for index in range(SUPPORT_COUNT):
        support[index, 0] = (support[index, 0] - low_x) / half_x - 1
        support[index, 1] = (support[index, 1] - low_y) / half_y - 1
    count = 1
    for index in range(1, SUPPORT_COUNT):
        x, y = support[index, 0], support[index, 1]
        to_previous = abs(x - support[count - 1, 0]) + abs(y - support[count - 1, 1])
        if min(to_previous, abs(x - support[0, 0]) + abs(y - support[0, 1])) > 0.02:
            support[count, 0], support[count, 1] = x, y
            count += 1
    area, centre_x, centre_y = _measure_polygon(support[:count])
    is_rectangle = area > 4 * MIN_RECTANGLE_FILL or area < 1e-6
    if not is_rectangle:
        _sample_polygon(support[:count], centre_x, centre_y, ring)
    for index in range(RING_POINTS):
        x = SQUARE[index, 0] if is_rectangle else ring[index, 0]
        y = SQUARE[index, 1] if is_rectangle else ring[index, 1]
        ring[index, 0], ring[index, 1] = low_x + (x + 1) * half_x, low_y + (y + 1) * half_y


@compile_kernel
def _thicken_hull(support: np.ndarray) -> None:
    """Dilate a hull that is thinner than MIN_THICKNESS by a square."""
    width = min(np.ptp(support[:, 0]), np.ptp(support[:, 1]))
    perimeter = 1e-12
    for index in range(SUPPORT_COUNT):
        dx = support[index, 0] - support[index - 1, 0]
        dy = support[index, 1] - support[index - 1, 1]
        perimeter += np.sqrt(dx * dx + dy * dy)
    width = min(width, 4 * _measure_polygon(support)[0] / perimeter)
    margin = max(MIN_THICKNESS - max(width, 0.0), 0.0) / 2
    for index in range(SUPPORT_COUNT):
        support[index, 0] += margin * np.sign(SUPPORT_X[index])
        support[index, 1] += margin * np.sign(SUPPORT_Y[index])


@compile_kernel
def _measure_polygon(corners: np.ndarray) -> tuple[float, float, float]:
    """Return the area and the centroid."""
    area = x = y = 0.0
    for index in range(len(corners)):
        cross = (
            corners[index - 1, 0] * corners[index, 1] - corners[index - 1, 1] * corners[index, 0]
        )
        area += cross / 2
        x += cross * (corners[index - 1, 0] + corners[index, 0])
        y += cross * (corners[index - 1, 1] + corners[index, 1])
    return area, x / (6 * area), y / (6 * area)


@compile_kernel
def _sample_polygon(
    corners: np.ndarray, centre_x: float, centre_y: float, ring: np.ndarray
) -> None:
    """Cast evenly spaced rays from the centre, then snap the nearest hits to the sharp corners."""
    count = len(corners)
    inverse_radii, cosines = np.full(RING_POINTS, 0.25), np.empty(count)
    for index in range(count):
        x, y, following = corners[index, 0], corners[index, 1], (index + 1) % count
        in_x, in_y = x - corners[index - 1, 0], y - corners[index - 1, 1]
        out_x, out_y = corners[following, 0] - x, corners[following, 1] - y
        lengths = np.sqrt((in_x**2 + in_y**2) * (out_x**2 + out_y**2))
        cosines[index] = (in_x * out_x + in_y * out_y) / lengths
        scale = 1 / max(in_y * (x - centre_x) - in_x * (y - centre_y), 1e-12)
        for ray in range(RING_POINTS):
            inverse = (in_y * CIRCLE[ray, 0] - in_x * CIRCLE[ray, 1]) * scale
            inverse_radii[ray] = max(inverse_radii[ray], inverse)
    if max(inverse_radii.max() - 1, 1 - inverse_radii.min()) < ELLIPSE_TOLERANCE:
        centre_x, centre_y, inverse_radii[:], cosines[:] = 0.0, 0.0, 1.0, 1.0
    for ray in range(RING_POINTS):
        ring[ray, 0] = centre_x + CIRCLE[ray, 0] / inverse_radii[ray]
        ring[ray, 1] = centre_y + CIRCLE[ray, 1] / inverse_radii[ray]

    # The angle by which each ring point has moved, in ray spacings; NaN until it snaps.
    shifts = np.full(RING_POINTS, np.nan)
    for _ in range(count):
        index = int(np.argmin(cosines))
        if cosines[index] > CORNER_COSINE:
            break
        cosines[index] = 1.0
        x, y = corners[index, 0], corners[index, 1]
        angle = np.arctan2(y - centre_y, x - centre_x) * RING_POINTS / (2 * np.pi)
        nearest = int(np.floor(angle + 0.5))
        ray, shift = nearest % RING_POINTS, angle - nearest
        if not np.isnan(shifts[ray]):
            step = 1 if shift > shifts[ray] else -1
            ray, shift = (ray + step) % RING_POINTS, shift - step
        if np.isnan(shifts[ray]):
            ring[ray, 0], ring[ray, 1], shifts[ray] = x, y, shift
