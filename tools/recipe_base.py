"""Train a small Stable Diffusion 2.1 for prove_recipe.py: CLIP, an autoencoder and a UNet.

The UNet learns from renders only. Like the real one, it has never seen a texture atlas.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from diffusers import AutoencoderKL, DDIMScheduler, UNet2DConditionModel
from torch import Tensor, nn
from transformers import BertTokenizer, CLIPTextConfig, CLIPTextModel

import gim_core
from collab_control import Base, denoising_loss
from gim_core import Mesh
from gimdiff_train.progress import ProgressBar

VIEW_COUNT, TEXT_WIDTH, MAX_TOKENS = 8, 32, 8
AUTOENCODER_STEPS, AUTOENCODER_BATCH, CROP_PIXELS = 1500, 8, 32
UNET_STEPS, UNET_BATCH, PROMPT_DROPOUT = 1000, 16, 0.1
LEARNING_RATE = 3e-3


def build_base(captions: Sequence[str], size_pixels: int) -> Base:
    """Random weights. The text encoder keeps them, which is enough to tell the captions apart."""
    words = sorted({word for caption in captions for word in caption.split()})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = BertTokenizer(
        {token: index for index, token in enumerate(tokens)}, model_max_length=MAX_TOKENS
    )
    text_config = CLIPTextConfig(
        vocab_size=len(tokens),
        hidden_size=TEXT_WIDTH,
        intermediate_size=TEXT_WIDTH,
        num_hidden_layers=1,
        num_attention_heads=2,
        bos_token_id=2,
        eos_token_id=3,
    )
    autoencoder = AutoencoderKL(
        block_out_channels=(8, 8, 16, 32),
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        norm_num_groups=2,
    )
    unet = UNet2DConditionModel(
        sample_size=size_pixels // 8,
        block_out_channels=(32, 64),
        layers_per_block=1,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        cross_attention_dim=TEXT_WIDTH,
        attention_head_dim=2,
        norm_num_groups=8,
        use_linear_projection=True,
    )
    scheduler = DDIMScheduler(
        beta_schedule="scaled_linear",
        beta_start=0.00085,
        beta_end=0.012,
        prediction_type="v_prediction",
        rescale_betas_zero_snr=True,
        timestep_spacing="trailing",
        clip_sample=False,
    )
    return Base(unet, scheduler, CLIPTextModel(text_config), tokenizer, autoencoder).eval()


def minimise_loss(network: nn.Module, compute_loss: Callable[[], Tensor], steps: int) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, steps, pct_start=0.1, cycle_momentum=False
    )
    for _ in (bar := ProgressBar(range(steps), type(network).__name__, mininterval=5)):
        (loss := compute_loss()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        bar.set_postfix(loss=loss.item(), refresh=False)


def train_autoencoder(autoencoder: AutoencoderKL, images: Tensor) -> None:
    def compute_loss() -> Tensor:
        top, left = torch.randint(images.shape[-1] - CROP_PIXELS + 1, (2,)).tolist()
        batch = images[torch.randint(len(images), (AUTOENCODER_BATCH,))]
        # A tenth of the steps see whole images, whose normalisation statistics differ.
        if torch.rand(()) > 0.1:
            batch = batch[..., top : top + CROP_PIXELS, left : left + CROP_PIXELS]
        batch = batch.rot90(int(torch.randint(4, ())), (2, 3))
        posterior = autoencoder.encode(batch).latent_dist
        error = autoencoder.decode(posterior.sample()).sample - batch
        return error.abs().mean() + 1e-3 * posterior.kl().mean() / posterior.mean[0].numel()

    minimise_loss(autoencoder, compute_loss, AUTOENCODER_STEPS)
    with torch.no_grad():
        deviation = autoencoder.encode(images).latent_dist.mode().std().item()
    autoencoder.register_to_config(scaling_factor=1 / deviation)


def train_unet(base: Base, images: Tensor, captions: Sequence[str]) -> None:
    latents, text = base.to_latents(images), base.embed([*captions, ""])

    def compute_loss() -> Tensor:
        indices = torch.randint(len(latents), (UNET_BATCH,))
        rows = indices.masked_fill(torch.rand(UNET_BATCH) < PROMPT_DROPOUT, -1)
        batch_text = text._replace(states=text.states[rows])
        return denoising_loss(base, base.scheduler, [latents[indices]], batch_text).sum()

    minimise_loss(base.denoiser, compute_loss, UNET_STEPS)


def train_base(objects: Mapping[str, Mesh], atlases: Tensor, device: torch.device) -> Base:
    """The autoencoder also learns the (N, 3, A, A) `atlases`, as a real one encodes any image."""
    torch.manual_seed(0)
    size_pixels = atlases.shape[-1]
    base = build_base(list(objects), size_pixels).to(device)
    views = [
        gim_core.render(mesh, size_pixels, azimuth_degrees=360 * index / VIEW_COUNT)
        for mesh in objects.values()
        for index in range(VIEW_COUNT)
    ]
    renders = torch.from_numpy(np.array(views)).permute(0, 3, 1, 2).to(device) / 127.5 - 1
    train_autoencoder(base.vae, torch.cat([renders, *[atlases.to(device)] * 2 * VIEW_COUNT]))
    train_unet(base, renders, [caption for caption in objects for _ in range(VIEW_COUNT)])
    return base
