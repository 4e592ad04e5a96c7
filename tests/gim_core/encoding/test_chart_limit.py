import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
from gim_core import GimError, metrics
from gim_core.errors import BudgetWarning
from gim_core.read import read_surface


def split_faces(mesh):
    """Give every face a UV island of its own."""
    uv = np.arange(len(mesh.faces))[:, None, None] * 2.0 + [[0, 0], [1, 0], [0, 1]]
    faces = np.arange(mesh.faces.size).reshape(-1, 3)
    image = Image.new("RGB", (2, 2))
    return shapes.build_textured_mesh(
        mesh.triangles.reshape(-1, 3), faces, uv.reshape(-1, 2), image
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("source", "max_charts", "coordinates"),
    [
        (trimesh.creation.box((1, 2, 3)), 1, "cartesian"),
        (trimesh.creation.icosphere(2), 3, "cartesian"),
        (trimesh.creation.torus(1, 0.4, 12, 8), 4, "cartesian"),
        (trimesh.creation.icosphere(2), 6, "cylindrical"),
    ],
)
def test_merging_loses_nothing(source, max_charts, coordinates):
    image = gim_core.encode(
        split_faces(source), 192, max_charts=max_charts, coordinates=coordinates
    )
    assert image.report.charts <= max_charts
    assert (image.report.lost_share, image.report.overlap_share) == (0, 0)
    mesh = gim_core.decode(image)
    assert metrics.is_closed(mesh)
    assert metrics.compute_surface_area(mesh) == pytest.approx(source.area, 0.02)
    rng = np.random.default_rng(0)
    assert metrics.compute_surface_distance(read_surface(source), mesh, rng, 500) < 0.003


def test_the_smallest_components_are_removed_and_reported():
    boxes = [
        trimesh.creation.box([size] * 3).apply_translation((5 * size, 0, 0)) for size in (1, 3, 4)
    ]
    with pytest.warns(
        BudgetWarning, match=r"max_charts=2 removed 1 of them, with 3.8% of the area"
    ):
        image = gim_core.encode(trimesh.Scene(boxes), 96, max_charts=2)
    assert image.report.lost_share == pytest.approx(1 / 26)
    assert metrics.is_closed(gim_core.decode(image))


def test_a_limit_that_is_met_changes_nothing():
    expected, actual = (gim_core.encode(shapes.build_torus(), 32, max_charts=x) for x in (None, 99))
    np.testing.assert_array_equal(actual.positions, expected.positions)


def test_the_limit_must_be_positive():
    with pytest.raises(GimError, match="max_charts"):
        gim_core.encode(shapes.build_square(), 32, max_charts=0)
