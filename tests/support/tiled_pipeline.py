"""An untrained tiled model of 2×2 tiles, whose every sample is four cylinders named "leg"."""

import numpy as np
import torch
from diffusers import PixArtTransformer2DModel

import tiny_models
from collab_control import Base, CollabModel
from gim_core import Tile
from gim_vae import GeometryVAE, to_tensor
from gimdiff import GimDiffusionPipeline
from tiled_shapes import RESOLUTION, build_cylinder, build_image

CHANNEL_COUNT = 40


def build_legs(seed):
    rng = np.random.default_rng(seed)
    charts = [
        build_cylinder(0.2, 1.0, rng.uniform(-0.3, 0.3, 3), rng.uniform(10, 80, 3), taper)
        for taper in (1.0, 0.7, 0.4, 1.0)
    ]
    return build_image(charts, [Tile(index, "leg", 0.5, 0.5) for index in range(4)])


def build_tiled_pipeline():
    text_encoder = tiny_models.build_text_encoder()
    vae = GeometryVAE(CHANNEL_COUNT, 8, 1, design="tiles", part_names=["leg"])
    vae.start_from(torch.stack([to_tensor(build_legs(seed)) for seed in range(4)]))
    denoiser = PixArtTransformer2DModel(
        num_attention_heads=1,
        attention_head_dim=16,
        num_layers=1,
        in_channels=3,
        out_channels=3,
        sample_size=RESOLUTION,
        patch_size=18,
        cross_attention_dim=16,
        caption_channels=tiny_models.WIDTH,
    )
    scheduler = tiny_models.build_scheduler("sample")
    base = Base(denoiser, scheduler, text_encoder, tiny_models.build_tokenizer())
    model = CollabModel.wrap(
        base, CHANNEL_COUNT, size=2, image_size=RESOLUTION, steps=4, branch={"patch_size": 1}
    )
    with torch.no_grad():
        # The noise varies each tile's centre and factors, around one valid latent.
        output = model.branch.proj_out
        output.bias.copy_(vae.encode(build_legs(0))[:, 0, 0])
        output.weight.zero_()
        output.weight[1:4].normal_(std=0.3)
        output.weight[-4:-2].normal_(std=0.05)
    return GimDiffusionPipeline(model, vae)
