"""Text encoders and bases with random weights, small enough for tests, that need no hub."""

import string

import diffusers
import torch
import transformers
from diffusers import (
    AutoencoderKL,
    DDIMScheduler,
    PixArtAlphaPipeline,
    PixArtTransformer2DModel,
    StableDiffusionPipeline,
    StableDiffusionXLPipeline,
    UNet2DConditionModel,
)
from safetensors.torch import save_file
from transformers import (
    BertConfig,
    BertModel,
    BertTokenizer,
    CLIPTextConfig,
    CLIPTextModel,
    CLIPTextModelWithProjection,
    CLIPVisionConfig,
    CLIPVisionModelWithProjection,
    T5Config,
    T5EncoderModel,
)

WIDTH = 32
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase]
TOKENS += [f"##{letter}" for letter in string.ascii_lowercase]
ENCODER = {
    "vocab_size": len(TOKENS),
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def build_tokenizer(tokens=TOKENS):
    return BertTokenizer({token: i for i, token in enumerate(tokens)}, model_max_length=24)


def build_text_encoder():
    torch.manual_seed(0)
    return BertModel(BertConfig(**ENCODER)).eval()


def save_text_encoder(directory):
    build_text_encoder().save_pretrained(directory)
    build_tokenizer().save_pretrained(directory)
    return directory


def build_scheduler(prediction_type):
    return DDIMScheduler(
        prediction_type=prediction_type,
        rescale_betas_zero_snr=prediction_type != "epsilon",
        timestep_spacing="trailing",
        clip_sample=False,
        steps_offset=1,
    )


def build_vae(**options):
    """Makes 16×16 images from 8×8 latents."""
    return AutoencoderKL(
        block_out_channels=(8, 8),
        down_block_types=("DownEncoderBlock2D",) * 2,
        up_block_types=("UpDecoderBlock2D",) * 2,
        norm_num_groups=4,
        **options,
    )


def build_unet(**options):
    settings = {
        "sample_size": 8,
        "block_out_channels": (16, 32),
        "layers_per_block": 1,
        "down_block_types": ("CrossAttnDownBlock2D", "DownBlock2D"),
        "up_block_types": ("UpBlock2D", "CrossAttnUpBlock2D"),
        "cross_attention_dim": WIDTH,
        "attention_head_dim": 2,
        "norm_num_groups": 8,
        "use_linear_projection": True,
    }
    return UNet2DConditionModel(**settings | options)


def build_clip(model_class=CLIPTextModel, **options):
    return model_class(CLIPTextConfig(**ENCODER | options, bos_token_id=2, eos_token_id=3)).eval()


def build_stable_diffusion(prediction_type="v_prediction", linear=True, seed=0, width=WIDTH):
    torch.manual_seed(seed)
    denoiser = build_unet(use_linear_projection=linear, cross_attention_dim=width)
    parts = (
        build_vae(),
        build_clip(hidden_size=width),
        build_tokenizer(),
        denoiser,
        build_scheduler(prediction_type),
    )
    return StableDiffusionPipeline(*parts, None, None, requires_safety_checker=False)


def build_sdxl(prediction_type="epsilon"):
    torch.manual_seed(0)
    denoiser = build_unet(
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        transformer_layers_per_block=(1, 2),
        cross_attention_dim=2 * WIDTH,
        addition_embed_type="text_time",
        addition_time_embed_dim=8,
        projection_class_embeddings_input_dim=6 * 8 + WIDTH,
    )
    encoders = (
        build_clip(num_hidden_layers=2),
        build_clip(CLIPTextModelWithProjection, projection_dim=WIDTH),
    )
    parts = (
        build_vae(),
        *encoders,
        build_tokenizer(),
        build_tokenizer(),
        denoiser,
        build_scheduler(prediction_type),
    )
    return StableDiffusionXLPipeline(*parts, add_watermarker=False)


def build_pixart(prediction_type="epsilon"):
    """With T5 and a predicted variance, as the published ones have."""
    torch.manual_seed(0)
    denoiser = PixArtTransformer2DModel(
        num_attention_heads=2,
        attention_head_dim=12,
        num_layers=2,
        sample_size=8,
        cross_attention_dim=24,
        caption_channels=WIDTH,
    )
    return PixArtAlphaPipeline(
        build_tokenizer(), build_t5(), build_vae(), denoiser, build_scheduler(prediction_type)
    )


def build_t5():
    config = T5Config(
        vocab_size=len(TOKENS), d_model=WIDTH, d_kv=8, d_ff=WIDTH, num_layers=1, num_heads=2
    )
    return T5EncoderModel(config).eval()


def build_sana_denoiser(**options):
    settings = {
        "in_channels": 4,
        "out_channels": 4,
        "num_attention_heads": 3,
        "attention_head_dim": 8,
        "num_layers": 2,
        "num_cross_attention_heads": 2,
        "cross_attention_head_dim": 12,
        "cross_attention_dim": 24,
        "caption_channels": WIDTH,
        "sample_size": 8,
    }
    return diffusers.SanaTransformer2DModel(**settings | options)


def build_sana(**options):
    """With Gemma, a deep-compression autoencoder and DPM-Solver, as the published ones have."""
    torch.manual_seed(0)
    levels = {
        f"{half}_{name}": value
        for half in ("encoder", "decoder")
        for name, value in {
            "block_types": "ResBlock",
            "block_out_channels": (8, 8),
            "layers_per_block": (1, 1),
            "qkv_multiscales": ((), ()),
        }.items()
    }
    vae = diffusers.AutoencoderDC(latent_channels=4, scaling_factor=0.41, **levels)
    config = transformers.Gemma2Config(**ENCODER, num_key_value_heads=2, head_dim=8)
    scheduler = diffusers.DPMSolverMultistepScheduler(
        use_flow_sigmas=True, prediction_type="flow_prediction", flow_shift=3.0
    )
    encoder, denoiser = transformers.Gemma2Model(config).eval(), build_sana_denoiser(**options)
    return diffusers.SanaPipeline(build_tokenizer(), encoder, vae, denoiser, scheduler)


def build_flux_denoiser(**options):
    settings = {
        "in_channels": 16,
        "num_layers": 1,
        "num_single_layers": 2,
        "attention_head_dim": 12,
        "num_attention_heads": 2,
        "joint_attention_dim": WIDTH,
        "pooled_projection_dim": WIDTH,
        "axes_dims_rope": (4, 4, 4),
        "guidance_embeds": True,
    }
    denoiser = diffusers.FluxTransformer2DModel(**settings | options)
    denoiser.register_to_config(sample_size=8)
    return denoiser


def build_flux(**options):
    """Guidance-distilled, with a shift that follows the resolution, as FLUX.1-dev is."""
    torch.manual_seed(0)
    pipeline = diffusers.FluxPipeline(
        diffusers.FlowMatchEulerDiscreteScheduler(shift=3.0, use_dynamic_shifting=True),
        build_vae(shift_factor=0.12),
        build_clip(),
        build_tokenizer(),
        build_t5(),
        build_tokenizer(),
        build_flux_denoiser(**options),
    )
    pipeline.default_sample_size = 8
    return pipeline


def save_ip_adapter(directory, denoiser, name="models/ip-adapter_sd15.safetensors", plus=False):
    """Random weights under the names that h94/IP-Adapter's files use."""
    torch.manual_seed(1)
    file, width = directory / name, denoiser.config.cross_attention_dim
    settings = {key: value for key, value in ENCODER.items() if key != "vocab_size"}
    config = CLIPVisionConfig(**settings, image_size=16, patch_size=8, projection_dim=20)
    CLIPVisionModelWithProjection(config).save_pretrained(file.with_name("image_encoder"))
    sizes = {"proj.weight": (4 * width, 20), "proj.bias": (4 * width,)}
    norms = {"norm": width}
    if plus:
        sizes = {"latents": (1, 6, 64), "proj_in.weight": (64, WIDTH), "proj_in.bias": (64,)}
        sizes |= {"proj_out.weight": (width, 64), "proj_out.bias": (width,)}
        norms = {"norm_out": width}
        for layer in range(4):
            norms |= {f"layers.{layer}.{part}": 64 for part in ("0.norm1", "0.norm2", "1.0")}
            matrices = {"0.to_q": 64, "0.to_kv": 128, "0.to_out": 64, "1.1": 256}
            sizes |= {f"layers.{layer}.{k}.weight": (rows, 64) for k, rows in matrices.items()}
            sizes[f"layers.{layer}.1.3.weight"] = (64, 256)
    sizes |= {f"{k}.{part}": (size,) for k, size in norms.items() for part in ("weight", "bias")}
    sizes = {f"image_proj.{key}": size for key, size in sizes.items()}
    for number, processor in enumerate(denoiser.attn_processors):
        if "attn2" in processor:
            size = denoiser.get_submodule(processor.removesuffix(".processor")).to_k.weight.shape
            sizes |= {f"ip_adapter.{number}.to_{part}_ip.weight": size for part in "kv"}
    save_file({key: torch.randn(size) * 0.3 for key, size in sizes.items()}, file)
    return file
