from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
from gim_core import GimError, metrics
from gim_core.errors import BudgetWarning
from gim_core.geometry.chart_adjacency import label_charts
from gim_core.geometry.parts import Parts


def build_decoded_mesh(source, resolution=96):
    return gim_core.decode(gim_core.encode(source, resolution))


def measure_distance(one, other):
    return metrics.compute_surface_distance(one, other, np.random.default_rng(0), 2000)


@pytest.mark.parametrize("seed", range(6))
def test_a_closed_mesh_stays_closed_near_and_within_its_budget(seed):
    mesh = build_decoded_mesh(shapes.build_blob(seed) if seed else shapes.build_torus())
    budget = int(np.random.default_rng(seed).integers(400, 1500))
    result = gim_core.finish(mesh, faces=budget)
    assert budget - 2 <= len(result.faces) <= budget
    assert metrics.is_closed(result)
    assert shapes.as_trimesh(result).volume == pytest.approx(shapes.as_trimesh(mesh).volume, 0.05)
    assert result.decimation_error / 3 < measure_distance(mesh, result) < 0.01
    assert result.metadata["decimation_error"] == result.decimation_error
    assert mesh.decimation_error is None


@pytest.mark.parametrize("budget", [4, 5, 30, 300])
@pytest.mark.parametrize("noisy", [False, True])
def test_any_budget_is_met_and_no_face_spans_two_charts(budget, noisy):
    mesh = (
        gim_core.decode(shapes.build_noisy_image(shapes.build_blob(2), 0.01))
        if noisy
        else build_decoded_mesh(shapes.build_torus())
    )
    result = gim_core.finish(mesh, faces=budget)
    assert 0 < len(result.faces) <= budget
    chart = dict(zip(map(bytes, mesh.uv), label_charts(len(mesh.uv), mesh.faces), strict=True))
    assert not np.ptp(np.array([chart[bytes(uv)] for uv in result.uv])[result.faces], axis=1).any()


def test_a_box_becomes_twelve_triangles_with_its_corners():
    result = gim_core.finish(build_decoded_mesh(trimesh.creation.box((1, 2, 3))), faces=12)
    assert metrics.is_closed(result)
    assert shapes.as_trimesh(result).volume == pytest.approx(6, 1e-4)


def test_open_boundaries_are_preserved():
    result = gim_core.finish(build_decoded_mesh(shapes.build_tube()), faces=80)
    assert metrics.compute_boundary_length(result) == pytest.approx(2 * np.pi, 0.01)


def test_the_texture_does_not_shift():
    mesh = build_decoded_mesh(shapes.build_torus(), 192)
    before, after = (
        np.asarray(gim_core.render(each, 96, lit=False), int)
        for each in (mesh, gim_core.finish(mesh, faces=800))
    )
    assert (np.abs(before - after).max(axis=2) > 80).mean() < 0.003


def test_parts_keep_their_names_and_colours():
    result = gim_core.finish(build_decoded_mesh(shapes.build_signpost()), faces=40)
    assert result.parts.names == ("part-1", "part-2", "part-3")
    texture = Image.fromarray(result.albedo_srgb)
    middles = result.uv[result.faces].mean(axis=1) * texture.width
    colours = [texture.getpixel(tuple(map(int, middle)))[:3] for middle in middles]
    assert colours == [(shapes.RED, shapes.GREEN, shapes.BLUE)[i] for i in result.parts.of_face]


def build_mesh(components):
    joined = trimesh.util.concatenate(components)
    uv = np.full((len(joined.vertices), 2), 0.5, np.float32)
    albedo = np.full((4, 4, 4), 255, np.uint8)
    return gim_core.Mesh(np.array(joined.vertices), joined.faces.astype(np.int32), uv, albedo)


def build_boxes(count):
    offsets = 2 * np.c_[np.divmod(np.arange(count), 20)]
    return [trimesh.creation.box().apply_translation((x, 0, z)) for x, z in offsets]


def build_swept_parts(extents, centres, noise=0.0):
    """Boxes as single charts of 17 x 17 vertices, with two poles and a repeated seam column."""
    rng, steps = np.random.default_rng(0), np.linspace(-1, 0.5, 4)
    edge = np.c_[steps, -np.ones(4)]
    section = np.concatenate([edge, edge[:, ::-1] * (-1, 1), -edge, edge[:, ::-1] * (1, -1)])
    radius, height = np.r_[0, np.ones(15), 0][:, None], np.r_[-1, np.linspace(-1, 1, 15), 1]
    unit = np.dstack(
        [radius * section[:, 0], height[:, None].repeat(16, 1), radius * section[:, 1]]
    )
    index = np.arange(17 * 17).reshape(17, 17)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    faces = np.concatenate([np.dstack([a, b, c])[:-1], np.dstack([a, c, d])[1:]]).reshape(-1, 3)
    parts = []
    for extent, centre in zip(extents, centres, strict=True):
        grid = unit + rng.normal(0, noise, unit.shape) * radius[..., None]
        vertices = (grid[:, np.arange(17) % 16] * extent + centre).reshape(-1, 3)
        parts.append(trimesh.Trimesh(vertices, faces, process=False))
    names = tuple(f"box-{index}" for index in range(len(parts)))
    grouping = Parts(names, np.arange(len(parts)).repeat(len(faces)))
    return replace(build_mesh(parts), grouping=grouping)


