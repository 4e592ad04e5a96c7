"""The geometry VAE (paper 3.1 and appendix A): one latent for each cell of texels, or each tile."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Unpack

import torch
from diffusers import ConfigMixin, ModelMixin
from diffusers.configuration_utils import register_to_config
from diffusers.utils.torch_utils import randn_tensor
from safetensors.torch import load_file
from torch import Tensor

from gim_core import CELL_TEXELS, Coordinates, GeometryImage, GimError
from gim_core.files import PathLike
from gim_core.image import TILE_TEXELS
from gim_vae.bounding_box import BOX_CHANNELS, apply_box, take_box
from gim_vae.layers import SkipInitialisation
from gim_vae.loss import KL_WEIGHT, Generators, compute_reconstruction_loss
from gim_vae.paper_autoencoder import PaperCoder
from gim_vae.pca_autoencoder import PcaCoder
from gim_vae.relative_autoencoder import RelativeCoder
from gim_vae.storage import CONFIG, HubOptions, locate_vae
from gim_vae.tensor_conversion import has_shared_cells, to_geometry_images, to_tensor
from gim_vae.tile_attributes import ATTRIBUTE_CHANNELS, apply_attributes, encode_attributes
from gim_vae.tile_autoencoder import TileCoder

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("weights")
Design = Literal["pca", "relative", "paper", "tiles"]
CODERS: dict[str, type[torch.nn.Module]] = {
    "pca": PcaCoder,
    "relative": RelativeCoder,
    "paper": PaperCoder,
}
DESIGNS = (*CODERS, "tiles")
# Training starts with almost no sampling noise, which would dominate the positions.
INITIAL_LOG_VARIANCE = -10


class GeometryVAE(ModelMixin, ConfigMixin):
    """Geometry image ↔ latents. It holds positions and the mask, and not the albedo.

    Its weights may have any floating-point dtype. Latents and decoded images are float32.

    Args:
        coordinates: Those that it was trained on.
        boxed: Whether the last three channels hold the bounding box, and the others the rest.
        part_names: For the "tiles" design, the names that decoded parts can have.
        cylindrical_centres: For the "tiles" design; see `TileCoder`.
    """

    _supports_gradient_checkpointing = True

    @register_to_config
    def __init__(
        self,
        latent_channels: int = 16,
        width: int = 128,
        layers: int = 2,
        coordinates: Coordinates = "cartesian",
        design: Design = "pca",
        boxed: bool = False,
        format_version: int = FORMAT_VERSION,
        part_names: Sequence[str] = ("part",),
        cylindrical_centres: bool = False,
    ) -> None:
        super().__init__()
        if format_version > FORMAT_VERSION:
            raise GimError(f"VAE format version {format_version} is too new; upgrade gim-vae")
        if design not in DESIGNS:
            raise GimError(f"expected the design {', '.join(DESIGNS)}, got {design!r}")
        if boxed and coordinates != "cartesian":
            raise GimError("a boxed VAE needs Cartesian coordinates")
        self.coder: Any = (
            TileCoder(latent_channels - ATTRIBUTE_CHANNELS, width, layers, cylindrical_centres)
            if design == "tiles"
            else CODERS[design](latent_channels - BOX_CHANNELS * boxed, width, layers)
        )
        self.register_buffer("latent_rms", torch.ones(()))

    @property
    def is_tiled(self) -> bool:
        return self.config.design == "tiles"

    @property
    def cell_texels(self) -> int:
        """The edge length of the square of texels that one latent represents."""
        return TILE_TEXELS if self.is_tiled else CELL_TEXELS

    @classmethod
    def from_pretrained(
        cls,
        source: PathLike | None = None,
        *,
        dtype: torch.dtype | None = None,
        torch_dtype: torch.dtype = torch.float32,
        subfolder: str | None = None,
        **hub_options: Unpack[HubOptions],
    ) -> GeometryVAE:
        """Load the VAE for 768×768 that ships with this package, or a directory or a hub id.

        `torch_dtype` is diffusers' older name for `dtype`.
        """
        directory = locate_vae(source or SHIPPED, subfolder or "", **hub_options)
        config = cls.load_config(directory)
        config.pop("_name_or_path", None)
        # diffusers' own loader would put every thread's new modules on `meta`, not only this one's.
        with torch.device("meta"), SkipInitialisation():
            vae = cls.from_config(config)
        weights = {
            name: weight.to(dtype or torch_dtype, copy=True)
            for path in directory.glob("diffusion*.safetensors")
            for name, weight in load_file(path).items()
        }
        for name, expected in vae.state_dict().items():
            if name in weights and weights[name].shape != expected.shape:
                raise GimError(
                    f"{directory}: {CONFIG} needs the shape {tuple(expected.shape)} for {name}, "
                    f"got {tuple(weights[name].shape)}"
                )
        if missing := vae.load_state_dict(weights, strict=False, assign=True).missing_keys:
            raise GimError(f"{directory}: its weights lack {missing[0]}, which {CONFIG} needs")
        return vae.eval()

    def save_pretrained(self, save_directory: PathLike, **options: object) -> None:
        """Write diffusers' format, with file modes that follow the umask."""
        super().save_pretrained(save_directory, **options)
        for path in Path(save_directory).glob("diffusion*.safetensors"):
            with suppress(PermissionError):  # FAT and some network file systems have no modes.
                shutil.copymode(path.with_name(CONFIG), path)

    @torch.no_grad()
    def encode(self, image: GeometryImage) -> Tensor:
        """(C, h, w) latents of about unit scale, one for each `cell_texels` square."""
        return self.encode_images([image])[0]

    @torch.no_grad()
    def encode_images(self, images: Sequence[GeometryImage]) -> Tensor:
        """(B, C, h, w), as `encode` gives for each."""
        if self.is_tiled and any(image.tiles is None for image in images):
            raise GimError(
                "this VAE needs images in the tiled layout; "
                "make them with `gimdiff prepare --preset tiled`"
            )
        if self.config.design in ("pca", "relative") and any(map(has_shared_cells, images)):
            raise GimError(
                "this VAE needs each chart in cells of its own; "
                f"make the image with gim_core.encode(..., cell_texels={CELL_TEXELS})"
            )
        latents = self.encode_batch(torch.stack([to_tensor(x) for x in images]).to(self.device))
        if self.is_tiled:
            latents[:, -ATTRIBUTE_CHANNELS:] = torch.stack([encode_attributes(x) for x in images])
        return latents

    @torch.no_grad()
    def decode(self, latents: Tensor, like: GeometryImage) -> GeometryImage:
        """The image for (C, h, w) latents, with the albedo, coordinates and units of `like`."""
        if latents.ndim != 3 or len(latents) != self.config.latent_channels:
            shape = f"({self.config.latent_channels}, h, w)"
            raise GimError(f"expected latents of shape {shape}, got {tuple(latents.shape)}")
        (image,) = self.decode_images(latents[None].to(self.device))
        kept = {name: getattr(like, name) for name in ("albedo_srgb", "coordinates", "centre")}
        return replace(image, scale=image.scale if self.is_tiled else like.scale, **kept)

    @torch.no_grad()
    def decode_images(
        self, latents: Tensor, albedo_srgb: Tensor | None = None
    ) -> list[GeometryImage]:
        """Pair (B, C, h, w) latents with (B, 3, A, A) albedo in [-1, 1], or with grey.

        The "tiles" design also restores the parts' names and factors, and the size in metres.
        One image is decoded at a time, which bounds the memory.
        """
        geometry = torch.cat([self.decode_batch(one) for one in latents.split(1)])
        images = to_geometry_images(geometry, albedo_srgb, self.config.coordinates)
        if not self.is_tiled:
            return images
        pairs = zip(images, latents[:, -ATTRIBUTE_CHANNELS:], strict=True)
        return [apply_attributes(*pair, self.config.part_names) for pair in pairs]

    def forward(
        self, geometry: Tensor, generator: Generators, latent_noise: float, squared_weight: float
    ) -> dict[str, Tensor]:
        """The training pass, which `vae_loss` calls and describes."""
        geometry = geometry.float()
        if self.is_tiled:
            return self.coder.compute_loss(geometry, generator, latent_noise)
        mean, log_variance = self.compute_posterior(geometry)
        uniform = torch.special.ndtr(randn_tensor((len(mean), 1, 1, 1), generator, mean.device))
        power = mean.square().mean(dim=(1, 2, 3), keepdim=True)
        variance = log_variance.exp() + (uniform**2 * latent_noise) ** 2 * power
        noise = variance.sqrt() * randn_tensor(mean.shape, generator, mean.device)
        decoded = self.decode_batch(mean + noise)
        divergence = (mean.square() + log_variance.exp() - 1 - log_variance).mean() / 2
        return compute_reconstruction_loss(geometry, decoded, squared_weight) | {
            "kl": KL_WEIGHT * divergence
        }

    def compute_posterior(self, geometry: Tensor) -> tuple[Tensor, Tensor]:
        """Mean and log variance, (B, C, h, w) each, of (B, 4, R, R) `to_tensor` images."""
        if geometry.ndim != 4 or geometry.shape[1] != 4 or geometry.shape[2] % self.cell_texels:
            raise GimError(
                f"expected (B, 4, R, R) with R a multiple of {self.cell_texels}, "
                f"got {tuple(geometry.shape)}"
            )
        geometry = geometry.float()
        if self.is_tiled:
            mean = torch.nn.functional.pad(
                self.coder.encode(geometry), (0,) * 5 + (ATTRIBUTE_CHANNELS,)
            )
            return mean, torch.full_like(mean, INITIAL_LOG_VARIANCE)
        geometry, box = take_box(geometry) if self.config.boxed else (geometry, None)
        mean, log_variance = self.coder.compute_posterior(geometry).chunk(2, dim=1)
        mean = mean / self.latent_rms
        if box is not None:
            box = box.expand(-1, -1, *mean.shape[2:])
            mean, log_variance = torch.cat([mean, box], 1), torch.cat([log_variance, 0 * box], 1)
        return mean, log_variance + INITIAL_LOG_VARIANCE

    def encode_batch(self, geometry: Tensor) -> Tensor:
        return self.compute_posterior(geometry)[0]

    def decode_batch(self, latents: Tensor) -> Tensor:
        """(B, 4, R, R): three coordinates, then the mask's logit."""
        if self.is_tiled:
            return self.coder.decode(latents[:, :-ATTRIBUTE_CHANNELS].float())
        shape, box = self._split_box_channels(latents.float())
        geometry = self.coder.decode(shape * self.latent_rms)
        return apply_box(geometry, box) if self.config.boxed else geometry

    @torch.no_grad()
    def start_from(self, geometry: Tensor) -> None:
        """Fit what can be fitted to these (B, 4, R, R) images without training."""
        geometry = geometry.float()
        if isinstance(self.coder, PcaCoder | TileCoder):
            self.coder.start_from(take_box(geometry)[0] if self.config.boxed else geometry)
        if isinstance(self.coder, PaperCoder):
            self.coder.initialise_pointwise()
        self.calibrate(geometry)

    @torch.no_grad()
    def calibrate(self, geometry: Tensor) -> None:
        """Rescale the latents of these images to a root mean square of 1."""
        if self.is_tiled:  # Its channels have fixed gains.
            return
        latents = torch.cat([self.encode_batch(image) for image in geometry.split(1)])
        self.latent_rms *= self._split_box_channels(latents)[0].square().mean().sqrt()

    def _split_box_channels(self, latents: Tensor) -> tuple[Tensor, ...]:
        return latents.tensor_split([latents.shape[1] - BOX_CHANNELS * self.config.boxed], dim=1)
