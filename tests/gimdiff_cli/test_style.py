import numpy as np
import pytest
import torch
from PIL import Image

import tiny_models
from collab_control import CollabModel
from command import assert_rejected, assert_success, run_gimdiff
from gim_core import GimError
from gim_core.read import read_surface
from gim_vae import GeometryVAE
from gimdiff import GimDiffusionPipeline
from gimdiff.generation.style_image import open_style_image


@pytest.fixture
def style_path(tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "style.jpg")
    return tmp_path / "style.jpg"


def test_a_style_image_changes_the_texture_by_its_strength(style_path, tmp_path):
    base = tiny_models.build_stable_diffusion(width=768)
    base.save_pretrained(tmp_path / "run/base")
    tiny_models.save_ip_adapter(tmp_path / "adapters", base.unet)
    CollabModel.wrap(tmp_path / "run/base", 4, steps=2).save_pretrained(tmp_path / "run/collab")
    vae = GeometryVAE(4, 8, 1)
    # With every mask logit far above zero, even random weights give a surface.
    torch.nn.init.ones_(vae.coder.restore.bias[192:])
    vae.save_pretrained(tmp_path / "run/vae")

    options = ["--model", "run", "--style-image", style_path, "--style-adapter", "adapters"]
    options += ["--style-strength", 1, "--seed", 0, "--no-clean", "--faces", 100_000]
    assert_success(run_gimdiff("sample", "a cat", "-o", "cat.glb", *options, cwd=tmp_path))
    written = np.asarray(read_surface(tmp_path / "cat.glb").materials[0].texture_srgb)[..., :3]
    pipeline = GimDiffusionPipeline.from_pretrained(tmp_path / "run")
    styles = [pipeline.style(style_path, strength, tmp_path / "adapters") for strength in (1, 0)]
    strong, weak, plain = (
        pipeline.geometry_image("a cat", 0, style=style).albedo_srgb[..., :3]
        for style in (*styles, None)
    )
    assert (weak == plain).all()
    assert (written == strong).mean() > 0.9 > (written == plain).mean()


def test_the_starter_has_no_adapter_and_says_so(style_path, tmp_path):
    with pytest.raises(GimError, match="no IP-Adapter matches"):
        GimDiffusionPipeline.from_pretrained().style(style_path)
    (tmp_path / "notes.png").write_text("not an image")
    assert_rejected(
        run_gimdiff("sample", "a mug", "--style-image", "notes.png", cwd=tmp_path), "an image"
    )


def test_images_are_read_as_a_viewer_shows_them(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (4, 2)).save(tmp_path / "rotated.jpg", exif=exif)
    Image.new("RGBA", (2, 2)).save(tmp_path / "clear.png")
    Image.fromarray(np.full((2, 2), 100 * 257, np.uint16)).save(tmp_path / "deep.png")
    assert open_style_image(tmp_path / "rotated.jpg").size == (2, 4)
    assert open_style_image(tmp_path / "clear.png").getpixel((0, 0)) == (255, 255, 255)
    assert open_style_image(tmp_path / "deep.png").getpixel((0, 0)) == (100, 100, 100)
