"""How far the result is from other answers that fitted the footage too."""

import numpy as np
from jaxtyping import Float

from ..problem import Attempt

COMPARED = 200
"""Points of the skin."""
STILL = 0.01
"""Body sizes. Even a good fit errs by about so much."""
Movement = Float[np.ndarray, "frame point 3"]


def against(attempt: Attempt, now: Movement, other: Attempt | None) -> tuple[Float[np.ndarray, "frame limb"], float]:
    """For each limb; and in all, as a share of the variance of the attempt's movement, which is `now`.

    Another posture, or other views, are a good reason to differ.
    """
    problem, body = attempt.problem, attempt.problem.setup.body.thinned(COMPARED)
    has_views = problem.shots.lenses["weight"][len(attempt.poses) :].any()
    if other is None or has_views or other.problem.prior.on_feet != problem.prior.on_feet:
        return np.zeros((len(attempt.poses), len(body.limb_roots))), 0.0
    squares, in_limb = (
        ((now - movement(other)) ** 2).sum(-1),
        body.point_limb[:, None] == np.arange(len(body.limb_roots)),
    )
    by_limb = np.sqrt(squares @ in_limb / np.maximum(in_limb.sum(0), 1))
    return by_limb, float(squares.mean() / ((now**2).sum(-1).mean() + STILL**2))


def movement(attempt: Attempt) -> Movement:
    """In the camera's axes, without the travel and the mean pose."""
    solution = attempt.solution()
    points = solution.body.thinned(COMPARED).points(solution.poses) @ solution.T_camera_world[:, :3, :3].mT
    points -= points.mean(1, keepdims=True)
    return points - points.mean(0)
