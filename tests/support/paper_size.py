"""Stable Diffusion 2.1 at its real configuration, with random weights."""

import torch
from diffusers import AutoencoderKL, DDIMScheduler, StableDiffusionPipeline, UNet2DConditionModel
from transformers import CLIPTextConfig, CLIPTextModel

import tiny_models


def build_unet():
    return UNet2DConditionModel(
        sample_size=64,
        attention_head_dim=(5, 10, 20, 20),
        cross_attention_dim=1024,
        use_linear_projection=True,
    )


def build_stable_diffusion():
    """Only the tokenizer is a stand-in. It pads to the real 77 tokens."""
    torch.manual_seed(0)
    vae = AutoencoderKL(
        block_out_channels=(128, 256, 512, 512),
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        layers_per_block=2,
    )
    text = CLIPTextConfig(
        hidden_size=1024,
        intermediate_size=4096,
        num_hidden_layers=23,
        num_attention_heads=16,
        hidden_act="gelu",
    )
    tokenizer = tiny_models.build_tokenizer()
    tokenizer.model_max_length = 77
    scheduler = DDIMScheduler.from_config(
        dict(tiny_models.build_scheduler("v_prediction").config, _use_default_values=[]),
        beta_schedule="scaled_linear",
        beta_start=0.00085,
        beta_end=0.012,
    )
    parts = vae, CLIPTextModel(text).eval(), tokenizer, build_unet(), scheduler
    return StableDiffusionPipeline(*parts, None, None, requires_safety_checker=False)
