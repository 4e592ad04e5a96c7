import pytest

import toy_run
from gimdiff_train import load_preset, prepare, train


@pytest.fixture(scope="session")
def preset(tmp_path_factory):
    return load_preset(toy_run.write_preset(tmp_path_factory.mktemp("preset")))


@pytest.fixture(scope="session")
def dataset(tmp_path_factory, preset):
    directory = tmp_path_factory.mktemp("dataset")
    prepare(toy_run.write_meshes(directory / "meshes"), directory / "data", preset)
    return directory / "data"


@pytest.fixture(scope="session")
def run(tmp_path_factory, dataset, preset):
    run = tmp_path_factory.mktemp("run")
    for stage in ("vae", "base", "collab"):
        train(stage, dataset, run, preset)
    return run
