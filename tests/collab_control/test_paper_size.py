import pytest
import torch
from diffusers import StableDiffusionPipeline

import paper_size
from collab_control import Base, CollabError, CollabModel, TextConditioning, sample
from coupled import create_generator, sample_with_diffusers

PAPER_BASE = "ByteDance/sd2.1-base-zsnr-laionaes5"


def assert_equals_diffusers(base, pipeline):
    model = CollabModel.wrap(base, 8, size=16, guidance_rescale=0.7)
    images, _ = sample(model, ["a cat"], create_generator(), 2, 7.5)
    expected = sample_with_diffusers(
        pipeline, ["a cat"], 2, 7.5, height=128, width=128, guidance_rescale=0.7
    )
    assert images.std() > 0.01
    torch.testing.assert_close(images, expected, atol=2e-3, rtol=0)


def test_the_real_sd21_configuration_gets_sixteen_links():
    with torch.device("meta"):
        base = Base(paper_size.build_unet(), None, torch.nn.Identity(), None)
        model = CollabModel.wrap(base, 8, size=96)
        noisy = [torch.empty(1, 4, 96, 96), torch.empty(1, 8, 96, 96)]
        outputs = model(noisy, torch.zeros(1), TextConditioning(torch.empty(1, 77, 1024), None))
    assert base.denoiser.num_parameters() == 865_910_724
    assert (len(model.links), sum(p.numel() for p in model.links.parameters())) == (16, 49_586_560)
    assert [output.shape for output in outputs] == [x.shape for x in noisy]


@pytest.mark.large
def test_at_the_real_sd21_configuration_the_image_equals_diffusers():
    pipeline = paper_size.build_stable_diffusion()
    assert_equals_diffusers(pipeline, pipeline)


@pytest.mark.real_weights
def test_with_the_real_weights_the_image_equals_diffusers():
    try:
        base = Base.from_pretrained(PAPER_BASE)
    except CollabError as error:
        if "Hugging Face hub" not in str(error):
            raise
        pytest.skip(str(error))
    pipeline = StableDiffusionPipeline.from_pretrained(PAPER_BASE, safety_checker=None)
    assert_equals_diffusers(base, pipeline)
