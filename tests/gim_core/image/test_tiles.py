from dataclasses import replace

import numpy as np
import pytest
import trimesh

import gim_core
from gim_core.image.tiles import Tile
from tiled_shapes import build_cylinder, build_image

TILES = [Tile(0, "top", 1.0, 0.25), Tile(2, "leg"), Tile(3, "leg", emission=0.5)]


@pytest.fixture
def image():
    legs = [build_cylinder(0.005, 0.02, (x, -0.05, 0)) for x in (-0.5, 0.5)]
    return build_image([build_cylinder(0.9, 0.1), *legs], TILES, scale=2.0)


@pytest.mark.parametrize("options", [{}, {"clean": True}, {"faces": 200}])
def test_each_tile_is_a_closed_and_named_part_however_small(image, options):
    mesh = gim_core.decode(image, **options)
    assert mesh.parts.names == ("top", "leg-1", "leg-2")
    for index in range(3):
        assert trimesh.Trimesh(mesh.vertices, mesh.faces[mesh.parts.of_face == index]).is_volume
    leg = gim_core.decode(image, keep=["leg-2"])
    np.testing.assert_allclose(leg.bounds.mean(axis=0), (1, -0.1, 0), atol=1e-6)


def test_tiles_are_stored(image, tmp_path):
    image.save(tmp_path / "image.npz")
    image.save_pngs(tmp_path / "pngs")
    for name in ("image.npz", "pngs"):
        assert gim_core.load(tmp_path / name).tiles == tuple(TILES)


def test_tiles_must_match_the_mask(image):
    with pytest.raises(gim_core.GimError, match=r"indices \[0, 2, 3\], got \[0, 2\]"):
        replace(image, tiles=tuple(TILES[:2]))


def test_a_chart_may_not_cross_its_tile(image):
    mask = image.mask.copy()
    mask[17, :17] = True
    with pytest.raises(gim_core.GimError, match="last row and column"):
        replace(image, mask=mask)
