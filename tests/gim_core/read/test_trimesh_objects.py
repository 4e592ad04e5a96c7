import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import MultiMaterial, SimpleMaterial

from gim_core.errors import GimError
from gim_core.read import read_surface
from gltf_files import TRIANGLE, TRIANGLE_UV, Gltf, compute_areas_along_z, get_corners


def build_triangle(**fields):
    return trimesh.Trimesh(TRIANGLE, [[0, 1, 2]], process=False, **fields)


def test_a_bare_mesh_is_white_and_shares_no_memory():
    mesh = build_triangle()
    surface = read_surface(mesh)
    assert_allclose(get_corners(surface), [TRIANGLE])
    assert surface.colours_linear is None
    assert not np.shares_memory(surface.vertices, mesh.vertices)


@pytest.mark.parametrize("attribute", ["vertex_colors", "face_colors"])
def test_colours_are_srgb(attribute):
    surface = read_surface(build_triangle(**{attribute: [255, 128, 0, 255]}))
    assert_allclose(surface.colours_linear, [[1, 0.2158605, 0, 1]] * 3, atol=1e-6)


def test_an_image_is_not_dimmed_by_the_default_grey():
    visual = TextureVisuals(uv=TRIANGLE_UV, image=Image.new("L", (2, 2), 7))
    surface = read_surface(build_triangle(visual=visual))
    assert_allclose(surface.uv, [[0, 1], [1, 1], [0, 0]])
    assert surface.materials[0].factor_linear == (1, 1, 1, 1)
    assert surface.materials[0].texture_srgb.getpixel((0, 0)) == (7, 7, 7)


def test_materials_by_face():
    simple_materials = [SimpleMaterial(diffuse=colour) for colour in ([255, 0, 0], [0, 255, 0])]
    visual = TextureVisuals(material=MultiMaterial(simple_materials), face_materials=[1])
    assert_allclose(
        read_surface(build_triangle(visual=visual)).materials[0].factor_linear, [0, 1, 0, 1]
    )


def test_a_loaded_scene_reads_as_its_file_does(tmp_path):
    gltf = Gltf()
    gltf.texture()["pbrMetallicRoughness"]["baseColorFactor"] = [0.2, 0.4, 0.6, 1]
    gltf.attributes["COLOR_0"] = gltf.accessor([[0.2, 0.2, 0.2, 1]] * 3)
    gltf.roots.append(gltf.add("nodes", {"mesh": 0, "scale": [-2, 1, 1]}))
    path = gltf.save(tmp_path / "mesh.glb")
    loaded, direct = read_surface(trimesh.load_scene(path)), read_surface(path)
    assert_allclose(sorted(compute_areas_along_z(loaded)), [0.5, 1])
    assert_allclose(loaded.uv, direct.uv)
    assert_allclose(loaded.colours_linear, direct.colours_linear)
    assert_allclose(loaded.materials[0].factor_linear, direct.materials[0].factor_linear)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (trimesh.Trimesh(), "Trimesh: expected triangles"),
        (trimesh.Scene(), "Scene: expected triangles"),
        (trimesh.PointCloud(TRIANGLE), "PointCloud: expected a path"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(GimError, match=message):
        read_surface(source)
