"""Layers that the designs share."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class SkipInitialisation(TorchFunctionMode):
    """Skips this thread's random initialisers. On `meta`, they would only import sympy."""

    def __torch_function__(
        self,
        func: Callable[..., object],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> object:
        if getattr(func, "__name__", "").endswith("uniform_"):
            return None
        return func(*args, **(kwargs or {}))


class ResidualBlocks(nn.ModuleList):
    """Adds each block's output to its input. `enable_gradient_checkpointing` sets both fields."""

    gradient_checkpointing = False
    _gradient_checkpointing_func: Callable[[nn.Module, Tensor], Tensor]

    def forward(self, hidden: Tensor) -> Tensor:
        recompute = self.gradient_checkpointing and torch.is_grad_enabled()
        for block in self:
            update = (
                self._gradient_checkpointing_func(block, hidden) if recompute else block(hidden)
            )
            hidden = hidden + update
        return hidden
