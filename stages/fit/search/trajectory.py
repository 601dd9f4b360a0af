"""Gauss-Newton on all frames at once. Flow and smoothness tie neighbours together, so the system is banded."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse
from scipy.linalg import solveh_banded

from ....kinematics.differences import difference
from ..kernels.appearance import draw_front, look_cost
from ..kernels.data import Placed
from ..kernels.frame import Problem, linearise, room_for_rows, set_backdrop
from ..kernels.link import fill_band, link_frames
from ..kernels.posing import new_placed
from ..kernels.system import add_rows
from .course import Course
from .model import whole

RATE = 24
"""Smoothness is stated for steps of this many a second."""
LONGEST_STEP = 0.5
DAMPING = 1e-4


@dataclass(frozen=True)
class Linearised:
    H: Float[np.ndarray, "frame dof dof"]
    coupling: Float[np.ndarray, "frame dof dof"]
    g: Float[np.ndarray, "frame dof"]
    fronts: Int[np.ndarray, "frame sample"]
    costs: Float[np.ndarray, "frame term"]
    """Of the smooth terms, the looks and the flow."""


def differences(seconds: Float[np.ndarray, "frame"]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Matrices that take a trajectory to its velocity and its acceleration, at the frames' true times."""
    steps = np.maximum(np.diff(seconds) * RATE, 0.2)

    velocity = difference(len(seconds)).multiply(1 / steps[:, None])
    return velocity.tocsr(), difference(len(steps)).multiply(2 / (steps[1:] + steps[:-1])[:, None]) @ velocity


def linearise_all(problem: Problem, poses: Float[np.ndarray, "frame dof"]) -> Linearised:
    (count, size), model, evidence = poses.shape, problem.model, problem.evidence
    part, rows = whole(model), room_for_rows(problem)
    H, coupling, g = np.zeros((count, size, size)), np.zeros((count, size, size)), np.zeros((count, size))
    fronts, costs = np.full(evidence.samples.shape[:2], -1), np.zeros((count, 3))
    placed: list[Placed] = [new_placed(model), new_placed(model)]
    empty = set_backdrop(problem, 0, poses[0], part, placed[0], rows)
    for frame, pose in enumerate(poses):
        before, now = placed[1 - frame % 2], placed[frame % 2]
        costs[frame, 0] = linearise(problem, frame, pose, part, empty, now, rows, H[frame], g[frame])
        add_rows(model, rows, now, part.dofs, H[frame], g[frame])
        draw_front(model, evidence, frame, now, part.points, fronts[frame], empty.depth.copy())
        costs[frame, 1] = look_cost(evidence, problem.looks, frame, problem.weights, fronts[frame], empty.front)
        if frame and problem.weights.flow:
            both = slice(frame - 1, frame + 1)
            costs[frame, 2] = link_frames(
                model,
                evidence,
                problem.weights.flow,
                frame - 1,
                part,
                before,
                now,
                fronts[both],
                H[both],
                g[both],
                coupling[frame - 1],
            )
    return Linearised(H, coupling, g, fronts, costs)


def roughness(problem: Problem, poses: Float[np.ndarray, "frame dof"], seconds: np.ndarray) -> float:
    velocity, acceleration = (operator @ poses for operator in differences(seconds))
    return float((velocity**2 @ problem.prior.velocity).sum() + (acceleration**2 @ problem.prior.acceleration).sum())


def settle(problem: Problem, poses: Float[np.ndarray, "frame dof"], course: Course, steps: int) -> np.ndarray:
    count, size = poses.shape
    squares = [operator.T @ operator for operator in differences(course.seconds)]
    for _ in range(steps):
        system, band = linearise_all(problem, poses), np.zeros((count, size, 2 * size + 1))
        course.add_to(poses, system.H, system.coupling, system.g)
        fill_band(system.H, system.coupling, band.reshape(count * size, -1))
        band[..., 0] = (1 + DAMPING) * band[..., 0] + 0.5
        g = system.g
        for square, weights in zip(squares, (problem.prior.velocity, problem.prior.acceleration), strict=True):
            g = g + square @ poses * weights
            for lag in range(min(3, count)):
                band[: count - lag, :, lag * size] += square.diagonal(lag)[:, None] * weights
        step = solveh_banded(band.reshape(count * size, -1).T, g.ravel(), True, lower=True, check_finite=False)
        poses = poses - np.clip(step.reshape(count, size), -LONGEST_STEP, LONGEST_STEP)
    return poses
