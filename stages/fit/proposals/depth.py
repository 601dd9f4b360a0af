"""Decides, for each long bone of a humanoid's limbs, whether it points towards the camera or as far away from it."""

import numpy as np
from jaxtyping import Float

from ....kinematics.rotations import unit
from ..body.hinges import HingedLimb, hinged_limbs
from ..body.parts import part_of
from ..body.pose import rotvecs
from ..objective import Objective
from ..problem import Attempt
from ..solver.frame import with_backdrop
from ..solver.trajectory import solve
from ..threads import side_by_side
from ..travel import Travel
from .fusion import fused
from .sweep import STEPS, Path, Sweep

FLIPS = np.array([[1, 0], [0, 1], [1, 1]])
"""Of the upper bone and the lower."""
DARING = {"smoothness": 0.05, "directions": 0.3}
"""The way into a mirror image is a jump until it has settled, and the landmarks' guess is what is in doubt."""
CHANGED = 0.5
"""Radians."""
SETTLING_STEPS = 4
FLAT = 0.15
"""The sine of the angle with the picture's plane under which a bone is its own mirror image."""


def flipped_in_depth(attempt: Attempt) -> Attempt:
    problem, settings = attempt.problem, attempt.problem.setup.settings
    if not (limbs := hinged_limbs(problem.setup.body)) or not (settings.sweeps and settings.crossings):
        return attempt
    objective, travel = Objective.of(problem.scaled(**DARING)), problem.setup.travel(attempt.poses)

    def flipped(limb: HingedLimb) -> Attempt | None:
        sweep, poses = _Flips(objective, travel, limb), attempt.poses.copy()
        poses[:, sweep.part.dofs] = sweep.run(range(len(poses)))
        return solve(Attempt(problem, poses), SETTLING_STEPS) if np.abs(poses - attempt.poses).max() > CHANGED else None

    if not (rivals := [rival for rival in side_by_side(flipped, limbs) if rival]):
        return attempt
    return solve(fused([solve(attempt, SETTLING_STEPS), *rivals]), 2)


class _Flips(Sweep):
    """Its candidates are the present pose's mirror images, and all of them go on."""

    def __init__(self, objective: Objective, travel: Travel, limb: HingedLimb) -> None:
        bones = objective.problem.setup.body.below[limb.bones[0]]
        super().__init__(objective, travel, bones, part_of(objective.problem.model, bones), False)
        self.limb = limb

    def extend(self, paths: list[Path], number: int, lapse: float) -> list[Path]:
        frame = with_backdrop(self.objective, self.room, number, self.poses[number])
        starts = self._mirror_images(self.poses[number], frame.posed.matrices)
        fits = [self.fit(frame, self.poses[number], 1), *(self.fit(frame, pose, STEPS) for pose in starts)]
        return [self.joined(paths, candidate, lapse) for candidate in fits]

    def _mirror_images(self, pose: np.ndarray, T: Float[np.ndarray, "bone 3 4"]) -> Float[np.ndarray, "start dof"]:
        bones = self.limb.bones
        sight = unit(T[bones[1]] @ np.append(self.problem.model.joints[bones[1]], 1))
        directions = (T[bones, :, :3] @ self.limb.rest[..., None])[..., 0]
        away = directions @ sight
        flips = FLIPS[((np.abs(away) > FLAT) >= FLIPS).all(1)]
        wanted = directions[:, None] - 2 * (flips * away).T[..., None] * sight
        poses = np.tile(pose, (len(flips), 1))
        if len(flips):
            rotvecs(poses)[:, bones] = self.limb.turns(wanted @ T[self.body.parents[bones[0]], :, :3])
        return poses
