import DracoPy
import meshopt
import numpy as np
import pytest
from numpy.testing import assert_allclose

from gim_core.errors import GimError
from gim_core.read import ColourWarning, read_surface
from gltf_files import (
    SQUARE,
    TRIANGLE,
    TRIANGLE_UV,
    Gltf,
    compute_areas_along_z,
    encode_data_uri,
    encode_png,
    get_corners,
)

pytestmark = pytest.mark.filterwarnings("error")
ROTATION_90_Z = [0, 0, 0.5**0.5, 0.5**0.5]


@pytest.fixture
def read(tmp_path):
    return lambda gltf: read_surface(gltf.save(tmp_path / "mesh.glb"))


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_arrays_have_the_promised_types(tmp_path, suffix):
    surface = read_surface(Gltf().save(tmp_path / f"mesh{suffix}"))
    assert_allclose(get_corners(surface), [TRIANGLE])
    assert surface.vertices.dtype == surface.uv.dtype == np.float64
    assert surface.faces.dtype == surface.face_material.dtype == np.int32
    assert np.isnan(surface.uv).all()
    assert surface.colours_linear is None
    assert surface.materials[0].factor_linear == (1, 1, 1, 1)


def test_files_beside_the_mesh(tmp_path):
    gltf = Gltf()
    gltf.texture({"uri": "red%20paint.png"})
    (tmp_path / "red paint.png").write_bytes(encode_png())
    (tmp_path / "my mesh.bin").write_bytes(gltf.binary)
    surface = read_surface(gltf.save(tmp_path / "mesh.gltf", uri="my%20mesh.bin"))
    assert surface.materials[0].texture_srgb.getpixel((0, 0)) == (255, 0, 0)


def test_transforms_compose_from_the_root(read):
    gltf = Gltf()
    gltf.node |= {"scale": [2, 3, 1], "rotation": ROTATION_90_Z, "translation": [1, 0, 0]}
    matrix = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1]
    gltf.roots[:] = [gltf.add("nodes", {"matrix": matrix, "children": [0]})]
    assert_allclose(get_corners(read(gltf)), [[[2, 0, 5], [2, 4, 5], [-4, 0, 5]]], atol=1e-12)


def test_a_mirrored_copy_still_faces_outwards(read):
    gltf = Gltf()
    gltf.roots.append(gltf.add("nodes", {"mesh": 0, "scale": [-2, 1, 1]}))
    assert_allclose(compute_areas_along_z(read(gltf)), [0.5, 1])


def test_only_visible_nodes_of_the_default_scene_count(read):
    gltf = Gltf()
    hidden = {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": False}}}
    roots = [gltf.add("nodes", node) for node in ({"mesh": 0, "scale": [2, 2, 2]}, hidden)]
    gltf.json["scene"] = gltf.add("scenes", {"nodes": roots})
    assert_allclose(compute_areas_along_z(read(gltf)), [2])


def test_gpu_instances_are_relative_to_their_node(read):
    gltf = Gltf()
    attributes = {
        "TRANSLATION": gltf.accessor([[0, 0, 1], [0, 0, 2]]),
        "SCALE": gltf.accessor([[1, 1, 1], [-1, 1, 1]]),
    }
    gltf.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    gltf.node["scale"] = [1, 1, 10]
    surface = read(gltf)
    assert_allclose(get_corners(surface)[:, 0, 2], [10, 20])
    assert_allclose(compute_areas_along_z(surface), [0.5, 0.5])


@pytest.mark.parametrize(("node", "height"), [({}, 1), ({"weights": [1]}, 2)])
def test_morphs_take_their_default_weights(read, node, height):
    gltf = Gltf()
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([[0, 0, 2]] * 3)}]
    gltf.mesh["weights"] = [0.5]
    gltf.node |= node
    assert_allclose(read(gltf).vertices[:, 2], height)


