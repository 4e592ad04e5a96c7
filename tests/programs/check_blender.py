"""Run by `nox -s blender`."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import gim_core
import shapes
import tiled_shapes

NAMES = ["post.glb", "post.obj", "quad post.obj"]
LAMP_NAMES = ["lamp.glb", "lamp.obj"]
# Unlike pure colours, these change if sRGB is taken for linear, or the other way round.
LOW, HIGH = 90, 200


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("blender")
    mesh = gim_core.decode(gim_core.encode(shapes.build_signpost(), 64))
    mesh.albedo_srgb[..., :3] = np.where(mesh.albedo_srgb[..., :3], HIGH, LOW)
    mesh = replace(mesh, metadata={"prompt": "a signpost"})
    for name in NAMES:
        quads = name.startswith("quad")
        gim_core.finish(mesh, faces=None if quads else 100).export(directory / name, quads=quads)
    for name in LAMP_NAMES:
        gim_core.decode(tiled_shapes.build_lamp(), faces=100).export(directory / name)

    blender, script = shutil.which("blender"), Path(__file__).with_name("in_blender.py")
    assert blender, "Blender is not on the PATH"
    # Debian's Blender takes the first Python on the PATH for its own.
    env = os.environ | {"PATH": os.defpath, "PYTHONPATH": ""}
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python", script]
    subprocess.run(
        [blender, *options, "--", *(directory / name for name in NAMES + LAMP_NAMES)],
        check=True,
        env=env,
    )
    return directory


def get_objects(directory, name):
    return json.loads((directory / f"{name}.json").read_text())


@pytest.mark.parametrize("name", NAMES)
def test_parts_arrive_named_upright_and_facing_the_front(directory, name):
    found = get_objects(directory, name)
    assert sorted(found) == ["part-1", "part-2", "part-3"]
    assert {part["metallic"] for part in found.values()} == {0}
    # Blender's Z is up, and its front is -Y.
    np.testing.assert_allclose(found["part-1"]["bounds"], [[-1, -0.5, 0], [1, 0.5, 1]], atol=1e-3)
    nose = [[1.25, -1.25, 1.75], [1.75, -0.75, 2.25]]
    np.testing.assert_allclose(found["part-3"]["bounds"], nose, atol=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_a_render_shows_each_parts_own_colour(directory, name):
    with Image.open(directory / f"{name}.png") as image:
        pixels = np.asarray(image.convert("RGB"))
    for channel, (row, column) in enumerate([(60, 40), (20, 40), (30, 70)]):
        seen = pixels[row - 2 : row + 2, column - 2 : column + 2].mean(axis=(0, 1))
        np.testing.assert_allclose(seen, np.where(np.arange(3) == channel, HIGH, LOW), atol=14)


@pytest.mark.parametrize("name", LAMP_NAMES)
def test_each_part_has_its_tiles_factors(directory, name):
    found = get_objects(directory, name)
    factors = [[found[part][key] for key in ("metallic", "roughness")] for part in ("arm", "bulb")]
    np.testing.assert_allclose(factors, [[1, 0.3], [0, 0.5]], atol=1e-3)
    assert "Emission" in found["bulb"]["textured"]


def test_quads_arrive_as_quads(directory):
    corner_counts = np.sum(
        [part["corner_counts"] for part in get_objects(directory, "quad post.obj").values()], axis=0
    )
    assert corner_counts[4] > 10 * corner_counts[3]


def test_the_prompt_is_a_custom_property(directory):
    assert get_objects(directory, "post.glb")["part-1"]["properties"]["prompt"] == "a signpost"
