import threading

import numpy as np
import pytest

from rotorig.stages.fit.proposals.sweep import swept
from rotorig.stages.fit.threads import in_runs, pool, side_by_side, threads


def test_work_that_is_side_by_side_shares_the_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "6")
    both = threading.Barrier(2)
    assert side_by_side(lambda _: (both.wait(), threads(), both.wait())[1], range(2)) == [3, 3]
    runs = in_runs(list, range(1, 90, 2))
    assert len(runs) == 6
    assert np.concatenate(runs).tolist() == [*range(1, 90, 2)]


def test_an_error_reaches_the_calls_that_wait_for_it(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with pytest.raises(ZeroDivisionError), pool() as queue:
        queue(queue(divmod, 1, 0).result).result()


def test_the_result_does_not_depend_on_the_number_of_threads(searched, monkeypatch):
    results = []
    for count in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", count)
        results.append(swept(searched, False, 1, np.random.default_rng(0)).poses)
    np.testing.assert_array_equal(*results)
