"""Find the meshes in a directory, and collect their captions and metadata."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename, splitext

from gim_core import GimError
from gim_core.read import SUFFIXES
from gimdiff_train.preparation.sources.captions import read_captions
from gimdiff_train.preparation.sources.filename_parsing import (
    PLACEHOLDER_CAPTION,
    derive_caption,
    is_identifier,
)
from gimdiff_train.preparation.sources.objaverse import Annotation, read_annotations
from gimdiff_train.preparation.sources.sidecars import (
    is_sidecar,
    read_metadata_sidecars,
    read_text_sidecars,
)
from gimdiff_train.presets.dataset_config import Layout

# These cannot be read. The report lists them as skipped.
OTHER_SUFFIXES = (".3ds", ".3mf", ".blend", ".dae", ".fbx", ".usd", ".usda", ".usdc", ".usdz")


@dataclass(frozen=True, slots=True)
class Input:
    """`source` is a relative path with forward slashes. A `skip_reason` says why it is skipped.

    `has_default_caption` is set if no file gives a caption, so that its name or title is used.
    """

    source: str
    captions: tuple[str, ...]
    skip_reason: str = ""
    has_default_caption: bool = False


def find_inputs(directory: Path, caption_files: Sequence[Path], layout: Layout) -> list[Input]:
    """Every mesh under `directory`, in the order of their paths."""
    if not directory.is_dir():
        raise GimError(f"{directory}: no such directory")
    paths = _list_files(directory)
    sources = [path for path in paths if _get_suffix(path) in SUFFIXES + OTHER_SUFFIXES]
    readable = [source for source in sources if _get_suffix(source) in SUFFIXES]
    if not readable:
        raise GimError(f"{directory}: expected meshes ({', '.join(SUFFIXES)}), found none")
    sidecars = [path for path in paths if is_sidecar(basename(path))]
    given = _collect_captions(directory, caption_files, sidecars, readable)

    inputs = []
    for source, annotation in zip(sources, read_annotations(directory, sources), strict=True):
        captions = given.get(source, [annotation.name] if annotation.name else [])
        if not captions and not is_identifier(splitext(basename(source))[0]):
            captions = [derive_caption(source)]
        skip_reason = _find_skip_reason(source, captions, annotation, layout)
        inputs.append(Input(source, tuple(captions), skip_reason, source not in given))

    if given and (absent := [source for source in readable if source not in given]):
        message = f"no caption was given for {len(absent)} of {len(readable)} meshes"
        warnings.warn(f"{message}, such as {absent[0]!r}; names are used instead", stacklevel=3)
    elif unnamed := [each.source for each in inputs if _lacks_usable_name(each)]:
        warnings.warn(
            f"{len(unnamed)} of {len(readable)} meshes, such as {unnamed[0]!r}, have no caption "
            "and a name that has no words or is not UTF-8; rename them, or pass --captions",
            stacklevel=3,
        )
    return inputs


def _collect_captions(
    directory: Path, caption_files: Sequence[Path], sidecars: list[str], sources: list[str]
) -> dict[str, list[str]]:
    """`caption_files` replace metadata files. Text files serve the meshes that are left."""
    captions = {} if caption_files else read_metadata_sidecars(directory, sidecars, sources)
    for file in caption_files:
        for source, texts in read_captions(file, sources).items():
            captions.setdefault(source, []).extend(texts)
    return captions | read_text_sidecars(directory, sidecars, sources, skip=captions)


def _lacks_usable_name(each: Input) -> bool:
    # Bytes that are not UTF-8 are decoded as lone surrogates.
    is_undecoded = any("\udc80" <= character <= "\udcff" for character in each.source)
    is_placeholder = each.captions == (PLACEHOLDER_CAPTION,)
    return each.has_default_caption and not each.skip_reason and (is_undecoded or is_placeholder)


def _find_skip_reason(
    source: str, captions: list[str], annotation: Annotation, layout: Layout
) -> str:
    if _get_suffix(source) not in SUFFIXES:
        return f"{_get_suffix(source)} files cannot be read; convert it to GLB"
    if layout.skip_scans and annotation.scan_tag:
        return f"a scan: it is tagged {annotation.scan_tag}"
    if 0 < annotation.triangles < layout.min_triangles:
        return f"low-poly: its metadata counts {annotation.triangles} triangles"
    return "" if captions else "it has no caption, and its name is only an id; pass --captions"


def _list_files(directory: Path) -> list[str]:
    """The relative paths of the meshes and the sidecar files."""

    def raise_listing_error(error: OSError) -> None:
        raise GimError(f"{error.filename}: cannot be listed: {error.strerror}")

    sources: list[str] = []
    seen = set()
    for parent, directories, files in os.walk(
        directory, onerror=raise_listing_error, followlinks=True
    ):
        # Links may lead to one directory twice, or in a cycle.
        if (real := os.path.realpath(parent)) in seen:
            directories.clear()
            continue
        seen.add(real)
        directories.sort()
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(directory).parts)
        sources.extend(
            prefix + name
            for name in files
            # "._" marks the metadata files that macOS leaves in archives.
            if (_get_suffix(name) in SUFFIXES + OTHER_SUFFIXES or is_sidecar(name))
            and not name.startswith("._")
        )
    return sorted(sources, key=lambda source: source.replace("/", "\0"))


def _get_suffix(name: str) -> str:
    return splitext(name)[1].lower()
