"""What this package uses of diffusers' and transformers' objects."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

import torch
from torch import Tensor, nn

if TYPE_CHECKING:
    from diffusers.configuration_utils import FrozenDict
    from diffusers.schedulers.scheduling_utils import SchedulerOutput
    from diffusers.utils import BaseOutput
    from transformers import BatchEncoding, PreTrainedConfig
    from transformers.utils import ModelOutput


class Component(Protocol):
    """An entry of a diffusers pipeline."""

    def save_pretrained(self, directory: Path, /) -> object: ...


class Network(Component, Protocol):
    """A component that is an `nn.Module`."""

    @property
    def device(self) -> torch.device: ...
    @property
    def dtype(self) -> torch.dtype: ...
    def parameters(self) -> Iterator[nn.Parameter]: ...
    def named_parameters(self) -> Iterator[tuple[str, nn.Parameter]]: ...
    def named_modules(self) -> Iterator[tuple[str, nn.Module]]: ...
    def modules(self) -> Iterator[nn.Module]: ...
    def state_dict(self) -> dict[str, Tensor]: ...
    def load_state_dict(self, weights: Mapping[str, Tensor], /, strict: bool = True) -> object: ...
    def num_parameters(self) -> int: ...
    def requires_grad_(self, requires_grad: bool = True) -> Self: ...
    def type(self, dtype: torch.dtype, /) -> Self: ...
    def to(self, device: torch.device, /, *, memory_format: torch.memory_format = ...) -> Self: ...


class DenoiserNetwork(Network, Protocol):
    """One of the classes in `families.ADAPTERS`."""

    config: FrozenDict
    is_gradient_checkpointing: bool

    def __call__(self, latents: Tensor, /, **conditions: object) -> BaseOutput: ...
    def enable_gradient_checkpointing(self) -> None: ...


class Autoencoder(Network, Protocol):
    """An `AutoencoderKL` or an `AutoencoderDC`."""

    config: FrozenDict

    def encode(self, images: Tensor, /) -> BaseOutput: ...
    def decode(self, latents: Tensor, /) -> BaseOutput: ...


class TextEncoder(Network, Protocol):
    """A transformers model whose first output is its (B, T, D) hidden states."""

    config: PreTrainedConfig
    name_or_path: str

    def __call__(self, token_ids: Tensor, /, **options: object) -> ModelOutput: ...


class Tokenizer(Component, Protocol):
    """A transformers tokenizer."""

    model_max_length: int
    unk_token_id: int | None

    def __call__(self, text: str | list[str], /, **options: object) -> BatchEncoding: ...
    def get_vocab(self) -> dict[str, int]: ...


class Scheduler(Component, Protocol):
    """A diffusers scheduler. The `FlowMatch` classes lack the last four members."""

    config: FrozenDict
    compatibles: Sequence[type[Scheduler]]
    timesteps: Tensor
    order: int

    @classmethod
    def from_config(cls, config: Mapping[str, Any], /) -> Self: ...
    def set_timesteps(self, step_count: int | None, /, **options: object) -> None: ...
    def step(
        self, prediction: Tensor, timestep: Tensor, latents: Tensor, /, **options: object
    ) -> SchedulerOutput: ...

    alphas_cumprod: Tensor
    init_noise_sigma: float

    def add_noise(self, clean: Tensor, noise: Tensor, timesteps: Tensor, /) -> Tensor: ...
    def scale_model_input(self, latents: Tensor, timestep: Tensor, /) -> Tensor: ...


class FlowScheduler(Scheduler, Protocol):
    """A scheduler that follows a flow-matching schedule."""

    sigmas: Tensor


class Pipeline(Protocol):
    """A loaded diffusers text-to-image pipeline."""

    components: Mapping[str, Any]
    config: FrozenDict
    name_or_path: str | None
