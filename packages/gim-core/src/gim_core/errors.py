"""The exceptions and warning categories of gim-core."""

from collections.abc import Sequence

__all__ = ["format_losses", "sanitise_text"]


def sanitise_text(text: str) -> str:
    """Replace line breaks and terminal escapes, which text quoted from a file may contain."""
    return "".join(character if character.isprintable() else "?" for character in text)


class Diagnostic(Exception):
    """An error or a warning. With a `source`, its message is the one line "source: reason".

    Attributes:
        reason: The message without the source.
        source: The path or the type name of the input that it concerns, or None.
    """

    def __init__(self, reason: str = "", *, source: object = None) -> None:
        self.source = None if source is None else str(source)
        self.reason = reason if source is None else sanitise_text(reason)
        super().__init__(reason if source is None else sanitise_text(f"{source}: {reason}"))


class GimError(Diagnostic, ValueError):
    """Invalid input. The message is one line: the expected value, the actual one and the remedy."""


class ColourWarning(Diagnostic, UserWarning):
    """The geometry was read, but a texture, a material or some UVs are missing."""


class ResolutionWarning(UserWarning):
    """Every chart fits, but too coarsely to keep the surface's area."""


class BudgetWarning(UserWarning):
    """A limit on faces or charts cannot hold all of a mesh's components or parts."""


class OpenMeshWarning(Diagnostic, UserWarning):
    """An exported STL does not enclose a volume."""


class DataLossWarning(UserWarning):
    """A source has content that a `Mesh` cannot represent, such as a skin or an animation."""


def format_losses(source: object, losses: Sequence[str]) -> str:
    """The message of a `DataLossWarning`."""
    return f"{source}: not carried over: {', '.join(losses)}"
