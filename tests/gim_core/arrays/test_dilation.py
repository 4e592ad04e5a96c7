import numpy as np
import pytest

from gim_core.arrays import dilate_image


@pytest.mark.parametrize(
    ("cell_texels", "expected"),
    [(None, [1, 1, 1, 1, 2, 2, 2, 2, 2]), (3, [1, 1, 1, 2, 2, 2, 0, 0, 0])],
)
def test_dilation_copies_the_nearest_valid_texel_of_the_same_cell(cell_texels, expected):
    image = np.array([0, 0, 1, 0, 0, 2, 0, 0, 0]).reshape(1, -1, 1)
    assert dilate_image(image, image[..., 0] > 0, cell_texels).ravel().tolist() == expected
