"""Time a coupled step against two plain forward passes of the same networks.

    python tools/benchmark_coupling.py [--size small|large] [--family NAME ...]

"small" has about the starter's width and token count. "large" has the published model's width,
with fewer blocks, and 256 tokens (1024 for a UNet). The weights are random, and the branch is the
default: as wide as the base, with no text attention. The ratio is given for the default links, for
a `link_rank` of a quarter of the narrowest block, and for links that compute nothing.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import diffusers
import torch
from torch import nn

from collab_control import (
    Base,
    CollabModel,
    LinkLayer,
    TextConditioning,
    select_device,
    select_half_dtype,
)
from collab_control.forward_passes import build_added_conditions

CHANNELS = 8
UNET = partial(diffusers.UNet2DConditionModel, layers_per_block=1)
SD_LEVELS = {
    "down_block_types": ("CrossAttnDownBlock2D",) * 3 + ("DownBlock2D",),
    "up_block_types": ("UpBlock2D",) + ("CrossAttnUpBlock2D",) * 3,
}
XL_LEVELS = {
    "down_block_types": ("DownBlock2D",) + ("CrossAttnDownBlock2D",) * 2,
    "up_block_types": ("CrossAttnUpBlock2D",) * 2 + ("UpBlock2D",),
    "addition_embed_type": "text_time",
    "addition_time_embed_dim": 256,
    "projection_class_embeddings_input_dim": 6 * 256 + 768,
}


def build_denoiser(family: str, is_large: bool) -> tuple[nn.Module, int, int]:
    """A network, the edge length of its latents, and its number of text tokens."""

    def choose[Value](small: Value, large: Value) -> Value:
        return large if is_large else small

    widths = [choose(64, 320) * factor for factor in (1, 2, 4, 4)]
    heads = [width // choose(32, 64) for width in widths]
    match family:
        case "sd":
            settings = {"block_out_channels": widths, "attention_head_dim": heads, **SD_LEVELS}
            return UNET(cross_attention_dim=1024, **settings), choose(16, 32), 77
        case "sdxl":
            settings = {"block_out_channels": widths[:3], "attention_head_dim": heads[:3]}
            settings |= {"transformer_layers_per_block": (1, 1, 2), **XL_LEVELS}
            return UNET(cross_attention_dim=2048, **settings), choose(16, 32), 77
        case "pixart":
            network = diffusers.PixArtTransformer2DModel(
                num_attention_heads=choose(8, 16),
                attention_head_dim=choose(32, 72),
                cross_attention_dim=choose(256, 1152),
                caption_channels=choose(384, 4096),
                num_layers=4,
                sample_size=choose(12, 32),
            )
            return network, network.config.sample_size, 24
        case "sana":
            network = diffusers.SanaTransformer2DModel(
                num_attention_heads=choose(8, 36),
                num_cross_attention_heads=choose(8, 16),
                cross_attention_head_dim=choose(32, 72),
                cross_attention_dim=choose(256, 1152),
                caption_channels=choose(384, 2304),
                num_layers=4,
            )
            return network, choose(6, 16), 24
    network = diffusers.FluxTransformer2DModel(
        num_attention_heads=choose(2, 24),
        joint_attention_dim=choose(384, 4096),
        num_layers=1,
        num_single_layers=choose(3, 1),
        guidance_embeds=True,
    )
    return network, choose(12, 32), choose(24, 128)


class IdleLink(LinkLayer):
    """Returns its input, so that all of a link's work is done but for the matrix product."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return input


def time_call(function: Callable[[], object], device: torch.device) -> float:
    """CPU time on a CPU, which other processes disturb less."""
    clock = time.process_time if device.type == "cpu" else time.perf_counter
    start = clock()
    function()
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return clock() - start


@torch.no_grad()
def measure_family(family: str, is_large: bool, device: torch.device, seconds: float) -> None:
    """Print one row of the table."""
    dtype = torch.float32 if device.type == "cpu" else select_half_dtype(device)
    denoiser, size, token_count = build_denoiser(family, is_large)
    base = Base(denoiser, diffusers.DDIMScheduler(), nn.Identity(), None)
    model = CollabModel.wrap(base, CHANNELS, size=size).to(device, dtype).eval()
    base, random = model.base, partial(torch.randn, device=device, dtype=dtype)
    noisy = [random(1, count, size, size) for count in (base.latent_channels, CHANNELS)]
    pooled = random(1, 768) if family in ("sdxl", "flux") else None
    text = TextConditioning(random(1, token_count, base.text_width), None, pooled)
    timesteps = torch.tensor([500], device=device)
    added = build_added_conditions(noisy[0], text, 1)

    def run_plain_passes() -> None:
        for network, latents in zip((base.denoiser, model.branch), noisy, strict=True):
            base.adapter.call_network(network, latents, timesteps, text, added)

    def run_coupled_step(links: nn.ModuleList) -> None:
        model.links = links
        model(noisy, timesteps, text)

    widths = [link.widths for link in model.links]
    rank = min(map(min, widths)) // 4
    variants = [model.links] + [
        nn.ModuleList(link_class(*pair, rank) for pair in widths).to(device, dtype)
        for link_class in (LinkLayer, IdleLink)
    ]
    functions = [run_plain_passes, *(partial(run_coupled_step, links) for links in variants)]
    time_call(functions[1], device)
    rounds: list[list[float]] = []
    while len(rounds) < 3 or sum(map(sum, rounds)) < seconds:
        rounds.append([time_call(function, device) for function in functions])
    ratios = [statistics.median(each[index] / each[0] for each in rounds) for index in (1, 2, 3)]
    cells = [family, f"{statistics.median(each[0] for each in rounds) * 1e3:.0f} ms"]
    print("|", " | ".join(cells + [f"{ratio:.2f}" for ratio in ratios]), "|", flush=True)


def main() -> None:
    families = ["sd", "sdxl", "pixart", "sana", "flux"]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", choices=["small", "large"], default="small")
    parser.add_argument("--family", nargs="+", choices=families, default=families)
    parser.add_argument("--device", type=torch.device, default=select_device())
    parser.add_argument("--seconds", type=float, default=3, help="minimum time for each family")
    arguments = parser.parse_args()
    print("| family | two plain passes | default links | low-rank links | idle links |")
    print("|---" * 5 + "|")
    for family in arguments.family:
        measure_family(family, arguments.size == "large", arguments.device, arguments.seconds)


if __name__ == "__main__":
    main()
