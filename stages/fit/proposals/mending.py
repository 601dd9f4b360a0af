"""Proposals for what the sweeps of single pairs cannot mend, as they hold the rest of the body."""

import numpy as np

from ..body.parts import neighbours
from ..objective import IS_MISFIT, term_costs
from ..problem import Attempt
from ..solver.build import polish
from ..solver.trajectory import solve
from .fusion import fused
from .knockout import FAIR_MISFIT, Entrant
from .outwards import outwards
from .repeats import likes, with_repeats
from .sweep import swept


def mended(attempt: Attempt) -> Attempt:
    """Carries what the best frames have found into the others."""
    setup, before = attempt.problem.setup, Entrant.of(attempt)
    # A walk that fits gains nothing, and could borrow from half a stride away, where its outline is the same.
    if not setup.settings.sweeps or not (setup.travel(attempt.poses).stays_put or before.misfit > FAIR_MISFIT):
        return attempt
    alike = likes(setup)
    lent = with_repeats(_untangled(attempt) if before.misfit > FAIR_MISFIT else attempt, alike)
    followed = solve(outwards(lent, int((term_costs(lent) @ IS_MISFIT).argmin())), 3)
    after = Entrant.of(with_repeats(solve(fused([followed, lent]), 2), alike))
    return after.attempt if after.cost < before.cost else attempt


def _untangled(attempt: Attempt) -> Attempt:
    """Of many legs, one may lie on its neighbour's outline. Neither can leave while the other stays."""
    setup = attempt.problem.setup
    rng = np.random.default_rng([setup.seed, 0, 3])
    for backwards in (False, True) if neighbours(setup.body) else ():
        attempt = polish(fused([swept(attempt, backwards, setup.settings.restarts, rng, neighbours), attempt]), 1)
    return attempt
