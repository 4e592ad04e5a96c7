"""Serve the page to this computer alone."""

import mimetypes
import socket
import threading
from contextlib import suppress
from pathlib import Path

import uvicorn

from gim_core import GimError
from gimdiff.ui.api import LOOPBACK, build_app

DEFAULT_PORTS = range(7860, 7960)


def start_server(
    model: str | None, temporary_root: Path, port: int | None
) -> tuple[str, threading.Thread]:
    """Return the page's address, which accepts connections at once, and the serving thread."""
    # Windows' registry can map .js to text/plain, which browsers reject for a module.
    mimetypes.add_type("text/javascript", ".js")
    listener = _open_listener(port)
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    config = uvicorn.Config(build_app(model, temporary_root), log_level="warning", ws="none")
    thread = threading.Thread(target=uvicorn.Server(config).run, args=([listener],), daemon=True)
    thread.start()
    return address, thread


def _open_listener(port: int | None) -> socket.socket:
    for candidate in [port] if port else DEFAULT_PORTS:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, candidate))
    raise GimError(f"cannot listen on port {port or DEFAULT_PORTS[0]}; choose another with --port")
