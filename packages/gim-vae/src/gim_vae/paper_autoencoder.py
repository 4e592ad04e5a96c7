"""The "paper" design: Stable Diffusion's autoencoder, with a channel for the mask (appendix A)."""

from math import gcd

import torch
from diffusers.models.autoencoders.vae import Decoder, Encoder
from torch import Tensor, nn

WIDTHS = (1, 2, 4, 4)
MASK_LOGIT_GAIN = 4.0
# For `initialise_pointwise`: the factor on the random weights, and the output's initial deviation.
RANDOM_WEIGHT_GAIN, OUTPUT_GAIN = 0.1, 0.3


class ExactConv2d(nn.Conv2d):
    """Always computes in float32: bfloat16 would round positions to 256 levels."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            bias = None if self.bias is None else self.bias.float()
            return self._conv_forward(input.float(), self.weight.float(), bias)


class PaperCoder(nn.Module):
    """Stable Diffusion's own sizes are a `width` of 128 and 2 `layers`."""

    def __init__(self, latent_channels: int, width: int, layers: int) -> None:
        super().__init__()
        sizes = {
            "block_out_channels": tuple(width * factor for factor in WIDTHS),
            "layers_per_block": layers,
            "norm_num_groups": gcd(32, width),
        }
        down, up = ("DownEncoderBlock2D",) * len(WIDTHS), ("UpDecoderBlock2D",) * len(WIDTHS)
        self.encoder = nn.Sequential(
            Encoder(4, latent_channels, down, **sizes),
            nn.Conv2d(2 * latent_channels, 2 * latent_channels, 1),
        )
        self.decoder = nn.Sequential(
            nn.Conv2d(latent_channels, latent_channels, 1), Decoder(latent_channels, 4, up, **sizes)
        )
        self.decoder[1].conv_out = ExactConv2d(width, 4, 3, padding=1)

    @torch.no_grad()
    def initialise_pointwise(self) -> None:
        """Start as a map from each cell's mean to its own texels, with residual branches at zero.

        The default initialisation mixes neighbouring cells, which belong to unrelated charts, and
        training takes many times as long to separate them again.
        """
        for name, layer in self.named_modules():
            if name.endswith((".conv2", ".to_out.0")):
                for parameter in layer.parameters():
                    parameter.zero_()
            elif isinstance(layer, nn.Conv2d) and not name.endswith(".conv1"):
                weight, centre = layer.weight, layer.kernel_size[0] // 2
                matrix = torch.eye(*weight.shape[:2], device="cpu")
                if "sampler" not in name:
                    nn.init.orthogonal_(matrix, OUTPUT_GAIN if name.endswith("conv_out") else 1)
                for parameter in layer.parameters():
                    parameter.mul_(RANDOM_WEIGHT_GAIN if parameter is weight else 0)
                if "downsampler" in name:  # It pads only after the last row and column.
                    weight[..., :2, :2] += matrix.to(weight)[..., None, None] / 4
                else:
                    weight[..., centre, centre] += matrix.to(weight)

    def compute_posterior(self, geometry: Tensor) -> Tensor:
        return self.encoder(geometry.to(next(self.encoder.parameters()).dtype)).float()

    def decode(self, latents: Tensor) -> Tensor:
        latents = latents.to(next(self.decoder.parameters()).dtype)
        geometry = self.decoder(latents.contiguous(memory_format=torch.channels_last))
        return geometry * geometry.new_tensor([1, 1, 1, MASK_LOGIT_GAIN])[:, None, None]
