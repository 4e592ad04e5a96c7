"""A layout's `equal_area` selects between the two packings on the VAE's cells."""

import numpy as np
import pytest
import trimesh
from pydantic import ValidationError
from scipy import ndimage

import gim_core
import shapes
from gim_core.metrics import compute_surface_area
from gimdiff_train.data.image_codec import unpack_image
from gimdiff_train.preparation.conversion import convert_mesh
from gimdiff_train.presets.dataset_config import Layout

RESOLUTION = 64


@pytest.mark.parametrize("equal_area", [False, True])
def test_charts_have_one_scale_or_fill_their_cells(equal_area, tmp_path):
    sizes = [(1, 1), (1, 0.3), (0.45, 0.2), (0.6, 0.06)]
    squares = [shapes.build_square(*size, at=(0, 0, z)) for z, size in enumerate(sizes)]
    trimesh.Scene(squares).export(tmp_path / "squares.glb")
    layout = Layout(resolution=RESOLUTION, equal_area=equal_area)
    conversion = convert_mesh(tmp_path / "squares.glb", layout)
    image = unpack_image(conversion.header, conversion.packed, RESOLUTION)
    boxes = ndimage.find_objects(ndimage.label(image.mask, np.ones((3, 3)))[0])
    assert len(boxes) == len(sizes)
    assert all(span.start % 8 == 0 for box in boxes for span in box)
    intervals = np.array([sorted(image.mask[box].shape) for box in boxes]) - 1
    lengths = np.array([np.sort(np.ptp(image.positions[box], axis=(0, 1)))[1:] for box in boxes])
    scale = intervals.max() / lengths.max()
    assert (np.abs(intervals - scale * lengths).max() <= 1) == equal_area
    assert ((intervals + 2) % 8 == 0).all() != equal_area
    area = compute_surface_area(gim_core.decode(image))
    assert area == pytest.approx(np.prod(sizes, axis=1).sum(), rel=0.01)


def test_the_settings_are_stored_only_when_set_and_need_the_cell_grid():
    assert not {"equal_area", "coarse_resolution"} & Layout(resolution=32).model_dump().keys()
    with pytest.raises(ValidationError, match="no equal_area"):
        Layout(resolution=36, tiled=True, equal_area=True)
