"""Finite differences in time, as sparse matrices."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu


def difference(count: int, order: int = 1) -> sparse.csr_array:
    """D, with D @ x = np.diff(x, order, axis=0) for `count` rows of x."""
    matrix = sparse.csr_array(sparse.eye_array(count))
    for _ in range(order):
        matrix = matrix[1:] - matrix[:-1]
    return matrix


def solve(system: sparse.sparray, values: np.ndarray) -> np.ndarray:
    return splu(sparse.csc_array(system)).solve(values)
