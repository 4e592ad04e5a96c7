"""Where a kernel's machine code is loaded from, and saved to.

Installing the package compiles the common kernels into `PRECOMPILED_DIRECTORY`. Any other kernel,
and every kernel after a change of CPU or of numba's version, goes to numba's writable cache.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from numba.core import caching
from numba.core.runtime import rtsys

PRECOMPILED_DIRECTORY = Path(__file__).with_name("precompiled")


class _PrecompiledLocator(caching.InTreeCacheLocator):
    def get_cache_path(self) -> str:
        return str(PRECOMPILED_DIRECTORY)

    def ensure_cache_path(self) -> None:
        """The directory is only read."""


class _PrecompiledImplementation(caching.CompileResultCacheImpl):
    _locator_classes = (_PrecompiledLocator,)


class _PrecompiledCache(caching.FunctionCache):
    _impl_class = _PrecompiledImplementation


class KernelCache(caching.NullCache):
    """Replaces a dispatcher's cache. It touches no file before the kernel's first call."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function

    @cached_property
    def _writable_cache(self) -> caching.Cache | None:
        # numba raises if NUMBA_CACHE_DIR, the install and the user's cache are all read-only. It
        # unpickles its cache, so a shared temporary directory is not a safe substitute.
        with suppress(RuntimeError):
            return caching.FunctionCache(self._function)
        return None

    def load_overload(self, sig: object, target_context: object) -> object:
        # numba's own method first registers every implementation that compiling could need, which
        # takes 0.25 s. Loading needs only the runtime's symbols.
        rtsys.initialize(target_context)
        result = None
        if PRECOMPILED_DIRECTORY.is_dir():
            result = _PrecompiledCache(self._function)._load_overload(sig, target_context)
        if result is None and self._writable_cache:
            with suppress(PermissionError):  # On Windows, another process is replacing the file.
                return self._writable_cache._load_overload(sig, target_context)
        return result

    def save_overload(self, sig: object, cres: object) -> None:
        if cache := self._writable_cache:
            # Two processes could otherwise give one file name to different signatures.
            with FileLock(Path(cache.cache_path, "kernels.lock")):
                cache.save_overload(sig, cres)
