import pytest

from gimdiff_train import Dataset, load_preset, prepare


@pytest.fixture(scope="module")
def props(tmp_path_factory):
    directory = tmp_path_factory.mktemp("props") / "data"
    layout = load_preset("tiled").layout.model_copy(update={"validation_share": 0.4})
    prepare(None, directory, layout, procedural=5, workers=2)
    return Dataset(directory)


def test_validation_props_have_seeds_of_their_own(props):
    assert props.sources == [f"procedural/{seed}" for seed in range(5)]
    assert (props.training, props.validation) == ([0, 1, 2], [3, 4])


def test_a_subset_keeps_each_objects_image_header_and_captions(props):
    subset = props.select_objects([4, 1])
    assert (subset.training, subset.validation) == ([0, 1], [])
    for subset_index, index in enumerate([4, 1]):
        actual, expected = subset[subset_index], props[index]
        assert actual.format_header() == expected.format_header()
        assert actual.positions.tobytes() == expected.positions.tobytes()
        assert subset.captions[subset_index] == props.captions[index]