def split_parts(mesh):
    return [mesh.take(mesh.parts.of_face == index) for index in range(len(mesh.parts.names))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("budget", [2000, 600, 150, 144])
@pytest.mark.parametrize("noise", [0, 1e-7, 0.01])
def test_36_overlapping_parts_stay_closed_and_solid(budget, noise):
    rng = np.random.default_rng(budget)
    extents = 10 ** rng.uniform(-2, -0.3, (36, 3))
    mesh = build_swept_parts(extents, rng.uniform(-0.4, 0.4, (36, 3)), noise)
    result = gim_core.finish(mesh, faces=budget)
    assert len(result.faces) <= budget
    assert result.parts.names == mesh.parts.names
    for part, extent in zip(split_parts(result), extents, strict=True):
        assert metrics.is_closed(part)
        ratio = shapes.as_trimesh(part).volume / (8 * extent.prod())
        assert ratio > (0.999 if budget == 2000 and noise < 0.01 else 0.005)


@pytest.mark.parametrize("offset", [(0, 0, 0), (0, 0, -2), (-2, 2, -2)])
def test_closed_parts_that_share_vertices_are_decimated_independently(offset):
    mesh = build_swept_parts([(1, 1, 1), (1, 1, 1)], [(0, 0, 0), offset])
    for part in split_parts(result := gim_core.finish(mesh, faces=24)):
        assert metrics.is_closed(part)
        assert shapes.as_trimesh(part).volume == pytest.approx(8)
    assert result.parts.names == mesh.parts.names


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("budget", [2000, 1200])
def test_300_boxes_are_kept_while_the_budget_holds_them(budget):
    result = gim_core.finish(build_mesh(build_boxes(300)), faces=budget)
    assert len(result.faces) <= budget
    assert len(result.parts.names) == 300
    assert metrics.is_closed(result)


@pytest.mark.filterwarnings("error")
def test_an_open_component_needs_only_one_face():
    squares = [shapes.as_trimesh(shapes.build_square(at=(2 * index, 0, 0))) for index in range(10)]
    assert len(gim_core.finish(build_mesh(squares), faces=10).parts.names) == 10


def test_the_fewest_and_smallest_components_are_removed_and_reported():
    mesh = build_decoded_mesh(
        trimesh.Scene([shapes.build_ball(1 + i / 10, (4 * i, 0, 0)) for i in range(6)])
    )
    with pytest.warns(BudgetWarning, match="smallest 2 .* faces=24 keeps all"):
        result = gim_core.finish(mesh, faces=16)
    assert result.parts.names == mesh.parts.names[:4]
    assert gim_core.finish(mesh, faces=24).parts.names == mesh.parts.names


def test_the_report_names_removed_parts():
    mesh = build_swept_parts([(1, 1, 1), (0.5, 0.5, 0.5)], [(0, 0, 0), (3, 0, 0)])
    with pytest.warns(BudgetWarning, match="box-1"):
        assert gim_core.finish(mesh, faces=7).parts.names == ("box-0",)


def test_outliers_that_cannot_all_fit_leave_half_of_the_budget():
    mesh = build_mesh([trimesh.creation.icosphere(3, 100), *build_boxes(200)])
    with pytest.warns(BudgetWarning):
        result = gim_core.finish(mesh, faces=400)
    assert np.count_nonzero(result.parts.of_face == 0) >= 200


def test_a_handle_stays_open_at_a_low_budget():
    result = gim_core.finish(build_decoded_mesh(shapes.build_torus()), faces=36)
    points, faces = metrics.find_distinct_faces(result)
    assert metrics.is_closed(result)
    assert len(points) - len(faces) / 2 == 0


@pytest.mark.parametrize("budget", [150, 80])
def test_thin_legs_of_a_stitched_chair_keep_their_area(budget):
    feet = [(x, z) for x in (-0.23, 0.23) for z in (-0.23, 0.23)]
    boxes = [((0.5, 0.05, 0.5), (0, 0.47, 0)), ((0.5, 0.5, 0.04), (0, 0.75, -0.23))]
    boxes += [((0.035, 0.445, 0.035), (x, 0.2225, z)) for x, z in feet]
    scene = trimesh.Scene([trimesh.creation.box(size).apply_translation(at) for size, at in boxes])
    result = gim_core.decode(shapes.build_noisy_image(scene, 0.004), clean=True, faces=budget)
    corners = result.vertices[result.faces]
    for foot in feet:
        is_near = np.abs(corners[..., ::2] - foot).max(axis=2) < 0.06
        is_leg = (is_near & (corners[..., 1] < 0.05)).any(axis=1)
        assert trimesh.triangles.area(corners[is_leg]).sum() > 0.25 * (4 * 0.035 * 0.445)


def test_a_mesh_within_its_budget_is_left_alone():
    mesh = build_decoded_mesh(shapes.build_square(), 8)
    assert gim_core.finish(mesh, faces=1000) is mesh
    with pytest.raises(GimError, match="at least 4"):
        gim_core.finish(mesh, faces=3)
