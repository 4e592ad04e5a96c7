"""Read the captions that are stored beside the meshes, in the layouts of image trainers."""

import re
import warnings
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path, PurePosixPath
from posixpath import basename, dirname, join, splitext

from gim_core import GimError
from gimdiff_train.preparation.sources.captions import read_captions

TEXT_SUFFIXES = (".caption", ".txt")
# These apply to a directory that holds one object.
DIRECTORY_STEMS = ("caption", "prompt")
# Hugging Face's names. Their rows are relative to their directory.
METADATA_NAMES = ("metadata.csv", "metadata.jsonl")
# Downloads often have a readme or a licence under the mesh's name.
README_TEXT = re.compile(
    r"https?://|www\.|©|copyright|licen[cs]e(:|d under)|\bcc[ -]?(0|by)\b", re.I
)
MAX_TEXT_CHARACTERS = 4096


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(TEXT_SUFFIXES) or name.lower() in METADATA_NAMES


def read_text_sidecars(
    directory: Path, sidecars: Iterable[str], sources: Sequence[str], skip: Container[str]
) -> dict[str, list[str]]:
    """Each line of `chair.txt`, `chair.glb.txt` or `chair.caption` is a caption of `chair.glb`."""
    by_stem = {
        splitext(path)[0].casefold(): path
        # `.caption` sorts first, and takes precedence.
        for path in sorted(sidecars, key=str.lower, reverse=True)
        if path.lower().endswith(TEXT_SUFFIXES)
    }
    if not by_stem:
        return {}
    stems_by_directory = defaultdict(set)
    for source in sources:
        stems_by_directory[dirname(source)].add(splitext(source)[0])

    captions, readmes = {}, []
    for source in (source for source in sources if source not in skip):
        stems = [source, splitext(source)[0]]
        if len(stems_by_directory[dirname(source)]) == 1:
            stems += [join(dirname(source), stem) for stem in DIRECTORY_STEMS]
        if sidecar := next(filter(None, (by_stem.get(stem.casefold()) for stem in stems)), None):
            lines = _read_lines(directory / sidecar)
            if lines is None:
                readmes.append(sidecar)
            elif lines:
                captions[source] = lines
    if readmes:
        warnings.warn(
            f"ignored {len(readmes)} text files, such as {readmes[0]!r}, that have a link, a "
            f"licence or over {MAX_TEXT_CHARACTERS} characters; if they are captions, put them in "
            "a file for --captions",
            stacklevel=2,
        )
    return captions


def read_metadata_sidecars(
    directory: Path, sidecars: Iterable[str], sources: Sequence[str]
) -> dict[str, list[str]]:
    """The captions in each `metadata.jsonl` or `metadata.csv`, for the meshes under it."""
    paths = [PurePosixPath(path) for path in sidecars if basename(path).lower() in METADATA_NAMES]
    if not paths:
        return {}
    relative_sources = defaultdict(list)
    for source in map(PurePosixPath, sources):
        for parent in source.parents:
            relative_sources[parent].append(str(source.relative_to(parent)))

    captions: dict[str, list[str]] = {}
    for path in paths:
        if not relative_sources[path.parent]:
            continue
        try:
            found = read_captions(directory / path, relative_sources[path.parent])
        except GimError as error:
            # The user did not name this file, and it may hold other metadata than captions.
            warnings.warn(f"ignored {error}", stacklevel=2)
            continue
        for name, texts in found.items():
            captions.setdefault(str(path.parent / name), []).extend(texts)
    return captions


def _read_lines(path: Path) -> list[str] | None:
    """The lines that are not blank, or None for a readme."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_TEXT_CHARACTERS + 1)
    except OSError as error:
        raise GimError(f"{path}: cannot be read: {error.strerror}") from error
    if len(text) > MAX_TEXT_CHARACTERS or README_TEXT.search(text):
        return None
    if "\N{REPLACEMENT CHARACTER}" in text or "\0" in text:
        raise GimError(f"{path}: expected a caption in UTF-8; save it as UTF-8, or remove it")
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]
