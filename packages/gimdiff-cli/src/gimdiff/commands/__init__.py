"""The commands. Each imports what it needs when it runs, so that the others start quickly."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import typer

from gimdiff.commands.deferred_imports import defer_imports


def print_status(line: str) -> None:
    """Progress and errors go to standard error, and only results to standard output."""
    typer.echo(line, err=True)


@contextmanager
def freeze_loaded_objects() -> Iterator[None]:
    """Keep the garbage collector off what is loaded here, which lives until the process ends.

    Traversing large libraries' objects repeatedly takes a quarter of a short command's time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def configure_loading(compiles: bool = False) -> Iterator[None]:
    """For loading torch. Unless `compiles`, unused modules are deferred, and triton is blocked."""
    if compiles:
        atexit.register(gc.unfreeze)  # triton would report its frozen objects as leaks.
    else:
        sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    with freeze_loaded_objects(), nullcontext() if compiles else defer_imports():
        yield
