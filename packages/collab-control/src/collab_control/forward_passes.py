"""Forward passes that pause after every self-attention, and all else that differs by family.

Two coupled networks must advance layer by layer together, which two ordinary calls cannot do.
Each forward pass is a generator that restates one diffusers model's `forward` on that model's own
modules: it yields the (B, tokens, width) stream after a self-attention, is sent the stream to
continue with, and last yields the prediction. Nothing is patched or hooked.

Expensive functions are called through `run`, which may checkpoint or compile them. They are
module-level functions, so that all blocks and models share one compiled version.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from collab_control.config import EMBEDDED_GUIDANCE, CollabConfig
from collab_control.protocols import DenoiserNetwork
from collab_control.text_encoding import EncoderPairs, TextConditioning

Steps = Generator[Tensor, Tensor]
Run = Callable[..., Any]


class DenoiserAdapter(ABC):
    """One family of denoisers. It has no state, and serves a base and its branch alike.

    Attributes:
        component_name: The denoiser's key in model_index.json.
        is_convolutional: If so, rounding on a CPU depends on the thread count.
        supports_ip_adapter: Whether the forward pass reads `TextConditioning.style`.
        uniform_sigmas: Whether the family's pipeline spaces flow matching's noise levels itself.
        region_classes: The modules that `enable_region_compilation` compiles.
        sampling_defaults: The fields of `CollabConfig` whose defaults differ for this family.
    """

    component_name: ClassVar[str]
    is_convolutional: ClassVar[bool]
    supports_ip_adapter: ClassVar[bool] = False
    uniform_sigmas: ClassVar[bool] = False
    region_classes: ClassVar[tuple[type[nn.Module], ...]]
    sampling_defaults: ClassVar[Mapping[str, Any]] = MappingProxyType({})

    def check_network(self, network: DenoiserNetwork) -> None:  # noqa: B027
        """Raise unless `start_forward_pass` reproduces this base's configuration."""

    def get_latent_channels(self, network: DenoiserNetwork) -> int:
        """Of a base."""
        return network.config.in_channels

    def get_patch_size(self, network: DenoiserNetwork) -> int:
        """The edge length of a base's tokens, in latents."""
        return network.config.get("patch_size", 1)

    def get_text_width(self, network: DenoiserNetwork) -> int:
        return network.config.get("caption_channels") or network.config.cross_attention_dim

    @abstractmethod
    def list_attention_blocks(self, network: DenoiserNetwork) -> list[Any]:
        """The transformer blocks, in the order of the forward pass."""

    def list_block_widths(self, network: DenoiserNetwork) -> list[int]:
        width = network.config.num_attention_heads * network.config.attention_head_dim
        return [width] * len(self.list_attention_blocks(network))

    @abstractmethod
    def start_forward_pass(
        self,
        network: DenoiserNetwork,
        noisy: Tensor,
        timesteps: Tensor,
        text: TextConditioning,
        added: dict[str, Tensor],
        run: Run,
    ) -> Steps:
        """`added` is from `build_added_conditions`."""

    def call_network(
        self,
        network: DenoiserNetwork,
        noisy: Tensor,
        timesteps: Tensor,
        text: TextConditioning,
        added: dict[str, Tensor],
    ) -> Tensor:
        """The same prediction, from diffusers' own `forward`."""
        return network(
            noisy,
            timestep=timesteps,
            encoder_hidden_states=text.states.to(noisy.dtype),
            encoder_attention_mask=text.mask,
            added_cond_kwargs=added,
        ).sample

    @abstractmethod
    def build_branch(self, settings: Mapping[str, Any], config: CollabConfig) -> DenoiserNetwork:
        """A new network, which reads text only with `config.text_attention` (GIMDiffusion 3.4).

        In `settings`, channels and a `patch_size` refer to latents that are not packed.
        """

    @abstractmethod
    def embed_prompts(
        self,
        pairs: EncoderPairs,
        prompts: Sequence[str],
        negative_prompts: Sequence[str],
        zero_empty: bool,
    ) -> TextConditioning:
        """Embed `prompts` and then `negative_prompts`, as this family's diffusers pipeline does."""

    def list_declared_attentions(self, network: DenoiserNetwork) -> list[nn.Module]:
        """With `supports_ip_adapter`: cross-attentions, in the order of an adapter's file."""
        raise NotImplementedError

    def build_image_projection(
        self, network: DenoiserNetwork, weights: dict[str, Tensor]
    ) -> nn.Module:
        """With `supports_ip_adapter`: the module that has an adapter's `image_proj` weights."""
        raise NotImplementedError


def build_added_conditions(
    latents: Tensor,
    text: TextConditioning,
    pixels_per_latent: int,
    embedded_guidance: float = EMBEDDED_GUIDANCE,
) -> dict[str, Tensor]:
    """The uncropped image's size, for SDXL and the largest PixArt-alpha, and Flux's guidance."""
    ones = latents.new_ones((len(latents), 1), dtype=torch.float32)
    height, width = (ones * (length * pixels_per_latent) for length in latents.shape[2:])
    size = torch.cat([height, width], dim=1)
    if text.pooled is None:
        return {"resolution": size, "aspect_ratio": height / width}
    return {
        "text_embeds": text.pooled,
        "time_ids": torch.cat([size, 0 * size, size], dim=1),
        "guidance": ones[:, 0] * embedded_guidance,
    }
