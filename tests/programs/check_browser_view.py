"""Uploads, parts and the 3D view."""

import zipfile
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import gim_core
import shapes
from browser_tab import find_colour_pixels, find_mesh_pixels
from gim_core.geometry import Parts
from gim_core.mesh_loading import read_mesh

# Red, green and blue. As a wildcard, the first would match them all.
PART_NAMES = ("*", "<b>top</b>", "nose")


@pytest.fixture(scope="module")
def signpost(tmp_path_factory):
    shapes.build_signpost().export(path := tmp_path_factory.mktemp("signpost") / "post.glb")
    mesh = gim_core.finish(read_mesh(path)[0], parts="stitched")
    return replace(mesh, grouping=Parts(PART_NAMES, mesh.parts.of_face))


def list_visible_channels(tab):
    pixels = tab.read_pixels()
    return [channel for channel in range(3) if find_colour_pixels(pixels, channel).any()]


def test_parts_are_identified_dropped_and_restored(tab, signpost, tmp_path):
    tab.submit_upload(signpost.export(tmp_path / "post.glb"))
    pixels = tab.read_pixels()
    red, green, blue = (
        np.median(np.argwhere(find_colour_pixels(pixels, channel)), axis=0) for channel in range(3)
    )
    assert green[0] < red[0]
    assert blue[1] > green[1]
    tab.canvas.click(position={"x": green[1], "y": green[0]})
    expect(tab.page.locator("#hovered-part")).to_have_text("<b>top</b>")
    expect(tab.get_control("Keep <b>top</b>")).to_be_checked()
    tab.get_button("Keep none").click()

    tab.get_control("Drop *").check()
    tab.get_control("Drop nose").check()
    tab.page.mouse.move(0, 0)
    assert list_visible_channels(tab) == [1]
    assert tab.download_mesh().parts.names == ("<b>top</b>",)
    expect(tab.get_control("Drop <b>top</b>")).to_be_disabled()
    tab.get_button("Drop none").click()
    assert list_visible_channels(tab) == [0, 1, 2]
    assert tab.download_mesh().parts.names == PART_NAMES

    tab.get_control("Triangle budget").fill("8")
    expect(tab.notes).to_contain_text(["a budget of 8 triangles cannot hold 3"])
    assert "=" not in tab.notes.text_content()


def test_white_is_neutral_and_only_the_user_moves_the_camera(tab, signpost, tmp_path):
    white = replace(signpost, albedo_srgb=np.full((1, 1, 4), 255, np.uint8), colours_linear=None)
    tab.submit_upload(white.export(tmp_path / "white.glb"))
    initial = tab.read_pixels()
    lit = initial[initial.min(axis=2) > 215]
    assert len(lit) > 1000
    assert np.median(np.ptp(lit, axis=1)) == 0

    tab.canvas.hover()
    tab.page.mouse.down()
    tab.page.mouse.move(400, 250)
    tab.page.mouse.up()
    tab.canvas.press("+")
    rotated = tab.read_pixels()
    tab.get_control("Explode").fill("1")
    exploded = tab.read_pixels()
    for other in (initial, exploded):
        assert (find_mesh_pixels(other) != find_mesh_pixels(rotated)).mean() > 0.02
    tab.get_control("Explode").fill("0")
    assert np.array_equal(tab.read_pixels(), rotated)
    tab.get_button("Reset view").click()
    assert np.array_equal(tab.read_pixels(), initial)

    tab.get_control("Colour by part").check()
    assert list_visible_channels(tab) == [0, 1, 2]


def test_a_small_upload_is_converted_with_its_texture_and_is_not_inflated(tab, tmp_path):
    shapes.build_square().export(tmp_path / "source.glb")
    files = read_mesh(tmp_path / "source.glb")[0].export(tmp_path / "Sign.obj")
    tab.submit_upload(files[1:], "Convert")
    expect(tab.message).to_contain_text("expected one mesh")
    tab.submit_upload(files, "Convert")
    assert list_visible_channels(tab) == [0, 1, 2]
    assert len(tab.download_mesh().faces) <= 4
    with zipfile.ZipFile(tab.download_file("OBJ")) as archive:
        assert archive.namelist() == ["sign.obj", "sign.mtl", "sign_albedo.png"]
    assert gim_core.load(tab.download_file("Geometry image (.npz)")).resolution == 128
