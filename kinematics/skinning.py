"""Linear blend skinning."""

import math

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse


def skin(
    points: Float[np.ndarray, "point 3"],
    bones: Int[np.ndarray, "point influence"],
    weights: Float[np.ndarray, "point influence"],
    matrices: Float[np.ndarray, "*batch bone 4 4"],
) -> Float[np.ndarray, "*batch point 3"]:
    """x'_k = sum_i weights[k, i] * matrices[bones[k, i]] @ x_k, as one sparse product for the whole batch."""
    batch, is_used = matrices.shape[:-3], np.zeros(matrices.shape[-3], bool)
    is_used[bones] = True
    shares = weights[..., None] * np.concatenate([points, np.ones((len(points), 1))], axis=1)[:, None]
    columns, width = 4 * (is_used.cumsum() - 1)[bones][..., None] + np.arange(4), 4 * int(is_used.sum())
    rows = 4 * bones.shape[1] * np.arange(len(points) + 1)
    blend = sparse.csr_array((shares.ravel(), columns.ravel(), rows), (len(points), width))
    by_column = np.moveaxis(matrices[..., is_used, :3, :], (-3, -1), (0, 1)).reshape(width, 3 * math.prod(batch))
    return np.ascontiguousarray(np.moveaxis((blend @ by_column).reshape(len(points), *batch, 3), 0, -2))
