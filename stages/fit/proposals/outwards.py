"""Follows the whole body through time, both ways from one frame."""

import numpy as np

from ..body.parts import neighbours, whole
from ..body.pose import body_dofs
from ..objective import IS_MISFIT, Objective, term_costs
from ..problem import Attempt
from ..solver.build import polish
from ..solver.trajectory import solve
from ..threads import side_by_side
from .fusion import fused
from .knockout import FAIR_MISFIT, Entrant
from .repeats import with_repeats
from .sweep import Sweep, swept


def mended(attempt: Attempt) -> Attempt:
    """Carries what the best frames have found into the others. The sweeps of single parts cannot move the trunk."""
    setup, before = attempt.problem.setup, Entrant.of(attempt)
    # A walk that fits gains nothing, and could borrow from half a stride away, where its outline is the same.
    if not setup.settings.sweeps or not (setup.travel(attempt.poses).stays_put or before.misfit > FAIR_MISFIT):
        return attempt
    lent = with_repeats(_untangled(attempt) if before.misfit > FAIR_MISFIT else attempt)
    followed = solve(outwards(lent, int((term_costs(lent) @ IS_MISFIT).argmin())), 3)
    after = Entrant.of(with_repeats(solve(fused([followed, lent]), 2)))
    return after.attempt if after.cost < before.cost else attempt


def _untangled(attempt: Attempt) -> Attempt:
    """Of many legs, one may lie on its neighbour's outline. Neither can leave while the other stays."""
    setup = attempt.problem.setup
    rng = np.random.default_rng([setup.seed, 0, 3])
    for backwards in (False, True) if neighbours(setup.body) else ():
        attempt = polish(fused([swept(attempt, backwards, setup.settings.restarts, rng, neighbours), attempt]), 1)
    return attempt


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
