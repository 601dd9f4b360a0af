"""Fits part of a body, or all of it, to one frame."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from . import compiled
from .appearance import draw_front, flow_rows, look_cost, match_cost
from .data import Evidence, Looks, Model, Placed, Prior, Rows, Sights, Weights
from .outline import FAR, outline_cost, outside_cost
from .plausibility import plausibility_cost
from .posing import place
from .sights import sight_cost
from .system import add_rows, new_rows, solve


class Problem(NamedTuple):
    model: Model
    evidence: Evidence
    looks: Looks
    prior: Prior
    weights: Weights
    sights: Sights


class Part(NamedTuple):
    """Some numbers of the pose, and the points that they move."""

    dofs: Int[np.ndarray, "free"]
    points: Int[np.ndarray, "moved"]
    others: Int[np.ndarray, "unmoved"]
    moving: Bool[np.ndarray, "point"]


class Backdrop(NamedTuple):
    """What the rest of the body already explains in a frame."""

    outlines: Float[np.ndarray, "camera piece 2"]
    front: Int[np.ndarray, "sample"]
    depth: Float[np.ndarray, "sample"]


@compiled
def room_for_rows(problem: Problem) -> Rows:
    evidence, cameras = problem.evidence, 1 + problem.sights.shots.shape[1]
    outlines = cameras * (len(problem.model.points) + 2 * evidence.outlines.pieces.shape[1])
    return new_rows(outlines + 2 * (evidence.samples.shape[1] + problem.looks.matches.shape[1]))


@compiled
def no_backdrop(problem: Problem) -> Backdrop:
    samples, pieces = problem.evidence.samples.shape[1], problem.evidence.outlines.pieces.shape[1]
    outlines = np.full((1 + problem.sights.shots.shape[1], pieces, 2), FAR)
    return Backdrop(outlines, np.full(samples, -1), np.full(samples, FAR))


@compiled
def _outline_costs(
    problem: Problem, frame: int, placed: Placed, which: np.ndarray, rivals: np.ndarray, found: np.ndarray, rows: Rows
) -> float:
    """In every camera, the main one first."""
    model, evidence, looks, _, weights, sights = problem
    rows.used[0], outlines, seen = 0, evidence.outlines, placed.seen
    cost = outside_cost(model, outlines, frame, weights, seen, which, rows)
    cost += outline_cost(model, outlines, looks, frame, weights, seen, which, rivals[0], found[0], rows)
    for view, shot in enumerate(sights.shots[frame]):
        if shot >= 0 and sights.weights[shot] > 0:
            cost += sight_cost(
                model, sights, looks, shot, weights, placed, which, rivals[1 + view], found[1 + view], rows
            )
    return cost


@compiled
def set_backdrop(problem: Problem, frame: int, pose: np.ndarray, part: Part, placed: Placed, rows: Rows) -> Backdrop:
    backdrop = no_backdrop(problem)
    place(problem.model, problem.evidence, frame, pose, part.others, placed)
    _outline_costs(problem, frame, placed, part.others, backdrop.outlines, backdrop.outlines, rows)
    draw_front(problem.model, problem.evidence, frame, placed, part.others, backdrop.front, backdrop.depth)
    return backdrop


@compiled
def linearise(
    problem: Problem,
    frame: int,
    pose: np.ndarray,
    part: Part,
    backdrop: Backdrop,
    placed: Placed,
    rows: Rows,
    H: np.ndarray,
    g: np.ndarray,
) -> float:
    """The frame's smooth costs. The picture's residuals are left in `rows`; the others are added to H and g."""
    model, evidence, weights = problem.model, problem.evidence, problem.weights
    place(model, evidence, frame, pose, part.points, placed)
    return (
        _outline_costs(problem, frame, placed, part.points, backdrop.outlines, np.empty_like(backdrop.outlines), rows)
        + match_cost(evidence, problem.looks, frame, weights, placed, part.moving, rows)
        + plausibility_cost(model, problem.prior, weights, pose, placed, part.dofs, H, g)
    )


@compiled
def fit_frame(
    problem: Problem,
    frame: int,
    pose: np.ndarray,
    part: Part,
    backdrop: Backdrop,
    targets: np.ndarray,
    hold: np.ndarray,
    steps: int,
    placed: Placed,
    rows: Rows,
) -> tuple[float, np.ndarray]:
    """Moves `pose` by Gauss-Newton, pulled to the flow's `targets` and by `hold` to where it began.

    Returns the cost without those two pulls, and the point in front at each sample.
    """
    dofs, start, cost = part.dofs, pose.copy(), 0.0
    H, g = np.empty((len(dofs), len(dofs))), np.empty(len(dofs))
    for step in range(steps + 1):
        H.fill(0.0)
        g.fill(0.0)
        cost = linearise(problem, frame, pose, part, backdrop, placed, rows, H, g)
        if step == steps:
            break
        flow_rows(
            targets,
            placed.seen.pixels,
            2 * problem.weights.flow,
            placed.seen.points,
            problem.evidence.outlines.lens[frame, 0],
            1.0,
            rows,
        )
        add_rows(problem.model, rows, placed, dofs, H, g)
        for p in range(len(dofs)):
            H[p, p] = 1.01 * H[p, p] + hold[dofs[p]] + 2.0
            g[p] += hold[dofs[p]] * (pose[dofs[p]] - start[dofs[p]])
        solve(H, g)
        for p in range(len(dofs)):
            pose[dofs[p]] -= g[p]
    front = backdrop.front.copy()
    draw_front(problem.model, problem.evidence, frame, placed, part.points, front, backdrop.depth.copy())
    return cost + look_cost(problem.evidence, problem.looks, frame, problem.weights, front, backdrop.front), front
