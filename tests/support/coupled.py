"""Small coupled models of every family."""

from functools import partial

import torch

import tiny_models
from collab_control import CollabModel, denoising_loss

PROMPTS = ["A cat", "a big dog"]
FAMILIES = {
    "sd1": partial(tiny_models.build_stable_diffusion, linear=False),
    "sd2": tiny_models.build_stable_diffusion,
    "sdxl": tiny_models.build_sdxl,
    "pixart": tiny_models.build_pixart,
    "sana": tiny_models.build_sana,
    "flux": tiny_models.build_flux,
}


def build_model(family="sd2", **options):
    return CollabModel.wrap(FAMILIES[family](), 5, **options)


def create_generator(seed=1):
    return torch.Generator().manual_seed(seed)


def build_inputs(model):
    generator = create_generator()
    noisy = [torch.randn(2, channels, 8, 8, generator=generator) for channels in (4, 5)]
    return noisy, torch.tensor([10, 900]), model.base.embed(PROMPTS)


def compute_loss(model, wrapped=None):
    clean, _, text = build_inputs(model)
    return denoising_loss(
        model if wrapped is None else wrapped, model.base.scheduler, clean, text, create_generator()
    ).sum()


def train_briefly(model, steps=3):
    optimiser = torch.optim.Adam(model.train().parameters(), 1e-2)
    for _ in range(steps):
        optimiser.zero_grad()
        compute_loss(model).backward()
        optimiser.step()
    optimiser.zero_grad()
    return model.eval()


def sample_with_diffusers(pipeline, prompts=PROMPTS, steps=4, guidance=4.0, **options):
    """What diffusers' own pipeline makes, in [-1, 1]."""
    options |= {"num_inference_steps": steps, "output_type": "pt"}
    if type(pipeline).__name__ == "FluxPipeline":
        # Its guidance_scale is the embedded one.
        defaults = {"negative_prompt": [""] * len(prompts), "max_sequence_length": 24}
        options = defaults | options | {"true_cfg_scale": guidance}
    else:
        options["guidance_scale"] = guidance
        if hasattr(pipeline, "transformer"):
            options = {"height": 16, "width": 16} | options
            options |= {"clean_caption": False, "use_resolution_binning": False}
    if type(pipeline).__name__ == "SanaPipeline":
        pipeline.check_inputs = lambda *_: None  # It requires multiples of 32 pixels.
    pipeline.set_progress_bar_config(disable=True)
    return pipeline(prompt=prompts, generator=create_generator(), **options).images * 2 - 1
