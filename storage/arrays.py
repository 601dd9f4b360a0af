"""Zarr arrays, cut along their first axis so that neither writing nor reading needs all of one in memory."""

import math
import threading
import zlib
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import zarr
from zarr.codecs import ZstdCodec
from zarr.storage import MemoryStore

from .fields import NamedArray
from .files import CheckedFiles, DraftFiles
from .header import ArrayInfo

CHUNK_BYTES = 2 << 20
CACHED_CHUNKS = 4
SAMPLE_BYTES = 128 << 10
KEPT_ARRAYS, KEPT_BYTES = 200, 256 << 10
"""How many arrays stay in memory once they have been read, and the most that one of them holds."""
_kept: dict[tuple[str, str, str], np.ndarray] = {}  # the least recently used first
_keeping = threading.Lock()


def write_array(files: DraftFiles, name: str, array: NamedArray) -> ArrayInfo:
    values = array.values
    shape, dtype = tuple(int(length) for length in values.shape), np.dtype(values.dtype)
    row = tuple(max(1, length) for length in shape[1:])
    rows = _chunk_rows(max(1, shape[0]) if shape else 1, math.prod(row) * dtype.itemsize)
    stored = zarr.create_array(
        MemoryStore(files),
        name=name,
        shape=shape,
        dtype=dtype,
        chunks=(rows, *row) if shape else (),
        compressors=ZstdCodec(level=1) if _compresses_well(array, rows) else None,
        dimension_names=array.dimensions or None,
        zarr_format=3,
        config={"write_empty_chunks": True},
    )
    if not shape:
        stored[...] = cast(np.ndarray, values)
    elif all(shape):
        for start in range(0, shape[0], rows):
            stored[start : start + rows] = values[start : start + rows]
    return ArrayInfo(name, shape, str(dtype), array.dimensions)


def _chunk_rows(rows: int, row_bytes: int) -> int:
    """Shared out evenly, since Zarr pads the last chunk."""
    chunks = math.ceil(rows / max(1, CHUNK_BYTES // row_bytes))
    return math.ceil(rows / chunks)


def _compresses_well(array: NamedArray, rows: int) -> bool:
    """Masks and renders shrink many times. Camera footage does not, and compressing it is most of the cost."""
    values = array.values
    if math.prod(values.shape) < 1024:
        return False
    middle = len(values) // 2
    content = values[middle : middle + rows].tobytes()
    start = max(0, len(content) - SAMPLE_BYTES) // 2
    sample = content[start : start + SAMPLE_BYTES]
    return len(zlib.compress(sample, 1)) < len(sample) / 2


def read_array(files: CheckedFiles, name: str) -> np.ndarray:
    """Zarr takes a millisecond to open an array, and nearly every step reads the character's eighty."""
    key = files.where, files.header.edition, name
    with _keeping:
        values = _kept.pop(key, None)
    if values is None:
        values = np.asarray(_open_array(files, name)[...])
    if values.nbytes > KEPT_BYTES:
        return values
    with _keeping:
        _kept[key] = values
        if len(_kept) > KEPT_ARRAYS:
            del _kept[next(iter(_kept))]
    return values.copy()


def _open_array(files: CheckedFiles, name: str) -> zarr.Array:
    return zarr.open_array(MemoryStore(cast(Any, files), read_only=True), path=name, mode="r", zarr_format=3)


class StoredFrames:
    """Frames that are read when asked for. Threads may share them, and each caller gets its own copy."""

    def __init__(self, files: CheckedFiles, name: str) -> None:
        self._files, self._name, self._array = files, name, _open_array(files, name)
        self.shape, self.dtype = self._array.shape, np.dtype(self._array.dtype)
        self._rows = self._array.chunks[0]
        self._chunks: dict[int, np.ndarray] = {}  # the least recently used first
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return StoredFrames, (self._files, self._name)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, frames: Any, /) -> np.ndarray:
        chosen = range(len(self))[frames]
        if not isinstance(chosen, range):
            return self._frame(chosen).copy()
        pictures = np.empty((len(chosen), *self.shape[1:]), self.dtype)
        for place, frame in enumerate(chosen):
            pictures[place] = self._frame(frame)
        return pictures

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[frame] for frame in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def _frame(self, frame: int) -> np.ndarray:
        start = frame - frame % self._rows
        with self._lock:
            chunk = self._chunks.pop(start, None)
            if chunk is None:
                chunk = np.asarray(self._array[start : start + self._rows])
            self._chunks[start] = chunk
            if len(self._chunks) > CACHED_CHUNKS:
                del self._chunks[next(iter(self._chunks))]
        return chunk[frame - start]
