import threading
import time

import numpy as np

from rotorig.stages.fit.observations import paging
from rotorig.stages.fit.observations.outlines import PIECE


def test_a_large_array_keeps_its_rows_when_its_pages_are_let_go_and_leaves_no_thread(monkeypatch):
    monkeypatch.setattr(paging, "LARGEST_HELD", 0)
    before, rows = set(threading.enumerate()), np.ones((3, 500), PIECE)
    array = paging.per_frame(4, (500,), PIECE, rows)
    array["x"][1] = 7
    time.sleep(3 * paging.HELD_SECONDS)
    assert array["x"].mean(1).tolist() == [1, 7, 1, 0]
    del array
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()
