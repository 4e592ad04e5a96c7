"""Two-sided faces, seams, texture atlases and advice."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw

import gim_core
import shapes
from gim_core import metrics
from gim_core.errors import ResolutionWarning
from gim_core.geometry.surface import Material, Surface
from gim_core.read import read_surface
from gim_core.two_sided.back_faces import remove_back_faces

RED, WHITE = Material((1, 0, 0, 1)), Material()
CUBE_VERTICES = np.indices((2, 2, 2)).reshape(3, -1).T.astype(float)
CUBE_QUADS = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)


def triangulate_quads(quads, method):
    """(N, 4, 3) corners to (F, 3, 3)."""
    if method == "centre":
        centres = quads.mean(axis=1, keepdims=True).repeat(4, axis=1)
        return np.stack([quads, np.roll(quads, -1, axis=1), centres], axis=2).reshape(-1, 3, 3)
    triangles = np.roll(quads, int(method == "other"), axis=1)[:, [0, 1, 2, 0, 2, 3]]
    return subdivide_triangles(triangles) if method == "split" else triangles.reshape(-1, 3, 3)


def subdivide_triangles(triangles):
    vertices = triangles.reshape(-1, 3)
    vertices, faces = trimesh.remesh.subdivide(vertices, np.arange(len(vertices)).reshape(-1, 3))
    return vertices[faces]


def make_surface(front, back, materials=(RED, WHITE), seed=0):
    """`back` is reversed, and all faces are shuffled."""
    triangles = np.concatenate([front, back[:, ::-1]])
    order = np.random.default_rng(seed).permutation(len(triangles))
    vertices = triangles[order].reshape(-1, 3)
    faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
    material = (order >= len(front)).astype(np.int32)
    return Surface(vertices, faces, np.full((len(vertices), 2), np.nan), None, material, materials)


def assert_keeps_front(front, back, **options):
    for seed in range(3):
        kept = remove_back_faces(make_surface(front, back, seed=seed, **options))
        assert kept.face_material.tolist() == [0] * len(front)


@pytest.mark.parametrize("method", ["same", "other", "centre", "split"])
@pytest.mark.parametrize("coordinates", ["cartesian", "cylindrical"])
def test_a_two_sided_cube_encodes_as_its_outside(method, coordinates):
    quads = CUBE_VERTICES[CUBE_QUADS]
    source = make_surface(triangulate_quads(quads, "same"), triangulate_quads(quads, method))
    image = gim_core.encode(source, 128, coordinates=coordinates)
    assert (image.albedo_srgb[image.mask] == (255, 0, 0, 255)).all()
    mesh = shapes.as_trimesh(gim_core.decode(image))
    assert (mesh.volume, mesh.area) == pytest.approx((1, 6), 0.01)


@pytest.mark.parametrize("method", ["same", "other", "centre"])
@pytest.mark.parametrize("shape", ["closed", "open", "one face", "nested", "adjacent"])
def test_the_outer_side_is_kept_whatever_its_material(method, shape):
    quads = CUBE_VERTICES[CUBE_QUADS]
    quads = {
        "open": quads[1:],
        "nested": np.concatenate([quads, quads / 2 + 0.2]),
        "adjacent": np.concatenate([quads, np.add(quads, (1, 1, 0))]),
    }.get(shape, quads)
    doubled = quads[:1] if shape == "one face" else quads
    front, back = triangulate_quads(quads, "same"), triangulate_quads(doubled, method)
    assert_keeps_front(front, back, materials=(WHITE, RED))


def test_warped_quads_and_curved_surfaces_are_paired():
    quads = (CUBE_VERTICES + np.random.default_rng(0).normal(0, 0.05, (8, 3)))[CUBE_QUADS]
    assert_keeps_front(triangulate_quads(quads, "same"), triangulate_quads(quads, "other"))
    for mesh in (shapes.build_torus(), trimesh.creation.icosphere(2)):
        assert_keeps_front(mesh.triangles, mesh.triangles, materials=(WHITE, RED))
        assert_keeps_front(mesh.triangles, subdivide_triangles(mesh.triangles))


def test_a_flat_sheet_keeps_its_coloured_side():
    for quads in CUBE_VERTICES[CUBE_QUADS][:, None]:
        assert_keeps_front(triangulate_quads(quads, "same"), triangulate_quads(quads, "other"))


def test_thin_and_touching_solids_are_not_two_sided():
    quads = CUBE_VERTICES[CUBE_QUADS]
    touching = [
        triangulate_quads(quads, "same"),
        triangulate_quads(np.add(quads, (1, 0, 0)), "other"),
    ]
    lens = trimesh.creation.icosphere(2).apply_scale((1, 1, 0.01)).triangles
    plate = triangulate_quads(quads * (1, 1, 1e-5), "same")
    for triangles in (np.concatenate(touching), lens, plate):
        assert_keeps_front(triangles, triangles[:0])


def make_dome():
    sphere = trimesh.creation.uv_sphere(count=(13, 8))
    return sphere.submesh([sphere.triangles_center[:, 2] > 0])[0]


CONVEX = {
    "dome": make_dome,
    "icosphere": lambda: trimesh.creation.icosphere(3),
    "capsule": lambda: trimesh.creation.capsule(1, 0.5, count=(10, 10)),
    "cylinder": lambda: trimesh.creation.cylinder(1, 2),
}


@pytest.mark.parametrize("resolution", [128, 256, 768])
@pytest.mark.parametrize("name", CONVEX)
def test_no_triangle_of_a_convex_mesh_faces_inward(name, resolution):
    mesh = gim_core.decode(gim_core.encode(CONVEX[name](), resolution))
    assert np.linalg.det(mesh.vertices[mesh.faces]).min() > 0


@pytest.mark.parametrize("background", [(255, 128, 0, 255), (0, 0, 0, 0)])
@pytest.mark.parametrize(("size", "margin"), [(1024, 2), (1000, 0), (64, 0)])
@pytest.mark.parametrize("options", [{}, {"albedo_resolution": 512}, {"cell_texels": 8}])
def test_nothing_outside_an_island_colours_it(background, size, margin, options):
    colours = [(60, 90, 140, 255), (200, 30, 30, 255)]
    texture, pitch, islands = Image.new("RGBA", (size, size), background), size // 4, []
    for index, (row, column) in enumerate(np.ndindex(4, 4)):
        low = np.array([column, row]) * pitch + 3
        high = low + pitch - 5
        ImageDraw.Draw(texture).rectangle([*low - margin, *high - 1 + margin], colours[index % 2])

        def uv_at(u, v, low=low, high=high):
            extent = high - low
            return (low[0] + u * extent[0]) / size, 1 - (high[1] - v * extent[1]) / size

        island = shapes.build_patch(shapes.map_to_plane, 5, 5, uv_at=uv_at)
        islands.append(island.apply_translation((2 * row, 2 * column, index % 2)))
    source = read_surface(trimesh.Scene(islands))
    material = Material(texture_srgb=texture, alpha_mode="blend")
    image = gim_core.encode(
        replace(source, materials=(material,) * len(source.materials)), 64, **options
    )
    zoom = len(image.albedo_srgb) // 64
    mask, z = (
        each.repeat(zoom, 0).repeat(zoom, 1) for each in (image.mask, image.positions[..., 2])
    )
    assert (image.albedo_srgb[mask] == np.array(colours)[(z[mask] > 0).astype(int)]).all()


def test_a_decoded_mesh_is_a_source():
    mesh = gim_core.decode(
        gim_core.encode(shapes.build_square(image=Image.new("RGB", (2, 2), "red")), 32)
    )
    again = gim_core.decode(gim_core.encode(mesh, 32))
    assert metrics.compute_surface_area(again) == pytest.approx(1)
    assert (again.albedo_srgb == (255, 0, 0, 255)).all()


def test_the_advised_resolution_is_the_first_power_of_two_that_is_enough():
    source = trimesh.Scene([shapes.build_torus().apply_translation((0, y, 0)) for y in range(30)])
    with pytest.warns(ResolutionWarning) as caught:
        gim_core.encode(source, 24)
    advised = int(str(caught[0].message).split()[-1])
    with warnings.catch_warnings(action="error"):
        gim_core.encode(source, advised)
    with pytest.warns(ResolutionWarning, match=f"try {advised}"):
        gim_core.encode(source, advised // 2)
