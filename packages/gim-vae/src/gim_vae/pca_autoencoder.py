"""The "pca" design: a linear map of each cell, with a small residual network in each direction."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from gim_vae.layers import ResidualBlocks
from gim_vae.tensor_conversion import CELL_VALUES, from_cells, to_cells

# The mask's weight relative to the coordinates, which sets its fraction of the initial latents.
MASK_WEIGHT = 0.125
MASK_LOGIT_GAIN = 4.0


class PcaCoder(nn.Module):
    """Charts are smooth, so the cells' principal components explain most of the variance.

    That path stays in float32, because bfloat16 is too coarse for positions. Its encoding half is
    never trained, so the latents keep their scale and their meaning.
    """

    axes: Tensor
    offset: Tensor

    def __init__(self, latent_channels: int, width: int, layers: int) -> None:
        super().__init__()
        self.register_buffer("axes", torch.zeros(latent_channels, CELL_VALUES))
        self.register_buffer("offset", torch.zeros(latent_channels))
        self.restore = nn.Linear(latent_channels, CELL_VALUES)
        self.encoder = Residual(CELL_VALUES, 2 * latent_channels, width, layers, neighbours=False)
        self.decoder = Residual(latent_channels, CELL_VALUES, width, layers, neighbours=True)

    def compute_posterior(self, geometry: Tensor) -> Tensor:
        cells = _to_weighted_cells(geometry)
        correction, log_variance = self.encoder(cells).float().chunk(2, dim=-1)
        with torch.autocast(cells.device.type, enabled=False):
            mean = linear(cells, self.axes.float(), self.offset.float()) + correction
        return torch.cat([mean, log_variance], dim=-1).permute(0, 3, 1, 2)

    def decode(self, latents: Tensor) -> Tensor:
        latents = latents.permute(0, 2, 3, 1)
        correction = self.decoder(latents).float()
        with torch.autocast(latents.device.type, enabled=False):
            cells = linear(latents, self.restore.weight.float(), self.restore.bias.float())
            geometry = from_cells(cells + correction)
        return (
            geometry * geometry.new_tensor([1, 1, 1, MASK_LOGIT_GAIN / MASK_WEIGHT])[:, None, None]
        )

    def start_from(self, geometry: Tensor) -> None:
        cells = _to_weighted_cells(geometry).flatten(0, 2).cpu().double()
        mean = cells.mean(dim=0)
        axes = torch.linalg.eigh(cells.T.cov()).eigenvectors.flip(1)[:, : len(self.axes)]
        self.axes.copy_(axes.T)
        self.offset.copy_(-mean @ axes)
        self.restore.weight.copy_(axes)
        self.restore.bias.copy_(mean)


def _to_weighted_cells(geometry: Tensor) -> Tensor:
    return to_cells(geometry * geometry.new_tensor([1, 1, 1, MASK_WEIGHT])[:, None, None])


class Residual(nn.Module):
    """A network over (B, H, W, inputs) cells whose output starts at zero.

    With `neighbours`, it also sees the eight neighbouring cells, which smooths noisy latents.
    """

    def __init__(
        self, inputs: int, outputs: int, width: int, layers: int, neighbours: bool
    ) -> None:
        super().__init__()
        self.first = nn.Conv2d(inputs, width, 3 if neighbours else 1, padding="same")
        self.blocks = ResidualBlocks(
            nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
            for _ in range(layers)
        )
        self.last = nn.Linear(width, outputs)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)

    def forward(self, cells: Tensor) -> Tensor:
        hidden = self.first(cells.to(self.first.weight.dtype).permute(0, 3, 1, 2))
        return 0.25 * self.last(self.blocks(hidden.permute(0, 2, 3, 1)))
