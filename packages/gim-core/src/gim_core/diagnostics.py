"""Warnings that a caller can receive as values. `warnings.catch_warnings` is process-wide."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

__all__ = ["emit_warning", "record_warnings"]

# A category and its handler for each active `record_warnings`, innermost first.
_HANDLERS: ContextVar[tuple[tuple[type[Warning], Callable[..., None]], ...]] = ContextVar(
    "warning_handlers", default=()
)


def emit_warning(
    message: str | Warning, category: type[Warning] = UserWarning, stacklevel: int = 1
) -> None:
    """`warnings.warn`, unless this thread's `record_warnings` receives the category."""
    warning = category(message) if isinstance(message, str) else message
    for recorded_category, handler in _HANDLERS.get():
        if isinstance(warning, recorded_category):
            handler(warning)
            return
    warnings.warn(warning, stacklevel=stacklevel + 1)


@contextmanager
def record_warnings[W: Warning](category: type[W]) -> Iterator[list[W]]:
    """Yield a list that receives this thread's gim-core warnings of `category`.

    These bypass the `warnings` module and its filters. Other categories are unaffected.
    """
    recorded: list[W] = []
    with _HANDLERS.set(((category, recorded.append), *_HANDLERS.get())):
        yield recorded
