"""Moves all frames at once. Flow and smoothness tie neighbours together, so the system is banded."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from jaxtyping import Float

from ..body.pose import CAMERA
from ..objective import WINDOW_FRAMES, Objective
from ..problem import Attempt
from ..terms.term import System
from ..travel import Travel
from .band import solve_band
from .frame import RETREAT

LONGEST_STEP = 0.5
"""In radians or body sizes."""
DAMPING, LEAST_DAMPING = 1e-4, 0.5
"""Of H's diagonal, and added to it."""
OVERLAP_FRAMES = 48
"""Depth is known only over a second or so. Windows that share less would leave a kink in it."""


def solve(attempt: Attempt, steps: int) -> Attempt:
    return solve_and_cost(attempt, steps)[0]


def solve_and_cost(attempt: Attempt, steps: int) -> tuple[Attempt, float]:
    """Also the sum that it lowers. It stops early where no step helps."""
    objective = Objective.of(attempt.problem, pulling=True)
    travel = attempt.problem.setup.travel(attempt.poses)
    cost, step = _cost_and_step(objective, travel, steps > 0)
    for remaining in reversed(range(steps)):
        for share in (1, RETREAT):
            tried = replace(travel, poses=travel.poses - share * step)
            new_cost, new_step = _cost_and_step(objective, tried, remaining > 0)
            if new_cost <= cost:
                travel, cost, step = tried, new_cost, new_step
                break
        else:
            break
    return Attempt(attempt.problem, travel.poses), cost


def _cost_and_step(objective: Objective, travel: Travel, with_step: bool) -> tuple[float, np.ndarray]:
    """A long clip is solved in overlapping windows, whose steps are blended and made to agree on the camera."""
    windows = _windows(len(travel.poses))
    step = np.zeros_like(travel.poses)
    if not with_step:
        return sum(objective.costs(travel, window).sum() for window in windows), step
    costs, answers = zip(*(_solve_window(objective, travel, window) for window in windows), strict=True)

    # Holding a window's camera to another step c moves its frames by responses @ precision @ (c - its own step).
    precisions = [np.linalg.inv(answer[0, CAMERA, 1:]) for answer in answers]
    wishes = [precision @ answer[0, CAMERA, 0] for precision, answer in zip(precisions, answers, strict=True)]
    camera = np.linalg.solve(np.sum(precisions, axis=0), np.sum(wishes, axis=0))
    total = np.zeros((len(step), 1))
    for window, answer, precision, wish in zip(windows, answers, precisions, wishes, strict=True):
        inside = np.arange(1.0, len(answer) + 1)
        share = np.minimum(inside, inside[::-1])[:, None] ** 3
        step[window] += share * (answer[..., 0] + answer[..., 1:] @ (precision @ camera - wish))
        total[window] += share
    return sum(costs), np.clip(step / total, -LONGEST_STEP, LONGEST_STEP)


def _windows(count: int) -> list[slice]:
    number = max(int(np.ceil((count - OVERLAP_FRAMES) / (WINDOW_FRAMES - OVERLAP_FRAMES))), 1)
    edges = np.linspace(0, count - OVERLAP_FRAMES, number + 1).astype(int)
    return [slice(first, following + OVERLAP_FRAMES) for first, following in pairwise(edges)]


def _solve_window(
    objective: Objective, travel: Travel, window: slice
) -> tuple[float, Float[np.ndarray, "frame dof 4"]]:
    """The cost; and the step, and the responses to a unit pull on each of the camera's numbers."""
    count, size = travel.poses[window].shape
    system = System.empty(count, size)
    cost = objective.costs(travel, window, system).sum()
    damping = np.full(size, DAMPING)
    damping[CAMERA] = 0  # Their diagonal is the stiff tie between frames, a share of which would hold them fast.
    diagonal = np.einsum("fii->fi", system.H)
    diagonal += damping * diagonal + LEAST_DAMPING
    sides = np.zeros((4, count, size))
    sides[0] = system.g
    sides[1:, 0, CAMERA] = np.eye(3)
    return cost, np.moveaxis(solve_band(system, sides), 0, -1)
