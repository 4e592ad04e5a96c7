import threading
from itertools import count, islice

import pytest

from gim_core.diagnostics import emit_warning, record_warnings
from gimdiff.generation.streaming import map_in_background


def test_an_endless_stream_is_read_only_as_far_as_the_buffer():
    items, thread_count = count(), threading.active_count()
    results = map_in_background(str, items, 3)
    assert list(islice(results, 50)) == [(index, str(index)) for index in range(50)]
    assert next(items) <= 50 + 3
    results.close()
    assert threading.active_count() == thread_count


def test_results_keep_their_order_when_a_later_one_finishes_first():
    second_finished = threading.Event()

    def process_item(index):
        return second_finished.set() if index else second_finished.wait(30)

    assert list(map_in_background(process_item, range(2), 2)) == [(0, True), (1, None)]


def test_pending_results_are_yielded_before_the_producers_error():
    failed = threading.Event()

    def produce_items():
        yield 30
        failed.set()
        raise MemoryError

    results = map_in_background(failed.wait, produce_items(), 2)
    assert next(results) == (30, True)
    with pytest.raises(MemoryError):
        next(results)


def test_a_workers_warning_and_error_reach_the_caller():
    with record_warnings(UserWarning) as recorded:
        list(map_in_background(emit_warning, ["coarse"], 2))
    assert [str(warning) for warning in recorded] == ["coarse"]
    with pytest.raises(ValueError, match="invalid literal"):
        list(map_in_background(int, ["1", "x"], 2))
