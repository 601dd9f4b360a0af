"""Fits part of a body, or all of it, to one frame."""

import numpy as np
from jaxtyping import Float, Shaped

from ..compiling import compiled
from ..objective import Objective, judge_front, linearise
from ..terms.flow import MISS, NO_TARGETS, add_misses, flow_rows
from ..threads import stop_if_abandoned
from .equations import Backdrop, Frame, add_rows

DAMPING, LEAST_DAMPING = 0.01, 2.0
"""Of H's diagonal, and added to it."""
RETREAT = 0.4
"""The share of a step that is tried when the whole did not help."""
SETTLED = 0.05
"""A step that gains less than this is the last."""
FIRST_STEPS = 2


def with_backdrop(objective: Objective, room: Frame, number: int, pose: Float[np.ndarray, "dof"]) -> Frame:
    """The frame of that number, over what the rest of the body explains in this pose. `room` has no backdrop."""
    rest = objective.evaluate(room._replace(part=room.part.rest_of_body()), number, pose)
    backdrop = Backdrop(rest.equations.nearest.copy(), rest.posed.front.copy(), rest.posed.depth.copy())
    return room._replace(number=number, backdrop=backdrop)


def fit_frame(
    objective: Objective,
    frame: Frame,
    pose: Float[np.ndarray, "dof"],
    steps: int,
    hold: Float[np.ndarray, "dof"],
    targets: Shaped[np.ndarray, "target"] = NO_TARGETS,
    hopeless: float = np.inf,
) -> float:
    """Moves `frame.posed` from `pose`, to which `hold` holds it, and pulls it to the flow's `targets` too.

    Returns the cost without those two. It gives up if that is still `hopeless` after the first steps.
    """
    stop_if_abandoned()
    frame.posed.pose[:] = pose
    flow = objective.problem.setting("flow")
    return _fit(objective.weights, objective.data, frame, steps, hold, targets, flow, hopeless)


@compiled
def _fit(
    weights: np.ndarray,
    data: tuple,
    frame: Frame,
    steps: int,
    hold: np.ndarray,
    targets: np.ndarray,
    flow: float,
    hopeless: float,
) -> float:
    pose, dofs, equations = frame.posed.pose, frame.part.dofs, frame.equations
    H, g, pixels = equations.H, equations.g, frame.posed.pixels[0]
    start, best, least = pose.copy(), pose.copy(), np.inf
    for step in range(steps + 2):
        linearise(weights, data, frame)
        cost = equations.costs.sum()
        if step == FIRST_STEPS and min(cost, least) > hopeless:
            return np.inf
        for dof in dofs:
            cost += hold[dof] * (pose[dof] - start[dof]) ** 2
        for target in targets:
            error = (pixels[target["point"], 0] - target["x"]) ** 2 + (pixels[target["point"], 1] - target["y"]) ** 2
            cost += flow * target["weight"] * np.log(1 + error / target["variance"])
        if cost > least and step <= steps:
            for dof in dofs:
                pose[dof] = best[dof] + (RETREAT if step < steps else 0.0) * (pose[dof] - best[dof])
            continue
        if step >= steps or cost > least - SETTLED:
            break
        least = cost
        misses = np.zeros(frame.model.surface_count if len(targets) else 0, MISS)
        add_misses(misses, targets, pixels, 2 * flow, 1.0)
        focal = frame.shots.lenses[frame.number]["focal"]
        used = flow_rows(equations.rows, equations.used[0], misses, frame.posed.points[0], focal, 1.0)
        add_rows(frame.model, equations.rows[:used], frame.posed, dofs, H, g)
        for p in range(len(dofs)):
            H[p, p] = (1 + DAMPING) * H[p, p] + hold[dofs[p]] + LEAST_DAMPING
            g[p] += hold[dofs[p]] * (pose[dofs[p]] - start[dofs[p]])
        cholesky_solve(H, g)
        for p in range(len(dofs)):
            best[dofs[p]] = pose[dofs[p]]
            pose[dofs[p]] -= g[p]
    judge_front(weights, data, frame)
    return equations.costs.sum()


@compiled
def cholesky_solve(H: np.ndarray, g: np.ndarray) -> None:
    """Overwrites g with H^-1 g; LAPACK's overhead would be most of the cost at this size."""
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
