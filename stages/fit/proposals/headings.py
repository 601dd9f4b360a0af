"""First guesses of the camera and the heading, from a few frames each fitted from all round."""

from dataclasses import replace
from functools import partial

import numpy as np
from jaxtyping import Float, Int

from ....kinematics.paths import cheapest_paths
from ....kinematics.rotations import exp
from ....schemas.matching import SIDES
from ..body.parts import whole
from ..body.pose import HEADING, PITCH, body_dofs, camera_direction, rotvecs
from ..body.posing import new_posed
from ..objective import Objective
from ..problem import Attempt, KeyFits, Problem
from ..solver.frame import fit_frame
from ..terms import COURSE, FACING
from ..terms.term import Stretch
from ..threads import side_by_side
from .placing import mask_centres, over_the_mask, spread_over_time

KEYS_A_SECOND = 2.5
FEWEST_KEYS = 7
HOPELESS = 45
"""A guess that costs this much more than the best is not tried."""
ALIKE = np.cos(np.radians(25))
TURNING = 10.0
"""The cost of turning by a radian a second, squared."""
TILTING = 100.0
"""The cost of the camera's pitch changing by a radian, squared."""
HEADING_HOLD = 30.0
ALONE = 2.0
"""A frame that is fitted by itself has no flow, so its matches count so many times as much."""


def with_standing_fits(start: Attempt) -> Attempt:
    """They give the first guesses, and later tell whether the posture changes."""
    problem, setup = start.problem, start.problem.setup
    count = max(FEWEST_KEYS, int(KEYS_A_SECOND * setup.seconds[-1]))
    frames = setup.key_frames[np.unique(np.linspace(0, len(setup.key_frames) - 1, count).round().astype(int))]
    return Attempt(replace(problem, standing_fits=fit_key_frames(problem, frames, problem.mean_pose)), start.poses)


def fit_key_frames(problem: Problem, frames: Int[np.ndarray, "key"], posture: Float[np.ndarray, "dof"]) -> KeyFits:
    fits = side_by_side(partial(_fit_from, problem, frames, posture), SIDES, "Trying each side")
    return KeyFits(frames, *(np.stack(values, axis=1) for values in zip(*fits, strict=True)))


def first_guesses(problem: Problem) -> list[Float[np.ndarray, "frame dof"]]:
    """The best paths of headings through the key frames that differ from one another."""
    setup = problem.setup
    assert problem.standing_fits
    frames, costs, poses = problem.standing_fits
    totals, paths = _paths_through_the_middle(costs, poses, setup.seconds[frames])
    guesses = [spread_over_time(problem, poses[np.arange(len(frames)), path], frames) for path in paths]
    ranks = totals / len(frames) + [_heading_cost(problem, guess) for guess in guesses]
    kept = []
    for guess in (guesses[side] for side in ranks.argsort() if ranks[side] < ranks.min() + HOPELESS):
        if all(np.quantile((camera_direction(guess) * camera_direction(other)).sum(1), 0.8) < ALIKE for other in kept):
            kept.append(guess)
    return kept[: setup.settings.cameras]


def _paths_through_the_middle(
    costs: Float[np.ndarray, "key side"], poses: Float[np.ndarray, "key side dof"], seconds: np.ndarray
) -> tuple[Float[np.ndarray, "side"], Int[np.ndarray, "side key"]]:
    def link(keys: np.ndarray, step: int) -> np.ndarray:
        last, key = keys[step - 1], keys[step]
        change = poses[key] - poses[last, :, None]
        turn = (change[..., HEADING] + np.pi) % (2 * np.pi) - np.pi
        return TURNING * (turn / max(abs(seconds[key] - seconds[last]), 0.1)) ** 2 + TILTING * change[..., PITCH] ** 2

    middle = len(costs) // 2
    halves = np.arange(middle + 1), np.arange(len(costs) - 1, middle - 1, -1)
    (early, before), (late, after) = (cheapest_paths(costs[keys], partial(link, keys)) for keys in halves)
    return early + late - costs[middle], np.hstack([before[:, :-1], after[:, ::-1]])


def _heading_cost(problem: Problem, poses: np.ndarray) -> float:
    """Of the terms that tell a heading with no look at the picture."""
    unposed = new_posed(problem.model, problem.shots, problem.setup.samples, 0)
    stretch = Stretch(problem, slice(0, len(poses)), unposed, problem.setup.travel(poses))
    costs = (term.over_time(problem.setting(term.name), stretch, None) for term in (COURSE, FACING) if term.over_time)
    return float(sum(cost.mean() for cost in costs))


def _fit_from(problem: Problem, frames: np.ndarray, posture: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, ...]:
    model, rays = problem.model, mask_centres(problem)[0]
    start = posture.copy()
    start[[PITCH, HEADING]] = np.arcsin(side[1]), np.arctan2(-side[0], side[2])
    towards = side @ exp(rotvecs(start)[0])
    problem = replace(problem, features=problem.setup.features.seen_from(towards, learn_shins=False))
    hold = np.zeros(len(start))
    hold[HEADING] = HEADING_HOLD
    poses = np.array([over_the_mask(problem, frame, start, rays[frame]) for frame in frames])
    costs = np.zeros(len(frames))
    rigid, jointed = whole(model, np.r_[:3, HEADING]), whole(model, body_dofs(len(start)))
    for part, tolerance, steps in ((rigid, 3, 3), (jointed, 2, 3), (jointed, 1, 4)):
        objective = Objective.of(problem.scaled(floor=0, tolerance=tolerance, matches=ALONE))
        room = objective.new_frame(part)
        for key, frame in enumerate(frames):
            costs[key] = fit_frame(objective, room._replace(number=frame), poses[key], steps, hold)
            poses[key] = room.posed.pose
    return costs, poses
