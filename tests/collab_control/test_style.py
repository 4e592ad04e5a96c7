import numpy as np
import pytest
import torch
from PIL import Image

import tiny_models
from collab_control import CollabError, CollabModel, IPAdapter, sample
from coupled import FAMILIES, PROMPTS, build_model, create_generator, sample_with_diffusers

STYLE_IMAGE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8))


@pytest.mark.parametrize(("family", "plus"), [("sd1", False), ("sd1", True), ("sdxl", False)])
def test_a_style_acts_as_diffusers_own_ip_adapter_does(family, plus, tmp_path):
    pipeline, model = FAMILIES[family](), build_model(family)
    file = tiny_models.save_ip_adapter(tmp_path, pipeline.unet, plus=plus)
    adapter = IPAdapter.from_pretrained(model.base, file)

    def sample_images(style):
        return sample(model, PROMPTS, create_generator(), 4, 4, style=style)[0]

    pipeline.load_ip_adapter(str(tmp_path), "models", file.name)
    pipeline.set_ip_adapter_scale(0.6)
    expected = sample_with_diffusers(pipeline, ip_adapter_image=STYLE_IMAGE)
    torch.testing.assert_close(
        sample_images(adapter(STYLE_IMAGE, 0.6)), expected, atol=2e-3, rtol=0
    )
    assert not torch.allclose(sample_images(None), expected, atol=0.02)
    assert torch.equal(sample_images(adapter(STYLE_IMAGE, 0)), sample_images(None))
    with pytest.raises(CollabError, match="unload"):
        CollabModel.wrap(pipeline, 5)


def test_the_published_file_is_chosen_by_the_bases_width(tmp_path):
    pipeline = tiny_models.build_stable_diffusion(width=768)
    tiny_models.save_ip_adapter(tmp_path, pipeline.unet)
    adapter = IPAdapter.from_pretrained(CollabModel.wrap(pipeline, 5).base, tmp_path)
    assert [layer.shape for layer in adapter(STYLE_IMAGE)] == [(2, 4, w) for w in (32, 64, 32, 32)]


def test_a_base_with_no_matching_adapter_is_rejected(tmp_path):
    sd21 = CollabModel.wrap(tiny_models.build_stable_diffusion(width=1024), 5).base
    with pytest.raises(CollabError, match=r"no published IP-Adapter matches.*not 2\.1"):
        IPAdapter.from_pretrained(sd21)
    with pytest.raises(CollabError, match="no IP-Adapter matches"):
        IPAdapter.from_pretrained(build_model("pixart").base)
    with pytest.raises(CollabError, match="layers do not fit"):
        IPAdapter.from_pretrained(
            sd21, tiny_models.save_ip_adapter(tmp_path, tiny_models.build_unet())
        )
