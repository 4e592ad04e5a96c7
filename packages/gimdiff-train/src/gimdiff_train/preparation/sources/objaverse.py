"""The metadata in Objaverse's download: `glbs/SHARD/UID.glb` has `metadata/SHARD.json.gz`."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from posixpath import basename, dirname, splitext
from typing import Any, NamedTuple

from gim_core import GimError

# The method, and the programs that tag what they upload.
SCAN_TAG = re.compile(
    r"(3d|laser|photo)?scan(s|ned|ning)?|photogramm?etr\w*|fotogramm?etri\w*|lidar|pointcloud"
    r"|agisoft\w*|metashape|realitycapture|realityscan|polycam|scaniverse|meshroom|trnio|qlone"
    r"|3dfzephyr|123dcatch|itseez3d|kiriengine"
)


class Annotation(NamedTuple):
    name: str = ""
    triangles: int = 0
    scan_tag: str = ""


def read_annotations(directory: Path, sources: Iterable[str]) -> Iterator[Annotation]:
    """One for each of the sorted sources; an empty one where there is no metadata."""
    for parent, group in groupby(sources, dirname):
        shard = directory.absolute() / parent
        file = shard.parent.parent / "metadata" / f"{shard.name}.json.gz"
        known = _read_metadata(file) if shard.parent.name == "glbs" and file.is_file() else {}
        for source in group:
            yield known.get(splitext(basename(source))[0], Annotation())


def _read_metadata(file: Path) -> dict[str, Annotation]:
    try:
        with gzip.open(file, "rt", encoding="utf-8") as text:
            return {uid: _parse_annotation(entry) for uid, entry in json.load(text).items()}
    except (OSError, EOFError, zlib.error, AttributeError, KeyError, TypeError, ValueError) as e:
        raise GimError(f"{file}: expected Objaverse's metadata ({e}); download it again") from e


def _parse_annotation(entry: dict[str, Any]) -> Annotation:
    tags = (re.sub(r"[\W_]", "", tag["name"].lower()) for tag in entry.get("tags") or [])
    return Annotation(
        " ".join((entry.get("name") or "").split()),
        int(entry.get("faceCount") or 0),
        next(filter(SCAN_TAG.fullmatch, tags), ""),
    )
