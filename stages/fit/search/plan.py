"""The order of the search: a knockout between cameras, each worked on until it is clearly behind."""

from dataclasses import replace
from functools import partial

import numpy as np
from jaxtyping import Bool, Float

from ....kinematics.rotations import unit
from ....schemas.progress import track
from ..kernels.data import HEADING
from ..threads import side_by_side
from .cameras import camera_direction, facing_cost, first_guesses
from .gait import bounces
from .model import bone_dofs, rotvecs, searched_parts
from .setup import Attempt, Setup
from .starts import facing_the_travel
from .sweep import Sweep
from .trajectory import frame_costs, roughness, settle

FAIR_MISFIT, POOR_MISFIT = 60, 90
"""Costs of a frame's outline, matches and posture."""
RANKING = np.array([0.5, 2, 1, 1, 1, 1])
"""Weights of `costs` between cameras: a body can be bent to any outline, but not to look like its other side."""
MARGINS = (20, 12, 8, 10)
"""How far behind the best an attempt may be, and go on, before each round."""


def best_attempt(setup: Setup, seed: int) -> Attempt:
    settings, attempts = setup.settings, _first_attempts(setup, seed)
    for number in track(range(settings.rounds), "Telling the limbs apart"):
        attempts = leaders(setup, attempts, 2 if number else 3, MARGINS[min(number, len(MARGINS) - 1)])
        if number == max(settings.rounds - 2, 0) and settings.mirror_image:
            rival = polish(setup, turned_inside_out(setup, attempts[0]), 2)
            attempts = leaders(setup, [*attempts, rival], 3, 2 * MARGINS[0])
        attempts = side_by_side(partial(_play_round, setup, number, seed), attempts)
    best = polish(setup, leaders(setup, attempts, 1, 0)[0], 1)
    return crossed(setup, best) if settings.sweeps and settings.gait else best


def crossed(setup: Setup, attempt: Attempt) -> Attempt:
    """Makes a walker's legs cross where they bounce, unless the footage clearly shows a skip or a limp."""
    body, poses = setup.body, attempt.poses
    if not (frames := bounces(body, rotvecs(poses), setup.course(poses).travelling(poses))):
        return attempt
    odd, legs = np.searchsorted(frames, np.arange(len(poses)), "right") % 2 == 1, np.isin(body.limb, body.legs)
    rivals = side_by_side(lambda when: polish(setup, swapped(setup, attempt, np.outer(when, legs)), 2), [odd, ~odd])
    totals = [costs(setup, rival) @ RANKING for rival in rivals]
    return rivals[int(np.argmin(totals))] if min(totals) < costs(setup, attempt) @ RANKING + MARGINS[-1] else attempt


def _first_attempts(setup: Setup, seed: int) -> list[Attempt]:
    guesses = first_guesses(setup)
    attempts = side_by_side(lambda poses: polish(setup, begin(setup, poses), 3), guesses)
    misfit = min(costs(setup, attempt)[0] for attempt in attempts)
    if misfit > FAIR_MISFIT:
        # A subject that the rig fits badly must be built very differently.
        setup.build.stiffness *= (FAIR_MISFIT / misfit) ** 3
    if misfit > POOR_MISFIT and setup.settings.course:
        starts = facing_the_travel(setup, guesses[0])
        attempts += side_by_side(
            lambda poses: polish(setup, _play_round(setup, 0, seed, polish(setup, begin(setup, poses), 4)), 2), starts
        )
    return attempts


def _play_round(setup: Setup, number: int, seed: int, attempt: Attempt) -> Attempt:
    """Sweeps go forwards and backwards in turn."""
    restarts, rng = setup.settings.restarts // (1 if number else 2), np.random.default_rng([seed, number])
    return polish(setup, untangle(setup, attempt, number % 2 == 1, restarts, rng), 2 if number < 2 else 1)


def begin(setup: Setup, poses: Float[np.ndarray, "frame dof"]) -> Attempt:
    problem = setup.problem._replace(looks=setup.matcher.looks(unit(camera_direction(poses).mean(0))))
    loose = problem._replace(weights=problem.weights._replace(floor=0.0, tolerance=2 * problem.weights.tolerance))
    return replace(setup.attempt(settle(loose, poses, setup.course(poses), 3)), problem=problem)


def polish(setup: Setup, attempt: Attempt, rounds: int, steps: int = 2) -> Attempt:
    """Improves the build and the whole trajectory in turn."""
    problem, poses, amounts = attempt.problem, attempt.poses, attempt.amounts
    for _ in range(rounds):
        amounts = setup.build.improve(problem, poses, amounts)
        problem = problem._replace(model=setup.build.reshaped(amounts))
        poses = settle(problem, poses, setup.course(poses), steps)
    return Attempt(problem, poses, amounts)


def untangle(setup: Setup, attempt: Attempt, backwards: bool, restarts: int, rng: np.random.Generator) -> Attempt:
    poses, course = attempt.poses.copy(), setup.course(attempt.poses)
    for bones in searched_parts(setup.body) if setup.settings.sweeps else ():
        sweep = Sweep(attempt.problem, setup.body, bones, backwards, setup.settings.gait)
        poses[:, bone_dofs(bones)] = sweep.run(poses, course, restarts, rng)
    return replace(attempt, poses=settle(attempt.problem, poses, course, 2))


def turned_inside_out(setup: Setup, attempt: Attempt) -> Attempt:
    """The mirror image in depth, which has much the same outline: coming for going, and left for right."""
    poses = attempt.poses.copy()
    poses[:, HEADING] = np.pi - poses[:, HEADING]
    rotvecs(poses)[:] = setup.body.mirrored(rotvecs(poses))
    looks = setup.matcher.looks(unit(camera_direction(poses).mean(0)))
    problem = attempt.problem._replace(looks=looks)
    loose = problem._replace(weights=problem.weights._replace(floor=0.0, flow=0.0))
    return Attempt(problem, settle(loose, poses, setup.course(poses), 3), attempt.amounts)


def swapped(setup: Setup, attempt: Attempt, bones: Bool[np.ndarray, "frame bone"]) -> Attempt:
    """With left and right exchanged in those frames and bones, and fitted again without the cues that misled it."""
    poses, problem = attempt.poses.copy(), attempt.problem
    rotvecs(poses)[bones] = setup.body.mirrored(rotvecs(poses))[bones]
    loose = problem._replace(weights=problem.weights._replace(flow=0.0, strangeness=0.0))
    return replace(attempt, poses=settle(loose, poses, setup.course(poses), 3))


def costs(setup: Setup, attempt: Attempt) -> Float[np.ndarray, "term"]:
    """Of a mean frame."""
    problem, poses, amounts = attempt.problem, attempt.poses, attempt.amounts
    return np.r_[
        frame_costs(problem, poses).mean(0),
        roughness(problem, poses, setup.seconds) / len(poses),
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
