"""Solves the banded system of a stretch of frames, from both ends at once."""

import ctypes
from typing import Any

import numpy as np
from jaxtyping import Float
from numba.extending import get_cython_function_address

from ..compiling import compiled
from ..terms.term import System
from ..threads import side_by_side


def solve_band(system: System, sides: Float[np.ndarray, "side frame dof"]) -> Float[np.ndarray, "side frame dof"]:
    """Each half is eliminated up to the two frames in the middle, which are all that joins them."""
    count, size = system.g.shape
    middle = count // 2 - 1
    ends = np.arange(middle + 2), np.arange(count - 1, middle - 1, -1)
    halves = side_by_side(lambda frames: _Half(system, sides, frames), ends)
    own = np.block([[system.H[middle], system.next[middle].T], [system.next[middle], system.H[middle + 1]]])
    matrix = sum(half.last @ half.last.T for half in halves) - own
    reduced = sum(half.sides[:, -2 * size :] @ half.last.T for half in halves)
    shared = np.linalg.solve(matrix, (reduced - sides[:, middle : middle + 2].reshape(len(sides), -1)).T).T
    solutions = np.empty_like(sides)
    for frames, found in zip(ends, side_by_side(lambda half: half.given(shared), halves), strict=True):
        solutions[:, frames] = found.reshape(len(sides), -1, size)
    return solutions


class _Half:
    """The Cholesky factor L of the system of some frames, in that order, and L^-1 times its sides."""

    def __init__(self, system: System, sides: np.ndarray, frames: np.ndarray) -> None:
        self.band, size = _as_band(system, frames), sides.shape[-1]
        _lapack("dpbtrf", b"L", len(self.band), 2 * size, self.band, 2 * size + 1)
        self.sides = self._divided(np.ascontiguousarray(sides[:, frames]).reshape(len(sides), -1), b"N")
        row, column = np.tril_indices(2 * size)
        self.last = np.zeros((2 * size, 2 * size))
        """L's block of the last two frames, with its rows in the order of time."""
        self.last[row - size * (frames[0] > frames[1]), column] = self.band[column - 2 * size, row - column]

    def given(self, shared: Float[np.ndarray, "side unknown"]) -> Float[np.ndarray, "side unknown"]:
        """The solutions, from those of the last two frames."""
        self.sides[:, -len(self.last) :] = shared @ self.last
        return self._divided(self.sides, b"T")

    def _divided(self, sides: np.ndarray, transposed: bytes) -> np.ndarray:
        count, width = self.band.shape
        _lapack("dtbtrs", b"L", transposed, b"N", count, width - 1, len(sides), self.band, width, sides, count)
        return sides


@compiled
def _as_band(system: System, frames: np.ndarray) -> np.ndarray:
    """As LAPACK's lower band: band[column, row - column]. The frames run forwards or backwards."""
    size, forwards = system.g.shape[1], frames[1] > frames[0]
    band = np.zeros((len(frames) * size, 2 * size + 1))
    for i, frame in enumerate(frames):
        for q in range(size):
            column = band[i * size + q]
            for p in range(q, size):
                column[p - q] = system.H[frame, q, p]
            for p in range(size):
                column[size + p - q] = system.next[frame, p, q] if forwards else system.next[frame - 1, q, p]
            column[2 * size] = system.next_but_one[frame if forwards else frame - 2, q]
    return band


def _lapack(name: str, *arguments: Any) -> None:
    """scipy's own wrappers keep Python's lock, which would stop every other thread."""
    failed = ctypes.c_int()
    pointers = [ctypes.byref(ctypes.c_int(a)) if isinstance(a, int) else getattr(a, "ctypes", a) for a in arguments]
    kind = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * (len(pointers) + 1))
    kind(get_cython_function_address("scipy.linalg.cython_lapack", name))(*pointers, ctypes.byref(failed))
    if failed.value:
        raise np.linalg.LinAlgError("the normal equations are not positive definite")
