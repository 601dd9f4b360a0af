"""Over a stride, neither leg of a pair stays ahead of the other, or stays in the air."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ..body.parts import hangs
from .term import RATE, Candidate, PathCost, Sweeping, Term

STRIDE, STEP_HEIGHT, SWING = 2.8, 0.25, 0.45
"""Of a walk, in leg lengths. The swing is the root mean square of how far one leg is ahead."""
HELD_UP = 0.03
"""The share of the weight that a frame pays for a leg held up, as one that is missing from the mask would be."""
FEWEST_STRIDES = 0.25
"""In a clip, for the legs to have met."""
MOST_STRIDES = 0.1
"""In one step of a sweep."""


class Stance(NamedTuple):
    frame: int
    ahead: float
    """How far the first leg is ahead of the second, in leg lengths."""
    raised: float
    """How much higher one is than a step lifts it."""


class _AlongPath(PathCost):
    """sum strides * lead^2, where the lead, which a path remembers, is the mean of `ahead` over about a stride."""

    def __init__(self, weight: float, sweep: Sweeping) -> None:
        super().__init__(weight, sweep)
        self.points = sweep.part.points[sweep.bones[sweep.problem.model.bones[sweep.part.points, 0]]][::8]
        self.shares, length = self._shares()
        self.favour = 0.0
        # Where the legs swing further than in a walk, the stride is longer by as much.
        posed = sweep.present.posed
        aheads = (self.shares @ posed.points[:, 0, self.points] * posed.matrices[:, 0, :, 2]).sum(1)
        longer = max(float(np.sqrt(np.mean(np.square(aheads)))) / SWING, 1)
        self.shares /= longer
        travel = sweep.present.travel
        self.travelling = travel.travelling.tolist()
        speed = np.pad(np.abs(travel.velocity[:, 1]), (1, 0), "edge") * travel.travelling
        self.strides = speed / RATE / (STRIDE * length * longer)
        self.is_idle = not self.shares.any()
        if not self.is_idle and self.strides.sum() > FEWEST_STRIDES:
            trials = map(sweep.try_exchange, np.flatnonzero(self.strides > self.strides.mean() / 2)[::2])
            changes = [(b.cost - a.cost, self.observe(b).ahead - self.observe(a).ahead) for a, b in trials]
            self.favour = favouritism(*np.transpose(changes))

    def _shares(self) -> tuple[Float[np.ndarray, "point"], float]:
        """Positive on one leg and negative on the other, larger towards the feet, and nil unless both hang."""
        body, model = self.sweep.problem.setup.body, self.sweep.problem.model
        limbs = np.unique(body.limb[self.sweep.bones])
        shares, length = np.zeros(len(self.points)), 1.0
        if len(limbs) == 2 and all(hangs(body, limb) for limb in limbs):
            for sign, limb in zip((1, -1), limbs, strict=True):
                own = body.limb[model.bones[self.points, 0]] == limb
                reach = np.linalg.norm(model.points[self.points] - model.joints[body.limb_roots[limb]], axis=1) * own
                length = max(float(reach.max()), 0.1)
                shares += sign * reach**2 / max((reach**2).sum(), 1e-9) / length
        return shares, length

    def observe(self, candidate: Candidate) -> Stance:
        _, up, ahead = (self.shares @ candidate.points[self.points] @ candidate.R_camera_root).tolist()
        return Stance(candidate.frame, ahead, max(abs(up) - STEP_HEIGHT, 0))

    def _strides(self, observed: Stance, lapse: float) -> float:
        return min(lapse * self.strides.item(observed.frame), MOST_STRIDES)

    def cost(self, memory: float | None, observed: Stance, lapse: float) -> float:
        held_up = HELD_UP * self.travelling[observed.frame] * observed.raised**2
        leading = self._strides(observed, lapse) * self.remember(memory, observed, lapse) ** 2
        return self.weight * (held_up + leading) - self.favour * observed.ahead

    def remember(self, memory: float | None, observed: Stance, lapse: float) -> float:
        return 0.0 if memory is None else memory + (observed.ahead - memory) * self._strides(observed, lapse)

    def final_cost(self, memory: float) -> float:
        """A lead at the end would have gone on costing."""
        return 0.5 * self.weight * memory**2


def favouritism(rises: Float[np.ndarray, "trial"], moves: Float[np.ndarray, "trial"]) -> float:
    """What a frame charges for the first leg being ahead, whichever leg truly is: b in rise = a |move| + b move.

    Each trial exchanged the legs, which raised the cost by `rises` and put the first leg `moves` further ahead.
    A skirt, or hips that have twisted to suit a wrong answer, favour one leg in every frame; real evidence changes
    sides with each step. Where one leg led throughout the two cannot be told apart, and the ridge gives it all to b.
    """
    design = np.column_stack([np.abs(moves), moves])
    ridge = np.diag([0.1, 1e-3]) * (moves @ moves + 1e-9)
    evidence, favour = np.linalg.solve(design.T @ design + ridge, design.T @ rises)
    # Where the evidence wins anyway, there is nothing to make up for.
    return float(favour) if abs(favour) > 0.7 * evidence else 0.0


GAIT = Term("gait", along_path=_AlongPath)
