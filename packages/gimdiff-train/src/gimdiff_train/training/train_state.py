"""The trained weights, their optimisers and their moving average: all that a checkpoint holds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from gimdiff_train.presets.schema import Schedule
from gimdiff_train.training.distributed import gather_full_tensor, shard_like
from gimdiff_train.training.muon import Muon

MAX_GRADIENT_NORM = 1.0


class TrainState:
    def __init__(self, stage: nn.Module, schedule: Schedule) -> None:
        self.weights = {name: p for name, p in stage.named_parameters() if p.requires_grad}
        self.ema_decay = schedule.ema
        self.averages = {k: p.detach().clone() for k, p in self.weights.items() if schedule.ema}
        # Muon takes the hidden matrices only; AdamW takes everything else.
        hidden = {
            name: weight
            for name, weight in self.weights.items()
            if schedule.optimiser == "muon"
            and weight.ndim == 2
            and name.endswith("weight")
            and ("blocks." in name or "links." in name)
        }
        rest = [(name, weight) for name, weight in self.weights.items() if name not in hidden]
        self.optimisers: list[Optimizer] = [
            AdamW(rest, betas=(0.9, 0.99), weight_decay=schedule.weight_decay, fused=True)
        ]
        if hidden:
            self.optimisers.append(Muon(list(hidden.items()), weight_decay=schedule.weight_decay))

    def clip_gradients(self) -> float:
        """Return their norm before clipping, which is the same in every process."""
        return float(
            gather_full_tensor(nn.utils.clip_grad_norm_(self.weights.values(), MAX_GRADIENT_NORM))
        )

    @torch.no_grad()
    def apply_step(self, step_index: int, learning_rate: float) -> None:
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate
            optimiser.step()
            optimiser.zero_grad()
        if self.averages:
            # The decay warms up, so that the random initial weights leave the average quickly.
            decay = min(self.ema_decay, (1 + step_index) / (10 + step_index))
            torch._foreach_lerp_([*self.averages.values()], [*self.weights.values()], 1 - decay)

    @contextmanager
    def use_averaged_weights(self) -> Iterator[None]:
        """Temporarily replace the weights with their moving average, if there is one."""
        self._swap_weights()
        try:
            yield
        finally:
            self._swap_weights()

    def iterate_tensors(self) -> Iterator[tuple[str, Tensor]]:
        """The whole state, gathered one tensor at a time. Every process must exhaust it."""
        for name, weight in self.weights.items():
            yield f"weights/{name}", gather_full_tensor(weight.detach())
            if self.averages:
                yield f"average/{name}", gather_full_tensor(self.averages[name])
            for optimiser in self.optimisers:
                for key, value in optimiser.state.get(weight, {}).items():
                    yield f"{key}/{name}", gather_full_tensor(value)

    @torch.no_grad()
    def load_tensors(self, tensors: Mapping[str, Tensor]) -> None:
        """The inverse of `iterate_tensors`, for any number of processes."""
        optimiser_by_name = {
            name: optimiser
            for optimiser in self.optimisers
            for name in optimiser.param_groups[0]["param_names"]
        }
        for entry, tensor in tensors.items():
            key, name = entry.split("/")
            weight = self.weights[name]
            tensor = shard_like(tensor, weight)
            if key == "weights":
                weight.copy_(tensor)
            elif key == "average":
                self.averages[name].copy_(tensor)
            else:
                optimiser_by_name[name].state[weight][key] = tensor

    @torch.no_grad()
    def _swap_weights(self) -> None:
        for name, average in self.averages.items():
            temporary = average.clone()
            average.copy_(self.weights[name])
            self.weights[name].copy_(temporary)
