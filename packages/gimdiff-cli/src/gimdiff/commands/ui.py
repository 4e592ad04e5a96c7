"""`gimdiff ui`."""

import os
import signal
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from gimdiff.commands import print_status
from gimdiff.commands.sample import ModelOption

UI_MODULES = ("fastapi", "python_multipart", "uvicorn")


def run_ui(
    model: ModelOption = None,
    port: Annotated[
        int | None,
        Option("--port", min=1, max=65535, help="Default: the first free one from 7860."),
    ] = None,
    open_browser: Annotated[bool, Option("--browser/--no-browser", help="Open the page.")] = True,
) -> None:
    """Make assets on a web page on this computer."""
    if not all(map(find_spec, UI_MODULES)):
        print_status(
            'error: this command needs the ui extra; in the repository, run: pip install ".[ui]"'
        )
        raise typer.Exit(1)
    import webbrowser

    from gimdiff.ui.server import start_server

    # SIGTERM then removes the directory, as Ctrl+C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="gimdiff-", ignore_cleanup_errors=True) as directory:
        address, thread = start_server(model, Path(directory), port)
        with suppress(KeyboardInterrupt):
            typer.echo(address)
            print_status(
                "Press Ctrl+C to stop. Results that you have not downloaded are then lost."
            )
            if open_browser:
                webbrowser.open(address)
            # On Windows, Ctrl+C does not interrupt a join without a timeout.
            while thread.is_alive():
                thread.join(0.5)
    # A normal exit would wait for the threads of a running download or sample.
    os._exit(0 if thread.is_alive() else 1)
