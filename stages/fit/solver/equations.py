"""Normal equations of an articulated body in one frame.

Every cost is a sum of w r^2, with w recomputed at each step where the cost is robust, so that a Gauss-Newton step
solves H d = -g for H = sum w J J^T and g = sum w r J.

A residual of one point is a row. Rows are summed for each bone in the six dimensions of its twist, and those sums up
the tree, so that H_ij = twist_i^T (the sum at the lower of the two bones) twist_j costs nothing for each further row.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, Shaped

from ..body.model import Model
from ..body.parts import Part
from ..body.pose import BONES
from ..body.posing import Posed
from ..compiling import compiled, compiled_part
from ..observations.outlines import Shots
from ..observations.samples import Samples

ROW = np.dtype([("point", int), ("view", int), *((name, float) for name in ("x", "y", "z", "residual", "weight"))])
"""x, y and z are the residual's gradient with respect to the point, in the main camera's axes."""
NEAREST = np.dtype([("square", float), ("cost", float)])
"""How far a piece of the outline is from its point."""
FAR = 1e9


class Backdrop(NamedTuple):
    """What the rest of the body already explains in a frame."""

    nearest: Shaped[np.ndarray, "view piece"]
    front: Int[np.ndarray, "sample"]
    depth: Float[np.ndarray, "sample"]


class Equations(NamedTuple):
    rows: Shaped[np.ndarray, "row"]
    used: Int[np.ndarray, "1"]
    H: Float[np.ndarray, "free free"]
    g: Float[np.ndarray, "free"]
    costs: Float[np.ndarray, "term"]
    row_ends: Int[np.ndarray, "term"]
    """Where each term's rows end."""
    nearest: Shaped[np.ndarray, "view piece"]


class Frame(NamedTuple):
    """What a term's compiled function is given: a posed body in one frame, and room for its residuals."""

    number: int
    model: Model
    shots: Shots
    samples: Samples
    part: Part
    backdrop: Backdrop
    posed: Posed
    equations: Equations


@compiled_part
def set_row(row: np.ndarray, points: np.ndarray, focal: float, k: int, du: float, dv: float) -> None:
    """For a residual that grows by `du` and `dv` for each pixel that point `k` moves right and down."""
    zoom = focal / points[k, 2]
    row["point"], row["view"] = k, 0
    row["x"], row["y"] = zoom * du, zoom * dv
    row["z"] = -zoom * (du * points[k, 0] + dv * points[k, 1]) / points[k, 2]


@compiled_part
def add_row(
    rows: np.ndarray,
    used: int,
    points: np.ndarray,
    focal: float,
    k: int,
    du: float,
    dv: float,
    residual: float,
    weight: float,
) -> int:
    """Returns the new count of rows in use."""
    set_row(rows[used], points, focal, k, du, dv)
    rows[used]["residual"], rows[used]["weight"] = residual, weight
    return used + 1


@compiled_part
def close_rows(equations: Equations, used: int, view: int, T_view_camera: np.ndarray) -> None:
    """Takes in the rows up to `used`, which were made in that view's axes."""
    T = T_view_camera
    for index in range(equations.used[0], used if view else 0):
        row = equations.rows[index]
        x, y, z = row["x"], row["y"], row["z"]
        row["x"] = x * T[0, 0] + y * T[1, 0] + z * T[2, 0]
        row["y"] = x * T[0, 1] + y * T[1, 1] + z * T[2, 1]
        row["z"] = x * T[0, 2] + y * T[1, 2] + z * T[2, 2]
        row["view"] = view
    equations.used[0] = used


@compiled_part
def bone_of(dof: int) -> int:
    return max(dof - BONES, 0) // 3


@compiled_part
def add_gradient(
    model: Model, posed: Posed, dofs: np.ndarray, k: int, way: np.ndarray, sign: float, J: np.ndarray
) -> None:
    """J += sign * the gradient of way . x_k, for a residual that depends on several points."""
    x, twists = posed.points[0, k], posed.twists
    for p in range(len(dofs)):
        dof = dofs[p]
        if model.below[bone_of(dof), model.bones[k, 0]]:
            for i in range(3):
                j, m = (i + 1) % 3, (i + 2) % 3
                J[p] += sign * way[i] * (twists[dof, j] * x[m] - twists[dof, m] * x[j] + twists[dof, 3 + i])


@compiled_part
def add_residual(J: np.ndarray, residual: float, weight: float, H: np.ndarray, g: np.ndarray) -> None:
    """Clears J for the next."""
    for p in range(len(J)):
        if J[p] != 0:
            g[p] += weight * residual * J[p]
            for q in range(len(J)):
                H[p, q] += weight * J[p] * J[q]
    J.fill(0.0)


@compiled
def twist_rows(rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each residual's gradient with respect to a twist, (x cross a, a), and then the residual."""
    out = np.empty((len(rows), 7))
    for index in range(len(rows)):
        row = rows[index]
        k = row["point"]
        x, y, z = points[k, 0], points[k, 1], points[k, 2]
        out[index, 0] = y * row["z"] - z * row["y"]
        out[index, 1] = z * row["x"] - x * row["z"]
        out[index, 2] = x * row["y"] - y * row["x"]
        out[index, 3], out[index, 4], out[index, 5] = row["x"], row["y"], row["z"]
        out[index, 6] = row["residual"]
    return out


@compiled_part
def add_products(
    model: Model,
    rows: np.ndarray,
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
        k = rows[row]["point"]
        # Held in registers: the compiler cannot know that writing the sums leaves them alone.
        values = (
            right[row, 0],
            right[row, 1],
            right[row, 2],
            right[row, 3],
            right[row, 4],
            right[row, 5],
            right[row, 6],
        )
        for influence in range(2):
            bone, weight = bones[k, influence], weights[k, influence] * rows[row]["weight"]
            if weight > 0:
                for i in range(6):
                    scaled = weight * left[row, i]
                    for j in range(7):
                        sums[bone, i, j] += scaled * values[j]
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
                lower = upper = 0.0
                for i in range(6):
                    lower += as_left[i] * right_twists[dofs[q], i]
                    upper += left_twists[dofs[q], i] * as_right[i]
                H[p, q] += lower
                H[q, p] += upper if q < p else 0.0


@compiled
def add_rows(model: Model, rows: np.ndarray, posed: Posed, dofs: np.ndarray, H: np.ndarray, g: np.ndarray) -> None:
    twisted = twist_rows(rows, posed.points[0])
    add_products(model, rows, twisted, posed.twists, twisted, posed.twists, dofs, H, g)


def row_jacobian(
    model: Model, rows: np.ndarray, posed: Posed, dofs: Int[np.ndarray, "free"]
) -> Float[np.ndarray, "row free"]:
    moves = model.below[np.maximum(dofs - BONES, 0) // 3].T
    shares = (moves[model.bones[rows["point"]]] * model.weights[rows["point"], :, None]).sum(1)
    return twist_rows(rows, posed.points[0])[:, :6] @ posed.twists[dofs].T * shares


def gradients(rows: np.ndarray) -> Float[np.ndarray, "row xyz"]:
    return np.column_stack([rows["x"], rows["y"], rows["z"]])
