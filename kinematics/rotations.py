"""Rotations as matrices and as rotation vectors (axis times angle, in radians)."""

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

MIRROR_POINT = np.array([-1.0, 1.0, 1.0])
"""Reflects a point in the plane x = 0."""
MIRROR_ROTVEC = -MIRROR_POINT
"""Reflects a rotation vector in the same plane."""
NEARLY, EXACTLY = 1e-4, 1e-13
"""How far R^T R may be from I for two steps to mend it, and for none to be needed."""


def exp(rotvec: Float[np.ndarray, "*batch 3"]) -> Float[np.ndarray, "*batch 3 3"]:
    rotvec = np.array(rotvec, float)  # SciPy is several times as quick with one batch axis.
    return Rotation.from_rotvec(rotvec.reshape(-1, 3)).as_matrix().reshape(*rotvec.shape, 3)


def log(matrix: Float[np.ndarray, "*batch 3 3"]) -> Float[np.ndarray, "*batch 3"]:
    return Rotation.from_matrix(nearest_rotation(matrix), assume_valid=True).as_rotvec()


def about(axis: int, radians: np.ndarray | float) -> Float[np.ndarray, "*batch 3 3"]:
    """The rotation about x, y or z (0, 1 or 2)."""
    return exp(np.asarray(radians)[..., None] * np.eye(3)[axis])


def nearest_rotation(matrix: Float[np.ndarray, "*batch 3 3"]) -> Float[np.ndarray, "*batch 3 3"]:
    """R = U diag(1, 1, det(U V^T)) V^T, which minimises |R - matrix|.

    Most matrices are all but rotations. For those, R <- R (3 I - R^T R) / 2 squares the error, and spares the SVD.
    """
    given = np.asarray(matrix, float).reshape(-1, 3, 3)
    turns, error = given.copy(), _gram(given) - np.eye(3)
    (a, b, c), (d, e, f), (g, h, i) = given.transpose(1, 2, 0)
    is_proper = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) > 0
    errors = np.einsum("nab,nab->n", error, error)
    is_near = is_proper & (errors < NEARLY**2)
    if errors.max(initial=0, where=is_near) > EXACTLY**2:
        turns -= 0.5 * turns @ error
        turns -= 0.5 * turns @ (_gram(turns) - np.eye(3))
    u, _, vt = np.linalg.svd(given[~is_near])
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    turns[~is_near] = u @ vt
    return turns.reshape(np.shape(matrix))


def _gram(matrices: np.ndarray) -> np.ndarray:
    return matrices.mT.copy() @ matrices


def shortest_turn(
    start: Float[np.ndarray, "*batch 3"], end: Float[np.ndarray, "*batch 3"]
) -> Float[np.ndarray, "*batch 3 3"]:
    """The least rotation that points `start` along `end`."""
    axis = np.cross(start, end)
    return exp(unit(axis) * np.arctan2(np.linalg.norm(axis, axis=-1), (start * end).sum(-1))[..., None])


def unit(vectors: Float[np.ndarray, "*batch n"]) -> Float[np.ndarray, "*batch n"]:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def continuous(rotvecs: Float[np.ndarray, "frame *batch 3"]) -> Float[np.ndarray, "frame *batch 3"]:
    """The same rotations, going on past half a turn instead of jumping to the other way round."""
    rotvecs = rotvecs.copy()
    for frame in range(1, len(rotvecs)):
        axis = unit(rotvecs[frame])
        behind = ((rotvecs[frame - 1] - rotvecs[frame]) * axis).sum(-1, keepdims=True)
        rotvecs[frame] += 2 * np.pi * np.round(behind / (2 * np.pi)) * axis
    return rotvecs
