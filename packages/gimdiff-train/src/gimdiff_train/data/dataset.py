"""Read datasets: tar shards in WebDataset's layout, an index and a header. See docs/formats.md."""

import io
import json
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from compression.zstd import ZstdError
from copy import copy
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import gim_core
from gim_core import GeometryImage, GimError
from gim_core.files import PathLike
from gimdiff_train.data import image_codec
from gimdiff_train.data.index import Column, Entry, Index
from gimdiff_train.presets.dataset_config import Layout

FORMAT_VERSION = 2
HEADER, INDEX = "dataset.json", "index.jsonl"
UNFINISHED_SUFFIX = ".unfinished"


class ImageKeys(NamedTuple):
    """An image's shard member, as the index names it, and its header's key in the JSON member."""

    member: str
    header: str


FULL_IMAGE = ImageKeys("npy.zst", "image")
COARSE_IMAGE = ImageKeys("coarse.npy.zst", "coarse_image")


class ByteRange(NamedTuple):
    """A contiguous range of bytes in a file."""

    path: Path
    offset: int
    size: int

    def read_bytes(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return file.read(self.size)


class Dataset:
    """Random access to what `prepare` wrote, from any thread or process.

    Attributes:
        sources, captions: Each object's path relative to the meshes' directory, and its captions.
        categories: Each object's category: a procedural prop's own, or else its first caption.
        is_procedural: Whether a generator made each object.
        synonyms, part_names: The procedural categories' other names, and all their parts' names.
        training, validation: Indices. `training` is never empty.
        layout: The settings that it was made with.
        digest: Changes with the content.
    """

    def __init__(self, directory: PathLike) -> None:
        self._directory = directory = Path(directory).absolute()
        self._image_keys = FULL_IMAGE
        if not (directory / HEADER).is_file():
            if (
                directory.suffix == UNFINISHED_SUFFIX
                or Path(f"{directory}{UNFINISHED_SUFFIX}").is_dir()
            ):
                raise GimError(
                    f"{directory}: is not finished; repeat its `gimdiff prepare` command"
                )
            raise GimError(
                f"{directory}: not a dataset, as it has no {HEADER}; run `gimdiff prepare`"
            )
        try:
            header = json.loads((directory / HEADER).read_text(encoding="utf-8"))
            self._version = header["version"]
            if self._version > FORMAT_VERSION:
                raise ValueError(f"format version {self._version} needs a newer gimdiff")
            self.layout, self.digest = Layout(**header["layout"]), header["digest"]
            self.synonyms: dict[str, list[str]] = header.get("synonyms", {})
            self.part_names: list[str] = header.get("part_names", [])
            self._shard_sizes = {x: (directory / x).stat().st_size for x in header["shards"]}
            self._load_index(self._scan_shards() if self._version == 1 else self._read_index())
            if len(self) != header["objects"]:
                raise ValueError(f"expected {header['objects']} objects, found {len(self)}")
        except (OSError, tarfile.TarError, LookupError, TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise GimError(f"{directory}: the dataset cannot be read: {cause}") from error

    def __len__(self) -> int:
        return len(self._index)

    def __getitem__(self, index: int) -> GeometryImage:
        entry = self._index.read_entry(index)
        path = self._directory / entry["shard"]
        try:
            content = ByteRange(path, *entry[self._image_keys.member]).read_bytes()
            if self._version == 1:
                return gim_core.load(io.BytesIO(content))
            labels = json.loads(ByteRange(path, *entry["json"]).read_bytes())
            header = json.dumps(labels[self._image_keys.header])
            return image_codec.unpack_image(header, content, self.layout.resolution)
        except (OSError, EOFError, ZstdError, KeyError, ValueError) as error:
            raise GimError(f"{path}: {entry['source']} is damaged: {error}") from error

    def select_objects(self, indices: Sequence[int]) -> Dataset:
        """A dataset of these objects alone, all in training, which is cheap to send to a worker."""
        subset = copy(self)
        subset._load_index(map(self._index.read_line, indices))
        subset.training, subset.validation = list(range(len(indices))), []
        return subset

    def select_resolution(self, resolution: int) -> Dataset:
        """A dataset of the objects that were encoded at `resolution`, with their splits."""
        if resolution == self.layout.resolution:
            return self
        subset = copy(self)
        subset._image_keys, subset.digest = COARSE_IMAGE, f"{self.digest}-{resolution}"
        subset.layout = self.layout.model_copy(update={"resolution": resolution})
        lines = map(self._index.read_line, range(len(self)))
        subset._load_index(line for line in lines if COARSE_IMAGE.member in json.loads(line))
        if resolution != self.layout.coarse_resolution or not subset.training:
            raise GimError(
                f"{self._directory}: has no {resolution}×{resolution} images for the coarse phase; "
                "run `gimdiff prepare` again with this preset"
            )
        return subset

    def _load_index(self, lines: Iterable[bytes]) -> None:
        self.is_procedural: list[bool] = []
        self.training: list[int] = []
        self.validation: list[int] = []
        self._index = Index(map(self._register_line, lines))
        self.sources: Sequence[str] = Column(self._index, itemgetter("source"))
        self.captions: Sequence[list[str]] = Column(self._index, itemgetter("captions"))
        self.categories: Sequence[str] = Column(self._index, _get_category)

    def _register_line(self, line: bytes) -> bytes:
        """Validate an entry and record its split. Returns `line`."""
        entry = json.loads(line)
        if missing := {"source", "captions", FULL_IMAGE.member} - entry.keys():
            raise ValueError(f"entry {len(self.is_procedural)} of the index has no {min(missing)}")
        if not entry["captions"]:
            raise ValueError(f"{entry['source']} has no captions")
        end = max(sum(entry.get(keys.member, ())) for keys in (FULL_IMAGE, COARSE_IMAGE))
        if end > self._shard_sizes[entry["shard"]]:
            raise ValueError(f"{entry['shard']} is truncated; copy it again")
        split = self.validation if entry.get("split") == "validation" else self.training
        split.append(len(self.is_procedural))
        self.is_procedural.append("category" in entry)
        return line

    def _read_index(self) -> Iterator[bytes]:
        with (self._directory / INDEX).open("rb") as lines:
            yield from lines

    def _scan_shards(self) -> Iterator[bytes]:
        """Version 1 has no index, so its lines are built from the shards' pairs of members."""
        for name in self._shard_sizes:
            with tarfile.open(self._directory / name, "r:") as shard:
                spans, labels = [], []
                for member in shard:
                    if member.name.endswith(".npz"):
                        spans.append((member.offset_data, member.size))
                    elif file := shard.extractfile(member):
                        labels.append(json.load(file))
            if len(labels) != len(spans):
                raise ValueError(f"{name} is truncated; copy it again")
            for entry, span in zip(labels, spans, strict=True):
                yield json.dumps(entry | {"shard": name, FULL_IMAGE.member: span}).encode()


def _get_category(entry: Entry) -> str:
    return entry.get("category", entry["captions"][0])
