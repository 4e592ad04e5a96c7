import sys
import threading

import numpy as np
import pytest
import trimesh
from scipy import ndimage

import gim_core
import shapes
from gim_core import GimError, metrics
from gim_core.encoding.charts import unwrapping, xatlas_process
from gim_core.errors import ResolutionWarning
from gim_core.geometry.topology import compute_signed_areas, weld_vertices
from gim_core.read import read_surface


def measure_chart_sizes(image):
    labels, _ = ndimage.label(image.mask, np.ones((3, 3)))
    return np.sort(np.bincount(labels.ravel())[1:])


def build_random_squares(count, seed=0):
    rng = np.random.default_rng(seed)
    sizes = rng.uniform(0.1, 1, (count, 2))
    return trimesh.Scene([shapes.build_square(*size, at=(0, 0, z)) for z, size in enumerate(sizes)])


def test_an_artists_island_is_kept_whole():
    report = gim_core.encode(shapes.build_torus(), 64).report
    assert (report.charts, report.artist_uv_share, report.overlap_share) == (1, 1, 0)


def test_a_mirrored_island_is_split_at_its_crease():
    source = shapes.build_patch(shapes.map_to_plane, 4, 4, uv_at=lambda u, v: (abs(u - 0.5), v))
    image = gim_core.encode(source, 64)
    assert (image.report.charts, image.report.artist_uv_share) == (2, 1)
    assert metrics.compute_boundary_length(gim_core.decode(image)) == pytest.approx(4)


def test_stacked_islands_get_texels_in_proportion_to_their_area():
    source = trimesh.Scene([shapes.build_square(), shapes.build_square(2, 1.5, at=(0, 0, 1))])
    small, large = measure_chart_sizes(gim_core.encode(source, 256))
    assert large / small == pytest.approx(3, rel=0.03)


def test_repeated_faces_are_encoded_once():
    image = gim_core.encode(trimesh.Scene([shapes.build_square(), shapes.build_square()]), 32)
    assert len(measure_chart_sizes(image)) == 1


@pytest.mark.parametrize(
    "uv_at",
    [
        lambda u, v: (0 * u, 0 * v),
        lambda u, v: (u**12, v),
        lambda u, v: ((1 + v) * np.cos(10 * u), (1 + v) * np.sin(10 * u)),
    ],
    ids=["collapsed", "stretched", "overlapping"],
)
def test_only_unusable_islands_are_unwrapped(uv_at):
    source = trimesh.Scene(
        [
            shapes.build_patch(shapes.map_to_plane, 30, 2, uv_at),
            shapes.build_square(3, 1, (0, 0, 1)),
        ]
    )
    image = gim_core.encode(source, 128)
    assert image.report.artist_uv_share == pytest.approx(0.75, abs=0.02)
    assert image.report.overlap_share == 0
    assert metrics.compute_surface_area(gim_core.decode(image)) == pytest.approx(4, 1e-3)


@pytest.mark.parametrize("angle", [0, 0.4, 1.6, 3.5])
def test_a_chart_is_upright_and_unmirrored_whatever_its_uvs(angle):
    cos, sin = np.cos(angle), np.sin(angle)
    source = shapes.build_patch(
        shapes.map_to_plane, 2, 2, lambda u, v: (sin * v - cos * u, sin * u + cos * v)
    )
    positions = gim_core.encode(source, 32).positions
    np.testing.assert_allclose(positions[0, 0], [-1, 1, 0], atol=1e-5)
    np.testing.assert_allclose(positions[0, -1], [1, 1, 0], atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_packed_charts_never_touch_and_fill_the_atlas(seed):
    image = gim_core.encode(build_random_squares(40, seed), 256)
    assert len(measure_chart_sizes(image)) == 40
    assert image.mask.mean() > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_no_cell_holds_two_charts(seed):
    image = gim_core.encode(build_random_squares(30, seed), 64, cell_texels=8)
    labels, count = ndimage.label(image.mask, np.ones((3, 3)))
    cells = labels.reshape(8, 8, 8, 8).transpose(0, 2, 1, 3).reshape(64, 64)
    assert count == 30
    assert max(len(set(cell) - {0}) for cell in cells) == 1


def test_too_low_a_resolution_names_the_loss_and_one_that_works():
    source = trimesh.Scene([shapes.build_square(at=(0, 0, z)) for z in range(36)])
    with pytest.raises(GimError, match=r"36 charts .* 75% of its area .* use 48 or more"):
        gim_core.encode(source, 8)
    assert gim_core.encode(source, 48).report.lost_share == 0
    partial = gim_core.encode(source, 8, max_lost_share=0.8)
    assert partial.report.lost_share == pytest.approx(0.75)
    assert metrics.compute_surface_area(gim_core.decode(partial)) == pytest.approx(9)


def test_too_coarse_a_resolution_names_the_loss_and_one_that_keeps_the_area():
    source = trimesh.Scene([shapes.build_torus().apply_translation((0, y, 0)) for y in range(30)])
    with pytest.warns(ResolutionWarning, match=r"loses \d+% of the area; try \d+") as caught:
        gim_core.encode(source, 32)
    image = gim_core.encode(source, int(str(caught[0].message).split()[-1]))
    assert metrics.compute_surface_area(gim_core.decode(image)) == pytest.approx(source.area, 0.02)


@pytest.mark.parametrize("script", ["import time; time.sleep(60)", "import os; os._exit(3)", "1"])
def test_a_hung_or_broken_xatlas_does_not_stop_the_conversion(script, monkeypatch):
    monkeypatch.setattr(xatlas_process, "COMMAND", (sys.executable, "-c", script))
    monkeypatch.setattr(xatlas_process, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(xatlas_process, "_thread_state", threading.local())
    source = trimesh.creation.icosphere(2)
    image = gim_core.encode(source, 128)
    assert image.report.charts == 6
    assert metrics.compute_surface_area(gim_core.decode(image)) == pytest.approx(source.area, 0.01)


def test_xatlas_unrolls_a_tube_with_little_stretch():
    topology = weld_vertices(read_surface(shapes.build_tube()))
    uv = unwrapping.unwrap_with_xatlas(topology, np.arange(len(topology.faces)))
    density = np.abs(compute_signed_areas(uv)) / topology.areas
    assert density.min() > 0.75 * density.max() > 0


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"resolution": 0}, "from 8 to 8192"),
        ({"resolution": 100_000}, "from 8 to 8192"),
        ({"albedo_resolution": 1000}, "multiple of 768"),
        ({"cell_texels": 7}, "divide 768"),
        ({"coordinates": "polar"}, "cartesian or cylindrical"),
    ],
)
def test_bad_arguments_are_rejected(options, reason):
    with pytest.raises(GimError, match=reason):
        gim_core.encode(shapes.build_square(), **options)


@pytest.mark.parametrize("last", ["2 0 0", "0 0 0"])
def test_a_mesh_without_area_is_rejected_by_name(last, tmp_path):
    (tmp_path / "line.obj").write_text(f"v 0 0 0\nv 1 0 0\nv {last}\nf 1 2 3\n")
    with pytest.raises(GimError, match=r"line\.obj: .*no area"):
        gim_core.encode(tmp_path / "line.obj")
