"""Names of files and materials that were written in a Windows code page."""

from contextlib import suppress

_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp932", "gbk", "cp950", "cp949", "cp1253", "cp1254")


def list_decodings(name: str) -> list[str]:
    """`name`, and if it is not UTF-8, what it reads as in each code page.

    Nothing is guessed: callers accept a decoding only if a file or a material has that name.
    """
    decodings = [name]
    if not _is_utf8(name):
        for code_page in _CODE_PAGES:
            with suppress(UnicodeError):
                decodings.append(name.encode(errors="surrogateescape").decode(code_page))
    return decodings


def describe_encoding(name: str) -> str:
    """The message for a `name` that matches nothing and is not UTF-8; otherwise empty."""
    if _is_utf8(name):
        return ""
    return (
        f"'{name}' was not found, and its name is in a legacy encoding such as Windows-1252; "
        "save the file that names it as UTF-8"
    )


def _is_utf8(name: str) -> bool:
    return name.isascii() or not any("\udc80" <= character <= "\udcff" for character in name)
