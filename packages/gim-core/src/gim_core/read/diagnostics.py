"""Messages about a source: one line, beginning with its name."""

from gim_core.diagnostics import emit_warning
from gim_core.errors import ColourWarning, GimError


def emit_colour_warning(source: object, reason: str) -> None:
    emit_warning(ColourWarning(reason, source=source), stacklevel=2)


def build_content_error(expected: str, data: bytes) -> GimError:
    """Quoting the start shows at once when a download is a web page or a Git LFS pointer."""
    return GimError(
        f"expected {expected}, got {len(data):,} bytes that begin {repr(data[:24])[1:]}; "
        "check that the file is whole and has the right suffix"
    )
