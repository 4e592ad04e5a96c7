"""The "tiles" design: one latent for each part, holding its box and its shape within that box."""

import math

import torch
from diffusers.utils.torch_utils import randn_tensor
from torch import Tensor, nn
from torch.nn.functional import pad, pixel_shuffle

from gim_core.image import RING_INDEX, RING_POINTS, ROW_COUNT, TILE_TEXELS
from gim_vae.pca_autoencoder import Residual
from gim_vae.tile_frames import MIN_HALF_EXTENT, align_frames, build_frames, fit_boxes

# Presence, the centre, the half extents, and two of the box's axes. The shape code follows them.
BOX_SPLIT = (1, 3, 3, 6)
BOX_CHANNELS = sum(BOX_SPLIT)
SHAPE_VALUES = ROW_COUNT * RING_POINTS * 3
# These give each group a deviation near 1.5. Extents are stored as square roots.
CENTRE_GAIN, EXTENT_GAIN, EXTENT_OFFSET, FRAME_GAIN, SHAPE_GAIN = 4.0, 6.0, 0.35, 1.5, 2.5
# A box within this angle of the world's axes is decoded as aligned with them.
ALIGNMENT_DEGREES = 1.5
REWEIGHTING_PASSES = 6


class TileCoder(nn.Module):
    """The encoder is linear in the shape and never trained, so latents keep their meaning.

    The decoder's residual network restores crisp edges from imprecise shape codes. With
    `cylindrical_centres`, a box's centre is stored as radius, azimuth and height (paper 4.4).
    """

    axes: Tensor
    mean: Tensor
    gains: Tensor

    def __init__(
        self, latent_channels: int, width: int, layers: int, cylindrical_centres: bool = False
    ) -> None:
        super().__init__()
        count, self.cylindrical_centres = latent_channels - BOX_CHANNELS, cylindrical_centres
        self.register_buffer("axes", torch.zeros(count, SHAPE_VALUES))
        self.register_buffer("mean", torch.zeros(SHAPE_VALUES))
        self.register_buffer("gains", torch.ones(count))
        self.decoder = Residual(count, SHAPE_VALUES, width, layers, neighbours=False)

    def encode(self, geometry: Tensor) -> Tensor:
        """(B, 4, R, R) to (B, C, R/18, R/18). An empty tile is -1 and then zeros."""
        charts, present = _split_charts(geometry)
        with torch.autocast(geometry.device.type, enabled=False):
            centres, half_extents, frames, shapes = fit_boxes(charts)
            if self.cylindrical_centres:
                x, y, z = centres.unbind(dim=1)
                centres = torch.stack([x.hypot(z), x.atan2(z) / torch.pi, y], dim=1)
            codes = [
                torch.ones_like(centres[:, :1]),
                CENTRE_GAIN * centres,
                EXTENT_GAIN * (half_extents.sqrt() - EXTENT_OFFSET),
                FRAME_GAIN * frames[:, :2].flatten(1),
                self._encode_shapes(shapes),
            ]
        latents = geometry.new_zeros(*present.shape, BOX_CHANNELS + len(self.axes))
        latents[..., 0] = -1
        latents[present] = torch.cat(codes, dim=1)
        return latents.permute(0, 3, 1, 2)

    def decode(self, latents: Tensor) -> Tensor:
        """(B, 4, R, R), in which every chart is closed exactly."""
        rows = latents.permute(0, 2, 3, 1).flatten(0, 2)
        presence, centres, extents, axes, codes = rows.split([*BOX_SPLIT, len(self.axes)], dim=1)
        shapes = self._decode_shapes(codes)
        with torch.autocast(latents.device.type, enabled=False):
            centres = centres / CENTRE_GAIN
            if self.cylindrical_centres:
                radius, azimuth, y = (centres * centres.new_tensor([1, torch.pi, 1])).unbind(dim=1)
                centres = torch.stack([radius * azimuth.sin(), y, radius * azimuth.cos()], dim=1)
            half_extents = (extents / EXTENT_GAIN + EXTENT_OFFSET).clamp(MIN_HALF_EXTENT**0.5) ** 2
            frames = build_frames(axes[:, :3], axes[:, 3:])
            aligned = align_frames(frames)
            cosines = (frames * aligned).sum(dim=2, keepdim=True).amin(dim=1, keepdim=True)
            frames = torch.where(
                cosines > math.cos(math.radians(ALIGNMENT_DEGREES)), aligned, frames
            )
            points = (shapes * half_extents[:, None]) @ frames + centres[:, None]
        charts = points.unflatten(1, (ROW_COUNT, RING_POINTS))
        poles = charts[:, [0, -1]].mean(dim=2, keepdim=True).expand(-1, -1, RING_POINTS, -1)
        charts = torch.cat([poles[:, :1], charts[:, 1:-1], poles[:, 1:]], dim=1)
        charts = charts[:, :, RING_INDEX[: RING_POINTS + 1]].permute(0, 3, 1, 2)
        logits = presence[..., None, None].expand(-1, -1, *charts.shape[2:])
        tiles = torch.cat([pad(charts, (0, 1, 0, 1)), pad(logits, (0, 1, 0, 1), value=-1)], dim=1)
        cells = tiles.reshape(len(latents), *latents.shape[2:], -1).permute(0, 3, 1, 2)
        return pixel_shuffle(cells, TILE_TEXELS)

    def compute_loss(
        self,
        geometry: Tensor,
        generator: torch.Generator | list[torch.Generator] | None,
        latent_noise: float,
    ) -> dict[str, Tensor]:
        """Errors within the boxes, of shapes decoded from codes with noise up to `latent_noise`."""
        charts, present = _split_charts(geometry)
        noise = randn_tensor((*present.shape, len(self.axes) + 1), generator, geometry.device)
        level, noise = noise[present].tensor_split([1], dim=1)
        with torch.autocast(geometry.device.type, enabled=False):
            _, half_extents, _, shapes = fit_boxes(charts)
            codes = self._encode_shapes(shapes)
        codes = codes + latent_noise * torch.special.ndtr(level) ** 2 * noise
        # A large part's error is the more visible.
        weights = half_extents.amax(dim=1).sqrt()[:, None, None]
        error = (weights * (self._decode_shapes(codes) - shapes)).unflatten(1, (ROW_COUNT, -1))
        slope = error.diff(dim=1).abs().sum() + (error - error.roll(1, dims=2)).abs().sum()
        count = present.numel() * SHAPE_VALUES
        return {"position": error.abs().sum() / count, "slope": slope / count}

    def start_from(self, geometry: Tensor) -> None:
        """Fit principal components, reweighted so that large, rare shapes are represented."""
        _, half_extents, _, shapes = fit_boxes(_split_charts(geometry)[0])
        shapes, sizes = shapes.flatten(1).cpu(), half_extents.amax(dim=1, keepdim=True).cpu()
        mean, weights = shapes.mean(dim=0), sizes / sizes.mean()
        centred = shapes - mean
        for _ in range(REWEIGHTING_PASSES):
            scatter = (centred * weights).T @ centred / len(shapes)
            axes = torch.linalg.eigh(scatter.double()).eigenvectors.flip(1)[:, : len(self.axes)]
            coefficients = centred @ axes.float()
            errors = sizes * (centred - coefficients @ axes.float().T).norm(dim=1, keepdim=True)
            weights = (weights + errors / errors.mean().clamp(min=1e-6)) / 2
        # Dividing by the root of the deviation is halfway to whitening.
        deviations = (coefficients.square().mean(dim=0) * 3 / SHAPE_VALUES).sqrt().clamp(min=2e-3)
        self.gains.copy_(SHAPE_GAIN * (3 / SHAPE_VALUES / deviations).sqrt())
        self.axes.copy_(axes.T)
        self.mean.copy_(mean)

    def _encode_shapes(self, shapes: Tensor) -> Tensor:
        return (shapes.flatten(1) - self.mean) @ self.axes.float().T * self.gains

    def _decode_shapes(self, codes: Tensor) -> Tensor:
        correction = self.decoder(codes[None, None]).float()[0, 0]
        with torch.autocast(codes.device.type, enabled=False):
            shapes = self.mean + (codes / self.gains) @ self.axes.float() + correction
        return shapes.unflatten(1, (-1, 3))


def _split_charts(geometry: Tensor) -> tuple[Tensor, Tensor]:
    """The (N, ROW_COUNT, RING_POINTS, 3) charts that are present, and (B, h, w) which those are."""
    tiles = geometry.unflatten(3, (-1, TILE_TEXELS)).unflatten(2, (-1, TILE_TEXELS))
    tiles = tiles.permute(0, 2, 4, 3, 5, 1)
    present = tiles[..., 0, 0, 3] > 0
    return tiles[..., :ROW_COUNT, :RING_POINTS, :3][present], present
