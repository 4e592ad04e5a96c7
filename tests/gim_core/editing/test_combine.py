import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import trimesh

import gim_core
import shapes
from gim_core.texture.texel_usage import sample_texels


def build_prop(seed, resolution=96, **metadata):
    """A square whose vertices are at the centres of the corner texels of a noise texture."""
    albedo = np.random.default_rng(seed).integers(0, 256, (resolution, resolution, 4), np.uint8)
    albedo[..., 3] = 255
    square = shapes.build_square(at=(2 * seed, 0, 0))
    uv = ((square.visual.uv * (resolution - 1) + 0.5) / resolution).astype(np.float32)
    faces = square.faces.astype(np.int32)
    return gim_core.Mesh(np.array(square.vertices), faces, uv, albedo, metadata=metadata)


def crop_texture(mesh, part_index):
    uv = mesh.uv[mesh.faces[mesh.parts.of_face == part_index].ravel()] * mesh.texture_size
    (left, top), (right, bottom) = uv.min(axis=0).astype(int), uv.max(axis=0).astype(int)
    return mesh.albedo_srgb[top : bottom + 1, left : right + 1]


def list_colours(albedo):
    return set(np.ascontiguousarray(albedo).view(np.uint32).ravel().tolist())


def test_adding_one_prop_at_a_time_gives_the_same_atlas_size_as_adding_all(tmp_path):
    props = {f"prop{seed}": build_prop(seed) for seed in range(16)}
    scene = props["prop0"]
    for name, prop in list(props.items())[1:]:
        combined = gim_core.combine({"scene": scene, name: prop})
        scene = gim_core.load_mesh(*combined.export(tmp_path / "scene.glb"))
    assert scene.texture_size == gim_core.combine(props).texture_size == (416, 416)
    for index, prop in enumerate(props.values()):
        np.testing.assert_array_equal(crop_texture(scene, index), prop.albedo_srgb)


def test_the_time_to_combine_is_linear_in_the_number_of_meshes():
    props = [(str(seed), build_prop(seed, 128)) for seed in range(400)]

    def measure_seconds(count):
        start = time.process_time()
        gim_core.combine(dict(props[:count]))
        return time.process_time() - start

    few, many = (min(measure_seconds(count) for _ in range(3)) for count in (40, 400))
    assert many < 30 * few


def test_small_textures_are_not_padded_to_the_largest():
    props = {str(seed): build_prop(seed, 16 if seed else 256) for seed in range(50)}
    assert gim_core.combine(props).texture_size[0] < 400


def test_textures_that_fill_the_atlas_exactly_are_not_resampled(monkeypatch):
    monkeypatch.setattr("gim_core.texture.repacking.MAX_RESOLUTION", 192)
    props = {str(seed): build_prop(seed) for seed in range(4)}
    combined = gim_core.combine(props)
    for index, prop in enumerate(props.values()):
        np.testing.assert_array_equal(crop_texture(combined, index), prop.albedo_srgb)


def test_meshes_that_share_a_texture_keep_it_and_their_uvs():
    first = build_prop(0)
    second = replace(first, vertices=first.vertices + 5, albedo_srgb=first.albedo_srgb.copy())
    combined = gim_core.combine({"first": first, "second": second})
    np.testing.assert_array_equal(combined.albedo_srgb, first.albedo_srgb)
    np.testing.assert_array_equal(combined.uv, np.concatenate([first.uv, second.uv]))


@pytest.mark.parametrize(
    "options",
    [{"drop": ["a_b_*"]}, {"keep": ["a_part-1"]}, {"parts": "charts", "drop": ["chart-2"]}],
)
def test_nothing_of_a_dropped_source_remains(options, tmp_path):
    kept, dropped = build_prop(0, prompt="public"), build_prop(1, prompt="secret")
    mesh = gim_core.finish(gim_core.combine({"a": kept, "a_b": dropped}), **options)
    (path,) = mesh.export(tmp_path / "a.glb")
    assert b"public" in path.read_bytes()
    assert b"secret" not in path.read_bytes()
    assert b"a_b" not in path.read_bytes()
    assert list_colours(mesh.albedo_srgb) - {2**32 - 1} == list_colours(kept.albedo_srgb)
    assert mesh.texture_size == (104, 104)


def test_a_source_is_also_dropped_from_an_earlier_combination(tmp_path):
    inner = gim_core.combine({"a": build_prop(0, prompt="public"), "b": build_prop(1, prompt="x")})
    outer = gim_core.combine({"inner": inner, "c": build_prop(2)})
    loaded = gim_core.load_mesh(*outer.export(tmp_path / "a.glb"))
    sources = gim_core.finish(loaded, drop=["inner_b_*"]).metadata["sources"]
    assert sources == {"inner": {"sources": {"a": {"prompt": "public"}}}, "c": {}}


def test_a_dropped_source_is_removed_after_its_parts_were_renamed():
    combined = gim_core.combine({"a": build_prop(0), "b": build_prop(1, prompt="secret")})
    renamed = gim_core.finish(combined, parts="charts")
    assert "secret" not in str(gim_core.finish(renamed, drop=["chart-2"]).metadata)


def test_a_dropped_part_is_erased_from_a_shared_texture():
    mesh = gim_core.decode(gim_core.encode(shapes.build_signpost(), 64))
    result = gim_core.finish(mesh, drop=["part-2"])
    assert set(map(tuple, result.albedo_srgb[..., :3].reshape(-1, 3))) == {shapes.RED, shapes.BLUE}
    np.testing.assert_array_equal(sample_texels(result, result.uv), sample_texels(mesh, result.uv))


def test_concurrent_turntables_do_not_change_the_warning_filters(tmp_path, monkeypatch):
    monkeypatch.setattr("gim_core.rendering.previews.TURNTABLE_FACES", 100)
    mesh = gim_core.decode(gim_core.encode(trimesh.creation.box(), 48))
    # numba changes the filters while it compiles, and restores them under its own lock.
    gim_core.save_turntable(mesh, tmp_path / "first.gif", 32, 2)
    expected, observed = list(warnings.filters), []
    with ThreadPoolExecutor(4) as executor:
        paths = [tmp_path / f"{index}.gif" for index in range(8)]
        futures = [executor.submit(gim_core.save_turntable, mesh, path, 32, 2) for path in paths]
        while not all(future.done() for future in futures):
            observed.append(warnings.filters == expected)
            time.sleep(0.001)
    assert all(path.is_file() for path in paths)
    assert all([*observed, warnings.filters == expected])
