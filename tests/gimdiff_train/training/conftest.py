import pytest

import shapes
from gimdiff_train import prepare
from gimdiff_train.presets.schema import Coarse


@pytest.fixture(scope="session")
def coarse_preset(preset):
    return preset.model_copy(update={"coarse": Coarse(resolution=16, steps=3, batch_size=4)})


@pytest.fixture(scope="session")
def coarse_dataset(tmp_path_factory, coarse_preset):
    """Each mesh is one chart, as a 16×16 image has four cells."""
    directory = tmp_path_factory.mktemp("coarse")
    (directory / "meshes").mkdir()
    shapes.build_torus().export(directory / "meshes/ring.glb")
    shapes.build_square().export(directory / "meshes/poster.glb")
    prepare(directory / "meshes", directory / "data", coarse_preset, workers=1)
    return directory / "data"
