"""The coarse phase's images are encoded at their own resolution."""

import numpy as np
import pytest
from scipy import ndimage

import gim_core
from dataset_files import read_files, read_report
from gim_core import GimError
from gim_core.metrics import compute_surface_area, compute_surface_distance
from gimdiff_train import Dataset, load_preset, prepare
from gimdiff_train.preparation.journal import Journal

RESOLUTION, COARSE_RESOLUTION = 96, 32


@pytest.fixture(scope="module")
def coarse_preset():
    paper = load_preset("paper")
    filters = {"min_triangles": 0, "min_artist_uv_share": 0, "max_overlap_share": 1}
    layout = paper.layout.model_copy(update={"resolution": RESOLUTION, **filters})
    coarse = paper.coarse.model_copy(update={"resolution": COARSE_RESOLUTION})
    return paper.model_copy(update={"layout": layout, "coarse": coarse})


def build_strips(widths):
    """Parallel unit-length strips with UVs, away from the azimuth's cuts: one chart each."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    uv = np.concatenate([corners * (1, width) for width in widths])
    depths = np.arange(len(widths)).repeat(4) / len(widths)
    faces = (4 * np.arange(len(widths))[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    albedo = np.full((1, 1, 4), 255, np.uint8)
    vertices = np.c_[uv, depths]
    return gim_core.Mesh(vertices, faces.astype(np.int32), uv.astype(np.float32), albedo)


@pytest.fixture(scope="module")
def directory(tmp_path_factory, coarse_preset):
    directory = tmp_path_factory.mktemp("coarse")
    (directory / "meshes").mkdir()
    build_strips([0.1] * 20).export(directory / "meshes/fence.glb")
    build_strips([0.6, 0.01, 0.4, 0.01]).export(directory / "meshes/panels.glb")
    prepare(directory / "meshes", directory / "data", coarse_preset, workers=1)
    return directory


def test_a_coarse_image_is_what_encoding_at_that_resolution_gives(directory):
    path = directory / "meshes/panels.glb"
    actual = Dataset(directory / "data").select_resolution(COARSE_RESOLUTION)[0]
    expected = gim_core.encode(path, COARSE_RESOLUTION, coordinates="cylindrical", cell_texels=8)
    assert actual.format_header() == expected.format_header()
    for name in ("positions", "mask", "albedo_srgb"):
        np.testing.assert_array_equal(getattr(actual, name), getattr(expected, name))


@pytest.mark.parametrize("resolution", [RESOLUTION, COARSE_RESOLUTION])
def test_both_images_keep_thin_charts_in_their_own_cells_and_decode_alike(resolution, directory):
    data = Dataset(directory / "data").select_resolution(resolution)
    image = data[data.sources.index("panels.glb")]
    chart, chart_count = ndimage.label(image.mask, np.ones((3, 3)))
    assert (image.resolution, chart_count) == (resolution, image.report.charts)
    cells = chart.reshape(resolution // 8, 8, -1, 8).swapaxes(1, 2).reshape(-1, 64)
    assert all(len(set(cell) - {0}) <= 1 for cell in cells)
    source, mesh = gim_core.load_mesh(directory / "meshes/panels.glb"), gim_core.decode(image)
    assert compute_surface_area(mesh) == pytest.approx(compute_surface_area(source), rel=0.01)
    assert compute_surface_distance(source, mesh, np.random.default_rng(0), 2000) < 0.002


def test_an_object_with_more_charts_than_coarse_cells_joins_only_the_second_phase(directory):
    data = Dataset(directory / "data")
    assert data.sources == ["fence.glb", "panels.glb"]
    assert data.select_resolution(COARSE_RESOLUTION).sources == ["panels.glb"]
    row = read_report(directory / "data")["fence.glb"]
    assert row["outcome"] == "accepted"
    assert row["reason"].startswith("not in the coarse phase")


def test_resuming_restores_both_images_from_a_shard(directory, coarse_preset, monkeypatch):
    def fail_staging(*_):
        raise OSError("disk full")

    arguments = directory / "meshes", directory / "resumed", coarse_preset
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "stage_file", fail_staging)
        with pytest.raises(GimError, match="disk full"):
            prepare(*arguments, workers=1)
    monkeypatch.delattr(Journal, "add_conversion")
    prepare(*arguments, workers=1)
    assert read_files(directory / "resumed") == read_files(directory / "data")
