"""Arrays with a row for each frame, which compiled code can read, but which a long clip does not hold in memory."""

import mmap
import tempfile
import threading
import time
import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np

LARGEST_HELD = 16 << 20
"""Bytes."""
HELD_SECONDS = 0.05


def per_frame(count: int, shape: tuple[int, ...], dtype: Any, rows: Iterable[Any] = ()) -> np.ndarray:
    """Those rows, and zeros after them. A large one is a temporary file, of which only the part in use is resident."""
    row = np.zeros(shape, dtype)
    array = np.zeros((count, *shape), dtype) if count * row.nbytes <= LARGEST_HELD else _in_a_file(count, row)
    for frame, values in enumerate(rows):
        array[frame] = values
    return array


def _in_a_file(count: int, row: np.ndarray) -> np.ndarray:
    with tempfile.TemporaryFile() as file:
        file.writelines([row.tobytes()] * count)  # A full disk is an error now. In a mapping it would be a crash.
        file.flush()
        mapping = mmap.mmap(file.fileno(), 0)
    if hasattr(mmap, "MADV_DONTNEED"):
        threading.Thread(target=_let_go, args=[weakref.ref(mapping)], daemon=True).start()
    return np.frombuffer(mapping, row.dtype).reshape(count, *row.shape)


def _let_go(reference: weakref.ref[mmap.mmap]) -> None:
    """Hands the pages that were read back to the system's file cache, for as long as the array lives."""
    while (mapping := reference()) is not None:
        mapping.madvise(mmap.MADV_DONTNEED)
        del mapping
        time.sleep(HELD_SECONDS)
