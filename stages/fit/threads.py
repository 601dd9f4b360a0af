"""Runs compiled kernels side by side; they release Python's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")


def _threads() -> int:
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(wanted), 1) if wanted.isdigit() else numba.config.NUMBA_DEFAULT_NUM_THREADS  # pyright: ignore


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """On a thread for each core, or as many as OMP_NUM_THREADS says."""
    with ThreadPoolExecutor(_threads()) as pool:
        return list(pool.map(function, items))
