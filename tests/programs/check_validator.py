"""Run by `nox -s validator`."""

import json
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import gim_core
import pbr_files
import shapes
import tiled_shapes


def post(**options):
    return gim_core.decode(gim_core.encode(shapes.build_signpost(), 64), **options)


def glass():
    image = gim_core.encode(shapes.build_signpost(), 64)
    image.albedo_srgb[image.positions[..., 1] > 0.5, 3] = 100
    return gim_core.decode(image)


def noisy(**options):
    return gim_core.decode(shapes.build_noisy_image(shapes.build_signpost(), 0.02), **options)


def build_loaded_mesh():
    """With what only a loaded mesh has: vertex colours, tiling and a two-sided face."""
    vertices, faces = np.eye(3), np.int32([[0, 1, 2], [2, 1, 0]])
    colours = np.float32([[1, 0, 0, 1], [0, 1, 0, 0.5], [0, 0, 1, 1]])
    uv, albedo = np.float32([[-2, 0], [3, 0], [0, 5]]), np.full((4, 8, 4), 255, np.uint8)
    sampler = {"wrap": ("repeat", "mirror"), "nearest": True}
    return gim_core.Mesh(vertices, faces, uv, albedo, colours_linear=colours, **sampler)


def build_mapped_mesh(**options):
    with tempfile.TemporaryDirectory() as directory:
        path = pbr_files.build_full_square().save(Path(directory, "a.glb"))
        return gim_core.decode(gim_core.encode(path, 32), **options)


MESHES = {
    "every map": build_mapped_mesh,
    "maps combined": lambda: gim_core.combine({"a": build_mapped_mesh(faces=8), "b": glass()}),
    "normals": lambda: gim_core.decode(gim_core.encode(shapes.build_blob(0), 128, normals=True)),
    "tiles": lambda: gim_core.decode(tiled_shapes.build_lamp()),
    "loaded": build_loaded_mesh,
    "far apart": lambda: gim_core.combine(
        {"near": post(), "far": replace(post(), vertices=post().vertices + 5e6)}
    ),
    "parts": post,
    "charts": lambda: post(parts="charts", faces=101),
    "single": lambda: post(parts="single", size=1e-6),
    "glass": glass,
    "noisy": noisy,
    "cracked": lambda: noisy(stitch=False),
    "sample": lambda: noisy(clean=True, faces=500, size=1, ground=True),
    "combined": lambda: gim_core.combine({"a": post(), "b": glass(), "c": noisy()}),
    "32-bit indices": lambda: gim_core.decode(gim_core.encode(shapes.build_torus(), 384)),
    "far away": lambda: gim_core.decode(gim_core.encode(shapes.build_square(at=(5e6, 0, 4e6)), 15)),
    "prompt": lambda: replace(post(), metadata={"prompt": '椅 "\n\\', "seed": 2**32 - 1}),
}


def list_issues(path):
    command = ["node", Path(__file__).with_name("validate.cjs"), path]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)[0]


@pytest.mark.parametrize("name", MESHES)
def test_the_validator_finds_no_error_or_warning(name, tmp_path):
    found = list_issues(*MESHES[name]().export(tmp_path / "a.glb"))
    assert (found["numErrors"], found["numWarnings"]) == (0, 0), found["messages"]


def test_the_validator_does_find_a_fault(tmp_path):
    (path,) = post().export(tmp_path / "a.glb")
    path.write_bytes(path.read_bytes().replace(b'"metallicFactor":0', b'"metallicFactor":7'))
    assert list_issues(path)["numErrors"] == 1
