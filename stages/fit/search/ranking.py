"""Which of several attempts explains the footage best."""

import numpy as np
from jaxtyping import Float

from .cameras import camera_direction, facing_cost
from .coat import patchiness
from .setup import Attempt, Setup
from .trajectory import frame_costs, roughness

FAIR_MISFIT, POOR_MISFIT = 60, 90
"""Costs of a frame's outline, matches and posture."""
RANKING = np.array([0.5, 2, 1, 1, 1, 1, 1])
"""Weights of `costs` between cameras: a body can be bent to any outline, but not to look like its other side."""


def costs(setup: Setup, attempt: Attempt) -> Float[np.ndarray, "term"]:
    """Of a mean frame."""
    problem, poses, amounts = attempt.problem, attempt.poses, attempt.amounts
    return np.r_[
        frame_costs(problem, poses).mean(0),
        roughness(problem, poses, setup.seconds).mean(),
        patchiness(problem, poses),
        setup.build.cost(amounts),
        setup.course(poses).cost(poses) + facing_cost(poses),
    ]


def leaders(setup: Setup, attempts: list[Attempt], count: int, margin: float) -> list[Attempt]:
    """The best few, less any that sees the body from where a better one does."""
    terms, kept = np.array([costs(setup, attempt) for attempt in attempts]), []
    # While even the best fits badly, the ranking means little.
    totals, margin = terms @ RANKING, margin * max(1, terms[:, 0].min() / FAIR_MISFIT)
    for attempt in (attempts[index] for index in totals.argsort() if totals[index] <= totals.min() + margin):
        towards = camera_direction(attempt.poses)
        if all((towards * camera_direction(other.poses)).sum(1).mean() < np.cos(np.radians(8)) for other in kept):
            kept.append(attempt)
    return kept[:count]
