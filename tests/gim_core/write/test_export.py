import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
from gim_core import GimError, metrics
from gim_core.read import read_surface
from gim_core.read.gltf.document import Document
from gim_core.surface_conversion import import_surface
from gim_core.write.number_formatting import format_rows

PROMPT = 'a "chair"\nv 9 9 9\r\nend_header\nmtllib other.mtl 椅 \\'


@pytest.fixture(scope="module")
def mesh():
    decoded = gim_core.decode(gim_core.encode(shapes.build_signpost(), 48))
    return replace(decoded, metadata={"prompt": PROMPT, "seed": 7, "model": "starter"})


def load_normals(source, path, **options):
    gim_core.decode(gim_core.encode(source, 64)).export(path, **options)
    (loaded,) = trimesh.load(path, process=False).geometry.values()
    return loaded


@pytest.mark.parametrize(
    ("name", "quads"),
    [
        ("a.glb", False),
        ("a.obj", False),
        ("my #1 椅.OBJ", True),
        ("a.ply", False),
        ("a.ply", True),
        ("a.stl", False),
    ],
)
def test_every_format_reads_back_closed_and_in_colour(mesh, name, quads, tmp_path):
    written = mesh.export(tmp_path / name, quads=quads)
    assert sorted(written) == sorted(tmp_path.iterdir())
    surface = read_surface(tmp_path / name)
    assert len(surface.faces) == len(mesh.faces)
    assert metrics.is_closed(surface)
    assert shapes.as_trimesh(surface).volume == pytest.approx(shapes.as_trimesh(mesh).volume, 1e-5)
    if name != "a.stl":
        before, after = (np.asarray(gim_core.render(each, 48), int) for each in (mesh, surface))
        assert np.abs(before - after).mean() < 0.2


def test_a_grid_is_written_as_quads_alone(tmp_path):
    gim_core.decode(gim_core.encode(shapes.build_square(), 8)).export(
        tmp_path / "a.obj", quads=True
    )
    faces = [line for line in (tmp_path / "a.obj").read_text().splitlines() if line[:2] == "f "]
    assert [len(face.split()) - 1 for face in faces] == [4] * 49


def test_a_glb_has_a_named_node_for_each_part_and_one_texture(mesh, tmp_path):
    mesh.export(tmp_path / "a.glb")
    root = Document(tmp_path / "a.glb").json
    *part_names, name = (node["name"] for node in root["nodes"])
    assert name.startswith("a-chair-")
    assert part_names == [f"{name}_part-{number}" for number in (1, 2, 3)]
    assert root["nodes"][3]["children"] == [0, 1, 2]
    assert (len(root["materials"]), len(root["images"])) == (1, 1)
    assert not any(key.startswith("extensions") for key in root)


def test_a_glb_loads_as_the_mesh_that_was_exported(mesh, tmp_path):
    mesh = gim_core.finish(mesh, drop=["part-1"])
    loaded = gim_core.load_mesh(*mesh.export(tmp_path / "a.glb"))
    assert loaded.parts.names == ("part-2", "part-3")
    assert (len(loaded.vertices), loaded.metadata["seed"]) == (len(mesh.vertices), 7)
    assert (loaded.albedo_srgb == mesh.albedo_srgb).all()


def test_the_prompt_stays_text_in_the_metadata_of_each_format(mesh, tmp_path):
    glb, obj, ply, stl = (
        mesh.export(tmp_path / f"a.{suffix}")[0] for suffix in ("glb", "obj", "ply", "stl")
    )
    header = ply.read_bytes().partition(b"end_header")[0].decode("ascii").splitlines()
    comments = obj.read_bytes().splitlines()[0].decode("ascii"), header[2]
    found = [json.loads(line[line.index("{") :]) for line in comments]
    for metadata in (*found, Document(glb).json["asset"]["extras"]):
        assert metadata.pop("version")[0].isdigit()
        assert metadata == mesh.metadata
    assert b"seed=7 model='starter' prompt='a \"chair" in stl.read_bytes()[:80]


