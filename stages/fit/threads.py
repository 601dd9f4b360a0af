"""Runs kernels side by side; they release Python's lock."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from ...schemas.progress import track
from ...schemas.threads import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")
SHORTEST_RUN = 6
_worker = threading.local()


def threads() -> int:
    """Work that is already side by side has only its share of them."""
    return getattr(_worker, "threads", None) or thread_count()


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item], label: str = "") -> list[Result]:
    """With a label, it shows its progress."""
    items, count = list(items), threads()
    if min(len(items), count) <= 1:
        return [function(item) for item in (track(items, label) if label else items)]
    abandoned = threading.Event()
    share = {"threads": max(count // len(items), 1), "abandoned": (*getattr(_worker, "abandoned", ()), abandoned)}
    with ThreadPoolExecutor(count, initializer=lambda: vars(_worker).update(share)) as pool:
        try:
            futures = [pool.submit(function, item) for item in items]
            return [future.result() for future in (track(futures, label) if label else futures)]
        finally:
            abandoned.set()


def in_runs(function: Callable[[np.ndarray], Result], numbers: range) -> list[Result]:
    """For many small jobs: each thread is given a run of their numbers."""
    stop_if_abandoned()
    count = min(threads(), max(len(numbers) // SHORTEST_RUN, 1))
    return side_by_side(function, np.array_split(np.array(numbers, int), count))


def stop_if_abandoned() -> None:
    """An interrupt reaches the main thread only, which would wait for the others. Long loops call this."""
    if any(event.is_set() for event in getattr(_worker, "abandoned", ())):
        raise CancelledError
