import numpy as np
import pytest
import trimesh

import gim_core
import shapes
from gim_core import GeometryImage, GimError, metrics
from gim_core.read import read_surface
from shapes import build_noisy_image


def build_block(heights, mask=((1, 1), (1, 1))):
    """A 2×2 image of a square that faces +Z."""
    positions = np.dstack([[[0, 1], [0, 1]], [[1, 1], [0, 0]], heights]).astype(np.float32)
    return GeometryImage(positions, np.array(mask, bool), np.zeros((2, 2, 4), np.uint8))


@pytest.mark.parametrize(
    ("heights", "diagonal"), [([[1, 0], [0, 0]], {1, 2}), ([[0, 1], [0, 0]], {0, 3})]
)
def test_a_full_block_is_cut_along_its_shorter_diagonal(heights, diagonal):
    first, second = gim_core.decode(build_block(heights), stitch=False).faces
    assert set(first) & set(second) == diagonal


@pytest.mark.parametrize("missing", range(4))
def test_three_texels_make_one_triangle_that_faces_the_viewer(missing):
    mask = (np.arange(4) != missing).reshape(2, 2)
    mesh = shapes.as_trimesh(gim_core.decode(build_block(np.zeros((2, 2)), mask)))
    assert mesh.face_normals.tolist() == [[0, 0, 1]]


def test_two_texels_make_nothing():
    with pytest.raises(GimError, match="no surface"):
        gim_core.decode(build_block(np.zeros((2, 2)), np.eye(2)))


def test_uvs_are_texel_centres_from_the_top_left():
    mesh = gim_core.decode(build_block(np.zeros((2, 2))))
    assert mesh.uv.tolist() == [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "make", [shapes.build_torus, trimesh.creation.box, lambda: shapes.build_blob(1)]
)
def test_stitching_closes_the_cracks_of_a_noisy_image(make, seed):
    image = build_noisy_image(make(), 0.004, seed)
    cracked, stitched = gim_core.decode(image, stitch=False), gim_core.decode(image)
    assert metrics.compute_boundary_length(stitched) < 0.1 * metrics.compute_boundary_length(
        cracked
    )
    assert metrics.compute_surface_area(stitched) == pytest.approx(
        metrics.compute_surface_area(cracked), 0.02
    )


def test_a_mask_that_spills_across_a_gutter_does_not_join_distant_charts():
    image = build_noisy_image(
        trimesh.Scene([shapes.build_square(at=(0, 0, z)) for z in range(4)]), 0
    )
    image.mask[10, 63], image.positions[10, 63] = True, image.positions[10, 62]
    assert metrics.compute_surface_area(gim_core.decode(image, stitch=False)) > 4.01
    assert metrics.compute_surface_area(gim_core.decode(image)) == pytest.approx(4, 1e-4)


@pytest.mark.parametrize("clean", [False, True])
def test_stitching_leaves_the_ends_of_a_tube_open(clean):
    mesh = gim_core.decode(build_noisy_image(shapes.build_tube(), 0.001), clean=clean)
    assert metrics.compute_boundary_length(mesh) == pytest.approx(2 * np.pi, 0.02)


def test_stitching_does_not_fold_a_narrow_strip_onto_itself():
    source = trimesh.Scene([shapes.build_square(), shapes.build_square(0.004, 1, at=(2, 0, 0))])
    mesh = gim_core.decode(build_noisy_image(source, 0))
    assert metrics.compute_boundary_length(mesh) == pytest.approx(6.008, 1e-3)


@pytest.mark.parametrize("clean", [False, True])
def test_stitching_does_not_fuse_boxes_that_stand_close_together(clean):
    boxes = [trimesh.creation.box().apply_translation((x, 0, 0)) for x in (0, 1.02)]
    mesh = gim_core.decode(build_noisy_image(trimesh.Scene(boxes), 0.001), clean=clean)
    assert trimesh.Trimesh(*metrics.find_distinct_faces(mesh), process=False).body_count == 2


def test_measures_have_their_analytic_values():
    below, above = (read_surface(shapes.build_square(3, 4, at=(0, 0, z))) for z in (0, 0.1))
    assert metrics.compute_surface_distance(
        below, above, np.random.default_rng(0)
    ) == pytest.approx(0.02)
    assert (metrics.compute_surface_area(below), metrics.compute_boundary_length(below)) == (12, 14)
    assert not metrics.is_closed(below)
    query_points = np.array([[1, 1, 2], [-3, -4, 0], [1, 6, 0.0]])
    assert metrics.compute_distances(query_points, below.vertices[below.faces]) == pytest.approx(
        [2, 5, 2]
    )
