"""A travelling biped's limbs cross when they meet. The footage must clearly show a skip or a limp."""

import numpy as np
from jaxtyping import Float

from ..body.pairs import are_legs, crossing_pairs, steps
from .term import Stretch, System, Term

ARM_SHARE = 1 / 3


def _cost(weight: float, stretch: Stretch, system: System | None) -> Float[np.ndarray, "frame"]:
    """1 for each frame of a step in which a pair of limbs bounce off each other."""
    body = stretch.problem.setup.body
    costs = np.zeros(len(stretch.poses))
    for pair in crossing_pairs(body) if len(body.legs) == 2 else ():
        taken = steps(body, stretch.poses, pair)
        for meeting in np.flatnonzero(taken.bounces):
            costs[taken.widest[meeting] : taken.widest[meeting + 1]] += 1 if are_legs(body, pair) else ARM_SHARE
    return weight * costs * stretch.travel.travelling[stretch.frames]


BOUNCE = Term("bounce", over_time=_cost, pull=0)
