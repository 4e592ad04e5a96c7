import json
import tracemalloc
from operator import itemgetter

import pytest

from gimdiff_train import Dataset
from gimdiff_train.data.index import Column, Index


def test_a_column_reads_like_a_list():
    expected = [f"line\n{number} é" for number in range(40)]
    column = Column(Index(json.dumps({"a": x}).encode() + b"\n" for x in expected), itemgetter("a"))
    assert column == expected != column[:-1]
    assert (column[-1], column[33:2:-15]) == (expected[-1], expected[33:2:-15])
    with pytest.raises(IndexError):
        column[40]


def test_an_open_dataset_holds_under_100_bytes_for_each_object(dataset, tmp_path):
    header, count = json.loads((dataset / "dataset.json").read_text()), 2000
    entry = json.loads((dataset / "index.jsonl").read_text().splitlines()[0])
    labels = ({"source": f"{x}.glb", "captions": [f"a chair with {x} legs"]} for x in range(count))
    (tmp_path / "index.jsonl").write_text("\n".join(json.dumps(entry | x) for x in labels))
    header |= {"objects": count, "shards": [entry["shard"]]}
    (tmp_path / "dataset.json").write_text(json.dumps(header))
    (tmp_path / entry["shard"]).write_bytes((dataset / entry["shard"]).read_bytes())
    tracemalloc.start()
    try:
        data = Dataset(tmp_path)
        assert tracemalloc.get_traced_memory()[0] < 100 * count
    finally:
        tracemalloc.stop()
    assert data.captions[1234] == ["a chair with 1234 legs"]
    assert data[1234].positions.tobytes() == Dataset(dataset)[0].positions.tobytes()
