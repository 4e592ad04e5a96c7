"""Tensors that are expensive to compute, cached while memory allows."""

from collections.abc import Callable, Hashable

from torch import Tensor


class TensorCache:
    """Has no eviction, which would not raise the hit rate for uniformly sampled objects."""

    def __init__(self, budget_bytes: int) -> None:
        self.free_bytes = budget_bytes
        self.values: dict[Hashable, Tensor] = {}

    def get_or_compute(self, key: Hashable, compute: Callable[[], Tensor]) -> Tensor:
        """The result is shared, and must not be changed in place."""
        if (value := self.values.get(key)) is None:
            value = compute()
            if value.nbytes <= self.free_bytes:
                self.values[key] = value
                self.free_bytes -= value.nbytes
        return value
