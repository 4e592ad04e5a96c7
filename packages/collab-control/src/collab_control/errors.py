"""The one error type for models and arguments that cannot be used."""


class CollabError(ValueError):
    """Bad input. The message is one line: the expected and actual value, and the remedy."""
