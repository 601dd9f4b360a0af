"""Joints bend as their place in the body and the rig's clips suggest."""

import numpy as np

from ..body.pose import BONES
from ..compiling import compiled_part
from ..solver.equations import Frame
from .term import SHAPE_RANK, Term


@compiled_part
def _cost(weight: float, data: tuple[np.ndarray, np.ndarray], frame: Frame) -> float:
    """(turns - mean)^T precision (turns - mean), less what does not depend on the part."""
    mean, precision = data
    dofs, H, g = frame.part.dofs, frame.equations.H, frame.equations.g
    away = np.empty(len(mean))
    for turn in range(len(mean)):
        away[turn] = frame.posed.pose[BONES + turn] - mean[turn]
    first, turns, cost = 0, np.empty(len(dofs), np.uint32), 0.0
    for p, dof in enumerate(dofs):
        first, turns[p] = first + (dof < BONES), max(dof - BONES, 0)
    turns = turns[first:]
    for p, turn in enumerate(turns, first):
        row, pull, own = H[p, first:], 0.0, 0.0
        for other in range(len(mean)):
            pull += precision[turn, other] * away[other]
        for q, other in enumerate(turns):
            row[q] += weight * precision[turn, other]
            own += precision[turn, other] * away[other]
        g[p] += weight * pull
        cost += weight * away[turn] * (2 * pull - own)
    return float(cost)


POSTURE = Term(
    "posture", lambda problem: (problem.prior.mean, problem.prior.precision), in_frame=_cost, rank=SHAPE_RANK
)