def test_normals_are_smooth_across_seams(tmp_path):
    loaded = load_normals(shapes.build_torus(), tmp_path / "a.glb")
    _, first, point = np.unique(loaded.vertices, axis=0, return_index=True, return_inverse=True)
    assert len(first) < len(point)
    assert np.array_equal(loaded.vertex_normals, loaded.vertex_normals[first[point]])
    core = loaded.vertices * (1, 0, 1)
    outwards = (loaded.vertices - core / np.linalg.norm(core, axis=1, keepdims=True)) / 0.35
    assert np.einsum("vi,vi->v", loaded.vertex_normals, outwards).min() > 0.9


def test_normals_are_sharp_at_creases_unless_told_otherwise(tmp_path):
    sharp = load_normals(trimesh.creation.box(), tmp_path / "a.glb")
    np.testing.assert_allclose(
        sharp.vertex_normals[sharp.faces[:, 0]], sharp.face_normals, atol=1e-4
    )
    soft = load_normals(trimesh.creation.box(), tmp_path / "a.glb", crease_degrees=120)
    assert np.abs(soft.vertex_normals).max(axis=1).min() < 0.8


def test_z_can_be_up(mesh, tmp_path):
    rotated = shapes.as_trimesh(read_surface(*mesh.export(tmp_path / "a.ply", up="z")))
    np.testing.assert_allclose(rotated.bounds, [[-1, -1.25, 0], [1.75, 0.5, 3]], atol=1e-5)
    assert rotated.volume > 0


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("a.glb", {"quads": True}, "only triangles"),
        ("a.glb", {"up": "z"}, "always Y up"),
        ("a.obj", {"crease_degrees": 200}, "0 to 180"),
        ("taken.obj", {}, "got a directory"),
    ],
)
def test_a_bad_request_writes_nothing(mesh, name, options, reason, tmp_path):
    (tmp_path / "taken.obj").mkdir()
    with pytest.raises(GimError, match=reason):
        mesh.export(tmp_path / name, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["taken.obj"]


def test_an_obj_whose_texture_cannot_be_written_leaves_nothing(mesh, tmp_path, monkeypatch):
    def write_bytes(path, content, original=Path.write_bytes):
        if path.suffix == ".png":
            raise OSError(28, "No space left on device")
        original(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(GimError, match="No space"):
        mesh.export(tmp_path / "a.obj")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_numbers_are_written_as_python_writes_them(decimals):
    rng = np.random.default_rng(decimals)
    table = (rng.normal(size=(200, 2)) * 10.0 ** rng.integers(-7, 7, (200, 2))).round(decimals) + 0
    text, start = format_rows(table, "v ", "/", decimals)
    expected = "".join(f"v {x:.{decimals}f}/{y:.{decimals}f}\n" for x, y in table)
    assert bytes(text[: start[-1]]).decode() == expected


@pytest.mark.parametrize("replaces_obj", [False, True])
@pytest.mark.parametrize(
    "names", [["crate.mtl"], ["crate_albedo.png"], ["crate.mtl", "crate_albedo.png"]]
)
def test_an_obj_does_not_replace_another_programs_files(mesh, names, replaces_obj, tmp_path):
    for name in names:
        (tmp_path / name).write_text("map_Kd crate_albedo.png")
    if replaces_obj:
        (tmp_path / "crate.obj").write_text("# Blender\nmtllib crate.mtl\n")
    for _ in range(2):
        written = mesh.export(tmp_path / "crate.obj")
        assert [path.name for path in written] == ["crate.obj", "crate-2.mtl", "crate-2_albedo.png"]
    assert {(tmp_path / name).read_text() for name in names} == {"map_Kd crate_albedo.png"}
    assert read_surface(tmp_path / "crate.obj").materials[0].texture_srgb.size == (48, 48)


def test_an_obj_replaces_its_own_files_unless_a_copy_uses_them(mesh, tmp_path):
    written = mesh.export(tmp_path / "a.obj")
    assert mesh.export(tmp_path / "a.obj") == written
    written[0].copy(tmp_path / "backup.obj")
    assert mesh.export(tmp_path / "a.obj")[1].name == "a-2.mtl"


UTM = np.array([512345.678, 5412345.678, 310.25])


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply"])
@pytest.mark.parametrize("with_origin", [False, True])
def test_georeferenced_positions_keep_their_precision(mesh, suffix, with_origin, tmp_path):
    distant = replace(mesh, vertices=mesh.vertices + UTM)
    if with_origin:
        distant = gim_core.combine({"near": mesh, "far": distant})
    actual = read_surface(distant.export(tmp_path / f"a{suffix}")[0])
    for axis in range(3):
        columns = [np.sort(each.vertices[each.faces.ravel(), axis]) for each in (actual, distant)]
        np.testing.assert_allclose(*columns, rtol=0, atol=1e-6)


def test_an_stl_rejects_georeferenced_positions_until_they_are_recentred(mesh, tmp_path):
    distant = replace(mesh, vertices=mesh.vertices + UTM)
    with pytest.raises(GimError, match="recentre the mesh with --ground"):
        distant.export(tmp_path / "a.stl")
    assert not list(tmp_path.iterdir())
    actual = read_surface(*gim_core.finish(distant, ground=True).export(tmp_path / "a.stl"))
    assert metrics.compute_surface_area(actual) == pytest.approx(metrics.compute_surface_area(mesh))


def test_a_glb_rejects_a_single_part_that_float32_cannot_hold(mesh, tmp_path):
    combined = gim_core.combine({"near": mesh, "far": replace(mesh, vertices=mesh.vertices + UTM)})
    with pytest.raises(GimError, match=r"; write \.ply or \.obj"):
        gim_core.finish(combined, parts="single").export(tmp_path / "a.glb")


def test_a_ply_near_the_origin_has_float_positions(mesh, tmp_path):
    assert b"property float x\n" in mesh.export(tmp_path / "a.ply")[0].read_bytes()


@pytest.mark.parametrize("is_decoded", [False, True])
def test_a_pane_inside_an_opaque_frame_is_blended(is_decoded, tmp_path):
    window = np.full((16, 16, 4), 255, np.uint8)
    window[3:-3, 3:-3, 3] = 80
    wall = shapes.build_square(at=(2, 0, 0))
    trimesh.Scene([shapes.build_square(image=Image.fromarray(window)), wall]).export(
        tmp_path / "a.glb"
    )
    surface = read_surface(tmp_path / "a.glb")
    materials = tuple(replace(material, alpha_mode="blend") for material in surface.materials)
    surface = replace(surface, materials=materials)
    if is_decoded:
        mesh = gim_core.decode(gim_core.encode(surface, 64), faces=4)
    else:
        mesh = import_surface(surface)[0]
    actual = read_surface(*mesh.export(tmp_path / "b.glb"))
    is_blended = [actual.materials[index].alpha_mode == "blend" for index in actual.face_material]
    assert is_blended == (actual.vertices[actual.faces[:, 0], 0] < 1.5).tolist()
    assert gim_core.load_mesh(tmp_path / "b.glb").albedo_srgb[..., 3].min() == 80


def test_an_export_that_exceeds_the_available_memory_is_rejected(mesh, tmp_path, monkeypatch):
    monkeypatch.setattr("gim_core.memory.MIN_CHECKED_BYTES", 0)
    monkeypatch.setattr("gim_core.memory.get_available_memory", lambda: 500 * len(mesh.vertices))
    with pytest.raises(GimError, match="reduce them with --faces"):
        mesh.export(tmp_path / "a.obj")
    assert mesh.export(tmp_path / "a.glb") == list(tmp_path.iterdir())