def test_a_skin_follows_its_joints_and_not_its_node(read):
    gltf = Gltf()
    joints = [gltf.add("nodes", {"translation": [0, 0, z]}) for z in (1, 5)]
    inverse = np.tile(np.eye(4), (2, 1, 1))
    inverse[:, 3, 2] = -1  # Stored by column.
    skin = {"joints": joints, "inverseBindMatrices": gltf.accessor(inverse)}
    gltf.node |= {"skin": gltf.add("skins", skin), "translation": [9, 9, 9]}
    gltf.attributes["JOINTS_0"] = gltf.accessor([[0, 1, 99, 0]] * 3, "u1")
    weights = [[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 1, 0, 0]]
    gltf.attributes["WEIGHTS_0"] = gltf.accessor(weights)
    assert_allclose(get_corners(read(gltf)), [[[0, 0, 0], [1, 0, 2], [0, 1, 4]]])


@pytest.mark.parametrize(("mode", "indices"), [(5, [0, 1, 3, 2, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_wind_one_way(read, mode, indices):
    gltf = Gltf(SQUARE)
    gltf.primitive |= {"mode": mode, "indices": gltf.accessor(indices, "u2")}
    assert_allclose(compute_areas_along_z(read(gltf)), [0.5, 0.5])


def test_lines_and_unused_vertices_are_dropped(read):
    gltf = Gltf([[np.nan, 0, 0], *TRIANGLE])
    gltf.primitive["indices"] = gltf.accessor([1, 2, 3], "u1")
    gltf.mesh["primitives"].append({"attributes": gltf.attributes, "mode": 1})
    assert_allclose(read(gltf).vertices, TRIANGLE)


def test_sparse_accessor(read):
    gltf = Gltf()
    sparse = {
        "count": 2,
        "indices": {"bufferView": gltf.view(bytes([1, 2])), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32(TRIANGLE[1:]).tobytes())},
    }
    gltf.attributes["POSITION"] = gltf.accessor(TRIANGLE, stored=False, sparse=sparse)
    assert_allclose(read(gltf).vertices, TRIANGLE)


def test_quantized_and_interleaved_positions(read):
    gltf = Gltf()
    rows = np.int8([[9, -128, 0, 0], [9, 127, 0, 0], [9, 0, 127, 0]])
    view = gltf.view(rows.tobytes(), byteStride=4)
    gltf.attributes["POSITION"] = gltf.accessor(
        TRIANGLE, "i1", bufferView=view, byteOffset=1, normalized=True
    )
    assert_allclose(read(gltf).vertices, [[-1, 0, 0], [1, 0, 0], [0, 1, 0]])


def test_draco(read):
    gltf = Gltf()
    points = np.float32(TRIANGLE)
    data = DracoPy.encode(points, np.array([[0, 1, 2]]), generic_attributes={7: points[:, :2] / 2})
    position = DracoPy.decode(data).get_attribute_by_type(0)["unique_id"]
    ids = {"POSITION": position, "TEXCOORD_0": 7}
    gltf.attributes["POSITION"] = gltf.accessor(TRIANGLE, stored=False)
    gltf.attributes["TEXCOORD_0"] = gltf.accessor(TRIANGLE_UV, stored=False)
    draco = {"bufferView": gltf.view(data), "attributes": ids}
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    surface = read(gltf)
    assert_allclose(compute_areas_along_z(surface), [0.5], atol=1e-3)
    assert_allclose(surface.uv, surface.vertices[:, :2] / 2, atol=1e-3)

    draco["bufferView"] = gltf.view(data[:20])
    with pytest.raises(GimError, match="Draco data is damaged"):
        read(gltf)


def test_draco_colours_have_the_range_that_their_accessor_declares(read):
    gltf, white = Gltf(), np.full((3, 4), 65535, np.uint16)
    data = DracoPy.encode(
        np.float32(TRIANGLE), np.array([[0, 1, 2]]), generic_attributes={7: white}
    )
    ids = {"POSITION": DracoPy.decode(data).get_attribute_by_type(0)["unique_id"], "COLOR_0": 7}
    gltf.attributes["COLOR_0"] = gltf.accessor(white, "u2", stored=False, normalized=True)
    draco = {"bufferView": gltf.view(data), "attributes": ids}
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    assert_allclose(read(gltf).colours_linear, 1)


def test_meshopt(read):
    gltf = Gltf()
    view = gltf.view(meshopt.encode_gltf_buffer(np.float32(TRIANGLE) * 2, "ATTRIBUTES"))
    packed = gltf.json["bufferViews"][view] | {"count": 3, "byteStride": 12, "mode": "ATTRIBUTES"}
    gltf.json["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": packed}
    assert_allclose(compute_areas_along_z(read(gltf)), [2])

    packed["byteLength"] = 5
    with pytest.raises(GimError, match="meshopt data is damaged"):
        read(gltf)


def test_factors_and_vertex_colours_are_already_linear(read):
    gltf = Gltf()
    material = {"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 0, 0.75]}}
    material |= {"alphaMode": "MASK", "alphaCutoff": 0.25}
    colours = gltf.accessor([[51, 0, 255]] * 3, "u1", normalized=True)
    gltf.mesh["primitives"].append(
        {
            "attributes": gltf.attributes | {"COLOR_0": colours},
            "material": gltf.add("materials", material),
        }
    )
    surface = read(gltf)
    second = surface.materials[surface.face_material[1]]
    assert second.factor_linear == (0.5, 0.25, 0, 0.75)
    assert (second.alpha_mode, second.alpha_cutoff) == ("mask", 0.25)
    assert_allclose(surface.colours_linear[surface.faces[:, 0]], [[1, 1, 1, 1], [0.2, 0, 1, 1]])


def test_texture_chooses_its_uv_set_transform_and_sampler(read):
    gltf = Gltf()
    sampler = gltf.add("samplers", {"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})
    transform = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    gltf.texture(slot={"extensions": {"KHR_texture_transform": transform}}, sampler=sampler)
    gltf.attributes["TEXCOORD_1"] = gltf.accessor([[1, 1], [1, 0], [0, 0]])
    surface = read(gltf)
    assert_allclose(surface.uv, [[0.25, 0.5], [0, 0.5], [0, 1]], atol=1e-12)
    assert (surface.materials[0].wrap, surface.materials[0].nearest) == (("clamp", "mirror"), True)


def test_specular_glossiness_wins_over_its_fallback(read):
    gltf = Gltf()
    material = gltf.texture({"uri": encode_data_uri(encode_png((0, 0, 255)))})
    diffuse = {"diffuseFactor": [0.5, 0.5, 0.5, 1], "diffuseTexture": {"index": 0}}
    material["extensions"] = {"KHR_materials_pbrSpecularGlossiness": diffuse}
    material["pbrMetallicRoughness"] = {}
    (result,) = read(gltf).materials
    assert result.factor_linear == (0.5, 0.5, 0.5, 1)
    assert result.texture_srgb.getpixel((0, 0)) == (0, 0, 255)


def test_only_used_colour_textures_are_decoded_and_only_once(tmp_path):
    gltf = Gltf()
    material = gltf.texture()
    damaged = gltf.add("images", {"bufferView": gltf.view(b"not an image")})
    material["normalTexture"] = {"index": gltf.add("textures", {"source": damaged})}
    gltf.mesh["primitives"].append(gltf.primitive | {"material": gltf.add("materials", material)})
    first, second = read_surface(gltf.save(tmp_path / "a.glb"), maps=False).materials
    assert first.texture_srgb is second.texture_srgb


def test_sixteen_bit_grey_is_scaled(read):
    gltf = Gltf()
    gltf.texture({"bufferView": gltf.view(encode_png(0x8080, mode="I;16"))})
    assert read(gltf).materials[0].texture_srgb.getpixel((0, 0)) == (128, 128, 128)


def test_a_texture_without_uvs_gives_its_mean_colour(read):
    gltf = Gltf()
    gltf.texture(slot={"texCoord": 1})
    with pytest.warns(ColourWarning, match="mesh.glb: some textured faces have no UVs"):
        (material,) = read(gltf).materials
    assert material.texture_srgb is None
    assert_allclose(material.factor_linear, [1, 0, 0, 1])
