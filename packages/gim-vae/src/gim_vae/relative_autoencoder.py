"""The "relative" design: each cell's centre is stored as it is, and only its shape is learnt."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from gim_core import CELL_TEXELS
from gim_vae.layers import ResidualBlocks
from gim_vae.tensor_conversion import CELL_VALUES, from_cells, to_cells

# At 768 texels, a cell is about a sixteenth of a unit across.
DETAIL_GAIN = 16.0
# The centre decides where the surface is, so it gets most of the latents' variance.
CENTRE_GAIN = 4.0
# A neighbouring cell whose centre is further away than this belongs to another chart.
NEIGHBOUR_RADIUS = 0.25
MASK_LOGIT_GAIN = 4.0
NEIGHBOURHOOD_VALUES = 8 * 4


class RelativeCoder(nn.Module):
    """The networks see only differences between points, which bfloat16 holds well enough.

    They cannot learn where objects tend to be, so they generalise to unseen shapes, and from one
    coordinate system to the other. The decoder gets a cell's slopes from its neighbours' centres.
    """

    def __init__(self, latent_channels: int, width: int, layers: int) -> None:
        super().__init__()
        code = latent_channels - 3
        self.encoder = Network(
            CELL_VALUES + NEIGHBOURHOOD_VALUES, code + latent_channels, width, layers
        )
        self.decoder = Network(9 * code + NEIGHBOURHOOD_VALUES, CELL_VALUES, width, layers + 1)

    def compute_posterior(self, geometry: Tensor) -> Tensor:
        points, mask = to_cells(geometry).unflatten(3, (4, -1)).split(3, dim=3)
        centres = points.mean(dim=4)
        shape = torch.asinh(2 * DETAIL_GAIN * (points - centres[..., None]))
        inputs = [shape.flatten(3), mask.flatten(3) / 2, _encode_neighbourhood(centres)]
        learnt = self.encoder(torch.cat(inputs, dim=3)).float()
        return torch.cat([CENTRE_GAIN * centres, learnt], dim=3).permute(0, 3, 1, 2)

    def decode(self, latents: Tensor) -> Tensor:
        latents = latents.permute(0, 2, 3, 1)
        centres, code = latents[..., :3] / CENTRE_GAIN, latents[..., 3:]
        inputs = [code, 0.3 * _gather_neighbours(code).flatten(3), _encode_neighbourhood(centres)]
        shape, mask = self.decoder(torch.cat(inputs, dim=3)).float().split(3 * CELL_TEXELS**2, 3)
        points = centres[..., None] + shape.unflatten(3, (3, -1)) / DETAIL_GAIN
        return from_cells(torch.cat([points.flatten(3), MASK_LOGIT_GAIN * mask], dim=3))


class Network(nn.Module):
    def __init__(self, inputs: int, outputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(inputs, width), nn.Linear(width, outputs)
        self.blocks = ResidualBlocks(
            nn.Sequential(
                nn.LayerNorm(width),
                nn.Linear(width, 2 * width),
                nn.GELU(),
                nn.Linear(2 * width, width),
            )
            for _ in range(layers)
        )
        self.last.weight.data *= 0.1

    def forward(self, cells: Tensor) -> Tensor:
        return self.last(self.blocks(self.first(cells.to(self.first.weight.dtype))))


def _gather_neighbours(cells: Tensor) -> Tensor:
    """(B, H, W, K) to (B, H, W, 8, K). The image's boundary is replicated."""
    height, width = cells.shape[1:3]
    padded = pad(cells.permute(0, 3, 1, 2), (1, 1, 1, 1), "replicate").permute(0, 2, 3, 1)
    shifts = [divmod(index, 3) for index in range(9) if index != 4]
    return torch.stack([padded[:, y : y + height, x : x + width] for y, x in shifts], dim=3)


def _encode_neighbourhood(centres: Tensor) -> Tensor:
    """The offset to each neighbour, attenuated beyond `NEIGHBOUR_RADIUS`, and its weight."""
    offsets = _gather_neighbours(centres) - centres[..., None, :]
    near = 1 / (1 + (offsets.square().sum(dim=4, keepdim=True) / NEIGHBOUR_RADIUS**2).square())
    return torch.cat([torch.asinh(DETAIL_GAIN * offsets * near), near], dim=4).flatten(3)
