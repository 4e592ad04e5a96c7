"""IP-Adapter (Ye et al. 2023) on the frozen base, to steer it with an image (GIMDiffusion 4.2)."""

import os
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn

from collab_control.base import Base
from collab_control.errors import CollabError
from collab_control.hub import resolve_model_directory
from collab_control.loading import ZeroInitialisation, load_component

# For each attention block, (2, N, 2 × width) keys and values: of the image, then of no image.
StyleEmbeddings = Sequence[Tensor]

REPOSITORY = "h94/IP-Adapter"
# The published adapters, by the width of the text that their base attends to.
PUBLISHED = {
    768: "models/ip-adapter_sd15.safetensors",
    2048: "sdxl_models/ip-adapter_sdxl.safetensors",
}
ENCODER_FILES = ("image_encoder/config.json", "image_encoder/model.safetensors")


class IPAdapter(nn.Module):
    """Encodes an image as the `style` that `sample` takes. The base is not changed."""

    def __init__(self, encoder: nn.Module, projection: nn.Module, layers: Sequence[Tensor]) -> None:
        super().__init__()
        self.encoder, self.projection = encoder, projection
        self.layers = nn.ParameterList(layers)

    @classmethod
    def from_pretrained(cls, base: Base, source: str | os.PathLike[str] | None = None) -> IPAdapter:
        """Load the published adapter for this base, from the hub or a copy of its repository.

        `source` may also be one plain or "plus" .safetensors file, with `image_encoder` beside it.
        """
        file = _resolve_adapter_file(base, source)
        weights = {name: value.float() for name, value in load_file(file).items()}
        groups = [
            {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
            for prefix in ("image_proj.", "ip_adapter.")
        ]
        # Files number every attention layer, in the order that the UNet declares them.
        declared = base.adapter.list_declared_attentions(base.denoiser)
        names = [
            (f"{2 * declared.index(block.attn2) + 1}.to_{part}_ip.weight", block.attn2)
            for block in base.adapter.list_attention_blocks(base.denoiser)
            for part in "kv"
        ]
        expected = {name: attention.to_k.weight.shape for name, attention in names}
        if expected != {name: value.shape for name, value in groups[1].items()}:
            raise CollabError(f"{file}: is not an IP-Adapter for this base; its layers do not fit")
        parts = [groups[1][name] for name, _ in names]
        directory = resolve_model_directory(file.parent, ENCODER_FILES) / "image_encoder"
        encoder = load_component(directory, "transformers", "CLIPVisionModelWithProjection")
        with ZeroInitialisation():
            projection = base.adapter.build_image_projection(base.denoiser, groups[0])
        input_weight = next(
            v for k, v in groups[0].items() if k in ("proj.weight", "proj_in.weight")
        )
        feature_width = (
            encoder.config.hidden_size if "latents" in groups[0] else encoder.config.projection_dim
        )
        if input_weight.shape[1] != feature_width:
            raise CollabError(f"{file}: needs another image encoder than the one beside it")
        layers = [torch.cat(pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
        return cls(encoder, projection, layers).requires_grad_(False).eval()

    @torch.no_grad()
    def forward(self, picture: Image.Image, strength: float = 1.0) -> StyleEmbeddings:
        """A `strength` of 0 changes nothing, and at 1 the image weighs as much as the prompt."""
        resolution = self.encoder.config.image_size  # type: ignore[union-attr]
        processor = transformers.CLIPImageProcessorPil(size=resolution, crop_size=resolution)
        pixels = processor(picture, return_tensors="pt").pixel_values.to(self.layers[0])
        if hasattr(self.projection, "latents"):
            outputs = self.encoder(torch.cat([pixels, 0 * pixels]), output_hidden_states=True)
            features = outputs.hidden_states[-2]
        else:
            features = self.encoder(pixels).image_embeds
            features = torch.cat([features, 0 * features])
        tokens = self.projection(features)
        pairs = ((tokens @ layer.T).chunk(2, dim=-1) for layer in self.layers)
        return [torch.cat([keys, strength * values], dim=-1) for keys, values in pairs]


def _resolve_adapter_file(base: Base, source: str | os.PathLike[str] | None) -> Path:
    if not base.adapter.supports_ip_adapter:
        raise CollabError(
            "no IP-Adapter matches this model's base; adapters are published for Stable "
            "Diffusion 1.5 and SDXL"
        )
    if source and Path(source).suffix == ".safetensors":
        if not Path(source).is_file():
            raise CollabError(f"{source}: no such file")
        return Path(source)
    name = PUBLISHED.get(base.denoiser.config.cross_attention_dim)
    if name is None:
        raise CollabError(
            "no published IP-Adapter matches this model's base, as they are for Stable Diffusion "
            "1.5 and SDXL, not 2.1; name the .safetensors file of an adapter of your own"
        )
    encoder_files = [f"{name.partition('/')[0]}/{file}" for file in ENCODER_FILES]
    return resolve_model_directory(source or REPOSITORY, [name, *encoder_files]) / name
