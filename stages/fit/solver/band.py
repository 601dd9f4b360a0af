"""Solves the banded system of a stretch of frames."""

import ctypes

import numpy as np
from jaxtyping import Float
from numba.extending import get_cython_function_address

from ..compiling import compiled

# scipy's own wrapper keeps Python's lock, which would stop every other thread.
_dpbsv = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 9)(
    get_cython_function_address("scipy.linalg.cython_lapack", "dpbsv")
)


@compiled
def as_band(H: np.ndarray, coupling: np.ndarray, next_but_one: np.ndarray) -> np.ndarray:
    """Lays a system out as LAPACK's lower band: band[column, row - column]."""
    size = H.shape[1]
    band = np.zeros((len(H) * size, 2 * size + 1))
    for frame in range(len(H)):
        for q in range(size):
            for p in range(q, size):
                band[frame * size + q, p - q] = H[frame, q, p]
            for p in range(size):
                band[frame * size + q, size + p - q] = coupling[frame, p, q]
            band[frame * size + q, 2 * size] = next_but_one[frame, q]
    return band


def solve_band(band: Float[np.ndarray, "column diagonal"], sides: Float[np.ndarray, "side column"]) -> None:
    """Overwrites the band with its Cholesky factor, and the sides with the solutions. Both are contiguous doubles."""
    (count, width), failed = band.shape, ctypes.c_int()
    n, below, number, stride = (ctypes.byref(ctypes.c_int(one)) for one in (count, width - 1, len(sides), width))
    _dpbsv(b"L", n, below, number, band.ctypes, stride, sides.ctypes, n, ctypes.byref(failed))
    if failed.value:
        raise np.linalg.LinAlgError("the normal equations are not positive definite")
