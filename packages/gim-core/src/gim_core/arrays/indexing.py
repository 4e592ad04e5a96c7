"""Indexing in kernels."""

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel


@compile_lean_kernel
def as_index(value: int) -> int:
    """`value` as unsigned, which spares numba the test for a negative index in a hot loop."""
    return np.uint64(value)  # type: ignore[return-value]
