from dataclasses import replace

import numpy as np

import gim_core
import shapes
from gim_core.read import read_surface


def test_lighting_does_not_depend_on_the_winding():
    front = read_surface(shapes.build_square())
    back = replace(front, faces=front.faces[:, ::-1].copy())
    expected, actual = (np.asarray(gim_core.render(each, 32), float) for each in (front, back))
    np.testing.assert_allclose(actual, expected, atol=1)
