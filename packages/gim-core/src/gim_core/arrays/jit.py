"""How this package compiles its inner loops."""

from collections.abc import Callable

import numba

from gim_core.arrays.kernel_cache import KernelCache


def compile_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Load the machine code on first use, or else compile and cache it."""
    return _compile_lazily(function)


def compile_lean_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """`compile_kernel` without reference counting, for a `function` that allocates no array.

    Counting takes half the time of a loop that calls other kernels at every step.
    """
    return _compile_lazily(function, _nrt=False, forceinline=True)


def _compile_lazily[Function: Callable[..., object]](
    function: Function, **options: bool
) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if dispatcher is not function:  # With NUMBA_DISABLE_JIT, it is.
        dispatcher._cache = KernelCache(function)
    return dispatcher
