"""Write the files that `dataset.py` reads."""

import hashlib
import io
import json
import os
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gimdiff_train.data.dataset import (
    COARSE_IMAGE,
    FORMAT_VERSION,
    FULL_IMAGE,
    HEADER,
    INDEX,
    ByteRange,
)
from gimdiff_train.preparation.journal import Journal
from gimdiff_train.preparation.selection import Selection
from gimdiff_train.preparation.sources.discovery import Input
from gimdiff_train.preparation.splitting import compute_uniform_hash
from gimdiff_train.presets.dataset_config import Layout
from gimdiff_train.progress import ProgressBar

SHARD_OBJECTS = 1000
MEMBERS = ("json", FULL_IMAGE.member)


def write_dataset(layout: Layout, selection: Selection, journal: Journal) -> None:
    """Write the shards, the index and the header into the journal's `staging` directory."""
    directory, kept, digest = journal.staging, selection.kept, hashlib.sha256()
    files: dict[str, Path] = {}
    shard_indices = np.empty(len(kept), np.int64)
    spans: dict[int, dict[str, tuple[int, int]]] = {}
    for name, indices in ProgressBar(
        list(_plan_shards(selection)), "write", unit="shard", disable=None
    ):
        shard_indices[indices], files[name] = len(files), journal.allocate_path()
        with files[name].open("wb") as file:
            with tarfile.open(fileobj=file, mode="w") as shard:
                for index in indices:
                    spans[index] = {}
                    for suffix, content in _read_members(kept[index], selection, journal).items():
                        spans[index][suffix] = append_member(shard, f"{index:08}.{suffix}", content)
                        digest.update(content)
            file.flush()
            os.fsync(file.fileno())
        journal.relocate_images(
            {kept[i].source: _locate_images(files[name], spans[i]) for i in indices}
        )

    names = list(files)
    with (directory / INDEX).open("w", encoding="utf-8", newline="\n") as lines:
        for index, each in enumerate(kept):
            location = {"shard": names[shard_indices[index]], **spans[index]}
            print(json.dumps(_build_labels(each, selection) | location), file=lines)
    for name, path in files.items():
        journal.stage_file(path, name)
    header = {
        "version": FORMAT_VERSION,
        "layout": layout.model_dump(),
        "shards": names,
        "objects": len(kept),
        "digest": digest.hexdigest()[:16],
    }
    (directory / HEADER).write_text(json.dumps(header, indent=2) + "\n", encoding="utf-8")


def _read_members(each: Input, selection: Selection, journal: Journal) -> dict[str, bytes]:
    """The content of each of an object's tar members, by suffix."""
    conversion = journal[each.source]
    labels = _build_labels(each, selection) | {FULL_IMAGE.header: json.loads(conversion.header)}
    images = {FULL_IMAGE.member: journal.get_byte_range(each.source).read_bytes()}
    if conversion.coarse_header:
        labels[COARSE_IMAGE.header] = json.loads(conversion.coarse_header)
        images[COARSE_IMAGE.member] = journal.get_byte_range(each.source, coarse=True).read_bytes()
    return {"json": json.dumps(labels).encode(), **images}


def _locate_images(path: Path, spans: dict[str, tuple[int, int]]) -> ByteRange:
    """From the start of an object's first image to the end of its last."""
    start = spans[FULL_IMAGE.member][0]
    return ByteRange(path, start, max(map(sum, spans.values())) - start)


def _plan_shards(selection: Selection) -> Iterator[tuple[str, np.ndarray]]:
    """Each shard's name and objects. They are shuffled, as a reader that streams cannot do it."""
    order = np.argsort(
        [compute_uniform_hash(each.source) for each in selection.kept], kind="stable"
    )
    splits = np.array([selection.get_split(each.source) for each in selection.kept], object)[order]
    for split in ("train", "validation"):
        indices = order[splits == split]
        for number, start in enumerate(range(0, len(indices), SHARD_OBJECTS)):
            yield f"{split}-{number:05}.tar", indices[start : start + SHARD_OBJECTS]


def _build_labels(each: Input, selection: Selection) -> dict[str, Any]:
    return {
        "source": each.source,
        "captions": each.captions,
        "split": selection.get_split(each.source),
    }


def append_member(shard: tarfile.TarFile, name: str, content: bytes) -> tuple[int, int]:
    """Return the content's offset and size."""
    member = tarfile.TarInfo(name)
    member.size = len(content)
    offset = shard.offset + len(member.tobuf())
    shard.addfile(member, io.BytesIO(content))
    return offset, len(content)
