import numpy as np
import pytest

from gim_core import GimError, Material, Surface
from gim_core.geometry.topology import label_edges, label_points, weld_vertices


def build_surface(vertices, faces):
    vertices, faces = np.array(vertices, float), np.array(faces, np.int32)
    face_material = np.zeros(len(faces), np.int32)
    return Surface(vertices, faces, vertices[:, :2], None, face_material, (Material(),))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_points_are_compared_exactly_and_signed_zeros_are_equal(dtype, order):
    above_one = np.nextafter(dtype(1), dtype(2))
    points = np.array([(1, 0, 0), (above_one, 0, 0), (1, -0.0, 0), (0, 1, 0)], dtype, order=order)
    labels, first = label_points(points)
    assert (labels.tolist(), first.tolist()) == ([0, 1, 0, 2], [0, 1, 3])


def test_equal_points_in_different_groups_get_different_labels():
    assert label_points(np.ones((3, 3)), np.array([5, 2, 5]))[0].tolist() == [0, 1, 0]


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_edge_labels_ignore_direction_and_do_not_overflow(dtype):
    start, end = np.array([(1, 2), (0, 2), (2, 1), (0, 2**16 + 2), (2**30, 2**31 - 1)], dtype).T
    labels, first = label_edges(start, end)
    assert (labels.tolist(), first.tolist()) == ([0, 1, 0, 2, 3], [0, 1, 3, 4])


@pytest.mark.parametrize("apex", [(0, 0, 0), (1, 0, 0), (0, 1e-10, 0)])
def test_welding_rejects_a_surface_without_area(apex):
    with pytest.raises(GimError, match="no area"):
        weld_vertices(build_surface([(-1, 0, 0), (1, 0, 0), apex], [(0, 1, 2)]))


def test_welding_accepts_a_thin_triangle():
    topology = weld_vertices(build_surface([(-1, 0, 0), (1, 0, 0), (0, 1e-8, 0)], [(0, 1, 2)]))
    assert topology.areas == pytest.approx([1e-8])
