"""How many threads a stage may use, and a loop over frames that uses them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """One for each core that this process may use, or as many as OMP_NUM_THREADS says."""
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(wanted), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threaded_map(function: Callable[[Item], Result], items: Iterable[Item], most: int = 64) -> Iterator[Result]:
    """In order, for short calls that release Python's lock. It keeps only a little ahead, so memory does not grow.

    With at `most` one thread the calls are made one by one, beside the making of the next items.
    """
    threads = min(thread_count(), most)
    if thread_count() == 1:
        yield from map(function, items)
        return
    under_way: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            under_way.append(pool.submit(function, item))
            if len(under_way) > 2 * threads:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
