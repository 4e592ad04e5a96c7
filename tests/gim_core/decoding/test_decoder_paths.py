from dataclasses import replace

import numpy as np
import pytest
import trimesh

import gim_core
import shapes
from gim_core import Tile, metrics
from gim_core.decoding.small_components import remove_small_components
from tiled_shapes import build_cylinder, build_image


@pytest.mark.parametrize("exact_seams", [True, False])
def test_tile_indices_are_row_major(exact_seams):
    cylinders = [build_cylinder(0.2, 0.2, (x, 0, 0)) for x in (-0.5, 0.5)]
    image = build_image(cylinders, [Tile(1, "left"), Tile(2, "right")])
    mesh = gim_core.decode(replace(image, exact_seams=exact_seams), keep=["left"])
    assert mesh.bounds[1, 0] < 0


@pytest.mark.parametrize("exact_seams", [True, False])
def test_cleaning_does_not_change_a_tiled_image(exact_seams):
    image = build_image([build_cylinder(0.9, 0.1)] * 2, [Tile(0, "first"), Tile(3, "second")])
    image = replace(image, exact_seams=exact_seams)
    expected, actual = (gim_core.decode(image, clean=clean) for clean in (False, True))
    assert actual.parts.names == ("first", "second")
    np.testing.assert_array_equal(actual.faces, expected.faces)


def build_plane_image(mask, offset_x=0.0):
    """A plane whose right half is moved by `offset_x` texels."""
    row, column = np.indices(mask.shape)
    x = column + offset_x * (column >= len(mask) // 2)
    positions = (np.dstack([x, -row, 0 * row]) / (2 * len(mask))).astype(np.float32)
    return gim_core.GeometryImage(positions, mask, np.full((*mask.shape, 4), 255, np.uint8))


def test_cleaning_stitches_a_wider_crack():
    mask = np.ones((40, 40), bool)
    mask[:, 20] = False
    image = build_plane_image(mask, offset_x=1.5)
    part_counts = [len(gim_core.decode(image, clean=clean).parts.names) for clean in (False, True)]
    assert part_counts == [2, 1]


def test_cleaning_closes_a_pinhole():
    mask = np.ones((40, 40), bool)
    mask[20, 20] = False
    mesh = gim_core.decode(build_plane_image(mask), clean=True)
    assert metrics.compute_boundary_length(mesh) == pytest.approx(4 * 39 / 80)


def test_small_components_are_kept_if_they_are_much_of_the_area():
    coins = [shapes.build_ball(0.1, (x, 0, z)) for x in range(2, 14) for z in range(12)]
    mesh = trimesh.util.concatenate([shapes.build_ball(), *coins])
    faces = remove_small_components(np.array(mesh.vertices), np.array(mesh.faces, np.int32))
    assert len(faces) == len(mesh.faces)
