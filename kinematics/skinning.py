"""Linear blend skinning."""

import numpy as np
from jaxtyping import Float, Int


def skin(
    points: Float[np.ndarray, "point 3"],
    bones: Int[np.ndarray, "point influence"],
    weights: Float[np.ndarray, "point influence"],
    matrices: Float[np.ndarray, "*batch bone 4 4"],
) -> Float[np.ndarray, "*batch point 3"]:
    """x'_k = sum_i weights[k, i] * matrices[bones[k, i]] @ x_k."""
    homogeneous = np.concatenate([points, np.ones((len(points), 1))], axis=1)
    moved = np.zeros((*matrices.shape[:-3], len(points), 3))
    for bone, weight in zip(bones.T, weights.T, strict=True):
        moved += np.einsum("...pab,pb->...pa", matrices[..., bone, :3, :], homogeneous * weight[:, None])
    return moved
