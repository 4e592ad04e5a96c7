"""Add procedural props to a dataset."""

import hashlib
import json
import math
import tarfile
from collections import deque
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any

from gim_core import GimError
from gimdiff_train import procedural
from gimdiff_train.data import image_codec
from gimdiff_train.data.dataset import FORMAT_VERSION, HEADER, INDEX
from gimdiff_train.preparation.output.shards import MEMBERS, SHARD_OBJECTS, append_member
from gimdiff_train.presets.dataset_config import Layout
from gimdiff_train.procedural.atlas import RESOLUTION
from gimdiff_train.progress import ProgressBar
from gimdiff_train.workers.pool import LocalPool
from gimdiff_train.workers.worker import Limits, WorkerFailure

CAPTION_COUNT = 3
MAX_PROP_COUNT, MAX_VALIDATION_PROPS = 10_000_000, 1000
# A longer caption is written again without filler, as a batch is padded to its longest.
MAX_CAPTION_CHARACTERS = 190
NO_LIMITS = Limits(seconds=math.inf, gigabytes=math.inf)

# A shard's lines of the index, the digest of its content, and its part names.
type ShardSummary = tuple[str, bytes, set[str]]


def check_procedural_request(prop_count: int, layout: Layout) -> None:
    if not 0 <= prop_count <= MAX_PROP_COUNT:
        raise GimError(f"expected procedural from 0 to {MAX_PROP_COUNT:,}, got {prop_count:,}")
    if prop_count and not (layout.tiled and layout.resolution == RESOLUTION):
        raise GimError(
            f"procedural props need a layout with tiled = true and resolution = {RESOLUTION}, "
            f"got tiled = {layout.tiled} and resolution = {layout.resolution}; "
            "use --preset tiled"
        )


def append_props(directory: Path, layout: Layout, prop_count: int, worker_count: int) -> None:
    """Extend the dataset in `directory`, or start one. Prop number i is the same in any dataset."""
    header: dict[str, Any] = {"version": FORMAT_VERSION, "layout": layout.model_dump()}
    header |= {"shards": [], "objects": 0, "digest": ""}
    if (directory / HEADER).exists():
        header = json.loads((directory / HEADER).read_text(encoding="utf-8"))
    validation_count = min(int(prop_count * layout.validation_share), MAX_VALIDATION_PROPS)
    training_count = prop_count - validation_count
    splits = {"train": range(training_count), "validation": range(training_count, prop_count)}
    plan = [
        (
            f"{split}-procedural-{start // SHARD_OBJECTS:05}.tar",
            seeds[start:][:SHARD_OBJECTS],
            split,
        )
        for split, seeds in splits.items()
        for start in range(0, len(seeds), SHARD_OBJECTS)
    ]
    digest, part_names = hashlib.sha256(header["digest"].encode()), set()
    initialiser = f"{procedural.__name__}:{procedural.load_categories.__name__}"
    with (
        closing(LocalPool(min(worker_count, len(plan)), NO_LIMITS, initialiser)) as pool,
        (directory / INDEX).open("a", encoding="utf-8", newline="\n") as index,
    ):
        futures = deque(
            pool.submit_call(partial(_try_write_shard, directory / name, seeds, split))
            for name, seeds, split in plan
        )
        for name, _, _ in ProgressBar(plan, "generate", unit="shard"):
            result = pool.get_result(futures.popleft())
            if isinstance(result, Exception):
                raise result
            if isinstance(result, WorkerFailure):
                raise GimError(f"{name} could not be generated: {result.reason}")
            lines, shard_digest, names = result
            index.write(lines)
            digest.update(shard_digest)
            part_names |= names
    header |= {
        "shards": header["shards"] + [name for name, _, _ in plan],
        "objects": header["objects"] + prop_count,
        "digest": digest.hexdigest()[:16],
        "part_names": sorted(part_names),
        "synonyms": {name: each.names[1:] for name, each in procedural.load_categories().items()},
    }
    (directory / HEADER).write_text(json.dumps(header, indent=2) + "\n", encoding="utf-8")


def _try_write_shard(path: Path, seeds: range, split: str) -> ShardSummary | Exception:
    """Return any exception, such as a full disk's, because raising it would end the worker."""
    try:
        return _write_shard(path, seeds, split)
    except Exception as error:
        return error


def _write_shard(path: Path, seeds: range, split: str) -> ShardSummary:
    categories = list(procedural.load_categories().values())
    weights = list(accumulate(category.weight for category in categories))
    lines, digest, part_names = [], hashlib.sha256(), set[str]()
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as shard:
        for seed in seeds:
            rng = Random(seed)
            # The first props cover every category, so that a small dataset lacks none.
            (category,) = categories[seed : seed + 1] or rng.choices(
                categories, cum_weights=weights
            )
            prop = procedural.generate_prop(category, seed)
            image = procedural.build_geometry_image(prop)
            labels = {
                "source": f"procedural/{seed}",
                "category": category.name,
                "captions": [_write_short_caption(prop, rng) for _ in range(CAPTION_COUNT)],
                "split": split,
            }
            members = (
                json.dumps(labels | {"image": json.loads(image.format_header())}),
                image_codec.pack_image(image),
            )
            spans = {}
            for suffix, content in zip(MEMBERS, (members[0].encode(), members[1]), strict=True):
                spans[suffix] = append_member(shard, f"p{seed:08}.{suffix}", content)
                digest.update(content)
            lines.append(json.dumps(labels | {"shard": path.name} | spans) + "\n")
            part_names.update(part.name for part in prop.parts.values())
    return "".join(lines), digest.digest(), part_names


def _write_short_caption(prop: procedural.Prop, rng: Random) -> str:
    caption = procedural.write_caption(prop, rng)
    if len(caption) > MAX_CAPTION_CHARACTERS:
        return procedural.write_caption(prop, rng, plain=True)
    return caption
