"""A text-to-image model in diffusers' directory format."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn

from collab_control.errors import CollabError
from collab_control.families import select_adapter
from collab_control.fingerprints import (
    describe_tokenizer,
    fingerprint_denoiser,
    fingerprint_text_encoders,
    is_stored_in,
)
from collab_control.forward_passes import build_added_conditions
from collab_control.hub import is_hub_id, parse_revision, resolve_model_directory
from collab_control.loading import load_component, read_json
from collab_control.merging import copy_merged, copy_structure
from collab_control.protocols import (
    Autoencoder,
    DenoiserNetwork,
    Network,
    Pipeline,
    Scheduler,
    TextEncoder,
    Tokenizer,
)
from collab_control.runtime_settings import check_autoencoder, check_pipeline, get_freeu, set_freeu
from collab_control.saving import check_loadable, save_component, write_json
from collab_control.schedules import deserialise_scheduler, serialise_scheduler
from collab_control.text_encoding import EncoderPairs, TextConditioning, load_text_encoder

INDEX = "model_index.json"
# This package's entries in the index: the hub id and commit of a text encoder that is not stored.
TEXT_ENCODER_SOURCE, TEXT_ENCODER_REVISION = "_text_encoder_source", "_text_encoder_revision"
PIXEL_SCALE, FREEU = "_pixel_scale", "_freeu"
# Flux's configuration has no sample_size. This is its pipeline's.
DEFAULT_SAMPLE_SIZE = 128
ZERO_EMPTY = "force_zeros_for_empty_prompt"
COMPONENTS = ("scheduler", "text_encoder", "tokenizer", "vae", "text_encoder_2", "tokenizer_2")
NETWORKS = ("unet", "transformer", "vae", "text_encoder", "text_encoder_2")
# Repositories also hold pickles, half-precision copies and safety checkers, which are not fetched.
FILES = (
    "*/*.json",
    "tokenizer*/*",
    *(
        f"{component}/*model{shard}.safetensors"
        for component in NETWORKS
        for shard in ("", "-?????-of-?????")
    ),
)


class Base(nn.Module):
    """The components of a pipeline that Collaborative Control needs.

    Args:
        denoiser: The UNet of Stable Diffusion, or the transformer of PixArt, Sana or Flux.
        scheduler: Its configuration fixes the noise schedule and what the denoiser predicts.
        vae: An `AutoencoderKL` or `AutoencoderDC`, or None for a model that works on pixels.
        text_encoder_source: If it is a hub id, `save_pretrained` stores it and the encoder's
            commit instead of the encoder.
        text_encoder_2, tokenizer_2: SDXL's and Flux's.
        zero_empty: Whether SDXL embeds "" as zeros.
        pixel_scale: Without a `vae`, the factor on the pixels. Large patches average the noise
            away, and a factor below 1 keeps their colours from being decided in the first step.
    """

    def __init__(
        self,
        denoiser: DenoiserNetwork,
        scheduler: Scheduler,
        text_encoder: TextEncoder,
        tokenizer: Tokenizer,
        vae: Autoencoder | None = None,
        text_encoder_source: str | None = None,
        *,
        text_encoder_2: TextEncoder | None = None,
        tokenizer_2: Tokenizer | None = None,
        zero_empty: bool = False,
        pixel_scale: float = 1.0,
    ) -> None:
        super().__init__()
        self.adapter = select_adapter(denoiser)
        if text_encoder is None:
            raise CollabError("expected a text-to-image model with its first text encoder")
        if vae is not None:
            check_autoencoder(vae)
            if self.adapter.get_latent_channels(denoiser) != vae.config.latent_channels:
                raise CollabError(
                    "expected a text-to-image model, got one that also takes an image"
                )
        self.denoiser, self.scheduler, self.vae = denoiser, scheduler, vae
        self.text_encoder, self.tokenizer = text_encoder, tokenizer
        self.text_encoder_2, self.tokenizer_2 = text_encoder_2, tokenizer_2
        self.text_encoder_source, self.zero_empty = text_encoder_source, zero_empty
        self.pixel_scale = pixel_scale
        self.source: str | None = None
        self.revision: str | None = None
        self.offload_device: torch.device | None = None

    @classmethod
    def from_pretrained(
        cls,
        source: str | os.PathLike[str],
        *,
        subfolder: str | None = None,
        revision: str | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> Base:
        """Load a directory or a hub id. Only safetensors weights are read."""
        resolve = partial(resolve_model_directory, source, revision=revision, subfolder=subfolder)
        index = read_json(resolve([INDEX]) / INDEX)
        names = [
            name for name in ("unet", "transformer", *COMPONENTS) if index.get(name, [None])[0]
        ]
        required = [f"{name}/*.safetensors" if name in NETWORKS else f"{name}/*" for name in names]
        directory = resolve(required, fetched=(INDEX, *FILES))
        # SDXL's autoencoder overflows in float16.
        dtypes = {"vae": torch.float32} if dtype == torch.float16 else {}
        components = {
            name: load_component(
                directory / name, index[name][0], index[name][1], dtypes.get(name, dtype)
            )
            for name in names
        }
        if text_source := index.get(TEXT_ENCODER_SOURCE):
            components["text_encoder"], components["tokenizer"] = load_text_encoder(
                text_source, revision=index.get(TEXT_ENCODER_REVISION), dtype=dtype
            )
        base = cls._assemble_components(components, index, directory if subfolder else source)
        base.revision = parse_revision(directory)
        set_freeu(base.denoiser, index.get(FREEU))
        return base.eval()

    @classmethod
    def from_pipeline(cls, pipeline: Pipeline) -> Base:
        """Use the components of a diffusers pipeline that is already loaded."""
        check_pipeline(pipeline)
        return cls._assemble_components(pipeline.components, pipeline.config, pipeline.name_or_path)

    @classmethod
    def _assemble_components(
        cls,
        components: Mapping[str, Any],
        index: Mapping[str, Any],
        source: str | os.PathLike[str] | None,
    ) -> Base:
        arguments: dict[str, Any] = {name: components.get(name) for name in COMPONENTS}
        arguments["denoiser"] = components.get("unet", components.get("transformer"))
        base = cls(
            **arguments,
            text_encoder_source=index.get(TEXT_ENCODER_SOURCE),
            zero_empty=index.get(ZERO_EMPTY, "text_encoder_2" in components),
            pixel_scale=index.get(PIXEL_SCALE, 1.0),
        )
        if source:
            base.source = str(source if is_hub_id(source) else Path(source).resolve())
        return base

    def save_pretrained(
        self, directory: str | os.PathLike[str], *, dtype: torch.dtype | None = None
    ) -> None:
        """Write diffusers' directory format, with any LoRA merged, and the denoiser in `dtype`."""
        directory, merged = Path(directory), self.copy_merged()
        merged.scheduler = deserialise_scheduler(serialise_scheduler(self.scheduler))
        if dtype is not None:
            merged.denoiser.type(dtype)
        components = merged._get_components()
        index: dict[str, Any] = {"_class_name": "DiffusionPipeline", ZERO_EMPTY: self.zero_empty}
        if self.pixel_scale != 1:
            index[PIXEL_SCALE] = self.pixel_scale
        if freeu := get_freeu(self.denoiser):
            index[FREEU] = freeu
        if merged._has_hub_text_encoder():
            index[TEXT_ENCODER_SOURCE] = self.text_encoder_source
            if revision := parse_revision(Path(self.text_encoder.name_or_path)):
                index[TEXT_ENCODER_REVISION] = revision
            del components["text_encoder"], components["tokenizer"]
        for name, component in components.items():
            check_loadable(name, component)
        for name, component in components.items():
            save_component(component, directory / name)
            index[name] = [type(component).__module__.partition(".")[0], type(component).__name__]
        write_json(directory / INDEX, index)
        self.source = self.source or str(directory.resolve())

    def is_stored_in(self, directory: Path) -> bool:
        """Whether loading `directory` would give these weights and tokenizers, in any precision."""
        if not (directory / INDEX).is_file():
            return False
        index, components = read_json(directory / INDEX), self._get_components()
        del components["scheduler"]
        if index.get(TEXT_ENCODER_SOURCE):
            if not self._has_hub_text_encoder():
                return False
            del components["text_encoder"], components["tokenizer"]
        return index.get(PIXEL_SCALE, 1.0) == self.pixel_scale and all(
            _is_component_stored(component, directory / name)
            for name, component in components.items()
        )

    def _has_hub_text_encoder(self) -> bool:
        """Whether the text encoder and its tokenizer are still those that the hub has."""
        directory = Path(self.text_encoder.name_or_path)
        return is_hub_id(self.text_encoder_source or "") and all(
            _is_component_stored(each, directory) for each in (self.text_encoder, self.tokenizer)
        )

    def _get_components(self) -> dict[str, Any]:
        """By their names in the index."""
        components = {name: getattr(self, name) for name in COMPONENTS}
        components[self.adapter.component_name] = self.denoiser
        return {name: each for name, each in components.items() if each is not None}

    def copy_frozen(self) -> Base:
        """A copy that shares these weights' memory, and can be moved or cast on its own."""
        return copy_structure(self, self.tokenizer, self.tokenizer_2).eval()

    def copy_merged(self) -> Base:
        """Likewise, with LoRA layers merged and projections unfused."""
        merged = self.copy_frozen()
        for name, network in list(merged.named_children()):
            setattr(merged, name, copy_merged(network))
        return merged

    @property
    def pixels_per_latent(self) -> int:
        if self.vae is None:
            return 1
        config = self.vae.config
        return 2 ** (len(config.get("block_out_channels") or config.encoder_block_out_channels) - 1)

    @property
    def latent_channels(self) -> int:
        return self.adapter.get_latent_channels(self.denoiser)

    @property
    def sample_size(self) -> int:
        """The edge length of the latents that the denoiser was trained on."""
        return self.denoiser.config.get("sample_size", DEFAULT_SAMPLE_SIZE)

    @property
    def patch_size(self) -> int:
        """The edge length of a token, in latents."""
        return self.adapter.get_patch_size(self.denoiser)

    @property
    def text_width(self) -> int:
        """The width of the embedded tokens that the denoiser takes."""
        return self.adapter.get_text_width(self.denoiser)

    @property
    def device(self) -> torch.device:
        """Where the denoiser runs."""
        return self.offload_device or self.denoiser.device

    def compute_fingerprint(self) -> str:
        """A digest of the denoiser's signs, which training changes and casting does not."""
        return fingerprint_denoiser(self.denoiser)

    def compute_text_fingerprint(self) -> str:
        """Likewise, a digest of the text encoders and their tokenizers."""
        return fingerprint_text_encoders(self._list_text_encoders())

    def _list_text_encoders(self) -> EncoderPairs:
        first = self.text_encoder, self.tokenizer
        if self.text_encoder_2 is None or self.tokenizer_2 is None:
            return [first]
        return [first, (self.text_encoder_2, self.tokenizer_2)]

    @torch.no_grad()
    def embed(
        self, prompts: Sequence[str], negative_prompts: Sequence[str] = ()
    ) -> TextConditioning:
        """One row for each of the `prompts`, and then for each of the `negative_prompts`."""
        pairs = self._list_text_encoders()
        text = self.adapter.embed_prompts(pairs, prompts, negative_prompts, self.zero_empty)
        return text.to(self.offload_device)

    @torch.no_grad()
    def to_latents(self, images: Tensor) -> Tensor:
        """Convert (B, 3, H, W) images in [-1, 1] to the denoiser's input."""
        channel_count = self.latent_channels if self.vae is None else self.vae.config.in_channels
        check_channels("images", [images], [channel_count])
        if self.vae is None:
            return images * self.pixel_scale
        config, encoded = (
            self.vae.config,
            self.vae.encode(images.to(self.offload_device, self.vae.dtype)),
        )
        latents = encoded.latent if "latent" in encoded else encoded.latent_dist.mode()
        return (latents.float() - (config.get("shift_factor") or 0)) * config.scaling_factor

    @torch.no_grad()
    def to_images(self, latents: Tensor) -> Tensor:
        """The inverse of `to_latents`. One image is decoded at a time, which bounds the memory."""
        check_channels("latents", [latents], [self.latent_channels])
        if self.vae is not None:
            config = self.vae.config
            scaled = latents / config.scaling_factor + (config.get("shift_factor") or 0)
            scaled = scaled.to(self.offload_device, self.vae.dtype)
            latents = torch.cat([self.vae.decode(one).sample for one in scaled.split(1)])
        return (latents.float() / self.pixel_scale).clamp(-1, 1)

    def forward(
        self, noisy: Sequence[Tensor], timesteps: Tensor, text: TextConditioning
    ) -> tuple[Tensor]:
        """Denoise alone. Takes and returns one-element sequences, as `CollabModel` does pairs."""
        check_channels("latents", noisy[:1], [self.latent_channels])
        latents = noisy[0].to(self.denoiser.dtype)
        added = build_added_conditions(latents, text, self.pixels_per_latent)
        prediction = self.adapter.call_network(self.denoiser, latents, timesteps, text, added)
        # Some models append a predicted variance, which is not used.
        return (prediction[:, : latents.shape[1]],)


def _is_component_stored(component: Network | Tokenizer, directory: Path) -> bool:
    if isinstance(component, nn.Module):
        return is_stored_in(cast(Network, component), directory)
    if not (directory / "tokenizer_config.json").is_file():
        return False
    stored = load_component(directory, "transformers", type(component).__name__)
    return describe_tokenizer(stored) == describe_tokenizer(cast(Tokenizer, component))


def check_channels(name: str, tensors: Sequence[Tensor], channel_counts: Sequence[int]) -> None:
    """Require one (B, C, H, W) tensor for each of the `channel_counts`, all with the same B."""
    if len(tensors) != len(channel_counts) or any(
        tensor.ndim != 4 or tensor.shape[:2] != (len(tensors[0]), count)
        for tensor, count in zip(tensors, channel_counts, strict=True)
    ):
        expected = " and ".join(f"(B, {count}, H, W)" for count in channel_counts)
        actual = " and ".join(str(tuple(tensor.shape)) for tensor in tensors)
        raise CollabError(f"expected {name} of shape {expected}, got {actual}")
