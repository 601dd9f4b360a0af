"""What a body does whatever the footage shows: bend modestly, stand on the floor, keep its limbs apart."""

import numpy as np

from . import compiled
from .data import BONES, LIFT, ROLL, Model, Placed, Prior, Weights
from .system import bone_of

FLOOR_TOLERANCE = 0.012
COLLISION_TOLERANCE = 0.02


@compiled
def _add_gradient(
    model: Model, placed: Placed, dofs: np.ndarray, k: int, way: np.ndarray, sign: float, J: np.ndarray
) -> None:
    """J += sign * the gradient of way . x_k. The camera's numbers move the floor as well, so they do not count."""
    x, twists = placed.seen.points[k], placed.twists
    for p in range(len(dofs)):
        dof = dofs[p]
        if model.below[bone_of(dof), model.bones[k, 0]] and not ROLL <= dof <= LIFT:
            for i in range(3):
                j, m = (i + 1) % 3, (i + 2) % 3
                J[p] += sign * way[i] * (twists[dof, j] * x[m] - twists[dof, m] * x[j] + twists[dof, 3 + i])


@compiled
def _add_residual(J: np.ndarray, residual: float, weight: float, H: np.ndarray, g: np.ndarray) -> None:
    for p in range(len(J)):
        if J[p] != 0:
            g[p] += weight * residual * J[p]
            for q in range(len(J)):
                H[p, q] += weight * J[p] * J[q]
    J.fill(0.0)


@compiled
def plausibility_cost(
    model: Model,
    prior: Prior,
    weights: Weights,
    pose: np.ndarray,
    placed: Placed,
    dofs: np.ndarray,
    H: np.ndarray,
    g: np.ndarray,
) -> float:
    """Adds to H and g. The cost leaves out what does not depend on `dofs`."""
    J, way, points, precision, cost = np.zeros(len(dofs)), np.empty(3), placed.seen.points, prior.precision, 0.0
    away = pose - prior.mean
    for p in range(len(dofs)):
        dof, pull, own = dofs[p], 0.0, 0.0
        for other in range(len(pose)):
            pull += precision[dof, other] * away[other]
        for q in range(len(dofs)):
            H[p, q] += precision[dof, dofs[q]]
            own += precision[dof, dofs[q]] * away[dofs[q]]
        g[p] += pull
        cost += away[dof] * (2 * pull - own)
        if dof >= BONES and (dof - BONES) % 3 == 0:
            limit = prior.limits[bone_of(dof)]
            past = limit[0] * pose[dof] + limit[1] * pose[dof + 1] + limit[2] * pose[dof + 2] - limit[3]
            if past < 0:
                for i in range(3):
                    J[p + i] = limit[i]
                cost += weights.limits * past * past
                _add_residual(J, past, weights.limits, H, g)

    # No foot is under the floor, and the lowest is most often on it.
    lowest, lowest_height, square = -1, 1e9, FLOOR_TOLERANCE**2
    for foot in range(len(model.feet) + 1 if weights.floor > 0 and len(model.feet) else 0):
        k, height = (lowest, lowest_height) if foot == len(model.feet) else (-1, 1e9)
        if foot < len(model.feet):
            for sole in range(model.feet[foot, 0], model.feet[foot, 1]):
                at = (
                    placed.floor[0] * points[sole, 0]
                    + placed.floor[1] * points[sole, 1]
                    + placed.floor[2] * points[sole, 2]
                )
                if at + placed.floor[3] < height:
                    k, height = sole, at + placed.floor[3]
            if height < lowest_height:
                lowest, lowest_height = k, height
        if k >= 0 and (height < 0) == (foot < len(model.feet)):
            weight = weights.floor * (2 if height < 0 else 1)
            cost += weight * np.log(1 + height * height / square)
            for i in range(3):
                way[i] = placed.floor[i]
            _add_gradient(model, placed, dofs, k, way, 1.0, J)
            _add_residual(J, height, weight / (square + height * height), H, g)

    for pair in range(len(model.sphere_gaps) if weights.collision > 0 else 0):
        a, b, apart = model.sphere_pairs[pair, 0], model.sphere_pairs[pair, 1], 1e-12
        for i in range(3):
            way[i] = points[a, i] - points[b, i]
            apart += way[i] * way[i]
        if apart < model.sphere_gaps[pair] ** 2:
            apart = np.sqrt(apart)
            overlap = apart - model.sphere_gaps[pair]
            cost += weights.collision * np.log(1 + (overlap / COLLISION_TOLERANCE) ** 2)
            _add_gradient(model, placed, dofs, a, way, 1 / apart, J)
            _add_gradient(model, placed, dofs, b, way, -1 / apart, J)
            _add_residual(J, overlap, weights.collision / (COLLISION_TOLERANCE**2 + overlap**2), H, g)
    return float(cost)
