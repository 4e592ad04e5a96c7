"""Muon (Jordan et al. 2024), with matrices of one shape orthogonalised in one batch."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

from collab_control import has_bfloat16
from gimdiff_train.training.distributed import gather_full_tensor, shard_like

# Wider matrices take fewer operations through their Gram matrix.
MIN_GRAM_ASPECT_RATIO = 1.5


class Muon(torch.optim.Muon):
    """Has torch's state and defaults, and scales its updates to the size of AdamW's.

    torch's own always computes in bfloat16, which is over 20 times slower where that is emulated.
    """

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                if weight.grad is not None:
                    by_shape[weight.shape].append(weight)
            for shape, weights in by_shape.items():
                directions = torch.stack(
                    [gather_full_tensor(x) for x in self._advance_momentum(weights, group)]
                )
                updates = _orthogonalise_matrices(directions, group).float()
                torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_add_(
                    weights,
                    [_match_sharding(*pair) for pair in zip(updates, weights, strict=True)],
                    alpha=-group["lr"] * 0.2 * max(shape) ** 0.5,
                )

    def _advance_momentum(self, weights: list[Any], group: dict[str, Any]) -> tuple[Tensor, ...]:
        """Return Nesterov's directions."""
        for weight in weights:
            if not self.state[weight]:
                self.state[weight]["momentum_buffer"] = torch.zeros_like(weight)
        buffers = [self.state[weight]["momentum_buffer"] for weight in weights]
        gradients = [weight.grad for weight in weights]
        torch._foreach_lerp_(buffers, gradients, 1 - group["momentum"])
        return torch._foreach_lerp(gradients, buffers, group["momentum"])


def _match_sharding(update: Tensor, weight: Tensor) -> Tensor:
    return shard_like(update, weight) if hasattr(weight, "placements") else update


def _orthogonalise_matrices(matrices: Tensor, group: dict[str, Any]) -> Tensor:
    """A quintic Newton-Schulz iteration on (N, rows, columns), over the smaller dimension."""
    tall = matrices.shape[1] > matrices.shape[2]
    result = matrices.mT if tall else matrices
    result = result / result.norm(dim=(1, 2), keepdim=True).clamp(min=group["eps"])
    if has_bfloat16(result.device):
        result = _iterate_directly(result.bfloat16().contiguous(), group)
    else:
        result = _iterate_in_float32(result.contiguous(), group)
    return (result.mT if tall else result).contiguous()


def _iterate_directly(matrices: Tensor, group: dict[str, Any]) -> Tensor:
    a, b, c = group["ns_coefficients"]
    for _ in range(group["ns_steps"]):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(
            matrices, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), matrices, beta=a
        )
    return matrices


def _iterate_in_float32(matrices: Tensor, group: dict[str, Any]) -> Tensor:
    """The same iteration, X ← P(X Xᵀ) X, in fewer operations, which bfloat16 is too coarse for.

    Every factor is a polynomial of the first Gram matrix, so all are symmetric and commute.
    """
    a, b, c = group["ns_coefficients"]

    def evaluate_polynomial(gram: Tensor) -> Tensor:
        factor = _multiply_symmetric(gram, gram).mul_(c).add_(gram, alpha=b)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        return factor

    if matrices.shape[2] < MIN_GRAM_ASPECT_RATIO * matrices.shape[1]:
        for _ in range(group["ns_steps"]):
            matrices = evaluate_polynomial(_multiply_symmetric(matrices, matrices.mT)) @ matrices
        return matrices
    gram = _multiply_symmetric(matrices, matrices.mT)
    product = factor = evaluate_polynomial(gram)
    for _ in range(group["ns_steps"] - 1):
        gram = _multiply_symmetric(factor, _multiply_symmetric(gram, factor))
        factor = evaluate_polynomial(gram)
        product = _multiply_symmetric(factor, product)
    return product @ matrices


def _multiply_symmetric(left: Tensor, right: Tensor) -> Tensor:
    """A product that is known to be symmetric, with its lower left quarter mirrored."""
    half = left.shape[1] // 2
    top = left[:, :half] @ right
    bottom = torch.cat([top[:, :, half:].mT, left[:, half:] @ right[:, :, half:]], dim=2)
    return torch.cat([top, bottom], dim=1)
