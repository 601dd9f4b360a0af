"""A step on unknowns that all frames share, with each frame's pose free to follow: a Schur complement."""

from collections.abc import Callable
from itertools import chain

import numpy as np
from jaxtyping import Float, Int, Shaped

from ..body.parts import whole
from ..body.pose import body_dofs
from ..objective import Objective, rows_of, take_in_rows
from ..problem import Attempt
from ..threads import in_runs
from .equations import Frame, row_jacobian
from .frame import LEAST_DAMPING

MOST_FRAMES = 12
INERTIA = 0.3
"""The share of the velocity's weight with which a pose resists following."""
Jacobian = Callable[[Frame, Shaped[np.ndarray, "row"]], Float[np.ndarray, "row shared"]]


def shared_step(
    attempt: Attempt,
    frames: Int[np.ndarray, "frame"],
    jacobian: Jacobian,
    precision: Float[np.ndarray, "shared shared"],
    away: Float[np.ndarray, "shared"],
    poses_follow: bool = True,
) -> Float[np.ndarray, "shared"]:
    """From some of those frames, each of which also pays away^T precision away."""
    problem = attempt.problem
    objective = Objective.of(problem, pulling=True)
    dofs = body_dofs(attempt.poses.shape[1])
    part = whole(problem.model, dofs)
    frames = frames[np.unique(np.linspace(0, len(frames) - 1, MOST_FRAMES).astype(int))]

    def equations(index: int) -> tuple[np.ndarray, np.ndarray]:
        frame = objective.evaluate(objective.new_frame(part), frames[index], attempt.poses[frames[index]])
        rows = rows_of(frame)
        roots = np.sqrt(rows["weight"])[:, None]
        J = roots * jacobian(frame, rows)
        H, g = J.T @ J, (roots[:, 0] * rows["residual"]) @ J
        if not poses_follow:
            return H, g
        take_in_rows(frame)
        own = frame.equations.H + np.diag(INERTIA * problem.velocity_weights[dofs] + LEAST_DAMPING)
        cross = J.T @ (roots * row_jacobian(problem.model, rows, frame.posed, dofs))
        through_pose = np.linalg.solve(own, cross.T).T
        return H - through_pose @ cross.T, g - through_pose @ frame.equations.g

    runs = in_runs(lambda run: [*map(equations, run)], range(len(frames)))
    H, g = (np.mean(values, axis=0) for values in zip(*chain(*runs), strict=True))
    return -np.linalg.solve(H + precision, g + precision @ away)
