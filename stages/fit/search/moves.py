"""The ways in which one attempt is worked on."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ....kinematics.rotations import unit
from ..kernels.data import HEADING
from .cameras import camera_direction
from .coat import fitted_coat
from .model import arm_pairs, rotvecs, searched_parts
from .setup import Attempt, Setup
from .sweep import Sweep
from .trajectory import settle


def begin(setup: Setup, poses: Float[np.ndarray, "frame dof"]) -> Attempt:
    problem = setup.problem._replace(looks=setup.matcher.looks(unit(camera_direction(poses).mean(0))))
    loose = problem._replace(weights=problem.weights._replace(floor=0.0, tolerance=2 * problem.weights.tolerance))
    return replace(setup.attempt(settle(loose, poses, setup.course(poses), 3)), problem=problem)


def polish(setup: Setup, attempt: Attempt, rounds: int, by_colour: bool = False) -> Attempt:
    """Improves the build and the whole trajectory in turn.

    Colours hold a fit to what it has, right or wrong, so only the last polish should go `by_colour`.
    """
    problem, poses, amounts = attempt.problem, attempt.poses, attempt.amounts
    for _ in range(rounds):
        amounts = setup.build.improve(problem, poses, amounts)
        problem = problem._replace(model=setup.build.reshaped(amounts))
        poses = settle(problem, poses, setup.course(poses), 2, fitted_coat(problem, poses) if by_colour else None)
    return Attempt(problem, poses, amounts)


def untangle(
    setup: Setup, attempt: Attempt, backwards: bool, restarts: int, rng: np.random.Generator, with_trunk: bool = False
) -> Attempt:
    """Sweeps each part by itself, or the arms `with_trunk`."""
    poses, course = attempt.poses.copy(), setup.course(attempt.poses)
    parts = (arm_pairs if with_trunk else searched_parts)(setup.body)
    for bones in parts if setup.settings.sweeps else ():
        sweep = Sweep(attempt.problem, setup.body, bones, backwards, setup.settings.gait, with_trunk)
        poses[:, sweep.part.dofs] = sweep.run(poses, course, restarts, rng)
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
