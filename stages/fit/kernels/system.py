"""Normal equations of an articulated body.

Residuals are summed for each bone in the six dimensions of its twist, and those sums up the tree, so that
H_ij = twist_i^T (the sum at the lower of the two bones) twist_j costs nothing for each further residual.
"""

import numpy as np

from . import compiled
from .data import BONES, Model, Placed, Rows


@compiled
def new_rows(capacity: int) -> Rows:
    return Rows(np.empty(capacity, np.int64), np.empty((capacity, 5)), np.zeros(1, np.int64))


@compiled
def add_row(
    rows: Rows, points: np.ndarray, focal: float, k: int, du: float, dv: float, residual: float, weight: float
) -> None:
    """A residual that grows by `du` and `dv` for each pixel that point `k` moves right and down."""
    row, zoom = rows.used[0], focal / points[k, 2]
    rows.point[row], rows.used[0] = k, row + 1
    rows.values[row, 0], rows.values[row, 1] = zoom * du, zoom * dv
    rows.values[row, 2] = -zoom * (du * points[k, 0] + dv * points[k, 1]) / points[k, 2]
    rows.values[row, 3], rows.values[row, 4] = residual, weight


@compiled
def bone_of(dof: int) -> int:
    return max(dof - BONES, 0) // 3


@compiled
def twist_rows(rows: Rows, placed: Placed) -> np.ndarray:
    """Each residual's gradient with respect to a twist, (x cross a, a), and then the residual."""
    out, values, points = np.empty((rows.used[0], 7)), rows.values, placed.seen.points
    for row in range(len(out)):
        k = rows.point[row]
        for i in range(3):
            j, m = (i + 1) % 3, (i + 2) % 3
            out[row, i], out[row, 3 + i] = points[k, j] * values[row, m] - points[k, m] * values[row, j], values[row, i]
        out[row, 6] = values[row, 3]
    return out


@compiled
def add_products(
    model: Model,
    rows: Rows,
    left: np.ndarray,
    left_twists: np.ndarray,
    right: np.ndarray,
    right_twists: np.ndarray,
    dofs: np.ndarray,
    H: np.ndarray,
    g: np.ndarray,
) -> None:
    """H += sum w J_left J_right^T and g += sum w r J_left, over `dofs`; the two sides may be different frames."""
    bones, weights, below = model.bones, model.weights, model.below
    sums = np.zeros((len(model.parents), 6, 7))
    for row in range(len(left)):
        k = rows.point[row]
        for influence in range(2):
            bone, weight = bones[k, influence], weights[k, influence] * rows.values[row, 4]
            if weight > 0:
                for i in range(6):
                    scaled = weight * left[row, i]
                    for j in range(7):
                        sums[bone, i, j] += scaled * right[row, j]
    for bone in range(len(sums) - 1, 0, -1):
        for i in range(6):
            for j in range(7):
                sums[model.parents[bone], i, j] += sums[bone, i, j]
    as_left, as_right = np.empty(7), np.empty(6)
    for p in range(len(dofs)):
        dof, bone = dofs[p], bone_of(dofs[p])
        as_left.fill(0.0)
        as_right.fill(0.0)
        for i in range(6):
            for j in range(7):
                as_left[j] += left_twists[dof, i] * sums[bone, i, j]
            for j in range(6):
                as_right[i] += sums[bone, i, j] * right_twists[dof, j]
        g[p] += as_left[6]
        for q in range(p + 1):
            if below[bone_of(dofs[q]), bone]:
                for i in range(6):
                    H[p, q] += as_left[i] * right_twists[dofs[q], i]
                    H[q, p] += left_twists[dofs[q], i] * as_right[i] if q < p else 0.0


@compiled
def add_rows(model: Model, rows: Rows, placed: Placed, dofs: np.ndarray, H: np.ndarray, g: np.ndarray) -> None:
    twisted = twist_rows(rows, placed)
    add_products(model, rows, twisted, placed.twists, twisted, placed.twists, dofs, H, g)


@compiled
def solve(H: np.ndarray, g: np.ndarray) -> None:
    """Overwrites g with H^-1 g, by Cholesky; LAPACK's overhead would be most of the cost at this size."""
    for i in range(len(g)):
        for j in range(i + 1):
            left = H[i, j]
            for k in range(j):
                left -= H[i, k] * H[j, k]
            H[i, j] = np.sqrt(max(left, 1e-9)) if i == j else left / H[j, j]
        for k in range(i):
            g[i] -= H[i, k] * g[k]
        g[i] /= H[i, i]
    for i in range(len(g) - 1, -1, -1):
        g[i] /= H[i, i]
        for k in range(i):
            g[k] -= H[i, k] * g[i]
