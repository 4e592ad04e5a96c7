"""Stored latents and embeddings, and the cases in which they are streamed instead."""

import math
import time
from contextlib import closing

import pytest
import torch

from gim_core import GimError
from gimdiff_train import Dataset, train
from gimdiff_train.dataloading import encoded_table
from gimdiff_train.dataloading.row_store import RowStore
from gimdiff_train.training import distributed, loop, precomputation, runner
from gimdiff_train.training.checkpoint import Checkpoint
from gimdiff_train.training.planning import plan_jobs
from toy_run import (
    copy_vae_and_base,
    fail_at_call,
    raise_interrupt,
    read_weight_files,
    replace_settings,
)


@pytest.fixture
def stage(run, dataset, preset, monkeypatch):
    monkeypatch.setattr(encoded_table, "SHARD_ITEMS", 2)
    preset = replace_settings(preset, "collab", steps=100, batch_size=8, mixed_precision=False)
    job = plan_jobs(["collab"], Dataset(dataset), preset, run, None)[0]
    return runner._build_stage(job, torch.device("cpu"))


def store_tables(stage, directory, deadline=math.inf, **configuration):
    checkpoint = Checkpoint(directory / "state.safetensors", configuration)
    precomputation.store_tables(stage, checkpoint, distributed.create_accelerator(), deadline)
    return {table.name for table in stage.list_tables() if table.store}


def load_batches(stage, thread_count):
    stage.schedule = stage.schedule.model_copy(update={"loading_threads": thread_count})
    with closing(stage.iterate_batches(5, 0, 1)) as batches:
        return [vars(next(batches)) for _ in range(3)]


def test_stored_batches_equal_streamed_ones_and_use_no_encoder(stage, tmp_path, monkeypatch):
    streamed = load_batches(stage, 0)
    assert store_tables(stage, tmp_path) == {"prompts", "albedo", "geometry"}
    monkeypatch.delattr(encoded_table.EncodedTable, "encode_inputs")
    monkeypatch.delattr(Dataset, "__getitem__")
    stored = load_batches(stage, 0)
    torch.testing.assert_close(stored, streamed, atol=1e-4, rtol=1e-2)
    torch.testing.assert_close(load_batches(stage, 3), stored, atol=0, rtol=0)


def test_an_interrupted_encoding_keeps_its_finished_shards(stage, tmp_path, monkeypatch):
    calls = fail_at_call(monkeypatch, RowStore, "write_shard", 4, raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        store_tables(stage, tmp_path, **{"collab.learning_rate": 1})
    assert len(store_tables(stage, tmp_path, **{"collab.learning_rate": 2})) == 3
    written = [(store.directory.name, shard) for store, shard, _ in calls]
    assert written[3:] == [("albedo", 1), ("albedo", 1), ("geometry", 0), ("geometry", 1)]


def test_rows_of_another_dataset_are_replaced(stage, tmp_path):
    store_tables(stage, tmp_path, dataset="first")
    first = set(tmp_path.rglob("*.rows"))
    store_tables(stage, tmp_path, dataset="second")
    second = set(tmp_path.rglob("*.rows"))
    assert len(first) == len(second) == len(second - first) > 0


def test_a_table_with_more_rows_than_the_schedule_has_samples_is_streamed(stage, tmp_path):
    stage.schedule = stage.schedule.model_copy(update={"steps": 4})
    assert store_tables(stage, tmp_path) == {"prompts", "geometry"}


@pytest.mark.parametrize("limit", ["disk", "time"])
def test_tables_are_streamed_without_the_disk_space_or_the_time(
    limit, stage, tmp_path, monkeypatch, capsys
):
    if limit == "disk":
        monkeypatch.setattr(precomputation, "DISK_FRACTION", 0)
    assert not store_tables(stage, tmp_path, time.monotonic() if limit == "time" else math.inf)
    assert "geometry will be encoded in every step" in capsys.readouterr().err
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(load_batches(stage, 0)[0]["timesteps"]) == 8


def test_a_stage_resumes_to_the_same_weights_without_its_store(
    run, dataset, preset, tmp_path, monkeypatch
):
    monkeypatch.setattr("gimdiff_train.training.time_budget.CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("gimdiff_train.training.time_budget.MIN_INTERVAL_RATIO", 0)
    fail_at_call(monkeypatch, loop, "compute_learning_rate", 4, raise_interrupt)
    preset = preset.model_copy(update={"decoder": None})
    with pytest.raises(KeyboardInterrupt):
        train("collab", dataset, copy_vae_and_base(run, tmp_path), preset)
    (shard,) = tmp_path.rglob("*.rows")
    shard.write_bytes(shard.read_bytes()[:-100])
    with pytest.raises(GimError, match="delete it and repeat the command"):
        train("collab", dataset, tmp_path, preset)
    shard.unlink()
    result = train("collab", dataset, tmp_path, preset)
    assert read_weight_files(result) == read_weight_files(run / "collab")
    assert not list(tmp_path.rglob("encoded"))
