"""Runs kernels side by side; they release Python's lock."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ...schemas.progress import track
from ...schemas.threads import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")
SHORTEST_RUN = 6
_worker = threading.local()


def threads() -> int:
    """Work that is already side by side has only its share of them."""
    return getattr(_worker, "share", thread_count)()


@contextmanager
def pool() -> Iterator[Callable[..., Future[Any]]]:
    """Gives a function that queues a call. Calls start in their order, so each may wait for an earlier one."""
    count, unfinished, abandoned = threads(), [], threading.Event()
    own = {
        "share": lambda: max(count // max(len(unfinished), 1), 1),
        "abandoned": (*getattr(_worker, "abandoned", ()), abandoned),
    }

    def queue(*call: Any) -> Future[Any]:
        unfinished.append(call)
        future = executor.submit(*call)
        future.add_done_callback(lambda _: unfinished.pop())
        return future

    with ThreadPoolExecutor(count, initializer=lambda: vars(_worker).update(own)) as executor:
        try:
            yield queue
        finally:
            abandoned.set()


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item], label: str = "") -> list[Result]:
    """With a label, it shows its progress."""
    items = list(items)
    if min(len(items), threads()) <= 1:
        return [function(item) for item in (track(items, label) if label else items)]
    with pool() as queue:
        futures = [queue(function, item) for item in items]
        return [future.result() for future in (track(futures, label) if label else futures)]


def in_runs(function: Callable[[np.ndarray], Result], numbers: range) -> list[Result]:
    """For many small jobs: each thread is given a run of their numbers."""
    stop_if_abandoned()
    count = min(threads(), max(len(numbers) // SHORTEST_RUN, 1))
    return side_by_side(function, np.array_split(np.array(numbers, int), count))


def stop_if_abandoned() -> None:
    """An interrupt reaches the main thread only, which would wait for the others. Long loops call this."""
    if any(event.is_set() for event in getattr(_worker, "abandoned", ())):
        raise CancelledError
