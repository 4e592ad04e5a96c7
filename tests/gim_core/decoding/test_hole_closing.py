import numpy as np
import pytest

from gim_core import Mesh, metrics
from gim_core.decoding.hole_closing import close_narrow_holes
from gim_core.image.triangulation import triangulate_texels


def build_sheet(mask):
    """A flat grid of unit squares under the mask."""
    rows, columns = np.indices(mask.shape)
    points = np.dstack([columns, -rows, 0 * rows]).astype(np.float32)
    texels, faces = triangulate_texels(points, mask)
    return points.reshape(-1, 3)[texels].astype(np.float64), faces


def measure_boundary(points, faces):
    return metrics.compute_boundary_length(Mesh(points, faces, None, None))


@pytest.mark.parametrize("seed", range(5))
def test_pinholes_and_narrow_holes_are_closed(seed):
    mask, rng = np.ones((40, 40), bool), np.random.default_rng(seed)
    mask[rng.integers(3, 12), rng.integers(3, 36)] = False
    mask[rng.integers(20, 36), 5 : rng.integers(15, 36)] = False
    points, faces = build_sheet(mask)
    assert measure_boundary(points, faces) > 4 * 39 + 20
    points[:, 1] *= 0.6
    assert measure_boundary(*close_narrow_holes(points, faces, 0.6**0.5)) == pytest.approx(
        2 * 39 * 1.6
    )


def test_a_window_and_a_narrow_strip_stay_as_they_are():
    mask = np.ones((40, 40), bool)
    mask[10:20, 10:20] = mask[37] = False
    points, faces = build_sheet(mask)
    after = close_narrow_holes(points, faces, 1.0)
    assert np.array_equal(after[0], points)
    assert np.array_equal(after[1], faces)
