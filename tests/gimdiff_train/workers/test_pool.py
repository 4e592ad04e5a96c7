import os
from contextlib import closing
from functools import partial

from gimdiff_train.workers.pool import LocalPool, run_calls
from gimdiff_train.workers.worker import Limits, WorkerFailure


def test_few_calls_are_pending_and_a_crash_fails_only_its_own_call():
    submitted = []

    def generate_calls():
        for number in range(6):
            submitted.append(number)
            yield number, partial(os._exit, 7) if number == 3 else partial(pow, number, 2)

    with closing(LocalPool(1, Limits(), "os:getpid")) as pool:
        results = run_calls(pool, generate_calls())
        first = next(results)
        assert submitted == [0, 1]
        actual = dict([first, *results])
    failure = WorkerFailure("it crashed the converter (exit code 7)")
    assert actual == {0: 0, 1: 1, 2: 4, 3: failure, 4: 16, 5: 25}
