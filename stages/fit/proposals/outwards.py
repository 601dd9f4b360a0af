"""Follows the whole body through time, both ways from one frame."""

import numpy as np

from ..body.parts import whole
from ..body.pose import body_dofs
from ..objective import Objective
from ..problem import Attempt
from ..threads import side_by_side
from .sweep import Sweep


def outwards(attempt: Attempt, start: int) -> Attempt:
    problem, setup, poses = attempt.problem, attempt.problem.setup, attempt.poses.copy()
    part, bones = whole(problem.model, body_dofs(poses.shape[1])), np.ones(len(problem.model.parents), bool)
    objective, travel = Objective.of(problem), setup.travel(attempt.poses)

    def sweep(backwards: bool) -> np.ndarray:
        frames, rng = range(start, -1, -1) if backwards else range(start, len(poses)), np.random.default_rng(setup.seed)
        return Sweep(objective, travel, bones, part, backwards, setup.settings.restarts, rng).run(frames)

    before, after = side_by_side(sweep, (True, False))
    poses[:, part.dofs] = np.vstack([before[:0:-1], after])
    return Attempt(problem, poses)
