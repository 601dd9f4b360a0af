"""Pictures, one for each frame, that need not all be in memory."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, Protocol

import numpy as np


class Frames(Protocol):
    """An array will do. Take one frame at a time, or a short slice, so that memory does not grow with the video."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def __len__(self) -> int: ...

    def __getitem__(self, frames: Any, /) -> np.ndarray:
        """By a number or a slice."""
        ...

    def __iter__(self) -> Iterator[np.ndarray]: ...


class Spool:
    """Frames in a temporary file, which a stage fills in any order. One that was never set is all zeros."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self.shape, self.dtype = shape, np.dtype(dtype)
        self._bytes = int(np.prod(shape[1:])) * self.dtype.itemsize
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    @classmethod
    def of(cls, pictures: Iterable[np.ndarray]) -> "Spool":
        """From at least one picture."""
        pictures = iter(pictures)
        first = next(pictures)
        spool = cls((1, *first.shape), first.dtype)
        spool[0] = first
        for picture in pictures:
            spool.shape = (len(spool) + 1, *first.shape)
            spool[-1] = picture
        return spool

    def __len__(self) -> int:
        return self.shape[0]

    def __setitem__(self, frame: int, picture: np.ndarray) -> None:
        content = np.broadcast_to(picture, self.shape[1:]).astype(self.dtype, copy=False).tobytes()
        with self._lock:
            self._file.seek(range(len(self))[frame] * self._bytes)
            self._file.write(content)

    def __getitem__(self, frames: Any, /) -> np.ndarray:
        chosen = range(len(self))[frames]
        if isinstance(chosen, range):
            return np.array([self[frame] for frame in chosen], self.dtype).reshape(-1, *self.shape[1:])
        picture = np.zeros(self.shape[1:], self.dtype)
        with self._lock:
            self._file.seek(chosen * self._bytes)
            self._file.readinto(picture.view(np.uint8).data)
        return picture

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[frame] for frame in range(len(self)))


def areas(masks: Frames) -> np.ndarray:
    """The subject's pixels in each frame."""
    return np.array([np.count_nonzero(mask) for mask in masks])


def stretches(count: int, longest: int) -> list[slice]:
    """The fewest, of about one length, into which so many frames can be cut."""
    return [slice(*ends) for ends in pairwise(np.linspace(0, count, -(-count // longest) + 1).astype(int).tolist())]
