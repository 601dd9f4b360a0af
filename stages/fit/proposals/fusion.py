"""Joins the best stretches of rival answers to one problem."""

from collections.abc import Sequence

import numpy as np

from ....kinematics.paths import cheapest_path
from ..body.pose import BONES
from ..objective import term_costs
from ..problem import Attempt

LEAST_GAIN = 1.0
"""For which a change of rival is worth it."""


def fused(rivals: Sequence[Attempt]) -> Attempt:
    """A change from one to another pays what the jump between them would in smoothness."""
    problem, poses = rivals[0].problem, np.stack([rival.poses for rival in rivals], axis=1)
    costs = np.column_stack([term_costs(rival).sum(1) for rival in rivals])

    def jumps(frame: int) -> np.ndarray:
        squares = (poses[frame] - poses[frame, :, None]) ** 2
        return squares[..., BONES:] @ problem.velocity_weights[BONES:] + LEAST_GAIN * (1 - np.eye(len(rivals)))

    return Attempt(problem, poses[np.arange(len(poses)), cheapest_path(costs, jumps)])
