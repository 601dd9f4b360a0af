"""Gauss-Newton on all frames at once. Flow and smoothness tie neighbours together, so the system is banded."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from scipy import sparse
from scipy.linalg import solveh_banded

from ....kinematics.differences import difference
from ..kernels.appearance import draw_front, look_cost
from ..kernels.colours import colour_rows
from ..kernels.data import LIFT, ROLL
from ..kernels.frame import Problem, linearise, no_backdrop, room_for_rows
from ..kernels.link import fill_band, link_frames
from ..kernels.posing import new_placed
from ..kernels.system import add_rows
from .course import Course, Pulls
from .model import whole

RATE = 24
"""Smoothness is stated for steps of this many a second."""
LONGEST_STEP = 0.5
DAMPING = 1e-4
COLOUR_PULL = 0.4
"""Of the colours' weight: light and shadow pull too."""
WINDOW, OVERLAP = 112, 16
"""In frames."""
CAMERA = slice(ROLL, LIFT + 1)


@dataclass(frozen=True)
class Linearised:
    H: Float[np.ndarray, "frame dof dof"]
    coupling: Float[np.ndarray, "frame dof dof"]
    g: Float[np.ndarray, "frame dof"]
    costs: Float[np.ndarray, "frame term"]
    """Of the smooth terms, the looks and the flow."""


def differences(seconds: Float[np.ndarray, "frame"]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Matrices that take a trajectory to its velocity and its acceleration, at the frames' true times."""
    steps = np.maximum(np.diff(seconds) * RATE, 0.2)

    velocity = difference(len(seconds)).multiply(1 / steps[:, None])
    return velocity.tocsr(), difference(len(steps)).multiply(2 / (steps[1:] + steps[:-1])[:, None]) @ velocity


def linearise_all(
    problem: Problem,
    poses: Float[np.ndarray, "frame dof"],
    first: int,
    coat: Float[np.ndarray, "point 4"] | None = None,
) -> Linearised:
    """`poses` are those of the frames from `first` on."""
    (count, size), model, evidence, flow = poses.shape, problem.model, problem.evidence, problem.weights.flow
    part, rows, empty = whole(model), room_for_rows(problem), no_backdrop(problem)
    H, coupling, g = np.zeros((count, size, size)), np.zeros((count, size, size)), np.zeros((count, size))
    fronts, costs = np.full((count, len(empty.front)), -1), np.zeros((count, 3))
    before, now = new_placed(model), new_placed(model)
    for i, pose in enumerate(poses):
        frame, both, before, now = first + i, slice(i - 1, i + 1), now, before
        costs[i, 0] = linearise(problem, frame, pose, part, empty, now, rows, H[i], g[i])
        draw_front(model, evidence, frame, now, part.points, fronts[i], empty.depth.copy())
        if coat is not None:
            colour_rows(evidence, frame, now, fronts[i], coat, COLOUR_PULL * problem.weights.colours, rows)
        add_rows(model, rows, now, part.dofs, H[i], g[i])
        costs[i, 1] = look_cost(evidence, problem.looks, frame, problem.weights, fronts[i], empty.front)
        if i and flow:
            costs[i, 2] = link_frames(
                model, evidence, flow, frame - 1, part, before, now, fronts[both], H[both], g[both], coupling[i - 1]
            )
    return Linearised(H, coupling, g, costs)


def frame_costs(problem: Problem, poses: Float[np.ndarray, "frame dof"]) -> Float[np.ndarray, "frame term"]:
    costs = np.zeros((len(poses), 3))
    for first in reversed(range(0, len(poses) - 1, WINDOW)):
        window = slice(first, first + WINDOW + 1)
        costs[window] = linearise_all(problem, poses[window], first).costs
    return costs


def roughness(
    problem: Problem, poses: Float[np.ndarray, "frame dof"], seconds: np.ndarray
) -> Float[np.ndarray, "frame"]:
    velocity, acceleration = (operator @ poses for operator in differences(seconds))
    prior = problem.prior
    return np.pad(velocity**2 @ prior.velocity, (1, 0)) + np.pad(acceleration**2 @ prior.acceleration, 1)


def settle(
    problem: Problem,
    poses: Float[np.ndarray, "frame dof"],
    course: Course,
    steps: int,
    coat: Float[np.ndarray, "point 4"] | None = None,
) -> np.ndarray:
    """A long clip is solved in overlapping windows, whose steps are blended and made to agree on the camera."""
    windows = _windows(len(poses))
    for _ in range(steps):
        pulls = course.pulls(poses)
        solved = [_solve(problem, poses, course.seconds, pulls, window, coat) for window in windows]
        # Holding a window's camera to another step c moves its frames by responses @ precision @ (c - its own step).
        precisions = [np.linalg.inv(answer[0, CAMERA, 1:]) for answer in solved]
        wishes = [precision @ answer[0, CAMERA, 0] for precision, answer in zip(precisions, solved, strict=True)]
        camera = np.linalg.solve(np.sum(precisions, axis=0), np.sum(wishes, axis=0))
        step, total = np.zeros_like(poses), np.zeros((len(poses), 1))
        for window, answer, precision, wish in zip(windows, solved, precisions, wishes, strict=True):
            inside = np.arange(1.0, len(answer) + 1)
            share = np.minimum(inside, inside[::-1])[:, None] ** 3
            step[window] += share * (answer[..., 0] + answer[..., 1:] @ (precision @ camera - wish))
            total[window] += share
        poses = poses - np.clip(step / total, -LONGEST_STEP, LONGEST_STEP)
    return poses


def _windows(count: int) -> list[slice]:
    number = max(int(np.ceil((count - OVERLAP) / (WINDOW - OVERLAP))), 1)
    edges = np.linspace(0, count - OVERLAP, number + 1).astype(int)
    return [slice(first, following + OVERLAP) for first, following in pairwise(edges)]


def _solve(
    problem: Problem, poses: np.ndarray, seconds: np.ndarray, pulls: Pulls, window: slice, coat: np.ndarray | None
) -> Float[np.ndarray, "frame dof 4"]:
    """The step, and the responses to a unit pull on each of the camera's numbers."""
    poses, size = poses[window], poses.shape[1]
    system, count = linearise_all(problem, poses, window.start, coat), len(poses)
    pulls.add_to(window, system.H, system.coupling, system.g)
    band, sides = np.zeros((count, size, 2 * size + 1)), np.zeros((count, size, 4))
    fill_band(system.H, system.coupling, band.reshape(count * size, -1))
    band[..., 0] = (1 + DAMPING) * band[..., 0] + 0.5
    sides[..., 0], sides[0, CAMERA, 1:] = system.g, np.eye(3)
    prior = problem.prior
    for operator, weights in zip(differences(seconds[window]), (prior.velocity, prior.acceleration), strict=True):
        square = operator.T @ operator
        sides[..., 0] += square @ poses * weights
        for lag in range(min(3, count)):
            band[: count - lag, :, lag * size] += square.diagonal(lag)[:, None] * weights
    flat = band.reshape(count * size, -1).T
    return solveh_banded(flat, sides.reshape(-1, 4), True, lower=True, check_finite=False).reshape(sides.shape)
