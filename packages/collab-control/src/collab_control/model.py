"""A frozen image model, a second branch, and the links between them (GIMDiffusion 3.2)."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

import torch
from diffusers.utils import PushToHubMixin
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from collab_control.base import Base, check_channels
from collab_control.branches import build_branch, copy_compatible_weights, denoise_joined
from collab_control.config import CollabConfig, CollabOptions
from collab_control.errors import CollabError
from collab_control.forward_passes import Steps, build_added_conditions
from collab_control.graphs import discard_graphs
from collab_control.headers import (
    CONFIG,
    adapt_given_base,
    build_header,
    read_header,
    restore_named_base,
)
from collab_control.hub import resolve_model_directory
from collab_control.loading import ZeroInitialisation, describe_mismatch
from collab_control.merging import copy_merged
from collab_control.protocols import DenoiserNetwork, Pipeline
from collab_control.quantisation import dequantise_weights, quantise_weights
from collab_control.references import load_named_base
from collab_control.runtime_settings import check_hooks, check_restated_modules
from collab_control.saving import check_layers, share_weights, write_json
from collab_control.text_encoding import TextConditioning

if TYPE_CHECKING:
    from collab_control.offloading import OffloadPipeline

WEIGHTS = "model.safetensors"
# Regions of one class share their code, which is compiled again for each shape. The default is 8.
REGION_RECOMPILE_LIMIT = 256
BaseSource = Base | Pipeline | str | os.PathLike[str]


class LinkLayer(nn.Linear):
    """One per-token linear layer over both streams, added to both.

    It starts at zero, so an untrained model's image output is exactly the base.
    """

    def __init__(self, image_width: int, other_width: int, rank: int | None = None) -> None:
        width = image_width + other_width
        super().__init__(rank or width, width)
        self.widths = [image_width, other_width]
        self.projection = nn.Linear(width, rank, bias=False) if rank else None

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input if self.projection is None else self.projection(input))

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.weight)
        nn.init.zeros_(self.bias)

    def exchange_streams(self, image: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
        if image.shape[1] != other.shape[1]:
            raise CollabError(
                f"the base has {image.shape[1]} tokens and the branch {other.shape[1]}; "
                "choose sizes and patches that give both one grid"
            )
        joined = torch.cat([image.to(other.dtype), other], dim=-1)
        to_image, to_other = self(joined).split(self.widths, dim=-1)
        return image + to_image.to(image.dtype), other + to_other


class CollabModel(nn.Module, PushToHubMixin):
    """Denoises an image and a pixel-aligned second modality together.

    `self.base` is a frozen copy of `base` on the same memory, so nothing done to this model
    reaches the caller's.
    """

    def __init__(self, base: Base, config: CollabConfig) -> None:
        super().__init__()
        check_hooks(base.modules())
        check_restated_modules(base.denoiser, base.adapter.list_attention_blocks(base.denoiser))
        self.base, self.config = base.copy_frozen(), config
        self.branch, self.links = _build_own_networks(base, config)
        if config.joined:
            copy_compatible_weights(base.denoiser, self.branch)
        self.gradient_checkpointing = base.denoiser.is_gradient_checkpointing
        self.offload_pipeline: OffloadPipeline | None = None
        self.compiled_blocks = self.compiled_regions = self.cuda_graphs = False

    @classmethod
    def wrap(
        cls, pipeline: BaseSource, channels: int, **config: Unpack[CollabOptions]
    ) -> CollabModel:
        """Build a fresh branch of `channels` beside a hub id, a directory, a pipeline or a `Base`.

        Other keywords are `CollabConfig`'s. Both sizes default to the base's own.
        """
        base = _as_base(pipeline)
        size = config.get("image_size", config.get("size", base.sample_size))
        settings: dict[str, Any] = {"size": size, "image_size": size}
        settings |= {**base.adapter.sampling_defaults, **config}
        return cls(base, CollabConfig(channels, **settings)).to(base.denoiser.device)

    @property
    def device(self) -> torch.device:
        return self.base.offload_device or self.branch.device

    def enable_gradient_checkpointing(self) -> None:
        """Recompute both networks' activations in the backward pass, to save memory."""
        self.gradient_checkpointing = True

    def enable_block_compilation(self) -> None:
        """Compile each half of a block, for training. Blocks of one size share the result."""
        self.compiled_blocks = True

    def enable_region_compilation(self, backend: str | Callable[..., object] = "inductor") -> None:
        """Compile the ResNet and feed-forward blocks of both networks, for sampling."""
        for module in (*self.base.denoiser.modules(), *self.branch.modules()):
            if isinstance(module, self.base.adapter.region_classes):
                module.compile(backend=backend, fullgraph=True, dynamic=False)
        self.compiled_regions = True
        discard_graphs(self)

    def enable_cuda_graphs(self) -> None:
        """Have `sample` record its step on a CUDA device, once for each shape, and replay it."""
        self.cuda_graphs = True

    def enable_model_cpu_offload(
        self, gpu_id: int | None = None, device: str | torch.device | None = None
    ) -> None:
        """For sampling: move each component to the device only while it runs, as diffusers does.

        The denoiser, the branch and the links count as one. CUDA graphs are then not used.
        """
        from collab_control.offloading import CoupledNetworks, OffloadPipeline

        base = self.base
        networks = CoupledNetworks(base.denoiser, self.branch, self.links)
        pipeline = OffloadPipeline(base.text_encoder, base.text_encoder_2, networks, base.vae)
        pipeline.enable_model_cpu_offload(gpu_id, device)
        self.offload_pipeline, base.offload_device = pipeline, pipeline._offload_device

    def train(self, mode: bool = True) -> CollabModel:
        super().train(mode)
        self.base.eval()
        return self

    def forward(
        self, noisy: Sequence[Tensor], timesteps: Tensor, text: TextConditioning
    ) -> tuple[Tensor, Tensor]:
        """Predict for a pair of (B, C, H, W) latents, the image first, at (B,) timesteps."""
        check_channels("latents", noisy, [self.base.latent_channels, self.config.channels])
        if self.offload_pipeline:
            self.offload_pipeline.networks()
        with (
            torch._dynamo.config.patch(recompile_limit=REGION_RECOMPILE_LIMIT)
            if self.compiled_regions
            else nullcontext()
        ):
            return self._predict_pair(noisy, timesteps, text)

    def _predict_pair(
        self, noisy: Sequence[Tensor], timesteps: Tensor, text: TextConditioning
    ) -> tuple[Tensor, Tensor]:
        recompute = self.gradient_checkpointing and torch.is_grad_enabled()
        call = _call_compiled if self.compiled_blocks else _call_eager
        run = partial(checkpoint, call, use_reentrant=False) if recompute else call
        adapter = self.base.adapter
        added = build_added_conditions(
            noisy[0], text, self.base.pixels_per_latent, self.config.embedded_guidance
        )

        def start_pass(
            network: DenoiserNetwork, condition: TextConditioning, latents: Tensor
        ) -> Steps:
            latents = latents.to(next(network.parameters()).dtype)
            return adapter.start_forward_pass(network, latents, timesteps, condition, added, run)

        start_branch = partial(
            start_pass, self.branch, TextConditioning(text.states, text.mask, text.pooled)
        )
        if self.config.joined:
            return denoise_joined(
                start_branch, noisy, len(adapter.list_attention_blocks(self.branch))
            )
        image_pass = start_pass(self.base.denoiser, text, noisy[0])
        other_pass = start_branch(noisy[1])
        image, other = next(image_pass), next(other_pass)
        for link in self.links:
            image, other = call(LinkLayer.exchange_streams, cast(LinkLayer, link), image, other)
            image, other = image_pass.send(image), other_pass.send(other)
        return image[:, : noisy[0].shape[1]], other

    def get_own_weights(self) -> dict[str, Tensor]:
        """The weights of the branch and the links."""
        return _collect_weights(self.branch, self.links)

    def save_pretrained(
        self,
        directory: str | os.PathLike[str],
        *,
        dtype: torch.dtype | None = None,
        int8: bool = False,
        safe_serialization: bool = True,
        variant: None = None,
    ) -> None:
        """Write the branch and the links, with any LoRA merged, and the name of their base.

        No local path is stored: a base beside `directory` or beside one of its ancestors is named
        relatively. Any other local base, and one that differs from its source, is copied.

        Args:
            dtype: Of the stored weights. By default their own, or float16 with `int8`.
            int8: Whether large matrices take one byte a weight.
            safe_serialization, variant: `push_to_hub` passes these. Only the defaults are valid.
        """
        if not safe_serialization or variant is not None:
            raise CollabError("expected safe_serialization=True and variant=None")
        weights = _collect_weights(copy_merged(self.branch), self.links)
        with torch.device("meta"):
            expected = _collect_weights(*_build_own_networks(self.base, self.config))
        check_layers("the branch", weights, expected)
        if int8:
            weights = quantise_weights(weights, dtype or torch.float16)
        else:
            weights = {name: weight.to(dtype=dtype) for name, weight in weights.items()}
        directory = Path(directory)
        header = build_header(self.base, self.config, directory)
        directory.mkdir(parents=True, exist_ok=True)
        write_json(directory / CONFIG, header)
        save_file(
            {name: weight.contiguous() for name, weight in weights.items()}, directory / WEIGHTS
        )
        share_weights(directory)

    @classmethod
    def from_pretrained(
        cls,
        source: str | os.PathLike[str],
        base: BaseSource | None = None,
        *,
        subfolder: str | None = None,
        revision: str | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> CollabModel:
        """Load a directory or a hub id, with the base that it names, in `dtype`.

        A `base` that is given, as to `wrap`, needs only the architecture of the one that the model
        was trained beside. If it is already loaded, it keeps its dtype.
        """
        directory = resolve_model_directory(
            source, (CONFIG, WEIGHTS), ["base/*"], revision=revision, subfolder=subfolder
        )
        header = read_header(directory, name := os.fspath(source))
        if base is None:
            base = load_named_base(header, directory, source, subfolder, revision, dtype)
            restore_named_base(base, header, name)
        else:
            base = adapt_given_base(_as_base(base, dtype), header, name)
        with ZeroInitialisation(dtype):
            model = cls.wrap(base, **header["model"])
        weights = dequantise_weights(load_file(directory / WEIGHTS))
        if mismatch := describe_mismatch(weights, model.get_own_weights()):
            raise CollabError(f"{name}: {WEIGHTS} does not match {CONFIG} and the base: {mismatch}")
        model.branch.type(dtype)
        model.load_state_dict(weights, strict=False)
        return model.eval()


def _build_own_networks(base: Base, config: CollabConfig) -> tuple[DenoiserNetwork, nn.ModuleList]:
    branch = build_branch(base, config)
    widths = [base.adapter.list_block_widths(each) for each in (base.denoiser, branch)]
    if len(widths[0]) != len(widths[1]):
        raise CollabError(
            f"the branch needs the base's {len(widths[0])} attention layers, got {len(widths[1])}"
        )
    pairs = () if config.joined else zip(*widths, strict=True)
    return branch, nn.ModuleList(LinkLayer(a, b, config.link_rank) for a, b in pairs)


def _collect_weights(branch: DenoiserNetwork, links: nn.ModuleList) -> dict[str, Tensor]:
    weights = {f"branch.{name}": weight for name, weight in branch.state_dict().items()}
    return weights | links.state_dict(prefix="links.")


def _as_base(source: BaseSource, dtype: torch.dtype = torch.float32) -> Base:
    if isinstance(source, str | os.PathLike):
        return Base.from_pretrained(source, dtype=dtype)
    return source if isinstance(source, Base) else Base.from_pipeline(source)


def _call_eager[*Arguments, Result](
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    return function(*arguments)


def _call_compiled[*Arguments, Result](
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    return _compile_function(function)(*arguments)


@cache
def _compile_function(function: Callable[..., Any]) -> Callable[..., Any]:
    return torch.compile(function, dynamic=False)
