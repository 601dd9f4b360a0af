"""Answers with much the same outline as the present one."""

import numpy as np
from jaxtyping import Bool

from ..body.pose import HEADING, rotvecs
from ..problem import Attempt
from ..solver.trajectory import solve


def mirrored_in_depth(attempt: Attempt) -> Attempt:
    """Coming for going, and left for right."""
    poses = attempt.poses.copy()
    poses[:, HEADING] = np.pi - poses[:, HEADING]
    rotvecs(poses)[:] = attempt.problem.setup.body.mirrored(rotvecs(poses))
    problem = attempt.problem.seen_as_in(poses)
    return Attempt(problem, solve(Attempt(problem.scaled(floor=0, flow=0), poses), 3).poses)


def back_to_front(attempt: Attempt) -> Attempt:
    """An upright body turned half round, with each limb where its twin was."""
    poses = attempt.poses.copy()
    poses[:, HEADING] += np.pi
    rotvecs(poses)[:] = rotvecs(poses)[:, attempt.problem.setup.body.mirror] * [-1, 1, -1]
    problem = attempt.problem.seen_as_in(poses)
    return Attempt(problem, solve(Attempt(problem.scaled(floor=0), poses), 3).poses)


def swapped(attempt: Attempt, bones: Bool[np.ndarray, "frame bone"]) -> Attempt:
    """With left and right exchanged in those frames and bones, and fitted again without the cues that misled it."""
    problem, poses = attempt.problem, attempt.poses.copy()
    rotvecs(poses)[bones] = problem.setup.body.mirrored(rotvecs(poses))[bones]
    return Attempt(problem, solve(Attempt(problem.scaled(flow=0, strangeness=0), poses), 3).poses)
