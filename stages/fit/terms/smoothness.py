"""Velocity and acceleration are small."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import sparse

from ..compiling import compiled_brief
from .term import RATE, Candidate, PathCost, Stretch, Sweeping, System, Term

SHORTEST_LAPSE = 0.2
"""Of 1 / RATE."""
SWEEP_INERTIA = 0.35
"""Acceleration counts for less in a sweep, whose candidates are not smoothed yet."""


def lapses(seconds: Float[np.ndarray, "frame"]) -> Float[np.ndarray, "gap"]:
    return np.maximum(np.diff(seconds) * RATE, SHORTEST_LAPSE)


def stencils(seconds: Float[np.ndarray, "frame"]) -> tuple[Float[np.ndarray, "gap 2"], Float[np.ndarray, "inner 3"]]:
    """The shares of neighbouring frames in the velocity and in the acceleration, at the frames' true times."""
    steps = lapses(seconds)[:, None]
    velocity = np.array([-1, 1]) / steps
    change = np.pad(velocity[1:], ((0, 0), (1, 0))) - np.pad(velocity[:-1], ((0, 0), (0, 1)))
    return velocity, change * 2 / (steps[1:] + steps[:-1])


def acceleration_matrix(seconds: Float[np.ndarray, "frame"]) -> sparse.dia_array:
    return sparse.diags_array(stencils(seconds)[1].T, offsets=[0, 1, 2], shape=(len(seconds) - 2, len(seconds)))  # pyright: ignore


def _cost(weight: float, stretch: Stretch, system: System | None) -> Float[np.ndarray, "frame"]:
    """sum (velocity / spread)^2 + (acceleration / spread)^2 over the numbers of the pose."""
    poses, prior = stretch.poses, stretch.problem.prior
    costs = np.zeros(len(poses))
    for stencil, spreads in zip(
        stencils(stretch.seconds), (prior.velocity_spreads, prior.acceleration_spreads), strict=True
    ):
        count, width = stencil.shape
        weights = weight / spreads**2
        change = np.sum([stencil[:, [i]] * poses[i : i + count] for i in range(width)], axis=0)
        costs[1 : 1 + count] += change**2 @ weights
        if system:
            diagonals = (np.einsum("fii->fi", system.H), np.einsum("fii->fi", system.next), system.next_but_one)
            for i in range(width):
                system.g[i : i + count] += stencil[:, [i]] * change * weights
                for lag in range(width - i):
                    diagonals[lag][i : i + count] += stencil[:, [i]] * stencil[:, [i + lag]] * weights
    return costs


class Movement(NamedTuple):
    pose: Float[np.ndarray, "free"]
    velocity: Float[np.ndarray, "free"]


@compiled_brief
def _step_cost(
    before: np.ndarray, velocity: np.ndarray, pose: np.ndarray, lapse: float, weights: Float[np.ndarray, "free 2"]
) -> float:
    cost = 0.0
    for i in range(len(pose)):
        speed = (pose[i] - before[i]) / lapse
        cost += weights[i, 0] * speed**2 + weights[i, 1] * ((speed - velocity[i]) / lapse) ** 2
    return cost


class _AlongPath(PathCost):
    def __init__(self, weight: float, sweep: Sweeping) -> None:
        super().__init__(weight, sweep)
        weights = sweep.problem.velocity_weights, SWEEP_INERTIA * sweep.problem.acceleration_weights
        self.weights = np.column_stack(weights)[sweep.part.dofs]

    def observe(self, candidate: Candidate) -> np.ndarray:
        return candidate.pose[self.sweep.part.dofs]

    def cost(self, memory: Movement | None, observed: np.ndarray, lapse: float) -> float:
        if memory is None:
            return 0.0
        return _step_cost(memory.pose, memory.velocity, observed, lapse, self.weights)

    def remember(self, memory: Movement | None, observed: np.ndarray, lapse: float) -> Movement:
        return Movement(observed, (observed - (memory.pose if memory else observed)) / lapse)


SMOOTHNESS = Term("smoothness", over_time=_cost, along_path=_AlongPath)
