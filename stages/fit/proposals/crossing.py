"""Decides, wherever the two limbs of a pair close up, whether they cross or bounce off each other.

A sweep judges that with the trunk held, and the trunk has twisted to suit the present answer. Here the whole body is
fitted again to each of the four ways in which the pair can go in and come out, and dynamic programming joins those.
"""

from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float, Int

from ....kinematics.paths import cheapest_path
from ..body.pairs import are_legs, crossing_pairs, steps
from ..body.pose import BONES
from ..objective import RANKS, term_costs
from ..problem import Attempt
from ..solver.build import polish
from ..solver.trajectory import solve
from ..threads import side_by_side
from .mirroring import swapped

STEPS = 3
RIVALS = np.array([[[0, 2], [3, 1]], [[0, 3], [2, 1]]])
"""[a meeting's parity, swapped before it, swapped after it]: as it is, or swapped in all, odd or even steps."""


def crossed(attempt: Attempt) -> Attempt:
    setup = attempt.problem.setup
    for pair in crossing_pairs(setup.body) if setup.settings.crossings else ():
        attempt = _cross_pair(attempt, pair)
    return attempt


def cheapest_rivals(costs: Float[np.ndarray, "meeting rival"]) -> Int[np.ndarray, "meeting"]:
    """The rival to take about each meeting, such that neighbours agree on the step that they share."""
    is_swapped = cheapest_path(np.zeros((len(costs) + 1, 2)), lambda step: costs[step - 1, RIVALS[(step - 1) % 2]])
    return RIVALS[np.arange(len(costs)) % 2, is_swapped[:-1], is_swapped[1:]]


def _cross_pair(attempt: Attempt, pair: Bool[np.ndarray, "bone"]) -> Attempt:
    body, count = attempt.problem.setup.body, len(attempt.poses)
    taken = steps(body, attempt.poses, pair)
    if not taken.meetings:
        return attempt
    # Shoulders turn with the arms.
    spine = body.below[:, pair].any(1) & (body.parents >= 0) & (not are_legs(body, pair))
    odd = np.searchsorted(taken.meetings, np.arange(count), "right") % 2 == 1
    windows = [slice(first, last) for first, last in pairwise([0, *taken.widest[1:-1], count])]

    def refitted(when: np.ndarray) -> tuple[Attempt, np.ndarray]:
        rival = solve(swapped(attempt, np.outer(when, pair | spine)), STEPS) if when.any() else solve(attempt, 1)
        return rival, np.add.reduceat(term_costs(rival, windows) @ RANKS, [window.start for window in windows])

    rivals, costs = zip(*side_by_side(refitted, [np.zeros(count, bool), np.ones(count, bool), odd, ~odd]), strict=True)
    chosen = cheapest_rivals(np.transpose(costs))
    commonest = rivals[np.bincount(chosen).argmax()]
    if np.ptp(chosen) == 0:
        return commonest
    joined = np.concatenate([rivals[rival].poses[window] for rival, window in zip(chosen, windows, strict=True)])
    joined[:, :BONES] = commonest.poses[:, :BONES]
    return polish(Attempt(commonest.problem, joined), 2)
