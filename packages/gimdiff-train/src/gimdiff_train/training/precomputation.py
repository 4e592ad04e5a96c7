"""Store a stage's latents and text embeddings before its first step, where that pays."""

import hashlib
import json
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import Any

from accelerate import Accelerator

from gimdiff_train.dataloading.encoded_table import EncodedTable
from gimdiff_train.dataloading.row_store import Row, RowStore
from gimdiff_train.progress import ProgressBar
from gimdiff_train.training.checkpoint import Checkpoint
from gimdiff_train.training.distributed import broadcast_decision
from gimdiff_train.training.logger import get_refresh_seconds
from gimdiff_train.training.stages.stage import Stage, select_evenly

# The most that a table takes of the free disk space, and that all take of a time limit.
DISK_FRACTION, TIME_FRACTION = 0.75, 0.3
# Disk space to leave for each trained weight: two checkpoints of four floats, and the export.
RESERVED_BYTES_PER_WEIGHT = 40
SIZE_SAMPLE_ITEMS = 4
# The encoding rate is first extrapolated after this fraction of the allowed time.
WARM_UP_FRACTION = 0.1


def store_tables(
    stage: Stage[Any, Any], checkpoint: Checkpoint, accelerator: Accelerator, deadline: float
) -> None:
    """Give each table a store, unless it is too large for the schedule, the disk or `deadline`.

    Every process calls this, and encodes a part. An interrupted call keeps its finished shards.
    """
    directory = _get_store_root(checkpoint) / _hash_inputs(stage, checkpoint)
    if accelerator.is_main_process:
        remove_stores(checkpoint, keep=directory)
    now = time.monotonic()
    deadline = now + TIME_FRACTION * (deadline - now)
    sample_count = stage.schedule.steps * stage.schedule.batch_size
    for table in stage.list_tables():
        # With more rows than samples, streaming encodes fewer.
        if table.row_count > sample_count:
            continue
        store = table.describe_store(directory)
        missing = _plan_shards(stage, table, store) if accelerator.is_main_process else []
        missing = broadcast_decision(accelerator, missing)
        _write_shards(stage, table, store, missing, accelerator, deadline)
        is_complete = accelerator.is_main_process and not store.list_missing_shards()
        if broadcast_decision(accelerator, is_complete):
            table.store = store
        elif accelerator.is_main_process:
            shutil.rmtree(store.directory)
            print(
                f"{stage.job.name}: {table.name} will be encoded in every step, as storing "
                f"{table.row_count:,} rows needs more disk space or time than there is",
                file=sys.stderr,
            )


def remove_stores(checkpoint: Checkpoint, keep: Path | None = None) -> None:
    root = _get_store_root(checkpoint)
    for path in root.iterdir() if root.is_dir() else ():
        if path != keep:
            shutil.rmtree(path)
    if keep is None and root.is_dir():
        root.rmdir()


def _get_store_root(checkpoint: Checkpoint) -> Path:
    return checkpoint.path.with_name("encoded")


def _hash_inputs(stage: Stage[Any, Any], checkpoint: Checkpoint) -> str:
    """Before the first checkpoint, a command may be repeated with other data or networks."""
    inputs = {
        name: value
        for name, value in checkpoint.configuration.items()
        if not name.endswith(".learning_rate")
    }
    return hashlib.sha256(json.dumps([inputs, stage.mixed]).encode()).hexdigest()[:16]


def _plan_shards(stage: Stage[Any, Any], table: EncodedTable[Any], store: RowStore) -> list[int]:
    """The shards to write: all that are missing, or none if they would not fit on the disk."""
    if not (missing := store.list_missing_shards()):
        return []
    store.directory.mkdir(parents=True, exist_ok=True)
    rows = table.compute_rows(select_evenly(range(table.item_count), SIZE_SAMPLE_ITEMS))
    row_bytes = max(sum(tensor.nbytes for tensor in row.values()) for row in rows)
    required_bytes = row_bytes * sum(len(store.get_shard_rows(shard)) for shard in missing)
    weight_count = sum(x.numel() for x in stage.parameters() if x.requires_grad)
    free_bytes = shutil.disk_usage(store.directory).free - RESERVED_BYTES_PER_WEIGHT * weight_count
    return missing if required_bytes <= DISK_FRACTION * free_bytes else []


def _write_shards(
    stage: Stage[Any, Any],
    table: EncodedTable[Any],
    store: RowStore,
    shards: list[int],
    accelerator: Accelerator,
    deadline: float,
) -> None:
    """Write this process's part of `shards`, unless its rate would not finish by `deadline`."""
    rank = accelerator.process_index
    own_shards = shards[rank :: accelerator.num_processes]
    total, done = sum(len(store.get_shard_rows(shard)) for shard in own_shards), 0
    start, is_late = time.monotonic(), False

    def iterate_rows(shard: int) -> Iterator[Row]:
        nonlocal done, is_late
        for row in table.iterate_shard(shard, stage.device, stage.schedule.loading_threads):
            yield row
            done += 1
            bar.update()
            allowed_seconds = (deadline - start) * max(done / total, WARM_UP_FRACTION)
            if is_late := done < total and time.monotonic() - start > allowed_seconds:
                raise _DeadlineError

    options = {"delay": 5, "mininterval": get_refresh_seconds()}
    name, is_hidden = f"encode {table.name}", not accelerator.is_main_process
    with ProgressBar(None, name, total, disable=is_hidden, **options) as bar:
        for group in batched(shards, accelerator.num_processes, strict=False):
            if rank < len(group) and not is_late:
                with suppress(_DeadlineError):
                    store.write_shard(group[rank], iterate_rows(group[rank]))
            # Over hours, the processes would otherwise drift apart by more than NCCL's timeout.
            accelerator.wait_for_everyone()


class _DeadlineError(Exception):
    """Abandons a shard. A `TimeoutError` would be reported as a failed write."""
